"""Training scenes for a new primitive in drawings."""

from functools import cached_property
from typing import ClassVar

import numpy as np
from PIL import Image
from scipy import ndimage

from zeroc.core.examples import Collages, Example
from zeroc.data.placement import placed
from zeroc.data.strokes.handwriting import Strokes
from zeroc.domains.strokes.domain import Linework
from zeroc.domains.strokes.inking.ink import ink_of


class InkCollages(Collages):
    """The examples' ink at many sizes and slants, alone or over other strokes."""

    serves: ClassVar[type] = Linework
    steps, right = 300, 0.85

    @cached_property
    def _inks(self) -> list[list[np.ndarray]]:
        """For each example, its ink and its masks; then for each instance, its own ink and its mask."""
        found = []
        for one in self.examples:
            ink = ink_of(one.field.image)
            for layers in ([ink, *one.masks], *([ink * ndimage.binary_dilation(mask), mask] for mask in one.masks)):
                for place in ndimage.find_objects((layers[0] > 0.5).astype(np.uint8)):
                    found.append([(255 * layer[place]).astype(np.uint8) for layer in layers])
        return found

    def draw(self, rng: np.random.Generator) -> Example:
        others = ink_of(Strokes(figures=(1, 2), side=(26, 26), noise=(0, 0), printed=0.1).draw(rng).image)
        canvas, masks = others * (rng.random() < 0.55), []
        for _ in range(rng.choice(3, p=[0.15, 0.6, 0.25]) if canvas.any() else 1):
            ink, *own = self._inks[rng.integers(len(self._inks))]
            ink, *own = self._turned(rng, ink, own)
            zoom = 90 * rng.uniform(0.4 if canvas.any() else 0.8, 1.05) / max(ink.shape) * rng.uniform(0.9, 1.1, 2)
            size = tuple(np.ceil(zoom * ink.shape[::-1]).astype(int).tolist())
            angle = rng.normal(0, 4)
            pictures = (Image.fromarray(each).resize(size) for each in (ink, *own))
            layers = [np.asarray(each.rotate(angle, Image.Resampling.BILINEAR, True)) / 255 for each in pictures]
            top, left = rng.integers(np.subtract(canvas.shape, layers[0].shape).clip(0) + 1)
            window = canvas[top : top + len(layers[0]), left : left + layers[0].shape[1]]
            window[:] = np.maximum(window, layers[0] / max(1e-6, layers[0].max()))
            masks += [placed((layer > 0.3) & (layers[0] > 0.2), top, left, canvas.shape) for layer in layers[1:]]
        return self._example(np.dstack([255 - 255 * canvas] * 3).astype(np.uint8), masks)
