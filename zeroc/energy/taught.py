"""What a taught relation reads. Its energy is linear in these, since a few examples can settle no more."""

import numpy as np
import scipy

from zeroc.energy.cells import Cells, Sets

#: The number of inputs in each group. Teaching picks the groups that tell the examples from other pairs.
GROUPS = {"nearness": 6, "direction": 3, "colour": 1, "alignment": 10, "position": 16, "size": 6}
#: The groups that are the same for a pair and for its reverse.
SYMMETRIC = frozenset({"nearness", "direction", "colour", "alignment"})


def _distances(position: np.ndarray, sets: Sets, pairs: np.ndarray) -> np.ndarray:
    """Return the least distance between the cells of each pair of sets."""
    found, members = np.zeros(len(pairs)), sets.unpack()
    for first in np.unique(pairs[:, 0]):
        rows = np.flatnonzero(pairs[:, 0] == first)
        others = sets.take(pairs[rows, 1])
        found[rows] = np.minimum.reduceat(
            scipy.spatial.KDTree(position[members[first]]).query(position[others.cell])[0], others.starts
        )
    return found


def pair_inputs(cells: Cells, sets: Sets, pairs: np.ndarray) -> np.ndarray:
    """Describe (pairs, 2) nonempty sets, group after group, in units of their cells."""
    columns = np.column_stack([cells.position, cells.tint, cells.pitch])[sets.cell].astype(float)
    low, high = np.minimum.reduceat(columns, sets.starts), np.maximum.reduceat(columns, sets.starts)
    centre = np.add.reduceat(columns[:, :2], sets.starts) / sets.sizes[:, None]
    y, x = (columns[:, :2] - centre[sets.owner]).T
    moments = np.add.reduceat(np.stack([y * y - x * x, 2 * y * x, y * y + x * x], 1), sets.starts)
    axis = moments[:, :2] / (moments[:, 2:] + 1e-6)
    one, other = pairs.T
    pitch = np.maximum(high[one, 3:], high[other, 3:])
    distance = _distances(cells.position, sets, pairs)[:, None] / pitch
    turn = (axis[one] * axis[other]).sum(1, keepdims=True)
    ends = [(low, low), (high, high), (low, high), (high, low)]
    gaps = np.concatenate([a[one, :2] - b[other, :2] for a, b in ends], 1) / pitch
    extent, area = (high - low)[:, :2] + high[:, 3:], sets.sizes[:, None] * high[:, 3:] ** 2
    measures = np.concatenate([np.sort(extent, 1), np.sqrt(area)], 1)
    larger = (measures[one] - measures[other]) / pitch
    level = np.concatenate([gaps[:, :4], (centre[one] - centre[other]) / pitch], 1)
    same = np.maximum(high[one, 2:3], high[other, 2:3]) == np.minimum(low[one, 2:3], low[other, 2:3])
    return np.concatenate(
        [
            (1 - distance).clip(0, 1), 2 * (2 - distance).clip(0, 0.5),
            *(np.exp(-(distance - 1.5).clip(0) / scale) for scale in (0.5, 2, 6, 20)),
            turn, turn**2, turn**3,
            same,
            np.exp(-(level**2) * 2), np.exp(-(larger**2) * 2), np.exp(-(level[:, 4:] ** 2).sum(1, keepdims=True)),
            np.tanh(2 * gaps - 1) / 2, np.tanh(2 * gaps + 1) / 2,
            np.tanh(2 * larger - 1) / 2, np.tanh(2 * larger + 1) / 2,
        ],
        1,
        dtype=np.float32,
    )  # fmt: skip
