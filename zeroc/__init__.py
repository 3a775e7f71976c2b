"""Energy-based concept graphs: write or show a visual concept, and find it with no training.

The names in ``__all__`` are the public API; the modules behind them may change. They are
imported on first use, so that working with concept files never imports torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from zeroc.errors import ConceptError, InputError, ModelError, ProgramError, UsageError, ZeroCError

if TYPE_CHECKING:
    from zeroc.core.domain import Domain
    from zeroc.core.examples import Example, Generator, TruePart
    from zeroc.core.field import Field
    from zeroc.core.functions import predicate
    from zeroc.core.model import Model
    from zeroc.core.predicate import Predicate
    from zeroc.core.proposer import Candidate, Components, Proposer
    from zeroc.core.scene import Scene
    from zeroc.figures.api import draw
    from zeroc.graphs.api import diff, load_concept, save_concept
    from zeroc.graphs.concept import Concept
    from zeroc.io.image import Failure
    from zeroc.io.models import load_model
    from zeroc.reasoning.answers import Answer
    from zeroc.reasoning.llm import LanguageModel
    from zeroc.search.acquisition import Acquisition
    from zeroc.search.mining import Mined
    from zeroc.search.results import Classification, Detection, Instance
    from zeroc.tasks.acquiring import acquire
    from zeroc.tasks.asking import ask, ask_all, evaluate
    from zeroc.tasks.composing import compose
    from zeroc.tasks.detecting import classify, classify_all, detect, detect_all
    from zeroc.tasks.learning import learn, train
    from zeroc.tasks.mining import mine
    from zeroc.tasks.scenes import load_parts, scene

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
    "mine",
    "predicate",
    "save_concept",
    "scene",
    "train",
]

_HOMES = {
    "core.domain": ("Domain",),
    "core.examples": ("Example", "Generator", "TruePart"),
    "core.field": ("Field",),
    "core.functions": ("predicate",),
    "core.model": ("Model",),
    "core.predicate": ("Predicate",),
    "core.proposer": ("Candidate", "Components", "Proposer"),
    "core.scene": ("Scene",),
    "figures.api": ("draw",),
    "graphs.api": ("diff", "load_concept", "save_concept"),
    "graphs.concept": ("Concept",),
    "io.image": ("Failure",),
    "io.models": ("load_model",),
    "reasoning.answers": ("Answer",),
    "reasoning.llm": ("LanguageModel",),
    "search.acquisition": ("Acquisition",),
    "search.mining": ("Mined",),
    "search.results": ("Classification", "Detection", "Instance"),
    "tasks.acquiring": ("acquire",),
    "tasks.asking": ("ask", "ask_all", "evaluate"),
    "tasks.composing": ("compose",),
    "tasks.detecting": ("classify", "classify_all", "detect", "detect_all"),
    "tasks.learning": ("learn", "train"),
    "tasks.mining": ("mine",),
    "tasks.scenes": ("load_parts", "scene"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"zeroc.{module}"), name)
    raise AttributeError(f"module 'zeroc' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
