"""Acquiring a concept from demonstrations."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from zeroc.core.domain import BackgroundLike
from zeroc.core.field import Field
from zeroc.core.predicate import Vocabulary
from zeroc.core.scene import Scene
from zeroc.energy.devices import DeviceLike
from zeroc.errors import InputError
from zeroc.graphs.library import Folders, Library
from zeroc.graphs.resolver import Resolver
from zeroc.io.image import Failure
from zeroc.io.masks import read_mask, select, select_in
from zeroc.io.models import ModelLike
from zeroc.io.reading import as_inputs, only
from zeroc.io.scenes import SceneReader
from zeroc.search.acquisition import Acquirer, Acquisition, Demonstration
from zeroc.search.methods import method_named
from zeroc.tasks.detecting import names
from zeroc.tasks.runner import Job, Runner


def acquisitions(
    reader: SceneReader,
    inputs: Iterable[Any],
    *,
    name: str = "Acquired",
    relations: Sequence[str] | str | None = None,
    each: bool = False,
    reuse: bool = False,
    masks: Sequence[Any] = (),
    method: str = "assign",
    library: Folders = (),
) -> Iterator[Acquisition | Failure]:
    """Yield one concept for all the images, or with ``each`` one for every image, and every failure.

    ``masks`` holds one mask for all the images, or one for each.
    """
    way, shelf, listed = (
        method_named(method),
        Library(library),
        None if relations is None else [str(each) for each in names(relations, "relations")],
    )

    def prepare(vocabulary: Vocabulary) -> Job[tuple[Acquirer, Demonstration]]:
        acquirer = Acquirer(Resolver(vocabulary, shelf), name, listed, reuse)
        return Job(lambda scene: (acquirer, acquirer.study(way.parts(scene))), way.wanted())

    runner = Runner(reader, prepare)
    studied = runner.each(_selected(reader, runner.checked(inputs), [read_mask(mask) for mask in masks]))

    def together() -> Iterator[Acquisition | Failure]:
        usable = []
        for one in studied:
            if isinstance(one, Failure):
                yield one
            else:
                usable.append(one)
        yield from [_acquired(usable)] if usable else []

    return (one if isinstance(one, Failure) else _acquired([one]) for one in studied) if each else together()


def _selected(reader: SceneReader, inputs: Iterable[Any], masks: list[np.ndarray]) -> Iterator[Field | Scene | Failure]:
    for number, item in enumerate(reader.fields(inputs)):
        try:
            if masks and not isinstance(item, Failure):
                if number >= len(masks) > 1:
                    raise InputError("it has no mask; give one --mask for all the images, or one for each")
                mask = masks[number % len(masks)]
                item = select_in(item, mask) if isinstance(item, Scene) else select(reader.model.domain, item, mask)
            yield item
        except InputError as error:
            yield Failure(item.source, str(error))


def _acquired(studied: list[tuple[Acquirer, Demonstration]]) -> Acquisition | Failure:
    """The demonstration with the fewest parts is the one that the concept is read from, in its own words."""
    acquirer, base = min(studied, key=lambda one: len(one[1].units))
    source = ", ".join(each.scene.source for _, each in studied)
    try:
        return acquirer.acquire(source, base, [other for _, other in studied if other is not base])
    except InputError as error:
        return Failure(source, str(error))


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
    background: BackgroundLike = None,
    seed: int = 0,
    device: DeviceLike = "auto",
) -> Acquisition:
    """Read one concept off an image, or off a list of images that all show it."""
    reader, masks = SceneReader(model, background, seed, device), () if mask is None else [mask]
    options: dict[str, Any] = {
        "name": name,
        "relations": relations,
        "reuse": reuse,
        "method": method,
        "library": library,
    }
    return only(acquisitions(reader, as_inputs(demonstrations), masks=masks, **options))
