"""Recovering the cells of a grid from a picture of it."""

from collections.abc import Callable
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np

from zeroc.core.errors import InputError
from zeroc.domains.grid.cells import Enlargement, cells_on
from zeroc.domains.grid.edges import Edges, changes, edges_of
from zeroc.domains.grid.lattice import LEAST_PITCH, Tiling, exact_score, lattices, stretched
from zeroc.domains.grid.palette import MOST_COLOURS, WHITE, colour_code, distances, numbered
from zeroc.domains.grid.panels import Panel, panel_of
from zeroc.io.image import MAX_SIDE

#: The ways to gather edges, in a picture of few colours and in a smoothed or lossy one: the share of the strongest
#: change that is noise, and the most pixels between the changes of one edge.
_SHARP, _SOFT = list(product([0.0], [1, 3, 6, 9])), list(product([0.07, 0.16, 0.35], [2, 4, 7]))
#: How far from its line an edge may lie, and a side that is on one, in pixels; and what a pixel of blur adds to each.
_ERROR, _SHARP_SLACK, _SOFT_SLACK, _BLUR = 1.6, 0.8, 1.1, 0.15
#: The score that a lattice needs, and its lead over any that gives other cells.
_CONVINCING, _LEAD = 3.5, 1.0
#: Sharp rules on a lattice of whole pixels are convincing from this score, and so is a picture full of ARC's colours.
_RULED, _LEAST = -2.0, -4.0
#: Edges that fit a lattice this much better than single pixels are not read pixel by pixel, even if it fails.
_OVERWHELMING = 15.0
#: The most lattices that are checked against a picture.
_TRIES = 16
#: A picture no larger than this is read only as whole pixels.
_SMALL = 32
#: Cells that are any smaller may as well be the pen of a drawing; or a blurred rule.
_PEN, _RULE = 8, 10
#: A larger picture has no panel, and is first judged by a sample of its pixels, at most half this across.
_LARGE = 3000

#: The numbers of ARC's colours, and of those that rules may have.
_DIGITS, _GREYS = frozenset(range(10)), frozenset({0, 5})

_Fit = Callable[[Edges, Edges, float, float], list[Tiling]]
_UNSURE = "a picture of cells whose size cannot be told; give the grid as numbers, or crop the picture to whole cells"


class _Reading(NamedTuple):
    score: float
    cells: Enlargement
    borderless: bool = True


def _exact(picture: np.ndarray, profiles: list[np.ndarray]) -> _Reading | None:
    """Read a picture as whole squares of whole pixels: the largest that fit."""
    places = [np.flatnonzero(profile) + 1 for profile in profiles]
    pitch = int(np.gcd.reduce([*picture.shape[:2], *places[0], *places[1]]))
    runs = [np.diff(own, prepend=0, append=side).min() for own, side in zip(places, picture.shape, strict=False)]
    longest = max(picture.shape[:2])
    # Cells far smaller than anything in the picture fit by chance.
    chance = pitch < _PEN and min(runs) >= max(_PEN - 1, 3 * pitch)
    if not any(map(len, places)) and longest > MAX_SIDE * pitch:
        pitch = longest
    elif longest > MAX_SIDE * pitch or (chance and any(map(len, places))):
        return None
    grid, numbers = numbered(colour_code(picture[::pitch, ::pitch]))
    rows, columns = (np.arange(side) // pitch for side in picture.shape[:2])
    return _Reading(exact_score(pitch, sum(map(len, places))), Enlargement(grid, rows, columns, numbers, pitch))


def _rivals(lattice: Tiling, best: _Reading) -> bool:
    """Small cells may be the broad rules between larger ones, which must then be further behind."""
    is_coarser = best.cells.pitch < _RULE and lattice.rows.pitch > 1.5 * best.cells.pitch
    return lattice.score >= best.score - (_CONVINCING if is_coarser else _LEAD)


class _TilingSearch:
    """The lattices of one picture. If it is ``sharp``, each cell is of exactly one colour."""

    def __init__(self, picture: np.ndarray, sharp: bool) -> None:
        self.picture, self.sharp = picture, sharp
        self.profiles = [changes(view, sharp) for view in (picture.swapaxes(0, 1), picture)]

    def candidates(self, fit: _Fit = lattices) -> list[tuple[Tiling, tuple[Edges, Edges]]]:
        """List the lattices that fit the edges, however those are gathered, the best first."""
        found, seen = [], set()
        strongest = max(profile.max(initial=0) for profile in self.profiles)
        for floor, gap in _SHARP if self.sharp else _SOFT:
            rows, columns = (edges_of(profile, floor * strongest, gap) for profile in self.profiles)
            widths = np.concatenate([rows.widths, columns.widths])
            counts = len(rows.centres), len(columns.centres)
            if not len(widths) or max(counts) > MAX_SIDE + 1 or widths.tobytes() in seen:
                continue
            seen.add(widths.tobytes())
            width = float(np.median(widths))
            error = _ERROR + _BLUR * width
            slack = (_SHARP_SLACK if self.sharp else _SOFT_SLACK) + _BLUR * width
            slack += max(rows.rim, columns.rim) / 2 if width else 0
            found += [(lattice, (rows, columns)) for lattice in fit(rows, columns, error, slack)]
        return sorted((each for each in found if each[0].score >= _LEAST), key=lambda each: -each[0].score)

    def _readings(self, fit: _Fit) -> list[_Reading]:
        readings: list[_Reading] = []
        candidates = self.candidates(fit)[:_TRIES]
        for lattice, edges in candidates:
            is_outdone = lattice.score < candidates[0][0].score - 2 * _CONVINCING
            if is_outdone and lattice.rows.pitch < _RULE and not self.sharp:
                continue
            if readings and not _rivals(lattice, readings[0]):
                continue
            cells = cells_on(self.picture, lattice, edges, self.sharp)
            if cells and max(cells.grid.shape) <= MAX_SIDE:
                readings.append(_Reading(lattice.score, cells, lattice.borderless))
        return readings

    def readings(self) -> list[_Reading]:
        """Read the best lattice that accounts for the picture, and its rivals. Cells are squares unless none fit."""
        squares = self._readings(lattices)
        if squares and squares[0].cells.pitch >= _PEN:
            return squares
        least = _CONVINCING + (squares[0].score if squares else 0)
        return [
            each for each in self._readings(stretched) if each.cells.pitch >= _PEN and each.score > least
        ] or squares


def _between(cells: Enlargement, exact: Enlargement) -> set[int]:
    """Return the numbers of the colours that lie only between the cells: those of rules, or of blur."""
    return {number for code, number in exact.numbers.items() if code not in cells.numbers}


def _lines_are_cells(ruled: Enlargement, exact: Enlargement) -> bool:
    """A figure that spans its picture looks like rules. It is a figure if that leaves nothing, or by its colour."""
    if not ruled.ruled or exact.pitch < 2:
        return False
    digits = _DIGITS if ruled.pitch < 6 * exact.pitch else _DIGITS - _GREYS
    return len(ruled.numbers) == 1 or (exact.pitch > 2 and _between(ruled, exact) <= digits)


def _is_lossy(colours: np.ndarray) -> bool:
    """Tell whether a few colours are fewer still, with the rounding of JPEG. A label image has no contrast."""
    apart = distances(colours, colours)
    return bool(apart.max() > 64 and np.count_nonzero(apart < 4) > len(colours))


def _needed(reading: _Reading, sharp: bool) -> float:
    """Return the score that a reading needs. Few edges will do where rules or colours show that these are cells."""
    cells = reading.cells
    if reading.borderless and cells.pitch >= _RULE and set(cells.numbers.values()) <= _DIGITS:
        return _LEAST
    return _RULED if sharp and cells.ruled and cells.pitch % 1 == 0 else _CONVINCING


def _is_disputed(readings: list[_Reading]) -> bool:
    """Tell whether a rival of the first reading gives other cells, and not just another margin."""
    best = readings[0].cells
    others = [each.cells for each in readings if not np.array_equal(each.cells.grid, best.grid)]
    drift = max((abs(other.pitch - best.pitch) for other in others), default=0) * max(best.grid.shape)
    return bool(drift > best.pitch / 2)


def _whole(picture: np.ndarray) -> Enlargement | None:
    """Read a picture that is all cells, but for a border of one colour."""
    import PIL.Image

    counted = PIL.Image.fromarray(picture).getcolors(MOST_COLOURS)
    search = _TilingSearch(picture, sharp=bool(counted))
    exact = _exact(picture, search.profiles) if counted else None
    readings = search.readings()
    is_small = max(picture.shape[:2]) <= _SMALL
    if exact and is_small and (not readings or _between(readings[0].cells, exact.cells) <= _DIGITS):
        return exact.cells
    if counted and not readings and not (exact and exact.cells.pitch > 2):
        soft = _TilingSearch(picture, sharp=False)
        blurred = [each for each in soft.readings() if each.cells.pitch >= _PEN]
        is_blurred = exact and blurred and not _between(blurred[0].cells, exact.cells) <= _DIGITS
        if is_blurred or _is_lossy(np.array([colour for _, colour in counted])):
            search, exact, readings = soft, None, blurred
        elif exact and any(each.score > exact.score + _OVERWHELMING for each, _ in search.candidates()):
            raise InputError(_UNSURE)
    if not readings:
        return exact and exact.cells
    score, best, _ = readings[0]
    needed = _needed(readings[0], search.sharp)
    if exact and _lines_are_cells(best, exact.cells):
        return exact.cells
    # Broad patches with a thin margin or soft edges are not read pixel by pixel, however unsure their lattice is.
    if exact and (exact.cells.pitch > 2 or best.pitch < _PEN) and score < max(needed, exact.score + _LEAD / 2):
        return exact.cells
    if score < needed or _is_disputed(readings) or (best.pitch < _PEN - 0.5 and not search.sharp):
        raise InputError(_UNSURE)
    return best


def _on_panel(picture: np.ndarray, panel: Panel) -> Enlargement | None:
    """Read a panel, and place its cells in the whole picture."""
    found = _whole(picture[panel.rows, panel.columns])
    if found is None or len(found.numbers) < 2 or found.pitch < LEAST_PITCH - 1 or min(found.grid.shape) < 2:
        return None
    rows, columns = (
        np.pad(own, (side.start, length - side.stop), constant_values=-1)
        for own, side, length in zip((found.rows, found.columns), panel[:2], picture.shape, strict=False)
    )
    return found._replace(rows=rows, columns=columns)


def _is_even(cells: Enlargement) -> bool:
    """Tell whether a picture is nothing but whole cells, all of one size."""
    return all(own.min() == 0 and np.ptp(np.bincount(own)) == 0 for own in (cells.rows, cells.columns))


def recover(picture: np.ndarray) -> Enlargement | None:
    """Return the grid that a picture shows, or None if it shows none. If it could show several, raise an error.

    The picture may be ruled, resized, lossy, cut a little short, or set in a border or on a page.
    """
    if not picture.size:
        return None
    step = 2 * max(picture.shape) // _LARGE + 1
    if max(picture.shape) > _LARGE and _whole(np.ascontiguousarray(picture[::step, ::step])) is None:
        return None
    panel = panel_of(picture) if max(picture.shape) <= _LARGE else None
    inner = None
    if panel and picture[panel.rows, panel.columns].size:
        with suppress(InputError):
            inner = _on_panel(picture, panel)
    try:
        whole = _whole(picture)
    except InputError:
        if inner is None:
            raise
        return inner
    if not panel or not inner or not whole or whole.pitch < LEAST_PITCH:
        return inner or whole
    # Whole cells of the page's colour are a margin only if they run off the lattice, and none lies among the others.
    return inner if panel.alone and not _is_even(whole) and len(inner.numbers) < len(whole.numbers) else whole


def is_picture_of_grid(picture: np.ndarray) -> bool:
    """Tell whether a picture shows cells that are too large, or fit too exactly, to be the strokes of a drawing."""
    try:
        found = recover(picture)
    except InputError:
        return False
    if found is None or found.pitch < 3:
        return False
    inked = WHITE in found.numbers and len(found.numbers) == 2
    return bool(not inked or found.pitch > 1.25 * _PEN or _is_even(found))
