"""Colour words, computed from the pixels at the middle of a box."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from zeroc.core.cells import Sets
from zeroc.core.functions import logits_of
from zeroc.core.scene import Scene
from zeroc.core.tables import Arguments
from zeroc.domains.boxes.words import COLOURS

#: The hue, in degrees, at which each colour ends.
_HUES = {14: "red", 42: "orange", 70: "yellow", 170: "green", 258: "blue", 305: "purple", 342: "pink", 361: "red"}
_SIDE = 24
_WEIGHT = np.exp(-0.5 * (np.hypot(*np.meshgrid(*[np.linspace(-1, 1, _SIDE)] * 2)) / 0.45) ** 2).ravel()


def named(pixels: np.ndarray) -> np.ndarray:
    """Give each of (height, width, 3) pixels its place in ``COLOURS``."""
    hue, saturation, value = np.asarray(Image.fromarray(pixels).convert("HSV")).reshape(-1, 3).T / 255
    names = np.array(list(_HUES.values()))[np.searchsorted(list(_HUES), 360 * hue)]
    warm = (names == "orange") | (names == "red") & (saturation < 0.6) & (hue < 0.5)
    names = np.where(warm & ((value < 0.62) | (saturation < 0.45)), "brown", names)
    names = np.where((names == "red") & (saturation < 0.5) & (value > 0.7), "pink", names)
    names = np.where(saturation < 0.2, np.where(value > 0.72, "white", "gray"), names)
    names = np.where(value < 0.17 + 0.1 * (saturation < 0.35), "black", names)
    return (names[:, None] == np.array(COLOURS)).argmax(1)


def shares(scene: Scene, sets: Sets) -> np.ndarray:
    """Return (operands, colours): each one's share of a box. A hue counts double, since shade and ground have none."""
    found, picture = np.zeros((sets.count, len(COLOURS))), scene.field.image
    for row, (top, left, bottom, right, _) in zip(found, scene.field.boxes(sets), strict=True):
        rows, columns = (
            np.linspace(low, high, _SIDE).round().astype(int) for low, high in ((top, bottom), (left, right))
        )
        row[:] = np.bincount(named(picture[np.ix_(rows, columns)]), _WEIGHT, len(COLOURS))
    found[:, 3:] *= 2
    return found**3 / (found**3).sum(1, keepdims=True)


@dataclass(frozen=True)
class ColourScorer:
    """Scores one colour; or with none, that two parts have the same."""

    colour: int | None = None

    def __call__(self, scene: Scene, arguments: Arguments) -> np.ndarray:
        operands = arguments.operands[arguments.rows.T]
        own = scene.measured(shares, operands)[operands]
        return logits_of((own.prod(0).sum(1) if self.colour is None else own[0, :, self.colour]).clip(1e-6, 1 - 1e-6))
