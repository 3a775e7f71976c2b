"""Augmentation: a fresh look at a rendered picture each time that it is trained on."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from zeroc.data.examples import Example
from zeroc.data.geometry import box_of
from zeroc.energy.cells import Cells
from zeroc.energy.drawings import ink_of, inked_cells, spread_on_cells
from zeroc.energy.framing import TILE
from zeroc.energy.manifest import Framing
from zeroc.energy.pictures import crop, foreground, resample, shrink
from zeroc.energy.tiles import fitted, tile_cells

#: The side, in tiles, of the patches that a scene's model trains on.
_PATCH = 18
#: The pixels that a whole figure would span in a generated drawing.
_DRAWN_FIGURE = 90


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


def regraded(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Vary a scene's exposure, tint, sharpness and noise a little. Hue carries meaning, so it stays."""
    image = picture.astype(np.float32)
    blurred = image.copy()
    blurred[1:-1, 1:-1] = (image[:-2, 1:-1] + image[2:, 1:-1] + image[1:-1, :-2] + image[1:-1, 2:]) / 4
    image += np.float32(rng.uniform(-0.3, 0.7)) * (blurred - image)
    grey = image @ np.full((3, 1), 1 / 3, np.float32)
    image = (grey + np.float32(rng.uniform(0.85, 1.15)) * (image - grey) - 110) * np.float32(
        rng.uniform(0.85, 1.2)
    ) + 110
    image *= (rng.uniform(0.88, 1.15) * rng.uniform(0.97, 1.03, 3)).astype(np.float32)
    return (image + np.float32(rng.uniform(0, 6)) * (rng.random(image.shape, np.float32) - 0.5)).clip(0, 255)


def tile_masks(masks: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Give each tile of a picture of ``shape`` to the mask that covers most of it, if objects cover 40% of it."""
    box = (0, 0, masks.shape[2], masks.shape[1])
    cover = np.array([resample(mask, box, (shape[0] // TILE, shape[1] // TILE)) for mask in masks])
    own = (cover == cover.max(0)) & (cover > 0) & (cover.sum(0) >= 0.4)
    return own | ((cover == cover.max((1, 2), keepdims=True)) & (cover > 0))


def scene_view(
    picture: np.ndarray, masks: np.ndarray, framing: Framing, rng: np.random.Generator
) -> tuple[Cells, list[np.ndarray]]:
    """Cut a patch from a scene, usually around an object. Most of a whole scene is bare table."""
    assert framing.side is not None
    small = fitted(picture, framing.side)
    size, zoom = np.minimum(small.shape[:2], _PATCH * TILE), len(picture) / len(small)
    centre = (
        np.argwhere(masks[rng.integers(len(masks))]).mean(0) / zoom
        if rng.random() < 0.85
        else rng.integers(small.shape[:2])
    )
    corner = np.clip(centre + rng.uniform(-0.25, 0.25, 2) * size - size / 2, 0, small.shape[:2] - size).astype(int)
    patch = small[corner[0] : corner[0] + size[0], corner[1] : corner[1] + size[1]]
    (top, left), (bottom, right) = (zoom * np.array([corner, corner + size])).round().astype(int)
    masks = masks[:, top:bottom, left:right]
    if rng.random() < 0.5:
        patch, masks = patch[:, ::-1], masks[:, :, ::-1]
    return tile_cells(regraded(patch, rng)), list(tile_masks(masks, patch.shape).reshape(len(masks), -1))


def retouched(picture: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give a rendered scene clean edges, other shadows and other shading.

    Otherwise shape is read off the renderer's grain and shadows, which real pictures do not share.
    """
    solid = masks.max(0)
    clean = np.asarray(Image.fromarray(picture).filter(ImageFilter.MedianFilter(3)), np.float32)
    image = np.where(ndimage.binary_erosion(solid)[..., None], picture if rng.random() < 0.7 else clean, clean)
    bare = ~ndimage.binary_dilation(solid, iterations=2)[..., None]
    spread = ndimage.uniform_filter(np.dstack([clean, bare]) * bare, (9, 9, 1))
    table = np.where(spread[..., 3:] > 0.02, spread[..., :3] / spread[..., 3:].clip(0.02), clean) * rng.uniform(
        0.95, 1.2
    )
    y, x = np.ogrid[: len(solid), : solid.shape[1]]
    for mask in masks:
        top, left, bottom, right = box_of(np.argwhere(mask))
        width = right - left + 1
        for _ in range(2):
            row, column = bottom - width * rng.uniform(0.05, 0.3), (left + right) / 2 + width * rng.uniform(-0.35, 0.15)
            distance = np.hypot((y - row) / 0.3, (x - column) / 0.55) / width / rng.uniform(0.7, 1.3)
            table *= 1 - rng.uniform(0, 0.28) * ((1.15 - distance) / rng.uniform(0.15, 0.6)).clip(0, 1)[..., None]
        own = image[mask]
        image[mask] = rng.uniform(0.95, 1.25) * (own.mean(0) + rng.uniform(0.8, 1.5) * (own - own.mean(0)))
    inner = ndimage.gaussian_filter(np.dstack([image, solid]) * solid[..., None], (0.45, 0.45, 0))
    return (inner[..., :3] + (1 - inner[..., 3:]) * table).clip(0, 255).astype(np.uint8)


def inked(example: Example) -> Example:
    """Replace a drawing by its ink, cropped and without dust. That costs more than a look, so it is done once."""
    ink = ink_of(example.image)
    labels = ndimage.label(ink > 0.5, np.ones((3, 3)))[0]
    found = (labels > 0) & (np.bincount(labels.ravel())[labels] >= 6)
    found = found if found.any() else ink == ink.max()
    (place,) = ndimage.find_objects(found.astype(np.uint8))
    ink = np.maximum(ink * ndimage.binary_dilation(found), 0.5 * found)[place]
    return Example(ink.astype(np.float16), [replace(part, mask=part.mask[place].copy()) for part in example.parts])


def drawing_view(
    ink: np.ndarray, masks: np.ndarray, framing: Framing, rng: np.random.Generator
) -> tuple[Cells, list[np.ndarray]]:
    """Frame all the figures of a drawing as one object, as ``view`` does. A part owns the cells beside its ink."""
    down, across = rng.choice([-1, 1], 2)
    ink, masks = ink[::down, ::across].astype(np.float32), masks[:, ::down, ::across]
    pitch = _DRAWN_FIGURE / framing.extent * 2 ** rng.uniform(-0.2, 0.2)
    cells, layers = inked_cells(ink, pitch), [spread_on_cells(layer, pitch) for layer in (ink > 0.3, *masks)]
    whole, *near = ndimage.gaussian_filter(np.array(layers), (0, 0.6, 0.6), mode="constant")[:, *cells.lattice.T]
    return cells, [(own >= 0.4 * whole) & (own > 0) for own in near]
