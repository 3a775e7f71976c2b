"""A scene: an image's candidate parts, and a table of scores that is filled on demand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.special import logit

from zeroc.energy.cells import Sets
from zeroc.energy.framing import Frame
from zeroc.graphs.concept import Word

#: The stand-in for a part that a nearest match could not find.
MISSING = -1
#: No term costs more than this, so a nearest match counts failed terms and not their depth.
FAILED = 7.0
#: What a term costs on a missing part, apart from the primitive's own, which has failed.
UNKNOWN = 2.0
#: A term holds when its score is 0.5 or more.
HOLDS = float(np.log(2))
#: Up to this many candidates, all pairs are scored in one pass.
DENSE = 96


def energy_of(logits: np.ndarray, negated: bool = False) -> np.ndarray:
    """Return -log(score), or -log(1 - score), capped at ``FAILED``."""
    return np.minimum(np.logaddexp(0, logits if negated else -logits, dtype=float), FAILED)


class Scorer(Protocol):
    """Scores sets of one image's cells. A logit is (b - E) / T; each word maps to one for each set or pair."""

    def attributes(self, sets: Sets) -> dict[str, np.ndarray]:
        """Score each set."""

    def relations(self, sets: Sets, pairs: np.ndarray) -> dict[str, np.ndarray]:
        """Score each (first, second) pair of sets."""

    def features(self, cells: np.ndarray) -> np.ndarray:
        """Describe one set."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A possible part. Its id is its place in ``Scene.candidates``."""

    primitive: str
    cells: np.ndarray
    logit: float


class Scene:
    """What every job reads. An operand is a candidate's id, or the id of a union of candidates."""

    def __init__(
        self, frame: Frame, candidates: Sequence[Candidate], scorer: Scorer | None, slack: float = 0.0
    ) -> None:
        self.frame, self.candidates, self.scorer, self.slack = frame, list(candidates), scorer, slack
        self.members = [candidate.cells for candidate in candidates]
        self.region = frame.cells.region[[cells[0] for cells in self.members]]
        self.own_energy = energy_of(np.array([candidate.logit for candidate in candidates]))
        self._unions: dict[frozenset[int], int] = {}
        self._attributes: dict[str, np.ndarray] = {}
        self._attributed = 0
        self._dense: dict[str, np.ndarray] | None = None
        self._tables: dict[Word, np.ndarray] = {}
        self._sparse: dict[tuple[int, int], tuple[dict[str, np.ndarray], int]] = {}

    @classmethod
    def from_scores(cls, frame: Frame, candidates: Sequence[Candidate], scores: Mapping[str, np.ndarray]) -> "Scene":
        """Build a scene from supplied scores: (n,) for an attribute and (n, n) for a relation."""
        scene = cls(frame, candidates, None)
        # Attributes and relations are told apart by how they are asked for, so they can share one table.
        scene._attributes = scene._dense = {name: logit(np.asarray(table, float)) for name, table in scores.items()}
        scene._attributed = len(candidates)
        return scene

    def box(self, operand: int) -> np.ndarray:
        """Return (top, left, bottom, right) of the centres of an operand's cells, in the input."""
        position = self.frame.cells.position[self.members[operand]]
        return np.concatenate([position.min(0), position.max(0)])

    def mask(self, operand: int) -> np.ndarray:
        """Return an operand's mask, cropped to its box. Only an operand of one object has one lattice."""
        lattice = self.frame.cells.lattice[self.members[operand]]
        mask = np.zeros(np.ptp(lattice, axis=0) + 1, bool)
        mask[tuple((lattice - lattice.min(0)).T)] = True
        return mask

    def features(self, operand: int) -> np.ndarray:
        """Return the model's features, averaged under an operand's mask."""
        return self._scorer().features(self.members[operand])

    def _scorer(self) -> Scorer:
        if self.scorer is None:
            raise KeyError("this scene knows only the scores that were supplied")
        return self.scorer

    @cached_property
    def _boxes(self) -> np.ndarray:
        return np.array([self.box(number) for number in range(len(self.candidates))])

    def near(self, candidate: int, others: np.ndarray) -> np.ndarray:
        """Mark the candidates that could share a joint with one: of its object, and within four cells."""
        own, boxes = self._boxes[candidate], self._boxes[others]
        gap = np.maximum(boxes[:, :2] - own[2:], own[:2] - boxes[:, 2:]).max(1)
        return (self.region[others] == self.region[candidate]) & (
            gap <= 4 * self.frame.cells.pitch[self.members[candidate][0]]
        )

    def union(self, candidates: Sequence[int]) -> int:
        """Return the operand that stands for several candidates together."""
        present = frozenset(candidates) - {MISSING}
        if len(present) <= 1:
            return next(iter(present), MISSING)
        if present not in self._unions:
            self._unions[present] = len(self.members)
            self.members.append(np.unique(np.concatenate([self.members[number] for number in present])))
        return self._unions[present]

    def logits(self, name: str, operands: np.ndarray, arity: int) -> np.ndarray:
        """Return a word's logits on some operands: (n,) for an attribute, and (n, n) for a relation."""
        if arity == 2:
            return self._pair_logits(name, operands[:, None], operands)
        if operands.max() >= self._attributed:
            self._attributes, self._attributed = self._scorer().attributes(Sets.of(self.members)), len(self.members)
        return self._attributes[name][operands]

    def _tabulates(self, *operands: np.ndarray | int) -> bool:
        count = len(self.candidates)
        small = count <= DENSE or self._dense is not None
        return small and (len(self.members) == count or all(np.max(each, initial=0) < count for each in operands))

    def _pair_logits(self, name: str, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        count = len(self.candidates)
        if self._tabulates(first, second):
            if self._dense is None:
                self._dense = self._scorer().relations(
                    Sets.of(self.members[:count]), np.indices((count, count)).reshape(2, -1).T
                )
            return self._dense[name].reshape(count, count)[first, second]
        first, second = np.broadcast_arrays(first, second)
        pairs = list(zip(first.ravel().tolist(), second.ravel().tolist(), strict=True))
        self._score(pairs)
        return np.array([table[name][row] for table, row in map(self._sparse.__getitem__, pairs)]).reshape(first.shape)

    def attribute(self, word: Word, operands: np.ndarray) -> np.ndarray:
        """Return the energy of an attribute on each operand."""
        energy, known = np.full(len(operands), UNKNOWN), operands != MISSING
        if known.any():
            energy[known] = energy_of(self.logits(word.name, operands[known], 1), word.negated)
        return energy

    def relation(self, word: Word, first: np.ndarray | int, second: np.ndarray | int) -> np.ndarray:
        """Return the energy of a relation on each pair of operands, which broadcast against each other."""
        if self._tabulates(first, second):
            if word not in self._tables:
                # The last row and column are those of MISSING.
                every = np.arange(len(self.candidates))
                energy = energy_of(self.logits(word.name, every, 2), word.negated) if len(every) else np.zeros((0, 0))
                self._tables[word] = np.pad(energy, (0, 1), constant_values=UNKNOWN)
            return self._tables[word][first, second]
        first, second = np.broadcast_arrays(first, second)
        energy, known = np.full(first.shape, UNKNOWN), (first != MISSING) & (second != MISSING)
        if known.any():
            energy[known] = energy_of(self._pair_logits(word.name, first[known], second[known]), word.negated)
        return energy

    def _score(self, pairs: Sequence[tuple[int, int]]) -> None:
        """Score, in few passes, those of ``pairs`` that have not been scored."""
        wanted = [pair for pair in dict.fromkeys(pairs) if pair not in self._sparse]
        for start in range(0, len(wanted), DENSE**2):
            batch = wanted[start : start + DENSE**2]
            operands, local = np.unique(batch, return_inverse=True)
            table = self._scorer().relations(
                Sets.of([self.members[number] for number in operands]), local.reshape(-1, 2)
            )
            self._sparse.update((pair, (table, row)) for row, pair in enumerate(batch))

    def term(self, word: Word, operands: Sequence[int], primitive: bool = False) -> float:
        """Return the energy of one term."""
        if primitive:
            return FAILED if operands[0] == MISSING else float(self.own_energy[operands[0]])
        if len(operands) == 1:
            return float(self.attribute(word, np.array(operands))[0])
        return float(self.relation(word, *operands))
