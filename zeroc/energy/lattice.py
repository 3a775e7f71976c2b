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
from zeroc.energy.layers import Dense, greatest, groups, mlp, smooth_mlp, tensor, total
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
#: Among more objects than this, it pays to look for repeats.
_MANY = 500


class LatticeSupport(Support):
    """A support on a lattice, where a mask is pooled around each cell and along its two runs."""

    def __init__(self, cells: Cells, features: Tensor, sets: Sets) -> None:
        super().__init__(cells, features, sets)
        own, entries = cells.runs[:, sets.cell], len(sets.cell)
        run, runs = groups(np.concatenate([sets.owner] * 2), own.ravel())
        # The pools are each entry, then nothing, then each run of each mask, then each whole mask.
        run, whole = entries + 1 + run.reshape(2, -1), entries + 1 + runs + sets.owner
        self._pools = entries + 1 + runs + sets.count
        self._adds_to = tensor(np.concatenate([np.arange(entries), *run, whole]), features)
        self._sees = tensor(np.column_stack([sets.around(cells), *run, whole]).ravel(), features)
        #: (entries, 2) the whole lengths of each entry's two runs.
        self.length = tensor(cells.run_lengths[own.T].astype(np.float32), features)

    def pooled(self, masks: Tensor) -> tuple[Tensor, ...]:
        """Return a mask's values in the 3 x 3 neighbourhood of each entry, its mass on the two runs, and all its mass.

        They are (entries, 9), (entries, 2) and (entries, 1). Last comes the (masks, 1) mass of each mask.
        """
        pools = total(torch.cat([masks] * 4), self._adds_to, self._pools)
        seen = pools.index_select(0, self._sees).view(-1, 12)
        return *seen.split_with_sizes([9, 2, 1], 1), pools[self._pools - self.sets.count :, None]

    @cached_property
    def operands(self) -> Operands:
        """What a mask's extent is pooled from."""
        return Operands.bind(self.cells, self.sets, self.features)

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

    #: Constants: what each input of ``mask`` is multiplied by, and the rates at which a mask's mass saturates.
    gains: Tensor
    rates: Tensor

    def __init__(self, words: Sequence[Predicate], sizes: Architecture) -> None:
        super().__init__()
        width, relations = sizes.width, [word for word in words if word.arity == 2]
        self.along, self.context = Dense(width, _RUN), Dense(2 * (_RUN + 2), width)
        self.image = Dense(width, width)
        self.mask = Dense(9 + 12 + 10 * sizes.lanes, width)
        gains = [1.0] * 9 + [3.0, 3.0, 2.0, 2.0] + [1.0] * 6 + [0.5, 0.5] + [1.0] * 10 * sizes.lanes
        self.register_buffer("gains", torch.tensor(gains), persistent=False)
        self.register_buffer("rates", torch.tensor([2, 1 / 2, 1 / 12]), persistent=False)
        self.mix = Dense(width, width)
        self.lanes = sizes.lanes
        self.pooled = Dense(width, _HEADS * (1 + _CHANNELS) + _COUNTS)
        self.keys = Dense(width, 2 * _KEYS)
        self.one = smooth_mlp(_DESCRIPTION, 2 * width, len(words) - len(relations))
        inputs = EXTENT_INPUTS + 2 * _DESCRIPTION + _KEYS
        #: The relations between certain primitives, and those between any parts.
        self.words = [[word.name for word in relations if bool(word.on) == is_typed] for is_typed in (True, False)]
        typed, general = map(len, self.words)
        self.typed = smooth_mlp(inputs, sizes.relation_width, typed) if typed else None
        self.general = smooth_mlp(inputs, sizes.relation_width, general) if general else None

    def features(self, cells: Cells, encoded: Tensor) -> Tensor:
        """Tell each cell about the two runs that it lies in. This is done once for an image."""
        run = tensor(cells.runs.T.ravel(), encoded)
        lengths = cells.run_lengths
        most = greatest(self.along(encoded).repeat_interleave(2, 0), run, len(lengths))
        of_length = tensor(np.column_stack([3 / lengths, np.tanh(lengths / 8)]), encoded)
        runs = torch.cat([most, of_length], 1).index_select(0, run)
        return self.image(encoded) + self.context(runs.view(len(encoded), 2 * (_RUN + 2)))

    def read(self, support: LatticeSupport, masks: Tensor) -> MaskState:
        """Pool (entries,) masks around each cell and along its runs, and then pool the cells under each mask."""
        around, on_run, whole, mass = support.pooled(masks)
        off_run, length = whole - on_run, support.length
        pooled = [
            around,
            on_run / (length + off_run),
            on_run / (whole + 0.5),
            on_run / length,
            (on_run - length).exp(),
            (-off_run).exp(),
            off_run.log1p(),
            *(support.along_lanes(masks, on_run) if self.lanes else ()),
        ]
        state = support.features.add(self.mask(torch.cat(pooled, 1) * self.gains), alpha=2)
        state = F.silu(self.mix(F.silu(state)))
        attention, values, counts = self.pooled(state).split_with_sizes([_HEADS, _HEADS * _CHANNELS, _COUNTS], 1)
        weight = (3 * (attention / 2).tanh()).exp()
        weighted = (weight.unsqueeze(2) * values.view(-1, _HEADS, _CHANNELS)).flatten(1)
        summed = support.sum(masks.unsqueeze(1) * torch.cat([weight, weighted, F.softplus(counts - 2)], 1))
        weights, sums, counted = summed.split_with_sizes([_HEADS, _HEADS * _CHANNELS, _COUNTS], 1)
        # The mass keeps the mean smooth where a mask is nearly empty, at any scale of the weights.
        some, amounts = (mass * self.rates).tanh().split_with_sizes([1, 2], 1)
        means = sums.view(-1, _HEADS, _CHANNELS) * (some / (weights + 1e-6)).unsqueeze(2)
        description = torch.cat([means.flatten(1), counted.log1p(), amounts], 1)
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
        squares = masks * masks
        power, mass = (support.sum(torch.stack([squares, masks], 1)) + 0.01).chunk(2, 1)
        summary = support.operands.summarise_softly(squares * masks)
        each = torch.cat([summary, (power / mass) ** 4, reading.description], 1)
        widths = [SUMMARY, 1, _DESCRIPTION]
        first, first_crisp, one = each.index_select(0, pairing.first).split_with_sizes(widths, 1)
        second, second_crisp, other = each.index_select(0, pairing.second).split_with_sizes(widths, 1)
        gate = first_crisp * second_crisp
        extent = gate * extent_inputs(first, second)
        seen = torch.cat([one, other, torch.cat(contact.chunk(2, 1))], 1)
        energies = []
        for head, words in zip((self.typed, self.general), self.words, strict=True):
            if head and (pairing.words is None or not set(words).isdisjoint(pairing.words)):
                own = seen if head is self.typed else (1 - gate) * seen
                energies.append(head(torch.cat([extent, own], 1)).float())
            else:
                energies.append(gate.new_zeros(len(gate), len(words)))
        return torch.cat(energies, 1), gate[: pairing.count]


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

    def both_ways(self, pairing: Pairing) -> Tensor:
        return self.networks.energy.relation(self.state, pairing)[0]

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
        """Features depend on an object's shape alone, so among many objects each small shape is encoded once."""
        if len(cells.sizes) <= _MANY:
            return self.energy.features(cells, self.encoder(cells))
        shapes, twin = cells.without_repeats()
        features = self.energy.features(shapes, self.encoder(shapes))
        return features.index_select(0, tensor(twin, features))

    def read(self, support: Support, masks: Tensor) -> LatticeReading:
        return LatticeReading(self, self.energy.read(cast(LatticeSupport, support), masks))

    def scored_with(self, word: Predicate) -> list[Predicate]:
        return [other for other in super().scored_with(word) if word.arity == 1 or bool(other.on) == bool(word.on)]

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
