"""Energies of soft masks on curves. Those of primitives and of joints are the same at every turn of the image."""

from collections.abc import Callable
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from zeroc.core.cells import Cells, Sets
from zeroc.energy.curves import pairs as measures
from zeroc.energy.curves.pairs import Pairing, Poses, pair_inputs
from zeroc.energy.curves.primitives import PrimitiveEnergy
from zeroc.energy.curves.rings import CurveCells
from zeroc.energy.curves.shapes import Pooled, Support
from zeroc.energy.layers import smooth_mlp, tensor
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Energies, Networks

#: The features of one end of a mask in a pair.
_END = 24


class AttributeEnergy(nn.Module):
    """E(x, m, a): of how a mask stands in the image, and of whichever of its ends suits the word best."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.whole = smooth_mlp(measures.ATTRIBUTE_INPUTS, width, words)
        self.end = smooth_mlp(measures.LONE_END_INPUTS, width // 2, words)

    def forward(self, poses: Poses) -> Tensor:
        """Return the (masks, words) energies."""
        return self.whole(poses.attribute_inputs()) + self.end(poses.end_inputs()).amin(1)


class RelationEnergy(nn.Module):
    """E(x, m1, m2, r): for the relations between certain primitives, and then for those between any parts."""

    def __init__(self, typed: int, general: int, width: int) -> None:
        super().__init__()
        self.end = smooth_mlp(measures.END_INPUTS, width // 2, _END)
        self.typed = smooth_mlp(2 * (2 * _END + measures.JOINT_INPUTS), width, typed) if typed else None
        self.general = smooth_mlp(2 * measures.BOX_INPUTS, width // 2, general) if general else None

    def forward(self, shapes: Pooled, poses: Poses, pairing: Pairing) -> Tensor:
        """Return (2 * pairs, words) energies: of each pair, and then of each reversed."""
        at_ends, whole, boxes = pair_inputs(shapes, poses, pairing)
        ends = self.end(at_ends)
        heads = ((self.typed, torch.cat([ends.amax(1), ends.amin(1), whole], 1)), (self.general, boxes))
        return torch.cat([head(torch.cat([own, pairing.reversed(own)], 1)) for head, own in heads if head], 1)


class CurveNetworks(Networks):
    """The networks of a domain of curves. There is no encoder: a mask is read with its surroundings."""

    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        sizes, words = manifest.architecture, manifest.trained_words
        self._list(words)
        typed = sum(bool(word.on) for word in self.relations)
        self.primitive = PrimitiveEnergy(
            len(self.primitives), manifest.domain.planes, sizes.width, manifest.domain.oriented
        )
        self.attribute = AttributeEnergy(len(self.attributes), sizes.width) if self.attributes else None
        self.relation = (
            RelationEnergy(typed, len(self.relations) - typed, sizes.relation_width) if self.relations else None
        )
        self._finish(manifest)

    def apart(self) -> list[nn.Module]:
        return [self.primitive, *filter(None, (self.attribute, self.relation))]

    def encode(self, cells: Cells) -> Tensor:
        like = self.primitive.flaw.weight
        return tensor(np.concatenate([cells.planes.clip(0, 4), cast(CurveCells, cells).rings.totals], 1), like).to(
            like.dtype
        )

    def seeds(self, features: Tensor) -> Tensor:
        return features.new_zeros(len(features), len(self.primitives))

    def reach(self, cells: Cells, masks: Sets, steps: int) -> Sets:
        return masks.whole_objects(cells)

    def scored_on(self, cells: Cells, masks: Sets, local: bool) -> Sets:
        return masks

    def as_primitives(self, cells: Cells, features: Tensor, sets: Sets) -> Callable[[Tensor], Tensor]:
        support = Support.bind(cells, features, sets)
        return lambda masks: self.primitive(Pooled.of(support, masks))

    def energies(
        self, cells: Cells, features: Tensor, sets: Sets, words: np.ndarray, pairs: np.ndarray, attributes: bool = False
    ) -> Callable[[Tensor], Energies]:
        support, pairing = (
            Support.bind(cells, features, sets),
            Pairing.bind(sets, pairs, features) if len(pairs) else None,
        )
        word, counted, wanted = (
            tensor(words.clip(0), features)[:, None],
            tensor(words >= 0, features),
            (words >= 0).any(),
        )

        def energies(masks: Tensor) -> Energies:
            shapes = Pooled.of(support, masks)
            own = counted * self.primitive(shapes).gather(1, word)[:, 0] if wanted else 0.0 * counted
            unary, related = own.new_zeros(len(own), len(self.attributes)), own.new_zeros(0, len(self.relations))
            poses = Poses.of(shapes) if attributes or pairing else None
            if poses and attributes and self.attribute:
                unary = self.attribute(poses)
            if poses and pairing and self.relation:
                related = self.in_order(self.relation(shapes, poses, pairing))
            return Energies(own, unary, related)

        return energies
