"""Placing strokes at any angle: a part joins many random tries, each of which descends on the words' misses."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import numpy as np

from zeroc.concepts.plan import Plan, WhereTerm
from zeroc.data.layout import misses
from zeroc.data.layout.choices import courses_in, holds
from zeroc.data.layout.courses import course_misses
from zeroc.data.layout.descent import descended
from zeroc.data.layout.misses import Placed, over, together
from zeroc.data.layout.rulers import Ruler, fixes_size
from zeroc.data.layout.solver import CROSSING, Draft
from zeroc.data.layout.starts import anchored, longest_outline, out_of_reach, outlines
from zeroc.data.placement import log_uniform
from zeroc.data.strokes.shapes import POINTS, are_two, extent_of, turned
from zeroc.domains.boxes.words import COLLINEAR
from zeroc.domains.strokes.definitions import Figure, Stroke, Tolerances, logits_of
from zeroc.domains.strokes.tracing.skeleton import length_of
from zeroc.domains.strokes.words import WORDS

#: The tries at once, and the steps that each takes for a part.
_TRIES, _STEPS = 20, 9
#: For more than a few lines: the ways in which each is put at its joints, those that are kept, and that descend.
_FEW, _WALKS, _KEPT, _POLISHED = 4, 1200, 200, 8
#: The spread of the numbers that place a part: x and y, the log of its size, its turn, and an arc's bend.
_SPREAD = (0.6, 0.6, 0.25, 9, 0.6)
#: The most that a word may miss by, if it is less than usual; and that a chain or a ring may.
_SHOWN, _SLIGHT = {"touches": 0.02, "collinear": 0.04}, 0.05
_OF_BOXES = ("inside", "encloses", "non_overlap")
_OF_SIDES = {"width", "height"}
#: The least and the most pixels to a stroke's usual length that are tried, where a concept fixes a figure's size.
_SCALES = (25, 250)
#: The points that stand for a stroke while it is placed.
ROUGH = {"Line": 2, "Arc": 13, "Circle": 17}


def is_upright(plan: Plan) -> bool:
    """Tell whether a turn could spoil an instance, by a direction or by the boxes of its parts."""
    used = (word for word in WORDS if word.name in plan.scored)
    measures = {each.measure for term in plan.where_terms for each in term.line.measurements}
    return any("turn" not in word.survives or word.name in _OF_BOXES for word in used) or bool(measures & _OF_SIDES)


def stroke_path(kind: str, bend: np.ndarray, count: int) -> np.ndarray:
    """Return the (tries, count) points of a stroke about 1 across. An arc turns by 90 to 230 degrees."""
    along = np.linspace(-0.5, 0.5, count) + 0j * bend[:, None]
    if kind == "Line":
        return along
    turn = 2 * np.pi if kind == "Circle" else 2.8 + 1.2 * np.tanh(bend[:, None])
    path = np.exp(1j * turn * along) / (2 * np.sin(np.minimum(turn, np.pi) / 2))
    distinct = path[:, 1:] if kind == "Circle" else path
    return path - distinct.mean(1, keepdims=True)


def _moved(points: np.ndarray, numbers: np.ndarray, turns: bool = True) -> np.ndarray:
    x, y, size, turn = numbers.T[:4, :, None]
    return x + 1j * y + points * np.exp(size.clip(-3, 3) + 1j * turn * turns)


def _placed(kind: str, paths: Sequence[np.ndarray]) -> Placed:
    """Take the (tries, points) paths of some strokes as one part."""
    starts = np.concatenate([path[:, :-1] for path in paths], 1)
    stops = np.concatenate([path[:, 1:] for path in paths], 1)
    return Placed(kind, starts, stops)


def _numbers(ends: np.ndarray) -> np.ndarray:
    """Return the numbers that place lines at their (..., 2) ends."""
    centre, step = ends.mean(-1), ends[..., 1] - ends[..., 0]
    return np.stack([centre.real, centre.imag, np.log(np.abs(step)), np.angle(step), 0 * centre.real], -1)


def _rough(figure: Figure) -> list[np.ndarray]:
    return [path[None, np.linspace(0, POINTS - 1, ROUGH[kind]).round().astype(int)] for kind, path in figure]


def _corners(term: WhereTerm) -> Iterator[frozenset[int]]:
    """Yield the strokes of each angle that a line measures."""
    for measurement in term.line.measurements:
        if measurement.measure == "angle":
            yield frozenset(leaf for name in measurement.parts for own in term.named[name] for leaf in own)


class PlaneDraft(Draft[Figure]):
    """Its figures are strokes, of which the first line is level or upright if the plan allows.

    If the plan fixes their size, they are in pixels.
    """

    words, maker, material = (*WORDS, COLLINEAR), "a generator of strokes", "strokes"

    def __init__(self, rng: np.random.Generator, plan: Plan, groups: dict[int, Figure], spent: float) -> None:
        super().__init__(rng, plan, groups, spent)
        #: What each part's size is drawn towards, so that figures differ.
        self.sizes = rng.normal(0, 0.2, len(plan.slots))
        #: (tries, parts so far, numbers), the best first.
        self.tries = np.zeros((1, 0, len(_SPREAD)))
        #: Whether its lines start at their joints. A few lines, curves and groups descend from anywhere.
        is_lines = not groups and all(slot.kind.name == "Line" for slot in plan.slots)
        self.walks = is_lines and len(plan.slots) > _FEW and spent < 0.75
        #: The lines of a long outline, which every other draft starts whole. A walk seldom closes one.
        outline = longest_outline(plan) if spent in (0, 0.5) else []
        are_lines = all(plan.slots[slot].kind.name == "Line" for slot in outline)
        self.outline = outline if are_lines and len(outline) > _FEW else []
        self.order = [*self.outline, *(slot for slot in self.order if slot not in self.outline)]
        self.ruler = Ruler(log_uniform(rng, _SCALES) if fixes_size(self.flat.comparisons) else 1)
        #: The corners whose angles a line settles; and those of rings, which may need to be blunt.
        self.measured = {pair for term in self.flat.comparisons for pair in _corners(term)}
        rings = (members for members, series in self.flat.courses if series.closed)
        self.in_rings = {frozenset(pair) for members in rings for pair in pairwise(members + members[:1])}

    @staticmethod
    def efforts(whole: Plan) -> Sequence[int]:
        return [4] * 5

    def add(self, slot: int) -> bool:
        if slot in self.outline:
            if slot == self.outline[-1]:
                tries = _numbers(outlines(self.rng, len(self.outline), _WALKS))
                costs = sum(np.square(miss) for miss in self._misses(tries, 1))
                self.tries, _ = self._descended(tries[np.argsort(costs)[:_POLISHED]], 1, _STEPS)
            return True
        if self.walks:
            self.tries = self._walked(slot)
            return True
        parents = min(len(self.tries), 8) * self.rng.random(_TRIES) ** 2
        fresh = self.rng.normal(0, _SPREAD, (_TRIES, 1, len(_SPREAD)))
        self.tries, _ = self._descended(np.concatenate([self.tries[parents.astype(int)], fresh], 1), 1, _STEPS)
        return True

    def _walked(self, slot: int) -> np.ndarray:
        """Put a line at its joints in many ways, and keep the tries that miss least. Only the last line descends."""
        parents = self.tries[self.rng.integers(len(self.tries), size=_WALKS)]
        placed = {
            own: self._part(own, numbers) for own, numbers in zip(self.order, parents.swapaxes(0, 1), strict=False)
        }
        line = _numbers(anchored(self.rng, self.plan, slot, placed, _WALKS))
        tries = np.concatenate([parents, line[:, None]], 1)
        placed[slot] = self._part(slot, line)
        costs = sum(np.square(miss) for miss in self._misses(tries, 1)) + out_of_reach(self.plan, placed)
        for one, other in combinations(placed, 2):
            if frozenset((one, other)) not in self.joined:
                costs += misses.apart(placed[one], placed[other]) == 0
        kept = tries[np.argsort(costs)[:_KEPT]]
        return self._descended(kept[:_POLISHED], 1, _STEPS)[0] if len(placed) == len(self.order) else kept

    def figures(self) -> Iterator[tuple[int, Figure]]:
        """Let the best tries give up what is only preferred, and yield those that then miss nothing."""
        tries, _ = self._descended(self.tries[:4], 0.3, _STEPS)
        tries, costs = self._descended(tries, 0, 2 * _STEPS)
        # A long ring has too little freedom to show every word with room to spare. The definitions still judge it.
        for numbers in tries[costs < (0.01 if self.walks else 2e-4)]:
            by_slot = numbers[np.argsort(self.order), None]
            contacts = self._unstated_contacts(by_slot)
            figure = [stroke for slot, own in enumerate(by_slot) for stroke in self._strokes(slot, own)]
            way = next((path[-1] - path[0] for kind, path in figure if kind == "Line"), 1)
            yield contacts, turned(figure, self.ruler.scale * abs(way) / way * 1j ** self.rng.integers(4))
            yield contacts, turned(figure, self.ruler.scale)

    @staticmethod
    def shows(plan: Plan, figure: Figure) -> bool:
        """Words are judged by their definitions, or between groups of strokes by their misses. So is ``collinear``."""
        shortest = min(length_of(each.path) for each in figure)
        scale = max(36 / extent_of(figure), 11 / shortest)
        strokes = [Stroke(kind, scale * path) for kind, path in figure]
        tables = logits_of(strokes, Tolerances())

        size = extent_of(figure) if fixes_size(plan.where_terms) else 1
        parts = {n: _placed(each.kind, [_rough([each])[0] / size]) for n, each in enumerate(figure)}

        def test(name: str, operands: Sequence[range]) -> bool:
            if name in tables and all(len(each) == 1 for each in operands):
                return bool(tables[name][tuple(each.start for each in operands)] > 0)
            groups = [_placed("", [parts[leaf].points for leaf in each]) for each in operands]
            return bool(misses.miss(name, False, groups)[0] < _SHOWN.get(name, 0.22))

        if np.any(Ruler(size).shortfall(plan.where_terms, parts)):
            return False
        if any(miss[0] > _SLIGHT for miss in course_misses(courses_in(plan), parts)):
            return False
        are_distinct = (are_two(one, other, 1, 0) for one, other in combinations(strokes, 2))
        return holds(plan, PlaneDraft.words, test) and all(are_distinct)

    def _part(self, slot: int, numbers: np.ndarray) -> Placed:
        if slot in self.groups:
            return _placed("", [_moved(path, numbers, False) for path in _rough(self.groups[slot])])
        kind = self.plan.slots[slot].kind.name
        return _placed(kind, [_moved(stroke_path(kind, numbers[:, 4], ROUGH[kind]), numbers)])

    def _strokes(self, slot: int, numbers: np.ndarray) -> Figure:
        if slot in self.groups:
            return [Stroke(kind, _moved(path[None], numbers, False)[0]) for kind, path in self.groups[slot]]
        kind = self.plan.slots[slot].kind.name
        return [Stroke(kind, _moved(stroke_path(kind, numbers[:, 4], POINTS), numbers)[0])]

    def _unstated_contacts(self, by_slot: np.ndarray) -> int:
        parts = [self._part(slot, numbers) for slot, numbers in enumerate(by_slot)]
        pairs = (pair for pair in combinations(range(len(parts)), 2) if frozenset(pair) not in self.joined)
        total = 0
        for one, other in pairs:
            a, b = parts[one], parts[other]
            if misses.apart(a, b)[0] < 0.1:
                passes = a.kind and b.kind and min(a.gap(b.ends).min(), b.gap(a.ends).min()) > 0.02
                total += CROSSING if passes and misses.apart(a, b)[0] == 0 else 1
        # A stroke may end on a curve and yet pass through it elsewhere.
        crossing = {
            frozenset((a, b)) for a, word, b, negated in self.plan.links if word.name == "crosses" and not negated
        }
        for pair in self.joined - crossing:
            a, b = (parts[slot] for slot in pair)
            if a.kind and b.kind and a.kind != b.kind:
                total += CROSSING * int(misses.apart(a.trimmed, b.trimmed)[0] == 0)
        return total

    def _misses(self, tries: np.ndarray, tidy: float) -> Iterator[np.ndarray]:
        """Yield each miss of the parts so far. ``tidy`` weighs what is only preferred."""
        numbers = dict(zip(self.order, tries.swapaxes(0, 1), strict=False))
        parts = {slot: self._part(slot, own) for slot, own in numbers.items()}
        for slot, part in parts.items():
            size, is_group = numbers[slot][:, 2], slot in self.groups
            yield over(-size - (0 if is_group else 0.6))
            yield tidy * np.hypot(0 if is_group else 0.25 * (size - self.sizes[slot]), 0.04 * np.abs(part.centre))
            for name, negated in self.plan.slots[slot].attributes:
                if name != "loose":
                    yield misses.miss(name, negated, [part])
                elif len(parts) == len(self.order):
                    yield misses.loose(part, [each for each in parts.values() if each is not part], negated)
        for first, word, second, negated in self.plan.links:
            if first in parts and second in parts:
                pair = parts[first], parts[second]
                yield from self._link_misses(frozenset((first, second)), word.name, negated, pair, tidy)
                if tidy and word.name in ("ends_on", "crosses") and pair[0].kind == pair[1].kind == "Line":
                    yield tidy * 0.25 * misses.miss("perpendicular", False, pair)
        for _, whole, operands in self.flat.wholes:
            if all(leaf in parts for own in operands for leaf in own):
                groups = [together([parts[leaf] for leaf in own]) for own in operands]
                yield misses.miss(whole.name, whole.negated, groups)
        yield from course_misses(self.flat.courses, parts)
        yield from self.ruler.misses(self.flat.comparisons, parts, tidy)
        for (one, a), (other, b) in combinations(parts.items(), 2):
            if a.kind and b.kind and frozenset((one, other)) not in self.measured & self.joined:
                yield 2 * misses.hidden(a, b)
            if tidy and frozenset((one, other)) not in self.joined:
                yield tidy * 0.4 * over(0.35 - misses.apart(a, b))

    def _link_misses(
        self, slots: frozenset[int], name: str, negated: bool, pair: tuple[Placed, Placed], tidy: float
    ) -> Iterator[np.ndarray]:
        """A plain corner is asked of strokes that meet, unless a line says otherwise. In a ring it is preferred."""
        weight = 1.0
        if name == "meets" and not negated and (slots in self.measured or slots in self.in_rings):
            yield misses.any_corner(*pair)
            weight = 0 if slots in self.measured else 0.3 * tidy
        if weight:
            yield weight * misses.miss(name, negated, pair)

    def _descended(self, tries: np.ndarray, tidy: float, steps: int) -> tuple[np.ndarray, np.ndarray]:
        return descended(lambda own: self._misses(own, tidy), tries, steps)
