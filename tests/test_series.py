"""Chains and rings, dotted names, and line relations on composite parts."""

import json
from itertools import combinations, pairwise, permutations
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zeroc
from zeroc.concepts.comparison import fingerprint
from zeroc.concepts.counts import Count
from zeroc.concepts.formats import concept_files
from zeroc.experiments.series import Strung, are_its_lines, honeycomb, on_paper
from zeroc.experiments.trial import Setup
from zeroc.figures.diagram import FAILED, Box, diagram
from zeroc.figures.outline import outline
from zeroc.match.succession import Succession

ROOT = Path(__file__).parent.parent
STAIRS = {"name": "Stairs", "parts": {"steps": {"is": "Line", "count": "3+", "chain": "perp_edge"}}}
COMET = {
    "name": "Comet",
    "parts": {"head": "Triangle", "tail": {"is": "Line", "count": "3+", "chain": ["acute", "not crosses"]}},
    "relations": [["tail.first", "ends_on", "head.base"], ["head.a", "not longer", "head.b"]],
}


def grid(*paths, size=24):
    """Draw paths through the corners of cells, given as column + 1j * row."""
    image = np.zeros((size, size), int)
    for one, other in (pair for path in paths for pair in pairwise(map(complex, path))):
        rows, columns = sorted(map(int, (one.imag, other.imag))), sorted(map(int, (one.real, other.real)))
        image[rows[0] : rows[1] + 1, columns[0] : columns[1] + 1] = 2
    return image


def steps(lines, start=1 + 1j):
    return start + np.append(0, np.cumsum(3 * 1j ** (np.arange(lines) % 2)))


def box(corner, across, down):
    return corner + np.array([0, across, across + 1j * down, 1j * down, 0])


def drawn(*paths):
    return zeroc.scene(on_paper([np.array(path, complex) for path in paths], 2.5)[0], "sketch")


def exactly(image, concept, **options):
    return zeroc.detect(image, concept, model="exact", **options)


def sizes(found):
    return sorted(len(own) for instance in found.instances for own in instance.members.values())


def supplied(count, tables, symmetric=()):
    """Make a scene whose parts are told by their rows. The relations in ``symmetric`` are declared to be so."""
    parts = [{"kind": "bead", "box": (number, 0, number, 0)} for number in range(count)]
    scene = zeroc.Scene.from_parts(parts, (count, 1), {name: table * 1.0 for name, table in tables.items()})
    for name in symmetric:
        holds = zeroc.predicate(lambda a, b, own=tables[name]: bool(own[a.box[0], b.box[0]]), name=name, symmetric=True)
        scene = scene.with_predicates(holds)
    return scene


def all_sums(sets):
    sums = {frozenset()}
    for each in sets:
        sums |= {other ^ each for other in sums}
    return sums


def slow_rings(members, follows, count):
    """Try every order of every subset, and keep the rings that no sum of shorter ones gives."""
    found, shorter = [], []
    for length in filter(count.allows, range(3, len(members) + 1)):
        rings = [ring for ring in permutations(members, length) if all(map(follows, ring, ring[1:] + ring[:1]))]
        outlines = {ring: frozenset(map(frozenset, pairwise(ring + ring[:1]))) for ring in rings}
        sums = all_sums(set(shorter))
        found += [ring for ring in rings if outlines[ring] not in sums]
        shorter += outlines.values()
    return found


def slow_chains(members, allows, count):
    """Try every order of every subset, and keep those that take in no other member anywhere, and do not close."""

    def has_room(walk):
        others = set(members) - set(walk)
        return any(allows((*walk[:at], other, *walk[at:])) for other in others for at in range(len(walk) + 1))

    lengths = filter(count.allows, range(1, len(members) + 1))
    walks = (walk for length in lengths for walk in permutations(members, length) if allows(walk))
    return [walk for walk in walks if not has_room(walk) and not (len(walk) > 2 and allows(walk + walk[:2]))]


@settings(max_examples=100)
@given(
    seed=st.integers(0, 10**6),
    form=st.sampled_from(["chain", "ring"]),
    count=st.sampled_from(["1+", "2-3", "3+", "4", "4+"]),
    symmetric=st.booleans(),
    ties=st.sets(st.sampled_from(["row", "row.first", "row.last"])),
)
def test_the_search_finds_what_trying_every_order_finds(seed, form, count, symmetric, ties):
    rng, beads = np.random.default_rng(seed), range(6)
    follows, sees = rng.random((6, 6)) < rng.uniform(0.15, 0.5), rng.random((6, 6)) < 0.75
    follows = np.triu(follows | follows.T, 1) if seed % 4 == 0 else follows  # Some have no cycle.
    follows = follows | follows.T if symmetric else follows
    if form == "ring":
        count, ties = count if count[0] > "2" else "3-5", ties & {"row"}
    concept = {
        "parts": {"row": {"is": "bead", "count": count, form: "follows"}} | ({"post": "bead"} if ties else {}),
        "relations": [[name, "sees", "post"] for name in sorted(ties)],
    }

    def allows(walk):
        return all(follows[pair] for pair in pairwise(walk))

    expected = set()
    for post in beads if ties else [None]:
        members = [each for each in beads if each != post and ("row" not in ties or sees[each, post])]
        if form == "ring":
            walks = slow_rings(members, lambda *pair: follows[pair], Count.parse(count))
        else:
            walks = slow_chains(members, allows, Count.parse(count))
        ends = [place for name, place in (("row.first", 0), ("row.last", -1)) if name in ties]
        expected |= {(post, walk) for walk in walks if all(sees[walk[end], post] for end in ends)}

    found = zeroc.detect(supplied(6, {"follows": follows, "sees": sees}, ["follows"] * symmetric), concept)
    placements = [
        (each.parts["post"].box[0] if ties else None, tuple(part.box[0] for part in each.members["row"]))
        for each in found.instances
    ]
    assert set(placements) <= expected
    once = {frozenset((post, *walk)) for post, walk in expected}
    assert len(placements) == len(once) and {frozenset((post, *walk)) for post, walk in placements} == once
    assert found.present or found.nearest.failed


@settings(max_examples=60)
@given(st.lists(st.sampled_from(list(combinations(range(5), 2))), min_size=1, max_size=6, unique=True))
def test_strokes_form_the_smallest_cycles_and_the_longest_trails_of_their_corners(strokes):
    numbers = range(len(strokes))
    shared = {(a, b): set(strokes[a]) & set(strokes[b]) for a, b in permutations(numbers, 2)}
    corners = {pair: min(own) for pair, own in shared.items() if own}
    succession, count = Succession(numbers, corners), Count(3, None)

    def allows(walk):
        passed = [corners.get(pair) for pair in pairwise(walk)]
        return None not in passed and all(one != other for one, other in pairwise(passed))

    cycles = slow_rings(range(5), lambda *pair: tuple(sorted(pair)) in strokes, count)
    expected = {frozenset(strokes.index(tuple(sorted(pair))) for pair in pairwise(c + c[:1])) for c in cycles}
    assert sorted(map(sorted, succession.rings(count, int))) == sorted(map(sorted, expected))
    assert sorted(succession.chains(Count(1, None), int)) == sorted(slow_chains(numbers, allows, Count(1, None)))


@pytest.mark.parametrize(
    ("model", "concept", "figure", "lines"),
    [
        ("grid", "Polygon", "skyline", (40, 40)),
        ("exact", "Zigzag", "stairs", (3, 40)),
        ("sketch", "Polygon", "polygon", (3, 7)),
        ("sketch", "Zigzag", "zigzag", (3, 9)),
        ("sketch", "Star", "star", (10, 10)),
        ("sketch", "Star", "pentagram", (5, 5)),
    ],
)
def test_one_file_finds_a_figure_of_any_length_with_its_lines_in_order(model, concept, figure, lines):
    trial = Strung(label="", task="series", model=model, concept=concept, figure=figure, lines=lines)
    trial = trial.model_copy(update={"cells": model != "sketch"})
    assert [trial.measure(Setup(1, "cpu", [], None, {}), index)["accuracy"] for index in range(2)] == [1, 1]


def test_the_trial_minds_the_order_and_the_extent_of_members():
    (instance,) = exactly(grid(steps(4)), STAIRS).instances
    a, b, c, d = instance.members["steps"]
    assert are_its_lines([a, b, c, d], steps(4), 0) and are_its_lines([d, c, b, a], steps(4), 0)
    assert not are_its_lines([b, c, d, a], steps(4), 0) and not are_its_lines([a, b, c, d], steps(4) + 1, 0)


DASHED = [
    [4 + 1j, 1 + 1j, 1 + 4j],
    [8 + 1j, 11 + 1j, 11 + 4j],
    [1 + 7j, 1 + 10j, 4 + 10j],
    [8 + 10j, 11 + 10j, 11 + 7j],
]


@pytest.mark.parametrize(
    ("paths", "concept", "reason"),
    [
        (DASHED, STAIRS, "nearest match fails count 3+(steps): there are 2"),
        ([], STAIRS, "the image fails count 3+(steps): there are 0"),
        ([box(1 + 1j, 6, 4)], STAIRS, "fails open(steps): it closes, and a ring is no chain"),
        ([steps(5)], "Polygon", "fails meets(sides.4, sides.0)"),
        ([steps(5)], {"parts": {"s": {"is": "Line", "count": 3, "chain": "meets"}}}, "count 3(s): there are 5"),
        ([box(1 + 1j, 6, 4)[:4]], "Zigzag", "fails turns alternate(lines)"),
        ([box(1 + 1j, 6, 4)], "Square", "fails same_length(sides.0, sides.1)"),
        ([box(1 + 1j, 8, 4), [5 + 5j, 5 + 9j]], "Polygon", "--match part allows that"),
    ],
)
def test_an_absence_is_explained_and_best_gives_the_nearest(paths, concept, reason):
    found = exactly(grid(*paths), concept, best=True)
    assert not found.present and reason in found.reason
    assert found.instances == [found.nearest] and bool(paths) == bool(len(found.nearest.pixels))


def test_three_lines_from_one_point_are_no_ring_and_an_arrow_is_no_chain():
    fork = drawn([0, -100j], [0, -90 + 60j], [0, 90 + 60j])
    assert zeroc.detect(fork, "Polygon").reason.endswith("three members meet at one point")
    arrow = drawn([0, 160], [110 - 40j, 160, 110 + 40j])
    sharp = {"parts": {"lines": {"is": "Line", "count": "3+", "chain": "acute"}}}
    assert zeroc.detect(arrow, "Arrow").present and not zeroc.detect(arrow, sharp, match="part").present


def test_a_fused_figure_has_its_smallest_rings_unless_the_count_asks_for_another():
    scene = zeroc.scene(honeycomb(2), "sketch")
    assert sizes(zeroc.detect(scene, "Polygon", match="part")) == [6, 6]
    rim = {"parts": {"rim": {"is": "Line", "count": 10, "ring": "obtuse"}}}
    assert sizes(zeroc.detect(scene, rim, match="part")) == [10]


def walls_of(cells):
    """Return which walls of a honeycomb share a corner, and that corner."""
    rows, columns = np.divmod(np.arange(cells), 10)
    hexagons = (3**0.5 * (columns + rows % 2 / 2) + 1.5j * rows)[:, None] + 1j * np.exp(2j * np.pi * np.arange(7) / 6)
    walls = list({frozenset(pair) for hexagon in hexagons.round(3).tolist() for pair in pairwise(hexagon)})
    shared = {(a, b): walls[a] & walls[b] for a, b in permutations(range(len(walls)), 2)}
    return len(walls), {pair: own for pair, own in shared.items() if own}


def test_the_steps_for_a_honeycombs_rings_grow_with_its_size():
    spent = {20: [], 100: []}
    for cells, own in spent.items():
        count, corners = walls_of(cells)
        rings = Succession(range(count), corners).rings(Count(3, None), own.append)
        assert list(map(len, rings)) == [6] * cells
    assert sum(spent[100]) < 6 * sum(spent[20])


def test_a_search_that_would_explode_is_refused_but_a_long_row_is_not():
    count, corners = walls_of(20)
    joins = np.zeros((count, count))
    joins[tuple(np.transpose(list(corners)))] = 1
    row = {"parts": {"row": {"is": "bead", "chain": "follows"}}}
    with pytest.raises(zeroc.InputError, match='too many ways to form the chain "row"'):
        zeroc.detect(supplied(count, {"follows": joins}), row)
    (instance,) = zeroc.detect(supplied(120, {"follows": np.tri(120, k=-1)}), row).instances
    assert [part.box[0] for part in instance.members["row"]] == list(range(119, -1, -1))


@pytest.mark.parametrize("turn", [1, 1j, -1, -1j])
def test_a_comets_tail_starts_on_whichever_side_is_the_base(turn):
    head, tail = [0, 90 - 60j, 90 + 60j, 0], [90, 140 - 60j, 155 + 40j, 195 - 55j, 220 + 45j]
    image, (_, corners) = on_paper([turn * np.array(head), turn * np.array(tail)], 2.5)
    comet = COMET | {"relations": COMET["relations"][:1]}
    (instance,) = zeroc.detect(image, comet, model="sketch").instances
    start = round(corners[0].imag), round(corners[0].real)
    for part in (instance.members["tail"][0], instance.parts["head"].parts["base"]):
        assert np.abs(part.pixels - start).sum(1).min() < 5
    assert len(instance.members["tail"]) == 4 and "ends_on(tail.first, head.base)" in instance.terms


def test_a_head_without_a_tail_is_said_to_lack_one():
    assert "count 3+(tail): there are 0" in zeroc.detect(drawn([0, 90 - 60j, 90 + 60j, 0]), COMET).reason


def test_a_dotted_name_tries_every_role_and_a_sub_concept_is_still_one_member():
    image = grid(box(1 + 1j, 8, 4), box(1 + 8j, 4, 4), box(14 + 1j, 4, 9))
    oblongs = {"parts": {"boxes": {"is": "Rect", "count": "1+"}}, "relations": [["boxes.top", "longer", "boxes.left"]]}
    assert sizes(exactly(image, oblongs)) == [2]
    one = {"parts": {"box": "Rect"}, "relations": [["box.top", "longer", "Box.LEFT"]]}
    assert sorted(len(each.parts["box"].parts["top"].pixels) for each in exactly(image, one).instances) == [9, 10]
    assert exactly(grid(box(1 + 1j, 4, 4)), one).reason.endswith("fails longer(box.top, box.left)")
    two = {"parts": {"a": "Rect", "b": "Rect"}, "relations": [["a.top", "same_length", "b.top"], ["a", "above", "b"]]}
    assert len(exactly(image, two).instances) == 1


def test_a_dotted_name_reaches_a_nested_chains_end_and_every_member_of_a_nested_count():
    image = grid(steps(5), [16 + 7j, 20 + 7j], size=30)
    outer = {"parts": {"z": "Zigzag", "bar": "Line"}, "relations": [["z.lines.last", "same_row", "bar"]]}
    (instance,) = exactly(image, outer).instances
    assert instance.members["z.lines"][-1].box == (7, 7, 7, 10)
    every = outer | {"relations": [["z.lines", "same_row", "bar"]]}
    assert exactly(image, every).reason.endswith("same_row(z.lines, bar)")
    assert exactly(image, outer | {"relations": [["z.lines", "left_of", "bar"]]}).present


def test_a_chain_may_be_of_sub_concepts_and_a_concept_of_one_may_be_counted():
    nested = {"parts": {"boxes": {"is": "Rect", "count": "3+", "chain": "inside"}}}
    (instance,) = exactly(grid(*(box(n + n * 1j, 22 - 2 * n, 22 - 2 * n) for n in (1, 3, 5, 7))), nested).instances
    assert [part.box[0] for part in instance.members["boxes"]] == [7, 5, 3, 1]
    for word in ("longer", "not longer"):
        image = grid(box(1 + 1j, 12, 8), box(3 + 3j, 8, 4))
        ends = [["boxes.first.top", word, "boxes.first.left"], ["boxes.last.left", word, "boxes.last.top"]]
        assert exactly(image, {"parts": {"boxes": {"is": "Rect", "chain": "inside"}}, "relations": ends}).present
    image = grid(box(1 + 1j, 4, 4), box(8 + 1j, 3, 6), steps(4, 1 + 10j))
    assert sizes(exactly(image, {"parts": {"all": {"is": "Polygon", "count": "1+"}}})) == [2]


@pytest.mark.parametrize(
    ("line", "holding"),
    [
        ([5 + 1j, 5 + 7j], {"ends_on", "spans", "not crosses"}),
        ([5 + 1j, 5 + 4j], {"ends_on", "not spans", "not crosses"}),
        ([5 + 4j, 5 + 10j], {"not ends_on", "not spans", "crosses"}),
    ],
)
def test_a_line_relation_on_a_composite_holds_of_some_stroke(line, holding):
    scene = zeroc.scene(grid(box(1 + 1j, 8, 6), line), "exact")
    for word in (f"{no}{name}" for name in ("ends_on", "spans", "crosses") for no in ("", "not ")):
        concept = {"parts": {"bar": "Line", "box": "Rect"}, "relations": [["bar", word, "box"]]}
        assert zeroc.detect(scene, concept).present == (word in holding)


def test_a_composed_line_relation_on_a_composite_is_lowest_where_it_holds():
    image = grid(box(1 + 1j, 8, 6), [3 + 1j, 3 + 7j], [5 + 1j, 5 + 4j], [7 + 4j, 7 + 10j], size=12)
    lines = {part.box: part.mask for part in zeroc.scene(image, "exact").parts}
    sides = [lines[own] for own in ((1, 1, 1, 9), (1, 9, 7, 9), (7, 1, 7, 9), (1, 1, 7, 1))]
    masks = np.array([[lines[own], *sides] for own in ((1, 3, 7, 3), (1, 5, 4, 5), (4, 7, 10, 7))])
    relations = [["bar", word, "box"] for word in ("spans", "ends_on", "not crosses")]
    terms = zeroc.compose({"parts": {"bar": "Line", "box": "Rect"}, "relations": relations}, image).terms(masks)
    spans, ends_on, not_crosses = (terms[f"{word}(bar, box)"] for _, word, _ in relations)
    assert spans[0] + 1 < spans[1:].min()
    assert ends_on[:2].max() + 1 < ends_on[2] and not_crosses[:2].max() + 1 < not_crosses[2]


def test_a_line_spans_a_polygon_from_corner_to_corner_but_not_from_one_corner():
    concept = {"parts": {"bar": "Line", "box": "Rect"}, "relations": [["bar", "spans", "box"]]}
    assert zeroc.detect(drawn(box(0, 140, 100), [0, 140 + 100j]), concept).present
    assert not zeroc.detect(drawn(box(0, 140, 100), [0, 70 + 50j]), concept).present


def test_classify_prefers_the_concept_that_says_more_and_agrees_with_best():
    among = ["Polygon", "Zigzag", "Triangle", "Quadrilateral"]
    for lines, label in ((3, "Triangle"), (4, "Quadrilateral"), (6, "Polygon")):
        assert zeroc.classify(drawn(70 * np.exp(2j * np.pi * np.arange(lines + 1) / lines)), among).label == label
    assert zeroc.classify(drawn(90 * np.exp(4j * np.pi * np.arange(6) / 5)), ["Polygon", "Star"]).label == "Star"
    zigzag = drawn([0, 30 + 80j, 60, 90 + 80j, 120])
    found = zeroc.classify(zigzag, among)
    assert found.label == "Zigzag"
    assert found.detection.instances[0].energy == zeroc.detect(zigzag, "Zigzag", best=True).instances[0].energy


@pytest.mark.parametrize("method", ["joint", "langevin"])
def test_sampled_masks_are_strung_together_too(method):
    found = zeroc.detect(grid(steps(5), size=14), "Zigzag", method=method)
    (instance,) = found.instances
    assert are_its_lines(instance.members["lines"], steps(5), 0)


def test_questions_count_chains_and_rings():
    scene = zeroc.scene(grid(box(1 + 1j, 4, 4), box(8 + 1j, 3, 6), steps(4, 1 + 10j)), "exact")
    answers = [zeroc.ask(scene, f"How many {things} are there?").answer for things in ("polygons", "zigzags")]
    assert answers == ["2", "1"]


def test_compose_writes_out_a_chain_or_a_ring_at_a_given_number():
    image = grid(box(1 + 1j, 6, 6), [4 + 7j, 4 + 10j, 8 + 10j, 8 + 13j], size=16)
    kite = {
        "parts": {"body": "Polygon", "tail": {"is": "Line", "chain": "perp_edge"}},
        "relations": [["tail.first", "ends_on", "body"], ["tail.last", "not crosses", "body"]],
    }
    (instance,) = zeroc.detect(image, kite).instances
    energy = zeroc.compose(kite, image, counts={"body.sides": 4, "tail": 3})
    masks = np.array([[part.mask for name in ("body.sides", "tail") for part in instance.members[name]]])
    assert energy.parts == [*(f"body.sides.{n}" for n in range(4)), "tail.0", "tail.1", "tail.2"]
    right, turned = energy.terms(masks), energy.terms(masks[:, [0, 1, 2, 3, 6, 5, 4]])
    assert "meets(body.sides.3, body.sides.0)" in right and "perp_edge(tail.2, tail.0)" not in right
    assert turned["ends_on(tail.0, body)"] > right["ends_on(tail.0, body)"] + 1
    with pytest.raises(zeroc.UsageError, match=r'counts=\{"sides": 3\}'):
        zeroc.compose("Polygon", image)


@pytest.mark.parametrize("name", ["c.yaml", "c.json", "node-link.json", "c.graphml"])
def test_every_format_loads_again_as_the_same_concept(tmp_path, name):
    parts = COMET["parts"] | {"star": {"is": "Line", "ring": "acute or not meets", "turns": "same"}}
    concept = zeroc.Concept.from_dict(COMET | {"parts": parts})
    ((path, text),) = concept_files(concept, tmp_path / name, node_link=name.startswith("node")).items()
    path.write_text(text)
    again = zeroc.load_concept(path)
    assert (again.format, again.series, again.counts) == (3, concept.series, concept.counts)
    assert set(again.relations) == set(concept.relations) and zeroc.diff(again, concept).isomorphic
    schema = json.loads((ROOT / "zeroc/concepts/concept.schema.json").read_text())
    jsonschema.validate(again.to_dict(), schema)


@pytest.mark.parametrize(
    ("old", "new"),
    [('"chain"', '"ring"'), ("acute", "obtuse"), ("head.base", "head.a"), ("not longer", "longer"), ("l.first", "l")],
)
def test_diff_counts_one_edit_for_each_change(old, new):
    one, other = (zeroc.Concept.from_dict(json.loads(json.dumps(COMET).replace(old, each))) for each in (old, new))
    (edit,) = zeroc.diff(one, other).edits
    assert new.strip('"') in edit and fingerprint(one) != fingerprint(other)


def test_diff_reads_a_chain_either_way_and_minds_no_name():
    inward, outward = ({"parts": {word: {"is": "Rect", "chain": word}}} for word in ("inside", "encloses"))
    assert zeroc.diff(inward, outward).isomorphic
    assert zeroc.diff(COMET, json.loads(json.dumps(COMET).replace("tail", "wake"))).isomorphic


def test_a_figure_shows_the_series_and_marks_it_where_a_step_fails():
    tail, _ = outline(zeroc.Concept.from_dict(COMET)).nodes[::-1]
    assert [word.text for word in tail.words] == ["Line", "count 3+", "chain acute", "chain not crosses"]
    for lines, fails in ((box(1 + 1j, 6, 4), False), (steps(4), True)):
        found = exactly(grid(lines), "Polygon", best=True)
        marks = diagram(outline(found.plan), found.instances[0].graph_terms).marks
        assert any(isinstance(mark, Box) and mark.stroke == FAILED for mark in marks) == fails
    head, _ = outline(zeroc.Concept.from_dict(COMET)).nodes
    terms = {"meets(head.a, head.b)": 0.1, "longer(head.a, tail.first)": 7, "length(tail) > length(head.a)": 7}
    assert head.words[0].inner(terms) == [0.1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("  c: {is: Line, chian: meets}", 'did you mean "chain"'),
        ("  c: {is: Line, chain: meats}", 'did you mean "meets"'),
        ("  c: {is: Line, chain: vertical}", "describes one part"),
        ("  c: {is: Line, chain: []}", "takes a relation"),
        ("  c: {is: Line, chain: meets, ring: meets}", "not both"),
        ("  c: {is: Line, chain: [meets, not meets]}", "both required and negated"),
        ("  c: {is: Line, ring: meets, count: 2+}", "3 members or more"),
        ("  c: {is: Line, chain: meets, count: 0-4}", "make it a sub-concept"),
        ("  c: {is: object, chain: meets}", "applies to a Line"),
        ("  c: {is: Line, turns: same}", 'needs "chain" or "ring"'),
        ("  c: {is: Line, chain: meets, turns: left}", "alternate or same"),
        ("  c: {is: object, chain: touches, turns: same}", "needs strokes that join"),
        ("relations: [[tail, meets, tail]]", "to itself.*chain: meets"),
        ("relations: [[tail, meets, rim]]", "both counted"),
        ("relations: [[tail.frist, meets, box]]", 'did you mean "first"'),
        ("relations: [[tial.first, meets, box]]", 'did you mean "tail"'),
        ("relations: [[rim.first, meets, box]]", "is a ring, so it has no end"),
        ("relations: [[tail.first, meets, box.base]]", 'has no part "base"; it has top, right'),
        ("relations: [[tail.first.end, meets, box]]", "is a Line, which has no parts"),
        ("relations: [[box.top, meets, box]]", "a part of itself"),
    ],
)
def test_a_fault_names_its_line(tmp_path, line, message):
    declared = "parts:\n  tail: {is: Line, chain: meets}\n  rim: {is: Line, ring: meets}\n  box: Rect\n"
    (path := tmp_path / "bad.yaml").write_text(f"{declared}{line}\n")
    with pytest.raises(zeroc.ConceptError, match=f"bad.yaml:5: .*{message}"):
        exactly(grid(), path)


def test_a_part_whose_own_name_has_a_dot_is_as_it_was():
    old = zeroc.Concept.from_dict({"parts": {"a": "Line", "a.b": "Line"}, "relations": [["a", "meets", "a.b"]]})
    assert old.format == 1 and exactly(grid(steps(2)), old).present
