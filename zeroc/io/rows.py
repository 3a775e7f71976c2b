"""Grids as rows of numbers in text: with commas, semicolons, tabs, spaces or nothing between them."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import PureWindowsPath

import numpy as np

from zeroc.core.errors import InputError
from zeroc.io.image import Failure, Numbers, Read

_NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?([eE][+-]?\d+)?|(?i:nan|[+-]?inf)")
_WORD, _BLANK = re.compile(r"[^\s,;\"']+"), " \t,;\"'\xa0"

#: A first row or column that counts up may be labels from this length on; and is, if so many are in no other cell.
_FEWEST_LABELS, _STRANGE = 3, 6
#: A row of text has room for a grid's, or for a flattened drawing.
_WIDEST = 1024
#: What stands above a column of row numbers.
_CORNERS = ("", "index", "unnamed: 0", "row", "id", "#")
#: Lines, by their numbers in the file.
Lines = dict[int, str]
Table = dict[int, list[str]]


def _fields(line: str, separator: str | None) -> list[str]:
    fields = [field.strip().strip("\"'").strip() for field in line.split(separator)]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _is_row(line: str) -> bool:
    """A line that is mostly numbers is a row, and so is one unbroken word that is mostly digits."""
    words = _WORD.findall(line)
    if len(words) == 1 and not _NUMBER.fullmatch(words[0]):
        return 2 * sum(map(str.isdigit, words[0])) > len(words[0])
    return 2 * sum(bool(_NUMBER.fullmatch(word)) for word in words) > len(words)


def _blocks(text: str) -> tuple[list[tuple[Lines, Lines]], Lines]:
    """Split at blank lines into blocks, each with its title and its rows. Also return the words after the last."""
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if not line.lstrip().startswith("# ")}
    blocks: list[tuple[Lines, Lines]] = []
    words: Lines = {}
    for filled, group in groupby(lines, lambda number: bool(lines[number].strip(_BLANK))):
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
    cells, others = _WORD.findall(line), _WORD.findall(row)
    return (
        len(cells) == len(others)
        and (len(cells[0]) == len(others[0]) or len(cells) > 1)
        and any(map(str.isdigit, line))
    )


def _counts_up(fields: list[str]) -> bool:
    return any(fields == [str(n + start) for n in range(len(fields))] for start in (0, 1))


def _are_labels(first: list[str], rest: list[list[str]], delimited: bool) -> bool | None:
    """Tell whether a first row, or a first column, numbers the others. None means that the file does not show."""
    if len(first) < _FEWEST_LABELS or not rest or not _counts_up(first) or first in rest:
        return False
    cells = {field for fields in rest for field in fields}
    if not all(map(_NUMBER.fullmatch, cells)):
        return False  # The slip will be named.
    values = {float(field.replace(",", ".")) for field in cells}
    unseen = set(map(int, first)) - values
    if int(first[-1]) > 9 >= max(values) or not any(map(str.isdecimal, cells)):
        return True
    if not delimited:
        return False  # No spreadsheet or data frame parts its cells with spaces.
    return True if first[0] == "0" and len(unseen) >= _STRANGE else None


def _both_readings(what: str, fields: list[str], cells: tuple[int, int], labelled: tuple[int, int]) -> InputError:
    return InputError(
        f"{what} counts from {fields[0]} to {fields[-1]}, so it could be cells of a {cells[0]} x {cells[1]} grid, or "
        f"the labels of a {labelled[0]} x {labelled[1]} one; delete it, or keep it by parting the cells with spaces"
    )


def _without_labels(table: Table, header: list[str], delimited: bool, quoted: bool) -> tuple[Table, list[str]]:
    """Leave out a data frame's column numbers and row numbers. Only labels are ``quoted``, if nothing else is."""
    (top, first), *others = table.items()
    rest = dict(others)
    index = [fields[0] for fields in rest.values()]
    if rest and all(index) and _counts_up(first[1:]) and first[0].lower() in _CORNERS and len(first) > 2:
        return {number: fields[1:] for number, fields in rest.items()}, []
    if len(index) > 1 and _counts_up(first) and _counts_up(index) and {len(first) + 1} == set(map(len, rest.values())):
        return {number: fields[1:] for number, fields in rest.items()}, []
    if any(len(fields) != len(first) for fields in rest.values()):
        return table, []
    warnings, named = [], len(header) == len(first)
    height, width = len(table), len(first)
    labels = not named and ((quoted and _counts_up(first)) or _are_labels(first, list(rest.values()), delimited))
    if labels is None:
        raise _both_readings(f"line {top}", first, (height, width), (height - 1, width))
    if labels:
        table, height = rest, height - 1
        warnings.append(f"line {top} numbers the columns, and was left out")
    column, *columns = map(list, zip(*table.values(), strict=True))
    indexed = named and header[0].lower() in _CORNERS and _counts_up(column) and width > 1
    labels = indexed or _are_labels(column, columns, delimited)
    if labels is None:
        raise _both_readings("the first column", column, (height, width), (height, width - 1))
    if labels:
        table = {number: fields[1:] for number, fields in table.items()}
        warnings += ["the first column numbers the rows, and was left out"] * (not indexed)
    return table, warnings


def _grid(title: Lines, rows: Lines) -> tuple[np.ndarray, list[str]]:
    separator = next((mark for mark in ";\t," if any(mark in line.strip() for line in rows.values())), None)
    table = {number: _fields(line, separator) for number, line in rows.items()}
    warnings = list[str]()
    if all(len(fields) == 1 and "." not in fields[0] and "-" not in fields[0] for fields in table.values()):
        table = {number: list(fields[0]) for number, fields in table.items()}
    else:
        margin = min(next(n for n, field in enumerate(fields) if field) for fields in table.values())
        header = _fields(title[max(title)], separator)[margin:] if title else []
        quoted = [number for number, line in rows.items() if '"' in line] == [min(rows)] and len(rows) > 1
        table = {number: fields[margin:] for number, fields in table.items()}
        table, warnings = _without_labels(table, header, separator is not None, quoted)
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


def is_aside(text: str, stems: Collection[str]) -> bool:
    """Tell whether a text in a folder is no grid: most of its lines are not numbers, or are the names of files."""
    lines = [line.strip() for line in text.split("\n") if line.strip(_BLANK) and not line.lstrip().startswith("# ")]
    names = sum(PureWindowsPath(line).stem in stems for line in lines)
    rows = sum(all(map(_NUMBER.fullmatch, _WORD.findall(line))) for line in lines)
    return 2 * names > len(lines) or 2 * rows < len(lines) or not lines


def from_rows(text: str, source: str) -> Iterator[Read]:
    """Yield each grid. Blank lines or a title part one from the next, unless that would leave a lone row."""
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > 2 * _WIDEST and (cells := len(_WORD.findall(line))) > _WIDEST and _is_row(line):
            yield Failure(source, f"line {number} has {cells:,} cells, over the limit of {_WIDEST:,} for a row of text")
            return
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
