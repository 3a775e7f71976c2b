"""Energy-based concept graphs: write or show a visual concept, and find it with no training.

The names in ``__all__`` are the public API; the modules behind them may change. They are
imported on first use, so that working with concept files never imports torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from zeroc.errors import ConceptError, InputError, ModelError, ProgramError, UsageError, ZeroCError

if TYPE_CHECKING:
    from zeroc.api import acquire, classify, classify_all, detect, detect_all
    from zeroc.figures.api import draw
    from zeroc.graphs.api import diff, load_concept, save_concept
    from zeroc.graphs.concept import Concept
    from zeroc.images.image import Failure
    from zeroc.inference.acquisition import Acquisition
    from zeroc.inference.loading import load_model
    from zeroc.inference.results import Classification, Detection, Instance
    from zeroc.reasoning.answers import Answer
    from zeroc.reasoning.api import ask, ask_all
    from zeroc.reasoning.llm import LanguageModel

__version__ = "0.1.0"
__all__ = [
    "Acquisition",
    "Answer",
    "Classification",
    "Concept",
    "ConceptError",
    "Detection",
    "Failure",
    "InputError",
    "Instance",
    "LanguageModel",
    "ModelError",
    "ProgramError",
    "UsageError",
    "ZeroCError",
    "acquire",
    "ask",
    "ask_all",
    "classify",
    "classify_all",
    "detect",
    "detect_all",
    "diff",
    "draw",
    "load_concept",
    "load_model",
    "save_concept",
]

_HOMES = {
    "api": ("acquire", "classify", "classify_all", "detect", "detect_all"),
    "figures.api": ("draw",),
    "graphs.api": ("diff", "load_concept", "save_concept"),
    "graphs.concept": ("Concept",),
    "images.image": ("Failure",),
    "inference.acquisition": ("Acquisition",),
    "inference.loading": ("load_model",),
    "inference.results": ("Classification", "Detection", "Instance"),
    "reasoning.answers": ("Answer",),
    "reasoning.api": ("ask", "ask_all"),
    "reasoning.llm": ("LanguageModel",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"zeroc.{module}"), name)
    raise AttributeError(f"module 'zeroc' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
