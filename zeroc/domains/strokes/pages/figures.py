"""Gathering marks into figures."""

import numpy as np

from zeroc.core.cells import components, ranks
from zeroc.core.errors import InputError
from zeroc.domains.strokes.pages.marks import Marks

MAX_MARKS = 2000
#: A pen may leave a gap of this share of the larger mark's length, or of the smaller's;
_GAP = (0.2, 0.45)
#: and of no more than this many times its own width, however large the page.
_PENS = 30


def figures_of(found: np.ndarray, widest: float = np.inf) -> np.ndarray:
    """Number the figures from 1. Specks are dropped, and marks with a small gap between them are one figure.

    Two marks join only if one is a lone stroke or their boxes interlock, so the letters of a word stay apart.
    They never join across more than ``widest`` pixels.
    """
    marks = Marks(found)
    if not marks.count:
        return marks.labels
    length = (marks.boxes[:, 2:] - marks.boxes[:, :2]).max(1)
    kept = np.flatnonzero(length >= max(5, min(12, 0.12 * length.max())))
    if len(kept) > MAX_MARKS:
        raise InputError(f"{len(kept)} marks, over the limit of {MAX_MARKS} for a drawing; crop it")
    own = np.minimum(np.minimum(_GAP[1] * length, _PENS * marks.pen), widest)
    pairs = marks.near(kept, own)
    reach = np.minimum(_GAP[0] * length[pairs[:, 0]], own[pairs].min(1))
    outer, inner = marks.boxes[pairs[:, 0]], marks.boxes[pairs[:, 1]]
    nested = ((inner[:, :2] > outer[:, :2]) & (inner[:, 2:] < outer[:, 2:])).all(1)
    lone = marks.slender[pairs[:, 1]] | (marks.slender[pairs[:, 0]] & ~nested)
    apart = marks.apart(pairs)
    close = (apart < reach) & (lone | ((apart < -reach) & ~nested))
    joined = pairs[close][np.isfinite(marks.gaps(pairs[close], reach[close]))]
    number = np.zeros(marks.count, np.int32)
    number[kept] = 1 + ranks(components(marks.count, joined)[kept])
    return marks.painted(number)
