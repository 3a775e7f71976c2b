"""Paints and patterns. A surface gives a colour from 0 to 1 to each complex point of a plane."""

import colorsys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

_SIDE = 128
_Y, _X = np.mgrid[:_SIDE, :_SIDE].astype(np.float32) / _SIDE
_FREQUENCY = np.hypot(*np.ix_(fft.fftfreq(_SIDE, 1 / _SIDE), fft.rfftfreq(_SIDE, 1 / _SIDE))).astype(np.float32)
Pattern = Callable[[np.random.Generator], np.ndarray]


def _clouds(rng: np.random.Generator, grain: tuple[float, float] = (2, 30)) -> np.ndarray:
    """Return noise that tiles, with a spread of 1."""
    weight = (1 + (_FREQUENCY / np.exp(rng.uniform(*np.log(grain)))) ** 2) ** -np.float32(rng.uniform(0.8, 2.5))
    noise = fft.irfft2(weight * rng.standard_normal((*weight.shape, 2), np.float32).view(np.complex64)[..., 0])
    return (noise - noise.mean()) / noise.std()


def _mottled(rng: np.random.Generator) -> np.ndarray:
    noise = _clouds(rng)
    return np.abs(noise) / 2 if rng.random() < 0.35 else 0.5 + noise * rng.choice([0.25, 0.25, 1.5])


def _veined(rng: np.random.Generator) -> np.ndarray:
    """Marble or wood: bands that wander."""
    bands = (rng.integers(2, 22) * _X + rng.uniform(0, 0.9) ** 2 * _clouds(rng, (1.5, 6))) % 1
    return (np.abs(2 * bands - 1) if rng.random() < 0.7 else bands) ** rng.uniform(0.4, 2.5)


def _chequered(rng: np.random.Generator) -> np.ndarray:
    count = rng.choice([4, 8, 16])
    return (np.floor(count * _X) + np.floor(count * _Y) * (rng.random() < 0.8)) % 2


def _tiled(rng: np.random.Generator) -> np.ndarray:
    """Tiles, bricks or planks, with seams."""
    rows, long = rng.choice([4, 8, 16]), rng.choice([1, 1, 2, 4])
    y = rows * _Y
    x = rows * _X / long + 0.5 * (long > 1) * np.floor(y)
    shades = 1 - rng.uniform(0, 0.6) * rng.random((rows, rows // long))
    seam = np.minimum(y % 1, x % 1 * long) < rng.choice([1, 1, 2]) * rows / _SIDE
    return np.where(seam, 0, shades[y.astype(int), x.astype(int) % (rows // long)] + 0.06 * _clouds(rng))


def _pebbled(rng: np.random.Generator) -> np.ndarray:
    empty = rng.random((_SIDE, _SIDE)) > np.exp(rng.uniform(-5.5, -2))
    empty[0, 0] = False
    apart, nearest = ndimage.distance_transform_edt(empty, return_indices=True)
    return rng.random(empty.shape)[tuple(nearest)] * (1 - rng.uniform(0, 0.3) * apart / apart.mean())


_PATTERNS: tuple[Pattern, ...] = (_mottled, _mottled, _veined, _veined, _chequered, _tiled, _pebbled)


class Surface(NamedTuple):
    """Two colours, and a pattern that blends them."""

    colour: np.ndarray
    other: np.ndarray | None = None
    pattern: np.ndarray | None = None
    #: Takes a point to the pattern's pixels.
    scale: complex = 1

    def at(self, points: np.ndarray) -> np.ndarray:
        """Return the (points, 3) colours."""
        if self.pattern is None or self.other is None:
            return np.broadcast_to(self.colour, (len(points), 3))
        place = points * self.scale
        share = self.pattern[tuple(np.floor(each).astype(int) % _SIDE for each in (place.imag, place.real))]
        return self.other + share.clip(0, 1)[:, None] * (self.colour - self.other)


def _hsv(hue: float, saturation: float, value: float) -> np.ndarray:
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value), np.float32)


def _scale(rng: np.random.Generator, low: float, high: float) -> complex:
    return complex(np.exp(rng.uniform(np.log(low), np.log(high)) + 1j * rng.uniform(0, 7) * (rng.random() < 0.7)))


def paint(rng: np.random.Generator, dull: float) -> Surface:
    """Choose what a body is made of: a colour, or with the chance ``dull`` a grey or a wood."""
    if rng.random() >= dull:
        return Surface(_hsv(rng.random(), 1 - 0.7 * rng.random() ** 2, rng.uniform(0.5, 1)))
    if rng.random() < 0.55:
        return Surface(_hsv(rng.random(), rng.uniform(0, 0.1), rng.uniform(0.15, 1)))
    wood = _hsv(rng.uniform(0.05, 0.11), rng.uniform(0.35, 0.75), rng.uniform(0.45, 0.9))
    return Surface(wood, wood * rng.uniform(0.55, 0.9), _veined(rng), _scale(rng, 1.5, 6))


def ground(rng: np.random.Generator, textured: float) -> Surface:
    """Choose a floor, a wall or a backdrop, which has a pattern with the chance ``textured``."""
    hue = rng.random() if rng.random() < 0.7 else rng.uniform(0.04, 0.15)
    colour = _hsv(hue, rng.uniform(0, rng.choice([0.05, 0.3, 0.3, 0.75])), rng.uniform(0.2, 1))
    if rng.random() >= textured:
        return Surface(colour)
    other = _hsv(hue + rng.normal(0, 0.2), rng.uniform(0, 0.5), rng.uniform(0.05, 1))
    other = other if rng.random() < 0.5 else colour * rng.uniform(0.05, 0.85)
    return Surface(colour, other, _PATTERNS[rng.integers(len(_PATTERNS))](rng), _scale(rng, 0.7, 3.5))
