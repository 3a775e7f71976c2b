"""Choosing among the overlapping masks that the energies have scored on one object."""

import math
from collections.abc import Iterable
from functools import reduce
from operator import or_

import numpy as np

#: Another reading of an accepted mask is kept with a logit that just fails.
SECOND_READING = -0.3
#: The doubtful candidates that an object keeps: this many, and so many more for each that is accepted.
_SPARE = (14, 2)
#: The most variants of one accepted mask.
_VARIANTS = 3
#: A mask adds nothing if its own word has this share of it; or any word a lesser share, by this much in the logit.
_EXPLAINED, _OUTDONE, _SURER = 0.9, 0.55, 2.0


def readings(
    masks: list[np.ndarray],
    words: np.ndarray,
    logits: np.ndarray,
    merge: float,
    unrivalled: float,
    parted: Iterable[int] = (),
) -> dict[int, tuple[float, int | None]]:
    """Choose among one object's masks, and return the logit of each that is kept, and what it is a variant of.

    Of the masks of one word that hold, the longest go first, and each must have less than ``merge`` of its cells in
    any other. Masks of two words may overlap, unless one is much the surer. An accepted mask keeps a few
    variants that also hold. The likeliest of the rest are kept as doubtful, if they are not much like one that is kept.
    Cells that nothing accepted has go to their likeliest mask, down to a logit of minus ``unrivalled``.
    A ``parted`` mask is a variant of the accepted one in which it lies, with that one's logit: the energies would
    refuse it for stopping short.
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
        if logits[number] > -unrivalled and sizes[number] > 6 and shared(number, kept) < 0.3:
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
            found[number] = min(float(logits[number]), SECOND_READING), None
    for number in (each for each in parted if each not in kept):
        for other in (each for each in kept if words[each] == words[number] and shared(number, [each]) == 1):
            found[number] = kept[other], other
    return found
