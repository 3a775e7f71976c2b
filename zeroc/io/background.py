"""The background of a grid for which none is stated: alone, and in an ARC task."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

#: The share of a grid that a ground fills, unless it surrounds everything.
_MOST = 0.6


def _breadth(mask: np.ndarray) -> int:
    """Return the side of the largest square that a mask holds."""
    side = 0
    while mask.any():
        mask, side = mask[1:, 1:] & mask[1:, :-1] & mask[:-1, 1:] & mask[:-1, :-1], side + 1
    return side


def background_of(grid: np.ndarray, blank: int = 0) -> int:
    """Return ``blank``, unless the commonest colour is plainly a ground on which something else lies.

    A ground surrounds everything and is no mere outline, or it fills most of the grid and is broader than a stroke.
    """
    colours, counts = np.unique(grid, return_counts=True)
    commonest = colours[counts.argmax()]
    if commonest == blank or len(colours) == 1:
        return blank
    own, border = grid == commonest, np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]])
    if (border == commonest).all():
        ground = blank not in colours or _breadth(own) > 1
    else:
        ground = own.mean() >= _MOST and _breadth(own) > (max(2, _breadth(grid == blank)) if blank in colours else 1)
    return int(commonest) if ground else blank


def _spans(mask: np.ndarray) -> bool:
    return bool(mask[0].any() and mask[-1].any() and mask[:, 0].any() and mask[:, -1].any())


def is_chalk(white: np.ndarray, black: np.ndarray) -> bool:
    """Tell whether a picture's white cells are a figure of thin strokes on black, and not the gaps in a black one."""
    if _breadth(white) != 1 or not black.any():
        return False
    inside = white[1:-1, 1:-1]
    if inside.sum() == white.sum():
        # The holes of a letter are plain, or lie apart.
        box = white[np.ix_(white.any(1), white.any(0))]
        return not box.all() and box.shape == tuple(np.ptp(np.argwhere(white), axis=0) + 1)
    if not _spans(white) or _spans(black):
        return False
    if white.sum() - inside.sum() < white.size - inside.size:
        return True
    # White all round is a margin, unless strokes run from it right across, between broad panes.
    return bool(_breadth(black) > 1 and (inside.all(0).any() or inside.all(1).any()))


def task_backgrounds(inputs: Sequence[np.ndarray]) -> list[int]:
    """Give each input of a task the background that most of them have alone, if it has that colour; or else its own."""
    alone = [background_of(grid) for grid in inputs]
    ((shared, count),) = Counter(alone).most_common(1)
    agreed = 2 * count > len(alone)
    return [shared if agreed and (grid == shared).any() else own for grid, own in zip(inputs, alone, strict=True)]
