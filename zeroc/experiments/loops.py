"""The cases by which the benchmark compares this release with another. Each runs as a script, in a process of its own.

It calls only what the first release offered, so it times whichever ``zeroc`` is first on the path. Run it with a
case's label, a file of grids and a time limit; it writes the seconds, the answer and the peak memory to ``MEASURED``.
"""

import json
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import zeroc

MEASURED, _SIDE = "measured.json", 256
#: Given some small grids, a case does what is not timed. It returns what is, and how many images that handles.
Case = Callable[[list[np.ndarray]], tuple[Callable[[], str], int]]


def _found(results: Any) -> str:
    listed = list(results)
    cut = any(each.truncated for each in listed)
    return f"{sum(len(each.instances) for each in listed):,} found{', truncated' * cut}"


def _detecting(image: np.ndarray, concept: Any, **options: Any) -> tuple[Callable[[], str], int]:
    return lambda: _found([zeroc.detect(image, concept, background=0, **options)]), 1


def _one_at_a_time(grids: list[np.ndarray]) -> tuple[Callable[[], str], int]:
    return lambda: _found(zeroc.detect(grid, "Eshape") for grid in grids), len(grids)


def _in_a_batch(grids: list[np.ndarray]) -> tuple[Callable[[], str], int]:
    return lambda: _found(zeroc.detect_all(grids, "Eshape")), len(grids)


def _comb(model: str, _: list[np.ndarray]) -> tuple[Callable[[], str], int]:
    grid, teeth = np.zeros((8, 43), int), [f"tooth{n}" for n in range(19)]
    grid[1, 1:42] = grid[1:7, 3:40:2] = 1
    parts, relations = dict.fromkeys(["spine", *teeth], "Line"), [[each, "ends_on", "spine"] for each in teeth]
    comb = zeroc.Concept.from_dict({"name": "Comb", "parts": parts, "relations": relations})
    return _detecting(grid, comb, model=model)


def _lattice(side: int, pitch: int) -> np.ndarray:
    grid = np.zeros((side, side), int)
    grid[1::pitch] = grid[:, 1::pitch] = 1
    return grid


def _acquired(model: str, _: list[np.ndarray]) -> tuple[Callable[[], str], int]:
    grid, path = _lattice(30, 3), Path(tempfile.mkdtemp(dir="."), "Lattice.yaml")
    zeroc.save_concept(zeroc.acquire(grid, background=0, model=model).concept, path)
    return _detecting(grid, path, model=model)


def _asking(**asked: str) -> tuple[Callable[[], str], int]:
    noise = np.random.default_rng(0).integers(2, size=(_SIDE, _SIDE))

    def answer() -> str:
        try:
            return zeroc.ask(noise, background=0, **asked).answer
        except zeroc.ZeroCError as error:
            return "refused" if "limit" in str(error) else str(error)

    return answer, 1


def _pattern(name: str, _: list[np.ndarray]) -> tuple[Callable[[], str], int]:
    rows, columns = np.indices((_SIDE, _SIDE))
    grids = {"stripes": rows % 2, "dashes": rows % 2 * (columns % 4 > 0), "a lattice": _lattice(_SIDE, 4)}
    return _detecting(grids[name], "Eshape")


_THREE = "exists(Object, lambda x: exists(Object, lambda y: exists(Object, lambda z: {})))"
CASES: dict[str, Case] = {
    "An E, one grid at a time": _one_at_a_time,
    "An E, in a batch": _in_a_batch,
    "A comb of 20 interchangeable parts": partial(_comb, "grid"),
    "The comb, with exact": partial(_comb, "exact"),
    "A concept acquired from a 30 x 30 lattice, found in it": partial(_acquired, "grid"),
    "The lattice, with exact": partial(_acquired, "exact"),
    "How many lines cross a line, in 256 x 256 noise": lambda _: _asking(question="How many lines cross a line?"),
    **{f"An E in 256 x 256 {name}": partial(_pattern, name) for name in ("stripes", "dashes", "a lattice")},
    "A program over its limit, on the same noise": lambda _: _asking(
        program=_THREE.format("crosses(x, y) and crosses(y, z) and parallel(x, z)")
    ),
}


def _give_up(*_: object) -> None:
    raise TimeoutError


def timed(label: str, grids: list[np.ndarray], patience: int) -> tuple[float, str]:
    """Return the seconds an image, and the answer. That is the median of the runs that start within five seconds."""
    zeroc.ask(grids[0], "Is there an Eshape?")
    (run, count), times = CASES[label](grids), list[float]()
    signal.signal(signal.SIGALRM, _give_up)
    while len(times) < 15 and sum(times) < 5:
        signal.alarm(patience)
        started = time.perf_counter()
        answer = run()
        times.append(time.perf_counter() - started)
    signal.alarm(0)
    return median(times) / count, answer


def main(label: str, grids: str, patience: str) -> None:
    """Write the measures of one case, or null if it takes too long."""
    import resource  # Windows has none, and still imports this module.

    measured = None
    with suppress(TimeoutError):
        found = timed(label, [np.array(each) for each in json.loads(Path(grids).read_text())], int(patience))
        measured = [*found, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss]
    Path(MEASURED).write_text(json.dumps(measured))


if __name__ == "__main__":
    main(*sys.argv[1:])
