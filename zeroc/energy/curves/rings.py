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
    """Cells that lie a pitch apart along curves, and on no lattice."""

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

    @cached_property
    def rings(self) -> Rings:
        """A turn of the image by t multiplies harmonic k by exp(i k t), so products of two of them do not change."""
        points = self.points / self.pitch[:, None]
        tree = scipy.spatial.KDTree(np.column_stack([points, 2 * _REACH * self.region]))
        pairs = tree.query_pairs(_REACH, output_type="ndarray")
        own, other = np.divmod(np.sort(np.append(pairs @ [len(self), 1], pairs @ [1, len(self)])), max(1, len(self)))
        offset = np.ascontiguousarray((points[other] - points[own])[:, ::-1], np.float32).view(np.complex64)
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
