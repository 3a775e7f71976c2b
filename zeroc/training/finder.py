"""The first stage for a domain that has a finder."""

from typing import Any

import torch
from torch import Tensor

from zeroc.energy.finder import Finder
from zeroc.io.cache import cached_example
from zeroc.training.batches import TRAINING
from zeroc.training.module import Training
from zeroc.training.recipe import FinderStage, Recipe


class FinderTraining(Training):
    """Trains a finder by its own loss. Each example is generated when it is first needed, and then kept."""

    def __init__(self, recipe: Recipe, finder: Finder) -> None:
        finding = recipe.finding or FinderStage()
        super().__init__(recipe, recipe.finder_steps, finding.learning_rate)
        self.finding, self.finder, self._kept = finding, finder, dict[int, Any]()

    def _example(self, index: int) -> Any:
        if index not in self._kept:
            example = cached_example(self.recipe.data, self.recipe.seed, index, TRAINING)
            self._kept[index] = self.finder.prepared(example)
        return self._kept[index]

    def training_step(self, _batch: Any, _index: int) -> Tensor:
        """Draw a batch, and sum the finder's terms."""
        rng = self.step_rng()
        chosen = rng.integers(self.finding.examples, size=self.share(self.finding.batch)).tolist()
        terms = self.finder.terms([self._example(index) for index in chosen], rng)
        return self.finished(torch.stack(list(terms.values())).sum(), terms)

    def clipped(self) -> list[torch.nn.Module]:
        return [self.finder]
