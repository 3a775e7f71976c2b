"""The corners of a closed curve, counted at its own scale. Points are complex: x + iy, with y downwards.

The curve is first stretched until it spreads alike in every direction, so a thin shape counts as a stout one does. It
is then described as a smooth loop, and as a polygon of each number of sides, whose corners may be round. The one
with the lowest log(error) + price wins. Being a ratio of errors, that suits a ruler and a shaky hand alike.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from skimage.measure import find_contours

#: The most corners that are told apart; the most that may be round; and the points at which a curve is fitted.
MOST_CORNERS, _MOST_ROUND, _POINTS = 16, 6, 80
#: Errors are nothing below this share of the radius, together with this many pixels.
_FLOOR, _GRAIN = 0.009, 0.05
#: k corners cost this times log(k / 4). Enough of them fit any wobble, so more than 4 also cost this times the error.
_PRICE, _MANY = 1.85, 22.0
#: A true last corner cuts the error. The log of that ratio is neutral at the first, and counts up to the second.
_ELBOW = 0.6, 0.8
#: The price of round corners, for the share of the sides that they take; of an ellipse; and of a bar with round ends.
_ROUNDING, _ELLIPSE, _ENDS = 1.9, 0.38, 0.45
#: An error also costs this times itself, so that no low price makes up for a poor fit.
_ROUGH = 8.0
#: The shares of the shortest side that a round corner may take. At a half, that side is gone.
_CUTS, _WHOLE = (0.0, 0.18, 0.33), 0.5
#: Along a round corner, as a rational Bezier curve that is circular at a right angle: the weight of its three points.
_ALONG = np.linspace(0, 1, 5)
_BEZIER = np.array([(1 - _ALONG) ** 2, 2**0.5 * _ALONG * (1 - _ALONG), _ALONG**2])
_BEZIER /= _BEZIER.sum(0)


class Polygon(NamedTuple):
    """The description of a closed curve."""

    #: Its corners in turn. A round one lies where its sides would meet. A smooth loop has none.
    corners: np.ndarray
    #: How far the curve strays from it, as a share of the curve's radius.
    error: float
    #: What it takes to state.
    price: float

    @property
    def cost(self) -> float:
        """The lower, the better it describes the curve."""
        return float(np.log(self.error) + _ROUGH * self.error + self.price)

    @property
    def angles(self) -> np.ndarray:
        """The angle at each corner, in degrees from 0 to 180."""
        before, after = (np.roll(self.corners, step) - self.corners for step in (1, -1))
        return np.abs(np.angle(after * before.conj(), deg=True))


def rim_of(mask: np.ndarray) -> np.ndarray:
    """Return the longest closed curve round a nonempty mask. Its last point is its first."""
    return (max(find_contours(np.pad(mask, 1), 0.5, "high"), key=len) - 1) @ np.array([1j, 1])


def spaced(points: np.ndarray, count: int) -> np.ndarray:
    """Return evenly spaced points of a closed curve, from its first."""
    along = np.append(0, np.abs(np.diff(points)).cumsum())
    return np.interp(np.linspace(0, along[-1], count, endpoint=False), along, points)


def moments(curve: np.ndarray) -> tuple[complex, float, complex]:
    """Return the means of z, and then of |z|^2 and z^2 about that, over what a closed curve encloses."""
    a, b = curve[:-1] - curve[0], curve[1:] - curve[0]
    weights = (a.conj() * b).imag
    weights = weights / weights.sum()
    centre = weights @ (a + b) / 3
    spread = weights @ (np.abs(a) ** 2 + (a * b.conj()).real + np.abs(b) ** 2) / 6
    oblong = weights @ (a * a + a * b + b * b) / 6
    return curve[0] + centre, spread - abs(centre) ** 2, oblong - centre**2


class _Frame:
    """The coordinates in which a closed curve has the moments of the unit disc."""

    def __init__(self, curve: np.ndarray) -> None:
        self.centre, spread, oblong = moments(curve)
        self.axis = np.exp(0.5j * np.angle(oblong))
        self.major, self.minor = np.sqrt(2 * np.maximum([spread + abs(oblong), spread - abs(oblong)], 0.1))

    def into(self, points: np.ndarray) -> np.ndarray:
        turned = (points - self.centre) / self.axis
        return turned.real / self.major + 1j * turned.imag / self.minor

    def out_of(self, points: np.ndarray) -> np.ndarray:
        return (points.real * self.major + 1j * points.imag * self.minor) * self.axis + self.centre


def _stretches(points: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Cut a closed curve at its first point and at 2, 3, ... more. Yield the best cuts, and the error of lines."""
    powers = np.array([np.ones(len(points)), points, np.abs(points) ** 2, points**2])
    sums = np.pad(powers.cumsum(1), ((0, 0), (1, 0)))
    count, first, spread, oblong = sums[:, None, :] - sums[:, :, None]
    count = count.real.clip(1)
    cost = (spread.real - np.abs(first) ** 2 / count - np.abs(oblong - first**2 / count)) / 2
    cost[count < 3] = np.inf
    best, before = cost[0], []
    for sides in range(2, MOST_CORNERS + 1):
        totals = best[:, None] + cost
        before.append(totals.argmin(0))
        best = totals.min(0)
        cuts = [len(points)]
        for step in reversed(before):
            cuts.append(step[cuts[-1]])
        if sides > 2:
            yield np.array([0, *cuts[::-1]]), float(np.sqrt(max(best[-1], 0) / len(points)))


def _meetings(points: np.ndarray, cuts: np.ndarray, trimmed: np.ndarray) -> np.ndarray:
    """Fit a line to each stretch, less a share at either end, and return where each meets the one before."""
    places, middles = np.arange(len(points)), (cuts[:-1] + cuts[1:] - 1) / 2
    taken = np.abs(places - middles[:, None]) <= np.maximum(np.diff(cuts) * (0.5 - trimmed), 1.5)[:, None]
    centre = taken @ points / taken.sum(1)
    way = np.exp(0.5j * np.angle((taken * (points - centre[:, None]) ** 2).sum(1)))
    last_centre, last_way = np.roll(centre, 1), np.roll(way, 1)
    sine = (way * last_way.conj()).imag
    meeting = centre + way * ((last_centre - centre) * last_way.conj()).imag / np.where(sine, sine, 1e-9)
    return np.where(np.abs(meeting - points[cuts[:-1]]) < 0.8, meeting, points[cuts[:-1]])


def _error(points: np.ndarray, corners: np.ndarray, shares: np.ndarray) -> float:
    """Measure the distance of points from a polygon whose corners take a share of each side."""
    steps = shares * (np.roll(corners, -1) - corners)
    path = (np.stack([corners - np.roll(steps, 1), corners, corners + steps], 1) @ _BEZIER).ravel()
    step, offset = np.roll(path, -1) - path, points[:, None] - path
    along = ((offset * step.conj()).real / (np.abs(step) ** 2 + 1e-12)).clip(0, 1)
    return float(np.sqrt(np.mean(np.abs(offset - along * step).min(1) ** 2)))


def _ellipse_error(points: np.ndarray) -> float:
    """Measure the distance of points from the unit circle, once that has been moved and stretched a little."""
    turns = np.exp(1j * np.angle(points)[:, None] * [1, 2])
    basis, radius = np.column_stack([np.ones(len(points)), turns.real, turns.imag]), np.abs(points)
    return float(np.std(radius - basis @ np.linalg.lstsq(basis, radius)[0]))


def descriptions(curve: np.ndarray) -> Iterator[Polygon]:
    """Yield each description of a closed curve."""
    frame = _Frame(curve)
    points = spaced(frame.into(curve), _POINTS)
    points = np.roll(points, -np.abs(points).argmax())
    floor, smooth = np.hypot(_FLOOR, _GRAIN / frame.minor), np.zeros(0, complex)
    yield Polygon(smooth, np.hypot(_ellipse_error(points), floor), _ELLIPSE)
    for (_, before), (cuts, error) in pairwise([(np.zeros(0), np.inf), *_stretches(points)]):
        count = len(cuts) - 1
        price = _PRICE * np.log(count / 4)
        if count > 4:
            elbow = np.log(max(before, 1e-6) / max(error, 1e-6))
            price += _MANY * max(error - _FLOOR / 2, 0) + _ELBOW[0] - min(elbow, _ELBOW[1])
        sharp = _meetings(points, cuts, np.full(count, 0.1))
        if count > _MOST_ROUND:
            yield Polygon(frame.out_of(sharp), np.hypot(error, floor), price)
            continue
        sides = np.abs(np.diff(frame.out_of(np.append(sharp, sharp[0])))) + 1e-9
        for cut in (*_CUTS, _WHOLE) if count == 4 else _CUTS:
            shares = cut * sides.min() / sides
            corners = _meetings(points, cuts, shares.clip(0.1, 0.35)) if cut else sharp
            error = np.hypot(_error(points, corners, shares), floor)
            if cut == _WHOLE:
                yield Polygon(smooth, error, _ENDS)
            else:
                yield Polygon(frame.out_of(corners), error, price + _ROUNDING * shares.mean())


def polygon_of(curve: np.ndarray) -> Polygon:
    """Describe a closed curve, whose last point is its first."""
    return min(descriptions(curve), key=lambda each: each.cost)
