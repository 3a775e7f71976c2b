"""Grids with primitives that no shipped model knows, for teaching them and for measuring what was taught."""

from typing import Literal

import numpy as np
from scipy import ndimage

from zeroc.core.examples import Example, TruePart
from zeroc.core.settings import IntSpan
from zeroc.data.grids import GridGenerator
from zeroc.data.grids.lines import Lines
from zeroc.data.placement import between, placed, turned


def _shape(kind: str, size: int) -> np.ndarray:
    y, x = np.ogrid[:size, :size]
    if kind == "Diamond":
        return np.abs(y - (size - 1) // 2) + np.abs(x - (size - 1) // 2) == max(1, (size - 1) // 2)
    return {"Diagonal": y == x, "Wedge": y >= x, "Stairs": (y == x) | (y == x + 1)}[kind]


class Novelties(GridGenerator):
    """One instance, with ``mask``, among lines, blobs and the other kinds. Objects of one colour stay apart."""

    generator: Literal["novelties"] = "novelties"
    kind: Literal["Diagonal", "Diamond", "Wedge", "Stairs"] = "Diagonal"
    size: IntSpan = (3, 8)
    side: IntSpan = (16, 22)

    def draw(self, rng: np.random.Generator) -> Example:
        """Scatter lines and blobs, and then find room for the instance and for one of another kind."""
        image = Lines(side=self.side, figures=(1, 3), colours=4, blobs=0.1, rough=0.1, long=0).draw(rng).image
        other = str(rng.choice([kind for kind in ("Wedge", "Stairs", "Diagonal") if kind != self.kind]))
        for kind in (other, self.kind):
            shape = turned(rng, _shape(kind, max(3, between(rng, self.size))))
            colour = between(rng, (1, 4))
            image = np.pad(image, [(0, max(0, len(shape) - side)) for side in image.shape])
            top, left = rng.integers(np.subtract(image.shape, shape.shape) + 1)
            mask = placed(shape, top, left, image.shape)
            labels = ndimage.label(image, np.ones((3, 3)))[0]
            clash = np.unique(labels[ndimage.maximum_filter(mask, 3)])
            image[np.isin(labels, clash)] = 0
            image[mask] = colour
        return Example(image, [TruePart.of(self.kind, mask, 0)], self.kind, mask)
