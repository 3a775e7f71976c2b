"""Crisp masks: true instances, instances that were spoiled, and the completion network's guesses."""

from typing import cast

import numpy as np
from torch import Tensor

from zeroc.energy.lattice import LatticeNetworks, LatticeSupport
from zeroc.training import formulas
from zeroc.training.masks import ObjectMasks, anchors
from zeroc.training.objective import Objective
from zeroc.training.sources.heights import LEVEL, Heights, word_weights
from zeroc.training.sources.proposer import Completed, proposer_terms

#: The margin term wants true masks below the first of these heights, and all others above the second.
_MARGINS = (0.05, 0.6)


def _drawn(objective: Objective, completed: Completed | None) -> tuple[ObjectMasks, np.ndarray]:
    """Draw nonempty masks on the objects of a batch."""
    batch, rng, recipe = objective.batch, objective.rng, objective.recipe
    primitives = objective.networks.primitives
    given = ObjectMasks.at(batch, *anchors(batch, rng, 3 * recipe.chains, len(primitives)))
    spoiled = rng.random(given.sets.count) < 0.7
    on = np.where(spoiled[given.sets.owner], given.corruptions(rng), given.instances(rng))
    if any(word.name in recipe.data.outlines for word in primitives):
        framed = (rng.random(given.sets.count) < 0.1) | (given.sets.where(on).sizes == 0)
        on = np.where(framed[given.sets.owner], given.frames(rng), on)
    if completed:
        more = completed.windows
        given = ObjectMasks.at(batch, np.append(given.anchor, more.anchor), np.append(given.word, more.word))
        on = np.append(on, completed.on)
    empty = given.sets.where(on).sizes == 0
    return given, on | (empty[given.sets.owner] & given.seeds(rng))


def spoiled_terms(objective: Objective) -> dict[str, Tensor]:
    """Also return the proposer's own terms, since the energy must learn to judge what it guesses."""
    networks = cast(LatticeNetworks, objective.networks)
    terms, completed = proposer_terms(objective)
    given, on = _drawn(objective, completed)
    sets, count = given.sets.where(on), len(networks.primitives)
    masks = objective.features.new_ones(len(sets.cell))
    energy = networks.read(LatticeSupport(objective.batch.cells, objective.features, sets), masks).unary

    height = Heights(objective, sets, masks).of_masks()
    unplaced = (height[:, :count].amin(1) > LEVEL).cpu().numpy()
    for column, word in enumerate(networks.primitives):
        outline = objective.recipe.data.outlines.get(word.name)
        height[:, column] *= objective.tensor(~given.accidental(on, [outline] * count, unplaced))
    true = height < LEVEL
    labels = 2.0 * true - 1
    labels[:, count:] *= true[:, :count].any(1, keepdim=True)  # An attribute is said only of a true part.
    objective.note((word.name for word in (*networks.primitives, *networks.attributes)), energy, labels)

    positive = formulas.mean(energy[:, :count], true[:, :count].float())
    return terms | {
        "neg": formulas.contrast(positive, energy[:, :count], ~true[:, :count]),
        "graded": formulas.graded(energy, height, (1 + true) * word_weights(objective)),
        "margin": formulas.margin(energy, true, *_MARGINS).mean(),
    }
