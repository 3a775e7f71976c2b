"""What a command does with a process that is its own: it starts and ends quickly, and no signal to stop is lost."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from zeroc.core import startup

#: The seconds after which an interruption that was swallowed is raised again.
_AGAIN = 0.5


def _interrupt(*_: object) -> None:
    """Stop, and go on asking. Python drops an exception in a finaliser, and so does a library's bare ``except``."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _interrupt_again)
        signal.setitimer(signal.ITIMER_REAL, _AGAIN, _AGAIN)
    raise KeyboardInterrupt


def _interrupt_again(*_: object) -> None:
    if sys.exception() is None:  # Otherwise the command may be tidying up after the first.
        raise KeyboardInterrupt


def _report_dropped(dropped: Any) -> None:
    if not isinstance(dropped.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(dropped)


def _leave(statuses: list[int]) -> None:
    """End without taking every module apart, which is a tenth of a short command. A plug-in's open files need that."""
    if statuses and not startup.has_plugins():
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(statuses[0])
    gc.freeze()


@contextmanager
def own_process() -> Iterator[None]:
    """Run a command that ends with ``sys.exit``."""
    startup.take_over()
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # It runs after those of all that is imported from here on.
    sys.unraisablehook = _report_dropped
    signal.signal(signal.SIGTERM, _interrupt)  # So that it tidies up as after Ctrl-C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A shell's background job ignores it.
        signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    except SystemExit as end:
        if isinstance(end.code, int):
            statuses.append(end.code)
        raise
    finally:
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)
