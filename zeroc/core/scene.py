"""A scene: an image's candidate parts, and a table of scores for each word, filled on demand."""

import copy
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from scipy.special import expit

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.core.functions import is_tensor
from zeroc.core.parts import Part
from zeroc.core.predicate import Predicate, Word
from zeroc.core.proposer import Candidate
from zeroc.errors import UsageError, hint
from zeroc.names import key

if TYPE_CHECKING:
    import networkx as nx

    from zeroc.core.model import Model

T = TypeVar("T")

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
#: The kind of an operand that is made of several candidates.
COMPOSITE = "composite"


def energy_of(logits: np.ndarray, negated: bool = False) -> np.ndarray:
    """Return -log(score), or -log(1 - score), capped at ``FAILED``."""
    return np.minimum(np.logaddexp(0, logits if negated else -logits, dtype=float), FAILED)


def _plain(logits: Any) -> np.ndarray:
    return logits.detach().numpy() if is_tensor(logits) else logits


@dataclass(eq=False)
class Arguments:
    """Some operands, or pairs of them, that are scored in one pass."""

    #: The operands' ids in the scene, and their cells.
    operands: np.ndarray
    sets: Sets
    #: (n, arity) places in ``operands``.
    rows: np.ndarray
    _memo: dict[Hashable, Any]

    def once(self, name: Hashable, compute: Callable[[], T]) -> T:
        """Compute what several words share, such as a network's outputs for all of them, or recall it."""
        if name not in self._memo:
            self._memo[name] = compute()
        return self._memo[name]


class Scene:
    """An image's parts and their scores. Get one from ``zeroc.scene`` or ``Scene.from_parts``; every job reads it.

    Users read ``parts``, ``scores`` and ``to_networkx``. Searches work on operands: an operand is a
    candidate's place in ``candidates``, or the id of a union of candidates.
    """

    def __init__(self, model: "Model", field: Field, candidates: Sequence[Candidate], seed: int = 0) -> None:
        self.model, self.field, self.candidates, self.seed = model, field, list(candidates), seed
        self.members = [candidate.cells for candidate in candidates]
        self.region = field.cells.region[[cells[0] for cells in self.members]]
        self.own_energy = energy_of(np.array([candidate.logit for candidate in candidates]))
        #: The candidates that are in ``parts``: those that score 0.5 or more, or all that were supplied.
        self.listed = np.flatnonzero(self.own_energy <= HOLDS)
        self._unions: dict[frozenset[int], int] = {}
        self._leaves: dict[int, list[int]] = {}
        self._parts: dict[int, Part] = {}
        self._blocks: dict[tuple[int, bytes], list[Arguments]] = {}
        self._places: dict[tuple[int, ...], tuple[Arguments, int]] = {}
        self._logits: dict[tuple[Arguments, str], Any] = {}
        self._tables: dict[Word, np.ndarray] = {}

    def __repr__(self) -> str:
        return f"<Scene of {self.source}: {len(self.listed)} part(s), by {self.model.name}>"

    @staticmethod
    def from_parts(
        parts: Iterable[Mapping[str, Any]],
        shape: Sequence[int] | None = None,
        scores: Mapping[str, Any] | None = None,
        *,
        kinds: Iterable[str] = (),
        image: Any = None,
    ) -> "Scene":
        """Make a scene of parts found elsewhere: each has a ``kind``, a ``box`` or a ``mask``, and a ``score``.

        ``scores`` holds (n,) probabilities for each attribute, and (n, n) for each relation. Relations
        between boxes are computed. ``kinds`` names further kinds that concepts may ask for, of which
        this scene has none. ``image`` is for figures and for predicates that read it.
        """
        from zeroc.tasks.scenes import from_parts  # The words for boxes are no business of the core.

        return from_parts(parts, shape, scores or {}, kinds, image)

    @property
    def source(self) -> str:
        """The name of the image."""
        return self.field.source

    @property
    def parts(self) -> list[Part]:
        """The parts, each with ``kind``, ``mask``, ``pixels``, ``score`` and ``box``."""
        return [self.part(number) for number in self.listed.tolist()]

    def scores(self, name: str) -> np.ndarray:
        """Return a word's scores on ``parts``: (n,), or (n, n) for a relation. It is 0 where it does not apply."""
        words = self.model.predicates
        if key(name) not in words:
            known = [word.name for word in words.values()]
            raise UsageError(
                f'{self.model.name} has no word "{name}"{hint(name, known) or "; it has " + ", ".join(known)}'
            )
        word = words[key(name)]
        if word.proposes:
            own = [self.candidates[number] for number in self.listed]
            return expit([each.logit if each.primitive == word.name else -np.inf for each in own])
        table = expit(_plain(self.afresh().table(word.name, self.listed, word.arity)).astype(float))
        return table if word.arity == 1 else table * (1 - np.eye(len(table)))

    def to_networkx(self) -> "nx.MultiDiGraph":
        """Return a node for each part, by its number, and an edge for each relation that scores 0.5 or more.

        Nodes have ``kind``, ``box``, ``score`` and ``predicates``; edges have ``relation`` and ``score``.
        """
        import networkx as nx

        graph = nx.MultiDiGraph()
        for number, part in enumerate(self.parts):
            graph.add_node(number, kind=part.kind, box=part.box, score=part.score, predicates=[part.kind])
        for word in (word for word in self.model.predicates.values() if not word.proposes):
            scores = self.scores(word.name)
            for place in np.argwhere(scores >= 0.5).tolist():
                if word.arity == 1:
                    graph.nodes[place[0]]["predicates"].append(word.name)
                else:
                    graph.add_edge(*place, relation=word.name, score=float(scores[*place]))
        return graph

    def with_predicates(self, *predicates: Predicate) -> "Scene":
        """Return a scene of the same parts that also knows these words. This one is unchanged."""
        scene = self.afresh()
        scene.model = self.model.with_predicates(*predicates)
        return scene

    def afresh(self) -> "Scene":
        """Return a copy that asks its predicates again, as a user's may have been trained. No network reruns."""
        scene = copy.copy(self)
        scene._logits, scene._tables = {}, {}
        return scene

    def part(self, operand: int) -> Part:
        """Spell out an operand in the image's coordinates."""
        if operand not in self._parts:
            inner = {str(n): self.part(leaf) for n, leaf in enumerate(self._leaves.get(operand, ()))}
            score = min(each.score for each in inner.values()) if inner else expit(self.candidates[operand].logit)
            pixels, field = self.field.pixels(self.members[operand]), self.field
            self._parts[operand] = Part(pixels, field.shape, self.kind(operand), inner, float(score), field.image)
        return self._parts[operand]

    def kind(self, operand: int) -> str:
        """Return an operand's primitive, or ``COMPOSITE``."""
        return self.candidates[operand].primitive if operand < len(self.candidates) else COMPOSITE

    @cached_property
    def _boxes(self) -> np.ndarray:
        return Sets.of(self.members[: len(self.candidates)]).boxes(self.field.cells, self.field.cells.position)

    def near(self, candidate: int, others: np.ndarray) -> np.ndarray:
        """Mark the candidates that could share a joint with one: of its object, and within four cells."""
        own, boxes = self._boxes[candidate], self._boxes[others]
        gap = np.maximum(boxes[:, :2] - own[2:4], own[:2] - boxes[:, 2:4]).max(1)
        return (self.region[others] == self.region[candidate]) & (
            gap <= 4 * self.field.cells.pitch[self.members[candidate][0]]
        )

    def union(self, candidates: Sequence[int]) -> int:
        """Return the operand that stands for several candidates together."""
        present = frozenset(candidates) - {MISSING}
        if len(present) <= 1:
            return next(iter(present), MISSING)
        if present not in self._unions:
            self._unions[present], self._leaves[len(self.members)] = len(self.members), sorted(present)
            self.members.append(np.unique(np.concatenate([self.members[number] for number in present])))
        return self._unions[present]

    def _passes(self, rows: np.ndarray) -> Iterator[Arguments]:
        """Split (n, arity) operands into passes of bounded size."""
        for start in range(0, len(rows), DENSE**2):
            operands, local = np.unique(rows[start : start + DENSE**2], return_inverse=True)
            sets = Sets.of([self.members[number] for number in operands])
            yield Arguments(operands, sets, local.reshape(-1, rows.shape[1]), {})

    def _scored(self, name: str, arguments: Arguments) -> Any:
        if (arguments, name) not in self._logits:
            self._logits[arguments, name] = self.model.scorer(name, arguments.rows.shape[1])(self, arguments)
        return self._logits[arguments, name]

    def _block(self, name: str, operands: np.ndarray, arity: int) -> Any:
        """Score every operand, or every ordered pair of them."""
        shape, identity = (len(operands),) * arity, (arity, operands.tobytes())
        if identity not in self._blocks:
            self._blocks[identity] = list(self._passes(operands[np.indices(shape).reshape(arity, -1).T]))
        pieces = [self._scored(name, arguments) for arguments in self._blocks[identity]]
        if any(map(is_tensor, pieces)):
            import torch

            return torch.cat([torch.as_tensor(piece) for piece in pieces]).reshape(shape)
        return np.concatenate([np.zeros(0, np.float32), *pieces]).reshape(shape)

    def logits(self, name: str, operands: np.ndarray, arity: int) -> Any:
        """Return a word's logits on some operands: (n,), or (n, n) for a relation. A tensor keeps its gradient."""
        count = len(self.candidates)
        if operands.max(initial=-1) < count and (arity == 1 or count <= DENSE):
            return self._block(name, np.arange(count), arity)[np.ix_(*[operands] * arity)]
        return self._block(name, operands, arity)

    def table(self, name: str, operands: np.ndarray, arity: int) -> Any:
        """Like ``logits``, but false wherever the word does not apply to a part of that kind."""
        word = self.model.predicates.get(key(name))
        fit = np.flatnonzero([not word or word.applies_to(self.kind(operand)) for operand in operands.tolist()])
        shape = (len(operands),) * arity
        if not len(fit):
            return np.full(shape, -np.inf)
        logits = self.logits(word.name if word else name, operands[fit], arity)
        table = logits.new_full(shape, -np.inf) if is_tensor(logits) else np.full(shape, -np.inf, logits.dtype)
        table[np.ix_(*[fit] * arity)] = logits
        return table

    def _energies(self, word: Word, *operands: np.ndarray | int) -> np.ndarray:
        count = len(self.candidates)
        if (len(operands) == 1 or count <= DENSE) and (
            len(self.members) == count or all(np.max(each, initial=-1) < count for each in operands)
        ):
            if word not in self._tables:
                # The last row and column are those of MISSING.
                energy = energy_of(_plain(self._block(word.name, np.arange(count), len(operands))), word.negated)
                self._tables[word] = np.pad(energy, (0, 1), constant_values=UNKNOWN)
            return self._tables[word][operands]
        rows = np.stack(np.broadcast_arrays(*operands), -1)
        energy, known = np.full(rows.shape[:-1], UNKNOWN), (rows != MISSING).all(-1)
        energy[known] = energy_of(self._looked_up(word.name, rows[known]), word.negated)
        return energy

    def _looked_up(self, name: str, rows: np.ndarray) -> np.ndarray:
        """Return the logits of (n, arity) operands, scoring in few passes those that are new."""
        wanted = list(map(tuple, rows.tolist()))
        if new := [each for each in dict.fromkeys(wanted) if each not in self._places]:
            places = ((each, row) for each in self._passes(np.array(new)) for row in range(len(each.rows)))
            self._places.update(zip(new, places, strict=True))
        found = [self._places[each] for each in wanted]
        scored = {arguments: _plain(self._scored(name, arguments)) for arguments in dict(found)}
        return np.array([scored[arguments][row] for arguments, row in found])

    def attribute(self, word: Word, operands: np.ndarray) -> np.ndarray:
        """Return the energy of an attribute on each operand."""
        return self._energies(word, operands)

    def relation(self, word: Word, first: np.ndarray | int, second: np.ndarray | int) -> np.ndarray:
        """Return the energy of a relation on each pair of operands, which broadcast against each other."""
        return self._energies(word, first, second)

    def term(self, word: Word, operands: Sequence[int], primitive: bool = False) -> float:
        """Return the energy of one term."""
        if primitive:
            return FAILED if operands[0] == MISSING else float(self.own_energy[operands[0]])
        if len(operands) == 1:
            return float(self.attribute(word, np.array(operands))[0])
        return float(self.relation(word, *operands))
