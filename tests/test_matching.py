"""The search against enumeration, on scenes with random scores."""

from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zeroc.concepts.plan import Link, Plan, Slot
from zeroc.concepts.symmetry import precedence
from zeroc.core.model import Model
from zeroc.core.predicate import Word, by_key
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS, MISSING
from zeroc.domains.grid.regions import grid_field
from zeroc.domains.lines.words import WORDS
from zeroc.domains.supplied.domain import Supplied, TableScorer
from zeroc.match import matcher
from zeroc.match.cover import UNCOVERED
from zeroc.match.fillings import term_energies
from zeroc.match.matcher import TOLERANCE, Matcher

STANDARD = by_key(WORDS)
LINE = STANDARD["line"]
FIELD = grid_field(np.array([[1, 1, 1, 0, 2, 2]]), 0)
PIECES = [[0], [1], [2], [0, 1], [1, 2], [3], [4], [3, 4]]


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    count, size = draw(st.integers(0, 6)), draw(st.integers(1, 4))
    candidates = [Candidate("Line", np.array(PIECES[n]), rng.normal(2, 2)) for n in rng.permutation(8)[:count]]
    even, uneven = rng.beta(1, 0.6, (2, count, count))
    scores = {"faces": np.minimum(even, even.T) ** 0.5, "above": uneven, "vertical": rng.random(count)}
    words = [STANDARD[name].scored_by(TableScorer(table)) for name, table in scores.items()]
    scene = Scene(Model("random", Supplied(), (), [LINE, *words]), FIELD, candidates)
    slots = tuple(Slot(f"p{n}", LINE, (Word("vertical", n % 2 == 0),) * (rng.random() < 0.2)) for n in range(size))
    links = [
        Link(a, STANDARD["faces"], b, rng.random() < 0.2) for a in range(size) for b in range(a) if rng.random() < 0.5
    ]
    links += [Link(a, STANDARD["above"], b) for a, b in permutations(range(size), 2) if rng.random() < 0.1]
    return scene, Plan("Random", slots, tuple(links)), draw(st.booleans())


def uncovered(scene, leaves):
    cells = {cell for leaf in leaves if leaf != MISSING for cell in scene.members[leaf]}
    return sum(len(own - cells) / len(own) for own in ({0, 1, 2}, {3, 4}) if own & cells)


@settings(max_examples=200)
@given(problems())
def test_instances_are_those_of_enumeration_each_once(problem):
    scene, plan, whole = problem

    def identity(leaves):
        return frozenset(scene.region[list(leaves)] if whole else leaves)

    expected = {}
    for leaves in permutations(range(len(scene.candidates)), plan.size):
        energies = term_energies(scene, plan, leaves).values()
        if max(energies) <= HOLDS and not (whole and uncovered(scene, leaves)):
            expected[identity(leaves)] = min(sum(energies), expected.get(identity(leaves), np.inf))
    found = Matcher(scene, plan, whole, 10**6).instances()
    assert len(found) == len(expected)
    assert {identity(match.leaves): match.cost for match in found} == pytest.approx(expected)


@settings(max_examples=100)
@given(problems(), st.booleans())
def test_nearest_is_the_lowest_energy_of_enumeration(problem, tabulated):
    scene, plan, whole = problem
    placements = [
        leaves
        for leaves in product(range(-1, len(scene.candidates)), repeat=plan.size)
        if len(set(leaves) - {MISSING}) == len(leaves) - leaves.count(MISSING)
    ]
    costs = {
        leaves: sum(term_energies(scene, plan, leaves).values()) + whole * UNCOVERED * uncovered(scene, leaves)
        for leaves in placements
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matcher, "DENSE", matcher.DENSE if tabulated else -1)
        found = Matcher(scene, plan, whole, 10**6).nearest(10**6)
    assert found.cost == pytest.approx(costs[found.leaves]) and found.cost <= min(costs.values()) + TOLERANCE


def test_interchangeable_parts_are_tried_in_one_order_only():
    comb = Plan(
        "Comb",
        tuple(Slot(f"p{n}", LINE) for n in range(21)),
        tuple(Link(n, STANDARD["ends_on"], 0) for n in range(1, 21)),
    )
    assert precedence(comb) == {(a, b) for a in range(1, 21) for b in range(a + 1, 21)}
