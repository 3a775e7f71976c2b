"""The generator of pages, and the trials that read them."""

import networkx as nx
import numpy as np
import pytest

from zeroc.core.examples import Generator
from zeroc.data.strokes.pages import Pages
from zeroc.experiments.metrics import summarise
from zeroc.experiments.pages import score_diagram
from zeroc.io.manifests import WEIGHTS
from zeroc.training.recipe import read_recipe


def _generators(settings):
    """Yield every generator in a recipe, however deep."""
    if isinstance(settings, Generator):
        yield settings
    if isinstance(settings, list | tuple) or hasattr(settings, "model_dump"):
        for each in settings if isinstance(settings, list | tuple) else dict(settings).values():
            yield from _generators(each)


def test_no_model_is_trained_or_calibrated_on_a_page():
    trained = [path.parent.name for path in WEIGHTS.glob("*/recipe.yaml")]
    used = {type(each) for name in trained for each in _generators(read_recipe(name))}
    assert len(used) >= 5 and Pages not in used


@pytest.mark.parametrize("index", range(6))
def test_a_pages_truth_is_where_its_ink_is(index):
    example = Pages(photographed=index % 2, dashed=0, filled=0, shapes=(4, 7), pen=(3, 3)).example(0, index)
    grey, nodes = example.image.mean(2), example.notes["nodes"]
    graph = nx.Graph(example.notes["links"])
    assert sorted(graph) == list(range(len(nodes))) and nx.is_connected(graph)
    for node in nodes:
        top, left, bottom, right = node["box"]
        around = grey[top - 1 : bottom + 2, left - 1 : right + 2]
        dark = around < 0.6 * np.median(around)
        assert all(side.any() for side in (dark[:3], dark[-3:], dark[:, :3], dark[:, -3:]))


def test_a_diagram_is_scored_by_kind_by_direction_and_once_each():
    boxes = np.array([[0, left, 10, left + 10] for left in (0, 20, 40, 60)], float)
    nodes = [{"kind": kind, "box": box} for kind, box in zip(("Box", "Box", "Oval", "other"), boxes, strict=True)]
    truth = {"nodes": nodes, "links": [[0, 1], [1, 2]]}
    # The first box twice, the second too far off, the oval as a box, and the other shape as an oval.
    shapes = {"Box": np.stack([boxes[0], boxes[0] + 1, boxes[1] + 3, boxes[2]]), "Oval": boxes[3:]}
    counts = score_diagram(truth, shapes, boxes[[[0, 1], [2, 1], [0, 3]]])
    assert counts == {
        "F1 of shapes": [1, 3, 2],
        "F1 of links": [1, 1, 1],
        "F1 of Box": [1, 3, 1],
        "F1 of Oval": [0, 0, 1],
    }
    nothing = score_diagram(truth, {"Box": boxes[:0]}, np.zeros((0, 2, 4)))
    assert summarise([counts, nothing], 0)["F1 of links"]["value"] == round(2 / (2 + 1 + 3), 3)
