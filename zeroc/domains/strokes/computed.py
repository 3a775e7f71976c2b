"""The words for drawings that a formula decides: the colours of ink, and ``collinear``."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.core.formulas import Computed, Formula
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.domains.boxes.words import COLOURS
from zeroc.domains.photo.colours import named
from zeroc.domains.strokes.words import COMPUTED

#: Ink whose channels differ by less than this has no hue. It is black below one level, and white above the other.
_HUELESS, _LEVELS = 48, (110, 200)
_GREYS = np.array([COLOURS.index(name) for name in ("black", "gray", "white")])
#: Lines in a row may overlap, and may stand aside from one another, by this many cells.
_OVERLAP, _ASIDE = 3.0, 1.5


def _cores(field: Field) -> np.ndarray:
    """Return (cells, 4): each cell's pixel that is least like the paper, and how unlike. A pen's edge is paler."""
    places = np.argwhere(field.owner >= 0)
    colours = field.image[tuple(((2 * places + 1) * field.shape // (2 * np.array(field.owner.shape))).T)].astype(float)
    strength = np.linalg.norm(colours - field.background, axis=1)
    owners = field.owner[tuple(places.T)]
    order = np.lexsort((-strength, owners))
    cells, first = np.unique(owners[order], return_index=True)
    cores = np.zeros((len(field.cells), 4))
    cores[cells] = np.column_stack([colours, strength])[order[first]]
    return cores


def _of_candidates(scene: Scene, sets: Sets) -> np.ndarray:
    """Name the ink of each candidate, by its place in ``COLOURS``. Its joints may have another's, so medians decide."""
    cores, inks = scene.field.once(_cores, lambda: _cores(scene.field)), []
    for candidate in scene.candidates:
        own = cores[candidate.cells]
        usual = np.median(own[:, :3], 0)
        alike = own[np.argsort(np.abs(own[:, :3] - usual).sum(1), kind="stable")[: 1 + 2 * len(own) // 3]]
        inks.append(np.median(alike[alike[:, 3] >= np.median(alike[:, 3]), :3], 0))
    if not inks:
        return np.zeros(0, int)
    levels = np.array(inks).round().astype(np.uint8)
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


_FORMULAS: dict[str, Formula] = {
    **{name: _InkColour(number) for number, name in enumerate(COLOURS)},
    "same_color": _InkColour(),
    "collinear": _Collinear(),
}


class InkWords(Computed):
    """They find no parts, and stand in for no learned word."""

    words, stand_ins = tuple(word.scored_by(_FORMULAS[word.name]) for word in COMPUTED), {}

    def find(self, field: Field, kinds: Collection[str]) -> tuple[Field, list[Candidate]]:
        return field, []
