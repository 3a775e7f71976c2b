"""Grids as rows of numbers in text: with commas, semicolons, tabs, spaces or nothing between them."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from zeroc.core.errors import InputError
from zeroc.io.image import Failure, Numbers, Read

_NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?|(?i:nan|[+-]?inf)")

#: A first row or column of 0, 1, 2, ... is taken for a data frame's labels from this length on.
_SURELY_LABELS = 5
#: Lines, by their numbers in the file.
Lines = dict[int, str]


def _fields(line: str, separator: str | None) -> list[str]:
    fields = [field.strip().strip("\"'").strip() for field in line.split(separator)]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _is_row(line: str) -> bool:
    """A line that is mostly numbers is a row, and so is one unbroken word that is mostly digits."""
    words = re.findall(r"[^\s,;\"']+", line)
    if len(words) == 1 and not _NUMBER.fullmatch(words[0]):
        return 2 * sum(map(str.isdigit, words[0])) > len(words[0])
    return 2 * sum(bool(_NUMBER.fullmatch(word)) for word in words) > len(words)


def _blocks(text: str) -> tuple[list[tuple[Lines, Lines]], Lines]:
    """Split at blank lines into blocks, each with its title and its rows. Also return the words after the last."""
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if not line.lstrip().startswith("# ")}
    blocks: list[tuple[Lines, Lines]] = []
    words: Lines = {}
    for filled, group in groupby(lines, lambda number: bool(lines[number].strip(" \t,;\"'\xa0"))):
        numbers = list(group) if filled else []
        rows = [number for number in numbers if _is_row(lines[number])]
        if rows:
            title = words | {number: lines[number] for number in numbers if number < rows[0]}
            # Only text above a grid is a title. What follows its rows without a break must be a row too.
            last = max(n for n in numbers if n in rows or _fits(lines[n], lines[rows[-1]]))
            blocks.append((title, {number: lines[number] for number in numbers if rows[0] <= number <= last}))
            words, numbers = {}, [number for number in numbers if number > last]
        words |= {number: lines[number] for number in numbers}
    return blocks, words


def _fits(line: str, row: str) -> bool:
    """Tell whether a line of words has the shape of a row, so that it may be one with several slips."""
    cells, others = (re.findall(r"[^\s,;\"']+", each) for each in (line, row))
    return (
        len(cells) == len(others)
        and (len(cells[0]) == len(others[0]) or len(cells) > 1)
        and any(map(str.isdigit, line))
    )


def _counts_up(fields: list[str], starts: tuple[int, ...] = (0,)) -> bool:
    return len(fields) > 1 and any(fields == [str(n + start) for n in range(len(fields))] for start in starts)


def _without_labels(table: dict[int, list[str]], header: list[str]) -> tuple[dict[int, list[str]], list[str]]:
    """Leave out a data frame's column numbers and row numbers. An empty corner makes that certain."""
    (top, first), *rest = table.items()
    if rest and not first[0] and _counts_up(first[1:], (0, 1)) and all(fields[0] for _, fields in rest):
        return {number: fields[1:] for number, fields in rest}, []
    column = [fields[0] for fields in table.values()]
    if header[:1] in ([""], ["index"], ["Unnamed: 0"]) and len(header) == len(first) and _counts_up(column, (0, 1)):
        return {number: fields[1:] for number, fields in table.items()}, []
    if rest and len(first) >= 4 and _counts_up(first):
        if len(first) < _SURELY_LABELS:
            return table, [f"line {top} was read as a row, but may be a data frame's column numbers; if so, delete it"]
        return dict(rest), [f"line {top} was left out as a data frame's column numbers; save as JSON if it is a row"]
    if len(column) >= 4 and len(first) > 1 and _counts_up(column):
        if len(column) < _SURELY_LABELS:
            return table, ["the first column was read as cells, but may be a data frame's index; if so, delete it"]
        doubt = "the first column was left out as a data frame's index; save as JSON if it holds cells"
        return {number: fields[1:] for number, fields in table.items()}, [doubt]
    return table, []


def _grid(title: Lines, rows: Lines) -> tuple[np.ndarray, list[str]]:
    separator = next((mark for mark in ";\t," if any(mark in line.strip() for line in rows.values())), None)
    table = {number: _fields(line, separator) for number, line in rows.items()}
    warnings = list[str]()
    if all(len(fields) == 1 and "." not in fields[0] and "-" not in fields[0] for fields in table.values()):
        table = {number: list(fields[0]) for number, fields in table.items()}
    else:
        margin = min(next(n for n, field in enumerate(fields) if field) for fields in table.values())
        header = _fields(title[max(title)], separator)[margin:] if title else []
        table, warnings = _without_labels({number: fields[margin:] for number, fields in table.items()}, header)
    top = min(table)
    for number, fields in table.items():
        for field in fields:
            if not _NUMBER.fullmatch(field):
                raise InputError(f'line {number}: "{field[:20]}" is not a whole number')
        if len(fields) != len(table[top]):
            raise InputError(f"line {number} has {len(fields)} cells, but line {top} has {len(table[top])}")
    array = np.array([[float(field.replace(",", ".")) for field in fields] for fields in table.values()])
    # Fractions from 0 to 1 may be a grey picture.
    for row, column in np.argwhere(array != array.round())[:1] if not (0 <= array.min() <= array.max() <= 1) else ():
        number = list(table)[row]
        raise InputError(f'line {number}: "{table[number][column][:20]}" is not a whole number')
    return array, warnings


def from_rows(text: str, source: str) -> Iterator[Read]:
    """Yield each grid. Blank lines or a title part one from the next, unless that would leave a lone row."""
    blocks, below = _blocks(text)
    warnings = [
        f'line {number} is no row, and was passed over: "{line.strip()[:30]}"' for number, line in below.items()
    ][:3]
    if not blocks:
        yield Failure(source, "no rows of numbers in the file")
    elif len(blocks) > 1 and not any(title for title, _ in blocks[1:]):
        gap, heights = min(blocks[1][1]) - 1, {len(rows) for _, rows in blocks}
        if 1 in heights:
            if heights != {1}:
                warnings.append(f"line {gap} is blank, and was passed over: the rows were read as one grid")
            blocks = [(blocks[0][0], {number: line for _, rows in blocks for number, line in rows.items()})]
        elif len({len(next(iter(rows.values()))) for _, rows in blocks}) == 1:
            warnings.append(
                f"line {gap} is blank, so the rows were read as {len(blocks)} grids; delete it to join them"
            )
    for number, (title, rows) in enumerate(blocks):
        place = f"{source}[{number}]" if len(blocks) > 1 else source
        try:
            array, doubts = _grid(title, rows)
            yield Numbers(place, array, (*doubts, *(() if number else warnings)))
        except InputError as error:
            yield Failure(place, str(error))
