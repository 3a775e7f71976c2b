"""Timing jobs and commands under any release, each in a process of its own and on one thread."""

import json
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

from zeroc.experiments import timing
from zeroc.experiments.hardware import RSS_UNIT

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
#: Turns go on for this many seconds at least; and up to this many, if that lets each run be made ``timing.RUNS`` times.
_BRIEF, _LONG = 1.5, 8.0
#: A child inherits its parent's peak memory, so commands are started from this small program.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
ended = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
if ended.returncode:
    print(ended.stderr.strip().rpartition("\\n")[2][:80] or "it ended")
else:
    print([time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss])
"""


@dataclass
class Laps:
    """The times of one thing, run after run, and its peak memory; or else why it cannot be run."""

    #: Runs it, and gives "[time, peak]" or the fault.
    run: Callable[[], str]
    times: list[float] = field(default_factory=list)
    megabytes: int = 0
    fault: str = ""

    def again(self) -> None:
        """Run it once more, unless it has failed."""
        said = self.fault or self.run()
        try:
            taken, peak = json.loads(said)
        except ValueError:
            self.times, self.fault = [], said
        else:
            self.times.append(taken)
            self.megabytes = round(peak / RSS_UNIT)


def take_turns(rivals: Sequence[Laps], least: int = 1, brief: bool = False) -> None:
    """Run each in turn, so that whatever else the machine does slows them alike. A ``brief`` round has one turn."""
    started, turns = time.monotonic(), 0
    while any(not each.fault for each in rivals):
        for each in rivals:
            each.again()
        turns += 1
        taken = time.monotonic() - started
        has_room = turns < timing.RUNS and taken * (turns + 1) / turns < _LONG
        if brief or not (turns < least or taken < _BRIEF or has_room):
            return


def _environment(release: Path) -> dict[str, str]:
    """A release that could not keep its bytecode would be timed compiling."""
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return kept | ONE_THREAD | {"PYTHONPATH": str(release.absolute())}


def command_laps(release: Path, arguments: Sequence[object]) -> Laps:
    """Time a Python command, in seconds by the wall's clock, with the package in a folder."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, "-P", *map(str, arguments)]
    return Laps(lambda: subprocess.check_output(command, env=_environment(release), text=True).strip())


class Stopwatch:
    """A process that times cases with the package in a folder. It starts when it is first needed."""

    def __init__(self, release: Path) -> None:
        self._release = release
        self._process: subprocess.Popen[bytes] | None = None

    def _send(self, line: bytes) -> None:
        if self._process is None or self._process.poll() is not None:
            command, pipe, nowhere = [sys.executable, "-P", timing.__file__], subprocess.PIPE, subprocess.DEVNULL
            environment = _environment(self._release)
            self._process = subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment)
        assert self._process.stdin
        self._process.stdin.write(line + b"\n")

    def _time(self, case: bytes) -> str:
        with NamedTemporaryFile() as file:
            Path(file.name).write_bytes(case)
            self._send(os.fsencode(file.name))
            assert self._process and self._process.stdout
            said = self._process.stdout.readline().decode().strip()
        return said or f"it ended with status {self._process.wait()}"

    @contextmanager
    def warmed(self, warm_up: timing.Case, *cases: timing.Case) -> Iterator[list[Laps]]:
        """Time some cases, in milliseconds an image, in one fresh process that has run another."""
        first, *rest = (Laps(partial(self._time, pickle.dumps(case))) for case in (warm_up, *cases))
        first.again()
        for laps in rest:
            laps.fault = first.fault
        yield rest
        self._send(b"")

    def close(self) -> None:
        """End the process."""
        if self._process:
            self._process.communicate()
