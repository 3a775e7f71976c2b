"""The paper's episodes: acquire graphs from flat examples, and recognise them in 3D pictures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, PositiveInt

from zeroc import api
from zeroc.data import layout
from zeroc.data.examples import Example
from zeroc.data.figures import Figures
from zeroc.data.recipes import spelled_out
from zeroc.data.render import Render
from zeroc.errors import UsageError
from zeroc.evaluation.bench import Bench, Measures, Trial
from zeroc.evaluation.metrics import iou
from zeroc.evaluation.trials import distinct_figures
from zeroc.graphs.compare import difference
from zeroc.graphs.concept import Concept
from zeroc.graphs.library import ConceptLike
from zeroc.inference.acquisition import Acquisition
from zeroc.inference.context import Context
from zeroc.inference.detection import Search, compete
from zeroc.inference.results import Detection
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
        self, bench: Bench, rng: np.random.Generator
    ) -> list[tuple[ConceptLike, Callable[[Figures], Example]]]:
        """Return each concept's true graph, and a way to draw it."""
        if isinstance(self.concepts, tuple):

            def named(name: str, scene: Figures) -> Example:
                return scene.model_copy(update={"library": (*bench.library, *scene.library)}).show(name, rng)

            return [(name, partial(named, name)) for name in self.concepts]

        def drawn(figure: np.ndarray, true: Concept, scene: Figures) -> Example:
            return scene.compose(rng, true.name, tuple(true.parts), [lambda: scene.posed(rng, figure)])

        figures = distinct_figures(rng, self.concepts, self.lines)
        truths = [layout.signature(figure, f"Figure{number}") for number, figure in enumerate(figures, 1)]
        return [(true, partial(drawn, figure, true)) for figure, true in zip(figures, truths, strict=True)]

    def episode(self, bench: Bench, index: int) -> Episode:
        """Run one episode, with the acquired graphs and again with the true ones."""
        rng, scene = bench.rng(index), self.pictures.scene
        if not isinstance(scene, Figures):
            raise UsageError(f'{self.label}: the scene of its pictures must be "generator: figures"')
        subjects = self._subjects(bench, rng)
        acquired, parsed = [], []
        for _, show in subjects:
            flat = show(self.demonstrations)
            ours, exact = (
                api.acquire(flat.image, name=str(flat.concept), background=0, **options)
                for options in (bench.options(self.source, self.method), bench.options("exact"))
            )
            acquired.append(ours)
            parsed.append(difference(ours.concept, exact.concept, seconds=0.1).isomorphic)
        order = rng.permutation(len(subjects))
        pictures = [self.pictures.render(subjects[number][1](scene), rng) for number in order]
        context, own = Context(**bench.options(self.model, self.method)), np.argsort(order)
        images = [api.only([image]) for image in context.framed(picture.image for picture in pictures)]
        scenes = context.model.scenes(images, context.seed) if self.method == "assign" else [None] * len(images)

        def recognise(graphs: Sequence[ConceptLike]) -> tuple[float, float, list[Detection]]:
            right, overlaps, picked = [], [], []
            for graph, answer in zip(graphs, own, strict=True):
                plan, mask = context.resolver.plan(graph), pictures[answer].mask
                searches = [Search(context, image, scene, plan) for image, scene in zip(images, scenes, strict=True)]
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

    def measure(self, bench: Bench, index: int) -> Measures:
        return self.episode(bench, index).measures
