import json
from pathlib import Path

import numpy as np
import pytest
from drawings import BOXED_F, LETTERS, beside, grid
from hypothesis import given, settings
from hypothesis import strategies as st

import zeroc
from zeroc.domains.clevr import files as clevr_files


def thing(description, x, y):
    return dict(zip(("size", "color", "material", "shape"), description.split(), strict=True)) | {
        "3d_coords": [x, y, 0]
    }


# From left to right: red, blue, gray, green. From front to back: green, red, gray, blue.
THINGS = [
    thing("large red metal cube", -1, -2),
    thing("small blue rubber sphere", -2, 1),
    thing("small gray metal cylinder", 0, 1),
    thing("large green rubber cube", 3, 0),
]
ASKER = clevr_files.scene_graph_asker()


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many tiny things are there?", "2"),
        ("Are any purple balls visible?", "no"),
        ("How big is the shiny block?", "large"),
        ("What is the ball made of?", "rubber"),
        ("The thing that is behind the cylinder has what color?", "blue"),
        ("What shape is the matte thing in front of the metal thing that is left of the sphere?", "cube"),
        ("There is a thing that is both right of the ball and behind the red cube; what is its shape?", "cylinder"),
        ("What number of things are on the left side of the green cube and in front of the sphere?", "2"),
        ("How many objects are either cubes behind the green block or tiny rubber things?", "2"),
        ("How many small objects are cubes or things that are right of the ball?", "1"),
        ("Is there anything else that is made of the same material as the cylinder?", "yes"),
        ("How many other things are there of the same color as the ball?", "0"),
        ("There is another thing that is the same shape as the red thing; what color is it?", "green"),
        ("Do the ball and the cube right of the cylinder have the same material?", "yes"),
        ("Is the size of the gray thing the same as the red cube?", "no"),
        ("There is a gray thing; is its size the same as the thing behind it?", "yes"),
        ("Is the cube left of the ball made of the same material as the cylinder?", "yes"),
        ("Are there fewer cylinders than blocks?", "yes"),
        ("Are there an equal number of things left of the cylinder and cubes?", "yes"),
        ("Is the number of cubes greater than the number of metallic things?", "no"),
        ("Is the red cube left of the sphere?", "yes"),
        ("Is the sphere large?", "no"),
        ("Is every cube large?", "yes"),
        ("Are all the things metal or rubber?", "yes"),
        ("How many things are not cubes?", "2"),
        ("Is there a cube that is not left of the ball?", "yes"),
        ("How many things are not behind the cylinder and not metal?", "1"),
        ("Is the sphere not large?", "yes"),
        ("Which cube is right of the ball?", "3"),
        ("What color is the large sphere?", "none"),
    ],
)
def test_the_families_of_question(question, answer):
    assert ASKER.answer(ASKER.question(question), clevr_files.true_scene("", THINGS)).answer == answer


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("How many cubs are there?", 'character 10: "cubs" is not a known word; did you mean "cubes"?'),
        ("Are there 2.5 cubes?", '"5"'),
        ("How many cubes than spheres?", 'character 16: "than" does not fit'),
        ("Is there a", "cannot end"),
        ("What color is it?", '"it" refers to nothing'),
        ("Is the cube left of the ball behind the cylinder?", '"behind" could start the claim'),
        ("How many things are red or blue cubes?", '"or" is ambiguous'),
        ("", "from 1 to"),
    ],
)
def test_what_cannot_be_read_is_pointed_at(question, cause):
    with pytest.raises(zeroc.ProgramError) as error:
        ASKER.question(question)
    assert cause in str(error.value)


@settings(max_examples=300)
@given(
    st.sampled_from(["how many", "is the", "is there a", "what color is the", "does every"]),
    st.lists(
        st.sampled_from(
            [
                "cube",
                "cube",
                "red",
                "the",
                "a",
                "is",
                "that",
                "and",
                "or",
                "not",
                "behind",
                "behind the ball",
                "there",
                "it",
                "the same size as",
                ";",
            ]
        ),
        max_size=7,
    ),
)
def test_any_words_are_answered_or_get_one_line(start, words):
    try:
        query = ASKER.question(" ".join([start, *words]))
    except zeroc.ProgramError as error:
        assert str(error).startswith("question") and "\n" not in str(error)
    else:
        found = ASKER.attempt(query, clevr_files.true_scene("", THINGS))
        assert 0 <= found.confidence <= 1 if isinstance(found, zeroc.Answer) else "\n" not in found.error


BUSY = beside(BOXED_F, LETTERS["Fshape"], 3 * LETTERS["Plus"], 3 * LETTERS["Eshape"])


@pytest.mark.parametrize("model", ["exact", "grid"])
def test_concepts_and_lines_are_predicates_on_a_grid(model):
    expected = {
        "How many Fshapes are there?": "2",
        "How many Fshapes are inside a Rect?": "1",
        "Is there an L shape?": "no",
        "How many vertical lines are there?": "6",
        "How many lines cross a line?": "2",
        "Is the Plus left of the E?": "yes",
        "Is there an Fshape to the right of the plus?": "no",
        "Does the rectangle contain an Fshape?": "yes",
        "How many Eshapes have the same color as the Plus?": "1",
        "Is there a vertical Rect?": "no",
    }
    found = list(zeroc.ask_all(BUSY, list(expected), model=model))
    assert {each.question: each.answer for each in found} == expected and min(each.confidence for each in found) > 0.95


def test_an_answer_shows_its_working_and_points_at_pixels():
    found = zeroc.ask(BUSY, "Which Fshape is inside the Rect?")
    assert np.array_equal(found.objects[int(found.answer)].mask[:, :17], BOXED_F == 1) and found.to_json()["pixels"]
    assert found.steps[0].expression == "fshape(x)" and sum(found.steps[0].scores) == pytest.approx(2, abs=0.01)


def test_a_users_file_is_a_predicate_and_a_blank_grid_has_answers(tmp_path):
    (tmp_path / "boxed-letter.yaml").write_text("parts: {a: Fshape, b: Rect}\nrelations: [[a, inside, b]]")
    assert zeroc.ask(BUSY, "How many boxed letters are there?", library=tmp_path).answer == "1"
    questions = [
        "How many lines are there?",
        "Is every line vertical?",
        "Which line is vertical?",
        "Is the Rect above a line?",
    ]
    found = list(zeroc.ask_all([[0]], questions))
    assert [each.answer for each in found] == ["0", "yes", "none", "no"] and "no objects fit rect" in found[3].warnings[
        0
    ]


def test_the_other_models_answer():
    nested = grid("######## #......# #.####.# #.#..#.# #.####.# #......# ########", 5)
    assert zeroc.ask(nested, "How many Rects are inside a Rect?", model="shapes").answer == "1"


def test_the_command(cli):
    Path("g.json").write_text(json.dumps(BUSY.tolist()))
    run = cli("ask", "How many Fshapes are inside a Rect?", "g.json", "--figure", "a.png")
    assert (
        run.out.startswith("g.json: 1 (confidence 1.00)\ncount(Object, lambda x: fshape(x) and")
        and Path("a.png").exists()
    )
    (record,) = cli(
        "ask", "--program", "exists(Object, lambda x: Plus(x))", "g.json", "--operators", "left", "--json"
    ).records
    assert {"source", "question", "program", "answer", "confidence"} <= set(record) and record["answer"] == "yes"
    for arguments, cause in (
        (["How many metal lines are there?", "g.json"], "these know it: clevr"),
        (["--program", "exists(Object, lambda x: inside(x))", "g.json"], "two objects"),
        (["--program", "exists(Object, lambda x: lien(x))", "g.json"], 'did you mean "line"?'),
        (["Is there a line?"], "INPUT"),
    ):
        run = cli("ask", *arguments)
        assert run.code == 2 and cause in run.err and run.err.count("\n") == 1


def test_clevrs_files_with_a_question_that_fails(cli):
    Path("scenes.json").write_text(
        json.dumps({"scenes": [{"image_index": 7, "image_filename": "a.png", "objects": THINGS}]})
    )
    texts = [
        ("a.png", "How many cubes are there?"),
        ("a.png", "Why?"),
        ("b.png", "Is there a cube?"),
        ("a.png", "What color is the ball?"),
    ]
    Path("q.json").write_text(
        json.dumps(
            {"questions": [{"image_filename": name, "image_index": 7, "question": text} for name, text in texts]}
        )
    )
    run = cli("ask", "--questions", "q.json", "scenes.json", "--json")
    assert run.code == 1 and [record.get("answer") for record in run.records] == ["2", None, None, "blue"]
    assert "questions[1]" in run.records[1]["error"] and "no scene" in run.records[2]["error"]
