"""What lies around each cell of a curve, as circular harmonics on three rings. Importing this needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy

from zeroc.core.cells import Cells
from zeroc.energy.curves.segments import Segments

#: The radius and the spread of each ring, in cells; and how far the last one reaches.
RINGS, _REACH = ((1.0, 0.6), (2.6, 0.9), (5.0, 1.3)), 7.5
HARMONICS = 4


class Rings(NamedTuple):
    """Every cell's neighbours in its own object, sorted by cell."""

    starts: np.ndarray  #: (cells + 1,)
    other: np.ndarray  #: (neighbours,)
    #: (neighbours, rings * (1 + 2 * HARMONICS)) a neighbour's weight on each ring, times 1 and each cos(k t), sin(k t)
    basis: np.ndarray
    #: (cells, the same) summed over all the neighbours
    totals: np.ndarray


@dataclass(frozen=True)
class CurveCells(Cells):
    """Cells that lie a pitch apart along curves, and on no lattice. The pitch may change slowly within an object."""

    #: The ``Segments`` of each image in the table. It is an array of objects, so that tables can be joined.
    sheets: np.ndarray = field(default_factory=lambda: np.empty(0, object), kw_only=True)

    def cut_into(self, figures: Sequence[Sequence[list[int]]]) -> Self:
        """Return the cells of one image with their segments, given each figure's, numbered within that figure."""
        paths = []
        for start, own in zip(self.starts, figures, strict=True):
            paths += [[start + cell for cell in path] for path in own]
        used = {cell for path in paths for cell in path}
        paths += [[cell] for cell in range(len(self)) if cell not in used]
        sheets = np.empty(1, object)
        sheets[0] = Segments(self.points @ np.array([1j, 1]), self.pitch, self.region, self.planes[:, 0], paths)
        return replace(self, sheets=sheets)

    def segments_of(self, cells: np.ndarray) -> Segments:
        """Return the segments of the sorted cells of some whole figures, which are all in one image."""
        starts = np.cumsum([0, *(len(sheet.points) for sheet in self.sheets)])
        image = np.searchsorted(starts, cells[0], "right") - 1
        return self.sheets[image].among(cells - starts[image])

    def _neighbours(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return every two cells of one object within reach, in order, and their (n, 1) complex offsets in cells."""
        coarsest = np.maximum.reduceat(self.pitch, self.starts)[self.region] if len(self) else self.pitch
        points, pitch = self.points / coarsest[:, None], self.pitch / coarsest
        placed = np.column_stack([points, 2 * _REACH * self.region])
        tree, keys = scipy.spatial.KDTree(placed), [np.zeros(0, np.int64)]
        # Each octave of pitches is searched at its own reach, from the coarser cell of a pair.
        octave = np.floor(-np.log2(pitch))
        for number in np.unique(octave):
            cells = np.flatnonzero(octave == number)
            near = scipy.spatial.KDTree(placed[cells]).sparse_distance_matrix(
                tree, _REACH / 2**number, output_type="ndarray"
            )
            one, other = cells[near["i"]], near["j"]
            first = (octave[other] > number) | ((octave[other] == number) & (one < other))
            kept = first & (2 * near["v"] <= _REACH * (pitch[one] + pitch[other]))
            keys += [one[kept] * len(self) + other[kept], other[kept] * len(self) + one[kept]]
        one, other = np.divmod(np.sort(np.concatenate(keys)), max(1, len(self)))
        offset = (points[other] - points[one]) * (2 / (pitch[one] + pitch[other]))[:, None]
        return one, other, np.ascontiguousarray(offset[:, ::-1], np.float32).view(np.complex64)

    @cached_property
    def rings(self) -> Rings:
        """A turn of the image by t multiplies harmonic k by exp(i k t), so products of two of them do not change."""
        own, other, offset = self._neighbours()
        distance = np.abs(offset)
        turns = np.cumprod(np.repeat(offset / (distance + np.float32(1e-3)), HARMONICS, 1), 1)
        radius, spread = np.array(RINGS, np.float32).T
        weight = np.exp(-0.5 * ((distance - radius) / spread) ** 2) / (2.5 * spread)
        waves = np.concatenate([np.ones_like(distance), turns.view(np.float32)], 1)
        basis = (weight[:, :, None] * waves[:, None]).reshape(len(own), len(RINGS) * (1 + 2 * HARMONICS))
        starts = np.searchsorted(own, np.arange(len(self) + 1))
        sums = scipy.sparse.csr_array(
            (np.ones(len(own), np.float32), np.arange(len(own)), starts), (len(self), len(own))
        )
        return Rings(starts, other, basis, sums @ basis)

    @cached_property
    def links(self) -> np.ndarray:
        """(links, 2) every two cells that follow each other."""
        own = np.repeat(np.arange(len(self)), np.diff(self.rings.starts))
        pairs = np.stack([own, self.rings.other], 1)[own < self.rings.other]
        apart = np.linalg.norm(self.points[pairs[:, 0]] - self.points[pairs[:, 1]], axis=1)
        return pairs[apart < 1.55 * self.pitch[pairs[:, 0]]]
