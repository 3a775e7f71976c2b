"""The paper's inference: plain Langevin steps on all of a graph's masks, from noise. No redraw, swap or candidate."""

import numpy as np

from zeroc.core.scene import FAILED, MISSING, Scene
from zeroc.energy.composed import ComposedEnergy, Sample
from zeroc.energy.model import with_energies
from zeroc.graphs.plan import Plan
from zeroc.search.cover import Cover
from zeroc.search.detection import Search
from zeroc.search.matching import Match
from zeroc.search.sampled import judged, scene_of_masks, spare_parts


def _lowest(scene: Scene, plan: Plan, steps: int | None = None) -> tuple[Scene, tuple[int, ...], Sample]:
    """Sample, and make a scene of the masks at which the lowest chain ends."""
    model = with_energies(scene.model, "--method langevin")
    energy = ComposedEnergy(plan, model, scene.field)
    run = energy.sample(seed=scene.seed, steps=steps)
    masks = [np.flatnonzero(on) for on in (run.states[-1, run.lowest] > 0.5).cpu().numpy()]
    found, (leaves,) = scene_of_masks(model, scene.field, plan, [masks], {})
    return found, leaves, run


class LangevinSearch(Search):
    """Finds one instance at most: the chain that ends lowest, if all its terms hold."""

    def _find(self) -> tuple[list[Match], bool]:
        model = with_energies(self.scene.model, "--method langevin")
        if not len(self.scene.field.cells):
            self.nearest = Match(FAILED, (MISSING,) * self.plan.size)
            return [], False
        usual = model.manifest.composing
        steps = max(1, min(usual.steps, self.budget // usual.chains))
        self.scene, leaves, run = _lowest(self.scene, self.plan, steps)
        self.trace, self.warnings = run.trace(), run.energy.warnings
        cover, whole = Cover(self.scene, range(len(self.scene.candidates))), self.whole and self.scene.field.segmented
        match, _, present = judged(self.scene, self.plan, leaves, cover, whole)
        self.nearest = None if present else match
        return [match] if present else [], steps < usual.steps


def sampled_parts(scene: Scene) -> Scene:
    """Sample a fixed number of unrelated masks together, and keep those of the lowest chain."""
    plan = spare_parts(with_energies(scene.model, "--method langevin"))
    return _lowest(scene, plan)[0] if len(scene.field.cells) else scene
