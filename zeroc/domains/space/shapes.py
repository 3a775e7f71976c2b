"""Pooling soft masks in space. Everything is a continuous function of the masks, and lengths are in cells."""

from typing import NamedTuple, cast

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from zeroc.core.cells import Cells, Sets, spans
from zeroc.domains.space.cells import PLACE, PLANES, SPREAD, SpaceCells
from zeroc.energy.curves.shapes import RingSupport
from zeroc.energy.layers import greatest, tensor
from zeroc.energy.support import Pairing

#: A covariance is squared this often, which leaves the projector on its principal axis.
_SQUARINGS = 5
#: The least side of a solid, in cells. One layer of voxels has no spread across it, but is about this thick.
_THINNEST = 0.4


def norm(vectors: Tensor) -> Tensor:
    """Return the (..., 1) lengths, rounded off at zero."""
    return (vectors.square().sum(-1, keepdim=True) + 1e-4).sqrt()


def root(values: Tensor) -> Tensor:
    """Return the roots of what should not be negative, rounded off at zero."""
    return (values.relu() + 1e-4).sqrt()


def outer(vectors: Tensor) -> Tensor:
    """Return the (..., 9) products of each two coordinates."""
    return (vectors[..., :, None] * vectors[..., None, :]).flatten(-2)


def inner(one: Tensor, other: Tensor) -> Tensor:
    """Return the (..., 1) dot products of vectors; or of flat symmetric matrices, the trace of their product."""
    return (one * other).sum(-1, keepdim=True)


def trace(matrices: Tensor) -> Tensor:
    """Return the (..., 1) traces of flat matrices."""
    return matrices[..., ::4].sum(-1, keepdim=True)


def ridged(matrices: Tensor, ridge: float) -> Tensor:
    """Return flat matrices as (n, 3, 3), with something added to their diagonals."""
    return matrices.view(-1, 3, 3) + ridge * torch.eye(3, device=matrices.device)


def _projector(matrices: Tensor) -> Tensor:
    """Return the (n, 9) projectors on the principal axes. Unlike an eigenvector, one has a slope where axes tie."""
    for _ in range(_SQUARINGS):
        matrices = matrices / trace(matrices.flatten(1))[..., None]
        matrices = matrices @ matrices
    return matrices.flatten(1) / trace(matrices.flatten(1))


class SpaceSupport(RingSupport):
    """A support of nonempty sets in space, where a mask is pooled over the cells within two steps of each."""

    def __init__(self, cells: Cells, features: Tensor, sets: Sets) -> None:
        super().__init__(cells, features, sets, cast(SpaceCells, cells).rings)
        self.place = self.features[:, PLACE]
        self._contacts: dict[Pairing, tuple[Tensor, ...]] = {}

    def contacts(self, pairing: Pairing) -> tuple[Tensor, ...]:
        """Wherever a cell of a pair's first set is or touches one of its second: the pair, and the two entries."""
        if pairing not in self._contacts:
            sets, touching = self.sets, self.cells.adjacency
            first, second = pairing.pairs.T
            table = sparse.csr_array(
                (np.ones(len(sets.cell), bool), (sets.owner, sets.cell)), (sets.count, len(self.cells))
            )
            near = np.flatnonzero((table @ touching @ table.T).toarray()[first, second])
            entry, pair = spans(sets.starts[first[near]], sets.sizes[first[near]])
            link, own = spans(touching.indptr[sets.cell[entry]], np.diff(touching.indptr)[sets.cell[entry]])
            other = sets.find(second[near[pair[own]]], touching.indices[link])
            found = other < len(sets.cell)
            columns = near[pair[own]], entry[own], other
            self._contacts[pairing] = tuple(tensor(column[found], self.features) for column in columns)
        return self._contacts[pairing]


class Moments(NamedTuple):
    """Masks pooled about their own centres and axes. A matrix is a row of nine."""

    support: SpaceSupport
    masks: Tensor  #: (entries, 1)
    around: Tensor  #: (entries, 17) the mask about each entry, on the basis of ``SpaceCells.rings``
    offset: Tensor  #: (entries, 3) from the centre
    tip: Tensor  #: (entries, 1) near 0.75 at an end, 0.55 on a rim, and 0 where the mask lies all round
    mass: Tensor  #: (masks, 1)
    centre: Tensor  #: (masks, 3)
    spread: Tensor  #: (masks, 9) the covariance of the cells' centres
    axis: Tensor  #: (masks, 9) the projectors on the directions in which they spread most, and least
    normal: Tensor
    sides: Tensor  #: (masks, 3) the length, width and thickness of a block with the covariance of the whole solid
    hub: Tensor  #: (masks, 3) from the centre to that of the circle of least squares
    crisp: Tensor  #: (masks, 1) 1 if every value is 0 or 1

    @classmethod
    def of(cls, support: SpaceSupport, values: Tensor) -> "Moments":
        """Pool one value in [0, 1] for each entry."""
        around = support.around(values)
        tip = norm(around[:, 5:8]) / (around[:, 4:5] * trace(around[:, 8:]) + 0.1).sqrt()
        masks = values[:, None]
        mass = support.sum(masks) + 1e-3
        centre = support.sum(masks * support.place) / mass
        offset = support.place - support.each(centre)
        square = outer(offset)
        sums = support.sum(masks * torch.cat([square, support.features[:, SPREAD], offset * trace(square), masks], 1))
        spread, own, skew, crisp = (sums / mass).split([9, 9, 3, 1], 1)

        axis, normal = _projector(ridged(spread, 1e-2)), _projector(torch.linalg.inv_ex(ridged(spread, 1e-2))[0])
        # A row of cells has no normal of its own, so its section's is taken.
        solid = spread + own
        thinnest = _projector(torch.linalg.inv_ex(ridged(solid, 1e-2))[0])
        most, least = inner(axis, solid), inner(thinnest, solid)
        sides = root(12 * torch.cat([most, trace(solid) - most - least, least], 1)).clamp(min=_THINNEST)
        hub = torch.linalg.solve_ex(ridged(spread + 100 * normal, 2e-2), skew / 2)[0]
        return cls(support, masks, around, offset, tip, mass, centre, spread, axis, normal, sides, hub, crisp)

    def mean(self, values: Tensor) -> Tensor:
        """Average (entries, k) under each mask."""
        return self.support.sum(self.masks * values) / self.mass

    def most(self, values: Tensor) -> Tensor:
        """Take the greatest of (entries, k) values that are not negative, each scaled by the mask."""
        return greatest(self.masks * values, self.support.owner, self.support.sets.count)

    @property
    def size(self) -> Tensor:
        """(masks, 1) the root mean square distance from the centre."""
        return (trace(self.spread) + 0.1).sqrt()

    @property
    def rest(self) -> Tensor:
        """Like ``around``, for the cells that are not the mask's."""
        return self.support.features[:, PLANES:] - self.around

    def misses(self) -> Tensor:
        """Return (entries, 4): how far each cell is from the mask's line, plane, circle and quadric."""
        each, square = self.support.each, outer(self.offset)
        off_line = root(trace(square) - inner(square, each(self.axis)))
        off_plane = root(inner(square, each(self.normal)))
        radius = norm(self.offset - each(self.hub))
        place = self.offset / each(self.size)
        terms = torch.cat([place**2, 2**0.5 * place * place.roll(1, 1), place], 1)
        moments = self.mean(torch.cat([outer(terms), terms], 1))
        normal = moments[:, :81].view(-1, 9, 9) + 3e-3 * torch.eye(9, device=terms.device)
        off_quadric = (inner(terms, each(torch.linalg.solve_ex(normal, moments[:, 81:])[0])) - 1) * each(self.size) / 2
        return torch.cat([off_line, off_plane, radius - each(self.mean(radius)), off_quadric], 1)

    def ends(self) -> tuple[Tensor, Tensor, Tensor]:
        """Find the two points where ``tip`` gathers: the nodes of a two-point quadrature, in no order.

        Return their (masks, 2, 3) offsets, each entry's (entries, 2, 1) weight at each, and the (masks, 1) total.
        """
        support, tips = self.support, self.masks * (self.tip / 0.75) ** 6
        weight = support.sum(tips)
        share = tips / support.each(weight + 1e-2)
        middle = support.sum(share * self.offset)
        offset = self.offset - support.each(middle)
        projector = _projector(ridged(support.sum(share * outer(offset)), 1e-2)).view(-1, 3, 3)
        column = projector.diagonal(0, 1, 2).argmax(1)[:, None, None].expand(-1, 1, 3)
        way = projector.gather(1, column)[:, 0]
        way = way / norm(way)
        along = inner(offset, support.each(way))
        second, third = support.sum(share * torch.cat([along**2, along**3], 1)).split(1, 1)
        lean = third / (2 * second + 1e-2)
        half = root(lean**2 + second)
        ends = middle[:, None] + torch.stack([lean + half, lean - half], 1) * way[:, None]
        nearer = (-2 * norm(self.offset[:, None] - support.each(ends))).softmax(1)
        return ends, tips[:, None] * nearer, weight
