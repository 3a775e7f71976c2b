"""Grids in text: JSON, JSON Lines, ARC tasks, and rows of digits."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from zeroc.core.domain import Image
from zeroc.errors import InputError, first_line
from zeroc.io.image import Failure, grid_from_rows

_NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?|(?i:nan|[+-]?inf)")


def attempt(source: str, read: Callable[..., np.ndarray], *arguments: Any) -> Image | Failure:
    """Read one image, turning an error into a failure that stops no other."""
    try:
        return Image(source, read(*arguments))
    except InputError as error:
        return Failure(source, str(error))


def _is_task(document: Any) -> bool:
    return isinstance(document, dict) and any(isinstance(document.get(section), list) for section in ("train", "test"))


def _depth(document: Any) -> int:
    depth = 0
    while isinstance(document, list) and document:
        document, depth = document[0], depth + 1
    return depth


def from_document(document: Any, source: str, path: str = "") -> Iterator[Image | Failure]:
    """Yield every grid of a parsed JSON value, in file order, with its place after a '#'."""
    place, dot = f"{source}#{path}" if path else source, f"{path}." if path else ""
    if isinstance(document, dict) and "image" in document:
        yield attempt(place, grid_from_rows, document["image"])
    elif _is_task(document):
        for section in (name for name in document if name in ("train", "test") and isinstance(document[name], list)):
            for number, pair in enumerate(document[section]):
                yield from from_document(pair, source, f"{dot}{section}[{number}]")
    elif isinstance(document, dict) and document.keys() & {"input", "output"}:
        for side in (name for name in document if name in ("input", "output") and document[name] is not None):
            yield attempt(f"{source}#{dot}{side}", grid_from_rows, document[side])
    elif (
        isinstance(document, dict)
        and not path
        and any(_is_task(task) or _depth(task) == 3 for task in document.values())
    ):
        for name, task in document.items():
            yield from from_document(task, source, name)
    elif isinstance(document, dict):
        yield Failure(place, 'no grid here: expected rows, an "image" key, or an ARC task')
    elif _depth(document) == 3 or (_depth(document) == 1 and isinstance(document[0], dict)):
        for number, item in enumerate(document):
            yield from from_document(item, source, f"{path}[{number}]")
    else:
        yield attempt(place, grid_from_rows, document)


def from_json(text: str, source: str, one_line: bool = False) -> Iterator[Image | Failure]:
    """Yield the grids of one JSON value, or of JSON Lines that go by the wrong name."""
    try:
        yield from from_document(json.loads(text), source)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and not one_line and "\n" not in text[: error.pos].strip():
            yield from from_json_lines(text.split("\n"), source)
        else:
            place = f"column {error.colno}" if one_line else f"line {error.lineno}, column {error.colno}"
            yield Failure(source, f"not valid JSON at {place}: {error.msg}")
    except (RecursionError, ValueError) as error:
        yield Failure(source, f"not a grid: {first_line(error)}")


def from_json_lines(lines: Iterable[str], source: str) -> Iterator[Image | Failure]:
    """Yield the grids of each line as it arrives."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield from from_json(line.strip("\ufeff\n"), f"{source}:{number}", one_line=True)


def _fields(line: str, separator: str | None) -> list[str]:
    fields = [field.strip().strip("\"'").strip() for field in line.split(separator)]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def grid_from_text(text: str) -> np.ndarray:
    """Read rows of numbers with commas, semicolons, tabs, spaces or nothing between them.

    Lines of words above or below the rows are titles. A line that is mostly numbers is a row.
    """
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip(" \t,;\"'\xa0")}

    def is_row(line: str) -> bool:
        words = re.findall(r"[^\s,;\"']+", line)
        numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
        return not line.lstrip().startswith("# ") and (
            2 * numbers > len(words) or bool(re.fullmatch(r"\d+\D?\d+", line.strip()))
        )

    rows = [number for number, line in lines.items() if is_row(line)]
    if not rows:
        raise InputError("no rows of numbers in the file")
    body = {
        number: line
        for number, line in lines.items()
        if rows[0] <= number <= rows[-1] and not line.lstrip().startswith("# ")
    }
    separator = next((mark for mark in ";\t," if any(mark in line.strip() for line in body.values())), None)
    table = {number: _fields(line, separator) for number, line in body.items()}
    if all(len(fields) == 1 and "." not in fields[0] and "-" not in fields[0] for fields in table.values()):
        table = {number: list(fields[0]) for number, fields in table.items()}
    margin = min(next(n for n, field in enumerate(fields) if field) for fields in table.values())
    for number, fields in table.items():
        for field in fields[margin:]:
            if not _NUMBER.fullmatch(field) or not float(field.replace(",", ".")).is_integer():
                raise InputError(f'line {number}: "{field[:20]}" is not a whole number')
        if len(fields) != len(table[rows[0]]):
            raise InputError(
                f"line {number} has {len(fields) - margin} cells, but line {rows[0]} has {len(table[rows[0]]) - margin}"
            )
    return grid_from_rows([[float(field.replace(",", ".")) for field in fields[margin:]] for fields in table.values()])
