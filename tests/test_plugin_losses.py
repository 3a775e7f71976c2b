"""A user's term of the training objective."""

import csv
import pickle

import numpy as np
import pytest
import torch
from objectives import Lessons
from safetensors.torch import load_file
from stand_in import pretend_gpu

import zeroc
from zeroc.core import plugins
from zeroc.training.losses import LossBatch, PluginLosses
from zeroc.training.recipe import read_recipe

SHORT = {"like": "grid", "steps": 4, "examples": 12, "validation": 4, "batch": 2, "checkpoint_every": 2, "loose": 8}
PLUGIN = """
import os
import torch
import zeroc

@zeroc.loss
def sparse(batch):
    if batch.step == 3 and os.path.exists("stop"):
        raise RuntimeError("stopped")
    return torch.relu(1 - batch.energy(torch.rand_like(batch.masks))).mean()
"""


@pytest.fixture(autouse=True)
def _no_losses(monkeypatch):
    monkeypatch.setattr(plugins, "_OWN_LOSSES", {})


def test_a_loss_is_logged_changes_the_weights_and_survives_a_resume(cli, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    for name, weight in (("on", 5), ("off", 0)):
        (tmp_path / f"{name}.yaml").write_text(
            str(SHORT).strip("{}").replace(", ", "\n") + f"\nweights:\n  sparse: {weight}"
        )

    def train(recipe, folder, *more):
        return cli("train", f"{recipe}.yaml", "-o", folder, "--device", "cpu", *more)

    assert train("on", "whole", "--plugin", "mine.py").code == train("off", "plain", "--plugin", "mine.py").code == 0
    (tmp_path / "stop").touch()
    assert 'the loss "sparse" raised RuntimeError at mine.py:9' in train("on", "broken", "--plugin", "mine.py").err
    (tmp_path / "stop").unlink()
    refused = train("on", "broken", "--resume")
    assert "on.yaml:9: weights.sparse: unknown key" in refused.err and "--plugin" in refused.err
    assert train("on", "broken", "--resume", "--plugin", "mine.py").code == 0

    whole, broken, plain = (load_file(tmp_path / name / "weights.safetensors") for name in ("whole", "broken", "plain"))
    assert all(torch.equal(whole[name], broken[name]) for name in whole)
    assert not all(torch.equal(whole[name], plain[name]) for name in whole)
    log = next((tmp_path / "whole").glob("logs/*/metrics.csv")).read_text().splitlines()
    assert all(float(row["sparse"]) > 0 for row in csv.DictReader(log)) and len(log) > 1
    assert zeroc.load_model(tmp_path / "whole").name == "grid"  # The model needs no plug-in.


@pytest.mark.parametrize("model", ["grid", "sketch"])
def test_a_batchs_energies_are_those_of_each_example_alone(model):
    networks = zeroc.load_model(model, "cpu").networks
    lessons = Lessons(read_recipe(model), 3, networks)
    batch = LossBatch(lessons.objective(0, ()), 0)
    truth = [(lesson, n) for lesson in lessons.batch.lessons for n in np.flatnonzero(lesson.word >= 0)]
    truth = [(lesson, n) for lesson, n in truth if lesson.truth[n].any()]
    assert batch.masks.sum(1).tolist() == [lesson.truth[n].sum() for lesson, n in truth]
    assert batch.foreground.sum(1).tolist() == [len(lesson.cells) for lesson, _ in truth]
    assert batch.kinds == [networks.primitives[lesson.word[n]].name for lesson, n in truth]

    energies = batch.energy(batch.masks)
    assert energies.mean() < batch.energy(batch.foreground).mean()
    assert torch.equal(energies, batch.energy(batch.masks + 1 - batch.foreground))
    assert energies[0].item() == pytest.approx(batch.energy(batch.masks, batch.kinds[0])[0].item())
    alone = LossBatch(Lessons(lessons.recipe, 1, networks).objective(0, ()), 0)
    assert torch.allclose(alone.energy(alone.masks), energies[: len(alone)], atol=1e-3)
    held, failed = (batch.relation(batch.masks, "left_of", batch.pairs("left_of", holds)) for holds in (True, False))
    assert held.mean() < failed.mean()


def test_a_loss_runs_on_a_gpu_and_travels_to_another_process():
    @zeroc.loss
    def mine(batch):
        masks = 0.5 * batch.masks * (batch.positions[..., 0] >= 0)
        return batch.energy(masks, "vertical").mean() + batch.relation(masks, "above", batch.pairs("above")).sum()

    recipe = read_recipe({"like": "grid", "weights": {"mine": 1}})
    sent = pickle.dumps(PluginLosses(recipe))
    plugins._OWN_LOSSES.clear()
    losses, lessons = pickle.loads(sent), Lessons(read_recipe(recipe.model_dump()), 2)
    expected = losses(lessons.objective(0, ()), 0)["mine"].item()
    with pretend_gpu():
        lessons.networks.to("cuda")
        term = losses(lessons.objective(0, ()), 0)["mine"]
        assert term.is_cuda and term.requires_grad and term.item() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "function", "weights", "cause"),
    [
        ("sparse", len, {"spares": 1}, 'weights.spares: unknown key; did you mean "sparse"'),
        ("sparse", len, {"contrats": 1}, 'did you mean "contrast"'),
        ("sparse", len, {"sparse": -1}, "weights.sparse: .* greater than or equal to 0"),
        ("kl", len, {"kl": 1}, "rename it"),
        ("sparse", lambda batch: batch.energy(batch.masks), {"sparse": 1}, "returned a tensor of shape"),
        ("sparse", lambda batch: batch.masks[:0].mean(), {"sparse": 1}, '"sparse" is nan at step 0'),
        ("sparse", lambda batch: batch.energy(batch.masks, "Lien"), {"sparse": 1}, 'did you mean "Line"'),
    ],
)
def test_a_mistake_is_named(name, function, weights, cause):
    zeroc.loss(function, name=name)
    with pytest.raises(zeroc.ZeroCError, match=cause):
        recipe = read_recipe({"like": "grid", "weights": weights})
        PluginLosses(recipe)(Lessons(recipe, 1).objective(0, ()), 0)
