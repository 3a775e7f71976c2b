"""The terms that train rounded heads: improved contrastive divergence, ZeroC's three terms, and the step term."""

from collections.abc import Callable
from typing import cast

import numpy as np
import torch
from torch import Tensor

from zeroc.core.media import GRIDS
from zeroc.energy.completion import Windows, disagreement
from zeroc.energy.layers import tensor
from zeroc.energy.sampler import langevin
from zeroc.energy.summaries import Operands
from zeroc.legacy.heads import Contacts, firm
from zeroc.legacy.networks import RoundedNetworks
from zeroc.legacy.primitives import SLOPE
from zeroc.training import pairs
from zeroc.training.masks import ObjectMasks, anchors
from zeroc.training.objective import Objective
from zeroc.training.sources.proposer import seed_term


def contrast(energy: Tensor, label: Tensor) -> Tensor:
    """Return mean(E+ + E+^2) + mean(E-^2 - E-), for labels 1 and -1; 0 is left out.

    It is least at E+ = -1/2 and E- = 1/2. The constant 1/4 makes that least value zero.
    With a column for each word, the words' losses are averaged.
    """
    loss = (energy + label / 2) ** 2
    sides = [(loss * side).sum(0) / side.sum(0).clamp(min=1) for side in (label > 0, label < 0)]
    return (sides[0] + sides[1]).mean() if energy.numel() else energy.sum()


def pos_std(energy: Tensor, label: Tensor) -> Tensor:
    """Return the standard deviation of the positives' energies."""
    positive = energy[label > 0]
    return (positive.var() + 1e-6).sqrt() if len(positive) > 1 else 0 * positive.sum()


def rounded_terms(objective: Objective) -> dict[str, Tensor]:
    """The one source of masks for rounded heads."""
    source = _RoundedSource(objective)
    terms = source.of_primitives()
    return terms | source.of_relations() if source.networks.relations or source.networks.attributes else terms


class _RoundedSource:
    def __init__(self, objective: Objective) -> None:
        self.objective, self.networks = objective, cast(RoundedNetworks, objective.networks)
        self.recipe, self.batch, self.rng = objective.recipe, objective.batch, objective.rng
        self.words = [predicate.name for predicate in self.networks.primitives]
        self.generator, self.features = objective.generator(), objective.features

    def _judge(self, chains: ObjectMasks, windows: Windows, masks: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the masks' energies, labels and completions, and the step term on them."""
        energy, logits = self.networks.primitive(windows, masks)
        on = (masks > 0.5).cpu().numpy()
        target, overlap = chains.nearest(on)
        if self.recipe.sampling.local and self.recipe.framing.medium == GRIDS:
            target &= chains.beside(on & target).any(1)  # A step is asked only for the cells that border the mask.
        # A mask that is itself a true instance is never pushed up, and the empty mask is left to em.
        right = overlap >= self.recipe.right
        right |= chains.accidental(on, [self.recipe.data.outlines.get(word) for word in self.words], ~right)
        filled = chains.sets.where(on).sizes > 0
        label = tensor(np.where(right, 1.0, -1.0 * (filled & (overlap < self.recipe.wrong))), energy)
        for word, name in enumerate(self.words):
            own = windows.word == word
            self.objective.scored.setdefault(name, []).append((energy.detach()[own], label[own]))
        # The gradient is -SLOPE * logits, so this asks that one step lead to the target.
        wanted = tensor(target, logits)
        step = windows.sum(disagreement(wanted, logits)) / (1 + windows.sum(wanted)).sqrt()
        return energy, label, logits, step.mean()

    def _starts(self) -> tuple[ObjectMasks, np.ndarray]:
        """Start chains from seeds, from corrupted parts, and from the replay buffer."""
        each = self.recipe.chains
        anchor, word = anchors(self.batch, self.rng, each, len(self.words))
        resumed = {}
        for number, (example, own, cells) in enumerate(self.objective.replayed):
            chain = example * each + number % each
            resumed[chain] = self.batch.bounds[example] + cells
            anchor[chain], word[chain] = resumed[chain][0], own
        chains = ObjectMasks.at(self.batch, anchor, word)
        fresh = self.rng.random(len(anchor)) < 0.7
        start = np.where(fresh[chains.sets.owner], chains.seeds(self.rng), chains.corruptions(self.rng))
        for chain, cells in resumed.items():
            own_entries = chains.sets.owner == chain
            start[own_entries] = np.isin(chains.sets.cell[own_entries], cells)
        return chains, start

    def of_primitives(self) -> dict[str, Tensor]:
        """Return the terms on the ends of chains, and on given masks."""
        sampling, batch, rng = self.recipe.sampling, self.batch, self.rng
        chains, start = self._starts()
        windows = Windows.bind(batch.cells, self.features, chains.sets, chains.word)

        def frozen(masks: Tensor) -> Tensor:
            with torch.no_grad():
                logits = self.networks.primitive(windows, masks)[1]
            return SLOPE * disagreement(masks, logits)

        point = langevin(
            frozen,
            tensor(start, self.features),
            steps=int(rng.choice([0, 0, 0, 1, 2, sampling.steps - 1])),
            step_size=sampling.step_size,
            noise=sampling.noise,
            generator=self.generator,
            anneal=False,
        )
        *_, logits, first_step = self._judge(chains, windows, point)
        sample = (point + sampling.step_size * SLOPE * logits).clamp(0, 1)
        e_sample, sample_label, logits, second_step = self._judge(chains, windows, (sample > 0.5).float())

        # Given masks: true instances (some with the word swapped), corruptions, and one empty mask.
        given = ObjectMasks.at(batch, *anchors(batch, rng, max(2, self.recipe.chains * 3 // 4), len(self.words)))
        spoiled = rng.random(given.sets.count) < 0.6
        masks = np.where(spoiled[given.sets.owner], given.corruptions(rng), given.instances(rng)) & (
            given.sets.owner > 0
        )
        bound = Windows.bind(batch.cells, self.features, given.sets, given.word)
        e_given, given_label, _, third_step = self._judge(given, bound, tensor(masks, self.features))

        energy = torch.cat([e_sample, e_given])
        label = torch.cat([sample_label, given_label.clamp(min=0)])
        midpoint = sum(energy[side].sum() / side.sum().clamp(min=1) for side in (label > 0, label < 0)) / 2
        self._note_ends(chains, (sample > 0.5).cpu().numpy())
        return {
            "contrast": contrast(energy, label),
            # The sample's energy with the weights held fixed, differentiated through the last step.
            "kl": SLOPE * windows.sum(disagreement(sample, logits.detach())).mean(),
            "pos_std": pos_std(energy, label),
            "em": (e_given[0] - torch.as_tensor(midpoint).detach()).abs(),
            "neg": contrast(e_given, given_label.clamp(max=0)),
            "step": (first_step + second_step + third_step) / 3,
            "seed": seed_term(self.objective, self.features),
        }

    def _note_ends(self, chains: ObjectMasks, on: np.ndarray) -> None:
        self.objective.ended(chains.word, chains.sets.where(on).unpack())
        if not torch.is_grad_enabled():  # Only calibration asks.
            target, overlap = chains.nearest(on)
            missed = chains.sets.where(target & ~on).sizes / np.maximum(1, chains.sets.where(target).sizes)
            self.objective.missed += missed[overlap >= self.recipe.right].tolist()

    def _relation_energy(self, paired: pairs.Pairs, features: Tensor) -> tuple[Operands, Callable[[Tensor], Tensor]]:
        operands = Operands.bind(paired.cells, paired.sets, features)
        contacts = Contacts.bind(paired.cells, features, paired.sets, paired.pairs)
        first, second = tensor(paired.pairs, features).unbind(1)

        def energy(masks: Tensor) -> Tensor:
            weight = firm(masks)
            summary = operands.summarise(weight)
            return self.networks.relation(summary[first], summary[second], contacts.pool(weight))

        return operands, energy

    def of_relations(self) -> dict[str, Tensor]:
        """Return the terms on pairs of true parts, and on loose boxes."""
        networks, recipe = self.networks, self.recipe
        features = networks.contact_features(self.features)
        # Only a primitive that some word names can have a joint to stop short of.
        named = {kind for word in recipe.labelled.values() for kind in word.on}
        kinds = [word if word in named else "" for word in self.words]
        sources = [(pairs.true_pairs(self.batch, kinds, self.rng, frayed=recipe.right < 1), features)]
        if recipe.loose:
            loose = pairs.loose_pairs(
                *recipe.data.loose_pairs(self.rng, recipe.loose), as_parts=not networks.contact_size
            )
            sources.append((loose, features.new_zeros(len(loose.cells), features.shape[1])))
        related, attributed = [], []
        for paired, seen in sources:
            operands, energy = self._relation_energy(paired, seen)
            masks = torch.ones_like(operands.pitch)
            related.append((energy(masks), tensor(paired.labels(networks.relations, 2, recipe.data), seen)))
            attributed.append(
                (
                    networks.attribute(operands.summarise(masks)),
                    tensor(paired.labels(networks.attributes, 1, recipe.data), seen),
                )
            )
        words = [*networks.relations, *networks.attributes]
        (e_pair, pair_label), (e_part, part_label) = (
            map(torch.cat, zip(*found, strict=True)) for found in (related, attributed)
        )
        for word, *column in zip(
            words, [*e_pair.detach().T, *e_part.detach().T], [*pair_label.T, *part_label.T], strict=True
        ):
            self.objective.scored.setdefault(word.name, []).append((column[0], column[1]))
        return {
            "relation_contrast": contrast(e_pair, pair_label) + contrast(e_part, part_label),
            "relation_pos_std": pos_std(e_pair, pair_label),
            "relation_neg": self._sampled_negatives(sources[0][0], features),
        }

    def _sampled_negatives(self, paired: pairs.Pairs, features: Tensor) -> Tensor:
        """Push up false pairs after a chain has tried to make them pass, as ``joint`` will.

        The chain may only weaken cells slightly, so that the pair is surely still the false one.
        """
        if not self.recipe.weights.relation_neg or not len(paired.pairs) or not self.networks.relations:
            return features.new_zeros(())
        chosen = paired.pairs[self.rng.integers(len(paired.pairs), size=self.recipe.batch)].ravel()
        few = pairs.Pairs(
            paired.cells,
            paired.sets.take(chosen),
            np.arange(len(chosen)).reshape(-1, 2),
            paired.seen[chosen],
            paired.meant[chosen],
            paired.kind[chosen],
        )
        false = tensor(few.labels(self.networks.relations, 2, self.recipe.data), features).clamp(max=0)
        operands, energy = self._relation_energy(few, features.detach())
        sample = langevin(
            lambda masks: -false * energy(masks),
            torch.full_like(operands.pitch, 0.699),
            steps=1,
            step_size=0.01,
            noise=0.0,
            generator=self.generator,
            bounds=(0.68, 1.0),
        )
        return 0.1 * contrast(energy(sample), false)
