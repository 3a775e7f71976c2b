"""Where a patch lies, with respect to any other part. No network has seen a patch, so these words are computed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from zeroc.core.cells import Sets
from zeroc.core.forms import Filament, Form
from zeroc.core.formulas import Formula
from zeroc.core.gauge import gauge_of
from zeroc.core.scene import Scene
from zeroc.domains.boxes.definitions import BOX_RELATIONS, BoxScorer, boxes_of, without_colour

#: Rims touch within this many cells. A rim that is within this many of another lies on it.
_TOUCHING, _ON = 2.0, 0.7
#: The share of a part's rim that may lie on that of the part which it is inside.
_SHARED = 0.3
#: One part is higher than another, or further left, by this share of the larger's diagonal.
_OFFSET = 0.15


def _pitches(scene: Scene, sets: Sets) -> np.ndarray:
    return np.maximum.reduceat(scene.field.cells.pitch[sets.cell], sets.starts) if sets.count else np.zeros(0)


def _depths(points: np.ndarray, form: Form) -> np.ndarray:
    """Return how far within a form each point lies. Strokes hold what their convex hull does."""
    if not isinstance(form, Filament):
        return np.where(form.covered(np.rint(points)), 1, -1) * form.tree.query(points)[0]
    try:
        sides = scipy.spatial.ConvexHull(form.points).equations
    except scipy.spatial.QhullError:
        return np.full(len(points), -np.inf)
    return -(points @ sides[:, :2].T + sides[:, 2]).max(1)


def _is_inside(one: Form, other: Form, pitch: float) -> bool:
    if (one.box[0] < other.box[0] - pitch).any() or (one.box[1] > other.box[1] + pitch).any():
        return False
    depths = _depths(one.points, other)
    return bool(depths.min() > -pitch and np.mean(depths < _ON * pitch) < _SHARED)


def _touches(one: Form, other: Form, pitch: float) -> bool:
    reach = _TOUCHING * pitch
    return bool(np.isfinite(one.tree.query(other.points, distance_upper_bound=reach + 1)[0]).any())


@dataclass(frozen=True)
class _OfForms(Formula):
    """Decides a relation that needs two boxes to be near, from the forms of just such pairs."""

    definition: Callable[[Form, Form, float], bool]
    swapped: bool = False

    def holds(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        first, second = np.broadcast_arrays(*(operands[::-1] if self.swapped else operands))
        boxes, pitches = (scene.measured(each, *operands) for each in (boxes_of, _pitches))
        a, b, pitch = boxes[first], boxes[second], np.maximum(pitches[first], pitches[second])
        gap = np.maximum(a[..., :2] - b[..., 2:4], b[..., :2] - a[..., 2:4]).max(-1)
        computed = scene.is_computed(first) | scene.is_computed(second)
        near = (gap <= _TOUCHING * pitch + 1) & computed & (first != second) & (first >= 0) & (second >= 0)
        gauge, found = gauge_of(scene), np.zeros(first.shape, bool)
        known: dict[tuple[int, ...], bool] = scene.field.once((gauge, self.definition), dict)
        for place in map(tuple, np.argwhere(near)):
            pair = tuple(gauge.subject(scene.leaves(int(each[place]))) for each in (first, second))
            if pair not in known:
                known[pair] = self.definition(gauge.form(pair[0]), gauge.form(pair[1]), pitch[place])
            found[place] = known[pair]
        return found


def _leads(axis: int) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    def leads(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        size = np.maximum(*(np.hypot(box[..., 2] - box[..., 0], box[..., 3] - box[..., 1]) for box in (a, b)))
        return (b - a)[..., [axis, axis + 2]].mean(-1) > _OFFSET * size

    return leads


_OF_BOXES = BOX_RELATIONS | {"higher": _leads(0), "further_left": _leads(1)}
STAND_INS: dict[str, Formula] = {
    **{name: BoxScorer(without_colour(definition)) for name, definition in _OF_BOXES.items()},
    "inside": _OfForms(_is_inside),
    "encloses": _OfForms(_is_inside, swapped=True),
    "touches": _OfForms(_touches),
}
