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


def _same(one: Scene, other: Scene) -> bool:
    """Supplied scenes may have one picture and different tables."""
    if not np.array_equal(one.field.image, other.field.image):
        return False
    words = one.model.predicates.keys() | other.model.predicates.keys()
    known = words == one.model.predicates.keys() == other.model.predicates.keys()
    return (
        one.field.segmented
        and bool(one.model.proposers)
        or (known and all(np.array_equal(one.scores(word), other.scores(word)) for word in words))
    )


def _turned(one: Scene, other: Scene) -> bool:
    turns = turns_of(one.field.image, upright=False) if one.field.image.ndim == 2 and one.model.proposers else ()
    return any(np.array_equal(each, other.field.image) for each in turns)


def refuse_contradictions(evidence: Evidence, upright: bool) -> None:
    """Stop if no graph could fit: one image is given with two answers."""
    scenes = [*evidence.examples, *evidence.negatives]
    answers = [*(evidence.marks or [{b""}] * len(evidence.examples)), *[set()] * len(evidence.negatives)]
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


def faults(evidence: Evidence, verdict: Verdict, upright: bool) -> list[str]:
    """Count the answers that a graph gets wrong."""
    examples, negatives, found = evidence.examples, evidence.negatives, []

    def named(scenes: Sequence[Scene], numbers: list[int]) -> str:
        return some_of([scenes[number].source for number in numbers])

    if evidence.marks is not None and verdict.errors:
        where = named([*examples, *negatives], sorted({*verdict.missed, *verdict.admitted}))
        found.append(
            f"no rule fits: the best misses {verdict.unpicked} of {sum(map(len, evidence.marks))} marked parts, "
            f"and picks {verdict.extra} other(s), in {where}"
        )
    if evidence.marks is None and verdict.missed:
        within = (evidence.search(examples[number], verdict.plan, whole=False) for number in verdict.missed)
        remedy = "; it covers only part of a figure there, which --match part allows"
        found.append(
            f"the concept is absent from {len(verdict.missed)} of {len(examples)} example(s): "
            f"{named(examples, verdict.missed)}{remedy * all(each and bool(each.instances) for each in within)}"
        )
    if evidence.marks is None and verdict.admitted:
        found.append(
            f"the concept is present in {len(verdict.admitted)} of {len(negatives)} counter-example(s): "
            f"{named(negatives, verdict.admitted)}"
        )
    if (
        verdict.admitted
        and not upright
        and any("turn" not in w.survives for w in examples[0].model.predicates.values())
    ):
        found[-1] += "; --upright allows more words"
    return found


def widest(search: Search) -> Match | None:
    """Return the first of the instances that have the most cells."""
    return max(search.instances, key=lambda match: len(cells_of(search.scene, match.candidates)), default=None)


def left_out(evidence: Evidence, verdict: Verdict, base: Scene, placed: Match | None) -> list[str]:
    """Count the objects that a description says nothing of, unless some example has none such."""
    counts = []
    for scene in evidence.examples:
        search = None if scene is base and placed else evidence.search(scene, verdict.plan, limit=COMPARED)
        match = placed if scene is base and placed else widest(search) if search else None
        if match is None:
            continue
        shown, cells = search.scene if search else scene, scene.field.cells
        if scene.field.segmented:
            own = cells_of(shown, match.candidates)
            counts.append((len(cells.sizes) - len(np.unique(cells.region[own[own < len(cells)]])), len(cells.sizes)))
        else:
            listed = scene.listed[scene.own_energy[scene.listed] <= HOLDS]
            counts.append((len(np.setdiff1d(listed, match.candidates)), len(listed)))
    if not counts or not min(counts)[0]:
        return []
    why = "the examples do not share them" if len(evidence.examples) > 1 else "no word of the model describes them"
    return [f"{sum(left for left, _ in counts)} of {sum(all_ for _, all_ in counts)} objects are left out: {why}"]


def ties(cost: float, runners_up: Sequence[tuple[Concept, float]]) -> list[str]:
    """Warn of rules that fit as well and are no longer."""
    count = sum(price < cost + 0.2 for _, price in runners_up)
    return [f"{count} other rule(s) fit as well and are as short; add an example that tells them apart"] * bool(count)
