"""Generators of grids."""

from zeroc.domains.grid.domain import Grid
from zeroc.domains.grid.outlines import OUTLINES
from zeroc.domains.lines.loose import LineGenerator


class GridGenerator(LineGenerator):
    """What they share."""

    domain, outlines = Grid, OUTLINES
