"""Extremes over square windows. Shifts that double are many times quicker on bytes than SciPy's filters."""

import numpy as np
from scipy import ndimage

AROUND = np.ones((3, 3), bool)
#: How far a window reaches from its middle: one number, or rows and columns.
Reach = int | tuple[int, int]


def _extreme(layer: np.ndarray, reach: Reach, pick: np.ufunc) -> np.ndarray:
    reaches = (reach, reach) if isinstance(reach, int) else reach
    layer = np.pad(layer, [(each, each) for each in reaches] + [(0, 0)] * (layer.ndim - 2), "edge")
    for own in reaches:
        span = 1
        while span <= 2 * own:
            step = min(span, 2 * own + 1 - span)
            layer = pick(layer[step:], layer[:-step])
            span += step
        layer = layer.swapaxes(0, 1)
    return layer


def dilated(layer: np.ndarray, reach: Reach) -> np.ndarray:
    return _extreme(layer, reach, np.maximum)


def eroded(layer: np.ndarray, reach: Reach) -> np.ndarray:
    return _extreme(layer, reach, np.minimum)


def closed(layer: np.ndarray, reach: Reach) -> np.ndarray:
    """Fill the valleys that are narrower than the window. Steps and slopes stay as they are."""
    return eroded(dilated(layer, reach), reach)


def opened(layer: np.ndarray, reach: Reach) -> np.ndarray:
    """Level the peaks that are narrower than the window."""
    return dilated(eroded(layer, reach), reach)


def brightest(picture: np.ndarray) -> np.ndarray:
    """Return the greatest of the three channels."""
    return np.maximum(np.maximum(picture[..., 0], picture[..., 1]), picture[..., 2])


def pieces_with(marked: np.ndarray, seeds: np.ndarray, least: float = 1) -> np.ndarray:
    """Keep the connected pieces of ``marked`` that hold at least so many seeds."""
    labels, count = ndimage.label(marked, AROUND)
    wanted = np.bincount(labels[seeds], minlength=count + 1) >= least
    wanted[0] = False
    return wanted[labels]
