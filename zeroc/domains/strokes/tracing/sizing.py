"""The local scale: how far apart cells lie at each place on a figure, from its size, its pen and its landmarks.

A landmark is a bend, a junction or an end. Where several lie close together the cells are finer, and from there they
grow slowly, so a small symbol and a long wire are each read at about the size that the energies were trained on.
"""

from cmath import phase
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import scipy

from zeroc.core.cells import stretches
from zeroc.domains.strokes.tracing.signals import corners_of
from zeroc.domains.strokes.tracing.skeleton import Branch, degrees_of, length_of, spans_of

#: For each weight of landmarks: the share of ``extent`` cells across the least disc that holds so much. A right angle
#: weighs 1.5, so the first sees the short side of a box, and the second a whole one. One corner is never enough.
_CROWDS = ((2.7, 0.28), (5.0, 0.55))
#: The weights of a bend of a right angle or more, a junction of three, one of more, and a fork at a stroke's end.
_BEND, _JUNCTION, _CROSSING, _FORK = 1.5, 1.3, 1.6, 3.0
#: In radians: a lesser bend is a hand's wobble, and a junction with a narrower angle weighs less.
_WOBBLE, _OPEN = 0.35, 1.0
#: Landmarks within this many pens of each other are one blot; and the finest cell, in pens and in pixels.
_BLOT, _FINEST, _GRAIN = 2.0, 0.5, 1.2
#: The finest cell, in pens, where junctions alone crowd.
_KNOTTED = 1.2
#: A figure keeps one pitch unless some place needs under this share of it.
_WORTHWHILE = 0.6
#: How fast the pitch grows with the distance from a detail.
_GROWTH = 0.07
_NEAREST = 16


@dataclass(frozen=True, eq=False)
class Sizing:
    """The pitch at x is the least of ``coarsest`` and of sqrt(pitch^2 + (growth |x - place|)^2) for each detail."""

    coarsest: float
    #: (details, 3) the x, y and pitch of each.
    details: np.ndarray | None = None

    @cached_property
    def _tree(self) -> "scipy.spatial.KDTree":
        assert self.details is not None
        return scipy.spatial.KDTree(self.details / [1, 1, _GROWTH])

    def at(self, points: np.ndarray) -> np.ndarray:
        """Return the pitch at some complex points."""
        if self.details is None:
            return np.full(len(points), self.coarsest)
        apart = self._tree.query(np.stack([points.real, points.imag, np.zeros(len(points))], 1))[0]
        return np.minimum(_GROWTH * apart, self.coarsest)

    def at_each(self, paths: list[np.ndarray]) -> list[np.ndarray]:
        """Like ``at``, for several paths in one search."""
        pitch = self.at(np.concatenate([np.zeros(0), *paths]))
        return stretches(pitch, list(map(len, paths)))

    def along(self, paths: list[np.ndarray]) -> list[np.ndarray]:
        """Return how many cells along its path each point lies."""
        pitches = self.at_each([(points[1:] + points[:-1]) / 2 for points in paths])
        steps = (np.abs(points[1:] - points[:-1]) / pitch for points, pitch in zip(paths, pitches, strict=True))
        return [np.concatenate([[0], each.cumsum()]) for each in steps]

    def within(self, branches: list[Branch], most: int) -> "Sizing":
        """Return a sizing that gives some branches at most about ``most`` cells."""
        coarsest = max(self.coarsest, sum(length_of(branch.points) for branch in branches) / most)
        if self.details is None:
            return Sizing(coarsest)
        excess = sum(each[-1] for each in self.along([branch.points for branch in branches])) / most
        return Sizing(coarsest, self.details * [1, 1, max(1, excess)])


def _pitch_of_whole(branches: list[Branch], radius: np.ndarray, extent: int) -> float:
    """Give a figure ``extent`` cells across; more where junctions crowd it, and fewer if its pen is very broad."""
    lengths = np.sort([length_of(branch.points) for branch in branches])
    usual = lengths[np.searchsorted(lengths.cumsum(), 0.8 * lengths.sum())]
    points = np.concatenate([branch.points for branch in branches])
    spans = spans_of(points)
    # A narrow figure has short strokes across it. A lone stroke, however narrow, has none.
    narrow = max(3.2 * spans.min(), 0.5 * spans.max()) if lengths.sum() > 1.8 * spans.max() else np.inf
    return float(max(min(spans.max() / 1.15, narrow, 3.5 * usual) / extent, radius.max() / 3.5, _GRAIN))


def uniform(branches: list[Branch], radius: np.ndarray, extent: int) -> Sizing:
    """Give a whole figure one pitch."""
    return Sizing(_pitch_of_whole(branches, radius, extent))


def _bends(branch: Branch, closed: bool, pen: float) -> list[tuple[complex, float]]:
    """Weigh the corners of the polygon that follows a branch to within about the pen's width."""
    if len(branch.points) < 2 * pen + 3:
        return []
    points = branch.points
    if closed:  # The polygon keeps the first point, so that had better be a corner.
        points = np.roll(points[:-1], -np.abs(points - points.mean()).argmax())
        points = np.append(points, points[0])
    corners = corners_of(points, 1 + 0.5 * pen)
    if closed and len(corners) > 3:
        corners = np.append(corners, corners[1])
    sides = np.diff(corners)
    turns = np.abs(np.angle(sides[1:] * sides[:-1].conj()))
    weights = _BEND * np.minimum(turns / (0.9 * np.pi / 2), 1)
    return list(zip(corners[1:-1][turns > _WOBBLE].tolist(), weights[turns > _WOBBLE].tolist(), strict=True))


def _junction(ways: list[Branch], pen: float) -> float:
    """Weigh a junction. Where strokes close at a narrow angle, their ink runs together short of the true joint."""
    headings = [complex(way.points[: int(5 * pen) + 5][-1] - way.points[0]) for way in ways]
    narrowest = min(abs(phase(one * other.conjugate())) for one, other in combinations(headings, 2))
    return (_JUNCTION if len(ways) == 3 else _CROSSING) * min(1.0, narrowest / _OPEN) ** 2


def _landmarks(branches: list[Branch], pen: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the complex places of a figure's landmarks, their weights, and which are junctions.

    A hook or an overshoot is a hand's mishap, so ends count only where two leave the end of a third stroke.
    """
    degree = degrees_of(branches)
    found, junctions, leaving = [], [], defaultdict(list)
    for branch in branches:
        found += _bends(branch, branch.start == branch.stop and degree[branch.start] == 2, pen)
        for way in (branch, branch.reversed()):
            leaving[way.start].append(way)
    for ways in (each for each in leaving.values() if len(each) > 2):
        junctions.append((ways[0].points[0], _junction(ways, pen)))
        *twigs, _stem = sorted(ways, key=lambda way: len(way.points))
        are_free = all(degree[twig.stop] == 1 for twig in twigs)
        if len(twigs) == 2 and are_free and len(twigs[1].points) < 2 * len(twigs[0].points):
            found += [(twig.points[-1], _FORK / 2) for twig in twigs]
    places, weights = np.array([*found, *junctions], complex).reshape(-1, 2).T
    return places.copy(), weights.real, np.arange(len(places)) >= len(found)


def _needed(places: np.ndarray, weights: np.ndarray, is_junction: np.ndarray, pen: float) -> np.ndarray:
    """Return (2, landmarks): how large a figure is whose cells would suit the crowd round each landmark.

    Thinning warps strokes where junctions crowd, and fine cells would show that. So the first row counts no more than
    one junction, and the second counts them all. The landmarks in one blot weigh as a single bend.
    """
    planar = places[:, None].view(float)
    apart, others = scipy.spatial.KDTree(planar).query(planar, min(_NEAREST, len(places)))
    in_blot = apart < _BLOT * pen + 1
    is_warped = (is_junction[others] & (apart < _BLOT * pen + 4)).any(1)

    def within_each_disc(counted: np.ndarray) -> np.ndarray:
        return np.cumsum(weights[others] * counted, 1)

    def size_for(crowd: np.ndarray) -> np.ndarray:
        return np.min([np.where(crowd >= weight, apart, np.inf).min(1) / share for weight, share in _CROWDS], 0)

    plain = np.minimum(within_each_disc(in_blot), _BEND) + within_each_disc(~in_blot & ~is_warped[others])
    warped = within_each_disc(~in_blot & is_warped[others])
    one_junction = np.minimum(warped, _CROSSING * ~is_warped[others[:, :1]])
    return np.array([size_for(plain + one_junction), size_for(plain + warped)])


def local(branches: list[Branch], radius: np.ndarray, extent: int) -> Sizing:
    """Give a figure the pitch that suits its size, and a finer one where its landmarks crowd."""
    coarsest = _pitch_of_whole(branches, radius, extent)
    points = np.concatenate([branch.points for branch in branches])
    pen = float(2 * np.median(radius[points.imag.astype(int), points.real.astype(int)]) - 1)
    finest = max(_FINEST * pen, _GRAIN * (extent / 32) ** 0.5)  # Tighter tolerances need more pixels to a cell.
    if finest > _WORTHWHILE * coarsest:
        return Sizing(coarsest)
    places, weights, is_junction = _landmarks(branches, pen)
    if len(places) < 2:
        return Sizing(coarsest)
    for_details, for_knots = _needed(places, weights, is_junction, pen) / extent
    pitch = np.minimum(for_details.clip(finest), for_knots.clip(_KNOTTED * max(pen + 1, 3)))
    if pitch.min() > _WORTHWHILE * coarsest:
        return Sizing(coarsest)
    return Sizing(coarsest, np.column_stack([places.real, places.imag, pitch])[pitch < coarsest])
