"""Speed and memory. Each case runs in a process of its own, on one thread, and ratios are from the same run."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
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
from zeroc.energy.devices import choose_device
from zeroc.energy.sampler import langevin
from zeroc.experiments import timing
from zeroc.experiments.growth import GROWTH
from zeroc.experiments.hardware import RSS_UNIT, hardware, peak_megabytes
from zeroc.experiments.tables import Table
from zeroc.experiments.workloads import BUSY, CHAINS, JOBS, LIBRARY, SOLID_JOBS, Workload
from zeroc.io.scenes import SceneReader
from zeroc.match.graph_energy import GraphEnergy
from zeroc.propose.model import LearnedModel

Arguments = tuple[object, ...]
#: Returns the milliseconds an image of one run of a pickled case, or else why it failed.
Stopwatch = Callable[[Path], float | str]
#: The seconds for which two releases take turns at a case.
_TURNS_LAST = 7.0
#: What is timed under two releases: every job, and each that grows at its largest.
COMPARED = JOBS | {f"{label}, 10 times": cases[-1] for label, cases in GROWTH.items()}
_THIS_RELEASE = Path(__file__).parents[2]
_ZEROC = ("-m", "zeroc")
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


def _images(case: Workload, most: int | None) -> list[np.ndarray]:
    return [case.images(index) for index in range(min(case.count, most or case.count))]


def _each(case: Workload, images: list[np.ndarray], model: str, device: str) -> list[float]:
    """Return the least, the median and the greatest milliseconds an image."""
    return timing.milliseconds(case.case(images, model, device))


def _papers_way(case: Workload, image: np.ndarray, device: str) -> float:
    """Extrapolate the seconds of joint with our networks at the paper's settings: whole-image masks, from noise."""
    reader = SceneReader(case.model, device=device)
    model, field = reader.model, reader.scene(image, wanted=()).field
    assert isinstance(model, LearnedModel) and case.concept
    plan = Resolver(model.vocabulary, Library(LIBRARY)).plan(case.concept)
    steps, chains = _TIMED
    sets = Sets.of([np.arange(len(field.cells))] * (chains * plan.size))
    generator = torch.Generator().manual_seed(0)
    start = torch.rand(len(sets.cell), generator=generator).to(model.networks.features(field))
    energy = GraphEnergy(plan, model, field, sets)
    run = partial(langevin, energy, start, steps=steps, step_size=1, noise=0.1, generator=generator)
    times = timing.seconds(lambda: run().cpu(), device)
    return times[1] * np.prod(_PAPER) / np.prod(_TIMED)


def job_row(label: str, device: str, most: int | None) -> tuple[object, ...]:
    """Time one job in this process."""
    case = (JOBS | SOLID_JOBS)[label]
    images = _images(case, most)
    low, median, high = _each(case, images, case.model, device)
    peak = peak_megabytes()
    comparable = images[0].ndim == 2 and case.method == "assign" and case.reads
    exact = f"{median / _each(case, images, 'exact', 'cpu')[1]:.1f}" if comparable else ""
    paper = f"1 / {1000 * _papers_way(case, images[0], device) / median:,.0f}" if case.concept and case.sampled else ""
    return label, case.model, len(images), f"{median:.1f} ({low:.1f} to {high:.1f})", exact, paper, peak


def chain_row(label: str, gpu: str, most: int | None) -> tuple[object, ...]:
    """Time one of ``CHAINS`` on a GPU and on the CPU, in this process."""
    case = CHAINS[label]
    images = _images(case, most)
    there, here = (_each(case, images, case.model, device)[1] for device in (gpu, "cpu"))
    return label, case.model, len(images), f"{here:.1f}", f"{there:.1f}", f"{here / there:.1f}"


def chain_tables(device: str, most: int | None) -> Iterator[Table]:
    """Yield the times of chains on the GPU that is named, or else on the one that torch sees, if any."""
    gpu = choose_device("auto" if choose_device(device).type == "cpu" else device)
    if gpu.type != "cpu":
        columns = ("chains, in ms an image", "model", "images", "one CPU thread", hardware(str(gpu)), "times as fast")
        yield columns, list(_rows(chain_row, CHAINS, str(gpu), most).values())


def growth_row(label: str, device: str, most: int | None) -> tuple[object, ...]:
    """Time one kind of growth in this process."""
    times = [_each(case, _images(case, most), case.model, device)[1] for case in GROWTH[label]]
    return label, *(f"{each:.1f} ({each / times[0]:.1f} times)" for each in times), peak_megabytes()


def _environment(release: Path) -> dict[str, str]:
    return os.environ | _ONE_THREAD | {"PYTHONPATH": str(release.absolute())}


def _command(arguments: Arguments, runs: int, release: Path = _THIS_RELEASE) -> tuple[float, int]:
    """Return the median seconds of a Python command, and its peak megabytes."""
    command = [sys.executable, "-S", "-c", _STOPWATCH, sys.executable, "-P", *map(str, arguments)]
    printed = [subprocess.check_output(command, env=_environment(release)) for _ in range(runs)]
    seconds, peak = sorted(map(json.loads, printed))[runs // 2]
    return seconds, round(peak / RSS_UNIT)


def _saved(image: np.ndarray, stem: Path) -> Path:
    path = stem.with_suffix(".json" if image.ndim == 2 else ".png")
    if image.ndim == 2:
        path.write_text(json.dumps(image.tolist()))
    else:
        Image.fromarray(image).save(path)
    return path


def _cold_starts(jobs: list[Workload], device: str, folder: Path) -> dict[str, Arguments]:
    """Return the short commands, by their labels."""
    commands: dict[str, Arguments] = {"zeroc --help": (*_ZEROC, "--help")}
    commands["zeroc check Eshape"] = (*_ZEROC, "check", "Eshape")
    firsts = {case.model: case for case in reversed(jobs) if case.reads}
    for model, case in firsts.items():
        detect = ("detect", case.concept or "object", _saved(case.images(0), folder / model))
        for name in (model, "exact") if model == "grid" else (model,):
            commands[f"First detection, {name}"] = (*_ZEROC, *detect, "--model", name, "--device", device)
    return commands


def _command_rows(jobs: list[Workload], device: str, most: int | None, folder: Path) -> Iterator[tuple[object, ...]]:
    commands = {"import torch": ("-c", "import torch"), **_cold_starts(jobs, device, folder)}
    timed = {label: _command(arguments, 1 if most else timing.RUNS) for label, arguments in commands.items()}
    for label, (seconds, peak) in timed.items():
        yield label, f"{seconds:.2f}", f"{seconds / timed['import torch'][0]:.2f} times import torch", peak
    grids, path = _images(BUSY, most), folder / "busy.jsonl"
    path.write_text("".join(json.dumps({"image": grid.tolist()}) + "\n" for grid in grids))
    long: dict[str, Arguments] = {
        f"An E in {len(grids):,} busy grids, one run": ("detect", BUSY.concept, path, "--json"),
        "Mine the same grids": ("mine", path, "-o", folder / "mined", "--force"),
    }
    for label, arguments in long.items():
        command = (*_ZEROC, *arguments, "--background", 0, "--device", device)
        (alone, peak), (shared, shared_peak) = (_command((*command, "--jobs", count), 1) for count in (1, 2))
        yield label, f"{alone:.1f}", "", peak
        yield "The same, with --jobs 2", f"{shared:.1f}", f"{alone / shared:.2f} times as fast", shared_peak


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, env=_ONE_THREAD) as process:
        return process.submit(function, *arguments).result()


@contextmanager
def stopwatch(release: Path) -> Iterator[Stopwatch]:
    """Start a process that times pickled cases with the package in a folder."""
    command, pipe = [sys.executable, "-P", timing.__file__], subprocess.PIPE
    environment = _environment(release)
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment) as process:

        def timed(case: Path) -> float | str:
            assert process.stdin and process.stdout
            process.stdin.write(os.fsencode(case) + b"\n")
            process.stdin.flush()
            said = process.stdout.readline().decode().strip() or "fails"
            return said if said.startswith("fails") else float(said)

        yield timed


def _started_under(release: Path, arguments: Arguments) -> float | str:
    try:
        return 1000 * _command(arguments, 1, release)[0]
    except subprocess.CalledProcessError:
        return "fails"


def _beside(label: str, runs: Sequence[Callable[[], float | str]], brief: bool) -> tuple[object, ...]:
    """Make two runs take turns, and compare the least time of each. Whatever else the machine does only adds to it."""
    turns: list[list[Any]] = []
    deadline = time.monotonic() + (0 if brief else _TURNS_LAST)
    while len(turns) < (1 if brief else timing.RUNS) or time.monotonic() < deadline:
        turns.append([run() for run in runs])
        if any(isinstance(each, str) for each in turns[-1]):
            return label, *(each if isinstance(each, str) else f"{each:,.1f}" for each in turns[-1]), ""
    old, new = np.min(turns, 0)
    return label, f"{old:,.1f}", f"{new:,.1f}", f"{old / new:,.2f}"


def compared_row(
    label: str, stopwatches: Sequence[Stopwatch], folder: Path, device: str, most: int | None
) -> tuple[object, ...]:
    """Time one of ``COMPARED`` with another release and with this one, on the same images."""
    case, path = COMPARED[label], folder / f"{list(COMPARED).index(label)}.pickle"
    path.write_bytes(pickle.dumps(case.case(_images(case, most), case.model, device)))
    return _beside(label, [partial(each, path) for each in stopwatches], bool(most))


def _compared(other: Path, device: str, most: int | None, folder: Path) -> Table:
    with stopwatch(other) as old, stopwatch(_THIS_RELEASE) as new:
        rows = [compared_row(label, (old, new), folder, device, most) for label in COMPARED]
    for label, arguments in _cold_starts(list(JOBS.values()), device, folder).items():
        runs = [partial(_started_under, release, arguments) for release in (other, _THIS_RELEASE)]
        rows.append(_beside(label, runs, bool(most)))
    return ("ms an image, or a command", "the other release", "this one", "times as fast"), rows


def _rows(row: Callable[..., Any], labels: Iterable[str], *arguments: Any) -> dict[str, Any]:
    rows = {}
    for label in labels:
        with suppress(ModelError):  # A model that must be downloaded is left out where it cannot be.
            rows[label] = _alone(row, label, *arguments)
    return rows


def benchmark(device: str = "cpu", most: int | None = None, against: Path | None = None) -> Iterator[Table]:
    """Yield tables of jobs, growth and whole commands; and first, one ``against`` a checkout of another release.

    Where there is a GPU, a last table has chains on it. Images are generated with seed 0.
    """
    if against and not (against / "zeroc" / "__init__.py").is_file():
        raise UsageError(f"--against {against}: not a checkout of zeroc-toolkit; it has no zeroc/__init__.py")
    if sys.platform == "win32":
        raise UsageError("the benchmark reads peak memory as Linux and macOS report it, so it does not run on Windows")
    if against:
        with tempfile.TemporaryDirectory() as folder:
            yield _compared(against, device, most, Path(folder))
    ratios = ("times exact", "share of joint at the paper's settings, extrapolated")
    columns: tuple[str, ...] = ("job", "model", "images", "ms an image (range)", *ratios, "peak MB")
    rows = _rows(job_row, JOBS | SOLID_JOBS, device, most)
    yield columns, list(rows.values())
    columns = ("ms an image, as this grows", "usual", "3 times", "10 times", "peak MB")
    yield columns, list(_rows(growth_row, GROWTH, device, most).values())
    with tempfile.TemporaryDirectory() as folder:
        commands = _command_rows([JOBS[label] for label in rows if label in JOBS], device, most, Path(folder))
        yield ("from a cold start", "seconds", "ratio", "peak MB"), list(commands)
    yield from chain_tables(device, most)
