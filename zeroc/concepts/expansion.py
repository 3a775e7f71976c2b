"""Rewriting a plan so that each counted part is a given number of ordinary ones."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from zeroc.concepts.plan import MAX_PARTS, MEMBER, Counted, Link, Plan, Slot
from zeroc.core.errors import UsageError, hint, of_type, some_of, whole_number
from zeroc.core.names import key

#: The names that lead to a part, outermost first. A member's number is an int.
Route = tuple[str | int, ...]


def expanded(plan: Plan, counts: Mapping[str, Any]) -> Plan:
    """Put ``rungs.0``, ``rungs.1`` and so on in the place of a counted part ``rungs``, each with all its relations.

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
    choices = [((step,), ()) if isinstance(step, int) else ((step,),) for step in route]
    return [_dotted(sum(steps, ())) for steps in product(*choices)]


def _member_links(counted: Counted, members: list[int], ordinary: list[int]) -> Iterator[Link]:
    """State each relation of a counted part for each member. ``ordinary`` has the new numbers of the other parts."""
    for link, member in product(counted.links, members):
        first, second = (member if end == MEMBER else ordinary[end] for end in (link.first, link.second))
        yield link._replace(first=first, second=second)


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
        return Plan(plan.name, tuple(slots), tuple(links))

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
