"""The exact definitions of the outlines. They label training data; a learned model never calls them."""

from collections.abc import Callable

import numpy as np


def is_rect(mask: np.ndarray) -> bool:
    """Tell whether a tightly cropped mask is the outline of a rectangle with sides of 3 or more."""
    return min(mask.shape) >= 3 and not mask[1:-1, 1:-1].any() and mask.sum() == 2 * sum(mask.shape) - 4


def is_eshape(mask: np.ndarray) -> bool:
    """Tell whether a tightly cropped mask is an E with bars of equal length, in any rotation."""
    for turned in (mask, mask[:, ::-1], mask.T, mask.T[:, ::-1]):
        bars, (height, width) = np.flatnonzero(turned.all(1)), turned.shape
        spaced = len(bars) == 3 and bars[0] == 0 and 1 < bars[1] < height - 2 and bars[2] == height - 1
        if width >= 3 and spaced and turned[:, 0].all() and turned.sum() == height + 3 * (width - 1):
            return True
    return False


#: Primitives that a mask is or is not, whatever lies around it.
OUTLINES: dict[str, Callable[[np.ndarray], bool]] = {"Rect": is_rect, "Eshape": is_eshape}
