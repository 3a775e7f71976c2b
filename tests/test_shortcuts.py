"""What makes a loop fast changes no answer. These count work, and time nothing."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from drawings import LETTERS, ROOT, beside
from networkx import isomorphism

import zeroc
from zeroc.cli import output, status
from zeroc.concepts import documents
from zeroc.core import tables
from zeroc.core.cells import Cells, Sets
from zeroc.core.progress import watching
from zeroc.data.strokes.pages import Pages
from zeroc.domains.grid.domain import Grid
from zeroc.domains.grid.regions import grid_field
from zeroc.energy import lattice
from zeroc.energy.manifest import Sampling
from zeroc.energy.scorers import HeadScorer
from zeroc.io.recipes import read_data_recipe
from zeroc.match.join import Join
from zeroc.match.matcher import Matcher
from zeroc.propose import chains

GOLDEN = ROOT / "tests/fixtures/golden"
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


def test_a_plan_is_kept_until_a_file_or_the_meaning_of_a_name_changes(tmp_path):
    def plan():
        return zeroc.detect(LETTERS["Lshape"], "Outer", model="exact", library=tmp_path).plan

    (tmp_path / "Outer.yaml").write_text("parts: {a: Inner}")
    (inner := tmp_path / "Inner.yaml").write_text("parts: {b: Lshape}")
    assert plan() is plan() and plan().size == 2
    inner.write_text("parts: {b: Eshape}")
    assert plan().size == 4
    (tmp_path / "Eshape.yaml").write_text("parts: {c: Line}")
    assert plan().size == 1
    inner.unlink()
    with pytest.raises(zeroc.ConceptError, match="Inner"):
        plan()


def test_a_batch_scores_the_pairs_of_each_object_in_one_pass_and_the_rest_only_for_a_nearest_match(passes):
    grids = [read_data_recipe("letters").example(5, index).image for index in range(12)]
    together = list(zeroc.detect_all(grids, "Eshape", best=True))
    regions = [zeroc.scene(grid).having().region for grid in grids]
    within, every = sum((np.bincount(own) ** 2).sum() for own in regions), sum(len(own) ** 2 for own in regions)
    assert passes == [within, every - within]
    present = [grid for grid, found in zip(grids, together, strict=True) if found.present]
    assert all(found.present for found in zeroc.detect_all(present, "Eshape")) and len(passes) == 3
    for grid, found in zip(grids, together, strict=True):
        alone = zeroc.detect(grid, "Eshape", best=True)
        assert alone.present == found.present
        assert alone.instances[0].terms == pytest.approx(found.instances[0].terms, abs=1e-4)


def test_a_search_that_keeps_joints_within_objects_finds_what_one_of_all_pairs_does(monkeypatch):
    grids = [np.random.default_rng(seed).integers(3, size=(16, 16)) for seed in range(6)]

    def found():
        detections = zeroc.detect_all(grids, "Tshape", match="part", background=0)
        return [{each.pixels.tobytes(): each.energy for each in own.instances} for own in detections]

    within = found()
    monkeypatch.setattr(Grid, "bridges", True)
    assert any(within) and within == [pytest.approx(own, abs=1e-4) for own in found()]


@pytest.mark.parametrize(("model", "image"), [("grid", NOISE[:14, :14]), ("sketch", GOLDEN / "drawing.png")])
def test_a_pass_of_one_head_on_each_pair_once_scores_as_the_whole_energy_does(model, image):
    scene = zeroc.scene(image, model).having()
    networks, cells, sets = scene.model.networks, scene.field.cells, Sets.of(scene.members[:6])
    pairs, features = np.random.default_rng(0).integers(6, size=(40, 2)), networks.features(scene.field)
    whole = networks.energies(cells, features, sets, np.full(6, -1), pairs)(torch.ones(len(sets.cell))).relations
    for word in (networks.relations[0], networks.relations[-1]):
        words = networks.scored_with(word)
        expected = whole[:, [networks.relations.index(each) for each in words]]
        assert torch.allclose(networks.of_crisp(cells, features, sets, pairs, words), expected, atol=1e-4)


def test_objects_of_one_shape_are_encoded_once_and_as_each_would_be():
    noise = np.random.default_rng(0).integers(3, size=(64, 64))
    noise[:8, :8] = noise[-9:, -8:] = 3
    cells, networks = grid_field(noise, 0).cells, zeroc.load_model("grid").networks
    assert len(cells.sizes) > lattice._MANY and len(cells.without_repeats()[0]) < 0.7 * len(cells)
    cells.planes[-1] = 0.5
    expected = networks.energy.features(cells, networks.encoder(cells))
    assert torch.allclose(networks.encode(cells), expected, atol=1e-4)


def test_guesses_that_are_made_ahead_change_no_candidate(monkeypatch):
    grids = [read_data_recipe("letters").example(5, index).image for index in range(6)]
    counts, guesses = [], chains.guesses
    monkeypatch.setattr(chains, "guesses", lambda *given: counts.append(1) or guesses(*given))

    def candidates():
        scenes = [zeroc.scene(grid, background=0) for grid in grids]
        return [{each.cells.tobytes(): each.logit for each in scene.having().candidates} for scene in scenes]

    ahead, passes = candidates(), len(counts)
    monkeypatch.setattr(chains, "_FEW", 0)
    assert candidates() == [pytest.approx(own, abs=1e-3) for own in ahead]
    assert passes < len(counts) - passes


def test_chains_that_are_run_ahead_change_no_candidate(monkeypatch):
    runs, run = [], chains.langevin
    monkeypatch.setattr(chains, "langevin", lambda *given, **how: runs.append(1) or run(*given, **how))

    def candidates():
        return {each.cells.tobytes(): each.logit for each in zeroc.scene(NOISE, background=0).having().candidates}

    ahead, needed = candidates(), len(runs)
    monkeypatch.setattr(chains._ChainRun, "_later", lambda *_: np.zeros((2, 0), int))
    assert candidates() == pytest.approx(ahead, abs=1e-3) and needed < len(runs) - needed


def test_noisy_chains_of_an_image_end_alike_whatever_lies_between_them_in_a_batch():
    model, cells = zeroc.load_model("grid"), grid_field(LETTERS["Eshape"], 0).cells
    noisy = replace(model.manifest, sampling=Sampling(step_size=0.001, noise=1.0))

    def ends(images):
        streams = [chains.Streams.seeded([number]) for number in range(images)]
        image = np.arange(images).repeat(len(cells))
        run = chains._ChainRun(model.networks, noisy, Cells.join([cells] * images), image, streams)
        starts = [(0, (link + number * len(cells)).tobytes()) for link in cells.links for number in range(images)]
        return run._settled(starts)[::images]

    assert ends(2) == ends(1)


@pytest.mark.parametrize("concept", ["Eshape", "Rect", "Plus"])
def test_options_without_a_partner_are_dropped_and_no_instance_with_them(monkeypatch, concept):
    def found():
        grids = [beside(NOISE[row : row + 10, :20], LETTERS["Eshape"], LETTERS["Rect"]) for row in (0, 10, 20)]
        detections = zeroc.detect_all(grids, concept, model="exact", match="part", background=0)
        return [sorted(each.pixels.tobytes() for each in own.instances) for own in detections]

    narrowed = found()
    monkeypatch.setattr(Matcher, "_partnered", lambda *_: ())
    assert any(narrowed) and narrowed == found()


def test_the_sets_around_and_along_some_cells_are_as_their_places_say():
    cells = grid_field(NOISE[:12, :12], 0).cells
    rng, places = np.random.default_rng(0), cells.lattice
    sets = Sets.of([np.flatnonzero(rng.random(len(cells)) < share) for share in (0.1, 0.6, 1)])
    for entry, found in enumerate(sets.around(cells)):
        alike = (sets.owner == sets.owner[entry]) & (cells.region[sets.cell] == cells.region[sets.cell[entry]])
        steps = places[sets.cell] - places[sets.cell[entry]] + 1
        expected = [np.flatnonzero(alike & (steps == step).all(1)) for step in np.ndindex(3, 3)]
        assert found.tolist() == [own[0] if len(own) else len(sets.cell) for own in expected]
    for own, found in zip(sets.unpack(), sets.along_runs(cells).unpack(), strict=True):
        assert np.array_equal(found, np.flatnonzero(np.isin(cells.runs, cells.runs[:, own]).any(0)))


def test_neighbours_are_the_candidates_of_one_object_whose_boxes_are_within_four_cells(monkeypatch):
    monkeypatch.setattr("zeroc.core.scene._COMPARED", 500)
    scene = zeroc.scene(NOISE, "exact", background=0).having()
    boxes = np.array([scene.part(number).box for number in range(scene.proposed)])
    for number, box in enumerate(boxes):
        is_near = (boxes[:, :2] <= box[2:] + 4).all(1) & (boxes[:, 2:] >= box[:2] - 4).all(1)
        expected = set(np.flatnonzero(is_near & (scene.region == scene.region[number])).tolist()) - {number}
        assert scene.neighbours(number).tolist() == sorted(expected)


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


@pytest.mark.parametrize("model", ["grid", "exact"])
def test_concepts_of_many_interchangeable_parts_are_found_once(model):
    comb, teeth = np.zeros((8, 43), int), [f"tooth{n}" for n in range(19)]
    comb[1, 1:42] = comb[1:7, 3:40:2] = 1
    parts, relations = dict.fromkeys(["spine", *teeth], "Line"), [[each, "ends_on", "spine"] for each in teeth]
    mesh = np.zeros((30, 30), int)
    mesh[1::3] = mesh[:, 1::3] = 1
    acquired = zeroc.acquire(mesh, background=0, model=model).concept
    for grid, concept in ((comb, {"parts": parts, "relations": relations}), (mesh, acquired)):
        found = zeroc.detect(grid, concept, background=0, model=model)
        assert len(found.instances) == 1 and not found.truncated


def test_crossings_in_noise_are_counted_as_by_geometry():
    noise, question = np.random.default_rng(0).integers(2, size=(24, 24)), "How many lines cross a line?"
    learned, exact = (zeroc.ask(noise, question, model=model, background=0).answer for model in ("grid", "exact"))
    assert learned == exact


def test_the_symmetries_of_many_like_pairs_take_one_match_a_pair(monkeypatch):
    matches, matcher = [], isomorphism.DiGraphMatcher
    monkeypatch.setattr(
        isomorphism, "DiGraphMatcher", lambda *given, **how: matches.append(1) or matcher(*given, **how)
    )
    parts = {f"{end}{n}": "Line" for n in range(17) for end in "ab"}
    relations = [[f"a{n}", "perp_edge", f"b{n}"] for n in range(17)]
    found = zeroc.detect(LETTERS["Fshape"], zeroc.Concept.from_dict({"parts": parts, "relations": relations}))
    assert not found.present and " more, so " in found.reason and 0 < len(matches) <= 2 * 17


def test_a_search_on_a_page_scores_its_pairs_in_a_few_passes(monkeypatch):
    page = Pages(shapes=(8, 8), by_hand=0, photographed=0, filled=0).example(0, 2).image
    scene, sizes, passes = zeroc.scene(page), [], tables.Tables._passes
    monkeypatch.setattr(tables.Tables, "_passes", lambda *given: sizes.append(len(given[2])) or passes(*given))
    found = zeroc.detect(scene, "Rect").instances
    assert scene.proposed > tables.DENSE and found and len(sizes) <= 4
    monkeypatch.setattr(Join, "_level", lambda *_: None)
    assert len(zeroc.detect(page, "Rect").instances) == len(found) and len(sizes) <= 8 + 2 * tables._PATIENCE
    monkeypatch.setattr(tables.Tables, "_ahead", lambda *_: iter(()))
    one_by_one = zeroc.detect(page, "Rect").instances
    assert sorted(each.box for each in one_by_one) == sorted(each.box for each in found) and len(sizes) > 50


def test_a_plain_table_is_laid_out_as_rich_would():
    lines = [["image", "found", "detail"], ["a long name.json", "1", ""], ["b", "not present", "[bold] two  words"]]
    assert list(map(str.rstrip, output._padded(lines))) == list(map(str.rstrip, output._wrapped(lines)))
