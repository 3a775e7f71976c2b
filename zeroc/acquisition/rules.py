"""The search for the shortest rule that tells examples from counter-examples, or marked parts from the rest.

A rule is one part, or the whole image, with some conditions. A beam search ranks rules by their length and their
expected errors on the soft scores; detection itself then judges the best.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from zeroc.acquisition.conditions import SOME, Condition, Conditions, Scored
from zeroc.acquisition.evidence import TARGET, Evidence, Verdict
from zeroc.concepts.comparison import isomorphic
from zeroc.concepts.concept import Concept
from zeroc.core.names import key

#: The rules that are kept at each step: those of attributes alone, and the others.
_WIDTHS = {True: 120, False: 24}
#: The most conditions in a rule, and the most finished rules that one step offers.
_DEPTH = 4
_OFFERED = 8
#: How many rules detection judges, and how much longer than the best one a runner-up may be.
_JUDGED = 12
_SLACK = 2.0
#: A score of one half, as a byte.
_HALF = 128


class Rule(NamedTuple):
    """A kind, or None for the whole image, and conditions on it."""

    cost: float
    length: float
    kind: str | None
    conditions: frozenset[Condition]


class _Refinement(NamedTuple):
    """A rule in the beam: the (rows,) scores of the rule that it extends, and the number of its last condition."""

    promise: float
    before: np.ndarray
    last: int
    alarms: float


class _RuleSearch:
    """The rules about one kind. A row is one part of that kind. Scores are bytes, and a conjunction takes the least."""

    def __init__(self, conditions: Conditions, kind: str | None, wanted: np.ndarray, evidence: Evidence) -> None:
        """``wanted`` marks the scenes that a rule should hold of; or with marks, the things."""
        self.kind = kind
        self.price = evidence.price
        if kind is None:
            rows = None
            scene = np.arange(len(wanted))
            self.base = 0.0
            self.start = _bytes(np.ones(len(scene)))
        else:
            rows = np.flatnonzero(conditions.kinds[kind])
            scene = np.searchsorted(conditions.starts, rows, "right") - 1
            self.base = conditions.length_of(kind)
            self.start = _bytes(conditions.kinds[kind][rows])
        by_part = evidence.marks is not None
        #: The answer that each row bears on, and whether each answer should be yes.
        self.answer = np.arange(len(scene)) if by_part else scene
        self.wanted = wanted[rows] if by_part else wanted
        #: The most positives that a rule may miss.
        self.spare = (0.1 if by_part else 0.4) * self.wanted.sum() + 0.5

        attributes = conditions.attributes(kind) + conditions.bounds(kind) if kind else []
        own = (([said], scores[rows, None]) for said, scores in attributes)
        useful = self._useful(chain(own, conditions.of_others(kind, rows)))
        self.conditions = [said for said, _ in useful]
        self.lengths = np.array([said.length for said in self.conditions])
        self.plain = np.array([said.number is None and not said.line for said in self.conditions], bool)
        columns = np.array([column for _, column in useful], np.uint8)
        #: (rows, conditions)
        self.scores = columns.reshape(-1, len(scene)).T.copy()

    def _useful(self, blocks: Iterable[tuple[list[Condition], np.ndarray]]) -> list[Scored]:
        """Keep the conditions that fail of some row and miss few positives; and of those that agree, the shortest."""
        found: dict[object, Scored] = {}
        for listed, scores in blocks:
            columns = _bytes(scores)
            misses, _ = self._errors(self.start, columns)
            useful = (misses <= self.spare) & (columns.min(0) < _HALF)
            for number, column in zip(np.flatnonzero(useful).tolist(), columns.T[useful], strict=True):
                said = listed[number]
                # Attributes that agree are all kept, since they are what a confounded data set has.
                identity = said if said.number is None else (column >= _HALF).tobytes()
                if identity not in found or said.length < found[identity][0].length:
                    found[identity] = said, column
        return list(found.values())

    def _errors(self, state: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the expected misses and false alarms of a rule with each of some further conditions."""
        rows = np.flatnonzero(state > 8)
        answers, starts = np.unique(self.answer[rows], return_index=True)
        best = np.minimum(columns[rows], state[rows, None])
        if len(answers) < len(rows):
            best = np.stack([own.max(0) for own in np.split(best, starts[1:])])
        positive = self.wanted[answers]
        hits = best[positive].sum(0, np.uint32) / 255
        alarms = best[~positive].sum(0, np.uint32) / 255
        return self.wanted.sum() - hits, alarms

    def rules(self) -> Iterator[Rule]:
        """Yield the rules that come near the best so far."""
        misses, alarms = self._errors(self.start, self.start[:, None])
        best = np.inf
        if self.kind:
            best = self.base + self.price(float(misses[0]), float(alarms[0]))
            yield Rule(best, self.base, self.kind, frozenset())
        beam = [(frozenset[int](), self.start, float(alarms[0]))]
        for _ in range(_DEPTH if self.conditions else 0):
            extensions: dict[bool, dict[frozenset[int], _Refinement]] = {side: {} for side in _WIDTHS}
            for chosen, state, before in beam:
                misses, alarms = self._errors(state, self.scores)
                lengths = self.base + self.lengths[list(chosen)].sum() + self.lengths
                floor = lengths + self.price(misses, 0)
                costs = floor + self.price(0, alarms)
                promise = floor + self.price(0, alarms) / 2
                plain = self.plain & self.plain[list(chosen)].all()
                affordable = (misses <= self.spare) & (floor <= best + _SLACK)
                helps = alarms < before - 0.1
                for number in _lowest(costs, affordable & helps, _OFFERED):
                    best = min(best, costs[number])
                    said = frozenset(self.conditions[n] for n in (*chosen, number))
                    yield Rule(costs[number], lengths[number], self.kind, said)
                # An attribute may pay only later, once a relation speaks of the parts that it leaves.
                narrows = plain & (self.scores[state >= _HALF] < _HALF).any(0)
                unfinished = affordable & (helps | narrows) & (alarms > 0.1)
                for side, width in _WIDTHS.items():
                    for number in _lowest(promise, unfinished & (plain == side), width):
                        extensions[side][chosen | {number}] = _Refinement(
                            promise[number], state, number, alarms[number]
                        )
            beam = []
            for side, width in _WIDTHS.items():
                for chosen, each in sorted(extensions[side].items(), key=lambda entry: entry[1].promise)[:width]:
                    beam.append((chosen, np.minimum(each.before, self.scores[:, each.last]), each.alarms))


def _bytes(scores: np.ndarray) -> np.ndarray:
    return (255 * scores + 0.5).astype(np.uint8)


def _lowest(values: np.ndarray, among: np.ndarray, count: int) -> list[int]:
    numbers = np.flatnonzero(among)
    return numbers[np.argsort(values[numbers], kind="stable")[:count]].tolist()


def _written(rule: Rule, name: str, marked: bool, whole: set[str]) -> Concept:
    """Spell a rule as a graph. "Some other part" is an ordinary part, if that kind is always a ``whole`` object."""
    anchor = TARGET if marked else key(rule.kind or "")
    parts: dict[str, Any] = {anchor: [rule.kind]} if rule.kind else {}
    relations = []
    where = [str(said.line.renamed(lambda _: anchor)) for said in rule.conditions if said.line]
    for said in sorted(rule.conditions, key=lambda said: (said.length, str(said))):
        words = [str(word) for word in said.words]
        if said.number is None:
            parts[anchor] += words
            continue
        ordinary = said.number == SOME and not marked and words[0] in whole
        stem = "other" if ordinary else "others"
        names = (stem, *(f"{stem}{number}" for number in range(2, _DEPTH + 2)))
        part = next(each for each in names if each not in parts)
        parts[part] = words if ordinary else {"is": words, "count": str(said.number)}
        if said.relation:
            first, second = (anchor, part) if said.outward else (part, anchor)
            relations.append([first, str(said.relation), second])
    return Concept.from_dict({"name": name, "parts": parts, "relations": relations, "where": sorted(where)})


def _searched(evidence: Evidence, conditions: Conditions) -> list[Rule]:
    """Return the rules about each kind and about the whole image, cheapest first; with marks, about the first kind."""
    surveys = conditions.surveys
    anchors: list[str | None] = [*conditions.kinds, None]
    wanted = np.arange(len(surveys)) < len(evidence.examples)
    if evidence.marks is not None:
        marks = [*evidence.marks, *(set() for _ in evidence.negatives)]
        picked = []
        for survey, marked in zip(surveys, marks, strict=True):
            picked += [survey.scene.members[thing.operand].tobytes() in marked for thing in survey.things]
        anchors = anchors[:1]
        wanted = np.array(picked, bool)
    rules = (rule for kind in anchors for rule in _RuleSearch(conditions, kind, wanted, evidence).rules())
    return sorted(rules, key=lambda rule: round(rule.cost, 1))


class _Judgement(NamedTuple):
    """A rule, what detection made of it, and its cost with the errors that detection found."""

    rule: Rule
    verdict: Verdict
    cost: float

    @property
    def as_expected(self) -> bool:
        return self.cost < self.rule.cost + 0.5

    def spares(self, longer: Rule) -> bool:
        """Tell whether another rule only adds to this one, which did as well as was expected."""
        return self.as_expected and self.rule.kind == longer.kind and self.rule.conditions <= longer.conditions


def _is_idle(rule: Rule) -> bool:
    """Tell whether a rule says nothing of its own part, so that one about the whole image says the same."""
    return bool(rule.kind and rule.conditions) and all(said.number and not said.relation for said in rule.conditions)


def best_rules(
    name: str, evidence: Evidence, conditions: Conditions, kinds: Sequence[str]
) -> list[tuple[Verdict, float]]:
    """Return the best rule and then its rivals, each with its cost. With marks, the first kind is the target's."""
    marked = evidence.marks is not None
    whole = set(kinds)
    if conditions.surveys[0].scene.field.segmented:
        whole -= {word.name for word in evidence.resolver.vocabulary.proposed}
    judged: list[_Judgement] = []
    for rule in _searched(evidence, conditions):
        if len(judged) == 4 * _JUDGED or sum(each.as_expected for each in judged) == _JUDGED:
            break
        if any(each.spares(rule) for each in judged) or (_is_idle(rule) and not marked):
            continue
        concept = _written(rule, name, marked, whole)
        if any(isomorphic(concept, each.verdict.concept) for each in judged):
            continue
        verdict = evidence.judge(concept)
        errors = (verdict.unpicked, verdict.extra) if marked else (len(verdict.missed), len(verdict.admitted))
        judged.append(_Judgement(rule, verdict, float(max(rule.cost, rule.length + evidence.price(*errors)))))
    judged.sort(key=lambda each: round(each.cost, 1))
    best = judged[0]
    rivals = (each for each in judged if each.verdict.errors <= best.verdict.errors and each.cost <= best.cost + _SLACK)
    return [(each.verdict, each.cost) for each in rivals]
