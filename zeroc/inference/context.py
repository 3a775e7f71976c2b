"""What the jobs share: a model, a library, and the loop that streams images through in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from zeroc.errors import InputError, UsageError
from zeroc.graphs.library import Library
from zeroc.graphs.plan import Resolver
from zeroc.images.image import Failure
from zeroc.images.reading import read_images
from zeroc.inference.loading import ModelLike, load_model
from zeroc.inference.model import Background, Framed
from zeroc.inference.scene import Scene

T = TypeVar("T")
Folders = Sequence[str | Path] | str | Path
#: A batch closes at this many images, cells or pixels, whichever comes first.
_BATCH = (64, 2000, 8_000_000)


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
    ) -> None:
        if seed < 0:
            raise UsageError("the seed must not be negative")
        self.method = one_of("method", method, ("assign", "joint"))
        self.model, self.library = load_model(model, device), Library(library)
        self.resolver, self.background, self.seed = Resolver(self.model.vocabulary, self.library), background, seed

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
        batch: list[Framed | Failure] = []
        cells = pixels = 0
        for image in images:
            batch.append(image)
            if isinstance(image, Framed):
                cells, pixels = cells + len(image.frame.cells), pixels + image.array.size
            if any(used >= most for used, most in zip((len(batch), cells, pixels), _BATCH, strict=True)):
                yield from self._run(batch, job)
                batch, cells, pixels = [], 0, 0
        yield from self._run(batch, job)

    def _run(self, batch: list[Framed | Failure], job: Callable[[Framed, Scene | None], T]) -> Iterator[T | Failure]:
        usable = [image for image in batch if isinstance(image, Framed)]
        scenes = iter(self.model.scenes(usable, self.seed) if self.method == "assign" else ())
        for image in batch:
            try:
                yield image if isinstance(image, Failure) else job(image, next(scenes, None))
            except InputError as error:
                yield Failure(image.source, str(error))
