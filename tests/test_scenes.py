"""Scenes that users hold, supplied parts, and concepts that are objects."""

import pickle

import networkx as nx
import numpy as np
import pytest
import torch
from drawings import BOXED_F, LETTERS
from hypothesis import given
from hypothesis import strategies as st

import zeroc


def concept(parts, *relations, name="Concept"):
    return zeroc.Concept.from_dict({"name": name, "parts": parts, "relations": list(relations)})


@pytest.fixture
def pond():
    raft = np.zeros((64, 64), bool)
    raft[2:40, 2:30] = True
    parts = [
        {"kind": "otter", "box": (5, 5, 20, 20), "score": 0.9},
        {"kind": "otter", "box": (45, 40, 50, 60), "score": 0.2},
        {"kind": "raft", "mask": raft},
        {"kind": "otter", "box": (50, 5, 60, 20)},
    ]
    holds = np.zeros((4, 4))
    holds[2, 0] = 0.8
    return zeroc.Scene.from_parts(parts, (64, 64), {"asleep": [0.9, 1, 0, 0.1], "holds": holds})


@pytest.mark.parametrize("model", ["grid", "exact"])
def test_a_scene_has_parts_scores_and_a_graph(model):
    scene = zeroc.scene(LETTERS["Tshape"], model)
    bar, stem = sorted(range(2), key=lambda number: -len(scene.parts[number].pixels))
    assert [scene.parts[n].box for n in (bar, stem)] == [(3, 3, 3, 7), (3, 4, 5, 4)]
    assert [part.kind for part in scene.parts] == ["Line", "Line", "object", "cluster"]
    assert all(part.score > 0.9 and part.mask.sum() == len(part.pixels) for part in scene.parts)
    assert np.argwhere(scene.scores("ends_on") > 0.5).tolist() == [[stem, bar]]
    graph = scene.to_networkx()
    assert graph.nodes[stem]["predicates"][:4] == ["Line", "vertical", "blue", "solid"]
    assert {edge["relation"] for edge in graph[stem][bar].values()} == {
        *("ends_on", "perp_mid", "perpendicular", "same_color", "touches", "same_row", "same_col")
    }
    assert zeroc.detect(LETTERS["Tshape"], graph, model=model).present
    with pytest.raises(zeroc.UsageError, match='did you mean "ends_on"'):
        scene.scores("endson")


def test_a_blank_scene_has_empty_tables():
    scene = zeroc.scene(np.zeros((4, 4), int))
    assert (scene.parts, scene.scores("Line").shape, scene.scores("faces").shape) == ([], (0,), (0, 0))
    assert zeroc.evaluate("count(Object, lambda x: vertical(x))", scene) == 0 and not len(scene.to_networkx())


@pytest.mark.parametrize("model", ["grid", "exact", "shapes"])
def test_every_job_answers_a_scene_as_it_does_the_image(model):
    jobs = [
        lambda given, **options: zeroc.detect(given, "Rect", **options),
        lambda given, **options: zeroc.classify(given, "Rect,Eshape", **options),
        lambda given, **options: zeroc.acquire(given, **options),
        lambda given, **options: zeroc.acquire(given, mask=[[4, 4]], **options),
        lambda given, **options: zeroc.ask(given, "How many Rects are there?", **options),
    ]
    scene = zeroc.scene(BOXED_F, model)
    assert [job(scene).to_json() for job in jobs] == [job(BOXED_F, model=model).to_json() for job in jobs]


def test_a_scene_is_read_once_and_survives_pickling(monkeypatch):
    scene = zeroc.scene(LETTERS["Eshape"])
    copy = pickle.loads(pickle.dumps(scene))
    monkeypatch.setattr(type(scene.model.networks.encoder), "forward", None)
    assert all(zeroc.detect(each, "Eshape").present for each in (scene, copy))
    assert zeroc.detect(scene, "Eshape", method="joint").present


def test_supplied_parts_keep_their_order_and_gain_the_box_relations(pond):
    assert [(part.kind, part.box) for part in pond.parts][1:3] == [
        ("otter", (45, 40, 50, 60)),
        ("raft", (2, 2, 39, 29)),
    ]
    assert pond.scores("otter") == pytest.approx([0.9, 0.2, 0, 1]) and pond.scores("asleep")[0] == pytest.approx(0.9)
    assert np.argwhere(pond.scores("inside") > 0.5).tolist() == [[0, 2]]


def test_every_job_reads_supplied_parts(pond, tmp_path):
    nap = concept({"a": ["otter", "asleep"], "r": "raft"}, ["r", "holds", "a"], ["a", "inside", "r"], name="Nap")
    found = zeroc.detect(pond, nap)
    assert [each.score for each in found.instances] == pytest.approx([0.9 * 0.9 * 0.8])
    assert found.instances[0].parts["a"].box == (5, 5, 20, 20)
    assert zeroc.classify(pond, [concept({"a": "raft", "b": "raft"}), nap]).label == "Nap"
    assert zeroc.ask(pond, "How many otters are there?").answer == "2"
    assert zeroc.ask(pond, "Point to the otter that is below the raft").pointed == 3
    assert zeroc.ask(pond, "Is there a raft holding an asleep otter?").answer == "yes"
    acquired = zeroc.acquire(pond, mask=pond.parts[2].mask).concept
    assert zeroc.diff(acquired, nap).isomorphic
    assert zeroc.detect(pond, concept({"pair": nap, "b": "otter"}, ["pair", "above", "b"])).present
    zeroc.draw(found, tmp_path / "pond.png")


def test_a_kind_that_a_scene_lacks_is_an_error_unless_it_was_declared(pond):
    with pytest.raises(zeroc.ConceptError, match='did you mean "otter"'):
        zeroc.detect(pond, concept({"a": "oter"}))
    empty = zeroc.Scene.from_parts([], (9, 9), kinds=["otter"])
    other = zeroc.Scene.from_parts([{"kind": "sea lion", "box": (-2, 0, 3.2, 99)}], (9, 9))
    assert other.parts[0].kind == "sea_lion" and other.parts[0].box == (0, 0, 3, 8)
    one, two, three = zeroc.detect_all(iter([pond, empty, other]), "otter")
    assert (len(one.instances), two.present, type(three)) == (2, False, zeroc.Failure)


def test_a_supplied_tensor_keeps_its_gradient():
    asleep = torch.tensor([0.3, 0.6], requires_grad=True)
    scene = zeroc.Scene.from_parts([{"kind": "otter", "box": (0, 0, 1, 1)}] * 2, (4, 4), {"asleep": asleep})
    zeroc.evaluate("count(Object, lambda x: not asleep(x))", scene).backward()
    assert asleep.grad.tolist() == pytest.approx([-1, -1])


@given(st.integers(0, 10**6), st.sampled_from([2, 7, 100]))
def test_supplied_boxes_match_as_enumeration_says(seed, count):
    rng = np.random.default_rng(seed)
    boxes, likes = np.sort(rng.integers(60, size=(count, 2, 2)), 1).reshape(count, 4), rng.random((count, count)) < 0.1
    scene = zeroc.Scene.from_parts([{"kind": "box", "box": box} for box in boxes], (60, 60), {"likes": likes})
    found = zeroc.detect(scene, concept({"a": "box", "b": "box"}, ["a", "left_of", "b"], ["a", "likes", "b"]))
    centres, widths = boxes[:, 1::2].mean(1), boxes[:, 3] - boxes[:, 1] + 1
    is_left = 10 * (centres - centres[:, None]) > np.minimum(widths, widths[:, None])
    expected = [(*boxes[a], *boxes[b]) for a, b in np.argwhere(likes & is_left)]
    assert sorted((*each.parts["a"].box, *each.parts["b"].box) for each in found.instances) == sorted(expected)


@pytest.mark.parametrize(
    ("part", "scores", "cause"),
    [
        ({"box": (0, 0, 1, 1)}, {}, 'part 0 needs a "kind"'),
        ({"kind": "a"}, {}, 'needs a "box" or a "mask"'),
        ({"kind": "a", "bbox": (0, 0, 1, 1)}, {}, 'did you mean "box"'),
        ({"kind": "a", "box": (3, 0, 1, 1)}, {}, "top, left, bottom, right"),
        ({"kind": "a", "box": (9, 9, 12, 12)}, {}, "outside the scene"),
        ({"kind": "a", "mask": np.ones((3, 3))}, {}, r"shape \(3, 3\)"),
        ({"kind": "a", "mask": np.zeros((8, 8))}, {}, "empty"),
        ({"kind": "a", "box": (0, 0, 1, 1), "score": 90}, {}, "probability"),
        ({"kind": "a", "box": (0, 0, 1, 1)}, {"big": [1, 0]}, r'"big" has the shape \(2,\)'),
        ({"kind": "a", "box": (0, 0, 1, 1)}, {"big": [np.nan]}, "probabilities"),
        ({"kind": "a", "box": (0, 0, 1, 1)}, {"a": [1]}, "also the kind"),
    ],
)
def test_bad_parts_are_named(part, scores, cause):
    with pytest.raises(zeroc.UsageError, match=cause):
        zeroc.Scene.from_parts([part], (8, 8), scores)


@pytest.mark.parametrize("suffix", [".yaml", ".json", ".graphml"])
def test_a_concept_nests_objects_and_is_saved_with_them(tmp_path, suffix):
    letter = zeroc.acquire(LETTERS["Fshape"], model="exact").concept
    box = zeroc.acquire(LETTERS["Rect"], model="exact").concept  # Both are named Acquired.
    boxed = concept({"box": box, "letter": letter}, ["letter", "inside", "box"])
    outer = concept({"all": boxed}, name="Outer")
    assert nx.is_frozen(boxed.graph) and boxed.graph.nodes["letter"]["predicates"] == [letter]
    assert zeroc.Concept.from_networkx(boxed.graph) == zeroc.Concept.from_dict(boxed.to_dict()) == boxed
    assert boxed != concept({"box": letter, "letter": box}, ["letter", "inside", "box"])
    zeroc.save_concept(outer, tmp_path / f"Outer{suffix}")
    for given_ in (outer, outer.graph, tmp_path / f"Outer{suffix}"):
        assert [zeroc.detect(image, given_, model="exact").present for image in (BOXED_F, LETTERS["Rect"])] == [
            True,
            False,
        ]
