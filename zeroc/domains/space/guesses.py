"""The guesses at a shape's parts: the cells that lie on a plane, a line, a circle or a conic. None is given a kind.

Each is grown from a seed, by fitting the figure to its cells and taking the connected cells that lie on the fit.
"""

from collections.abc import Callable, Iterator
from typing import cast

import numpy as np

from zeroc.core.field import Field
from zeroc.core.forms import principal_frame
from zeroc.core.proposer import Guess
from zeroc.domains.space.cells import DEPTH, PLACE, SpaceCells

#: Fits a figure to some (k, 3) places, and returns how far each of (n, 3) places is from it.
Fit = Callable[[np.ndarray, np.ndarray], np.ndarray]
#: The most times that a figure is fitted.
_FITS = 10
#: A cell is within a sheet if its neighbours leave no wider angle free. A sheet with this many such cells is broad.
_OPEN, _BROAD = np.radians(135), 7
#: How many cells a bar runs on into a broad sheet; and the most that it passes through one.
_INTO, _THROUGH = 1.3, 4.5
#: The most cells that it runs on into a joint.
_JOINT = 2.5
#: The fewest cells of a curve, and the greatest radius.
_LEAST_CURVE, _WIDEST = 6, 32


def _off_plane(own: np.ndarray, places: np.ndarray) -> np.ndarray:
    centre, axes = principal_frame(own)
    return np.abs((places - centre) @ axes[:, 0])


def _off_line(own: np.ndarray, places: np.ndarray) -> np.ndarray:
    centre, axes = principal_frame(own)
    return np.hypot(*((places - centre) @ axes[:, :2]).T)


def _off_circle(own: np.ndarray, places: np.ndarray) -> np.ndarray:
    centre, axes = principal_frame(own)
    flat, seen = (own - centre) @ axes[:, 1:], (places - centre) @ axes
    squares = (flat**2).sum(1)
    hub = flat.T @ squares / (2 * (flat**2).sum(0) + 1e-6)
    radius = np.sqrt(squares.mean() + hub @ hub)
    return np.hypot(np.hypot(*(seen[:, 1:] - hub).T) - radius, seen[:, 0]) + 99 * (radius > _WIDEST)


def _off_conic(own: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Take the distance from x^2 + y^2 = a (x^2 - y^2) + b xy + c x + d y + e to first order, if that is an ellipse."""
    centre, axes = principal_frame(own)
    height, x, y = ((np.concatenate([own, places]) - centre) @ axes).T
    terms, squares, count = np.stack([x * x - y * y, x * y, x, y, 1 + 0 * x], 1), x * x + y * y, len(own)
    a, b, c, d, _ = fitted = np.linalg.lstsq(terms[:count], squares[:count])[0]
    slope = np.hypot(2 * (1 - a) * x - b * y - c, 2 * (1 + a) * y - b * x - d) + 1e-6
    return np.hypot((squares - terms @ fitted) / slope, height)[count:] + 99 * (np.hypot(a, b / 2) > 0.85)


class _Grower:
    """One object's cells, numbered from 0."""

    def __init__(self, cells: SpaceCells, start: int, count: int) -> None:
        own = slice(start, start + count)
        self.places, self.depth = cells.planes[own, PLACE].astype(float), cells.planes[own, DEPTH]
        self.beside = cells.beside[own] - start
        self._lists = [set(row) for row in self.beside.tolist()]

    def around(self, seed: int, steps: int, allowed: np.ndarray) -> np.ndarray:
        """Return the allowed cells that can be reached from a seed in some steps."""
        found = front = {seed}
        open_cells = set(np.flatnonzero(allowed).tolist())
        while front and steps:
            front = set().union(*(self._lists[cell] for cell in front)) & open_cells
            front -= found
            found, steps = found | front, steps - 1
        return np.array(sorted(found))

    def grown(self, fit: Fit, seed: int, cells: np.ndarray, allowed: np.ndarray, least: float) -> np.ndarray:
        """Grow a guess from some cells about a seed. It is given more room if it is thick, or several cells wide."""
        for _ in range(_FITS):
            if len(cells) < 2:
                break
            off = fit(self.places[cells], self.places)
            usual = np.sort(off[cells])[len(cells) // 2]
            room = least + 0.15 * self.depth[seed] + min(1.4 * usual, 0.7)
            before, cells = cells, self.around(seed, len(off), allowed & (off < room))
            if np.array_equal(before, cells):
                break
        return cells

    def _surrounded(self, cells: np.ndarray) -> np.ndarray:
        """Return those of a flat guess's cells that have its cells on all sides."""
        flat = self.places @ principal_frame(self.places[cells])[1][:, 1:] @ np.array([1, 1j])
        beside = self.beside[cells]
        known = np.isin(beside, cells, kind="table") & (beside != cells[:, None])
        turns = np.angle(flat[beside] - flat[cells, None])
        turns = np.sort(np.where(known, turns, np.where(known, turns, np.pi).min(1, keepdims=True)), 1)
        widest = np.diff(turns, append=turns[:, :1] + 2 * np.pi).max(1)
        return cells[widest < _OPEN]

    def sheets(self) -> Iterator[tuple[np.ndarray, bool]]:
        """Yield each flat patch without the bars that lie in its plane, and whether it is broad."""
        way = self.places[self.beside] - self.places[:, None]
        spreads = np.linalg.eigvalsh(way.transpose(0, 2, 1) @ way)
        flatness = spreads[:, 1] - 4 * spreads[:, 0]
        every, done = np.ones(len(way), bool), (flatness < 0.8) | (way.any(2).sum(1) < 4)
        for seed in np.argsort(-flatness / (spreads[:, 2] + 1), kind="stable").tolist():
            if done[seed]:
                continue
            cells = self.grown(_off_plane, seed, np.unique(self.beside[seed]), every, 0.4)
            inner = self._surrounded(cells)
            patch = np.zeros(len(way), bool)
            patch[np.intersect1d(self.beside[inner], cells)] = patch[inner] = True
            done[self.beside[seed]] = True
            if patch[seed]:
                cells = self.around(seed, len(way), patch)
                done[cells] = True
                yield cells, np.isin(inner, cells).sum() >= _BROAD

    def _into_joints(self, cells: np.ndarray, seed: int) -> np.ndarray:
        """Carry a straight guess on at each end. A joint's cells are drawn aside by the bars that meet there."""
        centre, axes = principal_frame(self.places[cells])
        *aside, along = ((self.places - centre) @ axes).T
        past = np.maximum(along - along[cells].max(), along[cells].min() - along)
        allowed = (past > 0.2) & (past < _JOINT) & (np.hypot(*aside) < 0.75 + 0.25 * past)
        allowed[cells] = True
        return self.around(seed, len(along), allowed)

    def _free_stretch(self, cells: np.ndarray, seed: int, free: np.ndarray) -> np.ndarray:
        """Cut a straight guess where it runs on within a sheet."""
        along = self.places @ principal_frame(self.places[cells])[1][:, 2]
        stops = np.sort(along[cells[free[cells]]])
        stretches = np.split(stops, np.flatnonzero(np.diff(stops) > _THROUGH + 2 * self.depth[cells].max()) + 1)
        own = next(each for each in stretches if each[-1] >= along[seed])
        return cells[(along[cells] > own[0] - _INTO) & (along[cells] < own[-1] + _INTO)]

    def rods(self, free: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the straight rows of cells, from those that are ``free`` of broad sheets. The plainest go first."""
        starts = {seed: self.around(seed, 2, free) for seed in np.flatnonzero(free).tolist()}
        offs = {seed: _off_line(self.places[own], self.places[own]).max() for seed, own in starts.items()}
        every, done = np.ones(len(free), bool), np.zeros(len(free), bool)
        for seed in sorted(starts, key=lambda seed: offs[seed] + (len(starts[seed]) < 3)):
            if not done[seed]:
                cells = self._into_joints(self.grown(_off_line, seed, starts[seed], every, 0.5), seed)
                cells = self._free_stretch(cells, seed, free)
                done[cells] = True
                yield cells

    def curves(self, free: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the rows of cells that lie on a circle, and those that then lie on an ellipse."""
        reach = free.copy()
        reach[self.beside[free]] = True
        done = ~free
        for seed in np.flatnonzero(free).tolist():
            if done[seed]:
                continue
            cells = self.around(seed, 4, free)
            if len(cells) < _LEAST_CURVE or _off_circle(self.places[cells], self.places[cells]).mean() > 0.35:
                continue
            done[self.beside[seed]] = True
            for fit in (_off_circle, _off_conic):
                cells = self.grown(fit, seed, cells, reach, 0.45)
                if len(cells) < _LEAST_CURVE or _off_line(self.places[cells], self.places[cells]).max() < 0.6:
                    break
                yield cells
                done[cells[np.isin(self.beside[self.beside[cells]], cells).all((1, 2))]] = True

    def guesses(self) -> Iterator[Guess]:
        """Yield them all. An object may be bent in some other way, so as a whole it is a doubtful guess."""
        free = np.ones(len(self.places), bool)
        for cells, broad in self.sheets():
            free[cells] &= not broad
            yield Guess(cells)
        yield from map(Guess, self.rods(free))
        yield from map(Guess, self.curves(free))
        if free.all():
            yield Guess(np.flatnonzero(free), doubtful=True)


def guesses_of(cells: SpaceCells) -> list[Guess]:
    """Return the distinct guesses, object by object."""
    found: dict[bytes, Guess] = {}
    for start, count in zip(cells.starts.tolist(), cells.sizes.tolist(), strict=True):
        for guess in _Grower(cells, start, count).guesses():
            if len(own := start + guess.cells) > 2:
                found.setdefault(own.tobytes(), guess._replace(cells=own))
    return list(found.values())


def guesses_in(field: Field) -> list[Guess]:
    """Return a field's guesses, which are grown once."""
    return field.once(guesses_of, lambda: guesses_of(cast(SpaceCells, field.cells)))
