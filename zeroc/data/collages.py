"""What the scenes that teach a new primitive share: they are made of a user's own examples."""

from typing import Any

import numpy as np

from zeroc.core.examples import Example, Generator, TruePart, turns_of
from zeroc.core.predicate import Predicate, by_key
from zeroc.domains.pictures import scaled_mask, shrink


class Collages(Generator):
    """Labels one primitive, ``name``. Unless it is ``upright``, the examples are turned and mirrored."""

    name: str
    upright: bool
    #: A list of ``MarkedImage``.
    examples: Any

    def labelled(self) -> dict[str, Predicate]:
        return by_key([Predicate(self.name, proposes=True)])

    def _example(self, image: np.ndarray, masks: list[np.ndarray]) -> Example:
        return Example(image, [TruePart(self.name, mask, np.zeros(4, int), n) for n, mask in enumerate(masks)])

    def _scaled(self, rng: np.random.Generator, side: int, marked: bool = False) -> list[np.ndarray]:
        """Take a picture at no more than some longer side, and then its masks. It is mirrored, but never turned."""
        examples = [one for one in self.examples if one.masks or not marked]
        one, way = examples[rng.integers(len(examples))], 1 if self.upright else rng.choice([-1, 1])
        picture = shrink(one.field.image, side)
        masks = (scaled_mask(mask, picture.shape[:2]) for mask in one.masks)
        return [np.ascontiguousarray(each[:, ::way]) for each in (picture, *masks)]

    def _turned(self, rng: np.random.Generator, image: np.ndarray, masks: list[np.ndarray]) -> list[np.ndarray]:
        turn = rng.integers(1 if self.upright else 8)
        return [np.ascontiguousarray(turns_of(each, self.upright)[turn]) for each in (image, *masks)]
