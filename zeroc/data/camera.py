"""A pinhole camera."""

from typing import NamedTuple

import numpy as np

from zeroc.data.directions import unit


def _axes(back: np.ndarray, up: np.ndarray) -> np.ndarray:
    right = unit(np.cross(up, back))
    return np.stack([right, np.cross(right, back), -back])


class Camera(NamedTuple):
    """It stands at ``eye`` and looks at ``target``."""

    eye: np.ndarray
    target: np.ndarray
    up: np.ndarray
    #: The tangent of half its field of view, across the picture.
    tangent: float

    @classmethod
    def fitted(cls, eye: np.ndarray, target: np.ndarray, up: np.ndarray, points: np.ndarray, margin: float) -> "Camera":
        """Zoom until a square picture shows ``margin`` times as much as some (n, 3) points fill."""
        seen = (points - eye) @ _axes(unit(eye - target), up).T
        return cls(eye, target, up, float(margin * np.abs(seen[:, :2] / seen[:, 2:]).max()))

    @classmethod
    def aimed(cls, points: np.ndarray, back: np.ndarray, up: np.ndarray, distance: float, margin: float) -> "Camera":
        """Step ``back`` from the middle of some points by ``distance`` times their extent, and zoom to fit them."""
        axes = _axes(back, up)
        own = points @ axes.T
        middle = (own.min(0) + own.max(0)) / 2 @ axes
        eye = middle + distance * np.ptp(own, axis=0).max() * back
        return cls.fitted(eye, eye - back, -axes[1], points, margin)

    @property
    def axes(self) -> np.ndarray:
        """(3, 3) the picture's right and down, and the way that it looks."""
        return _axes(unit(self.eye - self.target), self.up)

    def project(self, points: np.ndarray, size: int) -> np.ndarray:
        """Return where (..., 3) points appear in a square picture, as x + iy, whole at the centres of pixels."""
        seen = (points - self.eye) @ self.axes.T
        place = seen[..., :2] @ [1, 1j] / (seen[..., 2] * self.tangent)
        return size / 2 * (place + 1 + 1j) - 0.5 - 0.5j
