"""The photo model: on a mock of its detector, and once on the real one."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from drawings import ROOT
from mock_detector import photograph
from PIL import Image
from scipy.special import logit
from skimage import data

import zeroc
from zeroc.domains.boxes.words import COLOURS
from zeroc.domains.photo import colours, detector
from zeroc.experiments import workloads

RIDER = {"parts": {"rider": "person", "mount": "horse"}, "relations": [["rider", "above", "mount"]]}
FIELD = photograph(
    ("person", 2, 10, 19, 17), ("horse", 20, 4, 40, 30), ("person", 30, 50, 50, 56), ("dining_table", 45, 60, 55, 75)
)


def two(first, relation, second):
    return {"parts": {"a": first, "b": second}, "relations": [["a", relation, "b"]]}


def test_nouns_and_a_relation_are_a_concept(owl):
    found = zeroc.detect(FIELD, RIDER, model="photo")
    (instance,) = found.instances
    assert [part.box for part in instance.parts.values()] == [(2, 10, 19, 17), (20, 4, 40, 30)]
    assert found.to_json()["nouns"] == ["person", "horse"]
    assert not zeroc.detect(FIELD, two("horse", "on", "person"), model="photo").present


@pytest.mark.parametrize(
    ("concept", "count"),
    [
        ("dining_table", 1),
        ("Dining Table", 1),
        ("person", 2),
        (two("person", "left_of", "dining_table"), 2),
        (two("horse", "larger", "person or dining_table"), 3),
        (two("person", "same_color", "person"), 1),
        ({"parts": {"a": ["blue", "dining_table"]}}, 1),
        ({"parts": {"a": ["red", "dining_table"]}}, 0),
        ({"parts": {"people": {"is": "person", "count": 2}, "trucks": {"is": "fire_truck", "count": 0}}}, 1),
        ({"parts": {"a": "orange"}}, 0),
        ("House", 0),
    ],
    ids=str,
)
def test_any_name_is_a_noun_and_the_computed_words_apply(owl, concept, count):
    assert len(zeroc.detect(FIELD, concept, model="photo").instances) == count


def test_a_users_file_is_a_sub_concept_and_no_noun(owl, tmp_path):
    zeroc.save_concept(zeroc.Concept.from_dict(RIDER | {"name": "Rider"}), tmp_path / "Rider.yaml")
    found = zeroc.detect(FIELD, two("Rider", "left_of", "dining_table"), model="photo", library=[tmp_path])
    assert list(found.instances[0].parts["a"].parts) == ["rider", "mount"] and "rider" not in owl.asked
    assert found.nouns == ("person", "horse", "dining_table")


@pytest.mark.parametrize(
    ("question", "answer", "nouns"),
    [
        ("How many people are there?", "2", ["person"]),
        ("Is there a person above a horse?", "yes", ["person", "horse"]),
        ("How many dining tables are there?", "1", ["dining_table"]),
        ("Are there any fire trucks?", "no", ["fire_truck"]),
        ("What color is the dining table?", "blue", ["dining_table"]),
    ],
)
def test_questions(owl, question, answer, nouns):
    found = zeroc.ask(FIELD, question, model="photo")
    assert (found.answer, found.to_json()["nouns"]) == (answer, nouns)


def test_what_a_thing_is_is_answered_by_its_noun(owl):
    assert zeroc.ask(FIELD, "What is on the horse?", model="photo").answer == "person"


def test_a_picture_is_encoded_once_and_no_noun_changes_another(owl):
    alone = zeroc.detect(FIELD, "horse", model="photo").instances[0].score
    assert zeroc.classify(FIELD, [RIDER, "fire_truck"], model="photo").nouns == ("person", "horse", "fire_truck")
    zeroc.ask(FIELD, "Is there a zebra?", model="photo")
    assert zeroc.detect(FIELD, RIDER, model="photo").instances[0].parts["mount"].score == pytest.approx(alone)
    assert owl.encoded == 1


def test_a_misspelling_shows(owl, cli):
    Image.fromarray(FIELD).save("field.png")
    Path("Slip.yaml").write_text("parts:\n  a: person\n  b: cow or hrose")
    for command in (
        ("detect", "hrose", "field.png"),
        ("classify", "field.png", "--among", "cow,hrose"),
        ("detect", "Slip.yaml", "field.png"),
        ("check", "Slip.yaml"),
        ("ask", "How many hroses are there?", "field.png"),
        ("ask", "--program", "exists(Object, lambda x: hrose(x))", "field.png"),
    ):
        refused = cli(*command, "--model", "photo")
        assert refused.code == 2 and 'unknown noun "hrose"; did you mean "horse"?' in refused.err, command
    assert "Slip.yaml:3" in cli("check", "Slip.yaml", "--model", "photo").err and not owl.asked
    Path("Big.yaml").write_text("parts: {a: [shiny, horse]}")
    refused = cli("detect", "Big.yaml", "field.png", "--model", "photo")
    assert refused.code == 2 and 'several nouns, "shiny" and "horse"' in refused.err
    Path("Typo.yaml").write_text("parts: {a: Lnie}")
    assert cli("check", "Typo.yaml").code == 2
    assert cli("check", "Typo.yaml", "--model", "photo").code == 0
    assert "photo" in cli("learn", "Saddle", "field.png", "--base", "photo", "-o", "out").err


@pytest.mark.parametrize(
    ("noun", "meant"),
    [("saxaphone", "saxophone"), ("elefant", "elephant"), ("dinning table", "dining_table")]
    + [(noun, None) for noun in ("gorse", "trowel", "tomatoes", "quokka", "tv", "coffee mug", "horse")],
)
def test_a_rare_noun_goes_to_the_detector_and_only_a_likely_slip_gets_a_suggestion(owl, noun, meant):
    for result in (zeroc.detect(FIELD, noun, model="photo"), zeroc.ask(FIELD, f"Is there any {noun}?", model="photo")):
        assert [each.partition("; ")[2] for each in result.warnings] == [f'did you mean "{meant}"?'] * bool(meant)
        assert result.nouns and set(result.nouns) <= owl.asked


def test_a_rider_is_on_and_above_a_horse_though_their_boxes_overlap(owl):
    riding = photograph(("horse", 20, 4, 50, 40), ("person", 5, 18, 32, 26), ("person", 22, 50, 52, 58))
    for relation in ("on", "above", "next_to"):
        (instance,) = zeroc.detect(riding, two("person", relation, "horse"), model="photo").instances
        assert instance.parts["a"].box[0] == (22 if relation == "next_to" else 5)
    assert zeroc.ask(riding, "How many people are sitting on a horse?", model="photo").answer == "1"


def test_boxes_of_one_thing_share_its_score_and_a_piece_of_it_is_no_other(owl, monkeypatch):
    whole, again, piece, alone = [0.1, 0.1, 0.5, 0.9], [0.1, 0.15, 0.5, 0.9], [0.2, 0.2, 0.3, 0.4], [0.7, 0.1, 0.9, 0.9]
    encoding = detector.Encoding(np.array([whole, again, piece, alone]), None)
    monkeypatch.setattr(owl, "encode", lambda picture: encoding)
    monkeypatch.setattr(owl, "logits", lambda _, nouns: logit([[0.07], [0.06], [0.1], [0.07]]).repeat(len(nouns), 1))
    (instance,) = zeroc.detect(FIELD, "spoon", model="photo").instances
    assert instance.box == (6, 8, 53, 39)


def test_an_acquired_concept_is_present_in_its_picture(owl):
    concept = zeroc.acquire(FIELD, model="photo").concept
    assert {"person", "horse"} <= {word.name for words in concept.parts.values() for word in words}
    assert zeroc.detect(FIELD, concept, model="photo").present


def test_each_colour_word_names_its_own_colour():
    pixels = np.asarray([[Image.new("RGB", (1, 1), name).getpixel((0, 0)) for name in COLOURS[:-1]]], np.uint8)
    assert colours.named(np.append(pixels, [[[120, 72, 30]]], 1).astype(np.uint8)).tolist() == list(range(11))


def test_the_model_is_built_from_the_protocols_alone():
    modules = {
        node.module.split(".")[1]
        for path in (ROOT / "zeroc/domains/photo").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("zeroc.")
    }
    assert not modules & {"match", "acquisition", "api", "io", "concepts", "questions", "training"}


def test_offline_it_fails_in_one_line_for_any_number_of_pictures(tmp_path):
    pytest.importorskip("transformers")
    Image.fromarray(FIELD).save(tmp_path / "a.png")
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub"), detector.SOURCE: ""}
    command = [sys.executable, "-m", "zeroc", "detect", "horse", "a.png", "a.png", "--model", "photo"]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    (line,) = run.stderr.splitlines()
    assert run.returncode and "go online once" in line and detector.SOURCE in line


def test_the_real_detector_finds_a_cup_on_its_saucer_from_the_hub_and_from_a_folder(monkeypatch):
    pytest.importorskip("transformers")
    try:
        folder = detector.folder_of(detector.USUAL)
    except OSError as error:
        pytest.skip(f"the detector cannot be downloaded: {error}")
    monkeypatch.setenv(detector.SOURCE, folder)
    coffee = data.coffee()
    (instance,) = zeroc.detect(coffee, two("saucer", "larger", "cup"), model="photo").instances
    assert instance.parts["b"].mask[140, 290] and not instance.parts["b"].mask[330, 120]
    assert zeroc.ask(coffee, "Is there a spoon?", model="photo").answer == "yes"
    assert not zeroc.detect(coffee, "giraffe", model="photo").present
    case = workloads.JOBS["A cup in a photograph"]
    assert case.run([case.images(0)], case.model, "cpu")[0].present
    detector._loaded.cache_clear()


def test_a_figure_outlines_boxes_so_that_the_photograph_shows(owl):
    parts = zeroc.draw(zeroc.detect(FIELD, RIDER, model="photo")).axes[1]
    assert [text.get_text() for text in parts.texts] == ["person", "horse"] and len(parts.patches) == 2
    assert np.allclose(parts.images[0].get_array(), FIELD / 255)
