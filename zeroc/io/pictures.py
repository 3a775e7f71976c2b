"""Decoding pictures as a viewer shows them."""

import warnings
from typing import BinaryIO

import numpy as np
import PIL.Image
from PIL import ImageOps

from zeroc.errors import InputError, first_line
from zeroc.io.image import check_pixels, flatten_alpha

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")


def from_pillow(picture: PIL.Image.Image) -> np.ndarray:
    """Return RGB bytes, upright and without transparency."""
    check_pixels(picture.height, picture.width)
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I"):
        grey = (np.asarray(picture, np.float32) / 257).round().clip(0, 255).astype(np.uint8)
        return np.dstack([grey] * 3)
    if picture.has_transparency_data:
        return flatten_alpha(np.asarray(picture.convert("RGBA")))
    return np.asarray(picture.convert("RGB"))


def decode_picture(file: BinaryIO) -> np.ndarray:
    """Decode a picture file. Its size is judged from the header, before any pixel is read."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return from_pillow(PIL.Image.open(file, formats=_FORMATS))
    except PIL.Image.DecompressionBombError as error:
        raise InputError("over the limit of 64 megapixels for a picture") from error
    except PIL.UnidentifiedImageError as error:
        raise InputError("not a picture that can be read; use PNG or JPEG") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"a damaged picture: {first_line(error)}") from error
