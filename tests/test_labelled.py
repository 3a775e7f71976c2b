"""Training and teaching from a COCO folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from drawings import ROOT
from PIL import Image
from safetensors.torch import load_file

import zeroc
from zeroc.data.flat_shapes import FlatShapes
from zeroc.io.coco import CocoWriter
from zeroc.io.export import export
from zeroc.io.recipes import read_data_recipe
from zeroc.training.dataset import TRAINING, VALIDATION
from zeroc.training.recipe import read_recipe

RECIPE = "name: flat\ndata: {coco: annotations.json, images: images}\n"
STORED = ROOT / "tests/fixtures/format2/flat"
SMALL = FlatShapes(side=(96, 96), shapes=(3, 4), size=(0.15, 0.3))


@pytest.fixture
def folder(cli):
    """Ten pictures, with a relation too, away from the working folder."""
    export(SMALL, 0, range(10), Path("set/images"))
    content = json.loads(Path("set/images/annotations.json").read_text())
    Path("set/images/annotations.json").unlink()
    content["relations"] = [
        {"subject": a["id"], "predicate": "dwarfs", "object": b["id"]}
        for a in content["annotations"]
        for b in content["annotations"]
        if a["image_id"] == b["image_id"] and a["area"] > 1.5 * b["area"]
    ]
    for each in content["annotations"]:
        each["attributes"]["wide"] = each["bbox"][2] > 22
    Path("set/annotations.json").write_text(json.dumps(content))
    Path("set/flat.yaml").write_text(RECIPE)
    return content


def test_two_lines_are_a_recipe_and_no_held_out_picture_is_trained_on(folder):
    recipe = read_recipe("set/flat.yaml")
    assert {"circle", "red", "same_color", "wide", "dwarfs"} <= set(recipe.vocabulary)
    trained, held = (
        {recipe.data.example(0, n, split).notes["picture"] for n in range(count)}
        for split, count in ((TRAINING, recipe.examples), (VALIDATION, recipe.validation))
    )
    assert (len(trained), len(held), len(trained | held)) == (8, 2, 10)


def test_training_from_python_warns_of_what_it_passes_over(folder):
    folder["annotations"][0]["iscrowd"] = 1
    Path("set/annotations.json").write_text(json.dumps(folder | {"relations": []}))
    Path("set/flat.yaml").write_text(RECIPE + "steps: 1\nbatch: 2\nfinding: {batch: 2, length: 1}")
    with pytest.warns(UserWarning, match="1 annotation.s. of a crowd are passed over"):
        zeroc.train("set/flat.yaml", "model", progress=False)


def test_training_reports_each_word_and_the_model_needs_the_pictures_no_longer(cli, folder):
    Path("set/flat.yaml").write_text(RECIPE + "steps: 3\nbatch: 2\nfinding: {batch: 2}")
    run = cli("train", "set/flat.yaml", "-o", "model")
    assert run.code == 0
    assert [line.split(":")[0] for line in run.out.splitlines()] == list(read_recipe("model/recipe.yaml").vocabulary)
    assert "95% interval" in run.out and run.out.splitlines()[0] in Path("model/card.md").read_text()
    shutil.copy("set/images/000000.png", "kept.png")
    shutil.rmtree("set")
    assert cli("ask", "Is there a red circle left of a square?", "kept.png", "--model", "model").code == 0


def without(name):
    return lambda _: Path("set/images", name).unlink()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (without("000007.png"), "000007.png"),
        (lambda _: Path("set/images/000003.png").write_text("half a download"), "000003.png"),
        (lambda _: Image.new("RGB", (9, 9)).save("set/images/000004.png"), "says 96 x 96"),
        (lambda content: content["categories"].append({"id": 9, "name": "star"}), "star has no annotation"),
        (lambda content: content["annotations"][5].update(image_id=77), "image_id 77"),
        (lambda content: content["annotations"][5].update(category_id=77), "category_id 77"),
        (lambda content: content["relations"][0].update(object=777), "777"),
    ],
)
def test_a_fault_is_named_before_training_starts(cli, folder, spoil, said):
    spoil(folder)
    Path("set/annotations.json").write_text(json.dumps(folder))
    run = cli("train", "set/flat.yaml", "-o", "model")
    assert run.code == 2 and said in run.err and len(run.err.splitlines()) == 1 and not Path("model").exists()


def test_a_stored_model_finds_the_shapes_and_their_words_in_new_pictures():
    right = []
    for number in range(6):
        shown = FlatShapes().example(9, number)
        scene = zeroc.scene(shown.image, STORED)
        for true, attributes in zip(shown.parts, shown.notes["attributes"], strict=True):
            overlaps = [(part.mask & true.mask).sum() / (part.mask | true.mask).sum() for part in scene.parts]
            own = int(np.argmax(overlaps))
            named = scene.parts[own].kind == true.primitive and scene.scores(attributes["color"])[own] > 0.5
            right.append(named and overlaps[own] > 0.6)
    assert np.mean(right) > 0.9


def test_its_energies_have_a_slope_towards_the_shape():
    shown = SMALL.example(9, 0)
    true = shown.parts[0]
    energy = zeroc.compose({"parts": {"a": true.primitive}}, shown.image, STORED)
    share = torch.tensor([0.3, 0.6, 0.95], requires_grad=True)
    values = energy(share[:, None, None, None] * torch.tensor(true.mask))
    assert (values.diff() < 0).all() and (torch.autograd.grad(values.sum(), share)[0][:2] < 0).all()


def as_coco(examples, name):
    """Save pictures in which the first two parts are of one category, and the first is by the second."""
    writer = CocoWriter()
    for number, example in enumerate(examples):
        Image.fromarray(example.image).save(f"{number}.png")
        parts = [part.__class__.of(name, part.mask, 0) for part in example.parts[:2]]
        writer.add(f"{number}.png", example.__class__(example.image, parts, notes={"attributes": [{}, {}]}))
    content = json.loads(writer.text())
    content["relations"] = [{"subject": n, "predicate": "by", "object": n + 1} for n in range(1, 11, 2)]
    Path("marked.json").write_text(json.dumps(content))


@pytest.mark.parametrize(
    ("base", "data"),
    [("clevr", "clevr"), ("reascan", "reascan"), ("sketch", "handwritten"), (STORED, "flat"), ("grid", "letters")],
    ids=lambda each: Path(each).name,
)
def test_learn_takes_coco_on_any_base_and_changes_nothing_that_it_knew(cli, cache, base, data):
    generator = read_data_recipe(data)
    if generator.lacks():
        pytest.skip(generator.lacks())
    shown = [generator.example(0, number) for number in range(5)]
    as_coco([as_picture(each) for each in shown], "Widget")
    assert cli("learn", "Widget", "marked.json", "--base", base, "-o", "one", "--steps", 2).code == 0
    assert cli("learn", "by", "marked.json", "--base", "./one", "-o", "two").code == 0
    before, after = zeroc.load_model(base).networks.state_dict(), load_file("two/weights.safetensors")
    assert all(torch.equal(after[name], weight) for name, weight in before.items())
    assert {"widget", "by"} <= set(zeroc.scene("0.png", "./two").model.predicates)
    assert 'did you mean "Widget"' in cli("learn", "Widgit", "marked.json", "--base", base, "-o", "no").err


def as_picture(example):
    if example.image.ndim == 3:
        return example
    palette = np.array([[0, 0, 0], *np.random.default_rng(0).integers(60, 256, (9, 3))], np.uint8)
    return example.__class__(palette[example.image], example.parts)


def test_a_picture_of_too_many_things_is_refused_and_not_counted_short(monkeypatch):
    picture = SMALL.example(0, 0).image
    count = len(zeroc.scene(picture, STORED).field.outlines)
    monkeypatch.setattr("zeroc.domains.labelled.domain.MAX_THINGS", count)
    assert zeroc.scene(picture, STORED).parts
    monkeypatch.setattr("zeroc.domains.labelled.domain.MAX_THINGS", count - 1)
    with pytest.raises(zeroc.InputError, match=f"more than {count - 1} things"):
        zeroc.scene(picture, STORED)
