"""Files of each released format, which every later release must open. Never regenerate them: add new ones beside."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from drawings import BOXED_F, ROOT
from pytorch_lightning.callbacks import LambdaCallback
from safetensors.torch import load_file, save_file
from test_sketch import penned

import zeroc
from zeroc.core.settings import read_yaml
from zeroc.domains.grid.regions import grid_field
from zeroc.legacy.recipe import FirstRecipe
from zeroc.training import run

STORED = ROOT / "tests/fixtures/format1"


def scores_of(folder):
    model, field = zeroc.load_model(folder, "cpu"), grid_field(BOXED_F)
    lines = model.candidates(field, [np.arange(9), np.arange(30, 34)], ["Line"] * 2)
    scene = zeroc.Scene(model, field, lines)
    related = [float(scene.logits(name, np.arange(2), 2)[0, 1]) for name in ("parallel", "inside", "touches")]
    return [line.logit for line in lines] + related


def test_a_concept_file():
    concept = zeroc.load_concept(STORED / "MarkedBox.yaml")
    assert (concept.name, concept.description) == ("MarkedBox", "A letter in a box, with a mark outside.")
    assert [f"{a} {word} {b}" for a, word, b in concept.relations] == ["letter inside box", "mark not inside box"]
    marked = BOXED_F.copy()
    marked[:4, 0] = 3
    assert [zeroc.detect(grid, concept, model="exact").present for grid in (marked, marked.T, BOXED_F)] == [
        True,
        False,
        False,
    ]


def test_a_model_folder():
    assert scores_of(STORED / "model") == pytest.approx(json.loads((STORED / "scores.json").read_text()), abs=1e-3)


def test_a_checkpoint(cli, tmp_path):
    folder = shutil.copytree(STORED / "stopped", tmp_path / "stopped")
    before = torch.load(folder / "checkpoint.ckpt", weights_only=True)
    assert cli("train", folder / "recipe.yaml", "-o", folder, "--resume").code == 0
    assert (before["global_step"], torch.load(folder / "checkpoint.ckpt", weights_only=True)["global_step"]) == (2, 4)
    moved = (
        load_file(folder / "weights.safetensors")["encoder.stem.weight"]
        - before["state_dict"]["networks.encoder.stem.weight"]
    )
    assert 0 < moved.abs().max() < 0.02


def test_a_taught_model_opens_whole_and_can_be_taught_further(tmp_path):
    zeroc.learn("meets_up", ROOT / "docs/examples/touches.jsonl", STORED / "taught", output=tmp_path / "more")
    before, after = (load_file(folder / "weights.safetensors") for folder in (STORED / "taught", tmp_path / "more"))
    assert all(after[name].equal(weight) for name, weight in before.items())
    old, new = (zeroc.scene(ROOT / "docs/examples/arrows.txt", each) for each in (STORED / "taught", tmp_path / "more"))
    assert old.scores("Diagonal").sum() > 4 and np.array_equal(old.scores("touches"), new.scores("touches"))


def test_a_model_folder_and_a_checkpoint_of_format_2(cli, tmp_path):
    folder = shutil.copytree(STORED.with_name("format2"), tmp_path / "smooth")
    masks = torch.linspace(0, 1, 2 * BOXED_F.size).view(1, 2, *BOXED_F.shape)
    terms = {name: float(term) for name, term in zeroc.compose("Lshape", BOXED_F, folder).terms(masks).items()}
    assert terms == pytest.approx(json.loads((folder / "terms.json").read_text()), abs=1e-3)
    assert cli("train", folder / "recipe.yaml", "-o", folder, "--resume").code == 0
    assert torch.load(folder / "checkpoint.ckpt", weights_only=True)["global_step"] == 4


def test_a_concept_file_and_a_model_with_a_proposer_of_format_2():
    folder = STORED.with_name("format2")
    ladder = zeroc.load_concept(folder / "Ladder.yaml")
    assert str(ladder.counts["rungs"]) == "2+" and str(ladder.relations[1].word) == "ends_on or crosses"
    model, masks = zeroc.load_model(folder / "proposing", "cpu"), torch.linspace(0, 1, BOXED_F.size)
    energy = zeroc.compose("Rect", BOXED_F, model)
    seeds = model.networks.seeds(model.networks.features(energy.field))
    values = [float(energy(masks.view(1, 1, *BOXED_F.shape))), float(seeds.mean())]
    assert values == pytest.approx(json.loads((folder / "proposing/values.json").read_text()), abs=1e-3)
    assert zeroc.detect(BOXED_F, "Frame", model=model).present


def test_a_concept_file_of_format_3():
    kite, image = STORED.with_name("format3") / "Kite.yaml", np.zeros((20, 24), int)
    image[[1, 7], 1:8] = image[1:8, [1, 7]] = image[4, 1:8] = 1
    image[7:12, 4] = image[11, 4:9] = image[11:16, 8] = 1
    image[[12, 16], 14:19] = image[12:17, [14, 18]] = 2
    (instance,) = zeroc.detect(image, kite, model="exact").instances
    assert [part.box for part in instance.members["tail"]] == [(7, 4, 11, 4), (11, 4, 11, 8), (11, 8, 15, 8)]
    assert instance.parts["frame"].parts["bottom"].box == (7, 1, 7, 7) and len(instance.members["tag"]) == 4
    image[7:16, 2:9], image[7, 1:8] = 0, 1
    image[7:10, 4] = image[9, 4:7] = image[9:12, 6] = 1
    assert "length(tail)" in zeroc.detect(image, kite, model="exact").reason


def test_a_model_and_a_checkpoint_of_curves(cli, tmp_path):
    folder = shutil.copytree(STORED.with_name("format2") / "curves", tmp_path / "curves")
    concept = {
        "parts": {"a": ["Line", "loose"], "b": "Line"},
        "relations": [["a", "meets", "b"], ["a", "touches", "b"]],
    }
    energy = zeroc.compose(concept, ROOT / "tests/fixtures/golden/construction.png", folder)
    masks = torch.linspace(0, 1, 2 * energy.field.image[..., 0].size).view(1, 2, *energy.field.shape)
    terms = {name: float(term) for name, term in energy.terms(masks).items()}
    assert terms == pytest.approx(json.loads((folder / "terms.json").read_text()), abs=1e-2)
    unbroken = load_file(folder / "weights.safetensors")
    assert cli("train", folder / "recipe.yaml", "-o", folder, "--resume").code == 0
    resumed = load_file(folder / "weights.safetensors")
    assert all(torch.allclose(resumed[name], weight, atol=0.02) for name, weight in unbroken.items())


def test_the_first_model_of_drawings_can_still_be_taught(tmp_path):
    images = [np.asarray(penned((20, 20 + 4 * n, 100, 90)).convert("RGB")) for n in range(5)]
    examples = [{"image": image, "mask": image[..., 0] < 128} for image in images]
    zeroc.learn("Slant", examples, STORED / "first_sketch", output=tmp_path / "more", steps=2, progress=False)
    assert zeroc.detect(penned((20, 20, 20, 100, 90, 100)), "Lshape", model=tmp_path / "more").present


@pytest.mark.parametrize("name", ["sketch", "render3d", "clevr", "reascan"])
def test_a_run_in_each_domain_of_format_1_resumes(tmp_path, name):
    pytest.importorskip("mitsuba")
    keys = read_yaml(STORED / f"first_{name}/recipe.yaml") | {"questions": None, "precision": "32-true"}
    keys |= {"steps": 2, "checkpoint_every": 1, "examples": 2, "validation": 2, "batch": 2}
    keys["vocabulary"] = keys["vocabulary"][: 1 if name in ("clevr", "reascan") else None]
    stop = LambdaCallback(on_train_batch_start=lambda trainer, *_: 1 / (1 - trainer.global_step))
    with pytest.raises(ZeroDivisionError):
        run.train(FirstRecipe.model_validate(keys), tmp_path, device="cpu", progress=False, callbacks=(stop,))
    resumed, first = (
        zeroc.train(keys, tmp_path, resume=True, progress=False),
        zeroc.load_model(STORED / f"first_{name}"),
    )
    assert type(resumed.networks) is type(first.networks) and resumed.domain == first.domain
    assert resumed.manifest.trained_words == first.manifest.trained_words


def test_a_run_resumes_by_the_short_recipe_that_began_it(tmp_path):
    folder = shutil.copytree(STORED / "stopped", tmp_path / "stopped")
    short = {"name": "tiny", "data": {"generator": "lines"}, "vocabulary": ["Line", "parallel", "inside"], "steps": 4}
    with pytest.raises(zeroc.UsageError, match="another recipe"):
        zeroc.train(short | {"steps": 5}, folder, resume=True, progress=False)
    assert zeroc.train(short, folder, resume=True, progress=False).networks.caveat


@pytest.mark.parametrize(
    "keys",
    [
        {"name": "plain", "data": "lines", "vocabulary": ["Line", "parallel"]},
        {"name": "plain", "data": {"generator": "stroke-pairs"}, "vocabulary": ["Line", "meets"]},
        {"like": "sketch"},
    ],
)
def test_new_training_makes_no_model_of_format_1(tmp_path, keys):
    model = zeroc.train(keys | {"steps": 1, "examples": 2, "validation": 2, "batch": 2}, tmp_path, progress=False)
    stored = json.loads((tmp_path / "model.json").read_text())
    assert stored["format"] == 2 and stored["architecture"]["smooth"] and not model.networks.caveat


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"like": "grid", "architecture": {"smooth": False}}, "format 1 heads are no longer trained"),
        ({"like": "sketch", "framing": {"kind": "drawing"}}, "this data needs framing: {kind: linework}"),
    ],
)
def test_a_recipe_that_asks_for_format_1_is_told_what_to_change(tmp_path, keys, cause):
    with pytest.raises(zeroc.UsageError, match=cause):
        zeroc.train(keys, tmp_path)


def test_only_a_folder_of_format_1_opens_legacy(tmp_path):
    program = f"""
import sys, zeroc
from zeroc.io.manifests import shipped_names
for name in set(shipped_names()) - {{"photo"}}:
    zeroc.load_model(name)
zeroc.train({{"like": "sketch", "steps": 1, "examples": 2, "validation": 2}}, "model", progress=False)
assert not [name for name in sys.modules if name.startswith("zeroc.legacy")]
zeroc.load_model({str(STORED / "model")!r})
assert "zeroc.legacy" in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_checkpoint_of_a_finder(cli, tmp_path):
    pytest.importorskip("mitsuba")
    folder = shutil.copytree(STORED.with_name("format2") / "finding", tmp_path / "finding")
    before = torch.load(folder / "finder.ckpt", weights_only=True)
    assert cli("train", folder / "recipe.yaml", "-o", folder, "--resume").code == 0
    assert (before["global_step"], torch.load(folder / "finder.ckpt", weights_only=True)["global_step"]) == (2, 4)
    moved = load_file(folder / "weights.safetensors")["finder.maps.weight"] - before["state_dict"]["finder.maps.weight"]
    assert 0 < moved.abs().max() < 0.02


@pytest.mark.parametrize("kind", ["solids", "tabletop.outlined", "tileworld.placed"])
def test_a_large_model_opens_whole_with_weights_of_its_stored_names_and_shapes(tmp_path, kind):
    folder = shutil.copytree(STORED.with_name("format2") / kind.rpartition(".")[2], tmp_path / "model")
    shapes = json.loads((folder / "shapes.json").read_text())
    weights = {name: torch.full(shape, float(number)) for number, (name, shape) in enumerate(shapes.items())}
    save_file(weights, folder / "weights.safetensors")
    model = zeroc.load_model(folder, "cpu")
    loaded = model.networks.state_dict()
    assert model.domain.kind == kind and loaded.keys() == weights.keys()
    assert all(torch.equal(loaded[name].float(), weight) for name, weight in weights.items())
