"""A predicate: what a word declares about itself, and how it is scored. Importing this needs no NumPy."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from zeroc.core.errors import UsageError
from zeroc.core.names import key

if TYPE_CHECKING:
    from zeroc.core.scene import Scene
    from zeroc.core.tables import Arguments

#: Returns a logit, (b - E) / T, for each row of the arguments: an array, or a tensor whose gradient is kept.
Scorer = Callable[["Scene", "Arguments"], Any]
#: What may be done to an image: a turn or a mirroring, a stretch along one axis, and new colours for some parts.
CHANGES = frozenset({"turn", "stretch", "recolouring"})
#: A further change, which few words survive: between a solid and a view of it.
PROJECTION = "projection"
#: What an error says of a word that only other models know.
NEVER_LEARNED = "never learned"


class Word(NamedTuple):
    """A predicate, a concept or a file, as a concept names it; perhaps negated. It may be several, joined by "or"."""

    name: str
    negated: bool = False

    @classmethod
    def parse(cls, text: str) -> "Word":
        """Read "inside", "not inside" or "not inside or touches". A "not" binds to one word."""
        first, *rest = _options(text)
        return cls(str(text).strip()) if rest else first

    @classmethod
    def any_of(cls, options: Iterable["Word"]) -> "Word":
        """Join words by "or"."""
        first, *rest = dict.fromkeys(options)
        return cls(" or ".join(map(str, (first, *rest)))) if rest else first

    @property
    def options(self) -> tuple["Word", ...]:
        """The words that it joins, or itself alone."""
        found = _options(self.name)
        return found if len(found) > 1 else (self,)

    def __str__(self) -> str:
        return f"not {self.name}" if self.negated else self.name


@lru_cache(maxsize=4096)
def _options(text: str) -> tuple[Word, ...]:
    found = []
    for option in re.split(r"(?i)(?<=\S)\s+or\s+(?=\S)", text):
        first, *rest = option.split(None, 1)
        found.append(Word(rest[0].strip(), True) if rest and key(first) == "not" else Word(option.strip()))
    return tuple(found)


class Swapped(str):
    """A wording that exchanges a relation's arguments: "below", for ``above``."""


class Nickname(str):
    """A loose wording, which gives way to every other word of a model.

    One that several words have means any of those of one category, and all those of different ones.
    """


@dataclass(frozen=True)
class Predicate:
    """A word that is scored on one part or on an ordered pair of parts. ``zeroc.predicate`` makes one of a function."""

    name: str
    arity: int = 1
    symmetric: bool = False
    #: Whether it is a primitive: a kind of part that a proposer finds. Other words only score parts.
    proposes: bool = False
    #: The primitives that its arguments may be, or for a relation may hold. If there are none, any part will do.
    on: tuple[str, ...] = ()
    #: Whether it needs parts of one object that nearly touch. A large scene then scores no other pair.
    joint: bool = False
    #: The relation that says the same with the arguments exchanged. A model that has no word of that name gains one.
    converse: str | None = None
    #: Whether it cannot hold in both directions at once.
    one_way: bool = False
    #: The ``CHANGES`` that leave it true, and perhaps ``PROJECTION``. Acquisition chooses its words by them.
    survives: frozenset[str] = CHANGES
    #: What it is an answer to, or compares: "color", for instance.
    category: str | None = None
    #: Other ways in which a question may say it. Some may be ``Swapped``, or a ``Nickname``.
    wordings: tuple[str, ...] = ()
    scorer: Scorer | None = field(default=None, compare=False, repr=False)
    #: For a primitive: whether its parts are computed, and only for a job that names it.
    on_demand: bool = False
    #: For a primitive that every scene has: whether a variable ranges over its parts only where it is named.
    secondary: bool = False
    #: For a relation that puts both ends of the first on the second: the words by which one end lies on a stroke.
    ends_by: tuple[str, ...] = ()

    @property
    def basic(self) -> bool:
        """Whether it is a primitive over whose parts every variable ranges. No added word can take its place."""
        return self.proposes and not self.on_demand and not self.secondary

    def scored_by(self, scorer: Scorer | None) -> "Predicate":
        """Return the same word with another scorer."""
        return replace(self, scorer=scorer)

    def exchanged(self) -> "Predicate":
        """Return the signature of its converse."""
        wordings = [str(said) if isinstance(said, Swapped) else Swapped(said) for said in self.wordings]
        wordings.append(Swapped(self.name))
        return replace(self, name=str(self.converse), converse=self.name, wordings=tuple(wordings), scorer=None)

    def applies_to(self, kind: str) -> bool:
        """Tell whether a part of some kind may be its argument."""
        return not self.on or key(kind) in map(key, self.on)

    def __call__(self, *parts: Any) -> Any:
        """Call the function that it was made of, so that one predicate can be written in terms of another."""
        if not hasattr(self.scorer, "function"):
            raise UsageError(f'"{self.name}" is no Python function; read its scores with scene.scores')
        return self.scorer.function(*parts)  # type: ignore[union-attr]


def by_key(predicates: Iterable[Predicate]) -> dict[str, Predicate]:
    """Index predicates by the form in which names are compared."""
    return {key(predicate.name): predicate for predicate in predicates}


def converses_of(predicates: dict[str, Predicate]) -> dict[str, Predicate]:
    """Declare each converse that some words name, and that is not among them."""
    named = (word for word in predicates.values() if word.converse and key(word.converse) not in predicates)
    return by_key(word.exchanged() for word in named)


def _nowhere(_word: str) -> list[str]:
    return []


@dataclass(frozen=True)
class Vocabulary:
    """The signatures of one model's predicates, by ``key``. They have no scorers, so a plan holds no weights."""

    model: str
    predicates: dict[str, Predicate]
    #: Names the other models that know a word, for the error when this one does not.
    elsewhere: Callable[[str], list[str]] = _nowhere
    #: Whether the model can score a word that it never learned.
    open: bool = False
    #: Whether it finds the parts of any noun, beside those that it lists.
    nouns: bool = False
    #: The keys of the words that the user added.
    added: frozenset[str] = frozenset()
    #: Where it finds any noun: returns the one that a name is surely a slip for, or nothing.
    slip_for: Callable[[str], str] | None = None

    def __hash__(self) -> int:
        return hash((self.model, *self.predicates))

    @cached_property
    def converses(self) -> dict[str, Predicate]:
        """The relations that have no scorer, since each is its converse with the arguments exchanged."""
        return converses_of(self.predicates)

    @cached_property
    def words(self) -> dict[str, Predicate]:
        """All that a file or a program may name: the predicates, and those converses."""
        return self.predicates | self.converses

    @property
    def proposed(self) -> list[Predicate]:
        """The primitives that every scene has."""
        return [word for word in self.predicates.values() if word.proposes and not word.on_demand]

    def primitive(self, name: str) -> Predicate | None:
        """Return the kind of part that the model finds by a name."""
        spelled = "_".join(key(name).split()) if self.nouns else key(name)
        word = self.predicates.get(spelled)
        if word and word.proposes:
            return word
        return Predicate(spelled, proposes=True, on_demand=True) if self.nouns else None

    def misspelling(self, noun: str) -> str:
        """Say what a noun that it does not list is a slip for, or else nothing."""
        meant = self.slip_for(noun) if self.slip_for and key(noun) not in self.predicates else ""
        return f'unknown noun "{noun}"; did you mean "{meant}"?' if meant else ""

    def attribute(self, name: str) -> Predicate | None:
        """Return the word of a name that describes one part, and finds none."""
        word = self.predicates.get(key(name))
        return word if word and word.arity == 1 and not word.proposes else None

    def ignorance(self, name: str) -> str:
        """Say which other models know a word that this one does not, or else nothing."""
        others = [] if key(name) in self.predicates else self.elsewhere(name)
        return f'the model {self.model} {NEVER_LEARNED} "{name}"; these did: {", ".join(others)}' if others else ""

    def with_predicates(self, predicates: Iterable[Predicate]) -> "Vocabulary":
        """Add words, in place of any of the same names. The converse of a relation that is replaced follows it."""
        added = by_key(predicate.scored_by(None) for predicate in predicates)
        for name, word in added.items():
            if word.proposes or self.predicates.get(name, word).basic:
                raise UsageError(f'"{word.name}" is a primitive, which needs a proposer and cannot be added as a word')
            old = self.predicates.get(name)
            if old and word.arity == 2 and key(old.converse or "") in self.converses:
                added[name] = replace(word, converse=old.converse, wordings=(*word.wordings, *old.wordings))
        return replace(self, predicates=self.predicates | added, added=self.added.union(added))
