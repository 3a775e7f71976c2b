"""Which parts a user's marks stand for."""

from collections.abc import Callable, Sequence

import numpy as np

from zeroc.core.errors import InputError
from zeroc.core.scene import Scene

#: In a picture, a mask is a part from this IoU. Among colour numbers it must be exactly that part.
_ROUGHLY = 0.5

#: Given a scene, a mask, the (parts,) pixels that it shares with each part and their sizes: marks the parts it means.
_Reading = Callable[[Scene, np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def _same_part(scene: Scene, mask: np.ndarray, shared: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Mark the part that a mask is."""
    iou = shared / np.maximum(1, mask.sum() + sizes - shared)
    least = 1 if scene.field.image.ndim == 2 else _ROUGHLY
    return np.asarray((iou >= least) & (iou == iou.max(initial=0)))


def _parts_under(scene: Scene, mask: np.ndarray, shared: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Mark the parts that lie half under a mask, or else the one that it overlaps most."""
    half = 2 * shared >= sizes
    chosen = half if half.any() else shared == shared.max(initial=0)
    return np.asarray(chosen & (shared > 0))


def _marked(scene: Scene, masks: Sequence[np.ndarray], kind: str, reading: _Reading) -> set[bytes]:
    """Return the cells of each part of a kind that some masks mean. A mask that means none is an error."""
    wide = scene.having([kind])
    numbers = [number for number in wide.listed.tolist() if wide.kind(number) == kind]
    pixels = [wide.part(number).pixels for number in numbers]
    sizes = np.array([len(own) for own in pixels])
    marked: set[bytes] = set()
    for place, mask in enumerate(masks, 1):
        shared = np.array([mask[tuple(own.T)].sum() for own in pixels])
        chosen = np.flatnonzero(reading(scene, mask, shared, sizes))
        if not len(chosen):
            raise InputError(f"mark {place} of {scene.source} lies on no {kind}")
        marked.update(wide.members[numbers[each]].tobytes() for each in chosen)
    return marked


def marked_parts(
    scenes: Sequence[Scene], marks: Sequence[list[np.ndarray]], kinds: Sequence[str]
) -> tuple[str, list[set[bytes]]]:
    """Return the target's kind, and the cells of each marked part in each scene.

    It is the first kind of which each mask is one part. Failing that, it is the first kind that each mask touches.
    """
    if not any(marks):
        raise InputError("nothing is marked, so there is nothing to acquire")
    complaints: list[str] = []
    for reading in (_same_part, _parts_under):
        complaints.clear()
        for kind in kinds:
            try:
                return kind, [_marked(scene, masks, kind, reading) for scene, masks in zip(scenes, marks, strict=True)]
            except InputError as error:
                complaints.append(str(error))
    raise InputError(f"{''.join(complaints[:1])}, and no other kind of part fits all the marks")
