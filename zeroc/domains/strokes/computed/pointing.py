"""The words for arrows and dashes: where a shaft starts, what its head points at, and whether a stroke is dashed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
from scipy import ndimage

from zeroc.core.cells import Sets
from zeroc.core.formulas import Formula
from zeroc.core.scene import Scene
from zeroc.domains.strokes.computed.centrelines import flanks
from zeroc.domains.strokes.computed.heads import Arrowhead
from zeroc.domains.strokes.computed.patches import Patch
from zeroc.domains.strokes.computed.shafts import Shaft
from zeroc.domains.strokes.field import InkField
from zeroc.domains.strokes.inking.windows import AROUND
from zeroc.domains.strokes.pages.marks import members_of, under

#: An arrow may stop short of a part by this many times its head's length, and this many pens.
_HEADS, _PENS = 2.0, 8.0
#: How much further a point counts for each pixel that it lies to one side, or behind.
_ASIDE = 1.5
#: The least share of a dashed stroke that is gaps.
_GAPS = 0.12


class _End(NamedTuple):
    """An end of an arrow, the way that it faces, and points beside the arrow that lie in no shape that it joins."""

    point: complex
    heading: complex
    reach: float
    own: np.ndarray


def _tip(patch: Patch | None) -> _End | None:
    if not isinstance(patch, Arrowhead):
        return None
    head = patch.head
    return _End(head.tip, head.heading, _HEADS * head.size + _PENS * head.pen, patch.flanks)


def _tail(patch: Patch | None) -> _End | None:
    if not isinstance(patch, Shaft) or not (tip := _tip(patch.head)):
        return None
    return _End(patch.tail, patch.heading, tip.reach, flanks(patch.course, len(patch.course) // 2, patch.pen))


def _patches(scene: Scene, _sets: Sets) -> list[Patch | None]:
    """Give each candidate its patch, if it is one."""
    drawing = cast(InkField, scene.field)
    return [next(iter(drawing.patches_among(each.cells)), None) for each in scene.candidates]


def _edge(patch: Patch) -> np.ndarray:
    """Return a shaft's centre line, the pixels of a mask in several pieces, or else a patch's rim."""
    if isinstance(patch, Shaft):
        return patch.course
    if ndimage.label(patch.mask, AROUND)[1] > 1:
        return (np.argwhere(patch.mask) + patch.origin) @ np.array([1j, 1])
    return patch.rim


def _edges(scene: Scene, _sets: Sets) -> list[np.ndarray]:
    """Give each candidate its rim, or its centre line, as complex points at the size of the ink."""
    drawing = scene.field
    points = ((drawing.cells.position + 0.5) * max(drawing.owner.shape) / max(drawing.shape) - 0.5) @ np.array([1j, 1])
    pairs = zip(scene.measured(_patches), scene.candidates, strict=True)
    return [_edge(patch) if patch else points[each.cells] for patch, each in pairs]


def _distance(end: _End, edge: np.ndarray) -> float:
    steps = (edge - end.point) / end.heading
    return float((np.abs(steps) + _ASIDE * (np.abs(steps.imag) + np.maximum(-steps.real, 0))).min())


@dataclass(frozen=True)
class _Faces:
    """Pairs one end of each arrow with the nearest part of each kind that lies before it."""

    end_of: Callable[[Patch | None], _End | None]

    def __call__(self, scene: Scene, _sets: Sets) -> list[tuple[int, int]]:
        patches, edges = scene.measured(_patches), scene.measured(_edges)
        boxes = np.array([[edge.real.min(), edge.imag.min(), edge.real.max(), edge.imag.max()] for edge in edges])
        ends = {number: end for number, patch in enumerate(patches) if (end := self.end_of(patch))}
        necks = np.array([patch.flanks for patch in patches if isinstance(patch, Arrowhead)], complex).ravel()
        listed, found = np.isin(np.arange(len(edges)), scene.listed), []
        for number, end in ends.items():
            point = np.array([end.point.real, end.point.imag])
            near = listed & (np.maximum(boxes[:, :2] - point, point - boxes[:, 2:]).max(1) < end.reach)
            best: dict[str, tuple[float, int]] = {}
            for other in np.flatnonzero(near).tolist():
                patch, distance = patches[other], _distance(end, edges[other])
                if other == number or (patch and patch.covers(end.own).any()):
                    continue
                if patch and patch.covers(np.array([end.point])).any():
                    distance = min(distance, patch.pen)
                # An area that other arrows run in, or a sliver between heads, comes after any shape.
                if patch and distance < end.reach and patch.covers(necks).any():
                    distance = 0.5 * end.reach + 3 * distance
                if distance < end.reach:
                    distance += 0.2 * end.reach * bool(patch and patch.mask.sum() < (0.3 * end.reach) ** 2)
                    kind = scene.kind(other)
                    best[kind] = min(best.get(kind, (np.inf, other)), (distance, other))
            found += [(number, other) for _, other in best.values()]
        return found


def _heads(scene: Scene, _sets: Sets) -> list[tuple[int, int]]:
    """Pair each shaft with its head."""
    numbers = {patch: number for number, patch in enumerate(scene.measured(_patches))}
    shafts = (patch for patch in numbers if isinstance(patch, Shaft) and patch.head in numbers)
    return [(numbers[shaft], numbers[shaft.head]) for shaft in shafts]


@dataclass(frozen=True)
class _Paired(Formula):
    """Holds of some pairs of candidates, and of composite parts that hold such a pair."""

    pairs: Callable[[Scene, Sets], list[tuple[int, int]]]

    def _codes(self, scene: Scene, sets: Sets) -> np.ndarray:
        holders = [[number] for number in range(len(scene.candidates))]
        for union in range(len(holders), sets.count):
            for leaf in scene.leaves(union):
                holders[leaf].append(union)
        pairs = scene.measured(self.pairs) if holders else []
        return np.array([(a << 32) + b for one, other in pairs for a in holders[one] for b in holders[other]], np.int64)

    def holds(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        first, second = (np.asarray(each, np.int64) for each in operands)
        return np.isin((first << 32) + second, scene.measured(self._codes, *operands))


def _dashed_candidates(scene: Scene, _sets: Sets) -> np.ndarray:
    """Mark the candidates along which there are several gaps that were filled in."""
    drawing = cast(InkField, scene.field)
    found = np.zeros(len(scene.candidates), bool)
    if not drawing.markup.gaps.any():
        return found
    gap = ndimage.label(drawing.markup.gaps, AROUND)[0]
    drawn = drawing.owner >= 0
    cells, gaps = drawing.owner[drawn], gap[drawn]
    on_cell = {int(cells[own[0]]): gaps[own] for own in members_of(cells)}
    for number, patch in enumerate(scene.measured(_patches)):
        if patch:
            met = under(gap, _edge(patch))
        else:
            met = np.concatenate([gaps[:0], *(on_cell.get(cell, gaps[:0]) for cell in scene.members[number].tolist())])
        found[number] = len(np.unique(met[met > 0])) >= 2 and np.mean(met > 0) > _GAPS
    return found


def _dashed(scene: Scene, sets: Sets) -> np.ndarray:
    """A figure is dashed if all its strokes are; and one with an arrow, if the arrow's shaft is."""
    own, patches = scene.measured(_dashed_candidates), scene.measured(_patches)
    found = []
    for leaves in map(scene.leaves, range(sets.count)):
        shafts = [leaf for leaf in leaves if isinstance(patches[leaf], Shaft)]
        found.append(own[shafts or leaves].all())
    return np.array([*found, False])


class _InDashes(Formula):
    def holds(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        return scene.measured(_dashed, *operands)[operands[0]]


FORMULAS: dict[str, Formula] = {
    "dashed": _InDashes(),
    "leads_to": _Paired(_heads),
    "points_at": _Paired(_Faces(_tip)),
    "starts_at": _Paired(_Faces(_tail)),
}
