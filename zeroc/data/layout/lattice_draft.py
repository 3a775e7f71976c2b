"""Placing lines along rows and columns: each part takes a random box among all that suit those before it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

import networkx as nx
import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UndrawableError
from zeroc.core.predicate import Predicate, Word
from zeroc.data.layout import lattice
from zeroc.data.layout.choices import courses_in, holds, is_settled
from zeroc.data.layout.courses import course_misses
from zeroc.data.layout.misses import Placed
from zeroc.data.layout.rulers import CellRuler
from zeroc.data.layout.solver import CROSSING, Draft
from zeroc.domains.boxes.words import COLLINEAR
from zeroc.domains.lines import geometry
from zeroc.domains.lines.words import WORDS

#: The most coordinates along a side, and the most boxes that are tried for one part.
_SIDE, _BOXES = 20, 60
#: The effort for one way of making a concept's choices, and for a concept that has none.
BRIEF, _THOROUGH = 150, 1500
#: From this share of the effort on, lines may meet where the plan does not say so.
_LENIENT = 0.8
#: Two lines of a figure that touch at all share a cell.
_DEFINITIONS: dict[str, Callable[..., np.ndarray]] = {
    **geometry.ATTRIBUTES,
    **geometry.RELATIONS,
    "touches": lambda a, b: lattice.gap(a, b) <= 0,
    "collinear": lambda a, b: (np.minimum(a[..., :2], b[..., :2]) == np.maximum(a[..., 2:], b[..., 2:])).any(-1),
}
#: In spacing a figure to suit its measures: the rounds, the spacings that are tried in each, and those that are kept.
_ROUNDS, _SPACINGS, _KEPT = 12, 300, 20
#: From this many strokes in chains and rings, short ones are preferred, to leave room. A spiral needs long ones.
_LONG = 6


def _placed(figures: np.ndarray, slots: Iterable[int]) -> dict[int, Placed]:
    """Take (tries, lines, 4) boxes as strokes."""
    starts, stops = figures[..., :2] @ [1j, 1], figures[..., 2:] @ [1j, 1]
    return {slot: Placed("Line", starts[:, [n]], stops[:, [n]]) for n, slot in enumerate(slots)}


def _depths(plan: Plan) -> dict[int, int]:
    """Count the slots that lie within each slot that encloses or is enclosed."""
    nesting = nx.DiGraph()
    for first, word, second, negated in plan.links:
        if word.name == "inside" and not negated:
            nesting.add_edge(first, second)
        elif word.name == "encloses" and not negated:
            nesting.add_edge(second, first)
    return {slot: len(nx.ancestors(nesting, slot)) for slot in nesting}


class LatticeDraft(Draft[np.ndarray]):
    """Its figures are (n, 4) boxes of lines, on even coordinates unless a measure needs others."""

    words = (*WORDS, COLLINEAR, Predicate("touches", 2, symmetric=True, joint=True, on=("Line",)))
    maker, material, reuse = "a generator of grids", "lines", 10

    def __init__(self, rng: np.random.Generator, plan: Plan, groups: dict[int, np.ndarray], spent: float) -> None:
        if Word("same_color", True) in (term.word for term in plan.terms):
            raise UndrawableError(plan.name, "its parts must differ in colour, and a figure has one")
        super().__init__(rng, plan, {slot: lattice.ranks(group) for slot, group in groups.items()}, spent)
        # Contents go first, near the middle, so that what encloses them can be drawn around them.
        depths = _depths(plan)
        self.order.sort(key=lambda slot: depths.get(slot, 0))
        needed = 1 + len(plan.slots) + sum(int(group.max()) for group in self.groups.values())
        self.side = min(_SIDE, needed + 4 if groups else int(rng.integers(3, max(4, needed + 1) + 1)))
        self.placed: dict[int, np.ndarray] = {}

    @staticmethod
    def efforts(whole: Plan) -> Sequence[int]:
        return [_THOROUGH] if is_settled(whole) else [*[BRIEF] * 12, _THOROUGH]

    @staticmethod
    def drafts(plan: Plan, effort: int) -> int:
        """A nested plan needs a large lattice, on which a draft is slow. So is spacing one."""
        return effort // 15 if plan.levels > 1 or plan.where_terms else effort

    def add(self, slot: int) -> bool:
        boxes = self._boxes_for(slot)
        preference = self.rng.gumbel(size=len(boxes))
        if self.groups:
            area = (boxes[:, 2:] - boxes[:, :2] + 2).prod(1)
            preference -= area / 8 + np.abs(boxes - self.side).sum(1) / 6
        elif sum(len(members) for members, series in self.flat.courses if series.turns != "same") >= _LONG:
            preference -= (boxes[:, 2:] - boxes[:, :2]).sum(1)
        for box in boxes[np.argsort(-preference)[:_BOXES]]:
            lines = self._lines_in(box, slot)
            if all(self._may_stand(slot, lines, other) for other in self.placed):
                self.placed[slot] = lines
                return True
        return False

    def figures(self) -> Iterator[tuple[int, np.ndarray]]:
        """``add`` makes no unstated contact until most of the effort is spent, and then any but a crossing will do."""
        figure = np.concatenate([self.placed[slot] for slot in sorted(self.placed)])
        pairs = (pair for pair in combinations(self.placed, 2) if frozenset(pair) not in self.joined)
        crosses = _DEFINITIONS["crosses"]
        crossings = sum(int(crosses(self.placed[one][:, None], self.placed[other]).sum()) for one, other in pairs)
        figure -= np.tile(lattice.extent(figure)[:2], 2)
        for spaced in self._spaced(figure) if self.flat.comparisons else [figure]:
            yield CROSSING * crossings, spaced

    def _spaced(self, figure: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the spacings of a figure that meet its ``where`` lines. The nearest are varied, again and again."""
        ranked = lattice.ranks(figure)
        gaps = self.rng.integers(2, self.rng.integers(3, 7, (_SPACINGS, 1, 1)), (_SPACINGS, 2, ranked.max() + 1))
        for _ in range(_ROUNDS):
            places = gaps.cumsum(2) - gaps[:, :, :1]
            figures = places[:, [0, 1, 0, 1], ranked]
            shortfalls = CellRuler().shortfall(self.flat.comparisons, _placed(figures, range(len(figure))))
            best = np.argsort(shortfalls + 1e-3 * places.max((1, 2)) * self.rng.random(len(gaps)))[:_KEPT]
            yield from (
                figures[number] for number in best if not shortfalls[number] and lattice.is_clean(figures[number])
            )
            changes = self.rng.geometric(0.35, gaps.shape) * self.rng.choice([-1, 1], gaps.shape)
            varied = self.rng.random(gaps.shape) < 2 / gaps[0].size
            gaps = np.maximum(1, gaps[self.rng.choice(best, _SPACINGS)] + changes * varied)

    @staticmethod
    def shows(plan: Plan, figure: np.ndarray) -> bool:
        def test(name: str, operands: Sequence[range]) -> bool:
            boxes = [lattice.extent(figure[own.start : own.stop]) for own in operands]
            return name == "same_color" or bool(_DEFINITIONS[name](*boxes))  # A figure has one colour.

        if not holds(plan, LatticeDraft.words, test):
            return False
        courses = list(courses_in(plan))
        if not courses and not plan.where_terms:
            return True
        parts = _placed(figure[None], range(len(figure)))
        strays = np.any([*course_misses(courses, parts)])
        return not strays and not np.any(CellRuler().shortfall(plan.where_terms, parts))

    def _boxes_for(self, slot: int) -> np.ndarray:
        """Return the boxes that have a slot's attributes, and its relations to the slots that are placed."""
        boxes = lattice.every_box(self.side)
        spans = boxes[:, 2:] - boxes[:, :2]
        if slot in self.groups:
            boxes = boxes[(spans >= 2 * lattice.extent(self.groups[slot])[2:]).all(1)]
        else:
            boxes = boxes[(spans == 0).any(1)]
        for name, negated in self.plan.slots[slot].attributes:
            boxes = boxes[_DEFINITIONS[name](boxes) != negated]
        for first, word, second, negated in self.plan.links:
            if word.name not in _DEFINITIONS:
                continue
            if first == slot and second in self.placed:
                boxes = boxes[_DEFINITIONS[word.name](boxes, lattice.extent(self.placed[second])) != negated]
            elif second == slot and first in self.placed:
                boxes = boxes[_DEFINITIONS[word.name](lattice.extent(self.placed[first]), boxes) != negated]
        return self._suiting_wholes(slot, boxes) if self.flat.wholes or self.flat.courses else boxes

    def _suiting_wholes(self, slot: int, boxes: np.ndarray) -> np.ndarray:
        """Keep the lines that suit each sub-concept which they complete, and each chain or ring."""
        slots = [slot, *self.placed]
        figures = np.stack(np.broadcast_arrays(boxes, *self.placed.values()), 1)[: len(boxes)]
        suits = ~np.any([np.zeros(len(boxes)), *course_misses(self.flat.courses, _placed(figures, slots))], 0)
        for _, word, operands in self.flat.wholes:
            if word.name in _DEFINITIONS and all(leaf in slots for own in operands for leaf in own):
                lines = (figures[:, [slots.index(leaf) for leaf in own]] for own in operands)
                suits &= _DEFINITIONS[word.name](*map(lattice.extent, lines)) != word.negated
        return boxes[suits]

    def _lines_in(self, box: np.ndarray, slot: int) -> np.ndarray:
        if slot not in self.groups:
            return box[None]
        stretched = lattice.spread(self.rng, self.groups[slot], (box[2:] - box[:2]) // 2, 1)
        return 2 * stretched + np.tile(box[:2], 2)

    def _may_stand(self, slot: int, lines: np.ndarray, other: int) -> bool:
        lenient = not self.groups and self.spent > _LENIENT
        if lenient or frozenset((slot, other)) in self.joined:
            return bool(lattice.compatible(lines[:, None], self.placed[other]).all())
        return bool((lattice.gap(lines[:, None], self.placed[other]) >= 2).all())
