"""Examples as the networks see them, and batches of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zeroc.core.cells import Cells, Sets


@dataclass(frozen=True)
class GradedGuesses:
    """A proposer's guesses on one example, graded against its true parts."""

    masks: np.ndarray  #: (guesses, cells)
    logits: np.ndarray  #: (guesses, primitives) the logit of each being an instance
    part: np.ndarray  #: (guesses,) the part that each is an instance of, or -1
    unknown: np.ndarray  #: (cells,) whether an instance may lie there without a label


@dataclass(frozen=True)
class Lesson:
    """One example's cells, with its true parts and what holds of them."""

    cells: Cells
    truth: np.ndarray  #: (parts, cells) whether a part covers a cell
    word: np.ndarray  #: (parts,) each part's primitive, or -1 for one that the vocabulary does not name
    meant: np.ndarray  #: (parts, 4) each part's ``TruePart.box``
    figure: np.ndarray  #: (parts,)
    #: The (parts,) logits of each attribute and the (parts, parts) logits of each relation. NaN is no label.
    tables: Mapping[str, np.ndarray]
    guesses: GradedGuesses | None = None


class Batch:
    """Some lessons, whose cells make one table. Each has the same number of slots for its parts."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.lessons = lessons
        self.cells = Cells.join([lesson.cells for lesson in lessons])
        sizes = [len(lesson.cells) for lesson in lessons]
        #: (examples + 1,) where each example's cells start, and (cells,) the example of each cell.
        self.bounds = np.cumsum([0, *sizes])
        self.example = np.repeat(np.arange(len(lessons)), sizes)
        self.slots = max(1, *(len(lesson.word) for lesson in lessons))
        #: (examples, slots, ...) as in a lesson. An empty slot has the word -1.
        self.word = self._stacked([lesson.word for lesson in lessons], -1)
        self.meant = self._stacked([lesson.meant for lesson in lessons], 0)
        self.figure = self._stacked([lesson.figure for lesson in lessons], -1)

    def _stacked(self, arrays: Sequence[np.ndarray], fill: int, axes: int = 1) -> np.ndarray:
        """Stack arrays whose first ``axes`` run over their examples' parts."""
        shape = (len(arrays), *[self.slots] * axes, *arrays[0].shape[axes:])
        stacked = np.full(shape, fill, arrays[0].dtype)
        for row, array in zip(stacked, arrays, strict=True):
            row[tuple(map(slice, array.shape))] = array
        return stacked

    @cached_property
    def truth(self) -> np.ndarray:
        """(cells, slots) whether the part in each slot of its example covers a cell."""
        truth = np.zeros((len(self.cells), self.slots), bool)
        for lesson, start in zip(self.lessons, self.bounds, strict=False):
            truth[start : start + len(lesson.cells), : len(lesson.word)] = lesson.truth.T
        return truth

    def holds(self, name: str) -> np.ndarray:
        """Return where a word holds: (examples, slots), or (examples, slots, slots) for a relation."""
        tables = [lesson.tables[name] > 0 for lesson in self.lessons]
        return self._stacked(tables, False, tables[0].ndim)

    def sets(self, masks: Sequence[np.ndarray]) -> Sets:
        """Pack (n, cells) masks of each example."""
        owners, cells, count = [], [], 0
        for own, start in zip(masks, self.bounds, strict=False):
            owner, cell = np.nonzero(own)
            owners.append(count + owner)
            cells.append(start + cell)
            count += len(own)
        return Sets(np.concatenate(owners), np.concatenate(cells), count)
