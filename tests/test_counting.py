"""Concept format 2: counted parts and "or", against enumeration and against programs."""

import json
import math
from itertools import product

import jsonschema
import numpy as np
import pytest
import torch
from drawings import LETTERS, ROOT, beside
from hypothesis import given, settings
from hypothesis import strategies as st
from test_objects import YARD, boxes, concept, grid

import zeroc
from zeroc.experiments.enumeration import Enumerator
from zeroc.experiments.objects import against_enumeration, ladder, random_concept
from zeroc.match.poisson_binomial import chance_of_count, count_distribution

SHAPES = st.sampled_from([(1, 0), (2, 0), (3, 0), (1, 1), (2, 1), (1, 2), (0, 1)])


def problem(seed, shape):
    rng = np.random.default_rng(seed)
    return rng.choice(3, rng.integers(3, 8, 2), p=rng.dirichlet([3, 4, 1])), random_concept(rng, *shape)


def painted(lines):
    image = np.zeros(lines[:, 2:].max(0) + 3, int)
    for top, left, bottom, right in lines + 1:
        image[top : bottom + 1, left : right + 1] = 1
    return image


def program_of(graph):
    """Count the candidates that can be a concept's first part; or with no ordinary part, say whether it holds."""

    def said(word, *names):
        return "(" + " or ".join(f"{'not ' * no}{name}({', '.join(names)})" for name, no in word.options) + ")"

    def fits(part, placed):
        stated = (edge for edge in graph.relations if part in edge[::2] and set(edge[::2]) <= {part, *placed})
        terms = [*(said(word, part) for word in graph.parts[part]), *(said(word, a, b) for a, word, b in stated)]
        return " and ".join([*terms, *(f"distinct({part}, {other})" for other in placed)])

    ordinary, body = [part for part in graph.parts if part not in graph.counts], []
    for part, (least, most) in graph.counts.items():
        number = f"count(Object, lambda {part}: {fits(part, ordinary)})"
        body += [f"not less_than({number}, {least})", *[f"not greater_than({number}, {most})"] * (most is not None)]
    for place, part in reversed(list(enumerate(ordinary))):
        inner = " and ".join([fits(part, ordinary[:place]), *body])
        body = [f"{'exists' if place else 'count'}(Object, lambda {part}: {inner})"]
    return " and ".join(body)


@settings(max_examples=150)
@given(st.integers(0, 10**6), SHAPES)
def test_a_concept_its_program_and_enumeration_agree(seed, shape):
    image, graph = problem(seed, shape)
    truth, options = Enumerator(image, 0), {"model": "exact", "background": 0}
    found = zeroc.detect(image, graph, match="part", max_instances=10**5, **options)
    counts = against_enumeration(found.instances, truth, graph)
    assert (counts["false"], counts["missed"], found.truncated) == (0, 0, False)
    assert found.present or found.reason

    answer, placements = (
        zeroc.ask(image, program=program_of(graph), operators="left", **options),
        truth.placements(graph),
    )
    if not shape[0]:
        assert answer.answer == ("yes" if placements else "no")
        return
    scores = next(step.scores for step in reversed(answer.steps) if isinstance(step.scores, list))
    chosen = {
        (part.kind, *map(tuple, part.pixels.tolist()))
        for part, p in zip(answer.objects, scores, strict=True)
        if p > 0.5
    }
    assert chosen == {(placed["p0"].kind.lower(), *sorted(placed["p0"].cells)) for placed, _ in placements}


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([(2, 0), (1, 1)]))
def test_the_learned_model_agrees_with_enumeration_in_a_scene_too_large_for_tables(seed, shape):
    rng = np.random.default_rng(seed)
    image, graph = rng.choice(3, (13, 13), p=[0.4, 0.5, 0.1]), random_concept(rng, *shape)
    with pytest.MonkeyPatch.context() as patch:
        for module in ("core.scene", "match.matcher", "match.counter"):
            patch.setattr(f"zeroc.{module}.DENSE", 2)
        found = zeroc.detect(image, graph, match="part", max_instances=10**5, background=0)
    counts = against_enumeration(found.instances, Enumerator(image, 0), graph)
    assert (counts["false"], counts["missed"]) == (0, 0)


@pytest.mark.parametrize("rungs", [2, 3, 9, 20])
def test_one_file_finds_a_ladder_of_any_length_and_no_comb(rungs):
    rng = np.random.default_rng(rungs)
    image = painted(ladder(rng, rungs))
    (found,) = zeroc.detect(image, "Ladder", background=0).instances
    assert (found.mask == image).all() and len(found.members["rungs"]) == rungs and found.uncovered == 0
    assert list(found.parts) == ["left", "right", "rungs"] and found.score > 0.9
    record = found.to_json()
    assert (
        record["members"]["rungs"] == record["parts"]["rungs"]["members"] and len(record["members"]["rungs"]) == rungs
    )
    assert not zeroc.detect(painted(ladder(rng, rungs, rails=1)), "Ladder", background=0).present


def test_an_absence_is_explained_by_the_number_found():
    assert zeroc.detect(LETTERS["Hshape"], "Ladder").reason == "the nearest match fails count 2+(rungs): there is 1"
    three = concept({"all": {"is": "hole", "count": 3}})
    assert zeroc.detect(YARD, three).reason == "the image fails count 3(all): there are 2"
    assert "found no Line" in zeroc.detect([[0, 0], [0, 1]], "Ladder").reason


def test_members_help_to_cover_an_object_but_bring_none():
    image = painted(np.array([[0, 0, 6, 0], [0, 4, 6, 4], [2, 0, 2, 4], [4, 0, 4, 4]]))
    image[1, 0] = 1
    assert not zeroc.detect(image, "Ladder").present and zeroc.detect(image, "Ladder", match="part").present
    boxed = grid("2222222", "2.....2", "2.111.2", "2.1...2", "2.....2", "2222222")
    marked = concept({"box": "Rect", "marks": {"is": "Line", "count": 1}}, ("marks", "inside", "box"))
    assert zeroc.detect(boxed, marked, background=0).present


def test_counted_parts_alone_are_about_the_whole_image():
    (none,) = zeroc.detect(YARD, concept({"a": {"is": ["object", "maroon"], "count": 0}})).instances
    assert (none.box, none.members, none.score) == (None, {"a": []}, pytest.approx(1))
    assert zeroc.detect([[0]], concept({"a": {"is": "Line", "count": "0-1"}})).present
    letters = beside(LETTERS["Fshape"], LETTERS["Eshape"], LETTERS["Fshape"])
    for match, number in (("whole", 2), ("part", 4)):
        (found,) = zeroc.detect(letters, concept({"a": {"is": "Fshape", "count": "1+"}}), match=match).instances
        assert len(found.members["a"]) == number


def test_counts_and_choices_nest(tmp_path):
    steps = painted(ladder(np.random.default_rng(0), 3))
    image = np.pad(np.pad(beside(steps, 3 * LETTERS["Tshape"]), 1, constant_values=2), 1)
    inner = concept(
        {"box": "Rect", "things": {"is": "Ladder or Lshape or Tshape", "count": 2}}, ("things", "inside", "box")
    )
    outer = concept({"a": inner, "rest": {"is": "Pixel", "count": 0}})
    (found,) = zeroc.detect(image, outer).instances
    assert (found.mask == (image > 0)).all() and {"count 2(a.things)", "count 0(rest)"} <= found.terms.keys()
    kinds = {part.kind: part for part in found.members["a.things"]}
    assert kinds.keys() == {"Ladder", "Tshape"} and len(kinds["Ladder"].parts["rungs"].members) == 3
    assert zeroc.detect(np.where(image == 3, 0, image), outer).reason.endswith("count 2(a.things): there is 1")
    zeroc.save_concept(outer, tmp_path / "Outer.yaml")
    assert zeroc.ask(image, "How many outers are there?", library=tmp_path).answer == "1"
    assert zeroc.draw(zeroc.detect(image, outer), tmp_path / "found.png").axes


def test_or_joins_kinds_of_any_size_and_not_binds_to_one_word():
    image = beside(LETTERS["Lshape"], LETTERS["Eshape"], LETTERS["Tshape"])
    found = zeroc.detect(image, concept({"a": "Lshape or Eshape"}))
    assert sorted(each.parts["a"].kind for each in found.instances) == ["Eshape", "Lshape"]
    assert len(boxes(zeroc.detect(YARD, concept({"a": ["object", "not pixel or green"]})))) == 4
    assert "fails" in zeroc.detect(LETTERS["Plus"], concept({"a": "Lshape or Tshape"})).reason


def test_a_count_scores_its_chance():
    parts = [{"kind": "cup", "box": (0, n, 0, n), "score": score} for n, score in enumerate((0.9, 0.8, 0.3))]
    scene = zeroc.Scene.from_parts(parts, (1, 3))
    (found,) = zeroc.detect(scene, concept({"cups": {"is": "cup", "count": "2+"}})).instances
    assert (
        found.score == pytest.approx(0.9 * 0.8 + 0.9 * 0.2 * 0.3 + 0.1 * 0.8 * 0.3) and len(found.members["cups"]) == 2
    )


@given(st.lists(st.floats(0, 1), max_size=6))
def test_the_chances_of_a_count_are_those_of_every_outcome(chances):
    expected = np.zeros(len(chances) + 1)
    for outcome in product((0, 1), repeat=len(chances)):
        expected[sum(outcome)] += math.prod(p if on else 1 - p for p, on in zip(chances, outcome, strict=True))
    assert count_distribution(np.array(chances)) == pytest.approx(expected)
    assert count_distribution(torch.tensor([chances] * 2))[1].numpy() == pytest.approx(expected, abs=1e-6)
    for least, most in ((0, 0), (1, 2), (2, None), (9, None)):
        allowed = expected[least : None if most is None else most + 1]
        assert chance_of_count(np.array(chances), least, most) == pytest.approx(allowed.sum(), abs=1e-5)


def test_the_law_of_a_count_has_a_slope():
    chances = torch.tensor([[0.3, 0.9, 0.5]], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(count_distribution, chances)


@given(st.integers(0, 10**6), SHAPES)
def test_every_file_format_keeps_a_concept_in_the_lowest_format(tmp_path_factory, seed, shape):
    graph, folder = problem(seed, shape)[1], tmp_path_factory.mktemp("formats")
    for name, node_link in (("a.yaml", False), ("b.json", False), ("c.json", True), ("d.graphml", False)):
        zeroc.save_concept(graph, folder / name, node_link=node_link)
        again = zeroc.load_concept(folder / name)
        assert (again.parts, again.counts, set(again.relations)) == (graph.parts, graph.counts, set(graph.relations))
    document = json.loads((folder / "b.json").read_text())
    jsonschema.validate(document, json.loads((ROOT / "zeroc/concepts/concept.schema.json").read_text()))
    assert document["format"] == 1 + (shape[1] > 0 or " or " in json.dumps(document))


def test_show_and_diff_know_counts_and_choices(cli, tmp_path):
    text = cli("show", "Ladder").out
    assert "rungs: {is: Line, count: 2+}" in text and "[rungs, ends_on or crosses, left]" in text
    (tmp_path / "same.yaml").write_text(text.replace("ends_on or crosses", "Crosses OR ends-on"))
    (tmp_path / "three.yaml").write_text(text.replace("2+", "3"))
    assert zeroc.diff("Ladder", "same.yaml").isomorphic
    assert zeroc.diff("Ladder", "three.yaml").edits == ("~ rungs: Line, count 2+ -> rungs: Line, count 3",)
    assert cli("show", "Ladder", "-o", "l.dot").code == 0 and "count 2+" in (tmp_path / "l.dot").read_text()
    assert any("count 2+" in each.get_text() for each in zeroc.draw("Ladder").axes[0].texts)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        *(
            (f"  c: {{is: Line, count: {bad}}}", "is no count")
            for bad in ("-1", "3-2", "two", "1.5", "[2]", "true", "")
        ),
        ("  c: {is: Line, cuont: 2}", 'did you mean "count"'),
        ("  c: {count: 2}", 'needs "is"'),
        ("  c: Line or", "a word on each side"),
        ("  c: Line or vertical", "joins kinds or attributes"),
        ("  c: Line or not Lshape", "can be negated"),
        ("  c: [Line or object, vertical]", "applies to a Line"),
        ("relations: [[a, touches, b]]", "both counted.*chain: meets"),
    ],
)
def test_a_fault_in_format_2_names_its_line(tmp_path, line, message):
    (path := tmp_path / "bad.yaml").write_text(
        f"parts:\n  a: {{is: Line, count: 2}}\n  b: {{is: hole, count: 0}}\n{line}\n"
    )
    with pytest.raises(zeroc.ConceptError, match=f"bad.yaml:4: .*{message}"):
        zeroc.detect(YARD, path, model="exact")


def test_a_file_with_or_in_its_name_is_one_file(tmp_path):
    (tmp_path / "this or that.yaml").write_text("parts: {a: Lshape}")
    for spelling in ("./this or that.yaml", "this or that"):
        (tmp_path / "uses.yaml").write_text(f"parts: {{a: {spelling}}}")
        assert zeroc.detect(LETTERS["Lshape"], tmp_path / "uses.yaml").present


@pytest.mark.parametrize("method", ["joint", "langevin"])
def test_a_sampler_refuses_what_it_cannot_follow_before_it_reads_an_image(method):
    for graph, what in (
        ("Ladder", "a counted part"),
        ("Block", "computed"),
        (concept({"a": "Plus or Line"}), "choice"),
    ):
        with pytest.raises(zeroc.UsageError, match=f"--method {method} cannot follow .*{what}"):
            zeroc.detect_all(["missing.json"], graph, method=method)
    with pytest.raises(zeroc.UsageError, match="compose cannot follow Ladder"):
        zeroc.compose("Ladder", YARD)


def test_a_composed_energy_takes_the_best_of_joined_words():
    masks = np.random.default_rng(0).random((3, 2, *YARD.shape))

    def term(word):
        return list(zeroc.compose(concept({"a": "Line", "b": "Line"}, ("a", word, "b")), YARD).terms(masks).values())[2]

    assert term("faces or not crosses").tolist() == pytest.approx(term("faces").minimum(term("not crosses")).tolist())
