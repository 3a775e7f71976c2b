"""Preprocessing and its inverse: from an input to cells, and from cells back to pixels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from zeroc.energy.cells import Cells, Sets

#: The pixels along the side of a scene's cell.
TILE = 4
#: Input planes for each kind of framing. A grid has one, "this object": no colour is special.
PLANES = {"grid": 1, "picture": 5, "scene": 3 * TILE**2}


@dataclass(frozen=True)
class Frame:
    """An input as a model sees it."""

    cells: Cells
    #: (height, width) the cell that each pixel belongs to, or -1. It may be coarser than the input.
    owner: np.ndarray
    shape: tuple[int, int]
    #: A grid's background colour, or a picture's as red, green and blue.
    background: int | tuple[int, ...]
    #: Whether the regions of ``cells`` are objects. If not, each part is an object of its own.
    segmented: bool = True

    def objects_of(self, cells: np.ndarray) -> np.ndarray:
        """Return every cell of the objects that ``cells`` lie on."""
        return Sets.objects(self.cells, np.unique(self.cells.region[cells])).cell if self.segmented else cells

    def pixels(self, cells: np.ndarray) -> np.ndarray:
        """Return the (n, 2) rows and columns of ``cells`` in the input, in reading order."""
        if not len(cells):
            return np.zeros((0, 2), np.int64)
        position, reach = self.cells.position[cells], 4 * self.cells.pitch[cells].max() + 2
        low = np.maximum(position.min(0) - reach, 0).astype(int)
        high = np.minimum(position.max(0) + reach + 1, self.shape).astype(int)
        rows, columns = (
            (2 * np.arange(start, stop) + 1) * coarse // (2 * fine)
            for start, stop, coarse, fine in zip(low, high, self.owner.shape, self.shape, strict=True)
        )
        return np.argwhere(np.isin(self.owner[np.ix_(rows, columns)], cells, kind="table")) + low


def commonest(grid: np.ndarray) -> int:
    """Return the commonest colour; the lowest, on a tie."""
    colours, counts = np.unique(grid, return_counts=True)
    return int(colours[counts.argmax()])


def colour_regions(grid: np.ndarray) -> np.ndarray:
    """Number the 4-connected regions of one colour, in reading order."""
    index = np.arange(grid.size).reshape(grid.shape)
    across, down = grid[:, 1:] == grid[:, :-1], grid[1:] == grid[:-1]
    first = np.concatenate([index[:, :-1][across], index[:-1][down]])
    second = np.concatenate([index[:, 1:][across], index[1:][down]])
    graph = sparse.coo_array((np.ones(len(first), bool), (first, second)), (grid.size, grid.size))
    return connected_components(graph, directed=False)[1].reshape(grid.shape)


def frame_grid(grid: np.ndarray, background: int | None = None) -> Frame:
    """Take the cells that differ from the background; an object is a region of one colour."""
    background = commonest(grid) if background is None else background
    foreground = grid != background
    region = np.unique(colour_regions(grid)[foreground], return_inverse=True)[1]
    order = np.argsort(region, kind="stable")
    lattice = np.argwhere(foreground)[order]
    owner = np.full(grid.shape, -1, np.int32)
    owner[tuple(lattice.T)] = np.arange(len(lattice))
    ones = np.ones(len(lattice), np.float32)
    tint = np.unique(grid[foreground], return_inverse=True)[1][order].astype(np.float32)
    cells = Cells(ones[:, None], lattice, region[order], lattice.astype(np.float32), ones, tint)
    return Frame(cells, owner, (grid.shape[0], grid.shape[1]), background)
