"""The way by which every stage of training gets its examples."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from zeroc.core.examples import Example
from zeroc.io.cache import cached_example
from zeroc.training.recipe import Recipe

T = TypeVar("T")
TRAINING, VALIDATION = 1, 2


class Dataset(Generic[T]):
    """One split of a recipe's data. Each example is generated and prepared when it is first needed, and then kept."""

    def __init__(self, recipe: Recipe, split: int, prepared: Callable[[Example, np.random.Generator], T]) -> None:
        self.recipe, self.split, self.prepared = recipe, split, prepared
        self._kept: dict[int, T] = {}

    def __getitem__(self, index: int) -> T:
        if index not in self._kept:
            seed = self.recipe.seed
            example = cached_example(self.recipe.data, seed, index, self.split)
            self._kept[index] = self.prepared(example, np.random.default_rng([seed, self.split, index]))
        return self._kept[index]
