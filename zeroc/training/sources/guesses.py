"""A family's guesses, and pairs of the right ones. Each has a label, so its energy is contrasted as a logit."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.cells import NO_PAIRS
from zeroc.core.predicate import Predicate
from zeroc.energy.curves.primitives import TEMPERATURE
from zeroc.training import formulas
from zeroc.training.formulas import TRUE_LEVEL
from zeroc.training.lessons import GradedGuesses
from zeroc.training.objective import Objective

#: How much higher than an instance a mask lies that shares nothing with one.
RISE = 6.0
#: The guesses of each example in one step: those that are nearly right, any, and those that fool the energy most.
_NEAR, _ANY, _HARD = 7, 3, 7
#: The chance that a step scores every guess first, to find those that fool it.
_MINING = 0.35
#: Calibration counts a label whose logit is further than this from 0.
_PLAIN = 2


def guesses_of(objective: Objective) -> list[GradedGuesses]:
    """Return the guesses of each example."""
    return [lesson.guesses for lesson in objective.batch.lessons if lesson.guesses]


def _contrast(energy: Tensor, logits: Tensor) -> Tensor:
    return formulas.cross_entropy(-energy / TEMPERATURE, logits)


def _note(objective: Objective, words: Sequence[Predicate], energy: Tensor, logits: Tensor) -> None:
    objective.note((word.name for word in words), energy, logits.nan_to_num().sign() * (logits.abs() > _PLAIN))


def _scored(objective: Objective, chosen: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
    """Return the (guesses, primitives) energies and logits of some guesses of each example."""
    both = list(zip(guesses_of(objective), chosen, strict=True))
    sets = objective.batch.sets([each.masks[own] for each, own in both])
    energy = objective.networks.as_primitives(objective.batch.cells, objective.features, sets)
    logits = np.concatenate([each.logits[own] for each, own in both])
    return energy(objective.features.new_ones(len(sets.cell))), objective.tensor(logits)


def _chosen(objective: Objective) -> list[np.ndarray]:
    """Choose the guesses that a step trains on."""
    rng, easy = objective.rng, _NEAR + _ANY
    best = [each.logits.max(1) for each in guesses_of(objective)]
    nearest = [np.argsort(-own.clip(-6, 1) - 2 * rng.gumbel(size=len(own))) for own in best]
    orders = [np.concatenate([own[:_NEAR], rng.permutation(own[_NEAR:])]) for own in nearest]
    rest = [order[easy:] for order in orders]
    if rng.random() < _MINING and any(map(len, rest)):
        with torch.no_grad():
            loss = _contrast(*_scored(objective, rest)).sum(1).cpu().numpy()
        losses = np.split(loss, np.cumsum([len(own) for own in rest])[:-1])
        rest = [own[np.argsort(-each)] for own, each in zip(rest, losses, strict=True)]
    return [np.append(order[:easy], more[:_HARD]) for order, more in zip(orders, rest, strict=True)]


def guess_terms(objective: Objective) -> dict[str, Tensor]:
    """Contrast some guesses of each example, or in calibration all of them."""
    every = [np.arange(len(each.masks)) for each in guesses_of(objective)]
    if not any(map(len, every)):
        return {}
    energy, logits = _scored(objective, _chosen(objective) if torch.is_grad_enabled() else every)
    _note(objective, objective.networks.primitives, energy, logits)
    # The penalty keeps what is plainly false within reach of the graded masks.
    too_high = (energy - TRUE_LEVEL - RISE).relu().square().mean()
    return {"contrast": _contrast(energy, logits).sum(1).mean() + 0.02 * too_high}


def _right_guesses(guesses: GradedGuesses, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return some true parts, and a right guess at each. One comes twice: two readings of a stroke are no pair."""
    parts = np.unique(guesses.part[guesses.part >= 0])
    parts = np.append(parts, rng.choice(parts, min(1, len(parts))))
    return parts, guesses.masks[[rng.choice(np.flatnonzero(guesses.part == part)) for part in parts.tolist()]]


def _labelled(objective: Objective, words: Sequence[Predicate], energy: Tensor, rows: Sequence[np.ndarray]) -> Tensor:
    """Contrast the (rows, words) energies of some words. ``rows`` holds each example's (n, arity) parts."""
    lessons = list(zip(objective.batch.lessons, rows, strict=True))
    columns = [np.concatenate([lesson.tables[word.name][*own.T] for lesson, own in lessons]) for word in words]
    logits = objective.tensor(np.reshape(columns, (len(words), len(energy))).T.astype(np.float32))
    _note(objective, words, energy, logits)
    # The small regression keeps a slope where a word is plainly false.
    far = F.smooth_l1_loss(energy, -TEMPERATURE * logits.nan_to_num(), reduction="none") * ~logits.isnan()
    return (_contrast(energy, logits) + 0.02 * far).sum() / max(1, len(energy))


def guessed_pair_terms(objective: Objective) -> dict[str, Tensor]:
    """Contrast the attributes of right guesses, and the relations between them."""
    networks, batch, rng = objective.networks, objective.batch, objective.rng
    if not (networks.relations or networks.attributes):
        return {}
    masks, singles, couples, pairs, count = [], [], [], [NO_PAIRS], 0
    for guesses in guesses_of(objective):
        parts, own = _right_guesses(guesses, rng)
        forward = np.stack(np.triu_indices(len(parts), 1), 1)
        both_ways = np.concatenate([forward, forward[:, ::-1]])
        masks.append(own)
        singles.append(parts[:, None])
        couples.append(parts[both_ways])
        pairs.append(count + both_ways)
        count += len(parts)
    if not count:
        return {}
    sets = batch.sets(masks)
    energy = networks.energies(batch.cells, objective.features, sets, np.full(count, -1), np.concatenate(pairs), True)
    faded = rng.random(count)[sets.owner] < (0.1 if torch.is_grad_enabled() else 0)
    found = energy(objective.tensor(1 - faded * rng.random(len(faded)) * rng.uniform(0, 0.06)))
    of_attributes = _labelled(objective, networks.attributes, found.attributes, singles)
    return {"relation_contrast": of_attributes + _labelled(objective, networks.relations, found.relations, couples)}
