"""Trials: each kind measures one job, an example at a time."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import networkx as nx
import numpy as np
from pydantic import PositiveInt

from zeroc import api
from zeroc.data import layout
from zeroc.data.figures import Figures
from zeroc.data.recipes import DataRecipe, showing
from zeroc.errors import InputError, UsageError
from zeroc.evaluation.baselines import trivial_masks
from zeroc.evaluation.cases import Case, External
from zeroc.evaluation.metrics import count_instances, iou
from zeroc.graphs.api import load_concept
from zeroc.graphs.compare import difference
from zeroc.graphs.concept import Concept
from zeroc.settings import IntSpan, Settings

Measures = dict[str, float]
#: Experiments draw from a stream of their own, apart from training's, validation's and that of ``zeroc data``.
TEST = 3


@dataclass(frozen=True)
class Bench:
    """What a trial needs from the run that it is in."""

    seed: int
    device: str
    library: list[str]
    data: Path | None
    #: The folders of the models that the experiment trained, by name.
    trained: dict[str, Path]

    def options(self, model: str, method: str = "assign") -> dict[str, Any]:
        """Return the arguments that every job takes."""
        return {
            "model": self.trained.get(model, model),
            "method": method,
            "library": self.library,
            "seed": self.seed,
            "device": self.device,
        }

    def rng(self, index: int) -> np.random.Generator:
        """Return the randomness of one example."""
        return np.random.default_rng([self.seed, TEST, index])


class Trial(Settings):
    """One row group of a table."""

    label: str
    model: str = "grid"
    method: Literal["assign", "joint"] = "assign"
    n: PositiveInt = 200
    #: The paper's figure for a measure, shown beside ours.
    published: dict[str, float] = {}

    @property
    def credit(self) -> str:
        """Whose data it uses."""
        return "ours"

    def count(self, bench: Bench) -> int:
        """Return how many examples it runs: none, if it lacks its data."""
        return self.n

    @abstractmethod
    def measure(self, bench: Bench, index: int) -> Measures:
        """Run one example."""


class OnCases(Trial):
    """A trial whose examples come from a data recipe or from others' files."""

    data: External | DataRecipe

    @property
    def credit(self) -> str:
        return self.data.by if isinstance(self.data, External) else "ours"

    def count(self, bench: Bench) -> int:
        if isinstance(self.data, External):
            return min(self.n, self.data.count(bench.data)) if bench.data else 0
        return self.n

    def case(self, bench: Bench, index: int) -> Case:
        """Read or generate one case."""
        if isinstance(self.data, External):
            assert bench.data is not None
            return self.data.case(bench.data, index)
        return Case.of(showing(self.data, [], bench.library).example(bench.seed, index, TEST))


class Classify(OnCases):
    """Accuracy among named concepts, or among the graphs acquired from one flat demonstration of each."""

    task: Literal["classify"]
    among: tuple[str, ...]
    acquired: bool = False

    def measure(self, bench: Bench, index: int) -> Measures:
        case, rng = self.case(bench, index), bench.rng(index)
        among: list[Any] = list(self.among)
        if self.acquired:
            shown = [Figures(library=tuple(bench.library)).show(name, rng) for name in self.among]
            among = [
                api.acquire(each.image, name=str(each.concept), background=0, **bench.options("grid")).concept
                for each in shown
            ]
        result = api.classify(case.image, among, background=case.background, **bench.options(self.model, self.method))
        return {"accuracy": float(result.label == case.concept)}


class Detect(OnCases):
    """The paper's protocol: the best guess against the one true mask."""

    task: Literal["detect"]
    baselines: bool = False

    def measure(self, bench: Bench, index: int) -> Measures:
        case = self.case(bench, index)
        if case.mask is None:
            raise UsageError(f"{self.label}: a detect trial needs a mask in every case")
        result = api.detect(
            case.image, case.concept, best=True, background=case.background, **bench.options(self.model, self.method)
        )
        overlap = iou(result.instances[0].mask, case.mask)
        rules = trivial_masks(case.image, case.background) if self.baselines else {}
        exact = {"exact masks": float(overlap == 1)} if case.image.ndim == 2 else {}
        return {"IoU": overlap, **exact, "present": float(result.present)} | {
            f"IoU of {name}": iou(mask, case.mask) for name, mask in rules.items()
        }


class Instances(OnCases):
    """F1 over exact instances. Where the data lists none, the ``exact`` model's are the truth."""

    task: Literal["instances"]

    def measure(self, bench: Bench, index: int) -> Measures:
        case = self.case(bench, index)

        def found(model: str, method: str) -> list[np.ndarray]:
            result = api.detect(case.image, case.concept, background=case.background, **bench.options(model, method))
            return [instance.pixels for instance in result.instances]

        return count_instances(
            found(self.model, self.method), found("exact", "assign") if case.instances is None else case.instances
        )


class Acquire(OnCases):
    """Graphs over given relations, against the file named ``truth`` plus the case's concept."""

    task: Literal["acquire"]
    relations: tuple[str, ...] = ("parallel", "perp_mid", "perp_edge")
    truth: str = "Paper"

    def measure(self, bench: Bench, index: int) -> Measures:
        case = self.case(bench, index)
        true = load_concept(self.truth + case.concept, library=bench.library)
        try:
            found = api.acquire(
                case.image,
                relations=self.relations,
                background=case.background,
                **bench.options(self.model, self.method),
            ).concept
        except InputError:
            found = Concept("nothing", {})
        distance = difference(found, true).distance
        return {"isomorphic": float(distance == 0), "edit distance": distance}


def distinct_figures(rng: np.random.Generator, count: int, lines: tuple[int, int]) -> list[np.ndarray]:
    """Draw random figures, no two of which have the same relations between their lines."""
    figures: dict[str, np.ndarray] = {}
    for _ in range(200 * count):
        figure = layout.random_figure(rng, int(rng.integers(max(1, lines[0]), lines[1] + 1)))
        graph = nx.Graph()
        graph.add_nodes_from((f"line{n}" for n in range(len(figure))), label="Line")
        for number, (first, word, second) in enumerate(layout.signature(figure, "").relations):
            graph.add_node(number, label=str(word))
            graph.add_edge(first, number, role="first" if word.name == "ends_on" else "any")
            graph.add_edge(second, number, role="any")
        figures.setdefault(nx.weisfeiler_lehman_graph_hash(graph, "role", "label", 6), figure)
        if len(figures) == count:
            return list(figures.values())
    raise UsageError(f"there are not {count} different figures of {lines[0]} to {lines[1]} lines")


class OneShot(Trial):
    """Acquire a random figure from one example; then find it, stretched and turned, among other such figures."""

    task: Literal["one-shot"]
    lines: IntSpan = (3, 7)
    scene: Figures = Figures(side=(30, 30), size=(5, 13), colours=9, distractors=(3, 5), absent=0.2)

    def measure(self, bench: Bench, index: int) -> Measures:
        rng, scene, options = bench.rng(index), self.scene, bench.options(self.model, self.method)
        figures = distinct_figures(
            rng, 1 + int(rng.integers(max(1, scene.distractors[0]), scene.distractors[1] + 1)), self.lines
        )
        drawings = [lambda figure=figure: scene.posed(rng, figure) for figure in figures]
        names = tuple(layout.signature(figures[0], "").parts)
        concept = api.acquire(scene.compose(rng, "", names, drawings[:1]).image, **options).concept
        present = rng.random() >= scene.absent
        test = scene.compose(rng, "", names if present else (), drawings[not present :])
        found = [instance.pixels for instance in api.detect(test.image, concept, **options).instances]
        return count_instances(found, [] if test.mask is None else [np.argwhere(test.mask)])
