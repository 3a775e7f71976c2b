"""Calibration on validation examples: from raw energies to scores."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from zeroc.energy.networks import Networks
from zeroc.training.dataset import VALIDATION, Dataset
from zeroc.training.labellers import Labeller, labeller_for
from zeroc.training.lessons import Batch
from zeroc.training.objective import Objective
from zeroc.training.recipe import Recipe


@torch.no_grad()
def _objectives(networks: Networks, recipe: Recipe, labeller: Labeller) -> Iterator[Objective]:
    dataset = Dataset(recipe, VALIDATION, labeller.prepared)
    for first in range(0, recipe.validation, recipe.batch):
        numbers = range(first, min(recipe.validation, first + recipe.batch))
        batch = Batch([labeller.shown(dataset[number], number) for number in numbers])
        rng = np.random.default_rng([recipe.seed, VALIDATION, first])
        yield Objective(networks, recipe, batch, rng).over(labeller.sources)


def calibrate(networks: Networks, recipe: Recipe) -> tuple[dict[str, Any], dict[str, tuple[int, int]]]:
    """Return the manifest's calibrated fields, and each word's (errors, cases) on validation."""
    labeller = labeller_for(recipe.framing, recipe.architecture)(recipe, networks.finder)
    scored: dict[str, list[tuple[torch.Tensor, torch.Tensor]]] = {}
    missed = [0.0]
    for objective in _objectives(networks, recipe, labeller):
        for name, found in objective.scored.items():
            scored.setdefault(name, []).extend(found)
        missed += objective.missed
    calibration, errors = {}, {}
    for name in (word.name for word in recipe.predicates if word.name in scored):
        energy, label = (torch.cat(column).cpu().numpy().astype(float) for column in zip(*scored[name], strict=True))
        energy, positive = energy[label != 0], label[label != 0] > 0
        calibration[name] = labeller.calibration(name, energy, positive)
        errors[name] = (int(((energy <= calibration[name].bias) != positive).sum()), len(energy))
    # An instance may miss as much of an object as nine in ten right masks miss of their part.
    slack = round(float(np.quantile(missed, 0.9)), 3) if recipe.slack is None else recipe.slack
    return {"calibration": calibration, "slack": slack}, errors
