"""The energies of predicates that score given masks: attributes of one, relations of two."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from zeroc.core.cells import Cells, Sets
from zeroc.energy.layers import WORD_SIZE, along_and_across, gather, greatest, mlp, spread, tensor, total, word_vectors

# The columns of a summary.
CENTRE, LOW, HIGH, MOMENTS, TINTS, PITCH = (
    slice(*ends) for ends in ((0, 2), (2, 4), (4, 6), (6, 9), (9, 11), (11, 12))
)
SUMMARY = 12
ATTRIBUTE_INPUTS, EXTENT_INPUTS, POSE_INPUTS = 6, 49, 33


def firm(masks: Tensor) -> Tensor:
    """Saturate masks outside [0.3, 0.7], so that relations steer only undecided cells."""
    return ((masks - 0.3) / 0.4).clamp(0, 1)


@dataclass(frozen=True)
class Operands:
    """Sets of cells, and pairs of those sets, prepared for pooling under any masks."""

    count: int
    owner: Tensor
    position: Tensor
    pitch: Tensor
    tint: Tensor

    @classmethod
    def bind(cls, cells: Cells, sets: Sets, like: Tensor) -> "Operands":
        """Look up the cells of ``sets``, on the device of ``like``."""
        columns = (tensor(column[sets.cell], like).float() for column in (cells.position, cells.pitch, cells.tint))
        return cls(sets.count, tensor(sets.owner, like), *columns)

    def summarise(self, weight: Tensor) -> Tensor:
        """Pool each mask to (count, 12): centre, extremes, moments, range of tints and pitch."""
        column = weight[:, None]
        size = total(column, self.owner, self.count).clamp(min=1e-3)
        centre = total(column * self.position, self.owner, self.count) / size
        offset = self.position - centre[self.owner]
        reach = greatest(torch.cat([-offset, offset], 1) * column, self.owner, self.count)
        tints = greatest(torch.stack([self.tint, -self.tint], 1) - 1e6 * (column < 0.5), self.owner, self.count)
        pitch = greatest(self.pitch[:, None], self.owner, self.count).clamp(min=1e-3)
        moments = spread(offset, weight, self.owner, self.count)
        return torch.cat([centre, centre - reach[:, :2], centre + reach[:, 2:], moments, tints, pitch], 1)

    def summarise_softly(self, weight: Tensor) -> Tensor:
        """Like ``summarise``, but continuous in the weights, and without the moments."""
        column, values = weight[:, None], torch.cat([self.position, self.tint[:, None]], 1)
        sums = total(torch.cat([column, column * values], 1), self.owner, self.count)
        centre = sums[:, 1:] / sums[:, :1].clamp(min=1e-3)
        offset = column * (values - centre.index_select(0, self.owner))
        reach = greatest(torch.cat([-offset, offset, self.pitch[:, None]], 1), self.owner, self.count)
        low, high = centre - reach[:, :3], centre + reach[:, 3:6]
        return torch.cat(
            [centre[:, :2], low[:, :2], high[:, :2], 0 * centre, high[:, 2:], -low[:, 2:], reach[:, 6:]], 1
        )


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
        pair, first, second = sets.touching(cells, pairs if features.shape[1] else pairs[:0])
        both = sets.cell[np.stack([first, second])]
        position = tensor(cells.position[both].mean(0), features)
        seen = gather(features, tensor(both, features)).mean(0)
        # A shared cell touches five times: itself and four neighbours.
        content = torch.cat([torch.ones_like(position[:, :1]), position, seen], 1) / 5
        return cls(len(pairs), tensor(pair, features), tensor(first, features), tensor(second, features), content)

    def pool(self, weight: Tensor) -> Tensor:
        """Sum the content under the product of each pair's masks."""
        return total((weight[self.first] * weight[self.second])[:, None] * self.content, self.pair, self.count)


def direction(summary: Tensor, floor: float = 1e-3) -> Tensor:
    """Return the doubled angle of a mask's long axis, as a vector that is short for a round mask."""
    yy, xx, yx = summary[:, MOMENTS].unbind(1)
    return torch.stack([yy - xx, 2 * yx], 1) / (yy + xx + floor)[:, None]


def edge_gaps(first: Tensor, second: Tensor) -> Tensor:
    """Return (pairs, 8): each edge of the first box less each edge of the second, along rows and along columns."""
    ends = ((LOW, LOW), (HIGH, HIGH), (LOW, HIGH), (HIGH, LOW))
    return torch.cat([first[:, own] - second[:, other] for own, other in ends], 1)


def mixed(first: Tensor, second: Tensor) -> Tensor:
    """Return (pairs, 1): 0 where all the cells of a pair have one colour, and else 1. No colour is special."""
    return first[:, TINTS].maximum(second[:, TINTS]).sum(1, keepdim=True).clamp(0, 1)


def summaries(cells: Cells, sets: Sets, like: Tensor) -> Tensor:
    """Pool sets that are wholly on."""
    operands = Operands.bind(cells, sets, like)
    return operands.summarise(torch.ones_like(operands.pitch))


def attribute_inputs(summary: Tensor) -> Tensor:
    """Describe single masks."""
    extent = (summary[:, HIGH] - summary[:, LOW]) / summary[:, PITCH]
    return torch.cat([extent.tanh(), (extent / 8).tanh(), direction(summary)], 1)


def extent_inputs(first: Tensor, second: Tensor) -> Tensor:
    """Describe pairs by the differences of their pooled rows and columns, at three scales."""
    extent, other = first[:, HIGH] - first[:, LOW], second[:, HIGH] - second[:, LOW]
    gaps = torch.cat([edge_gaps(first, second), extent, other, extent - other, extent - other.flip(1)], 1)
    gaps = gaps / first[:, PITCH].minimum(second[:, PITCH])
    return torch.cat([(2 * gaps).tanh(), (gaps / 2).tanh(), (gaps / 8).tanh(), mixed(first, second)], 1)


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
