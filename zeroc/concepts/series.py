"""A series: a counted part whose members follow one another. Files call it a chain, or a ring if it closes."""

from typing import Any, NamedTuple

from zeroc.concepts.counts import Count
from zeroc.core.predicate import Word

#: The names of a chain's ends, and their places among its members.
ENDS = {"first": 0, "last": -1}
#: How the corners of a series may turn: left and right by turns, or all one way.
TURNS = ("alternate", "same")
#: The keys that make a counted part a series.
SERIES_KEYS = ("chain", "ring", "turns")
#: The terms on a series as a whole that it has only if they fail, and what that then means.
FLAWS = {"open": "it closes, and a ring is no chain", "unforked": "three members meet at one point"}


class Series(NamedTuple):
    """The relations that all hold from each member to the next; if it is ``closed``, from the last to the first too."""

    words: tuple[Word, ...]
    closed: bool = False
    #: One of ``TURNS``, or nothing.
    turns: str = ""

    @property
    def form(self) -> str:
        """What a file calls it."""
        return "ring" if self.closed else "chain"

    @property
    def usual_count(self) -> Count:
        """Its count, unless one is given. No ring has fewer members."""
        return Count(3 if self.closed else 2, None)

    def pairs(self, members: int) -> list[tuple[int, int]]:
        """List the place of each member that has a next one, with the place of that.

        >>> Series((), closed=True).pairs(3)
        [(0, 1), (1, 2), (2, 0)]
        """
        closing = [(members - 1, 0)] if self.closed and members > 2 else []
        return [(place, place + 1) for place in range(members - 1)] + closing

    def to_dict(self) -> dict[str, Any]:
        """Return its keys in a file."""
        words = list(map(str, self.words))
        return {self.form: words[0] if len(words) == 1 else words} | ({"turns": self.turns} if self.turns else {})

    def __str__(self) -> str:
        turns = f", turns {self.turns}" if self.turns else ""
        return f"{self.form} {' and '.join(map(str, self.words))}{turns}"
