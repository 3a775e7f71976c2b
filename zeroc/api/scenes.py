"""Making scenes for users to hold."""

from pathlib import Path
from typing import Any

from zeroc.core import plugins
from zeroc.core.files import as_path
from zeroc.core.media import BackgroundLike
from zeroc.core.model import Model
from zeroc.core.scene import Scene
from zeroc.energy.devices import DeviceLike
from zeroc.io.models import ModelLike
from zeroc.io.scenes import SceneReader


def scene(
    image: Any,
    model: ModelLike | None = None,
    *,
    background: BackgroundLike = None,
    up: str = "y",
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
    found = SceneReader(model, background, seed, device, up).scene(image)
    return found.having(word.name for word in found.model.predicates.values() if word.proposes and not word.secondary)


def load_parts(file: str | Path, annotations: str | Path | None = None) -> Model:
    """Return a model whose parts are those that some labels list for each picture, by the picture's file name.

    ``file`` is a COCO file, a YOLO data set's YAML or folder, or a file or a folder of Pascal VOC or LabelMe.
    A COCO file of results needs the ``annotations`` that name its images and categories.
    """
    from zeroc.domains.supplied.annotations import annotated_model

    model = annotated_model(as_path("file", file), None if annotations is None else as_path("annotations", annotations))
    return model.with_predicates(*plugins.active().words_for(model.predicates))
