"""How the benchmark's jobs grow: each at its usual size, and at three and ten times that."""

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
    return Workload(model, lambda n: np.asarray(ImageOps.scale(Image.fromarray(images(n)), times**0.5)), 4, concept)


def _world(count: int) -> Workload:
    worlds = Reascan(objects=(count, count), boxes=(0, 0))
    return Workload("reascan", lambda _: render_world(worlds.world(np.random.default_rng(0))), 4, "object")


def _nouns(count: int) -> Workload:
    nouns = ("cup", "spoon", "saucer", "table", "dog", "book", "chair", "bottle", "fork", "plant")[:count]
    concept = {"parts": {"thing": " or ".join(nouns)}}
    return Workload("photo", photograph, 9, concept)


#: For each thing that grows, its workload at 1, 3 and 10 times the usual.
GROWTH = {
    "Area, with the same objects": [Workload("grid", _tiled(n, False), 64, "Eshape") for n in (1, 3, 10)],
    "Objects and area together": [Workload("grid", _tiled(n, True), 120 // n, "Eshape") for n in (1, 3, 10)],
    "Marks on a page, from 25": [Workload("sketch", page(25 * n), 1, "Eshape") for n in (1, 3, 10)],
    "Shapes of a flowchart, from 10, under Link": [flowchart(10 * n, "Link", 1) for n in (1, 3, 10)],
    "Shapes of a flowchart, from 10, under Rect": [flowchart(10 * n, "Rect", 1) for n in (1, 3, 10)],
    "Parts of the concept, from 4": [_stairs(4 * n) for n in (1, 3, 10)],
    "Members of a counted part, from 4": [ladder(4 * n) for n in (1, 3, 10)],
    "Rings of a honeycomb, from 10": [_rings(10 * n) for n in (1, 3, 10)],
    "Objects of a grid, under a concept of two": [
        calling("grid", _side_by_side(generated("letters"), n), 8, "detect", concept="Twins") for n in (1, 3, 10)
    ],
    "Examples and counter-examples, from 5 of each": [telling(5 * n) for n in (1, 3, 10)],
    "Marked grids, from 3": [marking(3 * n) for n in (1, 3, 10)],
    "Grids that are mined, from 30": [mining(30 * n) for n in (1, 3, 10)],
    "Chains on a composed energy, from 32": [sampling(32 * n) for n in (1, 3, 10)],
    "Supplied boxes, from 20": [supplied(20 * n) for n in (1, 3, 10)],
    "Objects and area, under contrastive": [
        Workload("contrastive", _side_by_side(generated("letters", "Lshape"), n), 4, "Lshape") for n in (1, 3, 10)
    ],
    "Constructions on a page, from 1": [
        Workload("diagram", _side_by_side(construction, n), 1, "Triangle") for n in (1, 3, 10)
    ],
    "Pixels of a 3D scene, from 192 x 192": [
        _enlarged("render3d", staged((192, 192)), n, "Eshape") for n in (1, 3, 10)
    ],
    "Pixels of a tabletop, from 384 x 256": [_enlarged("clevr", generated("clevr"), n, "object") for n in (1, 3, 10)],
    "Objects in a world, from 2": [_world(2 * n) for n in (1, 3, 10)],
    "Nouns asked of a photograph, from 1": [_nouns(n) for n in (1, 3, 10)],
}
