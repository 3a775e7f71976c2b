"""The ``photo`` model: a domain, a proposer and predicates, as a user's own would be."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from pycocotools.mask import iou
from scipy.special import logit

from zeroc import Candidate, Field, Model, Proposer
from zeroc.core.predicate import Scorer
from zeroc.domains.boxes.definitions import BOX_RELATIONS, BoxScorer, without_colour
from zeroc.domains.boxes.words import COLOURS
from zeroc.domains.photo.colours import ColourScorer
from zeroc.domains.photo.domain import Photographs
from zeroc.domains.photo.words import COMPUTED, NOUNS
from zeroc.domains.supplied.domain import SuppliedField
from zeroc.propose.suppression import survivors

#: The detector's scores run low. This one becomes 0.5, and a box that overlaps a better one by so much is dropped.
_THRESHOLD, _OVERLAP = 0.08, 0.4
#: How much steeper the logit is made, and the least that a candidate has.
_STEEPER, _DOUBTFUL = 2.0, -2.5


def _larger(*boxes: np.ndarray) -> np.ndarray:
    return np.greater(*((box[..., 2:4] - box[..., :2] + 1).prod(-1) for box in boxes))


def _apart(boxes: np.ndarray) -> list[int]:
    """Return the places of those boxes, given best first, that overlap no better one."""
    overlaps = iou(boxes, boxes, [0] * len(boxes))
    return survivors(range(len(boxes)), lambda place, kept: (overlaps[place, kept] > _OVERLAP).any())


class Nouns(Proposer):
    """Asks the detector for each noun apart, so that no noun changes another's boxes."""

    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        return [self.named(field, [word.name for word in self.primitives]) for field in fields]

    def named(self, field: Field, nouns: Sequence[str]) -> list[Candidate]:
        (owl, encoding), extents = cast(SuppliedField, field).labels, cast(SuppliedField, field).extents
        boxes = np.hstack([extents[:, :2], extents[:, 2:] - extents[:, :2] + 1]).astype(float)
        found = []
        for noun, logits in zip(nouns, _STEEPER * (owl.logits(encoding, nouns).T - logit(_THRESHOLD)), strict=True):
            order = np.argsort(-logits, kind="stable")[: (logits > _DOUBTFUL).sum()]
            found += [Candidate(noun, np.array([cell]), float(logits[cell])) for cell in order[_apart(boxes[order])]]
        return found


_SCORERS: dict[str, Scorer] = {
    **{name: BoxScorer(without_colour(holds)) for name, holds in BOX_RELATIONS.items()},
    **{name: ColourScorer(number) for number, name in enumerate(COLOURS)},
    "larger": BoxScorer(_larger),
    "same_color": ColourScorer(),
}
_WORDS = [word.scored_by(_SCORERS[word.name]) for word in COMPUTED]
MODEL = Model("photo", Photographs(), [Nouns(*NOUNS)], _WORDS, nouns=True)
