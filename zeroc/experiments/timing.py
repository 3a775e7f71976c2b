"""The benchmark's jobs, and the clock that times them.

This imports nothing but the public API, and a case is plain data. So it can run as a script under any release:
name a file with a pickled ``Case``, and it prints the milliseconds an image.
"""

import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import zeroc

RUNS = 3
#: The name of a job of this module, its images, and its keywords.
Case = tuple[str, list[np.ndarray], dict[str, Any]]


def in_a_batch(images: list[np.ndarray], **options: Any) -> list[Any]:
    """Detect a concept in all the images together."""
    return list(zeroc.detect_all(images, **options))


def in_files(_: list[np.ndarray], files: list[str], **options: Any) -> list[Any]:
    """Read some files, and detect a concept in them."""
    return list(zeroc.detect_all(files, **options))


def one_by_one(images: list[np.ndarray], function: str, **options: Any) -> list[Any]:
    """Call a public function on each image."""
    return [getattr(zeroc, function)(image, **options) for image in images]


def on_a_set(_: list[np.ndarray], function: str, examples: list[np.ndarray], **options: Any) -> list[Any]:
    """Call a public function once, on a set of examples of its own."""
    return [getattr(zeroc, function)(examples, **options)]


def questioned(images: list[np.ndarray], questions: list[str], **options: Any) -> list[Any]:
    """Read each image, and answer some questions."""
    return [list(zeroc.ask_all([image], questions, **options)) for image in images]


def sampled(images: list[np.ndarray], concept: str, chains: int, **options: Any) -> list[Any]:
    """Compose a concept's energy on each image, and run chains on it."""
    return [zeroc.compose(concept, image, **options).sample(chains=chains) for image in images]


def among_boxes(images: list[np.ndarray], parts: list[dict[str, Any]], concept: dict[str, Any], **_: Any) -> list[Any]:
    """Detect a concept among supplied parts, in a scene of each image's shape."""
    return [zeroc.detect(zeroc.Scene.from_parts(parts, image.shape), concept) for image in images]


def seconds(action: Callable[[], Any], device: str, runs: int = RUNS) -> list[float]:
    """Return the times of some runs, in rising order. On a CPU they leave out the turns of other processes."""
    clock = time.process_time if device == "cpu" else time.perf_counter
    times = []
    for _ in range(runs):
        started = clock()
        action()
        times.append(clock() - started)
    return sorted(times)


def milliseconds(case: Case, runs: int = RUNS, warm: bool = False) -> list[float]:
    """Return the milliseconds an image of each run of a case, after a warm-up unless it is ``warm``."""
    name, images, options = case
    job = globals()[name]
    if not warm:
        job(images[:1], **options)
    times = seconds(lambda: job(images, **options), options["device"], runs)
    return [1000 * each / len(images) for each in times]


def serve() -> None:
    """For each file that a line of standard input names, run its case once, and print the time or the fault."""
    answers, sys.stdout = sys.stdout, sys.stderr
    last = None
    for line in sys.stdin:
        try:
            case = pickle.loads(Path(line.strip()).read_bytes())
            said = str(milliseconds(case, 1, warm=line == last)[0])
        except Exception as error:  # Another release may fail in any way.
            said = f"fails: {error!r:.80}"
        last = line
        print(said, file=answers, flush=True)


if __name__ == "__main__":
    serve()
