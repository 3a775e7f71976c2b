"""Reading a user's examples: JSON Lines, or a folder of images with their mask images."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from zeroc.api import one_image, only
from zeroc.errors import InputError, UsageError, first_line
from zeroc.files import decode
from zeroc.inference.model import Framed, Model
from zeroc.inference.selecting import mask_on, read_mask

_ROLE = re.compile(r"(.+)[._-](mask|first|second)[._-]?\d*", re.IGNORECASE)


@dataclass(frozen=True)
class Shown:
    """An image with a mask for each instance of a primitive, or with the two masks of a relation."""

    image: Framed
    masks: list[np.ndarray]
    related: bool
    #: False for a pair of which the relation does not hold.
    holds: bool = True


def _in_folder(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    files = [path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith(".")]
    records: dict[str, dict[str, Any]] = {}
    for path in files:
        if named := _ROLE.fullmatch(path.stem):
            record, role = records.setdefault(named[1], {}), named[2].lower()
            record |= {"instances": [*record.get("instances", ()), path.name]} if role == "mask" else {role: path.name}
    for stem, record in records.items():
        images = [path.name for path in files if path.stem == stem]
        if len(images) != 1:
            raise UsageError(f"{folder / stem}: its mask needs one image of that name, and there are {len(images)}")
        yield str(folder / images[0]), record | {"file": images[0]}


def _in_lines(path: Path) -> Iterator[tuple[str, Any]]:
    try:
        lines = decode(path.read_bytes()).split("\n")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{path}: {first_line(error)}") from error
    for number, line in enumerate(lines, 1):
        try:
            yield from [(f"{path}:{number}", json.loads(line))] if line.strip() else []
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path}:{number}: not valid JSON: {getattr(error, 'msg', 'too deep')}") from error


def _shown(record: Any, beside: Path, model: Model, background: Any) -> Shown:
    if not isinstance(record, dict) or not record.keys() & {"image", "file"}:
        raise InputError('an example needs an "image" or a "file"')
    related = "first" in record and "second" in record
    masks = [record["first"], record["second"]] if related else record.get("instances", [record.get("mask")])
    if not isinstance(masks, list) or any(mask is None for mask in masks):
        raise InputError('an example needs a "mask", a list of "instances", or a "first" and a "second"')
    given = record.get("image", record.get("file"))
    image = only(one_image(beside / given if isinstance(given, str) else given, "detect"))
    framed = model.frame(image, record.get("background") if isinstance(record.get("background"), int) else background)
    found = [mask_on(read_mask(beside / m if isinstance(m, str) else m), framed) for m in masks if m != [] or related]
    if not all(len(framed.frame.cells_under(mask)) for mask in found):
        raise InputError("a mask covers only background")
    return Shown(framed, found, related, record.get("holds", True) is not False)


def read_examples(path: Path, model: Model, background: Any = None) -> list[Shown]:
    """Read every example, or say which one is at fault."""
    if path.is_dir():
        listed = [path / name for name in ("examples.jsonl", "labels.jsonl") if (path / name).is_file()]
        records = _in_lines(listed[0]) if listed else _in_folder(path)
    else:
        records = _in_lines(path)
    examples = []
    for place, record in records:
        try:
            examples.append(_shown(record, path if path.is_dir() else path.parent, model, background))
        except (InputError, UsageError) as error:
            raise UsageError(f"{place}: {error}") from error
        if examples[-1].related != examples[0].related:
            raise UsageError(f"{place}: examples of a primitive and of a relation are mixed; teach one word at a time")
    if not examples:
        raise UsageError(f"{path}: no examples; a mask for a.png is named a.mask.png")
    return examples
