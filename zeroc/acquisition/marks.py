"""Which parts a user's marks stand for."""

from collections.abc import Sequence

import numpy as np

from zeroc.core.errors import InputError
from zeroc.core.scene import Scene

#: In a picture, a mask is a part from this IoU. Among colour numbers it must be exactly that part.
_ROUGHLY = 0.5


def _overlaps(scene: Scene, kind: str, masks: list[np.ndarray]) -> tuple[list[bytes], np.ndarray, np.ndarray]:
    """Return the cells of each part of a kind, their sizes, and the (masks, parts) pixels that they share."""
    wide = scene.having([kind])
    numbers = [n for n in wide.listed.tolist() if wide.kind(n) == kind]
    pixels = [wide.part(number).pixels for number in numbers]
    shared = np.array([[mask[tuple(own.T)].sum() for own in pixels] for mask in masks]).reshape(len(masks), len(pixels))
    return [wide.members[number].tobytes() for number in numbers], np.array(list(map(len, pixels))), shared


def marked_parts(
    scenes: Sequence[Scene], marks: Sequence[list[np.ndarray]], kinds: Sequence[str]
) -> tuple[str, list[set[bytes]]]:
    """Return the target's kind, and the cells of each marked part in each scene.

    It is the first kind of which each mask is one part. Failing that, it is the first kind that each mask touches:
    a mask then marks the parts that lie half under it, or else the one that it overlaps most.
    """
    if not any(marks):
        raise InputError("nothing is marked, so there is nothing to acquire")
    lacking = ""
    for exact in (True, False):
        for kind in kinds:
            found: list[set[bytes]] = [set() for _ in scenes]
            fits = True
            for scene, masks, marked in zip(scenes, marks, found, strict=True):
                cells, sizes, shared = _overlaps(scene, kind, masks)
                least = 1 if scene.field.image.ndim == 2 else _ROUGHLY
                for number, (mask, own) in enumerate(zip(masks, shared, strict=True)):
                    if exact:
                        iou = own / np.maximum(1, mask.sum() + sizes - own)
                        chosen = (iou >= least) & (iou == iou.max(initial=0))
                    else:
                        half = 2 * own >= sizes
                        chosen = (own > 0) & (half if half.any() else own == own.max(initial=0))
                    marked.update(cells[n] for n in np.flatnonzero(chosen))
                    if not chosen.any():
                        fits = False
                        lacking = lacking or f"mark {number + 1} of {scene.source} lies on no {kind}" * (not exact)
            if fits:
                return kind, found
    raise InputError(f"{lacking}, and no other kind of part fits all the marks")
