"""What the benchmark times: each case's images, and the job that is run on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import skimage
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

import zeroc
from zeroc.domains.drawing.generators.glyphs import CAPITALS
from zeroc.domains.grid.generators.figures import Figures
from zeroc.domains.linework.generators.constructions import Constructions
from zeroc.domains.linework.generators.doodles import lines, ring
from zeroc.domains.solids.generators.figures import SolidFigures
from zeroc.domains.tileworld.generators import Reascan
from zeroc.evaluation.trial import TEST
from zeroc.files import EXPERIMENTS
from zeroc.graphs.concept import Concept
from zeroc.io.recipes import read_data_recipe
from zeroc.tasks.asking import ask_all

LIBRARY = [str(EXPERIMENTS / "concepts")]
Images = Callable[[int], np.ndarray]


@dataclass(frozen=True)
class Workload:
    """A job on ``count`` images. A detection has a ``concept``; any other job has its own function."""

    model: str
    images: Images
    count: int
    concept: str | Concept | None = None
    job: Callable[..., Any] | None = None
    method: str = "assign"
    #: Whether chains could look for its concept.
    sampled: bool = True

    def run(self, images: list[np.ndarray], model: str, device: str) -> Any:
        """Do the job once."""
        if self.job:
            return [self.job(image, model=model, device=device) for image in images]
        background = 0 if images[0].ndim == 2 else None
        options: dict[str, Any] = {"method": self.method, "library": LIBRARY, "background": background}
        return list(zeroc.detect_all(images, self.concept or "", model=model, device=device, **options))


def _from(recipe: str, *shown: str) -> Images:
    return lambda index: (
        read_data_recipe(recipe).showing(list(shown), LIBRARY if shown else []).example(0, index, TEST).image
    )


def _page(marks: int) -> Images:
    """Set the alphabet over and over, in rows of 25."""

    def image(index: int) -> np.ndarray:
        font = ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 64)
        page = Image.new("RGB", (1880, 40 + 90 * (marks // 25)), "white")
        for number, letter in enumerate(islice(cycle(CAPITALS), index, index + marks)):
            ImageDraw.Draw(page).text((30 + 73 * (number % 25), 20 + 90 * (number // 25)), letter, "black", font)
        return np.asarray(page)

    return image


def _construction(index: int) -> np.ndarray:
    """A triangle, among three circles."""
    circles = [stroke for centre in (0, 1, 0.3 + 0.9j) for stroke in ring(centre + 3, 0.8)]
    return (
        Constructions(side=(340, 340))
        .written("", lines(0, 1.5, 0.4 + 1.2j, 0) + circles, np.random.default_rng(index))
        .image
    )


def _ask(question: str, times: int = 1) -> Callable[..., Any]:
    return lambda image, **shared: list(ask_all([image], [question] * times, **shared))


def _staged(size: tuple[int, int]) -> Images:
    """An E on a patterned floor, enlarged to a width and a height."""
    stage = SolidFigures(
        concepts=("Eshape",), poses=(1, 0, 0), textured=1, dull=0, tilt=(10, 45), thickness=(0.06, 0.12)
    )
    return lambda index: np.asarray(Image.fromarray(stage.example(0, index, TEST).image).resize(size))


def _photograph(index: int) -> np.ndarray:
    """Cut scikit-image's cup of coffee a little differently each time, since photo keeps the last eight encodings."""
    return skimage.data.coffee()[index:, index:]


_LETTERS, _QUESTION = (
    _from("letters", "Eshape"),
    "How many metal things are behind the cube that is left of the sphere?",
)
JOBS = {
    "Detect an E, 16 x 16, in a batch": Workload("grid", _LETTERS, 128, "Eshape"),
    "The same, one at a time": Workload(
        "grid", _LETTERS, 32, job=lambda image, **shared: zeroc.detect(image, "Eshape", **shared)
    ),
    "The same, by joint": Workload("grid", _LETTERS, 3, "Eshape", method="joint"),
    "The same, by langevin": Workload("grid", _LETTERS, 3, "Eshape", method="langevin"),
    "Detect two objects of one shape, in a busy grid": Workload("grid", _from("busy"), 32, "Twins", sampled=False),
    "Detect a comb among look-alikes, up to 30 x 30": Workload("grid", _from("look-alikes", "Comb"), 32, "Comb"),
    "Detect a three-level concept, 30 x 30": Workload("grid", _from("nested", "Gallery"), 8, "Gallery"),
    "Acquire a letter with its distractors": Workload("grid", _LETTERS, 32, job=zeroc.acquire),
    "Detect RectE2a as three shapes, 30 x 30": Workload("shapes", _from("nested", "RectE2a"), 8, "RectE2a"),
    "Detect an E in a picture, 160 x 160": Workload("render3d", _from("cluttered3d", "Eshape"), 4, "Eshape"),
    "Detect an E on a textured floor, 192 x 192": Workload("render3d", _staged((192, 192)), 8, "Eshape"),
    "The same, in 12 megapixels": Workload("render3d", _staged((4000, 3000)), 2, "Eshape", sampled=False),
    "Detect an E in a drawing": Workload("sketch", _from("handwritten", "Eshape"), 8, "Eshape"),
    "Classify a drawing among the 26 capitals": Workload(
        "sketch", _from("capitals"), 8, job=partial(zeroc.classify, among=list(CAPITALS.values()))
    ),
    "Detect an E on a page of 500 capitals": Workload("sketch", _page(500), 1, "Eshape", sampled=False),
    "Detect a triangle beside three circles": Workload("diagram", _construction, 8, "Triangle"),
    "Read a scene and answer one question": Workload("clevr", _from("clevr"), 4, job=_ask(_QUESTION)),
    "The same, and 100 more questions": Workload("clevr", _from("clevr"), 4, job=_ask(_QUESTION, 101)),
    "Detect a cup in a photograph": Workload("photo", _photograph, 9, "cup", sampled=False),
    "Find a world's objects and follow a command": Workload(
        "reascan", lambda index: Reascan().example(0, index, TEST).image, 4, job=_ask("walk to the small circle")
    ),
}
#: The size of ARC's training set, in grids.
BUSY = Workload("grid", _from("busy"), 3400, "Eshape")


def _tiled(times: int, filled: bool) -> Images:
    """Lay ``times`` grids of letters side by side; or one, and blank ones."""

    def image(index: int) -> np.ndarray:
        tiles = [_LETTERS(index * times + n) * (filled or n == 0) for n in range(times)]
        return np.hstack([np.pad(tile, 1) for tile in tiles])

    return image


def _stairs(parts: int) -> Workload:
    """A chain of lines, each at a corner with the next, beside some letters."""
    names = [f"step{n}" for n in range(parts)]
    relations = [[one, "perp_edge", other] for one, other in zip(names, names[1:], strict=False)]
    concept = Concept.from_dict({"name": "Stairs", "parts": dict.fromkeys(names, "Line"), "relations": relations})

    def image(index: int) -> np.ndarray:
        rng, grid, corner = np.random.default_rng([0, TEST, index]), np.zeros((84, 84), int), np.array([1, 1])
        for n in range(parts):
            end = corner + np.eye(2, dtype=int)[n % 2] * rng.integers(2, 5)
            grid[corner[0] : end[0] + 1, corner[1] : end[1] + 1], corner = 1, end
        grid[:16, -16:] = Figures(distractors=(2, 2)).example(0, index, TEST).image
        return grid

    return Workload("grid", image, 16, concept)


#: For each thing that grows, its workload at 1, 3 and 10 times the usual.
GROWTH = {
    "Area, with the same objects": [Workload("grid", _tiled(n, False), 64, "Eshape") for n in (1, 3, 10)],
    "Objects and area together": [Workload("grid", _tiled(n, True), 120 // n, "Eshape") for n in (1, 3, 10)],
    "Marks on a page, from 25": [Workload("sketch", _page(25 * n), 1, "Eshape") for n in (1, 3, 10)],
    "Parts of the concept, from 4": [_stairs(4 * n) for n in (1, 3, 10)],
}
