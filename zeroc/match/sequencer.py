"""Chains and rings in a scene: which candidates may follow which, and the ways in which they fill such a part."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, islice, pairwise, product
from typing import TYPE_CHECKING

import numpy as np

from zeroc.concepts.plan import Counted, Plan
from zeroc.concepts.series import FLAWS
from zeroc.core.errors import InputError
from zeroc.core.joints import at_one_place, gaps_to, turns_left
from zeroc.core.predicate import Word
from zeroc.core.scene import Scene
from zeroc.core.tables import DENSE, FAILED, HOLDS, energy_of, plain
from zeroc.match.counter import Counter
from zeroc.match.fillings import Filling, Tally
from zeroc.match.options import Options

if TYPE_CHECKING:  # Only a concept with a series waits for NetworkX to be imported.
    import networkx as nx

    from zeroc.match.succession import Succession, Walk

#: The steps that finding one part's chains or rings may take, whatever the budget; and more for each candidate.
_STEPS, _STEPS_EACH = 200_000, 500
#: The pairs that are scored in a step, by a network and by a formula.
_PAIRS_A_STEP, _CHEAP_PAIRS_A_STEP = 4, 16
#: For a nearest match: the walks that are tried as they are, those that others are joined to, and how many others.
_LIKELY, _JOINED, _GAPS = 24, 4, 6
#: What fits, by its operand, the best first. A sub-concept is there once for each assignment of its roles.
Free = dict[int, list[Filling]]


class Sequencer(Counter):
    """One chain or ring of a plan, in one scene. What would be a counted part's members, it puts in order."""

    def __init__(self, scene: Scene, plan: Plan, counted: Counted, options: Options, budget: int) -> None:
        super().__init__(scene, counted, options, None)
        assert counted.series
        self.plan, self.series = plan, counted.series
        self._steps = max(budget, _STEPS) + _STEPS_EACH * len(self.options)
        self._walks: dict[frozenset[int], list[Walk]] = {}
        #: Whether something names one of its members by its place, so that the way in which it is read matters.
        self._has_ends = any(counted.end(address) is not None for address in plan.addresses)
        self._symmetric = all(link.predicate.symmetric for link in counted.steps)
        self._is_jointed = any(link.joins for link in counted.steps)

    def _spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            form = self.series.form
            raise InputError(
                f'{self.plan.name}: the image has too many ways to form the {form} "{self.counted.slot.name}"; '
                "give it a stricter relation or a lower greatest count, crop the image, or raise --budget"
            )

    def _steps_between_neighbours(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the pairs of which every relation holds, among those that could share a joint."""
        first, second = members[self.scene.neighbouring(members)].T
        for link in self.counted.steps:
            keep = self.scene.relation(link.word, first, second) <= HOLDS
            first, second = first[keep], second[keep]
        return first, second

    def _steps_between_all(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the pairs of which every relation holds, from whole tables."""
        is_cheap = all(self.scene.is_cheap(link.word, members, members) for link in self.counted.steps)
        self._spend(len(members) ** 2 // (_CHEAP_PAIRS_A_STEP if is_cheap else _PAIRS_A_STEP))
        holds = ~np.eye(len(members), dtype=bool)
        for link in self.counted.steps:
            tables = ((plain(self.scene.table(name, members, 2)), negated) for name, negated in link.word.options)
            holds &= np.any([energy_of(logits, negated) <= HOLDS for logits, negated in tables], 0)
        first, second = np.nonzero(holds)
        return members[first], members[second]

    @cached_property
    def _succession(self) -> Succession:
        """Which may follow which, among the operands of all the options whose own terms hold."""
        from zeroc.match.succession import Succession

        members, proposed = np.unique(self.operand[self.worst <= HOLDS]), self.scene.proposed
        is_sparse = self._is_jointed and proposed > DENSE and members.max(initial=0) < proposed
        first, second = (self._steps_between_neighbours if is_sparse else self._steps_between_all)(members)
        self._spend(len(first))
        pairs = list(zip(first.tolist(), second.tolist(), strict=True))
        junctions = self._junctions(pairs)
        pairs += [(other, one) for one, other in pairs] if self._symmetric else []  # However they were rounded.
        return Succession(members.tolist(), {pair: junctions[frozenset(pair)] for pair in pairs})

    def _junctions(self, pairs: list[tuple[int, int]]) -> nx.utils.UnionFind:
        """Put two joints in one junction if they are at one place on a stroke, and their other strokes join too."""
        import networkx as nx

        scene, junctions = self.scene, nx.utils.UnionFind()
        if not self._is_jointed:
            return junctions
        strokes = nx.Graph([pair for pair in pairs if max(pair) < scene.proposed])
        forks = []
        for stroke in strokes:
            others = list(strokes[stroke])
            together = at_one_place(scene, stroke, others) if len(others) > 1 else np.ones((1, 1))
            forks += [(others[a], stroke, others[b]) for a, b in combinations(range(len(others)), 2) if together[a, b]]
        one, _, other = np.array(forks, int).reshape(-1, 3).T
        for (first, stroke, second), is_joined in zip(forks, self._joined(one, other).tolist(), strict=True):
            if is_joined:
                junctions.union(frozenset((first, stroke)), frozenset((stroke, second)))
        return junctions

    def _joined(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Mark the pairs of strokes of which any of the model's joints holds."""
        scene, found = self.scene, np.zeros(len(one), bool)
        kinds = {scene.kind(operand) for operand in (*one.tolist(), *other.tolist())}
        for word in scene.model.predicates.values() if len(one) else ():
            if word.joint and all(map(word.applies_to, kinds)):
                found |= scene.relation(Word(word.name), one, other) <= HOLDS
                found |= scene.relation(Word(word.name), other, one) <= HOLDS
        return found

    def _free(self, placement: Filling) -> Free:
        """Return what fits. Only ordinary parts stop a ring, and only those and rings stop a chain."""
        taken = [leaf for part in placement.parts for leaf in part.leaves]
        for other, tally in zip(self.plan.counted, placement.tallies, strict=True):
            if other.series and other.series.closed and not self.series.closed:
                taken += [leaf for member in tally.members for leaf in member.leaves]
        index, energy, worst = self.fitting(placement, tuple(taken))
        free: Free = {}
        for number in index[worst <= HOLDS][np.argsort(energy[worst <= HOLDS], kind="stable")].tolist():
            free.setdefault(int(self.operand[number]), []).append(self.options[number])
        return free

    def _walks_among(self, free: Free) -> Iterator[Walk]:
        """Yield each chain or ring once. A figure's are kept for all the placements that leave the same of it."""
        count = self.counted.range
        for component in self._succession.components:
            members = frozenset(member for member in component if member in free)
            if len(members) < count.least:
                continue
            if members not in self._walks:
                own = self._succession.among(members)
                found = own.rings(count, self._spend) if self.series.closed else own.chains(count, self._spend)
                both_ways = self._symmetric and not self.series.closed
                self._walks[members] = [walk for walk in found if not both_ways or walk[0] <= walk[-1]]
            yield from self._walks[members]

    def _tallies(self, walk: Walk, free: Free, flaws: tuple[str, ...] = ()) -> Iterator[Tally]:
        """Spell a walk out. If its ends are named, do so both ways, and with each assignment of roles in them."""
        shape = [(name, FAILED) for name in flaws]
        if self.series.turns:
            shape.append((f"turns {self.series.turns}", 0.0 if self._turns_rightly(walk) else FAILED))
        energy = 0.0 if self.counted.range.allows(len(walk)) else FAILED
        ends = (walk[:1] + walk[-1:]) * self._has_ends
        for members in product(*(free[member] if member in ends else free[member][:1] for member in walk)):
            yield Tally(members, energy, tuple(shape))
            if self._symmetric and self._has_ends and len(walk) > 1:
                yield Tally(members[::-1], energy, tuple(shape))

    def _turns_rightly(self, walk: Walk) -> bool:
        lefts = [turns_left(self.scene, walk[one], walk[other]) for one, other in self.series.pairs(len(walk))]
        changes = [one != other for one, other in pairwise(lefts + lefts[:1] * self.series.closed)]
        return all(changes) if self.series.turns == "alternate" else not any(changes)

    def _is_untaken(self, walk: Walk, free: Free, taken: set[int]) -> bool:
        return all(taken.isdisjoint(self.scene.distinct(free[member][0].leaves)) for member in walk)

    def holding(self, placement: Filling) -> Iterator[Tally]:
        """Yield each way to fill it that holds, given a placement of the parts before it."""
        free, taken = self._free(placement), set(self.scene.distinct(placement.leaves))
        for walk in self._walks_among(free):
            if self._is_untaken(walk, free, taken):
                tallies = self._tallies(walk, free)
                yield from (tally for tally in tallies if all(energy <= HOLDS for _, energy in tally.shape))

    def likely(self, placement: Filling) -> Iterator[Tally]:
        """For a nearest match: yield the longest ways that hold, and some that fail, with gaps or at another length."""
        free, taken = self._free(placement), set(self.scene.distinct(placement.leaves))
        holding = [walk for walk in self._walks_among(free) if self._is_untaken(walk, free, taken)]
        untaken = self._succession.among({member for member in free if self._is_untaken((member,), free, taken)})
        pieces = sorted(untaken.pieces(), key=len, reverse=True)
        tried = dict.fromkeys(sorted(holding, key=len, reverse=True)[:_LIKELY], tuple[str, ...]())
        joined = (walk for piece in pieces[:_JOINED] for walk in islice(self._bridged(piece, pieces), _GAPS))
        for walk in (*pieces[:_LIKELY], *joined):
            flaws = self._flaws(walk)
            around = walk + walk[:1] if self.series.closed else walk
            if flaws or not self.counted.range.allows(len(walk)) or not self._succession.allows(around):
                tried[walk] = flaws
        for walk, flaws in (tried or {(): ()}).items():
            yield from self._tallies(walk, free, flaws)

    def _flaws(self, walk: Walk) -> tuple[str, ...]:
        closed = self.series.closed and len(walk) > 2
        found = {
            "open": not self.series.closed and self._succession.closes(walk),
            "unforked": self._succession.forks(walk + walk[:2] if closed else walk),
        }
        return tuple(name for name in FLAWS if found[name])

    def _bridged(self, walk: Walk, pieces: list[Walk]) -> Iterator[Walk]:
        """Join to a walk, one after another, the pieces on its object whose ends are nearest to one of its own."""
        scene = self.scene

        def object_of(piece: Walk) -> int:
            return int(scene.field.cells.region[scene.members[piece[0]][0]])

        def gap(pair: tuple[Walk, Walk]) -> float:
            return float(gaps_to(scene, pair[0][-1], pair[1][0]).min())

        others = [piece for piece in pieces if piece != walk and object_of(piece) == object_of(walk)][:_LIKELY]
        while others:
            ways = others + [piece[::-1] for piece in others if self._symmetric]
            front, back = min([*((walk, way) for way in ways), *((way, walk) for way in ways)], key=gap)
            walk = front + back
            others = [piece for piece in others if piece[0] not in walk]
            yield walk
