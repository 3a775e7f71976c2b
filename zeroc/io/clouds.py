"""Clouds in text: a point on each line, as scanners, spreadsheets and data frames write them."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from zeroc.core.errors import InputError
from zeroc.io.volumes import COLUMNS, FEWEST_POINTS, check_count

_NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|\.\d+)(e[+-]?\d+)?|nan|inf)", re.IGNORECASE)
#: The header of a data frame whose columns have no names.
_NUMBERED = re.compile(r"[,;]?0[,;]1[,;]2([,;]\d)*")
#: The most lines above the first point; and the characters by which a text is known for a cloud.
_MOST_ABOVE, _HEAD = 1000, 4096


class _Row(NamedTuple):
    """A line that has a point."""

    line: int
    separator: str | None
    fields: list[str]

    @property
    def numbers(self) -> list[float]:
        return [float(field.replace(",", ".")) for field in self.fields if _NUMBER.fullmatch(field)]


def _fields(line: str, separator: str | None) -> list[str]:
    return [field.strip(' \t"') for field in line.lstrip("#/ ").rstrip(",; \t").split(separator)]


def _rows(lines: list[str]) -> Iterator[_Row]:
    """Yield the lines that have three numbers or more, and no more words than that."""
    for number, line in enumerate(lines):
        if line.lstrip().startswith(("#", "//")):
            continue
        readings = (_Row(number, separator, _fields(line, separator)) for separator in (";", ",", None))
        yield from islice((row for row in readings if len(row.numbers) >= max(3, len(row.fields) / 2)), 1)


def is_cloud(text: str) -> bool:
    """Tell whether a text starts as a list of points does: rows of a few numbers, some of which are no whole ones."""
    rows = list(_rows(text[:_HEAD].split("\n")[:-1]))
    widths = {len(row.fields) for row in rows}
    fractions = sum(not all(number.is_integer() for number in row.numbers[:3]) for row in rows)
    is_table = len(widths) == 1 and widths <= set(COLUMNS) and text.count("\n") >= FEWEST_POINTS - 1
    return is_table and 2 * fractions > len(rows) > 4


def _columns(header: list[str], rows: list[_Row]) -> list[int]:
    """Find x, y and z: by their names, or else as the first three numbers but for any that count the rows."""
    words = [re.split("[^a-z]", name.lower()) for name in header]
    named = [next((column for column, own in enumerate(words) if axis in own), -1) for axis in "xyz"]
    if len(set(named) - {-1}) == 3:
        return named
    table = list(zip(*(row.fields for row in rows if len(row.fields) == len(rows[0].fields)), strict=True))
    columns = [column for column, fields in enumerate(table) if any(map(_NUMBER.fullmatch, fields))]
    counts = table[0]
    is_index = len(columns) > 3 and all(map(str.isdecimal, counts)) and (np.diff(list(map(int, counts))) > 0).all()
    return columns[1:4] if is_index else columns[:3]


def points_in(text: str) -> np.ndarray:
    """Read the (n, 3) points below any header."""
    lines = text.split("\n", _MOST_ABOVE)[:_MOST_ABOVE]
    rows = list(_rows(lines))
    if len(rows) > 1 and _NUMBERED.fullmatch(lines[rows[0].line]) and not all(map(float.is_integer, rows[1].numbers)):
        lines[rows.pop(0).line] = ""
    if not rows:
        raise InputError("the cloud is empty: no line has an x, a y and a z")
    start, separator, first = rows[0]
    check_count(text.count("\n") - start - 1, "points")
    above = _fields(next(filter(str.strip, reversed(lines[:start])), ""), separator)
    if separator is None and _fields(lines[start], "\t") == first:
        separator = "\t"  # An empty cell then keeps its place.
    header = above if len(above) == len(first) else []
    if sum(bool(_NUMBER.fullmatch(name)) for name in header) > len(header) / 2:
        raise InputError(f'the line above the first point is a damaged one: "{" ".join(header):.40}"')
    table = re.sub(r"(?m)[ \t,;]+$", "", text)
    table = table if separator == "," else table.replace(",", ".")  # Those are decimal commas.
    columns = _columns(header, rows)
    return np.loadtxt(io.StringIO(table), delimiter=separator, skiprows=start, usecols=columns, ndmin=2, quotechar='"')
