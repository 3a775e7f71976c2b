"""The networks of models of format 1."""

from collections.abc import Callable, Collection
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from zeroc.core.cells import NO_PAIRS, Cells, Sets
from zeroc.core.predicate import Predicate
from zeroc.energy.completion import Windows
from zeroc.energy.encoder import Encoder
from zeroc.energy.layers import Dense, tensor, total
from zeroc.energy.manifest import Manifest, Sampling
from zeroc.energy.networks import Energies, MaskReading, Networks
from zeroc.energy.summaries import EXTENT_INPUTS, Operands, extent_inputs
from zeroc.energy.support import Support
from zeroc.legacy import heads
from zeroc.legacy.heads import Contacts, firm
from zeroc.legacy.primitives import RoundedPrimitiveEnergy


def _head_of(predicate: Predicate) -> str:
    """Name the head that scores a word, as the weights' file does."""
    if predicate.proposes:
        return "primitive_base"
    return f"{'attribute' if predicate.arity == 1 else 'pose' if predicate.on else 'extent'}_base"


class RoundedNetworks(Networks):
    """Format 1's heads. They round a mask before they read it, so a gradient is only a feed-forward guess."""

    caveat = "format 1 heads, which round each mask: their gradient is a guess, not a slope"

    def __init__(self, manifest: Manifest) -> None:
        by_head: dict[str, list[Predicate]] = {}
        for predicate in manifest.trained_words:
            by_head.setdefault(_head_of(predicate), []).append(predicate)
        super().__init__([predicate for words in by_head.values() for predicate in words])
        sizes = manifest.architecture
        self.contact_size = sizes.contact
        self.encoder = Encoder(manifest.domain.planes, sizes)
        self.contact = Dense(sizes.width, sizes.contact) if sizes.contact else None
        inputs = {
            "attribute": heads.ATTRIBUTE_INPUTS,
            "extent": EXTENT_INPUTS,
            "pose": heads.POSE_INPUTS + sizes.contact if sizes.contact else EXTENT_INPUTS,
        }
        self.heads = nn.ModuleDict()
        for name, words in by_head.items():
            kind = name.partition("_")[0]
            if kind == "primitive":
                self.heads[name] = RoundedPrimitiveEnergy(len(words), sizes.width)
            else:
                self.heads[name] = heads.WordHead(inputs[kind], sizes.relation_width, len(words))

    @property
    def primitive(self) -> RoundedPrimitiveEnergy:
        """Gives each chain's energy under its own word, and the completion of its mask."""
        return cast(RoundedPrimitiveEnergy, self.heads["primitive_base"])

    def encode(self, cells: Cells) -> Tensor:
        return self.encoder(cells)

    def read(self, support: Support, masks: Tensor) -> MaskReading:
        raise NotImplementedError("rounded heads are told each mask's word, by ``energies``")

    def apart(self) -> list[nn.Module]:
        return [self.encoder, *self.heads.values()]

    def seeds(self, features: Tensor) -> Tensor:
        return self.primitive.seeds(features)

    def reach(self, cells: Cells, masks: Sets, steps: int) -> Sets:
        return masks.grown(cells, steps)

    def scored_on(self, cells: Cells, masks: Sets, sampling: Sampling) -> Sets:
        return masks.grown(cells, 2) if sampling.local else masks.whole_objects(cells)

    def step_sizes(self, sets: Sets, sampling: Sampling, like: Tensor) -> float:
        return sampling.step_size

    def unfinished(self, before: np.ndarray, after: np.ndarray, sampling: Sampling) -> np.ndarray:
        """A local mask grows by a cell a step, so its chain goes on for as long as it grows."""
        return (after > before) & sampling.local

    def contact_features(self, features: Tensor) -> Tensor:
        """Return the (cells, contact) features that relations pool where two masks meet."""
        return self.contact(features).float() if self.contact else features[:, :0]

    def attribute(self, summary: Tensor) -> Tensor:
        """Return (masks, attributes) energies."""
        inputs = heads.attribute_inputs(summary)
        scored = [head(inputs) for name, head in self.heads.items() if name.startswith("attribute")]
        return torch.cat([inputs[:, :0], *scored], 1)

    def relation(self, first: Tensor, second: Tensor, contact: Tensor) -> Tensor:
        """Return (pairs, relations) energies. A symmetric word gets the mean of both orders."""
        one, other = torch.cat([first, second]), torch.cat([second, first])
        extent = extent_inputs(one, other)
        pose = heads.pose_inputs(one, other, contact.repeat(2, 1)) if self.contact else extent
        inputs = {"extent": extent, "pose": pose}
        scored = [head(inputs[kind]) for name, head in self.heads.items() if (kind := name.partition("_")[0]) in inputs]
        return self.in_order(torch.cat([extent[:, :0], *scored], 1))

    def of_crisp(self, cells: Cells, features: Tensor, sets: Sets, rows: np.ndarray, words: list[Predicate]) -> Tensor:
        unary = rows.shape[1] == 1
        bound = self.energies(cells, features, sets, np.full(sets.count, -1), NO_PAIRS if unary else rows, unary)
        found = bound(features.new_ones(len(sets.cell)))
        return found.attributes.index_select(0, tensor(rows[:, 0], features)) if unary else found.relations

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
        number, nothing = np.flatnonzero(words >= 0), features.new_zeros(0, 0)
        every = len(number) == sets.count
        windows = (
            Windows.bind(cells, features, sets if every else sets.take(number), words[number]) if len(number) else None
        )
        entry = tensor(np.flatnonzero(words[sets.owner] >= 0), features)
        place = tensor(number, features)
        operands = Operands.bind(cells, sets, features) if attributes or len(pairs) else None
        contacts = (
            Contacts.bind(cells, self.contact_features(features), sets, pairs) if len(pairs) and self.contact else None
        )
        first, second = tensor(pairs.T, features)

        def energies(masks: Tensor) -> Energies:
            own = self.primitive(windows, masks if every else masks.index_select(0, entry))[0] if windows else masks[:0]
            own = own if every else total(own, place, sets.count)
            if operands is None:
                return Energies(own, nothing, nothing)
            weight = firm(masks)
            summary = operands.summarise(weight)
            contact = contacts.pool(weight) if contacts else nothing
            related = self.relation(summary[first], summary[second], contact) if len(pairs) else nothing
            return Energies(own, self.attribute(summary) if attributes else nothing, related)

        return energies
