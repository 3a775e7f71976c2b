"""A solid: a mesh, a cloud or voxels, as a domain is given it; and the way back from cells to its own elements.

Domains work in the upright frame. Its first axis points down, as a picture's rows do, and its units are the input's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from zeroc.core.cells import Cells, Sets
from zeroc.core.field import Field
from zeroc.core.forms import Filament, Form
from zeroc.core.media import NO_BACKGROUND, SOLIDS, Image, Medium

#: The axes of an input that may point up.
UPS = ("x", "y", "z", "-x", "-y", "-z")
#: Points are put in order along a direction that is square to no lattice, so that a file's own order does not matter.
_SKEW = np.array([0.5698402909980532, 0.7548776662466927, 0.3247179572447460])
#: Among very many points, those within this share of a cell's side go to one cell.
_CLOSE = 0.2
#: Multiples of these fill the unit square evenly.
_STRIDES = np.array([0.7548776662466927, 0.5698402909980532])


def upright_frame(up: str) -> np.ndarray:
    """Return the rotation whose rows are the upright frame's axes, in an input's x, y and z.

    >>> upright_frame("y").astype(int).tolist()
    [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    """
    down = np.eye(3)["xyz".index(up[-1])] * (1 if up.startswith("-") else -1)
    across = np.eye(3)[int(up[-1] == "x")]
    return np.array([down, across, np.cross(down, across)])


def _spread(count: int) -> np.ndarray:
    return (0.5 + np.arange(count)[:, None] * _STRIDES) % 1


def triangle_areas(corners: np.ndarray) -> np.ndarray:
    """Return the area of each of (n, 3, 3) triangles."""
    return np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2


def _on_triangles(vertices: np.ndarray, faces: np.ndarray, count: int) -> np.ndarray:
    heights = vertices @ _SKEW
    faces = np.take_along_axis(faces, heights[faces].argsort(1), 1)
    faces = faces[(heights[faces] @ _SKEW).argsort()]
    running = np.cumsum(triangle_areas(vertices[faces]))
    chosen = faces[np.searchsorted(running, (np.arange(count) + 0.5) * running[-1] / count)]
    shares = _spread(count)
    shares = np.where(shares.sum(1, keepdims=True) > 1, 1 - shares, shares)
    return np.einsum("nc,ncd->nd", np.column_stack([1 - shares.sum(1), shares]), vertices[chosen])


def _on_voxels(filled: np.ndarray, count: int) -> np.ndarray:
    """Spread points over the faces that lie between a filled voxel and an empty one."""
    walls = [np.argwhere(np.diff(filled, axis=axis, prepend=False, append=False)) for axis in range(3)]
    axes = np.repeat(np.arange(3), list(map(len, walls)))
    chosen = np.arange(count) * len(axes) // count
    offsets = np.column_stack([np.zeros(count), _spread(count)])
    turned = np.take_along_axis(offsets, (np.arange(3) - axes[chosen, None]) % 3, 1)
    return np.concatenate(walls)[chosen] + turned - 0.5


def _thinned(points: np.ndarray, side: float) -> tuple[np.ndarray, Any]:
    """Return the centre of each cube of a lattice that holds a point, and the number of each point's."""
    places = np.floor(points / side)
    codes = (places % 2**17) @ [1, 2**17, 2**34]
    distinct = np.unique(codes, return_counts=True)[0]
    numbers = np.searchsorted(distinct, codes)
    centres = np.empty((len(distinct), 3))
    centres[numbers] = places
    return side * (centres + 0.5), numbers


class Mesh(NamedTuple):
    """(n, 3) points, and (m, 3) numbers of them."""

    vertices: np.ndarray
    triangles: np.ndarray

    @classmethod
    def joined(cls, pieces: Sequence["Mesh"]) -> "Mesh":
        """Take one or more meshes as one. They share no vertex."""
        firsts = np.cumsum([0, *(len(each.vertices) for each in pieces[:-1])])
        triangles = [each.triangles + first for each, first in zip(pieces, firsts, strict=True)]
        return cls(np.concatenate([each.vertices for each in pieces]), np.concatenate(triangles))


@dataclass(frozen=True)
class Solid(Image):
    """Its ``array`` is the (n, 3) vertices of a mesh or points of a cloud, or else (x, y, z) Booleans: voxels."""

    #: A mesh's (f, 3) triangles.
    faces: np.ndarray | None = None
    up: str = "y"

    @property
    def has_voxels(self) -> bool:
        """Whether it is an array of voxels, and no list of points."""
        return self.array.ndim == 3

    @property
    def medium(self) -> Medium:
        return SOLIDS

    @property
    def shape(self) -> tuple[int, ...]:
        """That of a mask: (n,), or (x, y, z)."""
        return self.array.shape if self.has_voxels else self.array.shape[:1]

    @property
    def element(self) -> str:
        """Name what a mask is over."""
        return "voxel" if self.has_voxels else "point" if self.faces is None else "vertex"

    @property
    def grain(self) -> float:
        """The size of the steps in its surface."""
        return float(self.has_voxels)

    @property
    def points(self) -> np.ndarray:
        """(n, 3) its vertices, its points, or the centres of its filled voxels, in its own coordinates."""
        return np.argwhere(self.array) if self.has_voxels else self.array

    def upright(self, points: np.ndarray) -> np.ndarray:
        """Turn points from the input's coordinates to the upright frame."""
        return points @ upright_frame(self.up).T

    def original(self, points: np.ndarray) -> np.ndarray:
        """Turn points from the upright frame to the input's coordinates."""
        return points @ upright_frame(self.up)

    def sample(self, count: int) -> np.ndarray:
        """Return ``count`` points on its surface, in the upright frame; or all those of a smaller cloud."""
        if self.has_voxels:
            return self.upright(_on_voxels(self.array, count))
        points = self.upright(self.array)
        if self.faces is not None:
            return _on_triangles(points, self.faces, count)
        kept = min(count, len(points))
        return points[(points @ _SKEW).argsort()[np.arange(kept) * len(points) // kept]]


@dataclass(frozen=True, eq=False, kw_only=True)
class SurfaceField(Field):
    """The cells of a solid, whose ``position`` is in the upright frame. ``owner`` has the shape of a mask."""

    solid: Solid
    #: (m, 3) points on the surface, in the upright frame, and the cell of each, or -1.
    samples: np.ndarray
    sample_owner: np.ndarray

    @classmethod
    def of(cls, solid: Solid, cells: Cells, samples: np.ndarray, sample_owner: np.ndarray, **more: Any) -> Self:
        """Give each vertex, point or voxel to the cell of the sample that is nearest to it."""
        points, standing_for = solid.upright(solid.points), np.s_[:]
        if len(points) > 4 * len(samples) and len(cells):
            points, standing_for = _thinned(points, _CLOSE * cells.pitch.min())
        own = sample_owner[scipy.spatial.KDTree(samples).query(points, eps=0.5)[1]][standing_for]
        owner = np.full(solid.shape, -1, np.min_scalar_type(-len(cells) - 2))
        owner[solid.array if solid.has_voxels else slice(None)] = own
        more |= {"samples": samples, "sample_owner": sample_owner}
        return cls(solid.source, solid.array, cells, owner, NO_BACKGROUND, solid=solid, **more)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.solid.shape

    @cached_property
    def visible(self) -> np.ndarray:
        return np.ones(len(self.cells), bool)

    @cached_property
    def _holdings(self) -> "scipy.sparse.csr_array":
        """(cells, elements) what each cell stands for. A vertex also goes with the middles of its large faces."""
        element = np.flatnonzero(self.owner >= 0)
        cell = self.owner.ravel()[element].astype(np.int64)
        if (faces := self.solid.faces) is not None and len(self.cells):
            vertices = self.solid.upright(self.solid.array)
            first = vertices[faces[:, 0]]
            reach = sum(np.abs(first - vertices[faces[:, other]]) for other in (1, 2)) @ np.full(3, 0.6)
            large = faces[(reach > 2 * self.cells.pitch.min()) & (self.owner[faces] >= 0).any(1)]
            middles = self.sample_owner[scipy.spatial.KDTree(self.samples).query(vertices[large].mean(1))[1]]
            cell = np.concatenate([cell, middles[middles >= 0].repeat(3)])
            element = np.concatenate([element, large[middles >= 0].ravel()])
        return scipy.sparse.csr_array((np.ones(len(cell), bool), (cell, element)), (len(self.cells), self.owner.size))

    def pixels(self, cells: np.ndarray) -> np.ndarray:
        """Return the (n, 1) numbers of the vertices or points of some cells, or the (n, 3) places of their voxels."""
        held = np.sort(self._holdings[np.asarray(cells, int)].indices)
        elements = held[np.diff(held, prepend=-1) > 0]
        if len(cells) and not len(elements):
            # Cells in the middle of a face have no vertex, and take the nearest.
            apart = self.solid.upright(self.solid.points) - self.cells.position[cells].mean(0)
            nearest = np.linalg.norm(apart, axis=1).argmin(keepdims=True)
            elements = np.flatnonzero(self.solid.array)[nearest] if self.solid.has_voxels else nearest
        return np.column_stack(np.unravel_index(elements, self.shape)).astype(np.int64)

    def surface(self, cells: np.ndarray) -> np.ndarray:
        if self.solid.faces is not None:
            return self.solid.original(self.samples[np.isin(self.sample_owner, cells)])
        own = self.pixels(cells)
        return own if self.solid.has_voxels else self.solid.array[own[:, 0]]

    def form(self, cells: np.ndarray, kind: str = "") -> Form:
        return Filament(self.cells.position[cells], float(self.cells.pitch[cells].max()))

    def places(self, sets: Sets) -> tuple[np.ndarray, tuple[int, ...]]:
        """The solid is seen from the front, on a square of 1,000 units."""
        low, side = self.samples.min(0), np.ptp(self.samples, axis=0).max()
        return sets.boxes(self.cells, (self.cells.position - low) * 999 / side)[:, :4], (1000, 1000)

    def boxes(self, sets: Sets) -> np.ndarray:
        return sets.boxes(self.cells, self.cells.position)

    def cells_under(self, mask: np.ndarray) -> np.ndarray:
        under, whole = self._holdings @ mask.ravel().astype(int), np.diff(self._holdings.indptr)
        return np.flatnonzero((under > 0) & (2 * under >= whole))


def solid_of(field: Field) -> Solid | None:
    """Return the solid that a field is of, if it is of one."""
    return field.solid if isinstance(field, SurfaceField) else None
