"""An image as the toolkit holds it, and the checks that make one from an array."""

import re
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from zeroc.errors import InputError

MAX_SIDE = 256
_DIGITS = re.compile(r" *-?[0-9]+(\.0*)? *")
MAX_PIXELS = 64_000_000

#: The colours of ARC's digits 0 to 9.
ARC_PALETTE = (
    "#000000",
    "#0074D9",
    "#FF4136",
    "#2ECC40",
    "#FFDC00",
    "#AAAAAA",
    "#F012BE",
    "#FF851B",
    "#7FDBFF",
    "#870C25",
)


@dataclass(frozen=True)
class Failure:
    """An input that could not be used. ``error`` is one line, which does not repeat the source."""

    source: str
    error: str

    def to_json(self) -> dict[str, Any]:
        """Return the record that ``--json`` prints."""
        return {"source": self.source, "error": self.error}

    def __str__(self) -> str:
        return f"{self.source}: {self.error}"


def check_side(height: int, width: int) -> None:
    """Refuse a grid that is empty or too large."""
    if not height or not width:
        raise InputError("the grid is empty")
    if max(height, width) > MAX_SIDE:
        raise InputError(f"{height} x {width} cells, over the limit of {MAX_SIDE} x {MAX_SIDE} for a grid")


def check_pixels(height: int, width: int) -> None:
    """Refuse a picture that is empty or too large."""
    if not 0 < height * width <= MAX_PIXELS:
        raise InputError(f"{height} x {width} pixels; a picture has from one pixel to 64 megapixels")


def grid_from_rows(rows: Any) -> np.ndarray:
    """Check nested lists as a grid."""
    if not isinstance(rows, list | tuple) or not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        raise InputError("expected a grid: a list of rows, each a list of whole numbers")
    check_side(len(rows), len(rows[0]) if rows else 0)
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"row {number} has {len(row)} cells, but row 0 has {len(rows[0])}")
        if set(map(type, row)) != {int}:
            for column, value in enumerate(row):
                if not isinstance(value, Real | np.bool_) and not (isinstance(value, str) and _DIGITS.fullmatch(value)):
                    raise InputError(f"row {number}, column {column}: {value!r:.20} is not a whole number")
    try:
        return from_array(np.array(rows, float))
    except OverflowError as error:
        raise InputError("a colour is too large a number") from error


def from_array(array: np.ndarray) -> np.ndarray:
    """Check an array as a grid, or as a picture with its channels last or first."""
    if array.dtype.kind not in "biuf":
        raise InputError(f"expected numbers, but the array holds {array.dtype}")
    if array.ndim == 3 and {3, 4} & {array.shape[0], array.shape[2]}:
        return _picture(array if array.shape[2] in (3, 4) else np.moveaxis(array, 0, 2))
    if array.ndim != 2:
        raise InputError(
            f"expected a grid (height, width) or a picture (height, width, 3), not the shape {array.shape}"
        )
    check_side(*array.shape)
    if array.dtype.kind == "f":
        wrong = np.argwhere(~(np.abs(array) < 2.0**53) | (array != np.round(array)))
        if len(wrong):
            raise InputError(f"row {wrong[0, 0]}, column {wrong[0, 1]}: {array[tuple(wrong[0])]} is not a whole number")
    return np.array(array, np.int64)


def _picture(array: np.ndarray) -> np.ndarray:
    check_pixels(*array.shape[:2])
    top = 255 if array.dtype.kind in "iu" or (array.dtype.kind == "f" and array.max() > 1) else 1
    top = 65535 if array.dtype == np.uint16 else top
    if not (array.min() >= 0 and array.max() <= top):
        raise InputError("a picture's values must lie in 0-255, or in 0-1")
    pixels = array if array.dtype == np.uint8 else (array * (255 / top)).round().astype(np.uint8)
    return flatten_alpha(pixels) if pixels.shape[2] == 4 else np.ascontiguousarray(pixels)


def flatten_alpha(rgba: np.ndarray) -> np.ndarray:
    """Lay a picture on white, as a viewer does; or on black, if what is drawn is itself near white."""
    colour, alpha = rgba[..., :3], rgba[..., 3:]
    drawn = alpha[..., 0] > 127
    paper = 0 if drawn.any() and (colour.min(2)[drawn] > 220).mean() > 0.5 else 255
    weight = alpha.astype(np.uint16)
    return ((colour * weight + paper * (255 - weight) + 127) // 255).astype(np.uint8)
