"""The domain of grids."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from zeroc.core.domain import Domain
from zeroc.core.errors import InputError, some_of
from zeroc.core.field import Field
from zeroc.core.formulas import Computed
from zeroc.core.media import NO_BACKGROUND, PICTURES, Background, Image
from zeroc.domains.grid.cells import Enlargement
from zeroc.domains.grid.enlargements import recover
from zeroc.domains.grid.objects import Objects
from zeroc.domains.grid.palette import ARC_NUMBERS, WHITE, colour_code
from zeroc.domains.grid.regions import grid_field
from zeroc.domains.grid.words import WORDS
from zeroc.io.background import background_of, is_chalk
from zeroc.io.manifests import models_that_read


def _numbered(background: Background, enlarged: Enlargement | None) -> int | Literal["none"] | None:
    """Give a colour its number. One that a picture lacks gets a number that no cell has."""
    if not isinstance(background, tuple):
        return background
    code = int(colour_code(background))
    if enlarged:
        return enlarged.numbers.get(code, -1)
    if code not in ARC_NUMBERS:
        raise InputError("a grid's --background is one colour number")
    return ARC_NUMBERS[code]


def _guessed(grid: np.ndarray, enlarged: Enlargement | None) -> int:
    """Choose a background. In a picture white is blank, as 0 is; without either, there is only the commonest colour."""
    if enlarged is None or (WHITE not in enlarged.numbers and grid.min() < len(ARC_NUMBERS)):
        return background_of(grid)
    if is_chalk(grid == enlarged.numbers.get(WHITE), grid == 0):
        return 0
    return background_of(grid, enlarged.numbers.get(WHITE, int(np.bincount(grid.ravel()).argmax())))


def _of_stated(background: Background, enlarged: Enlargement | None, field: Field) -> str:
    """Return the warning about a background that is nowhere, or in a picture nowhere on the border."""
    grid = field.image
    somewhere = len(field.cells) < grid.size
    is_seen = field.background in {*grid[0], *grid[-1], *grid[:, 0], *grid[:, -1]} if enlarged else somewhere
    if background == NO_BACKGROUND or is_seen:
        return ""
    codes = {number: f" (#{code:06x})" for code, number in enlarged.numbers.items()} if enlarged else {}
    present = [f"{colour}{codes.get(colour, '')}" for colour in np.unique(grid).tolist()]
    named = f"#{int(colour_code(background)):06x}" if isinstance(background, tuple) else background
    nowhere = "no cell of the border" if somewhere else "no cell"
    return f"{nowhere} has the background colour {named}; the colours are {some_of(present, 10)}"


class Grid(Domain):
    """A cell for each cell that is not background. The encoder sees one plane, "this object": no colour is special."""

    kind, words, bridges = "grid", WORDS, False

    #: Whether cells that share only a corner are joined, as they are for a taught primitive.
    corners: bool = False

    def encode(self, image: Image, background: Background = None) -> Field:
        enlarged = None if image.array.ndim == 2 else recover(image.array)
        if image.array.ndim != 2 and enlarged is None:
            raise InputError(
                f"a picture, not an enlarged grid; choose a --model for pictures: {models_that_read(PICTURES)}"
            )
        grid = enlarged.grid if enlarged else image.array
        stated = image.background if background is None else _numbered(background, enlarged)
        field = grid_field(grid, _guessed(grid, enlarged) if stated is None else stated, self.corners, image.source)
        warning = "" if background is None else _of_stated(background, enlarged, field)
        if warning:
            field = replace(field, warnings=(warning,))
        return replace(field, enlarged=(enlarged.rows, enlarged.columns)) if enlarged else field

    def computed(self) -> Computed:
        return Objects()

    def describer(self) -> Any:
        from zeroc.domains.grid.describer import GridDescriber

        return GridDescriber
