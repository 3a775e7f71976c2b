"""Training scenes for a new primitive in pictures of solids."""

from typing import ClassVar

import numpy as np

from zeroc.core.examples import Collages, Example
from zeroc.domains.pictures import shrink
from zeroc.domains.solids.domain import Solids


class SolidCollages(Collages):
    """The examples as they were given, in each turn."""

    serves: ClassVar[type] = Solids
    steps, right = 300, 0.85

    def draw(self, rng: np.random.Generator) -> Example:
        one = self.examples[rng.integers(len(self.examples))]
        picture = shrink(one.field.image, 128)
        side = max(picture.shape[:2])
        margin = [(0, side - length) for length in picture.shape[:2]]
        masks = [np.pad(shrink(255 * mask.astype(np.uint8), 128) > 127, margin) for mask in one.masks]
        image, *masks = self._turned(rng, np.pad(picture, [*margin, (0, 0)], "edge"), masks)
        return self._example(image, masks)
