"""Opening a file of labels as COCO, and naming its format if it is another tool's."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from zeroc.core.errors import UsageError
from zeroc.core.files import decode, read_json

#: Each format's suffixes, and what its text has.
_MARKS = (
    ("YOLO", (".yaml", ".yml"), r"(?m)^names\s*:"),
    ("YOLO", (".txt",), r"\A\s*\d+([ \t]+-?[\d.]+(e-?\d+)?){4,}\s*(\n|\Z)"),
    ("YOLO", (".data",), r"(?m)^classes\s*="),
    ("Pascal VOC", (".xml",), r"<annotation[\s>]"),
    ("CVAT XML", (".xml",), r"<annotations[\s>]"),
    ("LabelMe", (".json",), r'"shapes"\s*:\s*\[|"imagePath"\s*:'),
    ("Label Studio JSON", (".json",), r'"from_name"\s*:'),
)
#: How much of a file is looked at, and how many files of each depth in a folder.
_BYTES, _FILES = 65536, 50


def _format_of_file(path: Path) -> str | None:
    marks = [(name, mark) for name, suffixes, mark in _MARKS if path.suffix.lower() in suffixes]
    with suppress(OSError, UnicodeError), path.open("rb") as file:
        text = decode(file.read(_BYTES)) if marks else ""
        return next((name for name, mark in marks if re.search(mark, text)), None)
    return None


def refuse_other_format(path: Path) -> None:
    """Stop if a file or a folder holds labels of a format that is known, and is not read."""
    files = [path]
    if path.is_dir():
        suffixes = dict.fromkeys(suffix for _, own, _ in _MARKS for suffix in own)
        patterns = [f"{depth}*{suffix}" for depth in ("", "*/", "*/*/") for suffix in suffixes]
        files = [file for pattern in patterns for file in islice(path.glob(pattern), _FILES)]
    if name := next(filter(None, map(_format_of_file, files)), None):
        raise UsageError(f"{path}: these are {name} labels, and only COCO's are read; export them as COCO JSON")


def _is_coco(document: Any) -> bool:
    if isinstance(document, list):
        return all(isinstance(each, dict) and "image_id" in each for each in document[:1])
    return isinstance(document, dict) and bool(document.keys() & {"images", "annotations"})


def coco_document(path: Path) -> Any:
    """Return what a COCO file holds."""
    if path.is_dir():
        refuse_other_format(path)
        raise UsageError(f"{path} is a folder; name the COCO file")
    try:
        document = read_json(path)
    except UsageError:
        refuse_other_format(path)
        raise
    if not _is_coco(document):
        refuse_other_format(path)
    return document
