"""Settling what a concept leaves open, so that it can be drawn: its choices, and the numbers of its counted parts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar, cast

import numpy as np

from zeroc.concepts.expansion import constraints_in, reaches_in
from zeroc.concepts.plan import MAX_PARTS, MEMBER, Address, Counted, Link, Plan, Reach, Slot
from zeroc.concepts.series import Series
from zeroc.core import registry
from zeroc.core.errors import UndrawableError
from zeroc.core.estimates import Estimate
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word, by_key

T = TypeVar("T")
#: Tells whether a word, never negated, holds of one or two ranges of a figure's primitive parts.
Test = Callable[[str, Sequence[range]], bool]
#: The most members beyond the least that a counted part is given.
_SPARE = 2
#: The tries for numbers of members that suit a concept. Every fourth allows one more.
_ATTEMPTS = 200
#: The fewest sides of an outline that turns left and right by turns.
_LEAST_STAR = 6


class Course(NamedTuple):
    """The strokes of a chain or a ring, by their numbers among a figure's primitive parts."""

    members: tuple[int, ...]
    series: Series


@dataclass(frozen=True, eq=False)
class Settled(Plan):
    """A fixed plan whose last slots are members. ``limits`` are the counted parts that they came from."""

    limits: tuple[tuple[Counted, tuple[int, ...]], ...] = ()


def is_settled(plan: Plan) -> bool:
    """Tell whether a plan has no count, no choice, and no word that is drawn as its converse."""
    is_plain = plan.fixed and plan.scored.isdisjoint(registry.shipped_converses())
    return is_plain and all(len(term.word.options) == 1 for term in plan.terms)


def _stated(name: str, ends: Sequence[T]) -> tuple[str, Sequence[T]]:
    """Say "a below b" as "b above a"."""
    word = registry.shipped_converses().get(key(name))
    return (str(word.converse), ends[::-1]) if word else (name, ends)


def is_measured(plan: Plan) -> bool:
    """Tell whether a plan has a ``where`` line, at any level."""
    inner = (kind for slot in plan.every_slot for kind in slot.kinds if isinstance(kind, Plan))
    return bool(plan.constraints) or any(map(is_measured, inner))


def settled(plan: Plan, rng: np.random.Generator, words: Iterable[Predicate]) -> Plan:
    """Take one of each choice, and some members for each counted part. A plan with neither is returned as it is."""
    if is_settled(plan):
        return plan
    known = by_key(words)
    for attempt in range(_ATTEMPTS):
        chosen = _chosen(plan, rng, known, _SPARE + attempt // 4)
        if _numbers_suit(chosen):
            return chosen
    raise UndrawableError(plan.name, "no number of members was found that suits all it says")


def _numbers_suit(plan: Settled) -> bool:
    """Tell whether the rings can close, and whether the lines that only compare counts hold."""
    for counted, members in plan.limits:
        if counted.series and counted.series.closed:
            alternates = counted.series.turns == "alternate"
            is_square = Word("perp_edge") in counted.series.words
            if ((alternates or is_square) and len(members) % 2) or (alternates and len(members) < _LEAST_STAR):
                return False
    for line, named in plan.where_terms:
        if all(each.measure == "count" for each in line.measurements):
            counts = {each: Estimate(np.float64(len(named[each.parts[0]]))) for each in line.measurements}
            with np.errstate(all="ignore"):
                if not all(logit >= 0 for logit in line.logits(line.estimates(counts.__getitem__))):
                    return False
    return True


def _addresses(plan: Plan, address: Address) -> list[Address]:
    """Find the parts of a settled plan that an address of the original names: one, or one for each member."""
    numbers, rest = [plan.numbers.get(address[0], MEMBER)], address[1:]
    for counted, members in _limits(plan):
        if counted.slot.name == address[0]:
            end = counted.end(address)
            numbers, rest = (list(members), rest) if end is None else ([members[end]], address[2:])
    slots = [plan.slots[number] for number in numbers]
    if not rest:
        return [(slot.name,) for slot in slots]
    return [(slot.name, *inner) for slot in slots for inner in _addresses(cast(Plan, slot.kind), rest)]


def _chosen(plan: Plan, rng: np.random.Generator, known: dict[str, Predicate], spare: int) -> Settled:
    def one(word: Word) -> Word:
        return word.options[rng.integers(len(word.options))]

    def slot(own: Slot, name: str) -> Slot:
        kind = own.kinds[rng.integers(len(own.kinds))]
        kind = settled(kind, rng, known.values()) if isinstance(kind, Plan) else kind
        return Slot(name, kind, tuple(map(one, own.attributes)))

    def link(own: Link, word: Word, member: int = MEMBER) -> Link:
        name, (first, second) = _stated(word.name, [member if n == MEMBER else n for n in (own.first, own.second)])
        return Link(first, known[key(name)], second, word.negated)

    slots = [slot(each, each.name) for each in plan.slots]
    links = [link(each, one(each.word)) for each in plan.links]
    limits = []
    for counted in plan.counted:
        least, most = counted.range
        largest = least + spare if most is None else min(least + spare, most)
        count, first = int(rng.integers(least, largest + 1)), len(slots)
        if first + count > MAX_PARTS:
            raise UndrawableError(plan.name, f"it has over {MAX_PARTS} parts")
        chosen = [one(each.word) for each in counted.links]
        if not count and not slots and most != 0:
            count = 1  # There must be something to draw.
        for number in range(count):
            links += [link(each, word, len(slots)) for each, word in zip(counted.links, chosen, strict=True)]
            name = f"{counted.slot.name}{number + 1}"
            slots.append(slot(counted.slot, name + "_" * any(each.name == name for each in slots)))
        for step in counted.steps:
            word, pairs = one(step.word), counted.series.pairs(count) if counted.series else []
            links += [link(step._replace(first=first + a, second=first + b), word) for a, b in pairs]
        limits.append((counted, tuple(range(first, len(slots)))))
    if not slots:
        raise UndrawableError(plan.name, "it has no part that must be there")
    chosen_plan = Settled(plan.name, tuple(slots), tuple(links), limits=tuple(limits))
    reaches = []
    for reach in reaches_in(plan, partial(_addresses, chosen_plan)):
        word = one(reach.word)
        name, (one_end, other_end) = _stated(word.name, (reach.first, reach.second))
        reaches.append(Reach(one_end, known[key(name)], other_end, word.negated))
    constraints = constraints_in(plan, partial(_addresses, chosen_plan))
    return replace(chosen_plan, reaches=tuple(reaches), constraints=constraints)


def _limits(plan: Plan) -> tuple[tuple[Counted, tuple[int, ...]], ...]:
    return plan.limits if isinstance(plan, Settled) else ()


def courses_in(plan: Plan, start: int = 0, nested: bool = True) -> Iterator[Course]:
    """Yield the chains and rings of a settled plan whose members are strokes that join."""
    ranges = plan.ranges(start)
    for counted, members in _limits(plan):
        is_jointed = any(step.joins for step in counted.steps)
        if counted.series and is_jointed and all(len(ranges[number]) == 1 for number in members):
            yield Course(tuple(ranges[number].start for number in members), counted.series)
    for slot, leaves in zip(plan.slots, ranges, strict=True):
        if nested and isinstance(slot.kind, Plan):
            yield from courses_in(slot.kind, leaves.start)


def strokes_in(plan: Plan, leaves: range, predicate: Predicate) -> list[int]:
    """List those of some primitive parts that a word applies to."""
    return [leaf for leaf in leaves if predicate.applies_to(plan.leaves[leaf][1].name)]


def _says(test: Test, word: Word, *operands: range) -> bool:
    return any(test(*_stated(name, operands)) != negated for name, negated in word.options)


def _fits(counted: Counted, candidate: range, ranges: Sequence[range], test: Test) -> bool:
    """Tell whether some primitive parts have the attributes and the relations of a counted part."""
    for link in counted.links:
        operands = [candidate if slot == MEMBER else ranges[slot] for slot in (link.first, link.second)]
        if not _says(test, link.word, *operands):
            return False
    return all(_says(test, word, candidate) for word in counted.slot.attributes)


def _counts_hold(plan: Plan, start: int, every: Sequence[str], test: Test) -> Iterator[bool]:
    """Count what fits each counted part: its members, and any other primitive part that happens to.

    A chain must also stay open.
    """
    ranges = plan.ranges(start)
    limits = _limits(plan)
    members = {number for _, own in limits for number in own}
    ordinary = {leaf for number, own in enumerate(ranges) if number not in members for leaf in own}
    for counted, own in limits:
        if counted.series:
            closes = len(own) > 2 and all(_says(test, w, ranges[own[-1]], ranges[own[0]]) for w in counted.series.words)
            yield closes == counted.series.closed
            continue
        kinds = {kind.name for kind in counted.slot.kinds if isinstance(kind, Predicate)}
        candidates = {range(n, n + 1) for n, kind in enumerate(every) if kind in kinds and n not in ordinary}
        candidates |= {ranges[number] for number in own}
        yield counted.range.allows(sum(_fits(counted, each, ranges, test) for each in candidates))
    for slot, leaves in zip(plan.slots, ranges, strict=True):
        if isinstance(slot.kind, Plan):
            yield from _counts_hold(slot.kind, leaves.start, every, test)


def holds(plan: Plan, words: Iterable[Predicate], of_wholes: Test) -> bool:
    """Tell whether the words and the counts of a settled plan hold of a figure with its primitive parts, in order."""
    kinds, known = [word.name for _, word in plan.leaves], by_key(words)

    def test(name: str, operands: Sequence[range]) -> bool:
        """A relation of strokes holds of a sub-concept if it holds of some stroke in it."""
        predicate = known[key(name)]
        if not predicate.on or all(len(own) == 1 for own in operands):
            return of_wholes(name, operands)
        first, second = ([range(n, n + 1) for n in strokes_in(plan, own, predicate)] for own in operands)
        for one in first:
            others = [other for other in second if other != one]
            ending = sum(of_wholes(word, (one, other)) for word in predicate.ends_by[:1] for other in others)
            if ending > 1 or any(of_wholes(name, (one, other)) for other in others):
                return True
        return False

    terms = (_says(test, word, *operands) for _, word, operands in plan.terms if word.name not in kinds)
    return all(terms) and all(_counts_hold(plan, 0, kinds, test))
