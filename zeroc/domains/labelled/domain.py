"""The domain of labelled pictures: a finder outlines things, and each gets a small lattice of cells about it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from PIL import Image as Pillow
from pydantic import Field as Option
from scipy import ndimage

from zeroc.core.cells import Cells, Sets
from zeroc.core.domain import Domain
from zeroc.core.field import Field
from zeroc.core.formulas import Computed
from zeroc.core.media import Background, Image
from zeroc.core.proposer import Candidate
from zeroc.domains.boxes.spatial import BOX_WORDS
from zeroc.domains.pictures import shrink

#: Things are outlined at this many times the finder's side; and a picture may hold so many.
FINE, MAX_THINGS = 2, 300
#: A lattice spans this many times its thing.
_MARGIN = 1.25


class _Lattice(NamedTuple):
    """The square about one thing."""

    top: float
    left: float
    pitch: float
    across: int

    @classmethod
    def about(cls, place: tuple[slice, ...], count: int) -> "_Lattice":
        (top, bottom), (left, right) = ((each.start, each.stop) for each in place)
        side = _MARGIN * max(bottom - top, right - left, 3)
        return cls((top + bottom - side) / 2, (left + right - side) / 2, side / count, count)

    def sampled(self, layer: Pillow.Image) -> np.ndarray:
        """Average an image in each cell. Past its edge it is black."""
        box = (self.left, self.top, self.left + self.across * self.pitch, self.top + self.across * self.pitch)
        fine = layer.transform((3 * self.across,) * 2, Pillow.Transform.EXTENT, box, Pillow.Resampling.BILINEAR)
        return np.asarray(fine.reduce(3))

    def under(self, mask: np.ndarray) -> np.ndarray:
        """Mark the cells under a mask, however thin it is."""
        cover = self.sampled(Pillow.fromarray(mask * np.uint8(255)))
        return cover >= max(1, cover.max() / 2) if cover.any() else np.ones(cover.shape, bool)


@dataclass(frozen=True, eq=False)
class LabelledField(Field):
    """Keeps each thing's lattice and outline, and the masks of its cells that are worth scoring."""

    lattices: Sequence[_Lattice] = ()
    outlines: Sequence[np.ndarray] = ()
    masks: Sequence[np.ndarray] = ()

    def boxes(self, sets: Sets) -> np.ndarray:
        low = high = self.cells.position.round().astype(np.int64)
        places = ndimage.find_objects(self.owner + 1, len(self.cells))
        scale = np.divide(self.shape, self.owner.shape)
        if owning := [number for number, place in enumerate(places) if place]:
            edges = np.array([[(each.start, each.stop) for each in places[number]] for number in owning])
            low, high = low.copy(), high.copy()
            low[owning] = (edges[..., 0] * scale).round()
            high[owning] = (edges[..., 1] * scale).round() - 1
        return np.column_stack([sets.boxes(self.cells, low)[:, :2], sets.boxes(self.cells, high)[:, 2:]])


class _BoxWords(Computed):
    words, stand_ins = BOX_WORDS, {}

    def find(self, field: Field, kinds: Collection[str]) -> tuple[Field, list[Candidate]]:
        return field, []


class Labelled(Domain):
    """Its energies read a thing's colours, with some of what lies around it, at one size whatever its own."""

    kind, pictures, planes = "labelled", True, 4
    field_type: ClassVar[type[LabelledField]] = LabelledField

    #: The finder sees the picture at this longer side. A thing should be 5 to 80 pixels across at that.
    side: int = Option(default=192, ge=32, le=1024)
    #: The cells along a lattice.
    cells: int = Option(default=12, ge=6, le=32)
    #: Whether it is that of a taught primitive, which looks through its base's finder.
    taught: bool = False

    def outlines(self, picture: np.ndarray) -> list[np.ndarray]:
        """Return a mask for each thing that the finder sees. It stops at one more than a picture may hold."""
        labels = self.finder.outlines(picture)
        areas = np.bincount(labels.ravel())[1:]
        largest = np.argsort(-areas, kind="stable")[: MAX_THINGS + 1]
        return [labels == 1 + n for n in np.sort(largest) if areas[n] >= 9]

    def describer(self) -> Any:
        from zeroc.domains.boxes.describer import ObjectDescriber

        return ObjectDescriber

    def encode(self, image: Image, background: Background = None) -> Field:
        picture = shrink(image.array, FINE * self.side)
        return self.field_of(image, picture, self.outlines(picture))

    def field_of(self, image: Image, picture: np.ndarray, outlines: list[np.ndarray]) -> LabelledField:
        """Lay a lattice about each outline of ``picture``, which is the image scaled down."""
        count = self.cells
        owner = np.full(picture.shape[:2], -1, np.int32)
        source = Pillow.fromarray(picture)
        places = [ndimage.find_objects(each.astype(np.uint8))[0] for each in outlines]
        lattices = [_Lattice.about(place, count) for place in places]
        masks = [lattice.under(outline) for lattice, outline in zip(lattices, outlines, strict=True)]
        for number, (lattice, outline, mask) in enumerate(zip(lattices, outlines, masks, strict=True)):
            nearest = ndimage.distance_transform_edt(~mask, return_distances=False, return_indices=True)
            within = (np.argwhere(outline) + 0.5 - lattice[:2]) / lattice.pitch
            rows, columns = within.astype(int).clip(0, count - 1).T
            owner[outline] = (number * count + nearest[0][rows, columns]) * count + nearest[1][rows, columns]
        scale = max(image.array.shape[:2]) / max(owner.shape)
        spot = np.indices((count, count)).reshape(2, -1).T
        frames = np.reshape([each[:3] for each in lattices], (-1, 3)).repeat(count**2, 0)
        colours = np.reshape([each.sampled(source) for each in lattices], (-1, 3)) / 64 - 2
        planes = np.column_stack([colours, np.log(frames[:, 2] * count / max(owner.shape)) + 2]).astype(np.float32)
        spots = np.tile(spot, (len(lattices), 1))
        pitch = (scale * frames[:, 2]).astype(np.float32)
        position = (scale * frames[:, :2] + (spots + 0.5) * pitch[:, None] - 0.5).astype(np.float32)
        cells = Cells(planes, spots, np.arange(len(lattices)).repeat(count**2), position, pitch, 0 * pitch)
        typical = tuple(int(value) for value in np.median(picture[::4, ::4], (0, 1)))
        kept: dict[str, Any] = {"lattices": lattices, "outlines": outlines, "masks": [mask[None] for mask in masks]}
        refusal = f"it has more than {MAX_THINGS} things, which is the limit" * (len(outlines) > MAX_THINGS)
        return self.field_type(image.source, image.array, cells, owner, typical, False, refusal=refusal, **kept)

    def computed(self) -> Computed:
        return _BoxWords()
