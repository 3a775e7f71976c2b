"""A grid's background and objects."""

from typing import Literal

import numpy as np
from scipy import ndimage

from zeroc.core.field import Field
from zeroc.core.media import NO_BACKGROUND, Image
from zeroc.io.background import background_of

_CROSS = ndimage.generate_binary_structure(2, 1)


def colour_regions(grid: np.ndarray, corners: bool = False) -> np.ndarray:
    """Number the regions of one colour: 4-connected and in reading order, or 8-connected with ``corners``."""
    if corners:
        regions = np.zeros(grid.shape, np.int64)
        for colour in np.unique(grid):
            regions += np.where(grid == colour, ndimage.label(grid == colour, np.ones((3, 3)))[0] + regions.max(), 0)
        return regions - 1
    # On a grid of twice the size, a cell between two others is on where their colours agree.
    joined = np.zeros([2 * side - 1 for side in grid.shape], bool)
    joined[::2, ::2], joined[::2, 1::2], joined[1::2, ::2] = True, grid[:, 1:] == grid[:, :-1], grid[1:] == grid[:-1]
    return ndimage.label(joined, _CROSS)[0][::2, ::2] - 1


def grid_field(
    grid: np.ndarray, background: int | Literal["none"] | None = None, corners: bool = False, source: str = ""
) -> Field:
    """Take the cells that differ from the background; an object is a region of one colour."""
    background = background_of(grid) if background is None else background
    labels = (1 + colour_regions(grid, corners)) * (background == NO_BACKGROUND or grid != background)
    return Field.from_labels(Image(source, grid), labels, colours=grid, background=background, corners=corners)
