"""All of a model's networks, addressed by the words of its vocabulary."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from zeroc.core.cells import Cells, Sets
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate
from zeroc.energy.completion import Completion
from zeroc.energy.encoder import Encoder
from zeroc.energy.manifest import Manifest
from zeroc.energy.pair_features import GROUPS
from zeroc.energy.reader import WordReader


class Energies(NamedTuple):
    """The energies of some masks, and of some pairs of them."""

    own: Tensor  #: (masks,) as the primitive that each stands for, or 0
    attributes: Tensor  #: (masks, attributes)
    relations: Tensor  #: (pairs, relations)


class Networks(nn.Module):
    """One encoder and the energies of the trained words; and apart from those, the networks of each taught word.

    ``primitives``, ``attributes`` and ``relations`` list the words in the order of the outputs.
    """

    primitives: list[Predicate]
    attributes: list[Predicate]
    relations: list[Predicate]
    encoder: Encoder
    symmetric: Tensor
    #: What guesses where a chain starts, if it does not start from its seed.
    proposer: Completion | None

    def _list(self, words: Sequence[Predicate]) -> None:
        """Sort the words by arity, with the relations between certain primitives before the others."""
        self.primitives = [word for word in words if word.proposes]
        self.attributes = [word for word in words if word.arity == 1 and not word.proposes]
        self.relations = sorted((word for word in words if word.arity == 2), key=lambda word: not word.on)

    def _finish(self, manifest: Manifest) -> None:
        """Add what does not depend on the kind of energy."""
        sizes = manifest.architecture
        self.proposer = Completion(len(self.primitives), sizes.width) if sizes.smooth and sizes.proposer else None
        self.finder = manifest.domain.finder()
        self.reader = WordReader(manifest.read_words, manifest.lexicon) if manifest.lexicon else None
        self.taught = nn.ModuleList(
            networks_of(manifest.of_taught(word.name)) if word.proposes else nn.Linear(sum(GROUPS.values()), 1)
            for word in manifest.taught_words
        )
        self.register_buffer("symmetric", torch.tensor([p.symmetric for p in self.relations]).bool(), persistent=False)

    def encode(self, cells: Cells) -> Tensor:
        """Return (cells, width) features."""
        return self.encoder(cells)

    def features(self, field: Field) -> Tensor:
        """Return the features of a field, which are computed once."""
        return field.once(self, lambda: self.encode(field.cells))

    def in_order(self, both_ways: Tensor) -> Tensor:
        """Keep the energies of pairs as given, not those of their reverses. A symmetric word gets the mean of both."""
        forward, backward = both_ways.tensor_split(2)
        return ((forward + backward) / 2).where(self.symmetric, forward)

    def as_primitives(self, cells: Cells, features: Tensor, sets: Sets) -> Callable[[Tensor], Tensor]:
        """For a guessing domain: like ``energies``, but each mask as every primitive, (masks, primitives)."""
        raise NotImplementedError

    @abstractmethod
    def apart(self) -> list[nn.Module]:
        """List the networks whose gradients are clipped, each apart."""

    @abstractmethod
    def seeds(self, features: Tensor) -> Tensor:
        """Guess the (cells, primitives) logits that an instance covers each cell."""

    @abstractmethod
    def reach(self, cells: Cells, masks: Sets, steps: int) -> Sets:
        """Return the cells that a local chain may turn on in some steps from each mask."""

    @abstractmethod
    def scored_on(self, cells: Cells, masks: Sets, local: bool) -> Sets:
        """Return the cells on which each crisp mask's own energy depends."""

    @abstractmethod
    def energies(
        self, cells: Cells, features: Tensor, sets: Sets, words: np.ndarray, pairs: np.ndarray, attributes: bool = False
    ) -> Callable[[Tensor], Energies]:
        """Bind the image, and return a function of one value in [0, 1] for each entry of ``sets``.

        ``words`` numbers each set's primitive, or is -1. ``pairs`` is (n, 2), and may be empty.
        """


def networks_of(manifest: Manifest) -> Networks:
    """Make the networks that a manifest describes, with random weights."""
    from zeroc.energy.curves.networks import CurveNetworks  # All three build on this module.
    from zeroc.energy.lattice import SmoothNetworks
    from zeroc.legacy.networks import RoundedNetworks

    if manifest.domain.curves:
        return CurveNetworks(manifest)
    return (SmoothNetworks if manifest.architecture.smooth else RoundedNetworks)(manifest)
