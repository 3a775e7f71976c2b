"""From inputs to scenes: reading each image with one model, in batches."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sized
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

from zeroc.core import plugins, registry
from zeroc.core.errors import InputError, UsageError, one_of, whole_number
from zeroc.core.field import Field
from zeroc.core.media import GRIDS, NO_BACKGROUND, PICTURES, SOLIDS, Background, BackgroundLike, Image, Medium
from zeroc.core.model import Model
from zeroc.core.predicate import Vocabulary
from zeroc.core.scene import Scene
from zeroc.core.solid import UPS, Solid
from zeroc.core.workers import batches
from zeroc.energy.devices import DeviceLike, device_name
from zeroc.io.choice import chosen, read_any
from zeroc.io.image import Failure
from zeroc.io.inputs import only, read_images, sole
from zeroc.io.manifests import (
    find_folder,
    has_no_folder,
    models_that_read,
    read_domain,
    read_medium,
    read_vocabulary,
    shipped_names,
)
from zeroc.io.models import ModelLike, checked_model, load_model

#: A batch shares the networks' passes. It closes at this many images, cells or pixels.
IMAGES, _CELLS, PIXELS = 64, 4000, 8_000_000
#: One input of each medium, for an error message.
_ONE = {GRIDS: "a grid", PICTURES: "a picture", SOLIDS: "a mesh, a cloud or voxels"}
#: The primitives that a job needs; None is all of them.
Wanted = Collection[str] | None


class Encoded(NamedTuple):
    """A field, and the model whose it is."""

    model: Model
    field: Field


def _share_of_batch(item: Encoded | Scene | Failure) -> float:
    if not isinstance(item, Encoded):
        return 1 / IMAGES
    return max(1 / IMAGES, len(item.field.cells) / _CELLS + item.field.image.size / PIXELS)


def field_of(model: Model, image: Image, background: Background = None) -> Field:
    """Encode an image, or say why this model cannot read it."""
    medium = model.domain.medium
    if not medium.admits(image):
        own = image.medium
        others = f"the models for {own.name} are {models_that_read(own)}"
        raise InputError(f"{_ONE[own]}, but {model.name} reads {medium.name}; {others}")
    if background == NO_BACKGROUND and medium != GRIDS:
        raise InputError(f"--background none is for grids, but {model.name} reads {medium.name}")
    field = model.domain.encode(image, background)
    return replace(field, warnings=(*image.warnings, *field.warnings)) if image.warnings else field


def checked_background(given: Any) -> Background:
    """Read a background: a colour number, red, green and blue, a colour such as "white" or "#203040", or "none"."""
    if isinstance(given, str):
        from PIL import ImageColor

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
    """A model, and the options with which it reads images. The model is loaded when an image first needs it.

    With no model, each image chooses its own, and ``reader_of`` gives the reader that has it.
    """

    def __init__(
        self,
        model: ModelLike | None = None,
        background: BackgroundLike = None,
        seed: int = 0,
        device: DeviceLike = "auto",
        up: str = "y",
    ) -> None:
        self.chooses = model is None
        model = checked_model(registry.claims()[0].model if model is None else model)
        named = isinstance(model, Model) or has_no_folder(model) or model in shipped_names()
        self._model = model if named else find_folder(cast(Path, model)).absolute()
        self.background = checked_background(background)
        self.seed, self._device = whole_number("seed", seed), device_name(device)
        self.up = one_of("--up", up.lower().removeprefix("+") if isinstance(up, str) else up, UPS)
        self._chosen: dict[str, SceneReader] = {}

    def reader_of(self, model: str) -> "SceneReader":
        """Return the reader for the images that chose a model. If a model was named, that is this one."""
        if not self.chooses:
            return self
        if model not in self._chosen:
            self._chosen[model] = SceneReader(model, self.background, self.seed, self._device, self.up)
        return self._chosen[model]

    def candidates(self) -> list["SceneReader"]:
        """List the readers that an image may get."""
        return [self.reader_of(claim.model) for claim in registry.claims()] if self.chooses else [self]

    @cached_property
    def model(self) -> Model:
        """The model, which each worker loads for itself. Where images choose, it is the first that they may."""
        return load_model(self._model, self._device)

    @cached_property
    def medium(self) -> Medium:
        """The kind of input that the model reads."""
        known = self._model if isinstance(self._model, Model) else vars(self).get("model")
        return known.domain.medium if known else read_medium(cast(Path, self._model))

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

    def images(self, inputs: Iterable[Any]) -> Iterator[Image | Scene | Failure]:
        """Read each image of the inputs."""
        return read_any(inputs) if self.chooses else read_images(inputs, self.medium)

    def one_image(self, image: Any, job: str) -> list[Image | Scene | Failure]:
        """Read an input that must hold exactly one image."""
        return [sole(self.images([image]), image, f"; zeroc.{job}_all takes any number")]

    def assigned(self, image: Image | Scene | Failure) -> Image | Scene | Failure:
        """Let an image choose its model, if it is to."""
        try:
            return chosen(image) if self.chooses and isinstance(image, Image) else image
        except InputError as error:
            return Failure(image.source, str(error))

    def admitted(self, model: Model, field: Field) -> Field:
        """Stop at an image that lies outside its model's world."""
        if field.refusal:
            raise InputError(field.refusal)
        return field

    def fields(self, inputs: Iterable[Any]) -> Iterator[Encoded | Scene | Failure]:
        """Read and encode each image of the inputs."""
        for image in map(self.assigned, self.images(inputs)):
            if not isinstance(image, Image):
                yield image
                continue
            model = self.reader_of(image.model).model
            image = replace(image, up=self.up) if isinstance(image, Solid) else image
            try:
                yield Encoded(model, self.admitted(model, field_of(model, image, self.background)))
            except InputError as error:
                yield Failure(image.source, str(error))

    def scenes(
        self,
        items: Iterable[Encoded | Scene | Failure],
        wanted: Callable[[Model], Wanted] = lambda _: None,
        together: Callable[[list[Scene]], None] = lambda _: None,
    ) -> Iterator[Scene | Failure]:
        """Find the parts of each field. ``wanted`` names the primitives, and is asked only of a model that has one.

        ``together`` is shown the scenes that one model has made at once.
        """
        for batch in batches(items, _share_of_batch):
            fields: dict[Model, list[Field]] = {}
            for item in batch:
                if isinstance(item, Encoded):
                    fields.setdefault(item.model, []).append(item.field)
            made = {model: model.scenes(own, self.seed, wanted(model)) for model, own in fields.items()}
            for scenes in made.values():
                together(scenes)
            found = {model: iter(scenes) for model, scenes in made.items()}
            for item in batch:
                if isinstance(item, Encoded):
                    yield next(found[item.model])
                else:
                    yield self.adopted(item) if isinstance(item, Scene) else item

    def scene(self, image: Any, wanted: Wanted = None, job: str = "detect") -> Scene:
        """Read an input that holds one image."""
        return only(self.scenes(self.fields(self.one_image(image, job)), lambda _: wanted))

    def mismatch(self, first: Scene, other: Scene) -> Failure | None:
        """Refuse an image that chose another model than the first did, in a job that takes its images together."""
        names = {first.model.name, other.model.name}
        if not self.chooses or len(names) == 1 or names - {claim.model for claim in registry.claims()}:
            return None
        return Failure(
            other.source,
            f"it is read by {other.model.name} and {first.source} by {first.model.name}, "
            "but one model must read them all; give each kind apart, or name a --model",
        )
