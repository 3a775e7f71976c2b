"""The training recipe: one file that settles the data, the networks and the objective."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from zeroc.core.domain import Domain
from zeroc.core.errors import hint
from zeroc.core.examples import Questioned
from zeroc.core.files import WEIGHTS
from zeroc.core.names import key
from zeroc.core.predicate import Predicate
from zeroc.core.settings import Settings, locate, overlaid, read_yaml, validate
from zeroc.energy.manifest import Architecture, Composing, Lexicon, Manifest, Sampling
from zeroc.io.recipes import DataRecipe, beside, names_files
from zeroc.io.stored import framing_of, read_framing
from zeroc.questions.program import OperatorsName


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
    #: These are terms of smooth energies alone.
    graded: NonNegativeFloat = 2.0
    relation_graded: NonNegativeFloat = 2.0
    relation_kl: NonNegativeFloat = 0.1
    relation_em: NonNegativeFloat = 0.1
    margin: NonNegativeFloat = 0.0
    completion: NonNegativeFloat = 1.0


class RealQuestions(Settings):
    """Real data to train on as well: a file of questions with answers, and a folder of pictures."""

    questions: str
    pictures: str
    #: Use only this many pictures, the first that the file asks about.
    first: PositiveInt | None = None
    #: Real pictures in each step, each with all its questions.
    batch: PositiveInt = 4


class Questions(Settings):
    """The second stage of a model with word vectors: learning its words from answers."""

    lexicon: Lexicon = Lexicon()
    operators: OperatorsName = "nesycoco"
    steps: NonNegativeInt = 5000
    batch: PositiveInt = 24
    programs: PositiveInt = 24
    learning_rate: PositiveFloat = 3e-3
    real: RealQuestions | None = None


class FinderStage(Settings):
    """The first stage of a model whose domain has a finder."""

    examples: PositiveInt = 16_000
    #: Its steps, as a multiple of the recipe's. So a recipe that is cut short is short in both stages.
    length: NonNegativeFloat = 2.5
    batch: PositiveInt = 16
    learning_rate: PositiveFloat = 3e-3


class Recipe(Settings):
    """Everything that training needs. docs/training.md explains each key."""

    name: str
    seed: NonNegativeInt = 0
    #: A model whose object finder is kept, so that only the words are learned. With no steps, they are kept too.
    #: In a guessing domain: a model whose weights training starts from.
    base: str | None = None
    data: DataRecipe
    vocabulary: tuple[str, ...]
    #: Whether the model also has the words that its domain computes. They are not trained.
    computed: bool = False
    #: The domain that the data belongs to, with these settings.
    framing: Domain = Field(default={}, validate_default=True)
    architecture: Architecture = Architecture()
    sampling: Sampling = Sampling()
    composing: Composing = Composing()
    weights: Weights = Weights()
    examples: PositiveInt = 20_000
    validation: PositiveInt = 1000
    steps: NonNegativeInt = 6000
    batch: PositiveInt = 16
    chains: PositiveInt = 4
    #: With smooth energies: the share of the steps that run chains. The other terms are cheaper, and are in every step.
    sampled: float = Field(default=1.0, gt=0, le=1)
    loose: NonNegativeInt = 512
    #: With smooth energies: whether loose boxes also teach the relations between certain primitives.
    loose_parts: bool = False
    replay: float = Field(default=0.2, ge=0, lt=1)
    learning_rate: PositiveFloat = 3e-3
    precision: Literal["32-true", "bf16-mixed"] = "32-true"
    #: A mask is an instance from this IoU with a true one, and a negative below ``wrong``.
    right: float = Field(default=1.0, gt=0, le=1)
    wrong: float = Field(default=1.0, gt=0, le=1)
    #: The share of an object that a whole instance may leave uncovered. By default it is measured.
    slack: float | None = Field(default=None, ge=0, lt=1)
    #: On curves: what is added to some words' logits. The guesses at one part share its probability among them, and
    #: a concept needs all its joints to hold.
    leaning: dict[str, float] = {}
    checkpoint_every: PositiveInt = 500
    questions: Questions | None = None
    finding: FinderStage | None = None

    @model_validator(mode="before")
    @classmethod
    def _like(cls, document: Any) -> Any:
        return _completed(_rebased(_inherited(document)))

    @property
    def finder_steps(self) -> int:
        """The steps of the first stage, if the domain has a finder."""
        return round((self.finding or FinderStage()).length * self.steps)

    @field_validator("framing", mode="plain")
    @classmethod
    def _read_framing(cls, framing: Any, info: ValidationInfo) -> Any:
        if isinstance(framing, Domain) or "data" not in info.data:
            return framing
        if not isinstance(framing, dict):
            raise ValueError("expected keys and values")
        data = info.data["data"]
        variants = {each.kind: each for each in data.variants}
        return read_framing(framing, variants.get(str(framing.get("kind")), data.domain))

    @field_serializer("framing")
    def _write_framing(self, domain: Domain) -> dict[str, Any]:
        return framing_of(domain)

    @model_validator(mode="after")
    def _parts_agree(self) -> "Recipe":
        labelled, from_answers = self.data.labelled(), isinstance(self.data, Questioned)
        for word in self.vocabulary:
            if key(word) not in labelled:
                raise ValueError(f'vocabulary: this data does not label "{word}"{hint(word, labelled)}')
        words = self.predicates
        if not any(word.proposes for word in words):
            primitives = " or ".join(word.name for word in labelled.values() if word.proposes)
            raise ValueError(f"vocabulary: name a primitive, such as {primitives}")
        scored = [word.name for word in words if not word.proposes]
        if (self.questions or (from_answers and scored)) and not (
            self.questions and from_answers and len(words) == len(labelled)
        ):
            raise ValueError(
                "learning from answers needs data that has questions, all its words, and a questions section"
            )
        if (
            not from_answers
            and (undefined := [name for name in scored if name not in self.data.definitions])
            and not self.framing.guessing
        ):
            raise ValueError(f'vocabulary: the generator has no definition of "{undefined[0]}" to label it with')
        if unknown := self.leaning.keys() - {word.name for word in words}:
            raise ValueError(f'leaning: the vocabulary has no "{min(unknown)}"')
        if self.framing.guessing and not self.architecture.smooth:
            raise ValueError("architecture: this domain's energies are always smooth; set smooth: true")
        if self.base and not self.questions and not self.framing.guessing:
            raise ValueError("base: it goes with a questions section; zeroc learn adds a word to other models")
        return self

    @property
    def predicates(self) -> tuple[Predicate, ...]:
        """The declarations of the vocabulary's words."""
        labelled = self.data.labelled()
        return tuple(dict.fromkeys(labelled[key(word)] for word in self.vocabulary))

    def manifest(self, **calibrated: Any) -> Manifest:
        """Describe the model that this recipe trains."""
        read = tuple(word for word in self.predicates if self.questions and not word.proposes)
        return Manifest(
            self.name,
            self.framing,
            tuple(word for word in self.predicates if word not in read),
            read,
            architecture=self.architecture,
            sampling=self.sampling,
            composing=self.composing,
            computed=self.computed,
            ranking=self.framing.ranking,
            lexicon=self.questions.lexicon if self.questions else None,
            **calibrated,
        )


def _inherited(document: Any) -> Any:
    """Fill in what a recipe leaves out from the recipe that it is ``like``."""
    if not isinstance(document, dict) or "like" not in document:
        return document
    path, own = _find(str(document["like"])), {name: value for name, value in document.items() if name != "like"}
    whole, first = overlaid(read_yaml(path), own), path.with_name("first.yaml")
    # A shipped model that has changed its domain keeps its first recipe, for those that were written against that.
    if path.parent.parent == WEIGHTS and first.is_file() and not _is_recipe(whole):
        return former if _is_recipe(former := overlaid(read_yaml(first), own)) else whole
    return whole


def _rebased(document: Any) -> Any:
    """Move a recipe that keeps a shipped base's energies to the domain that the base has now."""
    if not isinstance(document, dict) or not document.get("questions"):
        return document
    base, framing = str(document.get("base")), document.get("framing", {})
    if Path(base).is_dir() or not (WEIGHTS / base / "first.yaml").is_file() or not isinstance(framing, dict):
        return document
    now = read_yaml(WEIGHTS / base / "recipe.yaml")
    moved = framing.get("kind") != now["framing"]["kind"]
    return document | {name: now[name] for name in ("framing", "architecture", "sampling") if moved}


def _completed(document: Any) -> Any:
    """Fill in what a recipe leaves to its data, if that is a user's files."""
    if (
        not isinstance(document, dict)
        or not names_files(document.get("data"))
        or set(Recipe.model_fields) <= set(document)
    ):
        return document
    return overlaid(validate(DataRecipe, document["data"], "data").usual_recipe(), document)


def _is_recipe(document: dict[str, Any]) -> bool:
    with suppress(ValidationError):
        return bool(Recipe.model_validate({name: document[name] for name in document.keys() & Recipe.model_fields}))
    return False


def _find(name: str | Path) -> Path:
    return locate(name, {path.parent.name: path for path in WEIGHTS.glob("*/recipe.yaml")}, "training recipe")


def read_recipe(recipe: str | Path | Mapping[str, Any]) -> Recipe:
    """Read a recipe file, the recipe of a shipped model, or a recipe's keys."""
    if isinstance(recipe, Mapping):
        return validate(Recipe, dict(recipe), "the recipe")
    path = _find(recipe)
    document = read_yaml(path)
    return validate(Recipe, document | ({"data": beside(document["data"], path)} if "data" in document else {}), path)
