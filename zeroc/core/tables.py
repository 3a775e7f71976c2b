"""The scores of a scene's words: asking their scorers in few passes, and keeping what they said."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, permutations, product
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from zeroc.core.cells import Sets, distinct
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

#: A pass costs as much as this many pairs. Once so many have had fewer, pairs are scored before they are asked for.
_WORTH_A_PASS, _PATIENCE = 100, 8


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
    members: list[np.ndarray]
    #: (n, arity) places in ``operands``.
    rows: np.ndarray
    _memo: dict[Hashable, Any]

    @cached_property
    def sets(self) -> Sets:
        """The operands' cells, packed."""
        return Sets.of(self.members)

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


class _Ledger:
    """The passes that were made as rows of operands were asked for, and where in them each row is."""

    def __init__(self) -> None:
        self.passes: list[Arguments] = []
        #: (3, rows + 1) each row as one number, in rising order; its pass; and its place in that. The last is no row.
        self._entries = np.array([[np.iinfo(np.int64).max], [-1], [-1]])

    @staticmethod
    def _codes(rows: np.ndarray) -> np.ndarray:
        return rows[:, 0] if rows.shape[1] == 1 else (rows[:, 0] + 1) << 32 | rows[:, 1]

    def find(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the pass of each of (n, arity) rows, or -1; and its place there."""
        wanted = self._codes(rows)
        codes, passes, places = self._entries[:, self._entries[0].searchsorted(wanted)]
        return np.where(codes == wanted, passes, -1), places

    def new(self, rows: np.ndarray) -> np.ndarray:
        """Return each row that has no pass, once. A pair lies next to its reverse, which a network scores with it."""
        rows = rows[self.find(rows)[0] < 0]
        rows = rows[np.unique(self._codes(rows), return_index=True)[1]]
        return rows[np.argsort(self._codes(np.sort(rows, 1)), kind="stable")]

    def add(self, arguments: Arguments) -> None:
        """Enter a pass of new rows."""
        codes = self._codes(arguments.operands[arguments.rows])
        order = np.argsort(codes)
        entries = [codes[order], np.full(len(order), len(self.passes)), order]
        self._entries = np.insert(self._entries, self._entries[0].searchsorted(entries[0]), entries, 1)
        self.passes.append(arguments)


@dataclass
class Tables:
    """The passes that a scene has made, and each word's logits in them."""

    #: The rows of each table that was scored at once, and its passes.
    _blocks: dict[Hashable, tuple[np.ndarray, list[Arguments]]] = field(default_factory=dict)
    _ledger: _Ledger = field(default_factory=_Ledger)
    _logits: dict[tuple[Arguments, str], Any] = field(default_factory=dict)
    #: Each word's energies on all the proposed candidates; or, with NaN for the rest, on the pairs of each object.
    _energies: dict[Word, np.ndarray] = field(default_factory=dict)
    _within: dict[Word, np.ndarray] = field(default_factory=dict)
    #: How many small passes have been made for joints (True), and for other words (False).
    _small: Counter[bool] = field(default_factory=Counter)

    def afresh(self) -> "Tables":
        """Forget each word's logits, but not what the passes share."""
        return replace(self, _logits={}, _energies={}, _within={})

    def _passes(self, scene: "Scene", rows: np.ndarray) -> Iterator[Arguments]:
        """Split (n, arity) operands into passes of bounded size."""
        for start in range(0, len(rows), DENSE**2):
            own = rows[start : start + DENSE**2]
            operands = distinct(own.ravel())
            members = [scene.members[number] for number in operands.tolist()]
            yield Arguments(operands, members, operands.searchsorted(own), {})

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

    def _block(
        self, scene: "Scene", name: str, identity: Hashable, operands: np.ndarray, places: Callable[[], np.ndarray]
    ) -> tuple[np.ndarray, list[Any]]:
        """Score a word at (n, arity) ``places`` in some operands. Return those, and the logits of each pass."""
        if identity not in self._blocks:
            rows = places()
            self._blocks[identity] = rows, list(self._passes(scene, operands[rows]))
        rows, passes = self._blocks[identity]
        return rows, [self._scored(scene, name, arguments) for arguments in passes]

    def joints(self, scene: "Scene", name: str, operands: np.ndarray) -> np.ndarray:
        """Like ``block``, for a joint in a large scene. Only neighbours are scored, and it is false of the rest."""
        own = distinct(operands)
        rows, pieces = self._block(scene, name, ("near", own.tobytes()), own, lambda: scene.neighbouring(own))
        table = np.full((len(own),) * 2, -np.inf, np.float32)
        table[tuple(rows.T)] = np.concatenate([np.zeros(0), *map(plain, pieces)])
        return table if np.array_equal(own, operands) else table[np.ix_(*[own.searchsorted(operands)] * 2)]

    def block(self, scene: "Scene", name: str, operands: np.ndarray, arity: int) -> Any:
        """Score every operand, or every ordered pair of them."""
        shape, identity = (len(operands),) * arity, (arity, operands.tobytes())
        if len(operands) ** arity > _KEPT:
            pieces = list(self._streamed(scene, name, operands, arity))
        else:
            pieces = self._block(scene, name, identity, operands, lambda: np.indices(shape).reshape(arity, -1).T)[1]
        if any(map(is_tensor, pieces)):
            import torch

            return torch.cat([torch.as_tensor(piece) for piece in pieces]).reshape(shape)
        return np.concatenate([np.zeros(0, np.float32), *pieces]).reshape(shape)

    def _ahead(self, scene: "Scene", name: str, asked: np.ndarray) -> Iterator[tuple[int, ...]]:
        """In a large scene that is being asked about a few pairs at a time, yield once those that are likely to follow.

        For a joint they are the neighbours. For another word, they are two joints apart.
        """
        word = scene.model.predicates.get(key(name))
        if not word or len(asked[0]) != 2 or scene.proposed <= DENSE or len(asked) >= _WORTH_A_PASS:
            return
        self._small[word.joint] += 1
        if self._small[word.joint] != _PATIENCE:
            return
        if word.joint:
            yield from _likely_pairs(scene, set(map(scene.kind, asked.ravel().tolist())))
            return
        passes = [arguments for arguments in self._ledger.passes if arguments.rows.shape[1] == 2]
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
        ledger = self._ledger
        passes, places = ledger.find(rows)
        if passes.min(initial=0) < 0:
            new = ledger.new(rows)
            if likely := list(islice(self._ahead(scene, name, new), _KEPT)):
                new = ledger.new(np.concatenate([new, likely]))
            for arguments in self._passes(scene, new):
                ledger.add(arguments)
            passes, places = ledger.find(rows)
        logits = np.empty(len(rows))
        for number in distinct(passes).tolist():
            logits[passes == number] = plain(self._scored(scene, name, ledger.passes[number]))[places[passes == number]]
        return logits

    def tabulated(self, word: Word, *operands: np.ndarray | int) -> np.ndarray | None:
        """Return a word's energies on some of the proposed candidates, if a table has them."""
        if (table := self._energies.get(word)) is not None:
            return table[operands]
        if (table := self._within.get(word)) is not None and not np.count_nonzero(np.isnan(energy := table[operands])):
            return energy
        return None

    def _tabulate(self, scene: "Scene", word: Word, *operands: np.ndarray | int) -> np.ndarray:
        """Score a word on all the proposed candidates. Where figures lie on one object each, other pairs can wait."""
        count, arity = scene.proposed, len(operands)
        every, region = np.arange(count), scene.region[:count]
        # The last row and column are those of MISSING.
        table = np.empty((count + 1,) * arity)
        table.fill(UNKNOWN)
        can_wait = arity == 2 and count and not scene.model.domain.bridges and word not in self._within
        if can_wait and not np.count_nonzero(region[operands[0]] != region[operands[1]]):
            alike = region[:, None] == region
            rows, (logits,) = self._block(scene, word.name, "within", every, lambda: np.array(alike.nonzero()).T)
            table[:-1, :-1] = np.nan
            table[rows[:, 0], rows[:, 1]] = energy_of(plain(logits), word.negated)
            return self._within.setdefault(word, table)
        table[(slice(-1),) * arity] = energy_of(plain(self.block(scene, word.name, every, arity)), word.negated)
        return self._energies.setdefault(word, table)

    def energies(self, scene: "Scene", word: Word, *operands: np.ndarray | int) -> np.ndarray:
        """Return the energy of one word on operands that broadcast against each other."""
        if scene.is_dense(*operands):
            known = self.tabulated(word, *operands)
            return self._tabulate(scene, word, *operands)[operands] if known is None else known
        rows = np.stack(np.broadcast_arrays(*operands), -1)
        energy, known = np.full(rows.shape[:-1], UNKNOWN), (rows != MISSING).all(-1)
        energy[known] = energy_of(self._looked_up(scene, word.name, rows[known]), word.negated)
        return energy
