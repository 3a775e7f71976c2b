"""The pitch follows the detail, and a stroke's reading does not depend on what else is on its page."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import zeroc
from zeroc.core.media import Image as Read
from zeroc.domains.strokes.domain import Linework
from zeroc.domains.strokes.tracing import sizing
from zeroc.energy.curves import rings


def ruled(*paths, pen=2, degrees=0):
    """Draw paths of complex pixels, turned."""
    paths = [np.asarray(path) * np.exp(1j * np.radians(degrees)) for path in paths]
    every = np.concatenate(paths)
    corner = complex(every.real.min(), every.imag.min()) - 20 - 20j
    size = int(np.ptp(every.real)) + 40, int(np.ptp(every.imag)) + 40
    canvas = Image.new("L", (3 * size[0], 3 * size[1]), 255)
    for path in paths:
        ImageDraw.Draw(canvas).line([(each.real, each.imag) for each in 3 * (path - corner)], 0, 3 * pen, "curve")
    return np.asarray(canvas.resize(size, Image.Resampling.BOX).convert("RGB"))


def polygon(sides, radius=80, centre=0):
    return centre + radius * np.exp(2j * np.pi * np.arange(sides + 2) / sides)


def kinds(image, model="sketch"):
    return Counter(part.kind for part in zeroc.scene(image, model).parts)


#: A small zigzag of four strokes, between two long wires.
WIRED = [0, 400, 408 - 20j, 422 + 20j, 436 - 20j, 444, 900]


def test_a_small_detail_on_long_strokes_is_read_and_only_at_a_local_scale(monkeypatch):
    assert kinds(ruled(WIRED, degrees=25)) == {"Line": 6}
    monkeypatch.setattr(sizing, "_WORTHWHILE", 0)
    assert kinds(ruled(WIRED, degrees=25)) != {"Line": 6}


def test_cells_grow_slowly_from_a_detail():
    (trace,) = Linework().encode(Read("", ruled(WIRED))).traces
    assert trace.pitch.max() > 4 * trace.pitch.min()
    for cells in trace.segments:
        pitch = trace.pitch[cells]
        assert np.abs(np.diff(np.log(pitch))).max() < 0.1
        assert np.abs(np.diff(trace.points[cells])) / pitch[1:] == pytest.approx(1, abs=0.3)


def test_a_hook_or_an_overshoot_is_no_detail():
    hooked = [0, 600, 590 + 18j]
    overshot = [-30, 630], [600 - 30j, 600 + 500j], [600 + 500j, -20 - 17j]
    for paths in ([hooked], overshot):
        assert np.ptp(Linework().encode(Read("", ruled(*paths))).cells.pitch) == 0


def test_a_cells_neighbours_are_those_within_reach_at_their_mean_pitch():
    cells = Linework().encode(Read("", ruled(WIRED, polygon(4, 60, 200j)))).cells
    apart = np.linalg.norm(cells.points[:, None] - cells.points, axis=2) / ((cells.pitch[:, None] + cells.pitch) / 2)
    wanted = (apart <= rings._REACH) & (apart > 0) & (cells.region[:, None] == cells.region)
    found = np.zeros_like(wanted)
    found[np.repeat(np.arange(len(cells)), np.diff(cells.rings.starts)), cells.rings.other] = True
    assert np.array_equal(found, wanted)


@pytest.mark.parametrize("model", ["sketch", "diagram"])
@settings(max_examples=4)
@given(degrees=st.integers(0, 359), radius=st.integers(50, 140))
def test_a_regular_polygon_is_its_sides_with_obtuse_corners(model, degrees, radius):
    for sides in (5, 8):
        scene = zeroc.scene(ruled(polygon(sides, radius), degrees=degrees), model)
        assert Counter(part.kind for part in scene.parts) == {"Line": sides}
        assert (scene.scores("obtuse") > 0.5).sum() == 2 * sides


@pytest.mark.parametrize("model", ["sketch", "diagram"])
@pytest.mark.parametrize("width", [20, 50])
def test_a_thin_rectangle_is_a_rectangle_and_no_triangle(model, width):
    scene = zeroc.scene(ruled([0, 500, 500 + width * 1j, width * 1j, 0, 500], degrees=10), model)
    assert [len(zeroc.detect(scene, concept).instances) for concept in ("Rect", "Triangle")] == [1, 0]


def test_a_honeycomb_has_lines_and_no_circle():
    centres = [0, *(np.sqrt(3) * 40 * np.exp(1j * np.pi * (np.arange(6) + 0.5) / 3))]
    assert kinds(ruled(*(polygon(6, 40, centre) for centre in centres))) == {"Line": 30}


def test_a_knot_of_crossings_leaves_its_lines_whole():
    corners = 110 * np.exp(2j * np.pi * (3 * np.arange(8) % 7) / 7) * (1 + 0.08 * np.cos(3 * np.arange(8) % 7))
    assert kinds(ruled(corners, degrees=12)) == {"Line": 7}
