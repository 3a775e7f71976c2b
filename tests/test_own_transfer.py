"""The transfer experiment on a user's own files."""

import json

import numpy as np
import pytest
import trimesh
from drawings import LETTERS
from PIL import Image

from zeroc.core.errors import UsageError
from zeroc.core.solid import Solid
from zeroc.experiments.config import own_transfer
from zeroc.experiments.runner import run_experiment
from zeroc.experiments.scans import Scan, scanned

NAMES = {"el": "Lshape", "big tee": "Tshape"}


def write(path, grid):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(grid.tolist()))


@pytest.fixture
def folder(tmp_path):
    """One file is in the wrong class's folder."""
    for label, letter in NAMES.items():
        write(tmp_path / "shown" / f"{label} 1.json", LETTERS[letter])
        for turns in (1, 2):
            write(tmp_path / "tests" / label.upper() / f"{turns}.json", np.rot90(LETTERS[letter], turns))
    write(tmp_path / "tests" / "EL" / "3.json", LETTERS["Tshape"].T)
    return tmp_path


def test_folder_names_give_a_table_a_confusion_matrix_and_a_figure(folder):
    (folder / "tests" / "EL" / "4.json").write_text("[[1, 2], [3]]")
    experiment = own_transfer(folder / "shown", folder / "tests", source="exact", model="exact")
    results = run_experiment(experiment, folder / "out")
    (trial,) = results["trials"]
    assert trial["confusion"] == {"big tee": {"big tee": 2}, "el": {"big tee": 1, "el": 2, "nothing": 1}}
    assert trial["measures"]["accuracy"]["value"] == 66.7 and "4.json" in results["skipped"][0]
    assert "| a test of | big tee | el | nothing |" in (folder / "out" / "table.md").read_text()
    assert Image.open(folder / "out" / "figure.png").height > 700
    write(folder / "tests" / "EL" / "4.json", LETTERS["Lshape"])
    with pytest.raises(UsageError, match="changed since the earlier run"):
        run_experiment(experiment, folder / "out")


def test_a_file_of_labels_is_found_from_the_config_and_what_is_shown_is_no_test(folder, monkeypatch):
    monkeypatch.setattr("zeroc.experiments.runner._draw_figures", lambda *_: None)
    rows = [f"{label.upper()}\\{turns}.json;{label}" for label in NAMES for turns in (1, 2)]
    (folder / "tests" / "labels.csv").write_text(
        "\ufeffTests, by class\r\n\r\nFile;Class\r\n" + "\r\n".join(rows) + "\r\n\r\n"
    )
    trial = {"label": "a", "task": "transfer", "source": "exact", "model": "exact", "demonstrations": "tests"}

    def run(**more):
        (folder / "mine.yaml").write_text(json.dumps({"name": "mine", "trials": [trial | more]}))
        return run_experiment(folder / "mine.yaml", folder / "out", force=True)["trials"][0]

    assert run(tests="tests/labels.csv", shots=1, contrasted=True)["confusion"] == {name: {name: 1} for name in NAMES}
    with pytest.raises(UsageError, match="every test is also a demonstration"):
        run(tests="tests")
    write(folder / "more" / "ell" / "1.json", LETTERS["Lshape"])
    with pytest.raises(UsageError, match='label ell; did you mean "el"'):
        run(tests="more")


def test_a_scan_has_no_hidden_point_and_the_baseline_allows_for_its_turn():
    boxes = [trimesh.creation.box(bounds=each) for each in ([[0, 0, 0], [4, 1, 1]], [[0, 0.5, 0], [1, 3, 1]])]
    whole = trimesh.util.concatenate(boxes)
    mesh, rng = Solid("", whole.vertices, faces=whole.faces), np.random.default_rng(0)
    cloud = scanned(mesh, 4000, rng)
    # Of the outer area, 26, the top of the long box has 3; with what the post hides it would have 4 of 30.
    assert len(cloud.array) == 4000 and np.isclose(cloud.array[:, 1], 1).mean() == pytest.approx(3 / 26, abs=0.02)
    assert not np.isclose(cloud.array[:, 1], 0.5, atol=1e-8).any()
    own, turned, toppled = map(Scan.of, (cloud, scanned(mesh, 4000, rng), Solid("", cloud.array, up="x")))
    assert own.distance(turned) < own.distance(toppled) / 2


@pytest.mark.parametrize(("match", "accuracy"), [("whole", 100), ("part", 50)])
def test_a_tally_counts_instances_in_files_that_have_no_label(tmp_path, match, accuracy):
    corner, cup = [[1, 0, 0], [1, 0, 0], [1, 1, 1]], [[1, 0, 1], [1, 0, 1], [1, 1, 1]]
    lines = [{"image": np.pad(grid, 2).tolist(), "corners": count} for grid, count in ((corner, 1), (cup, 0))]
    (tmp_path / "labels.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    trial = {"label": "Ls", "task": "tally", "tests": "labels.jsonl", "concept": "Lshape", "key": "corners"}
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"name": "mine", "trials": [trial | {"match": match, "model": "exact"}]}))
    (measured,) = run_experiment(config, tmp_path / "run")["trials"]
    assert (measured["measures"]["accuracy"]["value"], measured["measures"]["accuracy"]["n"]) == (accuracy, 2)
