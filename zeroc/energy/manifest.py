"""Everything about a learned model but its weights. Importing this needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from zeroc.core.predicate import Predicate
from zeroc.core.ranking import Ranking
from zeroc.core.settings import Settings

if TYPE_CHECKING:
    import numpy as np

    from zeroc.core.domain import Domain


class Architecture(Settings):
    """The sizes of the networks."""

    #: The energies read soft masks, so that they have a slope. A stored model that does not say so is of format 1.
    smooth: Literal[True] = True
    #: Whether a feed-forward map of where instances lie spares the chains elsewhere.
    seed_map: bool = False
    #: Whether a completion network guesses where each chain starts. It has a seed map too.
    proposer: bool = False
    #: Whether a mask is also pooled along whole rows and columns, across its gaps.
    lanes: bool = False
    width: int = Field(default=32, ge=4, le=512)
    #: One residual 3 x 3 block of the encoder for each entry.
    dilations: tuple[Literal[1, 2, 4], ...] = Field(default=(1,), max_length=32)
    #: Whether each block also sees the mean over its object's row, column and whole.
    pooling: bool = False
    #: Stored recipes state it, and only format 1 reads it.
    contact: int = Field(default=0, ge=0, le=512)
    relation_width: int = Field(default=96, ge=4, le=1024)
    #: On curves: the width of the coarse energies' encoder. With 0 there are none, and few chains reach a stroke.
    coarse: int = Field(default=0, ge=0, le=256)


class Sampling(Settings):
    """How chains look for parts."""

    step_size: PositiveFloat = 3.0
    noise: float = Field(default=0.1, ge=0)
    steps: PositiveInt = 5
    #: Whether a chain sees only the runs through its seed, or else its whole object.
    local: bool = True
    #: Times that a proposer completes a seed, and then its own guess.
    passes: PositiveInt = 1
    #: Chains in the first round, for each object and primitive.
    chains: PositiveInt = 6
    #: Rounds of seeding on what is still unexplained. None goes on until every seed was tried.
    rounds: PositiveInt | None = None
    #: Times that the largest part of each object is lifted off and the rest searched again.
    peel: int = Field(default=0, ge=0)
    #: Two masks with at least this IoU are one candidate.
    merge: float = Field(default=1.0, gt=0, le=1)
    #: Whether to keep doubtful masks, and other readings of an accepted one, for a nearest match to use.
    doubtful: bool = False


class Composing(Settings):
    """How ``compose`` samples all of a graph's masks at once, from noise."""

    chains: PositiveInt = 32
    steps: PositiveInt = 40
    step_size: PositiveFloat = 2.0
    #: The noise of the first step. It falls to zero at the last.
    noise: float = Field(default=0.1, ge=0)
    #: The share of each step's velocity that the next keeps.
    momentum: float = Field(default=0.0, ge=0, lt=1)
    #: The most chains that a round of ``langevin`` gives one object, if it needs fewer than a whole image's ``chains``.
    per_object: PositiveInt | None = None

    def dynamics(self, **instead: Any) -> dict[str, Any]:
        """Return the keywords of ``langevin`` that it sets, with some replaced."""
        return self.model_dump(include={"steps", "step_size", "noise", "momentum"}) | instead


class Calibration(Settings):
    """A term's score is sigmoid((bias - E) / temperature)."""

    bias: float = 0.0
    temperature: PositiveFloat = 0.1


class Lexicon(Settings):
    """Where word vectors come from."""

    #: A sentence encoder's name on the Hugging Face hub or its folder, a GloVe file ending in .txt, or "random".
    source: str = "sentence-transformers/all-MiniLM-L6-v2"
    size: int = Field(default=384, ge=1, le=8192)
    #: Whether an unseen word is a learned blend of the known words. Otherwise it is their linear combination.
    glossary: bool = False
    #: Whether colour words see only an object's mean colour, and other words are trained on scrambled colours.
    colour_apart: bool = False


@dataclass(frozen=True)
class Manifest:
    """What ``model.json`` says."""

    name: str
    domain: "Domain"
    #: The words that the shared heads score, those read from word vectors, and those with networks of their own.
    trained_words: tuple[Predicate, ...]
    read_words: tuple[Predicate, ...] = ()
    taught_words: tuple[Predicate, ...] = ()
    architecture: Architecture = field(default_factory=Architecture)
    sampling: Sampling = field(default_factory=Sampling)
    composing: Composing = field(default_factory=Composing)
    lexicon: Lexicon | None = None
    calibration: Mapping[str, Calibration] = field(default_factory=dict)
    #: The share of an object that a whole instance may leave uncovered.
    slack: float = 0.0
    #: Whether it also has the words that its domain computes.
    computed: bool = False
    ranking: Ranking = field(default_factory=Ranking)

    @property
    def predicates(self) -> tuple[Predicate, ...]:
        """Every word."""
        return self.trained_words + self.read_words + self.taught_words

    def logits(self, names: list[str], energy: "np.ndarray") -> "np.ndarray":
        """Turn (n, names) raw energies into (b - E) / T."""
        fitted = [self.calibration.get(name) or Calibration() for name in names]
        return ([each.bias for each in fitted] - energy) / [each.temperature for each in fitted]
