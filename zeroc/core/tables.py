"""The scores of a scene's words: asking their scorers in few passes, and keeping what they said."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, permutations, product
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from zeroc.core.cells import Sets
from zeroc.core.functions import is_tensor
from zeroc.core.names import key
from zeroc.core.predicate import Word
from zeroc.core.progress import note

if TYPE_CHECKING:
    from zeroc.core.scene import Scene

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

#: The most pairs whose passes are kept for other words, or that are scored before they are asked for.
_KEPT = 250_000

#: The most parts of an object whose pairs are all scored before they are asked for.
_SMALL = 16


def energy_of(logits: np.ndarray, negated: bool = False) -> np.ndarray:
    """Return -log(score), or -log(1 - score), capped at ``FAILED``."""
    return np.minimum(np.logaddexp(0, logits if negated else -logits, dtype=float), FAILED)


def logit_of(energy: Any) -> Any:
    """Return the logit of the score exp(-energy). One of 1 is given a finite logit."""
    return -np.log(np.expm1(np.maximum(energy, 1e-12)))


def plain(logits: Any) -> np.ndarray:
    """Leave any gradient behind."""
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


def _likely_pairs(scene: "Scene", kinds: set[str]) -> Iterator[tuple[int, ...]]:
    """Yield the ordered pairs of parts that a search along joints will ask about.

    They are all the pairs of a small object; and the neighbours in a large one, with every reading of some ``kinds``.
    """
    listed = scene.listed[scene.listed < scene.proposed]
    listed = listed[np.argsort(scene.region[listed], kind="stable")]
    large, parts = set(), set()
    for own in np.split(listed, np.flatnonzero(np.diff(scene.region[listed])) + 1):
        if len(own) <= _SMALL:
            yield from permutations(own.tolist(), 2)
        else:
            large.add(scene.region[own[0]])
            parts.update(own.tolist())
    parts |= {each for each in range(scene.proposed) if scene.region[each] in large and scene.kind(each) in kinds}
    for one in sorted(parts):
        yield from ((one, other) for other in scene.neighbours(one).tolist() if other in parts)


@dataclass
class Tables:
    """The passes that a scene has made, and each word's logits in them."""

    _blocks: dict[tuple[int, bytes], list[Arguments]] = field(default_factory=dict)
    _places: dict[tuple[int, ...], tuple[Arguments, int]] = field(default_factory=dict)
    _logits: dict[tuple[Arguments, str], Any] = field(default_factory=dict)
    _energies: dict[Word, np.ndarray] = field(default_factory=dict)
    #: Whether pairs have been scored ahead for a joint (True), and for another word (False).
    _foreseen: set[bool] = field(default_factory=set)

    def afresh(self) -> "Tables":
        """Forget each word's logits, but not what the passes share."""
        return replace(self, _logits={}, _energies={})

    def _passes(self, scene: "Scene", rows: np.ndarray) -> Iterator[Arguments]:
        """Split (n, arity) operands into passes of bounded size."""
        for start in range(0, len(rows), DENSE**2):
            operands, local = np.unique(rows[start : start + DENSE**2], return_inverse=True)
            sets = Sets.of([scene.members[number] for number in operands])
            yield Arguments(operands, sets, local.reshape(-1, rows.shape[1]), {})

    def _scored(self, scene: "Scene", name: str, arguments: Arguments) -> Any:
        if (arguments, name) not in self._logits:
            self._logits[arguments, name] = scene.model.scorer(name, arguments.rows.shape[1])(scene, arguments)
        return self._logits[arguments, name]

    def _streamed(self, scene: "Scene", name: str, operands: np.ndarray, arity: int) -> Iterator[Any]:
        """Yield the pieces of a large table, and keep nothing of their passes, which may hold every word's scores."""
        shape, total = (len(operands),) * arity, len(operands) ** arity
        for start in range(0, total, DENSE**2):
            note(f"scoring {name}", start, total)
            places = np.unravel_index(np.arange(start, min(total, start + DENSE**2)), shape)
            (arguments,) = self._passes(scene, operands[np.stack(places, 1)])
            yield scene.model.scorer(name, arity)(scene, arguments)

    def joints(self, scene: "Scene", name: str, operands: np.ndarray) -> np.ndarray:
        """Like ``block``, for a joint in a large scene. Only neighbours are scored, and it is false of the rest."""
        first, second = np.nonzero([scene.near(each, operands) for each in operands.tolist()])
        table = np.full((len(operands),) * 2, -np.inf, np.float32)
        table[first, second] = self._looked_up(scene, name, operands[np.stack([first, second], 1)])
        return table

    def block(self, scene: "Scene", name: str, operands: np.ndarray, arity: int) -> Any:
        """Score every operand, or every ordered pair of them."""
        shape, identity = (len(operands),) * arity, (arity, operands.tobytes())
        if len(operands) ** arity > _KEPT:
            pieces = list(self._streamed(scene, name, operands, arity))
        else:
            if identity not in self._blocks:
                self._blocks[identity] = list(self._passes(scene, operands[np.indices(shape).reshape(arity, -1).T]))
            pieces = [self._scored(scene, name, arguments) for arguments in self._blocks[identity]]
        if any(map(is_tensor, pieces)):
            import torch

            return torch.cat([torch.as_tensor(piece) for piece in pieces]).reshape(shape)
        return np.concatenate([np.zeros(0, np.float32), *pieces]).reshape(shape)

    def _ahead(self, scene: "Scene", name: str, asked: list[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
        """In a large scene, yield the pairs that a search is likely to ask about after these.

        With the first joint they are the neighbours. With the first other word, they are two joints apart.
        """
        word = scene.model.predicates.get(key(name))
        if not word or len(asked[0]) != 2 or scene.proposed <= DENSE or word.joint in self._foreseen:
            return
        self._foreseen.add(word.joint)
        if word.joint:
            yield from _likely_pairs(scene, {scene.kind(operand) for pair in asked for operand in pair})
            return
        passes = dict.fromkeys(arguments for pair, (arguments, _) in self._places.items() if len(pair) == 2)
        words = (scene.model.predicates.get(key(scored)) for scored in dict.fromkeys(own for _, own in self._logits))
        joined = defaultdict(set)
        for joint, arguments in product([each for each in words if each and each.joint], passes):
            holds = plain(self._scored(scene, joint.name, arguments)) > 0
            for one, other in arguments.operands[arguments.rows[holds]].tolist():
                joined[one].add(other)
                joined[other].add(one)
        for others in joined.values():
            yield from product(sorted(others), repeat=2)

    def _looked_up(self, scene: "Scene", name: str, rows: np.ndarray) -> np.ndarray:
        """Return the logits of (n, arity) operands, scoring in few passes those that are new."""
        wanted = list(map(tuple, rows.tolist()))
        if new := [each for each in dict.fromkeys(wanted) if each not in self._places]:
            # A pass costs as much as a hundred pairs, and a search will ask about most of these one by one.
            likely = (each for each in islice(self._ahead(scene, name, new), _KEPT) if each not in self._places)
            new = list(dict.fromkeys([*new, *likely]))
            places = ((each, row) for each in self._passes(scene, np.array(new)) for row in range(len(each.rows)))
            self._places.update(zip(new, places, strict=True))
        found = [self._places[each] for each in wanted]
        scored = {arguments: plain(self._scored(scene, name, arguments)) for arguments in dict(found)}
        return np.array([scored[arguments][row] for arguments, row in found])

    def whole(self, word: Word) -> np.ndarray | None:
        """Return a word's energies on all the proposed candidates, if they have been tabulated."""
        return self._energies.get(word)

    def energies(self, scene: "Scene", word: Word, *operands: np.ndarray | int) -> np.ndarray:
        """Return the energy of one word on operands that broadcast against each other."""
        if scene.is_dense(*operands):
            if word not in self._energies:
                # The last row and column are those of MISSING.
                logits = plain(self.block(scene, word.name, np.arange(scene.proposed), len(operands)))
                table = self._energies[word] = np.full(np.add(logits.shape, 1), UNKNOWN)
                table[(slice(-1),) * logits.ndim] = energy_of(logits, word.negated)
            return self._energies[word][operands]
        rows = np.stack(np.broadcast_arrays(*operands), -1)
        energy, known = np.full(rows.shape[:-1], UNKNOWN), (rows != MISSING).all(-1)
        energy[known] = energy_of(self._looked_up(scene, word.name, rows[known]), word.negated)
        return energy
