"""What makes a loop fast changes no answer. These count work, and time nothing."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from drawings import LETTERS

import zeroc
from zeroc.cli import status
from zeroc.concepts import documents, symmetry
from zeroc.core import tables
from zeroc.core.progress import watching
from zeroc.energy.scorers import HeadScorer
from zeroc.experiments import benchmark, loops
from zeroc.io.recipes import read_data_recipe

NOISE = np.random.default_rng(0).integers(2, size=(60, 60))


@pytest.fixture
def passes(monkeypatch):
    """List how many rows each pass of the attribute and relation heads scores."""
    rows, scored = [], HeadScorer._pass
    monkeypatch.setattr(HeadScorer, "_pass", lambda self, *given: rows.append(len(given[-1])) or scored(self, *given))
    return rows


def test_a_concept_file_is_parsed_once_and_again_when_it_changes(tmp_path):
    (path := tmp_path / "Mine.yaml").write_text("parts: {a: Line}")
    zeroc.load_concept(path).parts.clear()
    parsed = documents.parse.cache_info().misses
    assert list(zeroc.load_concept("Mine", library=tmp_path).parts) == ["a"]
    assert documents.parse.cache_info().misses == parsed
    path.write_text("parts: {b: Line}")
    (tmp_path / "Later.yaml").write_text("parts: {c: Line}")
    assert [list(zeroc.load_concept(name, library=tmp_path).parts) for name in ("Mine", "Later")] == [["b"], ["c"]]


def test_a_batch_shares_one_pass_and_scores_as_single_images_do(passes):
    grids = [read_data_recipe("letters").example(5, index).image for index in range(12)]
    together = list(zeroc.detect_all(grids, "Eshape", best=True))
    assert len(passes) == 1
    for grid, found in zip(grids, together, strict=True):
        alone = zeroc.detect(grid, "Eshape", best=True)
        assert alone.present == found.present
        assert alone.instances[0].terms == pytest.approx(found.instances[0].terms, abs=1e-4)


def test_a_joint_is_scored_only_between_neighbours_and_holds_of_the_same_pairs(passes):
    scene = zeroc.scene(NOISE, background=0).having()
    lines = np.arange(scene.proposed)
    near = {word: scene.logits(word, lines, 2) > 0 for word in ("crosses", "ends_on", "perp_edge")}
    assert scene.proposed > tables.DENSE and sum(passes) < scene.proposed**2 / 10
    for word, holds in near.items():
        every = tables.Tables().block(scene, word, lines, 2) > 0
        assert holds.any() and np.array_equal(holds, every & ~np.eye(len(lines), dtype=bool))


def test_a_large_table_is_streamed_to_the_same_scores_and_says_how_far_it_is(monkeypatch):
    scene, news = zeroc.scene(NOISE, background=0).having(), []
    kept = tables.Tables().block(scene, "parallel", scene.listed, 2)
    monkeypatch.setattr(tables, "_KEPT", 100)
    with watching(lambda *said: news.append(said)):
        assert np.array_equal(tables.Tables().block(scene, "parallel", scene.listed, 2), kept)
    assert news[1] == ("scoring parallel", tables.DENSE**2, kept.size)


def test_marks_that_touch_nothing_cost_no_pass_each(passes):
    rows, columns = np.indices((40, 48))
    assert not zeroc.detect(rows % 2 * (columns % 4 > 0), "Eshape", background=0).present
    assert len(passes) < 24  # There are 240 dashes.


def test_a_program_over_its_limit_is_refused_before_any_pair_is_scored(passes):
    inner = "Lshape(a) and crosses(a, b) and crosses(b, c) and crosses(c, d) and parallel(a, d)"
    program = "".join(f"exists(Object, lambda {name}: " for name in "abcd") + inner + "))))"
    with pytest.raises(zeroc.InputError, match="over the limit"):
        zeroc.ask(NOISE, program=program, background=0)
    assert not passes


@pytest.mark.parametrize("terminal", [False, True])
def test_long_work_shows_progress_within_an_image_and_between_them(cli, monkeypatch, terminal):
    Path("noise.json").write_text(json.dumps([NOISE.tolist(), LETTERS["Lshape"].tolist()]))
    command = ("detect", "Plus", "noise.json", "--background", 0, "--json")
    quick = cli(*command)
    monkeypatch.setattr(status, "ON_TERMINAL" if terminal else "IN_LOG", (0, 0))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    slow = cli(*command)
    assert slow.out == quick.out and "working: looking for parts: 0%" in slow.err and "working: 1 done" in slow.err
    assert slow.err.endswith("\r\x1b[K") if terminal else "\x1b" not in slow.err


def test_the_benchmark_times_whichever_release_it_is_given(cli, tmp_path):
    assert "not a checkout" in cli("benchmark", "--against", tmp_path).err
    (tmp_path / "zeroc").mkdir()
    (tmp_path / "zeroc/__init__.py").write_text("def ask(*_): raise TimeoutError")
    (grids := tmp_path / "grids.json").write_text(json.dumps([LETTERS["Eshape"].tolist()]))
    label, other, own, ratio = benchmark.compared_row("A comb of 20 interchangeable parts", tmp_path, grids)
    assert other == "over 60 s" and own.endswith("MB: 1 found") and ratio.startswith("over ")


def test_each_compared_case_gives_its_answer(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(loops, "_SIDE", 24)
    answers = [case([np.pad(LETTERS["Eshape"], 3)])[0]() for case in loops.CASES.values()]
    assert answers[:6] == ["1 found"] * 6 and answers[7:10] == ["0 found"] * 3 and answers[10] in ("yes", "no")
    assert (
        answers[6]
        == zeroc.ask(
            np.random.default_rng(0).integers(2, size=(24, 24)),
            "How many lines cross a line?",
            model="exact",
            background=0,
        ).answer
    )


def test_the_symmetries_of_many_like_pairs_take_one_match_a_pair(monkeypatch):
    matches, matcher = [], symmetry.DiGraphMatcher
    monkeypatch.setattr(symmetry, "DiGraphMatcher", lambda *given, **how: matches.append(1) or matcher(*given, **how))
    parts = {f"{end}{n}": "Line" for n in range(17) for end in "ab"}
    relations = [[f"a{n}", "perp_edge", f"b{n}"] for n in range(17)]
    found = zeroc.detect(LETTERS["Fshape"], zeroc.Concept.from_dict({"parts": parts, "relations": relations}))
    assert not found.present and " more, so " in found.reason and 0 < len(matches) <= 2 * 17
