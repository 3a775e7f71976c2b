"""The one total by which placements and concepts are compared. ``Ranking`` has its formula and its weights.

The searches add up its pieces, on whole arrays of operands. ``Total.itemised`` adds up the same pieces for a placement.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from zeroc.concepts.plan import Constraint, Counted, Link, Plan, Reach, Slot
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate
from zeroc.core.scene import Scene
from zeroc.core.tables import FAILED, MISSING, energy_of
from zeroc.match.constraints import Outcome
from zeroc.match.cover import Covering, rule_of
from zeroc.match.fillings import (
    Filling,
    ScoredTerm,
    cells_of,
    constraint_terms,
    counted_terms,
    reach_terms,
    scored_terms,
)
from zeroc.match.incidence import dense, first_object, on_cells

#: The cells that two parts may share at a joint, at no price.
JOINT = 3


class Ink(NamedTuple):
    """What there is to explain in a field."""

    #: (cells,) each cell's share of its object, and of the whole image.
    of_object: np.ndarray
    of_image: np.ndarray
    #: (objects,) each object's share of the whole image.
    objects: np.ndarray

    @classmethod
    def of(cls, field: Field, drawn: int) -> "Ink":
        """Measure a field, of whose cells only the first ``drawn`` are ink. The rest are those of computed parts."""
        cells = field.cells
        lengths = np.bincount(cells.region[:drawn], cells.pitch[:drawn], len(cells.sizes))
        objects = lengths / (lengths.sum() or 1)
        of_object = field.visible / np.bincount(cells.region, field.visible).clip(1)[cells.region]
        return cls(of_object, of_object * objects[cells.region], objects)


class Itemised(NamedTuple):
    """The total of one placement."""

    #: The energy of each of the graph's terms, by which it holds or fails. A part's kind includes its reading.
    graph: dict[str, float]
    #: The graph's terms as their scorers give them, and then each of the ranking's that is not zero.
    items: dict[str, float]
    #: The cells that it has, and those that count against it on the objects that it lies on.
    covered: np.ndarray
    left: np.ndarray
    #: How each ``where`` line fares, unless it lacks a part.
    outcomes: dict[str, Outcome]

    @property
    def total(self) -> float:
        """The sum of the items."""
        return sum(self.items.values())


def bounded(energy: Any, rate: float) -> Any:
    """Return -log(rate + (1 - rate) exp(-energy)): the energy of a term that fails by mishap at some rate."""
    return -np.log(rate + (1 - rate) * np.exp(-energy)) if rate else energy


class Total:
    """The ranking of a scene's model, bound to one outermost plan. Unless a match is to be ``whole``, ink is free."""

    def __init__(self, scene: Scene, plan: Plan, whole: bool = True) -> None:
        self.scene, self.plan, self.ranking = scene, plan, scene.model.ranking
        self.whole = whole and scene.field.segmented and len(scene.field.cells) > 0
        # Where ink is free, nothing else tells against a missing part, so it costs as much as a term can.
        self._missing = self.ranking.missing if self.whole else max(self.ranking.missing, FAILED)
        self.scale = max(1, self._number_of_terms(plan)) ** -self.ranking.power if self.ranking.power else 1.0
        # At none of these weights, the price of a term on parts that were found is its energy.
        weights = self.ranking
        self._reprices = any((weights.misread, weights.failing, weights.credit, weights.power, weights.counted))

    def _number_of_terms(self, plan: Plan) -> float:
        """Count a plan's terms, with each chain and ring at its fewest members."""
        number = len(plan.links + plan.reaches + plan.constraints) + sum(map(self._stands_for, plan.counted))
        for each in plan.counted:
            if each.series:
                number += each.range.least * (self._terms_of(each.slot) + len(each.links) + len(each.reaches))
                number += len(each.steps) * len(each.series.pairs(each.range.least))
        return number + sum(map(self._terms_of, plan.slots))

    def _terms_of(self, slot: Slot) -> float:
        kinds = (self._number_of_terms(kind) if isinstance(kind, Plan) else 1 for kind in slot.kinds)
        return len(slot.attributes) + max(kinds)

    def _stands_for(self, counted: Counted) -> float:
        return 1 if counted.series else 1 + self.ranking.counted * (1 + len(counted.links) + len(counted.reaches))

    def _price(self, energy: Any, rate: float, absent: Any, instead: float) -> Any:
        """Price a term, or arrays of them. Where an operand is ``absent``, the price is ``instead``."""
        price = bounded(energy, rate) - self.ranking.credit
        if isinstance(absent, bool):
            return self.scale * (instead if absent else price)
        return self.scale * np.where(absent, instead, price)

    def kind(self, energy: Any, candidate: Any) -> Any:
        """Price candidates' being their primitives."""
        return self._price(energy, self.ranking.misread, candidate == MISSING, self._missing)

    def attribute(self, energy: Any, operand: Any) -> Any:
        """Price an attribute of some operands."""
        return self._price(energy, self.ranking.failing, operand == MISSING, self.ranking.unknown)

    def relation(self, energy: Any, first: Any, second: Any) -> Any:
        """Price a relation between operands, which broadcast against each other."""
        absent = (first == MISSING) | (second == MISSING)
        return self._price(energy, self.ranking.failing, absent, self.ranking.unknown)

    def holding(self, link: Link, energy: np.ndarray, first: Any, second: Any) -> np.ndarray:
        """Price a relation, with its bridging, between operands of which none is missing."""
        return self._price(energy, self.ranking.failing, False, 0.0) + self.bridging(link, first, second)

    def bridging(self, link: Link, first: Any, second: Any) -> Any:
        """Price a joint for lying between two objects."""
        if not self.ranking.bridging or not link.joins:
            return 0.0
        objects = self.scene.measured(first_object, first, second)
        apart = (objects[first] != objects[second]) & (first != MISSING) & (second != MISSING)
        return self.scale * self.ranking.bridging * apart

    def count(self, energy: float, counted: Counted) -> float:
        """Price a count. It earns no credit if it allows no member, or if its members have terms of their own."""
        credit = self.ranking.credit if counted.range.least and not counted.series else 0.0
        return float(self.scale * self._stands_for(counted) * (bounded(energy, self.ranking.failing) - credit))

    def _of_sharing(self, shared: Any, smaller: Any) -> Any:
        return self.ranking.overlap * np.maximum(shared - JOINT, 0) / np.maximum(smaller - JOINT, 1)

    def overlaps(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Price each of (n,) operands for lying on each of (m,): the share of the smaller, beyond a joint's cells."""
        cells = self.scene.measured(on_cells, first, second)
        one, other = cells[first], cells[second]
        return self._of_sharing(dense(one @ other.T).astype(float), np.minimum.outer(one.sum(1), other.sum(1)))

    def overlap(self, parts: Sequence[Filling]) -> float:
        """Sum that price over the pairs of some parts."""
        if not self.ranking.overlap or len(parts) < 2:
            return 0.0
        operands = (part.operand(self.scene) for part in parts)
        masks = [set(self.scene.members[operand].tolist()) for operand in operands if operand != MISSING]
        pairs = ((len(one & other), min(len(one), len(other))) for one, other in combinations(masks, 2))
        return float(sum(self._of_sharing(shared, smaller) for shared, smaller in pairs if shared > JOINT))

    def counted(self, placement: Filling) -> float:
        """Price a placement's own counted parts: their terms, all that waits for their members, and those as parts."""
        assert isinstance(plan := placement.kind, Plan)
        terms = []
        for counted, tally in zip(plan.counted, placement.tallies, strict=True):
            terms += counted_terms(self.scene, placement, counted, tally)
        for reach in plan.end_reaches:
            terms += reach_terms(self.scene, reach, [placement])
        for constraint in plan.late_constraints:
            terms += constraint_terms(self.scene, constraint, [placement])
        members = len(placement.leaves + placement.extra) - sum(len(p.leaves + p.extra) for p in placement.parts)
        return sum(map(self._of_term, terms)) + self._bridged(terms) + self.ranking.part * members

    def _bridged(self, terms: Sequence[ScoredTerm]) -> float:
        return sum(self.bridging(term.source, *term.operands) for term in terms if isinstance(term.source, Link))

    @cached_property
    def ink(self) -> Ink:
        """What there is to explain."""
        field = self.scene.field
        return field.once(Ink, lambda: Ink.of(field, len(self.scene.having().field.cells)))

    def uncovered(self, shares: dict[int, float]) -> float:
        """Price the share that is left of each of the objects that a placement lies on."""
        left = ((region, share) for region, share in shares.items() if share)
        weights = self.ranking
        return sum(share * (weights.uncovered + weights.unexplained * float(self.ink.objects[n])) for n, share in left)

    def _cells_left(self, placement: Filling) -> tuple[np.ndarray, np.ndarray]:
        """Return the cells that a placement has, and those that count against it on the objects under its parts."""
        scene = self.scene
        covered = cells_of(scene, placement.leaves + placement.extra)
        if not scene.field.segmented or min(placement.leaves, default=scene.proposed) >= scene.proposed:
            return covered, covered[:0]
        return covered, rule_of(scene, None if self.whole else Covering).left(placement.leaves, placement.extra)

    def _of_ink(self, placement: Filling, covered: np.ndarray, left: np.ndarray, alone: bool) -> dict[str, float]:
        weights, found = self.ranking, {}
        if self.whole and len(left):
            own = weights.uncovered * self.ink.of_object[left] + weights.unexplained * self.ink.of_image[left]
            found["uncovered"] = float(own.sum())
        if self.whole and set(placement.leaves) <= {MISSING} and (placement.leaves or self.plan.has_series):
            found["unplaced"] = weights.unplaced
        if self.whole and alone:
            others = self.ink.of_image.copy()
            others[self.scene.field.explained(covered)] = others[left] = 0
            found["elsewhere"] = weights.unexplained * float(others.sum())
        return found

    def of_ink(self, placement: Filling) -> dict[str, float]:
        """Price all that a placement leaves: ``uncovered``, ``unplaced`` and ``elsewhere``, which is all other ink."""
        return self._of_ink(placement, *self._cells_left(placement), alone=True)

    def _of_term(self, term: ScoredTerm) -> float:
        """Price a term. A series is priced as if written out in full, so each member that it lacks is missing."""
        least, number = term.members
        if isinstance(counted := term.source, Counted):
            if number >= least:
                return self.count(term.energy, counted)
            relations = len(counted.steps) + len(counted.links) + len(counted.reaches)
            return self.scale * (least - number) * (self._missing + relations * self.ranking.unknown)
        weight = min(1, least / number) ** self.ranking.power
        if isinstance(term.source, Link | Reach | Constraint):
            return weight * self.relation(term.energy, *term.operands)
        if isinstance(term.source, Predicate):
            return weight * self.kind(term.energy, *term.operands)
        return weight * self.attribute(term.energy, *term.operands)

    def _overlap_within(self, placement: Filling) -> float:
        return self.overlap(placement.parts) + sum(self._overlap_within(part) for part in placement.parts if part.parts)

    def itemised(self, placements: Sequence[Filling], alone: bool = False) -> list[Itemised]:
        """Itemise placements of the plan. One that stands ``alone`` for its image pays for the other objects too."""
        terms = scored_terms(self.scene, self.plan, placements)
        return [self._itemised(*each, alone) for each in zip(placements, terms, strict=True)]

    def _itemised(self, placement: Filling, terms: list[ScoredTerm], alone: bool) -> Itemised:
        graph = {term.label: term.energy for term in terms}
        items, more = dict(graph), {}
        for label, energy, source, operands, *_ in terms:
            if isinstance(source, Predicate) and operands[0] != MISSING:
                candidate = self.scene.candidates[operands[0]]
                if candidate.doubtful or candidate.sole or candidate.parted:
                    items[label] = float(energy_of(np.array(candidate.logit)))
                    more[f"reading of {label}"] = energy - items[label]
        if self._reprices or MISSING in placement.leaves or self.plan.has_series:
            more["evidence"] = sum(self._of_term(term) - term.energy for term in terms)
        if self.ranking.bridging:
            more["bridging"] = self._bridged(terms)
        more["parts"] = self.ranking.part * (len(placement.leaves + placement.extra) - placement.leaves.count(MISSING))
        if self.ranking.overlap:
            more["overlap"] = self._overlap_within(placement)
        covered, left = self._cells_left(placement)
        more |= self._of_ink(placement, covered, left, alone)
        items |= {label: float(price) for label, price in more.items() if price}
        return Itemised(graph, items, covered, left, {term.label: term.outcome for term in terms if term.outcome})

    def typical(self, terms: Sequence[ScoredTerm]) -> float:
        """Return the energy that each of some terms would have, if all had one and their prices the same sum.

        It holds if they all do, and does not drift with their number. At the default weights it is their mean.
        """
        rate = self.ranking.failing
        mean = sum(bounded(term.energy, rate) for term in terms) / len(terms)
        return -math.log((math.exp(-mean) - rate) / (1 - rate))
