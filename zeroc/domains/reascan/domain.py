"""The domain of ReaSCAN's worlds, and the places in them that an object may have."""

from functools import cache

import numpy as np
from pydantic import PositiveInt

from zeroc.domains.reascan.words import WORDS
from zeroc.domains.tiles import TILE, Tiled

#: The cells along a side of the world, the pixels along a cell's, and the largest size.
SIDE, CELL, LARGEST = 6, 24, 4


def unlike_a_board(picture: np.ndarray) -> str:
    """Say how a small picture differs from all of ReaSCAN's, if it does."""
    board = (picture.min(2) > 200) & (np.ptp(picture, axis=2) < 12)
    return f"only {board.mean():.0%} of it is a white board" if board.mean() < 0.35 else ""


class Board(Tiled):
    """Objects on a board."""

    kind, words = "tileworld.placed", WORDS

    side: PositiveInt = SIDE * CELL

    def unlike(self, picture: np.ndarray) -> str:
        return unlike_a_board(picture)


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
