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

import zeroc
from zeroc.api.concepts import load_concept
from zeroc.concepts.comparison import difference
from zeroc.concepts.concept import Concept
from zeroc.core.errors import InputError, UsageError
from zeroc.core.settings import IntSpan
from zeroc.data.grids.figures import Figures
from zeroc.data.layout import lattice
from zeroc.domains.pictures import shrink
from zeroc.experiments.ablations import Ablation, search_without
from zeroc.experiments.baselines import Rule, commonest_label, guessed_graph, guessed_mask
from zeroc.experiments.cases import Case, External
from zeroc.experiments.demonstrations import acquired_from, generator_for
from zeroc.experiments.hausdorff import nearest, stored_pictures
from zeroc.experiments.metrics import BOUND, BY_CLASS, count_instances, iou
from zeroc.experiments.thinning import thinned
from zeroc.experiments.trial import Measures, Setup, Trial, unreported
from zeroc.io.recipes import DataRecipe
from zeroc.match.detection import Search, classification
from zeroc.match.methods import method_named


class OnCases(Trial):
    """A trial whose examples come from a data recipe or from others' files."""

    data: External | DataRecipe
    #: A rule that answers in the model's place, or a part of inference to leave out.
    rule: Rule | None = None
    without: Ablation | None = None

    @property
    def credit(self) -> str:
        return self.data.by if isinstance(self.data, External) else "ours"

    def count(self, setup: Setup) -> int:
        if isinstance(self.data, External):
            return min(self.n, self.data.count(setup.data)) if setup.data else 0
        return 0 if self.data.lacks() else self.n

    @property
    def needs(self) -> str:
        return "--data" if isinstance(self.data, External) else self.data.lacks()

    def case(self, setup: Setup, index: int) -> Case:
        """Read or generate one case."""
        if isinstance(self.data, External):
            assert setup.data is not None
            return self.data.case(setup.data, index)
        return Case.of(setup.example(self.data.showing([], setup.library), index))

    def labels(self, setup: Setup) -> list[str]:
        """Return the concept of every case, which Statistics may know."""
        return _labels(self.model_dump_json(include={"data", "n"}), setup.seed, setup.data, tuple(setup.library))

    def searches(self, setup: Setup, case: Case, concepts: Sequence[Any]) -> list[Search]:
        """Look for each concept in one case."""
        reader = setup.reader(self.model, case.background)
        method = method_named(self.method)
        scene, resolver = reader.scene(case.image, method.wanted()), setup.resolver(reader)
        return [search_without(self.without, method, scene, resolver.plan(each)) for each in concepts]


@lru_cache(maxsize=8)
def _labels(trial: str, seed: int, data: Path | None, library: tuple[str, ...]) -> list[str]:
    cases = Detect(label="", task="detect", **json.loads(trial))
    setup = Setup(seed, "cpu", list(library), data, {})
    return [cases.case(setup, index).concept for index in range(cases.count(setup))]


class Classify(OnCases):
    """Accuracy among named concepts, or among the graphs acquired from one demonstration of each."""

    task: Literal["classify"]
    among: tuple[str, ...]
    acquired: bool = False
    #: The model that acquires them; and files under ``--data`` to show it, by concept, in place of generated images.
    source: str = "grid"
    shown: dict[str, str] = {}
    #: Whether each class counts alike, however many cases it has.
    balanced: bool = False
    #: Whether to add how often the right concept is also present.
    presence: bool = False
    #: Thin a drawing and scale it to this many cells, for a model that reads grids.
    thinned: PositiveInt | None = None
    #: Scale each picture down to this longer side first.
    scaled: PositiveInt | None = None
    #: In the model's place, answer with the nearest of this many pictures, by modified Hausdorff distance.
    stored: DataRecipe | None = None
    pictures: PositiveInt = 200

    def _acquired(self, setup: Setup, name: str, rng: np.random.Generator) -> Concept:
        if name in self.shown:
            return acquired_from(setup, self.source, (setup.data or Path()) / self.shown[name], name)
        shown = generator_for(setup, self.source).showing([name], setup.library).draw(rng)
        return acquired_from(setup, self.source, shown.image, str(shown.concept))

    def measure(self, setup: Setup, index: int) -> Measures:
        case, rng = self.case(setup, index), setup.rng(index)
        among: list[Any] = list(self.among)
        if self.acquired:
            among = [self._acquired(setup, name, rng) for name in self.among]
        if self.stored:
            label = nearest(case.image, stored_pictures(self.stored, setup.seed, self.pictures))
        elif self.rule:
            label = commonest_label(self.labels(setup))
        else:
            seen = replace(case, image=thinned(case.image, self.thinned), background=0) if self.thinned else case
            seen = replace(seen, image=shrink(seen.image, self.scaled)) if self.scaled else seen
            best = classification(self.searches(setup, seen, among))
            label = best.label or ""
            if self.presence:
                return {
                    "accuracy": float(label == case.concept),
                    "present": float(label == case.concept and best.detection.present),
                }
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

    def measure(self, setup: Setup, index: int) -> Measures:
        case, rng = self.case(setup, index), setup.rng(index)
        if case.mask is None:
            raise UsageError(f"{self.label}: a detect trial needs a mask in every case")
        if (
            self.sole
            and len(unreported(zeroc.detect, case.image, case.concept, **setup.options("exact")).instances) > 1
        ):
            return {}
        result = None if self.rule else self.searches(setup, case, [case.concept])[0].guess().detection(best=True)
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
    #: Look for one of these, drawn at random, whatever the case shows.
    among: tuple[str, ...] = ()

    def measure(self, setup: Setup, index: int) -> Measures:
        case = self.case(setup, index)
        if self.among:
            case = replace(case, concept=str(setup.rng(index).choice(self.among)), instances=None)

        def found(model: str, method: str) -> list[np.ndarray]:
            result = zeroc.detect(case.image, case.concept, background=case.background, **setup.options(model, method))
            return [instance.pixels for instance in result.instances]

        return count_instances(
            found(self.model, self.method),
            unreported(found, "exact", "assign") if case.instances is None else case.instances,
        )


class Acquire(OnCases):
    """Graphs over given relations, against the file named ``truth`` plus the case's concept, or else ``exact``'s."""

    task: Literal["acquire"]
    relations: tuple[str, ...] = ("parallel", "perp_mid", "perp_edge")
    truth: str | None = "Paper"

    def measure(self, setup: Setup, index: int) -> Measures:
        case = self.case(setup, index)
        options: dict[str, Any] = setup.options(self.model, self.method) | {"background": case.background}
        true = (
            load_concept(self.truth + case.concept, library=setup.library)
            if self.truth
            else unreported(
                zeroc.acquire, case.image, relations=self.relations, **options | setup.options("exact")
            ).concept
        )
        if self.rule and self.truth:
            truths = {name: load_concept(self.truth + name, library=setup.library) for name in set(self.labels(setup))}
            found = guessed_graph([truths[name] for name in self.labels(setup)], setup.rng(index))
        else:
            try:
                found = zeroc.acquire(case.image, relations=self.relations, **options).concept
            except InputError:
                found = Concept("nothing", {})
        apart = difference(found, true, seconds=1)
        cut_short = {} if apart.exact else {f"{BOUND}edit distance": 1}
        return {"isomorphic": float(apart.isomorphic), "edit distance": apart.distance, **cut_short}


def distinct_figures(rng: np.random.Generator, count: int, lines: tuple[int, int]) -> list[np.ndarray]:
    """Draw random figures, no two of which have the same relations between their lines."""
    figures: dict[str, np.ndarray] = {}
    for _ in range(200 * count):
        figure = lattice.random_figure(rng, int(rng.integers(max(1, lines[0]), lines[1] + 1)))
        graph = nx.Graph()
        graph.add_nodes_from((f"line{n}" for n in range(len(figure))), label="Line")
        for number, (first, word, second) in enumerate(lattice.signature(figure, "").relations):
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

    def measure(self, setup: Setup, index: int) -> Measures:
        rng = setup.rng(index)
        scene = self.scene
        options = setup.options(self.model, self.method)
        figures = distinct_figures(
            rng, 1 + int(rng.integers(max(1, scene.distractors[0]), scene.distractors[1] + 1)), self.lines
        )
        drawings = [lambda figure=figure: scene.posed(rng, figure) for figure in figures]
        names = tuple(lattice.signature(figures[0], "").parts)
        concept = zeroc.acquire(scene.compose(rng, "", names, drawings[:1]).image, **options).concept
        present = rng.random() >= scene.absent
        test = scene.compose(rng, "", names if present else (), drawings[not present :])
        found = [instance.pixels for instance in zeroc.detect(test.image, concept, **options).instances]
        return count_instances(found, [] if test.mask is None else [np.argwhere(test.mask)])
