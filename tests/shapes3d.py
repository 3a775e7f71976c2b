"""Wire figures and furniture for tests, as meshes of boxes with y up, and as clouds and voxels of those."""

from itertools import combinations, product

import numpy as np
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

CORNERS = np.array(list(product((0.0, 1.0), repeat=3)))
CUBE = [pair for pair in combinations(CORNERS, 2) if np.abs(pair[0] - pair[1]).sum() == 1]
TETRAHEDRON = list(combinations(CORNERS[CORNERS.sum(1) % 2 == 0], 2))
TILT = Rotation.from_rotvec([0.4, 0.9, -0.3]).as_matrix()


def path(*points):
    """Return the edges between some points in a plane."""
    places = np.pad(np.array(points, float), ((0, 0), (0, 1)))
    return list(zip(places, places[1:], strict=False))


def wire(edges, radius=0.02, turn=TILT):
    bars = [trimesh.creation.cylinder(radius, segment=np.array(edge) @ turn.T, sections=8) for edge in edges]
    return trimesh.util.concatenate(bars)


def boxes(*bounds):
    """Each box is its ranges along x, y and z."""
    return trimesh.util.concatenate([trimesh.creation.box(bounds=np.transpose(each)) for each in bounds])


def legs(width, depth, height, side=0.05):
    return [((x, x + side), (0, height), (z, z + side)) for x in (0, width - side) for z in (0, depth - side)]


def table(depth=0.6, height=0.6, side=0.05):
    return boxes(*legs(1, depth, height + 0.03, side), ((0, 1), (height, height + 0.05), (0, depth)))


def chair(width=0.5, seat=0.42):
    level, back = ((0, width), (seat, seat + 0.07), (0, 0.5)), ((0, width), (seat, 1), (0, 0.06))
    return boxes(*legs(width, 0.5, seat), level, back)


def cabinet(width=0.7, door=False):
    sides = [((x, x + 0.03), (0, 1), (0, 0.4)) for x in (0, width - 0.03)]
    shelves = [((0, width), (y, y + 0.03), (0, 0.4)) for y in (0, 0.5, 0.97)]
    return boxes(*sides, *shelves, *(((0, width), (0, 1), (z, z + 0.03)) for z in (0, 0.37)[: 1 + door]))


def cloud(mesh, count=5000, about_up=0.0):
    points = trimesh.sample.sample_surface(mesh, count, seed=0)[0]
    return np.asarray(points) @ Rotation.from_rotvec([0, about_up, 0]).as_matrix().T


def voxels(mesh, side=56):
    """Fill the voxels near a mesh's surface."""
    points = cloud(mesh, 20_000)
    places = 1 + (points - points.min(0)) * (side - 3) / np.ptp(points, axis=0).max()
    near = KDTree(places).query(np.indices((side,) * 3).reshape(3, -1).T, distance_upper_bound=0.7)[0]
    return np.isfinite(near).reshape((side,) * 3)
