"""Acquiring from a drawing that is a view of a solid."""

import networkx as nx
import numpy as np
import pytest
from PIL import Image, ImageDraw

import zeroc
from zeroc.core.predicate import PROJECTION
from zeroc.data.strokes.doodles import Doodles, lines

FRONT, BACK = [(30, 90), (170, 90), (170, 230), (30, 230)], [(95, 40), (235, 40), (235, 180), (95, 180)]
SOLIDS = {
    "cube": (FRONT + BACK, nx.circular_ladder_graph(4)),
    "tetrahedron": ([(130, 20), (20, 170), (150, 235), (240, 140)], nx.complete_graph(4)),
    "prism": ([(20, 220), (140, 220), (80, 110), (120, 150), (240, 150), (180, 40)], nx.circular_ladder_graph(3)),
    "pyramid": ([(135, 20), (20, 225), (175, 225), (245, 160), (90, 160)], nx.wheel_graph(5)),
}


def drawn(corners, skeleton):
    picture = Image.new("L", (260, 260), 255)
    for one, other in skeleton.edges:
        ImageDraw.Draw(picture).line([corners[one], corners[other]], 0, 3)
    return picture


def joints(concept):
    return nx.Graph(
        (edge.first, edge.second) for edge in concept.relations if str(edge.word) not in ("parallel", "not meets")
    )


@pytest.mark.parametrize("name", SOLIDS)
def test_a_view_gives_the_edges_and_corners_of_its_solid(name):
    scene = zeroc.scene(drawn(*SOLIDS[name]), "sketch")
    concept = zeroc.acquire(scene, projected=True).concept
    assert nx.is_isomorphic(joints(concept), nx.line_graph(SOLIDS[name][1])) and not concept.where
    assert all(PROJECTION in scene.model.predicates[edge.word.name].survives for edge in concept.relations)
    parallels = sum(edge.word.name == "parallel" for edge in concept.relations)
    assert parallels == {"cube": 12, "tetrahedron": 0, "prism": 6, "pyramid": 2}[name]
    assert "crosses" in {edge.word.name for edge in zeroc.acquire(scene).concept.relations}


def test_edges_that_a_view_makes_short_or_blunt_are_all_there():
    corners = np.array([0, 1, 1 + 1j, 1j, 0.42 - 0.12j, 1.42 - 0.12j, 1.42 + 0.88j, 0.42 + 0.88j])
    figure = [lines(corners[one], corners[other])[0] for one, other in SOLIDS["cube"][1].edges]
    pictures = [
        Doodles(side=(200, 200), untidy=(0.1, 0.3)).written("", figure, np.random.default_rng(n)) for n in (0, 1)
    ]
    scenes = [zeroc.scene(each.image, "sketch") for each in pictures]
    assert [len(zeroc.acquire(each, projected=True).concept.parts) for each in scenes] == [12, 12]


def test_projected_excludes_relations():
    with pytest.raises(zeroc.ZeroCError, match="excludes --relations"):
        zeroc.acquire([[0, 1, 1, 1]], projected=True, relations="parallel", model="exact")


def test_a_view_has_no_proportions():
    picture = Doodles(concepts=("Lollipop",), untidy=(0, 0.2)).example(0, 0).image
    assert not zeroc.acquire(picture, projected=True).concept.where
