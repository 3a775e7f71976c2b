"""The jobs, as Python functions. docs/python.md describes their arguments and results."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from zeroc.errors import InputError
from zeroc.graphs.library import ConceptLike
from zeroc.images.image import Failure, Image
from zeroc.images.reading import read_images
from zeroc.inference.acquisition import Acquisition, acquisitions
from zeroc.inference.context import Context, Folders
from zeroc.inference.detection import BUDGET, MAX_INSTANCES, classifications, detections
from zeroc.inference.loading import ModelLike
from zeroc.inference.model import Background
from zeroc.inference.results import Classification, Detection

T = TypeVar("T")


def as_inputs(images: Any) -> Iterable[Any]:
    """Tell a collection of images from the rows of a single grid."""
    if isinstance(images, list | tuple):
        first = images[0] if images else None
        is_row = isinstance(first, list | tuple) and not (first and isinstance(first[0], list | tuple | np.ndarray))
        return [images] if is_row or getattr(first, "ndim", None) == 1 or isinstance(first, int | float) else images
    return images if isinstance(images, Iterator) else [images]


def one_image(image: Any, job: str) -> list[Image | Failure]:
    """Read an input that must hold exactly one image."""
    found = list(islice(read_images([image]), 2))
    if len(found) != 1:
        source = os.fspath(image) if isinstance(image, str | os.PathLike) else "the input"
        raise InputError(
            f"{source} holds {'several images' if found else 'no image'}; zeroc.{job}_all takes any number"
        )
    return found


def only(results: Iterable[T | Failure]) -> T:
    """Return the first result, or raise the failure in its place."""
    result = next(iter(results), Failure("the input", "it holds no image"))
    if isinstance(result, Failure):
        raise InputError(str(result))
    return result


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
    device: str = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Detection | Failure]:
    """Yield a detection for each image, in order, working in batches. A bad image yields a ``Failure``."""
    context = Context(model, library, background, seed, device, method, jobs, scheduler)
    return detections(context, as_inputs(images), concept, match, best, max_instances, budget)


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
    device: str = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Classification | Failure]:
    """Yield a classification for each image, in order, working in batches. A bad image yields a ``Failure``."""
    context = Context(model, library, background, seed, device, method, jobs, scheduler)
    return classifications(context, as_inputs(images), names(among))


def classify(image: Any, among: Sequence[ConceptLike] | str, **options: Any) -> Classification:
    """Pick the concept that explains one image best. The options are those of ``classify_all``."""
    return only(classify_all(one_image(image, "classify"), among, **options))


def acquire(
    demonstrations: Any,
    *,
    name: str = "Acquired",
    relations: Sequence[str] | str | None = None,
    reuse: bool = False,
    mask: Any = None,
    model: ModelLike = "grid",
    method: str = "assign",
    library: Folders = (),
    background: Background = None,
    seed: int = 0,
    device: str = "auto",
) -> Acquisition:
    """Read one concept off an image, or off a list of images that all show it."""
    context = Context(model, library, background, seed, device, method)
    listed = None if relations is None else names(relations)
    return only(
        acquisitions(context, as_inputs(demonstrations), name, listed, False, reuse, () if mask is None else [mask])
    )
