"""Pooling soft masks on curves. Everything is a continuous function of the masks, so the energies have a slope."""

from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.cells import Cells, Sets
from zeroc.energy.curves.rings import HARMONICS, RINGS, CurveCells, Rings
from zeroc.energy.layers import greatest, tensor
from zeroc.energy.support import Support

#: No stroke in training is many more cells across than this.
_LARGEST = 60.0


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
    squares = a * a
    return (squares[..., :1] + squares[..., 1:] + floor).sqrt()


def root(a: Tensor) -> Tensor:
    """Return one square root. Whatever uses it is the same for the other."""
    half = torch.atan2(a[..., 1], a[..., 0] + 1e-6) / 2
    return norm(a, 1e-8).sqrt() * torch.stack([half.cos(), half.sin()], -1)


def _neighbours_within(rings: Rings, sets: Sets) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where an entry has a neighbour in its own set, return the row of ``rings`` and the neighbour's entry.

    They are sorted by entry. The third array is where those of each entry start.
    """
    counts = np.diff(rings.starts)[sets.cell]
    starts = np.cumsum(counts) - counts
    row = np.repeat(rings.starts[sets.cell] - starts, counts)
    row += np.arange(len(row))
    beside = np.append(rings.other[row], sets.cell[-1:])  # The last set may have no neighbour to start at.
    low = np.minimum(np.minimum.reduceat(beside, starts[sets.starts]), sets.cell[sets.starts])
    high = np.maximum(np.maximum.reduceat(beside, starts[sets.starts]), sets.cell[sets.starts + sets.sizes - 1])
    # Each set gets a stretch of one table, from its first neighbour to its last, which numbers its cells from 1.
    room, before = high - low + 1, sets.starts[sets.owner] - 1
    base = (np.cumsum(room) - room - low)[sets.owner]
    numbers = np.zeros(room.sum(), np.min_scalar_type(sets.sizes.max(initial=0)))
    numbers[base + sets.cell] = np.arange(len(sets.cell)) - before
    beside[:-1] += np.repeat(base, counts)
    number = numbers[beside[:-1]]
    kept = np.flatnonzero(number > 0)
    offsets = kept.searchsorted(starts)
    return row[kept], np.repeat(before, np.diff(offsets, append=len(kept))) + number[kept], offsets


class RingSupport(Support):
    """A support of nonempty sets, in any dimension, on which a mask is pooled over each cell's neighbours."""

    def __init__(self, cells: Cells, features: Tensor, sets: Sets, rings: Rings) -> None:
        super().__init__(cells, features, sets)
        # The basis of each two entries of one set that are neighbours, as an embedding bag takes them.
        self._basis = tensor(rings.basis, features).to(features.dtype)
        self._rows, self._other, self._offsets = (tensor(each, features) for each in _neighbours_within(rings, sets))

    def around(self, values: Tensor) -> Tensor:
        """Return (entries, basis): the mask about each entry, given one value for each."""
        weights = values.index_select(0, self._other)
        # Older releases of torch give the weights a slope only if the table asks for one too.
        basis = self._basis.detach().requires_grad_() if weights.requires_grad else self._basis
        return F.embedding_bag(self._rows, basis, self._offsets, mode="sum", per_sample_weights=weights)


class CurveSupport(RingSupport):
    """A support of nonempty sets on curves, where a mask is pooled on rings around each cell."""

    def __init__(self, cells: Cells, features: Tensor, sets: Sets) -> None:
        curves = cast(CurveCells, cells)
        super().__init__(cells, features, sets, curves.rings)

        def floats(array: np.ndarray) -> Tensor:
            return tensor(array, features).to(features.dtype)

        xy = curves.points[:, ::-1]
        origin = xy[sets.cell[sets.starts]]
        #: (entries, 2) x and y from the first cell of the set, which is at (masks, 2) ``origin``.
        self.point = floats(xy[sets.cell] - origin[sets.owner])
        self.origin = floats(origin)
        self.pitch = floats(cells.pitch[sets.cell, None])
        #: (masks, 1) the object of each set's first cell.
        self.figure = tensor(cells.region[sets.cell[sets.starts], None], features)


class Pooled(NamedTuple):
    """Masks pooled about their own centres and axes. Lengths are in pixels, unless a comment says otherwise."""

    support: CurveSupport
    masks: Tensor  #: (entries, 1)
    weight: Tensor  #: (entries, 1) the mask, times the length that a cell stands for over their mean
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
    def of(cls, support: CurveSupport, values: Tensor) -> "Pooled":
        """Pool one value in [0, 1] for each entry."""
        around = support.around(values).view(len(values), len(RINGS), 1 + 2 * HARMONICS)
        masks = values[:, None]
        pitch = support.sum((masks + 1e-6) * support.pitch) / support.sum(masks + 1e-6)
        weight = masks * support.pitch / support.each(pitch)
        sums = support.sum(torch.cat([masks, masks**2, weight * support.point], 1))
        mass = sums[:, :1] + 1e-3
        centre = sums[:, 2:] / mass
        offset = support.point - support.each(centre)
        spread = (support.sum(weight * (offset**2).sum(1, keepdim=True)) / mass + 0.05 * pitch**2).sqrt()
        place = offset / support.each(spread)
        square = times(place, place)
        cube = place * (place**2).sum(1, keepdim=True)
        axis, skew = (support.sum(weight * torch.cat([square, cube], 1)) / mass).split(2, 1)
        hub = (skew - over(axis, skew)) / (1.002 - (axis**2).sum(1, keepdim=True))
        sided = (around[:, ::2, 1:3] ** 2).sum(2) / (around[:, ::2, 0] ** 2 + 1e-4)
        tip = masks * (sided[:, :1] * sided[:, 1:]) ** 2
        crisp = (sums[:, 1:2] + 1e-3) / mass
        return cls(support, masks, weight, around, place, tip, mass, pitch, centre, spread, axis, hub, crisp)

    @property
    def shrinkage(self) -> Tensor:
        """(masks, 1) the factor that makes a mask no larger than ``_LARGEST`` cells across. Its size is read so."""
        across = (2 + 1.46 * norm(self.axis)) * self.spread / self.pitch
        return (_LARGEST / across).clamp(max=1)

    def mean(self, values: Tensor) -> Tensor:
        """Average (entries, k) under each mask."""
        return self.support.sum(self.weight * values) / self.mass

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
