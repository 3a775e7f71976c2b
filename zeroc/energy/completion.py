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
    spread,
    tensor,
    total,
    word_vectors,
)

_CONTEXT = 9 + 4 + 8 + 4


@dataclass(frozen=True)
class Windows:
    """The cells that each chain may turn on, with the image's features bound to them."""

    count: int
    owner: Tensor  #: (entries,) the chain
    word: Tensor  #: (chains,) the primitive that each chain looks for
    features: Tensor  #: (entries, width)
    lattice: Tensor  #: (entries, 2)
    around: Tensor  #: (entries, 9) the entries of the 3 x 3 neighbourhood
    lanes: tuple[tuple[Tensor, int], ...]  #: the row and the column of each entry, within its chain

    @classmethod
    def bind(cls, cells: Cells, features: Tensor, sets: Sets, words: np.ndarray) -> "Windows":
        """Prepare ``sets`` for many evaluations of the energy."""
        lattice = cells.lattice[sets.cell]
        lanes = [groups(sets.owner, coordinate) for coordinate in lattice.T]
        return cls(
            sets.count,
            tensor(sets.owner, features),
            tensor(words, features),
            features.index_select(0, tensor(sets.cell, features)),
            tensor(lattice, features).float(),
            tensor(sets.around(cells), features),
            tuple((tensor(number, features), count) for number, count in lanes),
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


def _context(windows: Windows, on: Tensor, size: Tensor) -> Tensor:
    """Describe where each cell lies in relation to its chain's mask, by pooling the mask."""
    lanes = torch.stack([total(on, lane, count)[lane] for lane, count in windows.lanes], 1)
    offset = windows.lattice - windows.each(windows.sum(on[:, None] * windows.lattice) / size)
    signed = torch.cat([offset, -offset], 1)
    margin = windows.each(greatest(signed * on[:, None], windows.owner, windows.count)) - signed
    axes = along_and_across(offset, windows.each(spread(offset, on, windows.owner, windows.count)))
    squashed = torch.cat([lanes / 2, lanes / 8, margin, margin / 6, axes / 3, axes / 12], 1).tanh()
    return torch.cat([gather(on, windows.around), squashed], 1)


class Completion(nn.Module):
    """Reads the image and a crisp mask, and gives each cell a logit of lying on the nearest true instance."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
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
        size = windows.sum(on).clamp(min=1)[:, None]
        mean = windows.sum(on[:, None] * windows.features) / size
        asked = torch.cat([mean, self.vectors[windows.word], (size / 20).tanh()], 1)
        gain, shift = self.query(asked).float().chunk(2, 1)
        state = torch.addcmul(windows.each(shift), windows.features, windows.each(1 + gain))
        state = self.first((state + self.context(_context(windows, on, size))).relu()).relu()
        inside = on[:, None].to(state.dtype)
        state = (self.second(state) + windows.each(self.feedback(windows.sum(inside * state).log1p()))).relu()
        return 3 * self.completion(state)[:, 0].float(), state
