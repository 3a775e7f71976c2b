"""Training scenes for a new primitive in pictures of solids."""

from typing import ClassVar

import numpy as np

from zeroc.core.domain import Domain
from zeroc.core.examples import Example
from zeroc.data.collages import Collages
from zeroc.domains.pictures import shrink
from zeroc.legacy.render import Rendered


class RenderCollages(Collages):
    """The examples as they were given, in each turn."""

    domain: ClassVar[type[Domain]] = Rendered

    def draw(self, rng: np.random.Generator) -> Example:
        one = self.examples[rng.integers(len(self.examples))]
        picture = shrink(one.field.image, 128)
        side = max(picture.shape[:2])
        # Training's views take square pictures.
        margin = [(0, side - length) for length in picture.shape[:2]]
        masks = [np.pad(shrink(255 * mask.astype(np.uint8), 128) > 127, margin) for mask in one.masks]
        image, *masks = self._turned(rng, np.pad(picture, [*margin, (0, 0)], "edge"), masks)
        return self._example(image, masks)
