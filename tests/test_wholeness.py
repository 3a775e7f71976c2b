"""Whole, on a page: what attached ink does to an instance in a drawing."""

from dataclasses import replace

import numpy as np
import pytest
from drawings import plan_of
from PIL import Image, ImageDraw

import zeroc
from zeroc.match.matcher import Matcher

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


def rooms(rng, corner, size, depth):
    """Divide a box at random. Return the walls, and the corner and size of each room: the oracle."""
    way = 1 if size.real > size.imag else 1j
    length = (size / way).real
    if not depth or length < 180:
        return [], [(corner, size)]
    cut = way * 90 * rng.integers(1, length // 90)
    across = size - way * length
    (walls, first), (more, second) = (
        rooms(rng, *each, depth - 1) for each in ((corner, cut + across), (corner + cut, size - cut))
    )
    return [[corner + cut, corner + cut + across], *walls, *more], first + second


@pytest.mark.parametrize("seed", range(4))
def test_the_rectangles_of_a_floor_plan_are_its_rooms(seed):
    rng = np.random.default_rng(seed)
    walls, expected = rooms(rng, 0, 450 + 270j, 3)
    leaving = [[45 + 270j, 45 + 330j], [450 + 135j, 520 + 135j]]
    found = zeroc.detect(scene_of(box(0, 450 + 270j), *walls, *leaving), "Rect").instances
    boxes = sorted(tuple(np.round((np.array(each.box) - 20) / 90).tolist()) for each in found)
    ends = ((corner / 90, (corner + size) / 90) for corner, size in expected)
    assert boxes == sorted((one.imag, one.real, other.imag, other.real) for one, other in ends)


def test_a_page_takes_steps_in_proportion_to_its_size():
    def steps(columns):
        scene = scene_of(*table(2, columns)).having()
        matcher = Matcher(scene, plan_of("Rect", "sketch"), True, 200_000)
        assert len(matcher.instances()) == 2 * columns
        return 200_000 - matcher.steps

    assert steps(8) < 3 * steps(4)


def test_a_side_that_is_drawn_twice_makes_no_second_ring():
    ring = hexagon(0)
    assert count(HEXAGON, scene_of(ring, [0.85 * ring[2], 0.85 * ring[3]], [ring[0], 2 * ring[0]])) == 1


def test_four_lines_from_one_point_are_no_quadrilateral():
    assert not count("Quadrilateral", scene_of(*([0, 80 * np.exp(1j * turn)] for turn in (0, 1.2, 2.3, 4.4))))


def test_three_rays_are_no_triangle_though_one_is_tied_to_other_ink():
    scene = scene_of([0, -70 - 70j], [0, 70 - 70j], [0, 100j], [-200 + 100j, 200 + 100j], box(200 + 60j, 80 + 80j))
    rays = {"parts": dict.fromkeys("abc", "Line"), "relations": [[a, "meets", b] for a, b in ("ab", "bc", "ca")]}
    assert count(rays, scene, match="part") == 1 and count("Triangle", scene, match="part") == 0


def test_no_two_parts_are_readings_of_the_same_ink():
    scene = scene_of([0, 200]).having()
    line = scene.candidates[scene.listed[0]]
    twice = zeroc.Scene(scene.model, scene.field, [line, replace(line, primitive="Arc")])
    assert not count({"parts": {"a": "Line", "b": "Arc"}}, twice, match="part")


ZIGS = [-30, -25 - 15j, -15 + 15j, -5 - 15j, 5 + 15j, 15 - 15j, 25 + 15j, 30]
#: The strokes of each body, and how far from its middle the leads start.
SYMBOLS = {
    "plates": ([[-7 - 18j, -7 + 18j], [7 - 18j, 7 + 18j]], 7),
    "cell": ([[-7 - 30j, -7 + 30j], [7 - 12j, 7 + 12j]], 7),
    "zigzag": ([ZIGS], 30),
    "lamp": ([list(30 * np.exp(2j * np.pi * np.linspace(0, 1, 50))), [-21 - 21j, 21 + 21j], [-21 + 21j, 21 - 21j]], 30),
}


def wired(name, start, stop, at=0.5):
    """Return a wire with a symbol along it."""
    body, reach = SYMBOLS[name]
    way, middle = (stop - start) / abs(stop - start), start + at * (stop - start)
    strokes = [[middle + way * point for point in stroke] for stroke in body]
    return [*strokes, [start, middle - way * reach], [middle + way * reach, stop]]


@pytest.fixture(scope="module")
def circuit():
    """Two meshes. One symbol is far from the middle of its wire, and one wire runs on through a junction."""
    places = {"plates": (0, 440, 0.25), "zigzag": (440, 440 + 240j, 0.5), "lamp": (240j, 220 + 240j, 0.5)}
    places["cell"] = (0, 240j, 0.5)
    wires = [stroke for name, place in places.items() for stroke in wired(name, *place)]
    return scene_of(*wires, [220 + 240j, 440 + 240j], [330, 330 + 240j], turn=30), places


@pytest.mark.parametrize("name", SYMBOLS)
def test_a_symbol_from_one_picture_is_found_in_a_turned_circuit_without_its_wires(circuit, name):
    scene, places = circuit
    concept = zeroc.acquire(scene_of(*wired(name, 0, 200), pen=4)).concept
    (found,) = zeroc.detect(scene, concept).instances
    start, stop, at = places[name]
    middle = (start + at * (stop - start)) * np.exp(1j * np.radians(30)) + 140 + 20j
    top, left, bottom, right = found.box
    assert abs(complex(left + right, top + bottom) / 2 - middle) < 12
    assert np.hypot(bottom - top, right - left) < 260
    assert zeroc.detect(scene_of(*wired(name, 0, 300j)), concept).present


def test_the_halves_of_a_symbol_must_lie_as_near_as_they_did():
    concept = zeroc.acquire(scene_of(*wired("plates", 0, 200))).concept
    halves = [[-100, -30], [-30 - 18j, -30 + 18j], [30 - 18j, 30 + 18j], [30, 100]]
    assert not zeroc.detect(scene_of(*halves), concept).present
