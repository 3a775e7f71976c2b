"""The forms of parts in space: their middles, with the box and the extent of their surfaces."""

from functools import cached_property

import numpy as np
import scipy

from zeroc.core.cells import Cells
from zeroc.core.forms import Filament, principal_frame
from zeroc.domains.space.cells import DEPTH

_SHAPES = {"Line": "straight", "Arc": "curved", "Circle": "closed"}


class BarForm(Filament):
    """Angles and distances are those of the cells' centres. ``surface`` is the points that the cells own."""

    def __init__(self, table: Cells, cells: np.ndarray, surface: np.ndarray, kind: str) -> None:
        super().__init__(table.position[cells], float(table.pitch[cells].max()), _SHAPES.get(kind, ""))
        self.surface = surface if len(surface) else self.points
        self._radius = self.pitch * float(np.median(table.planes[cells, DEPTH]))

    @cached_property
    def box(self) -> np.ndarray:
        return np.array([self.surface.min(0), self.surface.max(0)])

    @cached_property
    def _sides(self) -> list[float]:
        return (self.box[1] - self.box[0]).tolist()

    @cached_property
    def _axes(self) -> np.ndarray:
        """As columns, the directions in which it spreads: least, more and most."""
        return principal_frame(self.points)[1]

    @cached_property
    def _outline(self) -> np.ndarray:
        """(n, 2) the corners of its convex hull, seen square to its plane."""
        flat = (self.surface - self.surface[0]) @ self._axes[:, 1:]
        return flat[scipy.spatial.ConvexHull(flat, qhull_options="QJ").vertices] if len(flat) > 3 else flat

    @property
    def area(self) -> float:
        """What its outline encloses."""
        (x, y), (next_x, next_y) = self._outline.T, np.roll(self._outline, -1, 0).T
        return float(abs(x @ next_y - y @ next_x) / 2)

    @cached_property
    def length(self) -> float:
        """A straight bar runs as far as the surface about its axis does, and so through a joint at its end."""
        if self.shape != "straight" or np.isnan(self.axis).any():
            return super().length
        offset = self.surface - self.points.mean(0)
        along = offset @ self.axis
        near = np.linalg.norm(offset - along[:, None] * self.axis, axis=1) < 1.5 * self._radius
        return max(super().length, float(np.ptp(along[near])) if near.any() else 0)


class SheetForm(BarForm):
    """A plate. Its direction is its plane's, and it has no ends."""

    is_sheet = True

    @cached_property
    def axis(self) -> np.ndarray:
        return self._axes[:, 0]

    @cached_property
    def ends(self) -> np.ndarray:
        return np.full((2, 2, 3), np.nan)

    @cached_property
    def length(self) -> float:
        """The longer side of the least oblong that holds it."""
        corners = self._outline @ np.array([1, 1j])
        turned = corners * np.exp(-1j * np.angle(np.roll(corners, -1) - corners))[:, None]
        sides = np.stack([np.ptp(turned.real, axis=1), np.ptp(turned.imag, axis=1)], 1)
        return float(sides[sides.prod(1).argmin()].max())
