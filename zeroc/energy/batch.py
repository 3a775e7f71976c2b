"""Scoring the attributes and relations of many small scenes in one pass, which costs little more than one of them."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from zeroc.core.cells import Cells, Sets
from zeroc.core.scene import Scene
from zeroc.core.tables import DENSE, Arguments
from zeroc.energy.networks import Networks

Logits = dict[str, np.ndarray]
#: A scene with more candidates than this is worth a pass of its own.
_SMALL = 40
#: The key of a field's batch in its ``memo``.
BATCH = "batch"


class SceneBatch:
    """The candidates of some scenes that were read together. The first scene to need a table has them all scored.

    Each field keeps it in its ``memo``. It refers to no scene or field, so that a dropped scene is freed at once.
    """

    def __init__(self, networks: Networks, scenes: Sequence[Scene]) -> None:
        self._cells = [scene.field.cells for scene in scenes]
        self._features = [networks.features(scene.field) for scene in scenes]
        self._members = [list(scene.members) for scene in scenes]
        self._numbers = {id(cells): number for number, cells in enumerate(self._cells)}
        self._tables: dict[int, list[Logits]] = {}

    @classmethod
    def share(cls, networks: Networks, scenes: Sequence[Scene]) -> None:
        """Put the small ones among some new scenes in batches, of about as many pairs as one pass takes."""
        small = [scene for scene in scenes if 0 < scene.proposed <= _SMALL and networks in scene.field.memo]
        turns = np.cumsum([scene.proposed**2 for scene in small]) // (DENSE**2 // 2)
        for turn in np.unique(turns):
            if len(own := [small[number] for number in np.flatnonzero(turns == turn)]) > 1:
                batch = cls(networks, own)
                for scene in own:
                    scene.field.memo[BATCH] = batch

    def holds(self, scene: Scene, arguments: Arguments) -> bool:
        """Tell whether some arguments are the whole table of the candidates that a scene came with."""
        if (number := self._numbers.get(id(scene.field.cells))) is None:
            return False
        members, rows = self._members[number], arguments.rows
        return (
            len(arguments.operands) == len(members) == arguments.operands[-1] + 1
            and all(one is other for one, other in zip(members, scene.members, strict=False))
            and np.array_equal(rows, _every(len(members), rows.shape[1]))
        )

    def tables(self, scene: Scene, arity: int, score: Callable[[Cells, Tensor, Sets, np.ndarray], Logits]) -> Logits:
        """Return each word's logits on every candidate of a scene, or on every pair of them."""
        if arity not in self._tables:
            starts = np.cumsum([0, *map(len, self._cells)])
            counts = [len(each) for each in self._members]
            sets = Sets.of([start + cells for start, own in zip(starts, self._members, strict=False) for cells in own])
            rows = [first + _every(n, arity) for first, n in zip(np.cumsum([0, *counts]), counts, strict=False)]
            logits = score(Cells.join(self._cells), torch.cat(self._features), sets, np.concatenate(rows))
            ends = np.cumsum([0, *map(len, rows)]).tolist()
            self._tables[arity] = [
                {name: column[start:stop] for name, column in logits.items()}
                for start, stop in zip(ends, ends[1:], strict=False)
            ]
        return self._tables[arity][self._numbers[id(scene.field.cells)]]


def _every(count: int, arity: int) -> np.ndarray:
    return np.indices((count,) * arity).reshape(arity, -1).T
