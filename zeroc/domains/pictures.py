"""What the domains of pictures share: scaling, and putting cropped objects together as a field."""

from collections.abc import Callable, Iterable

import numpy as np
from PIL import Image as Pillow
from scipy import ndimage

from zeroc.core.cells import Cells
from zeroc.core.field import Field
from zeroc.core.media import NO_BACKGROUND, Background, Image


def resample(layer: np.ndarray, box: tuple[float, ...], shape: tuple[int, int]) -> np.ndarray:
    """Scale the (left, top, right, bottom) ``box`` of a layer to ``shape``, averaging what shrinks."""
    method = Pillow.Resampling.BOX if box[2] - box[0] >= 2 * shape[1] else Pillow.Resampling.BILINEAR
    return np.asarray(Pillow.fromarray(layer.astype(np.float32)).resize(shape[::-1], method, box))  # type: ignore[arg-type]


def shrink(picture: np.ndarray, side: int) -> np.ndarray:
    """Scale a picture down, if need be, until its longer side is ``side``."""
    factor = side / max(picture.shape[:2])
    if factor >= 1:
        return picture
    size = (max(1, round(picture.shape[1] * factor)), max(1, round(picture.shape[0] * factor)))
    return np.asarray(Pillow.fromarray(picture).resize(size, Pillow.Resampling.BOX))


def assemble(
    image: Image,
    labels: np.ndarray,
    kept: Iterable[int],
    cut: Callable[[tuple[slice, ...], np.ndarray], tuple[Cells, np.ndarray]],
    planes: int,
    background: tuple[int, ...],
) -> Field:
    """Make a field of the kept objects of ``labels``, which may be coarser than the picture.

    ``cut`` takes an object's place and mask, and returns its cells and the cell that owns each pixel.
    """
    scale = max(image.array.shape[:2]) / max(labels.shape)
    nothing, pairs = np.zeros(0, np.float32), np.zeros((0, 2), np.int64)
    tables = [Cells(np.zeros((0, planes), np.float32), pairs, pairs[:, 0], pairs.astype(np.float32), nothing, nothing)]
    owner, places = np.full(labels.shape, -1, np.int32), ndimage.find_objects(labels)
    for label in kept:
        place = places[label]
        mask = labels[place] == label + 1
        cells, own = cut(place, mask)
        owner[place][mask] = own[mask] + sum(map(len, tables))
        cells.position[:] = (cells.position + np.array([place[0].start, place[1].start]) + 0.5) * scale - 0.5
        cells.pitch[:] *= scale
        tables.append(cells)
    return Field(image.source, image.array, Cells.join(tables), owner, background)


def as_colour(background: Background) -> tuple[int, ...] | None:
    """Read a single number as a grey."""
    assert background != NO_BACKGROUND
    return (background,) * 3 if isinstance(background, int) else background


def scaled_mask(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Scale a mask. One that is not empty keeps a pixel at least."""
    cover = resample(mask, (0, 0, *mask.shape[::-1]), (shape[0], shape[1]))
    return (cover >= min(0.5, cover.max())) & (cover > 0)
