"""Which inputs choose ``grid``: a grid, or a picture of one."""

import numpy as np

from zeroc.core.claims import Claim, Strength
from zeroc.core.errors import InputError
from zeroc.core.media import GRIDS, Image
from zeroc.domains.grid.enlargements import is_picture_of_grid, recover
from zeroc.domains.grid.palette import is_in_arc_colours
from zeroc.io.image import ARC_PALETTE, MAX_SIDE

#: Cells of a pixel each are no drawing if there are at most this many along a side, in few colours.
_SMALL = 32
_FEW = len(ARC_PALETTE)
#: Numbers that reach this may be light, and not colour numbers.
_LIGHT = 100


def _of_cells(cells: np.ndarray, may_be_light: bool) -> Strength:
    """Large or many-shaded cells may as well be the pixels of a drawing."""
    plain = max(cells.shape) <= _SMALL and len(np.unique(cells)) <= _FEW
    return Strength.SURE if plain or not may_be_light else Strength.POSSIBLE


def _strength(image: Image) -> Strength:
    array = image.array
    if array.ndim == 2:
        return _of_cells(array, array.min() >= 0 and _LIGHT <= array.max() <= 255)
    if image.is_vector:
        return Strength.NONE
    if is_picture_of_grid(array):
        is_blank_paper = array.min() > _LIGHT and not np.ptp(array, axis=(0, 1)).any()
        return Strength.POSSIBLE if is_blank_paper else Strength.SURE
    is_arc = is_in_arc_colours(array)
    try:
        found = recover(array) if is_arc or max(array.shape) <= 2 * MAX_SIDE else None
    except InputError:
        # Cells whose size cannot be told are refused as such, and not read as ink.
        return Strength.SURE if is_arc else Strength.NONE
    if found is None:
        return Strength.NONE
    strength = _of_cells(found.grid, found.grid.max() >= _FEW)
    # Flat colours alone do not make a picture a grid.
    return strength if strength == Strength.SURE or _is_square_edged(found.grid) else Strength.NONE


def _is_square_edged(cells: np.ndarray) -> bool:
    """Tell whether most edges run on along a row or a column, as they do not round a disc or along a slant."""
    across, down = cells[1:] != cells[:-1], cells[:, 1:] != cells[:, :-1]
    running = (across[:, 2:] & across[:, 1:-1] & across[:, :-2]).sum() + (down[2:] & down[1:-1] & down[:-2]).sum()
    return bool(running >= 0.6 * (across.sum() + down.sum()))


CLAIM = Claim("grid", "a grid or a picture of one", GRIDS, _strength)
