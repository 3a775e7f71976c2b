"""Filled, touching, linked, thin, rounded and dashed shapes, and whole generated pages, under default options."""

import pytest

import zeroc
from zeroc.experiments.pages import Diagrams
from zeroc.experiments.plain_shapes import PLAIN_SHAPES, RINGS
from zeroc.experiments.trial import Setup


@pytest.mark.parametrize("model", [None, "diagram"])
@pytest.mark.parametrize("name", PLAIN_SHAPES)
def test_a_plain_figure_holds_just_its_instances(name, model):
    shape = PLAIN_SHAPES[name]
    scene = zeroc.scene(shape.picture(3), model)
    found = {concept: len(zeroc.detect(scene, RINGS.get(concept, concept)).instances) for concept in shape.counts}
    assert found == shape.counts


@pytest.mark.parametrize(("by_hand", "photographed"), [(0, 0), (1, 0), (0.5, 1)])
def test_a_generated_page_gives_its_graph(by_hand, photographed):
    trial = Diagrams(label="", task="diagrams", data={"by_hand": by_hand, "photographed": photographed})
    counts = trial.measure(Setup(0, "cpu", [], None, {}), 0)
    assert counts["F1 of shapes"] == [6, 0, 0] and counts["F1 of links"] == [5, 0, 0]
