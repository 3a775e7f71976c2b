"""The baseline ``geometry``: ``sketch`` with every word computed, to show what learning adds.

It has that model's tracing, guesses, choice among readings, matcher and ranking. A primitive is a ``Fit`` within
``Limits``, and every other word is the definition that labels the training data of ``sketch``.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import cast

import numpy as np

from zeroc.core.field import Field
from zeroc.core.model import Model
from zeroc.core.predicate import Predicate
from zeroc.core.proposer import Candidate, Proposer
from zeroc.core.scene import Scene
from zeroc.core.tables import Arguments
from zeroc.data.strokes.pairs import StrokePairs
from zeroc.domains.strokes.definitions import (
    ATTRIBUTES,
    NO,
    RELATIONS,
    Stroke,
    StrokeMeasures,
    Tolerances,
    attributes_of,
    relations_of,
)
from zeroc.domains.strokes.field import TracedField
from zeroc.experiments.fits import KINDS, Fits, Limits, Tracing
from zeroc.io.models import own_model
from zeroc.propose.guesses import GuessProposer, ScoredGuesses
from zeroc.training.recipe import read_recipe

NAME = "geometry"


def _tracing(field: Field) -> Tracing:
    return field.once(Tracing, lambda: Tracing(cast(TracedField, field)))


class FitProposer(Proposer):
    """Takes the guesses of a learned proposer, and scores them by their fits."""

    def __init__(self, learned: GuessProposer) -> None:
        super().__init__(*learned.primitives)
        self.guesses, self.merge, self.unrivalled = learned.guesses, learned.manifest.sampling.merge, learned.unrivalled

    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        return [self._candidates(field) if len(field.cells) else [] for field in fields]

    def _candidates(self, field: Field) -> list[Candidate]:
        guesses = self.guesses(field)
        fits = Fits.of(_tracing(field), [guess.cells for guess in guesses])
        return ScoredGuesses.of(guesses, Limits().logits(fits)).candidates(field, KINDS, self.merge, self.unrivalled)


@dataclass(frozen=True)
class DefinitionScorer:
    """One attribute or relation. A pass computes all the words of that arity, in the cells of the coarser figure."""

    word: Predicate
    tolerances: Tolerances
    #: What is added to its logit.
    leaning: float

    def __call__(self, scene: Scene, arguments: Arguments) -> np.ndarray:
        words, compute = (ATTRIBUTES, self._attributes) if self.word.arity == 1 else (RELATIONS, self._relations)
        logits = arguments.once(DefinitionScorer, lambda: compute(scene, arguments))
        return logits[:, words.index(self.word)] + self.leaning

    def _measures(self, scene: Scene, operand: int, pitch: float) -> StrokeMeasures:
        kind, cells = scene.kind(operand), scene.members[operand]

        def measure() -> StrokeMeasures:
            path = _tracing(scene.field).path(cells) / pitch
            if kind == "Circle":
                path = np.append(path, path[0])
            return StrokeMeasures(Stroke(kind, path), self.tolerances)

        return scene.field.once((self.tolerances, kind, cells.tobytes(), pitch), measure)

    def _attributes(self, scene: Scene, arguments: Arguments) -> np.ndarray:
        logits = np.empty((len(arguments.rows), len(ATTRIBUTES)), np.float32)
        for row, (operand,) in enumerate(arguments.operands[arguments.rows].tolist()):
            cells = scene.members[operand]
            pitch = scene.field.cells.pitch[cells[0]]
            others = _tracing(scene.field).others(cells) / pitch
            logits[row] = attributes_of(self._measures(scene, operand, pitch), others, self.tolerances)
        return logits

    def _relations(self, scene: Scene, arguments: Arguments) -> np.ndarray:
        pairs = [tuple(pair) for pair in arguments.operands[arguments.rows].tolist()]
        known: dict[tuple[int, ...], np.ndarray] = {}
        for one, other in pairs:
            if one == other:
                known[one, other] = np.full(len(RELATIONS), NO)
            elif (one, other) not in known:
                pitch = max(scene.field.cells.pitch[scene.members[each][0]] for each in (one, other))
                measures = self._measures(scene, one, pitch), self._measures(scene, other, pitch)
                known[one, other], known[other, one] = relations_of(*measures, self.tolerances)
        return np.array([known[pair] for pair in pairs], np.float32).reshape(-1, len(RELATIONS))


@cache
def baseline() -> Model:
    """Put the baseline together. Its words have the tolerances and the leanings that ``sketch`` was trained with."""
    sketch, recipe = own_model("sketch", "cpu"), read_recipe("sketch")
    tolerances = cast(StrokePairs, recipe.data).tolerances
    words = [
        word.scored_by(DefinitionScorer(word, tolerances, recipe.leaning.get(word.name, 0.0)))
        for word in (*ATTRIBUTES, *RELATIONS)
    ]
    proposer = FitProposer(cast(GuessProposer, sketch.proposers[0]))
    return Model(NAME, sketch.domain, [proposer], words, slack=sketch.slack, ranking=sketch.ranking)
