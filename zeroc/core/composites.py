"""A relation of strokes, on composite parts: it holds if it holds of some stroke in each."""

from typing import TYPE_CHECKING

import numpy as np

from zeroc.core.joints import at_one_place
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word
from zeroc.core.tables import DENSE, FAILED, MISSING, UNKNOWN, energy_of, logit_of

if TYPE_CHECKING:
    from zeroc.core.scene import Scene


def _strokes(scene: "Scene", predicate: Predicate, operands: np.ndarray) -> np.ndarray:
    """Return (operands, most): the candidates in each to which a word applies, and then ``MISSING``."""
    distinct, places = np.unique(operands, return_inverse=True)
    leaves = (scene.leaves(operand) for operand in distinct.tolist())
    rows = [[leaf for leaf in own if leaf != MISSING and predicate.applies_to(scene.kind(leaf))] for own in leaves]
    most = max([1, *map(len, rows)])
    return np.array([row + [MISSING] * (most - len(row)) for row in rows], int).reshape(-1, most)[places]


def _between(scene: "Scene", predicate: Predicate, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return (pairs, strokes of the first, strokes of the second) energies. A stroke that both have relates nothing."""
    one, other = np.broadcast_arrays(first[:, :, None], second[:, None, :])
    shared = one == other
    asked = (one != MISSING) & (other != MISSING) & ~shared.any(2, keepdims=True) & ~shared.any(1, keepdims=True)
    if predicate.joint and scene.proposed > DENSE:
        asked &= scene.region[one] == scene.region[other]
    energy = np.full(asked.shape, FAILED)
    energy[asked] = scene.relation(Word(predicate.name), one[asked], other[asked])
    return energy


def _on_two_strokes(scene: "Scene", predicate: Predicate, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the (pairs,) energies of a stroke's two ends lying on different strokes of the second part."""
    known = scene.model.predicates
    ending = np.full((*first.shape, second.shape[1]), FAILED)
    for word in (known[key(name)] for name in predicate.ends_by if key(name) in known):
        kinds = [number for kind, own in scene.by_kind.items() if word.applies_to(kind) for number in own.tolist()]
        strokes = (np.where(np.isin(each, kinds), each, MISSING) for each in (first, second))
        ending = np.minimum(ending, _between(scene, word, *strokes))
    energy = np.full(len(first), FAILED)
    for pair, place in np.argwhere((ending < FAILED).sum(2) > 1).tolist():
        reached = np.flatnonzero(ending[pair, place] < FAILED)
        own = ending[pair, place, reached]
        apart = ~at_one_place(scene, int(first[pair, place]), second[pair, reached].tolist())
        energy[pair] = np.maximum.outer(own, own)[apart].min(initial=energy[pair])
    return energy


def of_some_stroke(scene: "Scene", word: Word, first: np.ndarray | int, second: np.ndarray | int) -> np.ndarray:
    """Return a relation's lowest energy on the strokes of operands, which broadcast. Negated, it holds of none."""
    predicate = scene.model.predicates[key(word.name)]
    first, second = np.broadcast_arrays(first, second)
    strokes = _strokes(scene, predicate, first.ravel()), _strokes(scene, predicate, second.ravel())
    energy = _between(scene, predicate, *strokes).min((1, 2))
    if predicate.ends_by:
        energy = np.minimum(energy, _on_two_strokes(scene, predicate, *strokes))
    if word.negated:
        energy = energy_of(logit_of(energy), negated=True)
    return np.where((first == MISSING) | (second == MISSING), UNKNOWN, energy.reshape(first.shape))
