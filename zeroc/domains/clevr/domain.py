"""The domains of CLEVR's pictures: a finder outlines the objects, or, in format 1 models, chains grow them on tiles."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field as Option
from scipy import ndimage

from zeroc.core.cells import Sets
from zeroc.core.domain import Background, Image
from zeroc.core.field import Field
from zeroc.domains.clevr.words import WORDS
from zeroc.domains.labelled.domain import Labelled, LabelledField
from zeroc.domains.tiles import Tiled, fitted, tile_masks

if TYPE_CHECKING:
    from zeroc.domains.labelled.finder import ThingFinder

#: The words of an outlined object are read from the picture at this longer side.
_READ_AT = 384


def _unlike(picture: np.ndarray) -> str:
    light = picture.mean(2)
    smooth = ndimage.maximum_filter(light, 5) - ndimage.minimum_filter(light, 5) < 16
    table = smooth & (np.ptp(picture, axis=2) < 20) & (light > 50) & (light < 190)
    return f"only {table.mean():.0%} of it is a smooth grey table" if table.mean() < 0.45 else ""


class Tabletop(Tiled):
    """Objects on a table, as masks of tiles."""

    kind, words = "tabletop", WORDS

    def unlike(self, picture: np.ndarray) -> str:
        return _unlike(picture)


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

    def finder(self) -> "ThingFinder | None":
        from zeroc.domains.clevr.finder import ObjectFinder

        return None if self.taught else ObjectFinder(self.side)

    def encode(self, image: Image, background: Background = None) -> Field:
        field = super().encode(image)
        return field.doubted(why) if (why := _unlike(fitted(image.array, 192))) else field
