"""Lessons on labelled pictures."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from scipy import ndimage

from zeroc.core.examples import Example
from zeroc.core.field import Field
from zeroc.core.media import Image
from zeroc.domains.labelled.domain import Labelled, LabelledField
from zeroc.training.labellers import GuessLabeller


def _spoiled(mask: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Make masks that are nearly a thing's, and masks that are far from it."""
    y, x = np.indices(mask.shape) / len(mask) - 0.5
    way, shift = rng.uniform(0, 7), rng.integers(-4, 5, 2)
    cut = mask & (np.cos(way) * x + np.sin(way) * y < rng.uniform(-0.15, 0.3))
    swollen = ndimage.binary_dilation(mask, iterations=int(rng.integers(1, 4)))
    return [cut, ndimage.shift(mask, shift, order=0), swollen]


def _best(mask: np.ndarray, outlines: Sequence[np.ndarray]) -> int | None:
    """Return the outline that has the greatest IoU with a mask, if that is over a half."""
    size, overlaps = np.count_nonzero(mask), []
    for outline in outlines:
        shared = np.count_nonzero(outline[mask])
        overlaps.append(shared / (size + np.count_nonzero(outline) - shared) if shared else 0)
    return int(np.argmax(overlaps)) if max(overlaps, default=0) > 0.5 else None


class ThingLabeller(GuessLabeller):
    """The energies learn on what the trained finder outlines."""

    serves = Labelled
    domain: Labelled

    def field(self, example: Example) -> Field:
        """Add the true parts that the finder missed, a box at random, and spoiled masks of them all."""
        picture = example.image
        rng = np.random.default_rng(int(picture.sum()))
        found = self.domain.outlines(picture)[: 4 + 2 * len(example.parts)]
        missed = [part.mask for part in example.parts if part.mask.any() and _best(part.mask, found) is None]
        top, left = rng.integers(picture.shape[:2])
        box = np.zeros(picture.shape[:2], bool)
        box[top : top + rng.integers(4, 60), left : left + rng.integers(4, 60)] = True
        field = self.domain.field_of(Image("", picture), picture, [*found, *missed, box])
        return replace(field, masks=[np.stack([own[0], *_spoiled(own[0], rng)]) for own in field.masks])

    def true_cells(self, field: Field, example: Example) -> tuple[np.ndarray, np.ndarray]:
        """A part lies in the lattice of the thing whose outline is most like it."""
        things = cast(LabelledField, field)
        under = np.zeros((len(example.parts), len(field.cells.sizes), self.domain.cells**2), bool)
        for row, part in zip(under, example.parts, strict=True):
            number = _best(part.mask, things.outlines)
            if number is not None:
                row[number] = things.lattices[number].under(part.mask).ravel()
        flat = under.reshape(len(under), len(field.cells))
        return flat, flat
