"""The one way in for images: paths, folders, globs, standard input and objects in memory."""

import glob
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
import PIL.Image

from zeroc.core.domain import Image
from zeroc.core.scene import Scene
from zeroc.errors import InputError, first_line
from zeroc.files import decode
from zeroc.io.arrays import from_arrays, from_npy, from_npz
from zeroc.io.image import Failure, from_array, grid_from_rows
from zeroc.io.pictures import decode_picture, from_pillow
from zeroc.io.text import attempt, from_document, from_json, from_json_lines, grid_from_text

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
_LINES = (".jsonl", ".ndjson")
_SUFFIXES = (*PICTURES, *_LINES, ".json", ".npy", ".npz", ".txt", ".csv", ".tsv")
_PICTURE_MARKS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")

Loaded = Iterator[Image | Failure]
T = TypeVar("T")


def _from_stream(file: BinaryIO, source: str, suffix: str) -> Loaded:
    """Go by the first bytes, and by the suffix only where they do not tell."""
    head = file.read(8)
    file.seek(0)
    if not head:
        yield Failure(source, "the file is empty")
    elif head.startswith(_PICTURE_MARKS) or suffix in PICTURES:
        yield attempt(source, decode_picture, file)
    elif head.startswith(b"\x93NUMPY") or suffix == ".npy":
        yield from from_npy(file, source)
    elif head.startswith(b"PK\x03\x04") or suffix == ".npz":
        yield from from_npz(file, source)
    elif suffix in _LINES and not re.match(rb"(\xef\xbb\xbf)?\s*[\[{] *[\r\n]", head):  # Or else it is indented JSON.
        yield from from_json_lines(io.StringIO(decode(file.read())), source)
    else:
        text = decode(file.read())
        if suffix == ".json" or text.lstrip().startswith(("[", "{")):
            yield from from_json(text, source)
        else:
            yield attempt(source, grid_from_text, text)


def _from_file(name: str) -> Loaded:
    found = False
    try:
        with open(name, "rb") as file:
            for image in _from_stream(
                file if file.seekable() else io.BytesIO(file.read()), name, Path(name).suffix.lower()
            ):
                found = True
                yield image
    except (OSError, ValueError) as error:
        yield Failure(name, first_line(error))
    else:
        if not found:
            yield Failure(name, "the file holds no image")


def _from_path(name: str) -> Loaded:
    if name == "-":
        yield from _from_stream(io.BytesIO(sys.stdin.buffer.read()), "<stdin>", "")
    elif os.path.isdir(name):
        try:
            inside = sorted(
                entry for entry in os.listdir(name) if entry.lower().endswith(_SUFFIXES) and entry[0] != "."
            )
        except OSError as error:
            yield Failure(name, first_line(error))
            return
        # In a folder of pictures, labels.jsonl describes them and holds no image itself.
        if any(entry.lower().endswith(PICTURES) for entry in inside):
            inside = [entry for entry in inside if entry != "labels.jsonl"]
        if not inside:
            yield Failure(name, "the folder holds no grids or pictures")
        for entry in inside:
            yield from _from_file(os.path.join(name, entry))
    elif not os.path.exists(name) and (matches := sorted(glob.glob(name, recursive=True))):
        for match in matches:
            yield from _from_path(match)
    else:
        yield from _from_file(name)


def read_images(inputs: Iterable[Any]) -> Iterator[Image | Scene | Failure]:
    """Yield every image of every input, in order. One that cannot be read becomes a ``Failure``."""
    for number, given in enumerate(inputs):
        source = f"<image {number}>"
        if isinstance(given, Image | Scene | Failure):
            yield given
        elif isinstance(given, str | os.PathLike):
            yield from _from_path(os.fspath(given))
        elif isinstance(given, PIL.Image.Image):
            yield attempt(source, from_pillow, given)
        elif isinstance(given, dict):
            yield from from_document(given, source)
        elif hasattr(given, "shape"):
            tensor = given.detach().cpu() if hasattr(given, "detach") else None
            array = np.asarray(given if tensor is None else tensor.float() if tensor.is_floating_point() else tensor)
            yield from from_arrays(array, source)
        elif _is_nested_picture(given):
            yield attempt(source, from_array, np.array(given))
        else:
            yield attempt(source, grid_from_rows, given)


def _is_nested_picture(given: Any) -> bool:
    try:
        return np.ndim(given) == 3
    except ValueError:
        return False


def as_inputs(images: Any) -> Iterable[Any]:
    """Tell a collection of images from the rows of a single grid."""
    if isinstance(images, list | tuple):
        first = images[0] if images else None
        is_row = isinstance(first, list | tuple) and not (first and isinstance(first[0], list | tuple | np.ndarray))
        return [images] if is_row or getattr(first, "ndim", None) == 1 or isinstance(first, int | float) else images
    return images if isinstance(images, Iterator) else [images]


def one_image(image: Any, job: str) -> list[Image | Scene | Failure]:
    """Read an input that must hold exactly one image."""
    found = list(islice(read_images([image]), 2))
    if len(found) != 1:
        source = os.fspath(image) if isinstance(image, str | os.PathLike) else "the input"
        raise InputError(
            f"{source} holds {'several images' if found else 'no image'}; zeroc.{job}_all takes any number"
        )
    return found


def only(results: Iterable[T | Failure]) -> T:
    """Return the first result, or raise the failure in its place."""
    result = next(iter(results), Failure("the input", "it holds no image"))
    if isinstance(result, Failure):
        raise InputError(str(result))
    return result
