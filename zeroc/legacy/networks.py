"""The networks of models of format 1."""

from collections.abc import Callable
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from zeroc.core.cells import Cells, Sets
from zeroc.core.predicate import Predicate
from zeroc.energy import summaries
from zeroc.energy.completion import Windows
from zeroc.energy.encoder import Encoder
from zeroc.energy.layers import Dense, tensor, total
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Energies, Networks
from zeroc.energy.summaries import Contacts, Operands, firm
from zeroc.legacy.primitives import RoundedPrimitiveEnergy


def _head_of(predicate: Predicate) -> str:
    """Name the head that scores a word, as the weights' file does."""
    if predicate.proposes:
        return "primitive_base"
    return f"{'attribute' if predicate.arity == 1 else 'pose' if predicate.on else 'extent'}_base"


class RoundedNetworks(Networks):
    """Format 1's heads. They round a mask before they read it, so a gradient is only a feed-forward guess."""

    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        sizes = manifest.architecture
        self.contact_size = sizes.contact
        self.encoder = Encoder(manifest.domain.planes, sizes)
        self.contact = Dense(sizes.width, sizes.contact) if sizes.contact else None
        inputs = {
            "attribute": summaries.ATTRIBUTE_INPUTS,
            "extent": summaries.EXTENT_INPUTS,
            "pose": summaries.POSE_INPUTS + sizes.contact if sizes.contact else summaries.EXTENT_INPUTS,
        }
        self.words: dict[str, list[Predicate]] = {}
        for predicate in manifest.trained_words:
            self.words.setdefault(_head_of(predicate), []).append(predicate)
        self.heads = nn.ModuleDict()
        for name, words in self.words.items():
            kind = name.partition("_")[0]
            if kind == "primitive":
                self.heads[name] = RoundedPrimitiveEnergy(len(words), sizes.width)
            else:
                self.heads[name] = summaries.WordHead(inputs[kind], sizes.relation_width, len(words))
        ordered = [predicate for words in self.words.values() for predicate in words]
        self.primitives = [p for p in ordered if p.proposes]
        self.attributes = [p for p in ordered if p.arity == 1 and not p.proposes]
        self.relations = [p for p in ordered if p.arity == 2]
        self._finish(manifest)

    @property
    def primitive(self) -> RoundedPrimitiveEnergy:
        """Gives each chain's energy under its own word, and the completion of its mask."""
        return cast(RoundedPrimitiveEnergy, self.heads["primitive_base"])

    def apart(self) -> list[nn.Module]:
        return [self.encoder, *self.heads.values()]

    def seeds(self, features: Tensor) -> Tensor:
        return self.primitive.seeds(features)

    def reach(self, cells: Cells, masks: Sets, steps: int) -> Sets:
        return masks.grown(cells, steps)

    def scored_on(self, cells: Cells, masks: Sets, local: bool) -> Sets:
        return masks.grown(cells, 2) if local else masks.whole_objects(cells)

    def contact_features(self, features: Tensor) -> Tensor:
        """Return the (cells, contact) features that relations pool where two masks meet."""
        return self.contact(features).float() if self.contact else features[:, :0]

    def attribute(self, summary: Tensor) -> Tensor:
        """Return (masks, attributes) energies."""
        inputs = summaries.attribute_inputs(summary)
        scored = [head(inputs) for name, head in self.heads.items() if name.startswith("attribute")]
        return torch.cat([inputs[:, :0], *scored], 1)

    def relation(self, first: Tensor, second: Tensor, contact: Tensor) -> Tensor:
        """Return (pairs, relations) energies. A symmetric word gets the mean of both orders."""
        one, other = torch.cat([first, second]), torch.cat([second, first])
        extent = summaries.extent_inputs(one, other)
        pose = summaries.pose_inputs(one, other, contact.repeat(2, 1)) if self.contact else extent
        inputs = {"extent": extent, "pose": pose}
        scored = [head(inputs[kind]) for name, head in self.heads.items() if (kind := name.partition("_")[0]) in inputs]
        return self.in_order(torch.cat([extent[:, :0], *scored], 1))

    def energies(
        self, cells: Cells, features: Tensor, sets: Sets, words: np.ndarray, pairs: np.ndarray, attributes: bool = False
    ) -> Callable[[Tensor], Energies]:
        number, nothing = np.flatnonzero(words >= 0), features.new_zeros(0, 0)
        every = len(number) == sets.count
        windows = (
            Windows.bind(cells, features, sets if every else sets.take(number), words[number]) if len(number) else None
        )
        entry, place = tensor(np.flatnonzero(words[sets.owner] >= 0), features), tensor(number, features)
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
            summary, contact = operands.summarise(weight), contacts.pool(weight) if contacts else nothing
            related = self.relation(summary[first], summary[second], contact) if len(pairs) else nothing
            return Energies(own, self.attribute(summary) if attributes else nothing, related)

        return energies
