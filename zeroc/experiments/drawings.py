"""The trials of drawings. Each also measures the Hausdorff baseline, on the same examples."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import PositiveInt, field_validator

import zeroc
from zeroc.concepts.concept import Concept
from zeroc.core.examples import Generator
from zeroc.data.placement import between
from zeroc.data.strokes.constructions import Constructions
from zeroc.data.strokes.doodles import FIGURES, Doodles, Handwritten
from zeroc.experiments.cases import External
from zeroc.experiments.hausdorff import Cloud, nearest, reach, stored_pictures
from zeroc.experiments.trial import TEST, Measures, Setup, Trial, once
from zeroc.experiments.trials import OnCases
from zeroc.io.recipes import DataRecipe

BASELINE = "Hausdorff"


class Written(OnCases):
    """Classification among written files. A case of any other label should hold none of them."""

    task: Literal["written"]
    model: str = "sketch"
    among: tuple[str, ...]
    #: The concept that each of the data's labels stands for, where that is not its name.
    names: dict[str, str] = {}
    #: What the baseline stores, and how many of them. It cannot read a file, so it is shown pictures.
    stored: DataRecipe | None = None
    pictures: PositiveInt = 200

    def measure(self, setup: Setup, index: int) -> Measures:
        case = self.case(setup, index)
        truth = self.names.get(case.concept, case.concept)
        found = zeroc.classify(case.image, self.among, **setup.options(self.model, self.method))
        if truth not in self.among:
            return {"others absent": float(not found.detection.present)}
        right = found.label == truth
        measures = {"accuracy": float(right), "present": float(right and found.detection.present)}
        if self.stored:
            stored = stored_pictures(self.stored, setup.seed, self.pictures)
            measures[BASELINE] = float(nearest(case.image, stored) == truth)
        return measures

    def shortened(self) -> Trial:
        return self.model_copy(update={"n": 1, "pictures": 2})


class _Learned(NamedTuple):
    concepts: list[Concept]
    stored: list[tuple[str, Cloud]]


class FewShot(OnCases):
    """Acquire a graph from a few drawings of each class, and classify further ones.

    In a file, the cases with the ``role`` "support" are shown, for their ``run``. Without roles, the first ``shots``
    of each class are.
    """

    task: Literal["few-shot"]
    model: str = "sketch"
    shots: PositiveInt = 1
    upright: bool = False
    #: For generated data: the drawings that are classified in one episode.
    queries: PositiveInt = 20

    @field_validator("data")
    @classmethod
    def _has_classes(cls, data: External | Generator) -> External | Generator:
        if not isinstance(data, External | Handwritten):
            raise ValueError("few-shot needs a file, or a generator of classes such as doodles or characters")
        return data

    def _split(self, setup: Setup) -> tuple[list[dict[str, Any]], list[int], list[int]]:
        """Return a file's records, and the numbers of those that are shown and of those that are asked."""
        assert isinstance(self.data, External) and setup.data
        listed = self.data.records(setup.data)
        labels = [each.get("concept") or each.get("label") for each in listed]
        shown = [
            each["role"] == "support" if "role" in each else labels[:n].count(labels[n]) < self.shots
            for n, each in enumerate(listed)
        ]
        return listed, np.flatnonzero(shown).tolist(), np.flatnonzero(np.logical_not(shown)).tolist()

    def count(self, setup: Setup) -> int:
        if isinstance(self.data, External) and setup.data:
            return min(self.n, len(self._split(setup)[2]))
        return super().count(setup)

    def _learn(self, setup: Setup, shown: Sequence[tuple[str, np.ndarray]]) -> _Learned:
        options: dict[str, Any] = setup.options(self.model) | {"upright": self.upright}
        concepts = []
        for number, label in enumerate(dict(shown)):
            images = [image for own, image in shown if own == label]
            concepts.append(zeroc.acquire(images, name=f"Class{number}", **options).concept)
        return _Learned(concepts, [(label, Cloud.of(image)) for label, image in shown])

    def measure(self, setup: Setup, index: int) -> Measures:
        data = self.data
        episode: Hashable
        if isinstance(data, Handwritten):
            episode = number = index // self.queries
            labels = data.labels(number)
            rng = np.random.default_rng([setup.seed, TEST + 1, number])
            truth = labels[index % len(labels)]
            shown = ((label, data.show(label, rng).image) for label in labels for _ in range(self.shots))
            image = data.show(truth, setup.rng(index)).image
        else:
            listed, support, asked = self._split(setup)
            case, episode = self.case(setup, asked[index]), listed[asked[index]].get("run")
            cases = (self.case(setup, number) for number in support if listed[number].get("run") == episode)
            image = case.image
            truth = case.concept
            shown = ((each.concept, each.image) for each in cases)
        learned: _Learned = once(self, setup, episode, lambda: self._learn(setup, list(shown)))
        scores = zeroc.classify(image, learned.concepts, **setup.options(self.model)).scores
        label = list(dict(learned.stored))[int(np.argmax(list(scores.values())))]
        return {"accuracy": float(label == truth), BASELINE: float(nearest(image, learned.stored) == truth)}


class Members(Trial):
    """Acquire a construction from five examples. Five more must be present, and five near misses absent."""

    task: Literal["members"]
    model: str = "diagram"
    data: Constructions = Constructions()
    #: The number of the first concept: Euclid's come first.
    first: int = 0

    def measure(self, setup: Setup, index: int) -> Measures:
        data, rng, options = self.data, setup.rng(index), setup.options(self.model)
        (label,) = data.labels(self.first + index)

        def drawings(least: int = 0, most: int = 0) -> list[np.ndarray]:
            """Draw five, each without some of the constraints."""
            dropped = (between(rng, (least, most)) if most else 0 for _ in range(5))
            return [data.written(label, data.figure(label, rng, count), rng).image for count in dropped]

        shown = drawings()
        groups = drawings(), drawings(1, 2), drawings(3, 4)
        concept = zeroc.acquire(shown, **options).concept
        clouds = list(map(Cloud.of, shown))
        limit = reach(clouds)

        def shares(accepts: Callable[[np.ndarray], bool]) -> tuple[float, float, float, float]:
            """Return the balanced accuracy; and the shares of members, close misses and far ones that are right."""
            members, close, far = (float(np.mean(list(map(accepts, images)))) for images in groups)
            return (members + 1 - (close + far) / 2) / 2, members, 1 - close, 1 - far

        ours = shares(lambda image: zeroc.detect(image, concept, **options).present)
        baseline = shares(lambda image: min(map(Cloud.of(image).distance, clouds)) <= limit)
        names = "accuracy", "members present", "close absent", "far absent"
        return dict(zip(names, ours, strict=True)) | {BASELINE: baseline[0]}


class Turned(Trial):
    """Acquire a clean figure from one upright drawing. It must be present at any turn, and absent from others."""

    task: Literal["turned"]
    model: str = "sketch"
    data: Doodles = Doodles(concepts=tuple(FIGURES), untidy=(0, 0), side=(90, 200), pen=(2, 6))

    def measure(self, setup: Setup, index: int) -> Measures:
        rng = setup.rng(index)
        options = setup.options(self.model)
        names = self.data.concepts
        label = names[index % len(names)]
        upright, turning = (self.data.model_copy(update={"turn": turn}) for turn in (0, 180))
        figure = upright.figure(label, rng)
        other = names[(index + rng.integers(1, max(2, len(names)))) % len(names)]
        shown = upright.written(label, figure, rng).image
        images = [turning.written(label, figure, rng).image, turning.show(other, rng).image]
        concept, cloud = zeroc.acquire(shown, **options).concept, Cloud.of(shown)
        found, false = (zeroc.detect(image, concept, **options).present for image in images)
        same, different = (cloud.distance(Cloud.of(image)) for image in images)
        return {
            "accuracy": (found + (not false)) / 2,
            "found": float(found),
            "others absent": float(not false),
            BASELINE: float(same < different),
        }
