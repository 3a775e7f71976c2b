"""Preprocessing and its inverse: from an input to cells, and from cells back to pixels."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from zeroc.energy.cells import Cells, CornerCells, Sets

#: The pixels along the side of a scene's cell.
TILE = 4
#: Input planes for each kind of framing. A grid has one, "this object": no colour is special.
PLANES = {"grid": 1, "picture": 5, "drawing": 3, "scene": 3 * TILE**2}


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
        if isinstance(self.background, int):
            rows, columns = self.cells.lattice[cells].T
            return self.cells.lattice[cells[np.lexsort((columns, rows))]]
        position, reach = self.cells.position[cells], 4 * self.cells.pitch[cells].max() + 2
        low = np.maximum(position.min(0) - reach, 0).astype(int)
        high = np.minimum(position.max(0) + reach + 1, self.shape).astype(int)
        rows, columns = (
            (2 * np.arange(start, stop) + 1) * coarse // (2 * fine)
            for start, stop, coarse, fine in zip(low, high, self.owner.shape, self.shape, strict=True)
        )
        return np.argwhere(np.isin(self.owner[np.ix_(rows, columns)], cells, kind="table")) + low

    def mask(self, cells: np.ndarray) -> np.ndarray:
        """Return the pixels of ``cells`` as a Boolean array of the input's size."""
        mask = np.zeros(self.shape, bool)
        mask[tuple(self.pixels(cells).T)] = True
        return mask

    def cells_under(self, mask: np.ndarray) -> np.ndarray:
        """Return the cells that lie at least half under a mask of the input's size."""
        owner = self.owner[tuple((np.argwhere(mask) * self.owner.shape // self.shape).T)]
        under, whole = (np.bincount(each[each >= 0], minlength=len(self.cells)) for each in (owner, self.owner))
        return np.flatnonzero((under > 0) & (2 * under >= whole * (mask.size / self.owner.size)))

    def by_corners(self) -> tuple[Cells, np.ndarray]:
        """Regroup a grid's cells into 8-connected objects; also return where each came from."""
        cells = frame_grid(np.append(self.cells.tint, -1)[self.owner], -1, corners=True).cells
        return cells, self.owner[tuple(cells.lattice.T)].astype(np.int64)


def commonest(grid: np.ndarray) -> int:
    """Return the commonest colour; the lowest, on a tie."""
    colours, counts = np.unique(grid, return_counts=True)
    return int(colours[counts.argmax()])


def colour_regions(grid: np.ndarray, corners: bool = False) -> np.ndarray:
    """Number the regions of one colour: 4-connected and in reading order, or 8-connected with ``corners``."""
    if corners:
        regions = np.zeros(grid.shape, np.int64)
        for colour in np.unique(grid):
            regions += np.where(grid == colour, ndimage.label(grid == colour, np.ones((3, 3)))[0] + regions.max(), 0)
        return regions - 1
    # On a grid of twice the size, a cell between two others is on where their colours agree.
    joined = np.zeros(2 * np.array(grid.shape) - 1, bool)
    joined[::2, ::2], joined[::2, 1::2], joined[1::2, ::2] = True, grid[:, 1:] == grid[:, :-1], grid[1:] == grid[:-1]
    return ndimage.label(joined)[0][::2, ::2] - 1


def frame_grid(grid: np.ndarray, background: int | None = None, corners: bool = False) -> Frame:
    """Take the cells that differ from the background; an object is a region of one colour."""
    background = commonest(grid) if background is None else background
    foreground = grid != background
    region = np.unique(colour_regions(grid, corners)[foreground], return_inverse=True)[1]
    order = np.argsort(region, kind="stable")
    lattice = np.argwhere(foreground)[order]
    owner = np.full(grid.shape, -1, np.int32)
    owner[tuple(lattice.T)] = np.arange(len(lattice))
    ones = np.ones(len(lattice), np.float32)
    tint = np.unique(grid[foreground], return_inverse=True)[1][order].astype(np.float32)
    cells = (CornerCells if corners else Cells)(
        ones[:, None], lattice, region[order], lattice.astype(np.float32), ones, tint
    )
    return Frame(cells, owner, (grid.shape[0], grid.shape[1]), background)
