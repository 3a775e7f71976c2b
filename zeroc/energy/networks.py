"""All of a model's networks, addressed by the words of its vocabulary."""

from typing import cast

import torch
from torch import Tensor, nn

from zeroc.core.field import Field
from zeroc.core.predicate import Predicate
from zeroc.energy import relations
from zeroc.energy.encoder import Encoder
from zeroc.energy.layers import Dense
from zeroc.energy.manifest import Manifest
from zeroc.energy.primitives import PrimitiveEnergy
from zeroc.energy.reader import Reader
from zeroc.energy.taught import GROUPS


def _head_of(predicate: Predicate) -> str:
    """Name the head that scores a word, as the weights' file does."""
    if predicate.proposes:
        return "primitive_base"
    return f"{'attribute' if predicate.arity == 1 else 'pose' if predicate.on else 'extent'}_base"


class Networks(nn.Module):
    """One encoder, and a head for each kind of predicate; and apart from those, the networks of each taught word.

    ``primitives``, ``attributes`` and ``relations`` list the words in the order of the outputs.
    """

    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        sizes = manifest.architecture
        self.contact_size = sizes.contact
        self.encoder = Encoder(manifest.domain.planes, sizes)
        self.contact = Dense(sizes.width, sizes.contact) if sizes.contact else None
        inputs = {
            "attribute": relations.ATTRIBUTE_INPUTS,
            "extent": relations.EXTENT_INPUTS,
            "pose": relations.POSE_INPUTS + sizes.contact if sizes.contact else relations.EXTENT_INPUTS,
        }
        self.words: dict[str, list[Predicate]] = {}
        for predicate in manifest.trained_words:
            self.words.setdefault(_head_of(predicate), []).append(predicate)
        self.heads = nn.ModuleDict()
        for name, words in self.words.items():
            kind = name.partition("_")[0]
            if kind == "primitive":
                self.heads[name] = PrimitiveEnergy(len(words), sizes.width)
            else:
                self.heads[name] = relations.WordHead(inputs[kind], sizes.relation_width, len(words))
        self.reader = Reader(manifest.read_words, manifest.lexicon) if manifest.lexicon else None
        self.taught = nn.ModuleList(
            Networks(manifest.of_taught(word.name)) if word.proposes else nn.Linear(sum(GROUPS.values()), 1)
            for word in manifest.taught_words
        )
        ordered = [predicate for words in self.words.values() for predicate in words]
        self.primitives = [p for p in ordered if p.proposes]
        self.attributes = [p for p in ordered if p.arity == 1 and not p.proposes]
        self.relations = [p for p in ordered if p.arity == 2]
        self.symmetric: Tensor
        self.register_buffer("symmetric", torch.tensor([p.symmetric for p in self.relations]).bool(), persistent=False)

    @property
    def primitive(self) -> PrimitiveEnergy:
        """Gives each chain's energy under its own word, and the completion of its mask."""
        return cast(PrimitiveEnergy, self.heads["primitive_base"])

    def features(self, field: Field) -> Tensor:
        """Return the encoder's features of a field, which are computed once."""
        return field.once(self, lambda: self.encoder(field.cells))

    def seeds(self, features: Tensor) -> Tensor:
        """Return (cells, primitives) logits that an instance covers each cell."""
        return self.primitive.seeds(features)

    def contact_features(self, features: Tensor) -> Tensor:
        """Return the (cells, contact) features that relations pool where two masks meet."""
        return self.contact(features).float() if self.contact else features[:, :0]

    def attribute(self, summary: Tensor) -> Tensor:
        """Return (masks, attributes) energies."""
        inputs = relations.attribute_inputs(summary)
        scored = [head(inputs) for name, head in self.heads.items() if name.startswith("attribute")]
        return torch.cat([inputs[:, :0], *scored], 1)

    def relation(self, first: Tensor, second: Tensor, contact: Tensor) -> Tensor:
        """Return (pairs, relations) energies. A symmetric word gets the mean of both orders."""
        one, other = torch.cat([first, second]), torch.cat([second, first])
        extent = relations.extent_inputs(one, other)
        pose = relations.pose_inputs(one, other, contact.repeat(2, 1)) if self.contact else extent
        inputs = {"extent": extent, "pose": pose}
        scored = [head(inputs[kind]) for name, head in self.heads.items() if (kind := name.partition("_")[0]) in inputs]
        forward, backward = torch.cat([extent[:, :0], *scored], 1).tensor_split(2)
        return ((forward + backward) / 2).where(self.symmetric, forward)
