"""Framing for scenes of objects: the whole picture in tiles. The model itself finds the objects."""

import numpy as np
from PIL import Image

from zeroc.energy.cells import Cells
from zeroc.energy.framing import TILE, Frame


def fitted(picture: np.ndarray, side: int) -> np.ndarray:
    """Scale a picture so that its longer side is ``side``, to a whole number of tiles."""
    height, width = (
        TILE * max(1, round(length * side / max(picture.shape[:2]) / TILE)) for length in picture.shape[:2]
    )
    if (height, width) == picture.shape[:2]:
        return picture
    return np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.BILINEAR))


def tiles(array: np.ndarray) -> np.ndarray:
    """Cut (height, width, channels) into (rows, columns, TILE * TILE * channels)."""
    rows, columns = len(array) // TILE, array.shape[1] // TILE
    return array.reshape(rows, TILE, columns, TILE, -1).swapaxes(1, 2).reshape(rows, columns, -1)


def tile_cells(picture: np.ndarray, pitch: float = TILE) -> Cells:
    """Make a cell of each tile. Its planes are its pixels, so the picture can be had back."""
    planes = tiles(picture.astype(np.float32) / 64 - 1.75)
    lattice = np.indices(planes.shape[:2]).reshape(2, -1).T
    zeros, position = np.zeros(len(lattice), np.float32), ((lattice + 0.5) * pitch - 0.5).astype(np.float32)
    return Cells(
        planes.reshape(len(lattice), -1), lattice, zeros.astype(np.int64), position, zeros + np.float32(pitch), zeros
    )


def untiled(cells: Cells) -> np.ndarray:
    """Return the (height, width, 3) picture that ``tile_cells`` was given."""
    rows, columns = cells.lattice[-1] + 1
    return 64 * (
        1.75 + cells.planes.reshape(rows, columns, TILE, TILE, 3).swapaxes(1, 2).reshape(rows * TILE, columns * TILE, 3)
    )


def frame_scene(picture: np.ndarray, side: int) -> Frame:
    """Frame an RGB picture as one field of tiles."""
    small = fitted(picture, side)
    cells = tile_cells(small, TILE * max(picture.shape[:2]) / max(small.shape[:2]))
    owner = np.arange(len(cells)).reshape(cells.lattice[-1] + 1)
    typical = tuple(int(value) for value in np.median(small.reshape(-1, 3), 0))
    return Frame(cells, owner, (picture.shape[0], picture.shape[1]), typical, segmented=False)
