"""Running a job on each image of some inputs, here or on workers."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any, Generic, NamedTuple, TypeVar, cast

from zeroc.core.errors import ConceptError, InputError, ProgramError, UsageError
from zeroc.core.field import Field
from zeroc.core.media import Image
from zeroc.core.predicate import Vocabulary
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.core.workers import Workers, batches
from zeroc.io.image import Failure
from zeroc.io.inputs import read_images
from zeroc.io.scenes import IMAGES, PIXELS, SceneReader

T = TypeVar("T")
#: A group of batches is what a worker is sent. It closes at this many cells of grids, or pictures.
_GRID_AREA, _PICTURES = 30_000, 8


class Job(NamedTuple, Generic[T]):
    """What to do with each scene, once the arguments have been checked against its vocabulary."""

    run: Callable[[Scene], T]
    #: The primitives that it needs; None is all of them.
    wanted: Collection[str] | None = None


class _Parts(NamedTuple):
    field: Field
    candidates: list[Candidate]


def _share_of_group(image: Image | Scene | Failure) -> float:
    if not isinstance(image, Image):
        return 1 / IMAGES
    most, size = (IMAGES, _GRID_AREA) if image.array.ndim == 2 else (_PICTURES, PIXELS)
    return max(1 / most, image.array.size / size)


class Runner(Generic[T]):
    """Prepares a job once for each vocabulary that it meets: the model's own, or that of a scene which a user holds."""

    def __init__(
        self, reader: SceneReader, prepare: Callable[[Vocabulary], Job[T]], workers: Workers | None = None
    ) -> None:
        self.reader, self.workers, self._prepare = reader, workers or Workers(), prepare
        self._jobs: dict[Vocabulary, Job[T]] = {}
        self._own: Job[T] | None = None

    def job(self, vocabulary: Vocabulary) -> Job[T]:
        """Return the job for the scenes of one vocabulary."""
        if vocabulary not in self._jobs:
            self._jobs[vocabulary] = self._prepare(vocabulary)
        return self._jobs[vocabulary]

    def own(self) -> Job[T]:
        """Return the job for images, which the reader's model reads."""
        self._own = self._own or self.job(self.reader.vocabulary(load=self.workers.here))
        return self._own

    def checked(self, inputs: Iterable[Any]) -> Iterable[Any]:
        """Raise any fault in the job's arguments now. An iterator is looked into only if the model finds one."""
        if not isinstance(inputs, Sequence):
            with suppress(ConceptError, ProgramError, UsageError):
                self.own()
                return inputs
        rest = iter(inputs)
        first = list(islice(rest, 1))
        if first and isinstance(first[0], Scene):
            self.job(self.reader.adopted(first[0]).model.vocabulary)
        else:
            self.own()
        return chain(first, rest)

    def run(self, inputs: Iterable[Any]) -> Iterator[T | Failure]:
        """Check the arguments at once, then yield each result. Images are grouped alike here and for workers."""
        return self.workers.flat_map(lambda group: self.each(self.reader.fields(group)), self.groups(inputs))

    def groups(self, inputs: Iterable[Any]) -> Iterator[list[Image | Scene | Failure]]:
        """Check the arguments at once, and group the images as workers are sent them."""
        return batches(read_images(self.checked(inputs), self.reader.medium), _share_of_group)

    def beside_scenes(self, inputs: Iterable[Any]) -> Iterator[tuple[Scene, T] | Failure]:
        """Like ``run``, for a job that goes on here with each scene. A worker sends back its parts, not its model."""

        def work(group: list[Any]) -> Iterator[tuple[Scene | _Parts, T] | Failure]:
            for given, scene in zip(group, self._scenes(self.reader.fields(group)), strict=True):
                if isinstance(scene, Failure):
                    yield scene
                elif isinstance(result := self._attempt(scene), Failure):
                    yield result
                else:
                    whole = self.workers.here or isinstance(given, Scene)
                    yield scene if whole else _Parts(replace(scene.field), scene.candidates), result

        for each in self.workers.flat_map(work, self.groups(inputs)):
            if isinstance(each, tuple) and isinstance(parts := each[0], _Parts):
                each = Scene(self.reader.model, *parts, self.reader.seed), each[1]
            yield cast("tuple[Scene, T] | Failure", each)

    def _scenes(self, fields: Iterable[Field | Scene | Failure]) -> Iterator[Scene | Failure]:
        return self.reader.scenes(fields, lambda: self.own().wanted)

    def each(self, fields: Iterable[Field | Scene | Failure]) -> Iterator[T | Failure]:
        """Run the job on each field or scene, in this process."""
        for scene in self._scenes(fields):
            yield scene if isinstance(scene, Failure) else self._attempt(scene)

    def _attempt(self, scene: Scene) -> T | Failure:
        try:
            return self.job(scene.model.vocabulary).run(scene)
        except (InputError, ConceptError, ProgramError) as error:
            return Failure(scene.source, str(error))
