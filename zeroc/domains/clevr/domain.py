"""The domain of CLEVR's pictures, in which a finder outlines the objects."""

from dataclasses import dataclass, replace
from typing import ClassVar, cast

import numpy as np
from pydantic import Field as Option

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.core.media import Background, Image
from zeroc.domains.clevr.objects import unlike_solids
from zeroc.domains.clevr.words import WORDS
from zeroc.domains.labelled.domain import FINE, Labelled, LabelledField
from zeroc.domains.padding import padded, unpadded
from zeroc.domains.pictures import shrink
from zeroc.domains.tiles import fitted, tile_masks

#: The words of an outlined object are read from the picture at this longer side.
_READ_AT = 384
#: The median brightness of a generated picture lies within these, and is usually the last.
_DARKEST, _BRIGHTEST, _USUAL = 80, 150, 115


def _exposed(picture: np.ndarray) -> np.ndarray:
    """Bring a picture that is darker or brighter than any in training to the usual exposure."""
    step = 1 + max(picture.shape) // 128
    level = np.median(picture[::step, ::step].mean(2))
    if _DARKEST <= level <= _BRIGHTEST:
        return picture
    gain = min(4.0, _USUAL / max(level, 1))
    return (gain * np.arange(256)).round().clip(0, 255).astype(np.uint8)[picture]


@dataclass(frozen=True, eq=False)
class _OutlinedField(LabelledField):
    #: The field of the picture without its padding and at the usual exposure, from which words and places are read.
    inner: Field | None = None

    def canvas(self, sets: Sets) -> tuple[np.ndarray, np.ndarray]:
        if self.inner:
            return self.inner.canvas(sets)
        picture = self.once(_READ_AT, lambda: fitted(self.image, _READ_AT))
        masks = [tile_masks(np.isin(self.owner, cells, kind="table")[None], picture.shape) for cells in sets.unpack()]
        return picture.astype(np.float32), np.concatenate(masks).astype(np.float32)

    def places(self, sets: Sets) -> tuple[np.ndarray, tuple[int, ...]]:
        return self.inner.places(sets) if self.inner else super().places(sets)


class Outlined(Labelled):
    """Objects on a table, each outlined to the pixel."""

    kind, words, field_type = "tabletop.outlined", WORDS, _OutlinedField
    read_at: ClassVar[int] = _READ_AT

    side: int = Option(default=256, ge=32, le=1024)
    #: Whether a picture is refused if its things are no cubes, spheres or cylinders.
    strict: bool = True

    def encode(self, image: Image, background: Background = None) -> Field:
        window = unpadded(image.array)
        exposed = Image(image.source, _exposed(window.of(image.array)))
        picture = shrink(exposed.array, FINE * self.side)
        outlines = self.outlines(picture)
        inner = cast(_OutlinedField, self.field_of(exposed, picture, outlines))
        field = replace(padded(inner, image.array, window), image=image.array, inner=inner)
        if self.strict and (why := unlike_solids(picture, outlines)):
            return replace(field, refusal=f"the model reads only rendered cubes, spheres and cylinders, and {why}")
        return field
