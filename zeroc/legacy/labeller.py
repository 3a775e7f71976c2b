"""Lessons for rounded heads, and for the domains that show an example differently each time."""

from typing import Any

import numpy as np

from zeroc.core.examples import Example
from zeroc.energy.manifest import Architecture
from zeroc.legacy.objective import rounded_terms
from zeroc.legacy.storage import RoundedArchitecture
from zeroc.legacy.views import Viewed
from zeroc.training.labellers import Labeller, labeller_for
from zeroc.training.lessons import Lesson
from zeroc.training.recipe import Recipe, Weights


class ViewLabeller(Labeller):
    """Keeps each example as its domain prepares it, and labels each view."""

    serves = Viewed
    domain: Viewed

    def prepared(self, example: Example, rng: np.random.Generator) -> Example:
        return self.domain.prepare(example)

    def shown(self, prepared: Example, view: int) -> Lesson:
        masks = np.array([part.mask for part in prepared.parts], bool).reshape(-1, *prepared.image.shape[:2])
        cells, truth = self.domain.view(prepared.image, masks, np.random.default_rng(view))
        return self.of_visible(prepared, cells, np.array(truth, bool).reshape(len(masks), len(cells)))


class RoundedLabeller(Labeller):
    """Takes its lessons from the domain's own labeller."""

    serves, sources = RoundedArchitecture, (rounded_terms,)

    def __init__(self, recipe: Recipe, finder: Any = None) -> None:
        super().__init__(recipe, finder)
        self.own = labeller_for(recipe.framing)(recipe, finder)

    def prepared(self, example: Example, rng: np.random.Generator) -> Any:
        return self.own.prepared(example, rng)

    def shown(self, prepared: Any, view: int) -> Lesson:
        return self.own.shown(prepared, view)

    @staticmethod
    def teaching(architecture: Architecture) -> dict[str, Any]:
        return {"weights": Weights()}
