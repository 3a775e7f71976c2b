"""Single bars and plates, of which training scenes are made. Each is made flat in the plane of the first two axes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from zeroc.data.placement import log_uniform
from zeroc.domains.space.definitions import Spine

#: The cells between the points of a centre line, and of a middle plane.
_ALONG, _OVER = 0.35, 0.7


@dataclass(frozen=True, eq=False)
class Stock:
    """A primitive, and a way to draw points on its surface at some number to a square cell."""

    spine: Spine
    surface: Callable[[np.random.Generator, float], np.ndarray]

    def moved(self, turn: np.ndarray, shift: Any = 0.0) -> "Stock":
        """Turn it, and shift it."""
        return Stock(self.spine.moved(turn, shift), lambda rng, density: self.surface(rng, density) @ turn.T + shift)


def bar(rng: np.random.Generator, kind: str, path: np.ndarray, radius: float) -> Stock:
    """Sweep a section along a complex path. It is round or square; a straight bar's may be oblong, or taper."""
    walked = np.append(0, np.cumsum(np.abs(np.diff(path))))
    length, closed = walked[-1], kind == "Circle"
    square, half, taper = rng.random() < 0.55, np.array([radius, radius]), 1.0
    if kind == "Line" and rng.random() < 0.35:
        slat = min(rng.uniform(0.5, 1.15), length / 12)
        half[rng.integers(2)] = max(min(radius * rng.uniform(1, 2), length / 5), slat)
    elif kind == "Line" and rng.random() < 0.15:
        taper = rng.uniform(0.5, 1)

    def surface(rng: np.random.Generator, density: float) -> np.ndarray:
        sides, caps = 4 * half.sum() * length, 8 * half.prod() * (not closed)
        count = max(int(density * (sides + caps)), int(3 * length))
        along, turn = rng.uniform(0, length, count), rng.uniform(0, 2 * np.pi, count)
        section = np.stack([np.cos(turn), np.sin(turn)], 1)
        section /= np.abs(section).max(1, keepdims=True) if square else 1
        cap = rng.random(count) < caps / (sides + caps)
        section[cap] *= rng.random((cap.sum(), 1)) ** 0.5
        along[cap] = length * rng.integers(2, size=cap.sum())
        section *= half * np.interp(along, [0, length], [1, taper])[:, None]
        heading = np.interp(along, walked, np.gradient(path))
        flat = np.interp(along, walked, path) + 1j * heading / np.abs(heading) * section[:, 0]
        return np.stack([flat.real, flat.imag, section[:, 1]], 1)

    inset = 0 if closed else min(half.mean(), length / 4)
    along = np.linspace(inset, length - inset, max(8, int(length / _ALONG)))
    flat, to_end = np.interp(along, walked, path), np.minimum(along, along[::-1]) - inset + 99 * closed
    return Stock(Spine(kind, np.stack([flat.real, flat.imag, 0 * along], 1), to_end, half.mean(), length), surface)


def line(rng: np.random.Generator, length: float, radius: float) -> Stock:
    """Make a straight bar, from the origin along the first axis."""
    return bar(rng, "Line", np.array([0, length + 0j]), min(radius, length / 5.5))


def curve(rng: np.random.Generator, kind: str, size: float, radius: float) -> Stock:
    """Make a ring or an arc, of a circle or of an ellipse."""
    span = 2 * np.pi if kind == "Circle" else np.radians(rng.choice([180, *rng.uniform(75, 290, 2)]))
    turns = np.linspace(0, span, 64) + rng.uniform(0, 2 * np.pi) * (rng.random() < 0.5)
    path = np.cos(turns) + 1j * np.sin(turns) * (rng.uniform(0.6, 1) if rng.random() < 0.25 else 1)
    size = max(size, 5.5 if kind == "Circle" else 7)
    path *= size / np.abs(path[:, None] - path).max()
    return bar(rng, kind, path, min(radius, size / 10))


def plate(rng: np.random.Generator, length: float) -> Stock:
    """Make a slab: mostly an oblong, and otherwise an oval or a triangle. Some have no thickness."""
    corners = rng.choice([4, 24, 3], p=[0.8, 0.13, 0.07])
    length = max(length, 6 if corners == 4 else 10)
    width = max(3.8 if corners == 4 else 7, length * min(1, rng.uniform(0.15, 1.2)))
    radius = 0.0 if rng.random() < 0.07 else min(log_uniform(rng, (0.1, 2.6)), width / 6.5)
    outline = np.exp(2j * np.pi * (np.arange(corners) + 0.5) / corners)
    outline = outline.real * length / np.ptp(outline.real) + 1j * outline.imag * width / np.ptp(outline.imag)
    edges = np.roll(outline, -1) - outline
    low = complex(outline.real.min(), outline.imag.min())

    def to_rim(flat: np.ndarray) -> np.ndarray:
        return ((flat[:, None] - outline) / edges * np.abs(edges)).imag.min(1)

    def surface(rng: np.random.Generator, density: float) -> np.ndarray:
        faces = low + rng.random((int(2 * density * length * width), 2)) @ np.array([length, 1j * width])
        faces, sides = faces[to_rim(faces) >= 0], np.abs(edges)
        edge = rng.choice(corners, int(density * sides.sum() * 2 * radius), p=sides / sides.sum())
        flat = np.append(faces, outline[edge] + rng.random(len(edge)) * edges[edge])
        height = np.append(rng.choice([-1, 1], len(faces)), rng.uniform(-1, 1, len(edge)))
        return np.stack([flat.real, flat.imag, radius * height], 1)

    x, y = (np.linspace(radius, side - radius, 2 + int(side / _OVER)) for side in (length, width))
    flat = (low + x[:, None] + 1j * y).ravel()
    flat = flat[to_rim(flat) >= radius - 1e-6]
    points = np.stack([flat.real, flat.imag, 0 * flat.real], 1)
    return Stock(Spine("Plate", points, (to_rim(flat) - radius).clip(0), radius, length), surface)
