"""The searches and the total against enumeration, on scenes with random scores."""

import math
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zeroc.concepts.plan import Link, Plan, Slot
from zeroc.concepts.symmetry import precedence
from zeroc.core.model import Model
from zeroc.core.predicate import Word, by_key
from zeroc.core.proposer import Candidate
from zeroc.core.ranking import Ranking
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS, MISSING
from zeroc.domains.grid.regions import grid_field
from zeroc.domains.lines.words import WORDS
from zeroc.domains.solids import ranking as solids
from zeroc.domains.strokes import ranking as strokes
from zeroc.domains.supplied.domain import Supplied, TableScorer
from zeroc.match import incidence
from zeroc.match.beam import Beam
from zeroc.match.fillings import Filling, term_energies
from zeroc.match.matcher import Matcher
from zeroc.match.total import Total

STANDARD = by_key(WORDS)
LINE = STANDARD["line"]
OBJECTS = (set(range(10)), set(range(10, 15)))
FIELD = grid_field(np.array([[1] * 10 + [0] + [2] * 5]), 0)
PIECES = [(0, 5), (5, 10), (1, 10), (0, 9), (0, 10), (3, 7), (10, 14), (10, 15)]
RANKINGS = {"grid": Ranking(), "strokes": strokes.RANKING, "solids": solids.RANKING}


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    count, size = draw(st.integers(0, 6)), draw(st.integers(1, 4))
    ranking, slack = RANKINGS[draw(st.sampled_from(list(RANKINGS)))], draw(st.sampled_from([0.0, 0.25]))
    candidates = []
    for number in rng.permutation(8)[:count]:
        doubtful, sole = (rng.random(2) < 0.15).tolist()
        candidates.append(Candidate("Line", np.arange(*PIECES[number]), rng.normal(2, 2), None, doubtful, sole))
    even, uneven, joined = rng.beta(1, 0.6, (3, count, count))
    scores = {"faces": np.minimum(even, even.T) ** 0.5, "above": uneven, "ends_on": joined**0.5}
    scores["vertical"] = rng.random(count)
    words = [STANDARD[name].scored_by(TableScorer(table)) for name, table in scores.items()]
    scene = Scene(Model("random", Supplied(), (), [LINE, *words], slack=slack, ranking=ranking), FIELD, candidates)
    slots = tuple(Slot(f"p{n}", LINE, (Word("vertical", n % 2 == 0),) * (rng.random() < 0.2)) for n in range(size))
    links = [Link(a, STANDARD["faces"], b, rng.random() < 0.2) for a, b in combinations(range(size), 2)]
    links = [link for link in links if rng.random() < 0.5]
    for name in ("above", "ends_on"):
        links += [Link(a, STANDARD[name], b) for a, b in permutations(range(size), 2) if rng.random() < 0.1]
    return scene, Plan("Random", slots, tuple(links)), draw(st.booleans())


def cells(scene, *leaves):
    return {cell for leaf in leaves if leaf != MISSING for cell in scene.members[leaf].tolist()}


def shares_left(scene, leaves):
    covered = cells(scene, *leaves)
    return [len(own - covered) / len(own) for own in OBJECTS if own & covered]


def total(scene, plan, leaves, whole, alone):
    """The formula of ``Ranking``, one term at a time."""
    weights, prices = scene.model.ranking, []
    missing = weights.missing if whole else 7

    def price(energy, rate):
        return -math.log(rate + (1 - rate) * math.exp(-energy)) - weights.credit

    for slot, leaf in zip(plan.slots, leaves, strict=True):
        prices.append(missing if leaf == MISSING else price(scene.own_energy[leaf], weights.misread))
        for word in slot.attributes:
            prices.append(weights.unknown if leaf == MISSING else price(scene.term(word, [leaf]), weights.failing))
    for link in plan.links:
        pair = leaves[link.first], leaves[link.second]
        if MISSING in pair:
            prices.append(weights.unknown)
            continue
        bridges = link.predicate.name == "ends_on" and all(own & cells(scene, *pair) for own in OBJECTS)
        prices.append(price(scene.term(link.word, pair), weights.failing) + weights.bridging * bridges)
    found = sum(prices) / len(prices) ** weights.power
    masks = [cells(scene, leaf) for leaf in leaves if leaf != MISSING]
    found += weights.part * len(masks)
    for one, other in combinations(masks, 2):
        found += weights.overlap * max(0, len(one & other) - 3) / (min(len(one), len(other)) - 3)
    if whole:
        covered = cells(scene, *leaves)
        owed = set().union(*(own for own in OBJECTS if alone or own & covered))
        found += weights.uncovered * sum(shares_left(scene, leaves))
        found += weights.unexplained * len(owed - covered) / 15
        found += weights.unplaced * (not masks)
    return found


def placements(scene, plan):
    for leaves in product(range(-1, len(scene.candidates)), repeat=plan.size):
        if len(set(leaves) - {MISSING}) == len(leaves) - leaves.count(MISSING):
            yield leaves


@settings(max_examples=300)
@given(problems())
def test_instances_are_those_of_enumeration_each_once_at_its_lowest_total(problem):
    scene, plan, whole = problem

    def identity(leaves):
        return frozenset(scene.region[list(leaves)] if whole else leaves)

    expected = {}
    for leaves in permutations(range(len(scene.candidates)), plan.size):
        covers = not whole or max(shares_left(scene, leaves)) <= scene.model.slack
        if covers and max(term_energies(scene, plan, leaves).values()) <= HOLDS:
            cost = total(scene, plan, leaves, whole, alone=False)
            expected[identity(leaves)] = min(cost, expected.get(identity(leaves), np.inf))
    found = Matcher(scene, plan, whole, 10**6).instances()
    assert len(found) == len(expected)
    assert {identity(match.leaves): match.cost for match in found} == pytest.approx(expected)


@settings(max_examples=200)
@given(problems(), st.booleans())
def test_the_nearest_match_has_the_lowest_total_of_enumeration(problem, sparse):
    scene, plan, whole = problem
    costs = {leaves: total(scene, plan, leaves, whole, alone=True) for leaves in placements(scene, plan)}
    with pytest.MonkeyPatch.context() as patch:
        if sparse:
            patch.setattr(incidence, "_DENSE_ENTRIES", 0)
        exact, usual, greedy = (Beam(Matcher(scene, plan, whole, 10**6), width=n).nearest() for n in (10**4, 96, 1))
    assert exact.cost == pytest.approx(min(costs.values()), abs=1e-3)
    assert all(found.cost == pytest.approx(costs[found.leaves]) for found in (exact, usual, greedy))


@settings(max_examples=60)
@given(problems(), st.booleans())
def test_the_items_of_any_placement_sum_to_its_total(problem, alone):
    scene, plan, whole = problem
    chosen = list(placements(scene, plan))[::7]
    itemised = Total(scene, plan, whole).itemised([Filling.of(plan, leaves) for leaves in chosen], alone)
    for leaves, each in zip(chosen, itemised, strict=True):
        assert sum(each.items.values()) == pytest.approx(total(scene, plan, leaves, whole, alone))


def test_interchangeable_parts_are_tried_in_one_order_only():
    comb = Plan(
        "Comb",
        tuple(Slot(f"p{n}", LINE) for n in range(21)),
        tuple(Link(n, STANDARD["ends_on"], 0) for n in range(1, 21)),
    )
    assert precedence(comb) == {(a, b) for a in range(1, 21) for b in range(a + 1, 21)}
