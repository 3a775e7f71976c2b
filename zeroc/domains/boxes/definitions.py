"""The exact definitions of the words for boxes.

A box is (top, left, bottom, right), all inclusive, and functions of boxes broadcast over leading axes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from zeroc.core.cells import Sets
from zeroc.core.formulas import Formula
from zeroc.core.scene import Scene


def shared_extent(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Count the rows, and the columns, that two boxes share."""
    return np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2]) + 1


def non_overlap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The boxes are disjoint."""
    return (a[..., 2] < b[..., 0]) | (b[..., 2] < a[..., 0]) | (a[..., 3] < b[..., 1]) | (b[..., 3] < a[..., 1])


def inside(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The first box lies strictly within the second."""
    return (a[..., 0] > b[..., 0]) & (a[..., 1] > b[..., 1]) & (a[..., 2] < b[..., 2]) & (a[..., 3] < b[..., 3])


def length(box: np.ndarray) -> np.ndarray:
    """Return the steps along the longer side."""
    return (box[..., 2:] - box[..., :2]).max(-1)


def encloses(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The second box lies strictly within the first."""
    return inside(b, a)


def left_of(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The first ends before the second's first column."""
    return a[..., 3] < b[..., 1]


def above(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The first ends before the second's first row."""
    return a[..., 2] < b[..., 0]


def longer(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The first has the longer side."""
    return length(a) > length(b)


BOX_RELATIONS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    each.__name__: each for each in (inside, encloses, non_overlap, left_of, above, longer)
}


def same_color(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Both have one colour, the same. These boxes have a fifth entry: the colour, or -1 for several."""
    return (a[..., 4] == b[..., 4]) & (a[..., 4] >= 0)


def _of_boxes(definition: Callable[..., np.ndarray], *boxes: np.ndarray) -> np.ndarray:
    return definition(*(box[..., :4] for box in boxes))


def without_colour(definition: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Let a function of boxes take those with a fifth entry."""
    return partial(_of_boxes, definition)


def boxes_of(scene: Scene, sets: Sets) -> np.ndarray:
    """Measure each operand's box and colour."""
    return scene.field.boxes(sets).astype(np.int32)


@dataclass(frozen=True)
class BoxScorer(Formula):
    """Computes a word from the boxes and colours of its arguments."""

    definition: Callable[..., np.ndarray]

    def holds(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        boxes = scene.measured(boxes_of, *operands)
        return self.definition(*(boxes[each] for each in operands))
