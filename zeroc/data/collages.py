"""Training scenes for a new primitive in pictures of whole scenes, which are used as they were given."""

import numpy as np

from zeroc.core.examples import Collages, Example
from zeroc.domains.pictures import scaled_mask, shrink
from zeroc.domains.tiles import Tiled


class SceneCollages(Collages):
    """A scene has a top and a bottom, so it is mirrored but never turned."""

    def _scaled(self, rng: np.random.Generator, side: int, marked: bool = False) -> list[np.ndarray]:
        """Take a picture at no more than some longer side, and then its masks."""
        examples = [one for one in self.examples if one.masks or not marked]
        one = examples[rng.integers(len(examples))]
        way = 1 if self.upright else rng.choice([-1, 1])
        picture = shrink(one.field.image, side)
        masks = (scaled_mask(mask, picture.shape[:2]) for mask in one.masks)
        return [np.ascontiguousarray(each[:, ::way]) for each in (picture, *masks)]


class TiledCollages(SceneCollages):
    """The examples that have an instance."""

    serves, steps, right = Tiled, 400, 0.7

    def draw(self, rng: np.random.Generator) -> Example:
        image, *masks = self._scaled(rng, 384, marked=True)
        return self._example(image, masks)
