"""Pairs of loose masks, which are no figure in any image. They teach relations at every size."""

from collections.abc import Callable, Mapping
from typing import ClassVar

import numpy as np

from zeroc.core.examples import Generator
from zeroc.domains.lines.geometry import DEFINITIONS


def loose_pairs(rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (count, 2, 5) boxes with a colour or -1, and (count,) marks for pairs of lines.

    Edges and lengths often coincide or miss by a cell or two, since that is where relations change.
    """
    scale = (2 ** rng.uniform(2, 8, (count, 1, 1, 1))).astype(int)
    edges = rng.integers(0, scale + 1, (count, 2, 2, 2))  # pair, operand, end, axis
    near = rng.choice([0, 0, 0, 0, 1, -1, 1, -1, 2, -2], (count, 2, 2))
    copied = np.take_along_axis(edges[:, 0], rng.integers(2, size=(count, 2, 2)), 1) + near
    edges[:, 1] = np.where(rng.random((count, 2, 2)) < 0.5, copied, edges[:, 1])
    edges.sort(2)
    low, extent = edges[:, :, 0], edges[:, :, 1] - edges[:, :, 0]

    nested = rng.random(count) < 0.2
    margins = np.where(
        rng.random((count, 2, 2)) < 0.6,
        rng.integers(0, 3, (count, 2, 2)),
        rng.integers(1, scale[:, 0] + 1, (count, 2, 2)),
    )
    low[nested, 1] = (low[:, 0] - margins[:, 0])[nested]
    extent[nested, 1] = (extent[:, 0] + margins.sum(1))[nested]
    rivals = np.flatnonzero(rng.random(count) < 0.15)
    extent[rivals, 1, rng.integers(2, size=len(rivals))] = np.maximum(0, extent[rivals, 0].max(1) + near[rivals, 0, 0])

    lines = rng.random(count) < 0.6
    thin = lines[:, None] | (rng.random((count, 2)) < 0.2)
    runs = np.eye(2, dtype=int)[rng.integers(2, size=(count, 2))]
    # A line lies along one edge of its box, or anywhere across it.
    shift = np.choose(rng.integers(3, size=(count, 2, 2)), [0 * extent, extent, rng.integers(0, extent + 1)])
    low = np.where(thin[..., None], low + (1 - runs) * shift, low)
    extent = np.where(thin[..., None], runs * np.maximum(extent, 2), extent)
    # Half of the lines are slid along themselves until they reach the other's row or column.
    for one in range(2):
        offset = np.choose(
            rng.integers(4, size=(count, 2)),
            [0 * extent[:, one], extent[:, one], *rng.integers(0, extent[:, one] + 1, (2, count, 2))],
        )
        miss = rng.choice([0, 0, 0, 0, 0, 1, -1], (count, 2))
        slide = (lines & (rng.random(count) < 0.65))[:, None] & (runs[:, one] == 1)
        low[:, one] = np.where(slide, low[:, 1 - one] - offset + miss, low[:, one])

    colour = np.where(thin | (rng.random((count, 2)) < 0.7), rng.integers(2, size=(count, 2)), -1)
    boxes = np.concatenate([low, low + extent, colour[..., None]], 2)
    swap = rng.random(count) < 0.5
    boxes[swap] = boxes[swap, ::-1]
    return boxes, lines


class LineGenerator(Generator):
    """A generator whose examples are labelled with the words for lines."""

    definitions: ClassVar[Mapping[str, Callable[..., np.ndarray]]] = DEFINITIONS

    def loose_pairs(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        boxes, lines = loose_pairs(rng, count)
        return boxes, np.where(lines, "Line", "")
