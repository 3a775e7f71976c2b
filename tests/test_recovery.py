"""Under the default method, chains pull the one part that the candidates lack."""

import numpy as np
import pytest
from drawings import ROOT, plan_of
from PIL import Image, ImageDraw

import zeroc
from zeroc.data.strokes.doodles import Doodles
from zeroc.match.detection import Search

HAND_DRAWN = ROOT.parent / "shared/data/hds"
THREE_SIDES = [(20, 20), (20, 90), (120, 90), (120, 20)]
#: The fourth side of the box, in pieces, each with its grey.
FOURTH = {
    "faint": [([(20, 20), (120, 20)], 175)],
    "hidden": [([(20, 20), (52, 20)], 0), ([(88, 20), (120, 20)], 0)],
    "run-on": [([(20, 20), (155, 20)], 0)],
}


def box(pieces):
    canvas = Image.new("L", (170, 110), 255)
    for points, grey in [*pieces, (THREE_SIDES, 0)]:
        ImageDraw.Draw(canvas).line(points, grey, 3)
    return np.asarray(canvas)


def found_without_chains(scene, concept):
    return Search(scene, plan_of(concept, scene.model.name)).instances


@pytest.mark.parametrize("flaw", FOURTH)
def test_a_flawed_side_is_found_by_default_and_only_a_plain_one_without_the_chains(flaw):
    image = box(FOURTH[flaw])
    scene = zeroc.scene(image, model="sketch")
    assert bool(found_without_chains(scene, "Quadrilateral")) == (flaw == "run-on")
    (instance,) = zeroc.detect(scene, "Quadrilateral").instances
    top = min(instance.parts.values(), key=lambda part: part.pixels[:, 0].max())
    assert top.pixels[:, 0].max() < 28 and top.pixels[:, 1].min() < 26 and top.pixels[:, 1].max() > 114
    assert (image[instance.mask] < 255).mean() > 0.95
    assert sum(instance.terms.values()) == pytest.approx(instance.energy)
    assert zeroc.classify(scene, "Triangle,Quadrilateral").label == "Quadrilateral"


def test_a_hidden_side_scores_below_a_seen_one_and_a_mostly_hidden_one_is_absent():
    def score(gap):
        pieces = [([(20, 20), (70 - gap // 2, 20)], 0), ([(70 + gap // 2, 20), (120, 20)], 0)]
        found = zeroc.detect(box(pieces), "Quadrilateral", model="sketch")
        return found.instances[0].score if found.present else 0

    assert score(0) > score(36) > 0 == score(60)


def test_nothing_is_pulled_out_of_bare_paper_or_from_a_stroke_that_runs_far_on():
    assert not zeroc.detect(box([]), "Quadrilateral", model="sketch").present
    tee = Image.new("L", (120, 120), 255)
    ImageDraw.Draw(tee).line([(15, 20), (105, 20), (60, 20), (60, 105)], 0, 3)
    for match in ("whole", "part"):
        assert not zeroc.detect(tee, "Lshape", model="sketch", match=match).present


@pytest.mark.skipif(not HAND_DRAWN.is_dir(), reason="needs Hand-drawn Shapes")
@pytest.mark.parametrize("name", ["104.png", "148.png"])
def test_a_narrow_box_is_not_made_a_triangle_by_pulling_a_side_with_its_neighbour(name):
    assert not zeroc.detect(HAND_DRAWN / name, "Triangle", model="sketch").present


def test_each_figure_of_a_page_is_mended_and_the_sound_one_is_unchanged():
    sound = box([([(20, 20), (120, 20)], 0)])
    page = np.concatenate([sound, *(box(pieces) for pieces in FOURTH.values()), box([])])
    found = zeroc.detect(page, "Quadrilateral", model="sketch").instances
    assert sorted(int(each.pixels[:, 0].min()) // 110 for each in found) == [0, 1, 2, 3]
    first = min(found, key=lambda each: each.pixels[:, 0].min())
    (alone,) = zeroc.detect(sound, "Quadrilateral", model="sketch").instances
    assert np.array_equal(first.pixels, alone.pixels)


@pytest.mark.parametrize("flaw", ["faint", "hidden"])
def test_generated_flaws_are_mostly_mended_and_make_no_other_figure(flaw):
    drawings = Doodles(concepts=("House", "Envelope"), turn=180, flaw=flaw)
    mended = unaided = 0
    for example in (drawings.example(1, index, 2) for index in range(8)):
        scene = zeroc.scene(example.image, model="sketch")
        mended += zeroc.detect(scene, example.concept).present
        unaided += bool(found_without_chains(scene, example.concept))
        # A house has the box of its walls, which needs no chain.
        assert len(zeroc.detect(scene, "Quadrilateral").instances) == len(found_without_chains(scene, "Quadrilateral"))
    assert mended >= 6 and mended >= unaided + 2
