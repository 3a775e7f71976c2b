"""Calibration on generated validation examples: from raw energies to scores."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from zeroc.energy.curves.primitives import TEMPERATURE
from zeroc.energy.manifest import Calibration
from zeroc.energy.networks import Networks
from zeroc.legacy.objective import Outcome
from zeroc.training.batches import VALIDATION, Batch, Dataset
from zeroc.training.guessed import GuessObjective
from zeroc.training.module import objective_of
from zeroc.training.recipe import Recipe
from zeroc.training.regression import logistic
from zeroc.training.traced import TracedDataset

# Classes that never overlap would drive the temperature to zero and leave the bias anywhere in the gap.
# With this penalty, energies of -1/2 and 1/2 get about the least temperature.
_TEMPERATURES, _PENALTY = (0.05, 10.0), 1e-6


def fit(energy: np.ndarray, positive: np.ndarray, balanced: bool = True) -> Calibration:
    """Fit sigmoid((b - E) / T) by logistic regression; if ``balanced``, with both classes weighted equally."""
    if positive.all() or not positive.any():
        return Calibration()
    share = (
        1 / np.where(positive, positive.sum(), (~positive).sum()) if balanced else np.full(len(energy), 2 / len(energy))
    )
    ((slope,),), (offset,) = logistic(energy[:, None], positive, share, _PENALTY)
    if slope > -1 / _TEMPERATURES[1]:  # The energy tells the classes apart hardly at all, or the wrong way round.
        return Calibration(bias=round(float(share @ energy) / 2, 5), temperature=_TEMPERATURES[1])
    return Calibration(bias=round(-offset / slope, 5), temperature=round(max(-1 / slope, _TEMPERATURES[0]), 5))


@torch.no_grad()
def _outcomes(networks: Networks, recipe: Recipe) -> Iterator[Outcome]:
    dataset, traced = Dataset(recipe, VALIDATION), TracedDataset(recipe, VALIDATION, networks.finder)
    for first in range(0, dataset.size, recipe.batch):
        numbers, rng = (
            range(first, min(dataset.size, first + recipe.batch)),
            np.random.default_rng([recipe.seed, VALIDATION, first]),
        )
        if recipe.framing.guessing:
            yield GuessObjective(networks, recipe, [traced[index] for index in numbers], rng)()
        else:
            yield objective_of(recipe)(networks, recipe, Batch.join([dataset.batch(n, n) for n in numbers]), rng)([])


def calibrate(networks: Networks, recipe: Recipe) -> tuple[dict[str, Any], dict[str, tuple[int, int]]]:
    """Return the manifest's calibrated fields, and each word's (errors, cases) on validation."""
    scored: dict[str, list[tuple[torch.Tensor, torch.Tensor]]] = {}
    uncovered = []
    for outcome in _outcomes(networks, recipe):
        for name, found in outcome.scored.items():
            scored.setdefault(name, []).extend(found)
        uncovered.append(outcome.missed)
    calibration, errors = {}, {}
    for name in (word.name for word in recipe.predicates if word.name in scored):
        energy, label = (torch.cat(column).cpu().numpy().astype(float) for column in zip(*scored[name], strict=True))
        energy, positive = energy[label != 0], label[label != 0] > 0
        # A guessing domain's energies are trained as logits. They need a fit only if they saw few examples often.
        trained = Calibration(bias=TEMPERATURE * recipe.leaning.get(name, 0), temperature=TEMPERATURE)
        if recipe.framing.guessing:
            enough = recipe.data.files and min(positive.sum(), (~positive).sum()) >= 10
            calibration[name] = fit(energy, positive, balanced=False) if enough else trained
        else:
            calibration[name] = fit(energy, positive)
        errors[name] = (int(((energy <= calibration[name].bias) != positive).sum()), len(energy))
    # An instance may miss as much of an object as nine in ten right masks miss of their part.
    slack = round(float(np.quantile(np.concatenate([[0.0], *uncovered]), 0.9)), 3)
    slack = slack if recipe.slack is None else recipe.slack
    return {"calibration": calibration, "slack": slack if recipe.framing.segmented else 0.0}, errors
