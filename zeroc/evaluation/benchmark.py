"""Speed and memory. Each case runs in a process of its own, on one thread."""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

import numpy as np
import torch

from zeroc import api
from zeroc.data.recipes import read_data_recipe, showing
from zeroc.evaluation.trials import TEST
from zeroc.files import EXPERIMENTS
from zeroc.reasoning.api import ask_all

COLUMNS = ("case", "model", "images", "ms an image", "range over runs", "peak MB")
_LIBRARY = [str(EXPERIMENTS / "concepts")]
_RUNS = 3


def _detect(concept: str, **options: Any) -> Callable[..., Any]:
    return lambda images, **shared: list(api.detect_all(images, concept, library=_LIBRARY, **options, **shared))


def _one_by_one(job: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    return lambda images, **shared: [job(image, *arguments, **shared) for image in images]


def _ask(times: int) -> Callable[..., Any]:
    questions = ["How many metal things are behind the cube that is left of the small sphere?"] * times
    return lambda images, **shared: [list(ask_all([image], questions, **shared)) for image in images]


@dataclass(frozen=True)
class _Case:
    model: str
    recipe: str
    shown: str
    count: int
    job: Callable[..., Any]


CASES = {
    "Detect an E, 16 x 16, in a batch": _Case("grid", "letters", "Eshape", 128, _detect("Eshape")),
    "The same, by geometry": _Case("exact", "letters", "Eshape", 128, _detect("Eshape")),
    "The same, one at a time": _Case("grid", "letters", "Eshape", 32, _one_by_one(api.detect, "Eshape")),
    "The same, by joint": _Case("grid", "letters", "Eshape", 4, _detect("Eshape", method="joint")),
    "Detect a comb among look-alikes, up to 30 x 30": _Case("grid", "look-alikes", "Comb", 32, _detect("Comb")),
    "Detect a three-level concept, 30 x 30": _Case("grid", "nested", "Gallery", 16, _detect("Gallery")),
    "Detect RectE2a as three shapes, 30 x 30": _Case("shapes", "nested", "RectE2a", 16, _detect("RectE2a")),
    "Acquire a letter with its distractors": _Case("grid", "letters", "Eshape", 32, _one_by_one(api.acquire)),
    "Detect an E in one picture, 160 x 160": _Case(
        "render3d", "cluttered3d", "Eshape", 16, _one_by_one(api.detect, "Eshape")
    ),
    "Read a scene and answer one question": _Case("clevr", "clevr", "", 8, _ask(1)),
    "The same, and 100 more questions": _Case("clevr", "clevr", "", 8, _ask(101)),
}


def _run(label: str, device: str, most: int | None) -> tuple[object, ...]:
    torch.set_num_threads(1)
    case = CASES[label]
    generator = showing(read_data_recipe(case.recipe), [case.shown] if case.shown else [], _LIBRARY)
    images = [generator.example(0, index, TEST).image for index in range(min(case.count, most or case.count))]
    case.job(images[:1], model=case.model, device=device)
    times = []
    for _ in range(_RUNS):
        started = time.perf_counter()
        case.job(images, model=case.model, device=device)
        times.append(1000 * (time.perf_counter() - started) / len(images))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return (
        label,
        case.model,
        len(images),
        round(float(np.median(times)), 1),
        f"{min(times):.1f} to {max(times):.1f}",
        round(peak),
    )


def benchmark(device: str = "cpu", most: int | None = None) -> Iterator[tuple[object, ...]]:
    """Yield a row for each case: the median of three runs after a warm-up, on generated images with seed 0."""
    for label in CASES:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            yield process.submit(_run, label, device, most).result()
