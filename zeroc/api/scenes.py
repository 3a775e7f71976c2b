"""Making scenes for users to hold."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from zeroc.core import plugins
from zeroc.core.domain import BackgroundLike, Image
from zeroc.core.files import as_path
from zeroc.core.media import PICTURES
from zeroc.core.model import Model
from zeroc.core.scene import Scene
from zeroc.domains.supplied.parts import supplied_scene
from zeroc.energy.devices import DeviceLike
from zeroc.io.inputs import one_image, only
from zeroc.io.models import ModelLike
from zeroc.io.scenes import SceneReader


def scene(
    image: Any,
    model: ModelLike = "grid",
    *,
    background: BackgroundLike = None,
    seed: int = 0,
    device: DeviceLike = "auto",
) -> Scene:
    """Find the parts of one image. Their scores are computed as they are asked for, and every job takes the result.

    >>> corner = scene([[0, 0, 0, 0], [0, 2, 0, 0], [0, 2, 0, 0], [0, 2, 2, 2]], "exact")
    >>> [(part.kind, part.box) for part in corner.parts]
    [('Line', (3, 1, 3, 3)), ('Line', (1, 1, 3, 1)), ('object', (1, 1, 3, 3)), ('cluster', (1, 1, 3, 3))]
    >>> corner.scores("perp_edge")[0].round().tolist()
    [0.0, 1.0, 0.0, 0.0]
    """
    found = SceneReader(model, background, seed, device).scene(image)
    return found.having(word.name for word in found.model.predicates.values() if word.proposes)


def from_parts(
    parts: Iterable[Any], shape: Sequence[int] | None, scores: Mapping[str, Any], kinds: Iterable[str], image: Any
) -> Scene:
    """Do the work of ``Scene.from_parts``."""
    shown = None if image is None else only(one_image(image, "detect", PICTURES))
    if isinstance(shown, Scene):
        shown = Image(shown.source, shown.field.image)
    made = supplied_scene(parts, shape, scores, kinds, shown)
    return made.with_predicates(*plugins.active().words_for(made.model.predicates))


def load_parts(file: str | Path, annotations: str | Path | None = None) -> Model:
    """Return a model whose parts are those that a COCO file lists for each picture, by the picture's file name.

    A file of results needs the ``annotations`` that name its images and categories.
    """
    from zeroc.domains.supplied.annotations import annotated_model

    model = annotated_model(as_path("file", file), None if annotations is None else as_path("annotations", annotations))
    return model.with_predicates(*plugins.active().words_for(model.predicates))
