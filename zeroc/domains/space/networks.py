"""Energies of soft masks in space: small networks on pooled measurements, as those of strokes are."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.core.cells import Cells, Sets
from zeroc.core.field import Field
from zeroc.domains.space import measures
from zeroc.domains.space.cells import SpaceCells
from zeroc.domains.space.guesses import guesses_in
from zeroc.domains.space.measures import Stances, pair_inputs, primitive_inputs
from zeroc.domains.space.shapes import Moments, SpaceSupport
from zeroc.energy.curves.coarse import CoarseEnergy, Layout
from zeroc.energy.curves.networks import pair_energies
from zeroc.energy.curves.patterns import PatternTable
from zeroc.energy.curves.primitives import TEMPERATURE
from zeroc.energy.layers import smooth_mlp, tensor, total
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Energies, MaskReading, Networks
from zeroc.energy.sampler import Preconditioner
from zeroc.energy.support import Pairing, Support

#: The features of one end of a mask in a pair.
_END = 24
#: The most patterns of one object, and the logit below which a guess is none.
_MOST_PATTERNS, _UNLIKELY = 96, -3.0
#: How far a step of size 1 may move a cell: at the start of a run, and at its end.
_FIRST_MOVE, _LAST_MOVE = 0.5, 0.25


class _OfPrimitives(nn.Module):
    """E(x, m, c): of a mask's shape as a whole, of its usual cell and of its worst."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.of_shape = nn.Linear(measures.SHAPE_INPUTS, width)
        self.of_cell = nn.Linear(measures.CELL_INPUTS, width)
        self.cell = nn.Sequential(nn.SiLU(), nn.Linear(width, width))
        self.whole = smooth_mlp(width + measures.SHAPE_INPUTS, 2 * width, words)

    def forward(self, shapes: Moments) -> Tensor:
        """Return the (masks, words) energies."""
        cells, whole = primitive_inputs(shapes)
        usual, worst = self.cell(self.of_cell(cells) + shapes.support.each(self.of_shape(whole))).tensor_split(2, 1)
        return self.whole(torch.cat([shapes.mean(F.silu(usual)), shapes.most(F.softplus(worst)), whole], 1))


class _OfPairs(nn.Module):
    """E(x, m1, m2, r). Only the words that a turn changes are shown where the masks stand."""

    def __init__(self, lasting: int, upright: int, width: int) -> None:
        super().__init__()
        self.end = smooth_mlp(measures.END_INPUTS, width // 2, _END)
        self.lasting = smooth_mlp(2 * (2 * _END + measures.JOINT_INPUTS), width, lasting) if lasting else None
        self.upright = smooth_mlp(2 * measures.PLACE_INPUTS, width // 2, upright) if upright else None

    def forward(self, shapes: Moments, stances: Stances, pairing: Pairing) -> Tensor:
        """Return (2 * pairs, words) energies: of each pair, and then of each reversed."""
        return pair_energies(self.end, self.lasting, self.upright, pair_inputs(shapes, stances, pairing), pairing)


@dataclass
class SpaceReading(MaskReading):
    """Attributes and relations both read the masks' stances."""

    networks: "SpaceNetworks"
    shapes: Moments

    @cached_property
    def stances(self) -> Stances:
        """Where the masks lie in the shape."""
        return Stances.of(self.shapes)

    def primitives(self) -> Tensor:
        return self.networks.primitive(self.shapes)

    def attributes(self) -> Tensor:
        assert self.networks.attribute is not None
        return self.networks.attribute(self.stances.attribute_inputs())

    def both_ways(self, pairing: Pairing) -> Tensor:
        assert self.networks.relation is not None
        return self.networks.relation(self.shapes, self.stances, pairing)


class SpaceNetworks(Networks):
    """There is no encoder: a mask is read with the cells around it."""

    support = SpaceSupport

    def __init__(self, manifest: Manifest) -> None:
        sizes = manifest.architecture
        super().__init__(
            sorted(manifest.trained_words, key=lambda word: word.arity == 2 and "turn" not in word.survives)
        )
        lasting = sum("turn" in word.survives for word in self.relations)
        self.primitive = _OfPrimitives(len(self.primitives), sizes.width)
        self.attribute = self.relation = None
        if self.attributes:
            self.attribute = smooth_mlp(measures.ATTRIBUTE_INPUTS, sizes.relation_width // 2, len(self.attributes))
        if self.relations:
            self.relation = _OfPairs(lasting, len(self.relations) - lasting, sizes.relation_width)

    def encode(self, cells: Cells) -> Tensor:
        like = self.primitive.of_cell.weight
        return tensor(np.concatenate([cells.planes, cast(SpaceCells, cells).rings.totals], 1), like).to(like.dtype)

    def read(self, support: Support, masks: Tensor) -> SpaceReading:
        return SpaceReading(self, Moments.of(cast(SpaceSupport, support), masks))

    def apart(self) -> list[nn.Module]:
        return [self.primitive, *filter(None, (self.attribute, self.relation))]

    @torch.no_grad()
    def _patterns(self, field: Field) -> PatternTable:
        """Score a field's likely guesses as every word, and each pair of them as every relation."""
        cells, features = field.cells, self.features(field)
        sets = Sets.of([guess.cells for guess in guesses_in(field)] or [np.arange(len(cells))])
        logits = -self.as_primitives(cells, features, sets)(features.new_ones(len(sets.cell))) / TEMPERATURE
        best = logits.amax(1).cpu().numpy()
        kept = np.argsort(-best, kind="stable")[: np.clip((best > _UNLIKELY).sum(), 1, _MOST_PATTERNS)]
        sets, count = sets.take(kept), len(kept)
        pairs = np.indices((count, count)).reshape(2, -1).T
        said = self.energies(cells, features, sets, np.full(count, -1), pairs, True)(features.new_ones(len(sets.cell)))
        members = np.zeros((count, len(cells)), np.float32)
        members[sets.owner, sets.cell] = 1
        # Guesses that are nearly the same share one part's prior.
        shared = members @ members.T
        alike = (shared / (sets.sizes[:, None] + sets.sizes - shared)) ** 2
        relations = said.relations.reshape(count, count, -1) if self.relations else features.new_zeros(count, count, 0)
        scores = (logits[tensor(kept, features)], -said.attributes / TEMPERATURE, -relations / TEMPERATURE)
        prior = tensor(-np.log(alike.sum(1)), features)
        return PatternTable(tensor(members, features)[None], prior[None], *(each.sigmoid()[None] for each in scores))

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
        """The networks are flat on noise. So chains descend Hopfield energies, whose patterns are the guesses."""
        patterns = field.once((self, PatternTable), lambda: self._patterns(field))
        like = patterns.cells
        word = tensor(words[:, None] == np.arange(len(self.primitives)), like)
        coarse = CoarseEnergy(patterns, Layout([len(field.cells)], sets, like), word, tensor(pairs.T, like), attributes)
        return coarse.beside(self, field, sets, single, pairs)

    def preconditioner(self, cells: Cells, sets: Sets, like: Tensor) -> Preconditioner:
        """Bound each cell's move, so that a plate of hundreds of cells forms as soon as a bar of ten."""
        owner, share = tensor(sets.owner, like), tensor(1 / sets.sizes, like)

        def direction(gradient: Tensor, time: float) -> Tensor:
            usual = (total(gradient.abs(), owner, sets.count) * share).index_select(0, owner)
            return (_FIRST_MOVE + time * (_LAST_MOVE - _FIRST_MOVE)) * (gradient / (usual + 1e-5)).tanh()

        return direction
