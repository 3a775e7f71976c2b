"""Choosing among the overlapping masks that the energies have scored on each object.

This decides which masks are offered, and states facts about them. It changes no logit: what a fact is worth is for the
model's ``Ranking`` to say.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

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
    """Some scored masks. Each one that is kept tells on those that it overlaps, so a page costs as its ink does."""

    def __init__(self, masks: Sets, words: np.ndarray, merit: np.ndarray) -> None:
        self.words, self.merit, self.sizes, self.members = words, merit, masks.sizes, masks.unpack()
        self.likeliest = np.argsort(-merit - np.log(self.sizes), kind="stable")
        order = np.argsort(masks.cell, kind="stable")
        self._cells = int(masks.cell.max()) + 1
        #: For each cell, the masks that have it.
        self._holders = Sets(masks.cell[order], masks.owner[order], self._cells).unpack()
        self._overlaps: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def overlaps(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the masks that share cells with one, and how many each shares."""
        if number not in self._overlaps:
            holders = np.concatenate([self._holders[cell] for cell in self.members[number].tolist()])
            first = holders.min()
            counts = np.bincount(holders - first)
            (others,) = counts.nonzero()
            self._overlaps[number] = others + first, counts[others]
        return self._overlaps[number]

    def alike(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Like ``overlaps``, among the masks that are read as the same primitive."""
        others, shared = self.overlaps(number)
        same = self.words[others] == self.words[number]
        return others[same], shared[same]

    def _share(self, number: int, marked: np.ndarray) -> float:
        cells = self.members[number]
        return np.count_nonzero(marked[cells]) / len(cells)

    def longest(self, merge: float) -> list[int]:
        """Of the masks that hold, keep those that add to the longer ones of their word."""
        length = np.minimum(self.merit, 1 + self.merit / 3) + 8 * np.log(self.sizes)
        covered = np.zeros((self.words.max() + 1, self._cells), bool)
        is_open, kept = self.merit >= 0, []
        ranked = np.argsort(-length, kind="stable")
        for number in ranked[is_open[ranked]].tolist():
            if is_open[number] and self._share(number, covered[self.words[number]]) < _EXPLAINED:
                kept.append(number)
                covered[self.words[number], self.members[number]] = True
                others, shared = self.alike(number)
                is_open[others[shared / self.sizes[others] >= merge]] = False
        return kept

    def surest(self, numbers: list[int]) -> list[int]:
        """Of some masks, whatever their words, keep those whose ink no surer one has."""
        best = np.full(self._cells, -np.inf, self.merit.dtype)
        is_open, kept = np.ones(len(self.sizes), bool), []
        for number in sorted(numbers, key=lambda number: -self.merit[number]):
            cells, merit = self.members[number], self.merit[number]
            if is_open[number] and np.count_nonzero(best[cells] > merit + _SURER) / len(cells) < _OUTDONE:
                kept.append(number)
                best[cells] = np.maximum(best[cells], merit)
                others, shared = self.overlaps(number)
                is_open[others[shared / np.maximum(self.sizes[others], len(cells)) > _SAME_INK]] = False
        return kept

    def sole(self, accepted: list[int], floor: float) -> list[int]:
        """Return the likeliest reading, above a logit of ``floor``, of ink that no accepted mask has."""
        claimed, kept = np.zeros(self._cells, bool), []
        for number in accepted:
            claimed[self.members[number]] = True
        may_be = (floor < self.merit) & (self.merit < 0) & (self.sizes > _SPECK)
        for number in self.likeliest[may_be[self.likeliest]].tolist():
            if self._share(number, claimed) < _CLAIMED:
                kept.append(number)
                claimed[self.members[number]] = True
        return kept

    def _varied(self, parts: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Give each mask the part that it may be a variant of, or -1; and how many cells off the nearest part it is."""
        count = len(self.sizes)
        nearest, apart = np.full(count, -1), np.full(count, np.inf)
        taken_in, has_nearest = np.zeros(count, int), np.zeros(count, bool)
        for part in sorted(parts):
            others, shared = self.alike(part)
            differing = self.sizes[others] + self.sizes[part] - 2 * shared
            has_it, is_nearer = shared / self.sizes[part] > _SAME_INK, differing < apart[others]
            taken_in[others] += has_it
            nearer = others[is_nearer]
            nearest[nearer], apart[nearer], has_nearest[nearer] = part, differing[is_nearer], has_it[is_nearer]
        is_close = (apart > 0) & (apart < _VARIATION * self.sizes[nearest])
        # One that takes in a second part is no other reading of the first.
        return np.where(is_close & (self.merit >= 0) & (taken_in == has_nearest), nearest, -1), apart

    def others(self, parts: list[int], objects: np.ndarray) -> dict[int, Offer]:
        """Return a few variants of each part, and on each object the likeliest masks that are unlike any kept."""
        found: dict[int, Offer] = {}
        varied, closest = self._varied(parts)
        variants = dict.fromkeys(parts, 0)
        room = (_SPARE + _SPARE_EACH * np.bincount(objects[parts], minlength=objects.max() + 1)).tolist()
        ranked = self.likeliest[~np.isin(self.likeliest, parts)]
        columns = (each[ranked].tolist() for each in (varied, self.sizes, objects))
        for number, part, size, own in zip(ranked.tolist(), *columns, strict=True):
            if part >= 0 and variants[part] < _VARIANTS:
                if closest[number] > 1 + size // 30:
                    found[number] = Offer(variant_of=part)
                    variants[part] += 1
            elif room[own] and closest[number] > 1 + 0.15 * size:
                found[number] = Offer(doubtful=True)
                room[own] -= 1
            if number in found:
                others, shared = self.alike(number)
                closest[others] = np.minimum(closest[others], self.sizes[others] + size - 2 * shared)
        return found


def readings(
    masks: Sets,
    objects: np.ndarray,
    words: np.ndarray,
    logits: np.ndarray,
    doubtful: np.ndarray,
    parted: np.ndarray,
    merge: float,
    unrivalled: float,
) -> dict[int, Offer]:
    """Choose among some scored guesses, and return the facts about each that is offered, by its number.

    The arrays have one entry for each mask; ``doubtful`` and ``parted`` are as ``Guess`` has them. A mask is accepted
    if it holds, and has less than ``merge`` of its cells in any longer one of its word. Masks of two words may overlap,
    unless one is much the surer. Ink that nothing accepted has is offered as its likeliest mask, down to a logit of
    minus ``unrivalled``. A parted mask is a variant of the part in which it lies.
    """
    if not masks.count:
        return {}
    rivals = _Rivals(masks, words, precedence_of(logits, doubtful))
    accepted = rivals.surest(rivals.longest(merge))
    found = dict.fromkeys(accepted, Offer())
    for number in rivals.sole(accepted, -unrivalled):
        found[number] = Offer(doubtful=bool(doubtful[number]), sole=True)
    parts = list(found)
    found |= rivals.others(parts, objects)
    whole = set(parts)
    for number in (each for each in np.flatnonzero(parted).tolist() if each not in whole):
        others, shared = rivals.alike(number)
        for part in others[shared == rivals.sizes[number]].tolist():
            if part in whole:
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
