"""A user's own labelled files, of any medium: listed in a file of labels, or sorted into folders."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
from pydantic import PositiveInt, model_validator

from zeroc.core.errors import InputError, UsageError
from zeroc.core.files import read_json_lines, read_text
from zeroc.core.media import Image
from zeroc.core.settings import Settings
from zeroc.core.solid import Solid
from zeroc.experiments.scans import scanned
from zeroc.io.inputs import input_files, only
from zeroc.io.scenes import SceneReader

_LISTS = ("labels.jsonl", "labels.csv", "labels.tsv", "examples.jsonl")
#: What the columns of a file of labels may be called.
_FILE, _LABEL = ("file", "filename", "file_name", "path", "image"), ("label", "concept", "class")


class Specimen(NamedTuple):
    """One input: a path or the rows of a grid; its label; and all that its line says."""

    given: Any
    label: str
    record: dict[str, Any]


def _is_header(line: str) -> bool:
    names = {cell.strip().strip('"') for cell in re.split("[,;\t]", line.lower())}
    return not names.isdisjoint(_FILE) and not names.isdisjoint(_LABEL)


def _lines(path: Path) -> list[tuple[str, Any]]:
    if path.suffix.lower() not in (".csv", ".tsv"):
        return list(read_json_lines(path))
    lines = read_text(path).splitlines(keepends=True)
    # A title may stand above the header.
    top = next((number for number, line in enumerate(lines) if _is_header(line)), 0)
    reader = csv.reader(lines[top:], delimiter=max(",;\t", key="".join(lines[top : top + 1]).count))
    rows = [(f"{path}:{top + reader.line_num}", [cell.strip() for cell in row]) for row in reader]
    filled = [(place, row) for place, row in rows if any(row)]
    header = [cell.lower() for _, row in filled[:1] for cell in row]
    if set(header).isdisjoint(_FILE + _LABEL):
        return [(place, dict(zip(("file", "label"), row, strict=False))) for place, row in filled]
    return [(place, dict(zip(header, row, strict=False))) for place, row in filled[1:]]


def _from_list(path: Path, label_keys: tuple[str, ...]) -> list[Specimen]:
    found = []
    for place, record in _lines(path):
        own = record if isinstance(record, dict) else {}
        given, label = (
            next((own[key] for key in keys if own.get(key) not in (None, "")), None) for keys in (_FILE, label_keys)
        )
        if given is None or label is None:
            raise UsageError(f'{place}: a line needs a "file" and a "label"')
        given = path.parent / given.replace("\\", "/") if isinstance(given, str) else given
        found.append(Specimen(given, normalize("NFC", str(label)), own))
    return found


def _from_folder(folder: Path) -> list[Specimen]:
    """A file is of the class that its topmost folder names. Where there are no folders, it is of that of its name."""
    files = [(path, path.relative_to(folder).parts) for path in input_files([str(folder)])]
    loose = [path for path, steps in files if len(steps) == 1]
    if 0 < len(loose) < len(files):
        raise UsageError(f"{loose[0]} has no label: put it in the folder of its class, or list the files in labels.csv")
    names = (path.stem.rstrip("0123456789").rstrip(" _-") or path.stem if loose else steps[0] for path, steps in files)
    return [Specimen(path, normalize("NFC", name), {}) for (path, _), name in zip(files, names, strict=True)]


@lru_cache(maxsize=8)
def _specimens(path: Path, _run: str, key: str) -> list[Specimen]:
    if not path.exists():
        raise UsageError(f"{path}: no such file or folder")
    lists = [path / name for name in _LISTS if (path / name).is_file()] if path.is_dir() else [path]
    if not (found := _from_list(lists[0], (*_LABEL, key)) if lists else _from_folder(path)):
        raise UsageError(f"{path} holds no labelled files")
    return found


class LabelledFiles(Settings):
    """A folder, or a file of labels. Its path is from the config; or, if it names whose it is, from ``--data``."""

    path: str
    by: str = ""
    #: Make of each mesh a cloud of this many points on its outer surface, turned at random about the upright axis.
    scanned: PositiveInt | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given

    def beside(self, config: Path) -> "LabelledFiles":
        """Settle its path, given the folder of the config."""
        return (
            self
            if self.by
            else self.model_copy(update={"path": str((config / Path(self.path).expanduser()).resolve())})
        )

    def specimens(self, data: Path | None, run: str, key: str = "label") -> list[Specimen]:
        """List its inputs once for a ``run``, with the classes taking turns. Those of others need ``--data``.

        A line with no label has its value under ``key`` for one.
        """
        if self.by and data is None:
            return []
        seen: Counter[str] = Counter()
        ranked = []
        for each in _specimens(Path(data or "", self.path), run, key):
            seen[each.label] += 1
            ranked.append((seen[each.label], each))
        return [each for _, each in sorted(ranked, key=lambda entry: entry[0])]

    def files(self, data: Path | None, run: str, key: str = "label") -> Iterator[Path]:
        """Yield its own path, and that of each input."""
        yield Path(data or "", self.path)
        yield from (each.given for each in self.specimens(data, run, key) if isinstance(each.given, Path))

    def image(self, specimen: Specimen, reader: SceneReader, rng: np.random.Generator) -> Image:
        """Read one input, or raise an ``InputError``."""
        image = only(reader.one_image(specimen.given, "detect"))
        assert isinstance(image, Image)
        if not self.scanned:
            return image
        if not isinstance(image, Solid) or image.faces is None:
            raise InputError(f"{image.source}: only a mesh can be scanned")
        return scanned(replace(image, up=reader.up), self.scanned, rng)
