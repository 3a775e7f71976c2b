"""A user's own predicates and domains, from Python, from ``--plugin`` and from an installed package."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from drawings import BOXED_F, LETTERS, ROOT, grid
from matplotlib.patches import ArrowStyle, FancyArrowPatch

import zeroc

BARS = grid("######.. ........ ###..... ........ ####....")
DOUBLE = {"name": "Double", "parts": {"a": "Line", "b": "Line"}, "relations": [["a", "twice", "b"]]}
TWICE = "import zeroc\n\n@zeroc.predicate\ndef twice(a, b):\n    return a.mask.sum() == 2 * b.mask.sum()\n"


@zeroc.predicate
def twice(a, b):
    return a.mask.sum() == 2 * b.mask.sum()


@zeroc.predicate(on="Line")
def even(line):
    return len(line.pixels) % 2 == 0


@pytest.fixture
def files(cli):
    Path("words.py").write_text(TWICE)
    Path("Double.json").write_text(json.dumps(DOUBLE))
    Path("bars.json").write_text(json.dumps(BARS.tolist()))


@pytest.mark.parametrize("name", ["grid", "exact"])
def test_a_predicate_works_in_concepts_questions_and_acquisition(name):
    base = zeroc.load_model(name)
    model, double = base.with_predicates(twice, even), zeroc.Concept.from_dict(DOUBLE)
    (found,) = zeroc.detect(BARS, double, model=model).instances
    assert [len(part.pixels) for part in found.parts.values()] == [6, 3]
    assert zeroc.ask(BARS, "How many even lines are twice a line?", model=model).answer == "1"
    assert zeroc.detect(zeroc.scene(BARS, base), double, model=model).present
    acquired = zeroc.acquire(BARS, model=model).concept
    assert [str(edge.word) for edge in acquired.relations].count("twice") == 1
    assert sorted(map(len, acquired.parts.values())) == [1, 2, 2] and zeroc.detect(BARS, acquired, model=model).present
    with pytest.raises(zeroc.ConceptError, match='unknown relation "twice"'):
        zeroc.detect(BARS, double, model=base)


def test_a_predicate_chooses_among_the_masks_that_joint_samples():
    model = zeroc.load_model("grid").with_predicates(twice)
    found = zeroc.detect(BARS, zeroc.Concept.from_dict(DOUBLE), model=model, method="joint")
    assert [len(part.pixels) for part in found.instances[0].parts.values()] == [6, 3]


def test_a_predicate_is_given_sub_concepts_whole_and_may_replace_a_word():
    @zeroc.predicate
    def inside(a, b):
        return len(a.parts) == 3 and set(b.image[b.mask]) == {2} and not twice(a, a)

    boxed = zeroc.Concept.from_dict({"parts": {"a": "Fshape", "b": "Rect"}, "relations": [["a", "inside", "b"]]})
    model = zeroc.load_model("exact").with_predicates(inside)
    images = (BOXED_F, np.where(BOXED_F == 2, 3, BOXED_F))
    assert [zeroc.detect(image, boxed, model=model).present for image in images] == [True, False]


def test_a_symmetric_predicate_is_asked_once_and_drawn_without_an_arrow():
    asked = []

    @zeroc.predicate(symmetric=True)
    def beside(a, b):
        asked.append((a.box, b.box))
        return abs(a.box[0] - b.box[0]) == 2

    scene = zeroc.scene(BARS, "contrastive").with_predicates(beside)
    assert np.array_equal(scene.scores("beside"), [[0, 1, 0], [1, 0, 1], [0, 1, 0]]) and len(asked) == 3
    found = zeroc.detect(scene, zeroc.Concept.from_dict(DOUBLE | {"relations": [["a", "beside", "b"]]}))
    (arrow,) = zeroc.draw(found).findobj(FancyArrowPatch)
    assert len(found.instances) == 2 and isinstance(arrow.get_arrowstyle(), ArrowStyle.Curve)


def test_a_value_has_the_gradient_of_its_predicates_and_follows_their_training():
    weight = torch.tensor(4.0, requires_grad=True)
    big = zeroc.predicate(lambda line: torch.sigmoid(len(line.pixels) - weight), name="big")
    scene, program = (
        zeroc.scene(BARS, zeroc.load_model("exact").with_predicates(big)),
        "count(Object, lambda x: big(x))",
    )
    for value in (4.0, 5.5, -80.0):
        weight.data.fill_(value)
        scores = torch.sigmoid(torch.tensor([6.0, 3, 4]) - value)
        count = zeroc.evaluate(program, scene)
        assert count.item() == pytest.approx(scores.sum().item(), abs=1e-5)
        assert torch.autograd.grad(count, weight)[0].item() == pytest.approx(
            -(scores * (1 - scores)).sum().item(), abs=1e-5
        )
        assert zeroc.ask(scene, program=program).answer == str(round(count.item()))


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda part: 1 / 0, r"raised ZeroDivisionError at test_extending.py:\d+"),
        (lambda part: None, "returned None"),
        (lambda part: 3, "returned 3"),
        (lambda part: float("nan"), "returned nan"),
        (lambda part: "yes", "returned 'yes'"),
        (lambda part: part.mask, "returned an array of shape"),
        (lambda part: torch.tensor(-0.5), "returned -0.5"),
    ],
)
def test_a_faulty_predicate_gives_one_error_that_names_it(function, cause):
    model = zeroc.load_model("exact").with_predicates(zeroc.predicate(function, name="odd"))
    with pytest.raises(zeroc.ModelError, match=f'^the predicate "odd" {cause}[^\n]*$'):
        list(zeroc.ask_all([BARS, BARS], "Is there an odd line?", model=model))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zeroc.predicate(lambda a, b, c: True, name="three"), "takes 3 parts"),
        (lambda: zeroc.predicate(lambda a: True), "cannot name a word"),
        (lambda: zeroc.predicate(lambda a: True, name="count"), "cannot name a word"),
        (lambda: zeroc.predicate(lambda a: True, name="one", symmetric=True), "cannot be symmetric"),
        (lambda: zeroc.load_model("exact").with_predicates(len), "len is not a predicate"),
        (
            lambda: zeroc.load_model("exact").with_predicates(zeroc.predicate(lambda a: 1, name="line")),
            "is a primitive",
        ),
    ],
)
def test_a_word_that_cannot_be_made_says_why(make, cause):
    with pytest.raises(zeroc.UsageError, match=cause):
        make()


def test_a_plugin_serves_each_command_and_its_workers_and_then_is_gone(cli, files):
    plugin = ("--plugin", "words.py")
    assert "valid for contrastive, diagram, exact, grid" in cli("check", "Double.json", *plugin).out
    assert "twice" in cli(*plugin, "list", "models").out
    assert "twice" in cli("acquire", "bars.json", "--model", "exact", *plugin).out
    assert cli("ask", "Is a line twice a line?", "bars.json", "--json", *plugin).records[0]["answer"] == "yes"
    detect = ("detect", "Double.json", "bars.json", "--model", "exact", "--json")
    serial, spread = cli(*detect, *plugin, "--figure", "found.png"), cli(*detect, *plugin, "--jobs", 2)
    assert serial.records[0]["present"] and serial.out == spread.out
    assert 'unknown relation "twice"' in cli(*detect).err


def test_a_models_own_predicates_and_scenes_go_to_workers():
    model, double = zeroc.load_model("exact").with_predicates(twice), zeroc.Concept.from_dict(DOUBLE)
    inputs = [BARS, zeroc.scene(BARS, "exact"), LETTERS["Lshape"]]
    assert [each.present for each in zeroc.detect_all(inputs, double, model=model, jobs=2)] == [True, True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 1\nimport nothing_of_the_kind", "words.py:2: ModuleNotFoundError"),
        ("def broken(:", "words.py:1: SyntaxError"),
        ("def twice(a, b): ...", "defines no predicate"),
        (TWICE.replace("return a.mask", "return a.masks"), 'the predicate "twice" raised AttributeError at words.py:5'),
    ],
)
def test_a_faulty_plugin_gets_one_line(cli, files, text, cause):
    Path("words.py").write_text(text)
    run = cli("detect", "Double.json", "bars.json", "bars.json", "--model", "exact", "--plugin", "words.py")
    assert run.code == 2 and cause in run.err and run.err.count("\n") == 1


def test_an_installed_package_adds_words_but_changes_none(files):
    Path("words.py").write_text(TWICE + "\n@zeroc.predicate\ndef parallel(a, b):\n    return False\n")
    Path("words-1.dist-info").mkdir()
    Path("words-1.dist-info/METADATA").write_text("Name: words\nVersion: 1\n")
    Path("words-1.dist-info/entry_points.txt").write_text("[zeroc.plugins]\nwords = words\n")
    Path("Double.json").write_text(json.dumps(DOUBLE | {"relations": [["a", "twice", "b"], ["a", "parallel", "b"]]}))
    command = [sys.executable, "-m", "zeroc", "detect", "Double.json", "bars.json", "--model", "exact", "--json"]
    assert json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": "."}))["present"]


def test_a_domain_from_outside_generates_trains_and_answers(cli):
    shutil.copy(ROOT / "docs/examples/beads.py", "beads.py")
    plugin = ("--plugin", "beads.py")
    Path("scenes.yaml").write_text("generator: beads")
    recipe = {"name": "beads", "data": "scenes.yaml", "vocabulary": ["Bead", "higher"], "framing": {"threshold": 90}}
    Path("recipe.yaml").write_text(
        json.dumps(recipe | {"steps": 150, "validation": 60, "batch": 8, "learning_rate": 0.008})
    )
    assert cli("data", "scenes.yaml", "-n", 8, "-o", "new", *plugin).code == 0
    assert cli("train", "recipe.yaml", "-o", "model", *plugin).code == 0
    assert json.loads(Path("model/model.json").read_text())["framing"] == {"kind": "beads", "threshold": 90}
    true = [str(len(json.loads(line)["parts"])) for line in Path("new/labels.jsonl").read_text().splitlines()]
    for asked in (
        ("How many beads are there?", "--model", "model"),
        ("How many plump patches are there?", "--model", "patches"),
    ):
        assert [each["answer"] for each in cli("ask", asked[0], "new", *asked[1:], "--json", *plugin).records] == true
    spread = cli("detect", "Bead", "new", "--model", "model", "--json", "--jobs", 2, *plugin)
    assert [str(len(each["instances"])) for each in spread.records] == true
    unplugged = subprocess.run(
        [sys.executable, "-m", "zeroc", "check", "Rect", "--model", "model"], capture_output=True, text=True
    )
    assert 'unknown domain "beads"' in unplugged.stderr and "--plugin" in unplugged.stderr


def test_training_and_teaching_from_python(tmp_path):
    recipe = {"like": "grid", "name": "brief", "steps": 2, "validation": 4, "batch": 2}
    model = zeroc.train(recipe, str(tmp_path / "brief"), progress=False)
    with pytest.raises(zeroc.UsageError, match="exists"):
        zeroc.train(recipe, tmp_path / "brief")
    records = map(json.loads, (ROOT / "docs/examples/touches.jsonl").read_text().splitlines())
    examples = [{name: np.array(value) for name, value in record.items()} for record in records]
    report = zeroc.learn("touches", examples, base=model, output=tmp_path / "more")
    assert not report.too_few and [w.name for w in zeroc.load_model(tmp_path / "more").manifest.taught_words] == [
        "touches"
    ]
