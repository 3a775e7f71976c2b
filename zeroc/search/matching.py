"""Assignment: placing a plan's parts on a scene's candidates, by branch and bound.

One search serves two questions. ``instances`` lists the placements whose every term holds.
``nearest`` finds the placement of lowest energy, whether or not its terms hold.
"""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from zeroc.core.predicate import Word
from zeroc.core.scene import DENSE, FAILED, HOLDS, MISSING, Scene
from zeroc.graphs.plan import Plan, Slot
from zeroc.graphs.symmetry import precedence, search_order
from zeroc.search.cover import UNCOVERED, Cover, Covered

#: ``nearest`` does not chase improvements smaller than this.
TOLERANCE = 0.01
#: How many of a sub-concept's near misses are tried as its part, beside all its instances.
_NEAR_MISSES = 6


class Match(NamedTuple):
    """A candidate for each primitive part of a plan, in the order of ``Plan.leaves``."""

    #: The summed energy, plus the cost of uncovered cells where the match is to be whole.
    cost: float
    leaves: tuple[int, ...]


class _Stop(Exception):
    """The search has run out of steps, or has found enough."""


@dataclass
class _Options:
    """What may fill one slot."""

    leaves: list[tuple[int, ...]]
    operand: np.ndarray
    energy: np.ndarray


@dataclass
class _Run:
    """The state of one search of one plan."""

    plan: Plan
    options: list[_Options]
    #: Whether every term must hold, and how many parts of the outermost concept lie outside this plan.
    strict: bool
    outside: int
    cover: Cover | None
    #: Takes a full placement, and returns the cost from which others are no longer wanted.
    accept: Callable[[Match, Covered], float]
    ceiling: float = math.inf
    #: For each two slots, the energy between each two of their options; absent in a large scene.
    between: dict[tuple[int, int], np.ndarray] = field(default_factory=dict)
    chosen: dict[int, int] = field(default_factory=dict)


def term_energies(scene: Scene, plan: Plan, leaves: tuple[int, ...]) -> dict[str, float]:
    """Itemise the energy of a placement."""
    energies = {}
    for label, word, operands in plan.terms:
        primitive = len(operands) == len(operands[0]) == 1 and word.name == plan.leaves[operands[0].start][1].name
        energies[label] = scene.term(word, [scene.union(leaves[own.start : own.stop]) for own in operands], primitive)
    return energies


class Matcher:
    """Matches one outermost plan on one scene, within a budget of steps.

    A step is one candidate tried in one slot, or sixteen pairs looked up.
    """

    def __init__(self, scene: Scene, plan: Plan, whole: bool, budget: int) -> None:
        self.scene, self.plan, self.whole, self.steps = scene, plan, whole and scene.field.segmented, budget
        self.out_of_steps = False
        self._accepted = np.flatnonzero(scene.own_energy <= HOLDS).tolist()
        self._cover = Cover(scene, self._accepted) if self.whole else None
        self._matched: dict[tuple[Plan, bool], list[Match]] = {}

    def instances(self, limit: float = math.inf) -> list[Match]:
        """Return each instance once, best first, stopping as soon as there are more than ``limit``."""
        return self._instances(self.plan, limit)

    def _instances(self, plan: Plan, limit: float = math.inf) -> list[Match]:
        found: dict[Hashable, Match] = {}
        by_objects = self.whole and plan is self.plan

        def accept(match: Match, covered: Covered) -> float:
            identity = frozenset(covered if by_objects else match.leaves)
            found[identity] = min(match, found.get(identity, match))
            if len(found) > limit:
                raise _Stop
            return math.inf

        options = [self._options(slot, strict=True) for slot in plan.slots]
        if all(option.leaves for option in options):
            self._search(_Run(plan, options, True, self.plan.size - plan.size, self._cover, accept))
        return sorted(found.values())

    def nearest(self, steps: int, wanted_below: float = math.inf) -> Match:
        """Return the cheapest placement found in ``steps`` more steps; parts may be ``MISSING``.

        If none costs less than ``wanted_below``, any placement will do.

        For a plan of primitives, it is within ``TOLERANCE`` of the cheapest unless the steps ran out.
        A sub-concept is tried only as one of its instances or of its nearest misses.
        """
        self.steps = steps
        return self._nearest(self.plan, 1, wanted_below)[0]

    def _nearest(self, plan: Plan, count: int, wanted_below: float = math.inf) -> list[Match]:
        found: dict[frozenset[int], Match] = {}
        options = [self._options(slot, strict=False) for slot in plan.slots]
        cover = Cover(self.scene, range(len(self.scene.candidates))) if self.whole else None
        ceiling, between = math.inf, self._between(plan, options)

        def accept(match: Match, _: Covered) -> float:
            identity = frozenset(match.leaves)
            found[identity] = min(match, found.get(identity, match))
            return min(ceiling, bar())

        def bar() -> float:
            return sorted(found.values())[count - 1].cost - TOLERANCE if len(found) >= count else math.inf

        outside, reserved = self.plan.size - plan.size, 0 if plan is self.plan else self.steps * 2 // 3
        self.steps -= reserved
        # Raising the ceiling in stages finds a match with one failed term before any with two is tried.
        for ceiling in sorted(
            {min(stage, wanted_below) for stage in (FAILED + 1, 2 * FAILED + 1, 4 * FAILED + 1, math.inf)}
        ):
            self._search(_Run(plan, options, False, outside, cover, accept, min(ceiling, bar()), between))
            if bar() <= ceiling or self.steps < 0:
                break
        if not found:
            # Nothing wanted was found in time, so take the first placement that a greedy descent reaches.
            self.steps, ceiling = 1 << 60, -math.inf
            self._search(_Run(plan, options, False, outside, cover, accept, math.inf, between))
            self.steps = 0
        self.steps = max(0, self.steps) + reserved
        return sorted(found.values())[:count]

    def _between(self, plan: Plan, options: list[_Options]) -> dict[tuple[int, int], np.ndarray]:
        """Tabulate the energy between options, infinite where they share a candidate or are out of order."""
        if max(len(each.leaves) for each in options) > DENSE + 1:
            return {}
        used, order, tables = (
            sorted({leaf for each in options for leaves in each.leaves for leaf in leaves} - {MISSING}),
            search_order(plan),
            {},
        )
        holds = [(np.array(each.leaves)[:, :, None] == used).any(1).astype(np.float32) for each in options]
        for early, late in combinations(order, 2):
            table = np.where(holds[early] @ holds[late].T > 0, math.inf, 0.0)
            if (early, late) in precedence(plan):
                table[np.tril_indices(len(table), -1)] = math.inf
            tables[early, late], tables[late, early] = table, table.T
        for first, predicate, second, negated in plan.links:
            tables[first, second] += self.scene.relation(
                Word(predicate.name, negated), options[first].operand[:, None], options[second].operand
            )
        return tables

    def _ahead(self, run: _Run, slot: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Like ``_choices``, from the tables, and with a bound on the rest: each later slot's cheapest option."""

        def so_far(own: int) -> np.ndarray:
            return sum(
                (run.between[other, own][choice] for other, choice in run.chosen.items()), run.options[own].energy
            )

        energy, later = so_far(slot), search_order(run.plan)[len(run.chosen) + 1 :]
        rest = sum(((run.between[slot, other] + so_far(other)).min(1) for other in later), np.zeros(len(energy)))
        order = np.argsort(energy + rest, kind="stable")
        return order, energy[order], rest[order]

    def _options(self, slot: Slot, strict: bool) -> _Options:
        scene = self.scene
        if isinstance(slot.kind, Plan):
            matches = self._sub_matches(slot.kind, strict)
        else:
            usable = self._accepted if strict else range(len(scene.candidates))
            matches = [
                Match(scene.own_energy[n], (n,)) for n in usable if scene.candidates[n].primitive == slot.kind.name
            ]
            if strict and self._cover:
                cover = self._cover
                matches = [
                    match for match in matches if cover.feasible(cover.add({}, match.leaves), self.plan.size - 1)
                ]
            matches += [] if strict else [Match(FAILED, (MISSING,))]
        operand = np.array([scene.union(match.leaves) for match in matches], int)
        energy, keep = np.array([match.cost for match in matches]), np.ones(len(matches), bool)
        for word in slot.attributes:
            extra = scene.attribute(word, operand)
            energy, keep = energy + extra, keep & ((extra <= HOLDS) | (not strict))
        return _Options(
            [match.leaves for match, kept in zip(matches, keep, strict=True) if kept], operand[keep], energy[keep]
        )

    def _sub_matches(self, plan: Plan, strict: bool) -> list[Match]:
        """Match a sub-concept once, however often it is used."""
        if (plan, strict) not in self._matched:
            matches = self._instances(plan) if strict else self._sub_matches(plan, True)
            if not strict:
                known = {frozenset(match.leaves) for match in matches}
                misses = {
                    match.leaves for match in self._nearest(plan, _NEAR_MISSES) if frozenset(match.leaves) not in known
                }
                matches = matches + [
                    Match(sum(term_energies(self.scene, plan, leaves).values()), leaves)
                    for leaves in sorted(misses | {(MISSING,) * plan.size})
                ]
            self._matched[plan, strict] = matches
        return self._matched[plan, strict]

    def _search(self, run: _Run) -> None:
        try:
            self._extend(run, 0.0, frozenset(), {}, run.plan.size + run.outside)
        except _Stop:
            return

    def _choices(self, run: _Run, slot: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the options that suit the slots already filled, cheapest first, their energies, and no bound."""
        scene, options, ordered = self.scene, run.options[slot], precedence(run.plan)
        low = max((choice for other, choice in run.chosen.items() if (other, slot) in ordered), default=0)
        index = np.arange(low, len(options.leaves))
        energy = options.energy[index]
        links = [
            link
            for link in run.plan.links
            if slot in (link.first, link.second) and link.first + link.second - slot in run.chosen
        ]
        for first, predicate, second, negated in sorted(
            links, key=lambda link: link.negated or not link.predicate.joint
        ):
            other = first + second - slot
            placed = int(run.options[other].operand[run.chosen[other]])
            if run.strict and predicate.joint and not negated and len(scene.candidates) > DENSE:
                keep = scene.near(placed, options.operand[index])
                index, energy = index[keep], energy[keep]
            self.steps -= len(index) // 16
            pair = (options.operand[index], placed) if first == slot else (placed, options.operand[index])
            extra = scene.relation(Word(predicate.name, negated), *pair)
            keep = extra <= HOLDS if run.strict else energy + extra < run.ceiling
            index, energy = index[keep], (energy + extra)[keep]
        order = np.argsort(energy, kind="stable")
        return index[order], energy[order], np.zeros(len(order))

    def _extend(self, run: _Run, energy: float, used: frozenset[int], covered: Covered, spare: int) -> None:
        slot = search_order(run.plan)[len(run.chosen)]
        spare -= run.plan.slots[slot].size
        branches = []
        columns = (self._ahead if run.between else self._choices)(run, slot)
        for choice, extra, rest in zip(*(column.tolist() for column in columns), strict=True):
            leaves = run.options[slot].leaves[choice]
            if energy + extra + rest >= run.ceiling:
                break
            if used.isdisjoint(leaves):
                now = run.cover.add(covered, leaves) if run.cover else covered
                if not run.strict or not run.cover or run.cover.feasible(now, spare):
                    bound = UNCOVERED * run.cover.uncovered(now, spare) if run.cover else 0.0
                    branches.append((energy + extra + rest + bound, choice, energy + extra, now))
        for bound, choice, total, now in sorted(branches, key=lambda branch: branch[:2]):
            if bound >= run.ceiling:
                break
            self.steps -= 1
            if self.steps < 0:
                self.out_of_steps = True
                raise _Stop
            run.chosen[slot] = choice
            if len(run.chosen) < len(run.plan.slots):
                self._extend(run, total, used.union(run.options[slot].leaves[choice]) - {MISSING}, now, spare)
            else:
                leaves = tuple(leaf for n, options in enumerate(run.options) for leaf in options.leaves[run.chosen[n]])
                run.ceiling = run.accept(Match(total if run.outside else bound, leaves), now)
            del run.chosen[slot]
