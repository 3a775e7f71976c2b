"""Whole, on a page: what attached ink does to an instance in a drawing."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import zeroc

SIX = [f"side{number}" for number in range(6)]
HEXAGON = {
    "name": "Hexagon",
    "parts": dict.fromkeys(SIX, "Line"),
    "relations": [[one, "obtuse", other] for one, other in zip(SIX, SIX[1:] + SIX[:1], strict=True)],
}
RING = {"format": 3, "name": "Ring", "parts": {"sides": {"is": "Line", "count": 6, "ring": "obtuse"}}}


def drawn(*paths, turn=0, pen=3):
    """Draw paths of complex points, at a turn in degrees, with a margin."""
    turned = [np.array(path, complex) * np.exp(1j * np.radians(turn)) for path in paths]
    every = np.concatenate(turned)
    corner = complex(every.real.min(), every.imag.min()) - 20 - 20j
    page = Image.new("RGB", (int(np.ptp(every.real)) + 40, int(np.ptp(every.imag)) + 40), "white")
    for path in turned:
        ImageDraw.Draw(page).line([(each.real, each.imag) for each in path - corner], "black", pen, joint="curve")
    return np.array(page)


def box(corner, size):
    return [corner, corner + size.real, corner + size, corner + 1j * size.imag, corner]


def hexagon(centre, side=60):
    return list(centre + side * np.exp(1j * np.pi / 3 * (np.arange(7) + 0.5)))


def table(rows, columns, cell=110 + 70j):
    across = [[1j * row * cell.imag, 1j * row * cell.imag + columns * cell.real] for row in range(rows + 1)]
    down = [[column * cell.real, column * cell.real + 1j * rows * cell.imag] for column in range(columns + 1)]
    return across + down


def scene_of(*paths, **options):
    return zeroc.scene(drawn(*paths, **options), "sketch", device="cpu")


def count(concept, scene, **options):
    return len(zeroc.detect(scene, concept, **options).instances)


LINKED = box(0, 120 + 80j), box(220, 120 + 80j), [120 + 40j, 220 + 40j]
E = [[70, 0, 110j, 70 + 110j], [55j, 55 + 55j]]
FIGURES = {
    "E": E,
    "H": [[0, 110j], [70, 70 + 110j], [55j, 70 + 55j]],
    "plus": [[50, 50 + 100j], [50j, 100 + 50j]],
    "cross": [[35, 35 + 140j], [40j, 70 + 40j]],
    "squat T": [[0, 140], [70, 70 + 45j]],
    "box": [box(0, 150 + 75j)],
}


@pytest.mark.parametrize("turn", [0, 25])
def test_boxes_that_a_line_joins_are_each_found_without_it(turn):
    scene = scene_of(*LINKED, turn=turn)
    found = zeroc.detect(scene, "Rect").instances
    assert len(found) == 2
    assert not (found[0].mask & found[1].mask).any()
    assert all(each.uncovered == 0 and "uncovered" not in each.terms for each in found)
    assert zeroc.ask(scene, "How many rectangles are there?").answer == "2"


@pytest.mark.parametrize(("rows", "columns"), [(1, 2), (2, 2), (3, 3)])
def test_a_table_has_its_cells_and_no_union_of_them(rows, columns):
    scene = scene_of(*table(rows, columns))
    found = zeroc.detect(scene, "Rect").instances
    assert len(found) == rows * columns
    assert all(each.box[3] - each.box[1] < 130 and each.box[2] - each.box[0] < 90 for each in found)
    assert count("Rect", scene, match="part") >= rows * columns


@pytest.mark.parametrize("concept", [HEXAGON, RING], ids=["parts", "ring"])
def test_fused_rings_are_found_with_strokes_that_leave_them_and_lie_in_them(concept):
    first, second = hexagon(0), hexagon(60 * 3**0.5)
    inner = [0.78 * first[2], 0.78 * first[3]]
    assert count(concept, scene_of(first, second, inner, [first[1], 2 * first[1]])) == 2


@pytest.mark.parametrize("name", FIGURES)
def test_a_lone_figure_holds_no_open_piece_of_itself(name):
    scene = scene_of(*FIGURES[name], turn=10)
    pieces = {"Fshape", "Lshape", "Tshape", "Cshape", "Line"} - ({"Tshape"} if name == "squat T" else set())
    assert [each for each in sorted(pieces) if count(each, scene)] == []


def test_an_e_on_a_wire_is_an_e_and_still_no_f():
    scene = scene_of(*E, [110j, -60 + 170j, -260 + 170j], box(-360 + 130j, 100 + 80j))
    assert (count("Eshape", scene), count("Fshape", scene)) == (1, 0)


def test_a_house_holds_its_roof_and_is_classified_as_a_house():
    scene = scene_of(box(60j, 120 + 100j), [60j, 60, 120 + 60j])
    assert count("Triangle", scene) == 1
    assert zeroc.classify(scene, among=["Triangle", "Quadrilateral", "House"]).label == "House"
