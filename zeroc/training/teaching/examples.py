"""Reading a user's examples: JSON Lines, or a folder of images with their mask images."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from zeroc.core.domain import Image
from zeroc.core.examples import MarkedImage
from zeroc.core.model import Model
from zeroc.errors import InputError, UsageError
from zeroc.files import read_json_lines
from zeroc.io.masks import mask_on, read_mask
from zeroc.io.reading import one_image, only
from zeroc.io.scenes import field_of

_ROLE = re.compile(r"(.+)[._-](mask|first|second)[._-]?\d*", re.IGNORECASE)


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


def _example(record: Any, beside: Path, model: Model, background: Any) -> MarkedImage:
    if not isinstance(record, Mapping) or not record.keys() & {"image", "file"}:
        raise InputError('an example needs an "image" or a "file"')
    related = "first" in record and "second" in record
    masks = [record["first"], record["second"]] if related else record.get("instances", [record.get("mask")])
    masks = list(masks) if isinstance(masks, tuple | np.ndarray) else masks
    if not isinstance(masks, list) or any(mask is None for mask in masks):
        raise InputError('an example needs a "mask", a list of "instances", or a "first" and a "second"')
    given = record.get("image", record.get("file"))
    image = only(one_image(beside / given if isinstance(given, str) else given, "detect", model.domain.pictures))
    field = field_of(
        model, cast(Image, image), record.get("background") if isinstance(record.get("background"), int) else background
    )
    given_masks = (mask for mask in masks if related or not isinstance(mask, list) or mask)
    found = [mask_on(read_mask(beside / mask if isinstance(mask, str) else mask), field) for mask in given_masks]
    if not all(len(field.cells_under(mask)) for mask in found):
        raise InputError("a mask covers only background")
    return MarkedImage(field, found, related, record.get("holds", True) is not False)


def _records(given: Path | Sequence[Any]) -> tuple[Iterable[tuple[str, Any]], Path]:
    """Return each record with its place, and the folder that its files are relative to."""
    if not isinstance(given, Path):
        return ((f"example {number}", record) for number, record in enumerate(given)), Path()
    if not given.is_dir():
        return read_json_lines(given), given.parent
    listed = [given / name for name in ("examples.jsonl", "labels.jsonl") if (given / name).is_file()]
    return read_json_lines(listed[0]) if listed else _in_folder(given), given


def read_examples(given: Path | Sequence[Any], model: Model, background: Any = None) -> list[MarkedImage]:
    """Read every example, or say which one is at fault."""
    (records, beside), examples = _records(given), []
    for place, record in records:
        try:
            examples.append(replace(_example(record, beside, model, background), place=place))
        except (InputError, UsageError) as error:
            raise UsageError(f"{place}: {error}") from error
        if examples[-1].related != examples[0].related:
            raise UsageError(f"{place}: examples of a primitive and of a relation are mixed; teach one word at a time")
    if not examples:
        raise UsageError(f"{given}: no examples; a mask for a.png is named a.mask.png")
    return examples
