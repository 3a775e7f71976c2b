"""Calibration on generated validation examples: from raw energies to scores."""

from typing import Any

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit

from zeroc.energy.manifest import Calibration
from zeroc.energy.networks import Networks
from zeroc.training.lessons import VALIDATION, Course, Lesson
from zeroc.training.objective import Objective
from zeroc.training.recipe import Recipe

# Classes that never overlap would drive the temperature to zero and leave the bias anywhere in the gap.
_LEAST_TEMPERATURE = 0.05


def fit(energy: np.ndarray, positive: np.ndarray) -> Calibration:
    """Fit sigmoid((b - E) / T) by logistic regression, with both classes weighted equally."""
    if positive.all() or not positive.any():
        return Calibration()
    sign = np.where(positive, 1.0, -1.0)
    weight = 1 / np.where(positive, positive.sum(), (~positive).sum())

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        margin = sign * (parameters[0] - parameters[1] * energy)
        slope = -weight * sign * expit(-margin)
        return float(weight @ np.logaddexp(0, -margin)), np.array([slope.sum(), -slope @ energy])

    bounds = [(None, None), (0.1, 1 / _LEAST_TEMPERATURE)]
    offset, sharpness = minimize(loss, [0.0, 5.0], jac=True, bounds=bounds, tol=1e-12).x
    return Calibration(bias=round(offset / sharpness, 5), temperature=round(1 / sharpness, 5))


def calibrate(networks: Networks, recipe: Recipe) -> tuple[dict[str, Any], dict[str, tuple[int, int]]]:
    """Return the manifest's calibrated fields, and each word's (errors, cases) on validation."""
    course = Course(recipe, VALIDATION)
    scored: dict[str, list[tuple[torch.Tensor, torch.Tensor]]] = {}
    uncovered = []
    for first in range(0, course.size, recipe.batch):
        lesson = Lesson.join(
            [course.lesson(index, index) for index in range(first, min(course.size, first + recipe.batch))]
        )
        with torch.no_grad():
            outcome = Objective(networks, recipe, lesson, np.random.default_rng([recipe.seed, VALIDATION, first]))([])
        for name, found in outcome.scored.items():
            scored.setdefault(name, []).extend(found)
        assert outcome.drill is not None and outcome.ends is not None
        target, overlap = outcome.drill.nearest(outcome.ends, local=False)
        sets = outcome.drill.sets
        missed = sets.where(target & ~outcome.ends).sizes / np.maximum(1, sets.where(target).sizes)
        uncovered.append(missed[overlap >= recipe.right])
    calibration, errors = {}, {}
    for name in (word.name for word in recipe.predicates if word.name in scored):
        energy, label = (torch.cat(column).cpu().numpy().astype(float) for column in zip(*scored[name], strict=True))
        energy, positive = energy[label != 0], label[label != 0] > 0
        calibration[name] = fit(energy, positive)
        errors[name] = (int(((energy <= calibration[name].bias) != positive).sum()), len(energy))
    # An instance may miss as much of an object as nine in ten right masks miss of their part.
    slack = round(float(np.quantile(np.concatenate([[0.0], *uncovered]), 0.9)), 3)
    return {"calibration": calibration, "slack": 0.0 if recipe.framing.kind == "scene" else slack}, errors
