"""Pairs of masks with the truth of each relation: from the examples, and loose ones."""

from dataclasses import dataclass
from itertools import pairwise, permutations

import numpy as np

from zeroc.core.cells import Cells, Sets
from zeroc.core.examples import Generator
from zeroc.core.predicate import Predicate
from zeroc.training.lessons import Batch


@dataclass(frozen=True)
class Pairs:
    """Masks, and ordered pairs of them, with what is needed to label them."""

    cells: Cells
    sets: Sets
    pairs: np.ndarray  #: (pairs, 2)
    seen: np.ndarray  #: (sets, 5) the box in the image, and the colour
    meant: np.ndarray  #: (sets, 4) the ``TruePart.box`` of a single part
    kind: np.ndarray  #: (sets,) the primitive of a single part, if any word names it

    def labels(self, words: list[Predicate], arity: int, data: Generator) -> np.ndarray:
        """Return (sets or pairs, words): 1 where a word holds, -1 where not, and 0 where it does not apply."""
        operands = self.pairs.T if arity == 2 else np.arange(self.sets.count)[None]
        meant = np.column_stack([self.meant, self.seen[:, 4]])
        labels = np.zeros((operands.shape[1], len(words)), np.float32)
        for column, word in enumerate(words):
            applies = np.isin(self.kind, word.on)[operands].all(0) if word.on else 1
            holds = data.definitions[word.name](*(meant if word.on else self.seen)[operands])
            labels[:, column] = applies * (2 * holds - 1)
        return labels


def _frayed(batch: Batch, sets: Sets, single: np.ndarray, rng: np.random.Generator) -> Sets:
    """Flip cells along each set's edge. Some ``single`` parts also stop short of their joint, as sampled masks do."""
    wider = sets.grown(batch.cells, 1)
    on, chance = wider.holds(sets), rng.uniform(0, 0.2, sets.count)[wider.owner]
    short = (rng.random(sets.count) < 0.12) & single
    on &= ~(short[wider.owner] & (batch.truth[wider.cell].sum(1) > 1))
    on ^= rng.random(len(on)) < chance * np.where(on, 0.5, 1)
    on[wider.find(np.arange(sets.count), sets.cell[sets.starts])] = True
    return wider.where(on)


def true_pairs(batch: Batch, kinds: list[str], rng: np.random.Generator, frayed: bool) -> Pairs:
    """Pair the parts and the whole figures of each example."""
    members: list[np.ndarray] = []
    meant, kind, pairs = [], [], list[tuple[int, ...]]()
    for example, (low, high) in enumerate(pairwise(batch.bounds)):
        slots, figure = np.flatnonzero(batch.word[example] >= 0), batch.figure[example]
        unions = [np.flatnonzero(figure == n) for n in np.flatnonzero(np.bincount(figure[slots]) > 1)]
        first = len(members)
        for group in [*slots[:, None], *unions]:
            members.append(low + np.flatnonzero(batch.truth[low:high, group].any(1)))
            meant.append(batch.meant[example, group[0]])
            kind.append(kinds[batch.word[example, group[0]]] if len(group) == 1 else "")
        pairs += permutations(range(first, len(members)), 2)
    sets, named = Sets.of(members), np.array(kind, str)
    if frayed:
        sets = _frayed(batch, sets, named != "", rng)
    paired = np.array(pairs, np.int64).reshape(-1, 2)
    return Pairs(batch.cells, sets, paired, sets.boxes(batch.cells), np.array(meant).reshape(-1, 4), named)


def loose_pairs(boxes: np.ndarray, kinds: np.ndarray, as_parts: bool) -> Pairs:
    """Make masks of two cells, the opposite corners of (pairs, 2, 5) boxes. With ``as_parts`` they have kinds."""
    boxes = boxes.reshape(-1, 5)
    position = boxes[:, :4].reshape(-1, 2)
    tint = np.where(boxes[:, 4:] < 0, [0, 1], boxes[:, 4:]).ravel()
    ones, index = np.ones(len(position), np.float32), np.arange(len(position))
    cells = Cells(ones[:, None], position, index, position.astype(np.float32), ones, tint.astype(np.float32))
    sets, pairs = Sets(index // 2, index, len(boxes)), np.arange(len(boxes)).reshape(-1, 2)
    return Pairs(cells, sets, pairs, boxes, boxes[:, :4], np.repeat(np.where(as_parts, kinds, ""), 2))
