"""Choosing among the overlapping masks that the energies have scored on one object.

This decides which masks are offered, and states facts about them. It changes no logit: what a fact is worth is for the
model's ``Ranking`` to say.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from scipy import sparse

from zeroc.core.cells import Sets, overlap
from zeroc.core.proposer import Candidate
from zeroc.propose.suppression import survivors

#: A doubtful guess takes its turn after every mask that holds, as one with this logit would.
_DOUBTFUL_TURN = -0.3
#: The other readings that an object keeps: this many, and so many more for each that is accepted.
_SPARE, _SPARE_EACH = 14, 2
#: The most variants of one accepted mask, and the share of its size by which one may differ from it.
_VARIANTS, _VARIATION = 3, 0.4
#: A mask adds nothing if its own word has this share of it; or any word a lesser share, by this much in the logit.
_EXPLAINED, _OUTDONE, _SURER = 0.9, 0.55, 2.0
#: Masks of two words are the same ink if each has this share of the other.
_SAME_INK = 0.75
#: A mask is the sole reading of its ink if it has more cells than this, and accepted masks have under this share.
_SPECK, _CLAIMED = 6, 0.3
#: From this IoU, the ends of two chains are one reading.
_SAME_END = 0.82


class Offer(NamedTuple):
    """The facts about a mask that is offered, as ``Candidate`` has them."""

    #: The number of the mask that it is a variant of.
    variant_of: int | None = None
    doubtful: bool = False
    sole: bool = False
    parted: bool = False


def precedence_of(logits: np.ndarray, doubtful: np.ndarray) -> np.ndarray:
    """Return the order of merit in which guesses are tried: their logits, but the doubtful after all that hold."""
    return np.where(doubtful, np.minimum(logits, _DOUBTFUL_TURN), logits)


class _Rivals:
    """The scored masks of one object. Each mask is also kept as the bits of an integer."""

    def __init__(self, masks: list[np.ndarray], words: np.ndarray, merit: np.ndarray) -> None:
        self.words, self.merit = words, merit
        self.bits = [sum(1 << cell for cell in cells.tolist()) for cells in masks]
        self.sizes = np.array([len(cells) for cells in masks])
        self.likeliest: list[int] = np.argsort(-merit - np.log(self.sizes), kind="stable").tolist()
        sets = Sets.of(masks)
        table = sparse.csr_array((np.ones(len(sets.cell), bool), (sets.owner, sets.cell)))
        self._overlaps = table @ table.T

    def near(self, number: int) -> set[int]:
        """Return the masks that share a cell with one. No other is its rival, so a page costs as its ink does."""
        start, stop = self._overlaps.indptr[number : number + 2]
        return set(self._overlaps.indices[start:stop].tolist())

    def shared(self, number: int, others: Iterable[int]) -> float:
        """Return the share of a mask's cells that some others have."""
        union = reduce(or_, (self.bits[other] for other in others), 0)
        return (self.bits[number] & union).bit_count() / int(self.sizes[number])

    def of_its_word(self, number: int, others: Iterable[int]) -> list[int]:
        """Return those of some masks that are read as the same primitive as one."""
        return [other for other in others if self.words[other] == self.words[number]]

    def accepted(self, merge: float) -> list[int]:
        """Of the masks that hold, keep the longest of each word; and then the surest, whatever their words."""

        def repeats(number: int, kept: list[int]) -> bool:
            alike = self.of_its_word(number, kept)
            within_one = any(self.shared(number, [other]) >= merge for other in alike)
            return within_one or self.shared(number, alike) >= _EXPLAINED

        def is_outdone(number: int, kept: list[int]) -> bool:
            mutual = (min(self.shared(number, [other]), self.shared(other, [number])) for other in kept)
            surer = (other for other in kept if self.merit[other] > self.merit[number] + _SURER)
            return any(share > _SAME_INK for share in mutual) or self.shared(number, surer) >= _OUTDONE

        length = np.minimum(self.merit, 1 + self.merit / 3) + 8 * np.log(self.sizes)
        longest = [number for number in np.argsort(-length, kind="stable").tolist() if self.merit[number] >= 0]
        surest = sorted(survivors(longest, repeats, near=self.near), key=lambda number: -self.merit[number])
        return survivors(surest, is_outdone, near=self.near)

    def sole(self, accepted: list[int], floor: float) -> list[int]:
        """Return the likeliest reading, above a logit of ``floor``, of ink that no accepted mask has."""
        failing = (number for number in self.likeliest if floor < self.merit[number] < 0)
        large = (number for number in failing if self.sizes[number] > _SPECK)
        kept = survivors(large, lambda number, kept: self.shared(number, kept) >= _CLAIMED, accepted, self.near)
        return kept[len(accepted) :]

    def others(self, parts: list[int]) -> dict[int, Offer]:
        """Return a few variants of each part, and the likeliest masks that are unlike any that is kept."""
        found: dict[int, Offer] = {}
        variants, room = dict.fromkeys(parts, 0), _SPARE + _SPARE_EACH * len(parts)
        for number in (each for each in self.likeliest if each not in variants):
            near = sorted(other for other in self.near(number) if other in variants or other in found)
            alike = self.of_its_word(number, near)
            apart = {other: (self.bits[number] ^ self.bits[other]).bit_count() for other in alike}
            closest = min(apart.values(), default=math.inf)
            part = min((other for other in alike if other in variants), key=apart.__getitem__, default=None)
            may_vary = part is not None and variants[part] < _VARIANTS and self.merit[number] >= 0
            # One that takes in a second part is no other reading of the first.
            taken_in = (other for other in alike if other in variants and other != part)
            may_vary = may_vary and not any(self.shared(other, [number]) > _SAME_INK for other in taken_in)
            if part is not None and may_vary and 0 < apart[part] < _VARIATION * self.sizes[part]:
                if closest > 1 + self.sizes[number] // 30:
                    found[number] = Offer(variant_of=part)
                    variants[part] += 1
            elif room and closest > 1 + 0.15 * self.sizes[number]:
                found[number] = Offer(doubtful=True)
                room -= 1
        return found


def readings(
    masks: list[np.ndarray],
    words: np.ndarray,
    logits: np.ndarray,
    doubtful: np.ndarray,
    parted: np.ndarray,
    merge: float,
    unrivalled: float,
) -> dict[int, Offer]:
    """Choose among one object's scored guesses, and return the facts about each that is offered, by its number.

    The arrays have one entry for each mask; ``doubtful`` and ``parted`` are as ``Guess`` has them. A mask is accepted
    if it holds, and has less than ``merge`` of its cells in any longer one of its word. Masks of two words may overlap,
    unless one is much the surer. Ink that nothing accepted has is offered as its likeliest mask, down to a logit of
    minus ``unrivalled``. A parted mask is a variant of the part in which it lies.
    """
    rivals = _Rivals(masks, words, precedence_of(logits, doubtful))
    accepted = rivals.accepted(merge)
    found = dict.fromkeys(accepted, Offer())
    for number in rivals.sole(accepted, -unrivalled):
        found[number] = Offer(doubtful=bool(doubtful[number]), sole=True)
    parts = list(found)
    found |= rivals.others(parts)
    whole = set(parts)
    for number in (each for each in np.flatnonzero(parted).tolist() if each not in whole):
        for part in rivals.of_its_word(number, sorted(rivals.near(number) & whole)):
            if rivals.shared(number, [part]) == 1:
                found[number] = Offer(variant_of=part, parted=True)
    return found


def merged(candidates: list[Candidate], merge: float, keep_doubtful: bool) -> list[Candidate]:
    """Keep the best of each group of chains' ends of one word that have an IoU of ``merge`` or more.

    With ``keep_doubtful`` only near copies are dropped, and the rest of a group are offered as doubtful.
    """

    def above(limit: float, one: Candidate, kept: list[Candidate]) -> bool:
        alike = (other for other in kept if other.primitive == one.primitive)
        return any(overlap(one.cells, other.cells) >= limit for other in alike)

    if merge >= 1:
        return candidates
    ranked = sorted(candidates, key=lambda candidate: -candidate.logit)
    offered = survivors(ranked, lambda one, kept: above(_SAME_END if keep_doubtful else merge, one, kept))
    holding = [each for each in offered if each.logit >= 0]
    accepted = survivors(holding, lambda one, kept: above(merge, one, kept))
    return [replace(each, doubtful=True) if each.logit >= 0 and each not in accepted else each for each in offered]
