"""Spreading work over local processes or a Dask cluster, in order and with bounded memory."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from zeroc.core import plugins
from zeroc.core.errors import UsageError, first_line, whole_number

T = TypeVar("T")
R = TypeVar("R")
#: Items in flight for each worker, and how often one item may be under way when a worker dies.
_AHEAD, _LOSSES = 3, 3
_LOST = "workers keep dying on the same input, perhaps for lack of memory; try it without --jobs or --scheduler"


def batches(items: Iterable[T], weight: Callable[[T], float]) -> Iterator[list[T]]:
    """Group items as they arrive. A group closes once its weights add up to 1."""
    group, load = [], 0.0
    for item in items:
        group.append(item)
        load += weight(item)
        if load >= 1:
            yield group
            group, load = [], 0.0
    if group:
        yield group


def _in_order(
    items: Iterable[T], submit: Callable[[T], Any], finish: Callable[[deque[Any]], R], room: Callable[[], int]
) -> Iterator[R]:
    pending: deque[Any] = deque()
    for item in items:
        pending.append(submit(item))
        while len(pending) >= room():
            yield finish(pending)
    while pending:
        yield finish(pending)


def _on_processes(function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    from zeroc.core.pool import local_pool

    pools = [local_pool(jobs)]

    def submit(item: T) -> tuple[T, Any]:
        try:
            return item, pools[-1].submit(function, item)
        except BrokenExecutor:
            return item, None

    def finish(pending: deque[tuple[T, Any]]) -> R:
        for _ in range(_LOSSES):
            if (future := pending[0][1]) and not isinstance(future.exception(), BrokenExecutor):
                return pending.popleft()[1].result()
            # One death breaks the whole pool, so all that is unfinished goes to a new one.
            pools.pop().shutdown(kill_workers=True)
            pools.append(local_pool(jobs))
            for place, (item, future) in enumerate(list(pending)):
                if not future or not future.done() or isinstance(future.exception(), BrokenExecutor):
                    pending[place] = submit(item)
        raise UsageError(_LOST)

    try:
        yield from _in_order(items, submit, finish, lambda: _AHEAD * jobs)
    finally:
        pools[-1].shutdown(kill_workers=True)


def _on_cluster(function: Callable[[T], R], items: Iterable[T], address: str) -> Iterator[R]:
    from cloudpickle import dumps

    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise UsageError('--scheduler needs Dask: install the extra with pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"--scheduler {address}: cannot connect: {first_line(error)}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
            # Dask itself reruns what a lost worker held. The scheduler sees only bytes, so it needs no package.
            yield from _in_order(
                items,
                lambda item: client.submit(
                    lambda work: pickle.loads(work)(), dumps(partial(function, item)), pure=False
                ),
                lambda pending: pending.popleft().result(),
                lambda: _AHEAD * max(1, sum(client.nthreads().values())),
            )
        except ModuleNotFoundError as error:
            raise UsageError(
                f"--scheduler {address}: a worker has {first_line(error).lower()}; install zeroc-toolkit on each"
            ) from error
        except KilledWorker as error:
            raise UsageError(_LOST) from error
        except (TimeoutError, ConnectionError, CancelledError) as error:
            raise UsageError(f"--scheduler {address}: no workers, or the connection was lost") from error


@dataclass(frozen=True)
class Workers:
    """Where work runs: here, in ``jobs`` local processes, or on the cluster of a ``scheduler``."""

    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "jobs", whole_number("jobs", self.jobs, least=None))
        if self.jobs < 1 or (self.jobs > 1 and self.scheduler):
            raise UsageError("give either --jobs, which is 1 or more, or --scheduler")

    @property
    def here(self) -> bool:
        """Whether everything runs in this process."""
        return self.jobs == 1 and not self.scheduler

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield the function of each item, in order, reading only a few items ahead."""
        if self.scheduler:
            return _on_cluster(plugins.carried(function), items, self.scheduler)
        return map(function, items) if self.here else _on_processes(plugins.carried(function), items, self.jobs)

    def flat_map(self, function: Callable[[T], Iterable[R]], items: Iterable[T]) -> Iterator[R]:
        """Like ``map``, for a function that yields several results."""
        for results in self.map(function if self.here else lambda item: list(function(item)), items):
            yield from results
