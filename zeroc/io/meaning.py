"""What an array of numbers is: one image or a stack, a grid or a picture. The model that reads it decides, here."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from zeroc.core.errors import InputError
from zeroc.core.media import GRIDS, PICTURES, SOLIDS, Image, Medium
from zeroc.core.solid import Solid
from zeroc.io.image import (
    ARC_PALETTE,
    MAX_SIDE,
    Failure,
    Numbers,
    Read,
    check_numbers,
    check_pixels,
    check_side,
    is_whole,
)
from zeroc.io.volumes import solids_in

#: A row of this many numbers is a 28 x 28 drawing, as in MNIST and Quick, Draw!
FLAT, _FLAT_SIDE = 784, 28
#: Whole numbers that stay below this are labels or colour numbers. As light they would all be black.
LABELS = 32
_CHANNELS = (3, 4)


def as_bytes(array: np.ndarray) -> np.ndarray:
    """Scale light to 0-255: from 0-1, or from the 8, 10, 12, 14 or 16 bits that its largest value needs."""
    low, high = array.min(), array.max()
    fractions = array.dtype.kind in "bf" and high <= 1
    if not (low >= 0 and high <= (255 if array.dtype.kind == "f" else 65535)):
        raise InputError(f"a picture's values must lie in 0-255, or in 0-1, but these run from {low:g} to {high:g}")
    top = 1 if fractions else next(2**bits - 1 for bits in (8, 10, 12, 14, 16) if high < 2**bits)
    return array if array.dtype == np.uint8 else (array * (255 / top)).round().astype(np.uint8)


def _picture(array: np.ndarray) -> np.ndarray:
    """Turn (height, width), or that with 1, 3 or 4 channels last, into RGB bytes."""
    check_pixels(*array.shape[:2])
    pixels = as_bytes(np.atleast_3d(array))
    if pixels.shape[2] == 4:
        from zeroc.io.bitmaps import flatten_alpha

        return flatten_alpha(pixels)
    return np.ascontiguousarray(np.broadcast_to(pixels, (*array.shape[:2], 3)))


def _grid(array: np.ndarray) -> np.ndarray:
    check_side(*array.shape)
    if array.dtype.kind == "f":
        wrong = np.argwhere(~(np.abs(array) < 2.0**53) | (array != np.round(array)))
        if len(wrong):
            shades = f"; the shape {array.shape} could be a grid or a grey picture, and this model reads grids"
            place, light = tuple(wrong[0]), array.min() >= 0 and array.max() <= 1
            raise InputError(
                f"row {place[0]}, column {place[1]}: {array[place]:g} is not a whole number{shades * int(light)}"
            )
    return np.array(array, np.int64)


def _one_hot_axis(array: np.ndarray) -> int | None:
    binary = array.min() >= 0 and array.max() == 1 and is_whole(array)
    return next((axis for axis in (2, 0) if binary and array.shape[axis] > 1 and (array.sum(axis) == 1).all()), None)


#: One image; or None for a stack, each of whose entries is read in turn.
Meaning = np.ndarray | None


def _for_grids(array: np.ndarray) -> Meaning:
    if array.ndim == 2:
        return _grid(array)
    first, _, last = shape = array.shape
    if last == 1:
        return _grid(array[..., 0])
    if (axis := _one_hot_axis(array)) is not None:
        # Grids that fill each other's gaps exactly are no stack, but ones with a cell in each row may be.
        if axis == 2 and last != len(ARC_PALETTE) and last > _CHANNELS[-1]:
            raise InputError(
                f"the shape {shape} could be one grid with {last} one-hot channels, or {first} grids; "
                "take the argmax of the channels, or pass a list of grids"
            )
        return _grid(array.argmax(axis))
    labels, binary = is_whole(array) and array.max() < LABELS, len(np.unique(array)) <= 2
    both = f"the shape {shape} could be one picture with channels, or {first} grids; "
    if last in _CHANNELS and first not in _CHANNELS and shape[1] != last and labels and array.max() == 1:
        if array.dtype.kind != "f":
            raise InputError(both + "pass floats for a picture, or a list of grids")
        return _picture(array)
    if labels or not {first, last} & set(_CHANNELS):
        return None
    if last not in _CHANNELS and binary and not (array == array[0]).all():
        raise InputError(both + "put the channels last for a picture, or divide by the largest value for grids")
    return _picture(array if last in _CHANNELS else np.moveaxis(array, 0, 2))


def _for_pictures(array: np.ndarray) -> Meaning:
    if array.ndim == 2:
        # Digits are a grid, which the model will refuse by name. A mask of 0 and 1 needs some size to be a picture.
        digits = is_whole(array) and array.max() <= 9 and (array.max() > 1 or min(array.shape) < _FLAT_SIDE)
        return _grid(array) if digits and max(array.shape) <= MAX_SIDE else _picture(array)
    first, _, last = array.shape
    if last in (1, *_CHANNELS):
        return _picture(array)
    if first not in _CHANNELS:
        return None
    planes = array[:3].reshape(3, -1)[:, :: max(1, array[0].size // 10_000)].astype(float)
    centred = planes - planes.mean(1, keepdims=True)
    products = centred @ centred.T
    unlike = (products < 0.8 * np.sqrt(np.outer(products.diagonal(), products.diagonal()))).sum() == 6
    if unlike:
        raise InputError(
            f"the shape {array.shape} could be one picture, channels first, or {first} grey ones; "
            "put the channels last, or add a last axis"
        )
    return _picture(np.moveaxis(array, 0, 2))


def _unflattened(array: np.ndarray) -> np.ndarray:
    """Read each row of 784 numbers as a drawing, unless a pixel is more like the one below it than the one 28 on."""
    if array.ndim not in (1, 2) or array.shape[-1] != FLAT:
        return array
    if array.ndim == 2 and len(array) >= _FLAT_SIDE:
        rows = array[: 4 * FLAT].astype(np.float32)
        below, onward = np.abs(np.diff(rows, axis=0)), np.abs(rows[:, _FLAT_SIDE:] - rows[:, :-_FLAT_SIDE])
        if 0 < below.mean() < onward.mean() / 2:
            return array
    return array.reshape(*array.shape[:-1], _FLAT_SIDE, _FLAT_SIDE, 1)


def _grey_planes(stack: np.ndarray) -> np.ndarray:
    """Give a stack of grey pictures an axis for their one channel. Digits are left as grids."""
    grey = stack.ndim == 3 and (stack.max() > 9 or not is_whole(stack))
    return stack[..., None] if grey else stack


def _brightened(array: np.ndarray) -> np.ndarray:
    """Spread the labels of a picture over the range of light."""
    top = int(array.max()) if array.ndim == 3 else 0
    return array * np.uint8(255 // top) if 0 < top < LABELS else array


def _same(array: np.ndarray) -> np.ndarray:
    return array


class _Convention(NamedTuple):
    """How the models of one medium read numbers."""

    #: Gives an array its shape.
    shaped: Callable[[np.ndarray], np.ndarray]
    #: Reads an array of two or three axes.
    meaning: Callable[[np.ndarray], Meaning]
    #: Is applied to a stack before its entries are read, and to every image.
    stacked: Callable[[np.ndarray], np.ndarray]
    finished: Callable[[np.ndarray], np.ndarray]


_CONVENTIONS = {
    GRIDS: _Convention(_same, _for_grids, _same, _same),
    PICTURES: _Convention(_unflattened, _for_pictures, _grey_planes, _brightened),
}


def _images(stored: Numbers, convention: _Convention) -> Iterator[Image | Failure]:
    try:
        check_numbers(stored.array)
        array = convention.shaped(stored.array)
        if array.ndim not in (2, 3, 4) or not array.size:
            raise InputError(
                f"expected a grid (height, width) or a picture (height, width, 3), not the shape {array.shape}"
            )
        one = None if array.ndim == 4 else convention.meaning(array)
    except InputError as error:
        yield Failure(stored.source, str(error))
        return
    warnings = stored.warnings
    if one is not None:
        yield Image(stored.source, one, warnings, stored.background)
        return
    for number, entry in enumerate(convention.stacked(array)):
        yield from _images(Numbers(f"{stored.source}[{number}]", entry, () if number else warnings), convention)


def interpreted(found: Read, medium: Medium) -> Iterator[Image | Failure]:
    """Yield the images that some numbers hold, for a model of some medium."""
    if medium == SOLIDS or isinstance(found, Solid):
        yield from solids_in(found) if isinstance(found, Numbers) else [found]
        return
    convention = _CONVENTIONS[medium]
    for image in _images(found, convention) if isinstance(found, Numbers) else [found]:
        yield replace(image, array=convention.finished(image.array)) if isinstance(image, Image) else image
