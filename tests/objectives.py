"""The objective of a recipe on its first examples, as a step of training takes it."""

import numpy as np

from zeroc.training.lessons import Batch
from zeroc.training.objective import Objective
from zeroc.training.stages import EnergyTraining, untrained


class Lessons:
    def __init__(self, recipe, count, networks=None):
        self.recipe, self.networks = recipe, networks or untrained(recipe)
        stage = EnergyTraining(recipe, self.networks)
        self.sources = stage.labeller.sources
        self.batch = Batch([stage.labeller.shown(stage.dataset[index], index) for index in range(count)])

    def objective(self, seed, sources=None):
        objective = Objective(self.networks, self.recipe, self.batch, np.random.default_rng(seed))
        return objective.over(self.sources if sources is None else sources)
