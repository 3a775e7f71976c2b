from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

import zeroc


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
