"""Placing a graph by Langevin dynamics on all its masks at once. It never sees the candidates of ``assign``.

Chains descend the graph's energy, and the ranking judges their ends. ``langevin`` is the paper's inference, in
``rounds`` from noise. ``joint`` has ``restarts``. Neither can prove an absence.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.scene import Scene
from zeroc.energy.trace import ChainTrace
from zeroc.match.detection import BUDGET, MAX_INSTANCES, Search
from zeroc.match.ends import ChainEnd, Judge
from zeroc.match.fillings import Match
from zeroc.propose.model import LearnedModel, with_energies

#: In acquisition: the most parts of each primitive that a figure is taken to have.
SLOTS = 12


class Aim(NamedTuple):
    """What a search looks for, and the most steps and instances that it may take."""

    plan: Plan
    whole: bool = True
    budget: int = BUDGET
    limit: int = MAX_INSTANCES


class GraphChains(ABC):
    """The chains of one search, and what they have ended on."""

    method: ClassVar[str]

    def __init__(self, model: LearnedModel, scene: Scene, aim: Aim) -> None:
        self.model, self.field, self.aim, self.plan = model, scene.field, aim, aim.plan
        self.judge = Judge(model, self.field, aim.plan, aim.whole)
        self.whole = self.judge.whole
        #: The instances, and the end that would best stand for the whole image.
        self.found: dict[Hashable, ChainEnd] = {}
        self.best: ChainEnd | None = None
        #: Whether the budget stopped them early; and what they have to show and to say.
        self.cut_short = False
        self.trace: ChainTrace | None = None
        self.warnings: list[str] = []

    def keep(self, end: ChainEnd) -> bool:
        """Note where a chain ended, and tell whether that is a new instance."""
        if self.best is None or (not end.present, end.alone.cost) < (not self.best.present, self.best.alone.cost):
            self.best = end
        if not end.present:
            return False
        if known := self.found.get(end.identity):
            self.found[end.identity] = min(known, end, key=lambda each: each.match.cost)
            return False
        new = not self.judge.repeats(end, self.found.values())
        self.found[end.identity] = end
        return new

    @classmethod
    @abstractmethod
    def run(cls, model: LearnedModel, scenes: Sequence[Scene], aim: Aim) -> list[Self]:
        """Return the finished chains of each scene."""

    @classmethod  # noqa: B027
    def together(cls, scenes: Sequence[Scene], aim: Aim) -> None:
        """Run the chains of some scenes ahead, if that pays, and leave them in each field's ``memo`` under ``aim``."""

    @classmethod
    @abstractmethod
    def parts(cls, scene: Scene) -> Scene:
        """For acquisition: make a scene of the parts that chains find, with no graph to guide them."""


class LangevinSearch(Search):
    """Keeps the instances that some kind of ``chains`` end on, and the best end of all as the nearest match."""

    def __init__(self, scene: Scene, plan: Plan, chains: type[GraphChains], **options: Any) -> None:
        self._chains = chains
        super().__init__(scene, plan, **options)

    def _find(self) -> tuple[list[Match], bool]:
        model = with_energies(self.scene.model, f"--method {self._chains.method}")
        aim = Aim(self.plan, self.whole, self.budget, self.limit)
        chains = self.scene.field.memo.pop(aim, None) or self._chains.run(model, [self.scene], aim)[0]
        self.trace, self.warnings = chains.trace, chains.warnings
        nothing = [np.zeros(0, np.int64)] * self.plan.size
        kept = [end.masks for end in chains.judge.distinct(list(chains.found.values()))]
        self.scene, (nearest, *instances) = chains.judge.ends([chains.best.masks if chains.best else nothing, *kept])
        self.nearest = None if instances else nearest.alone
        return [end.match for end in instances], chains.cut_short
