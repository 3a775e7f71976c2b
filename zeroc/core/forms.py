"""The geometry of a part, in any number of dimensions and in the input's units. The first axis is the upright one."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy

#: A shape has a direction if its variance along it is this many times that across it.
_OBLONG = 1.1


def _unit(vectors: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def principal_frame(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the middle of (n, d) points, and as columns the directions in which they spread, from least to most."""
    centre = points.mean(0)
    offset = points - centre
    return centre, np.linalg.eigh(offset.T @ offset)[1]


def principal_axis(points: np.ndarray) -> np.ndarray:
    """Return the direction in which (n, d) points spread most, or NaNs if they have none."""
    centred = points - points.mean(0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    return axes[:, -1] if variances[-1] > _OBLONG * variances[-2] + 1e-9 else np.full(points.shape[1], np.nan)


class Form:
    """A region: some (n, d) points of a lattice. Its length is the longest side of its box."""

    #: How near an end of another an end of its own must lie, for the two to make a corner.
    reach = 0.0
    #: Whether it is a piece of a plane in space, so that its ``axis`` is its normal.
    is_sheet = False

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels

    @cached_property
    def box(self) -> np.ndarray:
        """(2, d) its first and last place along each axis."""
        return np.array([self.pixels.min(0), self.pixels.max(0)])

    @cached_property
    def _sides(self) -> list[Any]:
        return (self.box[1] - self.box[0] + 1).tolist()

    @property
    def height(self) -> float:
        """The upright side of its box."""
        return self._sides[0]

    @property
    def width(self) -> float:
        """The longest other side of its box."""
        return max(self._sides[1:])

    @property
    def length(self) -> float:
        """How long it is."""
        return max(self._sides)

    @property
    def area(self) -> float:
        """How much it covers."""
        return len(self.pixels)

    @property
    def corners(self) -> float:
        """How many corners its outline has. It is NaN unless a domain has traced that."""
        return np.nan

    @cached_property
    def is_box(self) -> bool:
        """Whether its box alone says where its ``points`` are."""
        return self.area == np.prod(self._sides)

    @cached_property
    def _mask(self) -> np.ndarray:
        mask = np.zeros(self._sides, bool)
        mask[tuple((self.pixels - self.box[0]).T)] = True
        return mask

    @cached_property
    def points(self) -> np.ndarray:
        """(n, d) the points that may be nearest to another form: those of its rim."""
        if min(self._sides) < 3:
            return self.pixels
        return np.argwhere(self._mask & ~scipy.ndimage.binary_erosion(self._mask)) + self.box[0]

    def covers(self, points: np.ndarray) -> bool:
        """Tell whether any of some points lies within it."""
        return bool(self.covered(points).any())

    def covered(self, points: np.ndarray) -> np.ndarray:
        """Mark those of some points that lie within it."""
        within = ((points >= self.box[0]) & (points <= self.box[1])).all(1)
        within[within] = self._mask[tuple((points[within] - self.box[0]).astype(int).T)]
        return within

    @cached_property
    def tree(self) -> "scipy.spatial.KDTree":
        """Its ``points``, for finding the nearest."""
        return scipy.spatial.KDTree(self.points)

    @cached_property
    def axis(self) -> np.ndarray:
        """(d,) its direction, or NaNs."""
        return principal_axis(self.points)

    @cached_property
    def ends(self) -> np.ndarray:
        """(2, 2, d) for each of its ends: where it is, and the direction in which the form leaves it. Or NaNs."""
        along = self.points @ np.nan_to_num(self.axis)
        places = self.points[[along.argmin(), along.argmax()]] + 0 * self.axis
        return np.stack([places, [self.axis, -self.axis]], 1)


class Cuboid(Form):
    """A region that fills a (2, d) box. Its size costs nothing, until a form that is no box is compared with it."""

    is_box = True

    def __init__(self, box: np.ndarray) -> None:
        self.box = np.rint(box).astype(int)

    @cached_property
    def pixels(self) -> np.ndarray:  # type: ignore[override]
        """All its points."""
        return np.argwhere(self._mask) + self.box[0]

    @property
    def area(self) -> float:
        return float(np.prod(self._sides))

    @cached_property
    def _mask(self) -> np.ndarray:
        return np.ones(self._sides, bool)


class Filament(Form):
    """Strokes, as (n, d) points about a ``pitch`` apart on their centre lines, in any order.

    One stroke may be ``straight``, ``closed``, or else ``curved``. Several together are none of these. A domain may
    give it the ``box`` and the ``area`` of its ink.
    """

    is_box = False
    #: Ends make a corner within this share of the shorter stroke, but within this range of cells.
    SHARE, REACH = 0.4, (2.5, 4.5)
    #: The cells at each end of a straight stroke that do not count for its direction: a joint or a hook bends them.
    _BENT = 2.0
    #: The most cells from which the direction at the end of a curve is read.
    _LEAD = 16

    def __init__(self, points: np.ndarray, pitch: float, shape: str = "") -> None:
        self.points, self.pitch, self.shape = points.astype(float), pitch, shape

    @cached_property
    def box(self) -> np.ndarray:
        return np.array([self.points.min(0), self.points.max(0)])

    @property
    def area(self) -> float:
        return len(self.points) * self.pitch**2

    def covers(self, points: np.ndarray) -> bool:
        return False

    @cached_property
    def _spine(self) -> "scipy.sparse.csr_array":
        """The shortest tree that joins the points."""
        apart = scipy.spatial.distance.cdist(self.points, self.points)
        return scipy.sparse.csgraph.minimum_spanning_tree(np.triu(apart + 1e-6, 1))

    @cached_property
    def _walks(self) -> np.ndarray:
        """(2, n) how far each point is along the tree from each of the two that are furthest apart."""
        walks = [np.arange(len(self.points), dtype=float)]
        for _ in range(3):
            walks.append(scipy.sparse.csgraph.dijkstra(self._spine, False, int(walks[-1].argmax())))
        return np.array(walks[2:])

    @cached_property
    def length(self) -> float:
        if self.shape == "straight":
            return float(np.ptp(self.points @ np.nan_to_num(self.axis)))
        first, last = self.points[self._walks.argmin(1)]
        return float(self._spine.sum() + (self.shape == "closed") * np.linalg.norm(first - last))

    @cached_property
    def reach(self) -> float:  # type: ignore[override]
        """How near an end of another an end of its own must lie."""
        return float(np.clip(self.SHARE * self.length, *np.multiply(self.REACH, self.pitch)))

    @cached_property
    def axis(self) -> np.ndarray:
        axis = principal_axis(self.points)
        if self.shape != "straight" or np.isnan(axis).any():
            return axis
        along = self.points @ axis
        bent = min(self._BENT * self.pitch, 0.15 * np.ptp(along))
        middle = self.points[(along >= along.min() + bent) & (along <= along.max() - bent)]
        return principal_axis(middle) if len(middle) > 2 else axis

    def _tangent(self, walk: np.ndarray) -> np.ndarray:
        """Fit a parabola to the points near an end, and return the direction in which it starts."""
        near = np.argsort(walk)[: np.clip(len(walk) // 3, 4, self._LEAD)]
        if len(near) < 4:
            return _unit(self.points[near[-1]] - self.points[near[0]])
        return _unit(np.polynomial.polynomial.polyfit(walk[near], self.points[near], 2)[1])

    @cached_property
    def ends(self) -> np.ndarray:
        if self.shape == "closed":
            return np.full((2, 2, self.points.shape[1]), np.nan)
        if self.shape != "curved":
            return super().ends
        return np.array([[self.points[walk.argmin()], self._tangent(walk)] for walk in self._walks])


def _degrees(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the angle between unit vectors. Unlike an arc cosine, this is as precise at 0 and 180 as at 90."""
    return 2 * np.degrees(np.arctan2(np.linalg.norm(one - other, axis=-1), np.linalg.norm(one + other, axis=-1)))


def angles(one: Form, others: Sequence[Form]) -> np.ndarray:
    """Return in degrees the corner, to 180, where ends meet; otherwise the angle between directions, to 90; or NaN."""
    between = _degrees(one.axis, np.array([each.axis for each in others]))
    between = np.where([each.is_sheet != one.is_sheet for each in others], np.abs(90 - between), between)
    ends = np.array([each.ends for each in others])
    gaps = np.linalg.norm(one.ends[None, :, None, 0] - ends[:, None, :, 0], axis=-1).reshape(len(others), 4)
    own, theirs = np.divmod(gaps.argmin(1), 2)
    corners = _degrees(one.ends[own, 1], ends[np.arange(len(others)), theirs, 1])
    meet = gaps.min(1) <= np.minimum(one.reach, [each.reach for each in others])
    return np.where(meet, corners, np.minimum(between, 180 - between))


def box_gaps(box: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the distance between a (2, d) box and each of (n, 2, d) others."""
    return np.linalg.norm(np.maximum(others[:, 0] - box[1], box[0] - others[:, 1]).clip(0), axis=1)


def distances(one: Form, others: Sequence[Form]) -> np.ndarray:
    """Return the distance between the nearest points of a form and of each of some others."""
    found = box_gaps(one.box, np.array([each.box for each in others]))
    rest = [number for number, each in enumerate(others) if not (one.is_box and each.is_box)]
    if not rest:
        return found
    overlapping = [number for number in rest if not found[number]]
    points = [others[number].points for number in rest]
    starts = np.cumsum([0, *map(len, points[:-1])])
    found[rest] = np.minimum.reduceat(one.tree.query(np.concatenate(points))[0], starts)
    for number in overlapping:
        if one.covers(others[number].points) or others[number].covers(one.points):
            found[number] = 0
    return found
