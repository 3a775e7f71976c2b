"""Langevin chains from noise under the models of strokes, and the coarse energies that they descend."""

import copy

import numpy as np
import pytest
import torch
from drawings import ROOT
from PIL import Image, ImageDraw
from safetensors.torch import load_file

import zeroc
from zeroc.data.strokes.doodles import Doodles
from zeroc.energy.curves import coarse
from zeroc.experiments.metrics import iou
from zeroc.propose.model import LearnedModel
from zeroc.training.recipe import read_recipe
from zeroc.training.run import train

LINE = {"parts": {"a": "Line"}}
CROSSED = {
    "Cross": {"parts": {"a": "Line", "b": "Line"}, "relations": [["a", "crosses", "b"]]},
    "Wheel": {
        "parts": {"rim": "Circle", "a": "Line", "b": "Line"},
        "relations": [["a", "crosses", "b"], ["a", "spans", "rim"]],
    },
}


def doodle(concept, index=0):
    return Doodles(concepts=(concept,), turn=180, untidy=(0.1, 0.5)).example(3, index, 2).image


def picture(model):
    return ROOT / "tests/fixtures/golden/solid.png" if model == "render3d" else doodle("Envelope")


def share_on(masks, parts):
    return np.mean([any(iou(mask > 0.5, part.mask) > 0.8 for part in parts) for mask in masks.numpy()])


def with_networks(name, change):
    model = zeroc.load_model(name, "cpu")
    networks = copy.deepcopy(model.networks)
    change(networks)
    return LearnedModel(model.manifest, networks)


def shuffle(network):
    generator = torch.Generator().manual_seed(0)
    for weight in network.parameters():
        weight.copy_(weight.flatten()[torch.randperm(weight.numel(), generator=generator)].view_as(weight))


@pytest.mark.parametrize("model", ["sketch", "diagram", "render3d"])
def test_lone_chains_end_on_strokes(model):
    scene = zeroc.scene(picture(model), model=model, device="cpu")
    run = zeroc.compose(LINE, scene).sample(24)
    assert share_on(run.masks[:, 0], scene.parts) >= 0.8 and (run.energies[-1] < run.energies[0]).all()


@pytest.mark.parametrize("word", ["parallel", "perp_edge", "acute", "not meets"])
def test_a_relation_steers_chains_to_the_strokes_that_it_asks_for(word):
    scene = zeroc.scene(doodle("Envelope"), model="sketch", device="cpu")
    holds = (scene.scores(word.split()[-1]) > 0.5) != word.startswith("not")
    np.fill_diagonal(holds, False)

    def share(relations, held):
        start = np.random.default_rng(0).random((8, 2, *scene.field.shape))
        start[:, 0] = scene.parts[held].mask
        energy = zeroc.compose({"parts": {"a": "Line", "b": "Line"}, "relations": relations}, scene)
        wanted = [scene.parts[number] for number in np.flatnonzero(holds[held])]
        return share_on(energy.sample(start=start, hold="a").masks[:, 1], wanted)

    shares = [(share([["a", word, "b"]], held), share([], held)) for held in np.flatnonzero(holds.any(1))]
    steered, chance = np.mean(shares, 0)
    assert steered >= 0.6 and steered >= chance + 0.25


def test_the_energy_falls_from_any_stub_to_its_stroke_and_the_gradient_is_that_slope():
    scene = zeroc.scene(doodle("Envelope"), model="sketch", device="cpu")
    energy, times = zeroc.compose(LINE, scene), torch.linspace(0, 1, 41)[:, None, None, None]
    for number, part in enumerate(scene.parts):
        along = part.pixels[np.argsort(part.pixels[:, np.ptp(part.pixels, axis=0).argmax()])]
        stub = torch.zeros(scene.field.shape)
        stub[tuple(np.array_split(along, 5)[1 + number % 3].T)] = 1
        path = stub.lerp(torch.as_tensor(part.mask).float(), times).requires_grad_()
        values = energy(path)
        (gradient,) = torch.autograd.grad(values.sum(), path)
        fall = float(values[0].detach() - values[-1].detach())
        assert fall > 3 and (values.diff() < 0).all()
        assert -(gradient[1::2] * path[::2].diff(dim=0)).sum().item() == pytest.approx(fall, rel=0.02)


@pytest.mark.parametrize(
    ("names", "spoiled"),
    [
        (("Triangle", "Arrow"), lambda networks: networks),
        (("Cross", "Wheel"), lambda networks: networks.coarse),
    ],
    ids=["every energy", "the coarse ones alone"],
)
def test_langevin_finds_figures_and_the_answers_collapse_when_the_weights_are_shuffled(names, spoiled):
    """A tidy triangle's sides are single segments, which any coarse energy reaches. Crossed strokes are not."""

    def found(model):
        drawings = [(name, doodle(name, index)) for name in names for index in range(2)]
        results = (
            zeroc.detect(image, CROSSED.get(name, name), model=model, method="langevin") for name, image in drawings
        )
        return sum(each.present for each in results)

    assert found("sketch") >= 3 and found(with_networks("sketch", lambda networks: shuffle(spoiled(networks)))) <= 1


def test_the_limit_on_segments_is_for_what_one_mask_ranges_over_and_not_for_the_page(monkeypatch):
    monkeypatch.setattr(coarse, "MAX_SEGMENTS", 20)
    page = Image.new("L", (400, 100), 255)
    for left in range(10, 400, 100):
        ImageDraw.Draw(page).line([(left, 10), (left + 60, 18), (left + 24, 70), (left, 10)], 0, 2)
    scene = zeroc.scene(page, model="sketch")
    assert len(zeroc.detect(scene, "Triangle", method="langevin").instances) == 4
    with pytest.raises(zeroc.InputError, match="segments of curve are over the limit"):
        zeroc.compose(LINE, scene).sample(1)


def test_a_relation_on_a_composite_part_has_its_fine_energy():
    concept = {"parts": {"box": "Lshape", "line": "Line"}, "relations": [["line", "left_of", "box"]]}
    fine = with_networks("sketch", lambda networks: setattr(networks, "coarse", None))
    energies = [zeroc.compose(concept, doodle("House"), model=model) for model in ("sketch", fine)]
    masks = torch.rand(2, *energies[0].shape, generator=torch.Generator().manual_seed(0))
    mixed, plain = (each.terms(masks) for each in energies)
    assert [name for name in mixed if torch.allclose(mixed[name], plain[name])] == ["left_of(line, box)", "overlap"]


def test_the_coarse_stage_lowers_its_loss_and_leaves_the_other_weights_alone(tmp_path):
    short = {"like": "sketch", "steps": 2, "examples": 12, "validation": 6, "batch": 2, "checkpoint_every": 5}
    for name, length in (("none", 0), ("some", 10)):
        recipe = read_recipe(short | {"coarse": {"length": length, "batch": 3, "chains": 2}})
        train(recipe, tmp_path / name, device="cpu", progress=False)
    none, some = (load_file(tmp_path / name / "weights.safetensors") for name in ("none", "some"))
    assert {name.split(".")[0] for name in none if not torch.equal(none[name], some[name])} == {"coarse"}
    true = recipe.data.example(0, 0, 1)

    def energy(name):
        composed = zeroc.compose({"parts": {"a": true.parts[0].primitive}}, true.image, model=tmp_path / name)
        return composed(true.parts[0].mask[None, None]).item()

    assert energy("some") < energy("none") - 0.5
