"""The paper's inference: plain Langevin steps on all of a graph's masks, from noise. No redraw, swap or candidate."""

import numpy as np

from zeroc.concepts.plan import Plan, Slot
from zeroc.core.scene import Scene
from zeroc.core.tables import FAILED, MISSING
from zeroc.match.composed import ComposedEnergy, Sample
from zeroc.match.cover import Cover
from zeroc.match.detection import Search
from zeroc.match.fillings import Match
from zeroc.match.samples import SLOTS, judged, scene_of_masks
from zeroc.propose.model import with_energies

#: The chains for each part that a figure may have, in acquisition.
_SPARE = 32


def _ends(run: Sample) -> list[list[np.ndarray]]:
    """Return the cells of each part at which each chain ends."""
    return [[np.flatnonzero(on) for on in chain] for chain in (run.states[-1] > 0.5).cpu().numpy()]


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
        self.scene, (leaves,) = scene_of_masks(model, energy.field, self.plan, [_ends(run)[run.lowest]], {})
        self.trace, self.warnings = run.trace(), run.energy.warnings
        cover, whole = Cover(self.scene, range(len(self.scene.candidates))), self.whole and self.scene.field.segmented
        match, _, present = judged(self.scene, self.plan, leaves, cover, whole)
        self.nearest = None if present else match
        return [match] if present else [], steps < usual.steps


def sampled_parts(scene: Scene) -> Scene:
    """Run many chains on each primitive's energy alone, and keep their ends.

    Together, the masks that a figure has no use for would push each other, and the rest, off its parts.
    """
    model, field = with_energies(scene.model, "--method langevin"), scene.field
    if not len(field.cells):
        return scene
    slots = tuple(Slot(word.name, word) for word in model.vocabulary.proposed)
    energies = (ComposedEnergy(Plan("part", (slot,)), model, field) for slot in slots)
    ends = [_ends(energy.sample(max(1, min(_SPARE * SLOTS, energy.most_chains)), scene.seed)) for energy in energies]
    chains = [[mask for (mask,) in masks] for masks in zip(*ends, strict=True)]
    return scene_of_masks(model, field, Plan("parts", slots), chains, {})[0]
