"""The generators' labels allow for the width of the pen, or of the bars, by one rule."""

from dataclasses import replace

import numpy as np
import pytest

from zeroc.core.examples import Example, TruePart
from zeroc.data.solids.pairs import SolidPairs
from zeroc.data.strokes.doodles import lines
from zeroc.data.strokes.pairs import StrokePairs
from zeroc.domains.strokes.definitions import logits_of
from zeroc.training.recipe import read_recipe

GENERATORS = [StrokePairs(), SolidPairs()]


def joints(generator, past, width):
    """Label a stem that runs some cells past the middle of a bar, or stops short of it."""
    strokes = [*lines(12j, -1j * past), *lines(-10 + 0j, 10 + 0j)]
    paths = [each.path.view(float).reshape(-1, 2).tolist() for each in strokes]
    notes = {"paths": paths, "width": width, "pen": width, "untidy": 0.0, "scale": [1, 0], "flat": 1}
    parts = [TruePart.of("Line", np.ones((1, 1), bool), 0)] * 2
    tables = generator.tables(Example(np.zeros((1, 1, 3), np.uint8), parts, notes=notes))
    return {word for word in ("ends_on", "crosses", "touches") if tables[word][0, 1] > 0}


@pytest.mark.parametrize("generator", GENERATORS, ids=lambda each: each.generator)
def test_a_gap_or_an_overshoot_that_the_ink_hides_is_a_joint(generator):
    assert joints(generator, -3.3, 1) == set()
    assert joints(generator, 3.3, 1) == {"crosses", "touches"}
    assert joints(generator, -3.3, 7.5) == joints(generator, 3.3, 7.5) == {"ends_on", "touches"}
    assert joints(generator, -9, 7.5) == set()
    assert joints(generator, 7, 7.5) == {"crosses", "touches"}


def test_a_drawing_is_labelled_by_its_own_pen_which_only_adds_contact():
    bold, gained = StrokePairs(printed=1, weight=(7.5, 7.5), figures=(1, 1), size=(3.2, 24)), 0
    for seed in range(60):
        example = bold.draw(np.random.default_rng(seed))
        own = bold.tables(example)["touches"] > 0
        thin = bold.tables(replace(example, notes=example.notes | {"width": 1.0}))["touches"] > 0
        assert (own >= thin).all()
        if own.sum() > thin.sum():
            gained += 1
            assert (example.parts[0].mask & example.parts[1].mask).any()
    assert gained


def corner_words(one, other):
    tables = logits_of([one, other], read_recipe("sketch").data.tolerances)
    return {word for word in ("meets", "perp_edge", "acute", "obtuse") if tables[word][0, 1] > 0}


def test_a_corner_of_ruled_lines_is_held_closer_than_one_of_bowed_lines():
    (base,), (side,) = lines(0j, 30 + 0j), lines(0j, 30 * np.exp(1j * np.radians(108)))
    bowed = base._replace(path=base.path + 2j * np.sin(np.pi * base.path.real / 30))
    assert corner_words(base, side) == {"meets", "obtuse"}
    assert corner_words(bowed, side) == {"meets", "obtuse", "perp_edge"}


def test_ends_that_lie_side_by_side_do_not_meet_across_a_gap_that_a_corner_allows():
    (base,) = lines(0j, 40 + 0j)
    assert corner_words(base, *lines(4j, 30j)) == {"meets", "perp_edge"}
    assert corner_words(base, *lines(4j, 40 + 6j)) == set()
