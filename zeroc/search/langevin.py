"""The paper's inference: plain Langevin steps on all of a graph's masks, from noise. No redraw, swap or candidate."""

import numpy as np

from zeroc.core.scene import FAILED, MISSING, Scene
from zeroc.energy.composed import ComposedEnergy, Sample
from zeroc.energy.model import with_energies
from zeroc.search.cover import Cover
from zeroc.search.detection import Search
from zeroc.search.matching import Match
from zeroc.search.sampled import judged, scene_of_masks, spare_parts


def _ends(energy: ComposedEnergy, run: Sample, chains: slice) -> tuple[Scene, list[tuple[int, ...]]]:
    """Make a scene of the masks at which some chains end."""
    masks = [[np.flatnonzero(on) for on in chain] for chain in (run.states[-1, chains] > 0.5).cpu().numpy()]
    return scene_of_masks(energy.model, energy.field, energy.plan, masks, {})


class LangevinSearch(Search):
    """Finds one instance at most: the chain that ends lowest, if all its terms hold."""

    def _find(self) -> tuple[list[Match], bool]:
        model = with_energies(self.scene.model, "--method langevin")
        if not len(self.scene.field.cells):
            self.nearest = Match(FAILED, (MISSING,) * self.plan.size)
            return [], False
        usual = model.manifest.composing
        steps = max(1, min(usual.steps, self.budget // usual.chains))
        energy = ComposedEnergy(self.plan, model, self.scene.field)
        run = energy.sample(seed=self.scene.seed, steps=steps)
        self.scene, (leaves,) = _ends(energy, run, slice(run.lowest, run.lowest + 1))
        self.trace, self.warnings = run.trace(), run.energy.warnings
        cover, whole = Cover(self.scene, range(len(self.scene.candidates))), self.whole and self.scene.field.segmented
        match, _, present = judged(self.scene, self.plan, leaves, cover, whole)
        self.nearest = None if present else match
        return [match] if present else [], steps < usual.steps


def sampled_parts(scene: Scene) -> Scene:
    """Sample a fixed number of unrelated masks together. One chain may miss a part, so keep the ends of all."""
    model = with_energies(scene.model, "--method langevin")
    if not len(scene.field.cells):
        return scene
    energy = ComposedEnergy(spare_parts(model), model, scene.field)
    return _ends(energy, energy.sample(seed=scene.seed), slice(None))[0]
