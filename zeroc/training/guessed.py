"""The objective for the energies of a guessing domain.

Crisp masks are contrasted as logits: the proposer's guesses, and pairs of the right ones. Soft masks, and the ends
of Langevin chains, are graded negatives: they lie above an instance in proportion to one less their IoU with it.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.cells import Cells, Sets
from zeroc.energy.curves.primitives import TEMPERATURE
from zeroc.energy.layers import tensor
from zeroc.energy.networks import Networks
from zeroc.energy.sampler import langevin
from zeroc.legacy.objective import Outcome
from zeroc.propose.chains import NO_PAIRS
from zeroc.training.recipe import Recipe
from zeroc.training.traced import Traced

#: The energy of an instance, and how much higher a mask lies that shares nothing with one.
_TRUE, _RISE = -1.5, 6.0
#: The guesses of each example in one step: those that are nearly right, those that score best, and any.
_NEAR, _HARD, _ANY = 7, 7, 3
#: The chance that a step scores every guess first, to find those that fool it.
_MINING = 0.35


def _contrast(energy: Tensor, logits: Tensor) -> Tensor:
    """Return the cross-entropy of each energy, as a logit, above its least. NaN is no label."""
    wanted = logits.nan_to_num()
    both = F.binary_cross_entropy_with_logits(
        torch.stack([-energy / TEMPERATURE, wanted]), wanted.sigmoid().expand(2, *wanted.shape), reduction="none"
    )
    return (both[0] - both[1]) * ~logits.isnan()


class GuessObjective:
    """Computes every term for a batch. ``recipe.weights`` has a weight for each."""

    def __init__(self, networks: Networks, recipe: Recipe, batch: Sequence[Traced], rng: np.random.Generator) -> None:
        self.networks, self.recipe, self.rng = networks, recipe, rng
        self.batch = [each for each in batch if len(each.cells)]
        self.cells = Cells.join([each.cells for each in self.batch] or [batch[0].cells])
        self.firsts = np.cumsum([0, *(len(each.cells) for each in self.batch)])
        self.features, self.outcome = networks.encode(self.cells), Outcome()

    def __call__(self) -> Outcome:
        self.outcome.terms["contrast"] = 0 * next(self.networks.apart()[0].parameters()).sum()
        if any(len(each.guesses) for each in self.batch):
            self._guesses()
            self._graded()
        if self.networks.relations or self.networks.attributes:
            self._relations()
        return self.outcome

    def _sets(self, masks: Sequence[np.ndarray]) -> Sets:
        """Pack the (n, cells) masks of each example."""
        found = [np.nonzero(each) for each in masks]
        counts = np.cumsum([0, *map(len, masks)])
        owner = np.concatenate([own + count for (own, _), count in zip(found, counts, strict=False)])
        cell = np.concatenate([cell + first for (_, cell), first in zip(found, self.firsts, strict=False)])
        return Sets(owner, cell, int(counts[-1]))

    def _crisp(self, chosen: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
        """Return the (guesses, primitives) energies and logits of some guesses of each example."""
        sets = self._sets([each.guesses[own] for each, own in zip(self.batch, chosen, strict=True)])
        energy = self.networks.as_primitives(self.cells, self.features, sets)(self.features.new_ones(len(sets.cell)))
        logits = np.concatenate([each.logits[own] for each, own in zip(self.batch, chosen, strict=True)])
        return energy, tensor(logits, self.features)

    def _note(self, names: Sequence[str], energy: Tensor, logits: Tensor) -> None:
        """Record what calibration counts: the masks whose label is plain."""
        label = logits.nan_to_num().sign() * (logits.abs() > 2)
        for name, *columns in zip(names, energy.detach().T, label.T, strict=True):
            self.outcome.scored.setdefault(name, []).append((columns[0], columns[1]))

    def _guesses(self) -> None:
        rng, chosen = self.rng, [np.arange(len(each.guesses)) for each in self.batch]
        if torch.is_grad_enabled():
            best = [each.logits.max(1) for each in self.batch]
            near = [np.argsort(-own.clip(-6, 1) - 2 * rng.gumbel(size=len(own))) for own in best]
            rest = [np.concatenate([own[:_NEAR], rng.permutation(own[_NEAR:])]) for own in near]
            chosen = [own[: _NEAR + _HARD + _ANY] for own in rest]
            if rng.random() < _MINING and any(len(own) > _NEAR + _ANY for own in rest):
                with torch.no_grad():
                    loss = _contrast(*self._crisp([own[_NEAR + _ANY :] for own in rest])).sum(1).cpu().numpy()
                losses = np.split(loss, np.cumsum([len(own[_NEAR + _ANY :]) for own in rest])[:-1])
                hard = (own[_NEAR + _ANY :][np.argsort(-each)[:_HARD]] for own, each in zip(rest, losses, strict=True))
                chosen = [np.append(own[: _NEAR + _ANY], more) for own, more in zip(rest, hard, strict=True)]
        energy, logits = self._crisp(chosen)
        self._note([word.name for word in self.networks.primitives], energy, logits)
        # The penalty keeps what is plainly false within reach of the graded masks.
        self.outcome.terms["contrast"] = (
            _contrast(energy, logits).sum(1).mean() + 0.02 * (energy - _TRUE - _RISE).relu().square().mean()
        )

    def _soft_mask(self, each: Traced) -> np.ndarray:
        """Blend a true part or a guess with another, or with noise; or start from noise, as a chain does."""
        rng, count = self.rng, len(each.cells)
        known = np.concatenate([each.truth, each.guesses, np.zeros((1, count), bool)])
        own = each.truth[rng.integers(len(each.truth))] if len(each.truth) else known[-1]
        noise = rng.random(count) ** rng.choice([1, 4, 4])
        other = known[rng.integers(len(known))] if rng.random() < 0.6 else noise
        share = rng.uniform(0.03, 1) ** 1.3 * (rng.random(count) * 2 if rng.random() < 0.4 else 1)
        if rng.random() < 0.3:
            near = np.linalg.norm(each.cells.position - each.cells.position[rng.integers(count)], axis=1)
            share = share * (near < each.cells.pitch * rng.uniform(1, 14))
        mask = own + np.clip(share, 0, 1) * (other - own.astype(float))
        return (mask + rng.normal(0, rng.choice([0, 0.02, 0.1]), count)).clip(0, 1)

    def _graded(self) -> None:
        rng, options, count = self.rng, self.recipe.composing, len(self.networks.primitives)
        whole = self._sets([np.full((self.recipe.chains, len(each.cells)), True) for each in self.batch])
        bound = self.networks.as_primitives(self.cells, self.features, whole)
        soft = [self._soft_mask(each) for each in self.batch for _ in range(self.recipe.chains)]
        masks = tensor(np.concatenate(soft), self.features)
        if rng.random() < self.recipe.sampled:
            word = tensor(rng.integers(count, size=whole.count), masks)[:, None]
            fixed = self.networks.as_primitives(self.cells, self.features.detach(), whole)
            generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
            masks = langevin(
                lambda state: fixed(state).gather(1, word)[:, 0],
                masks,
                steps=int(rng.integers(2, 9)),
                step_size=options.step_size,
                noise=options.noise / 2,
                generator=generator,
            )
        ends, overlap, usable = np.split(masks.cpu().numpy(), whole.starts[1:]), np.zeros((whole.count, count)), []
        for number, mask in enumerate(ends):
            each = self.batch[number // self.recipe.chains]
            right = np.flatnonzero(each.part >= 0)
            instances, words = (
                np.concatenate([each.truth, each.guesses[right]]),
                np.append(each.word, each.word[each.part[right]]),
            )
            shared = instances @ mask
            overlaps = shared / (instances.sum(1) + mask.sum() - shared + 1e-6)
            overlap[number] = [overlaps[words == word].max(initial=0) for word in range(count)]
            usable.append(each.unknown @ mask < 0.5 * mask.sum() + 0.1)
        energy = bound(masks)
        wanted = tensor(_TRUE + _RISE * (1 - overlap) ** 0.8, energy)
        loss = F.smooth_l1_loss(energy, wanted, reduction="none", beta=0.5) * tensor(np.array(usable), energy)[:, None]
        self.outcome.terms["graded"] = (loss * tensor(0.15 + overlap, energy)).sum(1).mean()

    def _relations(self) -> None:
        """Score two right guesses of each true part. Two readings of one stroke are related by no word of strokes."""
        networks, rng, masks, pairs, one, two, count = self.networks, self.rng, [], [NO_PAIRS], [], [], 0
        words = [word for word in self.recipe.predicates if not word.proposes]
        orders = [
            [own.index(word) for word in listed]
            for arity, listed in enumerate((networks.attributes, networks.relations), 1)
            for own in [[w for w in words if w.arity == arity]]
        ]
        for each in self.batch:
            parts = np.unique(each.part[each.part >= 0])
            parts = np.append(parts, rng.choice(parts, min(1, len(parts))))
            masks.append(each.guesses[[rng.choice(np.flatnonzero(each.part == part)) for part in parts.tolist()]])
            first, second = np.triu_indices(len(parts), 1)
            logits = each.relations[parts[first], parts[second]][:, orders[1]]
            back = each.relations[parts[second], parts[first]][:, orders[1]]
            pairs += [count + np.stack([first, second], 1), count + np.stack([second, first], 1)]
            two += [logits, back]
            one.append(each.attributes[parts][:, orders[0]])
            count += len(parts)
        if not count:
            return
        sets = self._sets(masks)
        bound = networks.energies(self.cells, self.features, sets, np.full(count, -1), np.concatenate(pairs), True)
        faded = rng.random(count)[sets.owner] < (0.1 if torch.is_grad_enabled() else 0)
        found = bound(tensor(1 - faded * rng.random(len(faded)) * rng.uniform(0, 0.06), self.features))
        terms = []
        for listed, energy, logits in (
            (networks.attributes, found.attributes, one),
            (networks.relations, found.relations, two),
        ):
            wanted = tensor(np.concatenate(logits), energy)
            self._note([word.name for word in listed], energy, wanted)
            # The small regression keeps a slope where a word is plainly false.
            far = F.smooth_l1_loss(energy, -TEMPERATURE * wanted.nan_to_num(), reduction="none") * ~wanted.isnan()
            terms.append((_contrast(energy, wanted) + 0.02 * far).sum() / max(1, len(energy)))
        self.outcome.terms["relation_contrast"] = terms[0] + terms[1]
