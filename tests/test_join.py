"""In a large scene, joining a plan's links all at once finds what plain backtracking does."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import zeroc
from zeroc.core.tables import DENSE
from zeroc.domains.strokes.wholeness.rule import OnPage
from zeroc.match import join
from zeroc.match.matcher import Matcher

TEE = {"parts": {"bar": "Line", "stem": "Line"}, "relations": [["stem", "ends_on", "bar"]]}
CONCEPTS = {
    "symmetric": "Cshape",
    "some links are no joints": "Fshape",
    "a where line": TEE | {"where": ["length(stem) > length(bar)"]},
    "a count": {
        "parts": TEE["parts"] | {"more": {"is": "Line", "count": "1+"}},
        "relations": [*TEE["relations"], ["more", "crosses", "stem"]],
    },
    "a part that is a concept": {
        "parts": TEE["parts"] | {"corner": "Lshape"},
        "relations": [*TEE["relations"], ["corner", "perp_edge", "bar"]],
    },
    "a negated joint": {
        "parts": TEE["parts"] | {"hook": "Line"},
        "relations": [*TEE["relations"], ["hook", "perp_edge", "stem"], ["hook", "not ends_on", "stem"]],
    },
}


@pytest.fixture(scope="module")
def scatter():
    """Lines at random along the even rows and columns, so that none lies beside another."""
    grid, rng = np.zeros((60, 60), int), np.random.default_rng(0)
    for number, (row, start, length) in enumerate(2 * rng.integers([0, 0, 1], [30, 30, 5], (200, 3))):
        (grid.T if number % 2 else grid)[row, start : start + length + 1] = 1
    return zeroc.scene(grid, "exact", background=0)


def found_in(scene, concept, match):
    found = zeroc.detect(scene, concept, match=match)
    assert scene.having().proposed > DENSE and not found.truncated
    return sorted((sorted(p.box for p in each.parts.values()), round(each.energy, 4)) for each in found.instances)


@pytest.mark.parametrize("name", CONCEPTS)
def test_the_instances_are_those_of_backtracking(scatter, monkeypatch, name):
    joined = found_in(scatter, CONCEPTS[name], "part")
    monkeypatch.setattr(join.Join, "_level", lambda *_: None)
    assert joined and joined == found_in(scatter, CONCEPTS[name], "part")


@pytest.mark.parametrize("rows", [0, 1500])
def test_a_tangle_has_the_same_triangles_in_fewer_steps(monkeypatch, rows):
    page, steps, step = Image.new("RGB", (400, 400), "white"), [], Matcher._step
    for number, (start, stop) in enumerate(np.random.default_rng(1).uniform(12, 388, (8, 2))):
        ImageDraw.Draw(page).line((12, start, 388, stop) if number % 2 else (start, 12, stop, 388), "black", 2)
    scene = zeroc.scene(np.array(page), "sketch", device="cpu")
    monkeypatch.setattr(Matcher, "_step", lambda self: steps.append(1) or step(self))
    joined, taken = found_in(scene, "Triangle", "whole"), len(steps)
    monkeypatch.setattr(join, "_ROWS", rows)
    assert joined and joined == found_in(scene, "Triangle", "whole")
    assert len(steps) > 3 * taken


def test_many_interchangeable_parts_take_few_steps():
    comb, teeth = np.zeros((8, 250), int), [f"tooth{number}" for number in range(40)]
    comb[1, :84] = comb[1:7, 2:82:2] = comb[4:7, 100::2] = 1
    concept = {"parts": dict.fromkeys(["spine", *teeth], "Line"), "relations": [[a, "ends_on", "spine"] for a in teeth]}
    assert len(found_in(zeroc.scene(comb, "exact", background=0), concept, "part")) == 1


@pytest.mark.parametrize("concept", ["Eshape", "Fshape"])
def test_a_placement_that_is_dropped_for_what_it_encloses_is_not_whole(monkeypatch, concept):
    page, dropped, sifted = Image.new("RGB", (260, 260), "white"), [], OnPage.may_be_whole
    for at in range(20, 241, 44):
        ImageDraw.Draw(page).line((20, at, 240, at), "black", 2)
        ImageDraw.Draw(page).line((at, 20, at, 240), "black", 2)

    def checked(rule, plan, operands):
        keep = sifted(rule, plan, operands)
        dropped.extend(rule.shares_left(tuple(row), ()) for row in operands[~keep][::5].tolist())
        return keep

    monkeypatch.setattr(OnPage, "may_be_whole", checked)
    zeroc.detect(np.array(page), concept, model="sketch", device="cpu")
    assert len(dropped) > 20 and all(shares is None for shares in dropped)
