"""What a taught relation reads. Its energy is linear in these, since a few examples can settle no more."""

from collections.abc import Callable

import numpy as np
import scipy
import torch
from torch import Tensor

from zeroc.core.cells import Cells, Sets, spans
from zeroc.energy.layers import greatest, tensor, total
from zeroc.energy.summaries import CENTRE, HIGH, LOW, MOMENTS, PITCH, Operands, direction, edge_gaps, mixed, summaries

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


def pair_inputs(cells: Cells, sets: Sets, pairs: np.ndarray, like: Tensor) -> Tensor:
    """Describe (pairs, 2) nonempty sets, group after group, in units of their cells, on the device of ``like``."""
    distance = tensor(_distances(cells.position, sets, pairs), like)
    return _described(summaries(cells, sets, like), tensor(sets.sizes, like).float(), distance, tensor(pairs.T, like))


def soft_pair_inputs(cells: Cells, sets: Sets, pairs: np.ndarray, like: Tensor) -> Callable[[Tensor], Tensor]:
    """Return ``pair_inputs`` as a continuous function of soft masks on the sets. On crisp masks the two agree."""
    operands, index = Operands.bind(cells, sets, like), tensor(pairs.T, like)
    first, pair = spans(sets.starts[pairs[:, 0]], sets.sizes[pairs[:, 0]])
    second, row = spans(sets.starts[pairs[pair, 1]], sets.sizes[pairs[pair, 1]])
    apart = np.linalg.norm(cells.position[sets.cell[first[row]]] - cells.position[sets.cell[second]], axis=1)
    one, other, owner, gaps = (tensor(each, like) for each in (first[row], second, pair[row], apart))
    far = float(apart.max(initial=0)) + 1

    def inputs(masks: Tensor) -> Tensor:
        # The less a cell is on, the further off it counts as being.
        distance = -greatest(-(gaps + far * (1 - masks[one] * masks[other]))[:, None], owner, len(pairs))[:, 0]
        summary = operands.summarise_softly(masks)
        spreads = operands.summarise(masks)[:, MOMENTS]
        summary = torch.cat([summary[:, : MOMENTS.start], spreads, summary[:, MOMENTS.stop :]], 1)
        return _described(summary, total(masks, operands.owner, sets.count) + 1e-6, distance, index)

    return inputs


def _described(summary: Tensor, sizes: Tensor, distance: Tensor, index: Tensor) -> Tensor:
    extent = (summary[:, HIGH] - summary[:, LOW] + summary[:, PITCH]).sort(1).values
    measures = torch.cat([extent, sizes.sqrt()[:, None] * summary[:, PITCH]], 1)[index]
    first, second = summary[index]
    pitch = first[:, PITCH].maximum(second[:, PITCH])
    distance = distance[:, None] / pitch
    turn = (direction(first, 1e-7) * direction(second, 1e-7)).sum(1, keepdim=True)
    gaps, larger = edge_gaps(first, second) / pitch, (measures[0] - measures[1]) / pitch
    level = torch.cat([gaps[:, :4], (first[:, CENTRE] - second[:, CENTRE]) / pitch], 1)
    return torch.cat(
        [
            (1 - distance).clamp(0, 1), 2 * (2 - distance).clamp(0, 0.5),
            *((-(distance - 1.5).relu() / scale).exp() for scale in (0.5, 2, 6, 20)),
            turn, turn**2, turn**3,
            1 - mixed(first, second),
            (-2 * level**2).exp(), (-2 * larger**2).exp(), (-(level[:, 4:] ** 2).sum(1, keepdim=True)).exp(),
            (2 * gaps - 1).tanh() / 2, (2 * gaps + 1).tanh() / 2,
            (2 * larger - 1).tanh() / 2, (2 * larger + 1).tanh() / 2,
        ],
        1,
    )  # fmt: skip
