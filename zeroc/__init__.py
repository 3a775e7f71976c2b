"""Energy-based concept graphs: write or show a visual concept, and find it with no training.

The names in ``__all__`` are the public API; the modules behind them may change. They are
imported on first use, so that working with concept files never imports torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from zeroc.core.errors import ConceptError, InputError, ModelError, ProgramError, UsageError, ZeroCError

if TYPE_CHECKING:
    from zeroc.acquisition.acquirer import Acquisition
    from zeroc.acquisition.miner import Mined
    from zeroc.api.acquisition import acquire
    from zeroc.api.composition import compose
    from zeroc.api.concepts import diff, load_concept, save_concept
    from zeroc.api.detection import classify, classify_all, detect, detect_all
    from zeroc.api.mining import mine
    from zeroc.api.questions import ask, ask_all, evaluate
    from zeroc.api.scenes import load_parts, scene
    from zeroc.api.training import learn, train
    from zeroc.concepts.concept import Concept
    from zeroc.core.domain import Domain
    from zeroc.core.examples import Example, Generator, TruePart
    from zeroc.core.field import Field
    from zeroc.core.functions import predicate
    from zeroc.core.model import Model
    from zeroc.core.plugins import loss
    from zeroc.core.predicate import Predicate
    from zeroc.core.proposer import Candidate, Components, Proposer
    from zeroc.core.scene import Scene
    from zeroc.figures.results import draw
    from zeroc.io.image import Failure
    from zeroc.io.models import load_model
    from zeroc.match.results import Classification, Detection, Instance
    from zeroc.match.sums import term
    from zeroc.questions.answers import Answer
    from zeroc.questions.llm import LanguageModel

__version__ = "0.1.0"
__all__ = [
    "Acquisition",
    "Answer",
    "Candidate",
    "Classification",
    "Components",
    "Concept",
    "ConceptError",
    "Detection",
    "Domain",
    "Example",
    "Failure",
    "Field",
    "Generator",
    "InputError",
    "Instance",
    "LanguageModel",
    "Mined",
    "Model",
    "ModelError",
    "Predicate",
    "ProgramError",
    "Proposer",
    "Scene",
    "TruePart",
    "UsageError",
    "ZeroCError",
    "acquire",
    "ask",
    "ask_all",
    "classify",
    "classify_all",
    "compose",
    "detect",
    "detect_all",
    "diff",
    "draw",
    "evaluate",
    "learn",
    "load_concept",
    "load_model",
    "load_parts",
    "loss",
    "mine",
    "predicate",
    "save_concept",
    "scene",
    "term",
    "train",
]

_HOMES = {
    "core.domain": ("Domain",),
    "core.examples": ("Example", "Generator", "TruePart"),
    "core.field": ("Field",),
    "core.functions": ("predicate",),
    "core.model": ("Model",),
    "core.plugins": ("loss",),
    "core.predicate": ("Predicate",),
    "core.proposer": ("Candidate", "Components", "Proposer"),
    "core.scene": ("Scene",),
    "figures.results": ("draw",),
    "api.concepts": ("diff", "load_concept", "save_concept"),
    "concepts.concept": ("Concept",),
    "io.image": ("Failure",),
    "io.models": ("load_model",),
    "questions.answers": ("Answer",),
    "questions.llm": ("LanguageModel",),
    "acquisition.acquirer": ("Acquisition",),
    "acquisition.miner": ("Mined",),
    "match.results": ("Classification", "Detection", "Instance"),
    "match.sums": ("term",),
    "api.acquisition": ("acquire",),
    "api.questions": ("ask", "ask_all", "evaluate"),
    "api.composition": ("compose",),
    "api.detection": ("classify", "classify_all", "detect", "detect_all"),
    "api.training": ("learn", "train"),
    "api.mining": ("mine",),
    "api.scenes": ("load_parts", "scene"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"zeroc.{module}"), name)
    raise AttributeError(f"module 'zeroc' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
