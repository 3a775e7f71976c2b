"""Test figures by ruler and compass, with near misses. No model trains on them.

A concept is one of Euclid's figures, or a made-up construction of three to five lines and circles.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import Literal, NamedTuple
from zlib import crc32

import numpy as np

from zeroc.core.examples import Example
from zeroc.core.settings import Span
from zeroc.data.strokes.doodles import Figure, Handwritten, lines, ring
from zeroc.data.strokes.shapes import extent_of
from zeroc.domains.strokes.definitions import Stroke
from zeroc.domains.strokes.tracing.skeleton import length_of

_SIXTY = np.exp(1j * np.pi / 3)


def _turn(degrees: float) -> complex:
    return complex(np.exp(1j * np.radians(degrees)))


def _slip(rng: np.random.Generator) -> complex:
    """Draw a factor that plainly changes both a length and a direction."""
    return complex(np.exp(rng.uniform(0.12, 0.3, 2) * rng.choice([-1, 1], 2) @ [1, 1j]))


#: Each takes a free number from 0 to 1, and two slips: factors that are 1 in a member of the concept.
EUCLID: dict[str, Callable[[float, complex, complex], Figure]] = {
    "Angle": lambda r, s, t: [*lines(0, 1), *lines(s - 1, t * (0.6 + 0.6 * r) * _turn(30 + 110 * r))],
    "Triangle": lambda r, s, t: [*lines(0, 1, (0.6 + 0.7 * r) * _turn(100 - 65 * r), 1 - s * t)],
    "Equilateral": lambda r, s, t: lines(0, t, s * _SIXTY, 0),
    "RightTriangle": lambda r, s, t: lines(0, 1, (0.4 + r) * 1j * s * t, 0),
    "Square": lambda r, s, t: lines(0, 1, (1 + 1j) * s, 1j * t, 0),
    "Oblong": lambda r, s, t: lines(0, 1, (1 + (0.3 + 0.5 * r) * 1j) * s, (0.3 + 0.5 * r) * 1j * t, 0),
    "Rhombus": lambda r, s, t: lines(0, 1, (1 + _turn(35 + 45 * r)) * s, _turn(35 + 45 * r) * t, 0),
    "Rhomboid": lambda r, s, t: lines(
        0, 1, (1 + (0.4 + 0.4 * r) * _turn(75 - 35 * r)) * s, (0.4 + 0.4 * r) * _turn(75 - 35 * r) * t, 0
    ),
    "Parallels": lambda r, s, t: [*lines(0, 1), *lines((0.3 + 0.4 * r) * 1j, (0.3 + 0.4 * r) * 1j + (0.5 + r) * s * t)],
    "Diameter": lambda r, s, t: [*ring(0, 1), *lines(-t, s / abs(s))],
    "Radii": lambda r, s, t: [*ring(0, 1), *lines(1, s - 1, t * _turn(40 + 110 * r))],
    "Chord": lambda r, s, t: [*ring(0, 1), *lines(s * 0.75 ** (s != 1), t * _turn(70 + 90 * r))],
    "Perpendicular": lambda r, s, t: [*lines(-t, 1), *lines(-1j * s * (0.5 + r), 1j * s * (0.5 + r))],
    "Bisector": lambda r, s, t: [*lines(_turn(20 + 40 * r), 0, t * _turn(-20 - 40 * r)), *lines(s - 1, 1 + r)],
}


class _Point(NamedTuple):
    """An earlier point again; or else a new one, on some earlier strokes."""

    again: int | None
    on: tuple[int, ...]


def _program(label: str) -> list[tuple[bool, _Point, _Point]]:
    """Each step is a circle or a line, by two points: its centre and a point of its rim, or its ends."""
    rng, steps = np.random.default_rng(crc32(label.encode())), []

    def point(made: int) -> _Point:
        way = rng.choice(4, p=[0.15, 0.45, 0.15, 0.25]) if made else 0
        on = rng.choice(made, min(made, way), replace=False) if way < 3 else np.zeros(0, int)
        return _Point(int(rng.integers(2 * made)) if way == 3 else None, tuple(map(int, on)))

    for made in range(rng.integers(3, 6)):
        steps.append((bool(rng.random() < 0.4), point(made), point(made)))
    return steps


def _placed(rng: np.random.Generator, point: _Point, points: list[complex], figure: Figure) -> complex | None:
    if point.again is not None:
        return points[point.again]
    if not point.on:
        return complex(*rng.uniform(-1, 1, 2))
    one, *others = (np.interp(np.linspace(0, 64, 513), np.arange(65), figure[number].path) for number in point.on)
    near = one if not others else one[np.abs(one[:, None] - others[0]).min(1) < 0.006]
    return complex(rng.choice(near)) if len(near) else None


def _built(rng: np.random.Generator, steps: Sequence[tuple[bool, _Point, _Point]]) -> Figure | None:
    """Carry a construction out, unless a point is not there, or a stroke is tiny or hides in another."""
    points, figure = list[complex](), list[Stroke]()
    for is_circle, *own in steps:
        first, second = (_placed(rng, point, points, figure) for point in own)
        if first is None or second is None or abs(first - second) < 0.15:
            return None
        points += [first, second]
        figure += ring(first, abs(second - first)) if is_circle else lines(first, second)
    size = extent_of(figure)
    for one, other in combinations(figure, 2):
        apart = np.abs(one.path[:, None] - other.path)
        if max((apart.min(axis) < 0.025 * size).mean() for axis in (0, 1)) > 0.6:
            return None
    return figure if min(length_of(each.path) for each in figure) > 0.12 * size else None


class Constructions(Handwritten):
    """Thin lines and circles at any turn and size."""

    generator: Literal["constructions"] = "constructions"
    side: Span = (150, 320)
    pen: Span = (3.0, 4.0)
    untidy: Span = (0, 0)
    turn: float = 180

    def labels(self, episode: int) -> Sequence[str]:
        """Name one concept: Euclid's come first, and then the made-up ones."""
        return [list(EUCLID)[episode] if episode < len(EUCLID) else f"Construction{episode}"]

    def draw(self, rng: np.random.Generator) -> Example:
        return self.show(self.labels(int(rng.integers(2 * len(EUCLID))))[0], rng)

    def figure(self, label: str, rng: np.random.Generator, dropped: int = 0) -> Figure:
        """Construct a member of a concept; or a near miss, that lacks ``dropped`` of its constraints."""
        if label in EUCLID:
            slips = [_slip(rng) if dropped > least else 1 for least in (0, 2)]
            return EUCLID[label](rng.random(), *slips)
        steps = _feasible(label)
        points = [point for step in steps for point in step[1:]]
        bound = [number for number, point in enumerate(points) if point != (None, ())]
        while True:
            loose = {bound[n] for n in rng.permutation(len(bound))[:dropped]}
            freed = [_Point(None, point.on[1:]) if n in loose else point for n, point in enumerate(points)]
            own = [(step[0], freed[2 * n], freed[2 * n + 1]) for n, step in enumerate(steps)]
            figure = _built(rng, own)
            if figure:
                return figure


@cache
def _feasible(label: str) -> list[tuple[bool, _Point, _Point]]:
    """Return the first program of a name that can often be carried out."""
    rng = np.random.default_rng(0)
    while sum(_built(rng, _program(label)) is not None for _ in range(12)) < 2:
        label += "'"
    return _program(label)
