import json
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from drawings import BOXED_F, LETTERS, beside, grid, poses
from PIL import Image

import zeroc
from zeroc.acquisition.ties import Ties
from zeroc.api.mining import described, mined_from
from zeroc.core.predicate import Word
from zeroc.core.tables import HOLDS
from zeroc.core.workers import Workers
from zeroc.experiments.corpora import Planted
from zeroc.experiments.trial import Setup
from zeroc.io.recipes import read_data_recipe
from zeroc.io.scenes import SceneReader

CORPUS = [beside(*pair) for pair in zip(poses(BOXED_F), poses(LETTERS["Eshape"]), strict=True)]


def test_planted_figures_are_recovered():
    measures = Planted(label="", task="planted", model="exact", grids=40).measure(Setup(1, "cpu", [], None, {}), 0)
    assert measures["figures recovered"] == 1 and measures["files"] <= 25


def test_concepts_of_concepts_are_written_and_found_again(tmp_path):
    mined = zeroc.mine([*CORPUS, LETTERS["Zshape"]], tmp_path / "mined", model="exact")
    figures = [each for each in mined if not each.concept.nested]
    assert len(figures) == 3 and [each.count for each in mined] == [8] * 4
    assert all(any(zeroc.diff(each, name).isomorphic for each in figures) for name in ("Fshape", "Rect"))
    group = tmp_path / "mined" / "Group1.yaml"
    assert zeroc.detect(BOXED_F, group).present
    assert not zeroc.detect(beside(LETTERS["Rect"], LETTERS["Fshape"]), group).present
    # An F is three lines and three relations: 8 uses save 5 words each, and its entry costs 7.
    assert [each.saving for each in figures if zeroc.diff(each, "Fshape").isomorphic] == [8 * 5 - 7]


def related_afresh(ties, things, scene):
    """The slow twin of ``Ties.among``."""
    scene = scene()
    operands = np.array([scene.union(leaves) for leaves in things], int)
    found = []
    for number, (name, _) in enumerate(ties.words):
        for a, b in np.argwhere(scene.relation(Word(name), operands[:, None], operands) <= HOLDS).tolist():
            found += [[number, a, b]] * set(things[a]).isdisjoint(things[b])
    return found


def test_relating_things_ahead_changes_no_name_and_leaves_little_to_score():
    grids = [read_data_recipe("busy").example(0, index).image for index in range(12)]
    corpus = list(described(SceneReader("exact", 0), grids, Workers()))
    with patch.object(Ties, "_ask", autospec=True, side_effect=Ties._ask) as scored:
        quick = [each.to_json() for each in mined_from(corpus, 24)]
    with patch.object(Ties, "among", autospec=True, side_effect=related_afresh) as asked:
        assert quick == [each.to_json() for each in mined_from(corpus, 24)]
    assert 0 < scored.call_count < asked.call_count / 3


def test_objects_are_mined_by_their_attributes():
    (only,) = zeroc.mine([colour * grid("## ##") for colour in range(1, 9)], model="exact")
    assert zeroc.detect(grid("### ### ###"), only).present and not zeroc.detect(grid("## #."), only).present


def test_the_command_reports_draws_and_goes_on_past_a_bad_input(cli):
    Path("corpus.json").write_text(json.dumps([image.tolist() for image in CORPUS]))
    Path("bad.json").write_text("[[1, 2], [3]]")
    run = cli("mine", "corpus.json", "bad.json", "-o", "mined", "--json", "--model", "exact", "--max-concepts", 2)
    assert run.code == 1 and "bad.json" in run.err and [record["count"] for record in run.records] == [8, 8]
    assert sorted(path.stem for path in Path("mined").glob("*.yaml")) == ["Figure1", "Figure2"]
    assert np.ptp(np.asarray(Image.open(next(Path("mined").glob("*.png"))))) > 0
    assert "--force" in cli("mine", "corpus.json", "-o", "mined").err


def test_nothing_is_named_that_does_not_recur(cli):
    Path("two.json").write_text(json.dumps([LETTERS[name].tolist() for name in ("Eshape", "Plus")]))
    run = cli("mine", "two.json", "-o", "mined", "--model", "exact")
    assert run.code == 0 and "nothing recurs" in run.err
    with pytest.raises(zeroc.ZeroCError, match="max_concepts"):
        zeroc.mine(CORPUS, max_concepts=0)
