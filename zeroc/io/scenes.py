"""From inputs to scenes: reading each image with one model, in batches."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sized
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from PIL import ImageColor

from zeroc.core import plugins
from zeroc.core.errors import InputError, UsageError, whole_number
from zeroc.core.field import Field
from zeroc.core.media import GRIDS, NO_BACKGROUND, Background, BackgroundLike, Image, Medium
from zeroc.core.model import Model
from zeroc.core.predicate import Vocabulary
from zeroc.core.scene import Scene
from zeroc.core.workers import batches
from zeroc.energy.devices import DeviceLike, device_name
from zeroc.io.image import Failure
from zeroc.io.inputs import one_image, only, read_images
from zeroc.io.manifests import find_folder, has_no_folder, models_that_read, read_domain, read_vocabulary, shipped_names
from zeroc.io.models import ModelLike, checked_model, load_model

#: A batch shares the networks' passes. It closes at this many images, cells or pixels.
IMAGES, _CELLS, PIXELS = 64, 4000, 8_000_000


def _share_of_batch(item: Field | Scene | Failure) -> float:
    return max(1 / IMAGES, len(item.cells) / _CELLS + item.image.size / PIXELS if isinstance(item, Field) else 0)


def field_of(model: Model, image: Image, background: Background = None) -> Field:
    """Encode an image, or say why this model cannot read it."""
    medium = model.domain.medium
    if image.array.ndim < medium.axes:
        others = models_that_read(GRIDS)
        raise InputError(f"a grid, but {model.name} reads {medium.name}; the models for grids are {others}")
    if background == NO_BACKGROUND and medium != GRIDS:
        raise InputError(f"--background none is for grids, but {model.name} reads {medium.name}")
    field = model.domain.encode(image, background)
    return replace(field, warnings=(*image.warnings, *field.warnings)) if image.warnings else field


def checked_background(given: Any) -> Background:
    """Read a background: a colour number, red, green and blue, a colour such as "white" or "#203040", or "none"."""
    if isinstance(given, str):
        if given.strip().lower() == NO_BACKGROUND:
            return NO_BACKGROUND
        try:
            return int(given) if given.removeprefix("-").isdecimal() else ImageColor.getrgb(given)[:3]
        except ValueError as error:
            raise UsageError(
                f'--background "{given}" is neither a colour number nor a colour such as #203040'
            ) from error
    if given is None or not isinstance(given, Sized) or getattr(given, "ndim", 1) == 0:
        return None if given is None else whole_number("background", given, least=None)
    if len(given) != 3:
        raise UsageError("a background is a colour number, or red, green and blue")
    return tuple(whole_number("each channel of the background", value) for value in cast(Any, given))


class SceneReader:
    """A model, and the options with which it reads images. The model is loaded when an image first needs it."""

    def __init__(
        self, model: ModelLike = "grid", background: BackgroundLike = None, seed: int = 0, device: DeviceLike = "auto"
    ) -> None:
        model = checked_model(model)
        named = isinstance(model, Model) or has_no_folder(model) or model in shipped_names()
        self._model = model if named else find_folder(cast(Path, model)).absolute()
        self.background = checked_background(background)
        self.seed, self._device = whole_number("seed", seed), device_name(device)

    @cached_property
    def model(self) -> Model:
        """The model, which each worker loads for itself."""
        return load_model(self._model, self._device)

    @cached_property
    def medium(self) -> Medium:
        """The kind of input that the model reads."""
        known = self._model if isinstance(self._model, Model) else vars(self).get("model")
        return (known.domain if known else read_domain(cast(Path, self._model))).medium

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "model"}
        # A worker knows a domain from outside the package only if it is sent the class.
        return state | ({"_domain": read_domain(self._model)} if isinstance(self._model, Path) else {})

    def vocabulary(self, load: bool = True) -> Vocabulary:
        """Return the model's words. Where workers do the work, this process need not ``load`` weights, or torch."""
        return self.model.vocabulary if load or isinstance(self._model, Model) else read_vocabulary(self._model)

    def adopted(self, scene: Scene) -> Scene:
        """Take a scene that a user holds. It keeps its parts and words, and gains those that were added here."""
        if isinstance(self._model, Model):
            return scene.with_predicates(*self._model.added.values())
        return scene.with_predicates(*plugins.active().words_for(scene.model.predicates))

    def fields(self, inputs: Iterable[Any]) -> Iterator[Field | Scene | Failure]:
        """Read and encode each image of the inputs."""
        for image in read_images(inputs, self.medium):
            try:
                yield field_of(self.model, image, self.background) if isinstance(image, Image) else image
            except InputError as error:
                yield Failure(image.source, str(error))

    def scenes(
        self, items: Iterable[Field | Scene | Failure], wanted: Callable[[], Collection[str] | None] = lambda: None
    ) -> Iterator[Scene | Failure]:
        """Find the parts of each field. ``wanted`` names the primitives, and is asked only if there is a field."""
        for batch in batches(items, _share_of_batch):
            fields = [item for item in batch if isinstance(item, Field)]
            found = iter(self.model.scenes(fields, self.seed, wanted()) if fields else ())
            for item in batch:
                if isinstance(item, Field):
                    yield next(found)
                else:
                    yield self.adopted(item) if isinstance(item, Scene) else item

    def scene(self, image: Any, wanted: Collection[str] | None = None, job: str = "detect") -> Scene:
        """Read an input that holds one image."""
        return only(self.scenes(self.fields(one_image(image, job, self.medium)), lambda: wanted))
