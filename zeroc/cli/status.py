"""A line on standard error that says where long work is: at which input, and how far within it."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from zeroc.core.progress import watching

T = TypeVar("T")
#: The seconds before the first line, and between two: on a terminal, where each replaces the last; and in a log.
ON_TERMINAL, IN_LOG = (1.0, 0.2), (10.0, 10.0)


class Status:
    """A watcher. Its clock starts at the first news, so that loading a model is not long work."""

    def __init__(self) -> None:
        self.finished = 0
        self._terminal, self._showing = sys.stderr.isatty(), False
        self._due: float | None = None

    def __call__(self, stage: str = "", done: int = 0, total: int | None = None) -> None:
        now = time.monotonic()
        first, between = ON_TERMINAL if self._terminal else IN_LOG
        if self._due is None:
            self._due = now + first
        if now < self._due:
            return
        line = self._line(stage, done, total)
        print(f"\x1b[K{line}\r" if self._terminal else f"{line}\n", end="", file=sys.stderr, flush=True)
        self._due, self._showing = now + between, self._terminal

    def _line(self, stage: str, done: int, total: int | None) -> str:
        said = [f"{self.finished:,} done"] if self.finished else []
        if total:
            said.append(f"{stage}: {done / total:.0%}")
        elif stage:
            said.append(f"{stage}: {done:,}")
        return f"working: {'; '.join(said)}"

    def __enter__(self) -> "Status":
        return self

    def __exit__(self, *_: object) -> None:
        """Wipe the line, before anything else is printed."""
        if self._showing:
            print("\x1b[K", end="", file=sys.stderr, flush=True)
        self._showing = False


def watched(results: Iterable[T]) -> Iterator[T]:
    """Show progress while each result is worked out."""
    status, waiting = Status(), iter(results)
    while True:
        try:
            with status, watching(status):
                if status.finished:
                    status()
                result = next(waiting)
        except StopIteration:
            return
        yield result
        status.finished += 1
