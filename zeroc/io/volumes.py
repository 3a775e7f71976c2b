"""Arrays as solids: a cloud of n x 3, voxels, or a stack of either. Also the checks and limits that every solid has."""

from collections.abc import Iterator

import numpy as np

from zeroc.core.errors import InputError
from zeroc.core.solid import Solid, triangle_areas
from zeroc.io.image import ARC_PALETTE, MAX_SIDE, Failure, Numbers, check_numbers, is_whole

#: The most vertices, points, triangles or filled voxels; and the most voxels, filled or not.
MAX_ELEMENTS, MAX_VOXELS = 10_000_000, 512**3
FEWEST_POINTS = 32
#: A point's x, y and z may be followed by a normal, a colour and the like.
COLUMNS = range(3, 11)
#: An array with a side shorter than this is never taken for voxels unasked.
_LEAST_SIDE = 12
#: A mesh is flat if it is thinner than this share of its length, which is what a file's digits can tell.
_FLAT = 1e-5
_NAMED = "name a --model: space for {}, grid for {}"


def check_count(count: int, what: str) -> None:
    """Refuse too many vertices, points, triangles or filled voxels."""
    if count > MAX_ELEMENTS:
        raise InputError(f"{count:,} {what}, over the limit of {MAX_ELEMENTS:,}; simplify it")


def _coordinates(points: np.ndarray, element: str) -> np.ndarray:
    check_count(len(points), "vertices" if element == "vertex" else "points")
    points = np.array(points[:, :3], float)
    if len(wrong := np.flatnonzero(~(np.abs(points) < 1e100).all(1))):
        more = f", as are {len(wrong) - 1:,} more" * (len(wrong) > 1)
        raise InputError(f"{element} {wrong[0]} is NaN or infinite{more}; leave out those that were not measured")
    return points


def cloud(source: str, points: np.ndarray) -> Solid:
    """Check (n, 3 or more) points."""
    points = _coordinates(points, "point")
    if len(points) < FEWEST_POINTS:
        raise InputError(f"{len(points)} points and no faces; a cloud needs {FEWEST_POINTS} or more on the surface")
    if not np.ptp(points, axis=0).any():
        raise InputError("the cloud is empty: all its points are in one place")
    return Solid(source, points)


def mesh(source: str, vertices: np.ndarray, faces: np.ndarray) -> Solid:
    """Check (n, 3) vertices and (f, 3) triangles. With no triangles, they are a cloud."""
    if not len(vertices):
        raise InputError("the mesh is empty: it has no vertices")
    if not len(faces):
        return cloud(source, vertices)
    check_count(len(faces), "triangles")
    vertices, faces = _coordinates(vertices, "vertex"), np.array(faces, np.int64)
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise InputError(f"the mesh is broken: a face names a vertex that is not among its {len(vertices):,}")
    used = vertices[np.bincount(faces.ravel(), minlength=len(vertices)) > 0]
    spreads = np.linalg.svd(used - used.mean(0), compute_uv=False)
    if len(used) < 4 or spreads[2] <= _FLAT * spreads[0]:
        raise InputError("the mesh is flat: all its faces lie in one plane; give a solid, or a picture of the figure")
    if not any(triangle_areas(vertices[some]).any() for some in np.array_split(faces, len(faces) // 10_000 + 1)):
        raise InputError("the mesh is empty: none of its faces has an area")
    return Solid(source, vertices, faces=faces)


def _voxels(source: str, array: np.ndarray) -> Solid:
    """Whole numbers are filled unless they are 0. Fractions are chances of being filled."""
    if array.size > MAX_VOXELS:
        raise InputError(f"{' x '.join(map(str, array.shape))} voxels, over the limit of 512 cubed")
    low, high, whole = array.min(), array.max(), is_whole(array)
    if not np.isfinite([low, high]).all():
        raise InputError("some voxels are NaN or infinite; make each filled or empty")
    if low < 0 or not (whole or high <= 1):
        raise InputError(f"voxels from {low:g} to {high:g} do not say which are filled; apply a threshold")
    filled = array != 0 if whole else array > 0.5
    if not filled.any():
        raise InputError("the voxels are empty: none is filled")
    check_count(int(np.count_nonzero(filled)), "filled voxels")
    return Solid(source, filled)


def _rows(array: np.ndarray) -> np.ndarray:
    """Put the points of a cloud in its rows."""
    return array.T if array.ndim == 2 and len(array) == 3 and array.shape[1] >= FEWEST_POINTS else array


def _has_points(array: np.ndarray) -> bool:
    return array.shape[-1] in COLUMNS and array.shape[-2] >= FEWEST_POINTS


def solids_in(stored: Numbers) -> Iterator[Solid | Failure]:
    """Yield what an array holds for a model of solids."""
    array, source = _rows(stored.array), stored.source
    if array.ndim == 4 and array.shape[-1] == 1:
        array = array[..., 0]
    try:
        check_numbers(array)
        if not array.size:
            raise InputError(f"the array is empty: it has the shape {array.shape}")
        if array.ndim == 2 and array.shape[1] in COLUMNS:
            yield cloud(source, array)
        elif array.ndim == 4 or (array.ndim == 3 and _has_points(array) and not is_whole(array)):
            for number, entry in enumerate(array):
                yield from solids_in(Numbers(f"{source}[{number}]", entry))
        elif array.ndim == 3 and array.shape[2] in (3, 4) and min(array.shape[:2]) > _LEAST_SIDE and array.max() > 1:
            raise InputError(f"the shape {array.shape} is a picture's, not that of a cloud (n, 3) or of voxels")
        elif array.ndim == 3:
            yield _voxels(source, array)
        else:
            raise InputError(f"expected a cloud (n, 3) or voxels (x, y, z), not the shape {array.shape}")
    except InputError as error:
        yield Failure(source, str(error))


def _may_be_voxels(array: np.ndarray) -> bool:
    """Voxels of two values come in a cube, or each slice goes on from the last. Labelled ones must do both."""
    if min(array.shape) < _LEAST_SIDE or not is_whole(array[len(array) // 2]):
        return False
    filled = array != 0
    both, either = (np.count_nonzero(join(filled[1:], filled[:-1]), (1, 2)) for join in (np.minimum, np.maximum))
    goes_on = either.any() and np.median(both[either > 0] / either[either > 0]) >= 0.4 and (both < either).any()
    is_cube = len(set(array.shape)) == 1
    is_binary = np.count_nonzero(array == array.max()) == np.count_nonzero(filled)
    return bool(is_cube or goes_on) if is_binary else bool(is_cube and goes_on and filled.mean() < 0.5)


def is_solid(array: np.ndarray) -> bool:
    """With no model named: tell whether an array is plainly a cloud or a stack of them. Refuse one that only may be."""
    array = _rows(array)
    if array.dtype.kind not in "biuf" or array.ndim not in (2, 3):
        return False
    if array.ndim == 3:
        if _may_be_voxels(array):
            both = f"the shape {array.shape} could be voxels, or a stack of {len(array)} grids; "
            raise InputError(both + _NAMED.format("voxels", "a stack"))
        return _has_points(array) and array.dtype.kind == "f" and bool(array.size) and array.min() < 0
    if not _has_points(array):
        return False
    if len(array) > MAX_SIDE or not is_whole(array):
        return True
    if array.shape[1] == 3 and len(np.unique(array)) > len(ARC_PALETTE):
        both = f"the shape {array.shape} could be a cloud of {len(array)} points, or a grid; "
        raise InputError(both + _NAMED.format("a cloud", "a grid"))
    return False
