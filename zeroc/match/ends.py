"""The masks that chains end on: making a scene of them, and judging each chain by the ranking."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.cells import overlap
from zeroc.core.field import Field
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS, MISSING
from zeroc.match.cover import Cover
from zeroc.match.fillings import Filling, Match
from zeroc.match.total import Total
from zeroc.propose.model import LearnedModel
from zeroc.propose.suppression import survivors

#: The cells of each of a chain's masks.
Masks = list[np.ndarray]


@dataclass(frozen=True)
class ChainEnd:
    """Where one chain ended."""

    masks: Masks
    #: Its cost is that of an instance. With ``elsewhere``, it is that of a nearest match.
    match: Match
    elsewhere: float
    #: Whether it has all its parts and they cover their objects, so that only their roles can be wrong.
    complete: bool
    present: bool
    #: The energy of each of the plan's terms.
    energies: list[float]
    #: What makes two instances the same one.
    identity: Hashable

    @property
    def alone(self) -> Match:
        """Its match, as one that stands for the whole image."""
        return self.match._replace(cost=self.match.cost + self.elsewhere)


class Judge:
    """Scores the ends of one plan's chains in one field. No mask is scored twice."""

    def __init__(self, model: LearnedModel, field: Field, plan: Plan, whole: bool = False) -> None:
        self.model, self.field, self.plan = model, field, plan
        self.whole = whole and field.segmented
        self._scored: dict[tuple[str, bytes], Candidate] = {}

    def _is_copy(self, mask: np.ndarray, others: Masks) -> bool:
        return any(overlap(mask, other) >= self.model.manifest.sampling.merge for other in others)

    def _own_parts(self, masks: Masks) -> list[int]:
        """Return the parts whose masks are not empty, and repeat no earlier one."""
        drawn = (part for part, mask in enumerate(masks) if len(mask))
        return survivors(drawn, lambda part, kept: self._is_copy(masks[part], [masks[other] for other in kept]))

    def scene(self, chains: list[Masks]) -> tuple[Scene, list[tuple[int, ...]]]:
        """Return a scene of the chains' masks, and each chain's candidates. An empty or repeated one is ``MISSING``."""
        numbers: dict[tuple[str, bytes], int] = {}
        placements = []
        for masks in chains:
            leaves = [MISSING] * len(masks)
            for part in self._own_parts(masks):
                _, word = self.plan.leaves[part]
                leaves[part] = numbers.setdefault((word.name, masks[part].tobytes()), len(numbers))
            placements.append(tuple(leaves))
        new = [identity for identity in numbers if identity not in self._scored]
        cells = [np.frombuffer(content, np.int64) for _, content in new]
        found = self.model.candidates(self.field, cells, [name for name, _ in new])
        self._scored.update(zip(new, found, strict=True))
        return Scene(self.model, self.field, [self._scored[identity] for identity in numbers]), placements

    def ends(self, chains: list[Masks]) -> tuple[Scene, list[ChainEnd]]:
        """Return that scene, and the verdict on each chain."""
        scene, placements = self.scene(chains)
        trees = {leaves: Filling.of(self.plan, leaves) for leaves in placements}
        totals = dict(zip(trees, Total(scene, self.plan, self.whole).itemised([*trees.values()], True), strict=True))
        cover, found = Cover(scene, range(len(scene.candidates))), []
        for masks, leaves in zip(chains, placements, strict=True):
            total = totals[leaves]
            covered, energies = cover.add({}, leaves), list(total.graph.values())
            complete = MISSING not in leaves and (not self.whole or cover.feasible(covered, 0))
            present = complete and max(energies) <= HOLDS
            identity = frozenset(covered) if self.whole else frozenset(mask.tobytes() for mask in masks)
            elsewhere = total.items.get("elsewhere", 0.0)
            match = Match(total.total - elsewhere, leaves)
            found.append(ChainEnd(masks, match, elsewhere, complete, present, energies, identity))
        return scene, found

    def repeats(self, end: ChainEnd, others: Iterable[ChainEnd]) -> bool:
        """Tell whether an instance's masks are all but those of another. Whole ones differ by their objects."""
        return not self.whole and any(all(self._is_copy(mask, other.masks) for mask in end.masks) for other in others)

    def distinct(self, ends: list[ChainEnd]) -> list[ChainEnd]:
        """Return some instances, best first, without those that repeat a better one."""
        return survivors(sorted(ends, key=lambda end: end.match.cost), self.repeats)
