"""Finding arrowheads. Points are complex: x + iy.

An open, a hollow and a filled head look alike from the tip: on each side of the shaft a straight run of ink sweeps
back, and stops. So rays are cast back from each inked point that lies ahead of a stroke's end.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import scipy
from scipy import ndimage
from skimage.draw import polygon

from zeroc.domains.strokes.computed.centrelines import Approach, Centrelines, flanks
from zeroc.domains.strokes.computed.patches import Patch
from zeroc.domains.strokes.field import InkField, recalled
from zeroc.domains.strokes.pages.marks import plane, under

#: The angles from the shaft at which a barb is looked for; and further ones, by which its outer edge is seen.
_ANGLES, _BEYOND = np.radians(np.arange(12, 93, 4.0)), 6
#: In pens: the longest barb, and how far ahead of a stroke's end a tip may lie.
_LONGEST, _AHEAD = 36.0, 20.0
#: The least ink on a ray, and the least length of a barb, in pixels.
_INKED, _SHORTEST = 0.3, 5.0
#: A stroke enters its head within this share of the base from the middle.
_SKEW = 0.3
#: The directions, from a barb's own, in which there is paper round its end.
_ROUND_END = np.exp(1j * np.radians([-30, -10, 10, 30, 50, 70, 90]))


class Head(NamedTuple):
    """A head, and the number of the approach that leads to it."""

    approach: int
    tip: complex
    heading: complex
    barbs: tuple[complex, complex]
    pen: float
    #: Whether both barbs end in the clear.
    clear: bool

    @property
    def size(self) -> float:
        """The mean length of its barbs."""
        return (abs(self.barbs[0] - self.tip) + abs(self.barbs[1] - self.tip)) / 2

    @property
    def base(self) -> complex:
        """The point between the ends of its barbs."""
        return sum(self.barbs) / 2


def _inked(ink: np.ndarray, points: np.ndarray) -> np.ndarray:
    return ndimage.map_coordinates(ink, [points.imag, points.real], order=1) > _INKED


def _runs(ink: np.ndarray, starts: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Count the steps that each ray takes before it leaves the ink. The arguments broadcast."""
    starts, steps = np.broadcast_arrays(starts, steps)
    count, going = np.zeros(starts.size), np.arange(starts.size)
    points, strides = starts.ravel(), steps.ravel()
    for _ in range(int(2 * _LONGEST)):
        points = points + strides
        on = _inked(ink, points)
        going, points, strides = going[on], points[on], strides[on]
        count[going] += 1
        if not len(going):
            break
    return count.reshape(starts.shape)


def _columns(approaches: list[Approach]) -> list[np.ndarray]:
    """Return the points, headings and pens of some approaches, which are free, and the rest of each."""
    return [np.array(column) for column in zip(*(each[:5] for each in approaches), strict=True)]


def _tips(ink: np.ndarray, approaches: list[Approach]) -> tuple[np.ndarray, np.ndarray]:
    """Return the inked points in a narrow cone ahead of each approach, and the number of that approach."""
    along, aside = np.meshgrid(np.arange(-2, _AHEAD, 0.7), np.arange(-10, 11) * 0.6)
    cone = (along + 1j * aside)[np.abs(aside) <= 1.3 + 0.25 * np.maximum(along, 0)]
    points, headings, pens, *_ = _columns(approaches)
    tips = points[:, None] + cone * (headings * pens)[:, None]
    inked = under(ink, tips) > 0.5
    return tips[inked], np.nonzero(inked)[0]


class _Barbs(NamedTuple):
    """For each tip, the longest run of ink on one side of its shaft."""

    length: np.ndarray
    angle: np.ndarray
    end: np.ndarray
    #: Whether it is a run with paper outside it; and whether it also ends in the clear.
    edged: np.ndarray
    clear: np.ndarray
    #: (tips, angles) the length of every ray.
    rays: np.ndarray


def _barbs(ink: np.ndarray, tips: np.ndarray, back: np.ndarray, pen: np.ndarray, side: int) -> _Barbs:
    step = np.maximum(pen / 2, 1)[:, None]
    rays = step * _runs(ink, tips[:, None], step * back[:, None] * np.exp(1j * side * _ANGLES))
    aside = rays * np.sin(_ANGLES)
    scores = np.where(aside >= 0.75 * pen[:, None] + 1, rays + 0.5 * aside, 0)[:, :-_BEYOND]
    best, each = scores.argmax(1), np.arange(len(tips))
    length, angle = rays[each, best], _ANGLES[best]
    way = back * np.exp(1j * side * angle)
    end = tips + length * way
    edged = (scores.max(1) > 0) & (length >= np.maximum(_SHORTEST, 2.6 * pen))
    edged &= rays[each, best + _BEYOND] < 0.62 * length
    around = _ROUND_END if side > 0 else _ROUND_END.conj()
    beyond = end[:, None] + (way * (0.9 * pen + 1.6))[:, None] * around
    clear = edged & (length < _LONGEST * pen) & ~_inked(ink, beyond).any(1)
    return _Barbs(length, angle, end, edged, clear, rays)


def _mirrors(one: _Barbs, other: _Barbs, pen: np.ndarray) -> np.ndarray:
    """Tell where a clear barb has ink at its mirror image, which may run on into a shape or another head."""
    near = np.abs(_ANGLES - one.angle[:, None]) < np.radians(7)
    sharp = (one.angle < np.radians(50)) & (one.length > 3.5 * pen + 2)
    return one.clear & sharp & ((other.rays * near).max(1) >= 0.8 * one.length)


def _heads(ink: np.ndarray, approaches: list[Approach]) -> list[Head]:
    """Return the heads that some strokes lead to, each once."""
    if not approaches:
        return []
    tips, own = _tips(ink, approaches)
    point, heading, pen, free, rest = (column[own] for column in _columns(approaches))
    back = point - 5 * pen * heading - tips
    back /= np.abs(back)
    left, right = (_barbs(ink, tips, back, pen, side) for side in (1, -1))
    shorter, longer = np.sort([left.length, right.length], 0)
    both = (
        left.clear & right.clear & (longer < 2.4 * shorter - _SHORTEST) & (left.angle + right.angle < np.radians(116))
    )
    both &= np.abs(left.angle - right.angle) < np.radians(34)
    by_left, by_right = _mirrors(left, right, pen) & ~both, _mirrors(right, left, pen) & ~both
    by_right &= ~by_left
    ends = (
        np.where(by_right, tips + back * ((right.end - tips) / back).conj(), left.end),
        np.where(by_left, tips + back * ((left.end - tips) / back).conj(), right.end),
    )
    depths = ((np.array(ends) - tips) / back).real
    depth = depths.max(0)
    # The stroke runs into its head, or nearly so.
    short = np.abs(tips - point) - depth - rest
    reached = short <= np.where(free, 0.6 * depth + 4 * pen, 0.25 * depth + 1.5 * pen + 2)
    score = (depth + 2 * depths.min(0)) * np.where(both, 1, 0.75) * (-back / heading).real ** 2 - np.maximum(short, 0)
    found = np.flatnonzero((both | by_left | by_right) & reached)
    found = found[np.argsort(-score[found], kind="stable")]
    best: dict[int, Head] = {}
    for n in found.tolist():
        if own[n] not in best:
            head = Head(int(own[n]), tips[n], -back[n], (ends[0][n], ends[1][n]), pen[n], both[n])
            if _is_astride(ink, head, approaches[own[n]]):
                best[own[n]] = head

    def doubts(head: Head) -> tuple[bool, bool]:
        """A side of a head, or a stroke that it touches, may seem to lead to another of its corners."""
        approach = approaches[head.approach]
        return _is_stub(head, approach), _skew(head, approach) > _SKEW / 2

    return _distinct(sorted(best.values(), key=doubts))


def _is_astride(ink: np.ndarray, head: Head, approach: Approach) -> bool:
    """Tell whether a stroke passes between a head's barbs, is neither of them, and reaches further back."""
    barbs = np.array(head.barbs)
    sides = ((barbs - approach.point) / approach.heading).imag
    if sides[0] * sides[1] >= 0 or np.abs(approach.trail - barbs[:, None]).min() < 0.6 * head.pen + 1:
        return False
    if _skew(head, approach) > _SKEW:
        return False
    if not _is_stub(head, approach):
        return True
    if head.size < 3.8 * head.pen:  # The blot at a sharp corner is as large as that.
        return False
    behind = head.base - head.heading * head.pen * (np.arange(1.5, 10)[:, None] + 0.5j * np.arange(-2, 3))
    inked = _inked(ink, behind).max(1)
    return bool(inked.sum() >= 3 and (head.clear or inked[:2].all()))


def _skew(head: Head, approach: Approach) -> float:
    """Return how far from the middle of a head's base a stroke enters, as a share of that base."""
    neck = approach.trail[np.abs(approach.trail - (head.base - head.pen * head.heading)).argmin()]
    return abs(((neck - head.base) / head.heading).imag) / abs(head.barbs[0] - head.barbs[1])


def _is_stub(head: Head, approach: Approach) -> bool:
    """Tell whether a stroke reaches no further back than its head."""
    return bool(np.abs(approach.trail - head.tip).max() < 1.3 * head.size + 2 * head.pen)


def _distinct(heads: list[Head]) -> list[Head]:
    """Drop each head whose middle lies in a better one, which comes before it."""
    if not heads:
        return []
    middles = np.array([(head.tip + 2 * head.base) / 3 for head in heads])
    tree, dropped, kept = scipy.spatial.KDTree(plane(middles)), set[int](), []
    for number, head in enumerate(heads):
        if number not in dropped:
            kept.append(head)
            dropped.update(tree.query_ball_point(plane(middles[number]), 0.4 * head.size))
    return kept


@dataclass(frozen=True, eq=False)
class Arrowhead(Patch):
    """The triangle that a head spans."""

    head: Head = field(kw_only=True)
    #: The way of the drawing's ``Centrelines`` that leads into it, and a point on each side of that, just behind it.
    way: int = field(kw_only=True)
    flanks: np.ndarray = field(kw_only=True)

    @property
    def neck(self) -> complex:
        """The point of its shaft between those."""
        return complex(self.flanks.mean())


@recalled
def centrelines_of(drawing: InkField) -> Centrelines:
    """Return the centre lines of a drawing that has some ink."""
    return Centrelines(drawing.ink.astype(np.float32))


@recalled
def arrowheads_of(drawing: InkField) -> list[Arrowhead]:
    """Find the heads at the ends of a drawing's strokes."""
    if not drawing.drawn:
        return []
    lines, found = centrelines_of(drawing), []
    approaches = {way: approach for way in range(len(lines.ways)) if (approach := lines.approach(way))}
    ways = list(approaches)
    for head in _heads(lines.ink, list(approaches.values())):
        corners = np.array([head.tip, *head.barbs])
        corners += (head.pen / 2 + 1) * np.exp(1j * np.angle(corners - corners.mean()))  # Rays run within the ink.
        corners = plane(corners).clip(0, np.subtract(drawing.ink.shape, 1))
        pixels = np.vstack([np.column_stack(polygon(*corners.T)), np.rint(corners).astype(int)])
        area, points = Patch.of(pixels), lines.points[ways[head.approach]]
        sides = flanks(points, np.abs(points - (head.base - 2 * head.pen * head.heading)).argmin(), head.pen)
        found.append(Arrowhead(area.origin, area.mask, head.pen, head=head, way=ways[head.approach], flanks=sides))
    return found
