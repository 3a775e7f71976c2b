"""The garbage collector's settings in a process of our own: a command or a worker, never a program that imports us."""

import gc
import sys
from traceback import walk_stack

#: The new objects between two passes.
_THRESHOLD = 200_000


def spare_imports() -> None:
    """Keep the collector off the million lasting objects that importing makes. Looking them over costs a second."""
    gc.set_threshold(_THRESHOLD)
    gc.callbacks.append(_freeze_if_importing)


def _freeze_if_importing(phase: str, _: dict[str, int]) -> None:
    """Leave a pass that falls within an import nothing to look at. Few do, so little garbage is kept."""
    modules = (frame.f_globals for frame, _ in walk_stack(sys._getframe()) if frame.f_code.co_name == "<module>")
    if phase == "start" and any(module.get("__name__") != "__main__" for module in modules):
        gc.freeze()
