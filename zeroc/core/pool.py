"""Starting local worker processes."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextvars import Context
from typing import Any

from loky import ProcessPoolExecutor, cpu_count
from loky.backend.context import LokyContext
from threadpoolctl import threadpool_limits

from zeroc.core import startup

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, which stops its workers; and end this one if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    startup.take_over()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # Elsewhere a process's parent stays as it was, or is a launcher.
        threading.Thread(target=watch, daemon=True).start()


def _as_if_new(target: Callable[..., None], arguments: tuple[Any, ...], environment: dict[str, str]) -> None:
    """Give a forked worker its share of the threads, and none of its parent's watchers."""
    os.environ.update(environment)
    threadpool_limits(int(environment[_THREADS[0]]))
    Context().run(target, *arguments)


class _Forking(LokyContext):
    """Forks a worker whenever that is safe, so that it need not import again what its parent has."""

    def Process(self, target: Callable[..., None], args: tuple[Any, ...], env: dict[str, str]) -> Any:
        if startup.may_fork():
            return multiprocessing.get_context("fork").Process(target=_as_if_new, args=(target, args, env))
        return LokyContext.Process(target=target, args=args, env=env)


def local_pool(jobs: int) -> ProcessPoolExecutor:
    """Share among some processes the CPUs that a container or a scheduler lets this one use."""
    threads = dict.fromkeys(_THREADS, str(max(1, cpu_count() // jobs)))
    return ProcessPoolExecutor(jobs, context=_Forking(), env=threads, initializer=_follow, initargs=(os.getpid(),))
