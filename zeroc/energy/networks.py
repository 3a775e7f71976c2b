"""A model's networks, addressed by the words of its vocabulary, and their energy once it is bound to an image."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from zeroc.core.cells import Cells, Sets
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate
from zeroc.energy.completion import Completion
from zeroc.energy.finder import Finder
from zeroc.energy.layers import tensor
from zeroc.energy.manifest import Sampling
from zeroc.energy.reader import WordReader
from zeroc.energy.sampler import Preconditioner, identity
from zeroc.energy.support import Pairing, Support, one_way

#: The cells of a chain for which ``Sampling.step_size`` is meant.
_USUAL_CELLS = 12


class Energies(NamedTuple):
    """The energies of some masks, and of some pairs of them."""

    own: Tensor  #: (masks,) as the primitive that each stands for, or 0
    attributes: Tensor  #: (masks, attributes)
    relations: Tensor  #: (pairs, relations)


class MaskReading(ABC):
    """What networks make of some soft masks. Each table is computed only if it is asked for."""

    networks: "Networks"

    @abstractmethod
    def primitives(self) -> Tensor:
        """Return E(x, m, c) as (masks, primitives)."""

    @abstractmethod
    def attributes(self) -> Tensor:
        """Return E(x, m, a) as (masks, attributes)."""

    @abstractmethod
    def both_ways(self, pairing: Pairing) -> Tensor:
        """Return the heads' (2 * pairs, relations) outputs: on each pair, and then on each reversed."""

    def relations(self, pairing: Pairing) -> Tensor:
        """Return E(x, m1, m2, r) as (pairs, relations)."""
        return self.networks.in_order(self.both_ways(pairing))


class Networks(nn.Module):
    """The energies of a model's trained words, and the other networks that are stored with them.

    ``primitives``, ``attributes`` and ``relations`` list the words in the order of the outputs.
    """

    support: ClassVar[type[Support]]
    #: A limit that users of their gradients must be told of. It completes "the model has".
    caveat: ClassVar[str] = ""
    #: The cells that a part or a joint may jump, from one object to another.
    gap: ClassVar[int] = 4

    symmetric: Tensor
    #: No energies: what guesses where a chain starts, what the domain encodes with, and what scores a word's vector.
    proposer: Completion | None
    finder: Finder | None
    reader: WordReader | None
    #: The networks of each taught word.
    taught: nn.ModuleList

    def __init__(self, words: Sequence[Predicate]) -> None:
        """``words`` are in the order of the outputs."""
        super().__init__()
        self.primitives = [word for word in words if word.proposes]
        self.attributes = [word for word in words if word.arity == 1 and not word.proposes]
        self.relations = [word for word in words if word.arity == 2]
        symmetric = torch.tensor([word.symmetric for word in self.relations]).bool()
        self.register_buffer("symmetric", symmetric, persistent=False)

    @abstractmethod
    def encode(self, cells: Cells) -> Tensor:
        """Return (cells, width) features."""

    @abstractmethod
    def read(self, support: Support, masks: Tensor) -> MaskReading:
        """Read one value in [0, 1] for each entry of a support."""

    @abstractmethod
    def apart(self) -> list[nn.Module]:
        """List the networks whose gradients are clipped, each apart."""

    def features(self, field: Field) -> Tensor:
        """Return the features of a field, which are computed once."""
        return field.once(self, lambda: self.encode(field.cells))

    def in_order(self, both_ways: Tensor) -> Tensor:
        """Keep the energies of pairs as given, not those of their reverses. A symmetric word gets the mean of both."""
        forward, backward = both_ways.tensor_split(2)
        return ((forward + backward) / 2).where(self.symmetric, forward)

    def scored_with(self, word: Predicate) -> list[Predicate]:
        """List the words that one head scores together with an attribute or a relation."""
        return self.attributes if word.arity == 1 else self.relations

    def of_crisp(self, cells: Cells, features: Tensor, sets: Sets, rows: np.ndarray, words: list[Predicate]) -> Tensor:
        """Return the (rows, words) energies of one head's words, on (rows, arity) sets that are wholly on."""
        reading = self.read(self.support(cells, features, sets), features.new_ones(len(sets.cell)))
        if rows.shape[1] == 1:
            return reading.attributes().index_select(0, tensor(rows[:, 0], features))
        pairs, place = one_way(rows)
        pairing = Pairing(sets, pairs, features, [word.name for word in words])
        heads = reading.both_ways(pairing)
        energies = ((heads + pairing.reversed(heads)) / 2).where(self.symmetric, heads)
        start = self.relations.index(words[0])
        return energies[:, start : start + len(words)].index_select(0, tensor(place, features))

    def energies(
        self,
        cells: Cells,
        features: Tensor,
        sets: Sets,
        words: np.ndarray,
        pairs: np.ndarray,
        attributes: bool = False,
        related: Collection[str] | None = None,
    ) -> Callable[[Tensor], Energies]:
        """Bind the image, and return a function of one value in [0, 1] for each entry of ``sets``.

        ``words`` numbers each set's primitive, or is -1. ``pairs`` is (n, 2), and may be empty. If the caller reads
        only some relations, named in ``related``, the others may be 0.
        """
        counted = words >= 0
        return Energy(
            networks=self,
            support=self.support(cells, features, sets),
            word=tensor(words.clip(0), features)[:, None] if counted.any() else None,
            counted=tensor(counted, features),
            pairing=Pairing(sets, pairs, features, related) if len(pairs) and self.relations else None,
            with_attributes=attributes and bool(self.attributes),
        )

    def for_chains(
        self,
        field: Field,
        sets: Sets,
        words: np.ndarray,
        single: np.ndarray,
        pairs: np.ndarray,
        attributes: bool,
        related: Collection[str],
    ) -> Callable[[Tensor], Energies]:
        """Bind all that a graph's chains descend. ``single`` marks the sets that stand for one trained primitive."""
        return self.energies(field.cells, self.features(field), sets, words, pairs, attributes, related)

    def as_primitives(self, cells: Cells, features: Tensor, sets: Sets) -> Callable[[Tensor], Tensor]:
        """Like ``energies``, but each mask as every primitive: (masks, primitives)."""
        support = self.support(cells, features, sets)
        return lambda masks: self.read(support, masks).primitives()

    def seeds(self, features: Tensor) -> Tensor:
        """Guess the (cells, primitives) logits that an instance covers each cell."""
        return features.new_zeros(len(features), len(self.primitives))

    def reach(self, cells: Cells, masks: Sets, steps: int) -> Sets:
        """Return the cells that a local chain may turn on in some steps from each mask."""
        return masks.whole_objects(cells)

    def scored_on(self, cells: Cells, masks: Sets, sampling: Sampling) -> Sets:
        """Return the cells on which each crisp mask's own energy depends."""
        return masks

    def step_sizes(self, sets: Sets, sampling: Sampling, like: Tensor) -> Tensor | float:
        """The slope is shared among an instance's cells, so a chain with more cells takes longer steps."""
        lengths = sampling.step_size * np.maximum(1, sets.sizes / _USUAL_CELLS)
        return tensor(lengths[sets.owner], like)

    def preconditioner(self, cells: Cells, sets: Sets, like: Tensor) -> Preconditioner:
        """Return what turns the (entries,) gradient of masks on ``sets`` into the direction of a chain from noise."""
        return identity

    def unfinished(self, before: np.ndarray, after: np.ndarray, sampling: Sampling) -> np.ndarray:
        """Mark the chains that must run again, given the sizes of their masks before and after a run."""
        return np.zeros(len(before), bool)


def typed_first(words: Sequence[Predicate]) -> list[Predicate]:
    """Put the relations between certain primitives before those between any parts, as their heads have them."""
    return sorted(words, key=lambda word: word.arity == 2 and not word.on)


@dataclass(frozen=True)
class Energy:
    """A differentiable score of soft masks: networks, bound to an image and to the cells that each mask may turn on."""

    networks: Networks
    support: Support
    #: (masks, 1) the primitive that each mask stands for, if any does; and (masks,) 1 for those that do.
    word: Tensor | None
    counted: Tensor
    pairing: Pairing | None
    with_attributes: bool

    def __call__(self, masks: Tensor) -> Energies:
        """Score one value in [0, 1] for each entry of the support."""
        networks, counted = self.networks, self.counted
        reading = networks.read(self.support, masks)
        own = 0.0 * counted
        attributes = own.new_zeros(len(own), len(networks.attributes))
        relations = own.new_zeros(0, len(networks.relations))
        if self.word is not None:
            own = counted * reading.primitives().gather(1, self.word)[:, 0]
        if self.with_attributes:
            attributes = reading.attributes()
        if self.pairing:
            relations = reading.relations(self.pairing)
        return Energies(own, attributes, relations)
