"""The training recipe: one file that settles the data, the networks and the objective."""

from pathlib import Path
from typing import Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from zeroc.data.examples import Questioned
from zeroc.data.geometry import OUTLINES
from zeroc.data.recipes import DataRecipe
from zeroc.energy.manifest import Architecture, Framing, Lexicon, Manifest, Sampling
from zeroc.errors import hint
from zeroc.files import WEIGHTS
from zeroc.settings import Settings, locate, overlaid, read_yaml, validate
from zeroc.vocabulary import STANDARD, WORD_HEAD, Predicate, key

_ON_GRIDS = STANDARD | {key(name): Predicate(name, proposes=True) for name in OUTLINES}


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


class RealQuestions(Settings):
    """A real CLEVR folder to train on as well: its question file, with answers, and its pictures."""

    questions: str
    pictures: str
    #: Use only this many pictures, the first that the file asks about.
    first: PositiveInt | None = None
    #: Real pictures in each step, each with all its questions.
    batch: PositiveInt = 4


class Questions(Settings):
    """The second stage of a model with word vectors: learning its words from answers."""

    lexicon: Lexicon = Lexicon()
    operators: Literal["nesycoco", "left"] = "nesycoco"
    steps: NonNegativeInt = 5000
    batch: PositiveInt = 24
    programs: PositiveInt = 24
    learning_rate: PositiveFloat = 3e-3
    real: RealQuestions | None = None


class Recipe(Settings):
    """Everything that training needs. docs/training.md explains each key."""

    name: str
    seed: NonNegativeInt = 0
    #: A model whose object finder is kept, so that only the words are learned. With no steps, they are kept too.
    base: str | None = None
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
    questions: Questions | None = None

    @model_validator(mode="before")
    @classmethod
    def _like(cls, document: Any) -> Any:
        return _inherited(document)

    @model_validator(mode="after")
    def _parts_agree(self) -> "Recipe":
        kind = {"render": "picture", "strokes": "drawing", "clevr": "scene", "reascan": "scene"}.get(
            self.data.generator, "grid"
        )
        if self.framing.kind != kind or (kind == "scene" and not self.framing.side):
            raise ValueError(f"this data needs framing: {{kind: {kind}{', side: 192' * (kind == 'scene')}}}")
        for word in self.vocabulary:
            if key(word) not in self._teachable:
                raise ValueError(f'vocabulary: this data does not label "{word}"{hint(word, self._teachable)}')
        words = self.predicates
        if not any(word.proposes for word in words):
            raise ValueError("vocabulary: name a primitive, such as Line")
        from_answers = self.questions or any(word.head == WORD_HEAD for word in words)
        if from_answers and not (self.questions and set(words) == set(self._teachable.values()) and kind == "scene"):
            raise ValueError(
                "learning from answers needs the clevr or reascan generator, all its words, and a questions section"
            )
        if self.base and not self.questions:
            raise ValueError("base: it goes with a questions section; zeroc learn adds a word to other models")
        return self

    @property
    def _teachable(self) -> dict[str, Predicate]:
        return self.data.words if isinstance(self.data, Questioned) else _ON_GRIDS

    @property
    def predicates(self) -> tuple[Predicate, ...]:
        """The declarations of the vocabulary's words."""
        return tuple(dict.fromkeys(self._teachable[key(word)] for word in self.vocabulary))

    def manifest(self, **calibrated: Any) -> Manifest:
        """Describe the model that this recipe trains."""
        return Manifest(
            name=self.name,
            vocabulary=self.predicates,
            framing=self.framing,
            architecture=self.architecture,
            sampling=self.sampling,
            lexicon=self.questions.lexicon if self.questions else None,
            **calibrated,
        )


def _inherited(document: Any) -> Any:
    """Fill in what a recipe leaves out from the recipe that it is ``like``."""
    if not isinstance(document, dict) or "like" not in document:
        return document
    return overlaid(read_yaml(_find(str(document["like"]))), {k: v for k, v in document.items() if k != "like"})


def _find(name: str | Path) -> Path:
    return locate(name, {path.parent.name: path for path in WEIGHTS.glob("*/recipe.yaml")}, "training recipe")


def read_recipe(name: str | Path) -> Recipe:
    """Read a recipe file, or the recipe of a shipped model."""
    path = _find(name)
    return validate(Recipe, read_yaml(path), path)
