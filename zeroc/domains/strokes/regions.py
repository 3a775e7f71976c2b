"""The areas that a drawing's ink encloses."""

import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from zeroc.domains.strokes.field import InkField
from zeroc.domains.strokes.patches import Patch

#: A region is at least as large as a square whose side is this many pens.
_LEAST = 7.0


def regions_of(field: InkField) -> list[Patch]:
    """Return each face of the ink's centre lines, with all that lies in it."""
    ink = field.owner >= 0
    thin = skeletonize(ink)
    pen = ink.sum() / max(1, thin.sum())
    labels = ndimage.label(np.pad(~thin, 1, constant_values=True))[0][1:-1, 1:-1]
    found = []
    for label, place in enumerate(ndimage.find_objects(labels), 1):
        if label > 1 and place:
            mask = ndimage.binary_fill_holes(ndimage.binary_dilation(np.pad(labels[place] == label, 1)))
            if mask.sum() > (_LEAST * pen) ** 2:
                found.append(Patch((place[0].start - 1, place[1].start - 1), mask, pen))
    return found
