"""Which relations hold among the things of one image, as far as anyone has asked. It is plain data, and can travel."""

from collections.abc import Callable, Sequence

import numpy as np

from zeroc.core.predicate import Predicate, Word
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS

#: A thing's candidates.
Leaves = tuple[int, ...]


class Ties:
    """Some relations, each scored at most once on each two things that have no candidate in common."""

    def __init__(self, words: Sequence[Predicate]) -> None:
        #: Each relation's name, and whether it is symmetric.
        self.words = [(word.name, word.symmetric) for word in words]
        self._rows: dict[frozenset[int], int] = {}
        self._holds = np.zeros((len(words), 0, 0), bool)
        self._asked = np.zeros((0, 0), bool)

    def among(self, things: Sequence[Leaves], scene: Callable[[], Scene]) -> list[list[int]]:
        """List the word and the two things of each relation that holds, by their numbers.

        The ``scene`` is called for only if some pair is new.
        """
        rows = np.array([self._rows.setdefault(frozenset(each), len(self._rows)) for each in things], int)
        if len(self._rows) > len(self._asked):
            self._grow()
        if not self._asked[rows[:, None], rows].all():
            self._ask(scene(), things, rows)
        return np.argwhere(self._holds[:, rows[:, None], rows]).tolist()

    def _grow(self) -> None:
        before, after = len(self._asked), len(self._rows)
        holds, asked = np.zeros((len(self.words), after, after), bool), np.zeros((after, after), bool)
        holds[:, :before, :before], asked[:before, :before] = self._holds, self._asked
        self._holds, self._asked = holds, asked

    def _ask(self, scene: Scene, things: Sequence[Leaves], rows: np.ndarray) -> None:
        has = np.zeros((len(things), len(scene.candidates)), np.float32)
        for own, leaves in zip(has, things, strict=True):
            own[list(leaves)] = 1
        first, second = np.nonzero(~self._asked[rows[:, None], rows] & (has @ has.T == 0))
        operands = np.array([scene.union(leaves) for leaves in things], int)
        for holds, (name, _) in zip(self._holds, self.words, strict=True) if len(first) else ():
            holds[rows[first], rows[second]] = scene.relation(Word(name), operands[first], operands[second]) <= HOLDS
        self._asked[rows[:, None], rows] = True
