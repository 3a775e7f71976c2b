"""Objects, clusters and holes, their words, and backgrounds."""

import json

import numpy as np
import pytest
from drawings import LETTERS, ROOT, beside
from hypothesis import given
from hypothesis import strategies as st

import zeroc
from zeroc.domains.grid.words import COMPUTED
from zeroc.experiments.enumeration import Element, Enumerator


def grid(*rows):
    return np.array([[int(cell) for cell in row.replace(".", "0")] for row in rows])


YARD = grid(
    "...........",
    ".222..11...",
    ".2.2..11.3.",
    ".2221......",
    "......44444",
    ".2....4...4",
    "..5...4.1.4",
    "......4...4",
    "......44444",
)


def concept(parts, *relations):
    return zeroc.Concept.from_dict({"parts": parts, "relations": [list(each) for each in relations]})


def boxes(result):
    return sorted(instance.box for instance in result.instances)


@given(st.integers(0, 10**6))
def test_every_computed_word_is_as_its_definition_reads(seed):
    rng = np.random.default_rng(seed)
    image = rng.choice([0, *rng.choice(10, 2)], rng.integers(1, 9, 2), p=rng.dirichlet([3, 4, 1]))
    scene, truth = zeroc.scene(image, "exact", background=0), Enumerator(image, 0)
    things = [Element(part.kind, frozenset(map(tuple, part.pixels.tolist()))) for part in scene.parts]
    assert sorted(things, key=hash) == sorted((each for own in truth.things.values() for each in own), key=hash)
    for word in (word for word in COMPUTED if not word.proposes):
        for place, score in np.ndenumerate(scene.scores(word.name)):
            holds = len(set(place)) == word.arity and truth.holds(word.name, *(things[n] for n in place))
            assert (score > 0.5) == holds, word.name


@pytest.mark.parametrize("model", ["grid", "exact"])
def test_the_library_names_the_usual_things(model):
    def found(name):
        return boxes(zeroc.detect(YARD, name, model=model))

    assert found("Pixel") == [(2, 9, 2, 9), (3, 4, 3, 4), (5, 1, 5, 1), (6, 2, 6, 2), (6, 8, 6, 8)]
    assert found("Block") == [(1, 6, 2, 7)] and found("Frame") == [(1, 1, 3, 3), (4, 6, 8, 10)]
    assert found("EmptyFrame") == [(1, 1, 3, 3)] and found("FramedObjects") == [(4, 6, 8, 10)]
    assert found("hole") == [(2, 2, 2, 2), (5, 7, 7, 9)] and (5, 1, 6, 2) in found("cluster")
    assert not found("Twins") and not found("MarkedBlock")
    assert zeroc.detect(grid("11.11", "....3", ".....", "....."), "Twins", model=model).present
    assert boxes(zeroc.detect(grid("11.11", "....3", ".....", "....."), "MarkedBlock", model=model)) == [(0, 3, 1, 4)]


@pytest.mark.parametrize("model", ["grid", "exact"])
def test_lines_and_objects_mix_in_one_concept(model):
    image = grid(".......", "2.1111.", "2......", "2...3..", ".......")
    mixed = concept({"a": ["Line", "red"], "b": "Pixel or Line"}, ("a", "left_of", "b"), ("a", "longer", "b"))
    assert [each.parts["b"].kind for each in zeroc.detect(image, mixed, model=model).instances] == ["Pixel"]
    assert zeroc.classify(image, ["Frame", "Pixel", "Lshape"], model=model).label == "Pixel"
    assert zeroc.ask(image, "How many lines are left of an object?", model=model).answer == "1"


def test_a_superlative_on_a_sub_concept_compares_its_instances():
    image = beside(
        LETTERS["Lshape"], np.pad(np.ones((4, 4), int), 1), np.pad(np.ones((2, 2), int), 1), LETTERS["Eshape"]
    )
    (least,) = zeroc.detect(np.pad(image, ((0, 9), (0, 0))), concept({"a": ["Block", "smallest"]})).instances
    assert len(least.pixels) == 4
    assert zeroc.detect(YARD, concept({"a": ["Block", "largest"]})).present
    assert boxes(zeroc.detect(YARD, concept({"a": ["Rect", "smallest"]}))) == [(1, 1, 3, 3)]
    assert zeroc.ask(YARD, "What color is the smallest Rect?").answer == "red"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many objects are there?", "8"),
        ("How many things are hollow?", "2"),
        ("How many red objects touch a hole?", "1"),
        ("How many Pixels are there?", "5"),
        ("How many blue Pixels are inside a frame?", "1"),
        ("How many single pixels touch a hole?", "1"),
        ("How many clusters are there?", "6"),
        ("How many lines are there?", "8"),
        ("How many vertical things are there?", "4"),
        ("How many objects are on the border?", "1"),
        ("What colour is the largest object?", "yellow"),
        ("Is the yellow object larger than the block?", "yes"),
        ("Is the number of holes larger than the number of blocks?", "yes"),
        ("Is there an object that has the same shape as the green object?", "yes"),
        ("How many things are either Rects or Blocks?", "3"),
        ("How many objects are not Rects?", "6"),
        ("Is the largest object a Rect?", "yes"),
        ("Is the green object a Rect?", "no"),
        ("Is there a maroon object?", "no"),
    ],
)
def test_questions_about_objects(question, answer):
    assert zeroc.ask(YARD, question).answer == answer


def test_a_program_ranges_over_a_computed_primitive_only_if_it_names_it():
    def count(body, image=YARD):
        return round(zeroc.evaluate(f"count(Object, lambda x: {body})", image).item())

    assert (count("thing(x)"), count("red(x)"), count("Pixel(x)"), count("hole(x) or not hole(x)")) == (8, 4, 5, 10)
    assert count("thing(x)", zeroc.scene(YARD)) == 8
    assert zeroc.ask(YARD, program="equal(count(Object, lambda x: hole(x)), 2)").answer == "yes"
    with pytest.raises(zeroc.ZeroCError, match="only an argument"):
        zeroc.ask(YARD, program="2")


def test_a_job_computes_and_proposes_only_what_it_names(monkeypatch):
    def refuse(*_):
        raise AssertionError("it was not needed")

    model = zeroc.load_model("grid")
    with monkeypatch.context() as patch:
        patch.setattr(type(model.computed), "find", refuse)
        assert zeroc.detect(YARD, "Rect").present and zeroc.ask(YARD, "Is there a line?").answer == "yes"
    monkeypatch.setattr(type(model.networks), "encode", refuse)
    assert zeroc.detect(YARD, "FramedObjects").present


def test_a_users_names_win_over_the_models(cli, tmp_path):
    (own := tmp_path / "own").mkdir()
    for name in ("Square", "Hole", "Frame"):
        (own / f"{name}.yaml").write_text("parts: {a: Lshape}")
    (own / "Red.yaml").write_text("parts: {a: [object, red, hollow]}")
    (own / "Uses.yaml").write_text("parts: {a: Square}")
    for name in ("Square", "Hole", "Frame", "Uses"):
        assert len(zeroc.detect(LETTERS["Lshape"], name, library=own).instances) == 1, name
    assert zeroc.detect(LETTERS["Lshape"], own / "Uses.yaml").present
    assert zeroc.ask(LETTERS["Lshape"], "Is there a square?", library=own).answer == "yes"
    assert boxes(zeroc.detect(YARD, "Red", library=own)) == [(1, 1, 3, 3)]
    assert zeroc.detect(YARD, "EmptyFrame", library=own).present

    mine = zeroc.load_model("grid").with_predicates(
        zeroc.predicate(lambda a, b: True, name="meets"), zeroc.predicate(lambda a: True, name="hole")
    )
    assert zeroc.scene(YARD, mine).scores("hole").all()
    assert zeroc.detect(YARD, concept({"a": "Block", "b": "Frame"}, ("a", "meets", "b")), model=mine).present


def test_a_library_file_takes_no_word_from_a_model_that_scores_any():
    from zeroc.concepts.library import Library
    from zeroc.concepts.resolver import Resolver
    from zeroc.io.manifests import read_vocabulary
    from zeroc.questions.asker import Asker

    query = Asker(Resolver(read_vocabulary("clevr"), Library())).program("exists(Object, lambda x: frame(x))")
    assert not query.concepts and "word vector" in query.warnings[0]


def test_a_checkerboard_of_the_largest_size_is_counted_and_a_table_of_its_pairs_is_refused():
    board = 1 + np.indices((256, 256)).sum(0) % 2
    scene = zeroc.scene(board, "exact", background="none")
    assert zeroc.evaluate("count(Object, lambda x: object(x) and red(x))", scene).item() == 256 * 128
    assert zeroc.detect(scene, concept({"a": "object", "b": "object"}, ("a", "touches", "b")), max_instances=9).present
    with pytest.raises(zeroc.ZeroCError, match="over the limit"):
        zeroc.ask(scene, "How many objects touch an object?")
    with pytest.raises(zeroc.ZeroCError, match="over the limit"):
        scene.scores("touches")


def task(*inputs):
    return {"train": [{"input": each.tolist(), "output": [[2, 2], [2, 0]]} for each in inputs], "test": []}


def backgrounds(document, **options):
    results = list(zeroc.detect_all(document, "object", model="exact", **options))
    return {result.background for result in results}, [warning for result in results for warning in result.warnings]


def test_a_task_has_the_background_that_its_inputs_agree_on():
    busy, azure = grid("1112", "1.12", "33.."), grid("88888", "8.888", "88888", "88881")
    assert backgrounds(task(YARD, busy)) == ({0}, []) and backgrounds(task(azure, azure)) == ({8}, [])
    assert backgrounds(task(YARD, busy), background=2)[0] == {2}
    assert backgrounds(task(YARD, YARD, azure)) == ({0}, [])
    assert backgrounds(task(azure, azure // 2, azure // 4)) == ({8, 4, 2}, [])
    assert backgrounds(task(YARD, YARD, azure), background=0) == ({0}, [])
    assert backgrounds({"one": task(azure), "other": task(YARD)}) == ({0, 8}, [])


def test_a_grid_may_have_no_background(cli, tmp_path):
    (tmp_path / "tiles.json").write_text(json.dumps(grid("..1", "221").tolist()))
    run = cli("detect", "object", "tiles.json", "--background", "none", "--json")
    assert (run.code, run.err, run.records[0]["background"], len(run.records[0]["instances"])) == (0, "", "none", 3)
    assert zeroc.ask(tmp_path / "tiles.json", "How many black objects are there?", background="none").answer == "1"
    assert len(zeroc.acquire(grid("111", "222"), mask=[[0, 1]], background="none").concept.parts) == 1
    with pytest.raises(zeroc.ZeroCError, match="is for grids"):
        zeroc.detect(ROOT / "tests/fixtures/golden/drawing.png", "Line", model="sketch", background="none")


def test_the_list_of_models_says_which_words_are_computed(cli):
    learned, computed = next(row for row in cli("list", "models").out.splitlines() if row.startswith("grid")).split(";")
    assert "learned: Line" in learned and "same_length" in learned and "computed: object, cluster, hole" in computed
