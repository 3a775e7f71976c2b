"""What the benchmark times: each case's images, and the job that is run on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import skimage
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

import zeroc
from zeroc.api.questions import ask_all
from zeroc.concepts.concept import Concept
from zeroc.core.files import EXPERIMENTS
from zeroc.data.reascan.worlds import Reascan
from zeroc.data.solids.figures import SolidFigures
from zeroc.data.strokes.constructions import Constructions
from zeroc.data.strokes.doodles import lines, ring
from zeroc.data.strokes.glyphs import CAPITALS
from zeroc.experiments.trial import TEST
from zeroc.io.recipes import read_data_recipe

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
    #: Whether its job reads the image with its model, and needs no more of that than ``exact`` has on grids.
    reads: bool = True

    def run(self, images: list[np.ndarray], model: str, device: str) -> Any:
        """Do the job once."""
        if self.job:
            return [self.job(image, model=model, device=device) for image in images]
        background = 0 if images[0].ndim == 2 else None
        options: dict[str, Any] = {"method": self.method, "library": LIBRARY, "background": background}
        return list(zeroc.detect_all(images, self.concept or "", model=model, device=device, **options))


def generated(recipe: str, *shown: str) -> Images:
    return lambda index: (
        read_data_recipe(recipe).showing(list(shown), LIBRARY if shown else []).example(0, index, TEST).image
    )


def page(marks: int) -> Images:
    """Set the alphabet over and over, in rows of 25."""

    def image(index: int) -> np.ndarray:
        font = ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 64)
        page = Image.new("RGB", (1880, 40 + 90 * (marks // 25)), "white")
        for number, letter in enumerate(islice(cycle(CAPITALS), index, index + marks)):
            ImageDraw.Draw(page).text((30 + 73 * (number % 25), 20 + 90 * (number // 25)), letter, "black", font)
        return np.asarray(page)

    return image


def construction(index: int) -> np.ndarray:
    """A triangle, among three circles."""
    circles = [stroke for centre in (0, 1, 0.3 + 0.9j) for stroke in ring(centre + 3, 0.8)]
    return (
        Constructions(side=(340, 340))
        .written("", lines(0, 1.5, 0.4 + 1.2j, 0) + circles, np.random.default_rng(index))
        .image
    )


def asking(question: str, times: int = 1) -> Callable[..., Any]:
    return lambda image, **shared: list(ask_all([image], [question] * times, **shared))


def staged(size: tuple[int, int]) -> Images:
    """An E on a patterned floor, enlarged to a width and a height."""
    stage = SolidFigures(
        concepts=("Eshape",), poses=(1, 0, 0), textured=1, dull=0, tilt=(10, 45), thickness=(0.06, 0.12)
    )
    return lambda index: np.asarray(Image.fromarray(stage.example(0, index, TEST).image).resize(size))


def photograph(index: int) -> np.ndarray:
    """Cut scikit-image's cup of coffee a little differently each time, since photo keeps the last eight encodings."""
    return skimage.data.coffee()[index:, index:]


@cache
def _grids(recipe: str, count: int, *shown: str) -> list[np.ndarray]:
    return [generated(recipe, *shown)(index) for index in range(count)]


def telling(count: int) -> Workload:
    """Acquire what tells some grids with an E from as many with an F. The job's own image is not read."""

    def job(_: np.ndarray, **shared: Any) -> Any:
        shown, others = (_grids("letters", count, name) for name in ("Eshape", "Fshape"))
        return zeroc.acquire(shown, negatives=others, **shared)

    return Workload("grid", generated("letters"), 1, job=job)


def marking(count: int) -> Workload:
    """Acquire the rule that picks out the largest objects of some busy grids."""

    @cache
    def marks() -> list[list[np.ndarray]]:
        largest = Concept.from_dict({"parts": {"it": ["object", "largest"]}})
        found = zeroc.detect_all(_grids("busy", count), largest, model="exact", background=0)
        return [[each.pixels for each in getattr(result, "instances", ())] for result in found]

    def job(_: np.ndarray, **shared: Any) -> Any:
        return zeroc.acquire(_grids("busy", count), marks=marks(), background=0, **shared)

    return Workload("grid", generated("busy"), 1, job=job)


def mining(count: int) -> Workload:
    """Mine some busy grids."""
    return Workload(
        "grid", generated("busy"), 1, job=lambda _, **shared: zeroc.mine(_grids("busy", count), background=0, **shared)
    )


def sampling(chains: int) -> Workload:
    """Compose an L's energy, and run some chains on it."""

    def job(image: np.ndarray, **shared: Any) -> Any:
        return zeroc.compose("Lshape", image, **shared).sample(chains=chains)

    return Workload("contrastive", generated("letters", "Lshape"), 2, job=job, reads=False)


def supplied(count: int) -> Workload:
    """Find one kind of box inside another, among some that a detector might have given."""
    stacked = {"parts": {"top": "cup", "bottom": "table"}, "relations": [["top", "inside", "bottom"]]}

    def job(image: np.ndarray, **_: Any) -> Any:
        corners = [(40 * (n // 15), 40 * (n % 15)) for n in range(count // 2)]
        sizes = (("table", 0, 35), ("cup", 10, 20))
        parts = [{"kind": kind, "box": (y + a, x + a, y + b, x + b)} for y, x in corners for kind, a, b in sizes]
        return zeroc.detect(zeroc.Scene.from_parts(parts, image.shape), Concept.from_dict(stacked))

    return Workload("exact", lambda _: np.zeros((400, 600), int), 4, job=job, reads=False)


def ladder(rungs: int) -> Workload:
    """Find the shipped ladder, whose rungs are one counted part. That of ``LIBRARY`` has just three."""
    grid = np.zeros((2 * rungs + 5, 10), int)
    grid[1:-1, [1, 8]] = grid[3:-3:2, 1:9] = 1
    return Workload("grid", lambda _: grid, 16, zeroc.load_concept("Ladder"), sampled=False)


LETTERS, QUESTION = (
    generated("letters", "Eshape"),
    "How many metal things are behind the cube that is left of the sphere?",
)
JOBS = {
    "Detect an E, 16 x 16, in a batch": Workload("grid", LETTERS, 128, "Eshape"),
    "The same, one at a time": Workload(
        "grid", LETTERS, 32, job=lambda image, **shared: zeroc.detect(image, "Eshape", **shared)
    ),
    "The same, by joint": Workload("grid", LETTERS, 3, "Eshape", method="joint"),
    "The same, by langevin": Workload("grid", LETTERS, 3, "Eshape", method="langevin"),
    "Detect two objects of one shape, in a busy grid": Workload("grid", generated("busy"), 32, "Twins", sampled=False),
    "Detect a comb among look-alikes, up to 30 x 30": Workload("grid", generated("look-alikes", "Comb"), 32, "Comb"),
    "Detect a three-level concept, 30 x 30": Workload("grid", generated("nested", "Gallery"), 8, "Gallery"),
    "Acquire a letter with its distractors": Workload("grid", LETTERS, 32, job=zeroc.acquire),
    "Acquire a concept from 5 examples and 5 counter-examples": telling(5),
    "Acquire a rule from 3 marked grids": marking(3),
    "Mine 30 busy grids": mining(30),
    "Detect a ladder of 4 counted rungs": ladder(4),
    "Compose an L, and run 32 chains": sampling(32),
    "Detect an L": Workload("contrastive", generated("letters", "Lshape"), 8, "Lshape"),
    "Detect a pair among 20 supplied boxes": supplied(20),
    "Detect RectE2a as three shapes, 30 x 30": Workload("shapes", generated("nested", "RectE2a"), 8, "RectE2a"),
    "Detect an E in a picture, 160 x 160": Workload("render3d", generated("cluttered3d", "Eshape"), 4, "Eshape"),
    "Detect an E on a textured floor, 192 x 192": Workload("render3d", staged((192, 192)), 8, "Eshape"),
    "The same, in 12 megapixels": Workload("render3d", staged((4000, 3000)), 2, "Eshape", sampled=False),
    "Detect an E in a drawing": Workload("sketch", generated("handwritten", "Eshape"), 8, "Eshape"),
    "Classify a drawing among the 26 capitals": Workload(
        "sketch", generated("capitals"), 8, job=partial(zeroc.classify, among=list(CAPITALS.values()))
    ),
    "Detect an E on a page of 500 capitals": Workload("sketch", page(500), 1, "Eshape", sampled=False),
    "Detect a triangle beside three circles": Workload("diagram", construction, 8, "Triangle"),
    "Read a scene and answer one question": Workload("clevr", generated("clevr"), 4, job=asking(QUESTION)),
    "The same, and 100 more questions": Workload("clevr", generated("clevr"), 4, job=asking(QUESTION, 101)),
    "Detect a cup in a photograph": Workload("photo", photograph, 9, "cup", sampled=False),
    "Find a world's objects and follow a command": Workload(
        "reascan", lambda index: Reascan().example(0, index, TEST).image, 4, job=asking("walk to the small circle")
    ),
}
#: The size of ARC's training set, in grids.
BUSY = Workload("grid", generated("busy"), 3400, "Eshape")
