"""Assignment: placing a plan's parts on a scene's candidates, by branch and bound.

One search serves two questions. ``instances`` lists the placements whose every term holds.
``nearest`` finds the placement of lowest energy, whether or not its terms hold.
"""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from zeroc.concepts.plan import Counted, Plan, Slot
from zeroc.concepts.symmetry import figures, links_back, precedence, search_order
from zeroc.core.predicate import Predicate
from zeroc.core.progress import note
from zeroc.core.scene import Scene
from zeroc.core.tables import DENSE, FAILED, HOLDS, MISSING
from zeroc.match.counter import Counter
from zeroc.match.cover import UNCOVERED, Cover, Covered
from zeroc.match.fillings import Filling, Match, itemised
from zeroc.match.options import Options, joined

#: ``nearest`` does not chase improvements smaller than this.
TOLERANCE = 0.01
#: How many of a sub-concept's near misses are tried as its part, beside all its instances.
_NEAR_MISSES = 6
#: The most pairs of options that a formula is asked about at once.
_PAIRS = 4_000_000


class _Stop(Exception):
    """The search has run out of steps, or has found enough."""


@dataclass
class _Run:
    """The state of one search of one plan."""

    plan: Plan
    options: list[Options]
    #: Whether every term must hold, and how many parts of the outermost concept lie outside this plan.
    strict: bool
    outside: int
    cover: Cover | None
    #: Takes a full placement, and returns the cost from which others are no longer wanted.
    accept: Callable[[Match], float]
    ceiling: float = math.inf
    #: For each two slots, the energy between each two of their options; absent in a large scene.
    between: dict[tuple[int, int], np.ndarray] = field(default_factory=dict)
    chosen: dict[int, int] = field(default_factory=dict)
    #: The coverage by which placements are pruned before they are complete.
    bound: Cover | None = None

    @property
    def operands(self) -> dict[int, int]:
        return {slot: int(self.options[slot].operand[choice]) for slot, choice in self.chosen.items()}


class Matcher:
    """Matches one outermost plan on one scene, within a budget of steps.

    The scene must have the plan's computed primitives. A step is one candidate tried in one slot, or sixteen pairs
    looked up; in the search for instances, 256 pairs that a formula decides.
    """

    def __init__(self, scene: Scene, plan: Plan, whole: bool, budget: int) -> None:
        # A computed part is made of whole objects.
        whole = whole and scene.field.segmented and not all(word.on_demand for word in plan.primitives)
        self.scene, self.plan, self.whole, self.steps = scene, plan, whole, budget
        self.out_of_steps, self._tried = False, 0
        self._cover = Cover(scene, np.flatnonzero(scene.own_energy <= HOLDS).tolist()) if self.whole else None
        self._counters: dict[Plan, list[Counter]] = {}
        self._matched: dict[tuple[Plan, bool], list[Match]] = {}

    def instances(self, limit: float = math.inf) -> list[Match]:
        """Return each instance once, best first, stopping as soon as there are more than ``limit``."""
        return self._instances(self.plan, limit)

    def _instances(self, plan: Plan, limit: float = math.inf) -> list[Match]:
        found: dict[Hashable, Match] = {}
        by_objects = self.whole and plan is self.plan

        def accept(match: Match) -> float:
            identity = self._objects(match.leaves) if by_objects else frozenset(self.scene.distinct(match.leaves))
            found[identity] = min(match, found.get(identity, match))
            if len(found) > limit:
                raise _Stop
            return math.inf

        alike = {(slot.kinds, slot.attributes): slot for slot in plan.slots}
        shared = {words: self._options(slot, strict=True) for words, slot in alike.items()}
        options = [shared[slot.kinds, slot.attributes] for slot in plan.slots]
        self._narrow(plan, options)
        if all(option.fillings for option in options):
            self._search(_Run(plan, options, True, self.plan.size - plan.size, self._cover, accept))
        return sorted(found.values())

    def _objects(self, leaves: tuple[int, ...]) -> Hashable:
        """Return the objects that the proposed parts lie on, and the computed parts themselves."""
        assert self._cover is not None
        computed = frozenset(leaf for leaf in leaves if leaf >= self.scene.proposed)
        return frozenset(self._cover.add({}, set(leaves) - computed)), computed

    def _narrow(self, plan: Plan, options: list[Options]) -> None:
        """In a large scene, drop the options that a formula relates to no option of a linked slot.

        All slots are narrowed at once, because ``precedence`` needs symmetric slots to keep the same options.
        """
        kept = [np.ones(len(own.fillings), bool) for own in options]
        for link in plan.links:
            first, second = options[link.first].operand[:, None], options[link.second].operand
            if DENSE < first.size * second.size <= _PAIRS and self.scene.is_cheap(link.word, first, second):
                holds = (self.scene.relation(link.word, first, second) <= HOLDS) & (first != second)
                kept[link.first] &= holds.any(1)
                kept[link.second] &= holds.any(0)
        options[:] = [own if keep.all() else own.where(keep) for own, keep in zip(options, kept, strict=True)]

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

        def accept(match: Match) -> float:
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

    def _between(self, plan: Plan, options: list[Options]) -> dict[tuple[int, int], np.ndarray]:
        """Tabulate the energy between options, infinite where they share a candidate or are out of order."""
        if max((len(each.fillings) for each in options), default=0) > DENSE + 1:
            return {}
        used = sorted({leaf for each in options for filling in each.fillings for leaf in filling.leaves} - {MISSING})
        order, tables = search_order(plan), {}
        holds = [
            np.array([[leaf in filling.leaves for leaf in used] for filling in each.fillings], np.float32)
            for each in options
        ]
        for early, late in combinations(order, 2):
            table = np.where(holds[early] @ holds[late].T > 0, math.inf, 0.0)
            if (early, late) in precedence(plan):
                table[np.tril_indices(len(table), -1)] = math.inf
            tables[early, late], tables[late, early] = table, table.T
        for link in plan.links:
            pair = options[link.first].operand[:, None], options[link.second].operand
            tables[link.first, link.second] += self.scene.relation(link.word, *pair)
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

    def _options(self, slot: Slot, strict: bool) -> Options:
        kinds = [self._of_kind(kind, slot, strict) for kind in slot.kinds]
        options = kinds[0] if len(kinds) == 1 else joined(kinds)
        if not strict:
            return options
        keep = options.worst <= HOLDS
        if self._cover and not self.plan.counts:
            cover, spare = self._cover, self.plan.size - 1
            for number in np.flatnonzero(keep).tolist():
                filling = options.fillings[number]
                keep[number] = bool(filling.parts) or cover.feasible(cover.add({}, filling.leaves), spare)
        return options.where(keep)

    def _of_kind(self, kind: Predicate | Plan, slot: Slot, strict: bool) -> Options:
        """Score a slot's attributes on each candidate, or on each match of a sub-concept among its instances."""
        scene, rivals = self.scene, None
        if isinstance(kind, Plan):
            matches = self._sub_matches(kind, strict)
            fillings = [replace(match.tree(kind)) for match in matches]
            operand = np.array([filling.operand(scene) for filling in fillings], int)
            energy, worst = np.array([match.cost for match in matches]), np.zeros(len(matches))
            rivals = operand[: len(self._sub_matches(kind, True))]
        else:
            operand = np.append(scene.by_kind.get(kind.name, np.zeros(0, int)), [] if strict else [MISSING]).astype(int)
            fillings = [Filling(kind, (number,)) for number in operand.tolist()]
            energy = worst = np.append(scene.own_energy, FAILED)[operand]
        if slot.attributes and len(operand):
            extra = np.stack([scene.attribute(word, operand, rivals) for word in slot.attributes], 1)
            energy, worst = energy + extra.sum(1), np.maximum(worst, extra.max(1))
            for filling, own in zip(fillings, extra.tolist(), strict=True):
                filling.attributes = tuple(own)
        return Options(fillings, operand, energy, worst)

    def _counter(self, counted: Counted) -> Counter:
        options = joined([self._of_kind(kind, counted.slot, strict=True) for kind in counted.slot.kinds])
        return Counter(self.scene, counted, options, self._cover)

    def _sub_matches(self, plan: Plan, strict: bool) -> list[Match]:
        """Match a sub-concept once, however often it is used. Its instances come before any near miss."""
        if (plan, strict) not in self._matched:
            matches = self._instances(plan) if strict else self._sub_matches(plan, True)
            if not strict:
                known = {frozenset(match.leaves) for match in matches}
                nothing = Match(0.0, (MISSING,) * plan.size)
                near = {match.leaves: match.tree(plan) for match in (nothing, *self._nearest(plan, _NEAR_MISSES))}
                misses = [filling for leaves, filling in sorted(near.items()) if frozenset(leaves) not in known]
                costs = (sum(terms.values()) for terms in itemised(self.scene, plan, misses))
                matches = matches + [Match(cost, each.leaves, each) for cost, each in zip(costs, misses, strict=True)]
            self._matched[plan, strict] = matches
        return self._matched[plan, strict]

    def _search(self, run: _Run) -> None:
        try:
            if run.plan.counted and run.plan not in self._counters:
                self._counters[run.plan] = [self._counter(counted) for counted in run.plan.counted]
            run.bound = self._bounding(run)
            if run.options:
                self._extend(run, 0.0, frozenset(), {}, run.plan.size + run.outside)
            else:
                self._end(run, 0.0, 0.0)
        except _Stop:
            return

    def _bounding(self, run: _Run) -> Cover | None:
        """Members may cover any number of cells, so coverage bounds nothing on the objects that they can lie on."""
        if not run.cover or not self.plan.counts:
            return run.cover
        if run.plan is not self.plan:
            return None
        inner = (leaf for options in run.options for each in options.fillings for leaf in each.extra)
        members = (each for counter in self._counters.get(run.plan, ()) for each in counter.options)
        return run.cover.without({*inner, *(leaf for each in members for leaf in each.leaves + each.extra)})

    def _choices(self, run: _Run, slot: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the options that suit the slots already filled, cheapest first, their energies, and no bound."""
        scene, options, ordered = self.scene, run.options[slot], precedence(run.plan)
        low = max((choice for other, choice in run.chosen.items() if (other, slot) in ordered), default=0)
        index = np.arange(low, len(options.fillings))
        index = self._in_its_figure(run, slot, index) if run.strict and run.plan.counted else index
        energy = options.energy[index]
        for link in links_back(run.plan)[slot]:
            first, predicate, second, negated = link
            other = first + second - slot
            placed = int(run.options[other].operand[run.chosen[other]])
            if run.strict and predicate.joint and not negated and scene.proposed > DENSE:
                keep = scene.near(placed, options.operand[index])
                index, energy = index[keep], energy[keep]
            if not len(index):
                break
            pair = (options.operand[index], placed) if first == slot else (placed, options.operand[index])
            if len(index) >= 16:
                self.steps -= len(index) // (256 if run.strict and scene.is_cheap(link.word, *pair) else 16)
            extra = scene.relation(link.word, *pair)
            keep = extra <= HOLDS if run.strict else energy + extra < run.ceiling
            index, energy = index[keep], (energy + extra)[keep]
        # In an instance, each symmetric slot that comes after this one needs a later one of the same options.
        later = sum(first == slot and second < len(run.options) for first, second in ordered) if run.strict else 0
        order = np.argsort(energy[: max(0, len(index) - later)], kind="stable")
        return index[order], energy[order], np.zeros(len(order))

    def _in_its_figure(self, run: _Run, slot: int, index: np.ndarray) -> np.ndarray:
        """In a large scene, keep the options on the object of the slots that counted joints tie this one to."""
        scene, operand, tied = self.scene, run.options[slot].operand, figures(run.plan)
        if scene.proposed > DENSE and operand.max(initial=0) < scene.proposed:
            for other, placed in run.operands.items():
                if tied[other] == tied[slot] and placed < scene.proposed:
                    index = index[scene.region[operand[index]] == scene.region[placed]]
        return index

    def _extend(self, run: _Run, energy: float, used: frozenset[int], covered: Covered, spare: int) -> None:
        slot = search_order(run.plan)[len(run.chosen)]
        spare -= run.plan.slots[slot].size
        cover, fillings, branches = run.bound, run.options[slot].fillings, []
        columns = (self._ahead if run.between else self._choices)(run, slot)
        for choice, extra, rest in zip(*(column.tolist() for column in columns), strict=True):
            leaves = fillings[choice].leaves
            if energy + extra + rest >= run.ceiling:
                break
            if used.isdisjoint(self.scene.distinct(leaves)):
                now = cover.add(covered, leaves) if cover else covered
                if not run.strict or not cover or cover.feasible(now, spare):
                    bound = UNCOVERED * cover.uncovered(now, spare) if cover else 0.0
                    branches.append((energy + extra + rest + bound, choice, energy + extra, now))
        counters = self._counters.get(run.plan, ()) if run.strict else ()
        for bound, choice, total, now in sorted(branches, key=lambda branch: branch[:2]):
            if bound >= run.ceiling:
                break
            self.steps -= 1
            self._tried += 1
            if not self._tried % 1024:
                note("placements tried", self._tried)
            if self.steps < 0:
                self.out_of_steps = True
                raise _Stop
            run.chosen[slot] = choice
            if len(run.chosen) == len(run.plan.slots):
                self._end(run, total, bound)
            elif all(counter.is_possible(run.operands) for counter in counters):
                self._extend(
                    run, total, used.union(self.scene.distinct(fillings[choice].leaves)) - {MISSING}, now, spare
                )
            del run.chosen[slot]

    def _end(self, run: _Run, energy: float, bound: float) -> None:
        """Offer a placement of all the ordinary parts, with the members that it has."""
        parts = tuple(options.fillings[run.chosen[number]] for number, options in enumerate(run.options))
        leaves = tuple(leaf for part in parts for leaf in part.leaves)
        filling, cost = Filling(run.plan, leaves, parts=parts), energy if run.outside else bound
        if self.plan.counts:
            counters = self._counters.get(run.plan, ())
            self.steps -= sum(len(counter.options) for counter in counters) // 256
            filling.tallies = tallies = tuple(counter.tally(run.operands, leaves) for counter in counters)
            if run.strict and any(tally.energy > HOLDS for tally in tallies):
                return
            members = [leaf for tally in tallies for each in tally.members for leaf in each.leaves + each.extra]
            filling.extra = tuple(dict.fromkeys([*(leaf for part in parts for leaf in part.extra), *members]))
            cost = energy + sum(tally.energy for tally in tallies)
            if run.cover and run.plan is self.plan:
                covered = run.cover.helped(leaves, filling.extra)
                if run.strict and not run.cover.feasible(covered, 0):
                    return
                cost += UNCOVERED * run.cover.uncovered(covered)
        run.ceiling = run.accept(Match(cost, leaves, filling))
