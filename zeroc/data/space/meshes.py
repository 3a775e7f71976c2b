"""Test solids: one figure or concept, of bars and plates, as a mesh, a cloud or voxels."""

from typing import Literal

import numpy as np
from pydantic import Field
from scipy.spatial.transform import Rotation

from zeroc.core.examples import Example, Generator, TruePart
from zeroc.core.settings import Share, Span
from zeroc.core.solid import Mesh, Solid, upright_frame
from zeroc.data.directions import unit
from zeroc.data.layout.space_draft import across
from zeroc.data.layout.space_misses import Frame, Member, Posed
from zeroc.data.space.frames import POLYHEDRA, Structure
from zeroc.domains.space.domain import Space

#: The corners of a bar's section, whose sides are 1 from its centre.
_SQUARE = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
_ROUND = np.exp(2j * np.pi * np.arange(12) / 12)
#: A bar takes every voxel whose centre is this near, so that it has no break.
_UNBROKEN = 0.75


def _swept(rings: np.ndarray, capped: bool) -> Mesh:
    """Join (n, k, 3) rings of vertices, each to the next."""
    at = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    beside = np.roll(at, -1, 1)
    faces = [np.stack([at[:-1], beside[:-1], beside[1:], at[:-1], beside[1:], at[1:]], -1).reshape(-1, 3)]
    for ring in (at[0, ::-1], at[-1]) if capped else ():
        faces.append(np.column_stack([np.full(len(ring) - 2, ring[0]), ring[1:-1], ring[2:]]))
    return Mesh(rings.reshape(-1, 3), np.concatenate(faces))


def _mesh(member: Member, radius: float, section: np.ndarray) -> Mesh:
    """A bar runs past each end by its radius, so that a corner is filled."""
    path = member.points.copy()
    if member.kind == "Plate":
        normal = radius * unit(np.cross(path[1] - path[0], path[2] - path[1]))
        return _swept(np.array([path - normal, path + normal]), capped=True)
    ways = unit(np.gradient(path, axis=0))
    if member.kind == "Circle":
        ways[[0, -1]] = unit(ways[0] + ways[-1])
    else:
        path[[0, -1]] += radius * ways[[0, -1]] * [[-1], [1]]
    other = np.eye(3)[np.abs(ways[0]).argmin()] if member.kind == "Line" else ways[len(ways) // 4]
    normal = unit(np.cross(ways[0], other))
    offsets = section.real[:, None] * normal + section.imag[:, None] * np.cross(ways, normal)[:, None]
    return _swept(path[:, None] + radius * offsets, capped=member.kind != "Circle")


def _gaps(frame: Frame, points: np.ndarray) -> np.ndarray:
    """Return (members, points): the distance to each centre line or middle plane."""
    blocks = np.array_split(points, len(points) // 20_000 + 1)
    posed = [Posed(kind, own[None]) for kind, own in frame]
    return np.array([np.concatenate([each.gap(block[None])[0] for block in blocks]) for each in posed])


def _depths(frame: Frame, low: np.ndarray, side: float, shape: tuple[int, ...], reach: float) -> np.ndarray:
    """Return the distance from the centre of each voxel to the figure, or ``reach`` if that is less."""
    found = np.full(shape, reach)
    for member in frame:
        pieces = [member.points] if member.kind == "Plate" else np.stack([member.points[:-1], member.points[1:]], 1)
        for points in pieces:
            first = np.floor((points.min(0) - reach - low) / side).astype(int).clip(0)
            last = np.ceil((points.max(0) + reach - low) / side).astype(int)
            near = found[tuple(map(slice, first, last + 1))]
            centres = low + side * (first + np.indices(near.shape).reshape(3, -1).T)
            np.minimum(near, _gaps([member._replace(points=points)], centres).reshape(near.shape), out=near)
    return found


class Meshes(Generator):
    """A named figure, or any concept over the words for shapes in space. It has any scale and place, and y is up."""

    domain = Space

    generator: Literal["meshes"] = "meshes"
    concepts: tuple[str, ...] = Field(default=tuple(POLYHEDRA)[:4], min_length=1)
    library: tuple[str, ...] = ()
    #: A ``mesh`` has a closed piece for each part, and a ``fused`` one is a single skin.
    form: Literal["mesh", "fused", "cloud", "voxels"] = "mesh"
    #: The thickness of its bars and plates, over the distance across it; and the share of the figures with round bars.
    thickness: Span = (0.02, 0.055)
    round: Share = 0.6
    #: Whether it is turned at random, as far as its words allow.
    turned: bool = True
    #: The points of a cloud, and their noise over the distance across it.
    points: int = Field(default=8000, ge=100, le=2_000_000)
    noise: float = Field(default=0.0, ge=0, le=0.1)
    #: The voxels along a side; for a fused mesh, those from which it is made.
    voxels: int = Field(default=56, ge=16, le=400)

    def draw(self, rng: np.random.Generator) -> Example:
        return self.show(self.concepts[rng.integers(len(self.concepts))], rng)

    def show(self, label: str, rng: np.random.Generator) -> Example:
        """Make a given figure or concept."""
        own = Structure.of(label, self.library, rng)
        vector = {"any": rng.normal(size=4), "upright": rng.normal(size=4) * [1, 0, 0, 1]}.get(own.turns)
        turn = Rotation.from_quat(vector).as_matrix() if self.turned and vector is not None else np.eye(3)
        scale = 10 ** rng.uniform(-1, 2)
        place = scale * rng.normal(size=3)
        turn = turn @ upright_frame("y") * scale / across(own.frame)
        frame = [Member(kind, place + points @ turn) for kind, points in own.frame]
        image, faces, masks = self._made(frame, scale * rng.uniform(*self.thickness) / 2, rng)
        parts = [TruePart(each.kind, mask, np.zeros(4, int), 0) for each, mask in zip(frame, masks, strict=True)]
        return Example(image, parts, own.name, np.any(masks, 0), own.names, faces=faces)

    def _made(
        self, frame: Frame, radius: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
        """Return the array of a solid, its faces, and the mask of each member. A joint is of all that join."""
        section = _ROUND if rng.random() < self.round else _SQUARE
        if self.form in ("mesh", "cloud"):
            pieces = [_mesh(each, radius, section) for each in frame]
            sizes = [len(own) for own, _ in pieces]
            vertices, faces = Mesh.joined(pieces)
            if self.form == "mesh":
                return vertices, faces, np.repeat(np.eye(len(frame), dtype=bool), sizes, 1)
            whole = Solid("", vertices, faces=faces)
            points = rng.permutation(whole.original(whole.sample(3 * self.points)))
            points = points[_gaps(frame, points).min(0) > 0.95 * radius][: self.points]
            noise = rng.normal(0, self.noise * across(frame), points.shape)
            return points + noise, None, _owned(frame, points, radius)
        every = np.concatenate([each.points for each in frame])
        side = (np.ptp(every, axis=0).max() + 2 * radius) / (self.voxels - 5)
        low, radius = (every.min(0) + every.max(0) - side * (self.voxels - 1)) / 2, max(radius, _UNBROKEN * side)
        depths = _depths(frame, low, side, (self.voxels,) * 3, radius + 2 * side)
        if self.form == "fused":
            from skimage.measure import marching_cubes

            corners, faces, *_ = marching_cubes(depths, radius)
            return low + side * corners, faces, _owned(frame, low + side * corners, radius)
        masks = np.zeros((len(frame), *depths.shape), bool)
        masks[:, depths < radius] = _owned(frame, low + side * np.argwhere(depths < radius), radius)
        return depths < radius, None, masks


def _owned(frame: Frame, points: np.ndarray, radius: float) -> np.ndarray:
    gaps = _gaps(frame, points)
    return gaps <= np.maximum(gaps.min(0), 1.05 * radius)
