"""Questions as people ask them: numbers, superlatives, choices, and loose wording."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from drawings import LETTERS, ROOT, beside
from hypothesis import given, settings
from hypothesis import strategies as st

import zeroc
from zeroc.data.reascan.worlds import Reascan
from zeroc.domains.clevr import files as clevr_files
from zeroc.domains.clevr.world import scatter
from zeroc.questions.english import lexicon
from zeroc.questions.program import parse_program

ASKER = clevr_files.scene_graph_asker()


def thing(description, x, y):
    """Place an object at a pixel. Lower in the picture is nearer."""
    across, back = (x - 240) / 48, (160 - y) / 24
    return dict(zip(("size", "color", "material", "shape"), description.split(), strict=True)) | {
        "3d_coords": [0.6563 * across - 0.7545 * back, 0.7545 * across + 0.6563 * back, 0],
        "pixel_coords": [x, y, 11.3 + 0.9 * back],
    }


# From left to right. The red cube stands before the gray cylinder, and hides a part of it.
SCENE = clevr_files.true_scene(
    "",
    [
        thing("small blue rubber sphere", 60, 150),
        thing("large yellow metal cylinder", 150, 140),
        thing("small cyan metal sphere", 225, 130),
        thing("large red metal cube", 310, 125),
        thing("small gray rubber cylinder", 335, 90),
        thing("small red rubber cube", 370, 230),
        thing("large red rubber sphere", 440, 200),
    ],
)
ANSWERS = """
Are there 2 cubes? yes | Are there two spheres? no | Is there only one yellow thing? yes
Are there at least three balls? yes | Are there more than 3 red items? no | Is the number of cylinders equal to 2? yes
Are two of the spheres small? yes | How many more red things are there than blue things? 2
What is the number of spheres minus the number of cubes? 1 | Do spheres outnumber cubes? yes
Are there as many cubes as cylinders? yes | Are there more red things than everything else? no
What color is the leftmost object? blue | What shape is the thing on the far right? sphere
What color is the ball on the left? blue | What color is the cylinder in the back? gray
What shape is closest to the camera? cube | What color is the object second from the left? yellow
What color is the smallest cylinder? gray | What material is the larger cube? metal
What color is the largest ball? red
What color is the sphere in the middle? cyan | How many things are on the left? 3
Is the cube in the back larger than the cyan ball? yes | How many things are smaller than the yellow cylinder? 4
Is the blue ball closer than the gray cylinder? yes | Is the yellow thing the largest cylinder? yes
What color are the two objects closest to the front? red
What shape is the object next to the large ball? cube | Is the blue ball next to the large ball? no
What color is the sphere closest to the metal cube? cyan | What color is the thing farthest from the large ball? blue
What color is the object between the blue ball and the cyan ball? yellow
What color is the sphere between the two cylinders? cyan | Is there a cube between the small spheres? no
What color is the partially hidden cylinder? gray | What is hidden behind the shiny cube? cylinder
Are all the cubes red? yes | Are both cylinders metal? no | Are the cubes the same color? yes
Are the two cubes the same color and size? no | Are the cylinders different colors? yes
Are most of the objects small? yes | Are most of the spheres metal? no | Is everything red? no
Are any two objects the same shape and color? yes | Are there any identical objects? no
How many things are the same color? 3 | Is the blue ball the only one of its color? yes
How many objects are not the same shape as the blue ball? 4
How many colours are there? 5 | How many different shapes are red? 2 | How many shapes are red? 3
How many different colors of spheres are there? 3
What is the most common color? red | Which shape is most common? sphere | Which material is the least common? metal
What color is shared by three objects? red | What shape are there three of? sphere | What color are the cubes? red
What shape is the red thing that is different from the others? sphere
What color is the sphere that is a different material from the other spheres? cyan
Is the large ball metal or rubber? rubber | Is the large ball shiny or matte? rubber
Is the blue thing a cube or a ball? sphere
Is the large ball either metal or rubber? yes | Is the large ball blue or green? none
Are there more cubes or spheres? sphere | Are there fewer shiny or matte things? metal
What is left of the yellow cylinder, a cube or a ball? sphere
How many objects are there besides the cubes? 5 | How many things other than spheres are red? 2
If you remove the cylinders, how many objects are left? 5 | Are all the metal things except the cyan one large? yes
What material is the small cube in front of the big one? rubber | How many cubes and cylinders are there? 4
What shape is the gold thing? cylinder | How many teal objects are there? 1 | How many round things are dull? 2
What color is the little silver object? gray | How many squares are in the picture? 2
how many non-red items are shown 4
Of the red things, how many are large? 2 | There's a block behind the cyan ball. What material is it? metal
Is the thing behind the metal cube the same material? no | Is the thing in front of the large ball the same color? yes
Are the cubes the same color but different sizes? yes | Are the cylinders the same color but different sizes? no
How many things are the same color as the large ball but a different size? 1
Does the yellow cylinder have another object of the same color? no | How many cubes have a ball the same color? 2
Is there a gold thing? yes | Is there a silver rubber thing? yes | How many things are the color red? 3
Are any colors duplicated? yes | Which color repeats? red | How many colors appear only once? 4
Is red the most dominant color? yes | Is gray the most dominant color? no | Is cube the least common shape? no
Are there more cyan, red, or gray object in this picture? red
"""
CASES = [each.strip().rsplit(" ", 1) for line in ANSWERS.strip().splitlines() for each in line.split("|")]


def answer(question, scene=SCENE):
    return ASKER.answer(ASKER.question(question), scene)


@pytest.mark.parametrize(("question", "expected"), CASES)
def test_each_form_is_answered_and_its_program_can_be_run(question, expected):
    found = answer(question)
    assert found.answer == expected, found.program
    assert ASKER.answer(ASKER.program(found.program), SCENE).answer == expected
    assert str(parse_program(found.program)) == found.program and json.dumps(found.to_json(), allow_nan=False)


def test_where_several_fit_the_nearest_is_meant_and_a_warning_says_so():
    found = answer("What color is the object to the right of the blue ball?")
    assert found.answer == "yellow" and "distance(" in found.program and "6 objects fit" in found.warnings[0]
    assert "distance(" not in answer("What color is the object to the left of the yellow cylinder?").program


@pytest.mark.parametrize(
    ("question", "slip"),
    [
        ("what color is the smallestt cylinder", '"smallestt" as "smallest"'),
        ("What color is the cylnder in the back?", '"cylnder" as "cylinder"'),
        ("Whatcolor is the small cylinder/", '"Whatcolor" as "what color"'),
    ],
)
def test_a_slip_is_mended_with_a_warning(question, slip):
    found = answer(question)
    assert found.answer == "gray" and found.warnings == (f"read {slip}",)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("What shape is reflected in the cube?", '"reflected" is not a known word'),
        ("How many black things are there?", '"black"'),
        ("What is the color in front of the large ball?", '"color" does not fit'),
        ("What color is the second cube?", "needs an order"),
        ("What is between the cube?", "needs two things"),
        ("Is the cube left or right of the ball?", "choice between relations"),
        ("What shape is the thing that matches the cube?", "does not say in what"),
        ("Are there more red cubes or blue spheres?", "does not fit"),
        ("What color is the largest ball" + " behind the largest ball" * 12, "over the limit|too many comparisons"),
    ],
)
def test_what_it_cannot_read_is_refused(question, cause):
    with pytest.raises(zeroc.ProgramError, match=cause):
        ASKER.question(question)


@given(st.integers(0, 10**6))
def test_answers_equal_plain_arithmetic_on_random_scenes(seed):
    things = scatter(np.random.default_rng(seed), 3 + seed % 7)
    scene, colours = clevr_files.true_scene("", things), Counter(each["color"] for each in things)
    cubes = [each for each in things if each["shape"] == "cube"]
    expected = {
        "How many colors are there?": len(colours),
        "Are most of the things metal?": 2 * sum(each["material"] == "metal" for each in things) > len(things),
        "Are all cubes the same size?": len({each["size"] for each in cubes}) <= 1,
        "Are there at least 2 cubes?": len(cubes) >= 2,
        "How many things are the only one of their color?": list(colours.values()).count(1),
        "How many more things are there than cubes?": len(things) - len(cubes),
        "Is the largest thing large?": any(each["size"] == "large" for each in things),
    }
    assert {q: answer(q, scene).answer for q in expected} == {
        q: str(a).replace("True", "yes").replace("False", "no") for q, a in expected.items()
    }
    for question, end in (("What is the commonest colour?", max), ("What is the rarest colour?", min)):
        tied = {colour for colour, number in colours.items() if number == end(colours.values())}
        assert set(answer(question, scene).answer.split(", ")) == tied


PHRASES = sorted({" ".join(each) for each in list(lexicon.fixed()[0])[::9]} | set(" ".join(map(str, CASES)).split()))


@settings(max_examples=250)
@given(
    st.sampled_from([question for question, _ in CASES]),
    st.integers(0, 12),
    st.integers(0, 2),
    st.sampled_from(PHRASES),
)
def test_a_question_with_a_word_changed_is_answered_or_gets_one_line(question, at, dropped, phrase):
    words = question.split()
    try:
        query = ASKER.question(" ".join([*words[:at], phrase.strip("[]',"), *words[at + dropped :]]))
    except zeroc.ZeroCError as error:
        assert "\n" not in str(error)
    else:
        for scene in (SCENE, clevr_files.true_scene("", [])):
            found = ASKER.attempt(query, scene)
            assert 0 <= found.confidence <= 1 if isinstance(found, zeroc.Answer) else "\n" not in found.error


@pytest.mark.parametrize("model", ["exact", "grid"])
def test_the_forms_work_on_grids(model):
    image = beside(LETTERS["Lshape"], 3 * LETTERS["Eshape"], 4 * LETTERS["Plus"], 3 * LETTERS["Rect"])
    expected = {
        "What colour is the leftmost object?": "blue",
        "How many colours are there?": "3",
        "What is the most common colour?": "green",
        "What colour is the object between the two green objects?": "yellow",
        "What colour is the object closest to the blue one?": "green",
        "Is the rightmost object a Rect or a Plus?": "rect",
        "Is the largest green object bigger than the blue one?": "yes",
        "Are there exactly 4 objects?": "yes",
        "Are there more vertical or horizontal lines?": "horizontal",
        "Is the longest line vertical?": "yes",
    }
    found = list(zeroc.ask_all(image, list(expected), model=model))
    assert {each.question: each.answer for each in found} == expected


def test_a_models_own_word_wins_over_the_computed_one():
    parts = [{"kind": "cup", "box": (0, column, 4, column + 4)} for column in (0, 6, 50)]
    asked = "How many cups are next to a cup?"
    assert zeroc.ask(zeroc.Scene.from_parts(parts, (9, 60)), asked).answer == "2"
    own = {"next_to": np.eye(3)[::-1] * [1, 0, 0], "minus": np.tri(3), "area": [1, 0, 1], "which": [1, 0, 0]}
    scene = zeroc.Scene.from_parts(parts, (9, 60), own)
    assert zeroc.ask(scene, asked).answer == "1"
    body = "area(x) and not which(x) and minus(x, iota(Object, lambda y: which(y))) and greater_than(area(x), 1)"
    assert zeroc.ask(scene, program=f"count(Object, lambda x: {body})").answer == "1"


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("count(Object, lambda x: big(x) and shiny(x))", "2"),
        ("count(Object, lambda x: gold(x) or ball(x))", "4"),
        ("count(Object, lambda x: left_of(x, iota(Object, lambda y: teal(y))))", "2"),
        ("plus(count(Object, lambda x: cube(x)), 10)", "12"),
        ("forall(Shape, lambda s: exists(Object, lambda x: s(x) and rubber(x)))", "yes"),
    ],
)
def test_programs_have_numbers_and_know_the_grammars_synonyms(program, expected):
    found = ASKER.answer(ASKER.program(program), SCENE)
    assert (found.answer, found.warnings) == (expected, ())


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("which(Colour, lambda c: 1)", 'did you mean "Color"'),
        ("rarest(Color, lambda c: exists(Object, lambda x: c(x)))", "cannot be a truth value"),
        ("which(red and blue, lambda c: 1)", "words joined by or"),
        ("count(Color, lambda c: exists(Object, lambda x: c(x, x)))", "a word of one object"),
        ("exists(Object, lambda x: equal(depth(x), 3))", "expected a number"),
    ],
)
def test_a_bad_choice_or_amount_says_why(program, cause):
    with pytest.raises(zeroc.ProgramError, match=cause):
        parse_program(program)


def test_small_and_big_in_a_program_are_the_grammars_comparisons():
    picture = Reascan().example(0, 0).image
    program = "point(Object, lambda x: small(x) and red(x) and inside(x, iota(Object, lambda y: box(y) and big(y))))"
    assert zeroc.ask(picture, program=program, model="reascan").program == (
        "point(Object, lambda x: exists(Object, lambda other1: red(other1) and smaller(x, other1)) and red(x) and "
        "inside(x, iota(Object, lambda y: box(y) and exists(Object, lambda other: box(other) and smaller(other, y)))))"
    )


def test_the_command_shows_a_choice_and_draws_it(cli):
    asked = ("ask", "Are there more cubes or spheres?", ROOT / "tests/fixtures/golden/table.png", "--model", "clevr")
    run = cli(*asked, "--figure", "a.png")
    assert run.code == 0 and "which(cube or sphere, lambda c:" in run.out and Path("a.png").exists()
