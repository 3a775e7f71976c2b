"""The terms that label cells. They train the feed-forward guesses: the seed map and the completion network."""

import numpy as np
from torch import Tensor

from zeroc.energy.completion import Windows, disagreement
from zeroc.energy.lattice import SmoothNetworks
from zeroc.energy.layers import tensor
from zeroc.training.batches import Batch
from zeroc.training.chains import Chains, anchors
from zeroc.training.recipe import Recipe


def proposer_terms(
    networks: SmoothNetworks, recipe: Recipe, batch: Batch, features: Tensor, rng: np.random.Generator
) -> tuple[dict[str, Tensor], tuple[Chains, np.ndarray] | None]:
    """Return the terms, and the completion network's last guesses, which the energy must learn to judge.

    A seed map alone never reaches the encoder. A completion network trains the encoder that it shares.
    """
    if not (networks.proposer or networks.seeding):
        return {}, None
    count = len(networks.primitives)
    covered = np.stack([(batch.truth & (batch.word == n)[batch.example]).any(1) for n in range(count)], 1)
    seeds = networks.seeds(features if networks.proposer else features.detach())
    terms = {"seed": disagreement(tensor(covered, features), seeds).mean()}
    if not networks.proposer:
        return terms, None
    chains = Chains.at(batch, *anchors(batch, rng, 4, count))
    windows, passes = Windows.bind(batch.cells, features, chains.sets, chains.word), min(2, recipe.sampling.passes)
    from_seed = (rng.random(chains.sets.count) < 0.7) | (passes == 1)
    on, losses = np.where(from_seed[chains.sets.owner], chains.seeds(rng), chains.corruptions(rng)), []
    for _ in range(passes):
        logits = networks.proposer.complete(windows, tensor(on, features))[0]
        wanted = tensor(chains.nearest(on, local=False)[0], features)
        losses.append((windows.sum(disagreement(wanted, logits)) / (1 + windows.sum(wanted)).sqrt()).mean())
        on = (logits > 0).cpu().numpy()
    return terms | {"completion": sum(losses[1:], losses[0]) / passes}, (chains, on)
