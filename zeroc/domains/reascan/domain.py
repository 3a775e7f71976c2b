"""The domain of ReaSCAN's worlds, and the places in them that an object may have."""

from dataclasses import replace
from functools import cache

import numpy as np
from pydantic import PositiveInt

from zeroc.core.field import Field
from zeroc.core.media import Background, Image
from zeroc.domains.reascan.words import WORDS
from zeroc.domains.tiles import TILE, Tiled, fitted

#: The cells along a side of the world, the pixels along a cell's, and the largest size.
SIDE, CELL, LARGEST = 6, 24, 4


def _is_ruled(picture: np.ndarray) -> bool:
    """Tell whether a small picture is a pale board, with a darker line where each row and each column starts."""
    light = picture.mean(2)
    bare = (light > 150) & (np.ptp(picture, axis=2) < 12)
    if picture.shape[0] != picture.shape[1] or bare.mean() < 0.3:
        return False
    step = np.arange(len(light)) * SIDE % len(light)
    line, beside = step < SIDE, (step >= 2 * SIDE) & (step < 3 * SIDE)
    for shade, seen in ((light, bare), (light.T, bare.T)):
        ruled, plain = (shade[rows][seen[rows]] for rows in (line, beside))
        if not (len(ruled) and len(plain)) or np.median(ruled) > np.median(plain) - 8:
            return False
    return True


class Board(Tiled):
    """Objects on a board."""

    kind, words = "tileworld.placed", WORDS

    side: PositiveInt = SIDE * CELL

    def encode(self, image: Image, background: Background = None) -> Field:
        field = super().encode(image)
        refusal = f"the model reads only a ruled board of {SIDE} x {SIDE} cells that fills the picture"
        return field if _is_ruled(fitted(image.array, self.side)) else replace(field, refusal=refusal)


@cache
def places_on(rows: int, columns: int) -> np.ndarray:
    """Return the (places, tiles) masks that an object may have: a cell's middle, or the rim of a square of cells."""
    step, found = CELL // TILE, []
    for side in range(step, step * LARGEST + 1, step):
        for top in range(0, rows - side + 1, step):
            for left in range(0, columns - side + 1, step):
                square, middle = np.zeros((2, rows, columns), bool)
                square[top : top + side, left : left + side] = True
                middle[top + 1 : top + side - 1, left + 1 : left + side - 1] = True
                found.append(square & ~middle)
                if side == step:
                    found.append(middle)
    return np.array(found, bool).reshape(-1, rows * columns)
