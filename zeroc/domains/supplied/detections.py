"""A scene of a ``supervision.Detections``. Only its arrays are read, so nothing here imports supervision."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from zeroc.core.errors import UsageError
from zeroc.core.scene import Scene
from zeroc.domains.supplied.parts import scene_of, scene_shape, shown_image
from zeroc.io.outlines import Annotation

Names = Mapping[int, str] | Sequence[str]


def _kinds(detections: Any, names: Mapping[Any, str]) -> list[str]:
    if names and detections.class_id is not None:
        if unnamed := set(detections.class_id.tolist()) - names.keys():
            raise UsageError(f"names has no entry for the class_id {min(unnamed)}")
        return [names[number] for number in detections.class_id.tolist()]
    if "class_name" in detections.data or not len(detections.xyxy):
        return [str(name) for name in detections.data.get("class_name", ())]
    raise UsageError('these detections do not name their classes; give names=, or set data["class_name"]')


def _extent(detections: Any, number: int, shape: tuple[int, int]) -> dict[str, Any]:
    """Give a part its mask, or else its turned box, or else its box, whose edges are rounded as a COCO box's are."""
    if detections.mask is not None and (mask := np.asarray(detections.mask[number])).any():
        return {"mask": mask}
    left, top, right, bottom = corners = detections.xyxy[number].astype(float).tolist()
    if not (np.isfinite(corners).all() and left <= right and top <= bottom):
        raise UsageError(f"detection {number}: a box is (left, top, right, bottom), not {corners}")
    turned = detections.data.get("xyxyxyxy")
    outline = None if turned is None else [np.ravel(turned[number]).tolist()]
    annotation = Annotation(f"detection {number}", "", [left, top, right - left, bottom - top], outline, 1, {})
    return {"mask": annotation.mask(shape)} if outline else {"box": annotation.patch(shape)[0]}


def from_detections(
    detections: Any,
    shape: Sequence[int] | None,
    scores: Mapping[str, Any],
    names: Names | None,
    kinds: Iterable[str],
    image: Any,
) -> Scene:
    """Do the work of ``Scene.from_detections``."""
    if not all(hasattr(detections, name) for name in ("xyxy", "mask", "confidence", "class_id", "data")):
        raise UsageError(f"detections must be a supervision.Detections, not {type(detections).__name__}")
    named = dict(names if isinstance(names, Mapping) else enumerate(() if names is None else names))
    shown = shown_image(image)
    size = scene_shape(shape, () if detections.mask is None else detections.mask.shape[1:], shown)
    parts = []
    for number, kind in enumerate(_kinds(detections, named)):
        score = None if detections.confidence is None else detections.confidence[number]
        parts.append({"kind": kind, "score": score, **_extent(detections, number, size)})
    further = [kinds] if isinstance(kinds, str) else list(kinds)
    return scene_of(parts, size, scores, [*named.values(), *further], shown)
