"""Running a job on each image of some inputs, here or on workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, Generic, NamedTuple, TypeVar, cast

from zeroc.core.errors import ConceptError, InputError, ProgramError, UsageError, ZeroCError
from zeroc.core.field import Field
from zeroc.core.media import GRIDS, PICTURES, Image
from zeroc.core.model import Model
from zeroc.core.predicate import Vocabulary
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.core.workers import Workers, batches
from zeroc.io.image import Failure
from zeroc.io.scenes import IMAGES, Encoded, SceneReader, Wanted

T = TypeVar("T")
#: A group of batches is what a worker is sent. It closes at this many images, or numbers in them: about half a
#: second's work, so that a few pages are spread as well as many grids. A solid goes alone.
_GROUPS = {GRIDS: (IMAGES, 30_000), PICTURES: (8, 500_000)}
#: What a job raises if its arguments do not suit a vocabulary.
_UNFIT = (ConceptError, ProgramError, UsageError)


class Job(NamedTuple, Generic[T]):
    """What to do with each scene, once the arguments have been checked against its vocabulary."""

    run: Callable[[Scene], T]
    wanted: Wanted = None
    #: Does ahead, for scenes that were read together, what is quicker as one batch.
    together: Callable[[Sequence[Scene]], None] = lambda scenes: None


class _Parts(NamedTuple):
    model: str
    field: Field
    candidates: list[Candidate]


def _share_of_group(image: Image | Scene | Failure) -> float:
    if not isinstance(image, Image):
        return 1 / IMAGES
    most, size = _GROUPS.get(image.medium, (1, 1))
    return max(1 / most, image.array.size / size)


class Runner(Generic[T]):
    """Prepares a job once for each vocabulary that it meets: a model's, or that of a scene which a user holds."""

    def __init__(
        self, reader: SceneReader, prepare: Callable[[Vocabulary], Job[T]], workers: Workers | None = None
    ) -> None:
        self.reader, self.workers, self._prepare = reader, workers or Workers(), prepare
        self._jobs: dict[Vocabulary, Job[T] | ZeroCError] = {}

    def job(self, vocabulary: Vocabulary) -> Job[T]:
        """Return the job for the scenes of one vocabulary, or raise what is wrong with it in those words."""
        if vocabulary not in self._jobs:
            try:
                self._jobs[vocabulary] = self._prepare(vocabulary)
            except _UNFIT as error:
                self._jobs[vocabulary] = error
        if isinstance(job := self._jobs[vocabulary], ZeroCError):
            raise job
        return job

    def _fault(self, reader: SceneReader) -> ZeroCError | None:
        """Return what is wrong with the job's arguments, for the images of one model."""
        try:
            self.job(reader.vocabulary(load=self.workers.here))
        except _UNFIT as error:
            return error
        return None

    def checked(self, inputs: Iterable[Any]) -> Iterable[Any]:
        """Raise any fault in the job's arguments now. An iterator is looked into only if the model finds one."""
        if not isinstance(inputs, Sequence) and not self._fault(self.reader.candidates()[0]):
            return inputs
        rest = iter(inputs)
        first = list(islice(rest, 1))
        if first and isinstance(first[0], Scene):
            self.job(self.reader.adopted(first[0]).model.vocabulary)
        elif self.reader.chooses:
            return self._from_first_fit(self.reader.images(chain(first, rest)))
        elif fault := self._fault(self.reader):
            raise fault
        return chain(first, rest)

    def _from_first_fit(self, images: Iterator[Image | Scene | Failure]) -> Iterable[Image | Scene | Failure]:
        """Read up to an image whose model can do the job. If there is none, the fault is in the arguments."""
        passed: list[Failure] = []
        first_fault = None
        for image in map(self.reader.assigned, images):
            if isinstance(image, Failure):
                passed.append(image)
                continue
            fault = self._fault(self.reader.reader_of(image.model)) if isinstance(image, Image) else None
            if fault is None:
                return chain(passed, [image], images)
            if all(map(self._fault, self.reader.candidates())):
                raise fault
            first_fault = first_fault or fault
            passed.append(Failure(image.source, str(fault)))
        if first_fault is None and all(map(self._fault, self.reader.candidates())):
            first_fault = self._fault(self.reader.candidates()[0])
        if first_fault:
            raise first_fault
        return passed

    def run(self, inputs: Iterable[Any]) -> Iterator[T | Failure]:
        """Check the arguments at once, then yield each result. Images are grouped alike here and for workers."""
        return self.workers.flat_map(lambda group: self.each(self.reader.fields(group)), self.groups(inputs))

    def groups(self, inputs: Iterable[Any]) -> Iterator[list[Image | Scene | Failure]]:
        """Check the arguments at once, and group the images as workers are sent them."""
        return batches(self.reader.images(self.checked(inputs)), _share_of_group)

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
                    yield scene if whole else _Parts(scene.model.name, replace(scene.field), scene.candidates), result

        for each in self.workers.flat_map(work, self.groups(inputs)):
            if isinstance(each, tuple) and isinstance(parts := each[0], _Parts):
                model = self.reader.reader_of(parts.model).model
                each = Scene(model, parts.field, parts.candidates, self.reader.seed), each[1]
            yield cast("tuple[Scene, T] | Failure", each)

    def _wanted(self, model: Model) -> Wanted:
        try:
            return self.job(model.vocabulary).wanted
        except _UNFIT:
            return ()  # Each of its images will say why.

    def _together(self, scenes: Sequence[Scene]) -> None:
        job = self._jobs.get(scenes[0].model.vocabulary)
        if isinstance(job, Job):  # Otherwise each image will say why there is none.
            job.together(scenes)

    def _scenes(self, fields: Iterable[Encoded | Scene | Failure]) -> Iterator[Scene | Failure]:
        return self.reader.scenes(fields, self._wanted, self._together)

    def each(self, fields: Iterable[Encoded | Scene | Failure]) -> Iterator[T | Failure]:
        """Run the job on each field or scene, in this process."""
        for scene in self._scenes(fields):
            yield scene if isinstance(scene, Failure) else self._attempt(scene)

    def _attempt(self, scene: Scene) -> T | Failure:
        try:
            job = self.job(scene.model.vocabulary)
        except (InputError, *_UNFIT) as error:
            return Failure(scene.source, str(error))
        try:
            return job.run(scene)
        except (InputError, ConceptError, ProgramError) as error:
            return Failure(scene.source, str(error))
