"""Finding the part of a page that a plot or a screenshot of a grid fills."""

from typing import NamedTuple

import numpy as np
import scipy

from zeroc.domains.grid.palette import is_arc

#: A pixel this near the page's colour, in every channel, is page.
_NEAR = 28
#: Rules may have the page's colour. They are closed, if they are narrower than one of these.
_GAPS = (1, 3, 7)
#: Ticks, a title and a colour bar cover less than this share of a panel's area. More may be cells of the same grid.
_LETTERING = 0.2


class Panel(NamedTuple):
    """A rectangle on a page of one colour."""

    rows: slice
    columns: slice
    #: Whether the page is bare all round it, without ticks or a title.
    alone: bool


def _full(sums: np.ndarray) -> slice:
    """Select the longest run of rows that are about as full as most. Ticks and a title fill less of theirs."""
    runs = scipy.ndimage.find_objects(scipy.ndimage.label(sums > 0.9 * np.median(sums))[0])
    return max((run for (run,) in runs), key=lambda run: run.stop - run.start)


def _panel(marked: np.ndarray, gap: int) -> Panel | None:
    """Find the one large rectangle, solid or framed, once gaps narrower than ``gap`` are closed."""
    closed = scipy.ndimage.minimum_filter(scipy.ndimage.maximum_filter(np.pad(marked, gap), gap), gap)
    labels = scipy.ndimage.label(closed[gap:-gap, gap:-gap])[0]
    boxes = scipy.ndimage.find_objects(labels)
    breadths = np.array([min(side.stop - side.start for side in box) for box in boxes])
    if np.count_nonzero(breadths > breadths.max(initial=0) / 3) != 1:
        return None
    box = boxes[breadths.argmax()]
    solid = scipy.ndimage.binary_fill_holes(labels[box] == breadths.argmax() + 1)
    own = _full(solid.sum(1)), _full(solid.sum(0))
    if solid[own].mean() < 0.99:
        return None
    rows, columns = (slice(side.start + run.start, side.start + run.stop) for side, run in zip(box, own, strict=True))
    outside = np.count_nonzero(marked) - np.count_nonzero(marked[rows, columns])
    if not outside:
        return Panel(rows, columns, alone=True)
    if outside > _LETTERING * solid[own].size:
        return None
    # A plot's frame has the feet of its ticks on it.
    return Panel(slice(rows.start + 1, rows.stop - 1), slice(columns.start + 1, columns.stop - 1), alone=False)


def panel_of(picture: np.ndarray) -> Panel | None:
    """Find the panel of a picture that is a page with a margin. No page has a colour of ARC's, as a grid may."""
    sides = [side for side in (picture[0], picture[-1], picture[:, 0], picture[:, -1]) if np.ptp(side, 0).max() < _NEAR]
    if not sides or is_arc(page := np.median(np.concatenate(sides), 0).astype(np.int16)):
        return None
    marked = np.zeros(picture.shape[:2], bool)
    for channel in range(3):
        marked |= np.abs(picture[..., channel] - page[channel : channel + 1]) > _NEAR
    return next(filter(None, (_panel(marked, gap) for gap in _GAPS)), None)
