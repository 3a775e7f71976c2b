"""Freeing the letters that touch a stroke, from the lines of text that they belong to."""

import numpy as np
from scipy import ndimage
from skimage.graph import MCP_Geometric

from zeroc.domains.strokes.inking.windows import AROUND, dilated
from zeroc.domains.strokes.pages.marks import Marks

#: In heights of a letter: the widest gap to the line's other letters; and a window's margins, beside and beyond it.
_GAP, _MARGINS = 0.4, (0.7, 2.2)
#: The most places at which strokes may leave that window.
_EXITS = 8


def _through(drawn: np.ndarray) -> np.ndarray:
    """Mark the strokes that pass through a window: the shortest ways from each place on its edge to the others.

    A mark with no such way is kept whole.
    """
    edge = drawn.copy()
    edge[1:-1, 1:-1] = False
    exits, count = ndimage.label(edge, AROUND)
    if not 2 <= count <= _EXITS:
        return drawn
    radius = ndimage.distance_transform_edt(drawn)
    places = [tuple(own[len(own) // 2]) for own in (np.argwhere(exits == n + 1) for n in range(count))]
    search, centre = MCP_Geometric(np.where(drawn, 1 + 2 / np.maximum(radius, 1), np.inf)), np.zeros_like(drawn)
    for number, start in enumerate(places[:-1]):
        costs = search.find_costs([start])[0]
        for stop in (place for place in places[number + 1 :] if np.isfinite(costs[place])):
            centre[tuple(np.transpose(search.traceback(stop)))] = True
    if not centre.any():
        return drawn
    labels = ndimage.label(drawn, AROUND)[0]
    near = ndimage.distance_transform_edt(~centre) <= np.median(radius[centre]) + 0.5
    return drawn & (near | ~np.isin(labels, labels[centre]))


def with_touching(text: np.ndarray, inked: np.ndarray, height: float) -> np.ndarray:
    """Add to each numbered line of ``text`` the letters beside it that hang on a stroke of the drawing."""
    found, gap = text.copy(), int(_GAP * height) + 1
    for line, place in enumerate(ndimage.find_objects(text), 1):
        sides = np.array([own.stop - own.start for own in place])
        margins = (np.where(1.2 * sides < sides.max(), *_MARGINS) * height).astype(int)
        window = tuple(slice(max(0, own.start - by), own.stop + by) for own, by in zip(place, margins, strict=True))
        drawn = inked[window] & (found[window] == 0)
        close = dilated(text[window] == line, gap)
        if not (drawn & close).any():
            continue
        loose = Marks(drawn & ~_through(drawn))
        if not loose.count:
            continue
        # A barb is a plain bar, and a filled head is plain too.
        written = (loose.winding > 1.1) & (loose.length > 0.5 * height) & (loose.breadth < 1.6 * height)
        written &= np.isin(np.arange(loose.count) + 1, loose.labels[close])
        within = (loose.boxes[:, :2] > 0).all(1) & (loose.boxes[:, 2:] < drawn.shape).all(1)
        # The stroke may have cut the letter into several pieces.
        beside = dilated(loose.painted(written & within), gap)
        pieces = np.isin(np.arange(loose.count) + 1, loose.labels[beside]) & (loose.length < 0.8 * height)
        found[window][loose.painted((written | pieces) & within)] = line
    return found
