"""Each word's quality on the examples that training held out, from their pixels."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from zeroc.core.media import Image
from zeroc.core.model import Model
from zeroc.training.dataset import VALIDATION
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


def _paired(found: list[np.ndarray], true: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Pair found masks with true ones, one to one, where their IoU is at least a half."""
    overlaps = np.reshape([(a & b).sum() / (a | b).sum() for a in found for b in true], (len(found), len(true)))
    ours, theirs = linear_sum_assignment(-overlaps)
    close = overlaps[ours, theirs] >= 0.5
    return ours[close], theirs[close]


def qualities(model: Model, recipe: Recipe) -> list[Quality]:
    """A part is found if one of its kind has an IoU of a half with it. Other words are judged on outlined parts."""
    counts = defaultdict[str, np.ndarray](lambda: np.zeros(3, int))
    for index in range(recipe.validation):
        example = recipe.data.example(recipe.seed, index, VALIDATION)
        tables = recipe.data.tables(example)
        (scene,) = model.scenes([model.domain.encode(Image("", example.image))])
        ours, theirs = _paired([part.mask for part in scene.parts], [part.mask for part in example.parts])
        for word in recipe.predicates:
            if word.proposes:
                said = np.array([part.kind == word.name for part in scene.parts], bool)
                holds = np.array([part.primitive == word.name for part in example.parts], bool)
                hits = (said[ours] & holds[theirs]).sum()
            else:
                labels = tables[word.name][np.ix_(*[theirs] * word.arity)]
                said = (scene.scores(word.name)[np.ix_(*[ours] * word.arity)] >= 0.5) & ~np.isnan(labels)
                holds = labels > 0
                hits = (said & holds).sum()
            counts[word.name] += hits, said.sum() - hits, holds.sum() - hits
    return [Quality(word.name, *counts[word.name].tolist()) for word in recipe.predicates]
