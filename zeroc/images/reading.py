"""The one way in for images: paths, folders, globs, standard input and objects in memory."""

import glob
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import PIL.Image

from zeroc.errors import first_line
from zeroc.files import decode
from zeroc.images.arrays import from_arrays, from_npy, from_npz
from zeroc.images.image import Failure, Image, from_array, grid_from_rows
from zeroc.images.pictures import decode_picture, from_pillow
from zeroc.images.text import attempt, from_document, from_json, from_json_lines, grid_from_text

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
_LINES = (".jsonl", ".ndjson")
_SUFFIXES = (*PICTURES, *_LINES, ".json", ".npy", ".npz", ".txt", ".csv", ".tsv")
_PICTURE_MARKS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")

Loaded = Iterator[Image | Failure]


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
        wide = head[:2] in (b"\xff\xfe", b"\xfe\xff")
        yield from from_json_lines(io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", "replace"), source)
    else:
        content = file.read()
        try:
            text = decode(content)
        except UnicodeError:
            text = decode(content.decode("latin-1").encode())  # Only a title can hold such bytes.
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


def read_images(inputs: Iterable[Any]) -> Loaded:
    """Yield every image of every input, in order. One that cannot be read becomes a ``Failure``."""
    for number, given in enumerate(inputs):
        source = f"<image {number}>"
        if isinstance(given, Image | Failure):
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
