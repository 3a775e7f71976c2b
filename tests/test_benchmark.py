"""The benchmark's cases find what they look for, and its rows time what they say."""

import re
from pathlib import Path

import pytest
import torch
from stand_in import pretend_gpu

import zeroc
from zeroc.experiments import benchmark, timing
from zeroc.experiments.commands import COMMANDS
from zeroc.experiments.growth import GROWTH
from zeroc.experiments.stopwatch import Laps, take_turns
from zeroc.experiments.workloads import JOBS

CASES = JOBS | {label: grown(2) for label, grown in GROWTH.items()}
#: A release that is slow with one image, knows no pair of objects, and dies of a ladder.
OTHER = """
import os, time

class Failure: pass

def detect_all(images, concept, **_):
    if concept == "Twins":
        return [Failure()]
    if isinstance(concept, dict):
        os._exit(9)
    end = time.process_time() + 0.2 * images[0].shape[1] / 16
    while time.process_time() < end: pass
    return []
"""


@pytest.mark.parametrize("label", [label for label, case in CASES.items() if case.model != "photo"])
def test_every_benchmark_case_finds_what_it_looks_for(label):
    """test_photo.py runs the case of that model."""
    case = CASES[label]
    if case.model == "clevr":
        pytest.importorskip("mitsuba")
    # Handwriting is seldom exact, so one of eight untidy drawings may be only a nearest match.
    images = [case.warm_up(0)] if case.warm_up else case.sample(8 if label == "An E in a drawing" else 1)
    results = case.run(images, case.model, "cpu")
    answers = [each for own in results if isinstance(own, list) for each in own]
    assert not any(isinstance(each, zeroc.Failure) for each in (*results, *answers))
    found = [each.present if isinstance(each, zeroc.Detection) else bool(each) for each in results]
    assert sum(found) >= 7 / 8 * len(found) > 0


def test_every_command_can_be_spelled_out(tmp_path):
    pytest.importorskip("mitsuba")
    for command in COMMANDS.values():
        arguments = command.arguments(tmp_path, "cpu", 1)
        assert all(each.exists() for each in arguments if isinstance(each, Path) and each.suffix)


def rows_of(text):
    """Read Markdown tables, as each row's cells by their columns, by its label."""
    rows = {}
    for table in text.split("\n\n")[:-1]:
        columns, _, *lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        rows |= {cells[0]: dict(zip(columns, cells, strict=True)) for cells in lines}
    return rows


def test_each_row_is_timed_beside_whichever_release_is_given(cli, tmp_path):
    assert "not a checkout" in cli("benchmark", "--against", tmp_path).err
    assert "no row" in cli("benchmark", "--only", "nothing of the kind").err
    (tmp_path / "other/zeroc").mkdir(parents=True)
    (tmp_path / "other/zeroc/__init__.py").write_text(OTHER)
    labels = ("letter, in a batch", "objects of one shape", "a ladder", "area, with the same", "zeroc --help")
    run = cli("benchmark", "--against", "other", "-n", 1, "-o", "b.md", *(f"--only={each}" for each in labels))
    letter, twins, ladder, area, command = rows_of(Path("b.md").read_text()).values()
    assert run.code == 0 and letter["job"] in run.out and command["from a cold start"] in run.out

    own, other, exact = (float(letter[name].split()[-1]) for name in ("ms an image", "the other release", "baseline"))
    assert other >= 200 and letter["baseline"].startswith("exact") and int(letter["peak MB"]) > 50
    assert float(letter["times as fast"]) == pytest.approx(other / own, rel=0.02)
    assert float(letter["times as long"]) == pytest.approx(own / exact, rel=0.02)
    assert letter["share of the paper's way"].startswith("1 / ")
    for row in (twins, ladder, command):
        assert (row["the other release"], row["times as fast"]) == ("cannot do it", "")
    assert float(area["in the other release"]) == pytest.approx(10, rel=0.1) and float(command["seconds"]) > 0


def test_a_run_that_is_cut_short_keeps_its_rows(cli, monkeypatch):
    def rows(*_):
        yield {"job": "first", "ms": 1}
        raise KeyboardInterrupt

    monkeypatch.setattr(benchmark.Benchmark, "rows", rows)
    run = cli("benchmark", "-o", "b.md")
    assert run.code == 130 and "first" in run.out and "first" in rows_of(Path("b.md").read_text())


def test_rivals_take_turns_until_they_fail(monkeypatch):
    monkeypatch.setattr("zeroc.experiments.stopwatch._BRIEF", 0)
    said = iter(["[3, 0]", "[1, 0]", "[2, 0]", "no such model", "[4, 0]"])
    steady, failing = Laps(said.__next__), Laps(said.__next__)
    take_turns([steady, failing])
    assert (steady.times, failing.times, failing.fault) == ([3, 2, 4], [], "no such model")


def test_the_benchmarks_jobs_import_only_the_public_api():
    imported = re.findall(r"(?m)^\s*(?:from|import) (zeroc\S*)", Path(timing.__file__).read_text())
    assert imported == ["zeroc"]


def test_chains_are_timed_on_a_gpu_where_there_is_one(monkeypatch):
    monkeypatch.setattr(benchmark, "_alone", lambda row, *given: row(*given))
    monkeypatch.setattr(benchmark, "CHAINS", {"Chains of an L": JOBS["An L"]})
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "A stand-in")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(zeroc.UsageError, match="no row"):
        next(benchmark.Benchmark().rows(["Chains of an L"]))
    with pretend_gpu() as gpu:
        (row,) = benchmark.Benchmark(most=1).rows(["Chains of an L"])
    assert gpu.operations > 100 and float(row[f"A stand-in, torch {torch.__version__}"]) > 0
