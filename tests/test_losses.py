"""Only what this program wrote, and no one has changed, is replaced or removed; and what was asked for is written."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from drawings import LETTERS
from hypothesis import given
from hypothesis import strategies as st

import zeroc
from zeroc.io.ledger import _prune
from zeroc.io.outputs import DATA_FILES, whole_folder, write_files
from zeroc.training.module import Training
from zeroc.training.stages import EnergyTraining

posix = pytest.mark.skipif(os.name != "posix", reason="it uses modes, links and a shell")
DETECT = ("detect", "Lshape", "l.json", "--model", "exact")
OUTPUTS = [("--coco", "out.json"), ("--figure", "out.png"), ("--report", "out.html")]
RECIPE = "name: brief\ndata: lines\nvocabulary: [Line]\nsteps: 2\ncheckpoint_every: 2\nbatch: 2\nvalidation: 8\n"
CONFIG = """name: x
trials:
  - {label: X, task: classify, model: exact, among: [Lshape, Tshape], data: {file: s.jsonl, by: Y}}
"""
EXPERIMENT = ("experiment", "mine.yaml", "-o", "run", "--data", ".")


@pytest.fixture(autouse=True)
def ledger(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture
def cli(cli):
    Path("l.json").write_text(json.dumps(LETTERS["Lshape"].tolist()))
    Path("mine.yaml").write_text(CONFIG)
    lines = (json.dumps({"image": LETTERS[name].tolist(), "label": name}) for name in ("Lshape", "Tshape"))
    Path("s.jsonl").write_text("\n".join(lines))
    return cli


def contents(folder="."):
    return {path.as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def put(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("mine")
    return dict.fromkeys(names, b"mine")


@pytest.mark.parametrize(("option", "name"), OUTPUTS)
def test_a_file_is_replaced_only_if_it_is_ours_and_unchanged_or_by_force(cli, option, name):
    before = {*contents(), name}
    for cause in ("is not on record", "has changed"):
        put(name)
        refused = cli(*DETECT, option, name)
        assert (refused.code, refused.out, refused.err.count("\n")) == (2, "", 1) and cause in refused.err
        assert Path(name).read_bytes() == b"mine"
        assert cli(*DETECT, option, name, "--force").code == 0 and Path(name).read_bytes() != b"mine"
    assert cli(*DETECT, option, f"./{name}").code == 0 and set(contents()) == before


@pytest.mark.parametrize(
    "command",
    [
        "detect Lshape l.json --coco flat/annotations.json",
        "detect Lshape --figure flat/000000.png flat/000001.png",
        "classify --among Lshape,Tshape --figure flat/000000.png flat/000001.png",
        "ask --program count(line) --figure flat/000000.png flat/000001.png",
        "acquire --figure flat/000000.png flat/000001.png",
        "detect Lshape l.json --coco Found.json",
    ],
)
def test_what_another_kind_of_output_wrote_is_not_replaced(cli, command):
    assert cli("data", "flat", "-n", 2, "-o", "flat").code == cli("show", "Lshape", "-o", "Found.json").code == 0
    before, result = contents(), cli(*command.split(), "--model", "exact")
    assert result.code == 2 and "--force" in result.err and contents() == before


def test_draw_keeps_a_users_file(cli):
    put("out.png")
    with pytest.raises(zeroc.UsageError, match="force"):
        zeroc.draw("Lshape", "out.png")
    zeroc.draw("Lshape", "out.png", force=True)
    first = Path("out.png").read_bytes()
    zeroc.draw("Tshape", "out.png")
    assert Path("out.png").read_bytes() not in (first, b"mine")


@pytest.mark.parametrize("name", ["Outer.yaml", "Outer.Lshape.yaml"])
def test_saving_a_concept_keeps_a_users_file_and_one_beside_it(cli, name):
    outer = zeroc.Concept.from_dict(
        {"parts": {"a": zeroc.Concept.from_dict({"name": "Lshape", "parts": {"a": "Line"}})}}
    )
    put(name)
    before = contents()
    with pytest.raises(zeroc.UsageError, match=f"{name} exists"):
        zeroc.save_concept(outer, "Outer.yaml")
    assert contents() == before
    zeroc.save_concept(outer, "Outer.yaml", force=True)
    zeroc.save_concept(outer, "Outer.yaml")
    assert "parts" in Path(name).read_text()


def test_an_acquired_concept_may_be_saved_again(cli):
    assert cli("acquire", "l.json", "--model", "exact", "-o", "Own.yaml").code == 0
    zeroc.save_concept("Tshape", "Own.yaml")
    assert zeroc.diff("Own.yaml", "Tshape").isomorphic


@pytest.mark.parametrize("name", ["Ladder.yaml", "grid2.json", "grids.png"])
def test_the_demo_keeps_a_users_file(cli, name):
    mine, result = put(f"zeroc-demo/{name}"), cli("demo")
    assert result.code == 2 and name in result.err and contents("zeroc-demo") == mine


def test_a_ledger_that_cannot_be_kept_stops_no_work(cli, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("l.json").absolute()))
    assert [cli(*DETECT, "--coco", "out.json").code for _ in range(2)] == [0, 2]


def test_the_ledger_forgets_outputs_that_are_gone(cli, ledger):
    for name in ("gone.json", "kept.json"):
        cli(*DETECT, "--coco", name)
    Path("gone.json").unlink()
    _prune.cache_clear()  # As in the next process.
    cli(*DETECT, "--coco", "new.json")
    assert len(list((ledger / "zeroc/written").iterdir())) == 2 and cli(*DETECT, "--coco", "kept.json").code == 0


STEPS = st.lists(st.tuples(st.sampled_from(["user", "file", "folder"]), st.sets(st.integers(0, 3), min_size=1)))


@given(STEPS)
def test_no_sequence_of_runs_loses_a_users_file_that_was_not_named_or_keeps_a_stale_one(tmp_path_factory, steps):
    folder, expected = tmp_path_factory.mktemp("out"), {}
    for number, (writer, numbers) in enumerate(steps):
        text, names = f"{writer} {number}", [f"{each:06}.png" for each in numbers]
        if writer == "user":
            for name in names:
                (folder / name).write_text(text)
        elif writer == "folder":
            with whole_folder(folder, DATA_FILES) as stage:
                for name in names:
                    (stage / name).write_text(text)
            expected = {name: old for name, old in expected.items() if not old.startswith("folder")}
        elif all(expected.get(name, "file").startswith("file") for name in names):
            write_files({folder / name: text for name in names}, "figure", False)
        else:
            with pytest.raises(zeroc.UsageError):
                write_files({folder / name: text for name in names}, "figure", False)
            continue
        expected |= dict.fromkeys(names, text)
    assert {path.name: path.read_text() for path in folder.iterdir()} == expected


@pytest.mark.parametrize("on_record", [True, False])
def test_force_removes_the_pictures_of_the_earlier_set_and_no_other(cli, ledger, on_record):
    cli("data", "flat", "-n", 3, "-o", "made")
    if not on_record:
        shutil.rmtree(ledger)
    mine = put("made/20240131.png", "made/000007.png")
    result = cli("data", "flat", "-n", 1, "-o", "made", "--force")
    assert result.code == 0 and "also holds 000007.png, 20240131.png" in result.err
    assert mine.items() <= contents().items()
    assert sorted(path.stem for path in Path("made").glob("*.png")) == ["000000", "000007", "20240131"]


def test_training_keeps_a_users_logs_when_it_stops_and_when_it_replaces_a_model(cli, monkeypatch, ledger):
    def interrupt(*_):
        raise KeyboardInterrupt

    Path("r.yaml").write_text(RECIPE)
    mine, train = put("model/logs/notes.txt"), ("train", "r.yaml", "-o", "model")
    with monkeypatch.context() as patch:
        patch.setattr(EnergyTraining, "training_step", interrupt)
        assert cli(*train, "--force").code == 130 and contents("model") == mine
    assert cli(*train, "--force").code == 0
    mine |= put("model/logs/version_0/plot.png", "model/finder.ckpt.txt", "model/card.md")
    assert "card.md has changed" in cli(*train, "--resume").err and mine.items() <= contents().items()
    del mine["model/card.md"]
    assert cli(*train, "--force").code == 0 and mine.items() <= contents().items()

    shutil.rmtree(ledger)
    put("model/card.md")
    assert cli(*train, "--resume").code == 0
    assert {path.name: path.read_text() for path in Path("model").glob("*.kept")} == {"card.md.kept": "mine"}


@pytest.mark.parametrize("earlier", [True, False])
def test_an_experiment_keeps_a_users_models(cli, earlier):
    assert not earlier or cli(*EXPERIMENT).code == 0
    mine = put("run/models/mine.pt", "run/models/old/notes.txt")
    assert cli(*EXPERIMENT, "--force").code == 0 and mine.items() <= contents().items()


def test_an_experiment_resumes_over_no_edit_with_a_record_or_without(cli, ledger):
    cli(*EXPERIMENT, "-n", 1)
    put("run/table.md")
    before = contents()
    assert "table.md has changed" in cli(*EXPERIMENT).err and contents() == before
    shutil.rmtree(ledger)
    assert cli(*EXPERIMENT).code == 0 and len(Path("run/examples.jsonl").read_text().splitlines()) == 2
    assert Path("run/table.md.kept").read_text() == "mine" and "100.0" in Path("run/table.md").read_text()
    before = contents()
    shutil.rmtree(ledger)
    assert cli(*EXPERIMENT).code == 0 and contents() == before


@pytest.mark.parametrize("text", ['{"image": [[1]]}', '{"image": [[1]]}\n'])
def test_a_users_examples_beside_a_config_are_not_taken_for_its_log(cli, text):
    shutil.copy("mine.yaml", "config.yaml")
    Path("examples.jsonl").write_text(text)
    before = contents()
    assert "not an experiment's log" in cli("experiment", "config.yaml", "-o", ".").err and contents() == before


def test_a_run_in_which_every_input_fails_leaves_good_results(cli):
    outputs = [word for pair in OUTPUTS for word in pair]
    assert cli(*DETECT, *outputs).code == cli(*EXPERIMENT).code == 0
    Path("bad.json").write_text("[[1, 2], [3]]")
    before = contents()
    for force in ((), ("--force",)):
        assert cli("detect", "Lshape", "bad.json", "absent.json", "--model", "exact", *outputs, *force).code == 1
        assert "earlier results stay" in cli("experiment", "mine.yaml", "-o", "run", *force).err
        assert before.items() <= contents().items()


@posix
@pytest.mark.parametrize(
    ("command", "name"),
    [((*DETECT, "--coco", "out.json"), "out.json"), (("data", "letters", "-n", 1, "-o", "set"), "set/examples.jsonl")],
)
def test_a_mode_and_a_link_are_kept(cli, command, name):
    put(name)
    Path(name).chmod(0o640)
    assert cli(*command, "--force").code == 0 and stat.S_IMODE(os.stat(name).st_mode) == 0o640
    written, target = Path(name).read_bytes(), Path(name).rename("target")
    target.write_text("mine")
    Path(name).symlink_to(target.absolute())
    assert cli(*command, "--force").code == 0 and Path(name).is_symlink()
    assert target.read_bytes() == written and stat.S_IMODE(target.stat().st_mode) == 0o640


@posix
def test_a_pipe_is_not_replaced_by_a_file(cli):
    os.mkfifo("out.json")
    assert "not a regular file" in cli(*DETECT, "--coco", "out.json", "--force").err and Path("out.json").is_fifo()


@posix
@pytest.mark.parametrize(
    ("command", "ending", "written"),
    [
        ("detect Lshape s.jsonl bad.json --json --coco o.json --report o.html", "", ["o.html", "o.json"]),
        ("detect Lshape bad.json s.jsonl --json --coco o.json", "2>&1", ["o.json"]),
        ("detect Lshape s.jsonl bad.json --coco o.json", ">&-", ["o.json"]),
        ("acquire s.jsonl bad.json --each --json -o o", "", ["o/Acquired1.yaml", "o/Acquired2.yaml"]),
    ],
)
def test_files_are_written_when_no_one_reads_the_output(cli, command, ending, written):
    Path("bad.json").write_text("[[1, 2], [3]]")
    before, (reading, writing) = contents(), os.pipe()
    os.close(reading)
    line = f'"$0" -m zeroc {command} --model exact {ending}'
    done = subprocess.run(["sh", "-c", line, sys.executable], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert sorted(contents().keys() - before.keys()) == written and done.returncode == 1
    assert all(each.startswith(("error: bad.json", "wrote: ")) for each in done.stderr.splitlines())


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a full device")
def test_results_that_a_full_disk_loses_are_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([sys.executable, "-m", "zeroc", "show", "Lshape"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"error: standard output: no space left on device\n")


def test_gradients_are_clipped_on_a_device_without_foreach_kernels():
    networks = [
        torch.nn.Linear(2, 2, bias=False, device=device) for device in ("meta", "cpu")
    ]  # As MPS, meta has none.
    for network in networks:
        network.weight.grad = torch.full_like(network.weight, 3)
    Training.on_before_optimizer_step(SimpleNamespace(clipped=lambda: networks), None)
    assert networks[1].weight.grad.norm().item() == pytest.approx(1)
