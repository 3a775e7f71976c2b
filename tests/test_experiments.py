import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from drawings import LETTERS, ROOT
from PIL import Image

from zeroc.evaluation import benchmark
from zeroc.evaluation.metrics import count_instances, summarise
from zeroc.evaluation.runner import read_experiment, run_experiment
from zeroc.evaluation.trials import Detect

SHARED = ROOT.parent / "shared" / "data"
CONFIG = "name: mine\ntrials:\n  - {label: Letters, task: detect, data: letters, n: 4, model: exact, baselines: true}\n"


def test_summaries():
    counts = [
        count_instances([np.array([[0, 0]]), np.array([[1, 1]])], [[[0, 0]]]),
        count_instances([], [[[2, 2]]]),
        count_instances([], []),
    ]
    summary = summarise(counts, 0)
    assert summary["F1"]["value"] == 0.5 and (summary["false alarms"]["value"], summary["false alarms"]["n"]) == (0, 1)
    # Wilson's lower bound for n of n is n / (n + z^2).
    assert summarise([{"accuracy": 1.0}] * 100, 0)["accuracy"]["low"] == pytest.approx(
        100 * 100 / (100 + 1.96**2), abs=0.05
    )


def test_a_killed_run_resumes_without_redoing_or_losing_work(cli, monkeypatch):
    Path("mine.yaml").write_text(CONFIG)
    assert cli("experiment", "mine.yaml", "-o", "run").code == 0
    whole, log = Path("run/results.json").read_text(), Path("run/examples.jsonl")
    lines = log.read_text().splitlines(keepends=True)
    log.write_text("".join(lines[:2]) + lines[2][:20])
    measured, original = [], Detect.measure
    monkeypatch.setattr(
        Detect, "measure", lambda self, bench, index: measured.append(index) or original(self, bench, index)
    )
    assert "IoU of largest component" in cli("experiment", "run/config.yaml", "-o", "run").out
    assert measured == [2, 3] and log.read_text() == "".join(lines) and Path("run/results.json").read_text() == whole
    Path("mine.yaml").write_text(CONFIG + "seed: 1\n")
    assert "--force" in cli("experiment", "mine.yaml", "-o", "run").err


def test_a_trial_reads_others_data(cli):
    Path("set.jsonl").write_text(
        "".join(
            json.dumps({"image": LETTERS[name].tolist(), "label": "Lshape"}) + "\n" for name in ("Lshape", "Tshape")
        )
    )
    Path("mine.yaml").write_text(
        "name: x\ntrials:\n  - {label: X, task: classify, among: [Lshape, Tshape], data: {file: set.jsonl, by: Y}}"
    )
    assert "needs --data" in cli("experiment", "mine.yaml", "-o", "run").err
    assert cli("experiment", "mine.yaml", "-o", "run", "--data", ".").code == 0
    assert "| X | grid | Y | accuracy | 50.0 |" in Path("run/table.md").read_text()


def test_episodes_report_each_measure_with_both_graphs_and_draw_a_figure(tmp_path):
    pytest.importorskip("mitsuba")
    results = run_experiment("transfer", tmp_path, most=1)
    first = results["trials"][0]["measures"]
    assert list(first) == ["acquisition", "accuracy", "IoU", "accuracy, true graph", "IoU, true graph"]
    assert first["acquisition"]["value"] == first["accuracy"]["value"] == 100 and first["IoU"]["value"] > 90
    assert Image.open(tmp_path / "figure.png").height > 900


@pytest.mark.parametrize("config", sorted(path.stem for path in (ROOT / "experiments").glob("*.yaml")))
def test_the_committed_results_are_those_of_the_configs(config):
    results = json.loads((ROOT / "experiments/results" / f"{config}.json").read_text())
    expected = [(trial.label, trial.model, trial.method, trial.published) for trial in read_experiment(config).trials]
    assert [
        (trial["label"], trial["model"], trial["method"], trial["published"]) for trial in results["trials"]
    ] == expected


@pytest.mark.parametrize("config", ["detection", "acquisition", "hierarchy"])
def test_the_grid_experiments_run_and_score(tmp_path, config):
    results = run_experiment(config, tmp_path, data=SHARED if SHARED.is_dir() else None, most=3)
    headlines = [next(iter(trial["measures"].items())) for trial in results["trials"]]
    assert headlines and all(measure["value"] == (1 if name == "F1" else 100) for name, measure in headlines)


def test_the_results_page_and_the_cards_are_current():
    for path, text in runpy.run_path(str(ROOT / "experiments/publish.py"))["pages"]().items():
        assert path.read_text() == text, "run experiments/publish.py"


def test_every_benchmark_case_runs():
    pytest.importorskip("mitsuba")
    for label, case in benchmark.CASES.items():
        assert benchmark._run(label, "cpu", 1)[:3] == (label, case.model, 1)
