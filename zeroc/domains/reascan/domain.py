"""The domains of ReaSCAN's worlds: the energy judges each place, or, in format 1 models, chains grow masks."""

from functools import cache

import numpy as np
from pydantic import PositiveInt

from zeroc.core.examples import Example
from zeroc.core.field import Field
from zeroc.core.proposer import Guess
from zeroc.domains.reascan.words import WORDS
from zeroc.domains.tiles import TILE, Tiled, tile_masks

#: The cells along a side of the world, the pixels along a cell's, and the largest size.
SIDE, CELL, LARGEST = 6, 24, 4


class Tileworld(Tiled):
    """Objects on a board."""

    kind, words = "tileworld", WORDS

    side: PositiveInt = SIDE * CELL

    def unlike(self, picture: np.ndarray) -> str:
        board = (picture.min(2) > 200) & (np.ptp(picture, axis=2) < 12)
        return f"only {board.mean():.0%} of it is a white board" if board.mean() < 0.35 else ""


@cache
def _places(rows: int, columns: int) -> np.ndarray:
    """Return the (places, tiles) masks that an object may have: a cell's middle, or the rim of a square of cells."""
    step, found = CELL // TILE, []
    for side in range(step, step * LARGEST + 1, step):
        for top in range(0, rows - side + 1, step):
            for left in range(0, columns - side + 1, step):
                square, middle = np.zeros((2, rows, columns), bool)
                square[top : top + side, left : left + side] = True
                middle[top + 1 : top + side - 1, left + 1 : left + side - 1] = True
                found += [square & ~middle] + [middle] * (side == step)
    return np.array(found, bool).reshape(-1, rows * columns)


class Board(Tileworld):
    """Every place on the board is a guess, and the energy says which hold an object."""

    kind, guessing, augments = "tileworld.placed", True, False

    @property
    def oriented(self) -> bool:
        return True

    def guesses(self, field: Field) -> list[Guess]:
        return [Guess(np.flatnonzero(place)) for place in _places(*field.owner.shape)]

    def true_cells(self, field: Field, example: Example) -> tuple[np.ndarray, np.ndarray]:
        """A part has the place that is most like its mask."""
        places, shape = _places(*field.owner.shape), tuple(TILE * each for each in field.owner.shape)
        masks = (tile_masks(part.mask[None], shape).ravel() for part in example.parts)
        own = places[[((places & mask).sum(1) / (places | mask).sum(1)).argmax() for mask in masks]]
        return own, own
