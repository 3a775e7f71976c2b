"""The training recipe: one file that settles the data, the networks and the objective."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from zeroc.data.geometry import OUTLINES
from zeroc.data.recipes import DataRecipe
from zeroc.energy.manifest import Architecture, Framing, Manifest, Sampling
from zeroc.errors import hint
from zeroc.files import WEIGHTS
from zeroc.settings import Settings, locate, read_yaml, validate
from zeroc.vocabulary import STANDARD, Predicate, key

_TEACHABLE = STANDARD | {key(name): Predicate(name, proposes=True) for name in OUTLINES}


class Weights(Settings):
    """The weight of each term of the objective. Zero leaves a term out."""

    contrast: NonNegativeFloat = 1.0
    kl: NonNegativeFloat = 0.1
    pos_std: NonNegativeFloat = 0.1
    em: NonNegativeFloat = 0.1
    neg: NonNegativeFloat = 0.5
    step: NonNegativeFloat = 1.0
    seed: NonNegativeFloat = 1.0
    relation_contrast: NonNegativeFloat = 1.0
    relation_pos_std: NonNegativeFloat = 0.1
    relation_neg: NonNegativeFloat = 1.0


class Recipe(Settings):
    """Everything that training needs. docs/training.md explains each key."""

    name: str
    seed: NonNegativeInt = 0
    data: DataRecipe
    vocabulary: tuple[str, ...]
    framing: Framing = Framing()
    architecture: Architecture = Architecture()
    sampling: Sampling = Sampling()
    weights: Weights = Weights()
    examples: PositiveInt = 20_000
    validation: PositiveInt = 1000
    steps: NonNegativeInt = 6000
    batch: PositiveInt = 16
    chains: PositiveInt = 4
    loose: NonNegativeInt = 512
    replay: float = Field(default=0.2, ge=0, lt=1)
    learning_rate: PositiveFloat = 3e-3
    precision: Literal["32-true", "bf16-mixed"] = "32-true"
    #: A mask is an instance from this IoU with a true one, and a negative below ``wrong``.
    right: float = Field(default=1.0, gt=0, le=1)
    wrong: float = Field(default=1.0, gt=0, le=1)
    checkpoint_every: PositiveInt = 500

    @field_validator("vocabulary")
    @classmethod
    def _teachable(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        for word in words:
            if key(word) not in _TEACHABLE:
                raise ValueError(f'no generator labels "{word}"{hint(word, _TEACHABLE)}')
        if not any(_TEACHABLE[key(word)].proposes for word in words):
            raise ValueError("name a primitive, such as Line")
        return tuple(dict.fromkeys(_TEACHABLE[key(word)].name for word in words))

    def manifest(self, **calibrated: Any) -> Manifest:
        """Describe the model that this recipe trains."""
        vocabulary = tuple(_TEACHABLE[key(word)] for word in self.vocabulary)
        return Manifest(
            name=self.name,
            vocabulary=vocabulary,
            framing=self.framing,
            architecture=self.architecture,
            sampling=self.sampling,
            **calibrated,
        )


def read_recipe(name: str | Path) -> Recipe:
    """Read a recipe file, or the recipe of a shipped model."""
    path = locate(name, {path.parent.name: path for path in WEIGHTS.glob("*/recipe.yaml")}, "training recipe")
    return validate(Recipe, read_yaml(path), path)
