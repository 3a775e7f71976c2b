"""The zones of even colour in a picture, and which of them is the paper."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from PIL import Image, ImageDraw
from scipy import ndimage

from zeroc.core.cells import components
from zeroc.domains.strokes.inking.windows import brightest, dilated, eroded

#: Colours within this many levels are one.
_SAME = 7
#: A sheet covers this share of the picture at least, and so much of it is written on.
_SHEET, _WRITTEN = 0.12, 0.004


def hull_of(marked: np.ndarray) -> np.ndarray:
    """Mark the convex hull."""
    rows = np.flatnonzero(marked.any(1))
    columns = np.concatenate([marked.argmax(1)[rows], marked.shape[1] - 1 - marked[:, ::-1].argmax(1)[rows]])
    points = np.stack([columns, np.tile(rows, 2)], 1)
    canvas = Image.new("1", marked.shape[::-1])
    if len(rows) > 2:
        corners = points[scipy.spatial.ConvexHull(points, qhull_options="QJ").vertices]
        ImageDraw.Draw(canvas).polygon(corners.ravel().tolist(), 1)
    return np.asarray(canvas) | marked


def _steps(picture: np.ndarray, pieces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs of pieces that follow one another along a row or a column, and the mean step of colour."""
    pairs, steps = [], []
    for own, colours in ((pieces[::2], picture[::2]), (pieces.T[::2], picture.swapaxes(0, 1)[::2])):
        ends = np.diff(own > 0, prepend=False, append=False)
        rows, columns = np.nonzero((ends[:, 1:] | ends[:, :-1]) & (own > 0))
        labels = own[rows, columns].astype(np.int64)
        crossed = (np.diff(labels) != 0) & (np.diff(rows) == 0)
        step = np.diff(colours[rows, columns].astype(np.int16), axis=0) * np.sign(np.diff(labels))[:, None]
        pairs.append(np.sort([labels[:-1], labels[1:]], 0)[:, crossed])
        steps.append(step[crossed])
    first, second = np.concatenate(pairs, 1)
    keys, which, counts = np.unique(first << 32 | second, return_inverse=True, return_counts=True)
    sums = np.stack([np.bincount(which, channel, len(keys)) for channel in np.concatenate(steps).T])
    return np.stack([keys >> 32, keys & (2**32 - 1)]), np.abs(sums).max(0) / counts


@dataclass(frozen=True)
class Zones:
    """The flat pixels of a picture, numbered by zone from 1. A zone runs on under ink, and through soft shadows."""

    picture: np.ndarray
    labels: np.ndarray
    #: The levels by which one colour varies from pixel to pixel.
    tolerance: float

    @classmethod
    def of(cls, picture: np.ndarray) -> "Zones":
        rough = brightest(dilated(picture, 1) - eroded(picture, 1))
        tolerance = _SAME + 1.5 * min(float(np.quantile(rough[::3, ::3], 0.3)), 4 * _SAME)
        pieces, count = ndimage.label(eroded(rough <= tolerance, 1))
        pairs, steps = _steps(picture, pieces)
        alike = pairs[:, steps <= max(_SAME, tolerance / 2)]
        return cls(picture, components(count + 1, alike.T)[pieces], tolerance)

    @cached_property
    def areas(self) -> np.ndarray:
        """Each zone's share of the picture."""
        return self._shares(self.labels[::2, ::2])

    @cached_property
    def rims(self) -> np.ndarray:
        """Each zone's share of the picture's rim."""
        return self._shares(np.concatenate([*self.labels[[0, -1]], *self.labels.T[[0, -1]]]))

    @cached_property
    def colours(self) -> np.ndarray:
        """Each zone's mean colour. Number 0 has that of the pixels which are not flat."""
        labels, colours = self.labels[::2, ::2].ravel(), self.picture[::2, ::2].reshape(-1, 3)
        sums = np.stack([np.bincount(labels, channel, len(self.areas)) for channel in colours.T], 1)
        return sums / np.bincount(labels, minlength=len(sums)).clip(1)[:, None]

    def _shares(self, labels: np.ndarray) -> np.ndarray:
        counts = np.bincount(labels.ravel(), minlength=self.labels.max() + 1)
        counts[0] = 0
        return counts / labels.size

    def paper(self, colour: tuple[int, ...] | None = None) -> int:
        """Return the largest zone of a colour. With none, that at the rim; or a lighter one that is written on."""
        if colour is not None:
            return int((self.areas * np.exp(-np.abs(self.colours - colour).max(1) / _SAME)).argmax())
        outer = int((self.rims + 0.01 * self.areas).argmax())
        lighter = self.areas * (self.colours.mean(1) > self.colours[outer].mean() + 2 * _SAME)
        if lighter.max() < _SHEET:
            return outer if self.rims[outer] > 0.5 else int(self.areas.argmax())
        own = self.labels[::2, ::2] == lighter.argmax()
        inside = eroded(hull_of(own), 2)
        return int(lighter.argmax()) if (inside & ~own).sum() > _WRITTEN * inside.sum() else outer

    def like(self, paper: int) -> np.ndarray:
        """Tell which zones are the paper, or may be the paper in a hard shadow."""
        ratios = (self.colours + 8) / (self.colours[paper] + 8)
        alike = (ratios.min(1) > 0.75 * ratios.max(1)) & (ratios.min(1) > 0.3) & (self.areas > 0.02) & (self.rims > 0)
        alike[paper] = True
        return alike
