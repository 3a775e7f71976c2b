"""Describing parts by how their boxes nest."""

from collections.abc import Collection, Sequence
from itertools import combinations

from zeroc.acquisition.describer import Describer, Fact
from zeroc.core.predicate import Word

_ORDER = ("inside", "non_overlap")


class BoxDescriber(Describer):
    """States how each two boxes lie, and whatever holds of the predicates that a user added."""

    def lasting(self, among: Collection[str] | None = None) -> list[Fact]:
        added = self.scene.model.added
        return [fact for fact in self.geometry() if fact.word.name not in added] + super().lasting(added)

    def geometry(self) -> list[Fact]:
        """Return what lasts of the domain's own words."""
        return [fact for a, b in combinations(range(len(self.units)), 2) for fact in self.boxes(a, b)]

    def boxes(self, a: int, b: int) -> list[Fact]:
        """Say that one holds the other or that they are apart; or else deny all of that."""
        facts = [Fact(a, Word("inside"), b), Fact(b, Word("inside"), a), Fact(a, Word("non_overlap"), b)]
        return list(filter(self.holds, facts)) or list(filter(self.holds, map(Fact.negated, facts)))

    def role(self, number: int, facts: Sequence[Fact]) -> str:
        units = self.units
        twins = [(a, b) for a, word, b in facts if word == Word("inside") and units[a].kind == units[b].kind]
        outer, inner = (any(pair[end] == number for pair in twins) for end in (1, 0))
        return ("outer_" if outer else "inner_" if inner else "") + super().role(number, facts)

    def rank(self, name: str) -> int:
        return _ORDER.index(name) if name in _ORDER else len(_ORDER)
