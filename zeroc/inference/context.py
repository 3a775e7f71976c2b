"""What the jobs share: a model, a library, and the loop that streams images through in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from zeroc.energy.manifest import find_folder, is_exact, read_manifest, shipped_names
from zeroc.errors import InputError, UsageError
from zeroc.graphs.library import ConceptLike, Library
from zeroc.graphs.plan import Plan, Resolver
from zeroc.images.image import Failure, Image
from zeroc.images.reading import read_images
from zeroc.inference.loading import DEVICES, ModelLike, load_model
from zeroc.inference.model import Background, Framed, Model
from zeroc.inference.scene import Scene
from zeroc.workers import Workers, batches

T = TypeVar("T")
Folders = Sequence[str | Path] | str | Path
#: A batch shares the networks' passes, and a group of batches is what a worker is sent.
_IMAGES, _CELLS, _GRID_AREA, _PICTURES, _PIXELS = 64, 4000, 30_000, 8, 8_000_000


def _share_of_group(image: Image | Failure) -> float:
    if isinstance(image, Failure):
        return 1 / _IMAGES
    most, size = (_IMAGES, _GRID_AREA) if image.array.ndim == 2 else (_PICTURES, _PIXELS)
    return max(1 / most, image.array.size / size)


def _share_of_batch(image: Framed | Failure) -> float:
    return max(
        1 / _IMAGES, 0 if isinstance(image, Failure) else len(image.frame.cells) / _CELLS + image.array.size / _PIXELS
    )


def one_of(name: str, value: str, choices: tuple[str, ...]) -> str:
    """Check an argument against its choices."""
    if value not in choices:
        raise UsageError(f'unknown {name} "{value}"; use {" or ".join(choices)}')
    return value


class Context:
    """A loaded model and the options that every job takes."""

    def __init__(
        self,
        model: ModelLike = "grid",
        library: Folders = (),
        background: Background = None,
        seed: int = 0,
        device: str = "auto",
        method: str = "assign",
        jobs: int = 1,
        scheduler: str | None = None,
    ) -> None:
        if seed < 0:
            raise UsageError("the seed must not be negative")
        self.method, self.workers = one_of("method", method, ("assign", "joint")), Workers(jobs, scheduler)
        self._model = (
            model
            if isinstance(model, Model) or is_exact(model) or model in shipped_names()
            else find_folder(model).absolute()
        )
        self._device, self.library = one_of("device", device, DEVICES), Library(library)
        # Where workers do the work, this process needs no weights, and so no torch.
        self.manifest = self.model.manifest if self.workers.here or isinstance(model, Model) else read_manifest(model)
        #: The primitives that the job needs, if it knows.
        self.wanted: set[str] | None = None
        self.resolver, self.background, self.seed = Resolver(self.manifest.words, self.library), background, seed

    @cached_property
    def model(self) -> Model:
        """The model, which each worker loads for itself."""
        return load_model(self._model, self._device)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "model"}

    def run(self, inputs: Iterable[Any], job: Callable[["Context", Framed, Scene | None], T]) -> Iterator[T | Failure]:
        """Run a job on each image of the inputs, in order. Images are grouped alike here and for workers."""

        def work(group: list[Image | Failure]) -> Iterator[T | Failure]:
            return self.each(self.framed(group), partial(job, self))

        return self.workers.flat_map(work, batches(read_images(inputs), _share_of_group))

    def seek(self, concepts: Iterable[ConceptLike]) -> list[Plan]:
        """Resolve the concepts of a job, and from then on look only for their primitives."""
        plans = list(map(self.resolver.plan, concepts))
        self.wanted = {word.name for plan in plans for _, word in plan.leaves}
        used = {term.word.name for plan in plans for term in plan.terms}
        if self.method == "joint" and (
            taught := [word.name for word in self.manifest.taught_words if word.name in used]
        ):
            raise UsageError(f'--method joint cannot follow the taught word "{taught[0]}"; use --method assign')
        return plans

    def framed(self, inputs: Iterable[Any]) -> Iterator[Framed | Failure]:
        """Read and preprocess each image of the inputs."""
        for image in read_images(inputs):
            try:
                yield image if isinstance(image, Failure) else self.model.frame(image, self.background)
            except InputError as error:
                yield Failure(image.source, str(error))

    def each(
        self, images: Iterable[Framed | Failure], job: Callable[[Framed, Scene | None], T]
    ) -> Iterator[T | Failure]:
        """Run a job on each image, in order. Under ``assign`` it is given the image's scene."""
        for batch in batches(images, _share_of_batch):
            yield from self._run(batch, job)

    def _run(self, batch: list[Framed | Failure], job: Callable[[Framed, Scene | None], T]) -> Iterator[T | Failure]:
        usable = [image for image in batch if isinstance(image, Framed)]
        scenes = iter(self.model.scenes(usable, self.seed, self.wanted) if self.method == "assign" else ())
        for image in batch:
            try:
                yield image if isinstance(image, Failure) else job(image, next(scenes, None))
            except InputError as error:
                yield Failure(image.source, str(error))
