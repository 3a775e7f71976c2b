"""Rewriting a plan so that each counted part is a given number of ordinary ones."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import Any, cast

from zeroc.concepts.plan import MAX_PARTS, MEMBER, Address, Constraint, Counted, Link, Plan, Reach, Slot
from zeroc.core.errors import UsageError, hint, of_type, some_of, whole_number
from zeroc.core.names import key

#: The names that lead to a part, outermost first. A member's number is an int.
Route = tuple[str | int, ...]
#: Finds the parts of a rewritten plan that an address of the original names.
Finder = Callable[[Address], list[Address]]


def expanded(plan: Plan, counts: Mapping[str, Any]) -> Plan:
    """Put ``rungs.0``, ``rungs.1`` and so on in the place of a counted part ``rungs``, each with all its relations.

    Those of a chain or a ring are related in turn, too.
    ``counts`` gives their number. A dotted name or a nested mapping reaches into a sub-concept. Within a counted one,
    ``ladders.rungs`` serves every member, and ``ladders.0.rungs`` one. A count that the file fixes need not be given.
    """
    of_type("counts", counts, Mapping, 'a dict, such as {"rungs": 3}')
    given = dict(_flattened(counts, ""))
    known = list(_counted_names(plan, ""))
    for name in given:
        # A misspelling is named first, as it would otherwise show as a count that is missing.
        _check_known(plan, name if key(name) in map(key, known) else re.sub(r"\.\d+(?=\.)", "", name), known)
    expansion = _Expansion(plan, given)
    result = expansion.of(plan, ())
    for name in given:
        _check_known(plan, name, known + expansion.met)
    return result


def _counted_names(plan: Plan, prefix: str) -> Iterator[str]:
    yield from (prefix + each.slot.name for each in plan.counted)
    for slot in plan.every_slot:
        if isinstance(slot.kind, Plan) and slot.kind.counts:
            yield from _counted_names(slot.kind, f"{prefix}{slot.name}.")


def _check_known(plan: Plan, name: str, known: list[str]) -> None:
    if key(name) not in map(key, known):
        advice = hint(name, known) or f"; it has {some_of(list(dict.fromkeys(known))) or 'none'}"
        raise UsageError(f'counts: {plan.name} has no counted part "{name}"{advice}')


def _flattened(counts: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in counts.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _dotted(route: Route) -> str:
    return ".".join(map(str, route))


def _spellings(route: Route) -> list[str]:
    """List the names of a part, with and without the numbers of the members above it. The fullest is first."""
    choices: list[tuple[Route, ...]] = [((step,), ()) if isinstance(step, int) else ((step,),) for step in route]
    return [_dotted(sum(steps, ())) for steps in product(*choices)]


def _member_links(counted: Counted, members: list[int], ordinary: list[int]) -> Iterator[Link]:
    """State each relation of a counted part for each member. ``ordinary`` has the new numbers of the other parts."""
    for link, member in product(counted.links, members):
        first, second = (member if end == MEMBER else ordinary[end] for end in (link.first, link.second))
        yield link._replace(first=first, second=second)
    for link, (one, other) in product(counted.steps, counted.series.pairs(len(members)) if counted.series else ()):
        yield link._replace(first=members[one], second=members[other])


def addresses_in(written_out: Plan, plan: Plan, address: Address) -> list[Address]:
    """Find the parts of a rewritten plan that an address of the original names: one, or one for each member."""
    top, rest = address[0], address[1:]
    slots = [slot for slot in written_out.slots if slot.name == top]
    if counted := next((each for each in plan.counted if each.slot.name == top), None):
        slots = [slot for slot in written_out.slots if re.fullmatch(rf"{re.escape(top)}\.\d+", slot.name)]
        if (end := counted.end(address)) is not None:
            slots, rest = [slots[end]], address[2:]
    if not rest:
        return [(slot.name,) for slot in slots]
    kind = next(slot.kind for slot in plan.every_slot if slot.name == top)
    if not isinstance(kind, Plan):  # A choice of kinds is left as it is.
        return [(slot.name, *rest) for slot in slots]
    inner = ((slot.name, cast(Plan, slot.kind)) for slot in slots)
    return [(name, *each) for name, own in inner for each in addresses_in(own, kind, rest)]


def reaches_in(plan: Plan, find: Finder) -> tuple[Reach, ...]:
    """State each of a plan's relations with a dotted name for each pair of parts that it names, once rewritten."""
    found = []
    for reach in chain(plan.reaches, *(each.reaches for each in plan.counted)):
        # Two names within one member are about the same member.
        is_inner = len(reach.parts) == 1 and reach not in plan.reaches
        for first, second in product(find(reach.first), find(reach.second)):
            if first != second and (first[0] == second[0] or not is_inner):
                found.append(reach._replace(first=first, second=second))
    return tuple(found)


def constraints_in(plan: Plan, find: Finder) -> tuple[Constraint, ...]:
    """Give each name in a plan's ``where`` lines all the parts that it stands for, once rewritten."""

    def rewritten(own: tuple[Address, ...]) -> tuple[Address, ...]:
        return tuple(new for address in own for new in find(address))

    return tuple(Constraint(line, tuple(map(rewritten, addresses))) for line, addresses in plan.constraints)


class _Expansion:
    """One rewriting."""

    def __init__(self, root: Plan, counts: dict[str, Any]) -> None:
        self.root, self.counts = root, counts
        self.spelled = {key(name): name for name in counts}
        #: Every name of each counted part that was met.
        self.met: list[str] = []

    def of(self, plan: Plan, route: Route) -> Plan:
        """Rewrite the plan of the part at the end of a route."""
        if not plan.counts:
            return plan
        counted = {each.place: each for each in plan.counted}
        slots: list[Slot] = []
        ordinary: list[int] = []
        members: dict[int, list[int]] = {place: [] for place in counted}
        for place, slot in enumerate(plan.every_slot):
            own: list[Route] = [(slot.name,)]
            if place in counted:
                own = [(slot.name, number) for number in range(self._count(counted[place], (*route, slot.name)))]
            for steps in own:
                members.get(place, ordinary).append(len(slots))
                kind = self.of(slot.kind, route + steps) if isinstance(slot.kind, Plan) else slot.kind
                slots.append(slot._replace(name=_dotted(steps), kind=kind))
                self._check_size(sum(each.size for each in slots))
        if not slots:
            raise UsageError(f'counts: "{_dotted(route) or plan.name}" would have no parts')
        links = [link._replace(first=ordinary[link.first], second=ordinary[link.second]) for link in plan.links]
        for place, each in counted.items():
            links += _member_links(each, members[place], ordinary)
        written_out = Plan(plan.name, tuple(slots), tuple(links))
        find = partial(addresses_in, written_out, plan)
        return replace(written_out, reaches=reaches_in(plan, find), constraints=constraints_in(plan, find))

    def _count(self, counted: Counted, route: Route) -> int:
        """Find the number of a counted part's members."""
        names, allowed = _spellings(route), counted.range
        self.met += names
        given = [self.spelled[key(name)] for name in names if key(name) in self.spelled]
        if not given:
            # A count of 0 says that a thing is absent. No mask can, so the user must agree to leave that out.
            if allowed.least and allowed.least == allowed.most:
                self._check_size(allowed.least)
                return allowed.least
            example = 1 if allowed.allows(1) else allowed.least
            raise UsageError(
                f'compose cannot follow {self.root.name}: its part "{names[-1]}" is counted ({allowed}); '
                f'give its number, as in counts={{"{names[-1]}": {example}}}'
            )
        number = whole_number(f'counts: "{given[0]}"', self.counts[given[0]], None)
        if not allowed.allows(number):
            raise UsageError(f'counts: "{given[0]}" is {number}, but {self.root.name} allows {allowed}')
        self._check_size(number)
        return number

    def _check_size(self, parts: int) -> None:
        if parts > MAX_PARTS:
            raise UsageError(f"counts: {self.root.name} would be over the limit of {MAX_PARTS} primitive parts")
