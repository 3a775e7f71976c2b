import numpy as np
import pytest
from drawings import LETTERS
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy import ndimage

import zeroc
from zeroc.data.strokes.glyphs import LETTERS as GLYPHS
from zeroc.data.strokes.handwriting import Strokes
from zeroc.domains.strokes.pages.figures import figures_of
from zeroc.experiments.thinning import thinned
from zeroc.io.recipes import read_data_recipe

NINE = ("Lshape", "Tshape", "Cshape", "Hshape", "Pishape", "Rect", "Eshape", "Fshape", "Ashape")


def printed(text, size, face="DejaVuSans", margin=12):
    font = ImageFont.truetype(f"{get_data_path()}/fonts/ttf/{face}.ttf", size)
    canvas = Image.new("L", (2 * size * len(text), 2 * size))
    ImageDraw.Draw(canvas).text((size // 2, 0), text, 255, font)
    return ImageOps.invert(ImageOps.expand(canvas.crop(canvas.getbbox()), margin))


def penned(*strokes, width=4):
    canvas = Image.new("L", (120, 120), 255)
    for stroke in strokes:
        ImageDraw.Draw(canvas).line(stroke, 0, width)
    return canvas


def test_the_strokes_generator_shows_no_figure_of_three_strokes():
    data = read_data_recipe("strokes")
    assert not data.concepts
    for parts in (data.example(0, index, 1).parts for index in range(60)):
        labels = ndimage.label(np.any([part.mask for part in parts], 0), np.ones((3, 3)))[0]
        assert np.bincount([labels[part.mask].max() for part in parts]).max() <= 2


def test_handwriting_is_classified_by_the_librarys_files_and_by_acquired_graphs():
    examples = [Strokes(concepts=(name,), untidy=(0.3, 0.9)).example(7, n) for name in NINE for n in range(2)]
    acquired = [zeroc.acquire(LETTERS[name], name=name, background=0).concept for name in NINE]
    for among in (NINE, acquired):
        found = zeroc.classify_all([each.image for each in examples], among, model="sketch")
        assert np.mean([one.label == each.concept for one, each in zip(found, examples, strict=True)]) > 0.85


def test_a_written_z_is_no_c():
    examples = [Strokes(concepts=("Zshape", "Cshape")).example(7, n) for n in range(12)]
    found = zeroc.classify_all([each.image for each in examples], "Zshape,Cshape", model="sketch")
    assert sum(one.label == each.concept for one, each in zip(found, examples, strict=True)) >= 11


@pytest.mark.parametrize(
    ("size", "face", "margin", "inverted"),
    [
        (18, "DejaVuSans", 8, False),
        (600, "DejaVuSans-Oblique", 40, True),
        (90, "DejaVuSans-Bold", 0, False),
        (90, "DejaVuSans", 0, True),
    ],
)
def test_glyphs_at_any_size_weight_crop_and_polarity(size, face, margin, inverted):
    glyphs = [printed(letter, size, face, margin) for letter in GLYPHS]
    found = zeroc.classify_all(
        list(map(ImageOps.invert, glyphs)) if inverted else glyphs, list(GLYPHS.values()), model="sketch"
    )
    assert [each.label for each in found] == list(GLYPHS.values())


def test_a_shaded_noisy_page_of_words_is_counted():
    page = np.array(printed("THE LEFT FEE", 80), float)
    page = page * np.linspace(0.95, 0.55, page.shape[1]) + np.random.default_rng(0).normal(10, 6, page.shape)
    page = Image.fromarray(page.clip(0, 255).astype(np.uint8))
    assert [len(zeroc.detect(page, name, model="sketch").instances) for name in ("Eshape", "Tshape")] == [4, 2]
    assert zeroc.ask(page, "How many Fs are there?", model="sketch").answer == "2"


def test_a_gap_at_a_joint_is_bridged_and_the_graph_comes_back_to_the_grid():
    drawing = penned((20, 15, 24, 105), (20, 17, 90, 12), (31, 60, 80, 57))
    assert ndimage.label(np.array(drawing) < 128)[1] == 2 and figures_of(np.array(drawing) < 128).max() == 1
    (instance,) = zeroc.detect(drawing, "Fshape", model="sketch").instances
    assert np.array_equal(instance.mask, np.array(drawing) < 128)
    concept = zeroc.acquire(drawing, model="sketch").concept
    assert [name for name in NINE if zeroc.detect(LETTERS[name], concept, background=0).present] == ["Fshape"]


def test_a_figure_in_a_box_stays_its_own_figure():
    drawing = penned((10, 10, 110, 10, 110, 110, 10, 110, 10, 10), (24, 24, 24, 90, 80, 90))
    assert zeroc.ask(drawing, "Is there an Lshape inside a Rect?", model="sketch").answer == "yes"


@pytest.mark.parametrize("noise", [0, 12])
def test_blank_paper_holds_nothing(noise):
    paper = np.random.default_rng(0).normal(200, noise, (70, 90)).clip(0, 255).astype(np.uint8)
    assert zeroc.detect(Image.fromarray(paper), "Line", model="sketch").instances == []


def test_the_baseline_reads_a_tidy_glyph():
    pytest.importorskip("skimage")
    grid = thinned(np.array(printed("E", 90).convert("RGB")), 7)
    assert zeroc.detect(grid, "Eshape", model="exact", background=0).present
