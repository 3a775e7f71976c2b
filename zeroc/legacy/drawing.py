"""Drawings as cells on a lattice."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy
from pydantic import PositiveInt
from scipy import ndimage

from zeroc.core.cells import Cells
from zeroc.core.examples import Example
from zeroc.core.field import Field
from zeroc.core.media import Background, Image
from zeroc.domains.lines.words import WORDS
from zeroc.domains.pictures import as_colour, assemble, resample, shrink
from zeroc.domains.strokes.inking.ink import checked, ink_of, paper_of
from zeroc.domains.strokes.pages.figures import figures_of
from zeroc.legacy.views import Viewed

_WORKING_SIDE = 2048
#: The pixels that a whole figure would span in a generated drawing.
_DRAWN_FIGURE = 90


def spread_on_cells(layer: np.ndarray, pitch: float) -> np.ndarray:
    """Resample a layer to cells of side ``pitch``, with a margin of one cell."""
    shape = (int(np.ceil(layer.shape[0] / pitch)), int(np.ceil(layer.shape[1] / pitch)))
    padded = np.zeros(np.add(layer.shape, int(pitch) + 2), np.float32)
    spread = np.zeros(np.add(shape, 2), np.float32)
    padded[: layer.shape[0], : layer.shape[1]] = layer
    spread[1:-1, 1:-1] = resample(padded, (0, 0, shape[1] * pitch, shape[0] * pitch), shape)
    return spread


def inked_cells(ink: np.ndarray, pitch: float) -> Cells:
    """Keep the cells on or beside the ink, so that a small gap at a joint is no gap between cells."""
    cover = spread_on_cells(ink, pitch)
    # However fine the pen, its line is as dark as a broad one.
    cover = (cover / max(1e-6, float(np.quantile(cover[cover > 0.2 * cover.max()], 0.8)))).clip(0, 1)
    halo = ndimage.gaussian_filter(cover, 0.5, mode="constant")
    keep = halo > 0.07
    lattice = np.argwhere(keep)
    planes = np.stack([np.ones_like(cover), 2 * cover - 1, 2 * halo - 1], -1)[keep]
    zeros = np.zeros(len(lattice), np.float32)
    position = ((lattice - 0.5) * pitch - 0.5).astype(np.float32)
    return Cells(planes.astype(np.float32), lattice, zeros.astype(np.int64), position, zeros + np.float32(pitch), zeros)


class Drawing(Viewed):
    """Finds the ink, gathers it into figures, and crops and scales each."""

    kind, words, planes = "drawing", WORDS, 3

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
        cells = inked_cells(ink, pitch)
        layers = [spread_on_cells(layer, pitch) for layer in (ink > 0.3, *masks)]
        whole, *near = ndimage.gaussian_filter(np.array(layers), (0, 0.6, 0.6), mode="constant")[:, *cells.lattice.T]
        return cells, [(own >= 0.4 * whole) & (own > 0) for own in near]

    def describer(self) -> Any:
        from zeroc.domains.lines.describer import LineDescriber

        return LineDescriber
