"""One total serves every job, is itemised, and needs each of its weights. test_matching.py has its oracle."""

import json
import math
import shutil
from dataclasses import replace

import numpy as np
import pytest
from drawings import LETTERS, ROOT, beside
from rankings import reweighted
from scipy.special import expit, softmax

import zeroc
from zeroc.concepts.library import Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.model import Model
from zeroc.core.predicate import by_key
from zeroc.core.proposer import Candidate
from zeroc.core.ranking import Ranking
from zeroc.core.tables import HOLDS
from zeroc.data.strokes.doodles import Doodles
from zeroc.domains.grid.regions import grid_field
from zeroc.domains.lines.words import WORDS
from zeroc.domains.solids import ranking as solids
from zeroc.domains.supplied.domain import Supplied, TableScorer
from zeroc.match.detection import Search

FIGURES = ("Triangle", "Quadrilateral", "House", "Arrow", "Snowman", "Ladder", "StickFigure")


@pytest.fixture(scope="module")
def doodles():
    data, rng = Doodles(turn=180), np.random.default_rng(0)
    return [zeroc.scene(data.show(name, rng).image, "sketch") for name in FIGURES * 3]


def where(instance):
    return {name: part.pixels.tolist() for name, part in instance.parts.items()}


def test_best_and_classify_agree_on_where_each_concept_lies_and_on_its_total(doodles):
    absent = compared = 0
    for scene in doodles:
        guesses = {name: zeroc.detect(scene, name, best=True) for name in FIGURES}
        for name, guess in guesses.items():
            assert where(zeroc.classify(scene, [name]).detection.instances[0]) == where(guess.instances[0])
            absent += not guess.present
        found, totals = zeroc.classify(scene, FIGURES), [each.instances[0].energy for each in guesses.values()]
        assert where(found.detection.instances[0]) == where(guesses[found.label].instances[0])
        lowest = guesses[FIGURES[np.argmin(totals)]]
        if lowest.present or not found.detection.present:  # Otherwise what is present was put first.
            assert found.label == lowest.concept
        present = [each.instances[0].energy for each in guesses.values() if each.present]
        if sorted(present) == sorted(totals)[: len(present)]:
            assert list(found.scores.values()) == pytest.approx(softmax(np.negative(totals)).tolist())
            compared += 1
    assert absent > 100 and compared > 12


@pytest.mark.parametrize("name", [*FIGURES, "RectE1a"])
def test_a_search_adds_up_the_total_that_its_result_itemises(doodles, name):
    for scene in doodles[:7]:
        search = Search(scene, Resolver(scene.model.vocabulary, Library()).plan(name))
        cost, (instance, *_) = search.answers()[0].cost, search.detection(best=True).instances
        assert sum(instance.terms.values()) == instance.energy == pytest.approx(cost)
        assert 0 <= instance.score <= 1 and not (search.instances and instance.failed)


def test_on_a_grid_an_instance_has_the_plain_sum_and_a_guess_pays_for_what_it_leaves():
    image = beside(LETTERS["Lshape"], 2 * LETTERS["Eshape"])
    corner, letter = (np.count_nonzero(image == colour) for colour in (1, 2))
    (instance,) = zeroc.detect(image, "Lshape").instances
    assert instance.terms == instance.graph_terms and instance.score == pytest.approx(math.exp(-instance.energy))
    (guess,) = zeroc.detect(image, "Lshape", best=True).instances
    assert guess.terms == instance.terms | {"elsewhere": pytest.approx(5 * letter / (corner + letter))}
    assert guess.score == instance.score and not guess.failed
    nearest = zeroc.detect(LETTERS["Eshape"], "Fshape").nearest
    assert nearest.terms["uncovered"] == pytest.approx(45 * nearest.uncovered / letter) and not nearest.failed


def test_every_candidate_has_its_energys_own_logit(doodles):
    facts = set()
    for scene in doodles:
        scored = [each for each in scene.having().candidates if not each.cut]  # A cut piece has its line's.
        masks, names = zip(*((each.cells, each.primitive) for each in scored), strict=True)
        own = scene.model.candidates(scene.field, masks, names)
        assert [each.logit for each in scored] == pytest.approx([each.logit for each in own], abs=1e-2)
        facts |= {(each.doubtful, each.sole, each.logit > 0) for each in scene.candidates}
    assert {(True, False, True), (False, True, False)} <= facts


def lines(pieces, ranking=solids.RANKING, **scores):
    """Make a scene of two objects, of cells 0 to 19 and 20 to 29. A piece is (start, stop, logit, facts)."""
    standard, field = by_key(WORDS), grid_field(np.array([[1] * 20 + [0] + [2] * 10]), 0)
    words = [standard[name].scored_by(TableScorer(np.array(table, float))) for name, table in scores.items()]
    model = Model("made up", Supplied(), (), [standard["line"], *words], ranking=ranking)
    candidates = [Candidate("Line", np.arange(start, stop), logit) for start, stop, logit, *_ in pieces]
    candidates = [replace(each, **dict(piece[3:])) for each, piece in zip(candidates, pieces, strict=True)]
    return zeroc.Scene(model, field, candidates)


ONE, TWO = {"parts": {"a": "Line"}}, {"parts": {"a": "Line", "b": "Line"}}
JOINED = TWO | {"relations": [["a", "ends_on", "b"]]}
COUNTED = {"parts": {"all": {"is": "Line", "count": 2}}}
HALVES, APART = [(0, 10, 6), (10, 20, 6)], [(0, 20, 6), (20, 30, 6)]
PIECE = (0, 10, -3, ("parted", True), ("variant_of", np.arange(20)))
SURE, UNLIKELY = np.full((2, 2), 0.99), np.full((2, 2), 0.001)
#: For each weight: a scene, and two concepts between which it decides, or one whose placement it decides.
DECIDED = {
    "misread": (lines([(0, 20, -9), (0, 12, 6)]), [ONE]),
    "failing": (lines([(0, 18, 6), (18, 20, 6)], ends_on=UNLIKELY), [JOINED]),
    "credit": (lines(HALVES, ends_on=SURE), [TWO, JOINED]),
    "power": (lines([(0, 19, 6), (19, 20, 6)], ends_on=UNLIKELY), [JOINED]),
    "missing": (lines([(0, 19, 6), (19, 20, -1)]), [TWO]),
    "unknown": (lines([(0, 20, 6)], ends_on=[[0]]), [JOINED, TWO]),
    "counted": (lines(HALVES, solids.RANKING.model_copy(update={"credit": 0.4, "counted": 2.0})), [COUNTED, TWO]),
    "bridging": (lines(APART, ends_on=SURE), [ONE, JOINED]),
    "part": (lines([(0, 20, 6), (0, 3, 6)]), [ONE, TWO]),
    "overlap": (lines([(0, 20, -0.1), (0, 19, 6), (17, 20, -1)]), [TWO]),
    "uncovered": (lines([(0, 12, 6), (20, 30, -0.1)]), [ONE]),
    "unexplained": (lines([(0, 20, 2), (20, 30, 6)]), [ONE]),
    "unplaced": (lines([(0, 5, -1)]), [ONE]),
    "doubtful": (lines([(0, 20, 6, ("doubtful", True))]), [ONE]),
    "sole": (lines([(0, 20, -1, ("sole", True))]), [ONE]),
    "hidden": (lines([(0, 20, 6, ("hidden", 0.6))]), [ONE]),
    "parted": (lines([(0, 20, 6), PIECE, (10, 20, 6)], ends_on=[[0, 0, 0], [0, 0, 0.99], [0, 0, 0]]), [JOINED]),
}


@pytest.mark.parametrize("weight", Ranking.model_fields)
def test_an_answer_changes_without_each_weight(weight):
    scene, concepts = DECIDED[weight]
    among = [zeroc.Concept.from_dict(each | {"name": f"Graph{n}"}) for n, each in enumerate(concepts)]

    def answer(scene):
        found = zeroc.classify(scene, among)
        return found.label, found.detection.present, sorted(where(found.detection.instances[0]).values())

    assert answer(scene) == answer(reweighted(scene)) != answer(reweighted(scene, **{weight: 0.0}))


def test_a_guess_within_an_object_keeps_its_parts_and_names_the_relation_that_fails():
    found = zeroc.detect(lines(HALVES, ends_on=UNLIKELY), JOINED, match="part")
    assert found.reason == "the nearest match fails ends_on(a, b)"


def test_a_reading_is_a_term_beside_the_energys_own():
    (instance,) = zeroc.detect(DECIDED["sole"][0], ONE).instances
    assert instance.parts["a"].score == pytest.approx(expit(-1)) == math.exp(-instance.terms["Line(a)"])
    assert instance.terms["Line(a)"] + instance.terms["reading of Line(a)"] < HOLDS and not instance.failed
    assert not zeroc.detect(lines([(0, 20, -3, ("sole", True))]), ONE).present


@pytest.mark.parametrize("size", [1, 2, 6])
def test_a_concept_in_a_question_scores_as_its_typical_term(size, tmp_path):
    scores = np.linspace(0.55, 0.9, size)
    parts = [{"kind": "cup", "box": (n, n, n, n), "score": score} for n, score in enumerate(scores)]
    (tmp_path / "Service.json").write_text(json.dumps({"parts": {f"cup{n}": "cup" for n in range(size)}}))
    scene = zeroc.Scene.from_parts(parts, (9, 9))
    answer = zeroc.ask(scene, program="exists(Object, lambda x: Service(x))", library=tmp_path)
    (instance,) = zeroc.detect(scene, "Service", library=tmp_path).instances
    assert answer.answer == "yes" and answer.confidence == pytest.approx(math.exp(-instance.energy / size), abs=1e-4)


def test_the_weights_are_read_from_a_models_folder(tmp_path):
    image, folder = beside(LETTERS["Lshape"], 2 * LETTERS["Eshape"]), tmp_path / "grid"
    shutil.copytree(ROOT / "zeroc/weights/grid", folder)
    stored = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(stored | {"ranking": {"part": 3}}))
    assert zeroc.classify(image, "Lshape,Eshape").label == "Eshape"
    assert zeroc.classify(image, "Lshape,Eshape", model=folder).label == "Lshape"
