"""The domain of CLEVR's pictures."""

from zeroc.domains.tabletop.words import WORDS
from zeroc.domains.tiles import Tiled


class Tabletop(Tiled):
    """Objects on a table."""

    kind, words = "tabletop", WORDS
