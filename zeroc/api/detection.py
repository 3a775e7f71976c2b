"""Detecting and classifying. docs/reference.md describes the arguments and the results."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from zeroc.api.runner import Job, Runner
from zeroc.concepts.library import ConceptLike, Folders, Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import UsageError, of_type, one_of, whole_number
from zeroc.core.media import BackgroundLike
from zeroc.core.predicate import Vocabulary
from zeroc.core.scene import Scene
from zeroc.core.workers import Workers
from zeroc.energy.devices import DeviceLike
from zeroc.io.image import Failure
from zeroc.io.inputs import as_inputs, only
from zeroc.io.models import ModelLike
from zeroc.io.scenes import SceneReader
from zeroc.match.beam import EXPLAINING, GUESSING
from zeroc.match.detection import BUDGET, MAX_INSTANCES, classification
from zeroc.match.methods import method_named
from zeroc.match.results import Classification, Detection


def names(given: Any, what: str) -> list[Any]:
    """Accept "a,b" for a list of names."""
    if isinstance(given, str):
        return [name.strip() for name in given.split(",") if name.strip()]
    return list(of_type(what, given, Iterable, 'a list, or names as in "a,b"'))


def single(image: Any, job: str, options: Mapping[str, Any]) -> list[Any]:
    """Read the one image of a job, as the model among its options does."""
    return [image] if isinstance(image, Scene) else SceneReader(options.get("model")).one_image(image, job)


def detect_all(
    images: Any,
    concept: ConceptLike,
    *,
    model: ModelLike | None = None,
    match: str = "whole",
    best: bool = False,
    method: str = "assign",
    max_instances: int = MAX_INSTANCES,
    budget: int = BUDGET,
    library: Folders = (),
    background: BackgroundLike = None,
    up: str = "y",
    seed: int = 0,
    device: DeviceLike = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Detection | Failure]:
    """Yield a detection for each image, in order, working in batches. A bad image yields a ``Failure``."""
    way = method_named(method)
    shelf = Library(library)
    whole = one_of("match", match, ("whole", "part")) == "whole"
    max_instances = whole_number("--max-instances", max_instances, 1)
    budget = whole_number("--budget", budget, 1)

    def prepare(vocabulary: Vocabulary) -> Job[Detection]:
        plan = Resolver(vocabulary, shelf).plan(concept)
        options: dict[str, Any] = {"whole": whole, "limit": max_instances, "budget": budget}
        return Job(
            lambda scene: way.search(scene, plan, **options).guess(GUESSING if best else EXPLAINING).detection(best),
            way.wanted([plan]),
            partial(way.together, plans=[plan], **options),
        )

    return Runner(SceneReader(model, background, seed, device, up), prepare, Workers(jobs, scheduler)).run(
        as_inputs(images)
    )


def detect(image: Any, concept: ConceptLike, **options: Any) -> Detection:
    """Find every instance of a concept in one image. The options are those of ``detect_all``.

    >>> corner = [[0, 0, 0, 0], [0, 2, 0, 0], [0, 2, 0, 0], [0, 2, 2, 2]]
    >>> detect(corner, "Lshape").present, detect(corner, "Tshape").reason
    (True, 'the nearest match fails ends_on(stem, bar)')
    """
    return only(detect_all(single(image, "detect", options), concept, **options))


def classify_all(
    images: Any,
    among: Sequence[ConceptLike] | str,
    *,
    model: ModelLike | None = None,
    method: str = "assign",
    budget: int = BUDGET,
    library: Folders = (),
    background: BackgroundLike = None,
    up: str = "y",
    seed: int = 0,
    device: DeviceLike = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Classification | Failure]:
    """Yield a classification for each image, in order, working in batches. A bad image yields a ``Failure``."""
    way = method_named(method)
    shelf = Library(library)
    budget = whole_number("--budget", budget, 1)
    concepts = names(among, "among")
    if not concepts:
        raise UsageError("--among needs at least one concept")

    def prepare(vocabulary: Vocabulary) -> Job[Classification]:
        plans = list(map(Resolver(vocabulary, shelf).plan, concepts))
        if repeated := [name for name, count in Counter(plan.name for plan in plans).items() if count > 1]:
            raise UsageError(f'--among has two concepts named "{repeated[0]}"; give each its own name')
        search = partial(way.search, budget=budget)
        return Job(
            lambda scene: classification([search(scene, plan) for plan in plans]),
            way.wanted(plans),
            partial(way.together, plans=plans, budget=budget),
        )

    return Runner(SceneReader(model, background, seed, device, up), prepare, Workers(jobs, scheduler)).run(
        as_inputs(images)
    )


def classify(image: Any, among: Sequence[ConceptLike] | str, **options: Any) -> Classification:
    """Pick the concept that explains one image best, if any does. The options are those of ``classify_all``."""
    return only(classify_all(single(image, "classify", options), among, **options))
