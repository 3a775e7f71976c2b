"""Energies of soft masks on a lattice. Nothing is rounded, so autograd's gradient is the slope of the value.

One network reads each mask with the image's features under it. Primitives and attributes are scored
from that reading, and relations from the readings of two masks and from the cells that they share.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.core.cells import Cells, Sets
from zeroc.core.predicate import Predicate
from zeroc.energy.encoder import Encoder
from zeroc.energy.layers import Dense, gather, greatest, groups, mlp, smooth_mlp, tensor, total
from zeroc.energy.manifest import Architecture, Manifest
from zeroc.energy.networks import MaskReading, Networks, typed_first
from zeroc.energy.sampler import Preconditioner
from zeroc.energy.summaries import EXTENT_INPUTS, SUMMARY, Operands, extent_inputs
from zeroc.energy.support import Pairing, Support

_HEADS, _CHANNELS, _COUNTS, _KEYS, _RUN = 4, 6, 6, 12, 6
_DESCRIPTION = _HEADS * _CHANNELS + _COUNTS + 2
#: How far a step of size 1 moves a mask's steepest cell: at the start of a run, and at its end.
_FIRST_MOVE, _LAST_MOVE = 0.5, 0.1
#: A mask whose slope is everywhere below this moves less.
_FLAT = 0.05


class LatticeSupport(Support):
    """A support on a lattice, where a mask is pooled around each cell and along its two runs."""

    def __init__(self, cells: Cells, features: Tensor, sets: Sets) -> None:
        super().__init__(cells, features, sets)
        own = cells.runs.T[sets.cell]
        run, self.runs = groups(np.repeat(sets.owner, 2), own.ravel())
        #: (entries * 2,) each entry's two runs, numbered within its mask; and (entries, 2) their whole lengths.
        self.run = tensor(run, features)
        self.length = tensor(np.bincount(cells.runs.ravel())[own], features).float()
        #: (entries, 9) the entries of the 3 x 3 neighbourhood.
        self.around = tensor(sets.around(cells), features)
        #: What a mask's extent is pooled from.
        self.operands = Operands.bind(cells, sets, features)

    @cached_property
    def lanes(self) -> list[tuple[Tensor, int]]:
        """The row and the column of each entry, numbered within its mask, and a bound on those numbers."""
        numbered = (groups(self.sets.owner, coordinate) for coordinate in self.cells.lattice[self.sets.cell].T)
        return [(tensor(number, self.features), count) for number, count in numbered]

    def along_lanes(self, masks: Tensor, on_run: Tensor) -> list[Tensor]:
        """Describe the mass in each entry's row and column: how much, beside the fullest, and how much past a gap."""
        mass = torch.stack([total(masks, lane, count).index_select(0, lane) for lane, count in self.lanes], 1)
        fullest = self.each(greatest(mass, self.owner, self.sets.count))
        amounts = [(mass - few).tanh() for few in (1.5, 2.5, 3.5)]
        return [*amounts, (mass - fullest).exp(), (mass - on_run).tanh()]


class MaskState(NamedTuple):
    """The hidden state of some masks, from which every head reads."""

    support: LatticeSupport
    masks: Tensor  #: (entries,)
    state: Tensor  #: (entries, width)
    description: Tensor  #: (masks, description)


class LatticeHeads(nn.Module):
    """E(x, m, c) for primitives and attributes, and E(x, m1, m2, r) for relations."""

    def __init__(self, words: Sequence[Predicate], sizes: Architecture) -> None:
        super().__init__()
        width, relations = sizes.width, [word for word in words if word.arity == 2]
        self.along, self.context = Dense(width, _RUN), Dense(2 * (_RUN + 2), width)
        self.image = Dense(width, width)
        self.mask = Dense(9 + 12 + 10 * sizes.lanes, width)
        self.mix = Dense(width, width)
        self.lanes = sizes.lanes
        self.pooled = Dense(width, _HEADS * (1 + _CHANNELS) + _COUNTS)
        self.keys = Dense(width, 2 * _KEYS)
        self.one = smooth_mlp(_DESCRIPTION, 2 * width, len(words) - len(relations))
        inputs = EXTENT_INPUTS + 2 * _DESCRIPTION + _KEYS
        #: The relations between certain primitives, and those between any parts.
        typed = sum(bool(word.on) for word in relations)
        general = len(relations) - typed
        self.typed = smooth_mlp(inputs, sizes.relation_width, typed) if typed else None
        self.general = smooth_mlp(inputs, sizes.relation_width, general) if general else None

    def features(self, cells: Cells, encoded: Tensor) -> Tensor:
        """Tell each cell about the two runs that it lies in. This is done once for an image."""
        run = tensor(cells.runs.T.ravel(), encoded)
        lengths = np.bincount(cells.runs.ravel())
        most = greatest(self.along(encoded).repeat_interleave(2, 0), run, len(lengths))
        length = tensor(lengths[:, None], encoded).float()
        runs = torch.cat([most, 3 / length, (length / 8).tanh()], 1).index_select(0, run)
        return self.image(encoded) + self.context(runs.view(len(encoded), 2 * (_RUN + 2)))

    def read(self, support: LatticeSupport, masks: Tensor) -> MaskState:
        """Pool (entries,) masks around each cell and along its runs, and then pool the cells under each mask."""
        mass = support.sum(masks)[:, None]
        whole = support.each(mass)
        on_run = total(masks.repeat_interleave(2), support.run, support.runs).index_select(0, support.run).view(-1, 2)
        off_run, unfilled = whole - on_run, support.length - on_run
        pooled = [
            gather(masks, support.around),
            3 * on_run / (support.length + off_run),
            2 * on_run / (whole + 0.5),
            on_run / support.length,
            (-unfilled).exp(),
            (-off_run).exp(),
            (1 + off_run).log() / 2,
            *(support.along_lanes(masks, on_run) if self.lanes else ()),
        ]
        state = F.silu(self.mix(F.silu(support.features + 2 * self.mask(torch.cat(pooled, 1)))))
        attention, values, counts = self.pooled(state).split([_HEADS, _HEADS * _CHANNELS, _COUNTS], 1)
        weight = masks[:, None] * (3 * (attention / 2).tanh()).exp()
        weighted = (weight[:, :, None] * values.view(-1, _HEADS, _CHANNELS)).flatten(1)
        summed = support.sum(torch.cat([weight, weighted, masks[:, None] * F.softplus(counts - 2)], 1))
        weights, sums, counted = summed.split([_HEADS, _HEADS * _CHANNELS, _COUNTS], 1)
        # The mass keeps the mean smooth where a mask is nearly empty, at any scale of the weights.
        means = sums / (weights + 1e-6).repeat_interleave(_CHANNELS, 1) * (2 * mass).tanh()
        description = torch.cat([means, counted.log1p(), (mass / 2).tanh(), (mass / 12).tanh()], 1)
        return MaskState(support, masks, state, description)

    def contact(self, reading: MaskState, pairing: Pairing) -> Tensor:
        """Return (pairs, 2 * keys): what is read on the cells that each pair shares, in both orders."""
        keys = reading.masks[:, None] * self.keys(reading.state)
        pair, *entries = pairing.shared
        one, other = (keys.index_select(0, each) for each in entries)
        return total(one * other.roll(_KEYS, 1), pair, pairing.count).tanh()

    def relation(self, reading: MaskState, pairing: Pairing, contact: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return (2 * pairs, words) energies, of each pair and then of each reversed, and its (pairs, 1) crispness.

        A mask's extent means little until the mask is crisp, so it counts only so far. Relations between any parts
        read the rest only until then, and so do not depend on what kind of thing a crisp mask marks.
        """
        support, masks = reading.support, reading.masks
        contact = self.contact(reading, pairing) if contact is None else contact
        crisp = ((support.sum(masks**2) + 0.01) / (support.sum(masks) + 0.01))[:, None] ** 4
        each = torch.cat([support.operands.summarise_softly(masks**3), crisp, reading.description], 1)
        first, first_crisp, one = each.index_select(0, pairing.first).split([SUMMARY, 1, _DESCRIPTION], 1)
        second, second_crisp, other = each.index_select(0, pairing.second).split([SUMMARY, 1, _DESCRIPTION], 1)
        gate = first_crisp * second_crisp
        extent = gate * extent_inputs(first, second)
        seen = torch.cat([one, other, torch.cat(contact.chunk(2, 1))], 1)
        heads = ((self.typed, seen), (self.general, (1 - gate) * seen))
        energies = [head(torch.cat([extent, own], 1)).float() for head, own in heads if head]
        return torch.cat([gate[:, :0], *energies], 1), gate[: pairing.count]


@dataclass
class LatticeReading(MaskReading):
    """One head scores primitives and attributes."""

    networks: "LatticeNetworks"
    state: MaskState

    @cached_property
    def unary(self) -> Tensor:
        """The (masks, words) energies of the primitives, and then of the attributes."""
        return self.networks.energy.one(self.state.description).float()

    def primitives(self) -> Tensor:
        return self.unary[:, : len(self.networks.primitives)]

    def attributes(self) -> Tensor:
        return self.unary[:, len(self.networks.primitives) :]

    def relations(self, pairing: Pairing, contact: Tensor | None = None) -> Tensor:
        """``contact`` stands in for what is read on the cells that each pair shares."""
        return self.networks.in_order(self.networks.energy.relation(self.state, pairing, contact)[0])


class LatticeNetworks(Networks):
    """An encoder, and the heads that read soft masks on its features."""

    support, gap = LatticeSupport, 0

    def __init__(self, manifest: Manifest) -> None:
        sizes, words = manifest.architecture, manifest.trained_words
        super().__init__(typed_first(words))
        self.encoder = Encoder(manifest.domain.planes, sizes)
        self.energy = LatticeHeads(words, sizes)
        self.seeding = mlp(sizes.width, sizes.width, len(self.primitives)) if sizes.seed_map else None

    def encode(self, cells: Cells) -> Tensor:
        return self.energy.features(cells, self.encoder(cells))

    def read(self, support: Support, masks: Tensor) -> LatticeReading:
        return LatticeReading(self, self.energy.read(cast(LatticeSupport, support), masks))

    def apart(self) -> list[nn.Module]:
        return [self.encoder, self.energy, *filter(None, (self.seeding, self.proposer))]

    def seeds(self, features: Tensor) -> Tensor:
        if self.proposer:
            return self.proposer.seeds(features)
        return self.seeding(features).float() if self.seeding else super().seeds(features)

    def reach(self, cells: Cells, masks: Sets, steps: int) -> Sets:
        return masks.along_runs(cells)

    def preconditioner(self, cells: Cells, sets: Sets, like: Tensor) -> Preconditioner:
        """Scale each mask's gradient by its maximum, since the energy is flat on noise and steep near an instance.

        The last steps are too short to turn a cell off, so a chain does not bounce at a joint.
        """
        owner = tensor(sets.owner, like)

        def direction(gradient: Tensor, time: float) -> Tensor:
            steepest = greatest(gradient.abs()[:, None], owner, sets.count)[:, 0]
            move = _FIRST_MOVE + time * (_LAST_MOVE - _FIRST_MOVE)
            return gradient * (move / (steepest + _FLAT)).index_select(0, owner)

        return direction
