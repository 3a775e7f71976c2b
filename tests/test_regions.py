"""A drawing's regions and outlines, the words for them, and the library's Box, Diamond and Oval."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import zeroc
from zeroc.core.polygons import polygon_of, rim_of
from zeroc.data.strokes.pages import Pages
from zeroc.domains.strokes.computed.patches import Patch, PatchForm
from zeroc.experiments.pages import box_ious
from zeroc.io.scenes import SceneReader
from zeroc.propose.guesses import GuessProposer

KINDS = ("Box", "Diamond", "Oval")
REGION = {"parts": {"area": "region"}}
_CORNERS = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])


def stretched(points, aspect):
    return points.real * aspect + 1j * points.imag


def regular(count, aspect=1.0):
    return stretched(1j * np.exp(2j * np.pi * np.arange(count) / count), aspect)


def rounded(aspect, radius):
    centres = _CORNERS.real * (aspect - radius) + 1j * _CORNERS.imag * (1 - radius)
    return (centres[:, None] + radius * 1j ** (np.arange(4)[:, None] + np.linspace(0, 1, 9))).ravel()


def box(left, top, right, bottom):
    return np.array([complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)])


def closed(points):
    return np.append(points, points[:2])


def page(*paths, fills=(), pen=2, size=(400, 300), ink="black"):
    """Draw paths, and paint some polygons under them, at three times the size."""
    picture = Image.new("RGB", (3 * size[0], 3 * size[1]), "white")
    draw = ImageDraw.Draw(picture)
    for points, colour in fills:
        draw.polygon((3 * points).view(float).tolist(), colour)
    for points in paths:
        draw.line((3 * np.array(points, complex)).view(float).tolist(), ink, round(3 * pen), joint="curve")
    return np.asarray(picture.reduce(3))


def read(picture, model="sketch"):
    return SceneReader(model).scene(picture, wanted=())


def boxes(scene, concept):
    return [each.box for each in zeroc.detect(scene, concept).instances]


def kinds_in(scene):
    return [kind for kind in KINDS for _ in boxes(scene, kind)]


#: Each shape, the number of its corners, and its kind when it is upright.
SHAPES = {
    "square": (_CORNERS, 4, "Box"),
    "thin": (stretched(_CORNERS, 12) / 4, 4, "Box"),
    "rounded": (rounded(1.5, 0.66), 4, "Box"),
    "diamond": (regular(4) * 1.3, 4, "Diamond"),
    "flat diamond": (regular(4, 3), 4, "Diamond"),
    "tall diamond": (regular(4, 0.5) * 2, 4, "Diamond"),
    "circle": (regular(90), 0, "Oval"),
    "ellipse": (regular(90, 2.5), 0, "Oval"),
    "bar": (rounded(2.5, 1), 0, "Oval"),
    "triangle": (regular(3) * 1.4, 3, None),
    "pentagon": (regular(5) * 1.3, 5, None),
    "hexagon": (regular(6) * 1.3, 6, None),
    "octagon": (regular(8) * 1.3, 8, None),
    "star": (regular(10) * np.tile([2, 0.9], 5), 10, None),
    "parallelogram": (np.array([1 + 1j, -2 + 1j, -1 - 1j, 2 - 1j]), 4, None),
    "ell": (np.array([0, 3, 3 + 1j, 1 + 1j, 1 + 3j, 3j]) - 1.5 - 1.5j, 6, None),
}


@settings(max_examples=80)
@given(st.sampled_from(list(SHAPES)), st.floats(0, 360), st.floats(35, 120), st.booleans())
def test_corners_are_counted_alike_at_any_turn_size_and_hand(name, turn, size, mirrored):
    points = size * np.exp(1j * np.radians(turn)) * SHAPES[name][0]
    points = (points.conj() if mirrored else points) + 3.5 * size * (1 + 1j)
    picture = Image.new("1", (round(7 * size),) * 2)
    ImageDraw.Draw(picture).polygon(points.view(float).tolist(), 1)
    assert len(polygon_of(rim_of(np.array(picture))).corners) == SHAPES[name][1]


@pytest.mark.parametrize("name", SHAPES)
@settings(max_examples=3)
@given(turn=st.floats(-7, 7), size=st.floats(30, 60), pen=st.floats(1, 4), model=st.sampled_from(["sketch", "diagram"]))
def test_a_shape_is_of_its_one_kind_and_has_the_box_of_its_outline(name, turn, size, pen, model):
    points, _, kind = SHAPES[name]
    points = 200 + 150j + size * np.exp(1j * np.radians(turn)) * points
    scene = read(page(closed(points), pen=pen), model)
    assert kinds_in(scene) == ([kind] if kind else [])
    (found,) = boxes(scene, kind or REGION)
    true = points.imag.min(), points.real.min(), points.imag.max(), points.real.max()
    assert np.abs(np.subtract(found, true)).max() <= 3 + 2 * pen  # Thinning cuts a sharp tip short.


def test_a_box_may_be_in_perspective_or_long_and_turned():
    assert kinds_in(read(page(closed([90 + 80j, 310 + 95j, 325 + 215j, 75 + 235j])))) == ["Box"]
    assert kinds_in(read(page(closed(200 + 150j + box(-100, -30, 100, 30) * np.exp(0.5j))))) == ["Box"]


@pytest.mark.parametrize(("missing", "count"), [(0, 1), (6, 1), (25, 1), (90, 0), (180, 0)])
def test_a_region_closes_across_a_small_gap_only(missing, count):
    arc = 200 + 150j + 60 * np.exp(1j * np.radians(np.linspace(missing, 360, 80)))
    assert len(boxes(read(page(arc, pen=3)), REGION)) == count


def test_sides_that_miss_each_other_still_make_a_box():
    sides = [104 + 80j, 306 + 80j], [300 + 85j, 300 + 226j], [294 + 220j, 105 + 220j], [100 + 224j, 100 + 84j]
    assert kinds_in(read(page(*sides))) == ["Box"]


@pytest.mark.parametrize(("rows", "columns"), [(1, 2), (2, 2), (5, 7)])
def test_a_table_is_its_cells(rows, columns):
    level = ([20 + 1j * y, 380 + 1j * y] for y in np.linspace(20, 280, rows + 1))
    upright = ([x + 20j, x + 280j] for x in np.linspace(20, 380, columns + 1))
    scene = read(page(*level, *upright))
    assert len(boxes(scene, REGION)) == len(boxes(scene, "Box")) == rows * columns


@pytest.mark.parametrize(
    ("paths", "regions", "kinds"),
    [
        ([closed(200 + 150j + 90 * regular(4)), [110 + 150j, 290 + 150j], [200 + 60j, 200 + 240j]], 4, ["Diamond"]),
        ([closed(200 + 150j + 80 * regular(90)), [60 + 120j, 340 + 170j]], 2, ["Oval"]),
        ([closed(box(80, 70, 320, 230)), [80 + 70j, 320 + 230j], [320 + 70j, 80 + 230j]], 4, ["Box"]),
        ([closed(x + 150j + 80 * regular(90)) for x in (150, 250)], 3, ["Oval", "Oval"]),
        ([closed(200 + 150j + radius * regular(90)) for radius in (60, 54)], 2, ["Oval"]),
        ([closed(200 + 150j + radius * regular(90)) for radius in (100, 70)], 2, ["Oval", "Oval"]),
        ([closed(box(130, 130, 270, 270)), [130 + 130j, 200 + 40j, 270 + 130j]], 2, ["Box"]),
        (
            [
                closed(box(20, 50, 120, 250)),
                closed(box(280, 50, 380, 250)),
                *([120 + y, 280 + y] for y in (110j, 190j)),
            ],
            3,
            ["Box", "Box"],
        ),
    ],
    ids=["crossed", "struck", "envelope", "venn", "doubled", "target", "house", "between"],
)
def test_an_outline_is_what_was_drawn_and_a_region_is_a_face(paths, regions, kinds):
    scene = read(page(*paths))
    assert (len(boxes(scene, REGION)), kinds_in(scene)) == (regions, kinds)


@pytest.mark.parametrize("by_hand", [0, 1])
def test_a_page_has_just_its_shapes_whatever_is_written_in_them(by_hand):
    example = Pages(shapes=(6, 6), by_hand=by_hand, photographed=0, filled=0, dashed=0).example(3, 0)
    scene = read(example.image)
    for kind in KINDS:
        true = [node["box"] for node in example.notes["nodes"] if node["kind"] == kind]
        ious = box_ious(*(np.reshape(each, (-1, 4)).astype(float) for each in (boxes(scene, kind), true)))
        assert ious.shape == (len(true),) * 2 and (ious.max(0, initial=0) > 0.85).all()
    for instance in zeroc.detect(scene, "Box").instances:
        top, left, bottom, right = instance.box
        assert instance.mask[top + 12 : bottom - 12, left + 12 : right - 12].all()


@pytest.fixture(scope="module")
def painted():
    frame, disc, block = box(20, 40, 220, 260), 120 + 150j + 45 * regular(90), box(290, 110, 380, 190)
    fills = (disc, "red"), (block, (218, 232, 252))
    return zeroc.scene(page(closed(frame), closed(block), [220 + 150j, 290 + 150j], fills=fills), "sketch")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("how many regions are there?", 3),
        ("how many filled regions are there?", 2),
        ("how many boxes are there?", 2),
        ("how many ovals are there?", 1),
        ("what color is the filled box?", "blue"),
        ("what color is the region inside a box?", "red"),
        ("how many white regions are there?", 1),
        ("how many regions enclose a circle?", 1),
        ("how many regions are left of the blue region?", 2),
        ("is the red region above the blue region?", "no"),
        ("does a line touch the red region?", "no"),
        ("does the red region touch the white region?", "no"),
        ("how many lines touch the blue region and touch the white region?", 1),
    ],
)
def test_questions_relate_regions_to_anything(painted, question, answer):
    assert zeroc.ask(painted, question).answer == str(answer)


def test_a_region_has_measures(painted):
    def measure(name, colour):
        program = f"{name}(iota(Object, lambda x: region(x) and {colour}(x)))"
        return float(zeroc.ask(painted, program=program).answer)

    assert measure("area", "red") == pytest.approx(np.pi * 45**2, rel=0.08)
    assert measure("area", "white") == pytest.approx(200 * 220, rel=0.03)
    assert (measure("corners", "red"), measure("corners", "blue")) == (0, 4)
    assert (measure("width", "blue"), measure("height", "blue")) == pytest.approx((91, 81), abs=2)


def test_a_scene_lists_only_strokes_and_a_job_of_patches_runs_no_proposer(painted, monkeypatch):
    assert {part.kind for part in painted.parts} == {"Line", "Circle"}
    monkeypatch.setattr(GuessProposer, "propose", lambda *_: pytest.fail("the strokes were proposed"))
    assert len(zeroc.detect(painted.field.image, "Box", model="sketch").instances) == 2


COMET = {
    "format": 3,
    "parts": {
        "head": "Triangle",
        "tail": {"is": "Line", "count": "3+", "chain": "acute"},
        "star": ["region", "filled"],
    },
    "relations": [["tail.first", "ends_on", "head.base"], ["star", "inside", "head"]],
    "where": ["length(tail) > 2 * length(head.base)", "50 < angle(tail.first, head.base) < 70"],
}


@pytest.mark.parametrize(
    ("star", "is_filled", "count"), [(105 + 150j, True, 1), (105 + 150j, False, 0), (45 + 90j, True, 0)]
)
def test_a_file_mixes_strokes_and_regions(star, is_filled, count):
    """The last star is within the head's box, but not within the head."""
    head, tail = closed([20 + 150j, 150 + 70j, 150 + 230j]), [150 + 150j, 270 + 80j, 240 + 220j, 370 + 130j]
    disc = star + 16 * regular(40)
    picture = page(head, tail, closed(disc), fills=[(disc, "gold")] * is_filled)
    assert len(zeroc.detect(picture, COMET, model="sketch").instances) == count


def test_only_an_area_has_corners():
    concept = {"format": 3, "parts": {"a": "Line"}, "where": ["corners(a) == 4"]}
    found = zeroc.detect([[0, 0, 0, 0], [0, 1, 1, 1], [0, 0, 0, 0]], concept, model="exact")
    assert not found.present and "only one region or outline has them" in str(found.to_json())
    with pytest.raises(zeroc.ZeroCError, match=r"corners\(a\) has no slope"):
        zeroc.detect(page([50 + 50j, 300 + 200j]), concept, model="sketch", method="langevin")


def test_an_outline_explains_its_ink_when_concepts_compete():
    picture = page(closed(box(80, 70, 320, 230)))
    assert zeroc.classify(picture, ["Triangle", "Circle", "Oval", "Box"], model="sketch").label == "Box"


def test_a_patch_is_given_in_the_pixels_of_a_larger_picture():
    field = read(np.kron(page(closed(box(50, 60, 350, 240))), np.ones((6, 6, 1), np.uint8))).field
    assert field.owner.shape[1] < field.shape[1]
    patch = Patch.of(np.argwhere(np.eye(30)) + 100)
    wider, (candidate,) = field.with_patches([("region", patch)])
    coarse = np.zeros(field.owner.shape, bool)
    coarse[patch.place] = patch.mask
    fine = np.array(Image.fromarray(coarse).resize(field.shape[::-1], Image.Resampling.NEAREST))
    assert np.array_equal(wider.mask(candidate.cells), fine) and PatchForm(field, patch).area == fine.sum()


@pytest.mark.parametrize("picture", [page(), page([50 + 50j, 300 + 200j]), page([50 + 50j, 56 + 50j], pen=6)])
def test_a_drawing_may_have_no_region(picture):
    scene = read(picture)
    assert kinds_in(scene) == boxes(scene, REGION) == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_without_outlines_says_so(kind):
    with pytest.raises(zeroc.ZeroCError, match=r'the model exact never learned "outline"; these did: diagram, sketch$'):
        zeroc.detect([[0, 1], [0, 1]], kind, model="exact")
