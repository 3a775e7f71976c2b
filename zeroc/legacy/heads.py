"""Format 1's heads for attributes and relations, and what they read of firm masks."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from zeroc.core.cells import Cells, Sets, spans
from zeroc.energy.layers import WORD_SIZE, along_and_across, gather, mlp, tensor, total, word_vectors
from zeroc.energy.summaries import CENTRE, HIGH, LOW, MOMENTS, PITCH, direction

ATTRIBUTE_INPUTS, POSE_INPUTS = 6, 33
#: Slots of a 3 x 3 neighbourhood: the centre, with the four that share an edge.
_CROSS = [1, 3, 4, 5, 7]


def _touching(sets: Sets, cells: Cells, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Wherever a pair of sets has a cell or an edge in common, return the pair and an entry of each set."""
    first, second = pairs.T
    region = np.append(cells.region[sets.cell], 0)
    low, high = region[sets.starts], region[sets.starts + sets.sizes - 1]
    near = np.flatnonzero((low[first] <= high[second]) & (low[second] <= high[first]))
    entry, pair = spans(sets.starts[first[near]], sets.sizes[first[near]])
    other = sets.find(second[near][pair, None], cells.neighbours[sets.cell[entry]][:, _CROSS])
    row, slot = np.nonzero(other < len(sets.cell))
    return near[pair[row]], entry[row], other[row, slot]


def firm(masks: Tensor) -> Tensor:
    """Saturate masks outside [0.3, 0.7], so that relations steer only undecided cells."""
    return ((masks - 0.3) / 0.4).clamp(0, 1)


@dataclass(frozen=True)
class Contacts:
    """The places where the two sets of a pair overlap or touch, with the features there."""

    count: int
    pair: Tensor
    first: Tensor
    second: Tensor
    content: Tensor  #: (places, 3 + contact) a one, the position, and features

    @classmethod
    def bind(cls, cells: Cells, features: Tensor, sets: Sets, pairs: np.ndarray) -> "Contacts":
        """Find the contacts of (pairs, 2) sets. ``features`` is (cells, contact)."""
        pair, first, second = _touching(sets, cells, pairs if features.shape[1] else pairs[:0])
        both = sets.cell[np.stack([first, second])]
        position = tensor(cells.position[both].mean(0), features)
        seen = gather(features, tensor(both, features)).mean(0)
        # A shared cell touches five times: itself and four neighbours.
        content = torch.cat([torch.ones_like(position[:, :1]), position, seen], 1) / 5
        return cls(len(pairs), tensor(pair, features), tensor(first, features), tensor(second, features), content)

    def pool(self, weight: Tensor) -> Tensor:
        """Sum the content under the product of each pair's masks."""
        return total((weight[self.first] * weight[self.second])[:, None] * self.content, self.pair, self.count)


def attribute_inputs(summary: Tensor) -> Tensor:
    """Describe single masks."""
    extent = (summary[:, HIGH] - summary[:, LOW]) / summary[:, PITCH]
    return torch.cat([extent.tanh(), (extent / 8).tanh(), direction(summary)], 1)


def pose_inputs(first: Tensor, second: Tensor, contact: Tensor) -> Tensor:
    """Describe pairs by their moments, and by where they meet and what is seen there."""
    pitch = first[:, PITCH].maximum(second[:, PITCH])
    shared = contact[:, :1]
    met, mean = (3 * shared).clamp(max=1), contact[:, 1:] / shared.clamp(min=1e-3)
    described = [
        (shared / 4).tanh(),
        (shared / 24).tanh(),
        (direction(first) * direction(second)).sum(1, keepdim=True),
    ]
    for one, other in ((first, second), (second, first)):
        moments = one[:, MOMENTS] / pitch**2
        length = (moments[:, :2].sum(1, keepdim=True) + 0.1).sqrt()
        to_other = along_and_across((other[:, CENTRE] - one[:, CENTRE]) / pitch, moments)
        to_contact = met * along_and_across((mean[:, :2] - one[:, CENTRE]) / pitch, moments)
        relative = [to_other / length / 3, to_other / 12, to_contact / length / 2, to_contact / 12, length / 8]
        slant = (other[:, CENTRE] - one[:, CENTRE]) / pitch / 12
        described += [direction(one), torch.cat([*relative, slant], 1).tanh(), moments[:, :2].add(0.1).log() / 4]
    return torch.cat([*described, met * mean[:, 2:]], 1)


class WordHead(nn.Module):
    """E(input, word) = f(input) . vector(word), for all of a head's words at once."""

    def __init__(self, inputs: int, width: int, words: int) -> None:
        super().__init__()
        self.trunk = mlp(inputs, width, WORD_SIZE)
        self.vectors = word_vectors(words)

    def forward(self, inputs: Tensor) -> Tensor:
        """Return (n, words) energies."""
        with torch.autocast(inputs.device.type, enabled=False):
            return self.trunk(inputs.float()) @ self.vectors.T
