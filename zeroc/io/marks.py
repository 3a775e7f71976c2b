"""Reading marks: from Python, from a file, and from what an ARC task changes."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from zeroc.core.errors import InputError, UsageError
from zeroc.core.files import read_json, read_json_lines
from zeroc.core.media import Image
from zeroc.core.scene import Scene
from zeroc.io.image import Failure
from zeroc.io.masks import read_mask

_SHAPE = "for each image a list of masks, each a list of [row, column]"


def read_marks(marks: Any) -> list[list[np.ndarray]]:
    """Return each image's masks as ``read_mask`` does. A file is JSON, or JSON Lines with a line for each image."""
    if isinstance(marks, str | os.PathLike):
        path = Path(marks)
        marks = [record for _, record in read_json_lines(path)] if path.suffix.lower() == ".jsonl" else read_json(path)
    if isinstance(marks, dict):
        marks = marks.get("marks", marks.get("pairs"))
    if not isinstance(marks, list | tuple):
        raise UsageError(f"marks must hold {_SHAPE}")
    listed: list[Any] = [each.get("marked", each.get("marks")) if isinstance(each, dict) else each for each in marks]
    if not all(isinstance(each, list | tuple) or np.ndim(each) == 3 for each in listed):
        raise UsageError(f"marks must hold {_SHAPE}")
    first = next((each[0] for each in listed if len(each)), None)
    if isinstance(first, list | tuple) and first and np.isscalar(first[0]):
        listed = [listed]  # These are the masks of one image.
    return [[read_mask(mask) for mask in each] for each in listed]


def training_pairs(
    images: Iterable[Image | Scene | Failure], becomes: int | None = None
) -> tuple[list[Image], list[np.ndarray]]:
    """Return the inputs of an ARC task's training pairs, and where each changes: to any colour, or to ``becomes``."""
    grids: dict[str, Image] = {}
    for image in images:
        if isinstance(image, Failure):
            raise InputError(str(image))
        if isinstance(image, Image) and "train[" in image.source.rpartition("#")[2]:
            grids[image.source] = image
    inputs = [image for source, image in grids.items() if source.endswith(".input")]
    if len({image.source.rpartition("train[")[0] for image in inputs}) != 1:
        raise UsageError(f"--changed takes one ARC task, and this is {'several' if inputs else 'none'}")
    changes = []
    taken: set[int] = set()
    for image in inputs:
        output = grids.get(image.source.removesuffix("input") + "output")
        if output is None or output.array.shape != image.array.shape:
            raise InputError(
                f"{image.source}: its output is missing or of another size, so --changed cannot compare them"
            )
        differs = image.array != output.array
        taken.update(output.array[differs].tolist())
        changes.append(differs if becomes is None else differs & (output.array == becomes))
    if taken and becomes is not None and becomes not in taken:
        raise InputError(f"no cell of the task becomes {becomes}; they become {', '.join(map(str, sorted(taken)))}")
    return inputs, changes


def _changed(scene: Scene, kind: str, changed: np.ndarray) -> list[np.ndarray]:
    parts = (part for part in scene.having([kind]).parts if part.kind == kind)
    return [part.mask for part in parts if changed[tuple(part.pixels.T)].any()]


def changed_parts(scenes: Sequence[Scene], changes: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
    """Mark the parts with a cell that changes, of the first computed kind that has any; or else of any kind."""
    primitives = [word for word in scenes[0].model.predicates.values() if word.proposes]
    for word in sorted(primitives, key=lambda word: not word.on_demand):
        marks = [_changed(scene, word.name, changed) for scene, changed in zip(scenes, changes, strict=True)]
        if any(marks):
            return marks
    raise InputError("the task changes no part of its inputs, so there is nothing to mark")
