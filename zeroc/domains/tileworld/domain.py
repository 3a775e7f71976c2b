"""The domain of ReaSCAN's worlds."""

from pydantic import PositiveInt

from zeroc.domains.tiles import Tiled
from zeroc.domains.tileworld.words import WORDS


class Tileworld(Tiled):
    """Objects on a board."""

    kind, words = "tileworld", WORDS

    side: PositiveInt = 144
