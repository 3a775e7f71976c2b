"""The domain of ReaSCAN's worlds."""

import numpy as np
from pydantic import PositiveInt

from zeroc.domains.tiles import Tiled
from zeroc.domains.tileworld.words import WORDS


class Tileworld(Tiled):
    """Objects on a board."""

    kind, words = "tileworld", WORDS

    side: PositiveInt = 144

    def unlike(self, picture: np.ndarray) -> str:
        board = (picture.min(2) > 200) & (np.ptp(picture, axis=2) < 12)
        return f"only {board.mean():.0%} of it is a white board" if board.mean() < 0.35 else ""
