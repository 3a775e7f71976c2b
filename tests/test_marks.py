"""Text, dashes and arrows on pages."""

import functools

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import zeroc
from zeroc.core.errors import ConceptError, InputError
from zeroc.core.media import Image as Picture
from zeroc.data.pen import inked
from zeroc.data.strokes.pages import Pages
from zeroc.domains.strokes.pages.figures import figures_of
from zeroc.domains.strokes.pages.marks import Marks
from zeroc.domains.strokes.pages.markup import sorted_out

SIDE = 420
MIDDLE = SIDE / 2 * (1 + 1j)


@functools.cache
def sketch():
    return zeroc.load_model("sketch", device="cpu")


def path(*corners):
    return np.concatenate([np.linspace(a, b, int(abs(b - a)) + 1) for a, b in zip(corners, corners[1:], strict=False)])


def box(middle, width=70, height=44):
    return path(
        *(middle + (x * width + 1j * y * height) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)))
    )


def ring(middle, radius):
    return middle + radius * np.exp(2j * np.pi * np.linspace(0, 1, int(6.3 * radius)))


def dashes(points, on=9, off=7):
    return [points[start : start + on] for start in range(0, len(points) - 1, on + off)]


def head(shaft, style="open", size=14):
    """Return the strokes of a head at a shaft's end, and as much of the shaft as is seen."""
    tip, back = shaft[-1], size * (shaft[-8] - shaft[-1]) / abs(shaft[-8] - shaft[-1])
    left, right = tip + back * np.exp(0.42j), tip + back * np.exp(-0.42j)
    if style == "open":
        return [path(left, tip, right)], shaft
    fill = [path(tip, end) for end in np.linspace(left, right, 15)] if style == "filled" else []
    return [path(tip, left, right, tip), *fill], shaft[: -int(0.9 * size)]


def arrow(*corners, style="open"):
    strokes, shaft = head(path(*corners), style)
    return [shaft, *strokes]


def ink(paths, words=(), pen=2.0, turn=0.0, zoom=1.0, size=16):
    """Draw strokes, and words by their middles; and turn the page about its own."""
    side = int(SIDE * zoom)
    letters = Image.new("L", (side, side))
    for text, at in words:
        font = ImageFont.load_default(size * zoom)
        ImageDraw.Draw(letters).text((at.real * zoom, at.imag * zoom), text, 255, font, "mm")
    letters = letters.rotate(-np.degrees(turn), Image.Resampling.BICUBIC)
    strokes = [inked([moved(each, turn, zoom)], (side, side), pen * zoom).reshape(side, side) for each in paths]
    return np.max([np.asarray(letters) / 255, *strokes], 0).astype(np.float32)


def moved(points, turn=0.0, zoom=1.0):
    return ((points - MIDDLE) * np.exp(1j * turn) + MIDDLE) * zoom


def picture(*arguments, **options):
    return np.dstack([255 - 255 * ink(*arguments, **options)] * 3).astype(np.uint8)


def unproposed(image):
    """Make a scene on which no network has run. It has every computed part."""
    return sketch().scenes([sketch().domain.encode(Picture("", image))], wanted=())[0]


def links(image, middles):
    """Return each link as the numbers of the shapes at its ends."""

    def number(part):
        top, left, bottom, right = part.box
        distances = np.abs(np.asarray(middles) - complex(left + right, top + bottom) / 2)
        return int(distances.argmin()) if distances.min() < 8 else None

    found = zeroc.detect(unproposed(image), "Link").instances
    return sorted((number(each.parts["source"]), number(each.parts["target"])) for each in found)


def test_marks_are_measured_as_geometry_has_them():
    marks = Marks(ink([ring(100 + 100j, 40), path(200 + 200j, 260 + 280j)], pen=4) > 0.5)
    assert marks.length == pytest.approx([84, 104], abs=2) and marks.pen == pytest.approx([4, 4], abs=0.4)
    assert marks.enclosed == pytest.approx([np.pi * 38**2, 0], rel=0.03)
    assert marks.hull[0] == pytest.approx(np.pi * 42**2, rel=0.03)
    assert marks.winding == pytest.approx([80 / 42, 1], abs=0.06) and marks.slender.tolist() == [False, True]


def test_the_pairs_that_are_near_are_those_that_all_pairs_give():
    rng = np.random.default_rng(0)
    marks = Marks(rng.random((90, 90)) < 0.2)
    reach = rng.uniform(0, 9, marks.count)
    every = np.transpose(np.triu_indices(marks.count, 1))
    expected = every[marks.apart(every) < reach[every].min(1)]
    assert sorted(np.sort(marks.near(np.arange(marks.count), reach)).tolist()) == expected.tolist()


def test_the_gap_within_a_figure_does_not_grow_with_the_page():
    found = np.zeros((900, 900), bool)
    found[50:52, 50:850] = found[150:850, 400:402] = found[60:140, 100:102] = True
    figures = figures_of(found)
    assert figures[50, 50] == figures[100, 100] != figures[500, 400]


def test_a_page_of_specks_is_refused():
    speckled = np.zeros((700, 700), np.float32)
    speckled[::3, ::3] = 1
    with pytest.raises(InputError, match="over the limit of 50000"):
        sorted_out(speckled)


LABELLED = [box(120 + 150j, 130, 60), box(300 + 270j, 110, 60), path(120 + 180j, 120 + 270j, 245 + 270j)]
WORDS = [("Read good book", 120 + 150j), ("SEE it", 300 + 270j), ("no", 180 + 255j), ("N", 300 + 130j)]


@pytest.mark.parametrize(("turn", "zoom", "pen"), [(0, 1, 2), (0.6, 1.5, 1.2), (np.pi / 2, 1.2, 3), (3.5, 2.5, 2)])
def test_text_is_set_aside_at_any_turn_and_size(turn, zoom, pen):
    options = {"turn": turn, "zoom": zoom, "pen": pen}
    _, figures, markup = sorted_out(ink(LABELLED, WORDS, **options))
    assert np.array_equal(figures > 0, ink(LABELLED, **options) > 0.5)
    assert len(markup.lines()) == len(WORDS)


def test_a_letter_that_touches_a_stroke_goes_with_its_word():
    words = [("Read good book", 120 + 150j), ("Send", 142 + 225j)]
    page, drawing = ink(LABELLED, words, size=20), ink(LABELLED) > 0.5
    labels = Marks(page > 0.5).labels
    assert (labels[~drawing] == labels[225, 120]).sum() > 30
    kept = sorted_out(page)[1] > 0
    assert kept[drawing].all() and kept[200:250][~drawing[200:250]].sum() < 8


STAR = 12 * np.exp(0.8j * np.pi * np.arange(6))
FRAME = box(MIDDLE, 380, 300)
NO_TEXT = {
    "circles": [FRAME, *(ring(90 + 24 * n + 200j, 9) for n in range(8))],
    "boxes": [FRAME, *(box(90 + 24 * n + 200j, 18, 18) for n in range(8))],
    "stars": [FRAME, *(path(*(STAR + 90 + 30 * n + 200j)) for n in range(8))],
    "face": [ring(MIDDLE, 120), ring(170 + 170j, 10), ring(250 + 170j, 10), ring(MIDDLE, 60)[30:160]],
    "window": [FRAME, box(120 + 150j, 30, 30), path(105 + 150j, 135 + 150j), path(120 + 135j, 120 + 165j)],
    "double bond": [path(*(MIDDLE + 40 * np.exp(1j * np.pi / 3 * np.arange(7)))), path(194 + 183j, 226 + 183j), FRAME],
    "hatching": [FRAME, *(path(90 + 9 * n + 200j, 90 + 9 * n + 216j) for n in range(9))],
    "dotted paper": [
        FRAME,
        *(path(90 + 12 * x + 12j * y, 91 + 12 * x + 12j * y) for x in range(9) for y in range(9, 18)),
    ],
    "open corners": [path(*(MIDDLE + 1j**n * np.array([-20 - 26j, 20 - 26j]))) for n in range(4)],
}


@pytest.mark.parametrize("name", NO_TEXT)
def test_small_shapes_are_neither_text_nor_dashes(name):
    markup = sorted_out(ink(NO_TEXT[name]))[2]
    assert not markup.text.any() and not markup.gaps.any()


def test_shapes_and_plates_stay_beside_text():
    plates = [path(60 + 350j, 140 + 350j), path(140 + 340j, 140 + 360j), path(147 + 340j, 147 + 360j)]
    shapes = [*LABELLED, *plates, path(147 + 350j, 230 + 350j), ring(330 + 60j, 13), box(60 + 60j, 26, 26)]
    assert np.array_equal(sorted_out(ink(shapes, [*WORDS, ("C2", 143 + 328j)]))[1] > 0, ink(shapes) > 0.5)


def test_a_picture_of_nothing_but_words_has_no_text():
    words = [("Read good book", 120 + 150j), ("and then sleep", 120 + 175j)]
    assert not sorted_out(ink([], words))[2].text.any()


def test_only_a_concept_that_is_about_text_looks_within_it():
    scene = zeroc.scene(picture(LABELLED[:2], [("good", 120 + 150j), ("SEE", 300 + 270j)], zoom=2, size=18), sketch())
    letter = zeroc.load_concept("LetterE")
    assert len(zeroc.detect(scene, letter).instances) == 2 and not zeroc.detect(scene, "Circle").present
    assert not zeroc.detect(scene, zeroc.Concept.from_dict(letter.to_dict() | {"about": None})).present
    labelled = {"parts": {"label": "text", "box": "Rect"}, "relations": [["label", "inside", "box"]]}
    assert len(zeroc.detect(scene, zeroc.Concept.from_dict(labelled)).instances) == 2
    assert zeroc.ask(scene, "How many texts are there?").answer == "2"
    assert zeroc.ask(scene, "How many LetterEs are there?").answer == "2"


@pytest.mark.parametrize("suffix", ["yaml", "json", "graphml"])
def test_a_file_keeps_what_it_is_about(suffix, tmp_path):
    zeroc.save_concept(zeroc.load_concept("LetterO"), tmp_path / f"O.{suffix}")
    assert zeroc.load_concept(tmp_path / f"O.{suffix}").about == "text"


def test_a_file_cannot_be_about_an_unknown_word():
    with pytest.raises(ConceptError, match='did you mean "text"'):
        zeroc.detect([[1, 1, 1]], zeroc.Concept.from_dict({"about": "txet", "parts": {"a": "Line"}}), model="exact")


@pytest.mark.parametrize(("on", "off", "turn", "pen"), [(9, 7, 0, 2), (16, 8, 0.5, 1.5), (1, 8, 1, 3), (7, 9, 2, 3)])
def test_dashes_and_dots_are_one_stroke(on, off, turn, pen):
    for solid in (box(MIDDLE, 200, 130), ring(MIDDLE, 90), path(100 + 100j, 300 + 200j), ring(MIDDLE, 120)[:300]):
        drawing, _, markup = sorted_out(ink(dashes(solid, on + 1, off), pen=pen, turn=turn))
        joined, whole = Marks(drawing > 0.5), Marks(ink([solid], pen=pen, turn=turn) > 0.5)
        assert joined.count == 1 and not markup.text.any()
        assert joined.enclosed == pytest.approx(whole.enclosed, rel=0.04, abs=4)


def test_dashed_holds_of_just_the_dashed_figures():
    paths = [*dashes(box(120 + 110j, 160, 110)), *dashes(ring(310 + 110j, 60)), box(120 + 300j, 160, 110)]
    scene = zeroc.scene(picture([*paths, ring(310 + 300j, 60)]), sketch())
    for kind in ("Rect", "Circle", "Box"):
        for word, row in (("dashed", 110), ("not dashed", 300)):
            (found,) = zeroc.detect(scene, zeroc.Concept.from_dict({"parts": {"a": [kind, word]}})).instances
            assert (found.box[0] + found.box[2]) / 2 == pytest.approx(row, abs=5)


A, B, C, D = 120 + 130j, 300 + 130j, 120 + 290j, 300 + 290j
NODES = [box(A), ring(B, 30), path(C - 45, C - 28j, C + 45, C + 28j, C - 45), box(D)]


@pytest.mark.parametrize("style", ["open", "hollow", "filled"])
@pytest.mark.parametrize(("turn", "zoom", "pen"), [(0, 1, 1.5), (0.7, 0.8, 2.5), (4, 2, 2)])
def test_links_are_followed_through_bends_and_crossings(style, turn, zoom, pen):
    barbs, shaft = head(path(A + 22j, C - 28j), style)
    arrows = [
        *arrow(A + 35, B - 30, style=style),
        *arrow(A + 25 + 22j, D - 25 - 22j, style=style),
        *arrow(B - 21 + 21j, C + 22 - 14j, style=style),
        *arrow(D + 22j, D + 60j, C + 60j, C + 28j, style=style),
        *barbs,
        *dashes(shaft, 6, 7),
    ]
    image = picture([*NODES, *arrows], [("Start", A), ("Stop", D)], pen, turn, zoom)
    assert links(image, moved(np.array([A, B, C, D]), turn, zoom)) == [(0, 1), (0, 2), (0, 3), (1, 2), (3, 2)]


DIAGRAMS = {
    "two heads": ([*arrow(A + 35, B - 30), *head(path(B - 30, A + 35))[0]], [(0, 1), (1, 0)]),
    "no head": ([path(A + 35, B - 30)], []),
    "gaps": (arrow(A + 44, B - 40), [(0, 1)]),
    "into nothing": (arrow(A + 22j, A + 70j), []),
    "a fork": ([*arrow(A + 35, B - 30), *arrow(A + 80, D - 100, D - 35)], [(0, 1), (0, 3)]),
    "a merge": ([*arrow(A + 35, B - 30), path(D - 35, D - 100, A + 80)], [(0, 1), (3, 1)]),
    "side by side": ([*arrow(B + 30j - 8, D - 22j - 18), *arrow(D - 22j + 18, B + 28j + 12)], [(1, 3), (3, 1)]),
    "heads that touch": (
        [*arrow(A + 25 + 22j, D - 22j - 8, style="filled"), *arrow(B + 30j, D - 22j - 3, style="filled")],
        [(0, 3), (1, 3)],
    ),
}


@pytest.mark.parametrize("name", DIAGRAMS)
def test_each_arrow_is_one_link(name):
    arrows, expected = DIAGRAMS[name]
    assert links(picture([*NODES, *arrows]), [A, B, C, D]) == expected


def test_an_arrow_of_three_lines_is_still_an_arrow_and_has_a_head():
    strokes, shaft = head(path(80 + 200j, 300 + 220j), size=60)
    scene = zeroc.scene(picture([shaft, *strokes], pen=3), sketch())
    assert zeroc.detect(scene, "Arrow").present
    (found,) = zeroc.detect(scene, "arrowhead").instances
    assert found.box[3] == pytest.approx(302, abs=4)


def test_plain_shapes_have_no_head():
    paths = [*NODES, path(A + 35, B - 30), path(A + 22j, C - 28j), path(C + 45, D - 35), path(B + 30j, D - 22j)]
    assert not zeroc.detect(unproposed(picture(paths)), "arrowhead").present


@pytest.mark.parametrize("index", range(3))
def test_a_generated_page_gives_its_graph(index):
    example = Pages(by_hand=0, photographed=0).example(2, index)
    middles = [
        complex(left + right, top + bottom) / 2
        for top, left, bottom, right in (n["box"] for n in example.notes["nodes"])
    ]
    assert links(example.image, middles) == sorted(map(tuple, example.notes["links"]))
