"""Proposing parts on curves: the domain guesses masks, and the energies say what each is, if anything."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import cast

import numpy as np

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.core.proposer import Candidate
from zeroc.energy.curves.networks import CurveNetworks
from zeroc.energy.curves.shapes import Shapes, Support
from zeroc.energy.parts import PartEnergy
from zeroc.energy.proposals import LangevinProposer
from zeroc.names import key

#: The most (mask, cell) entries in one pass.
_ENTRIES = 12_000
#: Masks below this logit are dropped; and another reading of an accepted one is kept with a logit that just fails.
_DOUBTFUL, _SECOND_READING = -6.5, -0.3
#: The doubtful candidates that an object keeps: this many, and so many more for each that is accepted.
_SPARE = (14, 2)
_VARIANTS = 3
#: How far below 0 the best reading of some ink may lie. A taught primitive has no such allowance: most ink is none.
_UNRIVALLED = 2.5
#: A mask adds nothing if its own word has this share of it; or any word a lesser share, by this much in the logit.
_EXPLAINED, _OUTDONE, _SURER = 0.9, 0.7, 2.0


class CurveProposer(LangevinProposer):
    """Scores every guess as every primitive. It draws nothing at random."""

    def scored(self, field: Field) -> tuple[Sets, np.ndarray]:
        """Return a field's guesses, and their (guesses, primitives) logits."""
        return field.once(self, lambda: self._scored(field))

    def _scored(self, field: Field) -> tuple[Sets, np.ndarray]:
        networks, sets = cast(CurveNetworks, self.networks), Sets.of(self.manifest.domain.guesses(field))
        features, energies, turn = (
            networks.features(field),
            [np.zeros((0, len(self.primitives)))],
            sets.starts // _ENTRIES,
        )
        for own in (sets.take(np.flatnonzero(turn == number)) for number in np.unique(turn)):
            shapes = Shapes.of(Support.bind(field.cells, features, own), features.new_ones(len(own.cell)))
            energies.append(networks.primitive(shapes).cpu().numpy())
        return sets, self.manifest.logits([word.name for word in self.primitives], np.concatenate(energies))

    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        return [self._candidates(field) if len(field.cells) else [] for field in fields]

    def _candidates(self, field: Field) -> list[Candidate]:
        sets, logits = self.scored(field)
        taken = {key(word.name) for word in self.manifest.taught_words}  # A taught word wins over a later one.
        guess, word = np.nonzero((logits > _DOUBTFUL) & [key(each.name) not in taken for each in self.primitives])
        members, region, found = sets.unpack(), field.cells.region[sets.cell[sets.starts[guess]]], []
        for own in np.split(np.arange(len(guess)), np.flatnonzero(np.diff(region)) + 1) if len(guess) else ():
            masks, first = [members[number] for number in guess[own]], field.cells.starts[region[own[0]]]
            kept = _readings(
                [cells - first for cells in masks],
                word[own],
                logits[guess[own], word[own]],
                self.manifest.sampling.merge,
                0.0 if self.manifest.domain.oriented else _UNRIVALLED,
            )
            for number, (logit, original) in kept.items():
                name = self.primitives[word[own[number]]].name
                found.append(Candidate(name, masks[number], logit, None if original is None else masks[original]))
        return sorted(found, key=lambda candidate: (candidate.cells.tolist(), candidate.primitive))


def _readings(
    masks: list[np.ndarray], words: np.ndarray, logits: np.ndarray, merge: float, unrivalled: float
) -> dict[int, tuple[float, int | None]]:
    """Choose among one object's masks, and return the logit of each that is kept, and what it is a variant of.

    Of the masks of one word that hold, the longest go first, and each must have less than ``merge`` of its cells in
    any other. Masks of two words may overlap, unless one is much the surer. An accepted mask keeps a few
    variants that also hold. The likeliest of the rest are kept as doubtful, if they are not much like one that is kept.
    """
    bits, sizes = (
        [sum(1 << cell for cell in cells.tolist()) for cells in masks],
        np.array([len(each) for each in masks]),
    )
    held, merit = list[int](), np.minimum(logits, 1 + logits / 3) + 8 * np.log(sizes)

    def shared(number: int, others: Iterable[int]) -> float:
        return (bits[number] & reduce(or_, (bits[other] for other in others), 0)).bit_count() / int(sizes[number])

    for number in (each for each in np.argsort(-merit, kind="stable").tolist() if logits[each] >= 0):
        rivals = [other for other in held if words[other] == words[number]]
        if all(shared(number, [other]) < merge for other in rivals) and shared(number, rivals) < _EXPLAINED:
            held.append(number)
    kept = dict[int, float]()
    for number in sorted(held, key=lambda number: -logits[number]):
        same = any(min(shared(number, [other]), shared(other, [number])) > 0.75 for other in kept)
        if not same and shared(number, (other for other in kept if logits[other] > logits[number] + _SURER)) < _OUTDONE:
            kept[number] = float(logits[number])
    # All ink is some stroke. Where no other reading competes for it, the likeliest holds, if barely.
    for number in (each for each in np.argsort(-logits - np.log(sizes), kind="stable").tolist() if logits[each] < 0):
        if logits[number] > -unrivalled and sizes[number] > 6 and shared(number, kept) < 1 - _OUTDONE:
            kept[number] = float(1 + logits[number] / unrivalled) / 2
    found: dict[int, tuple[float, int | None]] = {number: (logit, None) for number, logit in kept.items()}
    most = _SPARE[0] + (1 + _SPARE[1]) * len(kept)
    for number in (each for each in np.argsort(-logits - np.log(sizes), kind="stable").tolist() if each not in kept):
        apart = {other: (bits[number] ^ bits[other]).bit_count() for other in found if words[other] == words[number]}
        nearest = min(apart.keys() & kept, key=apart.__getitem__, default=None)
        room = nearest is not None and sum(own == nearest for _, own in found.values()) < _VARIANTS
        if nearest is not None and room and logits[number] >= 0 and 0 < apart[nearest] < 0.4 * sizes[nearest]:
            if min(apart.values()) > 1 + sizes[number] // 30:
                found[number], most = (float(logits[number]), nearest), most + 1
        elif len(found) < most and min(apart.values(), default=math.inf) > 1 + 0.15 * sizes[number]:
            found[number] = min(float(logits[number]), _SECOND_READING), None
    return found


class CurvePartEnergy(PartEnergy):
    """Starts each chain at the best guess that holds its seed."""

    def __init__(self, proposer: LangevinProposer, field: Field, name: str) -> None:
        super().__init__(proposer, field, name)
        self._proposer, self._field = cast(CurveProposer, proposer), field

    def links(self) -> tuple[np.ndarray, np.ndarray]:
        (sets, logits), best = self._proposer.scored(self._field), np.full(len(self.cells), _DOUBTFUL)
        np.maximum.at(best, sets.cell, logits[sets.owner, self.number])
        return self.cells.links, 1 / (1 + np.exp(-best[self.cells.links].min(1)))

    def starts(self, seeds: list[np.ndarray]) -> list[np.ndarray]:
        sets, logits = self._proposer.scored(self._field)
        members, found = sets.unpack(), []
        for seed in seeds:
            holding = np.flatnonzero(
                np.bincount(sets.owner[np.isin(sets.cell, seed)], minlength=sets.count) == len(seed)
            )
            found.append(members[holding[logits[holding, self.number].argmax()]] if len(holding) else seed)
        return found
