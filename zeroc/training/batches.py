"""Examples as the networks see them, and batches of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zeroc.core.cells import Cells
from zeroc.core.examples import Example
from zeroc.io.cache import cached_example
from zeroc.training.recipe import Recipe

TRAINING, VALIDATION = 1, 2


@dataclass(frozen=True)
class Batch:
    """The cells of one or more examples, with their true parts."""

    cells: Cells
    truth: np.ndarray  #: (cells, slots) whether the part in each slot of its example covers a cell
    word: np.ndarray  #: (examples, slots) each part's primitive, or -1 for an empty slot
    meant: np.ndarray  #: (examples, slots, 4) each part's ``TruePart.box``
    figure: np.ndarray  #: (examples, slots)
    example: np.ndarray  #: (cells,)

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        """Make a batch of single examples."""
        slots = max(1, *(batch.word.shape[1] for batch in batches))

        def stacked(name: str, fill: int) -> np.ndarray:
            arrays = [getattr(batch, name) for batch in batches]
            whole = np.full((sum(map(len, arrays)), slots, *arrays[0].shape[2:]), fill, arrays[0].dtype)
            at = 0
            for array in arrays:
                whole[at : at + len(array), : array.shape[1]] = array
                at += len(array)
            return whole

        example = np.repeat(np.arange(len(batches)), [len(batch.cells) for batch in batches])
        cells = Cells.join([batch.cells for batch in batches])
        return cls(cells, stacked("truth", 0), stacked("word", -1), stacked("meant", 0), stacked("figure", -1), example)


def _batch_of(example: Example, cells: Cells, truth: list[np.ndarray], words: list[str]) -> Batch:
    """Keep the parts that the vocabulary names and that can be seen."""
    known = [
        (part, mask)
        for part, mask in zip(example.parts, truth, strict=True)
        if part.primitive in words and mask.sum() >= 2
    ]
    return Batch(
        cells,
        np.array([mask for _, mask in known], bool).reshape(len(known), len(cells)).T,
        np.array([[words.index(part.primitive) for part, _ in known]], np.int64),
        np.array([part.box for part, _ in known], np.int64).reshape(1, len(known), 4),
        np.array([[part.figure for part, _ in known]], np.int64),
        np.zeros(len(cells), np.int64),
    )


class Dataset:
    """The examples of one split. Each is generated when it is first needed, and then kept."""

    def __init__(self, recipe: Recipe, split: int) -> None:
        self.recipe, self.domain, self.split = recipe, recipe.framing, split
        self.size = recipe.examples if split == TRAINING else recipe.validation
        self.words = [predicate.name for predicate in recipe.predicates if predicate.proposes]
        self._examples: dict[int, Example] = {}
        self._batches: dict[int, Batch] = {}

    def example(self, index: int) -> Example:
        """Return an example as its domain prepares it."""
        if index in self._examples:
            return self._examples[index]
        example = self.domain.prepare(cached_example(self.recipe.data, self.recipe.seed, index, self.split))
        return self._examples.setdefault(index, example) if self.domain.augments else example

    def batch(self, index: int, view: int) -> Batch:
        """Return a batch of one example. Where the domain augments, ``view`` seeds that."""
        if index in self._batches:
            return self._batches[index]
        example = self.example(index)
        masks = np.array([part.mask for part in example.parts], bool).reshape(-1, *example.image.shape[:2])
        batch = _batch_of(example, *self.domain.view(example.image, masks, np.random.default_rng(view)), self.words)
        return batch if self.domain.augments else self._batches.setdefault(index, batch)
