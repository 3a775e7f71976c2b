"""What readers yield, the limits on images, and the checks on rows of numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from zeroc.core.errors import InputError
from zeroc.core.media import Image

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
class Numbers:
    """An array as it was stored. What it means depends on the model that reads it."""

    source: str
    array: np.ndarray
    warnings: tuple[str, ...] = ()
    #: As in ``Image``.
    background: int | None = None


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


class NoImage(Failure):
    """A file that is no damaged image, but something else, such as prose or labels. A folder's are passed over."""


Read = Image | Numbers | Failure


def noted(found: Iterable[Read], warnings: Sequence[str]) -> Iterator[Read]:
    """Give the first image some warnings about the file or the folder that it is in."""
    for each in found:
        if warnings and not isinstance(each, Failure):
            each, warnings = replace(each, warnings=(*each.warnings, *warnings)), ()
        yield each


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


def check_numbers(array: np.ndarray) -> None:
    """Refuse an array of text, objects or the like."""
    if array.dtype.kind not in "biuf":
        raise InputError(f"expected numbers, but the array holds {array.dtype}")


def is_whole(array: np.ndarray) -> bool:
    """Tell whether an array has no fractions."""
    return array.dtype.kind != "f" or bool((array == array.round()).all())


def grid_from_rows(rows: Any) -> np.ndarray:
    """Check nested lists as rows of numbers."""
    if not isinstance(rows, list | tuple) or not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        raise InputError("expected a grid: a list of rows, each a list of whole numbers")
    if not rows or not len(rows[0]):
        raise InputError("the grid is empty")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"row {number} has {len(row)} cells, but row 0 has {len(rows[0])}")
        if set(map(type, row)) != {int}:
            for column, value in enumerate(row):
                if not isinstance(value, Real | np.bool_) and not (isinstance(value, str) and _DIGITS.fullmatch(value)):
                    raise InputError(f"row {number}, column {column}: {value!r:.20} is not a whole number")
    try:
        return np.array(rows, float)
    except OverflowError as error:
        raise InputError("a colour is too large a number") from error
