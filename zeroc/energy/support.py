"""What every energy binds once, before it reads any mask: the cells that masks may turn on, and pairs of masks."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from torch import Tensor

from zeroc.core.cells import Cells, Sets, spans
from zeroc.energy.layers import tensor, total


class Support:
    """The cells that each of some masks may turn on. A mask is 0 outside its set, so a wider set changes no energy.

    A mask has one value for each entry of ``sets``. Each kind of networks adds the geometry that it pools over.
    """

    def __init__(self, cells: Cells, features: Tensor, sets: Sets) -> None:
        self.cells, self.sets = cells, sets
        #: (entries,) the mask that each entry belongs to.
        self.owner = tensor(sets.owner, features)
        #: (entries, width)
        self.features = features.index_select(0, tensor(sets.cell, features))

    def sum(self, values: Tensor) -> Tensor:
        """Sum (entries, ...) within each mask."""
        return total(values, self.owner, self.sets.count)

    def each(self, values: Tensor) -> Tensor:
        """Give each entry its mask's values."""
        return values.index_select(0, self.owner)


class Pairing:
    """``count`` ordered pairs of masks, followed by their reverses. Both orders are scored, for the symmetric words.

    If some ``words`` are named, networks need score no other relation of these pairs.
    """

    def __init__(self, sets: Sets, pairs: np.ndarray, like: Tensor, words: Collection[str] | None = None) -> None:
        self.pairs, self.count, self.words = pairs, len(pairs), words
        self._sets, self._both_ways = sets, np.concatenate([pairs, pairs[:, ::-1]])
        #: (2 * count,) the masks of each pair.
        self.first = tensor(self._both_ways[:, 0], like)
        self.second = tensor(self._both_ways[:, 1], like)
        #: For each cell that both masks of a pair as given may turn on: the pair, and its entry in each mask.
        self.shared = tuple(tensor(column, like) for column in sets.shared(pairs))

    @cached_property
    def of_second(self) -> tuple[Tensor, Tensor]:
        """The entries of every pair's second mask, and the pair that each is listed for."""
        second = self._both_ways[:, 1]
        entry, pair = spans(self._sets.starts[second], self._sets.sizes[second])
        return tensor(entry, self.first), tensor(pair, self.first)

    def reversed(self, values: Tensor) -> Tensor:
        """Give each pair the values of its reverse."""
        return values.roll(self.count, 0)


def one_way(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keep the first of some pairs and their reverses; also say where each lies in a ``Pairing`` of those.

    >>> [each.tolist() for each in one_way(np.array([[1, 0], [1, 2], [0, 1]]))]
    [[[1, 0], [1, 2]], [0, 1, 2]]
    """
    first, second = pairs.T
    keys = (np.minimum(first, second) << 32) + np.maximum(first, second)
    _, kept, number = np.unique(keys, return_index=True, return_inverse=True)
    return pairs[kept], number + len(kept) * (first != first[kept][number])
