"""The paper's episodes: acquire graphs with one model, and recognise them with another."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from pydantic import BeforeValidator, PositiveInt

from zeroc.concepts.comparison import difference
from zeroc.concepts.concept import Concept
from zeroc.concepts.library import ConceptLike
from zeroc.concepts.plan import Plan
from zeroc.core.errors import ConceptError, InputError, UndrawableError, UsageError
from zeroc.core.examples import Example, Generator
from zeroc.core.media import GRIDS, SOLIDS
from zeroc.core.scene import Scene
from zeroc.core.settings import IntSpan
from zeroc.data.grids.figures import Figures
from zeroc.data.layout import lattice
from zeroc.data.solids.extrusions import Render
from zeroc.data.solids.figures import SolidFigures
from zeroc.data.strokes.doodles import Handwritten, Subject, lines
from zeroc.experiments.demonstrations import acquired_from, generator_for
from zeroc.experiments.metrics import NOTHING, PICKS, UNDRAWN, iou
from zeroc.experiments.trial import Measures, Setup, Trial, unreported
from zeroc.experiments.trials import distinct_figures
from zeroc.figures.episode import Pick, episode_figure
from zeroc.io.recipes import DataRecipe
from zeroc.match.detection import compete
from zeroc.match.methods import method_named
from zeroc.match.results import Detection


def _by_default(generator: str) -> BeforeValidator:
    return BeforeValidator(lambda given: {"generator": generator} | given if isinstance(given, dict) else given)


def _of_boxes(rng: np.random.Generator, figure: np.ndarray, true: Concept, generator: Generator) -> Example:
    """Draw a right-angled figure that has no file."""
    grid = generator.scene if isinstance(generator, Render) else generator
    if isinstance(grid, Figures):
        flat = grid.compose(rng, true.name, tuple(true.parts), [lambda: grid.posed(rng, figure)])
        return generator.render(flat, rng) if isinstance(generator, Render) else flat
    strokes = [lines(*box.reshape(2, 2) @ [1j, 1])[0] for box in Figures(size=(8, 12)).posed(rng, figure)]
    if isinstance(generator, Handwritten):
        return generator.written(true.name, strokes, rng)
    if isinstance(generator, SolidFigures):
        return generator.staged(Subject(true.name, strokes), rng)
    raise UsageError("random concepts are drawn by figures, doodles, solids, or a render of figures")


def _given(setup: Setup, model: str, example: Example) -> Any:
    """Return an example as a model is given it. An array alone does not say that it is a mesh."""
    return example.shown(SOLIDS) if setup.reader(model).medium == SOLIDS else example.image


class _Exhibit(NamedTuple):
    name: str
    true: ConceptLike
    show: Callable[[Generator], Example]


class _Recognition(NamedTuple):
    """The picture that a graph picked, what it found there, and its IoU in the right picture and in that one."""

    choice: int | None
    found: Detection | None = None
    overlap: float = 0.0
    as_published: float = 0.0


@dataclass(frozen=True)
class Episode:
    """What each concept's graph picked, and the measures."""

    picks: list[Pick]
    measures: Measures


class Transfer(Trial):
    """One demonstration and one picture of each concept. Only the acquired graphs cross over."""

    task: Literal["transfer"]
    model: str = "render3d"
    #: The model that reads the demonstrations.
    source: str = "grid"
    #: Names or files; or a number of random figures, drawn anew in each episode with ``lines`` lines.
    concepts: tuple[str, ...] | PositiveInt = ("Eshape", "Fshape", "Ashape")
    lines: IntSpan = (3, 7)
    #: Whether a graph may name library concepts as its parts, other than the one that it is of.
    reuse: bool = False
    #: Whether a demonstration is a view of a solid.
    projected: bool = False
    #: Data recipes. By default, each suits its model.
    demonstrations: Annotated[DataRecipe | None, _by_default("figures")] = None
    pictures: Annotated[DataRecipe | None, _by_default("render")] = None

    def _subjects(self, setup: Setup, rng: np.random.Generator) -> list[_Exhibit]:
        def named(concept: str, generator: Generator) -> Example:
            try:
                return generator.showing([concept], setup.library).draw(rng)
            except UndrawableError as error:
                error.given = concept
                raise

        if isinstance(self.concepts, tuple):
            return [_Exhibit(Path(each).stem, each, partial(named, each)) for each in self.concepts]
        figures = distinct_figures(rng, self.concepts, self.lines)
        truths = [lattice.signature(figure, f"Figure{number}") for number, figure in enumerate(figures, 1)]
        return [
            _Exhibit(true.name, true, partial(_of_boxes, rng, own, true))
            for own, true in zip(figures, truths, strict=True)
        ]

    def _acquired(self, setup: Setup, shown: Example, name: str) -> Concept | None:
        with suppress(InputError):
            return acquired_from(
                setup, self.source, _given(setup, self.source, shown), name, self.method, self.reuse, self.projected
            )
        return None

    def _answer(
        self, plan: Plan | None, right: int, scenes: Sequence[Scene], pictures: Sequence[Example]
    ) -> _Recognition:
        if plan is None:
            return _Recognition(None)
        searches = [method_named(self.method).search(each, plan) for each in scenes]
        choice = int(compete(searches).argmin())
        found = {n: (searches[n] if n == choice else searches[n].guess()).detection(best=True) for n in {right, choice}}
        overlaps = (
            iou(found[n].instances[0].mask, mask) if found[n].instances and mask is not None else 0.0
            for n in (right, choice)
            for mask in [pictures[n].mask]
        )
        return _Recognition(choice, found[choice], *overlaps)

    def episode(self, setup: Setup, index: int) -> Episode:
        """Run one episode, without any concept that cannot be drawn, so long as two are left to choose between."""
        try:
            return self._episode(setup, index)
        except UndrawableError as error:
            named = self.concepts if isinstance(self.concepts, tuple) else ()
            rest = tuple(each for each in named if not error.is_about(each))
            if not 2 <= len(rest) < len(named):
                raise
            own = self.model_copy(update={"concepts": rest}).episode(setup, index)
            return Episode(own.picks, own.measures | {UNDRAWN: [str(error), *own.measures.get(UNDRAWN, ())]})

    def _episode(self, setup: Setup, index: int) -> Episode:
        """Run it with the acquired graphs, and again with the true ones where files give them."""
        rng = setup.rng(index)
        reader = setup.reader(self.model, setup.reader(self.model).medium.ground)
        subjects, resolver = self._subjects(setup, rng), setup.resolver(reader)
        shown = [each.show(self.demonstrations or generator_for(setup, self.source)) for each in subjects]
        graphs = [self._acquired(setup, own, each.name) for own, each in zip(shown, subjects, strict=True)]
        order = rng.permutation(len(subjects))
        pictures = [subjects[number].show(self.pictures or generator_for(setup, self.model)) for number in order]
        scenes = [
            reader.scene(_given(setup, self.model, each), method_named(self.method).wanted()) for each in pictures
        ]

        def plan_of(graph: ConceptLike | None) -> Plan | None:
            with suppress(ConceptError):
                return None if graph is None else resolver.plan(graph)
            return None

        def answers(plans: Sequence[Plan | None]) -> tuple[list[_Recognition], Measures]:
            right = np.argsort(order).tolist()
            found = [self._answer(plan, own, scenes, pictures) for plan, own in zip(plans, right, strict=True)]
            hits = [(each.choice == own, each.overlap) for each, own in zip(found, right, strict=True)]
            return found, dict(zip(("accuracy", "IoU"), np.mean(hits, 0).tolist(), strict=True))

        plans = list(map(plan_of, graphs))
        truths = [plan_of(each.true) for each in subjects]
        found, measures = answers(plans)
        measures = self._acquisition(setup, shown, graphs, plans) | measures
        measures["IoU, as published"] = float(np.mean([each.as_published for each in found]))
        if all(truths):
            measures |= {f"{name}, true graph": value for name, value in unreported(answers, truths)[1].items()}
        picked = [NOTHING if each.choice is None else subjects[order[each.choice]].name for each in found]
        picks = [
            Pick(subject.name, _given(setup, self.source, own), graph, name, answer.found)
            for subject, own, graph, name, answer in zip(subjects, shown, graphs, picked, found, strict=True)
        ]
        return Episode(picks, measures | {PICKS: {each.name: each.picked for each in picks}})

    def _acquisition(
        self, setup: Setup, shown: Sequence[Example], graphs: Sequence[Concept | None], plans: Sequence[Plan | None]
    ) -> Measures:
        """On grids, how many graphs are those that ``exact`` acquires; and with ``reuse``, how many are nested."""
        measures = {}
        if setup.reader(self.source).medium == GRIDS and shown[0].image.ndim == 2:
            exact = (
                unreported(acquired_from, setup, "exact", each.image, str(each.concept), reuse=self.reuse)
                for each in shown
            )
            same = (
                bool(own and difference(own, true, 0.1).isomorphic) for own, true in zip(graphs, exact, strict=True)
            )
            measures["acquisition"] = float(np.mean(list(same)))
        return measures | ({"nested": float(np.mean([bool(p and p.levels > 1) for p in plans]))} if self.reuse else {})

    def measure(self, setup: Setup, index: int) -> Measures:
        return self.episode(setup, index).measures

    def illustration(self, setup: Setup, measured: Sequence[Measures], title: str) -> Figure | None:
        held = [index for index, measures in enumerate(measured) if PICKS in measures]
        if not held:
            return None
        wrong = [index for index in held if measured[index]["accuracy"] < 1]
        index, which = (wrong[0], "its first episode with a wrong pick") if wrong else (held[0], "its first episode")
        return episode_figure(self.episode(setup.for_example(index), index).picks, f"{title}: {which}")
