"""From points on a surface to the solid that they bound, as voxels. Nothing here is learned.

The gaps between the points are closed and the inside is filled, so faces that are hidden within a mesh change nothing.
"""

from typing import NamedTuple

import numpy as np
import scipy

#: The voxels across a shape, at its widest.
ACROSS = 96
#: The radius of the ball that must not pass between the points: its range in voxels, and in their usual spacing.
_BALL, _SPACINGS = (2.5, 6.0), 1.08
#: A hole in a surface is mended if a ball that is larger by one of these factors is shut in behind it.
_LARGER = (1.25, 1.6)
#: The spacing is the distance to the last of this many neighbours. A point with several times the usual is a stray.
_NEIGHBOURS, _STRAY = 8, 4.0
#: A block with a voxel this deep is no slab. It is read as a box whose sides are this thick.
DEEPEST, _WALL = 9, 3


class Volume(NamedTuple):
    """A solid on a lattice, which is upright but turned to fit the shape."""

    #: How far each voxel lies within the solid, or 0. No voxel on the lattice's rim is solid.
    depth: np.ndarray
    #: The (3, 3) directions of the lattice's axes, the place of its first voxel, and the side of a voxel.
    axes: np.ndarray
    origin: np.ndarray
    side: float
    #: How many voxels the solid stands out from the points.
    margin: float


def size_of(points: np.ndarray) -> float:
    """Return how wide (n, 3) points are at their widest, to within 2%."""
    count = np.arange(96) + 0.5
    rise, turn = count / len(count), np.pi * (1 + 5**0.5) * count
    level = np.sqrt(1 - rise**2)
    ways = np.stack([rise, level * np.cos(turn), level * np.sin(turn)], 1)
    return float(np.ptp(ways @ points.T, axis=1).max())


def _fitting_axes(points: np.ndarray) -> np.ndarray:
    """Turn about the first axis until the points' footprint is least, so that square shapes lie along the lattice."""
    turns = np.radians(np.arange(180))
    ways = np.stack([0 * turns, np.cos(turns), np.sin(turns)], 1)
    widths = np.ptp(ways @ points.T, axis=1) + 1e-3 * np.ptp(points, axis=0).max()
    best = (widths[:90] * widths[90:]).argmin()
    return np.array([[1, 0, 0], ways[best], ways[best + 90]])


def _squared_distance(marked: np.ndarray, limit: float) -> np.ndarray:
    """Return each voxel's squared distance to the nearest that is marked. It is exact up to ``limit``.

    So short a reach makes this ten times as quick as a full distance transform.
    """
    reach = int(limit)
    squared = np.where(marked, np.int16(0), np.int16((reach + 1) ** 2))
    for _ in range(3):
        nearest = squared.copy()
        for step in range(1, reach + 1):
            further = squared + np.int16(step**2)
            np.minimum(nearest[step:], further[:-step], out=nearest[step:])
            np.minimum(nearest[:-step], further[step:], out=nearest[:-step])
        squared = np.ascontiguousarray(nearest.transpose(1, 2, 0))
    return squared


def _within(marked: np.ndarray, radius: float) -> np.ndarray:
    return _squared_distance(marked, radius) <= radius**2


def _outside(spaces: np.ndarray) -> np.ndarray:
    numbers = scipy.ndimage.label(spaces)[0]
    return numbers == numbers[0, 0, 0]


def _rolled(hit: np.ndarray, ball: float) -> np.ndarray:
    """Mark where the centre of a ball can go. It stays out of any space that shuts a larger ball in: that is a leak."""
    squared = _squared_distance(hit, _LARGER[-1] * ball)
    shut = np.zeros_like(hit)
    for factor in _LARGER:
        roomy = squared > (factor * ball) ** 2
        shut |= roomy & ~_outside(roomy)
    free = squared > ball**2
    return _outside(free & ~_within(shut, ball) if shut.any() else free)


def _depth(solid: np.ndarray) -> np.ndarray:
    """Measure a solid, once its blocks have been hollowed out."""
    squared = _squared_distance(~solid, DEEPEST)
    deep = squared > DEEPEST**2
    if deep.any():
        # A block that is only just deep enough is still hollowed from end to end.
        cores = scipy.ndimage.label(squared > (0.8 * DEEPEST) ** 2)[0]
        blocks = np.isin(cores, np.unique(cores[deep]), kind="table")
        hollow = _within(blocks, 1.3 * DEEPEST) & (squared > _WALL**2)
        squared = _squared_distance(~solid | hollow, DEEPEST)
    return np.sqrt(squared, dtype=np.float32)


def volume_of(points: np.ndarray) -> Volume:
    """Roll a ball over some distinct (n, 3) points, and keep all that it cannot reach from outside."""
    centre = np.median(points, axis=0)
    points = points - centre
    apart = scipy.spatial.KDTree(points).query(points, [min(_NEIGHBOURS + 1, len(points))])[0][:, 0]
    kept = apart <= _STRAY * np.quantile(apart, 0.8)
    points = points[kept]
    side, axes = size_of(points) / ACROSS, _fitting_axes(points)
    ball = float(np.clip(_SPACINGS * np.quantile(apart[kept], 0.96) / side, *_BALL))

    places = points @ axes.T / side
    pad = int(_LARGER[-1] * ball) + 2
    corner = places.min(0) - pad
    voxels = np.rint(places - corner).astype(int)
    hit = np.zeros(voxels.max(0) + pad + 1, bool)
    hit[tuple(voxels.T)] = True
    # The ball dips between the points, and would pierce a thin sheet if it were given its whole radius.
    margin = 0.25 * ball + 0.2
    solid = ~_within(_rolled(hit, ball), ball - margin)
    return Volume(_depth(solid), axes, centre + side * corner @ axes, side, margin)
