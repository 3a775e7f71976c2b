"""A classification never says that a thing is there when it is not."""

import numpy as np
import pytest
from drawings import LETTERS

import zeroc

AMONG = ["Eshape", "Fshape", "Hshape"]


@pytest.mark.parametrize("among", [["Eshape"], AMONG, ["Ladder", "RectE2a"]])
@pytest.mark.parametrize("image", [np.zeros((6, 6), int), np.pad([[3]], 2), np.full((60, 60, 3), 255, np.uint8)])
def test_with_nothing_to_go_on_there_is_no_label(image, among):
    found = zeroc.classify(image, among)
    assert found.label is None and not found.present and set(found.scores.values()) == {0}
    assert found.to_json()["label"] is None and "nothing to go on" in found.reason


@pytest.mark.parametrize("shown", list(LETTERS))
def test_only_a_present_label_has_half_the_shares(shown):
    for among in (AMONG, *([each] for each in AMONG)):
        found = zeroc.classify(LETTERS[shown], among, model="exact")
        assert found.present == (shown in among) and found.label == max(found.scores, key=found.scores.get)
        total = sum(found.scores.values())
        assert total == pytest.approx(1) if found.present else 0 < total < 0.5


def test_a_nearer_miss_scores_more():
    near, far = (zeroc.classify(LETTERS[shown], ["Eshape"], model="exact").score for shown in ("Fshape", "Lshape"))
    assert near > far


def test_no_label_is_printed_and_drawn(cli, tmp_path):
    (tmp_path / "blank.txt").write_text("000\n000\n")
    run = cli("classify", "blank.txt", "--among", "Eshape,Fshape", "--report", "page.html", "--figure", "blank.svg")
    assert run.code == 0 and "(none)" in run.out and "1.00" not in run.out
    assert "no label" in (tmp_path / "page.html").read_text()


def test_a_search_that_runs_out_of_steps_is_reported_whichever_concept_wins():
    found = zeroc.classify(LETTERS["Eshape"], ["object", "Eshape"], model="exact", budget=3)
    assert found.label == "object" and found.to_json()["truncated"]
    assert found.warnings == ("the search for Eshape ran out of steps, so the label is unsure; raise --budget",)
