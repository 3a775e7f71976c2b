"""The stages that train a finder and the energies."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from zeroc.energy.finder import Finder
from zeroc.energy.networks import Networks
from zeroc.propose.family import networks_of
from zeroc.training.dataset import TRAINING, Dataset
from zeroc.training.labellers import labeller_for
from zeroc.training.lessons import Batch
from zeroc.training.losses import PluginLosses
from zeroc.training.module import Training
from zeroc.training.objective import Objective, Replayed
from zeroc.training.recipe import FinderStage, Recipe


def untrained(recipe: Recipe) -> Networks:
    """Make a recipe's networks from its seed, leaving the global random state as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.seed)
        return networks_of(recipe.manifest())


class FinderTraining(Training):
    """Trains a finder by its own loss."""

    def __init__(self, recipe: Recipe, finder: Finder) -> None:
        finding = recipe.finding or FinderStage()
        super().__init__(recipe, recipe.finder_steps, finding.learning_rate)
        self.finding, self.finder = finding, finder
        self.dataset: Dataset[Any] = Dataset(recipe, TRAINING, self._prepared)

    def _prepared(self, example: Any, _rng: np.random.Generator) -> Any:
        return self.finder.prepared(example)

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, dict[str, Tensor]]:
        chosen = rng.integers(self.finding.examples, size=self.share(self.finding.batch)).tolist()
        terms = self.finder.terms([self.dataset[index] for index in chosen], rng)
        return torch.stack(list(terms.values())).sum(), terms

    def clipped(self) -> list[torch.nn.Module]:
        return [self.finder]


class EnergyTraining(Training):
    """Trains a model's energies by the objective."""

    def __init__(self, recipe: Recipe, networks: Networks) -> None:
        super().__init__(recipe, recipe.steps, recipe.learning_rate)
        self.networks = networks
        self.labeller = labeller_for(recipe.framing, recipe.architecture)(recipe, networks.finder)
        self.dataset = Dataset(recipe, TRAINING, self.labeller.prepared)
        self.losses = PluginLosses(recipe)

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, dict[str, Tensor]]:
        """Some of the batch is from the replay buffer, where chains start again from where others ended."""
        recipe, size = self.recipe, self.share(self.recipe.batch)
        again = rng.binomial(size, recipe.replay) if self.buffer else 0
        old = [self.buffer[slot] for slot in rng.integers(len(self.buffer), size=again)]
        fresh = rng.integers([recipe.examples, 2**31], size=(size - again, 2)).tolist()
        shown = [(index, view) for index, view, *_ in (*old, *fresh)]
        batch = Batch([self.labeller.shown(self.dataset[index], view) for index, view in shown])
        replayed = [Replayed(n, word, np.array(cells)) for n, (_, _, ends) in enumerate(old) for word, cells in ends]

        objective = Objective(self.networks, recipe, batch, rng, replayed).over(self.labeller.sources)
        objective.terms |= self.losses(objective, self.global_step)
        for example in range(again, size) if objective.ends else ():
            ends = [(end.word, end.cells.tolist()) for end in objective.ends if end.example == example]
            self.buffer.append((*shown[example], ends))
        return objective.loss(), objective.terms

    def clipped(self) -> list[torch.nn.Module]:
        return self.networks.apart()
