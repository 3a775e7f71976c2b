"""Speed and memory: each job, its growth, and whole commands. What is compared takes turns, in the same run."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from loky import ProcessPoolExecutor

from zeroc.concepts.library import Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.cells import Sets
from zeroc.core.errors import UsageError
from zeroc.energy.devices import choose_device
from zeroc.energy.sampler import langevin
from zeroc.experiments import geometry, timing
from zeroc.experiments.commands import COMMANDS
from zeroc.experiments.growth import GROWTH
from zeroc.experiments.hardware import hardware
from zeroc.experiments.stopwatch import ONE_THREAD, Laps, Stopwatch, command_laps, take_turns
from zeroc.experiments.workloads import CHAINS, JOBS, LIBRARY, Workload
from zeroc.io.scenes import SceneReader
from zeroc.match.graph_energy import GraphEnergy
from zeroc.propose.model import LearnedModel

#: The cells of a row, by their columns. The rows of one table have the same columns.
Row = dict[str, object]
_THIS_RELEASE = Path(__file__).parents[2]
#: The paper's steps and chains, and how many of each are timed.
_PAPER, _TIMED = (150, 256), (3, 16)
_GROWN = 10


class _PickledBaseline:
    """Stands for the baseline of drawings in a case, and becomes it where the case is unpickled."""

    def __reduce__(self) -> tuple[Any, ...]:
        return geometry.baseline, ()

    def __str__(self) -> str:
        return geometry.NAME


def _baseline(case: Workload, image: np.ndarray) -> object:
    """Return the model that does a job by geometry alone, if there is one."""
    if case.method != "assign" or not case.reads:
        return None
    if image.ndim == 2:
        return "exact"
    return _PickledBaseline() if case.model == "sketch" else None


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
    return min(timing.seconds(lambda: run().cpu(), device) for _ in range(2)) * np.prod(_PAPER) / np.prod(_TIMED)


def _number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _least(laps: Laps | None) -> str:
    """Whatever else the machine does only adds to a time, so the least is the one that is compared."""
    if laps is None:
        return ""
    return "cannot do it" if laps.fault else _number(min(laps.times))


def _range(laps: Laps) -> str:
    if laps.fault:
        return f"fails: {laps.fault}"
    return _least(laps) + f" (to {_number(max(laps.times))})" * (len(laps.times) > 1)


def _ratio(over: Laps | None, under: Laps | None) -> str:
    return _number(min(over.times) / min(under.times)) if over and under and over.times and under.times else ""


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, env=ONE_THREAD) as process:
        return process.submit(function, *arguments).result()


def chain_row(label: str, gpu: str, most: int | None) -> Row:
    """Time one of ``CHAINS`` on a GPU and on the CPU, in this process."""
    case = CHAINS[label]
    images = case.sample(most)
    times = {}
    for device in (gpu, "cpu"):
        timing.milliseconds(case.case(images[:1], case.model, device))
        timed = case.case(images, case.model, device)
        times[device] = min(timing.milliseconds(timed) for _ in range(1 if most else timing.RUNS))
    return {
        "chains, in ms an image": label,
        "model": case.model,
        "images": len(images),
        "one CPU thread": _number(times["cpu"]),
        hardware(gpu): _number(times[gpu]),
        "times as fast": _number(times["cpu"] / times[gpu]),
    }


@dataclass
class Benchmark:
    """Given ``most``, it times so many images of each case, once. ``against`` is a checkout of another release."""

    device: str = "cpu"
    most: int | None = None
    against: Path | None = None

    def __post_init__(self) -> None:
        if self.against and not (self.against / "zeroc" / "__init__.py").is_file():
            raise UsageError(f"--against {self.against}: not a checkout of zeroc-toolkit; it has no zeroc/__init__.py")
        if sys.platform == "win32":
            raise UsageError("the benchmark forks, and reads peak memory as Unix does, so it does not run on Windows")
        self._own, self._plain = Stopwatch(_THIS_RELEASE), Stopwatch(_THIS_RELEASE)
        self._other = Stopwatch(self.against) if self.against else None

    def rows(self, only: Sequence[str] = ()) -> Iterator[Row]:
        """Yield each row as it is finished; with ``only``, those whose labels have one of those texts."""
        timed: list[tuple[str, Callable[[str], Row]]] = [(label, self._job) for label in JOBS]
        timed += [(label, self._growth) for label in GROWTH]
        timed += [(label, self._command) for label in COMMANDS]
        gpu = choose_device("auto" if choose_device(self.device).type == "cpu" else self.device)
        if gpu.type != "cpu":
            timed += [(label, lambda label: _alone(chain_row, label, str(gpu), self.most)) for label in CHAINS]
        for text in only:
            if not any(text.lower() in label.lower() for label, _ in timed):
                raise UsageError(f'--only "{text}": no row of the benchmark has that in its label')
        with ExitStack() as stack:
            for stopwatch in filter(None, (self._own, self._plain, self._other)):
                stack.enter_context(closing(stopwatch))
            for label, row in timed:
                if not only or any(text.lower() in label.lower() for text in only):
                    yield row(label)

    def _beside(self, column: str, other: Laps | None, own: Laps) -> Row:
        return {column: _least(other), "times as fast": _ratio(other, own)} if self.against else {}

    def _job(self, label: str) -> Row:
        case = JOBS[label]
        images = case.sample(self.most)
        first = [case.warm_up(0)] if case.warm_up else images[:1]
        baseline = _baseline(case, images[0])
        with ExitStack() as stack:

            def laps(stopwatch: Stopwatch, model: object, device: str) -> Laps:
                cases = (case.case(each, model, device) for each in (first, images))
                return stack.enter_context(stopwatch.warmed(*cases))[0]

            own = laps(self._own, case.model, self.device)
            other = laps(self._other, case.model, self.device) if self._other else None
            plain = laps(self._plain, baseline, "cpu") if baseline else None
            take_turns([each for each in (own, other, plain) if each], brief=bool(self.most))
        paper = ""
        if own.times and case.concept and case.sampled:
            paper = f"1 / {1000 * _papers_way(case, images[0], self.device) / min(own.times):,.0f}"
        return {
            "job": label,
            "model": case.model,
            "images": len(images),
            "ms an image": _range(own),
            **self._beside("the other release", other, own),
            "baseline": f"{baseline}: {_least(plain)}" if plain else "",
            "times as long": _ratio(own, plain),
            "share of the paper's way": paper,
            "peak MB": own.megabytes or "",
        }

    def _growth(self, label: str) -> Row:
        sizes = [GROWTH[label](times) for times in (1, _GROWN)]
        usual, grown = (case.case(case.sample(self.most), case.model, self.device) for case in sizes)
        with ExitStack() as stack:
            stopwatches = filter(None, (self._own, self._other))
            pairs = [stack.enter_context(each.warmed(usual, usual, grown)) for each in stopwatches]
            take_turns([laps for pair in pairs for laps in pair], brief=bool(self.most))
        (small, large), (other_small, other_large) = pairs[0], pairs[-1]
        return {
            "as this grows tenfold": label,
            "model": sizes[0].model,
            "ms an image": _range(small),
            "ms, grown": _range(large),
            "times the time": _ratio(large, small),
            **({"in the other release": _ratio(other_large, other_small)} if self.against else {}),
            **self._beside("its ms, grown", other_large, large),
            "peak MB": large.megabytes or "",
        }

    def _command(self, label: str) -> Row:
        command = COMMANDS[label]
        with TemporaryDirectory() as folder:
            arguments = command.arguments(Path(folder), self.device, self.most)
            own = command_laps(_THIS_RELEASE, arguments)
            other = command_laps(self.against, arguments) if self.against and not command.is_long else None
            shared = command_laps(_THIS_RELEASE, [*arguments, "--jobs", 2]) if command.is_long else None
            take_turns([each for each in (own, other, shared) if each], command.runs, bool(self.most))
        return {
            "from a cold start": label,
            "seconds": _range(own),
            **self._beside("the other release", other, own),
            "with --jobs 2": _range(shared) if shared else "",
            "gain": _ratio(own, shared),
            "peak MB": own.megabytes or "",
        }
