"""Trials of chains and rings: one file for figures of any number of lines, on paper and on grids.

A figure is the complex points of its corners. One that closes ends on its first.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

import zeroc
from zeroc.core.parts import Part
from zeroc.core.settings import IntSpan
from zeroc.data.pen import framed, inked
from zeroc.data.strokes.shapes import spin
from zeroc.experiments.trial import Measures, Setup, Trial

Corners = np.ndarray


def _walked(steps: np.ndarray) -> Corners:
    return np.append(0, np.cumsum(steps))


def _closed(corners: Corners) -> Corners:
    return np.append(corners, corners[0])


def _round_a_circle(rng: np.random.Generator, count: int, stray: float) -> Corners:
    return np.exp(2j * np.pi * (np.arange(count) + rng.uniform(-stray, stray, count)) / count)


def polygon(rng: np.random.Generator, lines: int) -> Corners:
    """Put corners round an ellipse, each up to a sixth of a side from its even place."""
    points = _round_a_circle(rng, lines, 1 / 6) * spin(rng)
    return _closed(points.real + 1j * rng.uniform(0.75, 1) * points.imag)


def zigzag(rng: np.random.Generator, lines: int) -> Corners:
    """Turn left and right, with corners of about 30 to 120 degrees."""
    slant = np.radians(90 - (rng.uniform(35, 115) + rng.uniform(-5, 5, lines)) / 2)
    return _walked(rng.uniform(0.8, 1.2, lines) * np.exp(1j * slant * (-1) ** np.arange(lines)))


def stairs(rng: np.random.Generator, lines: int) -> Corners:
    """Go across and down, by 2 to 4 cells."""
    return _walked(rng.integers(2, 5, lines) * 1j ** (np.arange(lines) % 2))


def star(rng: np.random.Generator, lines: int) -> Corners:
    """Draw the outline of a star. An odd number of lines is rounded down."""
    depths = np.tile([1, rng.uniform(0.35, 0.5)], lines // 2)
    return _closed(_round_a_circle(rng, len(depths), 0.1) * depths)


def pentagram(rng: np.random.Generator, lines: int) -> Corners:
    """Draw a star whose lines cross. An even number of lines is rounded up."""
    points = _round_a_circle(rng, lines | 1, 0.1)
    return _closed(points[np.arange(len(points)) * (len(points) // 2) % len(points)])


def skyline(rng: np.random.Generator, lines: int) -> Corners:
    """Draw a polygon on a grid: columns of different heights on one floor. An odd number of lines is rounded down."""
    heights = [int(rng.integers(1, 6))]
    while len(heights) < lines // 2 - 1:
        heights.append(rng.choice([each for each in range(1, 6) if each != heights[-1]]))
    edges = _walked(rng.integers(2, 4, len(heights)))
    tops = np.stack([edges[:-1], edges[1:]], 1) + 2j * np.array(heights)[:, None]
    return _closed(np.array([0, *tops.ravel(), edges[-1]]))


def on_paper(figures: Sequence[Corners], pen: float) -> tuple[np.ndarray, list[Corners]]:
    """Ink figures that are in pixels, and return the picture with their corners in it."""
    placed, shape = framed(figures, 1, 12)
    ink = inked([np.array(line) for corners in placed for line in pairwise(corners)], shape, pen)
    return np.dstack([(255 - 255 * ink).astype(np.uint8)] * 3), placed


def honeycomb(cells: int, side: float = 40) -> np.ndarray:
    """Draw hexagons that share their sides, row by row."""
    rows, columns = np.divmod(np.arange(cells), int(np.ceil(cells**0.5)))
    centres = 3**0.5 * (columns + rows % 2 / 2) + 1.5j * rows
    hexagon = 1j * np.exp(2j * np.pi * np.arange(7) / 6)
    return on_paper([side * (centre + hexagon) for centre in centres], 2)[0]


def _side_by_side(figure: Corners, other: Corners, gap: float) -> list[Corners]:
    return [figure, other - other.real.min() + figure.real.max() + gap + 1j * (figure.imag.min() - other.imag.min())]


def _lies_along(member: Part, line: tuple[complex, complex], reach: float) -> bool:
    """Tell whether a member has no pixel further than ``reach`` from a line, and comes as near to both its ends."""
    start, end = line
    points = member.pixels @ np.array([1j, 1])
    along = ((points - start) / (end - start)).real.clip(0, 1)
    strays = np.abs(points - start - along * (end - start)).max()
    return max(strays, np.abs(points - start).min(), np.abs(points - end).min()) <= reach + 1e-6


def are_its_lines(members: Sequence[Part], corners: Corners, share: float) -> bool:
    """Tell whether members are a figure's lines in order, either way and from any side, to a share of each length."""
    lines = list(pairwise(corners.tolist()))
    starts = range(len(lines) if corners[0] == corners[-1] else 1)
    orders = (way[start:] + way[:start] for way in (lines, lines[::-1]) for start in starts)
    return len(members) == len(lines) and any(
        all(_lies_along(member, (a, b), share * abs(b - a)) for member, (a, b) in zip(members, order, strict=True))
        for order in orders
    )


_FIGURES: dict[str, Callable[[np.random.Generator, int], Corners]] = {
    figure.__name__: figure for figure in (polygon, zigzag, stairs, star, pentagram, skyline)
}


class Strung(Trial):
    """A figure beside one that is not the concept. It is right if it is the one instance, with its lines in order."""

    task: Literal["series"]
    concept: str
    figure: Literal["polygon", "zigzag", "stairs", "star", "pentagram", "skyline"]
    lines: IntSpan
    #: Whether it is drawn in cells, where each member must be exact; or else by a pen, where it has a quarter's leeway.
    cells: bool = False

    def measure(self, setup: Setup, index: int) -> Measures:
        rng = setup.rng(index)
        figure = _FIGURES[self.figure](rng, int(rng.integers(self.lines[0], self.lines[1] + 1)))
        other = stairs(rng, 4) if self.figure in ("polygon", "skyline") else skyline(rng, 6)
        image, corners = (self._in_cells if self.cells else self._by_pen)(rng, figure, other)
        found = zeroc.detect(image, self.concept, **setup.options(self.model, self.method)).instances
        members = [own for instance in found for own in instance.members.values()]
        right = len(members) == 1 and are_its_lines(members[0], corners, 0 if self.cells else 0.25)
        return {"accuracy": float(right)}

    def _by_pen(self, rng: np.random.Generator, *figures: Corners) -> tuple[np.ndarray, Corners]:
        side = rng.uniform(100, 260)
        turned = [corners * spin(rng) for corners in figures]
        figure, other = (corners * side / max(np.ptp(corners.real), np.ptp(corners.imag)) for corners in turned)
        image, placed = on_paper(_side_by_side(figure, 0.7 * other, 0.4 * side), rng.uniform(1.5, 4))
        return image, placed[0]

    def _in_cells(self, rng: np.random.Generator, *figures: Corners) -> tuple[np.ndarray, Corners]:
        figure, other = (np.round(corners * 1j ** rng.integers(4)) for corners in figures)
        placed, shape = framed(_side_by_side(figure, other, 3), 1, 1)
        grid = np.zeros(shape, int)
        for corners in placed:
            colour = rng.integers(1, 10)
            for line in map(np.array, pairwise(corners)):
                (top, bottom), (left, right) = (np.sort(each).astype(int) for each in (line.imag, line.real))
                grid[top : bottom + 1, left : right + 1] = colour
        return grid, placed[0]
