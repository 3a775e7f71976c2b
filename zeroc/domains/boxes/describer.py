"""Describing parts that have boxes: as objects, or by how the boxes nest."""

from collections.abc import Collection, Sequence
from itertools import combinations

from zeroc.acquisition.describer import Describer
from zeroc.acquisition.facts import Fact
from zeroc.core.predicate import Word

_INSIDE = Word("inside")
_ORDER = ("inside", "non_overlap")


class ObjectDescriber(Describer):
    """For objects that have the words for boxes. Most pairs are apart, and one of any two is the longer."""

    incidental = frozenset({"non_overlap", "longer"})


class BoxDescriber(ObjectDescriber):
    """States how each two boxes lie, and whatever holds of the predicates that a user added."""

    figures = True

    def lasting(self, among: Collection[str] | None = None) -> list[Fact]:
        added = self.scene.model.added
        return [fact for fact in self.geometry() if fact.word.name not in added] + super().lasting(added)

    def geometry(self) -> list[Fact]:
        """Return what lasts of the domain's own words."""
        return [fact for a, b in combinations(range(len(self.units)), 2) for fact in self.boxes(a, b)]

    def boxes(self, a: int, b: int) -> list[Fact]:
        """Say that one holds the other or that they are apart; or else deny all of that."""
        facts = [Fact(a, _INSIDE, b), Fact(b, _INSIDE, a), Fact(a, Word("non_overlap"), b)]
        holding = [fact for fact in facts if self.holds(fact)]
        return holding or [fact.negated() for fact in facts if self.holds(fact.negated())]

    def role(self, number: int, facts: Sequence[Fact]) -> str:
        kind = super().role(number, facts)
        nested = [(a, b) for a, word, b in facts if word == _INSIDE and self.units[a].kind == self.units[b].kind]
        if any(outer == number for _, outer in nested):
            return f"outer_{kind}"
        if any(inner == number for inner, _ in nested):
            return f"inner_{kind}"
        return kind

    def rank(self, name: str) -> int:
        return _ORDER.index(name) if name in _ORDER else len(_ORDER)
