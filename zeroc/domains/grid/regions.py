"""A grid's background and objects."""

from typing import Literal

import numpy as np
import scipy

from zeroc.core.cells import components
from zeroc.core.field import Field
from zeroc.core.media import NO_BACKGROUND, Image
from zeroc.io.background import background_of


def colour_regions(grid: np.ndarray, corners: bool = False) -> np.ndarray:
    """Number the regions of one colour: 4-connected and in reading order, or 8-connected with ``corners``."""
    if corners:
        regions = np.zeros(grid.shape, np.int64)
        for colour in np.unique(grid):
            own = scipy.ndimage.label(grid == colour, np.ones((3, 3)))[0]
            regions += np.where(own, own + regions.max(), 0)
        return regions - 1
    # Each row is cut into runs of one colour. A run joins those below it, each at the first cell that they share.
    starts = np.ones(grid.shape, bool)
    starts[:, 1:] = grid[:, 1:] != grid[:, :-1]
    run = starts.cumsum().reshape(grid.shape) - 1
    joins = (grid[1:] == grid[:-1]) & (starts[1:] | starts[:-1])
    return components(run[-1, -1] + 1, np.array([run[:-1][joins], run[1:][joins]]).T)[run]


def grid_field(
    grid: np.ndarray, background: int | Literal["none"] | None = None, corners: bool = False, source: str = ""
) -> Field:
    """Take the cells that differ from the background; an object is a region of one colour."""
    background = background_of(grid) if background is None else background
    labels = (1 + colour_regions(grid, corners)) * (background == NO_BACKGROUND or grid != background)
    return Field.from_labels(Image(source, grid), labels, colours=grid, background=background, corners=corners)
