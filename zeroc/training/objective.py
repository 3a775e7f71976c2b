"""The objective: a weighted sum of named terms, to which each source of masks adds."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from zeroc.energy.layers import tensor
from zeroc.energy.networks import Networks
from zeroc.training.lessons import Batch
from zeroc.training.recipe import Recipe


class Replayed(NamedTuple):
    """Where a chain stopped, for another to start from."""

    example: int
    word: int
    #: Numbered within the example.
    cells: np.ndarray


class Objective:
    """The terms on one batch. Each source draws masks, scores them with the networks, and adds its terms."""

    def __init__(
        self,
        networks: Networks,
        recipe: Recipe,
        batch: Batch,
        rng: np.random.Generator,
        replayed: Sequence[Replayed] = (),
    ) -> None:
        self.networks, self.recipe, self.batch, self.rng, self.replayed = networks, recipe, batch, rng, replayed
        self.features = networks.encode(batch.cells)
        #: The unweighted terms. ``recipe.weights`` has a weight for each.
        self.terms: dict[str, Tensor] = {}
        #: For calibration: each word's energies on crisp masks, with labels of 1, -1, or 0 for none.
        self.scored: dict[str, list[tuple[Tensor, Tensor]]] = {}
        #: For calibration too: of each chain that ended on an instance, the share that it missed.
        self.missed: list[float] = []
        #: For the replay buffer.
        self.ends: list[Replayed] = []

    def over(self, sources: Iterable["Source"]) -> "Objective":
        """Add the terms of some sources."""
        for source in sources:
            for name, term in source(self).items():
                self.terms[name] = self.terms.get(name, 0) + term
        return self

    def loss(self) -> Tensor:
        """Return the weighted sum. With no term it is a zero that can be differentiated."""
        weights = dict(self.recipe.weights)
        weighted = [weights[name] * term for name, term in self.terms.items()]
        nothing = 0 * next(self.networks.parameters()).sum()
        return torch.stack(weighted).sum() if weighted else nothing

    def tensor(self, array: np.ndarray) -> Tensor:
        """Move an array to the networks' device."""
        return tensor(array, self.features)

    def generator(self) -> torch.Generator:
        """Draw a source of noise for chains."""
        return torch.Generator().manual_seed(int(self.rng.integers(2**63)))

    def note(self, names: Iterable[str], energies: Tensor, labels: Tensor) -> None:
        """Keep the (masks, words) energies and labels of some words."""
        for name, energy, label in zip(names, energies.detach().T, labels.T, strict=True):
            self.scored.setdefault(name, []).append((energy, label))

    def ended(self, words: np.ndarray, masks: Sequence[np.ndarray]) -> None:
        """Keep the crisp masks at which chains for some words stopped, unless they are empty."""
        for word, cells in zip(words.tolist(), masks, strict=True):
            if len(cells):
                example = int(self.batch.example[cells[0]])
                self.ends.append(Replayed(example, word, cells - self.batch.bounds[example]))


#: Returns the terms on the masks that it draws, by name.
Source = Callable[[Objective], dict[str, Tensor]]
