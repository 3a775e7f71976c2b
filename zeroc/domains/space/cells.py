"""The cells of a shape: pieces of its solid, each as thick as that is there. A bar is a row, and a slab a sheet."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import scipy
from scipy import sparse

from zeroc.core.cells import Cells, ranks
from zeroc.domains.space.volume import ACROSS, DEEPEST, Volume, volume_of
from zeroc.energy.curves.rings import Rings

#: The voxels from one cell to the next; and so the cells across a shape.
_PITCH = 3.2
CELLS_ACROSS = ACROSS / _PITCH
#: The same where the solid is deeper than that, so that a thick bar is still one row.
_THICK = 4.2
#: A voxel is on the solid's middle unless the depth rises faster than this towards a neighbour.
_SLOPE = 0.3
#: The most neighbours that a cell keeps, and the fewest cells of an object.
_MOST_LINKS, _LEAST_CELLS = 14, 3
_AROUND = np.array(list(product((-1, 0, 1), repeat=3)))

#: The columns of ``planes``, all in cells. ``PLACE`` is from the shape's middle. ``LOW`` and ``HIGH`` are how far a
#: cell's bottom and top are above the floor. ``SPREAD`` is the covariance of its voxels.
PLACE, DEPTH, LOW, HIGH, MARGIN, SPREAD = slice(0, 3), 3, 4, 5, 6, slice(7, 16)
PLANES = 16


@dataclass(frozen=True)
class SpaceCells(Cells):
    """Cells on no lattice. ``position`` is (N, 3), and its first axis points down."""

    #: (N, k) how many rows of the table on each neighbour lies, or 0 for none. So tables can be joined.
    steps: np.ndarray

    @cached_property
    def beside(self) -> np.ndarray:
        """(N, k) the neighbours of each cell, padded with the cell itself."""
        return np.arange(len(self))[:, None] + self.steps

    @cached_property
    def links(self) -> np.ndarray:
        """(links, 2) every two cells that touch."""
        first, slot = np.nonzero(self.steps > 0)
        return np.stack([first, self.beside[first, slot]], 1)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """(N, N) true where two cells touch, or are one."""
        own = np.arange(len(self))
        first, second = np.concatenate([self.links, self.links[:, ::-1], np.stack([own, own], 1)]).T
        return sparse.csr_array((np.ones(len(first), bool), (first, second)), (len(self),) * 2)

    @cached_property
    def rings(self) -> Rings:
        """The cells within two steps of each. With d the way to one, its basis is: 1, d if it touches; and 1, d, dd."""
        touching = self.adjacency.astype(np.int16)
        table = (touching @ touching + 100 * touching).tocsr()
        own = np.repeat(np.arange(len(self)), np.diff(table.indptr))
        way = self.planes[table.indices, PLACE] - self.planes[own, PLACE]
        first = np.column_stack([np.ones(len(way), np.float32), way])
        second = (way[:, :, None] * way[:, None]).reshape(-1, 9)
        basis = np.concatenate([first * (table.data[:, None] >= 100), first, second], 1)
        totals = np.add.reduceat(basis, table.indptr[:-1]) if len(self) else basis
        return Rings(table.indptr.astype(np.int64), table.indices.astype(np.int64), basis, totals)

    def owners(self, points: np.ndarray) -> np.ndarray:
        """Return the cell of each of (n, 3) points, or -1 for one that is far from all."""
        centres = self.position / self.pitch[:, None]
        distance, owner = _nearest_ball(centres, self.planes[:, DEPTH], points / self.pitch[0], DEEPEST / _PITCH + 1)
        return np.where(distance < 3 * DEEPEST / _PITCH, owner, -1)


def _nearest_ball(
    centres: np.ndarray, radii: np.ndarray, points: np.ndarray, most: float
) -> tuple[np.ndarray, np.ndarray]:
    """Give each point to the ball with the least squared distance less squared radius, which is under ``most``."""
    lifted = np.column_stack([centres, np.sqrt(most**2 - np.minimum(radii, most) ** 2)])
    return scipy.spatial.KDTree(lifted).query(np.pad(points, ((0, 0), (0, 1))))


def _seeds(depth: np.ndarray, filled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Choose voxels a pitch apart on a solid's middle, the deepest first. Return their places and depths."""
    strides = np.array([depth[0].size, depth.shape[2], 1])
    around = filled + (_AROUND @ strides)[:, None]
    smooth = np.zeros(depth.size, np.float32)
    smooth[filled] = (depth.ravel()[around].mean(0) + depth.ravel()[filled]) / 2
    fall = (_SLOPE * np.linalg.norm(_AROUND, axis=1, keepdims=True)).astype(np.float32)
    middle = filled[smooth[filled] >= (smooth[around] - fall).max(0)]
    middle = middle[np.argsort(-smooth[middle].round(1), kind="stable")]

    steps = np.array(list(product(range(-4, 5), repeat=3)))
    near = [steps[np.linalg.norm(steps, axis=1) < pitch] @ strides for pitch in (_PITCH, _THICK)]
    taken, chosen = np.zeros(depth.size, bool), []
    for voxel, thick in zip(middle.tolist(), (smooth[middle] > _PITCH).tolist(), strict=True):
        if not taken[voxel]:
            taken[voxel + near[thick]] = True
            chosen.append(voxel)
    return np.stack(np.unravel_index(chosen, depth.shape), 1), smooth[chosen]


def _contacts(shape: tuple[int, ...], filled: np.ndarray, owner: np.ndarray) -> sparse.csr_array:
    """Count the faces of voxels that each two cells share."""
    owners = np.full(np.prod(shape), -1, np.int32)
    owners[filled] = owner
    first = np.tile(owner, 3)
    second = np.concatenate([owners[filled + stride] for stride in (shape[1] * shape[2], shape[2], 1)])
    apart = (second >= 0) & (first != second)
    shared = sparse.csr_array((np.ones(apart.sum()), (first[apart], second[apart])), (owner.max() + 1,) * 2)
    return shared + shared.T


def _steps(contacts: sparse.csr_array) -> np.ndarray:
    """List each cell's neighbours, those that it shares most with first."""
    table = contacts.tocoo()
    order = np.lexsort((-table.data, table.row))
    own, other = table.row[order], table.col[order]
    slot = np.arange(len(own)) - np.searchsorted(own, own)
    steps, kept = np.zeros((contacts.shape[0], _MOST_LINKS), np.int32), slot < _MOST_LINKS
    steps[own[kept], slot[kept]] = (other - own)[kept]
    return steps


def _planes(volume: Volume, voxels: np.ndarray, owner: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """Measure each cell's voxels."""
    order = np.argsort(owner, kind="stable")
    sizes = np.bincount(owner)[:, None]
    starts = np.cumsum(sizes) - sizes[:, 0]
    places = (voxels[order] - np.divide(volume.depth.shape, 2)) @ volume.axes / _PITCH
    centre = np.add.reduceat(places, starts) / sizes
    offset = places - centre[owner[order]]
    planes = np.empty((len(sizes), PLANES), np.float32)
    planes[:, PLACE], planes[:, DEPTH], planes[:, MARGIN] = centre, depths / _PITCH, volume.margin / _PITCH
    planes[:, LOW], planes[:, HIGH] = (-each.reduceat(places[:, 0], starts) for each in (np.maximum, np.minimum))
    planes[:, SPREAD] = np.add.reduceat((offset[:, :, None] * offset[:, None]).reshape(-1, 9), starts) / sizes
    return planes


def cells_of(points: np.ndarray) -> SpaceCells:
    """Cut the solid that some distinct (n, 3) points bound into cells. The points' first axis points down."""
    volume = volume_of(points)
    filled = np.flatnonzero(volume.depth)
    voxels = np.stack(np.unravel_index(filled, volume.depth.shape), 1)
    seeds, depths = _seeds(volume.depth, filled)
    used, owner = np.unique(_nearest_ball(seeds, depths, voxels, DEEPEST + 1)[1], return_inverse=True)
    planes = _planes(volume, voxels, owner, depths[used])

    contacts = _contacts(volume.depth.shape, filled, owner)
    piece = sparse.csgraph.connected_components(contacts, directed=False)[1]
    sizes = np.bincount(piece)
    kept = np.flatnonzero(sizes[piece] >= min(_LEAST_CELLS, sizes.max()))
    kept = kept[np.argsort(piece[kept], kind="stable")]
    planes, pitch = planes[kept], volume.side * _PITCH
    planes[:, [LOW, HIGH]] -= planes[:, LOW].min()
    middle = volume.origin + volume.side * np.divide(volume.depth.shape, 2) @ volume.axes
    return SpaceCells(
        planes=planes,
        lattice=seeds[used[kept]],
        region=ranks(piece[kept]),
        position=middle + pitch * planes[:, PLACE].astype(float),
        pitch=np.full(len(kept), pitch),
        tint=np.zeros(len(kept), np.float32),
        steps=_steps(contacts[kept][:, kept]),
    )
