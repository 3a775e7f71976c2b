"""``where`` lines: reading them, their files, and matching them on grids and supplied parts."""

import json
import math
import pickle
import re

import jsonschema
import numpy as np
import pytest
from drawings import LETTERS, ROOT, beside, grid, plan_of, poses, scene_of
from hypothesis import given
from hypothesis import strategies as st

import zeroc
from zeroc.concepts.comparison import fingerprint
from zeroc.concepts.concept import Concept
from zeroc.concepts.expressions import Arithmetic, Comparison, Measurement, Numeral
from zeroc.concepts.symmetry import precedence
from zeroc.concepts.where import parse_where
from zeroc.core.errors import ConceptError
from zeroc.core.estimates import Estimate, Precision
from zeroc.core.forms import Cuboid, Filament, Form, angles, distances
from zeroc.experiments.enumeration import Enumerator
from zeroc.match.beam import nearest_match
from zeroc.match.results import make_instances

SIGNS = ("<", "<=", "==", "!=", ">=", ">")
ELL = {"parts": {"a": "Line", "b": "Line"}, "relations": [["a", "perp_edge", "b"]]}


def concept(base, *where):
    return Concept.from_dict(base | {"where": list(where)})


def ell(long, short):
    image = np.zeros((short, long), int)
    image[0], image[:, 0] = 1, 1
    return np.pad(image, 2)


def found(base, line, image, **options):
    return zeroc.detect(image, concept(base, line), model="exact", **options)


def lines_about(names, measures):
    unary = st.builds(Measurement, st.sampled_from(measures), st.tuples(st.sampled_from(names)))
    apart = st.permutations(names).map(lambda order: Measurement("distance", tuple(order[:2])))
    measured = unary | apart
    numbers = st.sampled_from([1, 2, 3, 0.5, 4, -1]).map(Numeral)
    more = st.recursive(
        measured, lambda inner: st.builds(Arithmetic, st.sampled_from("+-*/"), inner, inner | numbers), max_leaves=3
    )
    steps = st.lists(st.tuples(st.sampled_from(SIGNS), more | numbers), min_size=1, max_size=2)
    return st.builds(
        lambda first, rest: Comparison((first, *(side for _, side in rest)), tuple(s for s, _ in rest)), more, steps
    )


SIZES = ["length", "width", "height", "area"]


@given(lines_about(["a", "top-left", "my part", "1", 'odd (",")', "tail.first"], SIZES))
def test_a_line_is_read_back_as_it_is_spelled(line):
    assert parse_where(str(line)) == line


@pytest.mark.parametrize(
    ("line", "at", "said"),
    [
        ("lenght(a) > 2", "lenght", 'did you mean "length"?'),
        ("size(a) == 6", "size", 'did you mean "area"?'),
        ("2 * length(hed) > 2", "hed", 'undeclared part "hed"; did you mean "head"?'),
        ("length(head.topp) > 2", "head.topp", 'did you mean "top"?'),
        ("length(a.first) > 2", "a.first", "has no parts"),
        ("1 < count(a)", "a)", "count needs a counted part"),
        ("length(boxes.top) > 3", "boxes", "member's own file"),
        ("length(a) = 2", "=", "write =="),
        ("length(a) > 2 and width(a) > 2", "and", "a line of its own"),
        ("angle(a) > 2", "angle", "takes two parts"),
        ("distance(a, A) > 2", "A", "and itself"),
        ("a > 2", "a", "as in length(a)"),
        ("length(a) / (2 - 2) > 1", "/", "division by zero"),
        ("length(a) < 1e999", "1e999", "over the limit"),
        ("length(a) < 1e9 * 1e9", "1e9 *", "over the limit"),
        ("abs(length(a) - 2) < 1", "abs", 'unknown measure "abs"'),
        ("open('made.txt', 'w').close() > 1", "open", 'unknown measure "open"'),
        ("1 < 2", "1", "measures no part"),
    ],
)
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_bad_line_gets_its_place_and_its_remedy(tmp_path, line, at, said, quote):
    parts = "parts: {a: Line, head: Rect, boxes: {is: Rect, count: 1+}}"
    (path := tmp_path / "Bad.yaml").write_text(f"{parts}\nwhere:\n  - area(a) > 2\n  - {quote}{line}{quote}\n")
    with pytest.raises(ConceptError) as raised:
        plan_of(path, "exact")
    assert str(raised.value).startswith(f"{path}:4:{5 + len(quote) + line.index(at)}: ") and said in str(raised.value)


@pytest.mark.parametrize(
    "where",
    [
        ["(" * 400 + "1" + ")" * 400 + " < length(a)"],
        ["-" * 900 + "1 < length(a)"],
        [" + ".join(["1"] * 200) + " < length(a)"],
        ["1 < " * 5000 + "length(a)"],
        [f"length(a) > {n}" for n in range(300)],
        ["length(a"],
        ["length(a)"],
        [""],
        [["length(a)", ">", 2]],
        {"length(a)": 2},
    ],
    ids=range(10),
)
def test_a_huge_or_shapeless_line_gets_one_short_line(where):
    with pytest.raises(ConceptError, match=r"\A.{1,220}\Z"):
        Concept.from_dict(ELL | {"where": where})


@pytest.mark.parametrize(
    "where",
    [
        "[50 < angle(a,b) < 95, area(a) > 2]",
        "|\n  50 < angle(a, b) < 95\n  area(a) > 2",
        "\n- 50<Angle(A, b)<95\n- area(a)>2",
    ],
)
def test_lines_may_be_laid_out_in_any_way_that_yaml_has(tmp_path, where):
    (tmp_path / "A.yaml").write_text(f"parts: {{a: Line, b: Line}}\nwhere: {where}\n")
    assert zeroc.load_concept(tmp_path / "A.yaml").to_dict()["where"] == ["50 < angle(a, b) < 95", "area(a) > 2"]


RICH = concept(
    {"parts": {"head": "Rect", "tail": {"is": "Line", "chain": "perp_edge"}, "odd: #1, (x)": "object"}},
    "length(tail) > 2 * length(head.top)",
    "-1 < angle(tail.first, head.top) / (count(tail) - 0.5) <= 70",
    'area("odd: #1, (x)") != 6',
)


@pytest.mark.parametrize("name", ["a.yaml", "a.json", "links.json", "a.graphml"])
def test_lines_survive_every_format(tmp_path, name):
    zeroc.save_concept(RICH, tmp_path / name, node_link=name == "links.json")
    again = zeroc.load_concept(tmp_path / name)
    assert again.where == RICH.where and again.format == 3 and pickle.loads(pickle.dumps(again)) == again
    assert Concept.from_networkx(again.graph).where == RICH.where


def test_the_schema_the_export_and_the_drawing_have_the_lines(cli, tmp_path):
    schema = json.loads((ROOT / "zeroc/concepts/concept.schema.json").read_text())
    jsonschema.validate(RICH.to_dict(), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(ELL | {"where": ["length(a)"]}, schema)
    zeroc.save_concept(concept(ELL, "area(a) > 5"), tmp_path / "A.yaml")
    assert cli("check", "A.yaml").code == 0 and "  - area(a) > 5\n" in cli("show", "A.yaml").out
    assert cli("show", "A.yaml", "-o", "a.dot").code == 0 and "area(a) > 5" in (tmp_path / "a.dot").read_text()
    (tmp_path / "l.json").write_text(json.dumps(ell(4, 3).tolist()))
    assert cli("detect", "A.yaml", "l.json", "--model", "exact", "--report", "page.html").code == 0
    assert all(each in (tmp_path / "page.html").read_text() for each in ("area(a) &gt; 5", "(4 &gt; 5) 0.00"))


@pytest.mark.parametrize(
    ("one", "other", "distance"),
    [
        (["length(a) > 2 * length(b)"], ["length(a) * 2 < length(b)"], 0),
        (["50 < angle(a, b) < 70"], ["70 > angle(b, a) > 50"], 0),
        (["area(a) + area(b) == area(c)"], ["area(a) == area(c) + area(b)"], 0),
        (["length(a) > 2 * length(b)"], ["length(a) >= 2 * length(b)"], 1),
        (["length(a) - length(b) > 1", "area(a) > 3"], ["length(a) - length(b) > 1", "area(b) > 3"], 1),
        (["area(a) > 3"], ["area(c) > 3", "width(b) < 2"], 1),
        (["area(a) > 3", "area(b) > 4"], [], 2),
    ],
)
def test_lines_count_in_a_comparison_whatever_their_spelling(one, other, distance):
    first, second = (concept({"parts": dict.fromkeys("abc", "Line")}, *own) for own in (one, other))
    difference = zeroc.diff(first, second)
    assert difference.distance == distance and all("where " in edit for edit in difference.edits)
    assert (fingerprint(first) == fingerprint(second)) == (distance == 0)


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("length(a) == 2 * length(b)", True),
        ("length(a) > 2 * length(b)", False),
        ("length(a) >= 2 * length(b)", True),
        ("length(a) == 0.1 * 80", True),
        ("length(a) == 8.01", False),
        ("angle(a, b) == 90", True),
        ("distance(a, b) == 0", True),
        ("3 < length(b) < length(a) <= 8", True),
        ("4 < length(b) < length(a) <= 8", False),
        ("width(a) * height(a) + area(b) == 12", True),
        ("length(a) / distance(a, b) > 1", False),
    ],
)
def test_a_comparison_is_exact_on_a_grid_at_every_turn(line, holds):
    assert [found(ELL, line, image).present for image in poses(ell(8, 4))[::3]] == [holds] * 3


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("length(a) > 2 * length(b)", "a is 1.6 times b, not over 2"),
        ("2 < length(a) / length(b)", "a is 1.6 times b, not over 2"),
        ("area(b) <= area(a) / 4", "the area of b is 0.62 times that of a, not at most 0.25"),
        ("50 < angle(a, b) < 70", "angle(a, b) is 90, not under 70"),
        ("length(a) == 9", "length(a) is 8, not 9"),
        ("length(a) + 1 < distance(a, b)", "length(a) + 1 is 6, not under distance(a, b), which is 0"),
        ("1 / distance(a, b) > 1", "1 / distance(a, b) divides by zero"),
    ],
)
def test_an_absence_is_explained_by_the_nearest_placement(line, why):
    result = found(ELL, line, ell(8, 5))
    assert result.reason == f"the nearest match fails {line}: {why}" and result.nearest.failed == [line]
    json.dumps(result.to_json(), allow_nan=False)


def test_a_term_has_its_sides_and_the_total_is_their_sum():
    (instance,) = found(ELL, "length(a) > 2 * length(b)", ell(9, 4)).instances
    assert instance.to_json()["sides"] == {"length(a) > 2 * length(b)": [9, 8]} and instance.score > 0.999
    assert len(instance.parts["a"].pixels) == 9 and "length(a) > 2 * length(b)" in instance.terms


@pytest.mark.parametrize("model", ["exact", "grid"])
def test_lines_tell_concepts_apart_and_hold_within_a_nested_file(model):
    long, even = (
        concept(ELL | {"name": n}, line)
        for n, line in (("Long", "length(a) > 2 * length(b)"), ("Even", "length(a) == length(b)"))
    )
    assert [zeroc.classify(image, [long, even], model=model).label for image in (ell(9, 4), ell(5, 5))] == [
        "Long",
        "Even",
    ]
    pair = {"parts": {"one": long, "other": even}}
    scene = scene_of(beside(ell(5, 5), ell(9, 4), ell(3, 3)), model)
    (instance,) = zeroc.detect(scene, concept(pair, "length(one.b) > length(other.a)")).instances
    assert instance.sides["length(one.a) > 2 * length(one.b)"] == [9, 8] and len(instance.parts["other"].pixels) == 5
    assert zeroc.detect(scene, concept(pair, "length(one) == 13", "area(one) == 12", "width(one) == 9")).present


def test_counted_parts_and_chains_are_measured_as_a_whole_and_by_their_ends():
    stairs = grid("####.... ...#.... ...###.. .....#.. .....#.. .....#.. .....#..")
    chain = {"parts": {"steps": {"is": "Line", "chain": "perp_edge"}}}
    for line in (
        "length(steps) == 15",
        "count(steps) == 4",
        "height(steps) == 7",
        "angle(steps.first, steps.last) == 90",
    ):
        assert found(chain, line, stairs).present and not found(chain, line.replace("==", "!="), stairs).present
    for image in poses(stairs)[::2]:
        (instance,) = found(chain, "length(steps.first) > length(steps.last)", image).instances
        assert [len(each.pixels) for each in instance.members["steps"]] == [5, 3, 3, 4]
    comb = {
        "parts": {"bar": "Line", "teeth": {"is": "Line", "count": "0+"}},
        "relations": [["teeth", "ends_on", "bar"]],
    }
    assert (
        len(found(comb, "count(teeth) * 2 + 1 == length(bar)", beside(LETTERS["Pishape"], LETTERS["Tshape"])).instances)
        == 1
    )
    assert "no members" in found(comb, "distance(teeth, bar) < 1", grid("####")).reason


def test_a_side_of_a_symmetric_part_is_whichever_fits():
    for image in poses(LETTERS["Rect"])[:2]:
        assert found({"parts": {"box": "Rect"}}, "length(box.top) > length(box.left)", image).present


def test_like_lines_keep_a_symmetry_and_unlike_ones_break_it():
    six = {"parts": dict.fromkeys("abcdef", "object")}
    assert len(precedence(plan_of(concept(six, *(f"area({part}) > 1" for part in "abcdef")), "exact"))) == 15
    assert precedence(plan_of(concept(ELL, "length(a) == length(b)"), "exact"))
    assert not precedence(plan_of(concept(ELL, "length(a) < length(b)"), "exact"))


def test_a_line_prunes_the_search_as_soon_as_its_parts_are_placed():
    bars = np.tril(np.ones((14, 14), int)).repeat(2, 0) * (np.arange(28) % 2)[:, None]
    lines = [f"area({one}) == area({other}) + 2" for one, other in zip("abcde", "bcdef", strict=True)]
    result = zeroc.detect(
        bars, concept({"parts": dict.fromkeys("abcdef", "object")}, *lines), model="exact", budget=300
    )
    assert len(result.instances) == 4 and not result.truncated


@given(
    st.integers(0, 10**6),
    st.lists(st.sampled_from(["object", "Line", "cluster"]), min_size=3, max_size=3),
    st.lists(lines_about(["a", "b", "c"], SIZES), min_size=1, max_size=2),
    st.sampled_from([None, None, "count(c) < length(a)", "angle(a, b) == 90"]),
)
def test_the_search_agrees_with_the_oracle_and_the_beam_with_the_total(seed, kinds, lines, more):
    rng = np.random.default_rng(seed)
    image = rng.integers(1, 3, (6, 6)) * (rng.random((6, 6)) < 0.2)
    image[rng.integers(6), :4], image[2:, rng.integers(6)] = 3, 4
    base = {"parts": dict(zip("abc", kinds, strict=True))}
    if more and more.startswith("count"):
        base = {"parts": base["parts"] | {"c": {"is": kinds[2], "count": "0+"}}, "relations": [["c", "left_of", "b"]]}
    elif more:
        base["parts"] |= {"a": "Line", "b": "Line"}
    own, scene = concept(base, *map(str, lines), *filter(None, [more])), scene_of(image, "exact", 0)
    result, truth = zeroc.detect(scene, own, match="part", max_instances=10**5), Enumerator(image, 0).instances(own)
    ours = [
        frozenset((p.kind, frozenset(map(tuple, p.pixels.tolist()))) for p in each.parts.values() if p.members is None)
        for each in result.instances
    ]
    assert set(ours) == set(truth) and len(ours) == len(truth)
    scene, plan = scene.having(kinds), result.plan
    match = nearest_match(scene, plan)
    assert make_instances(scene, plan, [match], alone=True)[0].energy == pytest.approx(match.cost, abs=1e-3)


def test_supplied_parts_are_measured_in_pixels_and_softly():
    disc = np.hypot(*np.ogrid[-50:50, -250:50]) <= 20
    parts = [
        {"kind": "cup", "box": (10, 10, 49, 29)},
        {"kind": "plate", "box": (60, 40, 69, 139)},
        {"kind": "ball", "mask": disc},
    ]
    scene = zeroc.Scene.from_parts(parts, disc.shape)
    table = {"parts": {"cup": "cup", "plate": "plate", "ball": "ball"}}
    said = {"height(cup)": 40, "width(cup)": 20, "length(plate)": 100, "area(cup)": 800, "area(ball)": disc.sum()}
    said |= {
        "distance(cup, plate)": math.hypot(11, 11),
        "distance(ball, cup)": math.hypot(1, 201),
        "angle(cup, plate)": 90,
    }
    (instance,) = zeroc.detect(scene, concept(table, *(f"{each} > 0" for each in said))).instances
    assert [sides[0] for sides in instance.sides.values()] == pytest.approx(list(said.values()))
    scores = [
        zeroc.detect(scene, concept(table, f"width(plate) == {n}"), best=True).instances[0].score
        for n in (100, 97, 92, 70)
    ]
    assert scores == sorted(scores, reverse=True) and scores[1] > 0.5 > scores[2] > scores[3]
    assert not zeroc.detect(scene, concept(table, "width(plate) > 100")).present
    assert re.search("no angle.*no direction", zeroc.detect(scene, concept(table, "angle(cup, ball) < 91")).reason)


@given(st.floats(0.5, 2), st.floats(1, 500))
def test_a_tolerance_depends_on_neither_the_scale_nor_much_on_the_spelling(ratio, size):
    a, b = (Precision(0.1, 5).of("length", each, 1) for each in (2 * ratio * size, size))
    two, nothing = Estimate(2), Estimate(0)
    verdicts = {one.logit("==", other) > 0 for one, other in ((a, two * b), (a / b, two), (a - b * two, nothing))}
    assert verdicts == {0.9 < ratio < 1 / 0.9} or min(abs(ratio - 0.9), abs(ratio - 1 / 0.9)) < 0.012


@given(st.integers(0, 10**6), st.integers(2, 4), st.floats(15, 165))
def test_the_measures_are_the_same_in_any_dimension_and_at_any_turn(seed, dimensions, degrees):
    rng = np.random.default_rng(seed)
    plane = np.linalg.qr(rng.normal(size=(dimensions, 2)))[0].T

    def stroke(points, shape):
        return Filament(rng.permutation(np.column_stack([points.real, points.imag]) @ plane + 7), 1.0, shape)

    way, turns = np.exp(1j * np.radians(degrees)), np.exp(1j * np.linspace(0, np.pi / 2, 32))
    base, arm, far = (
        stroke(each, "straight") for each in (np.arange(31) + 0j, way * np.arange(21), 12j + way * np.arange(21))
    )
    arc, ring = stroke(20j * way * (1 - turns), "curved"), stroke(5 * turns[1:] ** 4 - 20, "closed")
    assert [each.length for each in (base, arm, arc, ring)] == pytest.approx([30, 20, 10 * np.pi, 10 * np.pi], rel=0.01)
    expected = [degrees, min(degrees, 180 - degrees), degrees, np.nan]
    assert angles(base, [arm, far, arc, ring]) == pytest.approx(expected, abs=2, nan_ok=True)
    assert distances(base, [arm, far, ring]) == pytest.approx([0, 12, 15], abs=0.02)


@given(st.integers(0, 10**6), st.integers(2, 3))
def test_the_distance_of_regions_is_that_of_their_nearest_points(seed, dimensions):
    rng = np.random.default_rng(seed)
    boxes = [Cuboid(np.sort(rng.integers(0, 12, (2, dimensions)), 0)) for _ in range(3)]
    forms = [
        *boxes,
        *(Form(each.pixels[np.append(True, rng.random(len(each.pixels) - 1) < 0.9)] + 1) for each in boxes),
    ]
    for one in forms:
        slow = [np.linalg.norm(one.pixels[:, None] - other.pixels, axis=2).min() for other in forms]
        assert distances(one, forms) == pytest.approx(slow)
