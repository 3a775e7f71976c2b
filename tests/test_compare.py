from itertools import permutations

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import zeroc
from zeroc.concepts.comparison import isomorphic


def concept(parts, *relations):
    return zeroc.Concept.from_dict({"parts": parts, "relations": [relation.split(",") for relation in relations]})


LINES = {"a": "Line", "b": "Line", "c": "Line"}


def test_names_order_and_symmetric_directions_do_not_count():
    renamed = concept(LINES, "b,Perp-Edge,c", "a,ends_on,b", "a,faces,c")
    found = zeroc.diff("Fshape", renamed)
    assert found.isomorphic and found.mapping == {"spine": "b", "top": "c", "middle": "a"}
    assert zeroc.diff(concept(LINES, "a,inside,b"), concept(LINES, "c,encloses,a")).isomorphic


def test_direction_counts_for_a_directed_relation():
    assert zeroc.diff("Hshape", "Pishape").distance == 2
    assert zeroc.diff("Fshape", "Eshape").distance == 4


@st.composite
def graphs(draw):
    count = draw(st.integers(1, 4))
    kinds = [draw(st.sampled_from(["Line", "Rect"])) for _ in range(count)]
    return kinds, {(a, b): draw(st.sampled_from([None, "faces", "crosses"])) for a in range(count) for b in range(a)}


@given(graphs(), graphs())
def test_the_distance_is_the_least_over_all_correspondences(one, other):
    size = max(len(one[0]), len(other[0]))
    kinds = [graph[0] + [None] * size for graph in (one, other)]
    least = min(
        sum(kinds[0][n] != kinds[1][to[n]] for n in range(size))
        + sum(
            one[1].get((a, b)) != other[1].get((max(to[a], to[b]), min(to[a], to[b])))
            for a in range(size)
            for b in range(a)
        )
        for to in permutations(range(size))
    )
    built = [
        concept(dict(enumerate(parts)), *(f"{a},{word},{b}" for (a, b), word in edges.items() if word))
        for parts, edges in (one, other)
    ]
    found = zeroc.diff(*built)
    assert found.distance == least and found.isomorphic == (least == 0)


def lines(graph, word="meets"):
    return concept({f"n{node}": "Line" for node in sorted(graph)}, *(f"n{a},{word},n{b}" for a, b in graph.edges))


def rings(*sides):
    return nx.disjoint_union_all([nx.cycle_graph(each) for each in sides])


def with_hub(graph):
    return nx.compose(graph, nx.star_graph([len(graph), *graph]))


@pytest.mark.parametrize("shaped", [lambda graph: graph, with_hub, nx.complement])
def test_regular_figures_of_thirty_lines_are_told_apart(shaped):
    """Every line of either meets as many others, so only a search tells; one that tried each order would not end."""
    triangles, others = shaped(rings(*[3] * 10)), shaped(rings(*[3] * 8, 6))
    assert not isomorphic(lines(triangles), lines(others))
    assert zeroc.diff(lines(others), lines(shaped(rings(3, 3, 6, *[3] * 6)))).isomorphic


@given(st.integers(0, 10**6), st.sampled_from(["meets", "ends_on"]), st.booleans())
def test_isomorphism_agrees_with_networkx(seed, word, same):
    one, other = (nx.random_regular_graph(2 + seed % 2, 8, seed + step) for step in (0, not same))
    if word == "ends_on":
        one, other = nx.DiGraph(list(one.edges)), nx.DiGraph(list(other.edges))
    other = nx.relabel_nodes(other, {node: (3 * node + seed) % 8 for node in other})
    assert isomorphic(lines(one, word), lines(other, word)) == nx.is_isomorphic(one, other)
