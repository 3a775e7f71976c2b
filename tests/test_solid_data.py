"""Generating solids, and finding in them what a drawing showed."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

import zeroc
from zeroc.core.errors import UndrawableError
from zeroc.core.media import SOLIDS
from zeroc.data.space.frames import Structure
from zeroc.data.space.meshes import Meshes
from zeroc.data.space.views import Views

SKELETONS = {"Tetrahedron": nx.complete_graph(4), "Prism": nx.circular_ladder_graph(3), "Pyramid": nx.wheel_graph(5)}


def laid_out(folder, **concept):
    (folder / "Mine.yaml").write_text(json.dumps(concept))
    return Structure.of(str(folder / "Mine.yaml"), (), np.random.default_rng(0))


@pytest.mark.parametrize("name", SKELETONS)
def test_a_graph_of_corners_is_laid_out_as_its_polyhedron(tmp_path, name):
    corners = nx.convert_node_labels_to_integers(nx.line_graph(SKELETONS[name]))
    relations = [[f"e{one}", "meets", f"e{other}"] for one, other in corners.edges]
    frame = laid_out(tmp_path, parts={f"e{each}": "Line" for each in corners}, relations=relations).frame
    ends = np.concatenate([each.points for each in frame])
    vertices = connected_components(cdist(ends, ends) < 0.1)[1]
    assert nx.is_isomorphic(nx.Graph(vertices.reshape(-1, 2).tolist()), SKELETONS[name])
    spreads = np.linalg.svd(ends - ends.mean(0), compute_uv=False)
    assert spreads[2] > 0.3 * spreads[0]


def test_plates_counts_and_measures_are_laid_out(tmp_path):
    parts = {
        "top": ["Plate", "horizontal", "not grounded"],
        "legs": {"is": ["Line", "vertical", "grounded"], "count": 3},
    }
    where = ["height(legs) > 1.3 * length(top)"]
    own = laid_out(tmp_path, parts=parts, relations=[["legs", "touches", "top"]], where=where)
    top, *legs = (each.points for each in own.frame)
    assert own.turns == "upright" and np.ptp(top[:, 0]) < 0.1 and len(legs) == 3
    assert all(np.ptp(each[:, 0]) > 1.3 * np.linalg.norm(top[1] - top[0]) > 9 * np.ptp(each[:, 1]) for each in legs)
    with pytest.raises(UndrawableError, match='cannot draw "red"'):
        laid_out(tmp_path.parent, parts={"top": ["Plate", "red"]})


@pytest.mark.parametrize("recipe", ["meshes", "clouds", "voxels"])
def test_a_written_set_is_read_back_with_the_masks_of_its_labels(cli, recipe):
    assert cli("data", recipe, "--concept", "Tetrahedron", "-n", "1", "-o", "set").code == 0
    (line,) = map(json.loads, Path("set/labels.jsonl").read_text().splitlines())
    run = cli("detect", "Tetrahedron", "set", "--json", *["--model", "space"] * (recipe == "voxels"))
    (instance,) = json.loads(run.out)["instances"]
    for part in instance["parts"].values():
        found = set(map(tuple, part["pixels"]))
        assert max(len(found & set(map(tuple, true["mask"]))) / len(true["mask"]) for true in line["parts"]) > 0.7


def test_one_drawing_of_each_solid_tells_them_apart_in_space():
    names = ("Cube", *SKELETONS)
    drawings = {name: Views(concepts=(name,)).example(0, 0).image for name in names}
    graphs = [zeroc.acquire(drawings[name], name=name, projected=True).concept for name in names]
    for name, form in zip(names, ("mesh", "fused", "cloud", "voxels"), strict=True):
        scene = zeroc.scene(Meshes(concepts=(name,), form=form).example(0, 0).shown(SOLIDS))
        assert [each.name for each in graphs if zeroc.detect(scene, each).present] == [name]
