"""The slow, obvious twin of detection on grids: sets of cells, each word as its definition reads, and every placement.

It shares with the product only the reading of concept files and the definitions of the words for lines and boxes.
"""

import math
import operator
from collections.abc import Callable, Mapping
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from zeroc.concepts.concept import Concept
from zeroc.concepts.expressions import Comparison, Expression, Measurement, Numeral
from zeroc.core.predicate import Word
from zeroc.domains.grid.words import COLOURS
from zeroc.domains.lines.geometry import DEFINITIONS, find_lines

Cell = tuple[int, int]
Shape = frozenset[Cell]
KINDS = ("Line", "object", "cluster", "hole")
_EDGES = [(0, 1), (1, 0), (0, -1), (-1, 0)]
_CORNERS = [*_EDGES, (1, 1), (1, -1), (-1, 1), (-1, -1)]
_SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SIGNS |= {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Element(NamedTuple):
    """A candidate."""

    kind: str
    cells: Shape


def _components(cells: set[Cell], steps: list[Cell]) -> list[Shape]:
    left, found = set(cells), []
    while left:
        reached = [left.pop()]
        for row, column in reached:
            beside = left & {(row + down, column + right) for down, right in steps}
            left -= beside
            reached += beside
        found.append(frozenset(reached))
    return found


@cache
def _box(cells: Shape) -> tuple[int, int, int, int]:
    rows, columns = zip(*cells, strict=True)
    return min(rows), min(columns), max(rows), max(columns)


def _filled(top: int, left: int, bottom: int, right: int) -> Shape:
    return frozenset(product(range(top, bottom + 1), range(left, right + 1)))


@cache
def _moved(cells: Shape, down: int = 1, right: int = 1, swap: bool = False) -> Shape:
    """Mirror and transpose a shape, and shift it to the origin."""
    turned = frozenset((down * row, right * column)[:: -1 if swap else 1] for row, column in cells)
    top, left, _, _ = _box(turned)
    return frozenset((row - top, column - left) for row, column in turned)


def _measure(name: str, *named: list[Element]) -> float:
    """Measure what one name or two stand for. Only lines have an angle here."""
    a, b = (frozenset().union(*(each.cells for each in things)) for things in (named[0], named[-1]))
    if name == "distance":
        return min(math.dist(one, other) for one in a for other in b)
    if name == "length":
        return sum(max(_measure("width", [each]), _measure("height", [each])) for each in named[0])
    if name in ("count", "area") or not a:
        return len(named[0] if name == "count" else a)
    top, left, bottom, right = _box(a)
    if name == "angle":
        return 90 * ((top == bottom) != (_box(b)[0] == _box(b)[2]))
    return 1 + (right - left if name == "width" else bottom - top)


def _value(expression: Expression, named: Mapping[str, list[Element]]) -> float:
    if isinstance(expression, Numeral):
        return expression.value
    if isinstance(expression, Measurement):
        return _measure(expression.measure, *(named[part] for part in expression.parts))
    return _SIGNS[expression.operator](_value(expression.left, named), _value(expression.right, named))


def _is_true(line: Comparison, named: Mapping[str, list[Element]]) -> bool:
    """A line is false if it divides by zero, or takes the distance to nothing."""
    try:
        sides = [round(_value(side, named), 9) for side in line.sides]
    except (ZeroDivisionError, ValueError):
        return False
    return all(_SIGNS[sign](*pair) for sign, pair in zip(line.operators, pairwise(sides), strict=True))


class Enumerator:
    """One grid's candidates, and the truth of every word on them."""

    def __init__(self, grid: np.ndarray, background: int) -> None:
        self.grid, self.bounds = grid, (0, 0, grid.shape[0] - 1, grid.shape[1] - 1)
        coloured: dict[int, set[Cell]] = {}
        for row, column in np.ndindex(grid.shape):
            coloured.setdefault(int(grid[row, column]), set()).add((row, column))
        blank = coloured.pop(background, set())
        shapes = {
            "Line": [_filled(*box) for box in find_lines(grid, background).tolist()],
            "object": [each for cells in coloured.values() for each in _components(cells, _EDGES)],
            "cluster": _components(set().union(*coloured.values()), _CORNERS),
            "hole": [each for each in _components(blank, _EDGES) if not self._on_border(each)],
        }
        self.things = {kind: [Element(kind, cells) for cells in own] for kind, own in shapes.items()}
        self.holds = cache(self._holds)

    def _on_border(self, cells: Shape) -> bool:
        return any(own == edge for own, edge in zip(_box(cells), self.bounds, strict=True))

    def _colour(self, cells: Shape) -> int:
        colours = {int(self.grid[cell]) for cell in cells}
        return colours.pop() if len(colours) == 1 else -1

    def _holds(self, name: str, *things: Element) -> bool:
        a, b = things[0].cells, things[-1].cells
        if name in DEFINITIONS:
            return bool(DEFINITIONS[name](*(np.array([*_box(each), self._colour(each)]) for _, each in things)))
        if name in COLOURS:
            return self._colour(a) == COLOURS.index(name)
        top, left, bottom, right = _box(a)
        sizes = (len(each.cells) for each in self.things[things[0].kind])
        are_lines = all(each.kind == "Line" for each in things)
        turns = product((1, -1), (1, -1), (False, True))
        words: dict[str, Callable[[], object]] = {
            "pixel": lambda: len(a) == 1,
            "solid": lambda: a == _filled(top, left, bottom, right),
            "square": lambda: bottom - top == right - left,
            "hollow": lambda: len(_components(set(_filled(top - 1, left - 1, bottom + 1, right + 1) - a), _EDGES)) > 1,
            "symmetric": lambda: _moved(a) in (_moved(a, -1, 1), _moved(a, 1, -1)),
            "on_border": lambda: self._on_border(a),
            "largest": lambda: len(a) == max(sizes),
            "smallest": lambda: len(a) == min(sizes),
            "touches": lambda: any((row + y, column + x) in b for row, column in a for y, x in [(0, 0), *_EDGES]),
            "same_shape": lambda: _moved(a) == _moved(b),
            "congruent": lambda: any(_moved(a, *turn) == _moved(b) for turn in turns),
            "same_size": lambda: len(a) == len(b),
            "larger": lambda: len(a) > len(b),
            "same_row": lambda: top <= _box(b)[2] and _box(b)[0] <= bottom,
            "same_col": lambda: left <= _box(b)[3] and _box(b)[1] <= right,
            "collinear": lambda: are_lines and any(len(set(along)) == 1 for along in zip(*(a | b), strict=True)),
        }
        return bool(words[name]())

    def _is(self, word: Word, *things: Element) -> bool:
        return any(
            things[0].kind == name if name in KINDS else self.holds(name, *things) != negated
            for name, negated in word.options
        )

    def placements(self, concept: Concept) -> list[tuple[dict[str, Element], dict[str, list[Element]]]]:
        """List the ordinary parts and the members of each placement that holds. The concept has no sub-concept."""
        every = [thing for own in self.things.values() for thing in own]
        fit = {
            part: [thing for thing in every if all(self._is(word, thing) for word in words)]
            for part, words in concept.parts.items()
        }

        def related(placed: dict[str, Element]) -> bool:
            stated = (edge for edge in concept.relations if edge.first in placed and edge.second in placed)
            distinct = len(set(placed.values())) == len(placed)
            return distinct and all(self._is(word, placed[first], placed[second]) for first, word, second in stated)

        ordinary, found = [part for part in concept.parts if part not in concept.counts], []
        for things in product(*(fit[part] for part in ordinary)):
            placed = dict(zip(ordinary, things, strict=True))
            if related(placed):
                members = {part: [one for one in fit[part] if related(placed | {part: one})] for part in concept.counts}
                named = members | {part: [thing] for part, thing in placed.items()}
                counts_hold = all(concept.counts[part].allows(len(own)) for part, own in members.items())
                if counts_hold and all(_is_true(line, named) for line in concept.where):
                    found.append((placed, members))
        return found

    def instances(self, concept: Concept) -> dict[frozenset[Element], set[Shape]]:
        """Map each instance under ``match="part"``, as its ordinary parts, to the cells of each of its placements."""
        found: dict[frozenset[Element], set[Shape]] = {}
        for placed, members in self.placements(concept):
            things = [*placed.values(), *(thing for own in members.values() for thing in own)]
            found.setdefault(frozenset(placed.values()), set()).add(frozenset().union(*(each.cells for each in things)))
        return found
