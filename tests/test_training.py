import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from drawings import LETTERS, ROOT
from safetensors.torch import load_file

import zeroc
from zeroc.core.settings import read_yaml
from zeroc.experiments.metrics import iou
from zeroc.io.recipes import read_data_recipe
from zeroc.legacy.recipe import FirstRecipe
from zeroc.training.checkpoints import CHECKPOINT
from zeroc.training.recipe import Recipe, read_recipe
from zeroc.training.regression import fitted_calibration
from zeroc.training.run import train


def tiny(**changes):
    base = read_recipe("grid").model_dump() | {
        "steps": 8,
        "examples": 600,
        "validation": 32,
        "checkpoint_every": 4,
        "batch": 8,
    }
    return Recipe.model_validate(base | changes)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, steps in (("trained", 250), ("untrained", 0)):
        train(tiny(steps=steps, checkpoint_every=200, learning_rate=0.008), folder / name, device="cpu", progress=False)
    return folder


@pytest.mark.parametrize("method", ["assign", "joint"])
def test_a_tiny_model_finds_an_unseen_concept_far_better_than_an_untrained_one(models, method):
    examples = [read_data_recipe("letters").showing(["Fshape"], []).example(3, index) for index in range(20)]
    scores = {}
    for name in ("trained", "untrained"):
        found = zeroc.detect_all(
            [each.image for each in examples], "Fshape", model=models / name, method=method, best=True, budget=200
        )
        scores[name] = np.mean(
            [iou(one.instances[0].mask, each.mask) for one, each in zip(found, examples, strict=True)]
        )
    assert scores["trained"] > 0.9 and scores["trained"] > scores["untrained"] + 0.3


def test_a_model_folder_holds_its_recipe_card_and_log(models):
    folder = models / "trained"
    assert read_recipe(folder / "recipe.yaml").steps == 250 and "| `faces` |" in (folder / "card.md").read_text()
    assert {"contrast", "kl", "pos_std", "em", "neg", "completion", "seed", "relation_contrast", "relation_neg"} < set(
        next(folder.glob("logs/*/metrics.csv")).read_text().splitlines()[0].split(",")
    )


def test_calibration_recovers_the_logistic_of_two_gaussians():
    # For N(-0.3, 0.4^2) against N(0.5, 0.4^2), b is the midpoint and T is variance over distance.
    positive = np.arange(40_000) % 4 == 0
    fitted = fitted_calibration(
        np.where(positive, -0.3, 0.5) + np.random.default_rng(0).normal(0, 0.4, 40_000), positive
    )
    assert (fitted.bias, fitted.temperature) == pytest.approx((0.1, 0.2), abs=0.01)


@pytest.mark.parametrize("gap", [0.1, 1, 3])
def test_classes_that_never_overlap_get_sure_scores_however_near_they_are(gap):
    positive = np.arange(400) % 2 == 0
    energy = -1.5 + gap * (~positive + np.random.default_rng(0).uniform(-0.1, 0.1, 400))
    fitted = fitted_calibration(energy, positive)
    assert (np.where(positive, 1, -1) * (fitted.bias - energy) / fitted.temperature).min() > 2.5


class AtStep(pl.Callback):
    def __init__(self, step, action):
        self.step, self.action = step, action

    def on_train_batch_start(self, trainer, module, *_):
        if trainer.global_step == self.step:
            self.action(module)


@pytest.mark.parametrize("model", ["grid", "format 1", "sketch"])
def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, model):
    def stop(_):
        raise InterruptedError

    short = {"steps": 7, "examples": 24, "validation": 8, "batch": 4, "replay": 0.5, "checkpoint_every": 4}
    if model == "format 1":
        recipe = FirstRecipe.model_validate(read_yaml(ROOT / "tests/fixtures/format1/taught/recipe.yaml") | short)
    else:
        recipe = read_recipe({"like": model, **short})
    train(recipe, tmp_path / "whole", device="cpu", progress=False)
    with pytest.raises(InterruptedError):
        train(recipe, tmp_path / "broken", device="cpu", progress=False, callbacks=(AtStep(6, stop),))
    with pytest.raises(zeroc.UsageError, match="another recipe"):
        train(recipe.model_copy(update={"seed": 1}), tmp_path / "broken", resume=True, device="cpu", progress=False)
    train(recipe, tmp_path / "broken", resume=True, device="cpu", progress=False)
    whole, broken = (load_file(tmp_path / name / "weights.safetensors") for name in ("whole", "broken"))
    assert all(torch.equal(whole[name], broken[name]) for name in whole)


def test_a_loss_that_is_not_finite_keeps_the_last_good_checkpoint(tmp_path):
    poison = AtStep(6, lambda module: module.networks.encoder.stem.bias.data.fill_(np.nan))
    with pytest.raises(zeroc.ModelError, match="not finite at step 6"):
        train(tiny(), tmp_path, device="cpu", progress=False, callbacks=(poison,))
    assert (
        torch.load(tmp_path / CHECKPOINT, weights_only=True)["global_step"] == 4
        and not (tmp_path / "model.json").exists()
    )


@pytest.mark.parametrize("model", ["shapes", "render3d"])
def test_the_other_shipped_recipes_train(tmp_path, model):
    if model == "render3d":
        pytest.importorskip("mitsuba")
    recipe = read_recipe(model).model_copy(update={"steps": 2, "batch": 2, "validation": 4})
    train(recipe, tmp_path, device="cpu", progress=False)
    assert zeroc.load_model(tmp_path).manifest.predicates == zeroc.load_model(model).manifest.predicates


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_model_trained_on_a_gpu_runs_on_the_cpu(tmp_path):
    train(tiny(steps=400, checkpoint_every=200, learning_rate=0.008), tmp_path, device="cuda", progress=False)
    assert zeroc.detect(LETTERS["Fshape"], "Fshape", model=tmp_path, device="cpu").present
