"""The domain of grids."""

from dataclasses import replace
from typing import Any

import numpy as np

from zeroc.core.domain import NO_BACKGROUND, Background, Domain, Image
from zeroc.core.errors import InputError, some_of
from zeroc.core.field import Field
from zeroc.core.formulas import Computed
from zeroc.core.media import PICTURES
from zeroc.domains.grid.enlargements import ARC_NUMBERS, colour_code, recover
from zeroc.domains.grid.objects import Objects
from zeroc.domains.grid.regions import grid_field
from zeroc.domains.grid.words import WORDS
from zeroc.io.image import SURE_BACKGROUND
from zeroc.io.manifests import models_that_read


class Grid(Domain):
    """A cell for each cell that is not background. The encoder sees one plane, "this object": no colour is special."""

    kind, words = "grid", WORDS

    #: Whether cells that share only a corner are joined, as they are for a taught primitive.
    corners: bool = False

    def encode(self, image: Image, background: Background = None) -> Field:
        enlarged = None if image.array.ndim == 2 else recover(image.array)
        if image.array.ndim != 2 and enlarged is None:
            raise InputError(
                f"a picture, not an enlarged grid; choose a --model for pictures: {models_that_read(PICTURES)}"
            )
        grid, warnings = (enlarged.grid, [enlarged.doubt] * bool(enlarged.doubt)) if enlarged else (image.array, [])
        numbers = enlarged.numbers if enlarged else ARC_NUMBERS
        if isinstance(background, tuple) and int(colour_code(background)) not in numbers and not enlarged:
            raise InputError("a grid's --background is one colour number")
        number = numbers.get(int(colour_code(background)), -1) if isinstance(background, tuple) else background
        field = grid_field(grid, image.background if number is None else number, self.corners, image.source)
        share = 1 - len(field.cells) / grid.size
        border = {*grid[0], *grid[-1], *grid[:, 0], *grid[:, -1]}
        stated = background not in (None, NO_BACKGROUND)
        if background is None and image.background is not None:
            warnings += [image.doubt] * bool(image.doubt)
        elif background is None and share < SURE_BACKGROUND:
            warnings.append(
                f"the background, colour {field.background}, fills only {share:.0%}; set --background if it is wrong"
            )
        elif stated and (not share or (enlarged and field.background not in border)):
            codes = {number: f" (#{code:06x})" for code, number in numbers.items() if enlarged}
            present = [f"{colour}{codes.get(colour, '')}" for colour in np.unique(grid).tolist()]
            named = f"#{int(colour_code(background)):06x}" if isinstance(background, tuple) else background
            nowhere = "no cell of the border" if share else "no cell"
            warnings.append(f"{nowhere} has the background colour {named}; the colours are {some_of(present, 10)}")
        return replace(field, warnings=tuple(warnings), enlarged=enlarged and (enlarged.rows, enlarged.columns))

    def computed(self) -> Computed:
        return Objects()

    def describer(self) -> Any:
        from zeroc.domains.grid.describer import GridDescriber

        return GridDescriber
