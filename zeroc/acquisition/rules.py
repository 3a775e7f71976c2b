"""The search for the shortest rule that tells examples from counter-examples, or marked parts from the rest.

A rule is one part, or the whole image, with some conditions. A beam search ranks rules by their length and their
expected errors on the soft scores; detection itself then judges the best.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from zeroc.acquisition.conditions import OTHER_KIND, SOME, Condition, Conditions
from zeroc.acquisition.evidence import TARGET, Evidence, Verdict
from zeroc.concepts.compare import isomorphic
from zeroc.concepts.concept import Concept
from zeroc.core.errors import InputError
from zeroc.core.names import key
from zeroc.core.predicate import Predicate
from zeroc.match.things import Survey

#: The most parts in one scene, and in all.
MAX_THINGS, MAX_TOTAL = 2000, 20_000
#: Rules of attributes alone that are kept at each step, other rules that are, and the most conditions.
_PLAIN, _BEAM, _DEPTH = 120, 24, 4
#: How many rules detection judges, and how much longer than the best one a runner-up may be.
_JUDGED, _SLACK = 12, 2.0


class Rule(NamedTuple):
    """A kind, or None for the whole image, and conditions on it."""

    cost: float
    length: float
    kind: str | None
    conditions: frozenset[Condition]


class _Beam:
    """The rules about one kind. Scores are bytes, and a conjunction takes the least."""

    def __init__(
        self,
        conditions: Conditions,
        kind: str | None,
        wanted: np.ndarray,
        by_part: bool,
        price: Callable[[Any, Any], Any],
    ) -> None:
        """``wanted`` marks the things that a rule should hold of; or without ``by_part``, the scenes."""
        rows = None if kind is None else np.flatnonzero(conditions.kinds[kind])
        scene = np.arange(len(wanted)) if rows is None else np.searchsorted(conditions.starts, rows, "right") - 1
        self.group = np.arange(len(scene)) if by_part else scene
        self.wanted, self.kind, self.price = wanted[rows] if by_part else wanted, kind, price
        self.base = 0.0 if kind is None else 1 + OTHER_KIND * (kind != next(iter(conditions.kinds)))
        self.start = _bytes(np.ones(len(scene)) if kind is None else conditions.kinds[kind][rows])
        #: The most positives that a rule may miss.
        self.spare = (0.1 if by_part else 0.4) * self.wanted.sum() + 0.5
        own = [([said], scores[rows, None]) for said, scores in (conditions.attributes(kind) if kind else ())]
        found: dict[object, tuple[Condition, np.ndarray]] = {}
        for listed, scores in chain(own, conditions.of_others(kind, rows)):
            columns = _bytes(scores)
            useful = (self._errors(self.start, columns)[0] <= self.spare) & (columns.min(0) < 128)
            for number, column in zip(np.flatnonzero(useful).tolist(), columns.T[useful], strict=True):
                # Attributes that agree are all kept, since they are what a confounded data set has.
                identity = listed[number] if listed[number].number is None else (column > 127).tobytes()
                if identity not in found or listed[number].length < found[identity][0].length:
                    found[identity] = listed[number], column
        self.conditions = [said for said, _ in found.values()]
        self.lengths = np.array([said.length for said in self.conditions])
        self.plain = np.array([said.number is None for said in self.conditions], bool)
        self.scores = np.array([column for _, column in found.values()], np.uint8).reshape(-1, len(scene)).T.copy()

    def _errors(self, state: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the expected misses and false alarms of a rule with each of some further conditions."""
        rows = np.flatnonzero(state > 8)
        groups, starts = np.unique(self.group[rows], return_index=True)
        best = np.minimum(columns[rows], state[rows, None])
        if len(groups) < len(rows):
            best = np.stack([own.max(0) for own in np.split(best, starts[1:])])
        hits, alarms = (best[self.wanted[groups] == side].sum(0, np.uint32) / 255 for side in (True, False))
        return self.wanted.sum() - hits, alarms

    def rules(self) -> Iterator[Rule]:
        """Yield the rules that come near the best so far."""
        missed, alarms = (float(each[0]) for each in self._errors(self.start, self.start[:, None]))
        best = self.base + self.price(missed, alarms) if self.kind else np.inf
        yield from [Rule(best, self.base, self.kind, frozenset())] if self.kind else []
        beam = [(frozenset[int](), self.start, alarms)]
        for _ in range(_DEPTH if self.conditions else 0):
            ranked: list[dict[frozenset[int], tuple[float, np.ndarray, int, float]]] = [{}, {}]
            for chosen, state, before in beam:
                misses, false = self._errors(state, self.scores)
                lengths = self.base + self.lengths[list(chosen)].sum() + self.lengths
                floor, plain = lengths + self.price(misses, 0), self.plain & self.plain[list(chosen)].all()
                # An attribute may pay only later, once a relation speaks of the parts that it leaves.
                narrows = (false < before - 0.1) | (plain & (self.scores[state > 127] < 128).any(0))
                open_ = narrows & (misses <= self.spare) & (floor <= best + _SLACK)
                costs, promise = floor + self.price(0, false), floor + self.price(0, false) / 2
                for number in _lowest(costs, open_ & (false < before - 0.1), 8):
                    best, said = min(best, costs[number]), frozenset(self.conditions[n] for n in (*chosen, number))
                    yield Rule(costs[number], lengths[number], self.kind, said)
                for side, width in ((True, _PLAIN), (False, _BEAM)):
                    for number in _lowest(promise, open_ & (plain == side) & (false > 0.1), width):
                        ranked[side][chosen | {number}] = promise[number], state, number, false[number]
            kept = chain(
                *(sorted(ranked[side].items(), key=lambda e: e[1][0])[:n] for side, n in ((1, _PLAIN), (0, _BEAM)))
            )
            beam = [(chosen, np.minimum(state, self.scores[:, n]), left) for chosen, (_, state, n, left) in kept]


def _bytes(scores: np.ndarray) -> np.ndarray:
    return (255 * scores + 0.5).astype(np.uint8)


def _lowest(values: np.ndarray, among: np.ndarray, count: int) -> list[int]:
    numbers = np.flatnonzero(among)
    return numbers[np.argsort(values[numbers], kind="stable")[:count]].tolist()


def _written(rule: Rule, name: str, marked: bool, whole: set[str]) -> Concept:
    """Spell a rule as a graph. "Some other part" is an ordinary part, if that kind is always a whole object."""
    ordered = sorted(rule.conditions, key=lambda said: (said.length, str(said)))
    anchor, parts, relations = TARGET if marked else key(rule.kind or ""), dict[str, Any](), []
    if rule.kind:
        parts[anchor] = [rule.kind, *(str(word) for said in ordered if said.number is None for word in said.words)]
    for said in (said for said in ordered if said.number):
        words = list(map(str, said.words))
        ordinary = said.number == SOME and not marked and words[0] in whole
        stem = "other" if ordinary else "others"
        part = next(each for each in (stem, *(f"{stem}{n}" for n in range(2, 9))) if each not in parts)
        parts[part] = words if ordinary else {"is": words, "count": str(said.number)}
        if said.relation:
            relations.append([anchor, str(said.relation), part][:: 1 if said.outward else -1])
    return Concept.from_dict({"name": name, "parts": parts, "relations": relations})


def best_rules(
    name: str, evidence: Evidence, surveys: Sequence[Survey], words: Sequence[Predicate], kinds: Sequence[str]
) -> list[tuple[Verdict, float]]:
    """Return the best rule and then its rivals, each with its cost. With marks, the first kind is the target's."""
    if max(map(len, surveys)) > MAX_THINGS or sum(map(len, surveys)) > MAX_TOTAL:
        raise InputError(f"over the limit of {MAX_THINGS:,} parts in an image, or {MAX_TOTAL:,} in all, for a rule")
    conditions, marks = Conditions(surveys, words, kinds), evidence.marks
    anchors: list[str | None] = [*conditions.kinds, None]
    wanted = np.arange(len(surveys)) < len(evidence.examples)
    if marks is not None:
        pairs = zip(surveys, [*marks, *[set()] * len(surveys)], strict=False)
        picked = [s.scene.members[thing.operand].tobytes() in own for s, own in pairs for thing in s.things]
        anchors, wanted = anchors[:1], np.array(picked, bool)
    beams = (_Beam(conditions, kind, wanted, marks is not None, evidence.price) for kind in anchors)
    vocabulary, segmented = evidence.resolver.vocabulary, surveys[0].scene.field.segmented
    whole = {kind for kind in kinds if not segmented or kind not in [word.name for word in vocabulary.proposed]}
    judged: list[tuple[Rule, Verdict, float]] = []
    for rule in sorted(chain.from_iterable(beam.rules() for beam in beams), key=lambda rule: round(rule.cost, 1)):
        if len(judged) == 4 * _JUDGED or sum(cost < each.cost + 0.5 for each, _, cost in judged) == _JUDGED:
            break
        if any(
            each.kind == rule.kind and each.conditions <= rule.conditions and each.cost >= cost - 0.5
            for each, _, cost in judged
        ):
            continue
        idle = rule.kind and rule.conditions and all(said.number and not said.relation for said in rule.conditions)
        if idle and marks is None:
            continue  # It says nothing of its own part, so the rule about the whole image says the same.
        concept = _written(rule, name, marks is not None, whole)
        if not any(isomorphic(concept, verdict.concept) for _, verdict, _ in judged):
            verdict = evidence.judge(concept)
            errors = (verdict.unpicked, verdict.extra) if marks else (len(verdict.missed), len(verdict.admitted))
            judged.append((rule, verdict, max(rule.cost, rule.length + evidence.price(*errors))))
    ranked = sorted(((verdict, float(cost)) for _, verdict, cost in judged), key=lambda entry: round(entry[1], 1))
    return [entry for entry in ranked if entry[0].errors <= ranked[0][0].errors and entry[1] <= ranked[0][1] + _SLACK]
