"""A user's terms of the objective, and the batch that they are shown."""

import warnings
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zeroc.core import plugins
from zeroc.core.cells import Sets, spans
from zeroc.core.errors import ModelError, UsageError, hint
from zeroc.core.functions import cause_of, is_tensor
from zeroc.core.names import key
from zeroc.core.predicate import Predicate
from zeroc.energy.networks import MaskReading
from zeroc.energy.support import Pairing
from zeroc.training.objective import Objective
from zeroc.training.recipe import Recipe, Weights

#: The log's own columns.
_LOGGED = ("loss", "epoch")


class LossBatch:
    """One step's examples, as a ``zeroc.loss`` is shown them. It is the same for every family of model.

    There is a row for each true part. Its columns are the foreground cells of that part's example, and then padding.
    """

    def __init__(self, objective: Objective, step: int) -> None:
        self._objective, self._batch = objective, objective.batch
        #: The networks that are being trained, as one torch module.
        self.networks = objective.networks
        #: The objective's own terms in this step, unweighted, by name.
        self.terms = dict(objective.terms)
        #: The number of the step, and the share of the run that is done.
        self.step, self.progress = step, step / max(1, objective.recipe.steps)

        batch = self._batch
        drawn = np.zeros(batch.word.shape, bool)
        np.logical_or.at(drawn, batch.example, batch.truth)
        self._example, self._slot = np.nonzero(drawn & (batch.word >= 0))
        self._word = batch.word[self._example, self._slot]
        sizes = np.diff(batch.bounds)[self._example]
        cell, owner = spans(batch.bounds[self._example], sizes)
        self._sets = Sets(owner, cell, len(sizes))
        self._inside = np.arange(sizes.max(initial=0)) < sizes[:, None]

    def __len__(self) -> int:
        return self._sets.count

    def _padded(self, values: np.ndarray) -> Tensor:
        """Lay out a value for each entry as (parts, cells, ...)."""
        table = np.zeros((*self._inside.shape, *values.shape[1:]), np.float32)
        table[self._inside] = values
        return self._objective.tensor(table)

    @cached_property
    def masks(self) -> Tensor:
        """(parts, cells) the true masks, of 0 and 1."""
        return self._padded(self._batch.truth[self._sets.cell, self._slot[self._sets.owner]])

    @cached_property
    def foreground(self) -> Tensor:
        """(parts, cells) 1 on a cell, and 0 on padding, which no energy reads."""
        return self._objective.tensor(self._inside)

    @cached_property
    def positions(self) -> Tensor:
        """(parts, cells, 2) each cell's row and column in its image."""
        return self._padded(self._batch.cells.position[self._sets.cell])

    @property
    def features(self) -> Tensor:
        """(the cells of all the examples, width) the encoder's output."""
        return self._objective.features

    @property
    def kinds(self) -> list[str]:
        """The primitive of each part."""
        return [self.networks.primitives[word].name for word in self._word]

    def energy(self, masks: Tensor, word: str | None = None) -> Tensor:
        """Map (parts, cells) soft masks to (parts,) energies: as each part's primitive, or as a word of one part."""
        reading, networks = self._read(masks), self.networks
        if word is None:
            return reading.primitives().gather(1, self._objective.tensor(self._word)[:, None])[:, 0]
        column = _place(word, [*networks.primitives, *networks.attributes], "primitive or attribute")
        if column < len(networks.primitives):
            return reading.primitives()[:, column]
        return reading.attributes()[:, column - len(networks.primitives)]

    def pairs(self, word: str, holds: bool = True) -> np.ndarray:
        """Return the (n, 2) rows of the pairs whose label is that a relation ``holds``, or that it does not."""
        name = self.networks.relations[_place(word, self.networks.relations, "relation")].name
        found = [np.zeros((0, 2), np.int64)]
        for number, lesson in enumerate(self._batch.lessons):
            rows = np.flatnonzero(self._example == number)
            logits = lesson.tables[name][np.ix_(self._slot[rows], self._slot[rows])]
            labelled = logits > 0 if holds else logits <= 0
            found.append(rows[np.argwhere(labelled & ~np.eye(len(rows), dtype=bool))])
        return np.concatenate(found)

    def relation(self, masks: Tensor, word: str, pairs: Any) -> Tensor:
        """Return the (n,) energies of a relation between (n, 2) rows of some masks, each pair of one example."""
        column = _place(word, self.networks.relations, "relation")
        rows = np.asarray(pairs.cpu() if is_tensor(pairs) else pairs, np.int64).reshape(-1, 2)
        if not len(rows):
            return masks.new_zeros(0)
        if (self._example[rows[:, 0]] != self._example[rows[:, 1]]).any():
            raise UsageError("the two rows of a pair must be of one example")
        return self._read(masks).relations(Pairing(self._sets, rows, self.features))[:, column]

    @cached_property
    def _support(self) -> Any:
        return self.networks.support(self._batch.cells, self.features, self._sets)

    def _read(self, masks: Tensor) -> MaskReading:
        if tuple(masks.shape) != self._inside.shape:
            raise UsageError(
                f"masks must have the shape of batch.masks, {self._inside.shape}, not {tuple(masks.shape)}"
            )
        entries = self._objective.tensor(np.flatnonzero(self._inside))
        return self.networks.read(self._support, masks.float().flatten().index_select(0, entries))


def _place(name: str, words: list[Predicate], what: str) -> int:
    names = [word.name for word in words]
    if key(name) not in map(key, names):
        advice = hint(name, names) or f"; it has {', '.join(names) or 'none'}"
        raise UsageError(f'this model\'s energies have no {what} "{name}"{advice}')
    return list(map(key, names)).index(key(name))


class PluginLosses:
    """The losses that a recipe weights."""

    def __init__(self, recipe: Recipe) -> None:
        known, weights = plugins.active().losses(), recipe.weights.model_extra or {}
        for name in known.keys() & {*Weights.model_fields, *_LOGGED}:
            raise UsageError(f'the loss "{name}" has the name of a term that training already has; rename it')
        #: With those of weight 0, so that another process can read the recipe too.
        self.named = [known[name] for name in weights]
        self.weighted = [each for each in self.named if weights[each.name]]

    def __call__(self, objective: Objective, step: int) -> dict[str, Tensor]:
        """Return their terms. Torch's random numbers on the CPU follow from the step's, so a run resumes exactly."""
        if not self.weighted or not len(batch := LossBatch(objective, step)):
            return {}
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(objective.rng.integers(2**63)))
            return {each.name: _term(each, batch) for each in self.weighted}


def _term(loss: plugins.Loss, batch: LossBatch) -> Tensor:
    try:
        value = loss.function(batch)
    except Exception as error:
        raise ModelError(f'the loss "{loss.name}" raised {cause_of(error)}') from error
    if not isinstance(value, Real) and not (is_tensor(value) and value.numel() == 1):
        shown = f"a tensor of shape {tuple(value.shape)}" if is_tensor(value) else type(value).__name__
        raise ModelError(f'the loss "{loss.name}" returned {shown}, not a torch scalar')
    term = torch.as_tensor(value).reshape(()).float().to(batch.features.device)
    if not term.isfinite():
        raise ModelError(f'the loss "{loss.name}" is {term.item()} at step {batch.step}')
    if not term.requires_grad and not batch.step:
        warnings.warn(
            f'the loss "{loss.name}" has no gradient at the first step, so it changes no weight', stacklevel=1
        )
    return term
