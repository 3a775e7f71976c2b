import json
from pathlib import Path

import numpy as np
import pytest
from drawings import BOXED_F, LETTERS, ROOT, pixel_sets
from PIL import Image, ImageDraw
from safetensors.torch import load_file

import zeroc
from zeroc.core.files import WEIGHTS
from zeroc.data.grids.novelties import Novelties
from zeroc.io.export import export
from zeroc.training.teaching.examples import read_examples
from zeroc.training.teaching.teacher import learn

EXAMPLES = ROOT / "docs/examples"


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    examples = export(Novelties(), 0, range(10), folder / "examples")
    first = learn("Diagonal", examples, "grid", folder / "one", steps=400, progress=False)
    second = learn("touches", EXAMPLES / "touches.jsonl", folder / "one", folder / "two")
    assert not first.too_few and not second.too_few
    return folder / "two"


def test_a_taught_primitive_is_found_in_new_images(taught):
    examples = [Novelties().example(1, index) for index in range(30)]
    found = zeroc.detect_all([each.image for each in examples], "diagonal", model=taught, background=0)
    expected = [[sorted(map(tuple, np.argwhere(each.mask).tolist()))] for each in examples]
    assert np.mean([pixel_sets(one) == true for one, true in zip(found, expected, strict=True)]) >= 0.9


@pytest.mark.parametrize("stored", [False, True], ids=["just taught", "of format 1"])
def test_taught_words_work_in_concepts_questions_and_acquisition(taught, stored):
    arrows, taught = EXAMPLES / "arrows.txt", ROOT / "tests/fixtures/format1/taught" if stored else taught
    assert [len(each.pixels) for each in zeroc.detect(arrows, EXAMPLES / "Arrow.yaml", model=taught).instances] in (
        [12, 14],
        [14, 12],
    )
    assert zeroc.ask(arrows, "How many diagonals touch a line?", model=taught).answer == "5"
    corner = [[row, column] for row in range(7) for column in range(10)]
    concept = zeroc.acquire(arrows, mask=corner, relations="touches", model=taught).concept
    assert list(concept.parts) == ["diagonal1", "diagonal2", "line"] and len(concept.relations) == 3


def test_what_the_base_knew_scores_exactly_as_before(taught):
    before, after = (load_file(folder / "weights.safetensors") for folder in (WEIGHTS / "grid", taught))
    assert all(after[name].equal(weight) for name, weight in before.items())
    for image in (BOXED_F, LETTERS["Eshape"], EXAMPLES / "arrows.txt"):
        old, new = (zeroc.detect(image, "Fshape", model=model, match="part").to_json() for model in ("grid", taught))
        assert old == new | {"model": "grid"}
    assert "`touches`" in (card := (taught / "card.md").read_text()) and "`Diagonal`" in card


def pair(rng, below):
    grid, rows = np.zeros((14, 14), int), sorted(rng.choice(7, 2, replace=False) * 2, reverse=below)
    masks = [
        [[int(row), int(column)] for column in range(start, start + rng.integers(3, 7))]
        for row, start in zip(rows, rng.integers(7, size=2), strict=True)
    ]
    for mask in masks:
        grid[tuple(np.array(mask).T)] = rng.integers(1, 4)
    return {"image": grid.tolist(), "first": masks[0], "second": masks[1]}


def test_an_upright_relation_keeps_its_direction(cli):
    rng = np.random.default_rng(0)
    records = [pair(rng, True) for _ in range(12)] + [pair(rng, False) | {"holds": False} for _ in range(2)]
    Path("pairs.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert "held-out" in cli("learn", "under", "pairs.jsonl", "-o", "model", "--upright").out
    concept = zeroc.Concept.from_dict({"parts": {"a": "Line", "b": "Line"}, "relations": [["a", "under", "b"]]})
    tests = [pair(rng, True) for _ in range(20)]
    found = [zeroc.detect(each["image"], concept, model="./model").instances for each in tests]
    assert (
        sum(
            bool(one) and one[0].parts["a"].pixels.tolist() == each["first"]
            for one, each in zip(found, tests, strict=True)
        )
        >= 18
    )


def test_a_folder_of_pictures_and_mask_pictures_teaches_sketch(cli):
    Path("rings").mkdir()
    for number in range(5):
        picture = Image.new("L", (90, 70), 255)
        ImageDraw.Draw(picture).ellipse((10, 8, 50 + 6 * number, 60), outline=0, width=4)
        picture.save(f"rings/{number}.png")
        (picture if number % 2 else picture.point(lambda value: 255 - value)).save(f"rings/{number}.mask.png")
    shown = read_examples(Path("rings"), zeroc.load_model("sketch"))
    assert all(np.array_equal(each.masks[0], each.field.image[..., 0] < 128) for each in shown)
    assert cli("learn", "Ring", "rings", "--base", "sketch", "-o", "model", "--steps", 60).code == 0
    assert (
        zeroc.detect("rings/0.png", "Ring", model="./model", best=True).instances[0].mask.sum()
        > 0.7 * shown[0].masks[0].sum()
    )


GRID = [[0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 2]]
GOOD = {"image": GRID, "mask": [[1, 1], [2, 2]]}


@pytest.mark.parametrize(
    ("name", "records", "base", "cause"),
    [
        ("New", [GOOD] * 4, "grid", "too few examples: there are 4"),
        ("line", [GOOD] * 5, "grid", 'already knows "line"'),
        ("count", [GOOD] * 5, "grid", "cannot name a word"),
        ("New", [GOOD] * 5, "exact", "only a learned model"),
        ("New", [GOOD, {"image": GRID}], "grid", 'e.jsonl:2: an example needs a "mask"'),
        ("New", [GOOD | {"mask": [[9, 9]]}], "grid", "e.jsonl:1: the mask does not fit"),
        ("New", [GOOD | {"mask": [[0, 0]]}], "grid", "only background"),
        ("New", [GOOD, {"image": GRID, "first": [[1, 1]], "second": [[2, 2]]}], "grid", "one word at a time"),
        ("New", [GOOD | {"mask": [[2, 2], [3, 3]]}] * 5, "grid", "of one colour"),
    ],
)
def test_bad_examples_get_one_line_and_no_folder(cli, name, records, base, cause):
    Path("e.jsonl").write_text("\n".join(map(json.dumps, records)))
    run = cli("learn", name, "e.jsonl", "--base", base, "-o", "model")
    assert run.code == 2 and cause in run.err and run.err.count("\n") == 1 and not Path("model").exists()


def test_examples_that_do_not_settle_a_word_are_reported(cli):
    rng = np.random.default_rng(0)
    grids = [np.pad(np.vstack([np.ones(5, int), np.cumprod(rng.random((4, 5)) < 0.6, 0)]), 3) for _ in range(5)]
    Path("e.jsonl").write_text("\n".join(json.dumps({"image": grid.tolist(), "mask": grid.tolist()}) for grid in grids))
    run = cli("learn", "Blot", "e.jsonl", "-o", "model", "--steps", 2)
    assert run.code == 0 and "too few" in run.err and "held-out" in run.out
