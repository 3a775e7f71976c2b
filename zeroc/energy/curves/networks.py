"""Energies of soft masks on curves. Those of primitives and of joints are the same at every turn of the image."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from zeroc.core.cells import Cells, Sets
from zeroc.core.field import Field
from zeroc.energy.curves import pairs as measures
from zeroc.energy.curves.coarse import CoarseNetwork
from zeroc.energy.curves.pairs import Poses, pair_inputs
from zeroc.energy.curves.primitives import PrimitiveEnergy
from zeroc.energy.curves.rings import CurveCells
from zeroc.energy.curves.shapes import CurveSupport, Pooled
from zeroc.energy.layers import smooth_mlp, tensor, total
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Energies, MaskReading, Networks, typed_first
from zeroc.energy.sampler import Preconditioner
from zeroc.energy.support import Pairing, Support

#: The features of one end of a mask in a pair.
_END = 24
#: How far a step of size 1 may move a cell: at the start of a run, and at its end.
_FIRST_MOVE, _LAST_MOVE = 0.5, 0.2
#: A cell moves nearly that far if its slope is this many times the mean of its mask's.
_SOFT = 2.0
#: The share of a cell's move that follows its own slope and not its segment's, at the end of a run.
_LAST_DETAIL = 0.3


class AttributeEnergy(nn.Module):
    """E(x, m, a): of how a mask stands in the image, and of whichever of its ends suits the word best."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.whole = smooth_mlp(measures.ATTRIBUTE_INPUTS, width, words)
        self.end = smooth_mlp(measures.LONE_END_INPUTS, width // 2, words)

    def forward(self, poses: Poses) -> Tensor:
        """Return the (masks, words) energies."""
        return self.whole(poses.attribute_inputs()) + self.end(poses.end_inputs()).amin(1)


def pair_energies(
    end: nn.Module,
    of_joint: nn.Module | None,
    of_place: nn.Module | None,
    inputs: tuple[Tensor, Tensor, Tensor],
    pairing: Pairing,
) -> Tensor:
    """Score pairs from both sides. One head reads their ends, in no order, and their whole; the other, their places."""
    at_ends, whole, places = inputs
    ends = end(at_ends)
    heads = ((of_joint, torch.cat([ends.amax(1), ends.amin(1), whole], 1)), (of_place, places))
    return torch.cat([head(torch.cat([own, pairing.reversed(own)], 1)) for head, own in heads if head], 1)


class RelationEnergy(nn.Module):
    """E(x, m1, m2, r): for the relations between certain primitives, and then for those between any parts."""

    def __init__(self, typed: int, general: int, width: int) -> None:
        super().__init__()
        self.end = smooth_mlp(measures.END_INPUTS, width // 2, _END)
        self.typed = smooth_mlp(2 * (2 * _END + measures.JOINT_INPUTS), width, typed) if typed else None
        self.general = smooth_mlp(2 * measures.BOX_INPUTS, width // 2, general) if general else None

    def forward(self, shapes: Pooled, poses: Poses, pairing: Pairing) -> Tensor:
        """Return (2 * pairs, words) energies: of each pair, and then of each reversed."""
        return pair_energies(self.end, self.typed, self.general, pair_inputs(shapes, poses, pairing), pairing)


@dataclass
class CurveReading(MaskReading):
    """Attributes and relations both read the masks' poses."""

    networks: "CurveNetworks"
    shapes: Pooled

    @cached_property
    def poses(self) -> Poses:
        """Where the masks lie in the image."""
        return Poses.of(self.shapes)

    def primitives(self) -> Tensor:
        return self.networks.primitive(self.shapes)

    def attributes(self) -> Tensor:
        assert self.networks.attribute is not None
        return self.networks.attribute(self.poses)

    def both_ways(self, pairing: Pairing) -> Tensor:
        assert self.networks.relation is not None
        return self.networks.relation(self.shapes, self.poses, pairing)


class CurveNetworks(Networks):
    """There is no encoder: a mask is read with its surroundings. An ``oriented`` primitive may depend on its turn."""

    support = CurveSupport

    def __init__(self, manifest: Manifest, oriented: bool) -> None:
        sizes = manifest.architecture
        super().__init__(typed_first(manifest.trained_words))
        typed = sum(bool(word.on) for word in self.relations)
        general = len(self.relations) - typed
        self.primitive = PrimitiveEnergy(len(self.primitives), manifest.domain.planes, sizes.width, oriented)
        self.attribute = AttributeEnergy(len(self.attributes), sizes.width) if self.attributes else None
        self.relation = RelationEnergy(typed, general, sizes.relation_width) if self.relations else None
        self.coarse = None
        if sizes.coarse:
            with torch.random.fork_rng(devices=[]):  # The other networks start alike with it and without it.
                self.coarse = CoarseNetwork(len(self.primitives), len(self.attributes), self.relations, sizes.coarse)

    def encode(self, cells: Cells) -> Tensor:
        like = self.primitive.flaw.weight
        features = np.concatenate([cells.planes.clip(0, 4), cast(CurveCells, cells).rings.totals], 1)
        return tensor(features, like).to(like.dtype)

    def read(self, support: Support, masks: Tensor) -> CurveReading:
        return CurveReading(self, Pooled.of(cast(CurveSupport, support), masks))

    def apart(self) -> list[nn.Module]:
        return [self.primitive, *filter(None, (self.attribute, self.relation))]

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
        """Score single strokes, and pairs of them, by the coarse energies. The fine ones score any other mask."""
        if self.coarse is None:
            return super().for_chains(field, sets, words, single, pairs, attributes, related)
        coarse = self.coarse.energies(field, sets, words, pairs, attributes)
        return coarse.beside(self, field, sets, single, pairs)

    def preconditioner(self, cells: Cells, sets: Sets, like: Tensor) -> Preconditioner:
        """Average the gradient along each segment, less so as time goes on, and bound each cell's move."""
        sheets = cast(CurveCells, cells).sheets
        starts = np.cumsum([0, *(len(sheet.points) for sheet in sheets)])
        stretch = np.concatenate([start + sheet.stretch for start, sheet in zip(starts, sheets, strict=False)])
        keys = sets.owner * len(cells) + stretch[sets.cell]
        _, number, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        group, owner = tensor(number, like), tensor(sets.owner, like)
        in_group, in_mask = tensor(1 / sizes, like), tensor(1 / sets.sizes, like)

        def direction(gradient: Tensor, time: float) -> Tensor:
            mean = (total(gradient, group, len(sizes)) * in_group).index_select(0, group)
            smooth = mean.lerp(gradient, _LAST_DETAIL * time)
            usual = (total(smooth.abs(), owner, sets.count) * in_mask).index_select(0, owner)
            return (_FIRST_MOVE + time * (_LAST_MOVE - _FIRST_MOVE)) * (smooth / (_SOFT * usual + 1e-4)).tanh()

        return direction
