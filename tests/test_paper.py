"""Ink is told from paper on pages as people have them, and what is painted is read by its outline."""

import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy import ndimage

import zeroc
from zeroc.domains.strokes.inking import windows
from zeroc.domains.strokes.inking.ink import ink_of
from zeroc.domains.strokes.inking.looks import Looks
from zeroc.domains.strokes.inking.paper import inking_of

SIZE = (480, 360)
TRIANGLE, DISC, BLOCK = [(60, 300), (220, 295), (140, 190)], (290, 60, 420, 190), (65, 65, 205, 135)
FOOT = np.where(np.arange(SIZE[1])[:, None] > 285, 0.5, 0.9)


def font(size, face="DejaVuSans"):
    return ImageFont.truetype(f"{get_data_path()}/fonts/ttf/{face}.ttf", size)


def shapes(fill=None, ink="black", paper="white", pen=2, page=None):
    page = page or Image.new("RGB", SIZE, paper)
    draw = ImageDraw.Draw(page)
    draw.polygon(TRIANGLE, fill, ink, pen)
    draw.ellipse(DISC, fill, ink, pen)
    draw.rectangle(BLOCK, fill, ink, pen)
    return page


def ruled(*rulings, slant=0.0):
    page = Image.new("RGB", SIZE, "white")
    for colour, step in rulings:
        for place in range(5 - 4 * step, SIZE[0] + 4 * step, step):
            ImageDraw.Draw(page).line((place, 0, place + slant * (place - 100), SIZE[1]), colour)
            ImageDraw.Draw(page).line((0, place, SIZE[0], place - slant * SIZE[0] / 2), colour)
    return page


def lit(page, light):
    """Photograph a page, under so much light at each pixel."""
    noise = np.random.default_rng(0).normal(0, 2, (*SIZE[::-1], 1))
    seen = np.array(page.filter(ImageFilter.GaussianBlur(0.6))) * np.atleast_3d(light) + noise
    Image.fromarray(seen.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=85)
    return Image.open(file)


def shadow(softness):
    light = np.full(SIZE[::-1], 0.9)
    light[100:, 150:] = 0.45
    return ndimage.gaussian_filter(light, softness)


def on_desk():
    grain = np.random.default_rng(0).normal(1, 0.08, (SIZE[1], 1, 1))
    page = Image.fromarray((np.full((*SIZE[::-1], 3), (110, 70, 40)) * grain).astype(np.uint8))
    ImageDraw.Draw(page).polygon([(30, 35), (445, 20), (455, 335), (40, 345)], "white")
    ImageDraw.Draw(page).ellipse((432, 240, 446, 254), "#321")  # A punched hole.
    return shapes(page=page)


def noisy(page, salted):
    rng, pixels = np.random.default_rng(0), np.array(page, float)
    chance = rng.random((*SIZE[::-1], 1))
    pixels = np.where(chance < 0.1, 255 * (chance < 0.05), pixels) if salted else rng.normal(pixels, 25.5)
    return pixels.clip(0, 255).astype(np.uint8)


def with_pale_disc(colour):
    page = shapes()
    ImageDraw.Draw(page).ellipse(DISC, None, colour, 2)
    return page


PAGES = {
    "desk": lambda: lit(on_desk(), 0.9),
    "soft shadow": lambda: lit(shapes(), shadow(12)),
    "hard shadow": lambda: lit(shapes(), shadow(0)),
    "shadow at the foot": lambda: lit(shapes(), ndimage.gaussian_filter1d(FOOT, 6, 0)),
    "dim pencil": lambda: lit(shapes(ink="#777"), np.linspace(0.25, 0.6, SIZE[0])[None]),
    "slanted squares": lambda: lit(shapes(ink="#335", page=ruled(("#8ab", 22), slant=0.1)), shadow(12)),
    "editor's grid": lambda: shapes(pen=1, page=ruled(("#e4e4e4", 10), ("#bbb", 50))),
    "pastels on a grid": lambda: shapes("#dae8fc", "#6c8ebf", pen=1, page=ruled(("#e4e4e4", 10), ("#bbb", 50))),
    "noise": lambda: noisy(shapes("pink"), False),
    "salt and pepper": lambda: noisy(shapes(), True),
    "pink beside black": lambda: with_pale_disc("pink"),
    "grey beside black": lambda: with_pale_disc("#ccc"),
    "chalk": lambda: lit(shapes(ink="white", paper="#243"), shadow(12)),
    "solid": lambda: shapes("black"),
    "solid, as JPEG": lambda: lit(shapes("red", "red"), 1),
    "pale, with no outline": lambda: shapes("#fdd", "#fdd"),
    "light on dark": lambda: shapes("gold", "gold", "#111"),
}


def assert_drawn(ink, expected, within=3):
    """Each pixel of the outlines is near ink, and each mark longer than a speck is near them."""
    marked = windows.pieces_with(ink > 0.5, ink > 0.5, 12)
    assert not (expected & ~windows.dilated(marked, within)).any()
    assert (marked & ~windows.dilated(expected, within)).sum() < 0.01 * marked.sum()


@pytest.mark.parametrize("name", PAGES)
def test_a_page_gives_the_ink_of_its_clean_twin_and_looks_drawn(name):
    picture = np.array(PAGES[name]())
    ink = inking_of(picture).ink
    assert_drawn(ink, np.array(shapes().convert("L")) < 128)
    assert (np.bincount(ndimage.label(ink <= 0.5)[0].ravel())[1:] > 2000).sum() == 4
    assert Looks.of(picture).is_drawn


def test_solid_shapes_are_the_concepts_of_their_outlines():
    scene = zeroc.scene(shapes("navy", "navy"))
    assert [len(zeroc.detect(scene, name).instances) for name in ("Circle", "Rect", "Triangle")] == [1, 1, 1]
    assert scene.field.fills.max() == 3
    assert zeroc.ask(scene, "How many blue circles are there?").answer == "1"


@pytest.mark.parametrize(("fill", "writing"), [("black", "white"), ("#47c", "white"), ("khaki", "black")])
def test_writing_on_a_fill_is_ink_and_a_head_on_a_stroke_stays_solid(fill, writing):
    pages = []
    for inside, letters in ((fill, writing), (None, "black")):
        pages.append(shapes(inside, "black" if fill == "khaki" or not inside else fill))
        draw = ImageDraw.Draw(pages[-1])
        draw.text((95, 90), "Start", letters, font(20))
        draw.line((205, 110, 280, 110), "black", 2)
        draw.polygon([(292, 110), (274, 102), (274, 118)], "black")
    found = inking_of(np.array(pages[0]))
    assert_drawn(found.ink, np.array(pages[1].convert("L")) < 128, 2)
    assert found.fills.max() == 3 and found.fills[92:112, 95:145].all() and found.ink[110, 280] > 0.5


def test_fills_that_touch_share_one_line():
    page = Image.new("RGB", SIZE, "white")
    for left, colour in ((50, "red"), (200, "#cdf")):
        ImageDraw.Draw(page).rectangle((left, 100, left + 150, 220), colour)
    found = inking_of(np.array(page))
    assert ndimage.label(found.ink[160] > 0.5)[1] == 3 and 0 < found.fills[160, 100] != found.fills[160, 300] > 0


@pytest.mark.parametrize("size", [24, 60, 250])
def test_bold_letters_are_no_fills(size):
    for letter in "ABDIOR8":
        page = Image.new("RGB", (3 * size // 2,) * 2, "white")
        ImageDraw.Draw(page).text((size // 4, 0), letter, "black", font(size, "DejaVuSans-Bold"))
        found = inking_of(np.array(page))
        assert not found.fills.any() and np.array_equal(found.ink > 0.5, ink_of(np.array(page)) > 0.5)


@pytest.mark.parametrize("grey", [0, 120, 200])
def test_a_table_that_fills_the_page_is_no_ruling(grey):
    page = np.full((300, 400, 3), 255, np.uint8)
    page[10:291:40, 10:391] = page[10:291, 10:391:38] = grey
    page[24:36, 20:380:9] = 0
    assert np.array_equal(inking_of(page).ink > 0.5, page[..., 0] < 255)


def test_a_large_page_is_scaled_down_only_as_far_as_its_pen_allows():
    fine = np.pad(np.array(shapes(pen=1)), ((0, 0), (0, 2000), (0, 0)), "edge")
    broad = fine.repeat(6, 0).repeat(6, 1)[:480, :2400]
    assert inking_of(fine).ink.shape == fine.shape[:2] and inking_of(broad).ink.shape[1] == 2048


def test_a_scene_is_refused_unless_its_paper_is_named():
    scene = Path(zeroc.__file__).parent / "samples" / "scene.png"
    with pytest.raises(zeroc.InputError, match=r"scene, not a drawing.*--background"):
        zeroc.scene(scene, "sketch")
    assert zeroc.scene(Image.open(scene).reduce(2), "sketch", background="gray").model.name == "sketch"


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(1, 260), st.integers(1, 260), st.integers(1, 40))
def test_any_patchwork_is_read(seed, height, width, patch):
    rng = np.random.default_rng(seed)
    colours = rng.integers(0, 256, (rng.integers(1, 5), 3), np.uint8)
    cells = rng.integers(len(colours), size=(height // patch + 1, width // patch + 1))
    picture = colours[cells].repeat(patch, 0).repeat(patch, 1)[:height, :width]
    found, looks = inking_of(picture), Looks.of(picture)
    assert found.ink.shape == found.fills.shape == (height, width) and 0 <= found.ink.min() <= found.ink.max() <= 1
    assert not (looks.is_scene and looks.is_drawn)


@given(st.integers(0, 2**32), st.integers(0, 9), st.integers(0, 9))
def test_windows_are_scipys(seed, rows, columns):
    layer, size = np.random.default_rng(seed).integers(0, 256, (13, 7), np.uint8), (2 * rows + 1, 2 * columns + 1)
    assert np.array_equal(windows.closed(layer, (rows, columns)), ndimage.grey_closing(layer, size, mode="nearest"))
