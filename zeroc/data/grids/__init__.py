"""Generators of grids."""

from zeroc.data.grids.outlines import OUTLINES
from zeroc.data.loose_pairs import LineGenerator
from zeroc.domains.grid.domain import Grid


class GridGenerator(LineGenerator):
    """What they share."""

    domain, outlines = Grid, OUTLINES
