"""The words for drawings that a formula decides: colours, ``collinear``, and the parts that are patches."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import cast

import numpy as np
from scipy import ndimage

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.core.formulas import Computed, Formula
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.domains.boxes.words import COLOURS
from zeroc.domains.photo.colours import named
from zeroc.domains.strokes.computed import pointing, shapes
from zeroc.domains.strokes.computed.heads import arrowheads_of
from zeroc.domains.strokes.computed.outlines import outlines_of
from zeroc.domains.strokes.computed.patches import Patch
from zeroc.domains.strokes.computed.placing import STAND_INS
from zeroc.domains.strokes.computed.regions import regions_of
from zeroc.domains.strokes.computed.shafts import shafts_of
from zeroc.domains.strokes.field import InkField, recalled
from zeroc.domains.strokes.words import COMPUTED

#: Ink whose channels differ by less than this has no hue. It is black below one level, and white above the other.
_HUELESS, _LEVELS = 48, (110, 200)
#: A fill has a hue from this difference on, and is named at this saturation at least. With none, it is white from here.
_TINT, _DEEP, _WHITE = 14, 0.47, 248
_GREYS = np.array([COLOURS.index(name) for name in ("black", "gray", "white")])
#: Lines in a row may overlap, and may stand aside from one another, by this many cells.
_OVERLAP, _ASIDE = 3.0, 1.5


def _cores(field: Field) -> np.ndarray:
    """Return (cells, 4): each cell's pixel that is least like the paper, and how unlike. A pen's edge is paler."""
    places = np.argwhere(field.owner >= 0)
    colours = _seen_at(field, places)
    strength = np.linalg.norm(colours - field.background, axis=1)
    owners = field.owner[tuple(places.T)]
    order = np.lexsort((-strength, owners))
    cells, first = np.unique(owners[order], return_index=True)
    cores = np.zeros((len(field.cells), 4))
    cores[cells] = np.column_stack([colours, strength])[order[first]]
    return cores


def _seen_at(field: Field, places: np.ndarray) -> np.ndarray:
    """Return the image's colours at (n, 2) places of ``owner``."""
    return field.image[tuple(((2 * places + 1) * field.shape // (2 * np.array(field.owner.shape))).T)].astype(float)


def _medians(values: np.ndarray, sets: Sets) -> np.ndarray:
    """Return the median of each column of (cells, k) values, over each nonempty set."""
    ordered = np.column_stack([own[np.lexsort((own, sets.owner))] for own in values[sets.cell].T])
    return (ordered[sets.starts + (sets.sizes - 1) // 2] + ordered[sets.starts + sets.sizes // 2]) / 2


def _usual(cores: np.ndarray, sets: Sets) -> np.ndarray:
    """Return the colour of each set of cores. Joints may have another's, and edges are pale, so medians decide."""
    colours, strength = cores[:, :3], cores[:, 3:]
    apart = np.abs(colours[sets.cell] - _medians(colours, sets)[sets.owner]).sum(1)
    is_alike = np.empty(len(apart), bool)
    is_alike[np.lexsort((apart, sets.owner))] = np.arange(len(apart)) <= (sets.starts + 2 * sets.sizes // 3)[sets.owner]
    alike = sets.where(is_alike)
    return _medians(colours, alike.where(strength[alike.cell, 0] >= _medians(strength, alike)[alike.owner, 0]))


def _of_paint(colour: np.ndarray) -> np.ndarray:
    """Deepen a tint until it can be named as ink is. One with no hue is white only if it is nearly so."""
    if np.ptp(colour) < _TINT:
        return np.full(3, np.mean(_LEVELS)) if _LEVELS[1] <= colour.max() < _WHITE else colour
    return colour.max() - (colour.max() - colour) * max(1, _DEEP * colour.max() / np.ptp(colour))


def _of_patch(field: InkField, patch: Patch, cores: np.ndarray) -> np.ndarray:
    """A painted area has its fill's colour. A bare one has its rim's if that has a hue, and else the paper's."""
    if patch.ground is None:
        colours = _seen_at(field, np.argwhere(patch.mask) + patch.origin)
        strength = np.linalg.norm(colours - field.background, axis=1)
        strong = np.flatnonzero(strength >= np.quantile(strength, 0.7))
        return _usual(np.column_stack([colours, strength]), Sets.of([strong]))[0]
    ground = np.median(_seen_at(field, patch.ground), 0)
    if patch.filled:
        return _of_paint(ground)
    cells = field.owner[patch.place][patch.mask & ~ndimage.binary_erosion(patch.mask)]
    rim = _usual(cores, Sets.of([cells[cells >= 0]]))[0] if (cells >= 0).any() else ground
    return rim if np.ptp(rim) >= _HUELESS else np.full(3, 255 * (ground.mean() > _LEVELS[0]))


def _of_candidates(scene: Scene, sets: Sets) -> np.ndarray:
    """Name the colour of each candidate, by its place in ``COLOURS``."""
    field = cast(InkField, scene.field)
    if not scene.candidates:
        return np.zeros(0, int)
    cores, sets = field.once(_cores, lambda: _cores(field)), sets.take(np.arange(len(scene.candidates)))
    inks = _usual(cores, sets)
    for number in np.flatnonzero(sets.cell[sets.starts] >= field.drawn).tolist():
        inks[number] = _of_patch(field, field.patches_among(scene.members[number])[0], cores)
    levels = inks.round().astype(np.uint8)
    greys = _GREYS[np.searchsorted(_LEVELS, levels.max(1))]
    return np.where(np.ptp(levels, axis=1) < _HUELESS, greys, named(levels[None]))


def _inks(scene: Scene, sets: Sets) -> np.ndarray:
    """Name the ink of each operand, or give -1 where its strokes differ."""
    own = scene.measured(_of_candidates)
    groups = (set(own[scene.leaves(operand)].tolist()) for operand in range(len(own), sets.count))
    return np.array([*own, *(group.pop() if len(group) == 1 else -1 for group in groups)], int)


@dataclass(frozen=True)
class _InkColour(Formula):
    """Decides one colour; or with none, that two parts have the same."""

    colour: int | None = None

    def holds(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        inks = scene.measured(_inks, *operands)
        first = inks[operands[0]]
        return (first == inks[operands[1]]) & (first >= 0) if self.colour is None else first == self.colour


def _courses(scene: Scene, sets: Sets) -> np.ndarray:
    """Return (operands, 6): as a line, each one's middle, its direction, half its length and its pitch."""
    forms = [scene.field.form(cells, "Line") for cells in sets.unpack()]
    rows = [[*each.ends[:, 0].mean(0), *each.axis, each.length / 2] for each in forms]
    return np.column_stack([np.reshape(rows, (-1, 5)), scene.field.cells.pitch[sets.cell[sets.starts]]])


class _Collinear(Formula):
    """Two lines run the same way, one after the other, and each points at the other's near end."""

    def holds(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        courses = scene.measured(_courses, *operands)
        a, b = (courses[each] for each in operands)
        middle_a, middle_b, way_a, way_b = (each[..., at : at + 2] @ [1, 1j] for at in (0, 2) for each in (a, b))
        step = middle_b - middle_a
        way_a, way_b = (np.where((way * step.conj()).real < 0, -way, way) for way in (way_a, way_b))
        between = step - a[..., 4] * way_a - b[..., 4] * way_b
        gap = between * (way_a + way_b).conj() / 2
        pitch, tolerance = np.maximum(a[..., 5], b[..., 5]), np.radians(scene.model.domain.precision.degrees)
        same_way = np.abs(np.angle(way_a * way_b.conj())) <= tolerance
        in_line = np.abs(gap.imag) <= _ASIDE * pitch + np.tan(tolerance / 2) * np.abs(gap.real)
        return same_way & in_line & (gap.real >= -_OVERLAP * pitch)


@dataclass(frozen=True)
class OfPatch(Formula):
    """Decides an attribute of one patch, when it is first asked. It holds of nothing else."""

    definition: Callable[[Patch], bool]

    def holds(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        field, found = cast(InkField, scene.field), np.zeros(len(scene.members) + 1, bool)
        for operand in np.unique(operands[0]).tolist():
            if scene.proposed <= operand < len(scene.candidates):
                (patch,) = field.patches_among(scene.members[operand])
                found[operand] = field.once((self, patch), partial(self.definition, patch))
        return found[operands[0]]


@recalled
def _texts_of(field: InkField) -> list[Patch]:
    return field.markup.lines()


#: What finds the parts of each computed primitive.
_FINDERS: dict[str, Callable[[InkField], Sequence[Patch]]] = {
    "region": regions_of,
    "outline": outlines_of,
    "text": _texts_of,
    "arrowhead": arrowheads_of,
    "shaft": shafts_of,
}
_FORMULAS: dict[str, Formula] = {
    **pointing.FORMULAS,
    **{name: _InkColour(number) for number, name in enumerate(COLOURS)},
    "same_color": _InkColour(),
    "collinear": _Collinear(),
    "filled": OfPatch(attrgetter("filled")),
    "convex": OfPatch(shapes.is_convex),
    "balanced": OfPatch(shapes.is_balanced),
    "right_angled": OfPatch(shapes.is_right_angled),
    "poised": OfPatch(shapes.is_poised),
}


class InkWords(Computed):
    """Its parts are patches. The networks never saw one, so the words for places are computed on them too."""

    words, stand_ins = tuple(word.scored_by(_FORMULAS.get(word.name)) for word in COMPUTED), STAND_INS

    def find(self, field: Field, kinds: Collection[str]) -> tuple[Field, list[Candidate]]:
        drawing = cast(InkField, field)
        finders = ((kind, finder) for kind, finder in _FINDERS.items() if kind in kinds)
        found = [(kind, patch) for kind, finder in finders for patch in finder(drawing)]
        return drawing.with_patches(found)
