"""Each word's quality on the examples that training held out, from their pixels."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from zeroc.core.domain import Image
from zeroc.core.model import Model
from zeroc.training.batches import VALIDATION
from zeroc.training.recipe import Recipe
from zeroc.training.teaching.report import f1_interval


class Quality(NamedTuple):
    """A word's counts."""

    word: str
    hits: int
    false: int
    missed: int

    def __str__(self) -> str:
        if not (cases := self.hits + self.false + self.missed):
            return f"{self.word}: no held-out case"
        f1 = 2 * self.hits / (self.hits + cases)
        low, high = f1_interval(f1, cases)
        counts = f"{self.hits} found, {self.missed} missed, {self.false} false"
        return f"{self.word}: F1 {f1:.2f} (95% interval {low:.2f} to {high:.2f}); {counts}"


def qualities(model: Model, recipe: Recipe) -> list[Quality]:
    """A part is found if one of its kind has an IoU of a half with it. Other words are judged on outlined parts."""
    counts = defaultdict[str, np.ndarray](lambda: np.zeros(3, int))
    for index in range(recipe.validation):
        example = recipe.data.example(recipe.seed, index, VALIDATION)
        (scene,), tables = model.scenes([model.domain.encode(Image("", example.image))]), recipe.data.tables(example)
        found, true = ([part.mask for part in parts] for parts in (scene.parts, example.parts))
        overlaps = np.reshape([(a & b).sum() / (a | b).sum() for a in found for b in true], (len(found), len(true)))
        ours, theirs = linear_sum_assignment(-overlaps)
        ours, theirs = (each[overlaps[ours, theirs] >= 0.5] for each in (ours, theirs))
        kinds = (
            np.array([part.kind for part in scene.parts], str),
            np.array([part.primitive for part in example.parts], str),
        )
        for word in recipe.predicates:
            if word.proposes:
                said, holds = (each == word.name for each in kinds)
                hits = (said[ours] & holds[theirs]).sum()
            else:
                labels = tables[word.name][np.ix_(*[theirs] * word.arity)]
                said, holds = (
                    (scene.scores(word.name)[np.ix_(*[ours] * word.arity)] >= 0.5) & ~np.isnan(labels),
                    labels > 0,
                )
                hits = (said & holds).sum()
            counts[word.name] += hits, said.sum() - hits, holds.sum() - hits
    return [Quality(word.name, *counts[word.name].tolist()) for word in recipe.predicates]
