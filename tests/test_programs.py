"""The program language and the executor."""

from itertools import permutations

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import zeroc
from zeroc.concepts.library import Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.scene import Scene
from zeroc.match.beam import Beam
from zeroc.match.matcher import Matcher
from zeroc.match.poisson_binomial import count_distribution
from zeroc.questions.executor import World, execute
from zeroc.questions.operators import LEFT, NeSyCoCo
from zeroc.questions.program import parse_program


@st.composite
def claims(draw, scope=(), depth=3):
    """Draw the text of a Boolean program, which is also Python."""

    def bound(name):
        variable = f"v{len(scope)}"
        return f"{name}(Object, lambda {variable}: {draw(claims((*scope, variable), depth - 1))})"

    def argument():
        return bound("iota") if depth > 0 and draw(st.integers(0, 3)) == 0 else draw(st.sampled_from(scope))

    kinds = ["p", "q", "r", "distinct"] * bool(scope) + ["exists", "forall", "count", "and", "or", "not"] * (depth > 0)
    kind = draw(st.sampled_from(kinds if scope else ["exists", "forall", "count"]))
    if kind in ("p", "q"):
        return f"{kind}({argument()})"
    if kind in ("r", "distinct"):
        return f"{kind}({argument()}, {argument()})"
    if kind == "count":
        return f"{draw(st.sampled_from(['equal', 'greater_than', 'less_than']))}({bound('count')}, {bound('count')})"
    if kind in ("exists", "forall"):
        return bound(kind)
    sides = [draw(claims(scope, depth - 1)) for _ in range(2)]
    return f"(not {sides[0]})" if kind == "not" else f"({sides[0]} {kind} {sides[1]})"


def boolean(text, tables):
    """The slow twin: run the text as Python, with an iota as the list of objects that fit."""
    objects = [[n] for n in range(len(tables["p"]))]
    names = {
        "Object": objects,
        "exists": lambda all_, f: any(map(f, all_)),
        "forall": lambda all_, f: all(map(f, all_)),
        "count": lambda all_, f: sum(map(f, all_)),
        "iota": lambda all_, f: [x[0] for x in all_ if f(x)],
        "equal": int.__eq__,
        "greater_than": int.__gt__,
        "less_than": int.__lt__,
        "p": lambda xs: any(tables["p"][x] for x in xs),
        "q": lambda xs: any(tables["q"][x] for x in xs),
        "r": lambda xs, ys: any(tables["r"][x, y] and x != y for x in xs for y in ys),
        "distinct": lambda xs, ys: any(x != y for x in xs for y in ys),
    }
    return eval(text, names)


def batch(seed, sizes):
    rng, most = np.random.default_rng(seed), max(1, *sizes)
    tables = {name: rng.random((len(sizes), *[most] * arity)) < 0.5 for name, arity in (("p", 1), ("q", 1), ("r", 2))}
    present = torch.arange(most) < torch.tensor(sizes)[:, None]
    return tables, World(present, lambda name, arity: torch.tensor(tables[name]).float().logit())


@settings(max_examples=300)
@given(claims(), st.integers(0, 999))
def test_on_scores_of_0_and_1_the_executor_is_boolean_logic(text, seed):
    sizes = [0, 1, 3, 4]
    tables, world = batch(seed, sizes)
    program = parse_program(text)
    assert parse_program(str(program)) == program
    expected = [
        bool(boolean(text, {name: table[(n, *[slice(size)] * (table.ndim - 1))] for name, table in tables.items()}))
        for n, size in enumerate(sizes)
    ]
    # A comparison of counts is soft even on exact counts, so it is rounded here and tested below.
    sharp = type("Sharp", (NeSyCoCo,), {"compare": lambda *arguments: NeSyCoCo.compare(*arguments).round()})()
    assert execute(program, world, sharp).value.tolist() == expected
    if "iota" not in text:
        assert (execute(program, world, LEFT()).value > 0).tolist() == expected


def test_comparisons_and_iota_follow_the_papers_formulas():
    operators, one, two = NeSyCoCo(), torch.tensor(1.0), torch.tensor(2.25)
    assert operators.compare("equal", one, two) == torch.tensor(4 - 8 * 1.25).sigmoid()
    assert (
        operators.compare("greater_than", two, one)
        == operators.compare("less_than", one, two)
        == torch.tensor(4 * 1.25 - 2).sigmoid()
    )
    scores = torch.tensor([0.2, 0.4])
    assert operators.iota(scores).tolist() == [0.5, 1] and torch.equal(NeSyCoCo(training=True).iota(scores), scores)
    assert operators.iota(torch.zeros(2)).tolist() == [0, 0]


@pytest.mark.parametrize("operators", [NeSyCoCo, LEFT])
@pytest.mark.parametrize(
    "text",
    [
        "count(Object, lambda x: red(x) or not left(x, iota(Object, lambda y: cube(y))))",
        "describe(Size, iota(Object, lambda x: forall(Object, lambda y: left(x, y) or red(y))))",
        "equal(count(Object, lambda x: red(x)), count(Object, lambda x: cube(x)))",
    ],
)
def test_gradients_match_finite_differences_and_an_empty_scene_is_safe(operators, text):
    def value(unary, binary):
        words = {"red": 0, "cube": 1, "small": 2, "large": 3}
        world = World(
            torch.tensor([[1, 1, 1], [0, 0, 0]]) > 0, lambda name, arity: unary[words[name]] if arity == 1 else binary
        )
        return execute(parse_program(text), world, operators(training=True)).value

    generator = torch.Generator().manual_seed(0)
    inputs = [
        torch.randn(shape, generator=generator, dtype=torch.double, requires_grad=True)
        for shape in ((4, 2, 3), (2, 3, 3))
    ]
    assert torch.autograd.gradcheck(value, inputs) and value(*inputs).isfinite().all()
    assert torch.autograd.grad(value(*inputs)[0].sum(), inputs[0])[0].abs().sum() > 0


def test_the_distribution_of_a_count():
    assert count_distribution(torch.tensor([[0.5, 0.2, 1.0]]))[0].tolist() == pytest.approx(
        [0, 0.4, 0.5, 0.1], abs=1e-6
    )


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_a_concept_graphs_score_is_its_programs(seed, size):
    rng, names = np.random.default_rng(seed), "abcd"[:size]
    parts = [{"kind": "object", "box": (n, n, n, n), "score": rng.uniform(0.53, 0.98)} for n in range(5)]
    scene = Scene.from_parts(parts, (5, 5), {"red": rng.uniform(0.1, 0.99, 5), "left": rng.uniform(0.1, 0.99, (5, 5))})
    edges = [
        [a, str(rng.choice(["left", "not left"])), b] for a, b in permutations(names, 2) if a < b and rng.random() < 0.6
    ]
    vocabulary = scene.model.vocabulary
    concept = zeroc.Concept.from_dict(
        {"parts": dict.fromkeys(names, "object") | {"a": ["object", "red"]}, "relations": edges}
    )
    energy = Beam(Matcher(scene, Resolver(vocabulary, Library()).plan(concept), False, 10**6), width=120).nearest().cost
    terms = [f"distinct({', '.join(names)})"] * (size > 1) + [
        "red(a)",
        *(f"object({n})" for n in names),
        *(f"{w}({a}, {b})" for a, w, b in edges),
    ]
    text = "".join(f"exists(Object, lambda {n}: " for n in names) + " and ".join(terms) + ")" * size
    score = zeroc.evaluate(text, scene).item()
    assert np.exp(-energy) == pytest.approx(score, rel=1e-3)


@pytest.mark.parametrize(
    ("body", "kinds"),
    [("pixel(x)", {"pixel"}), ("(cluster(x) or hole(x)) and pixel(x)", {"cluster"})],
)
def test_a_name_is_the_attribute_where_its_subject_has_a_kind_or_a_choice_of_kinds(body, kinds):
    image = [[0, 0, 0, 0, 0], [0, 1, 0, 2, 2], [0, 0, 0, 0, 0]]
    answer = zeroc.ask(image, program=f"count(Object, lambda x: {body})", model="exact")
    assert answer.answer == "1" and {each.kind for each in answer.objects} == kinds


def test_both_forms_of_describe_are_one_program():
    iota = "iota(Object, lambda x: cube(x))"
    assert parse_program(f"describe(Color, lambda k: color(k, {iota}))") == parse_program(f"describe(Color, {iota})")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exists(Object, lambda x: red(y))", 'character 30: "y" is not bound'),
        ("exists(Object, lambda x: exists(Object, lambda x: red(x)))", "already bound"),
        ("exists(Object, lambda x: count(Object, lambda y: red(y)))", "expected a truth value, but this is a number"),
        ("equal(count(Object, lambda x: red(x)), 3.5)", "compared as whole numbers"),
        ("exists(Object, lambda x: x == x)", "unexpected '='"),
        ("iota(Object, lambda x: red(x))", "use point"),
        ("not point(Object, lambda x: red(x))", "an object as the answer"),
        ("describe(Colour, iota(Object, lambda x: red(x)))", 'did you mean "Color"?'),
        ("exists(Action, lambda x: red(x))", "ranges over Object"),
        ("exists(Object, lambda x: between(x, x, x))", "one or two objects"),
        ("exists(Object, lambda x: red(x)", "bracket"),
        ("__import__('os')", "unexpected"),
        ("(" * 51 + "x" + ")" * 51, "50 levels"),
        ("not " * 2000 + "x", "50 levels"),
        ("x" * 10_001, "10,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_program_says_where_and_why(text, cause):
    with pytest.raises(zeroc.ProgramError) as error:
        parse_program(text)
    assert cause in str(error.value)


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            [
                "exists(",
                "describe(",
                "iota(",
                "equal(",
                "not_(",
                "Object",
                "Color",
                ",",
                "lambda x:",
                "x",
                "p(",
                ")",
                " not ",
                " and ",
            ]
        ),
        max_size=12,
    )
)
def test_any_text_parses_or_gets_one_line(tokens):
    try:
        program = parse_program("".join(tokens) + ")" * ("".join(tokens).count("(") - tokens.count(")")))
    except zeroc.ProgramError as error:
        assert "\n" not in str(error)
    else:
        assert parse_program(str(program)) == program


def test_a_table_is_sized_before_it_is_built():
    text = (
        "".join(f"exists(Object, lambda v{n}: " for n in range(8))
        + f"distinct({', '.join(f'v{n}' for n in range(8))})"
        + ")" * 8
    )
    with pytest.raises(zeroc.ProgramError, match="8 of 30 objects"):
        execute(parse_program(text), World(torch.ones(1, 30) > 0, None), NeSyCoCo())
