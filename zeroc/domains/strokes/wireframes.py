"""Reading a view of a solid as its edges, which run from corner to corner, however short or blunt they look."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from zeroc.acquisition.facts import Unit
from zeroc.core.forms import Form, angles
from zeroc.core.predicate import Word
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS

#: A piece of a stroke has this share of its cells in it, and two pieces cover this share of it.
_WITHIN = 0.75
#: The degrees by which two edges must part, so that they are not one.
_BEND = 12
#: The share of a further edge's cells that no other stroke has.
_NEW = 0.4
#: A hook, or the blot of a sharp corner, is shorter than this share of the usual edge.
_HOOK = 0.25


class _Wireframe:
    """Some candidates of a scene, which are taken for the edges of a solid."""

    def __init__(self, scene: Scene, chosen: list[int]) -> None:
        self.scene, self.chosen = scene, chosen
        lines = scene.by_kind.get("Line", np.zeros(0, int))
        likely = (each for each in lines.tolist() if max(scene.candidates[each].logit, scene.standing[each]) > 0)
        self.shortest = _HOOK * np.median([self._form(each).length for each in chosen])
        #: The lines that may be edges, the surest first.
        long = (each for each in likely if self._form(each).length >= self.shortest)
        self.lines = sorted(long, key=lambda each: -scene.candidates[each].logit)

    def _form(self, number: int) -> Form:
        return self.scene.field.form(self.scene.members[number], self.scene.kind(number))

    def _share(self, number: int, others: Sequence[int]) -> float:
        """Return the share of a candidate's cells that some others have."""
        members = self.scene.members
        return float(np.isin(members[number], np.concatenate([[-1], *(members[each] for each in others)])).mean())

    def _met(self, number: int, among: Sequence[int]) -> set[int]:
        others = np.array([each for each in among if each != number and self.scene.kind(each) != "Circle"], int)
        return set(others[self.scene.relation(Word("meets"), number, others) <= HOLDS].tolist())

    def _corners(self, number: int, among: Sequence[int]) -> int:
        """Count the ends of a line at which it meets another."""
        ends = self._form(number).ends[:, 0]
        return len({int(self._form(other).tree.query(ends)[0].argmin()) for other in self._met(number, among)})

    def split(self, number: int) -> None:
        """Read a line as two, if it bends where a third meets both."""
        rest = [each for each in self.chosen if each != number]
        pieces = [each for each in self.lines if each not in self.chosen and self._share(each, [number]) >= _WITHIN]
        for one, other in combinations(pieces, 2):
            are_halves = self._share(number, [one, other]) >= _WITHIN and self._share(one, [other]) < 1 - _WITHIN
            if are_halves and self._met(one, rest) & self._met(other, rest):
                corner = angles(self._form(one), [self._form(other)])[0]
                if min(corner, 180 - corner) >= _BEND:
                    self.chosen = rest + [each for each in (one, other) if self._share(each, rest) < _WITHIN]
                    return

    def complete(self) -> None:
        """Add each line over unexplained ink that leads from one corner to another."""
        for number in self.lines:
            if self._share(number, self.chosen) <= 1 - _NEW and self._corners(number, self.chosen) == 2:
                self.chosen.append(number)

    def trim(self) -> None:
        """Drop the short strokes that stick out of a figure which has no other free end."""
        free = [each for each in self.chosen if self.scene.kind(each) != "Line" or self._corners(each, self.chosen) < 2]
        if all(self._form(each).length < self.shortest for each in free):
            self.chosen = [each for each in self.chosen if each not in free]


def edges(scene: Scene, units: Sequence[Unit]) -> tuple[Unit, ...]:
    """Mend the strokes that explain a drawing, knowing that it shows the edges of a solid."""
    if not units or any(len(unit.leaves) > 1 for unit in units):
        return tuple(units)
    found = _Wireframe(scene, [unit.leaves[0] for unit in units])
    found.complete()
    for unit in units:
        if unit.kind == "Line":
            found.split(unit.leaves[0])
    found.complete()
    found.trim()
    return tuple(Unit(scene.kind(each), (each,)) for each in sorted(found.chosen))
