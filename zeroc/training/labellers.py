"""A labeller: how a domain's examples become lessons, and which masks its energies are trained on."""

from dataclasses import replace
from typing import Any, ClassVar, cast

import numpy as np

from zeroc.core import registry
from zeroc.core.cells import Cells, Sets
from zeroc.core.domain import Domain
from zeroc.core.examples import Example
from zeroc.core.field import Field
from zeroc.energy.curves.primitives import TEMPERATURE
from zeroc.energy.manifest import Architecture, Calibration
from zeroc.propose.family import GuessFamily, family_of
from zeroc.training.labels import WRONG, covered_cells, grades, word_tables
from zeroc.training.lessons import GradedGuesses, Lesson
from zeroc.training.objective import Source
from zeroc.training.recipe import Recipe, Weights
from zeroc.training.regression import fitted_calibration
from zeroc.training.sources.blends import blend_terms
from zeroc.training.sources.chains import chain_terms
from zeroc.training.sources.corruptions import spoiled_terms
from zeroc.training.sources.guesses import guess_terms, guessed_pair_terms
from zeroc.training.sources.pairs import pair_terms

#: The most guesses that are kept of an example: the nearest to its parts, and as many others.
_KEPT = 40
#: A guess is an instance of the part that it has the best logit for, from this logit.
_INSTANCE = 0.5


class Labeller:
    """For a domain whose parts are found by chains. A shipped domain's own is in ``labeller.py``, beside it."""

    serves: ClassVar[type] = Domain
    sources: ClassVar[tuple[Source, ...]] = (chain_terms, spoiled_terms, pair_terms)

    def __init__(self, recipe: Recipe, finder: Any = None) -> None:
        self.recipe, self.domain = recipe, recipe.framing.seeing(finder)
        words = recipe.manifest().trained_words
        self.primitives = [word.name for word in words if word.proposes]
        self.scored = [word for word in words if not word.proposes]

    def field(self, example: Example) -> Field:
        """Turn an example into cells."""
        return self.domain.encode(example.shown(self.domain.medium), self.domain.medium.ground)

    def prepared(self, example: Example, rng: np.random.Generator) -> Any:
        """Do all that is done only once to an example."""
        field = self.field(example)
        return self.of_visible(example, field.cells, covered_cells(field, [part.mask for part in example.parts]))

    def shown(self, prepared: Any, view: int) -> Lesson:
        """Return the lesson of a prepared example. One that looks different each time is seeded by ``view``."""
        return prepared

    def lesson(self, example: Example, cells: Cells, truth: np.ndarray) -> Lesson:
        """Label an example whose parts cover some (parts, cells)."""
        numbers = {name: number for number, name in enumerate(self.primitives)}
        return Lesson(
            cells=cells,
            truth=truth,
            word=np.array([numbers.get(part.primitive, -1) for part in example.parts], np.int64),
            meant=np.array([part.box for part in example.parts], np.int64).reshape(-1, 4),
            figure=np.array([part.figure for part in example.parts], np.int64),
            tables=word_tables(self.recipe.data, self.scored, example, cells, truth),
        )

    def of_visible(self, example: Example, cells: Cells, truth: np.ndarray) -> Lesson:
        """Label just the parts that the vocabulary names and that can be seen."""
        named = np.isin([part.primitive for part in example.parts], self.primitives)
        kept = np.flatnonzero(named & (truth.sum(1) >= 2))
        return self.lesson(replace(example, parts=[example.parts[number] for number in kept]), cells, truth[kept])

    def calibration(self, name: str, energy: np.ndarray, positive: np.ndarray) -> Calibration:
        """Calibrate a word, given its energies on validation masks and which of those are instances."""
        return fitted_calibration(energy, positive)

    @staticmethod
    def teaching(architecture: Architecture) -> dict[str, Any]:
        """Return the keys of the recipe that teaches a primitive."""
        # The graded term must outweigh the contrasts.
        weights = Weights(contrast=0.15, kl=0.05, neg=0.15, em=0.02)
        if not architecture.proposer:
            return {"chains": 2, "weights": weights}
        # The energy mostly judges the proposer's guesses, so few steps run chains.
        return {"chains": 2, "sampled": 0.1, "weights": weights.model_copy(update={"margin": 2.0})}

    @staticmethod
    def of_taught(fitted: Calibration) -> Calibration:
        """Some made-up negatives of a taught primitive are true instances, which would make every score unsure."""
        return fitted.model_copy(update={"temperature": 0.06})


class GuessLabeller(Labeller):
    """For a domain whose family guesses masks. Each guess is graded against the true parts."""

    sources = (guess_terms, blend_terms, guessed_pair_terms)

    def __init__(self, recipe: Recipe, finder: Any = None) -> None:
        super().__init__(recipe, finder)
        self.family = cast(GuessFamily, family_of(self.domain))

    def true_cells(self, field: Field, example: Example) -> tuple[np.ndarray, np.ndarray]:
        """Mark the (parts, cells) that each true part may have, and those that it must."""
        cores = [part.mask if part.core is None else part.core for part in example.parts]
        return covered_cells(field, [part.mask for part in example.parts]), covered_cells(field, cores)

    def prepared(self, example: Example, rng: np.random.Generator) -> Lesson:
        field = self.field(example)
        sets = Sets.of([guess.cells for guess in self.family.guesses(field)])
        masks = np.zeros((sets.count, len(field.cells)), np.float32)
        masks[sets.owner, sets.cell] = 1
        under, core = self.true_cells(field, example)
        lesson = self.lesson(example, field.cells, under)
        as_parts = grades(masks, under, core, self.recipe.right, self.recipe.wrong)
        words = range(len(self.primitives))
        logits = np.stack([as_parts[:, lesson.word == word].max(1, initial=WRONG) for word in words], 1)

        unknown = (under.sum(0) == 0) & bool(example.notes.get("unlabelled"))
        order = np.argsort(-logits.max(1) - rng.random(sets.count), kind="stable")
        order = order[(masks @ unknown <= 0.5 * sets.sizes)[order]]
        kept = np.concatenate([order[:_KEPT], rng.permutation(order[_KEPT:])[:_KEPT]])
        masks, as_parts = masks[kept] > 0, as_parts[kept]

        best = np.pad(as_parts, ((0, 0), (0, 1)), constant_values=_INSTANCE).argmax(1)
        part = np.where(best < len(under), best, -1)
        truth = under.copy()
        for number in np.unique(part[part >= 0]):
            truth[number] = masks[as_parts[:, number].argmax()]
        return replace(lesson, truth=truth, guesses=GradedGuesses(masks, logits[kept], part, unknown))

    def calibration(self, name: str, energy: np.ndarray, positive: np.ndarray) -> Calibration:
        """The energies are trained as logits. They need a fit only if they saw a user's few examples often."""
        if self.recipe.data.files and min(positive.sum(), (~positive).sum()) >= 10:
            return fitted_calibration(energy, positive, balanced=False)
        return Calibration(bias=TEMPERATURE * self.recipe.leaning.get(name, 0), temperature=TEMPERATURE)

    @staticmethod
    def teaching(architecture: Architecture) -> dict[str, Any]:
        return {"chains": 1, "sampled": 0.05, "weights": Weights(graded=0.1)}

    @staticmethod
    def of_taught(fitted: Calibration) -> Calibration:
        return fitted


def labeller_for(domain: Domain, architecture: object = None) -> type[Labeller]:
    """Return the labeller of a domain's models, or of those with an architecture that has its own."""
    return cast(type[Labeller], registry.serving(Labeller, "labeller", architecture, domain))
