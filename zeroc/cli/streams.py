"""Standard output and standard error, which may be closed under a command without stopping its work."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from zeroc.core.errors import first_line

#: What a stream says when no one reads it. Windows says EINVAL of a closed pipe.
_UNREAD = (errno.EPIPE, errno.EBADF, errno.EINVAL, errno.ECONNRESET)


def _to_nowhere(descriptor: int) -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    if nowhere != descriptor:
        os.dup2(nowhere, descriptor)
        os.close(nowhere)
    os.set_inheritable(descriptor, True)


class Outlet:
    """A text stream that keeps its first ``error``, and from then on drops what it is given."""

    def __init__(self, stream: TextIO | None, descriptor: int) -> None:
        self.error: OSError | None = None
        self._stream, self._descriptor = stream or io.StringIO(), descriptor
        if stream is None:
            self._fail(OSError(errno.EBADF, "closed"))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _fail(self, error: OSError) -> None:
        self.error = error
        own = (sys.__stdout__, sys.__stderr__)[self._descriptor - 1]
        if own is None or own is self._stream:
            _to_nowhere(self._descriptor)  # Workers inherit it, and Python flushes it once more on exit.

    def write(self, text: str) -> int:
        """Write, while that can be done."""
        try:
            return len(text) if self.error else self._stream.write(text)
        except OSError as error:
            self._fail(error)
            return len(text)

    def flush(self) -> None:
        """Flush, likewise."""
        try:
            self._stream.flush()
        except OSError as error:
            self._fail(error)


def unheard() -> bool:
    """Tell whether what is printed goes nowhere."""
    return isinstance(sys.stdout, Outlet) and sys.stdout.error is not None


@contextmanager
def outlets() -> Iterator[None]:
    """Put outlets in the place of both streams. If results are lost to a fault, such as a full disk, exit with 1."""
    results, messages = Outlet(sys.stdout, 1), Outlet(sys.stderr, 2)
    with redirect_stdout(cast(TextIO, results)), redirect_stderr(cast(TextIO, messages)):
        try:
            yield
        finally:
            results.flush()
            if results.error and results.error.errno not in _UNREAD:
                print(f"error: standard output: {first_line(results.error)}", file=sys.stderr)
                sys.exit(1)
