"""Pictures that look like CLEVR's.

Light that a diffuse bounce would bring is added from the normals. The bare table is smooth, so it is traced coarsely
and each object finely.
"""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from zeroc.core.settings import Span
from zeroc.data.camera import Camera
from zeroc.data.clevr.shapes import colour_of, shapes_of
from zeroc.data.renderer import Crop, Lamp, Tracer, pooled, quantised
from zeroc.domains.clevr.world import CAMERA, FIELD_OF_VIEW, Thing
from zeroc.domains.pictures import resample

#: CLEVR's lamps: the position, the power, and the blur of its shadow in the coarse pass. The first is the sun.
_LAMPS = (
    ((29.0, -16.5, 64.5), (4500.0, 4500.0, 4500.0), 2.6),
    ((6.45, -2.91, 4.26), (27.0, 24.5, 20.5), 0.6),
    ((-4.67, -4.01, 3.01), (5.5, 6.2, 7.8), 0.6),
    ((-1.17, 2.65, 5.82), (7.0, 7.0, 7.0), 0.8),
)
#: The height and width of the coarse pass.
_COARSE = (80, 120)
#: As in CLEVR, every object shows at least this share of the picture.
_LEAST_VISIBLE = 200 / (480 * 320)


class Studio(NamedTuple):
    """The picture's width; how far the camera and the lamps move; and the ranges of their power and of metal's blur."""

    width: int
    camera_jitter: float
    lamp_jitter: float
    power: Span
    roughness: Span


def _tracer(things: Sequence[Thing], studio: Studio, rng: np.random.Generator) -> Tracer:
    shapes = shapes_of(things, studio.roughness, rng)
    eye = CAMERA + rng.uniform(-1, 1, 3) * studio.camera_jitter
    camera = Camera(eye, np.zeros(3), np.array([0, 0, 1]), np.tan(np.radians(FIELD_OF_VIEW / 2)))
    lamps = []
    for position, power, _ in _LAMPS:
        moved = position + rng.uniform(-1, 1, 3) * studio.lamp_jitter
        lamps.append(Lamp(moved, np.array(power) * rng.uniform(*studio.power)))
    return Tracer(shapes, lamps, camera)


def _table(tracer: Tracer, hidden: np.ndarray, size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Light the bare table. A point lamp's shadow is hard, so it is blurred; and pools of light vary the whole."""
    bare = ~hidden[..., None]
    light = np.zeros((*_COARSE, 3), np.float32)
    for lit, (*_, softness) in zip(tracer.light(_COARSE), _LAMPS, strict=True):
        blur = softness * rng.uniform(0.7, 1.4)
        spread = ndimage.gaussian_filter(np.dstack([lit, bare]) * bare, (blur, blur, 0), truncate=8)
        light += spread[..., :3] / spread[..., 3:].clip(1e-12)
    y, x = np.indices(_COARSE) / np.array(_COARSE)[:, None, None]
    for _ in range(2):
        distance = np.hypot((y - rng.uniform(0.3, 0.7)) / rng.uniform(0.25, 0.6), (x - rng.random()) / 0.8)
        gain = rng.uniform(0, 0.25)
        pool = ((1 - distance) / rng.uniform(0.1, 0.6)).clip(0, 1)
        light *= 0.95 + gain * pool[..., None]
    return np.dstack([resample(each, (0, 0, *_COARSE[::-1]), size) for each in light.transpose(2, 0, 1)])


def _finish(thing: Thing, normal: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return what the tracing leaves out: the table's light and a sheen on rubber, and a lathe's marks on metal."""
    colour, up = colour_of(thing), normal[..., 2:]
    if thing["material"] != "metal":
        aslant = (1 - normal @ (CAMERA / np.linalg.norm(CAMERA))).clip(0, 1)[..., None]
        sheen = rng.uniform(0, 0.05) * aslant**2 * (colour + rng.uniform(0.1, 1))
        return colour * rng.uniform(0.03, 0.09) * (1 - up) + sheen
    top = mask & (up[..., 0] > 0.98)
    if thing["shape"] == "sphere" or not top.any():
        return colour * rng.uniform(0, 0.015) * (1.2 - up)
    y, x = np.indices(mask.shape) - np.argwhere(top).mean(0)[:, None, None]
    turn = np.arctan2(2.5 * y, x)[..., None] - rng.uniform(0, 7, 3)
    rays = np.exp(rng.uniform(4, 25, 3) * (np.cos(2 * turn) - 1)) @ (rng.uniform(0, 0.7, 3) ** 5)
    return (top * rays)[..., None] * (colour + 0.1)


def _developed(light: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Soften the pixels' edges, add grain, and half the time save it as a JPEG."""
    blur = rng.uniform(0.4, 0.65) if rng.random() < 0.88 else rng.uniform(0.65, 1.2)
    soft = ndimage.gaussian_filter(light, (blur, blur, 0), radius=(2, 2, 0))
    grain = rng.uniform(0, 1) * rng.standard_normal((*light.shape[:2], 1), np.float32)
    picture = quantised(255 * soft.clip(0, 1) ** (1 / 2.2) + grain)
    if rng.random() < 0.5:
        return picture
    saved = io.BytesIO()
    Image.fromarray(picture).save(saved, "JPEG", quality=int(rng.integers(75, 98)))
    return np.array(Image.open(saved))


def _box_of(mask: np.ndarray) -> Crop:
    return ndimage.find_objects(mask.astype(np.uint8))[0]


def _object(
    tracer: Tracer, number: int, thing: Thing, size: tuple[int, int], coarse: np.ndarray, rng: np.random.Generator
) -> tuple[tuple[slice, ...], np.ndarray] | None:
    """Return an object's box, and there its light and its cover as four channels. A small one is traced finer."""
    rays = 2 if thing["size"] == "small" else 1
    fine, scale = (rays * size[0], rays * size[1]), size[1] / _COARSE[1]
    loose = []
    for span, most in zip(_box_of(coarse), size, strict=True):
        start, stop = int((span.start - 1) * scale), int((span.stop + 1) * scale)
        loose.append(slice(rays * max(0, start), rays * min(most, stop)))
    masks, normals = tracer.masks(fine, loose)
    if not masks[number].any():
        return None
    # The tight box is widened to whole pixels.
    within = tuple(slice(span.start // rays * rays, -(-span.stop // rays) * rays) for span in _box_of(masks[number]))
    crop = [slice(far.start + near.start, far.start + near.stop) for far, near in zip(loose, within, strict=True)]
    mask = masks[number][within]
    light = tracer.light(fine, crop, bounces=2 if thing["material"] == "metal" else 0).sum(0)
    light = light.clip(0, rays * rng.uniform(0.8, 2)) + _finish(thing, normals[within], mask, rng)
    layers = np.dstack([light * rng.uniform(0.85, 1.15), mask]) * mask[..., None]
    return tuple(slice(span.start // rays, span.stop // rays) for span in crop), pooled(layers, rays)


def rendered(things: Sequence[Thing], studio: Studio, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray] | None:
    """Return a picture of some objects, and their (objects, height, width) masks; or None if one is hidden."""
    tracer, size = _tracer(things, studio, rng), (studio.width * 2 // 3, studio.width)
    coarse = tracer.masks(_COARSE)[0][: len(things)]
    if coarse.mean((1, 2)).min() < _LEAST_VISIBLE:
        return None
    table = _table(tracer, coarse.max(0), size, rng)
    cover = np.zeros((len(things), *size), np.float32)
    light, glow = np.zeros_like(table), np.zeros_like(table)
    for number, thing in enumerate(things):
        found = _object(tracer, number, thing, size, coarse[number], rng)
        if found is None:
            return None
        box, layers = found
        light[box] += layers[..., :3]
        cover[number][box] = layers[..., 3]
        # The table is a little glossy, so it shows a tinge of each object below it.
        tinge = layers[..., :3].sum((0, 1)) / layers[..., 3].sum() - table[box][-1].mean(0)
        top = (box[0].start + 3 * box[0].stop) // 4
        glow[top : top + len(layers) * 3 // 4, box[1]] += rng.uniform(0, 0.07) * tinge
    table += ndimage.uniform_filter(glow, (studio.width // 20, studio.width // 30, 1))
    whole = cover.sum(0)[..., None]
    masks = (cover.argmax(0) == np.arange(len(things))[:, None, None]) & (whole[..., 0] >= 0.5)
    picture = _developed(light / whole.clip(1) + table * (1 - whole).clip(0), rng)
    return (picture, masks) if masks.any((1, 2)).all() else None
