"""Nothing that a user has is lost to an output, a full disk or an interruption."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from drawings import LETTERS, ROOT
from PIL import Image

from zeroc.core.files import WEIGHTS
from zeroc.data.grids.figures import Figures
from zeroc.training import run
from zeroc.training.stages import EnergyTraining

RECIPE = "{like: grid, name: brief, steps: 4, checkpoint_every: 2, examples: 16, validation: 24, batch: 2}"
posix = pytest.mark.skipif(os.name != "posix", reason="it uses signals and links")


def contents(folder="."):
    return {path: path.is_dir() or path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.fixture
def files(cli):
    Path("in").mkdir()
    for name in ("in/a.png", "mask.png"):
        Image.fromarray(LETTERS["Fshape"].astype("uint8") * 255).save(name)
    Path("grid.json").write_text(json.dumps(LETTERS["Fshape"].tolist()))
    Path("Inner.json").write_text('{"parts": {"a": "Line"}}')
    Path("Outer.yaml").write_text("parts: {a: ./Inner.json}")
    Path("link.png").symlink_to("in/a.png")
    os.link("in/a.png", "twin.png")
    shutil.copytree(WEIGHTS / "grid", "own")
    shutil.copy(ROOT / "docs/examples/touches.jsonl", ".")


@posix
@pytest.mark.parametrize(
    "command",
    [
        "detect Fshape in/a.png --figure in/a.png",
        "detect Fshape in --figure in/../in/a.png",
        "detect Fshape in/*.png --figure link.png",
        "detect Fshape grid.json --coco ./grid.json",
        "detect Outer.yaml grid.json --coco Inner.json",
        "detect Fshape grid.json --model own --coco own/model.json",
        "detect Fshape in --annotations grid.json --coco grid.json",
        "classify link.png --among Fshape,Eshape --figure twin.png",
        "ask --program count(line) in --figure in/a.png",
        "acquire grid.json -o grid.json --force",
        "acquire grid.json --mask mask.png --figure mask.png",
        "show Outer.yaml -o Inner.json --force",
        "learn touches touches.jsonl --base ./own -o own --force",
        "train own/recipe.yaml -o own --force",
    ],
)
def test_an_output_that_is_an_input_is_refused(cli, files, command):
    before, result = contents(), cli(*command.split())
    assert (result.code, result.out) == (2, "") and "would overwrite an input" in result.err and contents() == before


@posix
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("detect Fshape grid.json --figure a.png --coco a.png", "two outputs"),
        ("detect Fshape grid.json --json --figure grid.json/a.png", "cannot write"),
        ("detect Fshape grid.json --json --coco in", "it is a folder"),
        ("acquire grid.json -o grid.json/A.yaml", "cannot write"),
        ("train grid -o grid.json/model", "cannot write"),
        ("learn touches touches.jsonl -o grid.json --force", "not a folder"),
        ("experiment detection -o grid.json/run", "cannot write"),
        ("benchmark -o grid.json/a.md", "cannot write"),
    ],
)
def test_an_output_that_cannot_be_written_is_known_before_the_work(cli, files, command, cause):
    result = cli(*command.split())
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1) and cause in result.err


def failing_at(monkeypatch, owner, name, number, error):
    original, calls = getattr(owner, name), iter(range(10**9))

    def call(*arguments, **options):
        if next(calls) == number:
            raise error
        return original(*arguments, **options)

    monkeypatch.setattr(owner, name, call)


FAULTS = [(KeyboardInterrupt(), 130, "interrupted"), (OSError(errno.ENOSPC, "No space left"), 1, "no space left")]


@pytest.mark.parametrize(("error", "code", "cause"), FAULTS)
@pytest.mark.parametrize(("owner", "name"), [(Figures, "draw"), (Path, "rename")])
def test_force_replaces_a_folder_whole_or_not_at_all(cli, monkeypatch, owner, name, error, code, cause):
    cli("data", "flat", "-n", 2, "-o", "made")
    Path("made/mine.txt").write_text("mine")
    before = contents()
    failing_at(monkeypatch, owner, name, 3, error)
    result = cli("data", "letters", "-n", 5, "-o", "made", "--force")
    assert result.code == code and cause in result.err.splitlines()[-1] and contents() == before
    assert cli("data", "letters", "-n", 5, "-o", "made", "--force").code == 0
    assert sorted(os.listdir("made")) == ["examples.jsonl", "mine.txt", "recipe.yaml"]


def test_acquiring_each_again_leaves_no_concept_of_the_earlier_run(cli, files):
    cli("acquire", "grid.json", "grid.json", "--each", "-o", "found", "--model", "exact")
    assert cli("acquire", "absent.json", "--each", "-o", "found", "--force").code == 1 and len(os.listdir("found")) == 2
    cli("acquire", "grid.json", "--each", "-o", "found", "--model", "exact", "--force")
    assert os.listdir("found") == ["Acquired1.yaml"]


@pytest.mark.parametrize(("error", "code", "cause"), FAULTS)
def test_a_stopped_training_says_if_it_can_resume_and_keeps_the_model_that_it_was_to_replace(
    cli, monkeypatch, error, code, cause
):
    Path("brief.yaml").write_text(RECIPE)
    handler, said = signal.getsignal(signal.SIGINT), []
    shutil.copytree(WEIGHTS / "grid", "model")
    before = contents()
    for step in (1, 3):
        failing_at(monkeypatch, EnergyTraining, "training_step", step, type(error)(*error.args))
        result = cli("train", "brief.yaml", "-o", "model", "--force")
        said.append(result.err.splitlines()[-1])
        assert result.code == code and cause in said[-1] and before.items() <= contents().items()
        assert run.can_resume(Path("model")) == (step == 3) == (contents() != before)
    assert "no checkpoint" in said[0] and "has a checkpoint: go on with --resume" in said[1]
    assert signal.getsignal(signal.SIGINT) is handler
    result = cli("train", "brief.yaml", "-o", "model", "--resume")
    assert "step 4 of 4" in result.err and "00:00 left" in result.err
    assert json.loads(Path("model/model.json").read_text())["name"] == "brief" and not list(Path("model").glob(".*"))


def test_slurms_variables_change_no_training(cli, monkeypatch):
    Path("brief.yaml").write_text(RECIPE)

    def weights(name, processes):
        assert cli("train", "brief.yaml", "-o", name, "--processes", processes).code == 0
        return Path(name, "weights.safetensors").read_bytes()

    plain = [weights(f"plain{processes}", processes) for processes in (1, 2)]
    for name, value in {
        "NTASKS": 4,
        "JOB_NAME": "job",
        "JOB_ID": 12345,
        "PROCID": 0,
        "LOCALID": 0,
        "NODEID": 0,
    }.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert [weights(f"slurm{processes}", processes) for processes in (1, 2)] == plain and plain[0] != plain[1]


PARENT = """
import os, sys, time
from zeroc.core.workers import Workers
for pid in Workers(2).map(lambda _: time.sleep(0.05) or os.getpid(), range(10**6)):
    print(pid, flush=True)
"""


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="it reads /proc")
def test_no_worker_outlives_a_killed_parent():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        status = Path(f"/proc/{int(parent.stdout.readline())}/status")
        parent.kill()

    def alive():
        try:
            return "zombie" not in status.read_text()
        except OSError:
            return False

    assert any(time.sleep(0.2) or not alive() for _ in range(300))


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gets_one_line_and_leaves_nothing(tmp_path, number):
    command = [sys.executable, "-m", "zeroc", "data", "letters", "-n", "1000000", "-o", tmp_path / "made"]
    # A shell's background job inherits an ignored Ctrl-C.
    heeding = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heeding) as process:
        process.stderr.readline()
        process.send_signal(number)
        assert process.stderr.read() == "stopped: interrupted\n"
    assert process.returncode == 130 and not list(tmp_path.iterdir())


DEAF = """
import signal, time

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

{}
try:
    time.sleep(60)
finally:
    time.sleep(1)
    print("tidied up")
"""


@posix
@pytest.mark.parametrize("dropping", ["Finalised()", "try: signal.raise_signal(signal.SIGTERM)\nexcept: pass"])
def test_a_signal_that_a_library_drops_still_stops_the_command_once(tmp_path, dropping):
    (tmp_path / "deaf.py").write_text(DEAF.format(dropping))
    command = [sys.executable, "-m", "zeroc", "list", "--plugin", tmp_path / "deaf.py"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (130, "tidied up\n", "stopped: interrupted\n")


def test_a_file_that_a_plugin_leaves_open_is_written(tmp_path):
    lines = ["import zeroc", "log = open('log.txt', 'w')", "log.write('kept')", "term = zeroc.loss(sum, name='own')"]
    (tmp_path / "logging_one.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "zeroc", "check", "Eshape", "--plugin", "logging_one.py"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "log.txt").read_text() == "kept"
