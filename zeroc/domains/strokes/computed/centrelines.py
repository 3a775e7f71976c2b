"""A drawing's centre lines at full size, as ways that can be walked. Points are complex: x + iy."""

from typing import NamedTuple

import numpy as np
import scipy
from scipy import ndimage

from zeroc.domains.strokes.pages.marks import Marks, plane, under
from zeroc.domains.strokes.tracing.skeleton import branches_of, length_of

#: In pens: the stretch over which a heading is taken, the longest swelling at an end, and the widest gap in a stroke.
STRETCH, _SWELLING, _GAP = 8.0, 18.0, 9.0
#: The most that a stroke turns where another crosses it, in radians.
_STRAIGHT = 0.4


def heading_of(points: np.ndarray, stretch: float) -> complex:
    """Return the unit direction in which a path ends: over a stretch, or over less if it turns a corner within that."""
    distances = np.abs(points - points[-1])
    for reach in (stretch, 0.6 * stretch, 0.4 * stretch):
        far = np.flatnonzero(distances >= reach)
        last = points[far[-1] if len(far) else 0 :]
        heading = np.exp(1j * np.angle(last[-1] - last[0]))
        if np.abs(((last - last[0]) / heading).imag).max() < 0.08 * reach + 1:
            break
    return heading


def _unhooked(points: np.ndarray, reach: int) -> np.ndarray:
    """Cut a path where it doubles back within its last points, as one does that runs on into a barb."""
    last = points[-reach:]
    away = np.abs(last - last[0])
    return points[: len(points) - len(last) + away.argmax() + 1] if away[-1] < away.max() - 2 else points


def _swelling(points: np.ndarray, swollen: np.ndarray, pen: float) -> int:
    """Return where a path first swells and then runs straight on to its end. It also swells at a corner."""
    for place in (np.flatnonzero(swollen[2:] & ~swollen[1:-1]) + 2).tolist():
        onward = (points[-1] - points[place]) / heading_of(points[:place], STRETCH * pen)
        if abs(onward.imag) < 0.6 * onward.real + 1.5 * pen:
            return place
    return len(points)


def flanks(points: np.ndarray, place: int, pen: float) -> np.ndarray:
    """Return a point just off each side of a path, at one of its places."""
    tangent = points[min(place + 2, len(points) - 1)] - points[max(place - 2, 0)]
    return points[place] + np.array([1j, -1j]) * np.exp(1j * np.angle(tangent)) * (pen / 2 + 2)


class Approach(NamedTuple):
    """Where a thin stroke ends, or swells; its unit heading there; and its pen."""

    point: complex
    heading: complex
    pen: float
    #: Whether it ends in the clear, so that its head may stand a little apart; and how far it runs on, swollen.
    free: bool
    rest: float
    #: The stroke's centre line up to there; and whether it comes from other ink, or starts in the clear.
    trail: np.ndarray
    rooted: bool


class Centrelines:
    """The centre lines of some ink. Way ``2 n`` is branch ``n``, and way ``2 n + 1`` is the same walked backwards."""

    def __init__(self, ink: np.ndarray) -> None:
        self.ink, marks = ink, Marks(ink > 0.5)
        # A dash that is too short to be a figure may still lead to a head.
        branches, radius = branches_of(np.pad(marks.painted(marks.area >= min(8, marks.area.max())), 1))
        self.ways = [way for branch in branches for way in (branch, branch.reversed())]
        self.points = [way.points - (1 + 1j) for way in self.ways]
        self._radius = radius[1:-1, 1:-1]
        self.leaving: dict[int, list[int]] = {}
        for number, way in enumerate(self.ways):
            self.leaving.setdefault(way.start, []).append(number)
        self._free = [own[0] for own in self.leaving.values() if len(own) == 1]
        self._ends = scipy.spatial.KDTree(plane(np.array([self.points[way][0] for way in self._free], complex)))

    def is_free(self, way: int) -> bool:
        """Tell whether a way ends on no other ink."""
        return len(self.leaving[self.ways[way].stop]) == 1

    def _pen(self, points: np.ndarray, radius: float) -> float:
        """Measure the thinner half of a stroke by the ink across it, which resolves parts of a pixel."""
        places = np.linspace(0, len(points) - 1, 11).astype(int)[1:-1]
        tangents = points[np.minimum(places + 2, len(points) - 1)] - points[np.maximum(places - 2, 0)]
        steps = np.arange(-radius - 1.5, radius + 1.6, 0.5)
        across = points[places, None] + 1j * steps * np.exp(1j * np.angle(tangents))[:, None]
        widths = ndimage.map_coordinates(self.ink, [across.imag, across.real], order=1).sum(1) / 2
        return max(1.3, float(np.sort(widths)[2]))

    def approach(self, way: int) -> Approach | None:
        """Return where a way ends, or last swells before its end. One that is hardly longer than broad has none."""
        points = self.points[way]
        if self.is_free(way):
            points = _unhooked(points, int(2 * _SWELLING * np.median(under(self._radius, points)) + 12))
        radii = under(self._radius, points)
        thin = np.sort(radii)[: len(radii) // 2 + 1].mean()
        if length_of(points) < max(3, 4 * thin - 1):
            return None
        pen = self._pen(points, thin)
        swollen = (radii > 1.3 * thin + 0.8) & (np.abs(points - points[-1]) < _SWELLING * pen)
        # Thinning bends a stroke as it nears a junction.
        bent = 0 if self.is_free(way) else min(int(1.5 * pen) + 1, len(points) // 3)
        before = points[: min(len(points) - bent, _swelling(points, swollen, pen))]
        end = self.is_free(way), abs(points[-1] - before[-1])
        return Approach(before[-1], heading_of(before, STRETCH * pen), pen, *end, before, not self.is_free(way ^ 1))

    def turn(self, heading: complex, way: int, pen: float) -> float:
        """Return how sharply a stroke would turn, to go on along a way."""
        return abs(np.angle(-heading_of(self.points[way ^ 1], STRETCH * pen) / heading))

    def onward(self, way: int, pen: float) -> list[int]:
        """List the other ways from the end of one, but for twigs."""
        others = (other for other in self.leaving[self.ways[way].stop] if other != way ^ 1)
        return [other for other in others if not self.is_free(other) or len(self.points[other]) > 2 * pen]

    def crossing(self, way: int, pen: float) -> int | None:
        """Return the way straight on, if a way ends where just two strokes cross."""
        options = self.onward(way, pen)
        if len(options) == 2:  # Thinning may split a crossing in two.
            link = min(options, key=lambda other: len(self.points[other]))
            if len(self.points[link]) < 3 * pen + 2:
                options = [*(other for other in options if other != link), *self.onward(link, pen)]
        if len(options) != 3:
            return None
        heading = heading_of(self.points[way], STRETCH * pen)
        ahead, one, other = sorted(options, key=lambda option: self.turn(heading, option, pen))
        across = self.turn(heading_of(self.points[one ^ 1], STRETCH * pen), other, pen)
        return ahead if max(self.turn(heading, ahead, pen), across) < _STRAIGHT else None

    def across(self, point: complex, heading: complex, pen: float) -> int | None:
        """Return the nearest way that starts from a free end straight ahead, and goes on in the same direction."""
        found = []
        for number in self._ends.query_ball_point(plane(np.array(point)), _GAP * pen + 4):
            way = self._free[number]
            step = (self.points[way][0] - point) / heading
            if step.real > 0 and abs(step.imag) < 0.3 * step.real + pen and self.turn(heading, way, pen) < 0.6:
                found.append((abs(step), way))
        return min(found)[1] if found else None
