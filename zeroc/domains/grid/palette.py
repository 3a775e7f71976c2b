"""Numbering the colours of a picture's cells."""

from typing import Any

import numpy as np

from zeroc.io.image import ARC_PALETTE

MOST_COLOURS = 32
#: How far JPEG moves the colour of a flat block.
_ROUNDED = 6
_ARC = np.array([list(bytes.fromhex(colour[1:])) for colour in ARC_PALETTE])
#: The colours that noise is taken to have moved a cell's from.
_STANDARD = np.vstack([_ARC, [255, 255, 255]])


def colour_code(colours: Any) -> np.ndarray:
    """Pack (..., 3) bytes into one integer each."""
    return np.asarray(colours, np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)


ARC_NUMBERS = {int(code): digit for digit, code in enumerate(colour_code(_ARC))}
WHITE = 0xFFFFFF


def distances(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return how far each of some colours is from each of some others."""
    return np.linalg.norm(one[:, None].astype(float) - other, axis=2)


def denoised(cells: np.ndarray, noise: float) -> np.ndarray | None:
    """Give one colour to the cells that ``noise`` may have set apart, or return None if there is no telling which."""
    colours, inverse, counts = np.unique(cells.reshape(-1, 3), axis=0, return_inverse=True, return_counts=True)
    apart = distances(colours, _STANDARD)
    if apart.min(1).max() <= noise:
        return _STANDARD[apart.argmin(1)][inverse].reshape(cells.shape)
    left, centres = np.ones(len(colours), bool), list[np.ndarray]()
    while left.any():
        if len(centres) == MOST_COLOURS:
            return None
        centre = colours[left][counts[left].argmax()]
        for _ in range(2):
            near = left & (np.linalg.norm(colours - centre, axis=1) <= noise + 1e-6)
            centre = np.average(colours[near], 0, counts[near])
        centres.append(centre)
        left &= ~near
    palette = np.array(centres)
    if np.count_nonzero(distances(palette, palette) <= 1.3 * noise) > len(palette):
        return None
    own = distances(colours, palette).argmin(1)
    apart = distances(palette, _STANDARD)
    palette = np.where(apart.min(1, keepdims=True) <= noise / 2, _STANDARD[apart.argmin(1)], palette.round())
    return palette[own][inverse].reshape(cells.shape)


def colour_of(codes: Any) -> np.ndarray:
    """Unpack integers into (..., 3) bytes."""
    return np.asarray(codes)[..., None] >> np.array([16, 8, 0]) & 255


def is_arc(colour: np.ndarray) -> bool:
    """Tell whether a colour is one of ARC's, or as near as JPEG leaves one."""
    return bool(distances(colour[None], _ARC).min() <= 2 * _ROUNDED)


def is_in_arc_colours(picture: np.ndarray) -> bool:
    """Tell whether a picture has ARC's colours, and not only black, everywhere but at its edges."""
    step = max(picture.shape) // 128 + 1
    near = distances(picture[::step, ::step].reshape(-1, 3), _ARC) <= 4 * _ROUNDED
    return bool(near.any(1).mean() > 0.75 and near[:, 1:].any())


def numbered(codes: np.ndarray) -> tuple[np.ndarray, dict[int, int]]:
    """Return the grid, and each colour's number by its code. ARC's get their digits, and others count from 10."""
    present, inverse = np.unique(codes, return_inverse=True)
    near = distances(colour_of(present), _STANDARD) <= _ROUNDED
    # A colour is taken for the one that it nearly is, unless others are too, as a label image's are.
    sole = near & (near.sum(0) == 1)
    meant = np.where(sole.any(1), colour_code(_STANDARD)[sole.argmax(1)], present)
    numbers = {code: ARC_NUMBERS.get(code, 10 + n) for n, code in enumerate(meant.tolist())}
    return np.array(list(numbers.values()))[inverse].reshape(codes.shape), numbers
