"""Pooling soft masks on curves. Everything is a continuous function of the masks, so the energies have a slope."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.cells import Cells, Sets, spans
from zeroc.energy.curves.rings import HARMONICS, RINGS, CurveCells
from zeroc.energy.layers import greatest, tensor, total


def times(a: Tensor, b: Tensor) -> Tensor:
    """Multiply (..., 2) points as complex numbers."""
    return torch.stack(
        [a[..., 0] * b[..., 0] - a[..., 1] * b[..., 1], a[..., 0] * b[..., 1] + a[..., 1] * b[..., 0]], -1
    )


def over(a: Tensor, b: Tensor) -> Tensor:
    """Multiply by the conjugate: the dot and the cross product."""
    return torch.stack(
        [a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1], a[..., 1] * b[..., 0] - a[..., 0] * b[..., 1]], -1
    )


def norm(a: Tensor, floor: float = 1e-4) -> Tensor:
    """Return the (..., 1) lengths, rounded off at zero."""
    return (a[..., :1] ** 2 + a[..., 1:] ** 2 + floor).sqrt()


def root(a: Tensor) -> Tensor:
    """Return one square root. Whatever uses it is the same for the other."""
    half = torch.atan2(a[..., 1], a[..., 0] + 1e-6) / 2
    return norm(a, 1e-8).sqrt() * torch.stack([half.cos(), half.sin()], -1)


@dataclass(frozen=True)
class Support:
    """The cells that each of some masks may turn on. A mask is 0 outside its set, so a wider set changes no energy."""

    sets: Sets
    owner: Tensor
    #: (entries, 2) x and y from the first cell of the set, which is at (masks, 2) ``origin``.
    point: Tensor
    origin: Tensor
    pitch: Tensor
    features: Tensor
    #: The harmonics of each two entries of one set that are neighbours, as an embedding bag takes them.
    basis: Tensor
    rows: Tensor
    offsets: Tensor
    other: Tensor

    @classmethod
    def bind(cls, cells: Cells, features: Tensor, sets: Sets) -> "Support":
        """Prepare nonempty ``sets`` for many evaluations."""
        rings, low = cast(CurveCells, cells).rings, sets.cell[sets.starts]
        room = sets.cell[sets.starts + sets.sizes - 1] - low + 1
        base, entry_at = (np.cumsum(room) - room - low)[sets.owner], np.full(room.sum() + 1, -1, np.int32)
        entry_at[base + sets.cell] = np.arange(len(sets.cell))
        row, entry = spans(rings.starts[sets.cell], np.diff(rings.starts)[sets.cell])
        beside, first = rings.other[row], low[sets.owner][entry]
        other = entry_at[
            np.where((beside >= first) & (beside < first + room[sets.owner][entry]), base[entry] + beside, -1)
        ]
        kept, xy = np.flatnonzero(other >= 0), cast(CurveCells, cells).points[:, ::-1]
        arrays = (xy[sets.cell] - xy[low][sets.owner], xy[low], cells.pitch[sets.cell, None], rings.basis)
        point, origin, pitch, basis = (tensor(each, features).to(features.dtype) for each in arrays)
        index = (sets.owner, sets.cell, row[kept], np.searchsorted(entry[kept], np.arange(len(sets.cell))), other[kept])
        owner, cell, rows, offsets, others = (tensor(each, features) for each in index)
        return cls(sets, owner, point, origin, pitch, features.index_select(0, cell), basis, rows, offsets, others)

    def sum(self, values: Tensor) -> Tensor:
        """Sum (entries, ...) within each mask."""
        return total(values, self.owner, self.sets.count)

    def each(self, values: Tensor) -> Tensor:
        """Give each entry its mask's values."""
        return values.index_select(0, self.owner)


class Pooled(NamedTuple):
    """Masks pooled about their own centres and axes. Lengths are in pixels, unless a comment says otherwise."""

    support: Support
    masks: Tensor  #: (entries, 1)
    around: Tensor  #: (entries, rings, 1 + 2 * harmonics) the mask about each entry
    place: Tensor  #: (entries, 2) from the centre, in units of ``spread``
    tip: Tensor  #: (entries, 1) near 1 where the mask lies to one side only
    mass: Tensor  #: (masks, 1) in cells
    pitch: Tensor
    centre: Tensor  #: (masks, 2) from the support's origin
    spread: Tensor  #: (masks, 1) the root mean square distance from the centre
    axis: Tensor  #: (masks, 2) the doubled angle of the long axis: of length 1 if the mask is straight, and 0 if round
    hub: Tensor  #: (masks, 2) the centre of the circle of least squares, as ``place``
    crisp: Tensor  #: (masks, 1) 1 if every value is 0 or 1

    @classmethod
    def of(cls, support: Support, values: Tensor) -> "Pooled":
        """Pool one value in [0, 1] for each entry."""
        weights = values.index_select(0, support.other)
        around = F.embedding_bag(support.rows, support.basis, support.offsets, mode="sum", per_sample_weights=weights)
        around, masks = around.view(len(values), len(RINGS), 1 + 2 * HARMONICS), values[:, None]
        sums = support.sum(torch.cat([masks, masks**2, (masks + 1e-6) * support.pitch, masks * support.point], 1))
        mass = sums[:, :1] + 1e-3
        pitch, centre = sums[:, 2:3] / support.sum(masks + 1e-6), sums[:, 3:] / mass
        offset = support.point - support.each(centre)
        spread = (support.sum(masks * (offset**2).sum(1, keepdim=True)) / mass + 0.05 * pitch**2).sqrt()
        place = offset / support.each(spread)
        square = times(place, place)
        axis, skew = (
            support.sum(masks * torch.cat([square, place * (place**2).sum(1, keepdim=True)], 1)) / mass
        ).split(2, 1)
        hub = (skew - over(axis, skew)) / (1.002 - (axis**2).sum(1, keepdim=True))
        sided = (around[:, ::2, 1:3] ** 2).sum(2) / (around[:, ::2, 0] ** 2 + 1e-4)
        tip = masks * (sided[:, :1] * sided[:, 1:]) ** 2
        return cls(
            support, masks, around, place, tip, mass, pitch, centre, spread, axis, hub, (sums[:, 1:2] + 1e-3) / mass
        )

    def mean(self, values: Tensor) -> Tensor:
        """Average (entries, k) under each mask."""
        return self.support.sum(self.masks * values) / self.mass

    def most(self, values: Tensor) -> Tensor:
        """Take the greatest of (entries, k) values that are not negative, each scaled by the mask."""
        return greatest(self.masks * values, self.support.owner, self.support.sets.count)

    def conic(self) -> Tensor:
        """Return (entries, 2): the radius once the mask is stretched to be round, and the miss of the nearest conic."""
        axis = self.support.each(self.axis / (1 + (1.004 - (self.axis**2).sum(1, keepdim=True)).sqrt()))
        round_ = self.place - over(axis, self.place)
        round_ = round_ / self.support.each(self.mean((round_**2).sum(1, keepdim=True)) + 1e-3).sqrt()
        radius = norm(round_)
        terms = torch.cat([radius**2, times(round_, round_), round_], 1)
        moments = self.mean(torch.cat([(terms[:, :, None] * terms[:, None]).flatten(1), terms], 1))
        normal = moments[:, :25].view(-1, 5, 5) + 3e-3 * torch.eye(5, device=terms.device)
        fitted = torch.linalg.solve_ex(normal, moments[:, 25:])[0]
        return torch.cat([radius, (terms * self.support.each(fitted)).sum(1, keepdim=True) - 1], 1)

    @property
    def rest(self) -> Tensor:
        """Like ``around``, for the ink that is not the mask's."""
        return self.support.features[:, -self.around[0].numel() :].view(self.around.shape) - self.around

    def ends(self) -> tuple[Tensor, Tensor, Tensor]:
        """Find the two points where ``tip`` gathers: the nodes of a two-point quadrature, in no order.

        Return their (masks, 2, 2) places, each entry's (entries, 2, 1) weight at each, and the (masks, 1) total.
        """
        support, weight = self.support, self.support.sum(self.tip)
        share = self.tip / support.each(weight + 1e-3)
        middle = support.sum(share * self.place)
        offset = self.place - support.each(middle)
        square = times(offset, offset)
        second, third = support.sum(share * torch.cat([square, times(square, offset)], 1)).split(2, 1)
        lean = over(third, second) / (2 * (second**2).sum(1, keepdim=True) + 1e-3)
        half = root(times(lean, lean) + second)
        ends = (middle + lean)[:, None] + torch.stack([half, -half], 1)
        nearer = (-8 * norm(self.place[:, None] - support.each(ends))).softmax(1)
        return ends, self.tip[:, None] * nearer, weight
