"""Acquiring chains, rings and measures, and drawing concepts that have them."""

from pathlib import Path

import numpy as np
import pytest

import zeroc
from zeroc.acquisition import conditions, measures
from zeroc.data.grids.figures import Figures
from zeroc.data.layout.plane_draft import PlaneDraft
from zeroc.data.layout.solver import lay_out
from zeroc.data.solids.figures import SolidFigures
from zeroc.data.strokes.doodles import Doodles
from zeroc.experiments.regularities import sized_objects
from zeroc.experiments.series import on_paper
from zeroc.io.recipes import read_data_recipe

EXACT = {"model": "exact", "background": 0}
LIBRARY = (str(Path(__file__).parent.parent / "experiments/concepts"),)


def walk(turns):
    """Go right, down, left or up, three cells for each letter."""
    steps = np.repeat([1j ** "rdlu".index(each) for each in turns], 3)
    points = np.append(0, steps.cumsum())
    rows, columns = ((own - own.min() + 1).round().astype(int) for own in (points.imag, points.real))
    grid = np.zeros((rows.max() + 2, columns.max() + 2), int)
    grid[rows, columns] = 2
    return grid


def stairs(lines):
    return walk(("rd" * lines)[:lines])


def inked(corners, turn=0.0):
    return zeroc.scene(on_paper([np.array(corners) * np.exp(1j * turn)], 3)[0], "sketch")


def star(inner, points=5):
    return [120 * (inner if n % 2 else 1) * np.exp(1j * np.pi * n / points) for n in range(2 * points + 1)]


def present(found, images, **options):
    return [zeroc.detect(image, found, **options).present for image in images]


def written(folder, text):
    (folder / "Mine.yaml").write_text(text)
    return str(folder / "Mine.yaml")


@pytest.mark.parametrize("shown", [(4, 5, 7), (7, 4, 5), (4, 4, 4, 7)])
def test_stairs_of_different_lengths_give_a_chain(shown):
    found = zeroc.acquire(list(map(stairs, shown)), **EXACT)
    chain = {"is": "Line", "count": "4+", "chain": "perp_edge", "turns": "alternate"}
    assert found.concept.to_dict()["parts"] == {"lines": chain} and not found.warnings
    others = [stairs(6), stairs(15).T, stairs(3), walk("rdrur"), walk("rdlu")]
    assert present(found, others, **EXACT) == [True, True, False, False, False]


def test_a_chain_is_tied_to_the_rest_of_its_figure_by_an_end():
    def kite(tail):
        return walk("rdlurr" + ("ur" * tail)[:tail])

    found = zeroc.acquire([kite(4), kite(5), kite(7)], **EXACT)
    assert found.concept.dotted & {"lines.first", "lines.last"} and len(found.concept.parts) == 5
    assert present(found, [kite(9), stairs(9), kite(2)], **EXACT) == [True, False, False]


def test_one_number_of_parts_is_written_as_a_chain_only_if_it_is_large():
    assert zeroc.acquire([stairs(5)] * 2, **EXACT).concept.format == 1
    found = zeroc.acquire(stairs(12), **EXACT)
    assert len(found.concept.parts) == 1
    assert present(found, [stairs(12)[::-1], stairs(13), walk("rdru" * 3)], **EXACT) == [True, False, False]


def test_drawings_give_a_chain_or_a_ring_unless_a_misreading_explains_their_numbers():
    zigzags = [inked([40 * n + 80j * (n % 2) for n in range(lines + 1)], lines) for lines in (4, 5, 7, 9)]
    polygons = {n: inked(100 * np.exp(2j * np.pi * np.arange(n + 1) / n), n) for n in (3, 4, 5, 6)}
    chain = zeroc.acquire(zigzags[:3])
    ring = zeroc.acquire([polygons[n] for n in (3, 4, 6)])
    assert present(chain, [zigzags[3], polygons[5]]) == [True, False] == present(ring, [polygons[5], zigzags[3]])
    assert not zeroc.acquire([polygons[n] for n in (3, 3, 3, 3, 4)]).concept.series


def test_a_star_is_known_by_its_angles_and_a_polygon_is_not(monkeypatch):
    shown, others = inked(star(0.4)), [inked(star(0.45), 0.7), inked(star(0.65))]
    found = zeroc.acquire(shown)
    assert len(found.concept.where) == 10 and present(found, [shown, *others]) == [True, True, False]
    assert not zeroc.acquire(inked(star(1, 3))).concept.where
    monkeypatch.setattr(measures, "_saving", lambda *_: 0)
    assert present(zeroc.acquire(shown), others) == [True, True]


def test_strokes_from_one_point_are_no_outline():
    forks = [on_paper([np.array([0, 120 * np.exp(1j * (turn + n / 2))]) for n in range(3)], 3)[0] for turn in range(3)]
    found = zeroc.acquire(forks, model="diagram")
    assert len(found.concept.parts) == 3 and not found.concept.where


def test_a_counter_example_may_call_for_a_measure():
    found = zeroc.acquire([walk("rrrd"), walk("rrrrd")], negatives=[walk("rrrdd"), walk("rrrrddd")], **EXACT)
    assert len(found.concept.where) == 1 and not found.warnings
    assert present(found, [walk("dddddr"), walk("ddr")], **EXACT) == [True, False]


@pytest.mark.parametrize("cells", [3, 6, 9])
def test_marked_objects_of_one_size_give_its_area(cells, monkeypatch):
    rng = np.random.default_rng(cells)
    grids, marks = zip(*(sized_objects(rng, cells) for _ in range(3)), strict=True)
    shown = {"marks": [[own.tolist() for own in each] for each in marks], **EXACT}
    rule = zeroc.acquire(list(grids), **shown).concept.to_dict()
    assert rule["parts"] == {"target": "object"} and rule["where"] == [f"area(target) == {cells}"]
    if cells == 6:
        monkeypatch.setattr(conditions, "_BOUNDS", {})
        assert "where" not in zeroc.acquire(list(grids), **shown).concept.to_dict()


def test_a_threshold_lies_in_the_middle_of_the_gap():
    rows = [[[2] * size + [0] * (12 - size)] for size in (1, 2, 3, 9, 10, 12)]
    grid = np.vstack([np.pad(row, 1) for row in rows])
    marks = [[np.argwhere(grid > 0)[start:stop].tolist() for start, stop in ((6, 15), (15, 25), (25, 37))]]
    assert zeroc.acquire(grid, marks=marks, **EXACT).concept.to_dict()["where"] == ["area(target) > 6"]


@pytest.mark.parametrize(
    "text",
    [
        "parts: {s: {is: Line, count: 7+, chain: perp_edge, turns: alternate}}",
        "parts: {s: {is: Line, count: 5+, chain: perp_edge, turns: same}}",
        "parts: {s: {is: Line, count: 6+, ring: meets}}",
        "parts: {s: {is: Line, count: 2, chain: collinear}, t: Line}\nrelations: [[t, ends_on, s.first]]",
        "parts: {r: Rect, t: Line, u: Line}\nrelations: [[t, ends_on, r], [u, spans, r], [t, not inside, r]]",
        "parts: {r: Rect}\nwhere:\n- area(r) == 18\n- width(r) > height(r)",
        "parts: {a: Line, b: Line}\nrelations: [[a, faces, b]]\n"
        "where:\n- distance(a, b) == 5\n- length(a) == 2 * length(b)",
        "parts: {r: Line, t: {is: Line, count: 1+}}\nrelations: [[t, ends_on, r]]\nwhere:\n- count(t) > 4",
    ],
    ids=["stairs", "spiral", "ring", "end", "composite", "area", "ratio", "count"],
)
def test_what_is_drawn_on_a_grid_is_an_instance(tmp_path, text):
    concept = written(tmp_path, text)
    for number in range(2):
        example = Figures(concepts=(concept,), side=(26, 26)).example(0, number)
        assert any(
            np.array_equal(each.mask, example.mask) for each in zeroc.detect(example.image, concept, **EXACT).instances
        )


@pytest.mark.parametrize("concept", ["Comet", "Sign", "OutlinedStar"])
def test_what_a_steady_pen_draws_is_an_instance(concept):
    pen = Doodles(concepts=(concept,), library=LIBRARY, untidy=(0, 0), turn=0, side=(240, 240))
    assert zeroc.detect(pen.example(0, 0).image, concept, library=LIBRARY, model="sketch").present


def test_a_layout_meets_its_equalities(tmp_path):
    lines = "where:\n- angle(a, b) == 20\n- length(a) == 3 * length(b)"
    concept = written(tmp_path, "parts: {a: Line, b: Line}\nrelations: [[a, meets, b]]\n" + lines)
    a, b = (each.path[[0, -1]] for each in lay_out(PlaneDraft, concept, (), np.random.default_rng(0))[1])
    one, other = np.unravel_index(np.abs(a[:, None] - b).argmin(), (2, 2))
    ratio = (a[1 - one] - a[one]) / (b[1 - other] - b[other])
    assert abs(ratio) == pytest.approx(3, rel=0.02) and abs(np.angle(ratio, True)) == pytest.approx(20, abs=1)


def test_a_size_in_pixels_is_drawn_by_a_pen_and_refused_by_a_camera(tmp_path):
    concept = written(tmp_path, "parts: {a: Line}\nwhere:\n- 200 < length(a) < 230")
    example = Doodles(concepts=(concept,), untidy=(0, 0), turn=0).example(0, 0)
    assert 200 < np.ptp(np.argwhere(example.mask), axis=0).max() < 235
    with pytest.raises(zeroc.UsageError, match="size in pixels"):
        SolidFigures(concepts=(concept,)).example(0, 0)


def test_a_scene_graph_does_not_pass_over_a_where_line(tmp_path):
    concept = written(tmp_path, "parts: {a: [object, cube]}\nwhere:\n- width(a) > 500")
    with pytest.raises(zeroc.UsageError, match="no measures"):
        read_data_recipe("clevr").showing([concept], ()).example(0, 0)


def test_numbers_that_cannot_be_are_refused(tmp_path):
    concept = written(tmp_path, "parts: {s: {is: Line, count: 7, ring: meets, turns: alternate}}")
    with pytest.raises(zeroc.UsageError, match="no number of members"):
        Doodles(concepts=(concept,)).example(0, 0)
