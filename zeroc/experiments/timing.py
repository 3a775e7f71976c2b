"""The benchmark's jobs, and the clock that times them.

This imports nothing but the public API, and a case is plain data. So it can run as a script under any release:
name a file with a pickled ``Case``, and it prints the milliseconds an image and its peak memory.
"""

import gc
import io
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

import zeroc

RUNS = 3
_SHIFTS = count()
#: The name of a job of this module, its images, and its keywords.
Case = tuple[str, list[np.ndarray], dict[str, Any]]


def in_a_batch(images: list[np.ndarray], **options: Any) -> list[Any]:
    """Detect a concept in all the images together."""
    return list(zeroc.detect_all(images, **options))


def unseen(images: list[np.ndarray], **options: Any) -> list[Any]:
    """Like ``in_a_batch``, for a model that keeps its last encodings: each image is cut a little differently."""
    return in_a_batch([image[next(_SHIFTS) % 32 :] for image in images], **options)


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


def seconds(action: Callable[[], Any], device: str) -> float:
    """Time one run. On a CPU that leaves out the turns of other processes."""
    clock = time.process_time if device == "cpu" else time.perf_counter
    started = clock()
    action()
    return clock() - started


def milliseconds(case: Case) -> float:
    """Return the milliseconds an image of one run of a case. An image that was refused has no time."""
    name, images, options = case
    results: list[Any] = []
    taken = seconds(lambda: results.extend(globals()[name](images, **options)), options["device"])
    for result in results:
        for each in result if isinstance(result, list) else [result]:
            if isinstance(each, zeroc.Failure):
                raise zeroc.InputError(str(each))
    return 1000 * taken / len(images)


def _time_cases(paths: Iterable[str]) -> None:
    import resource  # Only Unix has it.

    for path in paths:
        try:
            taken = milliseconds(pickle.loads(Path(path).read_bytes()))
            said = str([taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss])
        except Exception as error:  # Another release may fail in any way.
            said = f"{error!r:.80}"
        print(said, file=sys.__stdout__, flush=True)


def serve() -> None:
    """Time the cases that standard input names. Each series, up to an empty line, has a fork and so its own peak."""
    sys.stdout = sys.stderr
    if sys.platform == "linux":  # Elsewhere torch may not survive a fork.
        with suppress(Exception):
            zeroc.load_model("grid", "cpu")
    gc.freeze()  # Or each job would pay for a pass over all that was imported, and for copying it.
    # A fork would take with it whatever a buffer had read ahead.
    paths = (os.fsdecode(line.strip()) for line in io.FileIO(0))
    for first in filter(None, paths):
        if not os.fork():
            _time_cases(chain([first], takewhile(bool, paths)))
            os._exit(0)
        if os.wait()[1]:
            print("it was killed", file=sys.__stdout__, flush=True)


if __name__ == "__main__":
    serve()
