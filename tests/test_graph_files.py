"""Undirected graphs, in every form that a concept may have."""

import json

import networkx as nx
import pytest

import zeroc


def graph(relation, kinds=("Rect", "Lshape")):
    """NetworkX lists this edge from the box to the mark, though it was added the other way."""
    made = nx.Graph()
    made.add_nodes_from([("box", {"predicates": kinds[0]}), ("mark", {"predicates": kinds[1]})])
    made.add_edge("mark", "box", relation=relation)
    return made


def as_graphml(made, folder):
    nx.write_graphml(made, folder / "a.graphml")
    return folder / "a.graphml"


def as_mixed_graphml(made, folder):
    path = as_graphml(made, folder)
    path.write_text(path.read_text().replace('"undirected"', '"directed"').replace("<edge ", '<edge directed="false" '))
    return path


def as_node_link(made, folder, suffix="json"):
    (folder / f"a.{suffix}").write_text(json.dumps(nx.node_link_data(made, edges="links")))
    return folder / f"a.{suffix}"


FORMS = [
    as_graphml,
    as_mixed_graphml,
    as_node_link,
    lambda made, folder: as_node_link(made, folder, "yaml"),
    lambda made, _: made,
    lambda made, _: nx.MultiGraph(made),
    lambda made, _: nx.node_link_data(made, edges="edges"),
]


@pytest.mark.parametrize("form", FORMS)
def test_an_undirected_edge_holds_only_a_symmetric_relation(tmp_path, form):
    for relation in ("inside", "not inside", "non_overlap or above"):
        with pytest.raises(zeroc.ConceptError, match='has a direction, but the edge between "box" and "mark"'):
            zeroc.load_concept(form(graph(relation), tmp_path))
    apart = zeroc.load_concept(form(graph("non_overlap"), tmp_path))
    assert apart.to_dict()["relations"] == [["box", "non_overlap", "mark"]]


@pytest.mark.parametrize("form", FORMS)
def test_a_users_own_relation_is_judged_by_its_signature(tmp_path, form):
    parts = [{"kind": "cup", "box": (0, 0, 3, 3)}, {"kind": "plate", "box": (5, 5, 9, 9)}]
    scene, concept = zeroc.Scene.from_parts(parts, shape=(10, 10)), form(graph("near", ("cup", "plate")), tmp_path)
    one_way, mutual = (zeroc.predicate(lambda a, b: True, name="near", symmetric=each) for each in (False, True))
    assert zeroc.detect(scene.with_predicates(mutual), concept).present
    with pytest.raises(zeroc.ConceptError, match='"near" has a direction'):
        zeroc.detect(scene.with_predicates(one_way), concept)


def test_a_directed_edge_of_an_undirected_graphml_keeps_its_direction(tmp_path):
    path = as_graphml(graph("encloses"), tmp_path)
    path.write_text(path.read_text().replace("<edge ", '<edge directed="true" '))
    assert zeroc.load_concept(path).to_dict()["relations"] == [["box", "encloses", "mark"]]


def test_an_unknown_direction_is_not_written_as_a_known_one(tmp_path):
    with pytest.raises(zeroc.ConceptError, match="not known to be symmetric"):
        zeroc.save_concept(zeroc.load_concept(graph("near")), tmp_path / "a.yaml")
