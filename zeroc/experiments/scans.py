"""Clouds made of meshes; and the baseline for solids, which is the nearest example by Chamfer distance."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy
from scipy.spatial.transform import Rotation

from zeroc.core.cells import components
from zeroc.core.solid import Solid, triangle_areas

#: The points that stand for a solid, and the turns about the upright axis that are tried.
_POINTS, _TURNS = 768, 24
#: A point is hidden if, lifted from its face by this share of the mesh's size, it is within a piece.
_LIFT = 1e-4


def _about_upright(angles: np.ndarray | float) -> np.ndarray:
    return Rotation.from_rotvec(np.multiply.outer(angles, [1, 0, 0])).as_matrix()


def _hulls(mesh: Solid) -> list["scipy.spatial.ConvexHull"]:
    assert mesh.faces is not None
    piece = components(len(mesh.array), np.vstack([mesh.faces[:, :2], mesh.faces[:, 1:]]))
    pieces = (mesh.array[piece == number] for number in np.unique(piece))
    return [scipy.spatial.ConvexHull(each, qhull_options="QJ") for each in pieces if len(each) > 3]


def scanned(mesh: Solid, count: int, rng: np.random.Generator) -> Solid:
    """Return random points on the outer surface of a mesh of convex pieces, turned about the upright axis."""
    hulls = _hulls(mesh)
    corners = np.concatenate([hull.points[hull.simplices] for hull in hulls])
    normals = np.concatenate([hull.equations[:, :3] for hull in hulls])
    areas = triangle_areas(corners)
    faces = rng.choice(len(corners), 3 * count, p=areas / areas.sum())
    points = np.einsum("nc,ncd->nd", rng.dirichlet(np.ones(3), len(faces)), corners[faces])
    lifted = points + _LIFT * np.ptp(mesh.array, axis=0).max() * normals[faces]
    hidden = np.any([(lifted @ hull.equations[:, :3].T < -hull.equations[:, 3]).all(1) for hull in hulls], 0)
    turned = mesh.upright(points[~hidden][:count]) @ _about_upright(rng.uniform(0, 2 * np.pi))
    return replace(mesh, array=mesh.original(turned), faces=None)


class Scan(NamedTuple):
    """Points of a solid, about their centre and scaled to a mean square radius of 1."""

    points: np.ndarray
    tree: "scipy.spatial.KDTree"

    @classmethod
    def of(cls, solid: Solid) -> "Scan":
        """Sample a solid."""
        points = solid.sample(_POINTS)
        points = (points - points.mean(0)) / np.sqrt(points.var(0).sum())
        return cls(points, scipy.spatial.KDTree(points))

    def distance(self, other: "Scan") -> float:
        """Return the least, over turns, of the sum of the two mean distances from a point to the other cloud."""
        turns = _about_upright(np.arange(_TURNS) * 2 * np.pi / _TURNS)
        there = other.tree.query(self.points @ turns)[0].mean(1)
        back = self.tree.query(other.points @ turns.swapaxes(1, 2))[0].mean(1)
        return float((there + back).min())


def nearest_scan(solid: Solid, stored: Sequence[tuple[str, Scan]]) -> str:
    """Return the label of the nearest stored solid."""
    own = Scan.of(solid)
    return min(stored, key=lambda each: own.distance(each[1]))[0]
