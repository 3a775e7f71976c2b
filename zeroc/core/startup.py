"""How a process of our own starts quickly: a command or a worker, and never a program that imports the package."""

import gc
import sys
import threading

#: The new objects between two passes of the garbage collector, and the new modules that are much importing.
_THRESHOLD, _MODULES = 200_000, 100


class _Freezer:
    """Leaves a pass that follows much importing nothing to look at. Few do, so little garbage is kept."""

    def __init__(self) -> None:
        self._modules = len(sys.modules)

    def __call__(self, *_: object) -> None:
        if len(sys.modules) >= self._modules + _MODULES:
            gc.freeze()
        self._modules = len(sys.modules)


def take_over() -> None:
    """Keep the collector off the many lasting objects that importing makes. Looking them over costs a second."""
    gc.set_threshold(_THRESHOLD)
    if not _is_own():
        gc.callbacks.append(_Freezer())


def _is_own() -> bool:
    return any(isinstance(each, _Freezer) for each in gc.callbacks)


def has_plugins() -> bool:
    """Tell whether the code of some plug-in has run here. It may have done anything."""
    plugins = sys.modules.get("zeroc.core.plugins")
    return plugins is not None and plugins.any_loaded()


def may_fork() -> bool:
    """Tell whether a copy of this process is safe to use. Threads do not survive one, nor does the use of a GPU."""
    is_plain = threading.active_count() == 1 and "torch" not in sys.modules and not has_plugins()
    return sys.platform == "linux" and _is_own() and is_plain
