"""The describer: all that a domain tells acquisition. It says what to state of some parts, and how far to trust it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from zeroc.acquisition.facts import Fact, Unit, possible_facts, scoring_words
from zeroc.concepts.concept import Concept
from zeroc.core.names import key
from zeroc.core.predicate import CHANGES, PROJECTION, Predicate, Word
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS, MISSING


class Quorum(NamedTuple):
    """The share of the examples that must have a part, and the share of those in which a fact about it must hold."""

    parts: float
    facts: float


EVERYONE = Quorum(parts=1, facts=1)


class Describer:
    """Reads facts about some units off a scene's scores, knowing words by their signatures alone.

    A domain may subclass it: to leave out what its own geometry implies, to name parts for their roles, and to say
    how much its examples differ. The numbers here suit images that are exact.
    """

    #: Whether its parts join into figures. If not, several examples are compared by their parts' attributes.
    figures: ClassVar[bool] = False
    #: The quorums that are tried, the strictest first. They all ask the same share for a part.
    quorums: ClassVar[tuple[Quorum, ...]] = (EVERYONE,)
    #: How many of the examples take a turn at lending their description to the others.
    lenders: ClassVar[int] = 1
    #: The share of the examples that a sound graph may be absent from.
    absences: ClassVar[float] = 0
    #: A part is worth stating if it explains this much of the share of an object that its model lets go uncovered.
    least_gain: ClassVar[float] = 1 / 2
    #: The price of each logit by which a part that covers its whole object is less than sure.
    doubt: ClassVar[float] = 0
    #: For a word, those that hold wherever it does, which a description can then leave out.
    implications: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    #: The words that say more of an object's company than of the object. Only a rule states them of objects.
    incidental: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, scene: Scene, units: Sequence[Unit] = ()) -> None:
        self.scene = scene
        self.units = units
        self.known = scene.model.vocabulary.predicates
        self.operands = [scene.union(unit.leaves) for unit in units]
        self._tables: dict[Word, np.ndarray] = {}

    @property
    def standing(self) -> frozenset[str]:
        """If the scene shows a thing that stands on a floor: the words that its turns about up leave true."""
        return frozenset()

    @property
    def sorts(self) -> Mapping[str, tuple[str, ...]]:
        """If such things are built in many ways: the name and the words of each sort of part in their inventory."""
        return {}

    def energy(self, fact: Fact) -> float:
        """Return a fact's energy; one in a word that the model lacks never holds."""
        if key(fact.word.name) not in self.known:
            return np.inf
        if fact.is_attribute:
            return self.scene.term(fact.word, [self.operands[fact.first]])
        if fact.word not in self._tables:
            word = self.known[key(fact.word.name)]
            operands = np.where([word.applies_to(unit.kind) for unit in self.units], self.operands, MISSING)
            self._tables[fact.word] = self.scene.relation(fact.word, operands[:, None], operands)
        return float(self._tables[fact.word][fact.first, fact.second])

    def holds(self, fact: Fact) -> bool:
        """Tell whether a fact scores 0.5 or more."""
        return self.energy(fact) <= HOLDS

    def is_joint(self, fact: Fact) -> bool:
        """Tell whether a fact ties two parts into one figure."""
        word = self.known.get(key(fact.word.name))
        return word is not None and word.joint and not fact.word.negated

    def is_incidental(self, name: str) -> bool:
        """Tell whether a word is ``incidental``. One that a user put in its place is not."""
        return key(name) in self.incidental and key(name) not in self.scene.model.added

    def implied_by(self, name: str) -> tuple[str, ...]:
        """Return a word's ``implications``. One that a user put in its place has none."""
        return () if key(name) in self.scene.model.added else self.implications.get(key(name), ())

    def share_needed(self, fact: Fact, share: float) -> float:
        """Return the share of the examples in which a fact must hold, where a quorum asks for ``share``."""
        return share

    def widened(self, concept: Concept) -> Concept:
        """Allow what several examples leave open, though none of them shows it."""
        return concept

    def as_symbol(self, name: str) -> Concept | None:
        """Describe the primitives of a lone example as a symbol, if they are meant to be joined to other things."""
        return None

    def listed(self, words: Iterable[Predicate]) -> list[Fact]:
        """Give each unit, or each pair, each of ``words`` that holds."""
        facts = (fact for word in words for fact in possible_facts(word, self.units))
        return [fact for fact in facts if self.holds(fact)]

    def lasting(self, among: Collection[str] | None = None) -> list[Fact]:
        """Return all that holds and survives turning, mirroring, stretching and recolouring."""
        words = (word for name, word in self.known.items() if among is None or name in among)
        return self.listed(scoring_words(word for word in words if word.survives >= CHANGES))

    def as_solid(self) -> tuple[Unit, ...]:
        """Return the units that explain the scene, if it is known to be a view of a solid."""
        return tuple(self.units)

    def projected(self) -> list[Fact]:
        """Take the units as a view of a solid, and return what must hold of that too."""
        words = (word for word in self.known.values() if word.survives >= CHANGES | {PROJECTION})
        return self.listed(scoring_words(words))

    def upright(self) -> list[Fact]:
        """Return all that holds and does not survive a turn."""
        return self.listed(scoring_words(word for word in self.known.values() if "turn" not in word.survives))

    def without_implied(self, facts: Sequence[Fact]) -> list[Fact]:
        """Drop the facts that others imply, and "the same colour" between parts whose colours are stated."""
        implied: set[tuple[frozenset[int], str]] = set()
        answered: set[tuple[int, str | None]] = set()
        for fact in facts:
            if fact.word.negated:
                continue
            implied.update((fact.parts, name) for name in self.implied_by(fact.word.name))
            if fact.is_attribute and self._category(fact):
                answered.add((fact.first, self._category(fact)))

        def follows(fact: Fact) -> bool:
            if (fact.parts, key(fact.word.name)) in implied:
                return True
            return not fact.is_attribute and all((part, self._category(fact)) in answered for part in fact.parts)

        return [fact for fact in facts if fact.word.negated or not follows(fact)]

    def _category(self, fact: Fact) -> str | None:
        word = self.known.get(key(fact.word.name))
        return word.category if word else None

    def shortened(self, facts: Sequence[Fact]) -> list[Fact]:
        """Drop what follows from the rest of a figure's facts."""
        return self.without_implied(facts)

    def role(self, number: int, facts: Sequence[Fact]) -> str:
        """Name a unit."""
        return self.units[number].kind.lower()

    def rank(self, name: str) -> int:
        """Place a relation in the order of a file."""
        return 0


def describer_of(scene: Scene, units: Sequence[Unit] = ()) -> Describer:
    """Return the describer that a scene's domain hands over."""
    chosen: type[Describer] = scene.model.domain.describer() or Describer
    return chosen(scene, units)
