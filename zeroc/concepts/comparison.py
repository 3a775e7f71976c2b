"""Comparing concepts as labelled graphs. Part names, their order and the spelling of words do not count."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, permutations, zip_longest
from typing import Any
from zlib import crc32

import networkx as nx

from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.expressions import Comparison
from zeroc.concepts.isomorphism import isomorphism
from zeroc.core import registry
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word

#: For each word of a relation: its name, whether it is negated, 1, -1 or 0 for its direction, and what follows the dot
#: at the arc's tail and at its head.
_Label = frozenset[tuple[str, bool, int, str, str]]


@dataclass(frozen=True)
class Difference:
    """The cheapest edits that turn one concept into another."""

    distance: int
    #: Each part of the first concept, and its counterpart in the second.
    mapping: dict[str, str]
    #: One line for each unit of distance, starting with +, - or ~.
    edits: tuple[str, ...]
    #: False if time ran out, which makes ``distance`` an upper bound.
    exact: bool = True

    @property
    def isomorphic(self) -> bool:
        """Whether no edit is needed."""
        return self.distance == 0


def _seen_as(concept: Concept, line: Comparison, names: Mapping[str, str]) -> str:
    """Spell a ``where`` line with other names for some parts, and "*" for the rest."""

    def rename(name: str) -> str:
        part, rest = concept.split(name)
        return f"{names.get(part, '*')}.{key(rest)}"

    return line.canonical(rename)


def _labelled(concept: Concept) -> nx.DiGraph:
    """Give each related pair an arc both ways, labelled with its relations as seen from the tail.

    A ``where`` line is among the ``lines`` of its one part, or of the arcs between each two of its parts.
    """
    graph, known = nx.DiGraph(), registry.known_words()

    def spelled(word: Word) -> frozenset[Word]:
        return frozenset(Word(key(name), negated) for name, negated in concept.options(word))

    def seen(option: Word, sign: int) -> tuple[str, bool, int]:
        name = key(option.name)
        word = known.get(name) or Predicate(name)
        # Of a relation and its converse, the later name in the alphabet stands for both.
        if word.converse and word.converse > name:
            return word.converse, option.negated, -sign
        return name, option.negated, 0 if word.symmetric else sign

    for part, words in concept.parts.items():
        graph.add_node(part, words={*map(spelled, words), concept.counts.get(part)}, lines=set())
    for part, series in concept.series.items():
        # Read backwards, a ring is the same; and so is a chain whose ends are not named.
        has_ends = any(concept.split(name)[0] == part for name in concept.dotted)
        signs = (1,) if has_ends and not series.closed else (1, -1)
        steps = (sorted(sorted(seen(each, sign) for each in word.options) for word in series.words) for sign in signs)
        graph.nodes[part]["words"].add(f"{series.form} {min(steps)} {series.turns}")
    for edge in concept.relations:
        first, second = concept.split(edge.first), concept.split(edge.second)
        for (tail, tail_part), (head, head_part), sign in ((first, second, 1), (second, first, -1)):
            label = frozenset((*seen(each, sign), key(tail_part), key(head_part)) for each in edge.word.options)
            if tail == head:
                graph.nodes[tail]["words"].add(label)
            else:
                graph.add_edge(tail, head)
                graph[tail][head].setdefault("words", {})[label] = edge
    for line in concept.where:
        parts = {concept.split(name)[0] for name in line.parts}
        for own in permutations(parts, min(2, len(parts))):
            graph.add_edges_from([own] if own[1:] else [])
            data = graph.edges[own] if own[1:] else graph.nodes[own[0]]
            data.setdefault("lines", set()).add(_seen_as(concept, line, dict(zip(own, "12", strict=False))))
    for *_, data in graph.edges(data=True):
        data.update({"words": {}, "lines": set()} | data)
    return graph


def _same_words(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return set(one["words"]) == set(other["words"])


def _changes(name: str, one: dict[str, Any], other: dict[str, Any] | None) -> int:
    old, new = set(one[name]), set(other[name]) if other else set()
    return max(len(old - new), len(new - old))


def _node_cost(one: dict[str, Any], other: dict[str, Any] | None = None) -> float:
    return (other is None or not _same_words(one, other)) + _changes("lines", one, other)


def _arc_cost(one: dict[str, Any], other: dict[str, Any] | None = None) -> float:
    return (_changes("words", one, other) + _changes("lines", one, other)) / 2


def _describe(old: str | None, new: str | None) -> str:
    if old and new:
        return f"~ {old} -> {new}"
    return f"- {old}" if old else f"+ {new}"


def _line_edits(first: Concept, second: Concept, mapping: Mapping[str, str]) -> list[str]:
    """List the edits of ``where`` lines. One may be changed into another of the same parts."""
    renamed = {part: f"={mapping[part]}" if part in mapping else f"-{part}" for part in first.parts}
    groups: dict[frozenset[str], tuple[dict[str, str], dict[str, str]]] = {}
    for side, (concept, names) in enumerate([(first, renamed), (second, {part: f"={part}" for part in second.parts})]):
        for line in concept.where:
            parts = frozenset(names[concept.split(name)[0]] for name in line.parts)
            groups.setdefault(parts, ({}, {}))[side][_seen_as(concept, line, names)] = f"where {line}"
    edits = []
    for before, after in groups.values():
        old, new = ([own[seen] for seen in own if seen not in other] for own, other in permutations((before, after)))
        edits += [_describe(*pair) for pair in zip_longest(old, new)]
    return edits


def _edits(
    concepts: tuple[Concept, Concept], graphs: tuple[nx.DiGraph, nx.DiGraph], path: list[tuple[Any, Any]]
) -> list[str]:
    def spelled(edge: Edge) -> str:
        return f"[{', '.join(map(str, edge))}]"

    def lacking(own: dict[_Label, Edge], other: dict[_Label, Edge]) -> list[str]:
        return [spelled(edge) for label, edge in reversed(own.items()) if label not in other]

    def part(side: int, name: str | None) -> str | None:
        if name is None:
            return None
        concept = concepts[side]
        said = [*map(str, concept.parts[name])]
        said += [f"count {concept.counts[name]}"] if name in concept.counts else []
        said += [str(concept.series[name])] if name in concept.series else []
        within = (
            edge for edge in concept.relations if concept.split(edge.first)[0] == concept.split(edge.second)[0] == name
        )
        return f"{name}: {', '.join([*said, *map(spelled, within)])}"

    def relations(side: int, tail: str | None, head: str | None) -> dict[_Label, Edge]:
        return graphs[side][tail][head]["words"] if graphs[side].has_edge(tail, head) else {}

    edits = [
        _describe(part(0, old), part(1, new))
        for old, new in path
        if old is None or new is None or not _same_words(graphs[0].nodes[old], graphs[1].nodes[new])
    ]
    for tail, head in combinations(path, 2):
        before, after = (relations(side, tail[side], head[side]) for side in (0, 1))
        edits += [_describe(old, new) for old, new in zip_longest(lacking(before, after), lacking(after, before))]
    return edits


def _counterparts(first: nx.DiGraph, second: nx.DiGraph) -> dict[str, str] | None:
    """Return an isomorphism, if there is one."""
    names, labels = [*first, *second], dict[frozenset[Any], int]()
    arcs, colours = dict[int, dict[int, int]](), dict[int, int]()

    def number(data: dict[str, Any]) -> int:
        return labels.setdefault(frozenset((*data["words"], *data["lines"])), len(labels) + 1)

    for graph, start in ((first, 0), (second, len(first))):
        nodes = {part: start + place for place, part in enumerate(graph)}
        for part, node in nodes.items():
            colours[node] = number(graph.nodes[part])
            arcs[node] = {nodes[other]: number(data) for other, data in graph[part].items()}
    found = isomorphism(arcs, colours, range(len(first)), range(len(first), len(names)))
    return None if found is None else {names[one]: names[other] for one, other in sorted(found.items())}


def isomorphic(first: Concept, second: Concept) -> bool:
    """Tell whether two concepts are one graph."""
    mapping = _counterparts(_labelled(first), _labelled(second))
    return mapping is not None and not _line_edits(first, second, mapping)


def fingerprint(concept: Concept) -> str:
    """Return a hash that isomorphic concepts share, and others seldom do."""
    graph = _labelled(concept)
    for *_, data in (*graph.nodes(data=True), *graph.edges(data=True)):
        words = (sorted(each) if isinstance(each, frozenset) else each for each in data["words"])
        data["label"] = str(sorted([*map(str, words), *data["lines"]]))
    colours = dict(graph.nodes(data="label"))
    for _ in range(3):
        around = {n: sorted(data["label"] + colours[m] for m, data in graph[n].items()) for n in graph}
        colours = {n: str(crc32(f"{colours[n]}{around[n]}".encode())) for n in graph}
    return " ".join(sorted(colours.values()))


def difference(first: Concept, second: Concept, seconds: float = 20.0) -> Difference:
    """Find the edit distance: inserting, deleting or relabelling a part, a relation or a line costs 1.

    A sub-concept is compared by its name. The search is exponential; after ``seconds`` it
    returns the best edits so far.
    """
    graphs = _labelled(first), _labelled(second)
    if (mapping := _counterparts(*graphs)) and not _line_edits(first, second, mapping):
        return Difference(0, mapping, ())
    started = time.monotonic()
    path: list[tuple[Any, Any]] = [(part, None) for part in first.parts] + [(None, part) for part in second.parts]
    costs = {f"node_{edit}_cost": _node_cost for edit in ("subst", "del", "ins")}
    costs |= {f"edge_{edit}_cost": _arc_cost for edit in ("subst", "del", "ins")}
    for better, _, _ in nx.optimize_edit_paths(*graphs, timeout=seconds, **costs):
        path = better
    mapping = {old: new for old, new in path if old is not None and new is not None}
    edits = _edits((first, second), graphs, path) + _line_edits(first, second, mapping)
    return Difference(len(edits), mapping, tuple(edits), time.monotonic() - started < seconds)
