"""The network that outlines objects on a table, which often hide parts of each other."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from skimage.segmentation import watershed

from zeroc.domains.labelled.finder import ThingFinder, marked_cores

#: Two outlines are of one object if the mean chance of an edge along their border is below this.
_JOINED = 0.3


def _largest_piece(mask: np.ndarray) -> np.ndarray:
    pieces = ndimage.label(mask)[0]
    return pieces == 1 + np.bincount(pieces.ravel(), minlength=2)[1:].argmax()


def _neighbours(layer: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair each pixel's value with the one below it, and with the one to its right."""
    return np.append(layer[:-1], layer[:, :-1]), np.append(layer[1:], layer[:, 1:])


class ObjectFinder(ThingFinder):
    """Also marks the edges between objects. Outlines follow those, and a hidden object's lobes are joined."""

    count = 3

    @staticmethod
    def marked(masks: Sequence[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
        """Mark objects, a core in the largest piece of each, and every edge."""
        found = marked_cores([_largest_piece(mask) for mask in masks], shape)
        owner = np.zeros(shape, np.uint8)
        for number, mask in enumerate(masks, 1):
            owner[mask] = number
        found[owner > 0, 0] = 255
        found[ndimage.maximum_filter(owner, 3) != ndimage.minimum_filter(owner, 3), 2] = 255
        return found

    def grown(self, maps: np.ndarray) -> np.ndarray:
        solid, core, edge = maps
        cores, count = ndimage.label((core > 0.4) & (solid > 0.5))
        labels = watershed(edge - core / 2, cores, mask=solid > 0.5)
        (first, second), (chance, _) = _neighbours(labels), _neighbours(edge)
        border = (first != second) & (first > 0) & (second > 0)
        pairs = np.sort([first[border], second[border]], 0)
        gaps = coo_array((_JOINED - chance[border], tuple(pairs)), (count + 1,) * 2).tocsr()
        return connected_components(gaps > 0, directed=False)[1][labels]
