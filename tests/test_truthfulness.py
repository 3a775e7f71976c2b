"""What the toolkit says is true: reasons, labels, suggestions, reports and tables. So are its errors about types."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from drawings import LETTERS, grid
from PIL import Image, ImageDraw

import zeroc
from zeroc.core.errors import hint
from zeroc.experiments.metrics import BOUND, summarise
from zeroc.experiments.tables import page
from zeroc.io.recipes import read_data_recipe
from zeroc.training.teaching.examples import read_examples
from zeroc.training.teaching.near_misses import near_misses
from zeroc.training.teaching.report import of_primitive

F = LETTERS["Fshape"]


def test_a_reason_does_not_deny_the_lines_of_a_lattice():
    lattice = np.zeros((30, 30), int)
    lattice[1::3] = lattice[:, 1::3] = 1
    assert "--match part" in zeroc.detect(lattice, "Plus", model="exact", background=0).reason
    assert "found no Line" in zeroc.detect(grid("## ##"), "Plus", model="exact").reason


@pytest.mark.parametrize("width", [1, 2, 3])
def test_a_small_drawing_is_never_absent_for_leaving_no_pixel_uncovered(width):
    picture = Image.new("L", (28, 28))
    ImageDraw.Draw(picture).line([(7, 4), (7, 22), (21, 22)], 255, width)
    assert zeroc.detect(picture, "Lshape", model="sketch").present


def test_a_present_concept_beats_an_absent_one_on_the_same_object():
    doubtful = [zeroc.predicate(lambda part: 0.55, name=f"fair{n}") for n in range(4)]
    failing = zeroc.predicate(lambda part: 0.45, name="poor")
    model = zeroc.load_model("exact").with_predicates(*doubtful, failing)
    holds, fails = (
        zeroc.Concept.from_dict({"name": name, "parts": {"a": ["Line", *words]}})
        for name, words in (("Holds", [f"fair{n}" for n in range(4)]), ("Fails", ["poor"]))
    )
    assert zeroc.classify(grid("####"), [fails, holds], model=model).label == "Holds"


@pytest.mark.parametrize("word", ["same_color", "longer", "not longer", "left_of", "above", "not same_color"])
def test_a_generator_draws_a_concept_that_holds_or_refuses(tmp_path, word):
    (path := tmp_path / "Own.yaml").write_text(f"parts: {{a: Line, b: Line}}\nrelations: [[a, {word}, b]]")
    generator = read_data_recipe("letters").showing([str(path)], [])
    if word == "not same_color":
        with pytest.raises(zeroc.UsageError, match="a figure has one"):
            generator.example(0, 0)
        return
    for example in (generator.example(0, index) for index in range(6)):
        assert zeroc.detect(example.image * example.mask, path, model="exact", match="part", background=0).present


def test_a_suggestion_is_close_and_valid_there():
    assert hint("paralel", ["parallel"]) and hint("Lnie", ["Line"]) and not hint("closest", ["pluses"])
    with pytest.raises(zeroc.ProgramError, match='did you mean "horizontal"'):
        zeroc.ask(F, "How many horzontl lines are there?", model="exact")
    with pytest.raises(zeroc.ProgramError) as raised:
        zeroc.ask(F, "Is there a line reflected in a line?", model="exact")
    assert "did you mean" not in str(raised.value)


@pytest.mark.parametrize(
    "options", [{"seed": np.int64(3)}, {"background": np.uint8(0)}, {"device": torch.device("cpu")}, {"budget": 1e5}]
)
def test_a_type_whose_meaning_is_plain_works(options):
    result = zeroc.detect(F, "Fshape", **options)
    assert result.present and json.dumps(result.to_json())


def test_a_dict_or_an_acquisition_is_a_concept():
    for concept in (zeroc.load_concept("Fshape").to_dict(), zeroc.acquire(F, model="exact")):
        assert zeroc.detect(F, concept, model="exact").present


@pytest.mark.parametrize("wrong", [None, 2.5, {"a": 1}, object()], ids=lambda value: type(value).__name__)
@pytest.mark.parametrize(
    "call",
    [
        lambda wrong: zeroc.detect(wrong, "Fshape"),
        lambda wrong: zeroc.detect(F, wrong),
        lambda wrong: zeroc.detect(F, "Fshape", seed=wrong),
        lambda wrong: zeroc.detect(F, "Fshape", match=wrong),
        lambda wrong: zeroc.detect(F, "Fshape", max_instances=wrong),
        lambda wrong: zeroc.classify(F, wrong),
        lambda wrong: zeroc.acquire(wrong),
        lambda wrong: zeroc.ask(F, wrong),
        lambda wrong: zeroc.diff(wrong, "Fshape"),
        lambda wrong: zeroc.draw(wrong),
        lambda wrong: zeroc.load_model(wrong),
        lambda wrong: zeroc.save_concept(zeroc.load_concept("Fshape"), wrong),
        lambda wrong: zeroc.train("grid", wrong),
        lambda wrong: zeroc.learn("Word", wrong, output="unwritten"),
    ],
)
def test_any_other_type_is_an_error_of_ours(call, wrong):
    with pytest.raises(zeroc.ZeroCError):
        call(wrong)


def rings():
    for side in (40, 52):
        picture = Image.new("L", (80, 80), 255)
        ImageDraw.Draw(picture).ellipse((10, 10, 10 + side, 10 + side), outline=0, width=3)
        yield {"image": picture, "mask": np.array(picture) < 128}


def test_near_misses_are_the_shapes_that_no_example_is_like():
    examples = read_examples(list(rings()), zeroc.load_model("sketch"))
    found = list(near_misses(examples))
    assert {"triangles", "squares", "halves of the examples"} <= {kind for kind, *_ in found}
    assert all(kind != "rings" and np.array_equal(image[..., 0] < 128, mask) for kind, _, image, mask in found)
    report = of_primitive("Circle", 1.0, examples, [("triangles", True), ("bars", False)])
    assert "F1 1.00 (95% interval 0.51 to 1.00)" in report.summary and "1 of 2 near misses" in report.summary
    assert "fires on triangles" in report.warnings[0]


def test_a_faulty_example_is_named_by_file_and_line_before_any_training(cli):
    good = {"image": np.eye(4, dtype=int).tolist(), "mask": [[n, n] for n in range(4)]}
    lines = [*[good] * 5, good | {"mask": [[0, 0], [0, 0], [0, 0]]}]
    Path("own.jsonl").write_text("\n".join(map(json.dumps, lines)))
    result = cli("learn", "Slant", "own.jsonl", "-o", "model")
    assert result.code == 2 and result.err.startswith("error: own.jsonl:6: ")


def test_a_table_over_many_labels_has_gaps_and_marks_a_bound():
    cut = summarise([{"edit distance": 4, f"{BOUND}edit distance": 1}, {"edit distance": 2}], 0)
    whole = summarise([{"edit distance": 1, "isomorphic": 0.0}] * 2, 0)
    about = {"model": "grid", "method": "assign", "data": "ours", "published": {}}
    cells = [("a: x", "one", cut), ("a: y", "one", whole), ("a: y", "two", whole), ("b: z", "two", whole)]
    trials = [about | {"label": label, "column": column, "measures": found} for label, column, found in cells]
    text = page({"trials": trials, "skipped": []})
    assert "**at most 3.0**" in text and "**at most 2.0**" in text and "at most 1.0" not in text


def test_nothing_imports_a_module_that_only_unix_has():
    script = (
        "import pkgutil, sys, zeroc\n"
        "names = [m.name for m in pkgutil.walk_packages(zeroc.__path__, 'zeroc.') if '__main__' not in m.name]\n"
        "own = [vars(__import__(name, fromlist=['_'])).keys() for name in names]\n"
        "sys.exit(any(names & {'resource', 'fcntl', 'pwd', 'termios'} for names in own))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
