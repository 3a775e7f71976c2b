"""Pairs of masks with the truth of each relation: from the examples, and loose ones."""

from dataclasses import dataclass

import numpy as np

from zeroc.data import geometry
from zeroc.data.loose import loose_pairs
from zeroc.energy.cells import Cells, Sets
from zeroc.training.lessons import Lesson
from zeroc.vocabulary import Predicate


@dataclass(frozen=True)
class Pairs:
    """Masks, and ordered pairs of them, with what is needed to label them."""

    cells: Cells
    sets: Sets
    pairs: np.ndarray  #: (pairs, 2)
    seen: np.ndarray  #: (sets, 5) the box in the image, and the colour
    line: np.ndarray  #: (sets, 4) the box of a line on the grid
    is_line: np.ndarray  #: (sets,)

    def relation_labels(self, relations: list[Predicate], facing: float) -> np.ndarray:
        """Return (pairs, relations): 1 where it holds, -1 where not, 0 where it does not apply."""
        first, second = self.pairs.T
        labels = np.zeros((len(self.pairs), len(relations)), np.float32)
        for column, relation in enumerate(relations):
            boxes = self.line if relation.on else self.seen
            applies = self.is_line[self.pairs].all(1) if relation.on else 1
            pair = boxes[first], boxes[second]
            true = geometry.faces(*pair, facing) if relation.name == "faces" else geometry.holds(relation.name, *pair)
            labels[:, column] = applies * (2 * true - 1)
        return labels

    def attribute_labels(self, attributes: list[Predicate]) -> np.ndarray:
        """Return (sets, attributes), coded as for relations."""
        columns = [self.is_line * (2 * geometry.ATTRIBUTES[word.name](self.line) - 1) for word in attributes]
        return np.array(columns, np.float32).reshape(len(attributes), self.sets.count).T


def from_lesson(lesson: Lesson, line_word: int | None, rng: np.random.Generator, jitter: bool) -> Pairs:
    """Pair the parts and the whole figures of each example. ``jitter`` frays the masks' edges."""
    members: list[np.ndarray] = []
    lines, is_line, pairs = [], [], []
    bounds = np.searchsorted(lesson.example, np.arange(len(lesson.word) + 1))
    for example, (low, high) in enumerate(zip(bounds, bounds[1:], strict=False)):
        slots, figure, first = np.flatnonzero(lesson.word[example] >= 0), lesson.figure[example], len(members)
        unions = [np.flatnonzero(figure == n) for n in np.flatnonzero(np.bincount(figure[slots]) > 1)]
        for group in [*slots[:, None], *unions]:
            members.append(low + np.flatnonzero(lesson.truth[low:high, group].any(1)))
            lines.append(lesson.box[example, group[0]])
            is_line.append(len(group) == 1 and lesson.word[example, group[0]] == line_word)
        pairs += [(a, b) for a in range(first, len(members)) for b in range(first, len(members)) if a != b]
    cells, sets = lesson.cells, Sets.of(members)
    if jitter:
        wider = sets.grown(cells, 1)
        on, chance = wider.holds(sets), rng.uniform(0, 0.2, sets.count)[wider.owner]
        # Some parts also stop short of their joint, as sampled masks do.
        short = (rng.random(sets.count) < 0.12) & np.array(is_line, bool)
        on &= ~(short[wider.owner] & (lesson.truth[wider.cell].sum(1) > 1))
        on ^= rng.random(len(on)) < chance * np.where(on, 0.5, 1)
        on[wider.find(np.arange(sets.count), sets.cell[sets.starts])] = True
        sets = wider.where(on)
    seen = np.zeros((sets.count, 5), np.int64)
    if sets.count:
        lattice, tint = cells.lattice[sets.cell], cells.tint[sets.cell]
        least, most = np.minimum.reduceat(tint, sets.starts), np.maximum.reduceat(tint, sets.starts)
        corners = [np.minimum.reduceat(lattice, sets.starts), np.maximum.reduceat(lattice, sets.starts)]
        seen = np.column_stack([*corners, np.where(least == most, least, -1)])
    return Pairs(
        cells,
        sets,
        np.array(pairs, np.int64).reshape(-1, 2),
        seen,
        np.array(lines).reshape(-1, 4),
        np.array(is_line, bool),
    )


def loose(rng: np.random.Generator, count: int, lines: bool) -> Pairs:
    """Make masks of two cells, the opposite corners of a box. ``lines`` lets thin ones be lines."""
    boxes, both_lines = loose_pairs(rng, count)
    boxes = boxes.reshape(-1, 5)
    position = boxes[:, :4].reshape(-1, 2)
    tint = np.where(boxes[:, 4:] < 0, [0, 1], boxes[:, 4:]).ravel()
    ones, index = np.ones(len(position), np.float32), np.arange(len(position))
    cells = Cells(ones[:, None], position, index, position.astype(np.float32), ones, tint.astype(np.float32))
    pairs = np.arange(2 * count).reshape(-1, 2)
    return Pairs(
        cells, Sets(index // 2, index, 2 * count), pairs, boxes, boxes[:, :4], np.repeat(both_lines & lines, 2)
    )
