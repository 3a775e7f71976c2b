"""The pixels of one COCO annotation: from a box, a turned box, polygons or run lengths."""

from typing import Any, NamedTuple

import numpy as np
from pycocotools import mask as runs
from scipy import ndimage

from zeroc.core.errors import InputError

#: What another format adds to a COCO document: an annotation's file and line, that it is ``relative``, and a split.
PLACE, RELATIVE, SPLIT = "zeroc.place", "zeroc.relative", "zeroc.split"


def _unpacked(text: str) -> list[int]:
    """Read compressed run lengths: five bits a character, and from the fourth on, a step from the last but one."""
    counts, value, shift = list[int](), 0, 0
    for code in text.encode("ascii"):
        bits = code - ord("0")
        if not 0 <= bits < 64 or shift > 60:
            raise ValueError
        value |= (bits & 31) << shift
        shift += 5
        if not bits & 32:
            signed = value - (1 << shift) if bits & 16 else value
            counts.append(signed + counts[-2] if len(counts) > 2 else signed)
            value = shift = 0
    return counts


def box_about(points: np.ndarray) -> list[float]:
    """Return the left, top, width and height of (n, 2) points."""
    return [*points.min(0), *np.ptp(points, axis=0)]


def patch_of(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the top, left, bottom and right of a mask that is not empty, inclusive; and the mask within those."""
    ((rows, columns),) = ndimage.find_objects(mask.astype(np.uint8, copy=False))
    return np.array([rows.start, columns.start, rows.stop - 1, columns.stop - 1]), mask[rows, columns] > 0


def turned(box: list[float], degrees: float) -> tuple[list[float], list[list[float]]]:
    """Turn a box clockwise about its centre. Return the box that then holds it, and its polygon."""
    left, top, width, height = box
    offsets = np.array([-1, 1, 1, -1]) * width / 2 + 1j * np.array([-1, -1, 1, 1]) * height / 2
    corners = complex(left + width / 2, top + height / 2) + offsets * np.exp(1j * np.radians(degrees))
    points = corners.round(6).view(float).reshape(4, 2)
    return box_about(points), [points.ravel().tolist()]


class Annotation(NamedTuple):
    """One labelled or detected part."""

    place: str
    kind: str
    #: Left, top, width and height; and polygons or run lengths. It has one or both.
    box: list[float] | None
    outline: Any
    score: float
    #: The text or the truth of each of its attributes.
    attributes: dict[str, str | bool]
    #: Whether its box and its polygons are in shares of the picture's width and height, and not in pixels.
    relative: bool = False

    def patch(self, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray | None]:
        """Return its top, left, bottom and right, inclusive; and its mask within those, unless it is only a box."""
        if self.relative:
            shapes: list[Any] = [self.box, *(self.outline or ())]
            box, *polygons = ((np.reshape(each, (-1, 2)) * shape[1::-1]).ravel() for each in shapes)
            outline = [each.tolist() for each in polygons]
            return self._replace(box=box.round(6).tolist(), outline=outline, relative=False).patch(shape)
        if self.outline and (mask := self._decoded(*shape)).any():
            return patch_of(mask)
        if self.box is None:
            raise InputError(f"{self.place}: its segmentation is empty, and it has no bbox")
        low = np.array(self.box[1::-1])
        high = low + self.box[:1:-1]
        if (high < 0).any() or (low > shape).any():
            raise InputError(f"{self.place}: its bbox lies outside the picture, which is {shape[0]} x {shape[1]}")
        box = np.floor(np.concatenate([low, np.maximum(high - 1, low)]) + 0.5)
        return box.clip(0, np.tile(shape, 2) - 1).astype(np.int64), None

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """Return its pixels."""
        (top, left, bottom, right), patch = self.patch(shape)
        mask = np.zeros(shape, bool)
        mask[top : bottom + 1, left : right + 1] = True if patch is None else patch
        return mask

    def _decoded(self, height: int, width: int) -> np.ndarray:
        try:
            return self._from_runs(height, width) if isinstance(self.outline, dict) else self._filled(height, width)
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{self.place}: its segmentation is neither polygons nor run lengths") from error

    def _from_runs(self, height: int, width: int) -> np.ndarray:
        """pycocotools leaves whatever was in memory past the last run, so the runs are checked and laid out here."""
        size = [int(side) for side in self.outline["size"]]
        if size != [height, width]:
            raise InputError(f"{self.place}: its mask is {size}, but the picture is {[height, width]}")
        given = self.outline["counts"]
        counts = _unpacked(given) if isinstance(given, str) else [int(count) for count in given]
        if not counts:
            return np.zeros(0, np.uint8)
        if sum(counts) != height * width:
            raise InputError(
                f"{self.place}: its run lengths add up to {sum(counts)}, but the picture has {height * width} pixels"
            )
        values = (np.arange(len(counts)) % 2).astype(np.uint8)
        return np.repeat(values, counts).reshape(width, height).T

    def _filled(self, height: int, width: int) -> np.ndarray:
        first = self.outline[0]
        # One polygon may be given bare: as its numbers, or as its points.
        bare = not isinstance(first, list) or np.shape(first) == (2,) == np.shape(self.outline[-1])
        polygons = [np.array(each, float).ravel() for each in ([self.outline] if bare else self.outline)]
        if any(len(each) % 2 or not np.isfinite(each).all() for each in polygons):
            raise ValueError
        far = 4 * (height + width)
        drawn = [each.clip(-far, far).tolist() for each in polygons if len(each) >= 6]
        return runs.decode(runs.merge(runs.frPyObjects(drawn, height, width))) if drawn else np.zeros(0, np.uint8)
