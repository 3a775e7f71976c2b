import json
from pathlib import Path

import numpy as np
import pytest
import torch

import zeroc
from zeroc.core.examples import AskedPicture
from zeroc.core.predicate import Vocabulary, by_key
from zeroc.data.reascan.commands import SPLITS, Phrase, is_red_square, splits_of, world_scores
from zeroc.data.reascan.worlds import Reascan
from zeroc.domains.reascan.pictures import render_world
from zeroc.domains.reascan.words import WORDS
from zeroc.questions.english.grammar import translate
from zeroc.questions.english.phrases import Phrasebook
from zeroc.questions.executor import execute
from zeroc.questions.operators import NeSyCoCo
from zeroc.questions.supervision import AnsweredProgram, true_world
from zeroc.training.answers import AnswerTraining
from zeroc.training.recipe import read_recipe

PHRASES = Phrasebook(Vocabulary("reascan", by_key(WORDS)))


def thing(row, column, shape, color, size):
    return {"row": row, "column": column, "shape": shape, "color": color, "size": size}


def record(command, things, grid_size=6):
    placed = {
        name: {
            "position": {"row": str(each["row"]), "column": str(each["column"])},
            "object": {"shape": each["shape"], "color": each["color"], "size": str(each["size"])},
        }
        for name, each in things.items()
    }
    return {"command": command.replace(" ", ","), "situation": {"grid_size": grid_size, "placed_objects": placed}}


@pytest.fixture(scope="module")
def examples():
    return {split: [Reascan(split=split).example(5, index) for index in range(3)] for split in SPLITS}


def test_each_commands_program_means_the_generators_target(examples):
    for notes in (example.notes for listed in examples.values() for example in listed):
        world = true_world([world_scores(notes["objects"])], WORDS)
        fits = execute(translate(notes["command"], PHRASES), world, NeSyCoCo()).value[0]
        assert fits.nonzero().flatten().tolist() == [notes["target"]], notes["command"]


def test_each_split_has_its_mark_and_training_has_none(examples):
    def marks(command):
        return {
            "A1": "yellow square" in command,
            "A2": "red square" in command,
            "A3": any(f"small {colour}cylinder" in command for colour in ("", "red ", "blue ", "green ", "yellow ")),
            "B1": "small red circle" in command and "big blue square" in command,
            "B2": "same size" in command and "inside" in command,
            "C1": command.count(" and ") == 2,
            "C2": command.count("that is") == 2,
        }

    for split, listed in examples.items():
        for notes in (example.notes for example in listed):
            assert marks(notes["command"])[split] or is_red_square(notes["objects"][notes["target"]])
    rng, data = np.random.default_rng(0), read_recipe("reascan").data
    for index in range(25):
        things = data.example(0, index).notes["objects"]
        assert not any(any(marks(data.question(rng, things, 3)).values()) for _ in range(12))
    assert splits_of(Phrase("", "", "square"), thing(0, 0, "square", "red", 1)) == {"A2"}


def test_training_never_points_at_a_red_square():
    training = AnswerTraining(read_recipe("reascan"), zeroc.load_model("reascan").networks.reader, [], [])
    pictures = [AskedPicture([], None, [thing(0, 0, "square", colour, 1)], []) for colour in ("red", "blue")]
    asked = AnsweredProgram(translate("push the square", PHRASES), torch.tensor([0, 1]), torch.tensor([0, 0]))
    assert training._allowed(asked, pictures).scenes.tolist() == [1]


def test_a_file_is_answered_from_pixels_with_each_objects_key(cli, examples):
    rng, splits, expected = np.random.default_rng(0), {}, []
    for split, listed in examples.items():
        for notes in (example.notes for example in listed):
            keys = [f"k{n}" for n in rng.permutation(len(notes["objects"]))]
            named = dict(sorted(zip(keys, notes["objects"], strict=True), key=lambda item: item[0]))
            splits.setdefault(split, []).append(record(notes["command"], named))
            expected.append(keys[notes["target"]])
    Path("data.txt").write_text(json.dumps({"examples": splits}))
    run = cli("ask", "--questions", "data.txt", "--model", "reascan", "--json", "--figure", "a.png")
    assert [each["answer"] for each in run.records] == expected and run.records[3]["source"] == "data.txt#A2[0]"


def test_size_is_relative_and_bad_examples_stop_no_others(cli):
    circles = {"7": thing(0, 0, "circle", "red", 3), "8": thing(2, 2, "circle", "red", 4)}
    circles["9"] = thing(4, 4, "circle", "blue", 1)
    listed = [
        record("walk to the small red circle", circles),
        record("walk to the glorp", circles),
        {"command": "push,the,circle"},
        record("push the circle", circles, grid_size=9),
        record("push the circle", {"1": thing(0, 0, "star", "red", 1)}),
        record("pull the big red circle while spinning", circles),
    ]
    Path("data.json").write_text(json.dumps({"examples": {"dev": listed}}))
    run = cli("ask", "--questions", "data.json", "--json")
    said = [each.get("answer") or each["error"] for each in run.records]
    assert run.code == 1 and (said[0], said[5]) == ("7", "8")
    assert all(word in text for word, text in zip(("glorp", "situation", "limit", "star"), said[1:5], strict=True))
    assert "use --model reascan" in cli("ask", "--questions", "data.json", "--model", "clevr").err


def test_a_picture_of_a_world_needs_no_positions():
    picture = render_world([thing(1, 1, "square", "yellow", 2), thing(4, 2, "circle", "blue", 4)])
    assert zeroc.ask(picture, "What shape is the yellow thing?", model="reascan").answer == "square"
    with pytest.raises(zeroc.ProgramError, match="no words for a material"):
        zeroc.ask(picture, "What material is the circle?", model="reascan")
