"""The stage that trains the coarse energies of curves: ZeroC's terms on the ends of real chains, and graded negatives.

Every term is on the energy of a mask, or of a pair. None says which segments belong together, so the patterns are
whatever gives those energies. The empty mask's energy is fixed by the formula, so there is no ``em``.
"""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.cells import Sets, spans
from zeroc.core.predicate import Predicate
from zeroc.energy.curves.coarse import DEPTH, CoarseReading, Layout, score
from zeroc.energy.curves.networks import CurveNetworks
from zeroc.energy.curves.patterns import PatternTable
from zeroc.energy.curves.rings import CurveCells
from zeroc.energy.curves.segments import Segments
from zeroc.energy.layers import tensor
from zeroc.energy.sampler import langevin
from zeroc.training import formulas
from zeroc.training.dataset import Dataset
from zeroc.training.lessons import Batch, GradedGuesses, Lesson
from zeroc.training.module import Training
from zeroc.training.recipe import CoarseStage, Recipe

#: The steps of a chain, their first noise, and the chance that it starts from a stub and not from noise.
_STEPS, _NOISE, _STUBS = 6, 0.1, 0.5
#: From this IoU a mask is a true stroke, and is never pushed up.
_RIGHT = 0.85
#: A batch is one of this many groups of examples of like size, since each is padded to the largest. These are the
#: odds of the groups, from the smallest up.
_ODDS = (0.3, 0.32, 0.3, 0.08)
#: Words are true of a pair from this logit, so that a doubtful joint still draws a chain.
_LEANING = -1.0


def _images(batch: Batch) -> list[Segments]:
    return list(cast(CurveCells, batch.cells).sheets)


class _Masks:
    """Some masks on the whole of each example of a batch, as an (examples, count, cells) table."""

    def __init__(self, batch: Batch, count: int, like: Tensor) -> None:
        example = np.repeat(np.arange(len(batch.lessons)), count)
        cell, owner = spans(batch.bounds[example], np.diff(batch.bounds)[example])
        self.sets = Sets(owner, cell, len(example))
        self.layout = Layout(np.diff(batch.bounds).tolist(), self.sets, like)

    def entries(self, table: Tensor) -> Tensor:
        return table.flatten().index_select(0, self.layout.entry)


def _divergence(found: Tensor, wanted: Tensor) -> Tensor:
    """Return KL(wanted || found), for chances."""
    return formulas.cross_entropy(found.logit(1e-4), wanted.logit(1e-4))


def _labels(batch: Batch, words: Sequence[Predicate], arity: int) -> np.ndarray:
    """Return the (examples, slots, [slots,] words) logits of some words, or NaN where there is no label."""
    table = np.full((len(batch.lessons), *[batch.slots] * arity, len(words)), np.nan, np.float32)
    for row, lesson in zip(table, batch.lessons, strict=True):
        for number, word in enumerate(words):
            row[(*[slice(len(lesson.word))] * arity, number)] = lesson.tables[word.name]
    return table - _LEANING


class _CoarseTerms:
    """The terms on one batch."""

    def __init__(self, networks: CurveNetworks, recipe: Recipe, batch: Batch, rng: np.random.Generator) -> None:
        assert networks.coarse is not None
        self.networks, self.recipe, self.batch, self.rng = networks, recipe, batch, rng
        self.patterns = networks.coarse.encode(_images(batch))
        self.tensor = partial(tensor, like=self.patterns.cells)
        self.truth = self._padded([lesson.truth & (lesson.word >= 0)[:, None] for lesson in batch.lessons])
        self.known = self.truth.sum(2) > 1
        self.kinds = batch.word[..., None] == np.arange(len(networks.primitives))
        self.relations = _labels(batch, networks.relations, 2)

    def _padded(self, masks: Sequence[np.ndarray]) -> np.ndarray:
        table = np.zeros((len(masks), max(1, *map(len, masks)), self.patterns.cells.shape[2]), np.float32)
        for row, own in zip(table, masks, strict=True):
            row[: len(own), : own.shape[1]] = own
        return table

    def _read(self, table: Tensor) -> CoarseReading:
        masks = _Masks(self.batch, table.shape[1], table)
        return CoarseReading(self.patterns, masks.layout, masks.entries(table))

    def _overlaps(self, table: Tensor) -> Tensor:
        """Return the (examples, masks, slots) IoU with the true strokes."""
        truth = self.tensor(self.truth)
        shared = table @ truth.mT
        return shared / (table.sum(2)[:, :, None] + truth.sum(2)[:, None] - shared + 1e-3)

    def of_truth(self) -> tuple[dict[str, Tensor], Tensor, Tensor]:
        """Contrast true masks under every word. Also return their energies: (masks, primitives), and of each pair."""
        reading, slots = self._read(self.tensor(self.truth)), self.batch.slots
        known, primitives = self.tensor(self.known).flatten(), reading.primitives()
        kinds = self.tensor(self.kinds).flatten(0, 1)
        terms = {"neg": formulas.mean(_divergence(1 - primitives / DEPTH, kinds).sum(1), known)}

        # A word is learned of the patterns that already are strokes.
        sound = known * ((reading.attention * reading.overlap).sum(2).detach().flatten() > 0.6)
        reading.attention = reading.attention.detach()
        example, *pair = np.indices((len(self.known), slots, slots)).reshape(3, -1)
        first, second = (self.tensor(example * slots + slot) for slot in pair)
        relations = reading.relations(first, second)
        attributes = _labels(self.batch, self.networks.attributes, 1)
        both = sound[first] * sound[second]
        tables = (reading.attributes(), attributes, 0.3, sound), (relations, self.relations, 1, both)
        terms["relation_neg"] = 0 * terms["neg"]
        for energies, labels, share, counted in tables:
            logits = self.tensor(labels).view_as(energies)
            losses = formulas.cross_entropy(score(energies).logit(1e-4), logits) * (1 + logits.nan_to_num().sigmoid())
            terms["relation_neg"] = terms["relation_neg"] + share * formulas.mean(losses.sum(1), counted)
        return terms, primitives, relations

    def _stubs(self, count: int) -> np.ndarray:
        """Draw segments, the longer the likelier, or a stretch of each."""
        found = []
        for image in _images(self.batch):
            geometry = image.geometry
            odds = np.sqrt(geometry.length, dtype=float)
            members = geometry.members[self.rng.choice(len(odds), count, p=odds / odds.sum())]
            kept = self.rng.uniform(0.3, 2, (count, 1)) * members.sum(1, keepdims=True)
            found.append(members * (members.cumsum(1) <= np.maximum(2, kept)))
        return self._padded(found)

    def _aims(self, chains: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give each chain two slots, and a relation that holds of them, if any does."""
        examples, slots = self.known.shape
        known = self.known[:, :, None] & self.known[:, None]
        holds = np.pad((self.relations > 0) & known[..., None], [(0, 0)] * 3 + [(0, 1)])
        odds = holds + 1e-3 * known[..., None]
        race = odds[:, None] / self.rng.exponential(size=(examples, chains, *holds.shape[1:]))
        first, second, relation = np.unravel_index(race.reshape(examples * chains, -1).argmax(1), holds.shape[1:])
        true = holds[np.repeat(np.arange(examples), chains), first, second, relation]
        return np.stack([first, second], 1), relation, true

    def of_chains(self, chains: int, true_parts: Tensor, true_pairs: Tensor) -> dict[str, Tensor]:
        """Run chains of two masks on the sum of their energies and one relation's, as inference will."""
        rng, batch, slots = self.rng, self.batch, self.batch.slots
        masks = _Masks(batch, 2 * chains, true_parts)
        aimed, relation, holds = self._aims(chains)
        example = np.repeat(np.arange(len(batch.lessons)), 2 * chains)
        slot = aimed.ravel()
        word = self.tensor(batch.word[example, slot].clip(0))[:, None]
        asked = self.tensor(holds[:, None] & (relation[:, None] == np.arange(len(self.networks.relations))))
        pairs = self.tensor(np.arange(len(slot)).reshape(-1, 2).T)

        def energies(patterns: PatternTable, state: Tensor) -> tuple[Tensor, Tensor]:
            reading = CoarseReading(patterns, masks.layout, state)
            return reading.primitives().gather(1, word)[:, 0], (asked * reading.relations(*pairs)).sum(1)

        def summed(patterns: PatternTable, state: Tensor) -> Tensor:
            parts, pair = energies(patterns, state)
            return parts.view(-1, 2).sum(1) + pair

        stubs = self._stubs(2 * chains)
        start = np.where(rng.random((*stubs.shape[:2], 1)) < _STUBS, stubs, rng.random(stubs.shape) ** 4)
        fixed, options = PatternTable(*(each.detach() for each in self.patterns)), self.recipe.composing
        point = langevin(
            partial(summed, fixed),
            masks.entries(self.tensor(start)),
            **options.dynamics(steps=_STEPS, noise=_NOISE),
            precondition=self.networks.preconditioner(batch.cells, masks.sets, true_parts),
            generator=torch.Generator().manual_seed(int(rng.integers(2**63))),
        )
        stepped = formulas.last_step(partial(summed, self.patterns), point, point.new_ones(()), through=True)
        kl, relation_kl = energies(fixed, stepped)

        sample = stepped.detach()
        parts, pair = energies(self.patterns, sample)
        ends = masks.layout.spread(sample)
        overlaps = self._overlaps(ends).flatten(0, 1)
        kinds = self.tensor(self.kinds[example]).gather(2, word[:, None].expand(-1, slots, -1))[..., 0]
        labelled = self._labelled(ends).flatten()
        true = self.tensor(self.known[example, slot]) > 0
        wrong = ((overlaps * kinds).amax(1) < _RIGHT) & (labelled == 1)
        positive = true_parts.index_select(0, self.tensor(example * slots + slot)).gather(1, word)[:, 0]

        row = self.tensor((example[::2] * slots + aimed[:, 0]) * slots + aimed[:, 1])
        related = (asked * true_pairs.index_select(0, row)).sum(1)
        table = (self.tensor(self.relations[example[::2]] > 0) * asked[:, None, None]).sum(3)
        nearness = (overlaps[::2, :, None].minimum(overlaps[1::2, None]) * table).amax((1, 2))
        steered = self.tensor(holds) > 0
        unrelated = steered & (nearness < 0.3) & (labelled.view(-1, 2) == 1).all(1)
        return {
            "contrast": formulas.contrast(positive, parts, true & wrong),
            "pos_std": formulas.pos_std(positive, true),
            "kl": formulas.mean(kl, true),
            "graded": self._graded(torch.cat([ends, self.tensor(stubs)], 1)),
            "relation_contrast": formulas.contrast(related, pair, unrelated),
            "relation_pos_std": formulas.pos_std(related, steered),
            "relation_kl": formulas.mean(relation_kl, steered),
        }

    def _labelled(self, table: Tensor) -> Tensor:
        """Weigh each mask: by 1, or by little if it lies mostly where a stroke may have no label."""
        unknown = self._padded([cast(GradedGuesses, each.guesses).unknown[None] for each in self.batch.lessons])
        doubtful = (table @ self.tensor(unknown).mT)[..., 0] > 0.5 * table.sum(2)
        return 1 - 0.9 * doubtful

    def _graded(self, table: Tensor) -> Tensor:
        """A mask should lie above a stroke in proportion to one less its IoU with the nearest."""
        nearest = (self._overlaps(table)[..., None] * self.tensor(self.kinds)[:, None]).amax(2).flatten(0, 1)
        found = 1 - self._read(table).primitives() / DEPTH
        losses = F.smooth_l1_loss(found, nearest, reduction="none", beta=0.1).sum(1)
        return formulas.mean(losses, self._labelled(table).flatten())


class CoarseTraining(Training):
    """Trains the coarse energies alone, on the first of the examples that the fine ones saw."""

    def __init__(self, recipe: Recipe, networks: CurveNetworks, dataset: Dataset[Lesson]) -> None:
        stage = recipe.coarse or CoarseStage()
        super().__init__(recipe, recipe.coarse_steps, stage.learning_rate)
        self.stage, self.networks, self.dataset = stage, networks, dataset

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, dict[str, Tensor]]:
        size = self.share(self.stage.batch)
        drawn = rng.integers(min(self.stage.examples, self.recipe.examples), size=len(_ODDS) * size).tolist()
        lessons = [lesson for lesson in map(self.dataset.__getitem__, drawn) if len(lesson.cells)]
        lessons.sort(key=lambda lesson: len(cast(CurveCells, lesson.cells).sheets[0]))
        first = round(rng.choice(len(_ODDS), p=_ODDS) * len(lessons) / len(_ODDS))
        if not (lessons := lessons[first : first + size]):
            return 0 * next(self.networks.parameters()).sum(), {}
        step = _CoarseTerms(self.networks, self.recipe, Batch(lessons), rng)
        terms, *of_truth = step.of_truth()
        terms |= step.of_chains(self.stage.chains, *of_truth)
        weighted = [getattr(self.stage.weights, name) * term for name, term in terms.items()]
        return torch.stack(weighted).sum(), {f"coarse_{name}": term for name, term in terms.items()}

    def clipped(self) -> list[torch.nn.Module]:
        return [cast(torch.nn.Module, self.networks.coarse)]
