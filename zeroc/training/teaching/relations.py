"""Teaching a relation: what sets its examples apart from the same masks moved, turned, exchanged and recoloured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from zeroc.core.cells import Cells, Sets
from zeroc.core.examples import MarkedImage
from zeroc.energy.pair_features import GROUPS, pair_inputs
from zeroc.training.regression import logistic

_GROUP_OF = np.repeat(list(GROUPS), list(GROUPS.values()))
_TURNS = [np.eye(2)[::way] * (y, x) for way in (1, -1) for y in (1, -1) for x in (1, -1)]
#: Made-up pairs for each example; the penalty that leaves accidental inputs out;
#: and how far below the weakest example a pair still holds.
_FOILS, _SPARSE, _MARGIN = 120, 0.015, 0.8
#: A further group of inputs must cut the errors by this much to be worth its risk.
_WORTH = 0.12


@dataclass(frozen=True)
class _Cutout:
    position: np.ndarray
    pitch: float
    tint: np.ndarray


def _described(pairs: list[tuple[_Cutout, _Cutout]]) -> np.ndarray:
    pieces = [piece for pair in pairs for piece in pair]
    owner = np.repeat(np.arange(len(pieces)), [len(piece.tint) for piece in pieces])
    position, tint = (np.concatenate([getattr(piece, name) for piece in pieces]) for name in ("position", "tint"))
    cells = Cells(position, position, owner, position, np.array([piece.pitch for piece in pieces])[owner], tint)
    sets = Sets(owner, np.arange(len(owner)), len(pieces))
    return pair_inputs(cells, sets, np.arange(len(pieces)).reshape(-1, 2), torch.zeros(())).numpy()


def _foil(rng: np.random.Generator, pair: tuple[_Cutout, _Cutout], pieces: list[_Cutout]) -> tuple[_Cutout, _Cutout]:
    """Put some piece somewhere near one of a pair. It may hold by chance, but far less often than the examples."""
    kept, moved = pair[:: rng.choice([-1, 1])]
    centre = moved.position.mean(0)
    moved = moved if rng.random() < 0.3 else pieces[rng.integers(len(pieces))]
    shape = (moved.position - moved.position[0]) @ _TURNS[rng.integers(8)] * (kept.pitch / moved.pitch)
    reach = rng.uniform(0.3, 1.2) * (
        np.ptp(np.concatenate([each.position for each in pair]), axis=0).max() + kept.pitch
    )
    shift = centre - shape.mean(0) + rng.normal(0, reach, 2) - kept.position[0]
    placed = shape + kept.position[0] + kept.pitch * (shift / kept.pitch).round()
    foil = _Cutout(placed, kept.pitch, np.full(len(shape), kept.tint[0] + rng.integers(2)))
    return (kept, foil) if rng.random() < 0.5 else (foil, kept)


def _nudged(rng: np.random.Generator, pair: tuple[_Cutout, _Cutout]) -> tuple[_Cutout, _Cutout]:
    first, second = pair
    cells = max(2, round(np.ptp(np.concatenate([first.position, second.position]), axis=0).max() / second.pitch / 4))
    return first, replace(second, position=second.position + cells * second.pitch * rng.choice([-1, 1], 2))


def _fitted(true: np.ndarray, false: np.ndarray, weight: np.ndarray, groups: Sequence[str]) -> np.ndarray:
    """Return the weights of a logistic regression, with a bias last that lets every true pair through."""
    used = np.isin(_GROUP_OF, groups)
    inputs = np.concatenate([true, false])[:, used]
    holds = np.arange(len(true) + len(false)) < len(true)
    share = np.concatenate([np.full(len(true), 1 / len(true)), weight / weight.sum()])
    found = np.zeros(len(used) + 1)
    found[:-1][used] = logistic(inputs, holds, share, _SPARSE, sparse=True)[0][0]
    found[-1] = _MARGIN + (true @ found[:-1]).std() - (true @ found[:-1]).min()
    return found


def teach_relation(
    examples: Sequence[MarkedImage], upright: bool, seed: int
) -> tuple[np.ndarray, list[str], float, float, np.ndarray]:
    """Return the weights, the groups of inputs in use, and the shares of held-out examples and of foils that pass.

    Last comes whether each example still passes once its second mask is moved by a quarter of the pair's size.
    """
    rng, pairs = np.random.default_rng(seed), []
    for one in examples:
        cells, under = one.field.cells, map(one.field.cells_under, one.masks)
        first, second = (_Cutout(cells.position[own], float(cells.pitch[own].max()), cells.tint[own]) for own in under)
        pairs.append((first, second))
    turned = [
        _described(
            [
                (replace(a, position=a.position @ turn), replace(b, position=b.position @ turn))
                for turn in _TURNS[: 1 if upright else 8]
            ]
        )
        for a, b in pairs
    ]
    pieces = [piece for pair in pairs for piece in pair]
    true = np.array([each for each, one in zip(turned, examples, strict=True) if one.holds])
    foils = _described([_foil(rng, pair, pieces) for pair in pairs for _ in range(_FOILS)])
    false = np.concatenate([foils, *(each for each, one in zip(turned, examples, strict=True) if not one.holds)])
    # A counter-example from the user is certain, so it counts for far more than a foil.
    weight = np.where(np.arange(len(false)) < len(foils), 1, _FOILS / true.shape[1])

    def held_out(groups: list[str]) -> tuple[float, float]:
        passed, fooled = [], []
        for fold in np.array_split(np.arange(len(true)), min(5, len(true))):
            w = _fitted(np.concatenate(np.delete(true, fold, 0)), false, weight, groups)
            passed += (true[fold] @ w[:-1] + w[-1] > 0).mean(1).tolist()
            fooled.append(np.average(false @ w[:-1] + w[-1] > 0, weights=weight))
        return float(np.mean(passed)), float(np.mean(fooled))

    chosen: list[str] = []
    best = (1.0, 1.0)
    while len(chosen) < 3:
        tried = {group: held_out([*chosen, group]) for group in GROUPS if group not in chosen}
        group = max(tried, key=lambda group: tried[group][0] - tried[group][1])
        if chosen and tried[group][0] - tried[group][1] < best[0] - best[1] + _WORTH:
            break
        chosen, best = [*chosen, group], tried[group]
    weights = _fitted(np.concatenate(true), false, weight, chosen)
    moved = _described([_nudged(rng, pair) for pair, one in zip(pairs, examples, strict=True) if one.holds])
    return weights, chosen, *best, moved @ weights[:-1] + weights[-1] > 0
