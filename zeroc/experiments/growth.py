"""How the benchmark's jobs grow: each at any number of times its usual size."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageOps

from zeroc.data.grids.figures import Figures
from zeroc.data.reascan.worlds import Reascan
from zeroc.domains.reascan.pictures import render_world
from zeroc.experiments.series import honeycomb
from zeroc.experiments.trial import TEST
from zeroc.experiments.workloads import (
    LETTERS,
    Images,
    Workload,
    calling,
    construction,
    flowchart,
    generated,
    ladder,
    marking,
    mining,
    page,
    photograph,
    sampling,
    solid,
    staged,
    supplied,
    telling,
)


def _tiled(times: int, filled: bool) -> Images:
    """Lay ``times`` grids of letters side by side; or one, and blank ones."""

    def image(index: int) -> np.ndarray:
        tiles = [LETTERS(index * times + n) * (filled or n == 0) for n in range(times)]
        return np.hstack([np.pad(tile, 1) for tile in tiles])

    return image


def _stairs(parts: int) -> Workload:
    """A chain of lines, each at a corner with the next, beside some letters."""
    names = [f"step{n}" for n in range(parts)]
    relations = [[one, "perp_edge", other] for one, other in zip(names, names[1:], strict=False)]
    concept = {"name": "Stairs", "parts": dict.fromkeys(names, "Line"), "relations": relations}

    def image(index: int) -> np.ndarray:
        rng = np.random.default_rng([0, TEST, index])
        grid, corner = np.zeros((84, 84), int), np.array([1, 1])
        for n in range(parts):
            end = corner + np.eye(2, dtype=int)[n % 2] * rng.integers(2, 5)
            grid[corner[0] : end[0] + 1, corner[1] : end[1] + 1] = 1
            corner = end
        grid[:16, -16:] = Figures(distractors=(2, 2)).example(0, index, TEST).image
        return grid

    return Workload("grid", image, 16, concept)


def _rings(cells: int) -> Workload:
    """Every ring of a drawn honeycomb, with no limit on its number of sides."""
    return Workload("diagram", lambda _: honeycomb(cells), 1, "Polygon", options={"match": "part"}.copy, sampled=False)


def _side_by_side(images: Images, times: int) -> Images:
    """Repeat each image along a row, with a margin of its own ground."""

    def image(index: int) -> np.ndarray:
        own = images(index)
        margin = np.broadcast_to(own[0, 0] * (own.ndim == 3), (len(own), 1, *own.shape[2:])).astype(own.dtype)
        return np.hstack([own, margin] * times)

    return image


def _enlarged(model: str, images: Images, times: int, concept: str) -> Workload:
    return Workload(model, lambda n: np.asarray(ImageOps.scale(Image.fromarray(images(n)), times**0.5)), 2, concept)


def _world(count: int) -> Workload:
    worlds = Reascan(objects=(count, count), boxes=(0, 0))
    return Workload("reascan", lambda _: render_world(worlds.world(np.random.default_rng(0))), 4, "object")


def _nouns(count: int) -> Workload:
    nouns = ("cup", "spoon", "saucer", "table", "dog", "book", "chair", "bottle", "fork", "plant")[:count]
    return photograph({"parts": {"thing": " or ".join(nouns)}})


#: For each thing that grows, its workload at some times the usual.
GROWTH: dict[str, Callable[[int], Workload]] = {
    "Objects and area together": lambda n: Workload("grid", _tiled(n, True), 120 // n, "Eshape"),
    "Area, with the same objects": lambda n: Workload("grid", _tiled(n, False), 32, "Eshape"),
    "Objects of a grid, under a concept of two": lambda n: calling(
        "grid", _side_by_side(generated("letters"), n), 8, "detect", concept="Twins"
    ),
    "Parts of the concept, from 4": lambda n: _stairs(4 * n),
    "Members of a counted part, from 4": lambda n: ladder(4 * n),
    "Examples and counter-examples, from 5 of each": lambda n: telling(5 * n),
    "Marked grids, from 3": lambda n: marking(3 * n),
    "Grids that are mined, from 15": lambda n: mining(15 * n),
    "Objects and area, under contrastive": lambda n: Workload(
        "contrastive", _side_by_side(generated("letters", "Lshape"), n), 4, "Lshape"
    ),
    "Chains on a composed energy, from 32": lambda n: sampling(32 * n),
    "Supplied boxes, from 20": lambda n: supplied(20 * n),
    "Marks on a page, from 25": lambda n: Workload("sketch", page(25 * n), 1, "Eshape"),
    "Shapes of a flowchart, from 10, under Rect": lambda n: flowchart(10 * n, "Rect", 1),
    "Shapes of a flowchart, from 10, under Link": lambda n: flowchart(10 * n, "Link", 1),
    "Rings of a honeycomb, from 10": lambda n: _rings(10 * n),
    "Constructions on a page, from 1": lambda n: Workload("diagram", _side_by_side(construction, n), 1, "Triangle"),
    "Pixels of a 3D scene, from 192 x 192": lambda n: _enlarged("render3d", staged((192, 192)), n, "Eshape"),
    "Pixels of a tabletop, from 384 x 256": lambda n: _enlarged("clevr", generated("clevr"), n, "object"),
    "Objects in a world, from 2": lambda n: _world(2 * n),
    "Nouns asked of a photograph, from 1": _nouns,
    "Cubes in a mesh, from 1": lambda n: solid(".obj", "Cube", copies=n),
    "Triangles of a mesh, as OBJ, from 100,000": lambda n: solid(".obj", "Chair", 100_000 * n),
    "Triangles of a mesh, as STL, from 100,000": lambda n: solid(".stl", "Chair", 100_000 * n),
    "Points of a cloud, from 100,000": lambda n: solid(".ply", "Chair", 100_000 * n),
    "Voxels, from 56 x 56 x 56": lambda n: solid(".npy", "Cube", 56**3 * n),
}
