"""Shapes that a taught primitive should not be found in. They are only for its report, and never trained on."""

from collections.abc import Iterator, Sequence

import numpy as np
import PIL.Image
import PIL.ImageDraw
from scipy import ndimage
from scipy.spatial import KDTree

from zeroc.core.examples import MarkedImage, cropped, turns_of

_ROUND = np.linspace(0, 2 * np.pi, 49)
#: Paths through the unit square.
_STOCK: dict[str, Sequence[tuple[float, float]]] = {
    "triangles": [(0, 1), (0.5, 0), (1, 1), (0, 1)],
    "squares": [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)],
    "rings": [*zip(0.5 + np.cos(_ROUND) / 2, 0.5 + np.sin(_ROUND) / 2, strict=True)],
    "plus signs": [(0, 0.5), (1, 0.5), (0.5, 0.5), (0.5, 0), (0.5, 1)],
    "corners": [(0, 0), (0, 1), (1, 1)],
    "zigzags": [(0, 0), (1, 0), (0, 1), (1, 1)],
    "bars": [(0, 0.5), (1, 0.5)],
}
#: A shape is no miss if, at some turn, its outline and an example's stay within this share of their size.
_ALIKE = 0.11
#: How many examples lend their size and ink to the near misses.
_MODELS = 4


def _outline(mask: np.ndarray) -> np.ndarray:
    filled = ndimage.binary_fill_holes(mask)
    points = np.argwhere(filled & ~ndimage.binary_erosion(filled))
    return points[:: len(points) // 400 + 1]


def _normalised(points: np.ndarray, stretched: bool) -> np.ndarray:
    """Centre points in a circle of diameter 1. Stretched, they first get the same spread along both axes."""
    centred = (points - points.mean(0)) / (np.maximum(points.std(0), 0.5) if stretched else 1)
    return centred / max(1e-6, 2 * np.hypot(*centred.T).max())


def _resembles(shape: np.ndarray, masks: Sequence[np.ndarray], angles: np.ndarray) -> bool:
    own = _outline(shape)
    turned = [own @ [[np.cos(a), -np.sin(a)], [way * np.sin(a), way * np.cos(a)]] for a in angles for way in (1, -1)]
    for stretched in (False, True):
        trees = [KDTree(_normalised(each, stretched)) for each in turned]
        for points in map(_outline, masks):
            other = KDTree(_normalised(points, stretched))
            if any(other.query(tree.data)[0].max() < _ALIKE > tree.query(other.data)[0].max() for tree in trees):
                return True
    return False


def _shapes(mask: np.ndarray, pictures: bool) -> Iterator[tuple[str, np.ndarray]]:
    """Draw the stock paths at a mask's size and thickness, and cut the mask in half."""
    own = cropped(mask)
    side, depth = max(5, *own.shape), ndimage.distance_transform_edt(np.pad(own, 1))
    solid = depth.max() > 0.25 * side
    width = max(1, round(2 * np.quantile(depth[depth > 0], 0.9) - 1)) if pictures and not solid else 1
    for name, path in _STOCK.items():
        canvas = PIL.Image.new("1", (side + width - 1,) * 2)
        points = [(round(x * (side - 1)) + width // 2, round(y * (side - 1)) + width // 2) for x, y in path]
        PIL.ImageDraw.Draw(canvas).line(points, 1, width, "curve")
        yield name, ndimage.binary_fill_holes(np.array(canvas)) if solid else np.array(canvas, bool)
    for half in (own[: (len(own) + 1) // 2], own[:, : (own.shape[1] + 1) // 2]):
        yield "halves of the examples", half


def near_misses(examples: Sequence[MarkedImage]) -> Iterator[tuple[str, MarkedImage, np.ndarray, np.ndarray]]:
    """Yield each one's kind, the example whose colours it has, its image, and its mask in that."""
    pictures = examples[0].field.image.ndim == 3
    masks = [mask for one in examples for mask in one.masks][:20]
    angles = np.linspace(0, 2 * np.pi, 24 if pictures else 4, endpoint=False)
    for number, one in enumerate([one for one in examples if one.masks][:_MODELS]):
        image, mask = one.field.image, one.masks[0]
        paper = np.array(one.field.background, image.dtype) if not pictures else np.median(image[~mask], axis=0)
        inks = image[mask].reshape(mask.sum(), -1).astype(float)
        ink = image[mask][np.abs(inks - paper).sum(1).argmax()]
        for kind, shape in _shapes(mask, pictures):
            if shape.sum() > 1 and not _resembles(shape, masks, angles):
                room = np.maximum(np.subtract(image.shape[:2], shape.shape), 4) if pictures else np.full(2, 4)
                turns = turns_of(np.pad(shape, np.stack([room // 2, room - room // 2], 1)), False)
                shown = turns[number % len(turns)] if kind in _STOCK else turns[0]
                drawn = np.where(shown[..., None] if image.ndim == 3 else shown, ink, paper)
                yield kind, one, np.ascontiguousarray(drawn, image.dtype), shown
