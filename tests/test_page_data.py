"""The generator of pages, and the trials that read them."""

import networkx as nx
import numpy as np
import pytest

from zeroc.core.examples import Generator
from zeroc.data.strokes.pages import Pages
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
