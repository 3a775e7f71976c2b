"""What a description is made of: its units, and the facts that it states of them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word
from zeroc.core.tables import MISSING


class Unit(NamedTuple):
    """A part of an example: a primitive or a library concept, and its candidates."""

    kind: str
    leaves: tuple[int, ...]
    #: Whether it is an object that stands alone, known by its attributes. Otherwise it is a part of a figure.
    alone: bool = False

    @property
    def found(self) -> bool:
        """Whether the example has it. An alignment may find no counterpart for a unit."""
        return MISSING not in self.leaves


class Fact(NamedTuple):
    """A relation between two units, by their numbers; or an attribute, with the same unit twice."""

    first: int
    word: Word
    second: int

    @property
    def parts(self) -> frozenset[int]:
        """The units that it speaks of."""
        return frozenset((self.first, self.second))

    @property
    def is_attribute(self) -> bool:
        """Whether it speaks of one unit."""
        return self.first == self.second

    def negated(self) -> "Fact":
        """Return its denial."""
        return self._replace(word=Word(self.word.name, True))

    def renumbered(self, numbers: Sequence[int] | dict[int, int]) -> "Fact":
        """Say the same of other units."""
        return Fact(numbers[self.first], self.word, numbers[self.second])


def possible_facts(word: Predicate, units: Sequence[Unit]) -> Iterator[Fact]:
    """Yield each way to say a word of some units. A symmetric relation is said once of each pair."""
    numbers = [number for number, unit in enumerate(units) if word.applies_to(unit.kind)]
    choose = combinations if word.symmetric else permutations
    for chosen in choose(numbers, word.arity):
        yield Fact(chosen[0], Word(word.name), chosen[-1])


def scoring_words(words: Iterable[Predicate]) -> list[Predicate]:
    """Keep the attributes and the relations, and of a relation and its converse the first."""
    kept: dict[str, Predicate] = {}
    for word in words:
        if not word.proposes and key(word.converse or "") not in kept:
            kept[key(word.name)] = word
    return list(kept.values())
