"""Recovering the cells of a grid from a picture of it."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
from PIL import ImageColor
from scipy import ndimage

from zeroc.core.errors import InputError
from zeroc.io.image import ARC_PALETTE, MAX_SIDE

_MOST_COLOURS = 32


def _cell_centres(
    changes: np.ndarray, length: int, count: int, rule: int, before: int, after: int
) -> np.ndarray | None:
    """Lay out ``count`` cells between rules; return their centres if colour changes only at their edges."""
    pitch = (length - before - after + rule) / count
    if pitch - rule < max(1, 2 * rule) or (pitch % 1 and pitch < 4):
        return None
    phase = (changes[:, None] - before + np.array([0, rule])) / pitch
    if (np.abs(phase - phase.round()).min(1) * pitch > 0.99).any():
        return None
    return (before + np.arange(count) * pitch + (pitch - rule) / 2).astype(int)


class Enlargement(NamedTuple):
    """A grid, and where its cells lie in a picture of it."""

    grid: np.ndarray
    #: The row of the grid under each row of the picture, or -1 on a margin or a rule; and the same for columns.
    rows: np.ndarray
    columns: np.ndarray
    #: The number of each colour, by its code.
    numbers: dict[int, int]
    pitch: float
    rule: int
    doubt: str = ""


def colour_code(colours: Any) -> np.ndarray:
    """Pack (..., 3) bytes into one integer each."""
    return np.asarray(colours, np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)


ARC_NUMBERS = {int(colour_code(ImageColor.getrgb(colour))): digit for digit, colour in enumerate(ARC_PALETTE)}
#: A rule's width, and the margin before the first cell and after the last.
_LAYOUTS = [(0, 0, 0)] + [
    (rule, *ends) for rule in range(1, 7) for ends in ((rule, rule), (0, 0), (rule, 0), (0, rule))
]


def _spread(length: int, count: int, rule: int, before: int, after: int) -> np.ndarray:
    pitch = (length - before - after + rule) / count
    cell, within = np.divmod(np.arange(length) + 0.5 - before, pitch)
    return np.where((cell >= 0) & (cell < count) & (within < pitch - rule), cell, -1).astype(int)


def _largest_cells(picture: np.ndarray, layouts: Sequence[tuple[int, int, int]]) -> Enlargement | None:
    """Find the largest squares that explain every change of colour."""
    if not picture.size or PIL.Image.fromarray(picture).getcolors(_MOST_COLOURS) is None:
        return None
    code = colour_code(picture)
    (height, width), views = code.shape, (code, code.T)
    changes = [np.flatnonzero((view[1:] != view[:-1]).any(1)) + 1 for view in views]
    exact = int(np.gcd.reduce([height, width, *changes[0], *changes[1]]))
    for rows, (rule, before, after) in product(range(1, MAX_SIDE + 1), layouts):
        pitch = (height - before - after + rule) / rows
        columns = round((width - before - after + rule) / pitch) if pitch >= 1 else 0
        if not 0 < columns <= MAX_SIDE or abs(columns * pitch - (width - before - after + rule)) > 1:
            continue
        if pitch % 1 and not rule and exact >= 3:  # Where whole cells fit exactly, uneven ones fit only by chance.
            continue
        down = _cell_centres(changes[0], height, rows, rule, before, after)
        across = None if down is None else _cell_centres(changes[1], width, columns, rule, before, after)
        if down is None or across is None:
            continue
        between = [view[(at[:-1] + at[1:]) // 2].ravel() for view, at in zip(views, (down, across), strict=True)]
        if rule and (min(rows, columns) < 2 or len(np.unique(np.concatenate(between))) > 1):
            continue
        colours, grid = np.unique(code[np.ix_(down, across)], return_inverse=True)
        numbers = {colour: ARC_NUMBERS.get(colour, 10 + n) for n, colour in enumerate(colours.tolist())}
        places = (_spread(length, count, rule, before, after) for length, count in ((height, rows), (width, columns)))
        return Enlargement(np.array(list(numbers.values()))[grid].reshape(rows, columns), *places, numbers, pitch, rule)  # type: ignore[call-arg, arg-type]
    return None


def _whole(picture: np.ndarray) -> Enlargement | None:
    """A figure that spans its picture looks like rules. It is one if the cells between would be blank."""
    found = _largest_cells(picture, _LAYOUTS)
    plain = _largest_cells(picture, _LAYOUTS[:1]) if found and found.rule else None
    if not found or not plain or (plain.pitch < 2 and len(found.numbers) > 1):
        return found
    rules = {number for colour, number in plain.numbers.items() if colour not in found.numbers}
    if plain.pitch < 2 and found.pitch >= 8:
        return found._replace(doubt="it was read as a blank ruled grid; if the lines are cells, enlarge it")
    if len(found.numbers) == 1 or (plain.pitch > 2 and rules <= set(range(10)) - {0, 5}):
        return plain
    doubt = f"its lines were taken for rules; if they are cells, give the {plain.grid.shape} grid as text"
    return found._replace(doubt=doubt) if plain.pitch > 2 else found


def _panel(picture: np.ndarray) -> tuple[slice, slice] | None:
    """Find the solid rectangle that a plot or a screenshot shows on its page, without ticks or a title."""
    code = colour_code(picture)
    pages = [side[0] for side in (code[0], code[-1], code[:, 0], code[:, -1]) if (side == side[0]).all()]
    for page in dict.fromkeys(pages):
        labels = ndimage.label(code != page)[0]
        if labels.any():
            largest = int(np.bincount(labels[labels > 0]).argmax())
            solid = ndimage.binary_fill_holes(labels == largest)
            rows, columns = (np.flatnonzero(sums > 0.7 * sums.max()) for sums in (solid.sum(1), solid.sum(0)))
            panel = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            # An outline on a plain ground is a figure, and no panel.
            if min(solid[panel].shape) >= 12 and solid[panel].mean() > 0.99 and (code[panel] != page).mean() > 0.6:
                return panel
    return None


def recover(picture: np.ndarray) -> Enlargement | None:
    """Return the grid of which a picture is an enlargement, with or without rules and a margin, or else None.

    ARC's colours become their digits, and others are numbered from 10.
    """
    whole = _whole(picture)
    if (panel := _panel(picture)) is None:
        return whole
    found = []
    # A plot's frame covers a pixel or two of the outer cells.
    for before, after in product(range(3), repeat=2):
        rows, columns = (slice(side.start + before, side.stop - after) for side in panel)
        if (
            (inner := _largest_cells(picture[rows, columns], _LAYOUTS))
            and len(inner.numbers) > 1
            and min(inner.grid.shape) > 2
        ):
            places = [
                np.pad(own, (side.start, length - side.stop), constant_values=-1)
                for own, side, length in zip((inner.rows, inner.columns), (rows, columns), picture.shape, strict=False)
            ]
            found.append(inner._replace(rows=places[0], columns=places[1]))
    best = min(found, key=lambda each: each.grid.size, default=None)
    if best and best.pitch >= 3 and (whole is None or best.pitch > 1.5 * whole.pitch):
        return best._replace(doubt="a margin round the cells was left out") if whole and whole.pitch >= 3 else best
    if whole is None and (picture[panel] != picture[panel][0, 0]).any():
        raise InputError(
            "a picture on a page; if it is a plot of a grid, crop it to the cells and save it without smoothing"
        )
    large = whole and whole.pitch < 2 and min(side.stop - side.start for side in panel) > 48
    return (
        whole._replace(doubt="each pixel was read as a cell; if this is a plot of a grid, crop it to the cells")
        if whole and large
        else whole
    )


def is_picture_of_grid(picture: np.ndarray) -> bool:
    """Tell whether a picture shows cells of 3 pixels or more, so that it is no drawing. Any size of picture will do."""
    try:
        found = recover(picture)
    except InputError:
        return False
    return found is not None and found.pitch >= 3
