"""The energy of a soft mask on curves as an instance of a primitive."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.energy.curves.rings import HARMONICS, RINGS
from zeroc.energy.curves.shapes import Pooled, norm, over, times
from zeroc.energy.layers import greatest, smooth_mlp

#: A logit is minus the energy over this.
TEMPERATURE = 0.25
#: The products that are taken of each harmonic.
_PRODUCTS = 5
#: The energy of a cell or an end with nothing wrong.
_FLAWLESS = -2.5


class _Products(nn.Module):
    """Learned products of circular harmonics, which no turn or mirroring of the image changes."""

    def __init__(self, channels: int, count: int) -> None:
        super().__init__()
        self.count = count
        self.mixing = nn.Parameter(torch.randn(HARMONICS, channels, 2 * count) / channels**0.5)

    def forward(self, waves: Tensor) -> Tensor:
        """Map (cells, channels, 2 * harmonics) to (cells, harmonics * count)."""
        cells = len(waves)
        mixed = waves.unflatten(2, (HARMONICS, 2)).permute(2, 3, 0, 1).flatten(1, 2) @ self.mixing
        products = mixed[..., : self.count] * mixed[..., self.count :]
        return products.view(HARMONICS, 2, cells, self.count).sum(1).transpose(0, 1).flatten(1)


class _Inputs(NamedTuple):
    """What the networks read of some masks."""

    #: (entries, rings + 2, 2 * harmonics) the mask around each cell, the cell's bearing, and the mask's axis
    waves: Tensor
    #: (entries, k) and (masks, 4) measures that no turn changes
    seen: Tensor
    overall: Tensor

    @classmethod
    def of(cls, shapes: Pooled) -> "_Inputs":
        support, own, place = shapes.support, shapes.around, shapes.place
        axis, radius = support.each(shapes.axis), norm(place)
        turns = [place / (radius + 0.2)]
        for _ in range(HARMONICS - 1):
            turns.append(times(turns[-1], turns[0]))
        leaning = [over(axis, turns[0]), axis, times(axis, turns[0]), times(axis, axis)]
        waves = torch.cat([own[:, :, 1:], torch.cat(turns, 1)[:, None], torch.cat(leaning, 1)[:, None]], 1)

        flat, size = norm(shapes.axis, 1e-6), shapes.shrinkage * shapes.spread / shapes.pitch
        along = over(times(place, place), support.each(shapes.axis / (flat + 1e-3)))[:, :1]
        across = ((radius**2 - along).relu() / 2 + 1e-4).sqrt()
        from_hub = norm(place - support.each(shapes.hub))
        misses = torch.cat([from_hub - support.each(shapes.mean(from_hub)), shapes.conic()], 1)
        fits = (shapes.mean((misses[:, ::2] ** 2).clamp(max=4)) + 1e-4).log() / 3 + 1
        overall = torch.cat([size.log() - 1.5, (1.002 - flat).log() / 3 + 0.7, fits], 1)
        cells = support.each(size)
        strays = [4 * across, across * cells / 2, 6 * misses[:, :1], misses[:, 1:2], 3 * misses[:, 2:]]
        strays.append(misses[:, :1] * cells)
        here = [own[:, :, 0] - 0.7, support.features[:, : -own[0].numel()], shapes.masks, shapes.tip, radius - 1]
        return cls(waves, torch.cat([*here, torch.cat(strays, 1).tanh(), support.each(overall)], 1), overall)


class PrimitiveEnergy(nn.Module):
    """E(x, m, c): the soft maximum of what is wrong with a mask's shape, with its worst cell, and with its worst end.

    Only an end is read with the other ink around it, and each end alone. So what is learned of strokes with one
    joint carries over to strokes with many. No turn of the image changes it, unless it is ``oriented``.
    """

    def __init__(self, words: int, planes: int, width: int, oriented: bool) -> None:
        super().__init__()
        own = len(RINGS) + planes + 13
        self.of_cell = _Products(len(RINGS) + 2, _PRODUCTS)
        self.of_end = _Products(2 * len(RINGS) + 2, 3 * _PRODUCTS)
        self.cell = nn.Sequential(
            nn.Linear(HARMONICS * _PRODUCTS + own, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU()
        )
        self.pooled, self.flaw = nn.Linear(width, width // 2), nn.Linear(width, words)
        self.end = smooth_mlp(3 * HARMONICS * _PRODUCTS + own + len(RINGS), 2 * width, words)
        self.whole = smooth_mlp(width + width // 2 + 9, 2 * width, words)
        self.turn = smooth_mlp(2 * HARMONICS * (len(RINGS) + 2), width, words) if oriented else None

    def forward(self, shapes: Pooled) -> Tensor:
        """Return the (masks, words) energies."""
        inputs = _Inputs.of(shapes)
        state = self.cell(torch.cat([self.of_cell(inputs.waves), inputs.seen], 1))
        worst = shapes.most(F.softplus(torch.cat([self.pooled(state), 3 * self.flaw(state)], 1)))
        strongest, flaw = worst.tensor_split([self.pooled.out_features], 1)
        amounts = [shapes.mass * shapes.pitch / shapes.spread / 4, shapes.support.sum(shapes.tip) / 2]
        pooled = [
            shapes.mean(state),
            strongest,
            inputs.overall,
            (shapes.shrinkage * shapes.mass + 1).log() - 3,
            torch.cat(amounts, 1).tanh(),
        ]
        whole = self.whole(torch.cat([*pooled, shapes.crisp, (1 - shapes.crisp).mul(8).tanh()], 1))
        faults = [whole, flaw + _FLAWLESS, self._worst_end(shapes, inputs) + _FLAWLESS]
        faults += [self.turn(2 * shapes.mean(inputs.waves.flatten(1))) - 1] if self.turn else []
        return TEMPERATURE * (torch.stack(faults) / TEMPERATURE).logsumexp(0)

    def _worst_end(self, shapes: Pooled, inputs: _Inputs) -> Tensor:
        near = shapes.around[:, 0]
        sided = (near[:, 1:3] ** 2).sum(1, keepdim=True) / (near[:, :1] ** 2 + 1e-3)
        ending = shapes.masks * (3 * (sided - 0.45)).clamp(0, 1)
        # Few cells are ends. Elsewhere than on a CPU, finding them would wait for the host, so all are scored.
        ends = ending.nonzero()[:, 0] if ending.is_cpu else torch.arange(len(ending), device=ending.device)
        weight, owner, rest, waves, seen = (
            each.index_select(0, ends)
            for each in (ending, shapes.support.owner, shapes.rest, inputs.waves, inputs.seen)
        )
        products = self.of_end(torch.cat([waves, rest[:, :, 1:]], 1))
        wrong = F.softplus(2 * self.end(torch.cat([products, seen, rest[:, :, 0]], 1)))
        return greatest(weight * wrong, owner, len(shapes.mass))
