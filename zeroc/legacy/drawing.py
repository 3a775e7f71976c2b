"""The domain of drawings."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy
from pydantic import PositiveInt
from scipy import ndimage

from zeroc.core.cells import Cells
from zeroc.core.domain import Background, Domain, Image
from zeroc.core.examples import Example, TeachingPlan
from zeroc.core.field import Field
from zeroc.domains.lines.words import WORDS
from zeroc.domains.pictures import as_colour, assemble, shrink
from zeroc.domains.strokes.ink import checked, figures_of, ink_of, inked_cells, paper_of, spread_on_cells

_WORKING_SIDE = 2048
#: The pixels that a whole figure would span in a generated drawing.
_DRAWN_FIGURE = 90


class Drawing(Domain):
    """Finds the ink, gathers it into figures, and crops and scales each."""

    kind, words, pictures, planes, augments = "drawing", WORDS, True, 3, True

    #: A figure's longer side spans ``extent`` cells, or fewer if its ink would cover more than ``area``.
    area: PositiveInt = 320
    extent: PositiveInt = 28

    def encode(self, image: Image, background: Background = None) -> Field:
        small, colour = shrink(image.array, _WORKING_SIDE), as_colour(background)
        ink = ink_of(small, colour)
        labels = figures_of(ink > 0.5)

        def cut(place: tuple[slice, ...], mask: np.ndarray) -> tuple[Cells, np.ndarray]:
            pitch = max(max(mask.shape) / self.extent, float(np.sqrt(mask.sum() / self.area)))
            cells = inked_cells(ink[place] * ndimage.binary_dilation(mask), pitch)
            own = np.full(mask.shape, -1)
            own[mask] = scipy.spatial.KDTree(cells.position).query(np.argwhere(mask))[1]
            return cells, own

        paper = colour or paper_of(small, ink)
        return checked(assemble(image, labels, range(labels.max()), cut, self.planes, paper), ink)

    def prepare(self, example: Example) -> Example:
        """Replace a drawing by its ink, cropped and without dust. That costs more than a look, so it is done once."""
        ink = ink_of(example.image)
        labels = ndimage.label(ink > 0.5, np.ones((3, 3)))[0]
        found = (labels > 0) & (np.bincount(labels.ravel())[labels] >= 6)
        found = found if found.any() else ink == ink.max()
        (place,) = ndimage.find_objects(found.astype(np.uint8))
        ink = np.maximum(ink * ndimage.binary_dilation(found), 0.5 * found)[place]
        return Example(ink.astype(np.float16), [replace(part, mask=part.mask[place].copy()) for part in example.parts])

    def view(self, image: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> tuple[Cells, list[np.ndarray]]:
        """Take all the figures of a drawing's ink as one object. A part owns the cells beside its ink."""
        down, across = rng.choice([-1, 1], 2)
        ink, masks = image[::down, ::across].astype(np.float32), masks[:, ::down, ::across]
        pitch = _DRAWN_FIGURE / self.extent * 2 ** rng.uniform(-0.2, 0.2)
        cells, layers = inked_cells(ink, pitch), [spread_on_cells(layer, pitch) for layer in (ink > 0.3, *masks)]
        whole, *near = ndimage.gaussian_filter(np.array(layers), (0, 0.6, 0.6), mode="constant")[:, *cells.lattice.T]
        return cells, [(own >= 0.4 * whole) & (own > 0) for own in near]

    def describer(self) -> Any:
        from zeroc.domains.lines.describer import LineDescriber

        return LineDescriber

    def teaching(self) -> TeachingPlan:
        from zeroc.legacy.drawing_collages import DrawnCollages

        return TeachingPlan(DrawnCollages, 300, 0.7)
