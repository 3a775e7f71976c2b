"""Figures and reports of ink on paper."""

import re

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image, ImageDraw

import zeroc
from zeroc.data.strokes.snapshots import snapshot
from zeroc.figures.pages import Highlight, highlighted, own_colour
from zeroc.figures.panels import DPI
from zeroc.figures.report import card

LEFTS = (60, 400, 740)


@pytest.fixture(scope="module")
def page():
    picture = Image.new("RGB", (1000, 300), "white")
    for left in LEFTS:
        ImageDraw.Draw(picture).rectangle((left, 90, left + 200, 210), None, "black", 4)
    return np.asarray(picture)


def nearest_colour(pixel):
    """Number the colour that a pixel is a tint of."""
    ways = 1 - np.array([to_rgb(own_colour(number)) for number in range(9)])
    return int((ways @ (255.0 - pixel) / np.linalg.norm(ways, axis=1)).argmax())


def test_a_page_keeps_its_size_and_each_instance_has_its_own_tint(page):
    found = zeroc.detect(page, "Rect")
    figure = zeroc.draw(found)
    figure.draw_without_rendering()
    (shown,) = figure.axes[0].images
    assert shown.get_window_extent().width / figure.dpi * DPI == pytest.approx(1000, rel=0.05)
    drawn = np.asarray(shown.get_array())
    centres = [drawn[150, each.box[1] + 100] for each in found.instances]
    assert [nearest_colour(each) for each in centres] == [0, 1, 2]
    assert drawn[208, LEFTS[0] + 100].max() < 40 and drawn[20, 330].min() == 255
    assert re.search(r'<svg width="1000" height="300"', card(found).body)


@pytest.mark.parametrize("look", ["negative", "dim", "photographed"])
def test_ink_is_dark_on_white_whatever_the_paper(page, look):
    picture, moved = 255 - page if look == "negative" else page // 3 + 10, np.asarray
    if look == "photographed":
        picture, moved = snapshot(np.random.default_rng(0), page, 25)
    drawn = highlighted(picture, []).mean(2)
    for left in LEFTS:
        ink, paper = moved(np.array([left + 100 + 208.5j, left + 100 + 150j]))
        assert drawn[round(ink.imag), round(ink.real)] < 70
        assert np.median(drawn[round(paper.imag) - 9 :, round(paper.real) - 9 :][:18, :18]) > 240


def test_a_link_has_its_head_at_its_target(page):
    first, second = (np.argwhere(page[:, : left + 201, 0] == 0) for left in LEFTS[:2])
    second = second[second[:, 1] >= LEFTS[1]]
    shaft = np.stack([np.full(130, 150), np.arange(265, 395)], 1)
    for ends, head, tail in (((first, second), 381, 279), ((second, first), 279, 381)):
        drawn = highlighted(page, [Highlight(shaft, "#FF0000", "", ends)])
        assert drawn[156, head].tolist() == [255, 0, 0] and drawn[156, tail].min() == 255
