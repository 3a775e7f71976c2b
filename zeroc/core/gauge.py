"""Taking the measures of a scene's parts. They are computed from each part's ``Form``, under every model."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from zeroc.core.cells import Sets
from zeroc.core.estimates import Estimate, Precision
from zeroc.core.field import Field
from zeroc.core.forms import Form, angles, box_gaps, distances
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene

_OF_PAIRS = {"angle": angles, "distance": distances}
#: Stands in a table for a measure that has not been taken. None is negative.
_UNTAKEN = -1.0


class Gauge:
    """Measures subjects. A subject is a candidate's number, or the number that ``subject`` gives several together."""

    def __init__(self, field: Field, candidates: Sequence[Candidate], precision: Precision) -> None:
        self.field, self.candidates, self.precision = field, candidates, precision
        self._groups: list[tuple[int, ...]] = [(number,) for number in range(len(candidates))]
        self._numbers: dict[frozenset[int], int] = {}
        self._forms: dict[int, Form] = {}
        self._tables: dict[str, np.ndarray] = {}
        self._boxes: np.ndarray | None = None

    def subject(self, candidates: Iterable[int]) -> int:
        """Return the subject that stands for some candidates together, or for none."""
        group = frozenset(candidates)
        if len(group) == 1:
            return next(iter(group))
        if group not in self._numbers:
            self._numbers[group] = len(self._groups)
            self._groups.append(tuple(sorted(group)))
        return self._numbers[group]

    def form(self, subject: int) -> Form:
        """Return the geometry of a subject that is not empty."""
        if subject not in self._forms:
            first, *rest = (self.candidates[number] for number in self._groups[subject])
            cells = np.unique(np.concatenate([first.cells, *(each.cells for each in rest)])) if rest else first.cells
            self._forms[subject] = self.field.form(cells, "" if rest else first.primitive)
        return self._forms[subject]

    def _of_one(self, name: str, subject: int) -> float:
        group = self._groups[subject]
        if name == "pitch":
            return max((self.field.cells.pitch[self.candidates[each].cells[0]] for each in group), default=0)
        if name == "length":
            return sum(self.form(each).length for each in group)
        return getattr(self.form(subject), name) if group else 0

    def _of_each(self, name: str, subjects: np.ndarray) -> np.ndarray:
        table = self._tables.get(name, np.zeros(0))
        if len(table) < len(self._groups):
            table = self._tables[name] = np.append(table, np.full(len(self._groups), _UNTAKEN))
        for subject in subjects[table[subjects] == _UNTAKEN].tolist():
            if table[subject] == _UNTAKEN:
                table[subject] = self._of_one(name, subject)
        return table[subjects]

    def _of_pairs(self, name: str, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Both measures are symmetric, so the side with fewer subjects is gone through one by one."""
        (few, rows), (many, columns) = sorted(map(_distinct, (first, second)), key=lambda side: len(side[0]))
        wanted = np.zeros((len(few), len(many)), bool)
        wanted[rows, columns] = True
        wanted[:, [not self._groups[each] for each in many]] = False
        table = np.full(wanted.shape, np.nan)
        for row, subject in enumerate(few):
            others = [self.form(many[column]) for column in np.flatnonzero(wanted[row]).tolist()]
            if others and self._groups[subject]:
                table[row, wanted[row]] = _OF_PAIRS[name](self.form(subject), others)
        return table[rows, columns]

    def gaps(self, candidate: int, others: np.ndarray) -> np.ndarray:
        """Return how far the box of a candidate is from those of some others. No ``distance`` is much less."""
        asked = np.append(others, candidate)
        if self._boxes is None:
            self._boxes = np.full((len(self.candidates), *self.form(candidate).box.shape), np.nan)
        for each in asked[np.isnan(self._boxes[asked, 0, 0])].tolist():
            self._boxes[each] = self.form(each).box
        return box_gaps(self._boxes[candidate], self._boxes[others])

    def take(self, measure: str, *subjects: Any) -> Estimate:
        """Take any measure but ``count`` of subjects, or of arrays of them that broadcast against each other.

        It is NaN where there is none: the angle of what has no direction, or the distance to nothing.
        """
        arrays = [np.asarray(each, int) for each in subjects]
        if measure not in _OF_PAIRS:
            return self.precision.of(measure, self._of_each(measure, *arrays), None)
        pitch = np.maximum(*(self._of_each("pitch", each) for each in arrays))
        return self.precision.of(measure, self._of_pairs(measure, *arrays), pitch)


def _distinct(subjects: np.ndarray) -> tuple[list[int], np.ndarray]:
    found, places = np.unique(subjects, return_inverse=True)
    return found.tolist(), places.reshape(subjects.shape)


def _gauge(scene: Scene, _sets: Sets) -> Gauge:
    """Another reading of a part is measured as the part, or a search would take whichever suits a comparison."""
    parts = [
        each if each.parted else scene.candidates[scene.original.get(n, n)] for n, each in enumerate(scene.candidates)
    ]
    return Gauge(scene.field, parts, scene.model.domain.precision)


def gauge_of(scene: Scene) -> Gauge:
    """Return a scene's gauge, which keeps what it has measured."""
    return scene.measured(_gauge)
