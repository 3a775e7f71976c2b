"""What is computed of a patch's shape. Each holds of shapes with any number of corners."""

import numpy as np
import scipy

from zeroc.core.polygons import moments, spaced
from zeroc.domains.strokes.computed.patches import Patch

#: A convex patch has this share of its hull; and a symmetric one this share in common with itself, turned half round.
_SOLID, _ALIKE = 0.88, 0.8
#: The degrees by which the corners of a right-angled patch may be off: on average, and at most.
_SQUARE = 15.0, 30.0
#: A poised patch has its foot and its top within this share of its width of its middle.
_PLUMB = 0.2


def is_convex(patch: Patch) -> bool:
    """It has no dent to speak of."""
    rim = patch.rim
    area = abs((rim[:-1].conj() * rim[1:]).imag.sum()) / 2
    return bool(area > _SOLID * scipy.spatial.ConvexHull(np.column_stack([rim.real, rim.imag])).volume)


def is_balanced(patch: Patch) -> bool:
    """It is much the same when it is turned upside down."""
    centre = moments(patch.rim)[0] - complex(*patch.origin[::-1])
    step = max(1, min(patch.mask.shape) // 40)
    opposite = np.rint(2 * np.array([centre.imag, centre.real]) - step * np.argwhere(patch.mask[::step, ::step]))
    within = opposite[((opposite >= 0) & (opposite < patch.mask.shape)).all(1)].astype(int)
    return bool(patch.mask[tuple(within.T)].sum() > _ALIKE * len(opposite))


def is_right_angled(patch: Patch) -> bool:
    """It has corners, and all are about right angles."""
    off = np.abs(patch.polygon.angles - 90)
    return bool(len(off) and off.mean() < _SQUARE[0] and off.max() < _SQUARE[1])


def is_poised(patch: Patch) -> bool:
    """It stands on one corner, which is under its middle."""
    corners = patch.polygon.corners
    if not len(corners):
        return False
    middle = spaced(patch.rim, 64).real.mean()
    foot, *rest = corners[np.argsort(-corners.imag)]
    is_clear = foot.imag - rest[0].imag > 0.15 * np.ptp(corners.imag)
    return bool(is_clear and abs(foot.real - middle) < _PLUMB * np.ptp(corners.real))
