"""Acquiring a concept from demonstrations."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from zeroc.acquisition.acquirer import Acquirer, Acquisition
from zeroc.api.detection import names
from zeroc.api.runner import Job, Runner
from zeroc.concepts.library import Folders, Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import InputError, UsageError
from zeroc.core.media import BackgroundLike
from zeroc.core.names import key
from zeroc.core.predicate import Vocabulary
from zeroc.core.scene import Scene
from zeroc.core.workers import Workers
from zeroc.domains.grid.words import COLOURS
from zeroc.energy.devices import DeviceLike
from zeroc.io.image import Failure
from zeroc.io.inputs import as_inputs, only
from zeroc.io.marks import changed_parts, read_marks, training_pairs
from zeroc.io.masks import mask_on, read_mask, select, select_in
from zeroc.io.models import ModelLike
from zeroc.io.scenes import Encoded, SceneReader
from zeroc.match.methods import method_named


def acquisitions(
    reader: SceneReader,
    inputs: Iterable[Any],
    *,
    name: str = "Acquired",
    relations: Sequence[str] | str | None = None,
    each: bool = False,
    reuse: bool = False,
    masks: Sequence[Any] = (),
    negatives: Iterable[Any] = (),
    marks: Any = None,
    changed: bool = False,
    becomes: int | str | None = None,
    upright: bool = False,
    projected: bool = False,
    method: str = "assign",
    library: Folders = (),
    workers: Workers | None = None,
) -> Iterator[Acquisition | Failure]:
    """Yield every failure, and one concept for all the images, or with ``each`` one for every image.

    ``masks`` holds one mask for all the images, or one for each. ``workers`` share the images with ``each``, and
    otherwise the reading of those that have no mask.
    """
    way = method_named(method)
    shelf = Library(library)
    listed = None if relations is None else [str(each) for each in names(relations, "relations")]
    if bool(masks) + (marks is not None) + changed > 1 or (each and (marks is not None or changed)):
        raise UsageError("--mask, --marks and --changed exclude each other, and the last two exclude --each")
    if projected and listed is not None:
        raise UsageError("--projected chooses the relations itself, so it excludes --relations")
    if becomes is not None and not changed:
        raise UsageError("--becomes says which changes are marked, so it needs --changed")
    colour = None if becomes is None else _colour_number(becomes)
    marked = None if marks is None else read_marks(marks)
    changes = None
    if changed:
        inputs, changes = training_pairs(reader.images(inputs), colour)

    def prepare(vocabulary: Vocabulary) -> Job[tuple[Acquirer, Scene]]:
        acquirer = Acquirer(Resolver(vocabulary, shelf), name, listed, reuse, upright, projected)
        return Job(lambda scene: (acquirer, way.parts(scene)), way.wanted())

    runner = Runner(reader, prepare)
    chosen = [read_mask(mask) for mask in masks]
    spread = Runner(reader, lambda _: Job(lambda _: None, way.wanted()), workers)
    inputs = runner.checked(inputs)

    def read(given: Iterable[Any]) -> Iterable[Any]:
        """Let any workers turn images into scenes."""
        if spread.workers.here:
            return given
        return (one if isinstance(one, Failure) else one[0] for one in spread.beside_scenes(given))

    def acquired(shown: list[tuple[Acquirer, Scene]], against: list[Scene], kept: list[int]) -> Acquisition | Failure:
        """Acquire one concept. ``kept`` numbers the images among all that were given, and so among the marks."""
        acquirer = shown[0][0]
        scenes = [scene for _, scene in shown]
        for other in (*scenes, *against):
            if mismatch := reader.mismatch(scenes[0], other):
                return mismatch
        try:
            own = changed_parts(scenes, changes) if changes else None
            if marked is not None:
                own = []
                for number, scene in zip(kept, scenes, strict=True):
                    own.append([mask_on(mask, scene.field) for mask in marked[number]])
            return acquirer.acquire(scenes, against, own)
        except InputError as error:
            return Failure(", ".join(scene.source for scene in scenes), str(error))

    def one_from_each(against: list[Scene], group: tuple[int, list[Any]]) -> Iterator[Acquisition | Failure]:
        first, images = group
        for one in runner.each(_selected(reader, images, chosen, first)):
            yield one if isinstance(one, Failure) else acquired([one], against, [])

    def results() -> Iterator[Acquisition | Failure]:
        others = list(runner.each(reader.fields(read(negatives))))
        yield from (one for one in others if isinstance(one, Failure))
        against = [one[1] for one in others if not isinstance(one, Failure)]
        if each:
            yield from spread.workers.flat_map(partial(one_from_each, against), _numbered(spread.groups(inputs)))
            return
        usable = {}
        count = 0
        images = _selected(reader, inputs if chosen else read(inputs), chosen)
        for count, one in enumerate(runner.each(images), 1):
            if isinstance(one, Failure):
                yield one
            else:
                usable[count - 1] = one
        if marked is not None and len(marked) != count:
            raise UsageError(f"there are marks for {len(marked)} image(s), but {count} image(s)")
        if usable:
            yield acquired(list(usable.values()), against, list(usable))

    return results()


def _colour_number(colour: int | str) -> int:
    """Read one of ARC's colours, by its number or its name."""
    spelled = key(str(colour)).replace("grey", "gray")
    if spelled in COLOURS:
        return COLOURS.index(spelled)
    if not spelled.isdecimal():
        raise UsageError(f'--becomes takes a colour number or one of {", ".join(COLOURS)}; not "{colour}"')
    return int(spelled)


def _numbered(groups: Iterable[list[Any]]) -> Iterator[tuple[int, list[Any]]]:
    """Give each group the number of its first image."""
    first = 0
    for group in groups:
        yield first, group
        first += len(group)


def _selected(
    reader: SceneReader, inputs: Iterable[Any], masks: list[np.ndarray], first: int = 0
) -> Iterator[Encoded | Scene | Failure]:
    """Yield what lies under each image's mask. ``first`` is the number of the first image."""
    for number, item in enumerate(reader.fields(inputs), first):
        try:
            if masks and not isinstance(item, Failure):
                if number >= len(masks) > 1:
                    raise InputError("it has no mask; give one --mask for all the images, or one for each")
                mask = masks[number % len(masks)]
                item = _under(mask, item, reader.seed)
            yield item
        except InputError as error:
            yield Failure((item.field if isinstance(item, Encoded) else item).source, str(error))


def _under(mask: np.ndarray, item: Encoded | Scene, seed: int) -> Encoded | Scene:
    if isinstance(item, Scene):
        return select_in(item, mask)
    if item.field.segmented:
        return item._replace(field=select(item.model.domain, item.field, mask))
    return select_in(item.model.scenes([item.field], seed)[0], mask)  # Blanking would spoil what the model reads.


def acquire(
    demonstrations: Any,
    *,
    name: str = "Acquired",
    relations: Sequence[str] | str | None = None,
    reuse: bool = False,
    mask: Any = None,
    negatives: Any = None,
    marks: Any = None,
    changed: bool = False,
    becomes: int | str | None = None,
    upright: bool = False,
    projected: bool = False,
    model: ModelLike | None = None,
    method: str = "assign",
    library: Folders = (),
    background: BackgroundLike = None,
    up: str = "y",
    seed: int = 0,
    device: DeviceLike = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
) -> Acquisition:
    """Find the graph that an image shows, or that a list of images share.

    With ``negatives``, it is absent from those. With ``marks``, a list of masks for each image, its part ``target``
    picks out the marked parts. ``changed`` marks those that an ARC task changes, and with ``becomes`` only those that
    take that colour. With ``upright``, it may use words that do not survive a turn. With ``projected``, a drawing
    is a view of a solid, and the graph has only words that hold of the solid too.

    >>> acquire([[0, 2, 0, 1, 0]], marks=[[[[0, 1]]]], model="exact").concept.to_dict()["parts"]
    {'target': ['object', 'red']}
    """
    results = acquisitions(
        SceneReader(model, background, seed, device, up),
        as_inputs(demonstrations),
        name=name,
        relations=relations,
        reuse=reuse,
        masks=() if mask is None else [mask],
        negatives=() if negatives is None else as_inputs(negatives),
        marks=marks,
        changed=changed,
        becomes=becomes,
        upright=upright,
        projected=projected,
        method=method,
        library=library,
        workers=Workers(jobs, scheduler),
    )
    return only(results)
