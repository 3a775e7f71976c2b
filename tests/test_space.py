"""The model of space: its cells, its energies, its library files, and each job on it."""

import copy
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation
from shapes3d import CUBE, TETRAHEDRON, TILT, boxes, cabinet, chair, cloud, legs, path, table, voxels, wire

import zeroc
from zeroc.acquisition.inventory import inventories
from zeroc.core.cells import Sets
from zeroc.domains.space.cells import PLACE, SPREAD
from zeroc.domains.space.describer import _SORTS
from zeroc.domains.space.volume import _squared_distance
from zeroc.propose.model import LearnedModel
from zeroc.training.recipe import read_recipe

LEGS = "How many vertical grounded lines are there?"
FURNITURE = {"Chair": chair, "Table": table, "Cabinet": cabinet}


def kinds(scene):
    return Counter(part.kind for part in scene.parts)


@cache
def furniture(name):
    return zeroc.scene(cloud(FURNITURE[name](), about_up=0.7))


@cache
def tetrahedron():
    return zeroc.scene(cloud(wire(TETRAHEDRON)))


def concept(parts, *relations, where=()):
    return zeroc.Concept.from_dict({"parts": parts, "relations": list(relations), "where": list(where)})


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.floats(1, 7))
def test_the_short_distance_transform_is_exact_within_its_limit(seed, limit):
    marked = np.random.default_rng(seed).random((9, 14, 12)) < 0.01
    marked[0, 0, 0] = True
    found, true = _squared_distance(marked, limit), np.rint(ndimage.distance_transform_edt(~marked) ** 2)
    near = true <= limit**2
    assert np.array_equal(found[near], true[near]) and (found[~near] > limit**2).all()


@pytest.mark.parametrize("form", [lambda mesh: mesh, cloud, voxels], ids=["mesh", "cloud", "voxels"])
def test_a_mesh_a_cloud_and_voxels_give_one_answer(form):
    cube, desk = (zeroc.scene(form(each), "space") for each in (wire(CUBE), table()))
    assert kinds(cube) == {"Line": 12} and kinds(desk) == {"Line": 4, "Plate": 1}
    assert zeroc.detect(cube, "Cube").present and not zeroc.detect(cube, "Tetrahedron").present
    assert zeroc.ask(desk, LEGS).answer == "4"


@settings(max_examples=4, deadline=None)
@given(st.integers(0, 10**6), st.floats(-4, 4))
def test_a_figure_is_found_at_any_scale_turn_and_place(seed, power):
    rng = np.random.default_rng(seed)
    points = cloud(wire(TETRAHEDRON, rng.uniform(0.015, 0.05), Rotation.random(random_state=rng).as_matrix()), 3000)
    named = zeroc.classify((points + rng.normal(0, 1000, 3)) * 10**power, ["Cube", "Tetrahedron", "Triangle"])
    assert named.label == "Tetrahedron" and named.detection.present


def test_curves_are_told_from_lines():
    turns = np.linspace(0, 2 * np.pi, 41)
    round_ = np.stack([np.cos(turns), np.sin(turns)], 1)
    lollipop = zeroc.scene(cloud(wire(path(*round_) + path((1, 0), (3, 0)), 0.05)))
    assert zeroc.detect(lollipop, concept({"ring": "Circle", "stick": "Line"}, ["stick", "ends_on", "ring"])).present
    assert kinds(zeroc.scene(cloud(wire(path(*round_[:21], round_[0]), 0.03)))) == {"Arc": 1, "Line": 1}


def test_turns_alternate_in_a_plane_that_is_seen_edge_on():
    level = Rotation.from_rotvec([np.pi / 2, 0, 0]).as_matrix()
    zigzag, coil = path((0, 0), (1, 1), (2, 0), (3, 1), (4, 0)), path((0, 0), (3, 0), (3, 3), (0, 3), (0, 1.5))
    found = [zeroc.detect(cloud(wire(each, 0.05, level)), "Zigzag").present for each in (zigzag, coil)]
    assert found == [True, False]


def test_a_slab_is_one_plate_a_thick_leg_is_a_bar_and_a_closed_box_is_its_sides():
    stool = boxes(*legs(0.7, 0.7, 0.55, side=0.11), ((0, 0.7), (0.5, 0.62), (0, 0.7)))
    assert kinds(zeroc.scene(stool)) == {"Plate": 1, "Line": 4}
    assert kinds(zeroc.scene(cabinet(door=True))) == {"Plate": 6}


def test_strays_and_repeated_points_change_no_part():
    points = cloud(table())
    strays = np.random.default_rng(0).normal(0, 20, (25, 3))
    assert kinds(zeroc.scene(np.concatenate([np.tile(points, (3, 1)), strays]))) == {"Line": 4, "Plate": 1}


def test_a_cloud_with_no_depth_is_read():
    flat = np.pad(np.random.default_rng(0).random((3000, 2)), ((0, 0), (0, 1)))
    assert kinds(zeroc.scene(flat)) == {"Plate": 1}
    assert kinds(zeroc.scene(flat[:, :1] * [1.0, 2.0, 3.0])) == {"Line": 1}


@pytest.mark.parametrize("name", FURNITURE)
def test_the_library_tells_furniture_apart(name):
    assert zeroc.classify(furniture(name), list(FURNITURE)).label == name
    assert [other for other in FURNITURE if zeroc.detect(furniture(name), other).present] == [name]


def test_words_are_with_respect_to_up():
    assert zeroc.ask(furniture("Cabinet"), "How many horizontal plates are there?").answer == "3"
    assert zeroc.ask(furniture("Chair"), "Is there a plate above a line?").answer == "yes"
    upturned = zeroc.scene(cloud(table()), up="-y")
    assert zeroc.ask(upturned, LEGS).answer != "4" and zeroc.ask(upturned, "Is a plate grounded?").answer == "yes"


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("length(top) == 1 and area(top) == 0.6", True),
        ("length(leg) == 0.63 and height(leg) == 0.6", True),
        ("angle(leg, top) == 90", True),
        ("angle(leg, top) < 45", False),
        ("length(leg) > length(top)", False),
    ],
)
def test_measures_are_in_the_inputs_units(line, holds):
    measured = concept({"top": "Plate", "leg": "Line"}, ["leg", "touches", "top"], where=line.split(" and "))
    assert zeroc.detect(furniture("Table"), measured, match="part").present == holds


def test_an_acquired_frame_holds_at_another_turn():
    acquired = zeroc.acquire(tetrahedron()).concept
    assert len(acquired.parts) == 6 and zeroc.detect(cloud(wire(TETRAHEDRON, 0.03, TILT.T)), acquired).present


def test_acquired_furniture_stands_on_its_floor_and_is_told_from_its_counter_examples():
    tables = [furniture("Table"), zeroc.scene(cloud(table(0.9, 0.4), about_up=2))]
    acquired = zeroc.acquire(tables, negatives=[furniture("Chair"), furniture("Cabinet")]).concept
    assert Counter(tuple(map(str, words)) for words in acquired.parts.values()) == {
        ("Plate", "horizontal"): 1,
        ("Line", "vertical", "grounded"): 4,
    }
    assert zeroc.detect(cloud(table(0.45, 0.8, 0.08), about_up=4), acquired).present


def test_examples_that_are_built_in_different_ways_give_an_inventory():
    def desk(depth):
        return boxes(*(((x, x + 0.04), (0, 0.6), (0, depth)) for x in (0, 0.96)), ((0, 1), (0.6, 0.65), (0, depth)))

    examples = [furniture("Table"), zeroc.scene(cloud(desk(0.5)))]
    acquired = zeroc.acquire(examples, negatives=[furniture("Chair"), furniture("Cabinet")])
    counts = {name: str(count) for name, count in acquired.concept.counts.items()}
    assert not acquired.left_out and (counts["levels"], counts["walls"], counts["raised"]) == ("1", "0-2", "0")
    found = [zeroc.detect(each, acquired.concept).present for each in (cloud(desk(0.7)), furniture("Chair"))]
    assert found == [True, False]


def test_an_inventory_may_leave_out_one_odd_example_of_five():
    table, chair = furniture("Table"), furniture("Chair")
    five, four = (inventories("Table", _SORTS, [*[table] * count, chair]) for count in (4, 3))
    assert [zeroc.detect(chair, each).present for each in five] == [True, False] and len(four) == 1
    assert all(zeroc.detect(table, each).present for each in five)


def test_a_rule_of_the_whole_shape_that_holds_beats_a_figure_that_is_absent():
    rule = concept({"walls": {"is": ["Plate", "vertical"], "count": 0}})
    assert zeroc.classify(furniture("Table"), [rule, "Chair"]).label == rule.name


def test_chains_from_noise_descend_to_a_figure():
    run = zeroc.compose("Tetrahedron", tetrahedron()).sample(chains=8)
    assert run.masks.shape == (8, 6, 5000) and run.energies[-1].max() < run.energies[0].min()
    assert zeroc.detect(tetrahedron(), "Tetrahedron", method="langevin").present
    desk = concept({"top": ["Plate", "horizontal"], "leg": ["Line", "grounded"]}, ["leg", "touches", "top"])
    assert len(zeroc.detect(furniture("Table"), desk, method="langevin", match="part").instances) == 4


@pytest.mark.parametrize("network", ["primitive", "attribute", "relation"])
def test_the_answers_collapse_when_a_networks_weights_are_shuffled(network):
    own = furniture("Chair")
    networks, generator = copy.deepcopy(own.model.networks), torch.Generator().manual_seed(0)
    for weight in getattr(networks, network).parameters():
        weight.data = weight.flatten()[torch.randperm(weight.numel(), generator=generator)].view_as(weight)
    (scene,) = LearnedModel(own.model.manifest, networks).scenes([replace(own.field)])
    parts = {"seat": ["Plate", "horizontal"], "back": ["Plate", "vertical"], "legs": {"is": "Line", "count": 4}}
    strict = concept(parts, ["back", "perpendicular", "seat"], ["seat", "higher", "legs"], ["back", "higher", "seat"])
    assert zeroc.detect(own, strict).present and not zeroc.detect(scene, strict).present


def energies_of(cells, sets, masks):
    networks = furniture("Chair").model.networks
    pairs = np.argwhere(~np.eye(sets.count, dtype=bool))
    found = networks.energies(cells, networks.encode(cells), sets, np.zeros(sets.count, int), pairs, True)(masks)
    lasting = ["turn" in word.survives for word in networks.relations]
    return torch.cat([found.own, found.relations[:, lasting].flatten()])


def test_no_turn_and_no_wider_support_changes_an_energy():
    scene = furniture("Chair")
    cells, sets = scene.field.cells, Sets.of([scene.members[number] for number in scene.listed])
    masks = 0.5 + 0.5 * torch.rand(len(sets.cell), generator=torch.Generator().manual_seed(0))
    planes = cells.planes.copy()
    planes[:, PLACE], planes[:, SPREAD] = planes[:, PLACE] @ TILT.T, planes[:, SPREAD] @ np.kron(TILT, TILT).T
    expected = energies_of(cells, sets, masks)
    assert torch.allclose(energies_of(replace(cells, planes=planes), sets, masks), expected, atol=0.02)
    whole = sets.whole_objects(cells)
    spread = torch.zeros(len(whole.cell)).index_put((torch.tensor(whole.find(sets.owner, sets.cell)),), masks)
    assert torch.allclose(energies_of(cells, whole, spread), expected, atol=0.02)


def test_the_gradient_is_the_slope_along_a_path_between_masks():
    scene = furniture("Chair")
    cells, sets = scene.field.cells, Sets.of([scene.members[number] for number in scene.listed[:3]])
    way = -0.3 * torch.rand(len(sets.cell), generator=torch.Generator().manual_seed(0))
    # A sum with random signs, so that the terms do not cancel.
    signs = torch.randn(len(energies_of(cells, sets, 1 + way)), generator=torch.Generator().manual_seed(0))
    slopes = []
    for share in ((torch.arange(24) + 0.5) / 24).tolist():
        masks = (1 + share * way).requires_grad_()
        slopes.append(torch.autograd.grad(energies_of(cells, sets, masks) @ signs, masks)[0] @ way)
    rise = (energies_of(cells, sets, 1 + way) - energies_of(cells, sets, 1 + 0 * way)) @ signs
    assert abs(rise) > 1 and float(sum(slopes)) / 24 == pytest.approx(float(rise), rel=0.05)


def test_training_shows_bars_and_plates_only_alone_and_in_pairs():
    data = read_recipe("space").data
    examples = [data.example(0, index, 1) for index in range(25)]
    sizes = {size for each in examples for size in Counter(part.figure for part in each.parts).values()}
    assert sizes == {1, 2} and not any(each.concept for each in examples)
    assert {part.primitive for each in examples for part in each.parts} == {"Line", "Arc", "Circle", "Plate"}
    # What is no part is a stub, too short to be the third edge of a corner.
    assert all(mark.length < 0.3 * 30 for each in examples for mark in each.marks)


def test_a_model_of_some_words_trains_and_reads(tmp_path):
    recipe = {"name": "few", "data": {"generator": "space-pairs"}, "vocabulary": ["Line", "Plate", "touches"]}
    zeroc.train(recipe | {"steps": 3, "examples": 2, "validation": 2, "batch": 2}, tmp_path / "few", progress=False)
    scene = zeroc.scene(cloud(table(), 2000), tmp_path / "few")
    assert set(scene.model.predicates) == {"line", "plate", "touches"}
    energy = zeroc.compose(concept({"a": "Line", "b": "Plate"}, ["a", "touches", "b"]), scene)
    assert energy.sample(chains=2, steps=2).energies.isfinite().all()
