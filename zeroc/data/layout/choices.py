"""Settling what a concept leaves open, so that it can be drawn: its choices, and the numbers of its counted parts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from zeroc.concepts.plan import MAX_PARTS, MEMBER, Counted, Link, Plan, Slot
from zeroc.core.errors import UndrawableError
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word, by_key

#: Tells whether a word, never negated, holds of one or two ranges of a figure's primitive parts.
Test = Callable[[str, Sequence[range]], bool]
#: The most members beyond the least that a counted part is given.
_SPARE = 2


@dataclass(frozen=True, eq=False)
class Settled(Plan):
    """A fixed plan whose last slots are members. ``limits`` are the counted parts that they came from."""

    limits: tuple[tuple[Counted, tuple[int, ...]], ...] = ()


def is_settled(plan: Plan) -> bool:
    """Tell whether a plan has no count and no choice."""
    return plan.fixed and all(len(term.word.options) == 1 for term in plan.terms)


def settled(plan: Plan, rng: np.random.Generator, words: Iterable[Predicate]) -> Plan:
    """Take one of each choice, and some members for each counted part. A plan with neither is returned as it is."""
    if plan.addresses or any(each.series and each.series.turns for each in plan.counted):
        raise UndrawableError(plan.name, 'it has a dotted name or "turns"')
    if is_settled(plan):
        return plan
    known = by_key(words)

    def one(word: Word) -> Word:
        return word.options[rng.integers(len(word.options))]

    def slot(own: Slot, name: str) -> Slot:
        kind = own.kinds[rng.integers(len(own.kinds))]
        kind = settled(kind, rng, known.values()) if isinstance(kind, Plan) else kind
        return Slot(name, kind, tuple(map(one, own.attributes)))

    def link(own: Link, word: Word, member: int = MEMBER) -> Link:
        first, second = (member if each == MEMBER else each for each in (own.first, own.second))
        return Link(first, known[key(word.name)], second, word.negated)

    slots = [slot(each, each.name) for each in plan.slots]
    links = [link(each, one(each.word)) for each in plan.links]
    limits = []
    for counted in plan.counted:
        least, most = counted.range
        largest = least + _SPARE if most is None else min(least + _SPARE, most)
        count, first = int(rng.integers(least, largest + 1)), len(slots)
        if first + count > MAX_PARTS:
            raise UndrawableError(plan.name, f"it has over {MAX_PARTS} parts")
        chosen = [one(each.word) for each in counted.links]
        if not count and not slots and most != 0:
            count = 1  # There must be something to draw.
        for number in range(count):
            links += [link(each, word, len(slots)) for each, word in zip(counted.links, chosen, strict=True)]
            slots.append(slot(counted.slot, f"{counted.slot.name}{number + 1}"))
        for step in counted.steps:
            word, pairs = one(step.word), counted.series.pairs(count) if counted.series else []
            links += [Link(first + a, known[key(word.name)], first + b, word.negated) for a, b in pairs]
        limits.append((counted, tuple(range(first, len(slots)))))
    if not slots:
        raise UndrawableError(plan.name, "it has no part that must be there")
    return Settled(plan.name, tuple(slots), tuple(links), limits=tuple(limits))


def _says(test: Test, word: Word, *operands: range) -> bool:
    return any(test(name, operands) != negated for name, negated in word.options)


def _fits(counted: Counted, candidate: range, ranges: Sequence[range], test: Test) -> bool:
    """Tell whether some primitive parts have the attributes and the relations of a counted part."""
    for link in counted.links:
        operands = [candidate if slot == MEMBER else ranges[slot] for slot in (link.first, link.second)]
        if not _says(test, link.word, *operands):
            return False
    return all(_says(test, word, candidate) for word in counted.slot.attributes)


def _counts_hold(plan: Plan, start: int, every: Sequence[str], test: Test) -> Iterator[bool]:
    """Count what fits each counted part: its members, and any other primitive part that happens to."""
    ranges = plan.ranges(start)
    limits = plan.limits if isinstance(plan, Settled) else ()
    members = {number for _, own in limits for number in own}
    ordinary = {leaf for number, own in enumerate(ranges) if number not in members for leaf in own}
    for counted, own in limits:
        kinds = {kind.name for kind in counted.slot.kinds if isinstance(kind, Predicate)}
        candidates = {range(n, n + 1) for n, kind in enumerate(every) if kind in kinds and n not in ordinary}
        candidates |= {ranges[number] for number in own}
        yield counted.range.allows(sum(_fits(counted, each, ranges, test) for each in candidates))
    for slot, leaves in zip(plan.slots, ranges, strict=True):
        if isinstance(slot.kind, Plan):
            yield from _counts_hold(slot.kind, leaves.start, every, test)


def holds(plan: Plan, test: Test) -> bool:
    """Tell whether a settled plan holds of a figure whose primitive parts are the plan's, in order."""
    kinds = [word.name for _, word in plan.leaves]
    terms = (_says(test, word, *operands) for _, word, operands in plan.terms if word.name not in kinds)
    return all(terms) and all(_counts_hold(plan, 0, kinds, test))
