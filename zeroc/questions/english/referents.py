"""What a question says of a thing: its words, its conditions and its extremes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from zeroc.core.errors import ProgramError
from zeroc.questions.english.lexicon import Meaning


class AnyWord(NamedTuple):
    """Any of some predicates of one object."""

    names: tuple[str, ...]
    negated: bool = False


class Extreme(NamedTuple):
    """The most, or the least, by some measure."""

    measure: str
    most: bool
    #: Whether it is only a side or a comparative: "on the left", "the larger".
    loose: bool = False
    #: What a distance is from.
    anchor: "Referent | None" = None


@dataclass
class Referent:
    """A noun with what is said about it."""

    determiner: str = "a"
    words: list[AnyWord] = field(default_factory=list)
    conditions: list["Restriction"] = field(default_factory=list)
    extremes: list[Extreme] = field(default_factory=list)
    #: The noun itself, which is among the words; or None for bare adjectives.
    head: str | None = None
    plural: bool = False
    #: Its numeral; how many come before it, if it is "the second"; and whether it is "the other" ones.
    number: Meaning | None = None
    rank: int = 0
    other: bool = False
    #: Whether it is "the only" one; whether "all the" takes some for granted; and whether it is "each other".
    sole: bool = False
    definite: bool = False
    reciprocal: bool = False
    #: For a claim that has no noun, the things among which it is an extreme.
    among: list[AnyWord] | None = None

    @property
    def is_one(self) -> bool:
        """Whether it names a single thing."""
        return self.determiner == "the" and not self.plural

    @property
    def landmark(self) -> "Referent | None":
        """The one thing by which this one is placed, if there is just one."""
        related = [each.others[0] for each in self.conditions if each.kind == "RELATION"]
        found = [each for each in (*related, *(each.anchor for each in self.extremes)) if each and each.is_one]
        return found[0] if self.is_one and len(found) == 1 else None


@dataclass
class Restriction:
    """What a clause says. Its ``kind`` is that of its token, or "kinds" for being one of the others."""

    kind: str
    #: Its relations, or the categories that it compares; and whether one of them is enough.
    meanings: list[Meaning] = field(default_factory=list)
    others: list[Referent] = field(default_factory=list)
    negated: bool = False
    either: bool = False
    #: The categories in which the two things of a likeness differ.
    unlike: list[str] = field(default_factory=list)
    #: Whether nothing may be nearer that way; and whether its options are alternatives, and no list.
    directly: bool = False
    alternatives: bool = False
    #: The error that it is, unless a later clause makes a likeness of it.
    fault: ProgramError | None = None


def share_heads(things: Sequence[Referent]) -> None:
    """Give bare adjectives the noun of their neighbour: "red or blue cubes", "more metal cubes than rubber"."""
    for number, thing in enumerate(things):
        after = next((each for each in things[number:] if each.head), None)
        lender = after or next((each for each in things if each.head), None)
        if thing.head is None and lender:
            lent = max(1, len(lender.words) - len(thing.words)) if after else 1
            thing.words += lender.words[-lent:]
            thing.head, thing.plural = lender.head, lender.plural
