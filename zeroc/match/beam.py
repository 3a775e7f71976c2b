"""The nearest match: the placement of lowest total, whether or not its terms hold, by a beam search.

Slots are filled one after another, and the most promising partial placements are carried on. A part may be
``MISSING``. With a width that drops none, the search is exact.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from zeroc.concepts.plan import Link, Plan, Reach, Slot
from zeroc.concepts.symmetry import precedence, search_order
from zeroc.core.progress import note
from zeroc.core.scene import Scene
from zeroc.core.tables import DENSE, FAILED, MISSING
from zeroc.match.cover import Covering, rule_of
from zeroc.match.fillings import Filling, Match, Tally, of_every_pair
from zeroc.match.incidence import dense, on_cells, on_objects
from zeroc.match.matcher import Matcher
from zeroc.match.options import Options, concept_options, joined, priced, primitive_options, with_own_lines
from zeroc.match.sequencer import Sequencer
from zeroc.match.total import Total

#: The partial placements that are carried from one slot to the next.
WIDTH = 96
#: Of the complete ones, the best one in so many has its counted parts tallied.
_TALLIED = 8
#: In a large scene, the steps spent on a nearest match that only explains an absence, and on one that is an answer.
EXPLAINING, GUESSING = 300, 5000
#: The pairs that are scored in a step.
_PAIRS_A_STEP = 16
#: Totals that are this close are a tie, which goes to the earlier candidates. So rounding decides no answer.
TOLERANCE = 1e-4
#: How many of a sub-concept's near misses are tried as its part, beside all its instances.
_NEAR_MISSES = 6
#: The weight of the guess that a sub-concept must cover its objects by itself.
_APART = 0.4
#: Up to this many interchangeable slots are filled in one order only. More would run out of options in that order.
_ORDERED = 4


class _Coverage:
    """What each of some partial placements covers. It guesses the price of the ink that their completions leave."""

    def __init__(self, total: Total) -> None:
        self.total, cells = total, total.scene.field.cells
        self.open = np.ones((1, len(cells)), np.float32)
        self.untouched = np.ones((1, len(cells.sizes)), np.float32)
        self.of_image = total.ink.of_image.astype(np.float32)
        self.of_object = total.ink.of_object.astype(np.float32)

    def prices(self, operands: np.ndarray, to_come: float, outside: float) -> np.ndarray:
        """Return (placements, operands): the guess, with each operand added to each placement.

        ``to_come`` is the share of the plan's parts that is still to be placed. They are taken to cover as much of an
        object. ``outside`` is the same for the outermost plan, whose other parts seldom lie on the same objects.
        """
        scene, weights = self.total.scene, self.total.ranking
        cells = scene.measured(on_cells, operands)[operands]
        left = self.open * self.of_image
        price = weights.unexplained * (left.sum(1, keepdims=True) - left @ cells.T)
        if weights.uncovered or weights.unplaced:
            objects = scene.measured(on_objects, operands)[operands]
            touched = (1 - self.untouched).sum(1, keepdims=True) + self.untouched @ objects.T
            covered = (1 - self.open) @ self.of_object[:, None] + (self.open * self.of_object) @ cells.T
            price += weights.uncovered * _APART * np.maximum(touched - covered - to_come, 0)
            price += weights.uncovered * (1 - _APART) * np.maximum(touched - covered - outside, 0)
            price += weights.unplaced * max(1 - outside, 0) * (touched == 0)
        return price

    def advance(self, placements: np.ndarray, operands: np.ndarray) -> None:
        """Keep some placements, each with one more operand."""
        scene = self.total.scene
        self.open = self.open[placements] * (1 - dense(scene.measured(on_cells, operands)[operands]))
        self.untouched = self.untouched[placements] * (1 - dense(scene.measured(on_objects, operands)[operands]))


@dataclass
class _Frontier:
    """Some partial placements of a plan, the most promising first."""

    #: (placements,) the total so far, without ink; and with a guess at all the rest.
    paid: np.ndarray
    promise: np.ndarray
    #: For each slot that is filled, the (placements,) option that it has.
    chosen: dict[int, np.ndarray]
    #: For each slot that is not, (placements, options): what each option would add, with its links to those that are.
    ahead: dict[int, np.ndarray]
    #: (placements, candidates + 1) which are taken. The last is ``MISSING``, which never is.
    used: np.ndarray


class Beam:
    """Looks for the nearest match of a matcher's plan. ``steps`` narrow it in a scene that is too large to tabulate."""

    def __init__(self, matcher: Matcher, steps: int = GUESSING, width: int = WIDTH) -> None:
        self.matcher, self.total, self.scene = matcher, matcher.total, matcher.scene
        self.steps, self.width = steps, width
        self._misses: dict[Plan, list[Match]] = {}

    def nearest(self) -> Match:
        """Return the best placement that was found. Its cost compares with that of any other graph's.

        A sub-concept is tried only as one of its instances or of its nearest misses.
        """
        plan = self.matcher.plan
        options = self._options(plan)
        frontier = self._searched(plan, options)
        if plan.counts:  # Members are found last, and may change the order.
            rows = range(min(len(frontier.paid), max(1, self.width // _TALLIED)))
            found = [self._alone(match) for row in rows for match in self._completed(plan, options, frontier, row)]
            found = [match for match in found if not self._has_member_on_part(match.tree(plan))] or found
            lowest = min(match.cost for match in found)
            return min((match for match in found if match.cost <= lowest + TOLERANCE), key=lambda match: match.leaves)
        tied = np.flatnonzero(frontier.promise <= frontier.promise[0] + TOLERANCE).tolist()
        first = min(tied, key=lambda row: [choices[row] for choices in frontier.chosen.values()])
        return self._alone(self._completed(plan, options, frontier, first)[0])

    def _alone(self, match: Match) -> Match:
        """Add the price of all the ink that a match leaves."""
        return match._replace(cost=match.cost + sum(self.total.of_ink(match.tree(self.matcher.plan)).values()))

    def _options(self, plan: Plan) -> list[Options]:
        alike = {(slot.kinds, slot.attributes): slot for slot in plan.slots}
        shared = {words: self._options_of(slot) for words, slot in alike.items()}
        return with_own_lines(self.total, plan, [shared[slot.kinds, slot.attributes] for slot in plan.slots])

    def _options_of(self, slot: Slot) -> Options:
        found = []
        for kind in slot.kinds:
            if isinstance(kind, Plan):
                instances = self.matcher.instances_within(kind)
                found.append(concept_options(self.total, slot, kind, instances, self._near_misses(kind)))
            else:
                offered = rule_of(self.scene, Covering).offered(kind.name)  # It pays for ink, so no piece would serve.
                found.append(primitive_options(self.total, slot, kind, [*offered, MISSING]))
        return joined(found)

    def _near_misses(self, plan: Plan) -> list[Match]:
        """Return a sub-concept's best placements that are none of its instances; and last, one of no parts at all."""
        if plan not in self._misses:
            options = self._options(plan)
            frontier = self._searched(plan, options)
            known = {frozenset(match.leaves) for match in self.matcher.instances_within(plan)} | {frozenset([MISSING])}
            misses: list[Match] = []
            for match in (
                each for row in range(len(frontier.paid)) for each in self._completed(plan, options, frontier, row)
            ):
                if frozenset(match.leaves) not in known:
                    known.add(frozenset(match.leaves))
                    misses.append(match)
                if len(misses) == _NEAR_MISSES:
                    break
            self._misses[plan] = [*misses, self._nothing(plan, options)]
        return self._misses[plan]

    def _nothing(self, plan: Plan, options: list[Options]) -> Match:
        """Leave every part missing. Each slot's last option is such."""
        links = [*plan.links, *(reach for reach in plan.reaches if reach not in plan.end_reaches)]
        lines = [slots for slots in plan.slot_constraints.values() if len(set(slots)) > 1]
        unknown = (len(links) + len(lines)) * self.total.relation(0.0, MISSING, MISSING)
        paid = float(sum(each.price[-1] for each in options)) + unknown
        parts = tuple(each.fillings[-1] for each in options)
        (placement,) = self.matcher.completions(plan, parts, lambda *_: [Tally((), FAILED)])
        return self.matcher.tallied(plan, placement, paid)

    def _completed(self, plan: Plan, options: list[Options], frontier: _Frontier, row: int) -> list[Match]:
        """Return the likeliest ways to add the counted parts to one placement, the cheapest first."""
        placements = self.matcher.completions(plan, _parts(options, frontier, row), Sequencer.likely)
        paid = float(frontier.paid[row])
        return sorted(self.matcher.tallied(plan, each, paid) for each in islice(placements, self.width))

    def _has_member_on_part(self, placement: Filling) -> bool:
        """Tell whether a member of a series lies mostly on an ordinary part, where the ranking is against that."""
        parts = [leaf for part in placement.parts for leaf in part.leaves if leaf != MISSING]
        members = sorted(set(placement.leaves) - {*parts, MISSING})
        if not (parts and members):
            return False
        return bool(self.total.overlaps(np.array(members), np.array(parts)).max() > self.total.ranking.overlap / 2)

    def _width_for(self, options: list[Options]) -> int:
        most = max((len(each.fillings) for each in options), default=0)
        if most <= DENSE + 1:
            return self.width
        affordable = _PAIRS_A_STEP * self.steps // (most * max(1, len(options) - 1))
        return max(1, min(self.width, affordable))

    def _searched(self, plan: Plan, options: list[Options]) -> _Frontier:
        """Fill every slot of a plan, which may lie within the outermost one."""
        outermost, width = self.matcher.plan, self._width_for(options)
        ahead = {slot: each.price[None] for slot, each in enumerate(options)}
        for reach in (reach for reach in plan.reaches if len(reach.parts) == 1 and reach not in plan.end_reaches):
            slot = plan.numbers[reach.first[0]]
            ends = (options[slot].at(self.scene, address) for address in (reach.first, reach.second))
            ahead[slot] = ahead[slot] + self._price_of(reach, *ends)
        frontier = _Frontier(np.zeros(1), np.zeros(1), {}, ahead, np.zeros((1, len(self.scene.candidates) + 1), bool))
        coverage = _Coverage(self.total) if self.total.whole else None
        placed = 0
        for slot in search_order(plan):
            note("placing parts", len(frontier.chosen), len(options))
            placed += plan.slots[slot].size
            operands = options[slot].operand
            leaves = self._leaves(options[slot])
            paid = frontier.paid[:, None] + frontier.ahead.pop(slot) + self._overlaps(options, frontier, operands)
            # No later slot can add less than its cheapest option.
            promise = paid + sum(each.min(1, keepdims=True) for each in frontier.ahead.values())
            if coverage and outermost.counts:  # Members may cover any amount.
                promise += coverage.prices(operands, np.inf, np.inf)
            elif coverage:
                promise += coverage.prices(operands, 1 - placed / plan.size, 1 - placed / outermost.size)
            promise[frontier.used[:, leaves].any(2)] = np.inf
            rows, choices = _lowest(promise, width)
            frontier = _Frontier(
                paid[rows, choices],
                promise[rows, choices],
                {other: each[rows] for other, each in frontier.chosen.items()} | {slot: choices},
                {other: each[rows] for other, each in frontier.ahead.items()},
                frontier.used[rows],
            )
            frontier.used[np.arange(len(rows))[:, None], leaves[choices]] = True
            frontier.used[:, MISSING] = False
            self._link_ahead(plan.links, options, frontier, slot)
            self._reach_ahead(plan, options, frontier, slot)
            self._measure_ahead(plan, options, frontier, slot)
            _order_ahead(plan, frontier, slot)
            if coverage and frontier.ahead:
                coverage.advance(rows, operands[choices])
        return frontier

    def _leaves(self, options: Options) -> np.ndarray:
        """Return (options, most): the parts that each option takes, whichever variants of them it has."""
        found = [self.scene.distinct(filling.leaves) for filling in options.fillings]
        size = max(map(len, found))
        return np.array([leaves + (MISSING,) * (size - len(leaves)) for leaves in found], int).reshape(len(found), size)

    def _overlaps(self, options: list[Options], frontier: _Frontier, operands: np.ndarray) -> np.ndarray | float:
        """Return (placements, operands): the price of each operand's lying on the parts that each placement has."""
        if not self.total.ranking.overlap or not frontier.chosen:
            return 0.0
        placed = np.array([options[slot].operand[choices] for slot, choices in frontier.chosen.items()])
        distinct, places = np.unique(placed, return_inverse=True)
        return self.total.overlaps(distinct, operands)[places.reshape(placed.shape)].sum(0)

    def _link_ahead(self, links: tuple[Link, ...], options: list[Options], frontier: _Frontier, slot: int) -> None:
        """Add to each open slot's options the price of their links to the slot that was just filled."""
        onward = [link for link in links if slot in (link.first, link.second)]
        onward = [link for link in onward if link.other_end(slot) in frontier.ahead]
        if not onward:
            return
        choices, places = np.unique(frontier.chosen[slot], return_inverse=True)
        placed = options[slot].operand[choices][:, None]
        for link in onward:
            other = link.other_end(slot)
            pair = (placed, options[other].operand) if link.first == slot else (options[other].operand, placed)
            price = self.total.relation(self.scene.relation(link.word, *pair), *pair) + self.total.bridging(link, *pair)
            frontier.ahead[other] += price[places]

    def _reach_ahead(self, plan: Plan, options: list[Options], frontier: _Frontier, slot: int) -> None:
        """Do the same for the relations with dotted names."""
        for reach in plan.reaches:
            for own, far in ((reach.first, reach.second), (reach.second, reach.first)):
                other = plan.numbers.get(far[0], -1)
                if plan.numbers.get(own[0]) == slot and other in frontier.ahead:
                    choices, places = np.unique(frontier.chosen[slot], return_inverse=True)
                    ends = {
                        own: options[slot].at(self.scene, own)[choices, None],
                        far: options[other].at(self.scene, far),
                    }
                    frontier.ahead[other] += self._price_of(reach, ends[reach.first], ends[reach.second])[places]

    def _measure_ahead(self, plan: Plan, options: list[Options], frontier: _Frontier, slot: int) -> None:
        """Do the same for each ``where`` line that now waits for just one slot."""
        for constraint, slots in plan.slot_constraints.items():
            waiting = set(slots) & frontier.ahead.keys()
            if slot in slots and len(waiting) == 1:
                (other,) = waiting
                chosen = {number: each[:, None] for number, each in frontier.chosen.items()}
                chosen[other] = np.arange(len(options[other].fillings))
                frontier.ahead[other] += priced(self.total, plan, constraint, options, chosen)[1]

    def _price_of(self, reach: Reach, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self.total.relation(of_every_pair(self.scene, reach.word, first, second), first[..., 0], second[..., 0])


def _order_ahead(plan: Plan, frontier: _Frontier, slot: int) -> None:
    """Bar the slots that are symmetric to the one just filled from earlier options, which give only mirror images."""
    later = [other for first, other in precedence(plan) if first == slot and other in frontier.ahead]
    for other in later if len(later) < _ORDERED else ():
        ahead = frontier.ahead[other]
        ahead[np.arange(ahead.shape[1]) < frontier.chosen[slot][:, None]] = np.inf


def _parts(options: list[Options], frontier: _Frontier, row: int) -> tuple[Filling, ...]:
    return tuple(each.fillings[frontier.chosen[slot][row]] for slot, each in enumerate(options))


def _lowest(table: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns of the lowest finite entries, in rising order. A tie goes to the earlier."""
    values = table.ravel()
    bar = np.partition(values, count)[count] if len(values) > count else np.inf
    places = np.flatnonzero((values <= bar) & (values < np.inf))
    places = places[np.argsort(values[places], kind="stable")[:count]]
    return np.divmod(places, table.shape[1])


def nearest_match(scene: Scene, plan: Plan) -> Match:
    """Return the whole placement of lowest total that the beam finds, whether or not its terms hold."""
    return Beam(Matcher(scene, plan, True, GUESSING, Covering)).nearest()
