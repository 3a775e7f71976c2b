"""A plan: a concept with every name resolved for one model, ready to be matched."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from zeroc.concepts.counts import Count
from zeroc.concepts.expressions import Comparison
from zeroc.concepts.series import ENDS, Series
from zeroc.core.errors import UsageError
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word

MAX_LEVELS, MAX_PARTS = 16, 64
MEMBER = -1
#: A dotted name, resolved: the name of a part, then of one of its own parts or of a chain's end, and so on.
Address = tuple[str, ...]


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
        if isinstance(self.kind, Predicate):
            return 1
        return max(kind.size if isinstance(kind, Plan) else 1 for kind in self.kinds)

    def with_roles(self, roles: frozenset[Address]) -> "Slot":
        """Tell its sub-concepts which of their parts are named from outside."""
        if not roles:
            return self
        kinds = tuple(kind.with_roles(roles) if isinstance(kind, Plan) else kind for kind in self.kinds)
        return self._replace(kind=Choice(kinds) if len(kinds) > 1 else kinds[0])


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

    @property
    def joins(self) -> bool:
        """Whether it states a joint, so that its parts lie together."""
        return self.predicate.joint and not self.negated

    def other_end(self, slot: int) -> int:
        """Return the slot that it relates to one of its two."""
        return self.first + self.second - slot


class Reach(NamedTuple):
    """A relation with a dotted name. Where a name passes through a counted part, it holds of every member."""

    first: Address
    predicate: Predicate
    second: Address
    negated: bool = False

    @property
    def word(self) -> Word:
        """The relation as a term has it."""
        return Word(self.predicate.name, self.negated)

    @property
    def parts(self) -> frozenset[str]:
        """The one or two parts that its names start from."""
        return frozenset((self.first[0], self.second[0]))

    def label(self, prefix: str = "") -> str:
        """Spell its term."""
        return f"{self.word}({prefix}{'.'.join(self.first)}, {prefix}{'.'.join(self.second)})"


class Constraint(NamedTuple):
    """A ``where`` line, with what each of its names stands for."""

    line: Comparison
    #: For each of ``line.parts``, its address. Once a counted part is written out, there is one for each member.
    addresses: tuple[tuple[Address, ...], ...]

    @property
    def named(self) -> dict[str, tuple[Address, ...]]:
        """Those addresses, by name."""
        return dict(zip(self.line.parts, self.addresses, strict=True))

    @property
    def parts(self) -> frozenset[str]:
        """The parts that its names start from."""
        return frozenset(address[0] for own in self.addresses for address in own)

    def under(self, prefix: str) -> "Constraint":
        """Put a sub-concept's prefix before each name. The line is then the label of its term."""
        return self._replace(line=self.line.renamed(prefix.__add__)) if prefix else self


class Counted(NamedTuple):
    """A counted part. In its links, it has the number ``MEMBER``."""

    slot: Slot
    range: Count
    links: tuple[Link, ...]
    #: Its place among all the parts of its file.
    place: int
    #: The relations with a dotted name that each member must have.
    reaches: tuple[Reach, ...] = ()
    #: For a chain or a ring: which it is, and the relations from each member to the next.
    series: Series | None = None
    steps: tuple[Link, ...] = ()

    def end(self, address: Address) -> int | None:
        """Return the place of the member that an address picks, if it leads through an end of this chain."""
        named = self.series and len(address) > 1 and address[0] == self.slot.name
        return ENDS.get(address[1]) if named else None


class Term(NamedTuple):
    """One summand of a concept's energy. Each operand is a range of its primitive parts."""

    label: str
    word: Word
    operands: tuple[range, ...]


class WhereTerm(NamedTuple):
    """The summand of a ``where`` line. For each name, it has the range of primitive parts of each thing so named."""

    line: Comparison
    named: dict[str, tuple[range, ...]]

    @property
    def label(self) -> str:
        """As an instance's terms have it."""
        return str(self.line)

    @property
    def operands(self) -> tuple[range, ...]:
        """All those ranges."""
        return tuple(chain(*self.named.values()))


@dataclass(frozen=True, eq=False)
class Plan:
    """Every use of a sub-concept points to one plan, so it is matched once."""

    name: str
    slots: tuple[Slot, ...]
    links: tuple[Link, ...] = ()
    counted: tuple[Counted, ...] = ()
    #: The relations with a dotted name that choose no counted part's members.
    reaches: tuple[Reach, ...] = ()
    #: The parts that an outer concept names. Placements that differ in these are not one instance.
    roles: frozenset[Address] = frozenset()
    constraints: tuple[Constraint, ...] = ()
    #: The keys of what it, or any sub-concept, looks within, though a model sets that aside.
    about: frozenset[str] = frozenset()

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each ordinary part, by its name."""
        return {slot.name: number for number, slot in enumerate(self.slots)}

    @cached_property
    def series(self) -> tuple[Counted, ...]:
        """The counted parts that are rings or chains, in the order in which they are placed."""
        found = ((not each.series.closed, each.place, each) for each in self.counted if each.series)
        return tuple(each for *_, each in sorted(found))

    @cached_property
    def end_reaches(self) -> tuple[Reach, ...]:
        """The reaches that wait for a chain to be placed."""
        return tuple(reach for reach in self.reaches if not reach.parts <= self.numbers.keys())

    @cached_property
    def slot_constraints(self) -> dict[Constraint, tuple[int, ...]]:
        """The constraints that ordinary parts alone decide, each with the slot that each of its names starts from."""
        found = {}
        for constraint in self.constraints:
            if all(len(own) == 1 and own[0][0] in self.numbers for own in constraint.addresses):
                found[constraint] = tuple(self.numbers[address[0]] for (address,) in constraint.addresses)
        return found

    @cached_property
    def late_constraints(self) -> tuple[Constraint, ...]:
        """The others, which wait for the members of counted parts."""
        return tuple(each for each in self.constraints if each not in self.slot_constraints)

    @cached_property
    def addresses(self) -> frozenset[Address]:
        """All that is named here or from outside, but by a link or by a constraint on one or two whole ordinary parts.

        No symmetry may move those parts.
        """
        reaches = chain(self.reaches, *(each.reaches for each in self.counted))
        found = set(self.roles.union(*((reach.first, reach.second) for reach in reaches)))
        for constraint in self.constraints:
            own = list(chain(*constraint.addresses))
            if constraint in self.late_constraints or len(own) > 2 or any(address[1:] for address in own):
                found.update(own)
        return frozenset(found)

    def with_roles(self, roles: Iterable[Address] = ()) -> "Plan":
        """Add roles, and hand each sub-concept the rest of every address that leads into it.

        A triangle is then tried with each of its sides as the one that is named.
        """
        plan = replace(self, roles=self.roles.union(roles))

        def told(slot: Slot, counted: Counted | None = None) -> Slot:
            own = (address for address in plan.addresses if address[0] == slot.name)
            inner = (address[2 if counted and counted.end(address) is not None else 1 :] for address in own)
            return slot.with_roles(frozenset(filter(None, inner)))

        counted = tuple(each._replace(slot=told(each.slot, each)) for each in plan.counted)
        return replace(plan, slots=tuple(map(told, plan.slots)), counted=counted)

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
        links: list[Link | Reach] = [*self.links, *self.reaches]
        for each in self.counted:
            links += [*each.links, *each.reaches, *each.steps]
        words = chain((link.word for link in links), *(slot.attributes for slot in self.every_slot))
        inner = (kind.scored for kind in self._kinds if isinstance(kind, Plan))
        return frozenset(key(name) for word in words for name, _ in word.options).union(*inner)

    @cached_property
    def counts(self) -> bool:
        """Whether a part is counted, at any level."""
        return bool(self.counted) or any(isinstance(kind, Plan) and kind.counts for kind in self._kinds)

    @cached_property
    def has_series(self) -> bool:
        """Whether a part is a chain or a ring, at any level."""
        return bool(self.series) or any(isinstance(kind, Plan) and kind.has_series for kind in self._kinds)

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

    def among(self, kept: Sequence[int]) -> "Plan":
        """Keep some of the ordinary parts, in the order given, and only the links among them."""
        links = (link for link in self.links if link.first in kept and link.second in kept)
        renumbered = (link._replace(first=kept.index(link.first), second=kept.index(link.second)) for link in links)
        return Plan(self.name, tuple(self.slots[number] for number in kept), tuple(renumbered))

    def ranges(self, start: int = 0) -> list[range]:
        """Number the primitive parts depth first, and return the numbers under each slot."""
        found = []
        for slot in self.slots:
            found.append(range(start, start + slot.size))
            start += slot.size
        return found

    def range_at(self, address: Address, start: int = 0) -> range:
        """Return the numbers of a fixed plan's primitive parts under an address."""
        number = self.numbers[address[0]]
        own, kind = self.ranges(start)[number], self.slots[number].kind
        return kind.range_at(address[1:], own.start) if isinstance(kind, Plan) and address[1:] else own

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
    def every_term(self) -> tuple[Term | WhereTerm, ...]:
        """Every term, those of sub-concepts included, in the order in which an instance lists them."""
        return tuple(self._terms("", 0))

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Those of words."""
        return tuple(term for term in self.every_term if isinstance(term, Term))

    @cached_property
    def where_terms(self) -> tuple[WhereTerm, ...]:
        """Those of ``where`` lines."""
        return tuple(term for term in self.every_term if isinstance(term, WhereTerm))

    def _terms(self, prefix: str, start: int) -> Iterator[Term | WhereTerm]:
        ranges = self.ranges(start)
        for (name, kind, attributes), own in zip(self.slots, ranges, strict=True):
            if isinstance(kind, Plan):
                yield from kind._terms(f"{prefix}{name}.", own.start)
            for word in attributes if isinstance(kind, Plan) else (Word(kind.name), *attributes):
                yield Term(f"{word}({prefix}{name})", word, (own,))
        for link in self.links:
            first, second = (prefix + self.slots[number].name for number in (link.first, link.second))
            yield Term(f"{link.word}({first}, {second})", link.word, (ranges[link.first], ranges[link.second]))
        for reach in self.reaches:
            operands = self.range_at(reach.first, start), self.range_at(reach.second, start)
            yield Term(reach.label(prefix), reach.word, operands)
        for constraint in (each.under(prefix) for each in self.constraints):
            named = constraint.named.items()
            yield WhereTerm(constraint.line, {n: tuple(self.range_at(each, start) for each in own) for n, own in named})
