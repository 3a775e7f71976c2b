"""The order in which a search fills a plan's slots, and the constraints that skip mirror images."""

from collections.abc import Callable
from functools import lru_cache, wraps
from itertools import product
from typing import TypeVar

from zeroc.concepts.plan import MEMBER, Link, Plan

T = TypeVar("T")
#: Each slot's neighbours, and what is said of it and each. NetworkX, slow to import, is kept for the hard cases.
_Graph = dict[int, dict[int, tuple[tuple[str, bool, bool], ...]]]


def _by_structure(function: Callable[[Plan], T]) -> Callable[[Plan], T]:
    """Keep a result for each plan, and share it among plans with the same parts and links: each call makes its own."""
    shared = lru_cache(maxsize=256)(lambda *structure: function(Plan("", *structure)))

    @wraps(function)
    def of_plan(plan: Plan) -> T:
        return shared(plan.slots, plan.links, plan.counted, (), plan.addresses, plan.constraints)

    return lru_cache(maxsize=256)(of_plan)


@lru_cache(maxsize=256)
def search_order(plan: Plan) -> tuple[int, ...]:
    """Follow joints: each next slot is the one most tightly tied to those already placed."""
    weight = [[0] * len(plan.slots) for _ in plan.slots]
    links = [*plan.links]
    for reach in (reach for reach in plan.reaches if len(reach.parts & plan.numbers.keys()) == 2):
        links.append(Link(plan.numbers[reach.first[0]], reach.predicate, plan.numbers[reach.second[0]], reach.negated))
    for first, predicate, second, negated in links:
        tie = 1 if negated else 100 if predicate.joint else 5
        weight[first][second] += tie
        weight[second][first] += tie
    for (line, _), slots in plan.slot_constraints.items():
        is_near = len(slots) == 2 and any(each.measure == "distance" for each in line.measurements)
        for first, second in product(slots, slots):
            weight[first][second] += 50 if is_near and first != second else 1
    order: list[int] = []
    while len(order) < len(plan.slots):
        free = (slot for slot in range(len(plan.slots)) if slot not in order)
        order.append(max(free, key=lambda slot: (sum(weight[slot][other] for other in order), sum(weight[slot]))))
    return tuple(order)


@lru_cache(maxsize=256)
def links_back(plan: Plan) -> dict[int, list[Link]]:
    """List each slot's links to those that are filled before it, the joints first."""
    order = search_order(plan)
    found: dict[int, list[Link]] = {slot: [] for slot in order}
    for link in sorted(plan.links, key=lambda link: not link.joins):
        found[max(link.first, link.second, key=order.index)].append(link)
    return found


def _refined(graph: _Graph, colours: dict[int, int]) -> dict[int, int]:
    """Split colours by neighbours' colours until nothing changes. Equal inputs give equal hashes."""
    while True:
        finer = {}
        for node in graph:
            around = sorted((label, colours[other]) for other, label in graph[node].items())
            finer[node] = hash((colours[node], *around))
        if len(set(finer.values())) == len(set(colours.values())):
            return finer
        colours = finer


def _automorphism(graph: _Graph, colours: dict[int, int], one: int, other: int) -> dict[int, int]:
    """Return the moves of an automorphism that keeps every colour and takes ``one`` to ``other``, or no moves."""
    if all(graph[one].get(n) == graph[other].get(n if n != other else one) for n in graph if n != one):
        return {one: other, other: one}
    import networkx as nx

    pinned = [nx.DiGraph(), nx.DiGraph()]
    for copy, node in zip(pinned, (one, other), strict=True):
        copy.add_nodes_from((n, {"colour": colour}) for n, colour in _refined(graph, colours | {node: -1}).items())
        copy.add_edges_from((a, b, {"label": label}) for a in graph for b, label in graph[a].items())
    matcher = nx.isomorphism.DiGraphMatcher(*pinned, node_match=dict.__eq__, edge_match=dict.__eq__)
    return next(matcher.isomorphisms_iter(), {})


def _join(groups: dict[int, set[int]], one: int, other: int) -> None:
    """Make one group of those of two members."""
    joined = groups[one] | groups[other]
    groups.update(dict.fromkeys(joined, joined))


def _orbit(graph: _Graph, colours: dict[int, int], slot: int) -> set[int]:
    """Return the other slots to which automorphisms that keep every colour take one."""
    orbits = {node: {node} for node in graph}
    # Moving to the last one tends to shift all those before it, which settles them too.
    for other in reversed(list(graph)):
        if colours[other] == colours[slot] and other not in orbits[slot]:
            for move in _automorphism(graph, colours, slot, other).items():
                _join(orbits, *move)
    return orbits[slot] - {slot}


@_by_structure
def precedence(plan: Plan) -> frozenset[tuple[int, int]]:
    """Return pairs (a, b) such that requiring choice(a) <= choice(b) keeps one of each symmetric placement.

    These are Grochow and Kellis's conditions: fix one slot after another, each before the rest of its orbit.
    """
    labels: dict[tuple[int, int], set[tuple[str, bool, bool]]] = {}
    links, slots = list(plan.links), [*plan.slots, *(each.slot for each in plan.counted)]
    for number, counted in enumerate(plan.counted, len(plan.slots)):
        for link in counted.links:
            links.append(link._replace(first=number) if link.first == MEMBER else link._replace(second=number))
    for first, predicate, second, negated in links:
        labels.setdefault((first, second), set()).add((predicate.name, negated, True))
        labels.setdefault((second, first), set()).add((predicate.name, negated, predicate.symmetric))
    lines: dict[int, set[str]] = {number: set() for number in range(len(slots))}
    for (line, _), own in plan.slot_constraints.items():
        for pair in (own[:2], own[1::-1]):
            seen = line.canonical(lambda name, first=slots[pair[0]].name: str(name == first))  # type: ignore[misc]
            if len(set(pair)) == 1:
                lines[pair[0]].add(seen)
            else:
                labels.setdefault((pair[0], pair[1]), set()).add((seen, False, True))
    graph: _Graph = {number: {} for number in range(len(slots))}
    for (first, second), said in labels.items():
        graph[first][second] = tuple(sorted(said))
    counts = [*[None] * len(plan.slots), *((each.range, each.series) for each in plan.counted)]
    words = [frozenset((*slot.kinds, *slot.attributes, *lines[n])) for n, slot in enumerate(slots)]
    colours = dict(enumerate(map(hash, zip(words, counts, strict=True))))
    named = {address[0] for address in plan.addresses}
    colours |= {n: hash(slot.name) for n, slot in enumerate(slots) if slot.name in named}
    found = set()
    for slot in search_order(plan):
        colours = _refined(graph, colours)
        found |= {(slot, other) for other in _orbit(graph, colours, slot)}
        colours[slot] = hash((colours[slot], "fixed"))
    return frozenset(found)


@lru_cache(maxsize=1024)
def followers(plan: Plan, slot: int) -> int:
    """Count the symmetric slots that come after one. Each needs a later one of the same options."""
    return sum(first == slot and second < len(plan.slots) for first, second in precedence(plan))


@lru_cache(maxsize=256)
def figures(plan: Plan) -> tuple[int, ...]:
    """Number each slot's figure. Joints tie slots into one, and so do those of a counted part that has a member."""
    needed = [each for each in plan.counted if each.range.least]
    slots = dict(enumerate(plan.slots)) | {-number: each.slot for number, each in enumerate(needed, 1)}
    # A sub-concept may lie on several objects, so it ties nothing together.
    nested = {node for node, slot in slots.items() if any(isinstance(kind, Plan) for kind in slot.kinds)}
    tied = {node: {node} for node in slots}
    for number, links in enumerate([plan.links, *(each.links for each in needed)]):
        for link in links:
            ends = [-number if end == MEMBER else end for end in (link.first, link.second)]
            if link.joins and nested.isdisjoint(ends):
                _join(tied, *ends)
    return tuple(min(tied[slot]) for slot in range(len(plan.slots)))
