"""The terms that label cells. They train the feed-forward guesses: the seed map and the completion network."""

from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from zeroc.energy.completion import Completion, Windows, disagreement
from zeroc.energy.lattice import LatticeNetworks
from zeroc.training.masks import ObjectMasks, anchors
from zeroc.training.objective import Objective


class Completed(NamedTuple):
    """The completion network's last guesses."""

    windows: ObjectMasks
    on: np.ndarray


def seed_term(objective: Objective, features: Tensor) -> Tensor:
    """Return the cross-entropy of the map of where instances lie."""
    batch, words = objective.batch, range(len(objective.networks.primitives))
    covered = np.stack([(batch.truth & (batch.word == word)[batch.example]).any(1) for word in words], 1)
    return disagreement(objective.tensor(covered), objective.networks.seeds(features)).mean()


def _completion(objective: Objective, network: Completion) -> tuple[Tensor, Completed]:
    """Complete seeds and spoiled parts, and then those guesses; each should become the nearest true instance."""
    batch = objective.batch
    rng = objective.rng
    passes = min(2, objective.recipe.sampling.passes)
    given = ObjectMasks.at(batch, *anchors(batch, rng, 4, len(objective.networks.primitives)))
    windows = Windows.bind(batch.cells, objective.features, given.sets, given.word)
    from_seed = (rng.random(given.sets.count) < 0.7) | (passes == 1)
    on = np.where(from_seed[given.sets.owner], given.seeds(rng), given.corruptions(rng))
    losses = []
    for _ in range(passes):
        logits = network.complete(windows, objective.tensor(on))[0]
        wanted = objective.tensor(given.nearest(on)[0])
        loss = windows.sum(disagreement(wanted, logits)) / (1 + windows.sum(wanted)).sqrt()
        losses.append(loss.mean())
        on = (logits > 0).cpu().numpy()
    return torch.stack(losses).mean(), Completed(given, on)


def proposer_terms(objective: Objective) -> tuple[dict[str, Tensor], Completed | None]:
    """A seed map alone never reaches the encoder. A completion network trains the encoder that it shares."""
    networks = cast(LatticeNetworks, objective.networks)
    if networks.proposer:
        seed = seed_term(objective, objective.features)
        completion, completed = _completion(objective, networks.proposer)
        return {"seed": seed, "completion": completion}, completed
    if networks.seeding:
        return {"seed": seed_term(objective, objective.features.detach())}, None
    return {}, None
