"""Augmentation: a fresh look at a rendered picture each time that it is trained on."""

import io

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from zeroc.energy.cells import Cells
from zeroc.energy.manifest import Framing
from zeroc.energy.pictures import crop, foreground, resample, shrink


def _degraded(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Swap the channels, and sometimes lighten the backdrop, blur, compress or add noise."""
    if rng.random() < 0.15:
        solid = ndimage.gaussian_filter((picture.max(-1) > 8).astype(np.float32), 0.45)[..., None]
        picture = (solid * picture + (1 - solid) * rng.uniform(0, 255, 3).clip(rng.uniform(0, 255))).astype(np.uint8)
    image = Image.fromarray(picture[..., rng.permutation(3)])
    if rng.random() < 0.15:
        image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 0.9)))
    if rng.random() < 0.2:
        packed = io.BytesIO()
        image.save(packed, "JPEG", quality=int(rng.integers(70, 96)))
        image = Image.open(packed)
    noise = rng.uniform(0, 7) if rng.random() < 0.2 else 0
    return (np.asarray(image, np.float32) + noise * rng.standard_normal(picture.shape, np.float32)).clip(0, 255)


def view(
    picture: np.ndarray, masks: np.ndarray, framing: Framing, rng: np.random.Generator
) -> tuple[Cells, list[np.ndarray]]:
    """Frame all the figures of a picture as one object, at a random scale; carry the masks along.

    Taking them together gives the networks objects as crowded as the concepts that they never see.
    """
    if rng.random() < 0.5:
        picture, masks = picture[:, ::-1], masks[:, :, ::-1]
    side = framing.side or (int(rng.integers(18, 48)) if rng.random() < 0.15 else len(picture))
    small = shrink(np.ascontiguousarray(picture), side)
    small = small.astype(np.float32) if framing.side else _degraded(small, rng)
    found = foreground(small)[0]
    labels = ndimage.label(found, np.ones((3, 3)))[0]
    found &= np.bincount(labels.ravel())[labels] >= (1 if framing.side else 8)
    if not found.any():
        found[0, 0] = True
    (place,) = ndimage.find_objects(found.astype(np.uint8))
    area = framing.area * np.clip(len(masks) / 4, 0.7, 1) * 2 ** rng.uniform(-0.8, 0.1)
    pitch = 1.0 if framing.side else float(np.sqrt(found.sum() / area))
    cells = crop(small[place], found[place], pitch)[0]

    shape, zoom = cells.lattice.max(0) + 1, len(picture) / len(small)
    corner = np.array([place[1].start, place[0].start])
    box = tuple(zoom * np.concatenate([corner, corner + pitch * shape[::-1]]))
    padded = np.pad(masks, [(0, 0), *[(0, int(zoom * pitch) + 2)] * 2])
    cover = np.array([resample(mask, box, tuple(shape))[tuple(cells.lattice.T)] for mask in padded]).reshape(
        -1, len(cells)
    )
    # A cell on the rim is only partly covered, so a part is judged against the cell's own coverage.
    return cells, list(cover >= 0.5 * np.clip(cover.sum(0), 0.2, cells.planes[:, 0].clip(min=0.2)))
