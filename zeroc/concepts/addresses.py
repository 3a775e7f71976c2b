"""Resolving a dotted name to a part of a plan, of one of its sub-concepts, or at an end of a chain."""

from collections.abc import Iterable
from typing import NamedTuple

from zeroc.concepts.plan import Address, Counted, Plan, Slot
from zeroc.concepts.series import ENDS
from zeroc.core.errors import ConceptError, hint, some_of
from zeroc.core.names import first_name, key
from zeroc.core.predicate import Predicate


class Located(NamedTuple):
    """What a name stands for."""

    address: Address
    #: All that the part, or each member, may be.
    kinds: tuple[Predicate | Plan, ...]
    #: The counted part, if the name is that of one as a whole.
    counted: Counted | None = None
    #: Whether it passes through a counted part other than by an end, and so stands for one part in each member.
    several: bool = False

    @property
    def name(self) -> str:
        """As its terms spell it."""
        return ".".join(self.address)


def located(plan: Plan, name: str) -> Located:
    """Resolve a part's name, dotted or not. The error has no place in a file: the caller gives it one."""
    return _within(plan, name, Located((), (plan,)))


def _within(plan: Plan, name: str, outer: Located) -> Located:
    slots = {slot.name: slot for slot in plan.every_slot}
    part, rest = first_name(name, slots)
    if part is None:
        raise _unknown(outer, rest, slots)
    counted = next((each for each in plan.counted if each.slot.name == part), None)
    own = Located((*outer.address, part), slots[part].kinds, counted, outer.several)
    if counted and rest:
        own, rest = _member(own, counted, rest)
    return _inside(own, slots[part], rest) if rest else own


def _member(whole: Located, counted: Counted, name: str) -> tuple[Located, str]:
    """Step from a counted part to one end or to every member, and return what is left of the name."""
    end, rest = first_name(name, ENDS)
    is_chain = counted.series and not counted.series.closed
    if end and is_chain:
        return whole._replace(address=(*whole.address, end), counted=None), rest
    has_parts = all(isinstance(kind, Plan) for kind in whole.kinds)
    if end and (counted.series or not has_parts):
        what = "a ring" if counted.series else "no chain"
        raise ConceptError(f'"{whole.name}" is {what}, so it has no end "{end}"')
    if is_chain and not has_parts:
        raise _unknown(whole, name, ENDS)
    return whole._replace(counted=None, several=True), name


def _inside(outer: Located, slot: Slot, name: str) -> Located:
    """Look a name up in each sub-concept that a part may be. All must have it."""
    found = []
    for kind in slot.kinds:
        if not isinstance(kind, Plan):
            raise ConceptError(f'"{outer.name}" is a {kind.name}, which has no parts, so no "{name}"')
        found.append(_within(kind, name, outer))
    if len({each.address for each in found}) > 1:
        raise ConceptError(f'the kinds of "{outer.name}" spell "{name}" in different ways; give them one spelling')
    kinds = tuple(dict.fromkeys(kind for each in found for kind in each.kinds))
    return found[0]._replace(kinds=kinds, several=any(each.several for each in found))


def _unknown(outer: Located, name: str, known: Iterable[str]) -> ConceptError:
    step = name.partition(".")[0]
    if not outer.address:
        return ConceptError(f'undeclared part "{step}"{hint(step, known)}')
    advice = hint(key(step), known) or f"; it has {some_of(list(known), 8)}"
    return ConceptError(f'"{outer.name}" has no part "{step}"{advice}')
