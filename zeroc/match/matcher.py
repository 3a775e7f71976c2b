"""The instances of a plan: every placement on a scene's candidates whose terms all hold, by exact backtracking."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from zeroc.concepts.plan import Constraint, Counted, Link, Plan, Slot
from zeroc.concepts.symmetry import figures, followers, links_back, precedence, search_order
from zeroc.core.gauge import gauge_of
from zeroc.core.progress import note
from zeroc.core.scene import Scene
from zeroc.core.tables import DENSE, HOLDS
from zeroc.match.constraints import within_reach
from zeroc.match.counter import Counter
from zeroc.match.cover import Cover, Covered, Covering, rule_of
from zeroc.match.fillings import Filling, Match, Tally, constraint_terms, of_every_pair, reach_terms, scored_terms
from zeroc.match.join import Join
from zeroc.match.options import Options, concept_options, joined, priced, primitive_options, with_own_lines
from zeroc.match.sequencer import Sequencer
from zeroc.match.total import Total

#: The most pairs of options that a formula is asked about at once.
_PAIRS = 4_000_000
#: Offers the ways to fill a chain or a ring, in a placement of the parts before it.
Offers = Callable[[Sequencer, Filling], Iterable[Tally]]


class _Stop(Exception):
    """The search has run out of steps, or has found enough."""


@dataclass
class _Run:
    """The state of one search of one plan."""

    plan: Plan
    options: list[Options]
    #: It stops once it has more instances than this.
    limit: float
    #: The coverage by which placements are pruned before they are complete.
    bound: Cover | None = None
    #: In a large scene, the placements of the first slots whose links hold.
    join: Join | None = None
    chosen: dict[int, int] = field(default_factory=dict)
    #: The best placement of each instance, by what makes two placements the same one.
    found: dict[Hashable, tuple[tuple[float, ...], Match]] = field(default_factory=dict)
    #: How many of those were last seen to repeat another.
    repeats: int = 0
    #: How many placements have been instances; and in a large scene, the ``_state`` of each partial one so far.
    hits: int = 0
    seen: set[Hashable] = field(default_factory=set)

    @property
    def operands(self) -> dict[int, int]:
        return {slot: int(self.options[slot].operand[choice]) for slot, choice in self.chosen.items()}


@lru_cache(maxsize=256)
def _cheapest_first(plan: Plan) -> list[tuple[Constraint, tuple[int, ...]]]:
    """Order a plan's ``slot_constraints``. A measure of one part is taken once, and one of two for each pair."""
    return sorted(plan.slot_constraints.items(), key=lambda each: max(len(m.parts) for m in each[0].line.measurements))


class Matcher:
    """Matches one outermost plan on one scene, within a budget of steps.

    The scene must have the plan's computed primitives. A step is one candidate tried in one slot, or sixteen pairs
    looked up, or 256 pairs that a formula decides. ``rule`` says what is whole, in place of the domain's.
    """

    def __init__(self, scene: Scene, plan: Plan, whole: bool, budget: int, rule: type[Covering] | None = None) -> None:
        self.scene, self.plan, self.total = scene, plan, Total(scene, plan, whole)
        # A computed part is made of whole objects.
        self.whole = whole and scene.field.segmented and not all(word.on_demand for word in plan.primitives)
        self.steps, self.out_of_steps, self._tried = budget, False, 0
        self._budget, self.rule = budget, rule_of(scene, rule)
        self._counters: dict[Plan, list[Counter]] = {}
        self._matched: dict[Plan, list[Match]] = {}

    @cached_property
    def _cover(self) -> Cover | None:
        return self.rule.bound if self.whole else None

    def instances(self, limit: float = math.inf) -> list[Match]:
        """Return each instance once, by rising total, stopping as soon as there are more than ``limit``."""
        return self._instances(self.plan, limit)

    def instances_within(self, plan: Plan) -> list[Match]:
        """Match a sub-concept once, however often it is used. Its costs are its share of the outermost total."""
        if plan not in self._matched:
            self._matched[plan] = self._instances(plan)
        return self._matched[plan]

    def completions(self, plan: Plan, parts: tuple[Filling, ...], offers: Offers) -> Iterator[Filling]:
        """Add to a placement of a plan's ordinary parts its rings and chains, in each way that ``offers`` has."""
        counters = dict(zip(plan.counted, self._counters_of(plan), strict=True))

        def placed(tallies: dict[Counted, Tally], waiting: tuple[Counted, ...]) -> Iterator[Filling]:
            placement = Filling.joining(plan, parts, tuple(tallies.values()))
            if not waiting:
                yield placement
                return
            assert isinstance(sequencer := counters[waiting[0]], Sequencer)
            for tally in offers(sequencer, placement):
                yield from placed(tallies | {waiting[0]: tally}, waiting[1:])

        return placed(dict.fromkeys(plan.counted, Tally((), 0.0)), plan.series)

    def tallied(self, plan: Plan, placement: Filling, paid: float) -> Match:
        """Give a completion's other counted parts their members, and add the price of all but the ordinary parts."""
        if not plan.counted and not plan.late_constraints:
            return Match(paid, placement.leaves, placement)
        pairs = zip(self._counters_of(plan), placement.tallies, strict=True)
        tallies = tuple(own if counter.counted.series else counter.tally(placement) for counter, own in pairs)
        placement = Filling.joining(plan, placement.parts, tallies)
        return Match(paid + self.total.counted(placement), placement.leaves, placement)

    def _instances(self, plan: Plan, limit: float = math.inf) -> list[Match]:
        alike = {(slot.kinds, slot.attributes): slot for slot in plan.slots}
        shared = {words: self._holding(slot) for words, slot in alike.items()}
        options = [shared[slot.kinds, slot.attributes] for slot in plan.slots]
        if plan.constraints:
            options = [each.where(each.worst <= HOLDS) for each in with_own_lines(self.total, plan, options)]
        options = self._narrowed(plan, options)
        if not all(each.fillings for each in options):
            return []
        run = _Run(plan, options, limit)
        try:
            run.bound = self._bounding(run)
            if len(options) > 1 and self.scene.proposed > DENSE:
                run.join = Join(self.total, self.rule, plan, options, self.steps, self.whole and plan is self.plan)
                self.steps = run.join.steps
            if options:
                self._extend(run, 0.0, frozenset(), {}, self.plan.size)
            else:
                self._end(run, 0.0)
        except _Stop:
            pass
        return sorted(self._once_each(run))

    def _once_each(self, run: _Run) -> list[Match]:
        if not self.whole or run.plan is not self.plan:
            return [match for _, match in run.found.values()]
        ranked = sorted(run.found.values(), key=lambda each: (each[0][:1], each[1]))
        return self.rule.once_each([match for _, match in ranked])

    def _options(self, slot: Slot) -> Options:
        found = []
        for kind in slot.kinds:
            if isinstance(kind, Plan):
                found.append(concept_options(self.total, slot, kind, self.instances_within(kind)))
            else:
                found.append(primitive_options(self.total, slot, kind, self.rule.offered(kind.name)))
        return joined(found)

    def _holding(self, slot: Slot) -> Options:
        """Return the options whose own terms hold, and with which the other parts might cover their objects."""
        options, cover = self._options(slot), self._cover
        keep = options.worst <= HOLDS
        if cover and not self.plan.counts:
            for number in np.flatnonzero(keep).tolist():
                filling = options.fillings[number]
                keep[number] = bool(filling.parts) or cover.feasible(cover.add({}, filling.leaves), self.plan.size - 1)
        return options.where(keep)

    def _narrowed(self, plan: Plan, options: list[Options]) -> list[Options]:
        """Drop the options that a link relates to no option of its other slot, where that is cheap to tell.

        All slots are narrowed at once, because ``precedence`` needs symmetric slots to keep the same options.
        """
        kept: dict[int, np.ndarray] = {}
        known: dict[Hashable, tuple[np.ndarray, ...]] = {}
        for link in plan.links if all(own.fillings for own in options) else ():
            first, second = options[link.first], options[link.second]
            if (alike := (link.word, id(first), id(second))) not in known:
                known[alike] = self._partnered(link, first.operand, second.operand)
            for slot, keep in zip((link.first, link.second), known[alike], strict=False):
                kept[slot] = keep & kept[slot] if slot in kept else keep
        return [own.where(kept[slot]) if slot in kept else own for slot, own in enumerate(options)]

    def _partnered(self, link: Link, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, ...]:
        """Mark the operands on each side that have a partner, for a joint in a small scene or a formula in a large."""
        scene, column = self.scene, first[:, None]
        if link.joins and len(scene.members) == scene.proposed <= DENSE:
            holds = scene.joinable(column, second) & (column != second)
            one, other = holds.nonzero()
            holds[one, other] = scene.relation(link.word, first[one], second[other]) <= HOLDS
        elif DENSE < first.size * second.size <= _PAIRS and scene.is_cheap(link.word, column, second):
            holds = (scene.relation(link.word, column, second) <= HOLDS) & (column != second)
        else:
            return ()
        return holds.any(1), holds.any(0)

    def _counters_of(self, plan: Plan) -> list[Counter]:
        if plan not in self._counters:
            self._counters[plan] = [self._counter(plan, counted) for counted in plan.counted]
        return self._counters[plan]

    def _counter(self, plan: Plan, counted: Counted) -> Counter:
        options = self._options(counted.slot)
        # The chance that a sub-concept is a member is that of all its terms.
        for kind in (kind for kind in counted.slot.kinds if isinstance(kind, Plan)):
            numbers = [number for number, filling in enumerate(options.fillings) if filling.kind is kind]
            inner = scored_terms(self.scene, kind, [options.fillings[number] for number in numbers])
            options.energy = options.energy + np.bincount(
                np.array(numbers, int), [sum(term.energy for term in terms) for terms in inner], len(options.energy)
            )
        if counted.series:
            return Sequencer(self.scene, plan, counted, options, self._budget)
        return Counter(self.scene, counted, options, self.rule if self.whole else None)

    def _bounding(self, run: _Run) -> Cover | None:
        """Members may cover any number of cells, so coverage bounds nothing on the objects that they can lie on."""
        if not self._cover or not self.plan.counts:
            return self._cover
        if run.plan is not self.plan:
            return None
        fillings = (each for options in run.options for each in options.fillings if isinstance(each.kind, Plan))
        inner = (leaf for each in fillings for leaf in each.extra + each.leaves * each.kind.has_series)  # type: ignore[union-attr]
        members = (each for counter in self._counters_of(run.plan) for each in counter.options)
        return self._cover.without({*inner, *(leaf for each in members for leaf in each.leaves + each.extra)})

    def _choices(self, run: _Run, slot: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the options whose terms with the slots already filled all hold, cheapest first, and their prices."""
        options, ordered, later = run.options[slot], precedence(run.plan), 0
        join = run.join if run.join and len(run.chosen) < run.join.depth else None
        if join:
            index, price = join.onward(tuple(run.chosen.values()))
        else:
            low = max((choice for other, choice in run.chosen.items() if (other, slot) in ordered), default=0)
            index, price = np.arange(low, len(options.fillings)), options.price[low:]
            later = followers(run.plan, slot)
        if self.scene.proposed > DENSE and (run.plan.counted or run.plan.constraints):
            keep = self._within_reach(run, slot, index, self._in_its_figure(run, slot, index))
            index, price = index[keep], price[keep]
        # Where no joint narrows a large scene down, measures do so for less than a network.
        is_tied = self.scene.proposed <= DENSE or any(link.predicate.joint for link in links_back(run.plan)[slot])
        if not is_tied:
            index, price = self._measuring(run, slot, index, price)
        if not join:
            index, price = self._linked(run, slot, index, price)
        index, price = self._reaching(run, slot, index, price)
        if is_tied:
            index, price = self._measuring(run, slot, index, price)
        order = price[: max(0, len(index) - later)].argsort(kind="stable")
        return index[order], price[order]

    def _linked(self, run: _Run, slot: int, index: np.ndarray, price: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Keep the options whose links to the slots already filled hold."""
        scene, options = self.scene, run.options[slot]
        for link in links_back(run.plan)[slot]:
            other = link.other_end(slot)
            placed = int(run.options[other].operand[run.chosen[other]])
            if link.joins:
                is_joinable = scene.near if scene.proposed > DENSE else scene.joinable
                keep = is_joinable(placed, options.operand[index])
                index, price = index[keep], price[keep]
            if not len(index):
                break
            pair = (options.operand[index], placed) if link.first == slot else (placed, options.operand[index])
            if len(index) >= 16:
                self.steps -= len(index) // (256 if scene.is_cheap(link.word, *pair) else 16)
            energy = scene.relation(link.word, *pair)
            keep = energy <= HOLDS
            index = index[keep]
            if not len(index):
                return index, price[:0]
            price = (price + self.total.holding(link, energy, *pair))[keep]
        return index, price

    def _within_reach(self, run: _Run, slot: int, index: np.ndarray, keep: np.ndarray) -> np.ndarray:
        """Of the marked options, mark those that are near enough for each ``where`` line that bounds a distance."""
        scene, operand, count = self.scene, run.options[slot].operand, len(self.scene.candidates)
        if operand.max(initial=0) >= count:
            return keep
        operands = {other: placed for other, placed in run.operands.items() if placed < count}
        for constraint, slots in run.plan.slot_constraints.items():
            if keep.any() and slot in slots and all(len(address) == 1 for (address,) in constraint.addresses):
                named = dict(zip(constraint.named, slots, strict=True))
                placed = {name: operands[own] for name, own in named.items() if own in operands}
                name = next(name for name, own in named.items() if own == slot)
                keep[keep.copy()] = within_reach(gauge_of(scene), constraint.line, placed, name, operand[index[keep]])
        return keep

    def _reaching(self, run: _Run, slot: int, index: np.ndarray, price: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Keep the options whose relations with dotted names hold, within them and to the slots already filled."""
        numbers, rows = run.plan.numbers, dict[int, np.ndarray | int](run.chosen)
        for reach in run.plan.reaches:
            slots = [numbers.get(address[0], -1) for address in (reach.first, reach.second)]
            rows[slot] = index
            if slot in slots and rows.keys() >= set(slots):
                first = run.options[slots[0]].at(self.scene, reach.first)[rows[slots[0]]]
                second = run.options[slots[1]].at(self.scene, reach.second)[rows[slots[1]]]
                self.steps -= len(index) // 16
                energy = of_every_pair(self.scene, reach.word, first, second)
                keep = energy <= HOLDS
                index, price = index[keep], (price + self.total.relation(energy, 0, 0))[keep]
        return index, price

    def _measuring(self, run: _Run, slot: int, index: np.ndarray, price: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Keep the options for which each ``where`` line holds that has waited only for this slot."""
        for constraint, slots in _cheapest_first(run.plan):
            if len(index) and set(slots) - run.chosen.keys() == {slot} != set(slots):
                self.steps -= len(index) // 16
                energy, more = priced(self.total, run.plan, constraint, run.options, {**run.chosen, slot: index})
                index, price = index[energy <= HOLDS], (price + more)[energy <= HOLDS]
        return index, price

    def _in_its_figure(self, run: _Run, slot: int, index: np.ndarray) -> np.ndarray:
        """Mark the options on the object of the slots that counted joints tie this one to."""
        scene, operand, keep = self.scene, run.options[slot].operand, np.ones(len(index), bool)
        if run.plan.counted and operand.max(initial=0) < scene.proposed:
            tied = figures(run.plan)
            for other, placed in run.operands.items():
                if tied[other] == tied[slot] and placed < scene.proposed:
                    keep &= scene.region[operand[index]] == scene.region[placed]
        return keep

    def _step(self) -> None:
        self.steps -= 1
        self._tried += 1
        if not self._tried % 1024:
            note("placements tried", self._tried)
        if self.steps < 0:
            self.out_of_steps = True
            raise _Stop

    def _extend(self, run: _Run, paid: float, used: frozenset[int], covered: Covered, spare: int) -> None:
        """Fill the next slot in every way. ``spare`` is how many parts of the outermost plan are still to be placed."""
        slot = search_order(run.plan)[len(run.chosen)]
        spare -= run.plan.slots[slot].size
        cover, fillings = run.bound, run.options[slot].fillings
        choices, prices = self._choices(run, slot)
        ranked = list(zip(choices.tolist(), prices.tolist(), strict=True))
        # A page has too many variants to try them in every combination. There they only stand in for their part.
        is_page = bool(self.scene.original) and self.scene.proposed > DENSE and not cover
        if is_page:
            ranked.sort(key=lambda each: fillings[each[0]].leaves != self._uncut(fillings[each[0]].leaves))
        served = set()
        for choice, price in ranked:
            parts = self.scene.distinct(fillings[choice].leaves)
            if not used.isdisjoint(parts):
                continue
            if is_page:
                state, strokes = self._state(run, slot, choice), self._uncut(fillings[choice].leaves)
                if strokes in served or state in run.seen:
                    continue
                run.seen.add(state)
            now = cover.add(covered, fillings[choice].leaves) if cover else covered
            if cover and not cover.feasible(now, spare):
                continue
            self._step()
            run.chosen[slot], hits = choice, run.hits
            if len(run.chosen) == len(run.plan.slots):
                self._end(run, paid + price)
            elif all(counter.is_possible(run.operands) for counter in self._counters_of(run.plan)):
                self._extend(run, paid + price, used.union(parts), now, spare)
            del run.chosen[slot]
            if is_page and run.chosen and run.hits > hits:
                served.add(strokes)

    def _uncut(self, leaves: tuple[int, ...]) -> tuple[int, ...]:
        """Put for each variant its part. A piece of a part is another stroke, and stays."""
        scene = self.scene
        return tuple(leaf if scene.candidates[leaf].parted else scene.original.get(leaf, leaf) for leaf in leaves)

    def _state(self, run: _Run, slot: int, choice: int) -> Hashable:
        """Return all that the rest of a search depends on. A variant matters only while a link to it is unscored."""
        chosen = run.chosen | {slot: choice}
        links = (link for link in run.plan.links if (link.first in chosen) != (link.second in chosen))
        waiting = {end for link in links for end in (link.first, link.second)}
        if run.plan.reaches or run.plan.series:
            waiting = set(chosen)
        leaves = ((own, run.options[own].fillings[number].leaves) for own, number in chosen.items())
        return tuple(chosen[own] if own in waiting or len(each) > 1 else self._uncut(each) for own, each in leaves)

    def _end(self, run: _Run, paid: float) -> None:
        """With all the ordinary parts placed, fill the rings and the chains in every way."""
        parts = tuple(options.fillings[run.chosen[slot]] for slot, options in enumerate(run.options))
        self.steps -= sum(len(counter.options) for counter in self._counters_of(run.plan)) // 256
        for placement in self.completions(run.plan, parts, self._holding_series):
            ends = (reach_terms(self.scene, reach, [placement])[0] for reach in run.plan.end_reaches)
            if all(term.energy <= HOLDS for term in ends):
                self._keep(run, self.tallied(run.plan, placement, paid))

    def _holding_series(self, sequencer: Sequencer, placement: Filling) -> Iterator[Tally]:
        for tally in sequencer.holding(placement):
            self._step()
            yield tally

    def _keep(self, run: _Run, match: Match) -> None:
        """Keep a placement, if its counts and the lines on their members hold, and it is whole enough."""
        placement = match.tree(run.plan)
        if any(tally.energy > HOLDS for tally in placement.tallies):
            return
        if any(constraint_terms(self.scene, each, [placement])[0].energy > HOLDS for each in run.plan.late_constraints):
            return
        match = match._replace(cost=match.cost + self.total.overlap(placement.parts))
        keep = self._keep_whole if self.whole and run.plan is self.plan else self._keep_part
        run.hits += keep(run, match, placement)
        if len(run.found) - run.repeats > run.limit:
            run.repeats = len(run.found) - len(self._once_each(run))
            if len(run.found) - run.repeats > run.limit:
                raise _Stop

    def _keep_part(self, run: _Run, match: Match, placement: Filling) -> bool:
        """Keep a placement that may lie within a larger figure. One that is on pieces of strokes must be whole."""
        roles = ([leaf for part in placement.at(role) for leaf in part.leaves] for role in sorted(run.plan.roles))
        identity = tuple(frozenset(self.scene.distinct(tuple(own))) for own in (match.leaves, *roles))
        is_cut = any(self.scene.candidates[leaf].cut for leaf in match.leaves)
        ranked = (is_cut,), match
        if (identity in run.found and run.found[identity] <= ranked) or not self.rule.admits(placement):
            return identity in run.found
        if not is_cut or self.rule.shares_left(match.leaves, placement.extra) is not None:
            run.found[identity] = ranked
        return identity in run.found

    def _keep_whole(self, run: _Run, match: Match, placement: Filling) -> bool:
        """Keep a placement that is whole. Like ``_keep_part``, tell whether its instance is now known."""
        identity, preference = self.rule.identity(match.leaves), self.rule.preference(match)
        rival = run.found.get(identity)
        # The ink that it leaves can only add to its cost.
        if (rival and rival < (preference, match)) or not self.rule.admits(placement):
            return bool(rival)
        if (shares := self.rule.shares_left(match.leaves, placement.extra)) is not None:
            ranked = preference, match._replace(cost=match.cost + self.total.uncovered(shares))
            run.found[identity] = min(ranked, rival or ranked)
        return identity in run.found
