"""The table of foreground cells that every network reads, and sets of cells within it.

Only foreground is stored, so the work follows the ink and not the canvas. A cell's neighbours
are cells of its own object. A batch of images is just a longer table.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, TypeVar

import numpy as np
import scipy

Sliced = TypeVar("Sliced", np.ndarray, list[int], bytes)
_OFFSETS = np.indices((3, 3)).reshape(2, 9) - 1
#: The (n, 2) pairs of sets, where none is wanted.
NO_PAIRS = np.zeros((0, 2), np.int64)
#: The shape of an object that fits in a square of this side is the bits of one integer.
_SIDE = 8


def spans(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Concatenate ``range(start, start + length)``; also say which range each entry is from."""
    owner = np.arange(len(starts)).repeat(lengths)
    return np.arange(len(owner)) + (starts - lengths.cumsum() + lengths)[owner], owner


def stretches(entries: Sliced, sizes: np.ndarray | Sequence[int]) -> list[Sliced]:
    """Cut an array, a list or bytes into one stretch of each size, in turn."""
    return [entries[start:stop] for start, stop in pairwise([0, *np.cumsum(sizes).tolist()])]


def distinct(values: np.ndarray) -> np.ndarray:
    """Return the different values of a flat array, in rising order. It is quicker than ``np.unique``, which hashes."""
    ordered = np.sort(values)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def ranks(values: np.ndarray) -> np.ndarray:
    """Number the different values of a flat array from 0, in rising order."""
    return distinct(values).searchsorted(values)


def components(count: int, pairs: np.ndarray) -> np.ndarray:
    """Give each of ``count`` things the number of its connected component, when (n, 2) pairs join them.

    They are numbered in the order of their first members. Each round hooks every root to its lowest neighbour, and
    then shortens every path to one step. On small graphs that is quicker than SciPy, and needs no import.
    """
    own = np.arange(count)
    root, ends = own.copy(), pairs.reshape(-1, 2).T
    while ends.size:
        np.minimum.at(root, np.maximum(*ends), np.minimum(*ends))
        while ((higher := root[root]) != root).any():
            root = higher
        ends = root[ends]
        ends = ends[:, ends[0] != ends[1]]
    return (np.cumsum(root == own) - 1)[root]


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
        if len(tables) == 1:
            return tables[0]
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
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def _local(self) -> np.ndarray:
        """(N, 2) each cell's row and column within its object's box."""
        if not len(self):
            return self.lattice
        return self.lattice - np.minimum.reduceat(self.lattice, self.starts)[self.region]

    def dilated(self, step: int) -> np.ndarray:
        """Return the (N, 9) cells of the 3 x 3 neighbourhoods whose cells are a ``step`` apart. N is "no cell"."""
        if not len(self):
            return np.zeros((0, 9), np.int64)
        # Each object is drawn on a padded canvas of its own, and the canvases lie end to end.
        local = self._local + step
        height, width = (np.maximum.reduceat(local, self.starts).astype(np.int64) + 1 + step).T
        areas, stride = height * width, width[self.region]
        spot = (np.cumsum(areas) - areas)[self.region] + local[:, 0] * stride + local[:, 1]
        canvas = np.full(areas.sum(), len(self))
        canvas[spot] = np.arange(len(self))
        rows, columns = step * _OFFSETS
        return canvas[spot[:, None] + stride[:, None] * rows + columns]

    @cached_property
    def neighbours(self) -> np.ndarray:
        """(N, 9) the 3 x 3 neighbourhood of each cell."""
        return self.dilated(1)

    @cached_property
    def links(self) -> np.ndarray:
        """(links, 2) every two cells of one object that share an edge, sorted by the first."""
        forward = self.neighbours[:, self.forward]
        first, slot = np.nonzero(forward < len(self))
        return np.stack([first, forward[first, slot]], 1)

    @cached_property
    def adjacency(self) -> "scipy.sparse.csr_array":
        """(N, N) true where two cells are in each other's 3 x 3 neighbourhood."""
        cell, slot = np.nonzero(self.neighbours < len(self))
        return scipy.sparse.csr_array((np.ones(len(cell), bool), (cell, self.neighbours[cell, slot])), (len(self),) * 2)

    @cached_property
    def runs(self) -> np.ndarray:
        """(2, N) the unbroken run of its object's cells that each cell lies in: along its row, and along its column."""
        found, (rows, columns) = np.empty((2, len(self)), np.int64), self._local.astype(np.int64).T
        side = int(self._local.max(initial=0)) + 1
        for axis, (along, across, before) in enumerate(((columns, rows, 3), (rows, columns, 1))):
            order = ((self.region * side + across) * side + along).argsort(kind="stable")
            found[axis, order] = (self.neighbours[order, before] == len(self)).cumsum() - 1
        found[1] += found[0].max(initial=-1) + 1
        return found

    @cached_property
    def run_lengths(self) -> np.ndarray:
        """The number of cells in each run."""
        return np.bincount(self.runs.ravel())

    @cached_property
    def of_runs(self) -> "Sets":
        """The cells of each run."""
        runs = self.runs.ravel()
        order = np.argsort(runs, kind="stable")
        return Sets(runs[order], order % len(self), len(self.run_lengths))

    def without_repeats(self) -> tuple["Cells", np.ndarray]:
        """Keep one of the small objects that differ only in place and colour; also return each cell's twin there."""
        local, order = self._local.astype(np.int64), np.arange(len(self))
        spot = local[:, 0] * _SIDE + local[:, 1]
        is_plain = (local < _SIDE).all(1) & (self.planes == self.planes[0]).all(1)
        is_plain[1:] &= (spot[1:] > spot[:-1]) | (self.region[1:] != self.region[:-1])
        small = np.flatnonzero(np.logical_and.reduceat(is_plain, self.starts))
        bits = np.bitwise_or.reduceat(np.left_shift(1, spot * is_plain), self.starts)
        _, first, shape = np.unique(bits[small], return_index=True, return_inverse=True)
        model = np.arange(len(self.sizes))
        model[small] = small[first[shape]]
        twin = order + (self.starts[model] - self.starts)[self.region]
        kept = twin == order
        return self._of(np.flatnonzero(kept), self.region), (np.cumsum(kept) - 1)[twin]

    def _of(self, origin: np.ndarray, label: np.ndarray) -> "Cells":
        """Return some of the cells, with an object for each ``label``."""
        table = type(self)(**{f.name: getattr(self, f.name)[origin] for f in fields(self)})
        return replace(table, region=ranks(label[origin]))

    def subset(self, keep: np.ndarray) -> tuple["Cells", np.ndarray]:
        """Return the cells marked in ``keep``, split into objects anew, and where each came from."""
        component = components(len(self), self.links[keep[self.links].all(1)])
        origin = np.flatnonzero(keep)
        origin = origin[np.argsort(component[origin], kind="stable")]
        return self._of(origin, component), origin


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
        owner = np.arange(len(members)).repeat([len(cells) for cells in members])
        return cls(owner, np.concatenate([np.zeros(0, np.int64), *members]), len(members))

    @classmethod
    def of_bytes(cls, members: Sequence[bytes]) -> "Sets":
        """Pack what ``as_bytes`` returns."""
        owner = np.arange(len(members)).repeat([len(cells) // 8 for cells in members])
        return cls(owner, np.frombuffer(bytearray().join(members), np.int64), len(members))

    @classmethod
    def of_entries(cls, owner: np.ndarray, cell: np.ndarray, count: int) -> "Sets":
        """Pack entries that come in any order, and perhaps more than once."""
        keys = distinct((owner << 32) + cell)
        return cls(keys >> 32, keys & 0xFFFFFFFF, count)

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
        return self.sizes.cumsum() - self.sizes

    def unpack(self) -> list[np.ndarray]:
        """Return the cells of each set."""
        return stretches(self.cell, self.sizes)

    def as_bytes(self) -> list[bytes]:
        """Return the cells of each set in a form that can be hashed."""
        return stretches(self.cell.astype(np.int64).tobytes(), 8 * self.sizes)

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
        wanted = (owner << 32) + cell
        entry = self._keys[:-1].searchsorted(wanted)
        entry[self._keys[entry] != wanted] = len(self.cell)
        return entry

    @cached_property
    def _keys(self) -> np.ndarray:
        return np.concatenate([(self.owner << 32) + self.cell, [-1]])

    def holds(self, other: "Sets") -> np.ndarray:
        """Mark the entries of these sets that are also in the matching set of ``other``."""
        marked = np.zeros(len(self.cell) + 1, bool)
        marked[self.find(other.owner, other.cell)] = True
        return marked[:-1]

    def grown(self, cells: Cells, steps: int) -> "Sets":
        """Add the cells of the same object that lie within ``steps`` steps of each set."""
        starts = np.append(self.starts, len(self.cell))
        table = scipy.sparse.csr_array((np.ones(len(self.cell), bool), self.cell, starts), (self.count, len(cells)))
        for _ in range(steps):
            table = table @ cells.adjacency
        table.sort_indices()
        return Sets(np.repeat(np.arange(self.count), np.diff(table.indptr)), table.indices.astype(np.int64), self.count)

    def whole_objects(self, cells: Cells) -> "Sets":
        """Replace each nonempty set by the objects that it lies on."""
        regions = Sets.of_entries(self.owner, cells.region[self.cell], self.count)
        objects = Sets.objects(cells, regions.cell)
        return Sets(regions.owner[objects.owner], objects.cell, self.count)

    def along_runs(self, cells: Cells) -> "Sets":
        """Add every cell that shares a run with a cell of each set."""
        runs = Sets.of_entries(np.concatenate([self.owner] * 2), cells.runs[:, self.cell].ravel(), self.count)
        members = cells.of_runs.take(runs.cell)
        return Sets.of_entries(runs.owner[members.owner], members.cell, self.count)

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
        beside = cells.neighbours[self.cell]
        found = np.full(beside.shape, len(self.cell))
        found[:, 4] = np.arange(len(self.cell))
        # Only the later neighbours that exist are searched for. Each has the entry in the opposite slot.
        entry, slot = np.nonzero(beside[:, 5:] < len(cells))
        other = found[entry, 5 + slot] = self.find(self.owner[entry], beside[entry, 5 + slot])
        inside = other < len(self.cell)
        found[other[inside], 3 - slot[inside]] = entry[inside]
        return found


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    """Return the IoU of two sorted sets of cells."""
    if not len(one) or not len(other) or one[-1] < other[0] or other[-1] < one[0]:
        return 0.0
    shared = len(np.intersect1d(one, other, assume_unique=True))
    return shared / (len(one) + len(other) - shared)
