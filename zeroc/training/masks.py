"""Masks to train on: seeds, true instances and their corruptions, each with its nearest truth."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from zeroc.core.cells import CornerCells, Sets
from zeroc.training.lessons import Batch


@dataclass(frozen=True)
class ObjectMasks:
    """Draws masks on a batch. Each has an object for its window, a word, and a cell that anchors it."""

    batch: Batch
    anchor: np.ndarray
    word: np.ndarray
    sets: Sets

    @classmethod
    def at(cls, batch: Batch, anchor: np.ndarray, word: np.ndarray) -> "ObjectMasks":
        """Put a mask on the object of each anchor."""
        return cls(batch, anchor, word, Sets.objects(batch.cells, batch.cells.region[anchor]))

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.sets.starts, dtype=np.float32)

    def _pick(self, rng: np.random.Generator, among: np.ndarray) -> np.ndarray:
        """Choose a marked cell of each window, or any cell of a window that has none."""
        rank = among + rng.random(len(among))
        best = np.maximum.reduceat(rank, self.sets.starts)
        return self.sets.cell[rank == best[self.sets.owner]]

    def _offset(self, cell: np.ndarray) -> np.ndarray:
        lattice = self.batch.cells.lattice
        return lattice[self.sets.cell] - lattice[cell][self.sets.owner]

    def beside(self, on: np.ndarray) -> np.ndarray:
        """Read a mask at the (entries, 9) neighbours of each entry."""
        cells = self.batch.cells
        neighbours = cells.neighbours[self.sets.cell]
        entries = neighbours + (np.arange(len(on)) - self.sets.cell)[:, None]
        return np.append(on, False)[np.where(neighbours < len(cells), entries, len(on))]

    def seeds(self, rng: np.random.Generator, cell: np.ndarray | None = None) -> np.ndarray:
        """Turn on the anchor, or ``cell``, and one cell that is linked to it."""
        steps = np.abs(self._offset(self.anchor if cell is None else cell))
        distance = steps.max(1) if isinstance(self.batch.cells, CornerCells) else steps.sum(1)
        partner = self._pick(rng, distance == 1)
        return (distance == 0) | ((distance == 1) & (self.sets.cell == partner[self.sets.owner]))

    def instances(self, rng: np.random.Generator) -> np.ndarray:
        """Turn on a true part of each mask's object: of its word and through its anchor, if there is one."""
        truth = self.batch.truth[self.sets.cell]
        present = self._sum(truth) > 0
        own = self.batch.word[self.batch.example[self.anchor]] == self.word[:, None]
        slot = (present * (1 + 4 * own + 2 * self.batch.truth[self.anchor] + rng.random(own.shape))).argmax(1)
        return truth[np.arange(len(truth)), slot[self.sets.owner]]

    def corruptions(self, rng: np.random.Generator) -> np.ndarray:
        """Spoil true parts: add cells, remove cells, merge two, shift one, or take a strip instead."""
        owner, count = self.sets.owner, self.sets.count
        on = self.instances(rng)
        beside = self.beside(on)
        rim = beside.any(1) & ~on
        offset = self._offset(self._pick(rng, on))
        radius = rng.choice([0, 0, 1, 2, 4], count)[owner]
        side = (offset * rng.normal(size=(count, 2))[owner]).sum(1) > 0
        stray = self._pick(rng, ~on)
        other = ObjectMasks(self.batch, stray, self.word, self.sets).instances(rng)
        shifted = beside[np.arange(len(on)), rng.choice([1, 3, 5, 7], count)[owner]]
        tip = self._pick(rng, on & (beside.sum(1) <= 2))
        options = [
            on & (np.abs(offset).max(1) > radius),
            on & side,
            on & (self.sets.cell != tip[owner]),
            on | other,
            on | (other & side),
            on | self.seeds(rng, stray),
            on | (np.abs(self._offset(self._pick(rng, rim))).max(1) <= radius),
            on ^ ((on | rim) & (rng.random(len(on)) < rng.uniform(0, 0.3, count)[owner])),
            np.where(side, on, shifted),
            self._offset(self.anchor)[np.arange(len(on)), rng.integers(2, size=count)[owner]] == 0,
        ]
        return np.stack(options)[rng.integers(len(options), size=count)[owner], np.arange(len(on))]

    def frames(self, rng: np.random.Generator) -> np.ndarray:
        """Turn on what the object has of the rim of a box: its own, or one between two of its cells."""
        lattice, owner = self.batch.cells.lattice[self.sets.cell], self.sets.owner
        corners = np.sort([self.batch.cells.lattice[self._pick(rng, 0 * owner)] for _ in range(2)], 0)
        own = self.sets.boxes(self.batch.cells)[:, :4].reshape(-1, 2, 2).swapaxes(0, 1)
        low, high = np.where(rng.random((self.sets.count, 1)) < 0.5, own, corners)[:, owner]
        return np.minimum(lattice - low, high - lattice).min(1) == 0

    def nearest(self, on: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return what one step should make of each mask, and its best IoU with a true instance.

        That is the nearest instance of its word, or nothing if the mask touches none.
        """
        truth = self.batch.truth[self.sets.cell]
        own = self.batch.word[self.batch.example[self.anchor]] == self.word[:, None]
        size = self._sum(on)[:, None]
        true_size = self._sum(truth)
        shared = own * self._sum(truth & on[:, None])
        slot = (shared / (size + 0.1 * true_size + 1e-3)).argmax(1)
        target = truth[np.arange(len(on)), slot[self.sets.owner]] & shared.any(1)[self.sets.owner]
        return target, (shared / np.maximum(1, size + true_size - shared)).max(1)

    def accidental(
        self, on: np.ndarray, outlines: list[Callable[[np.ndarray], bool] | None], among: np.ndarray
    ) -> np.ndarray:
        """Mark masks that are true outlines although nobody placed them. Each word may have a definition.

        There is no outline in a solid block: where the object fills the mask's whole box.
        """
        found = np.zeros(self.sets.count, bool)
        if not any(outlines):
            return found
        members = self.sets.where(on).unpack()
        windows = self.sets.unpack()
        lattice = self.batch.cells.lattice
        for number in np.flatnonzero(among):
            if len(members[number]) >= 8 and (outline := outlines[self.word[number]]):
                points = lattice[members[number]]
                low, high = points.min(0), points.max(0)
                mask = np.zeros(high - low + 1, bool)
                mask[tuple((points - low).T)] = True
                if outline(mask):
                    whole = lattice[windows[number]]
                    found[number] = ((whole >= low) & (whole <= high)).all(1).sum() < mask.size
        return found


def anchors(batch: Batch, rng: np.random.Generator, each: int, words: int) -> tuple[np.ndarray, np.ndarray]:
    """Choose ``each`` cells of every example, mostly on a true part and with that part's word."""
    cells, chosen = [], []
    for example, (low, high) in enumerate(pairwise(batch.bounds)):
        slots = np.flatnonzero(batch.word[example] >= 0)
        for _ in range(each):
            if len(slots) and rng.random() < 0.75:
                slot = slots[rng.integers(len(slots))]
                covered = np.flatnonzero(batch.truth[low:high, slot])
                cells.append(low + covered[rng.integers(len(covered))])
                chosen.append(batch.word[example, slot])
            else:
                cells.append(rng.integers(low, high))
                chosen.append(rng.integers(words))
    return np.array(cells), np.array(chosen)
