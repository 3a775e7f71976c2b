"""The whole commands that the benchmark times. Each writes its inputs only if it is run."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from zeroc.experiments.workloads import JOBS, Workload, flowchart, generated, solid_file

Arguments = list[object]
_ZEROC = ("-m", "zeroc")


@dataclass(frozen=True)
class Command:
    """The arguments to Python, given a folder for its files, a device, and the most images that it may have."""

    arguments: Callable[[Path, str, int | None], Arguments]
    #: The fewest runs of it.
    runs: int = 1
    #: Whether it is timed beside ``--jobs 2``, in place of another release.
    is_long: bool = False


def _saved(images: list[np.ndarray], folder: Path) -> list[Path]:
    if images[0].ndim == 2:
        path = folder / "grids.jsonl"
        path.write_text("".join(json.dumps({"image": grid.tolist()}) + "\n" for grid in images))
        return [path]
    paths = [folder / f"{number}.png" for number in range(len(images))]
    for path, image in zip(paths, images, strict=True):
        Image.fromarray(image).save(path)
    return paths


def _plain(*arguments: str) -> Command:
    return Command(lambda *_: list(arguments))


def _first_detection(case: Workload, named: list[str], folder: Path, device: str, _: int | None) -> Arguments:
    return [*_ZEROC, "detect", case.concept or "object", *_saved(case.sample(1), folder), *named, "--device", device]


def _on_many(job: str, case: Workload, folder: Path, device: str, most: int | None) -> Arguments:
    own = ["-o", folder / "mined", "--force"] if job == "mine" else [case.concept, "--json"]
    background = ["--background", 0] if case.model == "grid" else []
    return [*_ZEROC, job, *own, *_saved(case.sample(most), folder), *background, "--device", device]


def _on_meshes(count: int, _: Path, device: str, most: int | None) -> Arguments:
    files = [solid_file(".obj", "Cube", index=index) for index in range(min(count, most or count))]
    return [*_ZEROC, "detect", "Cube", *files, "--json", "--device", device]


def _commands() -> dict[str, Command]:
    firsts: dict[str, Workload] = {}
    for case in (case for case in JOBS.values() if case.reads):
        firsts.setdefault(case.model, case)
    grid = firsts.pop("grid")
    found = {
        "Detect in one grid": Command(partial(_first_detection, grid, []), runs=5),
        "Detect in one grid, with --model grid": Command(partial(_first_detection, grid, ["--model", "grid"]), runs=5),
    }
    for model, case in {"exact": grid, **firsts}.items():
        found[f"First detection, {model}"] = Command(partial(_first_detection, case, ["--model", model]))
    busy, charts = partial(Workload, "grid", generated("busy"), concept="Eshape"), flowchart(10, "Link", 16)
    return found | {
        "First detection, space": Command(partial(_on_meshes, 1)),
        "zeroc --help": _plain(*_ZEROC, "--help"),
        "zeroc check Eshape": _plain(*_ZEROC, "check", "Eshape"),
        "import torch": _plain("-c", "import torch"),
        # ARC's training set has about as many grids.
        "Detect an E in 3,400 busy grids": Command(partial(_on_many, "detect", busy(3400)), is_long=True),
        "Mine 1,700 busy grids": Command(partial(_on_many, "mine", busy(1700)), is_long=True),
        "Find the links of 16 flowcharts": Command(partial(_on_many, "detect", charts), is_long=True),
        "Detect a cube in 48 meshes": Command(partial(_on_meshes, 48), is_long=True),
    }


COMMANDS = _commands()
