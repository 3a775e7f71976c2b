"""``model.json``: everything about a model but its weights. Reading it needs no torch."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from zeroc.errors import ModelError, UsageError, first_line, hint
from zeroc.files import WEIGHTS, decode
from zeroc.settings import Settings, validate
from zeroc.vocabulary import STANDARD, TAUGHT_HEAD, WORD_HEAD, Predicate, Vocabulary, key

if TYPE_CHECKING:
    import numpy as np

FORMAT = 1
EXACT = "exact"


class Framing(Settings):
    """How an input becomes cells. A grid's cells are its own; a picture's are resampled; a scene is tiled."""

    kind: Literal["grid", "picture", "drawing", "scene"] = "grid"
    #: Pictures: each object is cropped and scaled to about this many cells.
    area: PositiveInt = 320
    #: Drawings: a figure's longer side spans this many cells, or fewer if its ink would cover more than ``area``.
    extent: PositiveInt = 28
    #: Grids: whether cells that share only a corner are joined, as they are for a taught primitive.
    corners: bool = False
    #: If set, nothing is cropped, and the whole picture is scaled to this longer side. Scenes need it.
    side: PositiveInt | None = None


class Architecture(Settings):
    """The sizes of the networks."""

    width: int = Field(default=32, ge=4, le=512)
    #: One residual 3 x 3 block of the encoder for each entry.
    dilations: tuple[Literal[1, 2, 4], ...] = Field(default=(1,), max_length=32)
    #: Whether each block also sees the mean over its object's row, column and whole.
    pooling: bool = False
    #: Features that line relations read where two masks meet. With 0 they read extents alone.
    contact: int = Field(default=0, ge=0, le=512)
    relation_width: int = Field(default=96, ge=4, le=1024)


class Sampling(Settings):
    """How chains look for parts."""

    step_size: PositiveFloat = 50.0
    noise: float = Field(default=0.1, ge=0)
    #: Steps between two looks at whether a chain has settled.
    steps: PositiveInt = 5
    #: A local model grows a mask by a cell a step, so chains see only the cells within reach.
    #: Otherwise they see their whole object, and stop after ``steps``.
    local: bool = True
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


class Manifest(Settings):
    """The contents of ``model.json``."""

    format: int = FORMAT
    name: str
    vocabulary: tuple[Predicate, ...]
    framing: Framing = Framing()
    architecture: Architecture = Architecture()
    sampling: Sampling = Sampling()
    lexicon: Lexicon | None = None
    calibration: dict[str, Calibration] = {}
    #: The share of an object that a whole instance may leave uncovered.
    slack: float = Field(default=0.0, ge=0, lt=1)

    @model_validator(mode="after")
    def _finds_parts(self) -> "Manifest":
        if not any(predicate.proposes for predicate in self.vocabulary):
            raise ValueError("the vocabulary has no primitive that proposes parts")
        if bool(self.read_words) != bool(self.lexicon) or (self.lexicon and self.framing.kind != "scene"):
            raise ValueError("words that are scored from vectors need a lexicon and the framing of a scene")
        if self.framing.kind == "scene" and not self.framing.side:
            raise ValueError("the framing of a scene needs a side")
        return self

    @property
    def read_words(self) -> list[Predicate]:
        """The predicates that are scored from their word vectors."""
        return [predicate for predicate in self.vocabulary if predicate.head == WORD_HEAD]

    @property
    def taught_words(self) -> list[Predicate]:
        """The predicates that were added after training, each with networks of its own."""
        return [predicate for predicate in self.vocabulary if predicate.head == TAUGHT_HEAD]

    def of_taught(self, name: str) -> "Manifest":
        """Describe the model of one word that finds a taught primitive."""
        return self.model_copy(
            update={
                "vocabulary": (Predicate(name, proposes=True),),
                "framing": self.framing.model_copy(update={"corners": self.framing.kind == "grid"}),
                "architecture": self.architecture.model_copy(update={"contact": 0}),
                "sampling": self.sampling.model_copy(update={"peel": 0}),
            }
        )

    def logits(self, names: list[str], energy: "np.ndarray") -> "np.ndarray":
        """Turn (n, names) raw energies into (b - E) / T."""
        fitted = [self.calibration.get(name, Calibration()) for name in names]
        return ([each.bias for each in fitted] - energy) / [each.temperature for each in fitted]

    @property
    def words(self) -> Vocabulary:
        """The vocabulary, ready for resolving concepts."""
        return Vocabulary(
            self.name, {key(predicate.name): predicate for predicate in self.vocabulary}, models_that_know
        )


def models_that_know(word: str) -> list[str]:
    """List the shipped models that have a predicate."""
    return [name for name in shipped_names() if key(word) in read_manifest(name).words.predicates]


def shipped_names() -> list[str]:
    """List the models that come with the package."""
    return sorted([EXACT, *(path.parent.name for path in WEIGHTS.glob("*/model.json"))])


def find_folder(model: str | Path) -> Path:
    """Return the folder of a shipped model, or the folder that ``model`` names."""
    for folder in ([WEIGHTS / key(model)] if isinstance(model, str) and model.isidentifier() else []) + [Path(model)]:
        if (folder / "model.json").is_file():
            return folder
    if Path(model).is_dir():
        raise ModelError(f"{model}: not a model folder: it has no model.json")
    advice = hint(str(model), shipped_names()) or f"; give a folder or one of {', '.join(shipped_names())}"
    raise ModelError(f'unknown model "{model}"{advice}')


def is_exact(model: str | Path) -> bool:
    """Tell whether ``model`` names the geometric baseline, which has no folder."""
    return isinstance(model, str) and key(model) == EXACT


def read_manifest(model: str | Path) -> Manifest:
    """Read the manifest of a shipped model or of a folder."""
    if is_exact(model):
        return Manifest(name=EXACT, vocabulary=tuple(STANDARD.values()))
    path = find_folder(model) / "model.json"
    try:
        document = json.loads(decode(path.read_bytes()))
        if isinstance(document, dict) and document.get("format") != FORMAT:
            raise ModelError(f"{path}: format {document.get('format')}, but this release reads format {FORMAT}")
        return validate(Manifest, document, path)
    except UsageError as error:
        raise ModelError(str(error)) from error
    except (OSError, ValueError) as error:
        raise ModelError(f"{path}: {first_line(error)}") from error
