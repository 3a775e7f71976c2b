"""How long work says where it is. Nothing is shown unless someone is watching, as the command line is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

#: Is told the stage, how much of it is done, and its whole size if that is known.
Watcher = Callable[[str, int, int | None], None]
_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def note(stage: str, done: int, total: int | None = None) -> None:
    """Tell the watcher, if there is one."""
    if watcher := _WATCHER.get():
        watcher(stage, done, total)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Have a function told of all progress in this thread."""
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)
