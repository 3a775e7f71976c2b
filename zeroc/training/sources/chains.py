"""The ends of Langevin chains: ZeroC's terms for primitives and relations alike, and graded negatives.

A chain here is a pair of masks on a whole example. It descends the sum of their two energies and of one
relation's, as it will in inference. No term of an energy tells any cell whether it should be on.
"""

import copy
from functools import partial
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.cells import Sets, spans
from zeroc.energy.lattice import LatticeNetworks, LatticeReading, LatticeSupport
from zeroc.energy.sampler import langevin
from zeroc.energy.support import Pairing
from zeroc.training import formulas
from zeroc.training.objective import Objective
from zeroc.training.sources.heights import LEVEL, Heights, related, word_weights

_MOST_STEPS = 8
#: The masks that are scored for each chain: the truth, the sample, a blend, and the start.
_VERSIONS = 4


def _aims(objective: Objective, holds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Give each chain an example, a relation and two slots; also say whether the relation holds of them."""
    batch, rng = objective.batch, objective.rng
    example = np.repeat(np.arange(len(batch.lessons)), objective.recipe.chains)
    any_slots = (rng.random((len(example), 2, batch.slots)) + (batch.word >= 0)[example, None]).argmax(2)
    if not holds.size:
        return example, 0 * example, any_slots, np.zeros(len(example), bool)
    # Each relation is drawn about as often as any other, and the typed ones, which steer most, more often.
    odds = np.array([1 + 3 * bool(word.on) for word in objective.networks.relations]) / (1 + holds.sum((0, 2, 3)))
    race = (holds * odds[:, None, None])[example] / rng.exponential(size=(len(example), *holds.shape[1:]))
    relation, *pair = np.unravel_index(race.reshape(len(example), -1).argmax(1), holds.shape[1:])
    true = holds[example, relation, *pair]
    return example, relation, np.where(true[:, None], np.stack(pair, 1), any_slots), true


def _noise(objective: Objective, sets: Sets) -> np.ndarray:
    """Draw masks of noise: even, sparse, or gathered round one cell."""
    rng, lattice = objective.rng, objective.batch.cells.lattice[sets.cell]
    noise = rng.random(len(sets.cell)) ** rng.choice([1, 2, 4, 4], sets.count)[sets.owner]
    centre = lattice[sets.starts + rng.integers(sets.sizes)][sets.owner]
    seed = (np.abs(lattice - centre).sum(1) + rng.random(len(noise)) < 1.5).astype(float)
    return np.where((rng.random(sets.count) < 0.35)[sets.owner], seed, noise)


class PairChains:
    """Chains from noise, with one mask held at the truth or not, and from the replay buffer.

    The masks of chain n are numbers 2n and 2n + 1 of ``sets``.
    """

    def __init__(self, objective: Objective) -> None:
        batch, rng = objective.batch, objective.rng
        self.objective, self.networks = objective, cast(LatticeNetworks, objective.networks)
        self.related = related(objective)
        example, relation, slots, self.holds = _aims(objective, self.related)
        example, slot = np.repeat(example, 2), slots.ravel()
        cell, owner = spans(batch.bounds[example], np.diff(batch.bounds)[example])
        self.sets = Sets(owner, cell, len(example))
        #: Whether each mask aims at a true part; that part's word, or any; and its cells.
        self.known = batch.word[example, slot] >= 0
        any_word = rng.integers(len(self.networks.primitives), size=len(example))
        self.word = np.where(self.known, batch.word[example, slot], any_word)
        self.true = batch.truth[cell, slot[owner]].astype(float)
        self.held = (rng.integers(4, size=len(relation))[:, None] == np.arange(2)).ravel() & self.known
        self.start = np.where(self.held[owner], self.true, _noise(objective, self.sets))
        self._replay()
        self.words = objective.tensor(self.word)[:, None]
        self.relations = objective.tensor(relation)[:, None]
        self.pairing = Pairing(self.sets, np.arange(self.sets.count).reshape(-1, 2), objective.features)
        #: Whether each chain's relation is in the energy that it descends.
        self.steered = objective.tensor(self.holds & (rng.random(len(relation)) < 0.8))

    def _replay(self) -> None:
        objective, each = self.objective, self.objective.recipe.chains
        for number, (example, word, cells) in enumerate(objective.replayed):
            mask = 2 * (example * each + number % each)
            own = self.sets.owner == mask
            self.start[own] = np.isin(self.sets.cell[own], objective.batch.bounds[example] + cells)
            self.held[mask] = False
            self.known[mask] &= self.word[mask] == word
            self.word[mask] = word

    def _energies(self, networks: LatticeNetworks, support: LatticeSupport, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Return the energy of each mask as its word, and of each pair in its relation."""
        reading = networks.read(support, masks)
        parts = reading.unary.gather(1, self.words)[:, 0]
        if not networks.relations:
            return parts, 0 * parts[::2]
        return parts, reading.relations(self.pairing).gather(1, self.relations)[:, 0]

    def _summed(self, networks: LatticeNetworks, support: LatticeSupport, masks: Tensor) -> Tensor:
        parts, pair = self._energies(networks, support, masks)
        return parts.view(-1, 2).sum(1) + self.steered * pair

    def run(self, generator: torch.Generator) -> tuple[Tensor, Tensor, Tensor]:
        """Return the samples, and their energies under fixed weights: each mask's, and each pair's."""
        objective, rng, recipe = self.objective, self.objective.rng, self.objective.recipe
        cells, features = objective.batch.cells, objective.features
        frozen = copy.deepcopy(self.networks).requires_grad_(False)
        fixed = LatticeSupport(cells, features.detach(), self.sets)
        free = objective.tensor(~self.held[self.sets.owner])
        step_size = recipe.composing.step_size * 2 ** rng.uniform(-1, 1)
        point = langevin(
            partial(self._summed, frozen, fixed),
            objective.tensor(self.start),
            steps=int(rng.integers(1, _MOST_STEPS)),
            step_size=step_size,
            noise=recipe.composing.noise,
            generator=generator,
            free=free,
        )
        live = partial(self._summed, self.networks, LatticeSupport(cells, features, self.sets))
        through = features.requires_grad and bool(recipe.weights.kl or recipe.weights.relation_kl)
        stepped = formulas.last_step(live, point, step_size * free, through)
        return stepped.detach(), *self._energies(frozen, fixed, stepped)

    def versions(self, sample: Tensor) -> tuple[Sets, Tensor]:
        """Return every mask as the truth, the sample, a blend and the start. The second start is empty, for ``em``."""
        objective, rng, sets = self.objective, self.objective.rng, self.sets
        true = objective.tensor(self.true)
        share = np.where(rng.random(sets.count) < 0.3, 0, rng.random(sets.count))
        towards_sample = objective.tensor((rng.random(sets.count) < 0.5)[sets.owner]) > 0
        other = sample.where(towards_sample, objective.tensor(_noise(objective, sets)))
        blend = true.lerp(other, objective.tensor(share[sets.owner]))
        start = objective.tensor(self.start * (sets.owner != 1))
        return sets.take(np.tile(np.arange(sets.count), _VERSIONS)), torch.cat([true, sample, blend, start])


def _paper_terms(energies: Tensor, empty: int, true: Tensor, wrong: Tensor) -> dict[str, Tensor]:
    """Take the (versions * n,) energies of some masks or pairs. A sample that is not ``wrong`` is never pushed up."""
    positive, sample, _, start = energies.view(_VERSIONS, -1)
    means = formulas.mean(positive, true.float()), formulas.mean(sample, wrong.float())
    return {
        "contrast": formulas.contrast(positive, sample, true & wrong),
        "pos_std": formulas.pos_std(positive, true),
        "em": formulas.em(start[empty], *means),
    }


def _of_relations(
    chains: PairChains, reading: LatticeReading, heights: Heights, rounded: Heights, filled: Tensor
) -> dict[str, Tensor]:
    objective, networks, many = chains.objective, chains.networks, reading.state.support.sets
    pairing = Pairing(many, np.arange(many.count).reshape(-1, 2), objective.features)
    both_ways, crisp = networks.energy.relation(reading.state, pairing)
    table, aimed = networks.in_order(both_ways), chains.relations.repeat(_VERSIONS, 1)
    typed = objective.tensor(np.array([bool(word.on) for word in networks.relations]))
    true = (objective.tensor(chains.holds) > 0) & (typed[chains.relations[:, 0]] > 0)
    wrong = rounded.of_pairs(chains.related).gather(1, chains.relations)[:, 0] > LEVEL
    terms = _paper_terms(table.gather(1, aimed)[:, 0], 0, true, wrong)
    # A relation between any parts may well hold of crisp masks that are no primitive.
    weight = (typed + 0.3 * (1 - typed) * (1 - crisp.detach()) ** 2) * filled[1::2]
    weight = weight * (1 + 3 * F.one_hot(aimed[:, 0], len(typed)))
    return terms | {"graded": formulas.graded(table, heights.of_pairs(chains.related), weight)}


def chain_terms(objective: Objective) -> dict[str, Tensor]:
    """Run chains in the recipe's share of the steps."""
    generator, share = objective.generator(), objective.recipe.sampled
    if share < 1 and objective.rng.random() >= share:
        return {}
    chains = PairChains(objective)
    sample, kl, relation_kl = chains.run(generator)
    on = sample > 0.5
    objective.ended(chains.word[::2], chains.sets.where(on.cpu().numpy()).unpack()[::2])

    many, masks = chains.versions(sample)
    reading = chains.networks.read(LatticeSupport(objective.batch.cells, objective.features, many), masks)
    heights = Heights(objective, many, masks)
    rounded = Heights(objective, chains.sets, on.float())
    filled = objective.tensor(np.arange(many.count) != many.count - chains.sets.count + 1)[:, None]
    true = objective.tensor(chains.known) > 0
    wrong = rounded.of_masks().gather(1, chains.words)[:, 0] > LEVEL
    terms = _paper_terms(reading.unary.gather(1, chains.words.repeat(_VERSIONS, 1))[:, 0], 1, true, wrong)
    terms["kl"] = kl.mean()
    terms["graded"] = formulas.graded(reading.unary, heights.of_masks(), filled * word_weights(objective))
    if chains.networks.relations:
        twins = _of_relations(chains, reading, heights, rounded, filled)
        twins["kl"] = formulas.mean(relation_kl, chains.steered)
        terms |= {f"relation_{name}": term for name, term in twins.items()}
    return terms
