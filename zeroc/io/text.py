"""Grids in JSON: on their own, in JSON Lines, and in ARC tasks, however those are grouped."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from zeroc.core.errors import InputError, first_line, hint
from zeroc.io.background import task_backgrounds
from zeroc.io.image import Failure, NoImage, Numbers, Read, grid_from_rows, noted


def attempt(source: str, read: Callable[..., np.ndarray], *arguments: Any) -> Read:
    """Read one image, turning an error into a failure that stops no other."""
    try:
        return Numbers(source, read(*arguments))
    except InputError as error:
        return Failure(source, str(error))


_SECTIONS, _SIDES = ("train", "test"), ("input", "output")


def _is_task(document: Any) -> bool:
    """A file of splits has the same keys, but tasks under them."""
    listed = [document[name] for name in _SECTIONS if isinstance(document.get(name), list)]
    return bool(listed) and not any(isinstance(pair, dict) and _is_task(pair) for pairs in listed for pair in pairs[:1])


def _depth(document: Any) -> int:
    depth = 0
    while isinstance(document, list) and document:
        document, depth = document[0], depth + 1
    return depth


def _holds_grid(document: Any) -> bool:
    if isinstance(document, dict):
        return any(map(_holds_grid, document.values()))
    return _depth(document) >= 2 or (isinstance(document, list) and any(map(_holds_grid, document)))


def _passed_over(document: dict[Any, Any], known: tuple[str, ...]) -> list[str]:
    unread = (str(name) for name, value in document.items() if name not in known and _holds_grid(value))
    return [f'the key "{name}" was passed over{hint(name, known)}' for name in unread]


def _with_backgrounds(grids: list[Read]) -> Iterator[Read]:
    """Only the inputs decide, so that a task reads the same with its answers and without. An output has its input's."""
    read = [each for each in grids if isinstance(each, Numbers) and np.isfinite(each.array).all()]
    inputs = {each.source.removesuffix(".input"): each.array for each in read if not each.source.endswith(".output")}
    chosen = dict(zip(inputs, task_backgrounds(list(inputs.values())), strict=True)) if inputs else {}
    for each in grids:
        pair = each.source.removesuffix(".input").removesuffix(".output")
        yield replace(each, background=chosen.get(pair)) if isinstance(each, Numbers) else each


def from_document(document: Any, source: str, path: str = "") -> Iterator[Read]:
    """Yield every grid of a parsed JSON value, in file order, with its place after a '#'."""
    place, dot = f"{source}#{path}" if path else source, f"{path}." if path else ""
    if not isinstance(document, dict):
        if _depth(document) == 3 or (_depth(document) == 1 and isinstance(document[0], dict)):
            for number, item in enumerate(document):
                yield from from_document(item, source, f"{path}[{number}]")
        elif _holds_grid(document) or document == []:
            yield attempt(place, grid_from_rows, document)
        else:
            yield NoImage(place, "expected a grid: a list of rows, each a list of whole numbers")
    elif isinstance(document.get("drawing"), list):
        from zeroc.io.vectors import from_strokes

        yield from_strokes(document["drawing"], place)
    elif isinstance(document.get("image"), str):
        yield NoImage(place, 'expected rows of whole numbers under "image", not a name')
    elif "image" in document:
        yield attempt(place, grid_from_rows, document["image"])
    elif _is_task(document):
        sections = [name for name in document if name in _SECTIONS and isinstance(document[name], list)]
        pairs = ((pair, f"{dot}{name}[{n}]") for name in sections for n, pair in enumerate(document[name]))
        grids = chain.from_iterable(from_document(pair, source, own) for pair, own in pairs)
        yield from noted(_with_backgrounds(list(grids)), _passed_over(document, _SECTIONS))
    elif document.keys() & _SIDES:
        sides = (name for name in document if name in _SIDES and document[name] is not None)
        grids_of_pair = (attempt(f"{source}#{dot}{side}", grid_from_rows, document[side]) for side in sides)
        yield from noted(grids_of_pair, _passed_over(document, _SIDES))
    elif groups := [name for name, value in document.items() if _is_group(name, value)]:
        # Tasks by id or by split, or a submission's attempts.
        grids = chain.from_iterable(from_document(document[name], source, f"{dot}{name}") for name in groups)
        yield from noted(grids, _passed_over(document, tuple(groups)))
    else:
        kind = Failure if any(_depth(value) == 2 for value in document.values()) else NoImage
        yield kind(place, 'no grid here: expected rows, an "image" key, or an ARC task')


def _is_group(name: Any, value: Any) -> bool:
    """Bare rows under an unknown key may be anything, such as a mask; an attempt's are a grid."""
    if _depth(value) == 2:
        return str(name).startswith("attempt")
    if isinstance(value, dict):
        return bool(value.keys() & {"image", *_SECTIONS, *_SIDES}) or any(_is_group(*item) for item in value.items())
    return _depth(value) == 3 or (_depth(value) == 1 and _is_group(name, value[0]))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(document := dict(pairs)) < len(pairs):
        name = next(name for name, count in Counter(name for name, _ in pairs).items() if count > 1)
        raise InputError(f'the key "{name}" is repeated, so one of its values would be lost')
    return document


def from_json(text: str, source: str, one_line: bool = False) -> Iterator[Read]:
    """Yield the grids of one JSON value, or of JSON Lines that go by the wrong name."""
    try:
        yield from from_document(json.loads(text, object_pairs_hook=_without_repeats), source)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and not one_line and "\n" not in text[: error.pos].strip():
            yield from from_json_lines(text.split("\n"), source)
        else:
            place = f"column {error.colno}" if one_line else f"line {error.lineno}, column {error.colno}"
            yield Failure(source, f"not valid JSON at {place}: {error.msg}")
    except InputError as error:
        yield Failure(source, str(error))
    except (RecursionError, ValueError) as error:
        yield Failure(source, f"not a grid: {first_line(error)}")


def from_json_lines(lines: Iterable[str], source: str) -> Iterator[Read]:
    """Yield the grids of each line as it arrives."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield from from_json(line.strip("\ufeff\n"), f"{source}:{number}", one_line=True)
