"""Saying what is wrong with an acquired graph, or with the evidence for it."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from zeroc.acquisition.evidence import Evidence, Verdict
from zeroc.concepts.concept import Concept
from zeroc.core.errors import InputError, some_of
from zeroc.core.examples import turns_of
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS
from zeroc.match.detection import Search
from zeroc.match.fillings import Match
from zeroc.match.results import cells_of

#: How many instances are compared for the one that explains most.
COMPARED = 24
#: The most images that a warning names. The result lists all the examples that are left out.
_NAMED = 12
#: A rule that costs less than this much more than the best is as short.
_TIE = 0.2


def _same(one: Scene, other: Scene) -> bool:
    """Tell whether two scenes show the same. Supplied scenes may have one picture and different tables."""
    if not np.array_equal(one.field.image, other.field.image):
        return False
    if one.field.segmented and one.model.proposers:
        return True
    words = one.model.predicates.keys()
    if words != other.model.predicates.keys():
        return False
    return all(np.array_equal(one.scores(word), other.scores(word)) for word in words)


def _turned(one: Scene, other: Scene) -> bool:
    if one.field.image.ndim != 2 or not one.model.proposers:
        return False
    return any(np.array_equal(each, other.field.image) for each in turns_of(one.field.image, upright=False))


def refuse_contradictions(evidence: Evidence, upright: bool) -> None:
    """Stop if no graph could fit: one image is given with two answers."""
    scenes = [*evidence.examples, *evidence.negatives]
    answers: list[object] = [*evidence.marks] if evidence.marks else [True] * len(evidence.examples)
    answers += [set()] * len(evidence.negatives)
    for (one, first), (other, second) in combinations(zip(scenes, answers, strict=True), 2):
        if first != second and _same(one, other):
            told = "is marked in two ways" if second else "is both an example and a counter-example"
            raise InputError(
                f"the examples contradict each other: one image {told}, as {one.source} and {other.source}"
            )
        if first and not second and not upright and _turned(one, other):
            raise InputError(
                f"the examples contradict each other: {other.source} is {one.source} turned or mirrored; "
                "--upright allows words that tell those apart"
            )


def _named(scenes: Sequence[Scene], numbers: list[int]) -> str:
    return some_of([scenes[number].source for number in numbers], _NAMED)


def faults(evidence: Evidence, verdict: Verdict, upright: bool) -> list[str]:
    """Count the answers that a graph gets wrong."""
    examples, negatives = evidence.examples, evidence.negatives
    found = []
    if verdict.undecided:
        found.append(f"the search for the concept ran out of steps in {some_of(verdict.undecided)}")
        verdict = verdict._replace(
            missed=[number for number in verdict.missed if examples[number].source not in verdict.undecided],
            admitted=[number for number in verdict.admitted if negatives[number].source not in verdict.undecided],
        )
    if evidence.marks is not None and verdict.errors:
        where = _named([*examples, *negatives], sorted({*verdict.missed, *verdict.admitted}))
        found.append(
            f"no rule fits: the best misses {verdict.unpicked} of {sum(map(len, evidence.marks))} marked parts, "
            f"and picks {verdict.extra} other(s), in {where}"
        )
    if evidence.marks is None and verdict.missed:
        found.append(
            f"the concept is absent from {len(verdict.missed)} of {len(examples)} example(s): "
            f"{_named(examples, verdict.missed)}"
        )
        if all(evidence.is_present(verdict.plan, examples[number], whole=False) for number in verdict.missed):
            found[-1] += "; it covers only part of a figure there, which --match part allows"
    if evidence.marks is None and verdict.admitted:
        found.append(
            f"the concept is present in {len(verdict.admitted)} of {len(negatives)} counter-example(s): "
            f"{_named(negatives, verdict.admitted)}"
        )
    has_upright_words = any("turn" not in word.survives for word in examples[0].model.predicates.values())
    if verdict.admitted and has_upright_words and not upright:
        found[-1] += "; --upright allows more words"
    return found


def widest(search: Search) -> Match | None:
    """Return the first of the instances that have the most cells."""
    return max(search.instances, key=lambda match: len(cells_of(search.scene, match.candidates)), default=None)


def _untouched(scene: Scene, searched: Scene, match: Match) -> tuple[int, int]:
    """Count the objects of a scene that a match does not lie on, and all its objects."""
    if not scene.field.segmented:
        holding = scene.listed[scene.own_energy[scene.listed] <= HOLDS]
        return len(np.setdiff1d(holding, match.candidates)), len(holding)
    cells = scene.field.cells
    covered = cells_of(searched, match.candidates)
    touched = np.unique(cells.region[covered[covered < len(cells)]])
    return len(cells.sizes) - len(touched), len(cells.sizes)


def left_out(evidence: Evidence, verdict: Verdict, lender: Scene, placed: Match | None) -> list[str]:
    """Count the objects that a description says nothing of, unless some example has none such."""
    counts = []
    for scene in evidence.examples:
        if scene is lender and placed:
            counts.append(_untouched(scene, scene, placed))
            continue
        search = evidence.search(scene, verdict.plan, limit=COMPARED)
        match = widest(search) if search else None
        if search and match:
            counts.append(_untouched(scene, search.scene, match))
    if not counts or any(untouched == 0 for untouched, _ in counts):
        return []
    left, total = np.sum(counts, axis=0)
    why = "the examples do not share them" if len(evidence.examples) > 1 else "no word of the model describes them"
    return [f"{left} of {total} objects are left out: {why}"]


def ties(cost: float, runners_up: Sequence[tuple[Concept, float]]) -> list[str]:
    """Warn of rules that fit as well and are no longer."""
    count = sum(price < cost + _TIE for _, price in runners_up)
    if not count:
        return []
    return [f"{count} other rule(s) fit as well and are as short; add an example that tells them apart"]
