"""The completion network: a feed-forward guess at the instance nearest to a mask. It is a proposer, and no energy."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.core.cells import Cells, Sets
from zeroc.energy.layers import (
    WORD_SIZE,
    Dense,
    along_and_across,
    gather,
    greatest,
    groups,
    mlp,
    products,
    tensor,
    total,
    word_vectors,
)

#: The lengths, in cells, by which a mask's lanes, margins and axes are divided. Each is seen at two scales.
_SCALES = [2.0] * 2 + [8.0] * 2 + [1.0] * 4 + [6.0] * 4 + [3.0] * 2 + [12.0] * 2
_CONTEXT = 9 + len(_SCALES)


@dataclass(frozen=True)
class Windows:
    """The cells that each chain may turn on, with the image's features bound to them."""

    count: int
    owner: Tensor  #: (entries,) the chain
    word: Tensor  #: (chains,) the primitive that each chain looks for
    features: Tensor  #: (entries, width)
    lattice: Tensor  #: (entries, 2)
    around: Tensor  #: (entries, 9) the entries of the 3 x 3 neighbourhood
    lanes: Tensor  #: (2, entries) the row and the column of each entry, numbered within its chain
    lane_count: int

    @classmethod
    def bind(cls, cells: Cells, features: Tensor, sets: Sets, words: np.ndarray) -> "Windows":
        """Prepare ``sets`` for many evaluations of the energy."""
        lattice = cells.lattice[sets.cell]
        lanes, lane_count = groups(np.concatenate([2 * sets.owner, 2 * sets.owner + 1]), lattice.T.ravel())
        return cls(
            sets.count,
            tensor(sets.owner, features),
            tensor(words, features),
            features.index_select(0, tensor(sets.cell, features)),
            tensor(lattice.astype(np.float32), features),
            tensor(sets.around(cells), features),
            tensor(lanes.reshape(2, -1), features),
            lane_count,
        )

    def sum(self, values: Tensor) -> Tensor:
        """Sum (entries, ...) within each chain."""
        return total(values, self.owner, self.count)

    def each(self, values: Tensor) -> Tensor:
        """Repeat (chains, ...) for each entry."""
        return values.index_select(0, self.owner)


def disagreement(masks: Tensor, logits: Tensor) -> Tensor:
    """Return the cross-entropy of each mask value with its logit. Its gradient is -logits."""
    return F.softplus(logits) - masks * logits


def _context(windows: Windows, on: Tensor, size: Tensor, scales: Tensor) -> Tensor:
    """Describe where each cell lies in relation to its chain's mask, by pooling the mask."""
    inside = on.unsqueeze(1)
    lanes = total(torch.cat([on, on]), windows.lanes.flatten(), windows.lane_count)[windows.lanes.T]
    offset = windows.lattice - windows.each(windows.sum(inside * windows.lattice) / size)
    signed = torch.cat([offset, -offset], 1)
    margin = windows.each(greatest(signed * inside, windows.owner, windows.count)) - signed
    moments = windows.sum(inside * products(offset)) / size
    axes = along_and_across(offset, windows.each(moments))
    squashed = (torch.cat([lanes, lanes, margin, margin, axes, axes], 1) / scales).tanh()
    return torch.cat([gather(on, windows.around), squashed], 1)


class Completion(nn.Module):
    """Reads the image and a crisp mask, and gives each cell a logit of lying on the nearest true instance."""

    scales: Tensor

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.register_buffer("scales", torch.tensor(_SCALES), persistent=False)
        self.vectors = word_vectors(words)
        self.seeding = mlp(width, width, WORD_SIZE)
        self.query = mlp(width + WORD_SIZE + 1, 2 * width, 2 * width)
        self.context = Dense(_CONTEXT, width)
        self.first, self.second = Dense(width, width), Dense(width, width)
        self.feedback = Dense(width, width)
        self.completion = Dense(width, 1)

    def seeds(self, features: Tensor) -> Tensor:
        """Return (cells, words) logits that an instance of each primitive covers each cell."""
        return (self.seeding(features)[:, None].float() * self.vectors).sum(2)

    def complete(self, windows: Windows, on: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (entries,) logits for masks of 0 and 1, and the (entries, width) state that they come from."""
        inside = on.unsqueeze(1)
        size = windows.sum(inside).clamp(min=1)
        mean = windows.sum(inside * windows.features) / size
        asked = torch.cat([mean, self.vectors.index_select(0, windows.word), (size / 20).tanh()], 1)
        gain, shift = self.query(asked).float().chunk(2, 1)
        state = torch.addcmul(windows.each(shift), windows.features, windows.each(1 + gain))
        state = self.first(state.add_(self.context(_context(windows, on, size, self.scales))).relu_()).relu_()
        feedback = self.feedback(windows.sum(inside.to(state.dtype) * state).log1p())
        state = self.second(state).add_(windows.each(feedback)).relu_()
        return 3 * self.completion(state)[:, 0].float(), state
