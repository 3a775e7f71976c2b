"""Speed and memory. Each case runs in a process of its own, on one thread, and ratios are from the same run."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from loky import ProcessPoolExecutor
from PIL import Image

from zeroc.concepts.library import Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.cells import Sets
from zeroc.core.errors import ModelError, UsageError
from zeroc.energy.sampler import langevin
from zeroc.experiments import loops
from zeroc.experiments.growth import GROWTH
from zeroc.experiments.hardware import RSS_UNIT, peak_megabytes
from zeroc.experiments.tables import Table
from zeroc.experiments.workloads import BUSY, JOBS, LIBRARY, Workload
from zeroc.io.scenes import SceneReader
from zeroc.match.graph_energy import GraphEnergy
from zeroc.propose.model import LearnedModel

_RUNS = 3
#: The seconds after which one run of a compared case is given up.
_PATIENCE = 60
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
#: A child inherits its parent's peak memory, so commands are started from this small program.
_STOPWATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print([time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss])
"""
#: The paper's steps and chains, and how many of each are timed.
_PAPER, _TIMED = (150, 256), (3, 16)


def _seconds(action: Callable[[], Any]) -> list[float]:
    """Return the times of some runs, in rising order."""
    times = []
    for _ in range(_RUNS):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return sorted(times)


def _images(case: Workload, most: int | None) -> list[np.ndarray]:
    return [case.images(index) for index in range(min(case.count, most or case.count))]


def _each(case: Workload, images: list[np.ndarray], model: str, device: str) -> np.ndarray:
    """Return the least, the median and the greatest milliseconds an image, after a warm-up."""
    case.run(images[:1], model, device)
    return 1000 * np.array(_seconds(partial(case.run, images, model, device))) / len(images)


def _papers_way(case: Workload, image: np.ndarray, device: str) -> float:
    """Extrapolate the seconds of joint with our networks at the paper's settings: whole-image masks, from noise."""
    reader = SceneReader(case.model, device=device)
    model, field = reader.model, reader.scene(image, wanted=()).field
    assert isinstance(model, LearnedModel) and case.concept
    plan = Resolver(model.vocabulary, Library(LIBRARY)).plan(case.concept)
    sets, generator = Sets.of([np.arange(len(field.cells))] * (_TIMED[1] * plan.size)), torch.Generator().manual_seed(0)
    start = torch.rand(len(sets.cell), generator=generator).to(model.networks.features(field))
    energy = GraphEnergy(plan, model, field, sets)
    times = _seconds(
        lambda: langevin(energy, start, steps=_TIMED[0], step_size=1, noise=0.1, generator=generator).cpu()
    )
    return times[1] * np.prod(_PAPER) / np.prod(_TIMED)


def job_row(label: str, device: str, most: int | None) -> tuple[object, ...]:
    """Time one job in this process."""
    case = JOBS[label]
    images = _images(case, most)
    low, median, high = _each(case, images, case.model, device)
    peak = peak_megabytes()
    comparable = images[0].ndim == 2 and case.method == "assign" and case.reads
    exact = f"{median / _each(case, images, 'exact', 'cpu')[1]:.1f}" if comparable else ""
    paper = f"1 / {1000 * _papers_way(case, images[0], device) / median:,.0f}" if case.concept and case.sampled else ""
    return label, case.model, len(images), f"{median:.1f} ({low:.1f} to {high:.1f})", exact, paper, peak


def growth_row(label: str, device: str, most: int | None) -> tuple[object, ...]:
    """Time one kind of growth in this process."""
    times = [_each(case, _images(case, most), case.model, device)[1] for case in GROWTH[label]]
    return label, *(f"{each:.1f} ({each / times[0]:.1f} times)" for each in times)


def _command(*arguments: object, runs: int = _RUNS) -> tuple[float, int]:
    """Return the median seconds of a Python command, and its peak megabytes."""
    command = [sys.executable, "-S", "-c", _STOPWATCH, sys.executable, *map(str, arguments)]
    printed = [subprocess.check_output(command, env=os.environ | _ONE_THREAD) for _ in range(runs)]
    seconds, peak = sorted(map(json.loads, printed))[runs // 2]
    return seconds, round(peak / RSS_UNIT)


def _commands(jobs: list[Workload], device: str, most: int | None, folder: Path) -> Iterator[tuple[object, ...]]:
    detect: tuple[object, ...]
    zeroc, runs = ("-m", "zeroc"), 1 if most else _RUNS
    torch_alone = _command("-c", "import torch", runs=runs)
    timed = {"import torch": torch_alone, "zeroc --help": _command(*zeroc, "--help", runs=runs)}
    timed["zeroc check Eshape"] = _command(*zeroc, "check", "Eshape", runs=runs)
    for model, case in {case.model: case for case in reversed(jobs) if case.reads}.items():
        image = case.images(0)
        if image.ndim == 2:
            (path := folder / "image.json").write_text(json.dumps(image.tolist()))
        else:
            Image.fromarray(image).save(path := folder / "image.png")
        for name in (model, "exact") if model == "grid" else (model,):
            detect = ("detect", case.concept or "object", path, "--model", name, "--device", device)
            timed[f"First detection, {name}"] = _command(*zeroc, *detect, runs=runs)
    for label, (seconds, peak) in timed.items():
        yield label, f"{seconds:.2f}", f"{seconds / torch_alone[0]:.2f} times import torch", peak
    grids = _images(BUSY, most)
    (path := folder / "busy.jsonl").write_text("".join(json.dumps({"image": grid.tolist()}) + "\n" for grid in grids))
    detect = ("detect", BUSY.concept, path, "--json", "--background", 0, "--device", device)
    one, two = (_command(*zeroc, *detect, "--jobs", count, runs=1) for count in (1, 2))
    yield f"An E in {len(grids):,} busy grids, one run", f"{one[0]:.1f}", "", one[1]
    yield "The same, with --jobs 2", f"{two[0]:.1f}", f"{one[0] / two[0]:.2f} times as fast", two[1]
    mine = ("mine", path, "-o", folder / "mined", "--force", "--background", 0, "--device", device)
    one, two = (_command(*zeroc, *mine, "--jobs", count, runs=1) for count in (1, 2))
    yield "Mine the same grids", f"{one[0]:.1f}", "", one[1]
    yield "The same, with --jobs 2", f"{two[0]:.1f}", f"{one[0] / two[0]:.2f} times as fast", two[1]


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, env=_ONE_THREAD) as process:
        return process.submit(function, *arguments).result()


def _looped(label: str, release: Path, grids: Path) -> tuple[float, str, int] | None:
    """Time a case with the package in a folder. Return its seconds, answer and peak MB; or None if it is too slow."""
    command = [sys.executable, "-S", "-c", _STOPWATCH, sys.executable, "-P", loops.__file__, label, str(grids)]
    subprocess.run(
        [*command, str(_PATIENCE)],
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": str(release), "CUDA_VISIBLE_DEVICES": ""},
        cwd=grids.parent,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    found = json.loads(grids.with_name(loops.MEASURED).read_text())
    return found and (found[0], found[1], round(found[2] / RSS_UNIT))


def compared_row(label: str, other: Path, grids: Path) -> tuple[object, ...]:
    """Time one case with another release and then with this one, on the CPU."""
    old, new = (_looped(label, each.absolute(), grids) for each in (other, Path(loops.__file__).parents[2]))
    cells = (
        f"{1000 * each[0]:,.1f} ms, {each[2]} MB: {each[1]}" if each else f"over {_PATIENCE} s" for each in (old, new)
    )
    ratio = f"{'' if old else 'over '}{(old[0] if old else _PATIENCE) / new[0]:,.1f}" if new else ""
    return label, *cells, ratio


def _compared(other: Path, most: int | None, folder: Path) -> Table:
    grids = folder / "letters.json"
    grids.write_text(json.dumps([each.tolist() for each in _images(next(iter(JOBS.values())), most)]))
    columns = ("for each image", "the other release", "this one", "times as fast")
    return columns, [compared_row(label, other, grids) for label in loops.CASES]


def _rows(row: Callable[..., Any], labels: Iterable[str], *arguments: Any) -> dict[str, Any]:
    rows = {}
    for label in labels:
        with suppress(ModelError):  # A model that must be downloaded is left out where it cannot be.
            rows[label] = _alone(row, label, *arguments)
    return rows


def benchmark(device: str = "cpu", most: int | None = None, against: Path | None = None) -> Iterator[Table]:
    """Yield tables of jobs, growth and whole commands; and first, one ``against`` a checkout of another release.

    Images are generated with seed 0.
    """
    if against and not (against / "zeroc" / "__init__.py").is_file():
        raise UsageError(f"--against {against}: not a checkout of zeroc-toolkit; it has no zeroc/__init__.py")
    if sys.platform == "win32":
        raise UsageError("the benchmark reads peak memory as Linux and macOS report it, so it does not run on Windows")
    if against:
        with tempfile.TemporaryDirectory() as folder:
            yield _compared(against, most, Path(folder))
    ratios = ("times exact", "share of joint at the paper's settings, extrapolated")
    columns: tuple[str, ...] = ("job", "model", "images", "ms an image (range)", *ratios, "peak MB")
    rows = _rows(job_row, JOBS, device, most)
    yield columns, list(rows.values())
    columns = ("ms an image, as this grows", "usual", "3 times", "10 times")
    yield columns, list(_rows(growth_row, GROWTH, device, most).values())
    with tempfile.TemporaryDirectory() as folder:
        commands = _commands([JOBS[label] for label in rows], device, most, Path(folder))
        yield ("from a cold start", "seconds", "ratio", "peak MB"), list(commands)
