"""The trials of detect, classify and acquire. Each measures an example at a time."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, get_args

import networkx as nx
import numpy as np
from pydantic import PositiveInt

from zeroc import api
from zeroc.data import layout
from zeroc.data.figures import Figures
from zeroc.data.recipes import DataRecipe, showing
from zeroc.errors import InputError, UsageError
from zeroc.evaluation.ablations import Ablation, search_without
from zeroc.evaluation.baselines import Rule, commonest_label, guessed_graph, guessed_mask
from zeroc.evaluation.bench import Bench, Measures, Trial
from zeroc.evaluation.cases import Case, External
from zeroc.evaluation.metrics import BY_CLASS, count_instances, iou
from zeroc.evaluation.thinning import thinned
from zeroc.graphs.api import load_concept
from zeroc.graphs.compare import difference
from zeroc.graphs.concept import Concept
from zeroc.inference.context import Context
from zeroc.inference.detection import Search, compete
from zeroc.settings import IntSpan


class OnCases(Trial):
    """A trial whose examples come from a data recipe or from others' files."""

    data: External | DataRecipe
    #: A rule that answers in the model's place, or a part of inference to leave out.
    rule: Rule | None = None
    without: Ablation | None = None

    @property
    def credit(self) -> str:
        return self.data.by if isinstance(self.data, External) else "ours"

    def count(self, bench: Bench) -> int:
        if isinstance(self.data, External):
            return min(self.n, self.data.count(bench.data)) if bench.data else 0
        return 0 if self.data.lacks() else self.n

    @property
    def needs(self) -> str:
        return "--data" if isinstance(self.data, External) else self.data.lacks()

    def case(self, bench: Bench, index: int) -> Case:
        """Read or generate one case."""
        if isinstance(self.data, External):
            assert bench.data is not None
            return self.data.case(bench.data, index)
        return Case.of(bench.example(showing(self.data, [], bench.library), index))

    def labels(self, bench: Bench) -> list[str]:
        """Return the concept of every case, which Statistics may know."""
        return _labels(self.model_dump_json(include={"data", "n"}), bench.seed, bench.data, tuple(bench.library))

    def searches(self, bench: Bench, case: Case, concepts: Sequence[Any]) -> list[Search]:
        """Look for each concept in one case."""
        context = Context(background=case.background, **bench.options(self.model, self.method))
        image = api.only(context.framed([case.image]))
        scene = context.model.scenes([image], context.seed)[0] if self.method == "assign" else None
        return [search_without(self.without, context, image, scene, context.resolver.plan(each)) for each in concepts]


@lru_cache(maxsize=8)
def _labels(trial: str, seed: int, data: Path | None, library: tuple[str, ...]) -> list[str]:
    cases, bench = Detect(label="", task="detect", **json.loads(trial)), Bench(seed, "cpu", list(library), data, {})
    return [cases.case(bench, index).concept for index in range(cases.count(bench))]


class Classify(OnCases):
    """Accuracy among named concepts, or among the graphs acquired from one flat demonstration of each."""

    task: Literal["classify"]
    among: tuple[str, ...]
    acquired: bool = False
    #: Whether each class counts alike, however many cases it has.
    balanced: bool = False
    #: Thin a drawing and scale it to this many cells, for a model that reads grids.
    thinned: PositiveInt | None = None

    def measure(self, bench: Bench, index: int) -> Measures:
        case, rng = self.case(bench, index), bench.rng(index)
        among: list[Any] = list(self.among)
        if self.acquired:
            shown = [Figures(library=tuple(bench.library)).show(name, rng) for name in self.among]
            among = [
                api.acquire(each.image, name=str(each.concept), background=0, **bench.options("grid")).concept
                for each in shown
            ]
        if self.rule:
            label = commonest_label(self.labels(bench))
        else:
            seen = replace(case, image=thinned(case.image, self.thinned), background=0) if self.thinned else case
            searches = self.searches(bench, seen, among)
            label = searches[compete(searches).argmin()].plan.name
        return {f"{BY_CLASS}{case.concept}" if self.balanced else "accuracy": float(label == case.concept)}


class Detect(OnCases):
    """The paper's protocol: the best guess against the one true mask."""

    task: Literal["detect"]
    #: Whether to add the IoU of two trivial rules.
    baselines: bool = False
    #: Whether to add how often the best guess counts as present.
    presence: bool = True
    #: Whether to skip grids in which the ``exact`` model finds a second instance, since either would be right.
    sole: bool = False

    def measure(self, bench: Bench, index: int) -> Measures:
        case, rng = self.case(bench, index), bench.rng(index)
        if case.mask is None:
            raise UsageError(f"{self.label}: a detect trial needs a mask in every case")
        if self.sole and len(api.detect(case.image, case.concept, **bench.options("exact")).instances) > 1:
            return {}
        result = None if self.rule else self.searches(bench, case, [case.concept])[0].guess().detection(best=True)
        mask = (
            result.instances[0].mask
            if result
            else guessed_mask(self.rule or "statistics", case.image, case.background, rng)
        )
        measures = {"IoU": iou(mask, case.mask)}
        if case.image.ndim == 2:
            measures["exact masks"] = float(measures["IoU"] == 1)
        if result and self.presence:
            measures["present"] = float(result.present)
        for rule in get_args(Rule)[2:] if self.baselines else ():
            measures[f"IoU of {rule}"] = iou(guessed_mask(rule, case.image, case.background, rng), case.mask)
        return measures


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
        options: dict[str, Any] = bench.options(self.model, self.method) | {"background": case.background}
        if self.rule:
            truths = {name: load_concept(self.truth + name, library=bench.library) for name in set(self.labels(bench))}
            found = guessed_graph([truths[name] for name in self.labels(bench)], bench.rng(index))
        else:
            try:
                found = api.acquire(case.image, relations=self.relations, **options).concept
            except InputError:
                found = Concept("nothing", {})
        distance = difference(found, true, seconds=1).distance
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
