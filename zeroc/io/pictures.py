"""Decoding pictures as a viewer shows them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
import PIL.Image
from PIL import ExifTags, ImageOps, features

from zeroc.core.errors import InputError, first_line
from zeroc.core.media import Image
from zeroc.io.bitmaps import on_paper, pixels_of
from zeroc.io.formats import HEIC
from zeroc.io.image import Failure, Read, check_pixels
from zeroc.io.meaning import as_bytes

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", *["AVIF"] * ("avif" in features.modules))


def from_pillow(picture: PIL.Image.Image) -> np.ndarray:
    """Return RGB bytes, upright and without transparency. Deep and floating-point greys are scaled as arrays are."""
    check_pixels(picture.height, picture.width)
    picture.load()  # A TIFF turns itself as it loads.
    if picture.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith(("I", "F")):
        grey = np.nan_to_num(np.asarray(picture), posinf=0, neginf=0)
        if grey.min() < 0 or grey.max() > (255 if picture.mode == "F" else 65535):
            grey = (grey - float(grey.min())) / max(1e-30, float(grey.max()) - float(grey.min()))
        return np.dstack([as_bytes(grey)] * 3)
    if picture.has_transparency_data:
        picture = on_paper(picture if picture.mode == "RGBA" else picture.convert("RGBA"))
    return pixels_of(picture)


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except PIL.Image.DecompressionBombError as error:
        raise InputError("over the limit of 64 megapixels for a picture") from error
    except PIL.UnidentifiedImageError as error:
        raise InputError("not a picture that can be read; use PNG or JPEG") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, RuntimeError) as error:
        raise InputError(f"a damaged picture: {first_line(error)}") from error


def _opened(file: IO[bytes]) -> PIL.Image.Image:
    is_heic = HEIC.match(file.read(64))
    file.seek(0)
    if not is_heic:
        return PIL.Image.open(file, formats=_FORMATS)
    import pi_heif

    return pi_heif.HeifImageFile(file)


def pages(given: IO[bytes] | PIL.Image.Image, source: str) -> Iterator[Read]:
    """Yield each page or frame of a file, or the one that a picture in memory is at. Size is judged from the header."""
    place = source
    try:
        with _decoding():
            picture = given if isinstance(given, PIL.Image.Image) else _opened(given)
            # The further frames of a camera's JPEG are previews and depth maps.
            count = 1 if picture is given or picture.format == "MPO" else getattr(picture, "n_frames", 1)
        for page in range(count):
            with _decoding():
                if count > 1:
                    place = f"{source}[{page}]"
                    picture.seek(page)
                array = from_pillow(picture)
            if count == 1 and picture is not given:
                picture.close()  # Its pixels are not kept twice while the image is worked on.
            yield Image(place, array)
    except InputError as error:
        yield Failure(place, str(error))
