"""The exact definitions of the words for lines. They label training data and make the ``exact`` model.

A learned model never calls them. They are functions of boxes, as the words for boxes are.
"""

from collections.abc import Callable

import numpy as np
import scipy

from zeroc.domains.boxes.definitions import (
    BOX_RELATIONS,
    length,
    non_overlap,
    same_color,
    shared_extent,
    without_colour,
)


def box_of(points: np.ndarray) -> np.ndarray:
    """Return the bounding box of (n, 2) points."""
    return np.concatenate([points.min(0), points.max(0)])


def paint(box: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return the mask that fills a box."""
    mask = np.zeros(shape, bool)
    mask[box[0] : box[2] + 1, box[1] : box[3] + 1] = True
    return mask


def find_lines(grid: np.ndarray, background: int) -> np.ndarray:
    """Return the boxes of maximal runs of 3 cells or more that enter no 2 x 2 block of their colour."""
    corner = grid[:-1, :-1]
    block = np.pad((corner == grid[1:, :-1]) & (corner == grid[:-1, 1:]) & (corner == grid[1:, 1:]), 1)
    thick = block[1:, 1:] | block[1:, :-1] | block[:-1, 1:] | block[:-1, :-1]
    found = []
    for colours, blocked, order in ((grid, thick, [0, 1, 2, 3]), (grid.T, thick.T, [1, 0, 3, 2])):
        begins = np.ones(colours.shape, bool)
        begins[:, 1:] = colours[:, 1:] != colours[:, :-1]
        start = np.flatnonzero(begins)
        length = np.diff(start, append=colours.size)
        good = (length >= 3) & (colours.ravel()[start] != background) & ~np.logical_or.reduceat(blocked.ravel(), start)
        row, column = np.divmod(start[good], colours.shape[1])
        found.append(np.stack([row, column, row, column + length[good] - 1], 1)[:, order])
    return np.concatenate(found)


def touches(mask: np.ndarray, other: np.ndarray) -> bool:
    """Tell whether two masks share a cell or an edge."""
    return bool((scipy.ndimage.binary_dilation(mask) & other).any())


def horizontal(line: np.ndarray) -> np.ndarray:
    """The line runs along a row."""
    return line[..., 0] == line[..., 2]


def vertical(line: np.ndarray) -> np.ndarray:
    """The line runs along a column."""
    return line[..., 1] == line[..., 3]


def parallel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Two lines run the same way, in different rows or columns."""
    in_rows = horizontal(a) & horizontal(b) & (a[..., 0] != b[..., 0])
    return in_rows | (vertical(a) & vertical(b) & (a[..., 1] != b[..., 1]))


def faces(a: np.ndarray, b: np.ndarray, share: float = 0.0) -> np.ndarray:
    """Parallel, and side by side for two cells or more, and for that share of the shorter."""
    return parallel(a, b) & (shared_extent(a, b).max(-1) >= np.maximum(2, share * np.minimum(length(a), length(b))))


def _meets_at_own_end(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    joint = np.maximum(a[..., :2], b[..., :2])
    return (joint == a[..., :2]).all(-1) | (joint == a[..., 2:]).all(-1)


def _joint(first_ends: bool, second_ends: bool) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    def relation(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        meet = (horizontal(a) != horizontal(b)) & ~non_overlap(a, b)
        return meet & (_meets_at_own_end(a, b) == first_ends) & (_meets_at_own_end(b, a) == second_ends)

    return relation


perp_edge, ends_on, crosses = _joint(True, True), _joint(True, False), _joint(False, False)


def spans(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Both ends of the first lie on another line. A grid's lines are maximal, so this never holds of them."""
    return ((a[..., :2] >= b[..., :2]) & (a[..., 2:] <= b[..., 2:])).all(-1) & (a != b).any(-1)


ATTRIBUTES = {"horizontal": horizontal, "vertical": vertical}
RELATIONS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "parallel": parallel,
    "faces": faces,
    "perp_edge": perp_edge,
    "ends_on": ends_on,
    "perp_mid": lambda a, b: ends_on(a, b) | ends_on(b, a),
    "crosses": crosses,
    # On a grid, lines meet at no other angle.
    "meets": perp_edge,
    "spans": spans,
    "perpendicular": lambda a, b: horizontal(a) != horizontal(b),
    "same_length": lambda a, b: length(a) == length(b),
    **BOX_RELATIONS,
}


#: Every word, on boxes with a fifth entry: the colour, or -1 for several.
DEFINITIONS = {name: without_colour(each) for name, each in (ATTRIBUTES | RELATIONS).items()} | {
    "same_color": same_color
}
