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
        self.finished, self._terminal, self._showing = 0, sys.stderr.isatty(), False
        self._due: float | None = None

    def __call__(self, stage: str = "", done: int = 0, total: int | None = None) -> None:
        now, (first, between) = time.monotonic(), ON_TERMINAL if self._terminal else IN_LOG
        self._due = now + first if self._due is None else self._due
        if now >= self._due:
            within = f"{stage}: {done / total:.0%}" if total else stage and f"{stage}: {done:,}"
            line = "working: " + "; ".join(filter(None, (f"{self.finished:,} done" * bool(self.finished), within)))
            print(
                f"\x1b[K{line}" if self._terminal else line,
                end="\r" if self._terminal else "\n",
                file=sys.stderr,
                flush=True,
            )
            self._due, self._showing = now + between, self._terminal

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
