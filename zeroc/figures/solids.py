"""Showing a solid: a shaded picture from where most of it is seen, and a file of it, with its parts in colour."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from matplotlib.colors import to_rgb
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from zeroc.core.parts import Region
from zeroc.core.solid import Mesh, Solid
from zeroc.figures.diagram import part_colour
from zeroc.io.meshes import mesh_file

#: The suffixes of the figures that are solids themselves.
MODELS = (".glb", ".ply")
#: The pixels along a picture's side, the share of them that the solid may span, and the points that paint it.
_SIDE, _FILL, _POINTS = 420, 0.92, 70_000
#: The views that are compared, in degrees: about the upright axis, and down from level. None is square to a box.
_AZIMUTHS, _ELEVATIONS = np.arange(12) * 30 + 24, (18, 34)
_UNPAINTED, _LIGHT = (0.78, 0.78, 0.78), np.array([0.55, 0.35, 0.76])
#: Groups of parts. A part's place in its group gives its colour.
Groups = Iterable[Iterable[Region]]


def _spacing(points: np.ndarray) -> float:
    """Return a distance within which most points have a few others."""
    some = points[:: 1 + len(points) // 500]
    return float(np.quantile(KDTree(points).query(some, min(5, len(points)))[0].reshape(len(some), -1)[:, -1], 0.8))


def _nearest(seen: np.ndarray, side: int, radius: int) -> np.ndarray:
    """Return the (side, side) number of the point that each pixel shows, or their count. ``seen`` spans 0 to 1."""
    order = np.append(np.argsort(seen[:, 2]), len(seen))
    ranks = np.full((side, side), len(seen))
    np.minimum.at(ranks, tuple((seen[order[:-1], :2] * side).astype(int).T), np.arange(len(seen)))
    disc = np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= radius + 0.3
    return order[ndimage.minimum_filter(ranks, footprint=disc)]


def colours_at(solid: Solid, points: np.ndarray, groups: Groups) -> np.ndarray:
    """Return the (n, 3) colours, out of 1, of some points of a solid: each that of the part that it lies on."""
    parts = [(n, part.surface) for own in groups for n, part in enumerate(own) if part.surface is not None]
    marked = np.concatenate([np.zeros((0, 3)), *(surface for _, surface in parts)])
    if not len(marked):
        return np.tile(_UNPAINTED, (len(points), 1))
    palette = np.array([*(to_rgb(part_colour(number)) for number, _ in parts), _UNPAINTED])
    owners = np.repeat(np.arange(len(palette)), [*(len(surface) for _, surface in parts), 1])
    # A point of several parts has the colour of the first.
    firsts = np.unique(marked @ np.sqrt([1, 2, 3]), return_index=True)[1]
    marked, owners = marked[firsts], owners[np.append(firsts, -1)]
    reach = 1.5 * _spacing(marked) if solid.faces is not None else max(0.9 * solid.grain, 1e-9 * np.ptp(marked))
    return palette[owners[KDTree(marked).query(points, distance_upper_bound=reach)[1]]]


class Portrait:
    """A solid in parallel projection, upright, from the view that shows the most of its surface."""

    def __init__(self, solid: Solid) -> None:
        self.solid = solid
        self._upright = solid.sample(_POINTS)
        self._turn = max(self._turns(), key=self._exposure)
        turned = self._upright @ self._turn
        self._middle = (turned.min(0) + turned.max(0)) / 2
        self._scale = _FILL / (np.ptp(turned[:, :2], axis=0).max() or 1)

    @staticmethod
    def _turns() -> np.ndarray:
        """Return rotations to rows, columns and depth. Being of the other hand than the upright frame, depth is -z."""
        angles = [(azimuth, elevation) for azimuth in _AZIMUTHS for elevation in _ELEVATIONS]
        return Rotation.from_euler("xy", angles, degrees=True).as_matrix().swapaxes(1, 2) * [1, 1, -1]

    @cached_property
    def _patches(self) -> tuple[np.ndarray, np.ndarray]:
        """Some points within 0.5 of the origin, and the small cube that each is in."""
        some = self._upright[:: 1 + len(self._upright) // 6000]
        some = some - some.mean(0)
        some /= 2.01 * np.linalg.norm(some, axis=1).max()
        return some, np.floor(24 * some + 12) @ [1, 24, 576]

    def _exposure(self, turn: np.ndarray) -> float:
        """Count the pixels that show the solid, and the patches of it that they show.

        Where much falls together, as the near and far corners of a cube do, the view is worth less.
        """
        points, patches = self._patches
        seen = points @ turn + 0.5
        density = ndimage.uniform_filter(np.histogram2d(seen[:, 0], seen[:, 1], 56, [(0, 1)] * 2)[0], 9)
        shown = _nearest(seen, 56, 1)
        shown = shown[shown < len(points)]
        return (len(shown) + 2 * len(np.unique(patches[shown]))) / density.max() ** 0.3

    def _seen(self, upright: np.ndarray) -> np.ndarray:
        return (upright @ self._turn - self._middle) * self._scale + 0.5

    def place(self, points: np.ndarray) -> np.ndarray:
        """Return the rows and columns at which some points of the solid are seen."""
        return self._seen(self.solid.upright(points))[:, :2] * _SIDE

    @cached_property
    def _view(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The points that show, in the solid's own coordinates; the one at each pixel; and the light at each pixel."""
        seen = self._seen(self._upright)
        radius = int(np.clip(round(0.75 * _SIDE * _spacing(seen)), 1, 6))
        nearest = _nearest(seen, _SIDE, radius)
        shown, places = np.unique(np.append(nearest, len(seen)), return_inverse=True)
        shown, places = shown[:-1], places[:-1].reshape(nearest.shape)
        around = seen[KDTree(seen).query(seen[shown], 12)[1]]
        around -= around.mean(1, keepdims=True)
        normals = np.linalg.eigh(around.swapaxes(1, 2) @ around)[1][..., 0]
        light = 0.62 + 0.38 * (normals * np.sign(normals[:, 2:]) @ _LIGHT).clip(0)
        # What lies just behind an edge is darkened, so that one part stands out from another.
        depth = np.append(seen[shown, 2], np.inf)[places]
        behind = (depth > ndimage.minimum_filter(depth, 3) + 0.04 + 4 * radius / _SIDE) & np.isfinite(depth)
        return self.solid.original(self._upright[shown]), places, np.append(light, 1)[places] * (1 - 0.35 * behind)

    @property
    def points(self) -> np.ndarray:
        """(n, 3) the points that show, in the solid's own coordinates."""
        return self._view[0]

    def tinted(self, colours: np.ndarray) -> np.ndarray:
        """Return a picture on white, in bytes, in which its ``points`` have some colours."""
        _, places, light = self._view
        return (255 * np.vstack([colours, np.ones(3)])[places] * light[..., None]).round().astype(np.uint8)

    def picture(self, groups: Groups = ()) -> np.ndarray:
        """Return a picture in which some parts are in colour, and the rest is grey."""
        return self.tinted(colours_at(self.solid, self.points, groups))


_last: list[Portrait] = []


def portrait(solid: Solid) -> Portrait:
    """Return the portrait of a solid. The last one is kept, as a solid is mostly shown twice."""
    if not _last or _last[0].solid is not solid:
        _last[:] = [Portrait(solid)]
    return _last[0]


def _coloured(solid: Solid, groups: Groups, as_mesh: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return points, faces and the points' colours. A face has one colour, so a vertex between two is repeated."""
    if solid.faces is None or not as_mesh:
        points = solid.points if solid.faces is None else solid.original(solid.sample(_POINTS))
        return points.astype(float), np.zeros((0, 3), int), colours_at(solid, points, groups)
    colours = colours_at(solid, solid.array[solid.faces].mean(1), groups)
    _, firsts, paint = np.unique(colours @ np.sqrt([1, 2, 3]), return_index=True, return_inverse=True)
    kept, faces = np.unique(solid.faces * len(firsts) + paint[:, None], return_inverse=True)
    return solid.array[kept // len(firsts)], faces.reshape(-1, 3), colours[firsts[kept % len(firsts)]]


def model_file(shown: Sequence[tuple[Solid, Groups]], path: Path) -> bytes:
    """Return a GLB or a PLY file of some solids, in a row along x. It is a cloud unless they are all meshes."""
    as_mesh = all(solid.faces is not None for solid, _ in shown)
    pieces, colours = list[Mesh](), []
    for solid, groups in shown:
        own, triangles, paint = _coloured(solid, groups, as_mesh)
        if pieces:
            own = own + [pieces[-1].vertices[:, 0].max() + 0.2 * np.ptp(own, axis=0).max() - own[:, 0].min(), 0, 0]
        pieces.append(Mesh(own, triangles))
        colours.append((255 * paint).round().astype(np.uint8))
    points, triangles = Mesh.joined(pieces)
    return mesh_file(path.suffix.lower(), points, triangles if as_mesh else None, np.concatenate(colours))
