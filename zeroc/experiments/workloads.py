"""What the benchmark times: each case's images, and the job that is run on them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import skimage
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

import zeroc
from zeroc.concepts.concept import Concept
from zeroc.core.examples import Generator
from zeroc.core.files import EXPERIMENTS
from zeroc.data.reascan.worlds import Reascan
from zeroc.data.solids.figures import SolidFigures
from zeroc.data.space.meshes import Meshes
from zeroc.data.strokes.constructions import Constructions
from zeroc.data.strokes.doodles import lines, ring
from zeroc.data.strokes.glyphs import CAPITALS
from zeroc.experiments import timing
from zeroc.experiments.trial import TEST
from zeroc.io.recipes import read_data_recipe

LIBRARY = [str(EXPERIMENTS / "concepts")]
Images = Callable[[int], np.ndarray]


@dataclass(frozen=True)
class Workload:
    """A job on ``count`` images. By default it detects a ``concept``; any other has its own ``options``."""

    model: str
    images: Images
    count: int
    concept: str | dict[str, Any] | None = None
    job: Callable[..., list[Any]] = timing.in_a_batch
    #: Makes the job's keywords, which are plain data.
    options: Callable[[], dict[str, Any]] = dict
    method: str = "assign"
    #: Whether chains could look for its concept.
    sampled: bool = True
    #: Whether its job reads the image with its model, and needs no more of that than ``exact`` has on grids.
    reads: bool = True
    #: Smaller images of the same kind to warm up on, if its own take long.
    warm_up: Images | None = None

    def sample(self, most: int | None) -> list[np.ndarray]:
        """Make its images, or at ``most`` so many."""
        return [self.images(index) for index in range(min(self.count, most or self.count))]

    def case(self, images: list[np.ndarray], model: object, device: str) -> timing.Case:
        """Spell the job out as plain data."""
        options = {"model": model, "device": device, **self.options()}
        if self.concept:
            options |= {"concept": self.concept, "method": self.method, "library": LIBRARY}
            options["background"] = 0 if images[0].ndim == 2 else None
        return self.job.__name__, images, options

    def run(self, images: list[np.ndarray], model: str, device: str) -> list[Any]:
        """Do the job once."""
        return self.job(images, **self.case(images, model, device)[2])


def generated(recipe: str, *shown: str, **changes: object) -> Images:
    """Take the test examples of a data recipe, with some of its keys changed."""

    @cache
    def generator() -> Generator:
        return read_data_recipe(recipe).showing(list(shown), LIBRARY if shown else []).model_copy(update=changes)

    return cache(lambda index: generator().example(0, index, TEST).image)


def page(marks: int) -> Images:
    """Set the alphabet over and over, in rows of 25."""

    def image(index: int) -> np.ndarray:
        font = ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 64)
        page = Image.new("RGB", (1880, 40 + 90 * (marks // 25)), "white")
        for number, letter in enumerate(islice(cycle(CAPITALS), index, index + marks)):
            ImageDraw.Draw(page).text((30 + 73 * (number % 25), 20 + 90 * (number // 25)), letter, "black", font)
        return np.asarray(page)

    return image


def flowchart(shapes: int, concept: str, count: int) -> Workload:
    """Search ruled pages of labelled shapes, which arrows join."""
    pages = generated("pages", shapes=(shapes, shapes), unit=(60, 60), pen=(2, 2), by_hand=0, photographed=0)
    return Workload("sketch", pages, count, concept, sampled=False)


def construction(index: int) -> np.ndarray:
    """A triangle, among three circles."""
    circles = [stroke for centre in (0, 1, 0.3 + 0.9j) for stroke in ring(centre + 3, 0.8)]
    triangle = lines(0, 1.5, 0.4 + 1.2j, 0)
    return Constructions(side=(340, 340)).written("", triangle + circles, np.random.default_rng(index)).image


def crossing(count: int) -> Images:
    """Rule lines at random from one side of a page to the other: every second one across it, and the rest down."""

    def image(index: int) -> np.ndarray:
        page = Image.new("RGB", (800, 800), "white")
        for number, (start, stop) in enumerate(np.random.default_rng(index).uniform(24, 776, (count, 2))):
            ends = (24, start, 776, stop) if number % 2 else (start, 24, stop, 776)
            ImageDraw.Draw(page).line(ends, "black", 2)
        return np.asarray(page)

    return image


def calling(model: str, images: Images, count: int, function: str, **options: Any) -> Workload:
    """Call a public function on each image."""
    return Workload(model, images, count, job=timing.one_by_one, options=partial(dict, function=function, **options))


def asking(model: str, images: Images, question: str, times: int = 1, count: int = 4, **options: Any) -> Workload:
    """Read each image, and answer a question some times over."""
    keywords = {"questions": [question] * times, **options}
    return Workload(model, images, count, job=timing.questioned, options=keywords.copy)


def noise(index: int) -> np.ndarray:
    """A grid of two colours at random; and every second one of ten."""
    return np.random.default_rng(index).integers(10 if index % 2 else 2, size=(128, 128))


def staged(size: tuple[int, int]) -> Images:
    """An E on a patterned floor, enlarged to a width and a height."""
    stage = SolidFigures(
        concepts=("Eshape",), poses=(1, 0, 0), textured=1, dull=0, tilt=(10, 45), thickness=(0.06, 0.12)
    )
    return lambda index: np.asarray(Image.fromarray(stage.example(0, index, TEST).image).resize(size))


def photograph(concept: str | dict[str, Any]) -> Workload:
    """Search scikit-image's cup of coffee."""
    return Workload("photo", lambda _: skimage.data.coffee(), 1, concept, job=timing.unseen, sampled=False)


@cache
def _grids(recipe: str, count: int, *shown: str) -> list[np.ndarray]:
    return list(map(generated(recipe, *shown), range(count)))


def telling(count: int) -> Workload:
    """Acquire what tells some grids with an E from as many with an F. The job's own image is not read."""

    def options() -> dict[str, Any]:
        shown, others = (_grids("letters", count, name) for name in ("Eshape", "Fshape"))
        return {"function": "acquire", "examples": shown, "negatives": others}

    return Workload("grid", generated("letters"), 1, job=timing.on_a_set, options=options)


def marking(count: int) -> Workload:
    """Acquire the rule that picks out the largest objects of some busy grids."""

    def options() -> dict[str, Any]:
        grids = _grids("busy", count)
        largest = Concept.from_dict({"parts": {"it": ["object", "largest"]}})
        found = [zeroc.detect(grid, largest, model="exact", background=0) for grid in grids]
        marks = [[instance.pixels for instance in result.instances] for result in found]
        return {"function": "acquire", "examples": grids, "marks": marks, "background": 0}

    return Workload("grid", generated("busy"), 1, job=timing.on_a_set, options=options)


def mining(count: int) -> Workload:
    """Mine some busy grids."""

    def options() -> dict[str, Any]:
        return {"function": "mine", "examples": _grids("busy", count), "background": 0}

    return Workload("grid", generated("busy"), 1, job=timing.on_a_set, options=options)


def sampling(chains: int) -> Workload:
    """Compose an L's energy, and run some chains on it."""
    options = {"concept": "Lshape", "chains": chains}
    return Workload(
        "contrastive", generated("letters", "Lshape"), 2, job=timing.sampled, options=options.copy, reads=False
    )


def supplied(count: int) -> Workload:
    """Find one kind of box inside another, among some that a detector might have given."""
    stacked = {"parts": {"top": "cup", "bottom": "table"}, "relations": [["top", "inside", "bottom"]]}
    parts = []
    for number in range(count // 2):
        top, left = 40 * (number // 15), 40 * (number % 15)
        parts.append({"kind": "table", "box": (top, left, top + 35, left + 35)})
        parts.append({"kind": "cup", "box": (top + 10, left + 10, top + 20, left + 20)})
    options = {"parts": parts, "concept": stacked}
    blank = np.zeros((400, 600), int)
    return Workload("exact", lambda _: blank, 4, job=timing.among_boxes, options=options.copy, reads=False)


def ladder(rungs: int) -> Workload:
    """Find the shipped ladder, whose rungs are one counted part. That of ``LIBRARY`` has just three."""
    grid = np.zeros((2 * rungs + 5, 10), int)
    grid[1:-1, [1, 8]] = grid[3:-3:2, 1:9] = 1
    return Workload("grid", lambda _: grid, 16, zeroc.load_concept("Ladder").to_dict(), sampled=False)


LETTERS = generated("letters", "Eshape")
_CROSSING = "How many lines cross a line?"
QUESTION = "How many metal things are behind a cube that is left of a sphere?"


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory()


@cache
def solid_file(suffix: str, concept: str, size: int = 0, copies: int = 1, index: int = 0) -> str:
    """Save a generated solid, or some ``copies`` of it in a block.

    A mesh is cut until it has ``size`` triangles, a cloud has that many points, and voxels are about that many.
    """
    import trimesh

    voxels = {"form": "voxels", "voxels": round(size ** (1 / 3))} if suffix == ".npy" else {}
    example = Meshes.model_validate({"concepts": [concept], **voxels}).example(0, index, TEST)
    path = Path(_folder().name, f"{concept}-{size}-{copies}-{index}{suffix}")
    if voxels:
        np.save(path, example.image)
        return str(path)
    places = 1.1 * np.ptp(example.image, axis=0) * np.array(list(np.ndindex(3, 2, 2))[:copies])
    pieces = [trimesh.Trimesh(example.image + place, example.faces, process=False) for place in places]
    mesh: Any = trimesh.util.concatenate(pieces)
    if suffix == ".ply":
        mesh = trimesh.PointCloud(trimesh.sample.sample_surface(mesh, size, seed=0)[0])
    else:
        while len(mesh.faces) < size:
            mesh = mesh.subdivide(np.arange(min(len(mesh.faces), -((len(mesh.faces) - size) // 3))))
    mesh.export(path)
    return str(path)


def solid(suffix: str, concept: str, size: int = 0, copies: int = 1) -> Workload:
    """Read one solid from its file, and detect its concept."""

    def options() -> dict[str, Any]:
        return {"files": [solid_file(suffix, concept, size, copies)], "concept": concept}

    return Workload("space", lambda _: np.zeros(0), 1, job=timing.in_files, options=options, reads=False)


_DRAWN = Workload("sketch", generated("handwritten", "Eshape", untidy=(0.2, 0.7), hooks=0), 8, "Eshape")
_STAGED = Workload("render3d", staged((192, 192)), 4, "Eshape")
#: A label with no verb is that of a detection. A model's first job is also that of its first detection.
JOBS = {
    "A grid letter, in a batch": Workload("grid", LETTERS, 128, "Eshape"),
    "A grid letter, alone": calling("grid", LETTERS, 32, "detect", concept="Eshape"),
    "A grid letter, by langevin": Workload("grid", LETTERS, 4, "Eshape", method="langevin"),
    "A grid letter, by joint": Workload("grid", LETTERS, 3, "Eshape", method="joint"),
    f'"{_CROSSING}", in 128 x 128 noise': asking("grid", noise, _CROSSING, count=2, background=0),
    "Two objects of one shape, in a busy grid": Workload("grid", generated("busy"), 32, "Twins", sampled=False),
    "A comb among look-alikes, up to 30 x 30": Workload("grid", generated("look-alikes", "Comb"), 32, "Comb"),
    "A three-level concept, 30 x 30": Workload("grid", generated("nested", "Gallery"), 8, "Gallery"),
    "A ladder of 4 counted rungs": ladder(4),
    "Acquire a letter with its distractors": calling("grid", LETTERS, 16, "acquire"),
    "Acquire a concept from 5 examples and 5 counter-examples": telling(5),
    "Acquire a rule from 3 marked grids": marking(3),
    "Mine 30 busy grids": mining(30),
    "An L": Workload("contrastive", generated("letters", "Lshape"), 8, "Lshape"),
    "Compose an L, and run 32 chains": sampling(32),
    "RectE2a as three shapes, 30 x 30": Workload("shapes", generated("nested", "RectE2a"), 8, "RectE2a"),
    "A pair among 20 supplied boxes": supplied(20),
    "An E in a drawing": _DRAWN,
    "Classify a drawing among the 26 capitals": calling(
        "sketch", generated("capitals"), 4, "classify", among=list(CAPITALS.values())
    ),
    "An E on a page of 100 capitals": Workload("sketch", page(100), 1, "Eshape", sampled=False, warm_up=page(25)),
    "A flowchart of 10 shapes: its rectangles": flowchart(10, "Rect", 2),
    "A flowchart of 10 shapes: its links": flowchart(10, "Link", 2),
    "A triangle among forty crossing lines": Workload(
        "sketch", crossing(40), 1, "Triangle", sampled=False, warm_up=crossing(12)
    ),
    "A triangle beside three circles": Workload("diagram", construction, 4, "Triangle"),
    "An E in a picture, 160 x 160": Workload("render3d", generated("cluttered3d", "Eshape"), 4, "Eshape"),
    "An E on a textured floor, 192 x 192": _STAGED,
    "An E on that floor, in 12 megapixels": Workload("render3d", staged((4000, 3000)), 1, "Eshape", sampled=False),
    "Read a tabletop, and answer one question": asking("clevr", generated("clevr"), QUESTION),
    "Read a tabletop, and answer 101 questions": asking("clevr", generated("clevr"), QUESTION, 101, count=1),
    "Find a world's objects, and answer one question": asking(
        "reascan", lambda index: Reascan().example(0, index, TEST).image, "How many small circles are there?"
    ),
    "A cup in a photograph": photograph("cup"),
    "A cube in a mesh": solid(".obj", "Cube"),
    "A cube in 56 x 56 x 56 voxels": solid(".npy", "Cube", 56**3),
    "A chair in a cloud of 8,000 points": solid(".ply", "Chair", 8000),
}
#: The jobs that are mostly chains, with enough of them to fill a GPU.
CHAINS = {
    "Grid letters, by langevin": Workload("grid", LETTERS, 128, "Eshape", method="langevin"),
    "Drawings, by langevin": replace(_DRAWN, method="langevin"),
    "3D pictures, by langevin": replace(_STAGED, count=8, method="langevin"),
    "Compose an L, and run 1,024 chains": sampling(1024),
}
