"""A plan: a concept with every name resolved for one model, ready to be matched."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from zeroc.concepts.counts import Count
from zeroc.core.errors import UsageError
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word

MAX_LEVELS, MAX_PARTS = 16, 64
MEMBER = -1


class Choice(NamedTuple):
    """Kinds joined by "or"."""

    kinds: tuple["Predicate | Plan", ...]

    @property
    def name(self) -> str:
        """As a file spells it."""
        return " or ".join(kind.name for kind in self.kinds)


class Slot(NamedTuple):
    """A part: a primitive, a sub-concept or a choice of those, with the attributes that it must have or lack."""

    name: str
    kind: "Predicate | Plan | Choice"
    attributes: tuple[Word, ...] = ()

    @property
    def kinds(self) -> tuple["Predicate | Plan", ...]:
        """All that it may be."""
        return self.kind.kinds if isinstance(self.kind, Choice) else (self.kind,)

    @property
    def size(self) -> int:
        """The most primitive parts that it stands for, without the members of any counted part."""
        return max(kind.size if isinstance(kind, Plan) else 1 for kind in self.kinds)


class Link(NamedTuple):
    """A relation between two slots, by their numbers."""

    first: int
    predicate: Predicate
    second: int
    negated: bool = False

    @property
    def word(self) -> Word:
        """The relation as a term has it."""
        return Word(self.predicate.name, self.negated)


class Counted(NamedTuple):
    """A counted part. In its links, it has the number ``MEMBER``."""

    slot: Slot
    range: Count
    links: tuple[Link, ...]
    #: Its place among all the parts of its file.
    place: int


class Term(NamedTuple):
    """One summand of a concept's energy. Each operand is a range of its primitive parts."""

    label: str
    word: Word
    operands: tuple[range, ...]


@dataclass(frozen=True, eq=False)
class Plan:
    """Every use of a sub-concept points to one plan, so it is matched once."""

    name: str
    slots: tuple[Slot, ...]
    links: tuple[Link, ...] = ()
    counted: tuple[Counted, ...] = ()

    @cached_property
    def every_slot(self) -> tuple[Slot, ...]:
        """The ordinary and the counted parts, in the file's order."""
        slots = list(self.slots)
        for each in self.counted:
            slots.insert(each.place, each.slot)
        return tuple(slots)

    @cached_property
    def _kinds(self) -> list["Predicate | Plan"]:
        return [kind for slot in self.every_slot for kind in slot.kinds]

    @cached_property
    def primitives(self) -> tuple[Predicate, ...]:
        """Each primitive that any part may be, at any level."""
        found: list[Predicate] = []
        for kind in self._kinds:
            found += kind.primitives if isinstance(kind, Plan) else (kind,)
        return tuple(dict.fromkeys(found))

    @cached_property
    def scored(self) -> frozenset[str]:
        """The keys of its attributes and relations, at any level."""
        links = chain(self.links, *(each.links for each in self.counted))
        words = chain((link.word for link in links), *(slot.attributes for slot in self.every_slot))
        inner = (kind.scored for kind in self._kinds if isinstance(kind, Plan))
        return frozenset(key(name) for word in words for name, _ in word.options).union(*inner)

    @cached_property
    def counts(self) -> bool:
        """Whether a part is counted, at any level."""
        return bool(self.counted) or any(isinstance(kind, Plan) and kind.counts for kind in self._kinds)

    @cached_property
    def fixed(self) -> bool:
        """Whether every instance has the same primitive parts. Only then does it have ``leaves`` and ``terms``."""
        kinds = (slot.kind for slot in self.slots)
        return not self.counted and all(k.fixed if isinstance(k, Plan) else isinstance(k, Predicate) for k in kinds)

    def check_fixed(self, who: str, remedy: str = "") -> None:
        """Refuse a plan that is not a fixed number of proposed parts."""
        computed = [word.name for word in self.primitives if word.on_demand]
        if self.counts:
            what = "a counted part"
        elif computed:
            what = f'"{computed[0]}", which is computed'
        elif not self.fixed:
            what = "a choice of kinds"
        else:
            return
        raise UsageError(f"{who} cannot follow {self.name}: it has {what}{remedy}")

    @cached_property
    def size(self) -> int:
        """The number of primitive parts, counted without expanding."""
        return sum(slot.size for slot in self.slots)

    @cached_property
    def levels(self) -> int:
        """1 for a concept of primitives, and one more for each level of nesting."""
        return 1 + max((kind.levels for kind in self._kinds if isinstance(kind, Plan)), default=0)

    def ranges(self, start: int = 0) -> list[range]:
        """Number the primitive parts depth first, and return the numbers under each slot."""
        found = []
        for slot in self.slots:
            found.append(range(start, start + slot.size))
            start += slot.size
        return found

    @cached_property
    def leaves(self) -> tuple[tuple[str, Predicate], ...]:
        """The dotted name and the primitive of each primitive part."""
        found: list[tuple[str, Predicate]] = []
        for name, kind, _ in self.slots:
            assert not isinstance(kind, Choice)
            if isinstance(kind, Plan):
                found += [(f"{name}.{leaf}", word) for leaf, word in kind.leaves]
            else:
                found.append((name, kind))
        return tuple(found)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Every term, those of sub-concepts included."""
        return tuple(self._terms("", 0))

    def _terms(self, prefix: str, start: int) -> Iterator[Term]:
        ranges = self.ranges(start)
        for (name, kind, attributes), own in zip(self.slots, ranges, strict=True):
            if isinstance(kind, Plan):
                yield from kind._terms(f"{prefix}{name}.", own.start)
            for word in attributes if isinstance(kind, Plan) else (Word(kind.name), *attributes):
                yield Term(f"{word}({prefix}{name})", word, (own,))
        for link in self.links:
            first, second = (prefix + self.slots[number].name for number in (link.first, link.second))
            yield Term(f"{link.word}({first}, {second})", link.word, (ranges[link.first], ranges[link.second]))
