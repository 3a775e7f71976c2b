"""The table of foreground cells that every network reads, and sets of cells within it.

Only foreground is stored, so the work follows the ink and not the canvas. A cell's neighbours
are cells of its own object. A batch of images is just a longer table.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import sparse

DILATIONS = (1, 2, 4)
_OFFSETS = np.array([(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1)])
#: The (n, 2) pairs of sets, where none is wanted.
NO_PAIRS = np.zeros((0, 2), np.int64)


def spans(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Concatenate ``range(start, start + length)``; also say which range each entry is from."""
    owner = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owner)) + (starts - np.cumsum(lengths) + lengths)[owner], owner


@dataclass(frozen=True)
class Cells:
    """N cells, sorted by object."""

    planes: np.ndarray  #: (N, planes) what the encoder sees
    lattice: np.ndarray  #: (N, 2) row and column on the object's own lattice
    region: np.ndarray  #: (N,) the object, numbered from 0
    position: np.ndarray  #: (N, 2) row and column in the input
    pitch: np.ndarray  #: (N,) the side of a cell, in the input's units
    tint: np.ndarray  #: (N,) equal for cells of equal colour

    #: The slots of the later neighbours to which a cell is linked: right and below.
    forward: ClassVar[list[int]] = [5, 7]

    def __len__(self) -> int:
        return len(self.region)

    @property
    def points(self) -> np.ndarray:
        """(N, 2) the rows and columns at which energies and measures take the cells to lie."""
        return self.position

    @staticmethod
    def join(tables: Sequence["Cells"]) -> "Cells":
        """Stack tables, keeping their objects apart."""
        columns = {f.name: np.concatenate([getattr(table, f.name) for table in tables]) for f in fields(tables[0])}
        firsts = np.cumsum([0] + [len(table.sizes) for table in tables[:-1]])
        columns["region"] = columns["region"] + np.repeat(firsts, [len(table) for table in tables])
        return type(tables[0])(**columns)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of cells in each object."""
        return np.bincount(self.region)

    @cached_property
    def starts(self) -> np.ndarray:
        """The first cell of each object."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def neighbours(self) -> np.ndarray:
        """(dilations, N, 9) the 3 x 3 neighbourhoods of each cell; N stands for "no cell"."""
        if not len(self):
            return np.zeros((len(DILATIONS), 0, 9), np.int64)
        # Each object is drawn on a padded canvas of its own, and the canvases lie end to end.
        pad = max(DILATIONS)
        local = self.lattice - np.minimum.reduceat(self.lattice, self.starts)[self.region] + pad
        height, width = (np.maximum.reduceat(local, self.starts).astype(np.int64) + 1 + pad).T
        stride = width[self.region]
        spot = (np.cumsum(height * width) - height * width)[self.region] + local[:, 0] * stride + local[:, 1]
        canvas = np.full((height * width).sum(), len(self))
        canvas[spot] = np.arange(len(self))
        steps = _OFFSETS[:, 0] * stride[:, None] + _OFFSETS[:, 1]
        return np.stack([canvas[spot[:, None] + dilation * steps] for dilation in DILATIONS])

    @cached_property
    def links(self) -> np.ndarray:
        """(links, 2) every two cells of one object that share an edge, sorted by the first."""
        forward = self.neighbours[0][:, self.forward]
        first, slot = np.nonzero(forward < len(self))
        return np.stack([first, forward[first, slot]], 1)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """(N, N) true where two cells are in each other's 3 x 3 neighbourhood."""
        cell, slot = np.nonzero(self.neighbours[0] < len(self))
        return sparse.csr_array((np.ones(len(cell), bool), (cell, self.neighbours[0][cell, slot])), (len(self),) * 2)

    @cached_property
    def runs(self) -> np.ndarray:
        """(2, N) the unbroken run of its object's cells that each cell lies in: along its row, and along its column."""
        found = np.empty((2, len(self)), np.int64)
        for axis, before in enumerate((3, 1)):
            order = np.lexsort((self.lattice[:, 1 - axis], self.lattice[:, axis], self.region))
            found[axis, order] = np.cumsum(self.neighbours[0][order, before] == len(self)) - 1
        found[1] += found[0].max(initial=-1) + 1
        return found

    @cached_property
    def in_runs(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """(N, runs) true where a cell lies in a run; and its transpose."""
        starts = np.arange(0, 2 * len(self) + 1, 2)
        table = sparse.csr_array((np.ones(2 * len(self), bool), self.runs.T.ravel(), starts))
        return table, table.T.tocsr()

    def subset(self, keep: np.ndarray) -> tuple["Cells", np.ndarray]:
        """Return the cells marked in ``keep``, split into objects anew, and where each came from."""
        first, second = self.links[keep[self.links].all(1)].T
        graph = sparse.coo_array((np.ones(len(first), bool), (first, second)), (len(self),) * 2)
        component = sparse.csgraph.connected_components(graph, directed=False)[1]
        origin = np.flatnonzero(keep)
        origin = origin[np.argsort(component[origin], kind="stable")]
        table = type(self)(**{f.name: getattr(self, f.name)[origin] for f in fields(self)})
        return replace(table, region=np.unique(component[origin], return_inverse=True)[1]), origin


class CornerCells(Cells):
    """Cells that are also linked at their corners, as those of a diagonal are."""

    forward = [5, 6, 7, 8]


@dataclass(frozen=True)
class Sets:
    """``count`` sets of cells as one flat list of entries, sorted by set and then by cell.

    A vector with one value for each entry is a mask on each set.
    """

    owner: np.ndarray
    cell: np.ndarray
    count: int

    @classmethod
    def of(cls, members: Sequence[np.ndarray]) -> "Sets":
        """Pack sorted arrays of cells."""
        owner = np.repeat(np.arange(len(members)), [len(cells) for cells in members])
        return cls(owner, np.concatenate([np.zeros(0, np.int64), *members]), len(members))

    @classmethod
    def objects(cls, cells: Cells, regions: np.ndarray) -> "Sets":
        """Make one set for each entry of ``regions``: that whole object."""
        cell, owner = spans(cells.starts[regions], cells.sizes[regions])
        return cls(owner, cell, len(regions))

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of cells in each set."""
        return np.bincount(self.owner, minlength=self.count)

    @cached_property
    def starts(self) -> np.ndarray:
        """The first entry of each set."""
        return np.cumsum(self.sizes) - self.sizes

    def unpack(self) -> list[np.ndarray]:
        """Return the cells of each set."""
        return [self.cell[start : start + size] for start, size in zip(self.starts, self.sizes, strict=True)]

    def bounds(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the least and the greatest of each column of the cells' ``points``, over each nonempty set."""
        own = points[self.cell]
        return np.minimum.reduceat(own, self.starts), np.maximum.reduceat(own, self.starts)

    def boxes(self, cells: Cells, points: np.ndarray | None = None) -> np.ndarray:
        """Return (count, 5): the top, left, bottom and right of each nonempty set, and its colour, or -1 for several.

        ``points`` gives each cell's row and column, where those are not the lattice's.
        """
        if not self.count:
            return np.zeros((0, 5), np.int64)
        low, high = self.bounds(cells.lattice if points is None else points)
        darkest, lightest = self.bounds(cells.tint)
        return np.column_stack([low[:, :2], high[:, :2], np.where(darkest == lightest, darkest, -1)])

    def where(self, keep: np.ndarray) -> "Sets":
        """Keep the marked entries of every set."""
        return Sets(self.owner[keep], self.cell[keep], self.count)

    def take(self, chosen: np.ndarray) -> "Sets":
        """Keep the sets numbered in ``chosen``, in that order."""
        entry, owner = spans(self.starts[chosen], self.sizes[chosen])
        return Sets(owner, self.cell[entry], len(chosen))

    def find(self, owner: np.ndarray, cell: np.ndarray) -> np.ndarray:
        """Return the entry of each (set, cell), or the number of entries where there is none."""
        keys = np.append((self.owner << 32) + self.cell, -1)
        wanted = (owner << 32) + cell
        entry = np.searchsorted(keys[:-1], wanted)
        return np.where(keys[entry] == wanted, entry, len(self.cell))

    def holds(self, other: "Sets") -> np.ndarray:
        """Mark the entries of these sets that are also in the matching set of ``other``."""
        marked = np.zeros(len(self.cell) + 1, bool)
        marked[self.find(other.owner, other.cell)] = True
        return marked[:-1]

    def grown(self, cells: Cells, steps: int) -> "Sets":
        """Add the cells of the same object that lie within ``steps`` steps of each set."""
        table = self._table(cells)
        for _ in range(steps):
            table = table @ cells.adjacency
        return self._of_table(table)

    def _table(self, cells: Cells) -> sparse.csr_array:
        starts = np.append(self.starts, len(self.cell))
        return sparse.csr_array((np.ones(len(self.cell), bool), self.cell, starts), (self.count, len(cells)))

    def _of_table(self, table: sparse.csr_array) -> "Sets":
        table.sort_indices()
        return Sets(np.repeat(np.arange(self.count), np.diff(table.indptr)), table.indices.astype(np.int64), self.count)

    def whole_objects(self, cells: Cells) -> "Sets":
        """Replace each nonempty set by the objects that it lies on."""
        owner, region = np.divmod(np.unique((self.owner << 32) + cells.region[self.cell]), 1 << 32)
        cell, piece = spans(cells.starts[region], cells.sizes[region])
        return Sets(owner[piece], cell, self.count)

    def along_runs(self, cells: Cells) -> "Sets":
        """Add every cell that shares a run with a cell of each set."""
        runs_of, cells_of = cells.in_runs
        return self._of_table(self._table(cells) @ runs_of @ cells_of)

    def shared(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Wherever a pair of nonempty sets has a cell in common, return the pair and the entry of each set."""
        first, second = pairs.T
        low, high = self.cell[self.starts], self.cell[self.starts + self.sizes - 1]
        near = np.flatnonzero((low[first] <= high[second]) & (low[second] <= high[first]))
        entry, pair = spans(self.starts[first[near]], self.sizes[first[near]])
        other = self.find(second[near][pair], self.cell[entry])
        both = other < len(self.cell)
        return near[pair[both]], entry[both], other[both]

    def around(self, cells: Cells) -> np.ndarray:
        """Return the (entries, 9) entries of each entry's 3 x 3 neighbourhood, or the number of entries for none."""
        beside = cells.neighbours[0][self.cell]
        steps = np.diff(self.cell)[np.diff(self.owner) == 0]
        if (steps == 1).all() and len(self.cell):
            # Sets that are unbroken stretches of the table keep its order, which spares the search.
            first = self.cell[self.starts[self.owner]][:, None]
            entry = np.arange(len(self.cell))
            inside = (beside >= first) & (beside < np.minimum(first + self.sizes[self.owner, None], len(cells)))
            return np.where(inside, beside + (entry - self.cell)[:, None], len(self.cell))
        return self.find(self.owner[:, None], beside)


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    """Return the IoU of two sorted sets of cells."""
    if not len(one) or not len(other) or one[-1] < other[0] or other[-1] < one[0]:
        return 0.0
    shared = len(np.intersect1d(one, other, assume_unique=True))
    return shared / (len(one) + len(other) - shared)
