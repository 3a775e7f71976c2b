"""A YOLO data set as a COCO document: boxes, segments or turned boxes, in shares of each picture's sides."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from globox import BoundingBox

from zeroc.concepts.documents import parse
from zeroc.core.errors import ConceptError, UsageError, some_of
from zeroc.core.files import read_text
from zeroc.io.file_names import existing, files_under, name_from, steps_of
from zeroc.io.formats import PICTURE_SUFFIXES
from zeroc.io.outlines import PLACE, RELATIVE, SPLIT, box_about

_SPLITS = ("train", "val", "test")
#: How far outside the picture a corner may lie. A number beyond that is in pixels.
_BEYOND = 0.5
_ROW = "a class, and then a box (centre x, centre y, width, height) or the x and y of three corners or more"
#: Each picture, with its split; or for labels whose picture is not here, their path without its suffix.
_Listing = dict[Path, str]


def _settings(path: Path) -> Mapping[str, Any]:
    """Read a data set's YAML, or a list of names, one a line. Every value is text, so a class may be called "no"."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return {"names": read_text(path).strip().split("\n")}
    try:
        document = parse(read_text(path), path)
    except ConceptError as error:
        raise UsageError(str(error)) from None
    return document if isinstance(document, Mapping) else {}


def _names_file(path: Path, naming: Sequence[Path]) -> Path:
    """Choose among the files that have class names, all of one folder."""
    usual = [each for each in naming if each.stem in ("data", "dataset")] or naming
    if not usual:
        raise UsageError(f"{path}: these YOLO labels have no class names; put data.yaml or classes.txt beside them")
    if len(usual) > 1:
        raise UsageError(f"{path}: name one of its data sets, {some_of([each.name for each in usual])}")
    return usual[0]


def _categories(settings: Mapping[str, Any], path: Path) -> dict[int, str]:
    names = settings.get("names")
    listed = dict(enumerate(names)) if isinstance(names, list) else names
    is_whole = isinstance(listed, Mapping) and all(str(n).isdecimal() and isinstance(listed[n], str) for n in listed)
    if not listed or not is_whole:
        raise UsageError(f'{path}: "names" must list the classes, or map the number of each to its name')
    return {int(number): str(name) for number, name in listed.items()}


def _twin(path: Path, old: str, new: str) -> Path:
    """Exchange the last folder of one name, as YOLO goes from ``images`` to ``labels``."""
    steps = list(path.parts)
    if places := [place for place, step in enumerate(steps) if step == old]:
        steps[places[-1]] = new
    return Path(*steps)


def _found(name: str, folders: Sequence[Path]) -> Path | None:
    """Find a path that may have been written on another machine: as it is, or by the longest end of it that is here."""
    steps = steps_of(name)
    starts = [1, 0] if steps[0] == ".." else [0]  # Roboflow writes "../train" for a folder beside the file.
    for start in (*starts, *range(1, len(steps))):
        for folder in folders:
            if os.path.exists(path := Path(folder, *steps[start:])):
                return Path(os.path.abspath(path))
    return None


def _pictures_of(split: Path, folders: Sequence[Path]) -> Iterator[Path]:
    """List a folder of pictures, or those of a list that are here."""
    if split.is_dir():
        yield from files_under(split, PICTURE_SUFFIXES)
        return
    names = read_text(split).split("\n") if split.suffix.lower() == ".txt" else []
    found = (_found(name.strip(), [split.parent, *folders]) for name in names if name.strip())
    yield from (path for path in found if path)


def _in_splits(settings: Mapping[str, Any], here: Path) -> _Listing:
    """A picture that is in two splits belongs to the first."""
    root = settings.get("path")
    folders = [here / root, here] if isinstance(root, str) else [here]
    listing = _Listing()
    for split in _SPLITS:
        given = settings.get(split) or settings.get(f"{split}id") or []
        names = [name for name in (given if isinstance(given, list) else [given]) if isinstance(name, str)]
        for path in filter(None, (_found(name, folders) for name in names)):
            for picture in _pictures_of(path, folders):
                listing.setdefault(picture, split)
    return listing


def _label_file(picture: Path) -> Path:
    """It is under ``labels`` in place of ``images``, in ``labels`` beside the picture, or itself beside the picture."""
    name = picture.with_suffix(".txt").name
    folders = [_twin(picture.parent, "images", "labels"), picture.parent / "labels", picture.parent]
    return next(iter(existing(name, folders)), folders[0] / name)


def _labelled(listing: _Listing) -> dict[Path, Path]:
    """Pair pictures with their labels. One that has none is empty, unless nothing in its folder has any."""
    files = {picture: _label_file(picture) for picture in listing}
    folders = {picture.parent for picture, file in files.items() if file.is_file()}
    return {picture: file for picture, file in files.items() if picture.parent in folders}


def _rows(file: Path, keypoints: int) -> Iterator[tuple[str, list[str]]]:
    """Yield the place and the values of each line, without the points of a pose. A line counts once."""
    seen = set[tuple[str, ...]]()
    for number, line in enumerate(read_text(file).split("\n") if file.is_file() else (), 1):
        row = line.split()
        if row and tuple(row) not in seen:
            seen.add(tuple(row))
            yield f"{file}:{number}", row[:5] + row[5 + keypoints :]


def _annotation(place: str, row: list[str], classes: Mapping[int, str]) -> dict[str, Any]:
    """An even count of values ends in a detector's score."""
    try:
        kind, *numbers = map(float, row)
        score = numbers.pop() if len(numbers) % 2 else 1.0
        if len(numbers) == 4:
            box, outline = list(BoundingBox.from_yolo(" ".join(row[:5]), image_size=(1, 1)).ltwh), None
        else:
            box, outline = box_about(np.reshape(numbers, (-1, 2))), [numbers]
    except (ValueError, AssertionError):
        numbers = []
    if len(numbers) < 4:
        raise UsageError(f"{place}: a line of YOLO labels has {_ROW}")
    if kind not in classes:
        raise UsageError(f"{place}: the class {row[0]} is not among the {len(classes)} that are named")
    if not all(-_BEYOND <= number <= 1 + _BEYOND for number in numbers):
        raise UsageError(f"{place}: YOLO's numbers are shares of the picture's width and height, from 0 to 1")
    return {
        PLACE: place,
        RELATIVE: True,
        "category_id": int(kind),
        "bbox": box,
        "segmentation": outline,
        "score": score,
    }


def _keypoints(settings: Mapping[str, Any], path: Path) -> int:
    try:
        points, values = map(int, settings.get("kpt_shape", (0, 0)))
    except (TypeError, ValueError):
        raise UsageError(f'{path}: "kpt_shape" must be two numbers, such as [17, 3]') from None
    return points * values


def yolo_document(path: Path, naming: Sequence[Path], labels: Iterator[Path]) -> dict[str, Any]:
    """Read a data set from its YAML or its folder, or some of its files of labels.

    ``naming`` are the nearest files that have class names. ``labels`` are read only if no picture is found for any.
    """
    names = _names_file(path, naming)
    settings, whole = _settings(names), Path(os.path.abspath(path))
    classes, keypoints = _categories(settings, names), _keypoints(settings, names)
    here = Path(os.path.abspath(names)).parent
    is_all = whole == here or (whole.parent == here and whole.suffix != ".txt") or whole == here / names.name
    listing = _in_splits(settings, here) if is_all else {}
    if not listing and (is_all or whole.is_dir()):
        folder = here if is_all else whole
        folders = dict.fromkeys([folder, _twin(folder, "labels", "images")])
        listing = {picture: "" for each in folders for picture in files_under(each, PICTURE_SUFFIXES)}
    files = _labelled(listing) or {Path(os.path.abspath(file)).with_suffix(""): file for file in labels}
    if not files:
        raise UsageError(f'{path}: found no YOLO labels; those of "images/a.jpg" are in "labels/a.txt"')

    images, rows = [], []
    for picture, file in files.items():
        name = name_from(path, picture)
        images.append({"id": name, "file_name": name, SPLIT: listing.get(picture, "")})
        rows += [(name, *each) for each in _rows(Path(path.parent, name_from(path, file)), keypoints)]
    # A tracker adds a whole number to each line.
    tracked = any(len(row) > 5 and row[-1].isdecimal() and int(row[-1]) > 1 for *_, row in rows)
    annotations = []
    for name, place, row in rows:
        own = row[:-1] if tracked and len(row) > 5 and row[-1].isdecimal() else row
        annotations.append(_annotation(place, own, classes) | {"image_id": name})
    categories = [{"id": number, "name": name} for number, name in classes.items()]
    return {"images": images, "categories": categories, "annotations": annotations}
