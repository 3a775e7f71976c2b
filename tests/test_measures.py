"""Measures on drawings, with the computed words for ink; and ``where`` lines as terms with a slope."""

from functools import cache

import numpy as np
import pytest
import torch
from drawings import beside, grid, poses, scene_of
from PIL import Image, ImageDraw
from stand_in import pretend_gpu
from test_where import ELL, concept, ell

import zeroc
from zeroc.experiments.bounds import Bounds
from zeroc.experiments.trial import Setup

CORNER = {"parts": {"a": "Line", "b": "Line"}, "relations": [["a", "meets", "b"]]}


def page(*strokes, zoom=1, paper="white", width=3):
    """Draw paths of complex points, each with its colour."""
    picture = Image.new("RGB", (round(3 * 420 * zoom), round(3 * 300 * zoom)), paper)
    for colour, points in strokes:
        path = [(3 * zoom * each.real, 3 * zoom * each.imag) for each in np.array(points, complex)]
        ImageDraw.Draw(picture).line(path, colour, 3 * width, joint="curve")
    return np.asarray(picture.reduce(3))


def ray(length, degrees):
    return length * np.exp(-1j * np.radians(degrees))


@cache
def corner(degrees, zoom=1, model="sketch"):
    apex = 180 + 220j
    return scene_of(page(("black", [apex + 200, apex, apex + ray(125, degrees)]), zoom=zoom), model)


def sides(scene, base, *measures):
    (instance,) = zeroc.detect(scene, concept(base, *(f"{each} >= 0" for each in measures))).instances
    return [own[0] for own in instance.sides.values()]


@pytest.mark.parametrize(("degrees", "zoom"), [(25, 1), (60, 1), (135, 1), (60, 5.5)])
def test_a_drawing_is_measured_in_the_pixels_of_the_picture_as_given(degrees, zoom):
    angle, length = sides(corner(degrees, zoom), CORNER, "angle(a, b)", "length(a) + length(b)")
    assert angle == pytest.approx(degrees, abs=1.5) and length == pytest.approx(325 * zoom, rel=0.015)


@pytest.mark.parametrize(("along", "joint", "degrees"), [(-15, "meets", 120), (15, "meets", 120), (60, "ends_on", 60)])
def test_only_ends_that_meet_make_a_corner(along, joint, degrees):
    foot = 60 + along + 250j
    scene = scene_of(page(("black", [60 + 250j, 360 + 250j]), ("black", [foot, foot + ray(200, 120)])), "sketch")
    joined = CORNER | {"relations": [["a", joint, "b"]]}
    assert sides(scene, joined, "angle(a, b)") == pytest.approx([degrees], abs=1.5)


def test_equality_allows_the_tolerance_of_the_model():
    def holding(model):
        scene = corner(60, 1, model)
        return [n for n in (45, 54, 59, 66, 75) if zeroc.detect(scene, concept(CORNER, f"angle(a, b) == {n}")).present]

    assert holding("sketch") == [54, 59, 66] and holding("diagram") == [59]
    reason = zeroc.detect(corner(60), concept(CORNER, "length(a) > 2 * length(b)")).reason
    assert reason.endswith("a is 1.6 times b, not over 2")


def test_the_area_of_an_outline_is_what_it_encloses():
    ring = 90 + 150j + 60 * np.exp(1j * np.linspace(0.1, 2 * np.pi, 60))
    scene = scene_of(page(("black", ring), ("black", [230 + 250j, 400 + 250j, 300 + 110j, 230 + 250j])), "sketch")
    both = {"parts": {"ring": "Circle", "roof": "Triangle"}}
    measured = sides(scene, both, "area(ring)", "area(roof)", "length(ring)", "width(roof)", "height(ring)")
    assert measured == pytest.approx([np.pi * 61.5**2, 170 * 70 + 750, 2 * np.pi * 60, 173, 123], rel=0.05)


@pytest.mark.parametrize("figure", ["corner", "apart", "triangle"])
def test_the_trial_tells_a_bound_that_is_met_from_one_that_is_missed(figure):
    setup = Setup(0, "cpu", [], None, {})
    assert set(Bounds(task="bounds", label="", figure=figure).measure(setup, 1).values()) == {1}
    assert Bounds(task="bounds", label="", figure=figure, share=1e-6).measure(setup, 1)["ratio"] == 0


@pytest.mark.parametrize(
    ("paper", "ink", "width"), [("white", "black", 3), ("#fff4d8", "black", 1), ("black", "white", 3)]
)
def test_ink_has_its_colour_though_strokes_of_other_colours_join_it(paper, ink, width):
    corners = [40 + 250j, 200 + 250j, 120 + 100j, 40 + 250j]
    triangle = [(colour, corners[n : n + 2]) for n, colour in enumerate(("red", "#2060ff", "#00c000"))]
    scene = scene_of(page(*triangle, (ink, [260 + 60j, 260 + 200j, 380 + 200j]), paper=paper, width=width), "sketch")
    counts = {name: (scene.scores(name) > 0.5).sum() for name in ("red", "blue", "green", ink, "pink", "gray")}
    assert list(counts.values()) == [1, 1, 1, 2, 0, 0] and (scene.scores("same_color") > 0.5).sum() == 2
    assert zeroc.detect(scene, {"parts": {"a": ["Lshape", ink]}}).present
    assert not zeroc.detect(scene, {"parts": {"a": ["Triangle", "red or blue or green"]}}).present


def test_collinear_lines_lie_in_a_row():
    row = {"parts": {"a": "Line", "b": "Line"}, "relations": [["a", "collinear", "b"]]}
    for model, image in zip(
        ("exact", "grid"), poses(grid("###.222 ....... ..####. ....... ...#... ...#... ...#...")), strict=False
    ):
        (instance,) = zeroc.detect(image, row, model=model).instances
        assert len(instance.pixels) == 6
    way = ray(1, 25)
    first = 30 + 240j + way * np.array([0, 110])
    for second, holds in (([170, 280], True), ([170 + 25j, 280 + 25j], False), ([170, 275 + 35j], False)):
        scene = scene_of(page(("black", first), ("black", first[0] + way * np.array(second))), "sketch")
        assert zeroc.detect(scene, row).present == holds


LINES = [
    "length(a) > 1.5 * length(b)",
    "width(a) + height(b) == 12",
    "1 < area(a) / area(b) <= 2",
    "angle(a, b) == 90",
    "0 <= distance(a, b) < 2",
]


def on_parts(result):
    return torch.tensor(np.array([[part.mask for part in result.instances[0].parts.values()]]), dtype=torch.float32)


@pytest.mark.parametrize("model", ["grid", "sketch"])
def test_the_gradient_of_a_line_is_the_slope_of_its_value_along_a_path(model):
    image = ell(8, 4) if model == "grid" else page(("black", [40 + 40j, 200 + 40j, 300 + 140j]), zoom=0.2, width=1)
    energy = zeroc.compose(concept({"parts": ELL["parts"]}, *LINES), image, model)
    generator = torch.Generator().manual_seed(0)
    start, end = energy.on_pixels(torch.rand(2, 2, energy.pixels.count, generator=generator) ** 3)
    masks = torch.lerp(start, end, torch.linspace(0, 1, 257)[:, None, None, None]).requires_grad_()
    terms = energy.terms(masks)
    for line in LINES:
        slopes = (torch.autograd.grad(terms[line].sum(), masks, retain_graph=True)[0] * (end - start)).sum((1, 2, 3))
        rise, values = torch.cumulative_trapezoid(slopes, dx=1 / 256), terms[line].detach()
        assert values.max() - values.min() > 1e-3, line
        assert (rise - (values[1:] - values[0])).abs().max() < 0.05 * (values.max() - values.min()), line


def test_the_terms_are_the_same_on_a_gpu():
    own, masks = concept(ELL, *LINES), torch.rand(2, 2, 8, 12, generator=torch.Generator().manual_seed(0))
    expected = zeroc.compose(own, ell(8, 4), device="cpu")(masks)
    with pretend_gpu():
        energy = zeroc.compose(own, ell(8, 4), device="cuda")
        assert torch.allclose(energy(masks).cpu(), expected, atol=1e-3)
        assert energy.sample(2, steps=2).energies.cpu().isfinite().all()


def test_on_whole_masks_a_term_is_low_just_where_its_line_holds():
    cases = {"grid": (scene_of(ell(8, 4)), "length(a) > length(b)"), "sketch": (corner(135), "length(a) > length(b)")}
    lines = {
        "grid": [*LINES, "length(a) > 2 * length(b)", "area(b) == 5", "angle(a, b) < 90", "distance(a, b) >= 1"],
        "sketch": [
            "angle(a, b) == 135",
            "angle(a, b) < 90",
            "length(a) == 200",
            "width(b) > 120",
            "distance(a, b) < 20",
        ],
    }
    for model, (scene, order) in cases.items():
        masks = on_parts(zeroc.detect(scene, concept(CORNER, order)))
        terms = zeroc.compose(concept(CORNER, *lines[model]), scene).terms(masks)
        for line in lines[model]:
            assert (terms[line].item() < 0.5) == zeroc.detect(scene, concept(CORNER, order, line)).present, line


def test_a_line_steers_chains_into_their_roles():
    energy = zeroc.compose(concept(ELL, "length(a) > 2 * length(b)"), ell(9, 4))

    def right(own):
        sizes = (own.sample(chains=96).masks > 0.5).sum((2, 3))
        return (sizes == torch.tensor([9, 4])).all(1).sum()

    assert right(energy) > 1.3 * right(energy.weighted({"where": 0}))


def test_counted_and_nested_parts_are_measured_at_their_given_number():
    steps = concept({"name": "Steps", "parts": {"run": {"is": "Line", "chain": "perp_edge"}}}, "count(run) == 2")
    whole = concept({"parts": {"s": steps}}, "length(s.run) == 12", "length(s.run.first) > length(s.run.last)")
    masks = on_parts(zeroc.detect(ell(8, 4), concept(ELL, "length(a) > length(b)")))
    terms = zeroc.compose(whole, ell(8, 4), counts={"s.run": 2}).terms(torch.cat([masks, masks.flip(1)]))
    said = ["count(s.run) == 2", *map(str, whole.where)]
    assert [(terms[label] < 0.5).tolist() for label in said] == [[True, True], [True, True], [True, False]]


@pytest.mark.parametrize("method", ["langevin", "joint"])
def test_chains_end_only_on_instances_whose_lines_hold(method):
    long = concept(ELL, "length(a) > 2 * length(b)")
    (instance,) = zeroc.detect(beside(ell(5, 4), ell(9, 4)), long, method=method).instances
    assert instance.sides == {"length(a) > 2 * length(b)": [9, 8]}
    assert zeroc.detect(ell(8, 5), long, method=method).reason.endswith("a is 1.6 times b, not over 2")


def test_a_part_has_its_colour_and_its_size():
    def described(part):
        return part["color"], part["size"]

    framed = {"parts": {"box": "Rect", "dots": {"is": "object", "count": 2}}, "relations": [["dots", "inside", "box"]]}
    parts = zeroc.detect(grid("22222 2...2 23.42 22222"), framed).to_json()["instances"][0]["parts"]
    assert described(parts["box"]) == ("red", 14) and described(parts["dots"]) == (None, 2)
    assert sorted(map(described, parts["dots"]["members"])) == [("green", 1), ("yellow", 1)]
    (stroke,) = scene_of(page(("blue", [40 + 40j, 300 + 90j])), "sketch").parts
    assert described(stroke.to_json()) == ("blue", stroke.mask.sum())
    assert scene_of(grid("###"), "contrastive").parts[0].color is None
