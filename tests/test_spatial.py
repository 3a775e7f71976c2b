"""Spatial words as people mean them, and converses under every model."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import zeroc
from zeroc.core.tables import DENSE

WORDS = ("above", "below", "left_of", "right_of", "on", "next_to")
HORSE = (50, 20, 149, 139)
THE = "iota(Object, lambda x: {}(x))"
SAID = {
    "above": ("above", "over"),
    "below": ("below", "under", "beneath", "underneath"),
    "left_of": ("left of", "to the left of", "on the left of", "on the left side of"),
    "right_of": ("right of", "to the right of", "on the right of"),
    "on": ("on", "on top of", "sitting on", "resting on", "directly on"),
    "next_to": ("next to", "beside", "alongside", "right next to"),
}
BOXES = st.tuples(*[st.integers(0, 40)] * 2, *[st.integers(0, 30)] * 2).map(
    lambda b: (*b[:2], b[0] + b[2], b[1] + b[3])
)


def scene_of(cups, plates, scores=None):
    parts = [{"kind": kind, "box": box} for kind, boxes in (("cup", cups), ("plate", plates)) for box in boxes]
    return zeroc.Scene.from_parts(parts, (2000, 2000), scores)


def two(relation, first="cup", second="plate"):
    return {"parts": {"a": first, "b": second}, "relations": [["a", relation, "b"]]}


@pytest.mark.parametrize(
    ("box", "words"),
    [
        pytest.param((10, 65, 99, 94), "above on", id="a rider"),
        pytest.param((30, 25, 49, 44), "above left_of on", id="resting on its top edge"),
        pytest.param((0, 65, 19, 94), "above", id="in the air"),
        pytest.param((52, 150, 151, 179), "right_of next_to", id="standing by"),
        pytest.param((50, 0, 149, 29), "left_of next_to", id="half in front"),
        pytest.param((50, 400, 149, 429), "right_of", id="far away"),
        pytest.param((130, 70, 169, 89), "below", id="under it"),
        pytest.param((170, 150, 199, 179), "below right_of", id="on a slant"),
        pytest.param(HORSE, "", id="in the same place"),
    ],
)
def test_what_holds_of_a_thing_and_a_horse(box, words):
    scene = scene_of([box], [HORSE])
    assert [word for word in WORDS if scene.scores(word)[0, 1] > 0.5] == words.split()
    for word, wordings in SAID.items():
        expected = "yes" if word in words.split() else "no"
        assert zeroc.detect(scene, two(word)).present == (expected == "yes")
        assert zeroc.ask(scene, program=f"{word}({THE.format('cup')}, {THE.format('plate')})").answer == expected
        for said in wordings:
            assert zeroc.ask(scene, f"Is the cup {said} the plate?").answer == expected, said


@settings(max_examples=15)
@given(BOXES, BOXES, st.integers(2, 9))
def test_files_and_questions_agree_with_the_scores_at_any_resolution(a, b, scale):
    scene = scene_of([a], [b])
    larger = scene_of(*([np.array(box) * scale + [0, 0, scale - 1, scale - 1]] for box in (a, b)))
    scores = {word: scene.scores(word) for word in WORDS}
    assert np.array_equal(scores["below"], scores["above"].T) and np.array_equal(
        scores["right_of"], scores["left_of"].T
    )
    assert (
        np.array_equal(scores["next_to"], scores["next_to"].T)
        and scores["on"].min(where=~np.eye(2, dtype=bool), initial=1) < 0.5
    )
    for word, table in scores.items():
        holds = table[0, 1] > 0.5
        assert larger.scores(word) == pytest.approx(table, abs=1e-4)
        assert [zeroc.detect(scene, two(each)).present for each in (word, f"not {word}")] == [holds, not holds]
        assert zeroc.ask(scene, f"Is there a cup {SAID[word][0]} a plate?").answer == ("yes" if holds else "no")


@pytest.mark.parametrize(
    ("word", "step"), [("above", (1, 0)), ("left_of", (0, 1)), ("on", (1, 0)), ("next_to", (0, 1))]
)
def test_a_word_is_soft_at_its_edge(word, step):
    path = [np.array([500, 500, 599, 599]) + np.tile(step, 2) * shift for shift in range(-250, 0)]
    scores = scene_of(path, [(500, 500, 599, 599)]).scores(word)[:-1, -1]
    assert scores.max() > 0.99 and scores.min() < 0.01 and ((scores > 0.1) & (scores < 0.9)).sum() >= 4


def test_a_large_scene_has_the_same_soft_energies():
    far = [(1000 + 5 * n, 1000, 1003 + 5 * n, 1003) for n in range(DENSE)]
    few, many = (scene_of([(88, 0, 187, 99), *more], [(100, 0, 199, 99)]) for more in ([], far))
    one, other = (zeroc.detect(scene, two("below", "plate", "cup")).instances[0] for scene in (few, many))
    assert 0.6 < one.score < 0.9 and other.terms == pytest.approx(one.terms) and "below(a, b)" in one.terms


def test_near_is_wider_than_next_to_and_on_is_no_place():
    scene = scene_of([(30, 60, 49, 79), (0, 1500, 9, 1509)], [HORSE])
    for question, answer in {
        "How many cups are near the plate?": "1",
        "How many cups are beside the plate?": "0",
        "How many cups are not on a plate?": "1",
        "How many cups are on the right?": "1",
        "Is anything on the plate?": "yes",
        "What is on the plate?": "cup",
        "What is inside the plate?": "none",
        "Which cup is on the plate?": "0",
    }.items():
        assert zeroc.ask(scene, question).answer == answer, question


@pytest.mark.parametrize(
    ("name", "converse"),
    [("above", "below"), ("below", "above"), ("right_of", "left_of"), ("on", None), ("next_to", None)],
)
def test_a_supplied_table_wins_and_its_converse_follows(name, converse):
    table = np.array([[0, 0.9], [0.2, 0]])
    scene = scene_of([HORSE], [HORSE], {name: table})
    for word, expected in ((name, table), (converse, table.T))[: 2 if converse else 1]:
        assert scene.scores(word) == pytest.approx(expected)
        assert zeroc.detect(scene, two(word)).present == (word == name)
        for said in SAID[word]:
            assert zeroc.ask(scene, f"Is a cup {said} a plate?").answer == ("yes" if word == name else "no"), said


def test_two_supplied_tables_each_keep_their_wordings_and_a_name_beats_a_wording():
    yes, no = np.eye(2)[::-1], np.zeros((2, 2))
    scene = scene_of([HORSE], [HORSE], {"above": no, "below": yes, "beneath": no, "atop": yes})
    answers = [zeroc.ask(scene, f"Is a cup {said} a plate?").answer for said in ("under", "over", "beneath", "atop")]
    assert answers == ["yes", "no", "no", "yes"]


def test_on_is_text_in_a_file_and_a_coco_relation_of_that_name_wins(cli):
    Image.new("RGB", (80, 60)).save("a.png")
    Path("On.yaml").write_text("parts: {a: cup, b: plate}\nrelations:\n  - [a, on, b]\n")
    zeroc.save_concept(zeroc.load_concept("On.yaml"), "Copy.yaml")
    labels = {
        "images": [{"id": 1, "file_name": "a.png"}],
        "categories": [{"id": 1, "name": "cup"}, {"id": 2, "name": "plate"}],
        "annotations": [
            {"id": kind, "image_id": 1, "category_id": kind, "bbox": box}
            for kind, box in ((1, [30, 10, 10, 20]), (2, [20, 25, 30, 10]))
        ],
    }
    for relations in ([], [{"subject": 2, "predicate": "on", "object": 1}]):
        Path("labels.json").write_text(json.dumps(labels | {"relations": relations}))
        (record,) = cli("detect", "Copy.yaml", "a.png", "--parts", "labels.json", "--json").records
        assert record["present"] == (not relations)


def test_a_predicate_restores_the_strict_meaning_and_its_converse_follows():
    strict = zeroc.predicate(lambda a, b: a.box[2] < b.box[0], name="above")
    scene = scene_of([(10, 65, 99, 94), (0, 65, 19, 94)], [HORSE]).with_predicates(strict)
    assert scene.scores("below")[2].tolist() == [0, 1, 0]
    assert zeroc.ask(scene, "How many cups are above the plate?").answer == "1"
    assert zeroc.ask(scene, program=f"count(Object, lambda y: below({THE.format('plate')}, y))").answer == "1"


STAIRS = np.zeros((9, 13), int)
STAIRS[1, 1:4] = STAIRS[4, 5:8] = STAIRS[7, 9:12] = 1


@pytest.mark.parametrize(("model", "kind"), [("exact", "Line"), ("grid", "Line"), ("grid", "object")])
@pytest.mark.parametrize(("word", "base"), [("below", "above"), ("right_of", "left_of")])
def test_every_model_has_the_converses(model, kind, word, base):
    scene = zeroc.scene(STAIRS, model)
    assert np.array_equal(scene.scores(word), scene.scores(base).T)
    found, twins = (zeroc.detect(scene, two(each, kind, kind)).instances for each in (word, base))
    assert len(found) == 3 and all(each.parts["a"].box > each.parts["b"].box for each in found)
    assert sorted(each.energy for each in found) == pytest.approx(sorted(each.energy for each in twins))
    assert len(zeroc.detect(scene, two(f"{word} or {base}", kind, kind)).instances) == 3
    (chain,) = zeroc.detect(scene, {"parts": {"steps": {"is": kind, "count": 3, "chain": word}}}).instances
    assert [each.box[0] for each in chain.members["steps"]] == [7, 4, 1]


def test_a_converse_is_the_same_term_of_a_composed_energy():
    import torch

    under, over = two("below", "Line", "Line"), {**two("", "Line", "Line"), "relations": [["b", "above", "a"]]}
    masks = torch.rand(2, 2, *STAIRS.shape, generator=torch.Generator().manual_seed(0))
    one, other = (zeroc.compose(concept, STAIRS, model="grid") for concept in (under, over))
    assert "below(a, b)" in one.terms(masks) and torch.allclose(one(masks), other(masks))
    assert not torch.allclose(one(masks), one(masks.flip(1)))


def test_a_converse_is_checked_compared_and_drawn(cli):
    parts = "parts: {a: [Line, vertical], b: [Line, horizontal]}\nrelations: "
    Path("Under.yaml").write_text(parts + "[[a, below or right_of, b], [a, not left_of, b]]")
    Path("Both.yaml").write_text(parts + "[[a, below, b], [a, above, b]]")
    Path("One.yaml").write_text(parts + "[[a, below, b]]")
    Path("Other.yaml").write_text(parts + "[[b, above, a]]")
    assert all(name in cli("check", "Under.yaml").out for name in ("grid", "sketch", "render3d"))
    assert "cannot hold both ways" in cli("check", "Both.yaml").err
    assert cli("diff", "One.yaml", "Other.yaml").code == 0
    for name in ("One.yaml", "Under.yaml"):
        Path("recipe.yaml").write_text(f"generator: figures\nconcepts: [{name}]")
        assert cli("data", "recipe.yaml", "-n", 2, "-o", name[:3]).code == 0
        found = cli("detect", name, name[:3], "--model", "exact", "--match", "part", "--json").records
        assert [record["present"] for record in found] == [True, True]
