"""A grid's background, and its cells in a picture that is ruled, bordered, cut, resized or lossy."""

import io

import numpy as np
import pytest
from drawings import LETTERS, grid
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

import zeroc
from zeroc.domains.grid import enlargements
from zeroc.domains.grid.enlargements import is_picture_of_grid, recover
from zeroc.experiments.inputs import cropped, judged, pictured
from zeroc.io.background import background_of
from zeroc.io.image import ARC_PALETTE

YARD = grid("2...33 2....3 222..3 ...8.. .4..77 44..7.", 1)


@pytest.mark.parametrize("name", sorted(LETTERS))
@pytest.mark.parametrize("colour", [1, 8])
def test_a_letter_cropped_to_its_box_is_found(name, colour):
    found = zeroc.detect(cropped(LETTERS[name], 0) * colour, name, model="exact")
    assert found.present and found.background == 0 and not found.warnings


@pytest.mark.parametrize(
    "rows", ["111 1.. 111 1.. 111", "111 1.1 111", "111 1.1 111 1.1 111", "11111", "111 111", "11111 1...1 1.2.1 11111"]
)
def test_a_cropped_figure_has_background_0(rows):
    assert background_of(grid(rows, 0)) == 0


@given(arrays(bool, (7, 7)), st.integers(1, 9))
def test_any_figure_of_thin_strokes_has_background_0_when_it_is_cropped(strokes, colour):
    strokes[1::2, 1::2] = False
    assert background_of(cropped(strokes * colour, 0)) == 0


@pytest.mark.parametrize(("figure", "margin"), [(0, 2), (2, 1), (2, 4)])
def test_a_ground_of_another_colour_is_the_background(figure, margin):
    letter = np.pad(cropped(LETTERS["Eshape"], 0), margin)
    assert background_of(np.where(letter, figure, 8)) == 8


@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize("margin", [0, 1])
@pytest.mark.parametrize("letter", [cropped(LETTERS["Eshape"], 0), grid("111 1.. 111 1.. 111", 0)])
def test_a_cropped_letter_in_black_and_white_is_found(letter, margin, ink):
    picture = np.where(np.pad(letter, margin), ink, 255 - ink).astype(np.uint8).repeat(12, 0).repeat(12, 1)
    assert zeroc.detect(Image.fromarray(picture), "Eshape", model="exact").present


def test_a_white_window_that_fills_its_picture_is_the_figure():
    picture = np.zeros((13, 13), np.uint8)
    picture[::6] = picture[:, ::6] = 255
    shown = Image.fromarray(picture.repeat(4, 0).repeat(4, 1))
    assert zeroc.detect(shown, "Plus", model="exact", match="part").present


@pytest.mark.parametrize("changes", [("cut",), ("resized",), ("jpeg",)])
@pytest.mark.parametrize("rows", ["12. .3. 4.5", "2.. .2. 2..", ".1. 111 .1."])
def test_a_grid_of_nine_cells_is_recovered(rows, changes):
    for side in (14, 20, 31):
        assert (
            judged(pictured(np.random.default_rng(side), grid(rows, 0), side, changes), grid(rows, 0), False) == "right"
        )


@given(arrays(int, st.tuples(st.integers(2, 4), st.integers(2, 4)), elements=st.integers(0, 3)), st.integers(0, 999))
def test_a_small_grid_is_never_read_as_other_cells(cells, seed):
    rng = np.random.default_rng(seed)
    changes = (str(rng.choice(["cut", "resized", "jpeg", "border"])),)
    assert judged(pictured(rng, cells, int(rng.integers(12, 33)), changes), cells, "border" in changes) != "wrong"


def test_a_large_picture_is_judged_by_a_sample_of_its_pixels(monkeypatch):
    wide = pictured(np.random.default_rng(0), np.tile(YARD[1:3], 8), 50, ())
    assert wide.shape[1] > 3000 and np.array_equal(recover(wide).grid, np.tile(YARD[1:3], 8))
    drawing = Image.new("RGB", (4000, 300), "white")
    ImageDraw.Draw(drawing).line([(100, 20), (3900, 280), (200, 250)], "black", 9)
    seen, search = [], enlargements.changes
    monkeypatch.setattr(enlargements, "changes", lambda view, sharp: seen.append(view.size) or search(view, sharp))
    assert recover(np.asarray(drawing)) is None and max(seen) < np.asarray(drawing).size / 8


@pytest.mark.parametrize("ruled", [(), ("ruled",)])
@pytest.mark.parametrize("placed", [(), ("border",), ("cut",)])
@pytest.mark.parametrize("saved", [(), ("resized",), ("jpeg",), ("resized", "jpeg")])
def test_a_picture_gives_its_cells(ruled, placed, saved):
    for side in (12, 16, 23):
        picture = pictured(np.random.default_rng(side), YARD, side, ruled + placed + saved)
        assert judged(picture, YARD, "border" in placed) == "right"


def test_a_picture_that_is_stretched_to_a_square_gives_its_cells():
    wide = np.hstack([YARD, YARD[::-1, 2:7]])
    picture = Image.fromarray(pictured(np.random.default_rng(0), wide, 20, ())).resize((224, 224))
    assert np.array_equal(recover(np.asarray(picture)).grid, wide)


def test_a_jpeg_with_a_border_has_its_letter_and_its_pixels(tmp_path):
    picture = np.pad(pictured(np.random.default_rng(0), YARD, 14, ()), ((5, 5), (5, 5), (0, 0)))
    Image.fromarray(picture).save(tmp_path / "a.jpg", quality=85)
    found = zeroc.detect(tmp_path / "a.jpg", "Lshape", model="exact")
    assert np.array_equal(found.image, YARD) and any(np.array_equal(each.mask, YARD == 2) for each in found.instances)
    assert found.enlarged[0].tolist() == [-1] * 5 + np.arange(len(YARD)).repeat(14).tolist() + [-1] * 5


@pytest.mark.parametrize(("side", "changes"), [(3, ("resized", "jpeg")), (5, ("resized", "jpeg"))])
def test_cells_too_small_to_be_sure_of_are_refused(side, changes):
    assert judged(pictured(np.random.default_rng(1), YARD, side, changes), YARD, False) == "refused"


def test_a_lone_block_with_a_border_does_not_tell_the_size_of_a_cell():
    picture = np.zeros((101, 117, 3), np.uint8)
    picture[19:55, 31:55] = 255
    with pytest.raises(zeroc.InputError):
        zeroc.detect(picture, "Pixel", model="exact")


@pytest.mark.parametrize("margins", [(9, 25, 26, 30), (24, 7, 25, 8), (40, 26, 9, 41)])
def test_a_border_that_happens_to_fit_half_cells_does_not_halve_them(margins):
    corner = grid("12 3.", 0)
    picture = np.pad(pictured(np.random.default_rng(0), corner, 16, ()), (margins[:2], margins[2:], (0, 0)))
    assert judged(picture, corner, True) == "right"


def test_cells_of_unknown_size_are_refused_and_not_read_as_ink():
    bar = np.pad(np.full((1, 9), 2), 6)
    picture = np.pad(pictured(np.random.default_rng(0), bar, 14, ()), ((3, 9), (7, 4), (0, 0)))
    with pytest.raises(zeroc.InputError, match="cells whose size cannot be told"):
        zeroc.detect(picture, "Lshape")


def plotted(panels, lines=None):
    figure = Figure(figsize=(4, 3))
    for axes in figure.subplots(1, panels, squeeze=False)[0]:
        axes.pcolormesh(YARD[::-1], cmap=ListedColormap(ARC_PALETTE), vmin=0, vmax=9, edgecolors=lines, linewidth=1)
        axes.set_aspect("equal")
    figure.savefig(file := io.BytesIO(), format="jpg", pil_kwargs={"quality": 85})
    return np.asarray(Image.open(file))


def test_a_lossy_plot_with_rules_gives_its_cells_and_two_plots_give_neither():
    assert np.array_equal(recover(plotted(1, "white")).grid, YARD)
    assert not is_picture_of_grid(plotted(2))


@pytest.mark.parametrize("pen", [1, 2, 3, 6])
def test_a_drawing_is_no_picture_of_a_grid(pen):
    for draw in (ImageDraw.ImageDraw.rectangle, ImageDraw.ImageDraw.ellipse):
        picture = Image.new("RGB", (200, 200), "white")
        draw(ImageDraw.Draw(picture), (41, 41, 157, 157), outline="black", width=pen)
        assert not is_picture_of_grid(np.asarray(picture))
        assert not is_picture_of_grid(np.asarray(picture.resize((130, 130))))
