"""Describing shapes in space. Bars alone are described as strokes are, and a shape with plates more loosely."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations

from zeroc.acquisition.facts import Fact
from zeroc.core.predicate import Word
from zeroc.domains.strokes.describer import StrokeDescriber

_STANCES = ("horizontal", "vertical", "grounded")
#: The sorts of parts that a thing on a floor is made of. They overlap, since a back may be a panel or some posts.
_SORTS = {
    "levels": ("Plate", "horizontal"),
    "uprights": ("Plate", "not horizontal"),
    "walls": ("Plate", "not horizontal", "grounded"),
    "panels": ("Plate", "not horizontal", "not grounded"),
    "raised": ("Plate or Line", "not horizontal", "not grounded"),
    "posts": ("Line", "not horizontal", "not grounded"),
    "legs": ("Line", "not horizontal", "grounded"),
    "rails": ("Line", "horizontal"),
}
#: A fact about plates is stated if it has less energy than this.
_LIKELY = 0.25


class SpaceDescriber(StrokeDescriber):
    """Whether a leg is at a plate's rim or a little within it is seldom meant, so such parts are only said to touch."""

    @cached_property
    def _has_plates(self) -> bool:
        return any(unit.kind == "Plate" for unit in self.units)

    @cached_property
    def standing(self) -> frozenset[str]:
        """A shape with a level plate stands on its floor, and is turned only about up."""
        scene = self.scene
        plates = [number for number in scene.listed.tolist() if scene.kind(number) == "Plate"]
        level = "horizontal" in self.known and any(scene.term(Word("horizontal"), [n]) < _LIKELY for n in plates)
        return frozenset((*_STANCES, "slanted", "above", "higher") if level else ())

    @property
    def sorts(self) -> Mapping[str, tuple[str, ...]]:
        return _SORTS if self.known.keys() >= {"line", "plate", "horizontal", "grounded"} else {}

    @cached_property
    def _square(self) -> bool:
        """A grid's words say all there is only of a flat figure, in which no three bars are square to each other."""
        numbers = range(len(self.units))
        square = {pair for pair in combinations(numbers, 2) if any(self._said(["perpendicular"], *pair))}
        solid = any(square.issuperset(combinations(three, 2)) for three in combinations(numbers, 3))
        return not self._has_plates and not solid and super()._square

    def geometry(self) -> list[Fact]:
        if not self._has_plates:
            return super().geometry()
        facts = []
        for a, b in combinations(range(len(self.units)), 2):
            touching, kinds = list(self._said(["touches"], a, b)), {self.units[a].kind, self.units[b].kind}
            facts += touching
            if self.standing and "Plate" in kinds:
                facts += self._said(["higher"], a, b, _LIKELY)
            if kinds == {"Plate"} or (touching and not self.standing):
                facts += self._said(["perpendicular" if touching else "faces"], a, b, _LIKELY)
        return facts + (self._stances() if self.standing else [])

    def _stances(self) -> list[Fact]:
        return self.listed(self.known[name] for name in _STANCES if name in self.known)

    def upright(self) -> list[Fact]:
        return super().upright() + self._stances()

    def role(self, number: int, facts: Sequence[Fact]) -> str:
        stated = {str(fact.word) for fact in facts if fact.is_attribute and fact.first == number}
        is_leg = self.units[number].kind == "Line" and stated >= {"vertical", "grounded"}
        return "leg" if is_leg else super().role(number, facts)
