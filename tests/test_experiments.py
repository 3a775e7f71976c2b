import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from drawings import LETTERS, ROOT
from PIL import Image

from zeroc.core.errors import UsageError
from zeroc.data.reascan.worlds import Reascan
from zeroc.experiments.config import read_experiment
from zeroc.experiments.metrics import count_instances, moments, summarise
from zeroc.experiments.runner import run_experiment
from zeroc.experiments.trial import Setup
from zeroc.experiments.trials import Detect
from zeroc.figures.episode import Pick, episode_figure
from zeroc.io.cache import cached_example
from zeroc.training.recipe import read_recipe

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
        Detect, "measure", lambda self, setup, index: measured.append(index) or original(self, setup, index)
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


def test_rules_for_classes_are_acquired_and_measured_in_folds(cli):
    cases = [(name, turns) for name in ("Lshape", "Eshape") for turns in range(4)]
    lines = (json.dumps({"image": np.rot90(LETTERS[name], turns).tolist(), "label": name}) for name, turns in cases)
    Path("set.jsonl").write_text("\n".join(lines))
    Path("mine.yaml").write_text(
        "name: x\ntrials:\n  - {label: X, task: class-rules, folds: 2, model: exact, data: {file: set.jsonl, by: Y}}"
    )
    assert cli("experiment", "mine.yaml", "-o", "run", "--data", ".").code == 0
    assert "| X | exact | Y | accuracy | 100.0 |" in Path("run/table.md").read_text()


def test_episodes_report_each_measure_with_both_graphs_and_draw_a_figure_of_each_trial(tmp_path):
    pytest.importorskip("mitsuba")
    results = run_experiment("transfer", tmp_path, most=1)
    first, nested = (results["trials"][n]["measures"] for n in (0, -1))
    measures = ["acquisition", "accuracy", "IoU", "IoU, as published", "accuracy, true graph", "IoU, true graph"]
    assert list(first) == measures and nested["nested"]["value"] == 100
    assert first["acquisition"]["value"] == first["accuracy"]["value"] == 100 and first["IoU"]["value"] > 90
    assert Image.open(tmp_path / "figure.png").height > 900
    assert len(list(tmp_path.glob("figure*.png"))) == len(results["trials"])


CROSSING = """
name: mine
library: [.]
trials:
  - {label: Twins, task: transfer, model: exact, source: exact, concepts: [Lshape, Corner, Tshape], n: 3}
  - {label: Curves, task: transfer, model: exact, source: sketch, concepts: [Lshape, Plus], n: 1}
  - {label: Random, task: transfer, model: sketch, source: exact, concepts: 2, lines: [3, 4], n: 1}
"""


def test_episodes_record_each_concepts_outcome_and_mark_a_wrong_pick(tmp_path):
    (tmp_path / "Corner.yaml").write_text("parts: {a: Line, b: Line}\nrelations: [[a, perp_edge, b]]")
    (config := tmp_path / "mine.config").write_text(CROSSING)
    twins, *others = run_experiment(config, tmp_path / "run")["trials"]
    # Two concepts are one, so both graphs pick the same picture, and just one of them is right.
    assert (
        twins["confusion"]["Tshape"] == {"Tshape": 3} and twins["confusion"]["Lshape"] == twins["confusion"]["Corner"]
    )
    assert twins["concepts"]["Lshape"]["value"] + twins["concepts"]["Corner"]["value"] == pytest.approx(100, abs=0.2)
    assert twins["measures"]["accuracy"]["value"] == 66.7 and twins["measures"]["IoU, as published"]["value"] == 100
    assert [each["measures"]["accuracy"]["value"] for each in others] == [100, 100]
    assert "| Tshape | 0 | 0 | 3 | 100.0 (" in (tmp_path / "run/table.md").read_text()

    setup = Setup(0, "cpu", [str(tmp_path)], None, {})
    picks = read_experiment(config).trials[0].episode(setup, 0).picks
    rows = np.reshape(
        episode_figure([*picks, Pick("Lost", picks[0].demonstration, None, "nothing", None)], "").axes, (-1, 4)
    )
    assert [row[2].get_title().startswith("wrong") for row in rows[:3]] == [each.picked != each.name for each in picks]
    assert sum(bool(row[2].patches) for row in rows) == 2
    assert all(row[2].axis() == row[3].axis() and np.ptp(row[2].get_xlim()) <= 16 for row in rows)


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


def test_a_run_of_the_shipped_models_trains_nothing_and_fills_in_only_its_own_rows(tmp_path):
    results = run_experiment("extensions", tmp_path, quick=True, shipped=True)
    assert {trial["model"] for trial in results["trials"]} == {"clevr"} and not (tmp_path / "models").exists()
    publish = runpy.run_path(str(ROOT / "experiments/publish.py"))
    old = publish["RESULTS"]["extensions"]
    trials = publish["merged"](old, results)["trials"]
    assert [trial["label"] for trial in trials] == [trial["label"] for trial in old["trials"]]
    assert [trial for trial in trials if not trial.get("earlier")] == results["trials"]
    with pytest.raises(UsageError, match="every trial of cogent uses a model"):
        run_experiment("cogent", tmp_path / "other", shipped=True)


def test_the_results_page_and_the_cards_are_current():
    for path, text in runpy.run_path(str(ROOT / "experiments/publish.py"))["pages"]().items():
        assert path.read_text() == text, "run experiments/publish.py"


@pytest.mark.parametrize(
    "config",
    [
        "reascan",
        "cogent",
        "extensions",
        "synonyms",
        "drawings",
        "learning",
        "table-hard",
        "table-pictures",
        "solids",
        "transfer32",
        "labelled",
    ],
)
def test_each_benchmark_has_a_quick_setting(tmp_path, config, cache, request):
    pytest.importorskip("mitsuba")
    if config == "synonyms":
        request.getfixturevalue("sentence_encoder")
    results = run_experiment(config, tmp_path, quick=True)
    own = [trial for trial in read_experiment(config).trials if trial.count(Setup(0, "cpu", [], None, {}))]
    assert [trial["label"] for trial in results["trials"] if trial["data"] == "ours"] == [trial.label for trial in own]
    assert all(trial["measures"] for trial in results["trials"] if trial["data"] == "ours")
    assert all(trial["label"] in (tmp_path / "table.md").read_text() for trial in results["trials"])


ABLATIONS = """
name: mine
train:
  - {like: grid, name: brief, seeds: 2, steps: 1, examples: 2, validation: 2, batch: 2}
trials:
  - task: detect
    data: hard-letters
    n: 6
    presence: false
    each:
      - [{column: Letters}]
      - - {label: "Ours: whole", published: {IoU: 72.5}}
        - {label: "Ours: no relations", without: relations}
        - {label: No composition, without: composition}
        - {label: Statistics, rule: statistics}
        - {label: Everything, rule: all foreground}
        - {label: Brief, model: brief, n: 2}
  - {label: Theirs, column: Letters, task: quoted, published: {IoU: 1.5}}
"""


def test_ablations_and_rules_fall_behind_on_the_hard_set_and_are_set_side_by_side(tmp_path):
    (config := tmp_path / "mine.yaml").write_text(ABLATIONS)
    results = run_experiment(config, tmp_path / "run")
    whole, *others = (trial["measures"]["IoU"]["value"] for trial in results["trials"][:-1])
    assert whole == 100 and max(others) < 90 and others[2] < others[3]
    table = (tmp_path / "run" / "table.md").read_text()
    assert "| Theirs | published 1.5 |" in table and f"| Ours: mean | **{(whole + others[0]) / 2:.1f}** |" in table
    assert [read_recipe(path).seed for path in sorted((tmp_path / "run/models").glob("*/recipe.yaml"))] == [0, 1]


def test_classes_can_count_alike_and_correlations_are_pooled():
    marks = [{"accuracy on a": 1.0}] * 9 + [{"accuracy on b": 0.0}]
    assert summarise(marks, 0)["accuracy"] == {"value": 50, "low": 50, "high": 50, "n": 10}
    x, noise = np.random.default_rng(0).normal(size=(2, 6, 5))
    pooled = summarise([{"r": moments(one, one + other)} for one, other in zip(x, noise, strict=True)], 0)
    assert pooled["r"]["value"] == round(np.corrcoef(x.ravel(), (x + noise).ravel())[0, 1], 3)


def test_a_cached_render_is_the_render(tmp_path, monkeypatch):
    monkeypatch.setenv("ZEROC_CACHE", str(tmp_path))
    made, first = Reascan().example(0, 1, 3), cached_example(Reascan(), 0, 1, 3)
    monkeypatch.setattr(Reascan, "draw", None)
    for kept in (first, cached_example(Reascan(), 0, 1, 3)):
        assert np.array_equal(kept.image, made.image) and kept.notes == made.notes
        assert all(np.array_equal(one.mask, other.mask) for one, other in zip(kept.parts, made.parts, strict=True))


def test_a_run_is_not_resumed_after_a_concept_has_changed(cli, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/Mine.yaml").write_text("parts: {a: Line}")
    trial = "{label: X, task: classify, model: exact, among: [Mine, Eshape], data: letters, n: 2}"
    (tmp_path / "x.yaml").write_text(f"name: x\nlibrary: [own]\ntrials: [{trial}]")
    command = ("experiment", "x.yaml", "-o", "run")
    assert cli(*command, "-n", 1).code == 0
    log = (tmp_path / "run/examples.jsonl").read_text()
    (tmp_path / "own/Mine.yaml").write_text("parts: {a: Fshape}")
    run = cli(*command)
    assert run.code and "changed since the earlier run" in run.err
    assert (tmp_path / "run/examples.jsonl").read_text() == log
    assert cli(*command, "--force").code == cli(*command).code == 0
