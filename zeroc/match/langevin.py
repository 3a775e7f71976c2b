"""Placing a graph by Langevin dynamics on all its masks at once. It never sees the candidates of ``assign``.

Chains descend the graph's energy, the ranking judges their ends, and they may then be restarted. ``langevin`` is the
paper's inference: one round, from noise. ``joint`` is the same search with restarts. Neither can prove an absence.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np

from zeroc.concepts.plan import Plan, Slot
from zeroc.core.scene import Scene
from zeroc.energy.trace import ChainTrace
from zeroc.match.composition import ComposedEnergy, Sample
from zeroc.match.detection import Search
from zeroc.match.ends import ChainEnd, Judge, Masks
from zeroc.match.fillings import Match
from zeroc.propose.model import LearnedModel, with_energies

#: In acquisition: the most parts of each primitive that a figure is taken to have, and the chains for each of those.
SLOTS, _SPARE = 12, 32


def _rounded(run: Sample) -> list[Masks]:
    """Return the cells of each part at which each chain ends."""
    return [[np.flatnonzero(on) for on in chain] for chain in (run.states[-1] > 0.5).cpu().numpy()]


class GraphChains:
    """The chains of one search. These start from noise, and are never restarted."""

    method = "langevin"

    def __init__(self, model: LearnedModel, scene: Scene, plan: Plan, whole: bool, budget: int) -> None:
        self.model, self.field, self.seed = model, scene.field, scene.seed
        self.plan, self.whole, self.budget = plan, whole and scene.field.segmented, budget
        self.finished = not len(self.field.cells)
        #: Whether the budget stopped them early; and what they have to show and to say.
        self.cut_short = False
        self.trace: ChainTrace | None = None
        self.warnings: list[str] = []

    def descend(self) -> list[Masks]:
        """Run one round, and return the ends that are to be judged: here, that of the chain which ends lowest."""
        usual = self.model.manifest.composing
        steps = max(1, min(usual.steps, self.budget // usual.chains))
        energy = ComposedEnergy(self.plan, self.model, self.field)
        run = energy.sample(seed=self.seed, steps=steps)
        self.cut_short = steps < usual.steps
        self.trace = run.trace()
        self.warnings = energy.warnings
        return [_rounded(run)[run.lowest]]

    def restart(self, ends: list[ChainEnd]) -> None:
        """Decide from a round's ends where the next starts, or that the chains are ``finished``."""
        self.finished = True

    @classmethod
    def parts(cls, scene: Scene) -> Scene:
        """For acquisition: run many chains on each primitive's energy alone, and make a scene of their ends.

        Together, the masks that a figure has no use for would push each other, and the rest, off its parts.
        """
        model, field = with_energies(scene.model, f"--method {cls.method}"), scene.field
        if not len(field.cells):
            return scene
        slots, ends = tuple(Slot(word.name, word) for word in model.vocabulary.proposed), []
        for slot in slots:
            energy = ComposedEnergy(Plan("part", (slot,)), model, field)
            count = max(1, min(_SPARE * SLOTS, energy.most_chains))
            ends.append([mask for (mask,) in _rounded(energy.sample(count, scene.seed))])
        chains = [list(masks) for masks in zip(*ends, strict=True)]
        return Judge(model, field, Plan("parts", slots)).scene(chains)[0]


class LangevinSearch(Search):
    """Keeps the instances that some kind of ``chains`` end on, and the best end of all as the nearest match."""

    def __init__(self, scene: Scene, plan: Plan, chains: type[GraphChains], **options: Any) -> None:
        self._chains = chains
        super().__init__(scene, plan, **options)

    def _find(self) -> tuple[list[Match], bool]:
        model = with_energies(self.scene.model, f"--method {self._chains.method}")
        chains = self._chains(model, self.scene, self.plan, self.whole, self.budget)
        judge = Judge(model, self.scene.field, self.plan, self.whole)
        found: dict[Hashable, ChainEnd] = {}
        best: ChainEnd | None = None
        while not chains.finished:
            _, ends = judge.ends(chains.descend())
            for end in ends:
                if best is None or end.alone.cost < best.alone.cost:
                    best = end
                if end.present:
                    found.setdefault(end.identity, end)
            chains.restart(ends)
        self.trace, self.warnings = chains.trace, chains.warnings
        nothing = [np.zeros(0, np.int64)] * self.plan.size
        kept = [end.masks for end in judge.distinct(list(found.values()))]
        self.scene, (nearest, *instances) = judge.ends([best.masks if best else nothing, *kept])
        self.nearest = None if instances else nearest.alone
        return [end.match for end in instances], chains.cut_short
