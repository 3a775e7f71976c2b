"""Gathering marks into figures."""

import numpy as np
import scipy
from scipy import ndimage, sparse

from zeroc.core.errors import InputError

MAX_MARKS = 2000
#: A pen may leave a gap of this share of the larger mark's length, or of the smaller's.
_GAP = (0.2, 0.45)


def _is_stroke(points: np.ndarray) -> bool:
    across, along = np.linalg.eigvalsh(np.cov(points.T, bias=True))
    return bool(across < 0.09 * along)


def figures_of(found: np.ndarray) -> np.ndarray:
    """Number the figures from 1. Specks are dropped, and marks with a small gap between them are one figure.

    Two marks join only if one is a lone stroke or their boxes interlock, so the letters of a word stay apart.
    """
    labels = ndimage.label(found, np.ones((3, 3)))[0]
    places = ndimage.find_objects(labels)
    boxes = np.array([[rows.start, columns.start, rows.stop, columns.stop] for rows, columns in places]).reshape(-1, 4)
    length = (boxes[:, 2:] - boxes[:, :2]).max(1)
    kept = np.flatnonzero(length >= max(5, min(12, 0.12 * length.max(initial=0))))
    if len(kept) > MAX_MARKS:
        raise InputError(f"{len(kept)} marks, over the limit of {MAX_MARKS} for a drawing; crop it")
    boxes, length = boxes[kept], length[kept]
    points = [np.argwhere(labels[places[n]] == n + 1) + box[:2] for n, box in zip(kept, boxes, strict=True)]
    stroke = np.array([_is_stroke(each) for each in points], bool)
    apart = np.maximum(boxes[:, None, :2] - boxes[:, 2:], boxes[:, :2] - boxes[:, None, 2:]).max(2, initial=-(2**30))
    nested = ((boxes[:, None, :2] > boxes[:, :2]) & (boxes[:, None, 2:] < boxes[:, 2:])).all(2)
    reach = np.minimum(_GAP[0] * np.maximum.outer(length, length), _GAP[1] * np.minimum.outer(length, length))
    lone = (stroke[:, None] & ~nested.T) | (stroke & ~nested)
    joined = np.triu((apart < reach) & (lone | ((apart < -reach) & ~nested & ~nested.T)), 1)
    for one, other in np.argwhere(joined):
        near = scipy.spatial.KDTree(points[one]).query(points[other], distance_upper_bound=reach[one, other])[0]
        joined[one, other] = np.isfinite(near).any()
    number = np.zeros(len(places) + 1, np.int32)
    number[kept + 1] = 1 + sparse.csgraph.connected_components(sparse.csr_array(joined), directed=False)[1]
    return number[labels]
