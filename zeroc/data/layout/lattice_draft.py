"""Placing lines along rows and columns: each part takes a random box among all that suit those before it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import networkx as nx
import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UndrawableError
from zeroc.core.predicate import Predicate, Word
from zeroc.data.layout import lattice
from zeroc.data.layout.choices import holds, is_settled
from zeroc.data.layout.solver import CROSSING, Draft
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
}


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
    """Its figures are (n, 4) boxes of lines, on even coordinates."""

    words = (*WORDS, Predicate("touches", 2, symmetric=True, joint=True, on=("Line",)))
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
        """A nested plan needs a large lattice, on which a draft is slow."""
        return effort // 15 if plan.levels > 1 else effort

    def add(self, slot: int) -> bool:
        boxes = self._boxes_for(slot)
        preference = self.rng.gumbel(size=len(boxes))
        if self.groups:
            area = (boxes[:, 2:] - boxes[:, :2] + 2).prod(1)
            preference -= area / 8 + np.abs(boxes - self.side).sum(1) / 6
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
        yield CROSSING * crossings, figure - np.tile(lattice.extent(figure)[:2], 2)

    @staticmethod
    def shows(plan: Plan, figure: np.ndarray) -> bool:
        def test(name: str, operands: Sequence[range]) -> bool:
            boxes = [lattice.extent(figure[own.start : own.stop]) for own in operands]
            return name == "same_color" or bool(_DEFINITIONS[name](*boxes))  # A figure has one colour.

        return holds(plan, test)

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
        return boxes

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
