"""Transfer to a test set: acquire a graph for each class in one domain, and name each test file in another."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Discriminator, PositiveInt, Tag, model_validator

import zeroc
from zeroc.concepts.concept import Concept
from zeroc.concepts.library import Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import ConceptError, InputError, UsageError, hint, some_of
from zeroc.core.examples import Generator
from zeroc.core.media import Image
from zeroc.core.names import key
from zeroc.core.scene import Scene
from zeroc.core.solid import solid_of
from zeroc.experiments.labelled_files import LabelledFiles, Specimen
from zeroc.experiments.metrics import CHAMFER, NOTHING, PICKS, UNDRAWN
from zeroc.experiments.scans import Scan, nearest_scan
from zeroc.experiments.trial import AUTO, TEST, Measures, Setup, Trial, once, unreported
from zeroc.figures.episode import Pick, recognition_figure
from zeroc.io.recipes import DataRecipe
from zeroc.io.scenes import SceneReader
from zeroc.match.results import Classification

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: The most classes that a figure has a row for.
_ROWS = 12
#: The most episodes whose graphs are kept.
_KEPT = 8


def _form(given: Any) -> str:
    return "recipe" if isinstance(given, Generator) or (isinstance(given, dict) and "generator" in given) else "files"


def _by_label(given: Any) -> Any:
    return {Path(str(each)).stem: each for each in given} if isinstance(given, list | tuple) else given


Source = Annotated[Annotated[LabelledFiles, Tag("files")] | Annotated[DataRecipe, Tag("recipe")], Discriminator(_form)]


class _Taught(NamedTuple):
    """For each label, its graph, or why it has none; and its demonstrations."""

    graphs: dict[str, Concept | str]
    shown: dict[str, list[Scene]]


class _OnTests(Trial):
    """A trial with an example for each of some labelled files, or generated inputs."""

    model: str = AUTO
    n: PositiveInt = 1_000_000
    tests: Source
    up: Literal["x", "y", "z", "-x", "-y", "-z"] = "y"

    @property
    def credit(self) -> str:
        return (self.tests.by or "yours") if isinstance(self.tests, LabelledFiles) else "ours"

    def beside(self, config: Path) -> Self:
        own = {name: each.beside(config) for name, each in self if isinstance(each, LabelledFiles)}
        return self.model_copy(update=own)

    def files(self, setup: Setup) -> Iterator[Path]:
        for source in (each for _, each in self if isinstance(each, LabelledFiles)):
            yield from source.files(setup.data, setup.run)

    def _reader(self, setup: Setup, model: str) -> SceneReader:
        return setup.reader(model, up=self.up)


class PartCounts(_OnTests):
    """A concept must have as many instances in each file as its labels give under a ``key``, where they give any."""

    task: Literal["tally"]
    tests: LabelledFiles
    concept: str
    key: str
    match: Literal["whole", "part"] = "whole"

    def files(self, setup: Setup) -> Iterator[Path]:
        return self.tests.files(setup.data, setup.run, self.key)

    def _specimens(self, setup: Setup) -> list[Specimen]:
        listed = self.tests.specimens(setup.data, setup.run, self.key)
        return [each for each in listed if each.record.get(self.key) not in (None, "")]

    def count(self, setup: Setup) -> int:
        return min(self.n, len(self._specimens(setup)))

    def measure(self, setup: Setup, index: int) -> Measures:
        specimen, reader = self._specimens(setup)[index], self._reader(setup, self.model)
        scene = reader.scene(self.tests.image(specimen, reader, setup.rng(index)))
        found = zeroc.detect(scene, self.concept, match=self.match, method=self.method, library=setup.library)
        return {"accuracy": float(len(found.instances) == int(specimen.record[self.key]))}


class SetTransfer(_OnTests):
    """Each test is named by the graph that fits it best. Only the graphs cross over from the demonstrations."""

    task: Literal["transfer-tests"]
    #: The model that reads the demonstrations.
    source: str = AUTO
    demonstrations: Source | None = None
    #: In the place of demonstrations: the concept of each label, or a list of those that the labels name.
    concepts: Annotated[dict[str, str], BeforeValidator(_by_label)] = {}
    #: The most demonstrations of each class. Of generated ones there is by default one, which each episode draws anew.
    shots: PositiveInt | None = None
    #: With generated tests: how many there are of each class.
    episodes: PositiveInt = 5
    projected: bool = False
    upright: bool = False
    reuse: bool = False
    #: Whether the demonstrations of the other classes serve as counter-examples.
    contrasted: bool = False
    #: Whether to add the accuracy of the nearest demonstration by Chamfer distance, where both are solids.
    baseline: bool = False

    @model_validator(mode="after")
    def _has_classes(self) -> Self:
        if bool(self.concepts) == (self.demonstrations is not None):
            raise ValueError("give demonstrations, or else concepts")
        if isinstance(self.tests, Generator) and not dict(self.tests).get("concepts"):
            raise ValueError("tests: the recipe shows no concepts")
        return self

    def _shown_files(self, setup: Setup) -> list[Specimen]:
        if not isinstance(self.demonstrations, LabelledFiles):
            return []
        every = self.demonstrations.specimens(setup.data, setup.run)
        labels = [key(each.label) for each in every]
        return [each for n, each in enumerate(every) if not self.shots or labels[:n].count(labels[n]) < self.shots]

    def _labels(self, setup: Setup) -> list[str]:
        if isinstance(self.demonstrations, Generator):
            return [Path(each).stem for each in dict(self.demonstrations).get("concepts", ())]
        labels = list(self.concepts) or [each.label for each in self._shown_files(setup)]
        return list({key(each): each for each in labels}.values())

    def _tests(self, setup: Setup) -> list[Specimen]:
        return once(self, setup, None, lambda: self._listed(setup), "tests")

    def _listed(self, setup: Setup) -> list[Specimen]:
        """List the tests, under the labels of the classes. A file that was shown is no test."""
        if isinstance(self.tests, Generator):
            listed = [Specimen(each, Path(each).stem, {}) for each in dict(self.tests)["concepts"]] * self.episodes
        else:
            shown = {str(each.given) for each in self._shown_files(setup)}
            every = self.tests.specimens(setup.data, setup.run)
            if not (listed := [each for each in every if str(each.given) not in shown]) and every:
                raise UsageError(f"{self.label}: every test is also a demonstration; set shots, or give other tests")
        labels = {key(each): each for each in self._labels(setup)}
        if labels and (unknown := list(dict.fromkeys(each.label for each in listed if key(each.label) not in labels))):
            advice = hint(unknown[0], labels.values()) or f"; the classes are {some_of(list(labels.values()))}"
            raise UsageError(f"{self.label}: nothing demonstrates the tests' label {some_of(unknown)}{advice}")
        return [each._replace(label=labels[key(each.label)]) for each in listed] if labels else []

    def count(self, setup: Setup) -> int:
        return min(self.n, len(self._tests(setup)))

    def _image(self, setup: Setup, source: Any, model: str, specimen: Specimen, rng: np.random.Generator) -> Image:
        if isinstance(source, LabelledFiles):
            return source.image(specimen, self._reader(setup, model), rng)
        return source.showing([specimen.given], setup.library).draw(rng).shown(source.domain.medium, specimen.label)

    def _teach(self, setup: Setup, episode: int) -> _Taught:
        if self.concepts:
            return _Taught({label: Library(setup.library).load(each) for label, each in self.concepts.items()}, {})
        specimens, reader = self._shown_files(setup), self._reader(setup, self.source)
        if isinstance(self.demonstrations, Generator):
            named = dict(self.demonstrations)["concepts"]
            specimens = [Specimen(each, Path(each).stem, {}) for each in named] * (self.shots or 1)
        shown: dict[str, list[Scene]] = {label: [] for label in self._labels(setup)}
        for number, specimen in enumerate(specimens):
            rng = np.random.default_rng([setup.seed, TEST + 1, episode, number])
            image = self._image(setup, self.demonstrations, self.source, specimen, rng)
            next(own for label, own in shown.items() if key(label) == key(specimen.label)).append(reader.scene(image))
        options: dict[str, Any] = self.model_dump(include={"projected", "upright", "reuse", "method"})
        graphs: dict[str, Concept | str] = {}
        for label, scenes in shown.items():
            others = [each for own in shown.values() if own is not scenes for each in own] if self.contrasted else None
            try:
                found = zeroc.acquire(scenes, name=label, negatives=others, library=setup.library, **options)
                graphs[label] = Concept.from_dict(found.concept.to_dict())
            except InputError as error:
                graphs[label] = f"no graph was acquired for {label}: {error}"
        return _Taught(graphs, shown)

    def _taught(self, setup: Setup, index: int) -> _Taught:
        episode = index // len(self._labels(setup)) if isinstance(self.demonstrations, Generator) else 0
        # Trials that differ only in their tests share their first episodes.
        lesson = self.model_copy(update={"label": "", "column": "", "model": "", "tests": LabelledFiles(path="")})
        return once(lesson, setup, episode, lambda: unreported(self._teach, setup, episode), str(episode % _KEPT))

    def _named(self, setup: Setup, index: int, specimen: Specimen) -> tuple[str, Classification | None, list[str]]:
        """Return the label that a test is given, the result, and why any class had no say."""
        graphs, reader = self._taught(setup, index).graphs, self._reader(setup, self.model)
        try:
            scene = reader.scene(self._image(setup, self.tests, self.model, specimen, setup.rng(index)))
        except InputError as error:
            return NOTHING, None, [str(error)]
        resolver, usable, faults = Resolver(scene.model.vocabulary, Library(setup.library)), {}, []
        for label, graph in graphs.items():
            try:
                if isinstance(graph, str):
                    faults.append(graph)
                else:
                    usable[resolver.plan(graph).name] = label, graph
            except ConceptError as error:
                faults.append(f"{scene.model.name} cannot read the graph of {label}: {error}")
        if not usable:
            return NOTHING, None, faults
        among = [graph for _, graph in usable.values()]
        found = zeroc.classify(scene, among, method=self.method, library=setup.library)
        return usable[found.label][0] if found.label else NOTHING, found, faults

    def measure(self, setup: Setup, index: int) -> Measures:
        specimen = self._tests(setup)[index]
        label, found, faults = self._named(setup, index, specimen)
        is_right = label == specimen.label
        measures: Measures = {"accuracy": float(is_right), "present": float(is_right and bool(found and found.present))}
        if self.baseline and found and found.solid:
            shown = self._taught(setup, index).shown.items()
            solids = [(name, solid_of(each.field)) for name, own in shown for each in own]
            if stored := [(name, Scan.of(each)) for name, each in solids if each]:
                measures[CHAMFER] = float(nearest_scan(found.solid, stored) == specimen.label)
        return measures | {PICKS: {specimen.label: label}} | ({UNDRAWN: faults} if faults else {})

    def illustration(self, setup: Setup, measured: Sequence[Measures], title: str) -> "Figure | None":
        """Draw the confusion matrix, and for each class its first test that was named wrongly, or else its first."""
        tests, picks = self._tests(setup), []
        done = [index for index, each in enumerate(measured) if PICKS in each]
        for label in self._labels(setup)[:_ROWS]:
            own = [index for index in done if tests[index].label == label]
            if own:
                index = min(own, key=lambda index: measured[index]["accuracy"])
                taught = self._taught(setup.for_example(index), index)
                named, found, _ = self._named(setup.for_example(index), index, tests[index])
                fields = [scene.field for scene in taught.shown.get(label, ())]
                shown = (solid_of(fields[0]) or fields[0].image) if fields else None
                graph = own_graph if isinstance(own_graph := taught.graphs[label], Concept) else None
                picks.append(Pick(label, shown, graph, named, found.detection if found else None))
        pairs = [pair for index in done for pair in measured[index][PICKS].items()]
        return recognition_figure(picks, pairs, self._labels(setup), title) if picks else None
