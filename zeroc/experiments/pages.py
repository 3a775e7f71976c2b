"""The trials of whole pages. Each page is read once, for all its concepts. A box is (top, left, bottom, right)."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

import zeroc
from zeroc.concepts.concept import Concept
from zeroc.concepts.library import ConceptLike
from zeroc.core.scene import Scene
from zeroc.data.strokes.pages import Pages
from zeroc.experiments.cases import External, OnFile
from zeroc.experiments.metrics import F1_OF
from zeroc.experiments.plain_shapes import PLAIN_SHAPES, RINGS
from zeroc.experiments.trial import Measures, Setup, Trial, once
from zeroc.experiments.trials import OnCases
from zeroc.match.results import Instance

KINDS = ("Box", "Diamond", "Oval")
#: The kind of a labelled shape that is none of those. To find it is neither right nor wrong.
OTHER = "other"
_IOU = 0.5


def _boxes(listed: Sequence[Any]) -> np.ndarray:
    return np.array(listed, float).reshape(-1, 4)


def box_ious(found: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Return the (found, true) intersections over unions of boxes."""
    low, high = np.maximum(found[:, None, :2], true[:, :2]), np.minimum(found[:, None, 2:], true[:, 2:])
    shared = (high - low).clip(0).prod(2)
    ours, theirs = ((each[:, 2:] - each[:, :2]).prod(1) for each in (found, true))
    return shared / (ours[:, None] + theirs - shared).clip(1e-9)


def tally(fits: np.ndarray, excused: ArrayLike = False) -> np.ndarray:
    """Pair as many of the (found, true) that fit as can be, and return the hits, the false and the missed.

    One that is found and ``excused`` is not false.
    """
    rows, columns = linear_sum_assignment(fits, maximize=True)
    is_hit = np.zeros(len(fits), bool)
    is_hit[rows] = fits[rows, columns]
    return np.array([is_hit.sum(), (~is_hit & ~np.asarray(excused)).sum(), fits.shape[1] - is_hit.sum()])


def score_diagram(truth: dict[str, Any], shapes: dict[str, np.ndarray], ends: np.ndarray) -> Measures:
    """Count the boxes of each kind's ``shapes``, and the (links, 2, 4) boxes of the links' sources and targets."""
    true = _boxes([node["box"] for node in truth["nodes"]])
    kinds = np.array([node["kind"] for node in truth["nodes"]])
    counts = {}
    for kind, found in shapes.items():
        fits = box_ious(found, true) >= _IOU
        counts[kind] = tally(fits[:, kinds == kind], fits[:, kinds == OTHER].any(1))
    sources, targets = (box_ious(ends[:, end], true) >= _IOU for end in (0, 1))
    first, second = np.array(truth["links"], int).reshape(-1, 2).T
    links = tally(sources[:, first] & targets[:, second], (sources | targets)[:, kinds == OTHER].any(1))
    every = {"shapes": np.sum(list(counts.values()), 0), "links": links, **counts}
    return {F1_OF + name: each.tolist() for name, each in every.items()}


def _scene(trial: Trial, setup: Setup, page: Path | np.ndarray) -> Scene:
    return setup.reader(trial.model).scene(page)


def _instances(trial: Trial, setup: Setup, scene: Scene, concept: ConceptLike) -> list[Instance]:
    return zeroc.detect(scene, concept, **setup.options(trial.model, trial.method)).instances


def _listed(data: External, setup: Setup, index: int) -> tuple[Path, dict[str, Any]]:
    """Return a page's file and its labels."""
    assert setup.data is not None
    record = data.records(setup.data)[index]
    return (setup.data / data.file).parent / record["file"], record


def _extent(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the corner and the size of what is drawn on a clean page, each twice over, to suit a box."""
    points = np.argwhere(picture.min(2) < 160)
    return np.tile(points.min(0), 2), np.tile(np.ptp(points, axis=0), 2)


class Diagrams(OnCases):
    """Find a diagram's shapes, each of its kind and at an IoU of 0.5, and its links, from source to target."""

    task: Literal["diagrams"]
    model: str = "sketch"
    data: External | Pages = Pages()
    #: Read the file with this suffix beside each picture. The labels are carried over by the extent of the ink.
    suffix: str = ""

    def page(self, setup: Setup, index: int) -> tuple[Scene, dict[str, Any]]:
        """Read a page, and return it with its ``nodes`` and ``links``."""
        if isinstance(self.data, Pages):
            example = setup.example(self.data, index)
            return _scene(self, setup, example.image), example.notes
        path, truth = _listed(self.data, setup, index)
        scene = _scene(self, setup, path.with_suffix(self.suffix or path.suffix))
        if not self.suffix:
            return scene, truth
        labelled = setup.reader(self.model).scene(path, wanted=()).field.image
        (corner, size), (own_corner, own_size) = _extent(labelled), _extent(scene.field.image)
        nodes = [node | {"box": (node["box"] - corner) * own_size / size + own_corner} for node in truth["nodes"]]
        return scene, truth | {"nodes": nodes}

    def measure(self, setup: Setup, index: int) -> Measures:
        scene, truth = self.page(setup, index)
        find = partial(_instances, self, setup, scene)
        shapes = {kind: _boxes([each.box for each in find(kind)]) for kind in KINDS}
        ends = _boxes([link.parts[end].box for link in find("Link") for end in ("source", "target")])
        return score_diagram(truth, shapes, ends.reshape(-1, 2, 4))


class Symbols(OnFile):
    """Acquire each symbol from its one picture. A hit is an instance whose centre lies in a labelled box."""

    task: Literal["symbols"]
    model: str = "sketch"
    #: The folder under ``--data`` that has a picture for each symbol, named after it.
    legend: str

    def concepts(self, setup: Setup) -> dict[str, Concept]:
        """Acquire the legend."""
        assert setup.data is not None
        pictures = sorted((setup.data / self.legend).glob("*.png"))
        options = setup.options(self.model)
        return {path.stem: zeroc.acquire(path, name=path.stem.title(), **options).concept for path in pictures}

    def measure(self, setup: Setup, index: int) -> Measures:
        path, truth = _listed(self.data, setup, index)
        scene, counts = _scene(self, setup, path), {}
        for kind, concept in once(self, setup, None, partial(self.concepts, setup)).items():
            found = _boxes([each.box for each in _instances(self, setup, scene, concept)])
            true = _boxes([each["box"] for each in truth["symbols"] if each["kind"] == kind])
            centres = (found[:, None, :2] + found[:, None, 2:]) / 2
            counts[kind] = tally(((true[:, :2] <= centres) & (centres <= true[:, 2:])).all(2))
        every = {"symbols": np.sum(list(counts.values()), 0), **counts}
        return {F1_OF + name: each.tolist() for name, each in every.items()}


class PlainShapes(Trial):
    """Each of the plain figures in turn, by each pen. It is right if every concept has just its instances."""

    task: Literal["plain-shapes"]
    model: str = "sketch"
    pens: tuple[int, ...] = (3, 2, 5)

    def count(self, setup: Setup) -> int:
        return min(self.n, len(self.pens) * len(PLAIN_SHAPES))

    def measure(self, setup: Setup, index: int) -> Measures:
        pen, number = divmod(index, len(PLAIN_SHAPES))
        shape = list(PLAIN_SHAPES.values())[number]
        scene = _scene(self, setup, shape.picture(self.pens[pen]))
        concepts = {name: Concept.from_dict(RINGS[name]) if name in RINGS else name for name in shape.counts}
        found = {name: len(_instances(self, setup, scene, concept)) for name, concept in concepts.items()}
        return {"accuracy": float(found == shape.counts)}
