"""Detecting and classifying. docs/python.md describes the arguments and the results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from zeroc.core.domain import Background
from zeroc.core.predicate import Vocabulary
from zeroc.energy.devices import DeviceLike
from zeroc.errors import UsageError, one_of
from zeroc.graphs.library import ConceptLike, Folders, Library
from zeroc.graphs.plan import Resolver
from zeroc.io.image import Failure
from zeroc.io.models import ModelLike
from zeroc.io.reading import as_inputs, one_image, only
from zeroc.io.scenes import SceneReader
from zeroc.search.detection import BUDGET, EXPLAINING, GUESSING, MAX_INSTANCES, classification
from zeroc.search.methods import method_named
from zeroc.search.results import Classification, Detection
from zeroc.tasks.runner import Job, Runner
from zeroc.workers import Workers

T = TypeVar("T")


def names(given: Sequence[T] | str) -> Sequence[T | str]:
    """Accept "a,b" for a list of names."""
    return [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else given


def detect_all(
    images: Any,
    concept: ConceptLike,
    *,
    model: ModelLike = "grid",
    match: str = "whole",
    best: bool = False,
    method: str = "assign",
    max_instances: int = MAX_INSTANCES,
    budget: int = BUDGET,
    library: Folders = (),
    background: Background = None,
    seed: int = 0,
    device: DeviceLike = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Detection | Failure]:
    """Yield a detection for each image, in order, working in batches. A bad image yields a ``Failure``."""
    way, shelf, whole = method_named(method), Library(library), one_of("match", match, ("whole", "part")) == "whole"
    if min(max_instances, budget) < 1:
        raise UsageError("--max-instances and --budget must be 1 or more")

    def prepare(vocabulary: Vocabulary) -> Job[Detection]:
        plan = Resolver(vocabulary, shelf).plan(concept)
        search = partial(way.search, plan=plan, whole=whole, limit=max_instances, budget=budget)
        return Job(
            lambda scene: search(scene).guess(GUESSING if best else EXPLAINING).detection(best), way.wanted([plan])
        )

    return Runner(SceneReader(model, background, seed, device), prepare, Workers(jobs, scheduler)).run(
        as_inputs(images)
    )


def detect(image: Any, concept: ConceptLike, **options: Any) -> Detection:
    """Find every instance of a concept in one image. The options are those of ``detect_all``.

    >>> corner = [[0, 0, 0, 0], [0, 2, 0, 0], [0, 2, 0, 0], [0, 2, 2, 2]]
    >>> detect(corner, "Lshape").present, detect(corner, "Tshape").reason
    (True, 'the nearest match fails ends_on(stem, bar)')
    """
    return only(detect_all(one_image(image, "detect"), concept, **options))


def classify_all(
    images: Any,
    among: Sequence[ConceptLike] | str,
    *,
    model: ModelLike = "grid",
    method: str = "assign",
    library: Folders = (),
    background: Background = None,
    seed: int = 0,
    device: DeviceLike = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Classification | Failure]:
    """Yield a classification for each image, in order, working in batches. A bad image yields a ``Failure``."""
    way, shelf, concepts = method_named(method), Library(library), list(names(among))
    if not concepts:
        raise UsageError("--among needs at least one concept")

    def prepare(vocabulary: Vocabulary) -> Job[Classification]:
        plans = list(map(Resolver(vocabulary, shelf).plan, concepts))
        if repeated := [name for name, count in Counter(plan.name for plan in plans).items() if count > 1]:
            raise UsageError(f'--among has two concepts named "{repeated[0]}"; give each its own name')
        return Job(lambda scene: classification([way.search(scene, plan) for plan in plans]), way.wanted(plans))

    return Runner(SceneReader(model, background, seed, device), prepare, Workers(jobs, scheduler)).run(
        as_inputs(images)
    )


def classify(image: Any, among: Sequence[ConceptLike] | str, **options: Any) -> Classification:
    """Pick the concept that explains one image best. The options are those of ``classify_all``."""
    return only(classify_all(one_image(image, "classify"), among, **options))
