"""What a picture's rows and columns tell at a glance: its noise, the width of its pen, and whether the ink is light."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

#: The rows, and the columns, that are looked along.
_LINES = 96
#: An edge is a change of this many levels, and of this share of the sharpest.
_FAINTEST, _SHARE = 10, 0.25
#: A picture is salted if this share of its pixels stand alone, by so many levels.
_SALTED, _ALONE = 0.005, 80
#: Noise up to this many levels is left as it is.
_QUIET = 4


class Pen(NamedTuple):
    """The width in pixels of the finer strokes, and whether they are lighter than what lies round them."""

    width: float
    light: bool


def _lines(picture: np.ndarray) -> list[np.ndarray]:
    """Return some rows and some columns, in grey."""
    views = (view[:: max(1, len(view) // _LINES)] for view in (picture, picture.swapaxes(0, 1)))
    return [(view[..., 0].astype(np.float32) + view[..., 1] + view[..., 2]) / 3 for view in views]


def noise_of(picture: np.ndarray) -> float:
    """Estimate the deviation of the noise, in levels."""
    steps = np.concatenate([np.diff(lines).ravel() for lines in _lines(picture)] + [np.zeros(1)])
    return 1.05 * float(np.median(np.abs(steps)))


def pen_of(picture: np.ndarray) -> Pen:
    """Measure the stretches between a fall and the next rise, and the reverse. With none, the pen is endless."""
    slopes = [np.pad(lines[:, 2:] - lines[:, :-2], ((0, 0), (1, 1))) for lines in _lines(picture)]
    slope = np.concatenate([each.ravel() for each in slopes] + [np.zeros(1)])
    line = np.concatenate([np.indices(each.shape)[0].ravel() + 2**20 * n for n, each in enumerate(slopes)])
    size = np.abs(slope)
    steep = size[size > _FAINTEST + 7 * np.median(size)]
    if not len(steep):
        return Pen(np.inf, False)
    sign = np.sign(slope) * (size >= max(steep.min(), _SHARE * np.quantile(steep, 0.95)))
    starts = np.flatnonzero(np.diff(sign)) + 1
    rise = np.add.reduceat(slope, starts)
    middle = np.add.reduceat(slope * np.arange(len(slope)), starts)
    edge = sign[starts] != 0
    starts, rise, middle = starts[edge], rise[edge], middle[edge] / rise[edge]
    paired = (rise[1:] * rise[:-1] < 0) & (np.diff(line[starts]) == 0)
    if not paired.any():
        return Pen(np.inf, False)
    widths, light = np.diff(middle)[paired], rise[:-1][paired] > 0
    contrast = np.minimum(np.abs(rise[1:]), np.abs(rise[:-1]))[paired]
    # The gaps between strokes are stretches too, but wider.
    weight = contrast**2 / widths
    is_light = bool(weight[light].sum() > weight[~light].sum())
    return Pen(float(np.quantile(widths[light == is_light], 0.3)), is_light)


def _is_salted(picture: np.ndarray) -> bool:
    grey = picture[max(0, len(picture) // 2 - _LINES) :][: 2 * _LINES, :, 1].astype(np.int16)
    if min(grey.shape) < 32:
        return False
    height, width = grey.shape
    ring = [grey[y : height - 2 + y, x : width - 2 + x] for y, x in np.ndindex(3, 3) if (y, x) != (1, 1)]
    beyond = np.maximum(grey[1:-1, 1:-1] - np.max(ring, 0), np.min(ring, 0) - grey[1:-1, 1:-1])
    return bool((beyond > _ALONE).mean() > _SALTED)


def desalted(picture: np.ndarray) -> np.ndarray:
    """Take out salt and pepper, if there is any.

    Each pixel becomes the median of seven in a line, in the direction where that is least like paper. Hairlines stay.
    """
    if not _is_salted(picture):
        return picture
    height, width = picture.shape[:2]
    padded = np.pad(picture, ((3, 3), (3, 3), (0, 0)), "reflect")
    pick = np.minimum if np.median(picture[::4, ::4]) > 100 else np.maximum
    found = None
    for way in np.exp(1j * np.pi * np.arange(8) / 8):
        steps = np.arange(-3, 4) * way / max(abs(way.real), abs(way.imag))
        rank = [padded[3 + round(step.imag) :, 3 + round(step.real) :][:height, :width] for step in steps]
        for last in range(6, 2, -1):
            for n in range(last):
                rank[n], rank[n + 1] = np.minimum(rank[n], rank[n + 1]), np.maximum(rank[n], rank[n + 1])
        found = rank[3] if found is None else pick(found, rank[3])
    return np.asarray(found)


def smoothed(picture: np.ndarray) -> np.ndarray:
    """Blur a noisy picture a little. A quiet one is returned as it is."""
    if noise_of(picture) > _QUIET:
        picture = np.asarray(Image.fromarray(picture).filter(ImageFilter.GaussianBlur(0.9)))
    return picture
