import json
import os
import signal
import subprocess
import sys
import time
from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest
import pytorch_lightning as pl
import shapes3d
import torch
import trimesh
from drawings import LETTERS, ROOT
from PIL import Image, ImageDraw
from safetensors.torch import load_file

import zeroc
from zeroc.api.runner import Runner
from zeroc.core.workers import Workers
from zeroc.io.recipes import read_data_recipe
from zeroc.io.scenes import SceneReader
from zeroc.training.recipe import Recipe
from zeroc.training.run import CHECKPOINT, train


@pytest.fixture(scope="module")
def grids():
    images = [read_data_recipe("letters").example(4, index).image.tolist() for index in range(20)] * 7
    return [*images[:70], [[1, 2], [3]], *images[70:]]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A real scheduler and two workers, on loopback."""
    pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("cluster")
    shared = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "address.json",
    ]

    def start(program, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *shared, *options]
        return subprocess.Popen(
            command, cwd=folder, env=os.environ | {"OMP_NUM_THREADS": "1"}, stderr=subprocess.DEVNULL
        )

    processes = [
        start("scheduler", "--port", "0"),
        *(start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)),
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=str(folder / "address.json"), timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_local_processes_print_what_the_serial_run_prints(cli, grids):
    Path("grids.jsonl").write_text("".join(json.dumps({"image": grid}) + "\n" for grid in grids))
    serial, spread = (cli("detect", "Eshape", "grids.jsonl", "--json", *more) for more in ([], ["--jobs", 2]))
    assert len(serial.records) == len(grids) and (serial.code, serial.err) == (spread.code, spread.err)
    assert serial.out == spread.out


def test_acquiring_and_mining_on_workers_print_what_the_serial_run_prints(cli, grids, cluster, monkeypatch):
    monkeypatch.setattr("zeroc.cli.status.IN_LOG", (np.inf, np.inf))  # Lines of progress depend on the clock.
    for name, own in (("some", grids[:71]), ("few", grids[:3]), ("others", [LETTERS["Plus"].tolist()])):
        Path(f"{name}.jsonl").write_text("".join(json.dumps({"image": grid}) + "\n" for grid in own))
    for command, workers in (
        (("acquire", "some.jsonl", "--each", "--not", "others.jsonl"), ("--scheduler", cluster[0])),
        (("acquire", "few.jsonl", "--not", "others.jsonl"), ("--scheduler", cluster[0])),
        (("mine", "some.jsonl", "-o", "mined", "--force"), ("--jobs", 2)),
    ):
        serial, spread = (cli(*command, "--background", 0, *more) for more in ((), workers))
        assert serial.out and (serial.code, serial.out, serial.err) == (spread.code, spread.out, spread.err)


@pytest.mark.parametrize(
    ("model", "image", "concept"),
    [
        ("contrastive", "letters.json", "Eshape"),
        ("sketch", "drawing.png", "Fshape"),
        ("diagram", "construction.png", "Circle"),
        ("render3d", "solid.png", "Eshape"),
        ("clevr", "table.png", "object"),
        ("reascan", "world.png", "object"),
        (ROOT / "tests/fixtures/format2/flat", "drawing.png", "circle"),
    ],
)
def test_every_model_runs_on_a_cluster(cli, cluster, model, image, concept):
    path = ROOT / "tests/fixtures/golden" / image
    for command in (("detect", concept, path, "--json"), ("mine", path, path, "-o", "mined", "--force", "--json")):
        serial, spread = (cli(*command, "--model", model, *more) for more in ((), ("--scheduler", cluster[0])))
        assert (serial.code, serial.out, serial.err) == (0, spread.out, spread.err)


def test_pages_and_solids_are_spread_one_by_one_and_answer_as_in_a_serial_run(cli, cluster):
    corner = '<path d="M20 10V70H70" fill="none" stroke="black"/>'
    Path("a.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 80" width="800">{corner}</svg>')
    page = Image.new("L", (360, 270), 255)
    ImageDraw.Draw(page).line([(60, 40), (60, 200), (200, 200)], 0, 3)
    page.save("b.pdf", save_all=True, append_images=[page.rotate(180)])
    bent = shapes3d.wire(shapes3d.path((0, 1), (0, 0), (1, 0)))
    bent.export("c.obj")
    trimesh.PointCloud(shapes3d.cloud(bent)).export("d.ply")
    np.save("e.npy", shapes3d.voxels(bent))
    pages, solids = ["a.svg", "b.pdf"], ["c.obj", "d.ply", "e.npy"]
    for model, files in (("sketch", pages), ("space", solids)):
        assert list(map(len, Runner(SceneReader(model), lambda _: None).groups(files))) == [1] * 3
        command = ["detect", "Lshape", *files, "--model", model, "--json"]
        serial = cli(*command)
        assert [each["present"] for each in serial.records] == [True] * 3
        assert cli(*command, "--scheduler", cluster[0]).out == serial.out
        # A command that has a process to itself forks its workers.
        forked = subprocess.run([sys.executable, "-m", "zeroc", *command, "-j", "2"], capture_output=True, text=True)
        assert (forked.returncode, forked.stdout, forked.stderr) == (0, serial.out, serial.err)
    serial, spread = (zeroc.mine(solids, model="space", scheduler=each) for each in (None, cluster[0]))
    assert [each.to_json() for each in serial] == [each.to_json() for each in spread] != []


FORKING = """
import os, signal, sys
from pathlib import Path
from zeroc.core import progress, startup
from zeroc.core.workers import Workers

def work(number):
    progress.note("heard by the parent's watcher", 0)
    if number == 5 and not Path("died").exists():
        Path("died").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return number, hasattr(sys, "inherited")

sys.inherited = True
print(list(Workers(2).map(work, [0])))
startup.take_over()
with progress.watching(print):
    results = list(Workers(2).map(work, [0])), [number for number, _ in Workers(2).map(work, range(9))]
print(*results)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only there")
def test_only_a_process_of_our_own_forks_and_it_too_may_lose_a_worker(tmp_path):
    said = subprocess.check_output([sys.executable, "-c", FORKING], cwd=tmp_path, text=True)
    assert said == f"[(0, False)]\n[(0, True)] {list(range(9))}\n" and (tmp_path / "died").exists()


def test_a_cluster_that_lacks_a_package_gives_one_line(cluster, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def double(number): return 2 * number")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(zeroc.UsageError, match="a worker has no module named 'only_here'; install"):
        list(Workers(scheduler=cluster[0]).map(__import__("only_here").double, [1]))


def test_every_job_runs_on_a_cluster_that_loses_a_worker(cli, grids, cluster):
    address, workers = cluster
    Path("grids.jsonl").write_text("".join(json.dumps({"image": grid}) + "\n" for grid in grids[:66]))
    Path("mine.yaml").write_text("name: x\ntrials: [{label: X, task: detect, data: letters, n: 10, rule: heuristics}]")
    for command in (("classify", "--among", "Eshape,Fshape"), ("ask", "How many Lshapes are there?")):
        serial, spread = (cli(*command, "grids.jsonl", "--json", *more) for more in ([], ["--scheduler", address]))
        assert serial.code == 0 and serial.out == spread.out
    cli("experiment", "mine.yaml", "-o", "here"), cli("experiment", "mine.yaml", "-o", "there", "--scheduler", address)
    assert Path("here/examples.jsonl").read_text() == Path("there/examples.jsonl").read_text() != ""

    def killing():
        for number, grid in enumerate(grids * 2):
            if number == 200:  # Three groups have been sent, and none has been collected.
                workers[0].kill()
            yield grid

    spread = [each.to_json() for each in zeroc.detect_all(killing(), "Eshape", scheduler=address)]
    assert spread == [each.to_json() for each in zeroc.detect_all(grids * 2, "Eshape")]
    assert workers[0].wait(10) == -signal.SIGKILL


def test_a_killed_local_worker_loses_nothing_and_input_streams(tmp_path):
    mark, read = tmp_path / "died", []

    def square(number):
        if number == 5 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.01)
        return number * number

    results = Workers(2).map(square, (read.append(number) or number for number in count()))
    assert list(islice(results, 20)) == [number * number for number in range(20)]
    results.close()
    assert mark.exists() and len(read) <= 26


def test_a_worker_that_always_dies_and_wrong_options_get_one_line(cli):
    with pytest.raises(zeroc.UsageError, match="keep dying"):
        list(Workers(2).map(lambda _: os._exit(1), [0]))
    Path("l.json").write_text(json.dumps(LETTERS["Lshape"].tolist()))
    assert "either --jobs" in cli("detect", "Lshape", "l.json", "--jobs", 2, "--scheduler", "nowhere").err


def test_an_endless_input_yields_results():
    assert next(zeroc.detect_all((LETTERS["Lshape"] for _ in count()), "Lshape", model="exact", background=0)).present


class StopAfterTwoSteps(pl.Callback):
    def on_train_epoch_end(self, trainer, _):
        trainer.should_stop = True


def test_two_processes_train_under_ddp_and_resume_exactly(tmp_path):
    recipe = Recipe.model_validate(
        {"like": "grid", "steps": 4, "checkpoint_every": 2, "examples": 40, "validation": 4, "batch": 4, "replay": 0.6}
    )
    options = {"device": "cpu", "progress": False, "processes": 2}
    train(recipe, tmp_path / "whole", **options)
    train(recipe, tmp_path / "broken", callbacks=(StopAfterTwoSteps(),), **options)
    saved = torch.load(tmp_path / "broken" / CHECKPOINT, weights_only=True)
    assert saved["global_step"] == 2 and saved["zeroc"]["buffer"] != saved["zeroc"]["other_buffers"][0]
    train(recipe, tmp_path / "broken", resume=True, **options)
    whole, broken = (load_file(tmp_path / name / "weights.safetensors") for name in ("whole", "broken"))
    assert all(whole[name].equal(broken[name]) for name in whole)
    assert not whole["encoder.stem.weight"].equal(saved["state_dict"]["networks.encoder.stem.weight"])
