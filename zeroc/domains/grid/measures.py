"""The formulas of the words for objects. Each measure is taken of all a scene's operands at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from zeroc.core.cells import Sets
from zeroc.core.examples import turns_of
from zeroc.core.formulas import Formula, OneOf, Superlative
from zeroc.core.scene import Scene
from zeroc.domains.boxes.definitions import BoxScorer, boxes_of
from zeroc.domains.grid.words import COLOURS

#: Up to this many operands, the table of which touch is kept whole.
_FEW = 2048


def _sizes(scene: Scene, sets: Sets) -> np.ndarray:
    return sets.sizes


def _colours(scene: Scene, sets: Sets) -> np.ndarray:
    """The colour of each set, or -1 if it has several."""
    if not sets.count:
        return np.zeros(0, np.int64)
    least, most = sets.bounds(scene.field.image[tuple(scene.field.cells.lattice.T)].astype(np.int64))
    return np.where(least == most, least, -1)


def _on_border(scene: Scene, sets: Sets) -> np.ndarray:
    boxes = boxes_of(scene, sets)
    return ((boxes[:, :2] == 0) | (boxes[:, 2:4] + 1 == scene.field.shape)).any(1)


def _solid(scene: Scene, sets: Sets) -> np.ndarray:
    boxes = boxes_of(scene, sets)
    return (boxes[:, 2:4] - boxes[:, :2] + 1).prod(1) == sets.sizes


class _Silhouettes(NamedTuple):
    """The different shapes, cropped, and the number of each set's."""

    masks: list[np.ndarray]
    number: np.ndarray


def _shapes(scene: Scene, sets: Sets) -> _Silhouettes:
    boxes, members = boxes_of(scene, sets), scene.members
    sides = (boxes[:, 2:4] - boxes[:, :2] + 1).tolist()
    numbers = dict[object, int]()
    masks = list[np.ndarray]()
    found = []
    for operand, (side, solid) in enumerate(zip(sides, _solid(scene, sets).tolist(), strict=True)):
        mask = np.full(side, solid)
        if not solid:
            mask[tuple((scene.field.cells.lattice[members[operand]] - boxes[operand, :2]).T)] = True
        found.append(numbers.setdefault((*side, mask.tobytes()), len(numbers)))
        masks += [mask] * (len(numbers) - len(masks))
    return _Silhouettes(masks, np.array(found, int))


def _shape(scene: Scene, sets: Sets) -> np.ndarray:
    return scene.measured(_shapes, sets.count - 1).number


def _of_shape(measure: Callable[[np.ndarray], object], scene: Scene, sets: Sets) -> np.ndarray:
    """Number the values that ``measure`` takes, once for each shape. False is 0 and True is 1."""
    masks, number = scene.measured(_shapes, sets.count - 1)
    seen: dict[object, int] = {False: 0, True: 1}
    return np.array([seen.setdefault(measure(mask), len(seen)) for mask in masks], int)[number]


def _is_hollow(mask: np.ndarray) -> bool:
    return min(mask.shape) > 2 and bool(scipy.ndimage.label(~np.pad(mask, 1))[1] > 1)


def _is_symmetric(mask: np.ndarray) -> bool:
    return bool((mask == mask[::-1]).all() or (mask == mask[:, ::-1]).all())


def _in_any_turn(mask: np.ndarray) -> object:
    return min((each.shape, each.tobytes()) for each in turns_of(mask, upright=False))


def _contacts(scene: Scene, sets: Sets) -> "np.ndarray | scipy.sparse.csr_array":
    """Mark the pairs of sets that share a cell or an edge."""
    height, width = np.add(scene.field.shape, 2)
    pixel = (scene.field.cells.lattice[sets.cell] + 1) @ (width, 1)

    def table(steps: list[int]) -> "scipy.sparse.csr_array":
        places = np.repeat(sets.owner, len(steps)), np.add.outer(pixel, steps).ravel()
        return scipy.sparse.csr_array((np.ones(len(places[0]), bool), places), (sets.count, height * width))

    touching = table([0]) @ table([0, 1, -1, width, -width]).T
    return touching.toarray() if sets.count <= _FEW else touching


class _Touches(Formula):
    def holds(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        table, (first, second) = scene.measured(_contacts, *operands), operands
        if isinstance(table, np.ndarray):
            return table[first, second]
        first, second = sorted(operands, key=np.size)
        rows, row = np.unique(first, return_inverse=True)
        return table[rows].toarray()[row.reshape(first.shape), second]


@dataclass(frozen=True)
class _Measured(Formula):
    """Decides a word from one measure of each argument."""

    measure: Callable[[Scene, Sets], np.ndarray]
    decide: Callable[..., np.ndarray] = partial(np.not_equal, 0)

    def holds(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        values = scene.measured(self.measure, *operands)
        return self.decide(*(values[each] for each in operands))


@dataclass(frozen=True)
class _SizeRank(Superlative):
    """With a sign of 1, no rival has more cells; with -1, none has fewer."""

    sign: int

    def among(self, scene: Scene, operands: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        sizes = self.sign * scene.measured(_sizes, operands, rivals)
        return sizes[operands] >= sizes[rivals].max(initial=sizes.min())


def _is_square(box: np.ndarray) -> np.ndarray:
    return box[..., 2] - box[..., 0] == box[..., 3] - box[..., 1]


def _share(axis: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a[..., axis] <= b[..., axis + 2]) & (b[..., axis] <= a[..., axis + 2])


def _collinear(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The box about both is one cell thick."""
    return (np.minimum(a[..., :2], b[..., :2]) == np.maximum(a[..., 2:4], b[..., 2:4])).any(-1)


FORMULAS: dict[str, Formula] = {
    **{name: OneOf(_colours, number) for number, name in enumerate(COLOURS)},
    "pixel": OneOf(_sizes, 1),
    "solid": _Measured(_solid),
    "square": BoxScorer(_is_square),
    "hollow": _Measured(partial(_of_shape, _is_hollow)),
    "symmetric": _Measured(partial(_of_shape, _is_symmetric)),
    "on_border": _Measured(_on_border),
    "largest": _SizeRank(1),
    "smallest": _SizeRank(-1),
    "touches": _Touches(),
    "same_shape": _Measured(_shape, np.equal),
    "congruent": _Measured(partial(_of_shape, _in_any_turn), np.equal),
    "same_size": _Measured(_sizes, np.equal),
    "larger": _Measured(_sizes, np.greater),
    "same_row": BoxScorer(partial(_share, 0)),
    "same_col": BoxScorer(partial(_share, 1)),
    "collinear": BoxScorer(_collinear),
}
