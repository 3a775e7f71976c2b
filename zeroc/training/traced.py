"""Examples of a guessing domain: each with the proposer's guesses, graded against its true parts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from zeroc.core.cells import Cells, Sets
from zeroc.core.domain import Domain
from zeroc.core.examples import Example
from zeroc.core.field import Field
from zeroc.io.cache import cached_example
from zeroc.training.recipe import Recipe

#: The most guesses that are kept of an example: the nearest to its parts, and as many others.
_KEPT = 40
#: What a cell of no part costs a mask, such as one of a tick; a cell of another part costs 1.
_STRAY = 0.8


@dataclass(frozen=True)
class Traced:
    """One example."""

    cells: Cells
    #: (guesses, cells), and (guesses, primitives) the logit of each being an instance, or NaN if that is unknown.
    guesses: np.ndarray
    logits: np.ndarray
    #: (parts, cells) the best mask of each true part, and (parts,) its primitive's number.
    truth: np.ndarray
    word: np.ndarray
    #: (guesses,) the part that each is an instance of, or -1.
    part: np.ndarray
    #: (parts, attributes) and (parts, parts, relations) logits, in the order of the vocabulary.
    attributes: np.ndarray
    relations: np.ndarray
    #: (cells,) whether an instance may lie there without a label.
    unknown: np.ndarray


def _covering(field: Field, masks: list[np.ndarray]) -> np.ndarray:
    """Return (masks, cells): the cells that lie on each mask's pixels, or that mostly own those."""
    rows, columns = field.cells.position.round().astype(int).clip(0, np.subtract(field.shape, 1)).T
    under = np.array([mask[rows, columns] for mask in masks], bool).reshape(len(masks), len(rows))
    for own, mask in zip(under, masks, strict=True):
        own[field.cells_under(mask)] = True
    return under


def traced(recipe: Recipe, domain: Domain, example: Example, rng: np.random.Generator) -> Traced:
    """Grade each guess by the cells that it has wrong. Cells that two parts share may go either way."""
    field, words = domain.training_field(example), recipe.manifest().trained_words
    names, sets = (
        [word.name for word in words if word.proposes],
        Sets.of([each.cells for each in domain.guesses(field)]),
    )
    guesses = np.zeros((sets.count, len(field.cells)), np.float32)
    guesses[sets.owner, sets.cell] = 1
    under, core = domain.true_cells(field, example) or (
        _covering(field, [part.mask for part in example.parts]),
        _covering(field, [part.mask if part.core is None else part.core for part in example.parts]),
    )
    owners = under.sum(0)
    needed, extra = core * np.where(owners > 1, 0.3, 1), ~under * np.where(owners > 0, 1, _STRAY)
    errors, size = (1 - guesses) @ needed.T + guesses @ extra.T, core.sum(1)
    right, wrong = 0.9 + (1 - recipe.right) * size, 1.7 + (1 - recipe.wrong) * size
    graded = (5 * ((right + wrong) / 2 - errors) / (wrong - right)).clip(-12, 6)
    word = np.array([names.index(part.primitive) if part.primitive in names else -1 for part in example.parts], int)
    logits = np.stack([graded[:, word == number].max(1, initial=-12) for number in range(len(names))], 1)
    unknown = (owners == 0) & bool(example.notes.get("unlabelled"))
    logits[guesses @ unknown > 0.5 * sets.sizes] = np.nan
    order = np.argsort(-np.nan_to_num(logits.max(1), nan=-99) - rng.random(sets.count), kind="stable")
    order = order[~np.isnan(logits[order, 0])]
    kept = np.concatenate([order[:_KEPT], rng.permutation(order[_KEPT:])[:_KEPT]])
    guesses, graded = guesses[kept] > 0, np.pad(graded[kept], ((0, 0), (0, 1)), constant_values=0.5)
    part = np.where(graded.argmax(1) < len(word), graded.argmax(1), -1)
    truth = np.array([guesses[graded[:, n].argmax()] if n in part else own for n, own in enumerate(under)], bool)
    tables = recipe.data.tables(example)
    one, two = (
        np.stack([tables[each.name] for each in own], -1) if own else np.zeros((len(word),) * arity + (0,))
        for arity in (1, 2)
        for own in [[each for each in words if each.arity == arity and not each.proposes]]
    )
    return Traced(field.cells, guesses, logits[kept], truth.reshape(under.shape), word, part, one, two, unknown)


class TracedDataset:
    """The examples of one split. Each is generated when it is first needed, and then kept."""

    def __init__(self, recipe: Recipe, split: int, finder: Any = None) -> None:
        self.domain = recipe.framing.seeing(finder)
        self.recipe, self.split, self._kept = recipe, split, dict[int, Traced]()

    def __getitem__(self, index: int) -> Traced:
        if index not in self._kept:
            recipe, rng = self.recipe, np.random.default_rng([self.recipe.seed, self.split, index])
            self._kept[index] = traced(
                recipe, self.domain, cached_example(recipe.data, recipe.seed, index, self.split), rng
            )
        return self._kept[index]
