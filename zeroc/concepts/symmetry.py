"""The order in which a search fills a plan's slots, and the constraints that skip mirror images."""

from collections.abc import Callable
from functools import lru_cache, wraps
from itertools import product
from typing import TypeVar

import networkx as nx
from networkx.algorithms.isomorphism import DiGraphMatcher

from zeroc.concepts.plan import MEMBER, Link, Plan

T = TypeVar("T")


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
    for link in sorted(plan.links, key=lambda link: link.negated or not link.predicate.joint):
        found[max(link.first, link.second, key=order.index)].append(link)
    return found


def _refined(graph: nx.DiGraph, colours: dict[int, int]) -> dict[int, int]:
    """Split colours by neighbours' colours until nothing changes. Equal inputs give equal hashes."""
    while True:
        finer = {}
        for node in graph:
            around = sorted((data["label"], colours[other]) for other, data in graph[node].items())
            finer[node] = hash((colours[node], *around))
        if len(set(finer.values())) == len(set(colours.values())):
            return finer
        colours = finer


def _automorphism(graph: nx.DiGraph, colours: dict[int, int], one: int, other: int) -> dict[int, int]:
    """Return the moves of an automorphism that keeps every colour and takes ``one`` to ``other``, or no moves."""
    if all(graph[one].get(n) == graph[other].get(n if n != other else one) for n in graph if n != one):
        return {one: other, other: one}
    pinned = [graph.copy(), graph.copy()]
    for copy, node in zip(pinned, (one, other), strict=True):
        nx.set_node_attributes(copy, _refined(graph, colours | {node: -1}), "colour")
    return next(DiGraphMatcher(*pinned, node_match=dict.__eq__, edge_match=dict.__eq__).isomorphisms_iter(), {})


def _orbit(graph: nx.DiGraph, colours: dict[int, int], slot: int) -> set[int]:
    """Return the other slots to which automorphisms that keep every colour take one."""
    orbits = nx.utils.UnionFind(graph)
    # Moving to the last one tends to shift all those before it, which settles them too.
    for other in reversed(list(graph)):
        if colours[other] == colours[slot] and orbits[other] != orbits[slot]:
            for move in _automorphism(graph, colours, slot, other).items():
                orbits.union(*move)
    return {other for other in graph if other != slot and orbits[other] == orbits[slot]}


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
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(slots)))
    graph.add_edges_from((*pair, {"label": tuple(sorted(words))}) for pair, words in labels.items())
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


@lru_cache(maxsize=256)
def figures(plan: Plan) -> tuple[int, ...]:
    """Number each slot's figure. Joints tie slots into one, and so do those of a counted part that has a member."""
    ties = nx.empty_graph(len(plan.slots))
    needed = [each for each in plan.counted if each.range.least]
    for number, links in enumerate([plan.links, *(each.links for each in needed)]):
        joints = (link for link in links if link.predicate.joint and not link.negated)
        ties.add_edges_from([-number if end == MEMBER else end for end in (link.first, link.second)] for link in joints)
    # A sub-concept may lie on several objects, so it ties nothing together.
    for node, slot in (*enumerate(plan.slots), *((-number, each.slot) for number, each in enumerate(needed, 1))):
        if node in ties and any(isinstance(kind, Plan) for kind in slot.kinds):
            ties.remove_edges_from(list(ties.edges(node)))
    return tuple(min(nx.node_connected_component(ties, slot)) for slot in range(len(plan.slots)))
