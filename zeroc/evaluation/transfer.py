"""The paper's episodes: acquire graphs from flat examples, and recognise them in 3D pictures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, PositiveInt

import zeroc
from zeroc.core.examples import Example
from zeroc.domains.grid.generators.figures import Figures
from zeroc.domains.lines import layout
from zeroc.domains.render.generators import Render
from zeroc.errors import UsageError
from zeroc.evaluation.metrics import iou
from zeroc.evaluation.trial import Measures, Setup, Trial
from zeroc.evaluation.trials import distinct_figures
from zeroc.graphs.compare import difference
from zeroc.graphs.concept import Concept
from zeroc.graphs.library import ConceptLike
from zeroc.io.reading import only
from zeroc.io.recipes import spelled_out
from zeroc.search.acquisition import Acquisition
from zeroc.search.detection import compete
from zeroc.search.methods import method_named
from zeroc.search.results import Detection
from zeroc.settings import IntSpan


@dataclass(frozen=True)
class Episode:
    """For each concept: what was acquired, and what that graph found in the picture that it picked."""

    acquired: list[Acquisition]
    picked: list[Detection]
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
    demonstrations: Figures = Figures()
    pictures: Annotated[Render, BeforeValidator(spelled_out)]

    def _subjects(
        self, setup: Setup, rng: np.random.Generator
    ) -> list[tuple[ConceptLike, Callable[[Figures], Example]]]:
        """Return each concept's true graph, and a way to draw it."""
        if isinstance(self.concepts, tuple):

            def named(name: str, scene: Figures) -> Example:
                return scene.model_copy(update={"library": (*setup.library, *scene.library)}).show(name, rng)

            return [(name, partial(named, name)) for name in self.concepts]

        def drawn(figure: np.ndarray, true: Concept, scene: Figures) -> Example:
            return scene.compose(rng, true.name, tuple(true.parts), [lambda: scene.posed(rng, figure)])

        figures = distinct_figures(rng, self.concepts, self.lines)
        truths = [layout.signature(figure, f"Figure{number}") for number, figure in enumerate(figures, 1)]
        return [(true, partial(drawn, figure, true)) for figure, true in zip(figures, truths, strict=True)]

    def episode(self, setup: Setup, index: int) -> Episode:
        """Run one episode, with the acquired graphs and again with the true ones."""
        rng, scene = setup.rng(index), self.pictures.scene
        if not isinstance(scene, Figures):
            raise UsageError(f'{self.label}: the scene of its pictures must be "generator: figures"')
        subjects = self._subjects(setup, rng)
        acquired, parsed = [], []
        for _, show in subjects:
            flat = show(self.demonstrations)
            ours, exact = (
                zeroc.acquire(flat.image, name=str(flat.concept), background=0, **options)
                for options in (setup.options(self.source, self.method), setup.options("exact"))
            )
            acquired.append(ours)
            parsed.append(difference(ours.concept, exact.concept, seconds=0.1).isomorphic)
        order = rng.permutation(len(subjects))
        pictures = [self.pictures.render(subjects[number][1](scene), rng) for number in order]
        reader, method, own = setup.reader(self.model), method_named(self.method), np.argsort(order)
        fields, resolver = reader.fields(picture.image for picture in pictures), setup.resolver(reader)
        scenes = [only([each]) for each in reader.scenes(fields, method.wanted)]

        def recognise(graphs: Sequence[ConceptLike]) -> tuple[float, float, list[Detection]]:
            right, overlaps, picked = [], [], []
            for graph, answer in zip(graphs, own, strict=True):
                plan, mask = resolver.plan(graph), pictures[answer].mask
                searches = [method.search(each, plan) for each in scenes]
                choice = int(compete(searches).argmin())
                right.append(choice == answer)
                picked.append(searches[choice].detection(best=True))
                found = picked[-1] if choice == answer else searches[answer].guess().detection(best=True)
                overlaps.append(0.0 if mask is None else iou(found.instances[0].mask, mask))
            return float(np.mean(right)), float(np.mean(overlaps)), picked

        accuracy, overlap, picked = recognise([Concept.from_dict(each.concept.to_dict()) for each in acquired])
        true_accuracy, true_overlap, _ = recognise([true for true, _ in subjects])
        measures = {"acquisition": float(np.mean(parsed)), "accuracy": accuracy, "IoU": overlap}
        return Episode(
            acquired, picked, measures | {"accuracy, true graph": true_accuracy, "IoU, true graph": true_overlap}
        )

    def measure(self, setup: Setup, index: int) -> Measures:
        return self.episode(setup, index).measures
