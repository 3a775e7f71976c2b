"""Questions and programs take the measures of concept files."""

import json

import numpy as np
import pytest
from drawings import grid, scene_of
from hypothesis import given
from hypothesis import strategies as st
from test_measures import corner
from test_where import concept

import zeroc
from zeroc.core.errors import ZeroCError

YARD = scene_of(grid("222222.. ........ 111..44. .....44. 3....44. 3....... 3......8 3......."), "exact")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many objects have six cells?", "2"),
        ("How many objects have more than 3 cells?", "3"),
        ("How many objects don't have 6 cells?", "3"),
        ("What color is the object with four cells?", "green"),
        ("Is there an object of at most 1 cell?", "yes"),
        ("Does the yellow object have 5 cells?", "no"),
        ("Is the red line 6 cells long?", "yes"),
        ("How many lines are longer than 3 cells?", "2"),
        ("How many objects are 2 cells wide and 3 cells tall?", "1"),
        ("Is the red line twice as long as the blue line?", "yes"),
        ("Is the red line more than twice as long as the blue line?", "no"),
        ("Is the blue line half as long as the red line?", "yes"),
        ("Which color is the line that is 1.5 times as long as the green line?", "red"),
        ("How many objects are within 2 cells of the blue object?", "2"),
        ("How many lines are at ninety degrees to the green line?", "2"),
        ("How long is the green line?", "4"),
        ("How many cells does the yellow object have?", "6"),
        ("What is the width of the yellow object?", "2"),
        ("What is the angle between the red line and the green line?", "90"),
        ("How far is the azure object from the yellow object?", "2.2"),
        ("What is the angle between the red object and the azure object?", "none"),
        ("Is the distance between the red line and the green line less than 5 cells?", "yes"),
        ("Is the area of the red object 5?", "no"),
        ("Is the number of lines smaller than 4?", "yes"),
    ],
)
def test_a_question_states_a_measure_or_asks_for_one(question, answer):
    found = zeroc.ask(YARD, question)
    assert found.answer == answer and zeroc.ask(YARD, program=found.program).answer == answer
    json.dumps(found.to_json(), allow_nan=False)


@pytest.mark.parametrize(
    "question",
    [
        "How long is the line?",
        "How long is a red line?",
        "How long is the gray line?",
        "Is the length of the red line 6 degrees?",
    ],
)
def test_a_measure_of_no_single_thing_is_refused(question):
    with pytest.raises(ZeroCError):
        zeroc.ask(YARD, question)


def test_a_drawing_is_asked_about_within_its_tolerance():
    def answer(question):
        return zeroc.ask(corner(60), question).answer

    assert [answer(f"Is there a line at {n} degrees to another line?") for n in ("sixty five", 80)] == ["yes", "no"]
    assert [answer(f"Is there a line {n} times as long as another line?") for n in (1.5, 2.5)] == ["yes", "no"]
    assert float(answer("How long is the horizontal line?")) == pytest.approx(200, rel=0.02)
    with pytest.raises(ZeroCError, match="cells"):
        answer("Is there a line that is 6 cells long?")


@given(
    st.sampled_from(["length(a)", "width(a)", "height(a)", "area(a)", "angle(a, b)", "distance(a, b)"]),
    st.sampled_from([("==", "equal"), (">", "greater_than"), ("<", "less_than")]),
    st.sampled_from([0.1, 0.5, 1, 1.5, 2]),
    st.booleans(),
)
def test_a_program_scores_as_the_where_line_does(measure, sign, factor, drawn):
    scene, line = corner(60) if drawn else YARD, f"{measure} {sign[0]} {factor} * length(b)"
    body = f"line(a) and line(b) and distinct(a, b) and {sign[1]}({measure}, times({factor}, length(b)))"
    value = zeroc.evaluate(f"exists(Object, lambda a: exists(Object, lambda b: {body}))", scene).item()
    found = zeroc.detect(scene, concept({"parts": {"a": "Line", "b": "Line"}}, line), match="part")
    assert (value > 0.5) == found.present
    assert not found.present or np.isclose(value, found.instances[0].score, atol=0.01)
