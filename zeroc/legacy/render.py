"""The domain of solid figures before a plain background."""

import io
from typing import Any

import numpy as np
from PIL import Image as Pillow
from PIL import ImageFilter
from pydantic import PositiveInt
from scipy import ndimage

from zeroc.core.cells import Cells
from zeroc.core.errors import InputError
from zeroc.core.field import Field
from zeroc.core.media import Background, Image
from zeroc.domains.foreground import foreground, plain_objects
from zeroc.domains.lines.words import WORDS
from zeroc.domains.pictures import as_colour, assemble, resample, shrink
from zeroc.legacy.views import Viewed

MAX_OBJECTS = 200
_WORKING_SIDE = 1024


def _degraded(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Swap the channels, and sometimes lighten the backdrop, blur, compress or add noise."""
    if rng.random() < 0.15:
        solid = ndimage.gaussian_filter((picture.max(-1) > 8).astype(np.float32), 0.45)[..., None]
        picture = (solid * picture + (1 - solid) * rng.uniform(0, 255, 3).clip(rng.uniform(0, 255))).astype(np.uint8)
    image = Pillow.fromarray(picture[..., rng.permutation(3)])
    if rng.random() < 0.15:
        image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 0.9)))
    if rng.random() < 0.2:
        packed = io.BytesIO()
        image.save(packed, "JPEG", quality=int(rng.integers(70, 96)))
        image = Pillow.open(packed)
    noise = rng.uniform(0, 7) if rng.random() < 0.2 else 0
    return (np.asarray(image, np.float32) + noise * rng.standard_normal(picture.shape, np.float32)).clip(0, 255)


def crop(picture: np.ndarray, mask: np.ndarray, pitch: float) -> tuple[Cells, np.ndarray]:
    """Resample one object to cells of side ``pitch``; also return the cell that owns each pixel.

    The planes are coverage, brightness relative to the object's own, and hue relative to the
    object's own, so neither its colour nor the background's matters.
    """
    shape = (int(np.ceil(mask.shape[0] / pitch)), int(np.ceil(mask.shape[1] / pitch)))
    margin = [(0, int(np.ceil(n * pitch)) - m + 1) for n, m in zip(shape, mask.shape, strict=True)]
    layers = np.pad(np.dstack([mask, picture * mask[..., None]]), [*margin, (0, 0)])
    box = (0, 0, shape[1] * pitch, shape[0] * pitch)
    coarse = np.stack([resample(layers[..., layer], box, shape) for layer in range(4)], -1)
    keep = coarse[..., 0] >= min(0.4, coarse[..., 0].max())
    lattice, coverage = np.argwhere(keep), coarse[keep][:, :1]
    colour = coarse[keep][:, 1:] / coverage
    brightness = colour.sum(1, keepdims=True)
    relative = np.minimum(brightness / (np.quantile(brightness, 0.9) + 1), 1.5)
    hue = (colour[:, :2] - colour[:, 2:]) / (brightness + 30)
    planes = np.concatenate(
        [coverage, 3 * relative - 2, 3 * np.sqrt(relative) - 2, 2 * (hue - np.median(hue, 0)) * relative], 1
    )
    number = np.cumsum(keep).reshape(shape) - 1
    nearest = number[tuple(ndimage.distance_transform_edt(~keep, return_distances=False, return_indices=True))]
    rows, columns = (
        ((np.arange(n) + 0.5) / pitch).astype(int).clip(max=m - 1) for n, m in zip(mask.shape, shape, strict=True)
    )
    zeros = np.zeros(len(lattice), np.float32)
    position = ((lattice + 0.5) * pitch - 0.5).astype(np.float32)
    cells = Cells(
        planes.astype(np.float32), lattice, zeros.astype(np.int64), position, zeros + np.float32(pitch), zeros
    )
    return cells, np.where(mask, nearest[np.ix_(rows, columns)], -1)


class Rendered(Viewed):
    """Estimates the background, splits the rest into objects, and crops and scales each."""

    kind, words, planes = "render", WORDS, 5

    #: Each object is cropped and scaled to about this many cells.
    area: PositiveInt = 320
    #: If set, nothing is cropped, and the whole picture is scaled to this longer side.
    side: PositiveInt | None = None

    def encode(self, image: Image, background: Background = None) -> Field:
        """An object is an 8-connected region of foreground; specks are dropped."""
        small = shrink(image.array, self.side or _WORKING_SIDE).astype(np.float32)
        found, backdrop = foreground(small, as_colour(background))
        labels, kept = plain_objects(found, 4 if self.side else 10)
        if len(kept) > MAX_OBJECTS:
            raise InputError(f"{len(kept)} objects, over the limit of {MAX_OBJECTS}; the background must be plain")

        def cut(place: tuple[slice, ...], mask: np.ndarray) -> tuple[Cells, np.ndarray]:
            return crop(small[place], mask, 1.0 if self.side else float(np.sqrt(mask.sum() / self.area)))

        colour = tuple(int(value) for value in np.reshape(backdrop, (-1, 3)).mean(0).round().clip(0, 255))
        field = assemble(image, labels, kept, cut, self.planes, colour)
        plain = (np.abs(small - backdrop)[::4, ::4].max(2) < 24).mean()
        return field.doubted(f"only {plain:.0%} of it is a plain background") if plain < 0.5 else field

    def view(self, image: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> tuple[Cells, list[np.ndarray]]:
        """Take all the figures of a picture as one object, at a random scale; carry the masks along.

        Taking them together gives the networks objects as crowded as the concepts that they never see.
        """
        if rng.random() < 0.5:
            image, masks = image[:, ::-1], masks[:, :, ::-1]
        side = self.side or (int(rng.integers(18, 48)) if rng.random() < 0.15 else len(image))
        small = shrink(np.ascontiguousarray(image), side)
        small = small.astype(np.float32) if self.side else _degraded(small, rng)
        found = foreground(small)[0]
        labels = ndimage.label(found, np.ones((3, 3)))[0]
        found &= np.bincount(labels.ravel())[labels] >= (1 if self.side else 8)
        if not found.any():
            found[0, 0] = True
        (place,) = ndimage.find_objects(found.astype(np.uint8))
        area = self.area * np.clip(len(masks) / 4, 0.7, 1) * 2 ** rng.uniform(-0.8, 0.1)
        pitch = 1.0 if self.side else float(np.sqrt(found.sum() / area))
        cells = crop(small[place], found[place], pitch)[0]

        shape, zoom = cells.lattice.max(0) + 1, len(image) / len(small)
        corner = np.array([place[1].start, place[0].start])
        box = tuple(zoom * np.concatenate([corner, corner + pitch * shape[::-1]]))
        padded = np.pad(masks, [(0, 0), *[(0, int(zoom * pitch) + 2)] * 2])
        cover = np.array([resample(mask, box, tuple(shape))[tuple(cells.lattice.T)] for mask in padded]).reshape(
            -1, len(cells)
        )
        # A cell on the rim is only partly covered, so a part is judged against the cell's own coverage.
        return cells, list(cover >= 0.5 * np.clip(cover.sum(0), 0.2, cells.planes[:, 0].clip(min=0.2)))

    def describer(self) -> Any:
        from zeroc.domains.lines.describer import LineDescriber

        return LineDescriber
