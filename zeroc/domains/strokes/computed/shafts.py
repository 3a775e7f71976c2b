"""Following a shaft back from its head, through bends, crossings and small gaps. Points are complex: x + iy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from zeroc.domains.strokes.computed.centrelines import STRETCH, Centrelines, flanks, heading_of
from zeroc.domains.strokes.computed.heads import Arrowhead, Head, arrowheads_of, centrelines_of
from zeroc.domains.strokes.computed.outlines import outlines_of
from zeroc.domains.strokes.computed.patches import Patch
from zeroc.domains.strokes.field import InkField, recalled
from zeroc.domains.strokes.inking.windows import dilated
from zeroc.domains.strokes.pages.marks import plane, under

#: In radians: the sharpest turn at which a stroke runs on through a junction, and at which one joins a trunk.
_ONWARD, _JOINING = 0.8, 2.0
#: The most times that a shaft turns off into a trunk.
_TURNS = 3


class Backtrack(NamedTuple):
    """A shaft, from its head backwards."""

    ways: tuple[int, ...]
    points: np.ndarray
    #: The closed shape that it has come to, or 0; and the other head that it has come to, if any.
    landed: int = 0
    far_head: Head | None = None

    @property
    def branches(self) -> set[int]:
        """The branches that it runs along."""
        return {way // 2 for way in self.ways}

    def tail(self, pen: float) -> tuple[complex, complex]:
        """Return where it starts, and the unit direction in which it would go on from there."""
        if self.far_head:
            return self.far_head.tip, self.far_head.heading
        return self.points[-1], heading_of(self.points, STRETCH * pen)


class _Follower:
    """Walks from one head. ``shapes`` numbers the closed shapes, and ``heads`` has the way into each head."""

    def __init__(self, lines: Centrelines, shapes: np.ndarray, heads: dict[int, Head], head: Head) -> None:
        self.lines, self.shapes, self.heads, self.head, self.pen = lines, shapes, heads, head, head.pen

    def along(self, run: Backtrack, way: int) -> Backtrack:
        """Go along one more way, as far as any shape."""
        points = self.lines.points[way]
        if len(run.points):
            gap = int(abs(points[0] - run.points[-1]))
            points = np.append(np.linspace(run.points[-1], points[0], gap + 1)[1:-1], points)
        far_head = self.heads.get(way)
        shapes = under(self.shapes, points) * (np.abs(points - self.head.tip) > self.head.size + 2 * self.pen)
        if shapes.any() and run.ways and self._passes(run.ways[-1]) == way:
            shapes[: -2 - int(self.pen)] = 0
        met = np.abs(points - points[-1])[shapes > 0]
        if len(met) and met.max() < 2 * self.pen + 2 and self._passes(way) is not None:
            shapes[:] = 0
        if shapes.any() and not far_head:
            last = np.flatnonzero(shapes)[0]
            return Backtrack((*run.ways, way), np.append(run.points, points[: last + 1]), int(shapes[last]))
        return Backtrack((*run.ways, way), np.append(run.points, points), far_head=far_head)

    def _passes(self, way: int) -> int | None:
        """Return the way on through a crossing, unless it leads into a shape. Arrows that cross enclose areas too."""
        ahead = self.lines.crossing(way, self.pen)
        if ahead is None:
            return None
        points = self.lines.points[ahead]
        left, right = under(self.shapes, flanks(points, len(points) // 2, self.pen))
        return None if left and left == right else ahead

    def _is_barb(self, way: int) -> bool:
        return (
            self.lines.is_free(way)
            and np.abs(np.subtract(self.head.barbs, self.lines.points[way][-1])).min() < 2 * self.pen
        )

    def _next(self, run: Backtrack) -> int | None:
        """Choose the way on. Strokes that cross at a slant share a short branch, so headings are taken before that."""
        lines, last = self.lines, run.ways[-1]
        if (ahead := self._passes(last)) is not None:
            return ahead
        shared = len(lines.points[last]) if len(run.ways) > 1 and len(lines.points[last]) < STRETCH * self.pen else 0
        heading = heading_of(run.points[: max(2, len(run.points) - int(self.pen))], STRETCH * self.pen + shared)
        options = [way for way in lines.onward(last, self.pen) if not self._is_barb(way)]
        if not options:
            return lines.across(run.points[-1], heading, self.pen)
        turns = {way: self._turn(heading, way) for way in options}
        best = min(options, key=turns.__getitem__)
        through = [way for way in options if not lines.is_free(way) or len(lines.points[way]) > STRETCH * self.pen]
        if turns[best] > _ONWARD and len(through) == 1:
            return through[0] if turns[through[0]] < _JOINING else None
        return best if turns[best] <= _ONWARD else None

    def _turn(self, heading: complex, way: int) -> float:
        """A way that only links the two halves of a crossing counts as the best of those after it."""
        lines, own = self.lines, self.lines.turn(heading, way, self.pen)
        if len(lines.points[way]) > 4 * self.pen or lines.is_free(way):
            return own
        beyond = min((lines.turn(heading, other, self.pen) for other in lines.onward(way, self.pen)), default=own)
        return beyond + 0.1 if own < 1.6 else own

    def straight_on(self, run: Backtrack) -> Backtrack:
        """Go on for as long as one way plainly continues the stroke."""
        while not run.landed and not run.far_head:
            way = self._next(run)
            if way is None or way // 2 in run.branches:
                break
            run = self.along(run, way)
        return run

    def turning_off(self, run: Backtrack, since: int, turns: int) -> Iterator[Backtrack]:
        """Yield the runs that leave this one at a T, after its first ``since`` ways, and come to a shape."""
        before = Backtrack((), run.points[:0])
        for number, way in enumerate(run.ways):
            before = self.along(before, way)
            options = self.lines.onward(way, self.pen)
            if number < since or before.landed or before.far_head or len(options) != 2:
                continue
            heading = heading_of(before.points, STRETCH * self.pen)
            for other in options:
                if other // 2 not in run.branches and 1.0 < self.lines.turn(heading, other, self.pen) < _JOINING:
                    side = self.straight_on(self.along(before, other))
                    if side.landed and abs(side.points[-1] - before.points[-1]) > 4 * self.pen:
                        yield side
                    elif turns > 1 and not side.landed:
                        yield from self.turning_off(side, number + 1, turns - 1)


def _runs(lines: Centrelines, heads: dict[int, Head], shapes: np.ndarray) -> Iterator[tuple[Head, Sequence[Backtrack]]]:
    """Yield each head with its shafts. It has several where strokes from several shapes run together."""
    followers = [_Follower(lines, shapes, heads, head) for head in heads.values()]
    starts = (
        each.along(Backtrack((), np.zeros(0, complex)), way ^ 1) for each, way in zip(followers, heads, strict=True)
    )
    runs = [follower.straight_on(start) for follower, start in zip(followers, starts, strict=True)]
    taken = {run.ways[-1] // 2 for run in runs if run.landed}
    passed = {way for run in runs for way in run.ways[1:]}
    for follower, run in zip(followers, runs, strict=True):
        if run.ways[0] in passed:  # It is a mark on the shaft of another head.
            yield follower.head, []
            continue
        sides = list({side.landed: side for side in follower.turning_off(run, 0, _TURNS)}.values())
        if run.landed:
            others = (side for side in sides if side.landed != run.landed and side.ways[-1] // 2 not in taken)
            yield follower.head, [run, *others]
        else:
            yield follower.head, sides or [run]


@dataclass(frozen=True, eq=False)
class Shaft(Patch):
    """The ink that leads to a head."""

    head: Arrowhead = field(kw_only=True)
    #: Its centre line, from the head backwards; where it starts; and the way in which it would go on from there.
    course: np.ndarray = field(kw_only=True)
    tail: complex = field(kw_only=True)
    heading: complex = field(kw_only=True)


def _shapes(drawing: InkField, heads: Sequence[Arrowhead]) -> np.ndarray:
    """Number the closed shapes at which a shaft may start. An area that an arrow runs in, or along, is none."""
    necks = np.array([head.flanks for head in heads])
    found = np.zeros(drawing.owner.shape, np.int32)
    outlines = outlines_of(drawing)
    for number, outline in enumerate(sorted(outlines, key=lambda outline: outline.mask.size), 1):
        if not outline.covers(necks).any():
            found[outline.place][outline.mask] = number
    # The centre line of an outline may lie just outside its area.
    return np.where(found, found, dilated(found, 1))


def _ink_along(drawing: InkField, course: np.ndarray, pen: float) -> Patch:
    """Return a centre line's pixels, and the ink within half a pen of it."""
    reach = int(pen / 2 + 1)
    offsets = np.argwhere(np.ones((2 * reach + 1,) * 2)) @ np.array([1j, 1]) - reach * (1 + 1j)
    points = (course[:, None] + offsets).ravel()
    points = np.append(course, points[under(drawing.owner, points) >= 0])
    return Patch.of(np.rint(plane(points)).astype(int).clip(0, np.subtract(drawing.owner.shape, 1)), pen)


@recalled
def shafts_of(drawing: InkField) -> list[Shaft]:
    """Return the shafts of every arrowhead."""
    arrowheads = {each.way: each for each in arrowheads_of(drawing)}
    if not arrowheads:
        return []
    heads = {way: each.head for way, each in arrowheads.items()}
    every = _runs(centrelines_of(drawing), heads, _shapes(drawing, list(arrowheads.values())))
    found = []
    for arrowhead, (head, runs) in zip(arrowheads.values(), every, strict=True):
        for run in runs:
            ink, (tail, heading) = _ink_along(drawing, run.points, head.pen), run.tail(head.pen)
            own = Shaft(ink.origin, ink.mask, head.pen, head=arrowhead, course=run.points, tail=tail, heading=heading)
            found.append(own)
    return found
