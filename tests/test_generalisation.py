import re

import numpy as np
import pytest
import torch

import zeroc
from zeroc.data.clevr import extensions
from zeroc.data.clevr.glossary import glossary
from zeroc.data.clevr.scenes import Clevr
from zeroc.domains.clevr import files as clevr_files
from zeroc.domains.clevr.words import TABLETOP
from zeroc.domains.clevr.world import scatter
from zeroc.energy.manifest import Lexicon
from zeroc.energy.reader import WordReader
from zeroc.experiments.synonyms import with_synonyms
from zeroc.questions.program import parse_program


@pytest.mark.parametrize(("condition", "first"), [("A", "cube"), ("B", "cylinder")])
def test_cogent_gives_cubes_and_cylinders_their_colours(condition, first):
    rng = np.random.default_rng(0)
    things = [thing for _ in range(40) for thing in scatter(rng, 6, condition)]
    colours = {shape: {thing["color"] for thing in things if thing["shape"] == shape} for shape in ("cube", "cylinder")}
    assert colours[first] == {"gray", "blue", "brown", "yellow"} and not colours["cube"] & colours["cylinder"]


def test_with_colour_apart_colour_words_cannot_see_form():
    words = [TABLETOP["red"], TABLETOP["cube"]]
    reader = WordReader(words, Lexicon(size=2, colour_apart=True)).eval()
    crops = torch.ones(2, 4, 32, 32)
    crops[1, 0] += torch.tensor([1.0, -1.0]).repeat_interleave(16)  # The same mean colour, in another pattern.
    red, cube = (reader.unary(reader.features(crops, torch.zeros(2, 6))) @ reader.known(1).T).T.tolist()
    assert red[0] == pytest.approx(red[1], abs=1e-5) and cube[0] != pytest.approx(cube[1], abs=1e-5)


def test_extensions_have_the_answers_that_true_scene_graphs_give():
    rng, asker, truths = np.random.default_rng(0), clevr_files.scene_graph_asker(), []
    for _ in range(25):
        things = scatter(rng, 8)
        scene = clevr_files.true_scene("", things)
        text, target = extensions.referring_expression(rng, things)
        pointed = asker.answer(asker.question(text), scene)
        assert pointed.answer == str(target) and not pointed.warnings and sum(pointed.steps[-1].scores) == 1
        for program, truth in filter(None, (extensions.puzzle(rng, things), extensions.matrix(rng, things))):
            assert asker.answer(asker.program(program), scene).answer == ("yes" if truth else "no")
            assert len(re.findall(r"\(\w, \w\)", program)) in (0, 3)
            truths.append(truth)
    assert len(truths) > 40 and 0.3 < np.mean(truths) < 0.7


def test_each_level_replaces_its_number_of_words():
    program = parse_program("count(Object, lambda x: red(x) and cube(x) and small(x) and metal(x) and cyan(x))")
    for most, expected in ((0, 0), (1, 1), (3, 3), (99, 4)):
        text = str(with_synonyms(program, most, np.random.default_rng(most)))
        assert sum(f" {word}(" in text for word in extensions.SYNONYMS.values()) == expected


def test_the_fifteen_test_words_are_never_trained_on():
    new = {"box", "ball", "huge", "little", "metallic", "elastic", "burgundy", "azure", "chocolate", "mustard"}
    new |= {"of", "matching", "identical", "congruent"}
    assert len(extensions.SYNONYMS) == 15 and all(new & set(word.split("_")) for word in extensions.SYNONYMS.values())
    assert len(glossary()) > 500 and not new & {part for name in (*glossary(), *TABLETOP) for part in name.split("_")}


def test_unseen_synonyms_count_what_their_words_count(sentence_encoder):
    pytest.importorskip("mitsuba")
    pairs = {"gigantic": "large", "spheroid": "sphere", "shimmering": "metal"}
    assert not pairs.keys() & glossary().keys()
    programs = [f"count(Object, lambda x: {word}(x))" for word in (*pairs, *pairs.values())]
    counts = [
        each.answer
        for each in zeroc.ask_all([Clevr(objects=(7, 7)).example(11, 0).image], program=programs, model="clevr")
    ]
    assert counts[:3] == counts[3:] and not {"0", "7"} >= set(counts)
