"""A question gets the right answer or a refusal: no word is passed over, and "the" is never guessed."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from drawings import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from test_everyday import ASKER, CASES, answer

import zeroc
from zeroc.data.clevr.questions import word_question
from zeroc.domains.clevr import files as clevr_files
from zeroc.domains.clevr.world import scatter
from zeroc.questions.english import grammar


def cases(text):
    pairs = (each.strip().rpartition("? ") for line in text.strip().splitlines() for each in line.split("|"))
    return [(f"{question}?", expected) for question, _, expected in pairs]


ON_A_TABLE = cases("""
How many things are neither balls nor cubes? 2 | How many things are neither red, blue, nor gray? 2
Is the cyan thing neither a cube nor a cylinder? yes | Is neither of the cubes metal? no
How many things are neither left of the cyan ball nor behind the metal cube? 4
Are there only cubes? no | Are only cubes red? no | Are only cylinders yellow? yes | Is only one ball small? no
Is the metal cube the only red thing? no | Is the blue ball the only blue thing? yes
What color is the only ball? none
Which is smaller, the blue ball or the yellow cylinder? sphere
Which is bigger: the metal cube or the rubber cube? metal
Which cube is smaller, the metal one or the rubber one? rubber
Which is metal, the blue ball or the cyan ball? cyan
Which is closer to the metal cube, the blue ball or the cyan ball? cyan
Is the cyan ball or the metal cube larger? cube
Which is smaller, the blue ball or the cyan ball? none | Is either the cyan ball or the metal cube red? yes
What colors are the balls? red, blue, cyan | What shapes are red? cube, sphere | What color is the cube? red
What is the least common shape? cube, cylinder | Are there more cubes or cylinders? none
What color do the balls have in common? none | What color do the cubes share? red
What color is the green cube? none | What color are the purple things? none | Is the purple ball metal or rubber? none
Is the green cube large? no | Are the balls not the same size? yes
Are balls all red? no | Are the balls mostly small? yes
How many small and shiny things are there? 1 | How many things are both red and blue? 0
How many large red or blue things are there? 2 | Of the cubes, how many things are metal? 1
Is the blue ball directly left of the metal cube? no | Is the cyan ball immediately left of the metal cube? yes
Are the metal cube and the gray cylinder next to each other? yes | Are the cubes next to each other? no
How many things are left of both cubes? 3 | How many things are left of the metal cube and the yellow cylinder? 1
There is a metal cube; how many other cubes are there? 1 | Is the metal cube left of the other cube? yes
How many things are anything but red? 4 | How many things are not red but metal? 2
Are both the blue ball and the cyan ball small? yes | What shape is the yellow thing, cube or cylinder? cylinder
Is the gray cylinder the largest cylinder? no | Is the red ball the closest? no | Are the cubes the same in color? yes
""")
ROWS = """
..............
.22..444..1...
.22..444..1...
.....444..111.
..............
.33333....2...
.3...3.......5
.3.2.3..888...
.3...3..888...
.33333........
.......1111...
..............
"""
GRID = np.array([[int(cell) for cell in row.replace(".", "0")] for row in ROWS.split()])
ON_A_GRID = cases("""
How many squares are there? 3 | Is there a yellow square? yes | Is there a blue square? no | How many rectangles? 4
Is the azure object a square or a rectangle? rectangle | What color is the smallest square? red
How many hollow rectangles are there? 1 | What colors are the squares? red, green, yellow
How many red pixels are there? 6 | How many cells are yellow or red? 15 | How many black cells are there? 121
Is there a yellow pixel? yes | Are there more red or blue pixels? blue | How many colored cells are there? 47
How many red Pixels are there? 2 | How many single pixels are there? 3 | Is the gray object a pixel? yes
What is the background color? black | Is the background blue? no | Are all cells black? no
How many objects have a hole? 1 | What color is the shortest line? blue | Is the Lshape the largest? no
How many objects are square? 3 | Is the Lshape square? no | What color has the most pixels? black
Which is smaller, the yellow object or the azure object? azure | What color is the maroon object? none
""")


@pytest.mark.parametrize(("question", "expected"), ON_A_TABLE)
def test_every_word_counts_towards_the_answer(question, expected):
    found = answer(question)
    assert found.answer == expected, found.program


@pytest.mark.parametrize("model", ["exact", "grid"])
def test_a_grid_has_cells_a_background_and_rectangles(model):
    found = list(zeroc.ask_all(GRID, [question for question, _ in ON_A_GRID], model=model))
    assert [(each.question, each.answer) for each in found] == ON_A_GRID
    again = zeroc.ask_all(GRID, program=[each.program for each in found], model=model)
    assert [each.answer for each in again] == [expected for _, expected in ON_A_GRID]


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("What is the background color?", "is a place|does not fit"),
        ("What color is the top?", "is a place"),
        ("Is there another cube?", '"another" would be passed over'),
        ("Are there 2 cubes or 5 balls?", '"2" would be passed over'),
        ("Are the balls not all red?", '"all" would be passed over'),
        ("There is a ball; how many cubes are there?", '"ball" would be passed over'),
        ("How many things are only red?", '"only" does not fit'),
        ("How many things are not red and metal?", "ambiguous after"),
        ("Which is larger, cubes or balls?", "needs two things to compare"),
        ("Which is smaller red or blue?", "needs two things to compare"),
        ("How many things have a cube?", "names no relation"),
        ("How many bells are there?", "not a known word"),
        ("What color is the ball?", "3 objects fit .* may depend on which"),
        ("Which balls are small?", "2 objects fit, where the question expects one: 0, 2"),
        ("Is the green cube not large?", "no objects fit"),
        ("How many things are left of the green cube?", "no objects fit"),
        ("Are all the green things small?", "no objects fit"),
        ("Are both balls small?", "3 objects fit .* expects 2"),
    ],
)
def test_what_has_no_one_answer_is_refused(question, cause):
    with pytest.raises(zeroc.ZeroCError, match=cause):
        answer(question)


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"question": "How many red pixels are inside the frame?"}, "only by colour"),
        ({"question": "What color is the frontmost object?"}, "sees no depth"),
        ({"question": "How many lines are in the Lshape?"}, '"inside" or "part of"'),
        ({"question": "What color is the object that is larger than the gray object?"}, "may depend on which"),
        ({"question": "What color is the topmost object?"}, "3 objects fit"),
        ({"program": "count(Cell, lambda x: hollow(x))"}, "only by colour"),
    ],
)
def test_on_a_grid_too(asked, cause):
    with pytest.raises(zeroc.ZeroCError, match=cause):
        zeroc.ask(GRID, **asked, model="exact")


def test_a_learned_model_gives_no_colour_to_what_is_not_there(cli):
    picture = ROOT / "tests/fixtures/golden/table.png"
    asked = ["Is there a green cylinder?", "What size is the green cylinder?", "What are the green cylinders made of?"]
    assert [each.answer for each in zeroc.ask_all(picture, asked, model="clevr")] == ["no", "none", "none"]
    Path("g.json").write_text(json.dumps(GRID.tolist()))
    run = cli("ask", "What color is the square?", "g.json", "--model", "exact", "--json")
    assert run.code == 1 and "3 objects fit" in run.records[0]["error"]


def test_a_doubtful_thing_is_described_with_its_doubt():
    def asked(question, chances):
        parts = [{"kind": "cup", "box": (0, column, 4, column + 4)} for column in (0, 9)]
        scene = zeroc.Scene.from_parts(parts, (9, 20), {"chipped": chances, "full": [1, 0]})
        return zeroc.ask(scene, question)

    doubtful = asked("Is the chipped cup full?", [0.3, 0.01])
    assert doubtful.answer == "yes" and doubtful.confidence == pytest.approx(0.3, abs=0.02)
    assert asked("Is the chipped cup full?", [0.05, 0.01]).answer == "no"
    with pytest.raises(zeroc.ZeroCError, match="2 objects fit"):
        asked("Is the chipped cup full?", [0.51, 0.49])


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(0, 9))
def test_cells_are_counted_as_numpy_counts_them(seed, background):
    grid = np.random.default_rng(seed).integers(0, 4, (5, 7))
    asked = ["How many red pixels are there?", "How many cells are not background?"]
    found = zeroc.ask_all(grid, asked, model="exact", background=background)
    assert [int(each.answer) for each in found] == [(grid == 2).sum(), (grid != background).sum()]


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_the_cube_has_a_colour_only_if_all_cubes_have_that_one(seed):
    things = scatter(np.random.default_rng(seed), 3 + seed % 5)
    scene = clevr_files.true_scene("", things)
    colours = {each["color"] for each in things if each["shape"] == "cube"}
    assert set(answer("What colors are the cubes?", scene).answer.split(", ")) == (colours or {"none"})
    found = ASKER.attempt(ASKER.question("What color is the cube?"), scene)
    assert "depend on which" in found.error if len(colours) > 1 else {found.answer} == (colours or {"none"})


#: The words that change no meaning: articles, verbs of being, prepositions of set phrases, and nouns for anything.
IDLE = """a an the any some is are has have do does there that of to on in and but both either
thing things object objects item items one ones shown picture this"""
#: Phrases whose word in brackets says again what the rest says. A question of "what" is about shape anyway.
SAID_TWICE = """[only] one|[only] once|[far] right|[closest] to the front|[partially] hidden|[all] the|what [shape]
|many [shapes]|[different] colors|from the [other] spheres|[there's] a|the [color] red|colors [appear]|[most] dominant
|, [or]|blue [ball] and the cyan ball|blue ball and the cyan [ball]"""


def content(question):
    try:
        query = ASKER.question(question)
    except zeroc.ProgramError:
        return None
    return query.program, query.premises


def passed_over_in(question):
    """List the words, other than idle ones, that can each be deleted with no change to what is asked."""
    whole, found = content(question), []
    assert whole, question
    for word in re.finditer(r"[\w']+", question.lower()):
        before, after = word.string[: word.start()], word.string[word.end() :]
        excused = any(phrase.strip() in f"{before}[{word[0]}]{after}" for phrase in SAID_TWICE.split("|"))
        if word[0] not in IDLE.split() and not excused and content(before + after) == whole:
            found.append(word[0])
    return found


def test_deleting_a_word_changes_the_program_or_is_refused():
    assert not [(question, word) for question, _ in (*CASES, *ON_A_TABLE) for word in passed_over_in(question)]


@given(st.integers(0, 10**6))
def test_so_it_does_in_generated_questions(seed):
    rng = np.random.default_rng(seed)
    question = word_question(rng, scatter(rng, 5))
    assert set(passed_over_in(question)) <= {"shape", "another"}, question


@settings(max_examples=300)
@given(
    st.sampled_from(CASES), st.integers(0, 99), st.sampled_from(["not", "no", "neither", "nor", "5", "brown", "third"])
)
def test_so_does_adding_one(case, at, word):
    words = case[0].rstrip("?").split()
    words.insert(at % (len(words) + 1), word)
    assert content(" ".join(words)) != content(case[0])


@pytest.mark.parametrize("question", ["Are there 2 cubes or 5 balls?", "Are the balls not all red?"])
def test_it_is_the_rule_that_refuses(question, monkeypatch):
    assert not content(question)
    monkeypatch.setattr(grammar, "passed_over", lambda *_: None)
    assert content(question)
