"""Opening labels as a COCO document, whether they are COCO's, YOLO's, Pascal VOC's or LabelMe's."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import Any

from zeroc.core.errors import UsageError
from zeroc.core.files import decode, read_json
from zeroc.io.file_names import files_under

_YOLO, _VOC, _LABELME = "YOLO", "Pascal VOC", "LabelMe"
#: Each format's suffixes, and what its text has.
_MARKS = (
    (_YOLO, (".yaml", ".yml"), r"""(?m)(^|[{,]) *["']?names["']? *:"""),
    (_YOLO, (".txt",), r"\A\s*\d+(\.0*)?([ \t]+-?[\d.]+([eE][-+]?\d+)?){4}"),
    (_YOLO, (".data",), r"(?m)^classes\s*="),
    (_VOC, (".xml",), r"<annotation[\s>]"),
    ("CVAT XML", (".xml",), r"<annotations[\s>]"),
    (_LABELME, (".json",), r'"shapes"\s*:\s*\[|"imagePath"\s*:|"imageData"\s*:'),
    ("Label Studio JSON", (".json",), r'"from_name"\s*:'),
)
#: The lists of class names that Darknet and LabelImg write.
_LISTS = ("classes.txt", "*.names", "*.labels")
#: How much of a file is looked at, how many files of each suffix in a folder, and how many folders above for names.
_BYTES, _FILES, _ABOVE = 65536, 50, 2


def _format_of_file(path: Path) -> str | None:
    marks = [(name, mark) for name, suffixes, mark in _MARKS if path.suffix.lower() in suffixes]
    with suppress(OSError, UnicodeError), path.open("rb") as file:
        head = file.read(_BYTES) if marks else b""
        # The marks are ASCII, and a character may have been cut in two.
        text = head.decode("latin-1") if len(head) == _BYTES and b"\0" not in head else decode(head)
        return next((name for name, mark in marks if re.search(mark, text)), None)
    return None


def _is_like(path: Path, *patterns: str) -> bool:
    return any(fnmatchcase(path.name.lower(), pattern) for pattern in patterns)


def _like(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob("*") if _is_like(path, pattern))


def _naming(folder: Path) -> list[Path]:
    """List a folder's files of YOLO's class names."""
    settings = [path for path in _like(folder, "*.y*ml") if _format_of_file(path)]
    return settings or [path for pattern in _LISTS for path in _like(folder, pattern)][:1]


def format_of(path: Path) -> str | None:
    """Name the format of a file or a folder of labels, unless it is COCO or is not known."""
    if not path.is_dir():
        return _YOLO if _is_like(path, *_LISTS) else _format_of_file(path)
    if any(map(_format_of_file, _like(path, "*.y*ml"))):
        return _YOLO
    found = set[str | None]()
    for suffix in (".txt", ".xml", ".json"):
        found.update(map(_format_of_file, islice(files_under(path, (suffix,)), _FILES)))
    names = sorted(filter(None, found))
    if len(names) > 1:
        raise UsageError(f"{path} has both {names[0]} and {names[1]} labels; name the folder or the file of one")
    return names[0] if names else None


def _is_coco(document: Any) -> bool:
    if isinstance(document, list):
        return all(isinstance(each, dict) and "image_id" in each for each in document[:1])
    return isinstance(document, dict) and bool(document.keys() & {"images", "annotations"})


def _files_of(path: Path, name: str, suffix: str) -> Iterator[Path]:
    """Yield the files of a format at a path. An empty one is among them: YOLO's is a picture with nothing in it."""
    for file in files_under(path, (suffix,)) if path.is_dir() else [path]:
        if _format_of_file(file) == name or not file.stat().st_size:
            yield file


def _yolo(path: Path) -> dict[str, Any]:
    from zeroc.io.yolo import yolo_document

    folder = path if path.is_dir() else path.parent
    is_list = _is_like(path, *_LISTS)
    if is_list or path.suffix.lower() in (".yaml", ".yml"):
        naming = [path]
    else:
        nearby = [folder, folder / "labels", *Path(os.path.abspath(folder)).parents[:_ABOVE]]
        naming = next(filter(None, map(_naming, nearby)), [])
    is_one = path.suffix.lower() == ".txt" and not is_list
    return yolo_document(path, naming, _files_of(path if is_one else folder, _YOLO, ".txt"))


def label_document(path: Path) -> Any:
    """Return what a COCO file holds, or what it would hold of labels in another format."""
    name = format_of(path)
    if name is None and path.is_dir():
        raise UsageError(f"{path} holds no {_YOLO}, {_VOC} or {_LABELME} labels; if they are COCO's, name the file")
    if name is None or path.suffix.lower() == ".json":
        document = read_json(path)
        if name is None or _is_coco(document):
            return document
    if name == _YOLO:
        return _yolo(path)
    if name not in (_VOC, _LABELME):
        raise UsageError(f"{path}: these are {name} labels, which are not read; export them as COCO JSON")
    from zeroc.io.sidecars import read_labelme, read_voc, sidecar_document

    suffix, read = (".xml", read_voc) if name == _VOC else (".json", read_labelme)
    return sidecar_document(path, _files_of(path, name, suffix), read)
