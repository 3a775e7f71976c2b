"""The training recipe: one file that settles the data, the networks and the objective."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_serializer,
    field_validator,
    model_validator,
)

from zeroc.core import plugins
from zeroc.core.domain import Domain
from zeroc.core.errors import hint
from zeroc.core.examples import Generator, Questioned
from zeroc.core.files import WEIGHTS
from zeroc.core.names import key
from zeroc.core.predicate import Predicate
from zeroc.core.ranking import Ranking
from zeroc.core.settings import Settings, fault_at, locate, overlaid, read_yaml, validate
from zeroc.energy.manifest import Architecture, Composing, Lexicon, Manifest, Sampling
from zeroc.io.recipes import DataRecipe, beside, names_files
from zeroc.io.storage import format_1, framing_of, needs_format_1, read_framing
from zeroc.questions.program import OperatorsName
from zeroc.training.checkpoints import can_resume, checkpoints, saved_recipe


class Weights(Settings):
    """The weight of each term of the objective. Zero leaves a term out. Any other key names a ``zeroc.loss``."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, NonNegativeFloat] = Field(init=False)

    contrast: NonNegativeFloat = 1.0
    kl: NonNegativeFloat = 0.1
    pos_std: NonNegativeFloat = 0.1
    em: NonNegativeFloat = 0.1
    neg: NonNegativeFloat = 0.5
    #: Stored recipes state it, and only format 1 reads it.
    step: NonNegativeFloat = 1.0
    seed: NonNegativeFloat = 1.0
    relation_contrast: NonNegativeFloat = 1.0
    relation_pos_std: NonNegativeFloat = 0.1
    relation_neg: NonNegativeFloat = 1.0
    graded: NonNegativeFloat = 2.0
    relation_graded: NonNegativeFloat = 2.0
    relation_kl: NonNegativeFloat = 0.1
    relation_em: NonNegativeFloat = 0.1
    margin: NonNegativeFloat = 0.0
    completion: NonNegativeFloat = 1.0

    @model_validator(mode="after")
    def _losses_are_known(self) -> "Weights":
        losses, own = plugins.active().losses(), type(self).model_fields
        for name in self.model_extra or ():
            if name not in losses:
                advice = hint(name, [*own, *losses]) or "; if it is a loss of your own, name its file with --plugin"
                raise fault_at(name, f"unknown key{advice}")
        return self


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


class CoarseStage(Settings):
    """The stage that trains the coarse energies of a model of curves. It does not depend on the fine ones."""

    examples: PositiveInt = 4000
    #: Its steps, as a multiple of the recipe's.
    length: NonNegativeFloat = 0.3
    batch: PositiveInt = 12
    #: Chains of two masks, for each example.
    chains: PositiveInt = 6
    learning_rate: PositiveFloat = 6e-3
    weights: Weights = Weights(contrast=0.03, kl=0.02, pos_std=0.02, neg=1.0, graded=2.0).model_copy(
        update={"relation_contrast": 0.01, "relation_pos_std": 0.0, "relation_kl": 0.01}
    )


class Recipe(Settings):
    """Everything that training needs. docs/extending.md explains each key."""

    name: str
    seed: NonNegativeInt = 0
    #: A model whose object finder is kept, so that only the words are learned. With no steps, they are kept too.
    #: Without ``questions``: a model whose weights training starts from.
    base: str | None = None
    data: DataRecipe
    vocabulary: tuple[str, ...]
    #: Whether the model also has the words that its domain computes. They are not trained.
    computed: bool = False
    #: The domain that the data belongs to, with these settings.
    framing: Domain = Field(default={}, validate_default=True)
    architecture: SerializeAsAny[Architecture] = Architecture()
    sampling: Sampling = Sampling()
    composing: Composing = Composing()
    weights: Weights = Weights()
    #: What differs from the domain's ranking.
    ranking: dict[str, float] = {}
    examples: PositiveInt = 20_000
    validation: PositiveInt = 1000
    steps: NonNegativeInt = 6000
    batch: PositiveInt = 16
    chains: PositiveInt = 4
    #: The share of the steps that run chains. The other terms are cheaper, and are in every step.
    sampled: float = Field(default=1.0, gt=0, le=1)
    loose: NonNegativeInt = 512
    #: Whether loose boxes also teach the relations between certain primitives.
    loose_parts: bool = False
    replay: float = Field(default=0.2, ge=0, lt=1)
    learning_rate: PositiveFloat = 3e-3
    precision: Literal["32-true", "bf16-mixed"] = "32-true"
    #: A mask is an instance from this IoU with a true one, and a negative below ``wrong``.
    right: float = Field(default=1.0, gt=0, le=1)
    wrong: float = Field(default=1.0, gt=0, le=1)
    #: The share of an object that a whole instance may leave uncovered. By default it is 0.
    slack: float | None = Field(default=None, ge=0, lt=1)
    #: Where a family guesses: what is added to some words' logits. The guesses at one part share its probability
    #: among them, and a concept needs all its joints to hold.
    leaning: dict[str, float] = {}
    checkpoint_every: PositiveInt = 500
    questions: Questions | None = None
    finding: FinderStage | None = None
    coarse: CoarseStage | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _filled_in(cls, document: Any, checked: ValidatorFunctionWrapHandler) -> Any:
        """What a recipe leaves out comes from the one that it is ``like``, its data, and its domain's family.

        One whose architecture states ``smooth``, or is an object, has been spelled out. The family adds nothing to it.
        """
        document = _completed(_with_like(document))
        recipe = checked(document)
        architecture = document.get("architecture", {}) if isinstance(document, dict) else None
        if not isinstance(architecture, dict) or "smooth" in architecture:
            return recipe
        from zeroc.propose.family import family_of  # It needs torch.

        return checked(overlaid(family_of(recipe.framing, recipe.architecture).usual, document))

    @property
    def finder_steps(self) -> int:
        """The steps of the first stage, if the domain has a finder."""
        return round((self.finding or FinderStage()).length * self.steps)

    @property
    def coarse_steps(self) -> int:
        """The steps of the stage that trains the coarse energies, if there are any."""
        return round((self.coarse or CoarseStage()).length * self.steps) if self.architecture.coarse else 0

    @field_validator("framing", mode="plain")
    @classmethod
    def _read_framing(cls, framing: Any, info: ValidationInfo) -> Any:
        if isinstance(framing, Domain) or "data" not in info.data:
            return framing
        if not isinstance(framing, dict):
            raise ValueError("expected keys and values")
        return cls.domain_of(framing, info.data["data"])

    @classmethod
    def domain_of(cls, framing: dict[str, Any], data: Generator) -> Domain:
        """Make the domain of some data, with the settings of a ``framing``."""
        return read_framing(framing, data.domain)

    @field_validator("architecture", mode="before")
    @classmethod
    def _heads(cls, stated: Any) -> Any:
        if isinstance(stated, dict) and stated.get("smooth") is False:
            raise ValueError("format 1 heads are no longer trained; leave out architecture, sampling and weights")
        return stated

    @field_validator("ranking")
    @classmethod
    def _weighs(cls, ranking: dict[str, float]) -> dict[str, float]:
        Ranking.model_validate(ranking)
        return ranking

    @field_serializer("framing")
    def _write_framing(self, domain: Domain) -> dict[str, Any]:
        return framing_of(domain)

    @model_validator(mode="after")
    def _parts_agree(self) -> "Recipe":
        labelled, from_answers = self.labelled, isinstance(self.data, Questioned)
        for word in self.vocabulary:
            if key(word) not in labelled:
                raise ValueError(f'vocabulary: this data does not label "{word}"{hint(word, labelled)}')
        words = self.predicates
        if not any(word.proposes for word in words):
            primitives = " or ".join(word.name for word in labelled.values() if word.proposes)
            raise ValueError(f"vocabulary: name a primitive, such as {primitives}")
        scored = [word.name for word in words if not word.proposes]
        answers_wanted = self.questions or (from_answers and scored)
        answers_given = self.questions and from_answers and len(words) == len(labelled)
        if answers_wanted and not answers_given:
            raise ValueError(
                "learning from answers needs data that has questions, all its words, and a questions section"
            )
        undefined = [name for name in scored if name not in self.data.definitions]
        if undefined and not from_answers and type(self.data).tables is Generator.tables:
            raise ValueError(f'vocabulary: the generator has no definition of "{undefined[0]}" to label it with')
        if self.base and self.questions and any((self.weights.model_extra or {}).values()):
            raise ValueError("weights: a loss trains the energies, and with base and questions they are not trained")
        if unknown := self.leaning.keys() - {word.name for word in words}:
            raise ValueError(f'leaning: the vocabulary has no "{min(unknown)}"')
        return self

    @property
    def labelled(self) -> dict[str, Predicate]:
        """The words that its data can teach, by ``key``."""
        return self.data.labelled()

    @property
    def predicates(self) -> tuple[Predicate, ...]:
        """The declarations of the vocabulary's words."""
        labelled = self.labelled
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
            ranking=self.framing.ranking.model_copy(update=self.ranking),
            lexicon=self.questions.lexicon if self.questions else None,
            **calibrated,
        )


def _with_like(document: Any) -> Any:
    """Fill in what a recipe leaves out from the recipe that it is ``like``."""
    if not isinstance(document, dict) or "like" not in document:
        return document
    own = {name: value for name, value in document.items() if name != "like"}
    return overlaid(read_yaml(_find(str(document["like"]))), own)


def _completed(document: Any) -> Any:
    """Fill in what a recipe leaves to its data, if that is a user's files."""
    if not isinstance(document, dict) or not names_files(document.get("data")):
        return document
    if set(Recipe.model_fields) - {"ranking", "coarse"} <= set(document):
        return document
    return overlaid(validate(DataRecipe, document["data"], "data").usual_recipe(), document)


def _find(name: str | Path) -> Path:
    return locate(name, {path.parent.name: path for path in WEIGHTS.glob("*/recipe.yaml")}, "training recipe")


def read_recipe(recipe: str | Path | Mapping[str, Any], resumed: Path | None = None) -> Recipe:
    """Read a recipe file, the recipe of a shipped model, or a recipe's keys.

    If the run in the folder ``resumed`` has a checkpoint, what the recipe leaves out is as it was in that run.
    """
    source: str | Path = "the recipe"
    if isinstance(recipe, Mapping):
        document = dict(recipe)
    else:
        source = _find(recipe)
        document = read_yaml(source)
        if "data" in document:
            document["data"] = beside(document["data"], source)
    if not resumed or not can_resume(resumed):
        return validate(Recipe, document, source)
    saved = saved_recipe(checkpoints(resumed)[0])
    kind = format_1("recipe").FirstRecipe if needs_format_1(saved) else Recipe
    return validate(kind, overlaid(saved, _with_like(document)), source)
