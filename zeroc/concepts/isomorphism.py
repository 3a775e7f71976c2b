"""Isomorphism of graphs whose nodes and arcs have labels, by colour refinement.

NetworkX's matchers try the like parts of a regular figure in every order before they find that two differ. Here nodes
are told apart by their surroundings first, and pieces that do not bear on each other are matched one by one.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations

import networkx as nx

#: The label of each node's arc to each neighbour, from 1. Every arc has one back. Both graphs are in one table.
Arcs = Mapping[int, Mapping[int, int]]
Colours = dict[int, int]


def _refined(arcs: Arcs, colours: Colours) -> Colours:
    """Split colours until nodes of one colour have as many arcs of each label to each colour."""
    while True:
        seen = {}
        for node, colour in colours.items():
            around = sorted((label, colours[other]) for other, label in arcs[node].items() if other in colours)
            seen[node] = colour, tuple(around)
        ranks = {view: rank for rank, view in enumerate(sorted(set(seen.values())))}
        finer = {node: ranks[view] for node, view in seen.items()}
        if len(ranks) == len(set(colours.values())):
            return finer
        colours = finer


def _pieces(arcs: Arcs, colours: Colours, nodes: Sequence[int]) -> list[list[int]]:
    """Cut a graph so that between pieces, two nodes are related as most pairs of their colours are."""
    labels = {(one, other): arcs[one].get(other, 0) for one, other in permutations(nodes, 2)}
    tallies = defaultdict[tuple[int, int], Counter[int]](Counter)
    for (one, other), label in labels.items():
        tallies[colours[one], colours[other]][label] += 1
    usual = {pair: max(sorted(tally), key=tally.__getitem__) for pair, tally in tallies.items()}
    graph = nx.empty_graph(nodes)
    graph.add_edges_from(pair for pair, label in labels.items() if label != usual[colours[pair[0]], colours[pair[1]]])
    return [sorted(piece) for piece in nx.connected_components(graph)]


def _paired(arcs: Arcs, colours: Colours, ours: list[list[int]], theirs: list[list[int]]) -> dict[int, int] | None:
    """Isomorphism is an equivalence, so a piece may take the first that matches it."""
    found, free = dict[int, int](), list(theirs)
    for piece in ours:
        for other in free:
            if own := isomorphism(arcs, colours, piece, other):
                found |= own
                free.remove(other)
                break
        else:
            return None
    return found


def isomorphism(arcs: Arcs, colours: Colours, ours: Sequence[int], theirs: Sequence[int]) -> dict[int, int] | None:
    """Map some nodes onto others so that colours and arcs are kept, or return None."""
    if len(ours) != len(theirs):
        return None
    colours = _refined(arcs, {node: colours[node] for node in (*ours, *theirs)})
    sizes = Counter(colours[node] for node in ours)
    if sizes != Counter(colours[node] for node in theirs):
        return None
    if len(sizes) == len(ours):
        counterpart = {colours[node]: node for node in theirs}
        return {node: counterpart[colours[node]] for node in ours}
    pieces = _pieces(arcs, colours, ours)
    if len(pieces) > 1:
        return _paired(arcs, colours, pieces, _pieces(arcs, colours, theirs))
    chosen = min(ours, key=lambda node: sizes[colours[node]])
    for other in (node for node in theirs if colours[node] == colours[chosen]):
        if found := isomorphism(arcs, colours | {chosen: -1, other: -1}, ours, theirs):
            return found
    return None
