"""Reading a user's examples: COCO, JSON Lines, or a folder of images with their mask images."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from zeroc.core.errors import InputError, UsageError, hint, some_of
from zeroc.core.examples import MarkedImage
from zeroc.core.files import read_json, read_json_lines
from zeroc.core.media import PICTURES
from zeroc.core.model import Model
from zeroc.core.names import key
from zeroc.io.annotations import Coco
from zeroc.io.inputs import read_one
from zeroc.io.label_formats import format_of
from zeroc.io.masks import mask_on, read_mask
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
    image = read_one(beside / given if isinstance(given, str) else given, model.domain.medium)
    field = field_of(
        model, image, record.get("background") if isinstance(record.get("background"), int) else background
    )
    given_masks = (mask for mask in masks if related or not isinstance(mask, list) or mask)
    found = [mask_on(read_mask(beside / mask if isinstance(mask, str) else mask), field) for mask in given_masks]
    if not all(len(field.cells_under(mask)) for mask in found):
        raise InputError("a mask covers only background")
    return MarkedImage(field, found, related, record.get("holds", True) is not False)


def _in_coco(path: Path, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each picture that has the category of that name, or each pair that has the relation."""
    coco, word = Coco.read(path), key(name)
    if word not in coco.categories and word not in coco.words.relations:
        known = [*coco.kinds, *coco.words.relations]
        advice = "; zeroc train learns attributes" if word in (*coco.attributes, *coco.paired) else ""
        raise UsageError(
            f'{path} has no category or relation "{name}"{advice or hint(name, known) or "; it has " + some_of(known)}'
        )
    for picture in coco.pictures.values():
        own = [each for each in picture.parts if key(each.kind) == word]
        pairs = [(picture.parts[a], picture.parts[b]) for a, said, b in picture.relations if said == word]
        if own or pairs:
            file = coco.file(picture)
            try:
                shape = read_one(file, PICTURES).array.shape[:2]
                coco.check_size(picture, shape)
                records: list[dict[str, Any]] = [{"instances": [each.mask(shape) for each in own]}] if own else []
                records += [{"first": a.mask(shape), "second": b.mask(shape)} for a, b in pairs]
            except InputError as error:
                raise UsageError(f"{file}: {error}") from error
            yield from ((str(file), record | {"file": file}) for record in records)


def _coco_file(given: Path) -> Path | None:
    """Return the file itself if it is COCO, or the one such file of a folder."""
    found = []
    for path in sorted(given.glob("*.json")) if given.is_dir() else [given]:
        with suppress(UsageError):
            document = read_json(path)
            if isinstance(document, dict) and "annotations" in document:
                found.append(path)
    if len(found) > 1:
        raise UsageError(f"{given} has several COCO files; name one of {some_of([path.name for path in found])}")
    return found[0] if found else None


def _records(given: Path | Sequence[Any], name: str) -> tuple[Iterable[tuple[str, Any]], Path]:
    """Return each record with its place, and the folder that its files are relative to."""
    if not isinstance(given, Path):
        return ((f"example {number}", record) for number, record in enumerate(given)), Path()
    if coco := _coco_file(given):
        return _in_coco(coco, name), Path()
    if not given.is_dir():
        return (_in_coco(given, name), Path()) if format_of(given) else (read_json_lines(given), given.parent)
    listed = [given / each for each in ("examples.jsonl", "labels.jsonl") if (given / each).is_file()]
    records = list(read_json_lines(listed[0]) if listed else _in_folder(given))
    return (_in_coco(given, name), Path()) if not records and format_of(given) else (records, given)


def read_examples(
    given: Path | Sequence[Any], model: Model, background: Any = None, name: str = ""
) -> list[MarkedImage]:
    """Read every example, or say which one is at fault."""
    (records, beside), examples = _records(given, name), []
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
