"""Energies that read soft masks. Nothing is rounded, so autograd's gradient is the slope of the value.

One network reads each mask with the image's features under it. Primitives and attributes are scored
from that reading, and relations from the readings of two masks and from the cells that they share.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.core.cells import Cells, Sets
from zeroc.core.predicate import Predicate
from zeroc.energy.encoder import Encoder
from zeroc.energy.layers import Dense, gather, greatest, groups, mlp, smooth_mlp, tensor, total
from zeroc.energy.manifest import Architecture, Manifest
from zeroc.energy.networks import Energies, Networks
from zeroc.energy.summaries import EXTENT_INPUTS, SUMMARY, Operands, extent_inputs

#: A true instance lies at ``TRUE_LEVEL``, and other masks higher the further they are from one.
TRUE_LEVEL = -1.5
_HEADS, _CHANNELS, _COUNTS, _KEYS, _RUN = 4, 6, 6, 12, 6
_DESCRIPTION = _HEADS * _CHANNELS + _COUNTS + 2


@dataclass(frozen=True)
class Support:
    """The cells that each of some masks may turn on, with everything about them that no mask changes."""

    operands: Operands
    features: Tensor  #: (entries, width)
    around: Tensor  #: (entries, 9) the entries of the 3 x 3 neighbourhood
    run: Tensor  #: (entries * 2,) each entry's two runs, numbered within its mask
    runs: int
    length: Tensor  #: (entries, 2) the whole length of those runs
    cells: Cells
    sets: Sets

    @classmethod
    def bind(cls, cells: Cells, features: Tensor, sets: Sets) -> "Support":
        """Prepare ``sets`` for many evaluations. A mask is 0 outside its set, so a wider set changes no energy."""
        own = cells.runs.T[sets.cell]
        run, runs = groups(np.repeat(sets.owner, 2), own.ravel())
        return cls(
            Operands.bind(cells, sets, features),
            features.index_select(0, tensor(sets.cell, features)),
            tensor(sets.around(cells), features),
            tensor(run, features),
            runs,
            tensor(np.bincount(cells.runs.ravel())[own], features).float(),
            cells,
            sets,
        )

    @cached_property
    def lanes(self) -> list[tuple[Tensor, int]]:
        """The row and the column of each entry, numbered within its mask, and a bound on those numbers."""
        numbered = (groups(self.sets.owner, coordinate) for coordinate in self.cells.lattice[self.sets.cell].T)
        return [(tensor(number, self.features), count) for number, count in numbered]

    def along_lanes(self, masks: Tensor, on_run: Tensor) -> list[Tensor]:
        """Describe the mass in each entry's row and column: how much, beside the fullest, and how much past a gap."""
        mass = torch.stack([total(masks, lane, count).index_select(0, lane) for lane, count in self.lanes], 1)
        fullest = greatest(mass, self.operands.owner, self.operands.count).index_select(0, self.operands.owner)
        return [*((mass - few).tanh() for few in (1.5, 2.5, 3.5)), (mass - fullest).exp(), (mass - on_run).tanh()]

    def sum(self, values: Tensor) -> Tensor:
        """Sum (entries, ...) within each mask."""
        return total(values, self.operands.owner, self.operands.count)


@dataclass(frozen=True)
class Pairing:
    """Ordered pairs of masks, and the entries of each at the cells that both may turn on."""

    masks: Tensor  #: (2, pairs)
    pair: Tensor  #: (shared,)
    entries: Tensor  #: (2, shared)

    @classmethod
    def bind(cls, sets: Sets, pairs: np.ndarray, like: Tensor) -> "Pairing":
        """Find what (pairs, 2) sets share."""
        pair, *entries = sets.shared(pairs)
        return cls(tensor(pairs.T, like), tensor(pair, like), tensor(np.stack(entries), like))


class MaskReading(NamedTuple):
    """What the network makes of some masks."""

    support: Support
    masks: Tensor  #: (entries,)
    state: Tensor  #: (entries, width)
    description: Tensor  #: (masks, description)


class SmoothEnergy(nn.Module):
    """E(x, m, c) for primitives and attributes, and E(x, m1, m2, r) for relations."""

    def __init__(self, words: Sequence[Predicate], sizes: Architecture) -> None:
        super().__init__()
        width, relations = sizes.width, [word for word in words if word.arity == 2]
        self.along, self.context = Dense(width, _RUN), Dense(2 * (_RUN + 2), width)
        self.image, self.mask, self.mix = (
            Dense(width, width),
            Dense(9 + 12 + 10 * sizes.lanes, width),
            Dense(width, width),
        )
        self.lanes = sizes.lanes
        self.pooled, self.keys = Dense(width, _HEADS * (1 + _CHANNELS) + _COUNTS), Dense(width, 2 * _KEYS)
        self.one = smooth_mlp(_DESCRIPTION, 2 * width, len(words) - len(relations))
        inputs = EXTENT_INPUTS + 2 * _DESCRIPTION + _KEYS
        #: The relations between certain primitives, and those between any parts.
        self.typed, self.general = (
            smooth_mlp(inputs, sizes.relation_width, count) if count else None
            for count in (sum(bool(word.on) for word in relations), sum(not word.on for word in relations))
        )

    def features(self, cells: Cells, encoded: Tensor) -> Tensor:
        """Tell each cell about the two runs that it lies in. This is done once for an image."""
        run, lengths = tensor(cells.runs.T.ravel(), encoded), np.bincount(cells.runs.ravel())
        most = greatest(self.along(encoded).repeat_interleave(2, 0), run, len(lengths))
        length = tensor(lengths[:, None], encoded).float()
        runs = torch.cat([most, 3 / length, (length / 8).tanh()], 1).index_select(0, run)
        return self.image(encoded) + self.context(runs.view(len(encoded), 2 * (_RUN + 2)))

    def read(self, support: Support, masks: Tensor) -> MaskReading:
        """Pool (entries,) masks around each cell and along its runs, and then pool the cells under each mask."""
        mass = support.sum(masks)[:, None]
        whole = mass.index_select(0, support.operands.owner)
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
        weights, sums, counted = support.sum(
            torch.cat([weight, weighted, masks[:, None] * F.softplus(counts - 2)], 1)
        ).split([_HEADS, _HEADS * _CHANNELS, _COUNTS], 1)
        # The mass keeps the mean smooth where a mask is nearly empty, at any scale of the weights.
        means = sums / (weights + 1e-6).repeat_interleave(_CHANNELS, 1) * (2 * mass).tanh()
        description = torch.cat([means, counted.log1p(), (mass / 2).tanh(), (mass / 12).tanh()], 1)
        return MaskReading(support, masks, state, description)

    def unary(self, reading: MaskReading) -> Tensor:
        """Return the (masks, words) energies of the primitives and the attributes."""
        return self.one(reading.description).float()

    def contact(self, reading: MaskReading, pairing: Pairing) -> Tensor:
        """Return (pairs, 2 * keys): what is read on the cells that each pair shares, in both orders."""
        keys = reading.masks[:, None] * self.keys(reading.state)
        one, other = (keys.index_select(0, entries) for entries in pairing.entries)
        return total(one * other.roll(_KEYS, 1), pairing.pair, pairing.masks.shape[1]).tanh()

    def relation(self, reading: MaskReading, pairing: Pairing, contact: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return (2 * pairs, words) energies, of each pair and then of each reversed, and its (pairs, 1) crispness.

        A mask's extent means little until the mask is crisp, so it counts only so far. Relations between any parts
        read the rest only until then, and so do not depend on what kind of thing a crisp mask marks.
        """
        support, masks, count = reading.support, reading.masks, pairing.masks.shape[1]
        contact = self.contact(reading, pairing) if contact is None else contact
        crisp = ((support.sum(masks**2) + 0.01) / (support.sum(masks) + 0.01))[:, None] ** 4
        each = torch.cat([support.operands.summarise_softly(masks**3), crisp, reading.description], 1)
        first, second = (each.index_select(0, index) for index in pairing.masks)
        # Both orders are scored, for the symmetric words.
        first, second = torch.cat([first, second]), torch.cat([second, first])
        gate = first[:, SUMMARY, None] * second[:, SUMMARY, None]
        extent = gate * extent_inputs(first, second)
        seen = torch.cat([first[:, SUMMARY + 1 :], second[:, SUMMARY + 1 :], torch.cat(contact.chunk(2, 1))], 1)
        heads = ((self.typed, seen), (self.general, (1 - gate) * seen))
        energies = [head(torch.cat([extent, own], 1)).float() for head, own in heads if head]
        return torch.cat([gate[:, :0], *energies], 1), gate[:count]


class SmoothNetworks(Networks):
    """Energies that read soft masks."""

    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        sizes, words = manifest.architecture, manifest.trained_words
        self._list(words)
        self.encoder, self.energy = Encoder(manifest.domain.planes, sizes), SmoothEnergy(words, sizes)
        self.seeding = mlp(sizes.width, sizes.width, len(self.primitives)) if sizes.seed_map else None
        self._finish(manifest)

    def apart(self) -> list[nn.Module]:
        return [self.encoder, self.energy, *filter(None, (self.seeding, self.proposer))]

    def encode(self, cells: Cells) -> Tensor:
        return self.energy.features(cells, self.encoder(cells))

    def seeds(self, features: Tensor) -> Tensor:
        if self.proposer:
            return self.proposer.seeds(features)
        return (
            self.seeding(features).float() if self.seeding else features.new_zeros(len(features), len(self.primitives))
        )

    def reach(self, cells: Cells, masks: Sets, steps: int) -> Sets:
        return masks.along_runs(cells)

    def scored_on(self, cells: Cells, masks: Sets, local: bool) -> Sets:
        return masks

    def relation(self, reading: MaskReading, pairing: Pairing) -> Tensor:
        """Return (pairs, relations) energies."""
        return self.in_order(self.energy.relation(reading, pairing)[0])

    def as_primitives(self, cells: Cells, features: Tensor, sets: Sets) -> Callable[[Tensor], Tensor]:
        support = Support.bind(cells, features, sets)
        return lambda masks: self.energy.unary(self.energy.read(support, masks))[:, : len(self.primitives)]

    def energies(
        self, cells: Cells, features: Tensor, sets: Sets, words: np.ndarray, pairs: np.ndarray, attributes: bool = False
    ) -> Callable[[Tensor], Energies]:
        support, pairing = (
            Support.bind(cells, features, sets),
            Pairing.bind(sets, pairs, features) if len(pairs) else None,
        )
        word, counted = tensor(words.clip(0), features)[:, None], tensor(words >= 0, features)

        def energies(masks: Tensor) -> Energies:
            reading = self.energy.read(support, masks)
            unary = self.energy.unary(reading)
            related = self.relation(reading, pairing) if pairing else unary.new_zeros(0, len(self.relations))
            return Energies(counted * unary.gather(1, word)[:, 0], unary[:, len(self.primitives) :], related)

        return energies
