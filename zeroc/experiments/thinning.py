"""The baseline for drawings: a thinned, downsampled copy, which the ``exact`` model can read."""

import numpy as np
from skimage.morphology import skeletonize

from zeroc.domains.strokes.inking.ink import ink_of
from zeroc.domains.strokes.pages.figures import figures_of


def thinned(picture: np.ndarray, side: int) -> np.ndarray:
    """Thin the ink to a skeleton, and mark the cells that it runs through on a grid of ``side`` cells."""
    points = np.argwhere(skeletonize(figures_of(ink_of(picture) > 0.5) > 0))
    counts = np.zeros((side + 2, side + 2))
    if not len(points):
        return counts.astype(int)
    extent = np.ptp(points, axis=0).clip(1)
    np.add.at(counts, tuple(1 + ((points - points.min(0)) * (side - 1) / extent).round().astype(int).T), 1)
    # A cell that the skeleton merely clips would make a line two cells thick.
    return (counts >= 0.3 * extent.min() / side).astype(int)
