"""Grids and pictures in .npy and .npz files. Pickles are never loaded."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as npy

from zeroc.core.domain import Image
from zeroc.errors import InputError, first_line
from zeroc.io.image import Failure, check_pixels, check_side, from_array
from zeroc.io.text import attempt

_MOST_BYTES = 1 << 30
_DAMAGE = (ValueError, EOFError, OSError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error)


def is_stack(array: np.ndarray) -> bool:
    """Tell several images from one. Whole numbers that never pass 9 are grids, not channels."""
    if array.ndim != 3 or array.dtype.kind not in "biuf":
        return array.ndim == 4
    channels = bool({3, 4} & {array.shape[0], array.shape[2]})
    return not channels or bool(array.size and 0 < array.max() <= 9 and (array == array.round()).all())


def from_arrays(array: np.ndarray, source: str) -> Iterator[Image | Failure]:
    """Yield the one image of an array, or each image of a stack."""
    if is_stack(array):
        yield from (attempt(f"{source}[{number}]", from_array, item) for number, item in enumerate(array))
    else:
        yield attempt(source, from_array, array)


def _read(file: IO[bytes]) -> np.ndarray:
    """Judge the header before taking any memory."""
    header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = header(file)
    if dtype.hasobject:
        raise InputError("the array holds pickled objects, which are never loaded; save it as numbers")
    if len(shape) == 2:
        check_side(*shape)
    elif len(shape) == 3 and shape[2] in (3, 4):
        check_pixels(*shape[:2])
    if math.prod(shape) * dtype.itemsize > _MOST_BYTES:
        raise InputError(f"an array of shape {shape} is over the limit of 1 GB; split it")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def from_npy(file: IO[bytes], source: str) -> Iterator[Image | Failure]:
    """Yield the images of one array file."""
    try:
        array = _read(file)
    except InputError as error:
        yield Failure(source, str(error))
    except _DAMAGE as error:
        yield Failure(source, f"not a whole .npy file: {first_line(error)}")
    else:
        yield from from_arrays(array, source)


def from_npz(file: IO[bytes], source: str) -> Iterator[Image | Failure]:
    """Yield the images of each array in an archive."""
    try:
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                with archive.open(name) as member:
                    yield from from_npy(member, f"{source}#{name.removesuffix('.npy')}")
    except (*_DAMAGE, NotImplementedError, RuntimeError) as error:
        yield Failure(source, f"not a whole .npz file: {first_line(error)}")
