"""Bodies: strokes in a plane, given a cross-section. Lengths are in cells, and a plane's y runs downwards."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from zeroc.core.solid import Mesh
from zeroc.domains.strokes.definitions import Stroke

#: The kinds of stroke that are no part: a knob on a figure, and a block or ball that is no figure at all.
KNOB, LUMP = "knob", "lump"
_SQUARE = np.repeat([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j, 1 + 1j], 2)[1:-1]
_ROUND = np.exp(2j * np.pi * np.arange(13) / 12)
#: How far past an end each ring of a cap lies, and its size. A ring that is given twice makes an edge.
_FLAT, _DOME = ((1, 1), (1, 1), (1, 1e-3)), ((0, 1), (0.5, 0.87), (0.87, 0.5), (1, 1e-3))


def corners(stroke: Stroke) -> np.ndarray:
    """Return as few points as give a stroke's shape."""
    return stroke.path[:: 2 if stroke.kind in ("Arc", "Circle") else len(stroke.path) - 1]


@dataclass(frozen=True)
class SweptBody:
    """Some strokes of one paint. Its ends reach half a width past their centre lines."""

    strokes: list[Stroke]
    width: float
    depth: float
    round: bool
    paint: int
    #: The origin of its plane, its two axes, and the normal on the camera's side.
    frame: np.ndarray = field(default_factory=lambda: np.array([[0.0, 0, 0], [1, 0, 0], [0, -1, 0], [0, 0, 1]]))

    def in_space(self, points: np.ndarray, height: np.ndarray | float = 0.0) -> np.ndarray:
        """Place points of its plane."""
        return self.frame[0] + np.stack(np.broadcast_arrays(points.real, points.imag, height), -1) @ self.frame[1:]

    def front(self, points: np.ndarray) -> np.ndarray:
        """Place points on the face that the camera sees, or for a round section on its axis."""
        return self.in_space(points, 0.0 if self.round else self.depth / 2)

    @cached_property
    def meshes(self) -> list[Mesh]:
        """The mesh of each stroke: its section, swept along it."""
        return [self._swept(each) for each in self.strokes]

    def _swept(self, stroke: Stroke) -> Mesh:
        path = corners(stroke)
        way = np.gradient(path)
        way = way / np.abs(way)
        sizes = np.ones(len(path))
        if stroke.kind != "Circle":
            past, cap = np.array(_DOME if self.round else _FLAT).T
            first = path[0] - way[0] * past * self.width / 2
            last = path[-1] + way[-1] * past * self.width / 2
            path = np.concatenate([first[::-1], path[1:-1], last])
            sizes = np.concatenate([cap[::-1], sizes[1:-1], cap])
            way = np.pad(way, len(past) - 1, "edge")
        section = _ROUND if self.round else _SQUARE
        rings = sizes[:, None] * section / 2
        vertices = self.in_space(path[:, None] + 1j * way[:, None] * rings.real * self.width, rings.imag * self.depth)
        at = np.arange(rings.size).reshape(rings.shape)
        a = at[:-1, :-1]
        b = at[1:, :-1]
        c = at[1:, 1:]
        d = at[:-1, 1:]
        # Between two copies of a ring or of a corner there is no face.
        has_area = np.outer((np.diff(path) != 0) | (np.diff(sizes) != 0), np.diff(section) != 0)
        return Mesh(vertices.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1)[has_area].reshape(-1, 3))

    def owners(self, points: np.ndarray) -> np.ndarray:
        """Return (strokes, points): the strokes that each point of its surface is of. A joint is of all that join."""
        flat = (points - self.frame[0]) @ (self.frame[1] + 1j * self.frame[2])
        norm = np.hypot if self.round else np.maximum
        gaps = []
        for stroke in self.strokes:
            path = corners(stroke)
            steps = np.diff(path)
            seen = (flat[:, None] - path[:-1]) * (np.abs(steps) / steps)
            past = np.maximum(-seen.real, seen.real - np.abs(steps)).clip(0)
            gaps.append(norm(past, np.abs(seen.imag)).min(1))
        return np.array(gaps) <= np.maximum(np.min(gaps, 0), 0.51 * self.width)
