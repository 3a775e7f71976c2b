"""Grids drawn as text, and other things that many tests share."""

from pathlib import Path

import numpy as np

import zeroc
from zeroc.concepts.library import Library
from zeroc.concepts.resolver import Resolver
from zeroc.io.manifests import read_vocabulary

ROOT = Path(__file__).parent.parent
EXTRA = ROOT / "experiments" / "concepts"


def grid(text, pad=3):
    """Read rows separated by spaces: a dot is background, # is colour 1, and a digit is itself."""
    rows = [[{".": 0, "#": 1}.get(cell) if cell in ".#" else int(cell) for cell in row] for row in text.split()]
    return np.pad(np.array(rows), pad)


def beside(*grids):
    height = max(len(each) for each in grids)
    return np.hstack([np.pad(each, ((0, height - len(each)), (0, 0))) for each in grids])


def poses(image):
    return [np.rot90(side, turns) for side in (image, image[::-1]) for turns in range(4)]


def pixel_sets(detection):
    return sorted(sorted(map(tuple, instance.pixels.tolist())) for instance in detection.instances)


def scene_of(image, model="grid", background=None):
    return zeroc.scene(np.asarray(image), model, background=background, device="cpu")


def plan_of(concept, model="grid"):
    return Resolver(read_vocabulary(model), Library()).plan(concept)


LETTERS = {
    "Lshape": grid("#... #... ####"),
    "Tshape": grid("##### .#... .#..."),
    "Plus": grid(".#.. #### .#.."),
    "Cshape": grid("### #.. ###"),
    "Zshape": grid("###.. ..#.. ..###"),
    "Hshape": grid("#.# ### #.#"),
    "Pishape": grid("##### .#.#. .#.#."),
    "Fshape": grid("#### #... ###. #..."),
    "Eshape": grid("#### #... ###. #... ####"),
    "Ashape": grid("### #.# ### #.#"),
    "Rect": grid("#### #..# ####"),
}
BOXED_F = grid("222222222 2.......2 2.####..2 2.#.....2 2.###...2 2.#.....2 2.......2 222222222", pad=4)
