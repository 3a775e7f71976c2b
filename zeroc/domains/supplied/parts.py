"""Checking a user's parts and tables, and making a scene of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from zeroc.core import plugins, registry
from zeroc.core.cells import Cells
from zeroc.core.errors import UsageError, hint
from zeroc.core.functions import is_tensor, logits_of
from zeroc.core.media import PICTURES, Image
from zeroc.core.model import Model
from zeroc.core.names import check_new_name, key
from zeroc.core.predicate import Predicate
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.domains.boxes.spatial import with_box_words
from zeroc.domains.supplied.domain import Supplied, SuppliedField, TableScorer
from zeroc.io.image import check_pixels
from zeroc.io.inputs import read_one
from zeroc.io.outlines import patch_of

_KEYS = ("kind", "box", "mask", "score")


def _numbers(value: Any, what: str) -> np.ndarray:
    try:
        array = np.asarray(value.detach().cpu().double() if is_tensor(value) else value)
        return array if array.dtype == bool else array.astype(float)
    except (ValueError, TypeError) as error:
        raise UsageError(f"{what} must be numbers, in rows of one length") from error


def _name(kind: Any, what: str) -> str:
    name = "_".join(kind.split()) if isinstance(kind, str) else ""
    if not name or not name.isprintable():
        raise UsageError(f'{what} needs a "kind", such as "otter"')
    return name


def _extent(part: Mapping[str, Any], shape: tuple[int, ...], what: str) -> tuple[np.ndarray, np.ndarray | None]:
    """Return a part's box, and its mask within that. A mask wins over a box."""
    if part.get("mask") is not None:
        mask = _numbers(part["mask"], f"{what}: the mask")
        if mask.shape != shape:
            raise UsageError(f"{what}: the mask has the shape {mask.shape}, but the scene has {shape}")
        if not (mask >= 0.5).any():
            raise UsageError(f"{what}: the mask is empty")
        return patch_of(mask >= 0.5)
    if part.get("box") is None:
        raise UsageError(f'{what} needs a "box" or a "mask"')
    box = _numbers(part["box"], f"{what}: the box").astype(float).round()
    if box.shape != (4,) or not np.isfinite(box).all() or (box[:2] > box[2:]).any():
        raise UsageError(f"{what}: a box is (top, left, bottom, right), inclusive, not {box.tolist()}")
    if (box[2:] < 0).any() or (box[:2] >= shape).any():
        raise UsageError(f"{what}: the box {box.astype(int).tolist()} lies outside the scene, which is {shape}")
    # Detectors' boxes often reach a little past the edge.
    return box.clip(0, np.tile(shape, 2) - 1).astype(np.int64), None


def _logit(part: Mapping[str, Any], what: str) -> float:
    score: Any = 1.0 if part.get("score") is None else part["score"]
    if getattr(score, "ndim", None) == 0:
        score = score.item()
    if not isinstance(score, Real) or not 0 <= float(score) <= 1:
        raise UsageError(f"{what}: the score is a probability, not {score!r:.20}")
    return float(logits_of(float(score)))


def _word(name: str, given: Any, count: int, kinds: tuple[str, ...]) -> Predicate:
    check_new_name(str(name))
    if key(name) in map(key, kinds):
        raise UsageError(f'scores: "{name}" is also the kind of a part')
    table = _numbers(given, f'scores: "{name}"').astype(float)
    if table.shape not in ((count,), (count, count)):
        raise UsageError(
            f'scores: "{name}" has the shape {table.shape}, but {count} parts need ({count},) or ({count}, {count})'
        )
    if not ((table >= 0) & (table <= 1)).all():
        raise UsageError(f'scores: "{name}" must hold probabilities, from 0 to 1')
    kept = given if is_tensor(given) and given.requires_grad else table
    return registry.new_word(name, table.ndim, on=kinds).scored_by(TableScorer(kept))


def scene_shape(shape: Sequence[int] | None, of_masks: Sequence[int], image: Image | None) -> tuple[int, int]:
    """Check a scene's height and width. If they are not given, they are the image's, or else the masks'."""
    if shape is None:
        shape = image.array.shape[:2] if image else of_masks
    size = _numbers(shape, "the shape")
    if size.shape not in ((2,), (3,)) or not np.isfinite(size).all() or (size % 1).any():
        raise UsageError("give the scene's shape=(height, width)")
    height, width = int(size[0]), int(size[1])
    check_pixels(max(0, height), width)
    if image and image.array.shape[:2] != (height, width):
        raise UsageError(f"the image is {image.array.shape[:2]}, but the shape is {(height, width)}")
    return height, width


def supplied_field(
    found: Sequence[tuple[np.ndarray, np.ndarray | None]],
    size: tuple[int, ...],
    image: Image | None,
    painted: bool = True,
) -> SuppliedField:
    """Make a cell of each box, with its mask within it or None. Unless ``painted``, no pixel has an owner."""
    extents = np.array([extent for extent, _ in found], np.int64).reshape(-1, 4)
    # Smaller parts are painted last, so that each can be seen, and picked by a pixel.
    owner = np.full(size if painted else (1, 1), -1, np.int32)
    for number in np.argsort(-(extents[:, 2:] - extents[:, :2] + 1).prod(1), kind="stable") if painted else ():
        (top, left, bottom, right), patch = found[number]
        owner[top : bottom + 1, left : right + 1][... if patch is None else patch] = number
    ones = np.ones(len(found), np.float32)
    centre = (extents[:, :2] + extents[:, 2:]).astype(np.float32) / 2
    cells = Cells(ones[:, None], extents[:, :2], np.arange(len(found)), centre, ones, 0 * ones)
    source, shown = (image.source, image.array) if image else ("<supplied parts>", owner)
    return SuppliedField(source, shown, cells, owner, 0, False, extents=extents, patches=[patch for _, patch in found])


def scene_of(
    parts: Iterable[Any],
    shape: Sequence[int] | None,
    scores: Mapping[str, Any],
    kinds: Iterable[str],
    image: Image | None,
) -> Scene:
    """Check some parts and their tables, and make a scene of them."""
    listed = list(parts) if isinstance(parts, Iterable) and not isinstance(parts, Mapping) else [parts]
    for number, part in enumerate(listed):
        if not isinstance(part, Mapping):
            raise UsageError(f'part {number} must be a dict, such as {{"kind": "otter", "box": (5, 5, 20, 20)}}')
        if unknown := [str(name) for name in part if name not in _KEYS]:
            raise UsageError(
                f'part {number}: unknown key "{unknown[0]}"{hint(unknown[0], _KEYS) or "; use " + ", ".join(_KEYS)}'
            )
    if not isinstance(scores, Mapping):
        raise UsageError("scores must be a dict from each word to its table")
    masks = (np.shape(part["mask"]) for part in listed if part.get("mask") is not None)
    size = scene_shape(shape, next(masks, ()), image)
    places = [f"part {number}" for number in range(len(listed))]
    own = [_name(part.get("kind"), place) for part, place in zip(listed, places, strict=True)]
    further = [_name(kind, "each of kinds") for kind in ([kinds] if isinstance(kinds, str) else kinds)]
    spelled: dict[str, str] = {}
    for name in (*own, *further):
        spelled.setdefault(key(name), name)
    names = tuple(spelled.values())
    found = [_extent(part, size, place) for part, place in zip(listed, places, strict=True)]
    field = supplied_field(found, size, image)
    if image is None:
        colours = np.array([*(1 + list(spelled).index(key(name)) % 9 for name in own), 0], np.int8)
        field = replace(field, image=colours[field.owner])

    words = [registry.new_word(name, 1, proposes=True) for name in names]
    words += [_word(name, table, len(found), names) for name, table in scores.items()]
    candidates = [
        Candidate(spelled[key(own[number])], np.array([number]), _logit(part, places[number]))
        for number, part in enumerate(listed)
    ]
    scene = Scene(Model("of supplied parts", Supplied(), (), with_box_words(words)), field, candidates)
    scene.listed = np.arange(len(candidates))
    return scene.with_predicates(*plugins.active().words_for(scene.model.predicates))


def shown_image(image: Any) -> Image | None:
    """Read the picture that some parts were found in, if one is given."""
    return None if image is None else read_one(image, PICTURES)


def from_parts(
    parts: Iterable[Any], shape: Sequence[int] | None, scores: Mapping[str, Any], kinds: Iterable[str], image: Any
) -> Scene:
    """Do the work of ``Scene.from_parts``."""
    return scene_of(parts, shape, scores, kinds, shown_image(image))
