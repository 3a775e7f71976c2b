"""The objective of smooth energies: ZeroC's terms for primitives and relations alike, and graded negatives.

A chain here is a pair of masks on a whole example. It descends the sum of their two energies and of one
relation's, as it will in inference. No term of an energy tells any cell whether it should be on.
"""

import copy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.cells import Sets, spans
from zeroc.core.predicate import Predicate
from zeroc.energy.lattice import TRUE_LEVEL, MaskReading, Pairing, SmoothNetworks, Support
from zeroc.energy.layers import tensor, total
from zeroc.energy.sampler import langevin
from zeroc.legacy.objective import Outcome
from zeroc.training import pairs
from zeroc.training.batches import Batch
from zeroc.training.chains import Chains, anchors
from zeroc.training.proposing import proposer_terms
from zeroc.training.recipe import Recipe

#: How far above a true instance a mask lies when it shares nothing with one, for a part and for a pair.
_DEPTH, _PAIR_DEPTH = 3.0, 6.0
#: What surplus cells and missing cells add to that, so that one wrong cell counts on an instance of any size.
_SURPLUS, _MISSING = 1.5, 1.0
_SQUARES, _MOST_STEPS = 0.1, 8
#: The margin term wants true masks below the first of these heights, and all other crisp masks above the second.
_MARGINS = (0.05, 0.6)


def _mean(values: Tensor, weight: Tensor) -> Tensor:
    return (values * weight).sum() / weight.sum().clamp(min=1e-6)


def _contrast(positive: Tensor, negative: Tensor, counted: Tensor) -> Tensor:
    """Return the mean of E+ - E- + a (E+^2 + E-^2), over the negatives that are counted."""
    return _mean(positive - negative + _SQUARES * (positive**2 + negative**2), counted.float())


def _spread(energy: Tensor, counted: Tensor) -> Tensor:
    return (_mean((energy - _mean(energy, counted.float())) ** 2, counted.float()) + 1e-6).sqrt()


def _graded(energy: Tensor, height: Tensor, weight: Tensor) -> Tensor:
    """Ask for energies at their heights above the truth, and most strictly for those that are near it."""
    return _mean((energy - TRUE_LEVEL - height) ** 2, weight / (1 + height))


class _Truths:
    """Which words hold of which parts in each example of a batch, and so how high any mask should lie."""

    def __init__(self, networks: SmoothNetworks, recipe: Recipe, batch: Batch, like: Tensor) -> None:
        self.batch, (examples, slots) = batch, batch.word.shape
        example, slot = np.nonzero(batch.word >= 0)
        masks = [np.flatnonzero(batch.truth[:, n] & (batch.example == e)) for e, n in zip(example, slot, strict=True)]
        seen = np.zeros((examples, slots, 5), np.int64)
        seen[example, slot] = Sets.of(masks).boxes(batch.cells)
        meant, kind = (
            np.dstack([batch.meant, seen[..., 4]]),
            np.array([w.name for w in networks.primitives] + [""])[batch.word],
        )

        def holds(word: Predicate) -> np.ndarray:
            fits, boxes = np.isin(kind, word.on) if word.on else kind != "", meant if word.on else seen
            if word.proposes or word.arity == 1:
                return (
                    kind == word.name
                    if word.proposes
                    else fits & recipe.data.definitions[word.name](boxes.reshape(-1, 5)).reshape(fits.shape)
                )
            pair = (each.reshape(-1, 5) for each in np.broadcast_arrays(boxes[:, :, None], boxes[:, None]))
            true = recipe.data.definitions[word.name](*pair).reshape(examples, slots, slots)
            return true & fits[:, :, None] & fits[:, None] & ~np.eye(slots, dtype=bool)

        #: (examples, words, slots), and (examples, relations, slots, slots).
        self.unary = np.stack([holds(word) for word in (*networks.primitives, *networks.attributes)], 1)
        self.binary = (
            np.array([holds(word) for word in networks.relations], bool)
            .reshape(-1, examples, slots, slots)
            .swapaxes(0, 1)
        )
        self.cells, self.like = tensor(batch.truth, like), like
        self.sizes = total(self.cells, tensor(batch.example, like), examples)

    def heights(self, sets: Sets, masks: Tensor, paired: bool = True) -> tuple[Tensor, Tensor]:
        """Return the (masks, words) heights above the nearest true instance, and (pairs, relations) for each two."""
        like, example = self.like, self.batch.example[sets.cell[sets.starts]]
        owner, size = tensor(sets.owner, like), self.sizes[tensor(example, like)]
        shared = total(masks[:, None] * self.cells[tensor(sets.cell, like)], owner, sets.count)
        surplus = (total(masks, owner, sets.count)[:, None] - shared).relu()
        iou = shared / (size + surplus + 1e-6)
        height = _DEPTH * (1 - iou) + _SURPLUS * ((1 + surplus).sqrt() - 1) + _MISSING * (1 - (shared - size).exp())
        nothing = _DEPTH + _MISSING + _SURPLUS * ((1 + surplus[:, :1] + shared[:, :1]).sqrt() - 1)
        unary = height[:, None].where(tensor(self.unary[example], like) > 0, nothing[:, None]).amin(2)
        if not paired:
            return unary, unary[:0]
        nearness = iou[::2, :, None].minimum(iou[1::2, None])[:, None] * tensor(self.binary[example[::2]], like)
        return unary, _PAIR_DEPTH * (1 - nearness.amax((2, 3)))


class GradedObjective:
    """Computes every term for a batch. ``recipe.weights`` has a weight for each."""

    def __init__(self, networks: SmoothNetworks, recipe: Recipe, batch: Batch, rng: np.random.Generator) -> None:
        self.networks, self.recipe, self.batch, self.rng = networks, recipe, batch, rng
        self.generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
        self.features = networks.encode(batch.cells)
        self.truths, self.outcome = _Truths(networks, recipe, batch, self.features), Outcome()
        self.bounds = np.searchsorted(batch.example, np.arange(len(batch.word) + 1))

    def __call__(self, replayed: list[tuple[int, int, np.ndarray]]) -> Outcome:
        """``replayed`` holds (example, word, cells of that example) for chains that restart."""
        share = self.recipe.sampled
        sampled = self._sampled(replayed) if share == 1 or self.rng.random() < share else {}
        proposing, guessed = proposer_terms(self.networks, self.recipe, self.batch, self.features, self.rng)
        for terms in (sampled, self._crisp(guessed), self._whole_pairs(), proposing):
            for name, term in terms.items():
                self.outcome.terms[name] = self.outcome.terms.get(name, 0) + term
        return self.outcome

    def _tensor(self, array: np.ndarray) -> Tensor:
        return tensor(array, self.features)

    def _aims(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Give each chain an example, a relation and two slots; also say whether the relation holds of them."""
        batch, rng, binary = self.batch, self.rng, self.truths.binary
        example = np.repeat(np.arange(len(batch.word)), self.recipe.chains)
        slots = (rng.random((len(example), 2, batch.word.shape[1])) + (batch.word >= 0)[example, None]).argmax(2)
        if not binary.size:
            return example, 0 * example, slots, np.zeros(len(example), bool)
        # Each relation is drawn about as often as any other, and the typed ones, which steer most, more often.
        odds = np.array([1 + 3 * bool(word.on) for word in self.networks.relations]) / (1 + binary.sum((0, 2, 3)))
        race = (binary * odds[:, None, None])[example] / rng.exponential(size=(len(example), *binary.shape[1:]))
        word, *pair = np.unravel_index(race.reshape(len(example), -1).argmax(1), binary.shape[1:])
        holds = binary[example, word, *pair]
        return example, word, np.where(holds[:, None], np.stack(pair, 1), slots), holds

    def _noise(self, sets: Sets) -> np.ndarray:
        """Draw masks of noise: even, sparse, or gathered round one cell."""
        rng, lattice = self.rng, self.batch.cells.lattice[sets.cell]
        noise = rng.random(len(sets.cell)) ** rng.choice([1, 2, 4, 4], sets.count)[sets.owner]
        centre = lattice[sets.starts + rng.integers(sets.sizes)][sets.owner]
        seed = (np.abs(lattice - centre).sum(1) + rng.random(len(noise)) < 1.5).astype(float)
        return np.where((rng.random(sets.count) < 0.35)[sets.owner], seed, noise)

    def _sampled(self, replayed: list[tuple[int, int, np.ndarray]]) -> dict[str, Tensor]:
        """The terms on chains: from noise, with one mask held or not, and from the replay buffer."""
        networks, batch, rng, each = self.networks, self.batch, self.rng, self.recipe.chains
        example, relation, slots, holds = self._aims()
        chains, own, slot = len(example), np.repeat(example, 2), slots.ravel()
        cell, owner = spans(self.bounds[own], np.diff(self.bounds)[own])
        sets, known = Sets(owner, cell, 2 * chains), batch.word[own, slot] >= 0
        word = np.where(known, batch.word[own, slot], rng.integers(len(networks.primitives), size=len(own)))
        true = batch.truth[cell, slot[owner]].astype(float)
        held = (rng.integers(4, size=chains)[:, None] == np.arange(2)).ravel() & known
        start = np.where(held[owner], true, self._noise(sets))
        for number, (again, own_word, cells) in enumerate(replayed):
            mask = 2 * (again * each + number % each)
            start[owner == mask], held[mask] = np.isin(cell[owner == mask], self.bounds[again] + cells), False
            known[mask], word[mask] = known[mask] and word[mask] == own_word, own_word
        words, relations = self._tensor(word)[:, None], self._tensor(relation)[:, None]
        pairs = np.arange(2 * chains).reshape(-1, 2)
        support, pairing = (
            Support.bind(batch.cells, self.features.detach(), sets),
            Pairing.bind(sets, pairs, self.features),
        )
        steered, frozen = (
            self._tensor(holds & (rng.random(chains) < 0.8)),
            copy.deepcopy(networks).requires_grad_(False),
        )

        def energies(using: SmoothNetworks, masks: Tensor, bound: Support = support) -> tuple[Tensor, Tensor]:
            reading = using.energy.read(bound, masks)
            parts = using.energy.unary(reading).gather(1, words)[:, 0]
            return parts, using.relation(reading, pairing).gather(1, relations)[:, 0] if using.relations else 0 * parts[
                ::2
            ]

        def summed(using: SmoothNetworks, masks: Tensor, bound: Support = support) -> Tensor:
            parts, pair = energies(using, masks, bound)
            return parts.view(-1, 2).sum(1) + steered * pair

        composing, free = self.recipe.composing, self._tensor(~held[owner])
        step_size = composing.step_size * 2 ** rng.uniform(-1, 1)
        options: dict[str, Any] = {
            "step_size": step_size,
            "noise": composing.noise,
            "generator": self.generator,
            "free": free,
        }
        point = langevin(
            partial(summed, frozen), self._tensor(start), steps=int(rng.integers(1, _MOST_STEPS)), **options
        )
        # The last step is taken with the live weights, so that the KL term can reach them through it.
        with torch.enable_grad():
            live, point = Support.bind(batch.cells, self.features, sets), point.requires_grad_()
            through = self.features.requires_grad and bool(self.recipe.weights.kl or self.recipe.weights.relation_kl)
            (slope,) = torch.autograd.grad(summed(networks, point, live).sum(), point, create_graph=through)
        stepped = (point.detach() - step_size * free * slope).clamp(0, 1)
        kl, relation_kl = energies(frozen, stepped)

        sample, positive = stepped.detach(), self._tensor(true)
        blend = self._tensor(np.where(rng.random(2 * chains) < 0.3, 0, rng.random(2 * chains))[owner])
        other = torch.where(
            self._tensor((rng.random(2 * chains) < 0.5)[owner]) > 0, sample, self._tensor(self._noise(sets))
        )
        # One mask of the first pair of starts is left empty, for the em terms.
        begun = self._tensor(start * (owner != 1))
        masks = torch.cat([positive, sample, positive.lerp(other, blend), begun])
        many = sets.take(np.tile(np.arange(sets.count), 4))
        reading = networks.energy.read(Support.bind(batch.cells, self.features, many), masks)
        unary, (height, pair_height) = networks.energy.unary(reading), self.truths.heights(many, masks)
        rounded, pair_rounded = self.truths.heights(sets, (sample > 0.5).float())
        filled = self._tensor(np.arange(many.count) != 3 * sets.count + 1)[:, None]
        e_true, e_sample, _, e_start = unary.gather(1, words.repeat(4, 1)).view(4, -1)
        # A sample that is itself a true instance is never pushed up.
        is_true, wrong = self._tensor(known) > 0, rounded.gather(1, words)[:, 0] > 0.01
        terms = {
            "contrast": _contrast(e_true, e_sample, is_true & wrong),
            "kl": kl.mean(),
            "pos_std": _spread(e_true, is_true),
            "em": (e_start[1] - (_mean(e_true, is_true.float()) + _mean(e_sample, wrong.float())).detach() / 2).abs(),
            "graded": _graded(unary, height, filled * self._unary_weights()),
        }
        ends = sets.where((sample > 0.5).cpu().numpy()).unpack()
        self.outcome.ends = list(zip(word[::2].tolist(), ends[::2], strict=True))
        if not networks.relations:
            return terms
        all_pairs = Pairing.bind(many, np.arange(many.count).reshape(-1, 2), self.features)
        both_ways, crisp = networks.energy.relation(reading, all_pairs)
        table = networks.in_order(both_ways)
        typed = self._tensor(np.array([bool(each.on) for each in networks.relations]))
        # A relation between any parts may well hold of crisp masks that are no primitive.
        weight = (typed + 0.3 * (1 - typed) * (1 - crisp.detach()) ** 2) * filled[1::2]
        aimed = F.one_hot(relations.repeat(4, 1)[:, 0], len(typed))
        e_true, e_sample, _, e_start = table.gather(1, relations.repeat(4, 1)).view(4, -1)
        is_true = (self._tensor(holds) > 0) & (typed[relations[:, 0]] > 0)
        wrong = pair_rounded.gather(1, relations)[:, 0] > 0.01
        return terms | {
            "relation_contrast": _contrast(e_true, e_sample, is_true & wrong),
            "relation_kl": _mean(relation_kl, steered),
            "relation_pos_std": _spread(e_true, is_true),
            "relation_em": (
                e_start[0] - (_mean(e_true, is_true.float()) + _mean(e_sample, wrong.float())).detach() / 2
            ).abs(),
            "relation_graded": _graded(table, pair_height, weight * (1 + 3 * aimed)),
        }

    def _unary_weights(self) -> Tensor:
        networks = self.networks
        return self._tensor(np.array([1.0] * len(networks.primitives) + [0.3] * len(networks.attributes)))

    def _crisp(self, guessed: tuple[Chains, np.ndarray] | None) -> dict[str, Tensor]:
        """The terms on crisp masks: true instances, instances that were spoiled, and the proposer's guesses."""
        networks, batch, rng = self.networks, self.batch, self.rng
        given = Chains.at(batch, *anchors(batch, rng, 3 * self.recipe.chains, len(networks.primitives)))
        spoiled = (rng.random(given.sets.count) < 0.7)[given.sets.owner]
        on = np.where(spoiled, given.corruptions(rng), given.instances(rng))
        outlines = [self.recipe.data.outlines.get(word.name) for word in networks.primitives]
        if any(outlines):
            framed = (rng.random(given.sets.count) < 0.1) | (given.sets.where(on).sizes == 0)
            on = np.where(framed[given.sets.owner], given.frames(rng), on)
        if guessed:
            chains, guess = guessed
            given = Chains.at(batch, np.append(given.anchor, chains.anchor), np.append(given.word, chains.word))
            on = np.append(on, guess)
        on |= (given.sets.where(on).sizes == 0)[given.sets.owner] & given.seeds(rng)
        sets, count = given.sets.where(on), len(networks.primitives)
        masks = self.features.new_ones(len(sets.cell))
        energy = networks.energy.unary(networks.energy.read(Support.bind(batch.cells, self.features, sets), masks))
        height = self.truths.heights(sets, masks, paired=False)[0]
        unplaced = (height[:, :count].amin(1) > 0.01).cpu().numpy()
        for column, outline in enumerate(outlines):
            height[:, column] *= self._tensor(~given.accidental(on, [outline] * count, unplaced))
        true = height < 0.01
        for column, word in enumerate((*networks.primitives, *networks.attributes)):
            label = (2.0 * true[:, column] - 1) * (true[:, :count].any(1) | (column < count))
            self.outcome.scored.setdefault(word.name, []).append((energy[:, column].detach(), label))
        level, above = _mean(energy[:, :count], true[:, :count].float()), energy - TRUE_LEVEL
        return {
            "neg": _contrast(level, energy[:, :count], ~true[:, :count]),
            "graded": _graded(energy, height, (1 + true) * self._unary_weights()),
            "margin": (above - _MARGINS[0]).where(true, _MARGINS[1] - above).relu().mean(),
        }

    def _read_whole(self, paired: pairs.Pairs, features: Tensor) -> tuple[MaskReading, Pairing]:
        support = Support.bind(paired.cells, features, paired.sets)
        reading = self.networks.energy.read(support, features.new_ones(len(paired.sets.cell)))
        return reading, Pairing.bind(paired.sets, paired.pairs, features)

    def _loose_energies(self, loose: pairs.Pairs, real: pairs.Pairs, lent: tuple[Tensor, Tensor] | None) -> Tensor:
        """Loose boxes lie in no image. With ``lent``, each borrows what was read of some true part and pair."""
        features = self.features.new_zeros(len(loose.cells), self.features.shape[1])
        if lent is None:
            return self.networks.relation(*self._read_whole(loose, features))
        parts = self.rng.choice(np.flatnonzero(real.kind != ""), loose.sets.count)
        description, contacts = lent[0][self._tensor(parts)], lent[1]
        odds = 0.1 + contacts.any(1).cpu().numpy()
        contact = contacts[self._tensor(self.rng.choice(len(odds), len(loose.pairs), p=odds / odds.sum()))]
        reading = MaskReading(
            Support.bind(loose.cells, features, loose.sets), 1 + features[:, 0], features, description
        )
        pairing = Pairing.bind(loose.sets, loose.pairs, features)
        return self.networks.in_order(self.networks.energy.relation(reading, pairing, contact)[0])

    def _whole_pairs(self) -> dict[str, Tensor]:
        """The terms on pairs of true parts, and on loose boxes, of which each relation is true or false."""
        networks, recipe = self.networks, self.recipe
        if not networks.relations:
            return {}
        real = pairs.from_batch(self.batch, [word.name for word in networks.primitives], self.rng, recipe.right < 1)
        energies, labels, lent = [], [], None
        if len(real.pairs):
            reading, pairing = self._read_whole(real, self.features)
            contact = networks.energy.contact(reading, pairing)
            energies.append(networks.in_order(networks.energy.relation(reading, pairing, contact)[0]))
            labels.append(self._tensor(real.labels(networks.relations, 2, recipe.data)))
            lent = (reading.description.detach(), contact.detach()) if recipe.loose_parts else None
        loose = pairs.loose(*recipe.data.loose_pairs(self.rng, recipe.loose), as_parts=bool(lent))
        if len(loose.pairs):
            energies.append(self._loose_energies(loose, real, lent))
            labels.append(self._tensor(loose.labels(networks.relations, 2, recipe.data)))
        if not energies:
            return {}
        energy, label = torch.cat(energies), torch.cat(labels)
        for column, word in enumerate(networks.relations):
            self.outcome.scored.setdefault(word.name, []).append((energy[:, column].detach(), label[:, column]))
        # Each word's true pairs weigh as much as its false ones, however rare they are.
        true, false = ((side / (side.sum(0) + 4)) for side in ((label > 0).float(), (label < 0).float()))
        short = (TRUE_LEVEL + 0.8 * _PAIR_DEPTH - energy).relu()
        wrong_side = (label * (energy - TRUE_LEVEL - 0.4 * _PAIR_DEPTH) + 0.25 * _PAIR_DEPTH).relu()
        return {
            "margin": _mean(wrong_side, true + false),
            "relation_neg": _contrast(_mean(energy, true), energy, false),
            "relation_graded": (_mean((energy - TRUE_LEVEL) ** 2, true) + _mean(short**2, false)) / 2,
        }
