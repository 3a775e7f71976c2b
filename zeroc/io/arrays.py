"""Arrays in .npy files. Pickles are never loaded."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as npy

from zeroc.core.errors import InputError, first_line
from zeroc.io.image import Failure, Numbers, Read, check_pixels
from zeroc.io.meaning import FLAT

MOST_BYTES = 1 << 30
DAMAGE = (ValueError, EOFError, OSError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error)


def _read(file: IO[bytes]) -> np.ndarray:
    """Judge the header before taking any memory."""
    header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = header(file)
    if dtype.hasobject:
        raise InputError("the array holds pickled objects, which are never loaded; save it as numbers")
    if len(shape) == 2 and shape[1] != FLAT:
        check_pixels(*shape)
    elif len(shape) == 3 and shape[2] in (3, 4):
        check_pixels(*shape[:2])
    if math.prod(shape) * dtype.itemsize > MOST_BYTES:
        raise InputError(f"an array of shape {shape} is over the limit of 1 GB; split it")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def from_npy(file: IO[bytes], source: str) -> Iterator[Read]:
    """Yield the one array of a file."""
    try:
        array = _read(file)
    except InputError as error:
        yield Failure(source, str(error))
    except DAMAGE as error:
        yield Failure(source, f"not a whole .npy file: {first_line(error)}")
    else:
        yield Numbers(source, array)
