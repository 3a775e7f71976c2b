import json
import sys
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from PIL import Image
from safetensors.torch import load_file

import zeroc
from zeroc.core.predicate import Vocabulary
from zeroc.data.clevr.scenes import Clevr
from zeroc.domains.clevr import files as clevr_files
from zeroc.domains.clevr.words import TABLETOP
from zeroc.domains.clevr.world import scatter, true_scores
from zeroc.energy import lexicon
from zeroc.energy.manifest import Lexicon
from zeroc.energy.reader import WordReader
from zeroc.experiments.metrics import iou
from zeroc.experiments.questions import fair_question
from zeroc.questions.english.grammar import translate
from zeroc.questions.english.phrases import Phrasebook
from zeroc.questions.executor import World
from zeroc.questions.operators import NeSyCoCo
from zeroc.questions.supervision import answered, true_world
from zeroc.training.answers import AnswerTraining, answer_loss
from zeroc.training.recipe import Recipe, read_recipe
from zeroc.training.run import train

pytest.importorskip("mitsuba")


@pytest.fixture(scope="module")
def scenes():
    return [Clevr(objects=(3, 6)).example(11, index) for index in range(4)]


def concept_of(word):
    return zeroc.Concept.from_dict({"parts": {"thing": ["object", word]}})


def test_objects_are_found_with_no_boxes_at_any_size(scenes):
    for example in scenes:
        found = zeroc.detect(example.image.repeat(3, 0).repeat(3, 1), "object", model="clevr")
        assert len(found.instances) == len(example.parts)
        assert all(
            max(iou(each.mask[1::3, 1::3], part.mask) for each in found.instances) > 0.75 for part in example.parts
        )


@pytest.fixture(scope="module")
def small_things():
    rng, examples = np.random.default_rng(5), []
    while len(examples) < 3:
        things = [each | {"size": "small", "3d_coords": [*each["3d_coords"][:2], 0.35]} for each in scatter(rng, 7)]
        examples += filter(None, [Clevr(width=384).render(things, rng)])
    return examples


def test_small_objects_have_their_own_outlines_and_shapes(small_things):
    shapes = ("cube", "sphere", "cylinder")
    for example in small_things:
        found = [
            (shape, each.mask)
            for shape in shapes
            for each in zeroc.detect(example.image, concept_of(shape), model="clevr").instances
        ]
        assert len(found) == len(example.parts)
        for part, thing in zip(example.parts, example.notes["objects"], strict=True):
            overlap, shape = max((iou(mask, part.mask), shape) for shape, mask in found)
            assert overlap > 0.8 and shape == thing["shape"]


def test_calibration_makes_a_reader_that_errs_less_sure_and_none_surer(scenes):
    recipe, shrunk = read_recipe("clevr"), []
    for noise in (0, 3):
        reader, rng = deepcopy(zeroc.load_model("clevr", "cpu").networks.reader), np.random.default_rng(0)
        torch.manual_seed(0)
        reader.meanings[0] += noise * reader.meanings[0].std() * torch.randn_like(reader.meanings[0])
        before = reader.meanings[0].norm()
        held_out = [recipe.data.asked_picture(each, recipe.framing, rng) for each in scenes]
        AnswerTraining(recipe, reader, [], []).calibrate(held_out, rng)
        shrunk.append(float(reader.meanings[0].norm() / before))
    assert shrunk == pytest.approx([1, 0.5])


def test_questions_are_answered_from_pixels_with_no_download(scenes, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    rng, right = np.random.default_rng(0), []
    for example in scenes:
        pairs = [fair_question(rng, example.notes["objects"]) for _ in range(15)]
        found = zeroc.ask_all([example.image], [text for text, _ in pairs], model="clevr")
        right += [each.answer == answer for each, (_, answer) in zip(found, pairs, strict=True)]
    assert np.mean(right) > 0.9


def test_an_unseen_word_is_scored_from_its_vector_with_a_warning(scenes, monkeypatch):
    model = zeroc.load_model("clevr", "cpu")
    vector = model.networks.reader.vectors[[word.name for word in model.manifest.read_words].index("large"), None]
    monkeypatch.setattr("zeroc.energy.scorers.word_vectors", lambda source, names: vector)
    programs = [f"count(Object, lambda x: {word}(x))" for word in ("huge", "large")]
    unseen, known = zeroc.ask_all([scenes[0].image], program=programs, model=model)
    assert unseen.steps[0].scores == pytest.approx(known.steps[0].scores, abs=0.01)
    assert '"huge"' in unseen.warnings[0] and not known.warnings


def test_glove_vectors_come_from_a_file(tmp_path):
    (path := tmp_path / "glove.txt").write_text("the 9 9\nsame 1 0\ncolor 0.5 2\n")
    assert lexicon.word_vectors(str(path), ["same_color", "same"]).tolist() == [[1.5, 2], [1, 0]]
    with pytest.raises(zeroc.ModelError, match='no vector for "teal"'):
        lexicon.word_vectors(str(path), ["teal"])


def test_a_scene_holds_exactly_one_concept_graph_and_the_model_picks_it():
    graphs = ("Graph1", "Graph2", "Graph3")
    examples = [Clevr(objects=(3, 5), concepts=graphs).example(11, index) for index in range(4)]
    asker = clevr_files.scene_graph_asker()
    for example in examples:
        true = clevr_files.true_scene("", example.notes["objects"])
        assert [
            name for name in graphs if asker.answer(asker.question(f"Is there a {name}?"), true).answer == "yes"
        ] == [example.concept]
        assert zeroc.classify(example.image, graphs, model="clevr").label == example.concept


def test_answers_alone_teach_the_words():
    """Objects are given one-hot colours as features, so only the path through the executor is tested."""
    torch.manual_seed(0)
    rng, reader, colours = (
        np.random.default_rng(0),
        WordReader([TABLETOP["red"], TABLETOP["blue"]], Lexicon(size=2)),
        ("red", "blue"),
    )
    reader.vectors.copy_(torch.eye(2))
    truth = true_world([true_scores(scatter(rng, 4)) for _ in range(64)], TABLETOP.values())
    features = torch.nn.functional.pad(torch.stack([truth.logits(word, 1).sigmoid() for word in colours], -1), (0, 190))
    asked = [
        answered(translate(text, Phrasebook(Vocabulary("clevr", TABLETOP))), truth)
        for text in ("How many red things are there?", "How many blue things are there?")
    ]
    optimizer = torch.optim.Adam(reader.parameters(), 0.02)
    for _ in range(80):
        logits = reader.unary(features) @ reader.meaning(reader.vectors, 1).T
        world = World(truth.present, lambda name, arity, logits=logits: logits[..., colours.index(name)])
        optimizer.zero_grad()
        sum(answer_loss(each, world, NeSyCoCo(training=True)).mean() for each in asked).backward()
        optimizer.step()
    assert torch.equal(logits > 0, features[..., :2] > 0)


def clevr_folder(folder, scenes):
    (folder / "images" / "val").mkdir(parents=True)
    questions = []
    for number, example in enumerate(scenes):
        Image.fromarray(example.image).resize((480, 320)).save(folder / "images" / "val" / f"{number}.jpg", quality=95)
        questions.append(
            {
                "image_filename": f"{number}.png",
                "question": "How many things are there?",
                "answer": str(len(example.parts)),
            }
        )
    (folder / "questions.json").write_text(json.dumps({"questions": questions}))
    return questions


def test_a_real_clevr_folder_is_answered_and_loaded_for_training(cli, scenes):
    questions = clevr_folder(Path(), scenes)
    run = cli("ask", "--questions", "questions.json", "images", "--json", "--figure", "a.png")
    assert [record["answer"] for record in run.records] == [question["answer"] for question in questions]
    pictures = Clevr().real_pictures("questions.json", "images", 3, zeroc.load_model("clevr"))
    assert [(len(each.masks), each.asked[0][1]) for each in pictures] == [
        (len(example.parts),) * 2 for example in scenes[:3]
    ]


def test_both_stages_train_on_glove_and_real_questions_and_resume(tmp_path, scenes, monkeypatch):
    rng, words = np.random.default_rng(0), sorted({part for name in TABLETOP for part in name.split("_")})
    (glove := tmp_path / "glove.txt").write_text(
        "".join(f"{word} {' '.join(map(str, rng.normal(size=30)))}\n" for word in words)
    )
    clevr_folder(tmp_path, scenes[:1])
    # Two steps teach no object energy, so the shipped one finds the real picture's masks.
    monkeypatch.setattr("zeroc.training.run.LearnedModel", lambda *_: zeroc.load_model("clevr"))
    real = {"questions": str(tmp_path / "questions.json"), "pictures": str(tmp_path / "images")}
    questions = {"steps": 5, "batch": 2, "programs": 4, "lexicon": {"source": str(glove), "size": 30}, "real": real}
    changes = {
        "steps": 2,
        "batch": 2,
        "examples": 2,
        "validation": 2,
        "checkpoint_every": 2,
        "precision": "32-true",
        "finding": {"examples": 2, "length": 1, "batch": 2},
        "questions": questions,
    }
    recipe = Recipe.model_validate(read_recipe("clevr").model_dump() | changes)

    class Stop(pl.Callback):
        def on_train_batch_start(self, trainer, *_):
            if trainer.global_step == 3:
                raise InterruptedError

    train(recipe, tmp_path / "whole", device="cpu", progress=False)
    with pytest.raises(InterruptedError):
        train(recipe, tmp_path / "broken", device="cpu", progress=False, callbacks=(Stop(),))
    train(recipe, tmp_path / "broken", resume=True, device="cpu", progress=False)
    whole, broken = (load_file(tmp_path / name / "weights.safetensors") for name in ("whole", "broken"))
    assert (
        all(torch.equal(whole[name], broken[name]) for name in whole)
        and whole["reader.look.1.num_batches_tracked"] == 5
    )
    assert "questions.json" in (tmp_path / "whole" / "card.md").read_text()


def test_a_scene_graph_may_number_its_objects_as_floats_or_as_text():
    things = [{"size": "large", "color": "red", "material": "metal", "shape": "cube"}] * 2
    listed = {"left": [[1.0], []], "right": [[], ["0"]], "front": [[], []], "behind": [[], []]}
    scores = true_scores(things, listed)
    assert scores["left"].tolist() == scores["right"].T.tolist() == [[0, 0], [1, 0]]


def test_a_scene_graphs_values_may_have_any_case():
    thing = {"size": "LARGE", "color": "Red ", "material": "metal", "shape": "cube", "3d_coords": [0, 0, 0.7]}
    scene = clevr_files.true_scene("", [thing])
    assert zeroc.ask(scene, "What color is the leftmost large thing?").answer == "red"
    with pytest.raises(zeroc.InputError, match='unknown size "HUGE"'):
        clevr_files.true_scene("", [thing | {"size": "HUGE"}])
