"""The segments of one image's curves, and what is measured of each pair of them. Importing this needs no torch.

A segment runs between two cuts: junctions, bends and changes of bend. Points are complex, and lengths are in cells.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zeroc.core.cells import Sets

#: The points that stand for a segment in a moment.
SAMPLES = 4
#: How far from an end its direction is taken, besides at the other end.
_INWARD = (2.5, 7.0)
#: The measures of a pair of segments, and the one that falls from 1 with the gap between their nearest ends.
MEASURES, NEARNESS = 29, 7


class SegmentGeometry(NamedTuple):
    """Arrays over S segments and N cells. Whatever is seen from a segment is in that one's cells, about its centre."""

    members: np.ndarray  #: (S, N) 1 for each cell of a segment
    length: np.ndarray  #: (S,)
    pitch: np.ndarray  #: (S,) in pixels
    centre: np.ndarray  #: (S, 2) in pixels
    samples: np.ndarray  #: (S, SAMPLES, 2) in pixels
    ends: np.ndarray  #: (S, 2, 2) in pixels
    inward: np.ndarray  #: (S, 2, 2) unit vectors
    open: np.ndarray  #: (S, 2) 0 at the ends of a loop
    clear: np.ndarray  #: (S, 2, S) from an end to the nearest cell of each segment
    abuts: np.ndarray  #: (S, 2, S) near 1 where another segment could carry a stroke on from an end
    lonely: np.ndarray  #: (S, 2) near 1 at an end that no other ink is near
    #: (S, S, 16) the mean of f f^T over the second as the first sees it, where f = (1, x, y, x^2 + y^2)
    moments: np.ndarray
    box: np.ndarray  #: (S, 4) minus its least x and y, and its greatest, in pixels
    together: np.ndarray  #: (S, S) 1 within a figure
    measures: np.ndarray  #: (S, S, MEASURES) which no turn or mirroring of the image changes


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.abs(vector) + 1e-6)


def _sharp(size: np.ndarray, floor: float) -> np.ndarray:
    return np.log(size + floor) / 1.5


@dataclass(frozen=True, eq=False)
class Segments:
    """An image's cells, and the cells of each of its segments in order. Segments that meet share a cell."""

    points: np.ndarray
    pitch: np.ndarray
    region: np.ndarray
    #: (N,) the first of the planes: a pen's width, or a finder's doubt.
    plane: np.ndarray
    paths: list[list[int]]

    def __len__(self) -> int:
        return len(self.paths)

    def among(self, cells: np.ndarray) -> "Segments":
        """Keep the sorted cells of some whole figures."""
        if len(cells) == len(self.points):
            return self
        number = np.full(len(self.points), -1)
        number[cells] = np.arange(len(cells))
        paths = [number[path].tolist() for path in self.paths if number[path[0]] >= 0]
        return Segments(self.points[cells], self.pitch[cells], self.region[cells], self.plane[cells], paths)

    @cached_property
    def sets(self) -> Sets:
        """The cells of each segment."""
        return Sets.of([np.unique(path) for path in self.paths])

    @cached_property
    def stretch(self) -> np.ndarray:
        """(N,) equal for the cells within one segment. A cell at a segment's end has a number of its own."""
        numbers = np.arange(len(self.points))
        for path in self.paths:
            numbers[path[1:-1]] = path[len(path) // 2]
        return numbers

    def _along(self, steps: np.ndarray) -> np.ndarray:
        """Return the (S, k) points that lie some (S, k) cells along each segment."""
        sizes = np.array([len(path) for path in self.paths])[:, None]
        places = np.cumsum(sizes)[:, None] - sizes + steps.clip(0, sizes - 1)
        return np.interp(places, np.arange(sizes.sum()), self.points[np.concatenate(self.paths)])

    @cached_property
    def geometry(self) -> SegmentGeometry:
        """Measure the segments. The cost grows as their number times that of the cells."""
        count, sets = len(self), self.sets
        nodes = np.array([(path[0], path[-1]) for path in self.paths])
        steps = np.array([len(path) - 1.0 for path in self.paths])[:, None]
        pitch, region = np.add.reduceat(self.pitch[sets.cell], sets.starts) / sets.sizes, self.region[nodes[:, 0]]
        ends = self.points[nodes]
        samples = self._along(steps * (np.arange(SAMPLES) + 0.5) / SAMPLES)
        reaches = np.array([*_INWARD, np.inf]).clip(max=steps * np.where(nodes[:, :1] == nodes[:, 1:], 0.3, 1))
        inward = _unit(np.stack([self._along(reaches), self._along(steps - reaches)], 1) - ends[:, :, None])

        to_cells = np.abs(ends[:, :, None] - self.points[sets.cell]) / pitch[:, None, None]
        clear = np.minimum.reduceat(to_cells, sets.starts, 2)
        gaps = np.abs(ends[:, :, None, None] - ends) / pitch[:, None, None, None]
        together = region[:, None] == region
        to_ends = gaps.min(3)
        facing = to_ends < to_ends.min(1, keepdims=True) + 0.7
        abuts = facing * np.exp(-((to_ends / 7) ** 4)) * (together & ~np.eye(count, dtype=bool))[:, None]

        members = np.zeros((count, len(self.points)))
        members[sets.owner, sets.cell] = 1
        length = steps[:, 0].clip(min=0.5)
        degree = np.bincount(nodes.ravel())[nodes]
        own = self._own(length, ends, samples, pitch, members)
        between = self._between(ends, inward, gaps, clear, degree, pitch)
        same = np.stack([np.eye(count), together], 2)
        measures = np.concatenate([same, np.broadcast_to(own[:, None], (count, *own.shape)), between], 2)

        def planar(points: np.ndarray) -> np.ndarray:
            return np.stack([points.real, points.imag], -1)

        centre, is_open = samples.mean(1), np.repeat(nodes[:, :1] != nodes[:, 1:], 2, 1)
        lonely = np.tanh((clear + 1e3 * np.eye(count)[:, None]).min(2) / 3)
        seen = (samples - centre[:, None, None]) / pitch[:, None, None] * together[..., None]
        terms = np.stack([np.ones(seen.shape), seen.real, seen.imag, np.abs(seen) ** 2], 3)
        moments = (terms.swapaxes(2, 3) @ terms).reshape(count, count, 16) / SAMPLES
        points = planar(self.points[sets.cell])
        box = np.maximum.reduceat(np.concatenate([-points, points], 1), sets.starts)
        places = [planar(each) for each in (centre, samples, ends, inward[:, :, 1])]
        arrays = members, length, pitch, *places, is_open, clear, abuts, lonely, moments, box, together, measures
        return SegmentGeometry(*(each.astype(np.float32) for each in arrays))

    def _own(
        self, length: np.ndarray, ends: np.ndarray, samples: np.ndarray, pitch: np.ndarray, members: np.ndarray
    ) -> np.ndarray:
        """Return (S, 4): each segment's length, how much of that it spans, how far it sags, and its plane."""
        chord = ends[:, 1] - ends[:, 0]
        sag = np.abs(((samples - ends[:, :1]) * _unit(chord).conj()[:, None]).imag).max(1) / pitch
        plane = members @ self.plane.clip(0, 4) / members.sum(1)
        return np.stack([np.log(length / 8), np.abs(chord) / pitch / length - 1, _sharp(sag, 0.1), plane - 1], 1)

    @staticmethod
    def _between(
        ends: np.ndarray, inward: np.ndarray, gaps: np.ndarray, clear: np.ndarray, degree: np.ndarray, pitch: np.ndarray
    ) -> np.ndarray:
        """Measure the way out of one segment and into another, at their two nearest ends."""
        count = len(ends)
        one, other = np.indices((count, count))
        out, into = np.divmod(gaps.transpose(0, 2, 1, 3).reshape(count, count, 4).argmin(2), 2)
        gap = gaps[one, out, other, into]
        leaving, entering = -inward[one, out], inward[other, into]
        turns = np.angle(entering * leaving.conj())
        # Each segment's own bend, signed as a pen would take it on this way.
        bend = np.angle(leaving[..., 0] * leaving[..., 2].conj())
        next_bend = np.angle(entering[..., 2] * entering[..., 0].conj())
        jump = (ends[other, into] - ends[one, out]) * leaving[..., 1].conj() / pitch[:, None]

        # The straightest way on from each end, with which this one competes.
        ways = np.abs(np.angle(-inward[:, :, 1] * inward[:, :, 1, None, None].conj()))
        ways[np.arange(count), :, np.arange(count)] = np.pi
        straightest = np.where(gaps < 3, ways, np.pi).min((2, 3))[one, out]
        near = np.exp(-gap / 6)
        columns = [
            _sharp(gap, 0.4),
            near,
            _sharp(gaps[one, 1 - out, other, 1 - into], 1.0),
            *np.moveaxis(np.abs(turns) - 1, 2, 0),
            *np.moveaxis(_sharp(np.abs(turns), 0.05), 2, 0),
            np.tanh(6 * turns[..., 1] * bend),
            np.tanh(12 * bend * next_bend),
            np.tanh(4 * np.abs(bend)),
            np.tanh(jump.real / 3),
            _sharp(np.abs(jump.imag), 0.3),
            near * (np.abs(turns[..., 1]) - straightest),
            near * (straightest - 1),
            near * (degree[one, out] == 1),
            near * (degree[one, out] == 2),
            near * (degree[one, out] > 3),
            np.exp(-np.minimum(clear[one, out, other], 40) / 2),
            _sharp(clear.min(1), 0.4),
            _sharp(clear.max(1), 1.0),
            np.tanh(3 * turns[..., 0] * turns[..., 2]),
        ]
        return np.stack(columns, 2).clip(-3, 3)
