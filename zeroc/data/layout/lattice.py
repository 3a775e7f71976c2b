"""Figures of lines along rows and columns. A figure is an (n, 4) array: the box of each of its lines."""

from functools import cache
from itertools import combinations

import numpy as np

from zeroc.concepts.concept import Concept, Edge
from zeroc.core.predicate import Word
from zeroc.domains.lines import geometry


def extent(figure: np.ndarray) -> np.ndarray:
    """Return the box around a figure, or around each of several."""
    return np.concatenate([figure[..., :2].min(-2), figure[..., 2:].max(-2)], -1)


def gap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the steps from one box to another: 0 or less where they overlap."""
    return np.maximum(a[..., :2] - b[..., 2:], b[..., :2] - a[..., 2:]).max(-1)


def compatible(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Two lines meet at a right angle, or keep a cell between them."""
    return (gap(a, b) >= 2) | ((gap(a, b) <= 0) & (geometry.horizontal(a) != geometry.horizontal(b)))


def is_clean(figure: np.ndarray) -> bool:
    """Tell whether a figure's lines are exactly the lines of its drawing."""
    long = (figure[:, 2:] - figure[:, :2]).max(1) >= 2
    return bool(long.all() and (compatible(figure[:, None], figure) | np.eye(len(figure), dtype=bool)).all())


def ranks(figure: np.ndarray) -> np.ndarray:
    """Close up a figure, keeping only the order of its coordinates."""
    ranked = np.empty_like(figure)
    for axis in (0, 1):
        ranked[:, axis::2] = np.unique(figure[:, axis::2], return_inverse=True)[1].reshape(-1, 2)
    return ranked


def spread(rng: np.random.Generator, figure: np.ndarray, size: np.ndarray, least: int) -> np.ndarray:
    """Space a figure's coordinates, ``least`` or more apart, so that it spans ``size`` or as little as it can."""
    spaced = ranks(figure)
    for axis in (0, 1):
        count = spaced[:, axis::2].max()
        if count:
            spare = max(0, size[axis] - least * count)
            gaps = least + rng.multinomial(spare, rng.dirichlet(np.full(count, 2.0)))
            spaced[:, axis::2] = np.cumsum([0, *gaps])[spaced[:, axis::2]]
    return spaced


def turn(rng: np.random.Generator, figure: np.ndarray) -> np.ndarray:
    """Rotate and mirror a figure at random, keeping its corner at the origin."""
    corners = figure.reshape(-1, 2, 2)[:, :, rng.permutation(2)] * rng.choice([-1, 1], 2)
    return (np.sort(corners, 1) - corners.min((0, 1))).reshape(-1, 4)


def stretch(rng: np.random.Generator, figure: np.ndarray, sides: tuple[int, int]) -> np.ndarray:
    """Give a figure a height and a width from ``sides``, where it can be that small; orders are kept."""
    size = rng.integers(sides[0] - 1, sides[1], 2)
    for _ in range(6):
        stretched = spread(rng, figure, size, 1)
        if is_clean(stretched):
            return stretched
    return spread(rng, figure, size, 2)


@cache
def every_box(side: int) -> np.ndarray:
    """Return every box on a lattice of even coordinates."""
    boxes = 2 * np.indices((side,) * 4).reshape(4, -1).T
    return boxes[(boxes[:, :2] <= boxes[:, 2:]).all(1) & (boxes[:, :2] < boxes[:, 2:]).any(1)]


def random_figure(rng: np.random.Generator, lines: int) -> np.ndarray:
    """Grow a connected figure, one line at a time."""
    while True:
        boxes = every_box(int(rng.integers(3, 6)))
        boxes = boxes[geometry.horizontal(boxes) | geometry.vertical(boxes)]
        figure = boxes[rng.integers(len(boxes), size=1)]
        while len(figure) < lines:
            fits = compatible(boxes[:, None], figure).all(1) & (gap(boxes[:, None], figure) <= 0).any(1)
            if not fits.any():
                break
            figure = np.concatenate([figure, boxes[fits][rng.integers(fits.sum(), size=1)]])
        else:
            return figure


def signature(figure: np.ndarray, name: str) -> Concept:
    """Describe a figure in full: for each pair, every line relation or its negation."""
    edges = []
    for one, other in combinations(range(len(figure)), 2):
        same_way = geometry.horizontal(figure[one]) == geometry.horizontal(figure[other])
        words = ("parallel", "faces") if same_way else ("perp_edge", "crosses", "ends_on")
        questions = [(one, word, other) for word in words]
        if not same_way:
            questions.append((other, "ends_on", one))
        answers = []
        for first, word, second in questions:
            holds = geometry.RELATIONS[word](figure[first], figure[second])
            answers.append(Edge(f"line{first}", Word(word, not holds), f"line{second}"))
        # Two lines have one joint at most, so naming it denies the others.
        joints = [] if same_way else [edge for edge in answers if not edge[1].negated]
        edges += joints or answers
    return Concept(name, {f"line{n}": (Word("Line"),) for n in range(len(figure))}, tuple(edges))
