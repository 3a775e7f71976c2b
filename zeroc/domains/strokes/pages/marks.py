"""A page's marks, which are its connected pieces of ink, measured alike at any turn. Points are complex: x + iy."""

from functools import cached_property

import numpy as np
import scipy
from scipy import ndimage

from zeroc.domains.strokes.inking.windows import AROUND

#: The directions along which a mark's extent is taken.
WAYS = np.exp(2j * np.pi * np.arange(32) / 32)


def plane(points: np.ndarray) -> np.ndarray:
    """Turn complex points into (..., 2) rows and columns."""
    return np.stack([points.imag, points.real], -1)


def under(layer: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Read a layer at the pixels nearest to some points. Beyond its edge it goes on as it ends."""
    rows = np.rint(points.imag).astype(np.intp).clip(0, layer.shape[0] - 1)
    columns = np.rint(points.real).astype(np.intp).clip(0, layer.shape[1] - 1)
    return layer[rows, columns]


def members_of(group: np.ndarray) -> list[np.ndarray]:
    """List the places at which each distinct value stands, by rising value."""
    order = np.argsort(group, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(group[order])) + 1) if len(group) else []


class Marks:
    """A table with a row for each mark. Mark ``n`` has the label ``n + 1``."""

    def __init__(self, found: np.ndarray) -> None:
        self.labels, self.count = ndimage.label(found, AROUND)
        rows, columns = np.nonzero(found)
        order = np.argsort(self.labels[rows, columns], kind="stable")
        self._rows, self._columns = rows[order], columns[order]
        self._owner = self.labels[self._rows, self._columns] - 1
        self.area = np.bincount(self._owner, minlength=self.count)
        self._starts = np.cumsum(self.area) - self.area
        self._points = self._columns + 1j * self._rows
        self._trees: dict[int, scipy.spatial.KDTree] = {}

    def points(self, mark: int) -> np.ndarray:
        """Return a mark's pixels."""
        return self._points[self._starts[mark] : self._starts[mark] + self.area[mark]]

    def painted(self, values: np.ndarray) -> np.ndarray:
        """Make a picture in which each mark's pixels have its value."""
        picture = np.zeros(self.labels.shape, values.dtype)
        picture[self._rows, self._columns] = values[self._owner]
        return picture

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts) / self.area

    @cached_property
    def centre(self) -> np.ndarray:
        """The mean of its pixels."""
        return self._mean(self._points)

    @cached_property
    def boxes(self) -> np.ndarray:
        """(marks, 4) its top and left, and one past its bottom and right."""
        places = np.stack([self._rows, self._columns], 1)
        return np.hstack([np.minimum.reduceat(places, self._starts), np.maximum.reduceat(places, self._starts) + 1])

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        offsets = self._points - self.centre[self._owner]
        return self._mean(np.abs(offsets) ** 2), self._mean(offsets**2)

    @cached_property
    def axis(self) -> np.ndarray:
        """The unit direction along which it spreads most."""
        return np.exp(0.5j * np.angle(self._moments[1]))

    @cached_property
    def slender(self) -> np.ndarray:
        """Whether it spreads across its axis by under 0.3 of its spread along it, as a lone stroke does."""
        both, difference = self._moments[0], np.abs(self._moments[1])
        return both - difference < 0.09 * (both + difference)

    @cached_property
    def support(self) -> np.ndarray:
        """(marks, ways) how far it reaches from its centre along each of ``WAYS``."""
        offsets = (self._points - self.centre[self._owner]).astype(np.complex64)
        reaches = [np.maximum.reduceat((offsets * np.complex64(way.conjugate())).real, self._starts) for way in WAYS]
        return np.stack(reaches, 1) + 0.5

    @cached_property
    def extents(self) -> np.ndarray:
        """(marks, ways) its extent along each of ``WAYS``."""
        return self.support + np.roll(self.support, len(WAYS) // 2, 1)

    @cached_property
    def length(self) -> np.ndarray:
        """Its greatest extent."""
        return self.extents.max(1)

    @cached_property
    def breadth(self) -> np.ndarray:
        """Its least extent."""
        return self.extents.min(1)

    @cached_property
    def perimeter(self) -> np.ndarray:
        """The length of all its edges, by Crofton's formula in four directions."""
        paper = np.pad(self.labels == 0, 1, constant_values=True)
        crossings = np.zeros(len(self._owner))
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            crossings += paper[self._rows + 1 + down, self._columns + 1 + right] / np.hypot(down, right)
        return np.pi / 4 * np.add.reduceat(crossings, self._starts)

    @cached_property
    def pen(self) -> np.ndarray:
        """The mean width of its strokes."""
        return np.maximum(2 * self.area / self.perimeter, 1)

    @cached_property
    def winding(self) -> np.ndarray:
        """Its perimeter over its hull's: 1 for a bar or a dot, 1.2 for a half circle, and about 1.6 for a letter."""
        return self.perimeter / (np.pi * self.extents.mean(1))

    @cached_property
    def hull(self) -> np.ndarray:
        """The area of its convex hull."""
        step, reach = np.angle(WAYS[1]), self.support
        sides = (np.roll(reach, 1, 1) + np.roll(reach, -1, 1) - 2 * np.cos(step) * reach) / np.sin(step)
        return (reach * sides).sum(1) / 2

    @cached_property
    def _holes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mark round each piece of paper, or -1; the area of each piece; and the piece that each mark lies in."""
        paper = ndimage.label(np.pad(self.labels == 0, 1, constant_values=True))[0]
        below = paper[self._rows + 2, self._columns + 1]
        # The highest pixel over a hole belongs to the mark around it, and not to one within.
        order = np.flatnonzero(below > 1)
        order = order[np.argsort(self._rows[order], kind="stable")]
        holes, first = np.unique(below[order], return_index=True)
        areas = np.bincount(paper.ravel())
        around = np.full(len(areas), -1)
        around[holes] = self._owner[order[first]]
        return around, areas, paper[self._rows[self._starts], self._columns[self._starts] + 1]

    @cached_property
    def enclosed(self) -> np.ndarray:
        """The area of the paper in its holes."""
        around, areas, _ = self._holes
        return np.bincount(around[around >= 0], areas[around >= 0], self.count)

    @cached_property
    def holds_another(self) -> np.ndarray:
        """Whether a mark that is more than a dot lies in one of its holes."""
        around, _, within = self._holes
        return np.isin(np.arange(self.count), around[within[self.length > 2.5 * self.pen]])

    def bare_stretch(self, mark: int) -> int:
        """Return the longest stretch of a mark's axis along which it is a single thin stroke."""
        points = (self.points(mark) - self.centre[mark]) / self.axis[mark]
        steps = ((points.real - points.real.min()) / 2).astype(int)
        low, high = np.full((2, steps.max() + 1), [[np.inf], [-np.inf]])
        np.minimum.at(low, steps, points.imag)
        np.maximum.at(high, steps, points.imag)
        broad = np.flatnonzero(np.r_[True, high - low > 1.5 * self.pen[mark] + 1, True])
        return 2 * int(np.diff(broad).max() - 1)

    def near(self, among: np.ndarray, reach: np.ndarray) -> np.ndarray:
        """Return the (n, 2) pairs, of some marks, whose boxes are nearer than the ``reach`` of both.

        The first of a pair is the longer. Each mark looks only for shorter ones, so the work follows the pairs.
        """
        if len(among) < 2:
            return np.zeros((0, 2), int)
        middles = (self.boxes[among, :2] + self.boxes[among, 2:]) / 2
        sides = (self.boxes[among, 2:] - self.boxes[among, :2]).max(1)
        around = scipy.spatial.KDTree(middles).query_ball_point(middles, sides + reach[among], p=np.inf)
        first, second = np.repeat(np.arange(len(among)), list(map(len, around))), np.concatenate(around)
        shorter = (sides[second] < sides[first]) | ((sides[second] == sides[first]) & (second > first))
        pairs = among[np.stack([first, second], 1)[shorter]]
        return pairs[self.apart(pairs) < reach[pairs].min(1)]

    def apart(self, pairs: np.ndarray) -> np.ndarray:
        """Return how far the boxes of each pair are apart. It is negative where they interlock."""
        one, other = self.boxes[pairs[:, 0]], self.boxes[pairs[:, 1]]
        return np.maximum(one[:, :2] - other[:, 2:], other[:, :2] - one[:, 2:]).max(1)

    def gaps(self, pairs: np.ndarray, reach: np.ndarray) -> np.ndarray:
        """Return the distance between the nearest pixels of each pair; or infinity, if that is past its ``reach``."""
        found = np.empty(len(pairs))
        for number, (one, other) in enumerate(pairs.tolist()):
            if self.area[one] * self.area[other] < 20_000:
                found[number] = np.abs(self.points(one)[:, None] - self.points(other)).min()
                continue
            if one not in self._trees:
                self._trees[one] = scipy.spatial.KDTree(plane(self.points(one)))
            found[number] = self._trees[one].query(plane(self.points(other)), 1, 0, 2, reach[number])[0].min()
        return np.where(found < reach, found, np.inf)
