"""Scoring the attributes and relations of many small scenes in one pass, which costs little more than one of them."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from zeroc.core.cells import Cells, Sets, distinct, spans
from zeroc.core.scene import Scene
from zeroc.core.tables import DENSE, Arguments
from zeroc.energy.networks import Networks

#: Returns the (rows, words) logits of one head, on (rows, arity) numbers of some sets.
Pass = Callable[[Cells, Tensor, Sets, np.ndarray], np.ndarray]
#: A pass on so many rows costs little more than a pass on one.
_FEW = 150


class SceneBatch:
    """The candidates of some scenes that were read together. The first scene to need a table has them all scored.

    If it asks only about pairs on one object, so will the others, and the rest of their pairs can wait.
    Each field keeps it in its ``memo``. It refers to no scene or field, so that a dropped scene is freed at once.
    """

    def __init__(self, networks: Networks, scenes: Sequence[Scene]) -> None:
        self._cells = [scene.field.cells for scene in scenes]
        self._features = [networks.features(scene.field) for scene in scenes]
        self._members = [list(scene.members) for scene in scenes]
        self._regions = [scene.region for scene in scenes]
        self._numbers = {id(cells): number for number, cells in enumerate(self._cells)}
        #: For each head: which rows have been scored, and their logits. Each scene's whole table follows the last's.
        self._tables: dict[Hashable, tuple[np.ndarray, np.ndarray]] = {}
        counts = self._counts = np.array([len(own) for own in self._members])
        self._scene = np.arange(len(scenes)).repeat(counts)
        #: By arity, the row at which each scene's table starts.
        self._starts = {arity: [0, *accumulate((counts**arity).tolist())] for arity in (1, 2)}

    @classmethod
    def share(cls, networks: Networks, scenes: Sequence[Scene]) -> None:
        """Put the small ones among some new scenes in batches, of about as many pairs as one pass takes."""
        small = [scene for scene in scenes if 0 < scene.proposed <= DENSE and networks in scene.field.memo]
        turns = np.cumsum([scene.proposed**2 for scene in small]) // DENSE**2
        for turn in distinct(turns):
            own = [small[number] for number in np.flatnonzero(turns == turn)]
            batch = cls(networks, own)
            for scene in own:
                scene.field.memo["batch", networks] = batch

    @staticmethod
    def of(networks: Networks, scene: Scene) -> "SceneBatch | None":
        """Return the batch that a scene was put in, if any."""
        return scene.field.memo.get(("batch", networks))

    def holds(self, scene: Scene, arguments: Arguments) -> bool:
        """Tell whether some arguments are of all the candidates that a scene came with, and of no others."""
        if (number := self._numbers.get(id(scene.field.cells))) is None:
            return False
        members = self._members[number]
        is_all = len(arguments.operands) == len(members) == arguments.operands[-1] + 1
        return is_all and all(one is other for one, other in zip(members, scene.members, strict=False))

    def logits(self, scene: Scene, arguments: Arguments, head: Hashable, score: Pass) -> np.ndarray:
        """Return a head's (rows, words) logits on arguments that it ``holds``."""
        number, arity = self._numbers[id(scene.field.cells)], arguments.rows.shape[1]
        shape = (len(arguments.operands),) * arity
        asked = self._starts[arity][number] + np.ravel_multi_index(tuple(arguments.rows.T), shape)
        if head not in self._tables or not self._tables[head][0][asked].all():
            self._fill(head, score, arity, asked)
        return self._tables[head][1][asked]

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Every pair of candidates of one scene, and whether they lie on one object."""
        second, first = spans((self._counts.cumsum() - self._counts)[self._scene], self._counts[self._scene])
        pairs = np.column_stack([first, second])
        region = np.concatenate(self._regions)
        return pairs, region[first] == region[second]

    def _fill(self, head: Hashable, score: Pass, arity: int, asked: np.ndarray) -> None:
        rows = np.arange(len(self._scene))[:, None] if arity == 1 else self._pairs[0]
        wanted = np.ones(len(rows), bool)
        if head in self._tables:
            wanted = ~self._tables[head][0]
        elif arity == 2 and len(rows) > _FEW and self._pairs[1][asked].all():
            wanted = self._pairs[1]
        starts = np.cumsum([0, *map(len, self._cells)])
        sets = Sets.of([cells for own in self._members for cells in own])
        sets = Sets(sets.owner, sets.cell + starts[self._scene[sets.owner]], sets.count)
        logits = score(Cells.join(self._cells), torch.cat(self._features), sets, rows[wanted])
        empty = np.zeros(len(rows), bool), np.empty((len(rows), logits.shape[1]))
        scored, table = self._tables.setdefault(head, empty)
        scored[wanted], table[wanted] = True, logits
