"""Padding changes no answer, and a picture that a model cannot read is refused."""

import io

import numpy as np
import pytest
from drawings import ROOT
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import zeroc
from zeroc.domains.padding import unpadded
from zeroc.experiments.trial import Setup

PADS = [{"mode": "edge"}, {"constant_values": 0}, {"constant_values": 255}, {"constant_values": 120}]


def golden(name):
    return np.asarray(Image.open(ROOT / f"tests/fixtures/golden/{name}.png").convert("RGB"))


def on_gravel(picture):
    """Put the figure of a plain render on a floor with a grain, which no margin continues."""
    floor = np.abs(picture.astype(int) - picture[0, 0]).max(2, keepdims=True) < 8
    return np.where(floor, np.random.default_rng(0).integers(105, 125, (*picture.shape[:2], 1)), picture).astype(
        np.uint8
    )


def shape_on(ground, corners, colour="red", grain=0):
    picture = Image.new("RGB", (480, 320), ground) if isinstance(ground, str) else Image.fromarray(ground)
    ImageDraw.Draw(picture).regular_polygon(
        (0.2 * picture.width, 0.2 * picture.height, picture.width / 14), corners, fill=colour
    )
    return (
        (np.asarray(picture) + np.random.default_rng(0).normal(0, grain, (*picture.size[::-1], 1)))
        .clip(0, 255)
        .astype(np.uint8)
    )


TABLE = golden("table")


@given(st.lists(st.integers(0, 60), min_size=4, max_size=4), st.sampled_from(PADS))
def test_the_window_is_the_picture_that_was_padded(margins, how):
    top, left, bottom, right = margins
    whole = np.pad(TABLE, [(top, bottom), (left, right), (0, 0)], **how)
    assert unpadded(whole) == (top, left, top + len(TABLE), left + TABLE.shape[1])


def test_a_figure_that_fills_its_box_keeps_the_backdrop_around_it():
    picture = np.full((200, 200, 3), 90, np.uint8)
    picture[80:120, 70:130], picture[76:80, 70:80] = (200, 30, 30), (60, 60, 60)
    assert unpadded(picture) == (0, 0, 200, 200)


def test_bars_are_found_through_compression():
    saved = io.BytesIO()
    Image.fromarray(np.pad(TABLE, [(37, 21), (0, 0), (0, 0)])).save(saved, "JPEG", quality=80)
    window = unpadded(np.asarray(Image.open(saved)))
    assert window == pytest.approx((37, 0, 37 + len(TABLE), TABLE.shape[1]), abs=1)  # The next line is smeared too.


@pytest.mark.parametrize("how", PADS[:3], ids=str)
@pytest.mark.parametrize(("model", "word"), [("clevr", "large"), ("render3d", "horizontal")])
def test_padding_moves_the_parts_and_changes_no_score(model, word, how):
    picture = TABLE if model == "clevr" else on_gravel(golden("solid"))
    plain, moved = (
        zeroc.scene(each, model) for each in (picture, np.pad(picture, [(90, 7), (200, 40), (0, 0)], **how))
    )
    assert len(plain.parts) > 1 and np.allclose(plain.scores(word), moved.scores(word), atol=1e-4)
    for one, other in zip(plain.parts, moved.parts, strict=True):
        assert np.array_equal(one.pixels + np.array([90, 200]), other.pixels)


def test_a_small_figure_on_a_wide_plain_backdrop_is_found():
    picture = golden("solid")
    count = len(zeroc.scene(picture, "render3d").parts)
    assert len(zeroc.scene(np.pad(picture, [(1500, 900), (1500, 900), (0, 0)], "edge"), "render3d").parts) == count


@pytest.mark.parametrize(
    ("ground", "corners", "grain"),
    [("gray", 3, 0), ("gray", 3, 6), ("gray", 4, 3), ("white", 40, 6), (TABLE, 3, 0)],
    ids=range(5),
)
def test_clevr_refuses_a_flat_shape_on_any_ground(ground, corners, grain):
    with pytest.raises(zeroc.InputError, match="only rendered cubes, spheres and cylinders, and "):
        zeroc.ask(shape_on(ground, corners, grain=grain), "What shape is the red thing?", model="clevr")


@pytest.mark.parametrize("gain", [0.4, 1.6, (1.12, 1, 0.9)])
def test_clevr_reads_its_objects_under_other_light(gain):
    changed = (TABLE * np.array(gain)).clip(0, 255).astype(np.uint8)
    usual, found = (zeroc.ask(each, "How many objects are there?", model="clevr") for each in (TABLE, changed))
    assert found.answer == usual.answer and found.confidence > 0.5 and not found.warnings


def test_a_trial_counts_a_refused_picture_as_empty():
    assert not Setup(0, "cpu", [], None, {}).reader("clevr").scene(shape_on("gray", 3)).parts


def test_an_empty_table_has_no_objects():
    assert zeroc.ask(np.full((80, 120, 3), 118, np.uint8), "How many objects are there?", model="clevr").answer == "0"


@pytest.mark.parametrize("model", ["clevr", "reascan", "render3d"])
def test_a_picture_with_none_of_a_models_objects_is_refused(model):
    patches = Image.fromarray(np.random.default_rng(0).integers(256, size=(9, 12, 3), dtype=np.uint8))
    with pytest.raises(zeroc.InputError, match="the model"):
        zeroc.scene(patches.resize((160, 120)), model)


def test_reascan_refuses_a_board_that_is_out_of_place_and_reads_an_enlarged_one():
    world = golden("world")
    with pytest.raises(zeroc.InputError, match="fills the picture"):
        zeroc.scene(np.pad(world, [(9, 9), (9, 9), (0, 0)], constant_values=250), "reascan")
    larger = Image.fromarray(world).resize((400, 400))
    assert len(zeroc.scene(larger, "reascan").parts) == len(zeroc.scene(world, "reascan").parts) > 0
