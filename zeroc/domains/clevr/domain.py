"""The domain of CLEVR's pictures, in which a finder outlines the objects."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field as Option
from scipy import ndimage

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.core.media import Background, Image
from zeroc.domains.clevr.words import WORDS
from zeroc.domains.labelled.domain import Labelled, LabelledField
from zeroc.domains.tiles import fitted, tile_masks

#: The words of an outlined object are read from the picture at this longer side.
_READ_AT = 384


def unlike_a_table(picture: np.ndarray) -> str:
    """Say how a small picture differs from all of CLEVR's, if it does."""
    light = picture.mean(2)
    smooth = ndimage.maximum_filter(light, 5) - ndimage.minimum_filter(light, 5) < 16
    table = smooth & (np.ptp(picture, axis=2) < 20) & (light > 50) & (light < 190)
    return f"only {table.mean():.0%} of it is a smooth grey table" if table.mean() < 0.45 else ""


@dataclass(frozen=True, eq=False)
class _OutlinedField(LabelledField):
    def canvas(self, sets: Sets) -> tuple[np.ndarray, np.ndarray]:
        picture = self.once(_READ_AT, lambda: fitted(self.image, _READ_AT))
        masks = [tile_masks(np.isin(self.owner, cells, kind="table")[None], picture.shape) for cells in sets.unpack()]
        return picture.astype(np.float32), np.concatenate(masks).astype(np.float32)


class Outlined(Labelled):
    """Objects on a table, each outlined to the pixel."""

    kind, words, field_type = "tabletop.outlined", WORDS, _OutlinedField
    read_at: ClassVar[int] = _READ_AT

    side: int = Option(default=256, ge=32, le=1024)

    def encode(self, image: Image, background: Background = None) -> Field:
        field = super().encode(image)
        return field.doubted(why) if (why := unlike_a_table(fitted(image.array, 192))) else field
