"""The ``photo`` model: a domain, a proposer and predicates, as a user's own would be."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from pycocotools.mask import iou
from scipy.special import expit, logit

from zeroc import Candidate, Field, Model, Proposer
from zeroc.core.predicate import Scorer
from zeroc.domains.boxes.definitions import BoxScorer
from zeroc.domains.boxes.spatial import BOX_WORDS
from zeroc.domains.boxes.words import COLOURS
from zeroc.domains.photo.colours import ColourScorer
from zeroc.domains.photo.domain import Photographs
from zeroc.domains.photo.spelling import slip_for, suggestion
from zeroc.domains.photo.words import COMPUTED, NOUNS
from zeroc.domains.supplied.domain import SuppliedField
from zeroc.propose.suppression import survivors

#: The detector's scores run low. The first becomes 0.5, and a box under the second counts for nothing.
_THRESHOLD, _FAINT = 0.08, 0.01
#: Two boxes are of one thing from this IoU; and one is a piece of the other if this share of it lies within that.
_OVERLAP, _NESTED = 0.4, 0.8
#: How much steeper the logit is made, and the least that a candidate has.
_STEEPER, _DOUBTFUL = 2.0, -2.5


def _larger(*boxes: np.ndarray) -> np.ndarray:
    return np.greater(*((box[..., 2:4] - box[..., :2] + 1).prod(-1) for box in boxes))


def _things(boxes: np.ndarray, scores: np.ndarray) -> dict[int, float]:
    """Return the place and the score of one box for each thing, of boxes that are given best first.

    The detector was trained to give each thing one box, so where it is unsure which, they share the thing's score,
    and it is their sum. It also boxes a piece of a thing, or a group: of two that nest, the better is kept.
    """
    if not len(boxes):
        return {}
    alike = iou(boxes, boxes, [0] * len(boxes)) > _OVERLAP
    within = iou(boxes, boxes, [1] * len(boxes)) > _NESTED
    nested = within | within.T
    best = np.array(survivors(range(len(boxes)), lambda place, kept: alike[place, kept].any()))
    totals = np.bincount(best[alike[:, best].argmax(1)], scores, len(boxes))
    ranked = best[np.argsort(-totals[best], kind="stable")].tolist()
    return {place: totals[place] for place in survivors(ranked, lambda place, kept: nested[place, kept].any())}


class Nouns(Proposer):
    """Asks the detector for each noun apart, so that no noun changes another's boxes."""

    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        return [self.named(field, [word.name for word in self.primitives]) for field in fields]

    def named(self, field: Field, nouns: Sequence[str]) -> list[Candidate]:
        (owl, encoding), extents = cast(SuppliedField, field).labels, cast(SuppliedField, field).extents
        boxes = np.hstack([extents[:, :2], extents[:, 2:] - extents[:, :2] + 1]).astype(float)
        found = []
        for noun, scores in zip(nouns, expit(owl.logits(encoding, nouns).T), strict=True):
            order = np.argsort(-scores, kind="stable")[: (scores > _FAINT).sum()]
            for place, score in _things(boxes[order], scores[order]).items():
                own = _STEEPER * (logit(min(score, 1 - _FAINT)) - logit(_THRESHOLD))
                found.append(Candidate(noun, order[[place]], float(own)))
        return [each for each in found if each.logit > _DOUBTFUL]


class _PhotoModel(Model):
    def find(self, field: Field, kinds: Collection[str]) -> tuple[Field, list[Candidate]]:
        """Where nothing is found of a noun that may be misspelt, say so."""
        field, found = super().find(field, kinds)
        absent = sorted(set(kinds) - {each.primitive for each in found if each.logit >= 0})
        doubts = [f'found no "{noun}"; did you mean "{suggestion(noun)}"?' for noun in absent if suggestion(noun)]
        return replace(field, warnings=(*field.warnings, *doubts)) if doubts else field, found


_SCORERS: dict[str, Scorer | None] = {
    **{word.name: word.scorer for word in BOX_WORDS},
    **{name: ColourScorer(number) for number, name in enumerate(COLOURS)},
    "larger": BoxScorer(_larger),
    "same_color": ColourScorer(),
}
_WORDS = [word.scored_by(_SCORERS[word.name]) for word in COMPUTED]
MODEL = _PhotoModel("photo", Photographs(), [Nouns(*NOUNS)], _WORDS, nouns=True)
MODEL.vocabulary = replace(MODEL.vocabulary, slip_for=slip_for)
