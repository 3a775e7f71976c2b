"""The form of some traced ink: its centre lines, with the box and the area of its pixels."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from zeroc.core.field import Field
from zeroc.core.forms import Filament

_SHAPES = {"Line": "straight", "Arc": "curved", "Circle": "closed"}
#: An outline closes across a gap of twice this many cells; and its inside is found at this many points to a cell.
_BRIDGE, _FINE = 2.5, 4


class InkForm(Filament):
    """Lengths, angles and distances are those of the centre lines, where the energies take them to lie."""

    def __init__(self, field: Field, cells: np.ndarray, kind: str) -> None:
        super().__init__(field.cells.points[cells], float(field.cells.pitch[cells].max()), _SHAPES.get(kind, ""))
        self._field, self._cells = field, cells

    @cached_property
    def pixels(self) -> np.ndarray:  # type: ignore[override]
        """Its ink. Cells that are smaller than a pixel may own none, and then have those that they lie on."""
        own = self._field.pixels(self._cells)
        return own if len(own) else np.rint(self._field.cells.position[self._cells]).astype(int)

    @cached_property
    def box(self) -> np.ndarray:
        return np.array([self.pixels.min(0), self.pixels.max(0)])

    @cached_property
    def length(self) -> float:
        """Thinning cuts a sharp corner short, so a line that is seen face on runs as far as its ink, less the pen."""
        along, cells = super().length, self._field.cells
        if self.shape != "straight" or cells.points is not cells.position or not along:
            return along
        pen = len(self.pixels) / along
        return max(along, float(np.ptp(self.pixels @ self.axis)) + 1 - pen)

    @property
    def area(self) -> float:
        """Its ink, and all that it encloses."""
        step = max(1, int(self.pitch / _FINE))
        bridge = _BRIDGE * self.pitch / step
        places = (self.pixels - self.box[0]) // step + int(bridge) + 2
        ink = np.zeros(places.max(0) + int(bridge) + 3, bool)
        ink[tuple(places.T)] = True
        grown = ndimage.distance_transform_edt(~ink) <= bridge
        filled = ndimage.binary_fill_holes(grown)
        covered = ndimage.binary_fill_holes(ink)
        if (filled & ~grown & ~covered).any():
            covered |= ndimage.distance_transform_edt(filled) > bridge
        if np.array_equal(covered, ink):
            return len(self.pixels)
        # A coarse point on the rim is about half inked.
        rim = covered & ~ndimage.binary_erosion(covered)
        return float(covered.sum() * step**2 - rim.sum() * step * (step - 1) / 2)
