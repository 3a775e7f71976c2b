"""What programs compute from the objects' boxes, under any model. Lengths are percentages of the picture."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

#: The relations that a model need not know.
NEXT_TO, NEAR, HIDES, ABUTS = "next_to", "near", "hides", "abuts"
#: Things are near each other within this share of their mean size, and one hides another from this share of it.
_NEAR, _HIDDEN = 0.5, 0.04


@dataclass(frozen=True)
class Geometry:
    """(N, 2) rows and columns of the corners before and after each object; and the picture's height and width."""

    low: np.ndarray
    high: np.ndarray
    shape: tuple[int, ...]

    @property
    def _centres(self) -> np.ndarray:
        return (self.low + self.high) / 2

    @property
    def _sides(self) -> np.ndarray:
        return self.high - self.low

    @cached_property
    def _shared(self) -> np.ndarray:
        """(N, N, 2) how far two boxes overlap along each axis; or below zero, how far apart they are."""
        return np.minimum(self.high[:, None], self.high) - np.maximum(self.low[:, None], self.low)

    @cached_property
    def _gaps(self) -> np.ndarray:
        return np.linalg.norm(self._shared.clip(max=0), axis=2)

    @cached_property
    def _hiding(self) -> np.ndarray:
        """(N, N) the share of the second box that the first covers, if that reaches lower."""
        return self._shared.clip(0).prod(2) / self._sides.prod(1) * (self.high[:, :1] > self.high[:, 0])

    def measure(self, name: str) -> np.ndarray:
        """Return a measure of each object, or ``box_distance`` of each pair."""
        centres, longer = self._centres, max(self.shape)
        measures = {
            "across": lambda: centres[:, 1] / self.shape[1],
            "down": lambda: centres[:, 0] / self.shape[0],
            "base": lambda: self.high[:, 0] / self.shape[0],
            "left_edge": lambda: self.low[:, 1] / self.shape[1],
            "right_edge": lambda: self.high[:, 1] / self.shape[1],
            "top_edge": lambda: self.low[:, 0] / self.shape[0],
            "bottom_edge": lambda: self.high[:, 0] / self.shape[0],
            "offset": lambda: np.linalg.norm(centres - (centres.min(0) + centres.max(0)) / 2, axis=1) / longer,
            "box_area": lambda: self._sides.prod(1) / np.prod(self.shape),
            "box_height": lambda: self._sides[:, 0] / self.shape[0],
            "cover": lambda: self._hiding.sum(0),
            "box_distance": lambda: (np.linalg.norm(centres[:, None] - centres, axis=2) + self._gaps) / (2 * longer),
        }
        return 100 * measures[name]()

    def holds(self, name: str) -> np.ndarray:
        """Return the (N, N) truth of ``HIDES``, ``ABUTS`` or ``NEAR``, which also stands for ``NEXT_TO``."""
        if name == HIDES:
            return self._hiding > _HIDDEN
        if name == ABUTS:
            return self._gaps <= 0
        size = np.sqrt(self._sides.prod(1))
        return self._gaps <= _NEAR * (size[:, None] + size) / 2
