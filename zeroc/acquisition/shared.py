"""Describing parts that do not meet, such as objects: those of one example, or those that several examples share."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from zeroc.acquisition.describer import Fact, without_implied
from zeroc.acquisition.evidence import Evidence
from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.counts import Count
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word, by_key
from zeroc.match.things import Survey

#: The descriptions that are carried from one example to the next, and the most parts that examples are said to share.
_BEAM, _MOST = 96, 10
#: From this many like parts of one example, they are counted.
_MANY = 3


class Shared(NamedTuple):
    """A graph, and for each of its parts the things of the first example that fit it."""

    concept: Concept
    things: dict[str, list[int]]


@dataclass
class Sharing:
    """Describes the things of some surveys, in some kinds and words."""

    name: str
    evidence: Evidence
    kinds: Sequence[str]
    words: Sequence[Predicate]
    _attributes: list[Predicate] = field(init=False)

    def __post_init__(self) -> None:
        self._attributes = [word for word in self.words if word.arity == 1]

    def rows(self, survey: Survey) -> np.ndarray:
        """Return (things, kinds and then attributes): which hold."""
        columns = [*map(survey.kind, self.kinds), *(survey.scores(word.name, 1) for word in self._attributes)]
        return np.stack(columns, 1) >= 0.5

    def spelled(self, row: np.ndarray) -> tuple[Word, ...]:
        """Return a row's kind, and its attributes without those that are implied."""
        facts = [
            Fact(0, Word(word.name), 0) for word, on in zip(self._attributes, row[len(self.kinds) :], strict=True) if on
        ]
        return Word(self.kinds[int(row.argmax())]), *(fact.word for fact in without_implied(facts, by_key(self.words)))

    def _relations(self, rows: Sequence[np.ndarray]) -> list[Fact]:
        """List the relations that might be stated between descriptions, less those that they settle."""
        known, spelled = by_key(self.words), list(map(self.spelled, rows))
        stated = [Fact(n, word, n) for n, words in enumerate(spelled) for word in words[1:]]
        # A word such as "pixel" fixes a shape, so there is no more to say in comparing two of those.
        fixing = {Word(word.name) for word in self._attributes if word.implies and "stretch" not in word.survives}
        rigid = [bool(fixing.intersection(words)) for words in spelled]
        found = []
        for word in (word for word in self.words if word.arity == 2):
            numbers = [number for number, words in enumerate(spelled) if word.applies_to(words[0].name)]
            ways = (combinations if word.symmetric else permutations)(numbers, 2)
            facts = [
                Fact(a, Word(word.name), b)
                for a, b in ways
                if "stretch" in word.survives or not (rigid[a] and rigid[b])
            ]
            found += [fact for fact in without_implied([*stated, *facts], known) if fact.first != fact.second]
        return found

    def _graph(self, rows: Sequence[np.ndarray], facts: Sequence[Fact], counts: dict[int, Count]) -> Concept:
        spelled = list(map(self.spelled, rows))
        stems = [key(words[0].name) + "s" * (number in counts) for number, words in enumerate(spelled)]
        names = [stem + str(stems[: n + 1].count(stem)) * (stems.count(stem) > 1) for n, stem in enumerate(stems)]
        edges = tuple(Edge(names[a], word, names[b]) for a, word, b in without_implied(facts, by_key(self.words)))
        parts = dict(zip(names, spelled, strict=True))
        return Concept(self.name, parts, edges, counts={names[number]: count for number, count in counts.items()})

    def of_one(self, survey: Survey, things: Sequence[int]) -> Shared:
        """Describe all of some things. Many that are alike become one counted part."""
        table, alike = self.rows(survey), dict[bytes, list[int]]()
        for thing in things:
            alike.setdefault(table[thing].tobytes(), []).append(thing)
        groups = [group for own in alike.values() for group in ([own] if len(own) >= _MANY else [[n] for n in own])]
        counts = {number: Count(len(own), None) for number, own in enumerate(groups) if len(own) > 1}
        rows = [table[own[0]] for own in groups]
        facts = [
            fact
            for fact in self._relations(rows)
            if not {fact.first, fact.second} <= counts.keys()
            and (survey.scores(fact.word.name, 2)[np.ix_(groups[fact.first], groups[fact.second])] >= 0.5).all()
        ]
        concept = self._graph(rows, facts, counts)
        named = zip(concept.parts.items(), rows, strict=True)
        parts = {part: (*words, *self._denials(row, table)) for (part, words), row in named}
        return Shared(replace(concept, parts=parts), dict(zip(parts, groups, strict=True)))

    def _denials(self, row: np.ndarray, table: np.ndarray) -> Iterator[Word]:
        """Yield few negated attributes that keep a description from also fitting things of which more is true."""
        more = (table[_fitting(row, table)] & ~row)[:, len(self.kinds) :]
        while more.any():
            column = int(more.sum(0).argmax())
            yield Word(self._attributes[column].name, True)
            more = more[~more[:, column]]

    def common(self, surveys: Sequence[Survey]) -> tuple[list[np.ndarray], float]:
        """Choose descriptions, one by one, that different things fit in each survey; also return their surprise.

        A description is worth the chance against an image's having it, were its words independent.
        Each further part must be worth more, unless the examples have nothing but what they share.
        """
        tables = list(map(self.rows, surveys))
        every, sizes = np.concatenate(tables), [len(table) for table in tables]
        rarity = -np.log(np.minimum((every.sum(0) + 0.5) / (len(every) + 2), 0.6))
        rarity[: len(self.kinds)] *= len(self.kinds) > 1
        # Of two descriptions that are as specific, the one with a noun names the thing.
        nouns = np.array([0] * len(self.kinds) + [word.category == "shape" for word in self._attributes])
        beam = np.unique(tables[0], axis=0)
        for table in tables[1:]:
            beam = np.unique((beam[:, None] & np.unique(table, axis=0)).reshape(-1, table.shape[1]), axis=0)
            beam = beam[beam[:, : len(self.kinds)].any(1)]
            beam = beam[np.argsort(-(beam @ rarity), kind="stable")[: 8 * _BEAM]]
        chosen, surprise = list[np.ndarray](), 0.0
        for row in beam[np.argsort(-(beam @ (1 + nouns + rarity / 4)), kind="stable")[:_BEAM]]:
            while len(chosen) < _MOST and all(_fit_apart([*chosen, row], table) for table in tables):
                rest, again = np.mean(sizes) - len(chosen), any(row is each for each in chosen)
                worth = -math.log(-math.expm1(-rest * math.exp(-rarity @ row)))
                distinct = len({each.tobytes() for each in chosen})
                slight = len(tables) * worth < 0.1 + 0.5 * distinct**2 * (rest > 2) or (chosen and not row @ rarity)
                if slight and not again and len(set(sizes)) > 1:
                    break
                chosen, surprise = [*chosen, row], surprise + worth
        return chosen, surprise

    def of_several(self, surveys: Sequence[Survey]) -> Shared | None:
        """Keep the descriptions and relations that all the surveys have, and count the parts whose number varies."""
        chosen = self.common(surveys)[0]
        if not chosen:
            return None
        tables, scenes = list(map(self.rows, surveys)), [survey.scene for survey in surveys]
        rows, least = list[np.ndarray](), list[int]()
        for row in {each.tobytes(): each for each in chosen}.values():
            times = sum(each is row for each in chosen)
            pair = times == 2 and len({int(_fitting(row, table).sum()) for table in tables}) == 1
            rows, least = rows + [row] * (1 + pair), least + ([1, 1] if pair else [times])
        fits, facts = [[_fitting(row, table) for row in rows] for table in tables], list[Fact]()
        for fact in self._relations(rows):
            possible = (
                s.scores(fact.word.name, 2)[np.ix_(own[fact.first], own[fact.second])]
                for s, own in zip(surveys, fits, strict=True)
            )
            if all((each >= 0.5).any() for each in possible) and self.evidence.present(
                self._graph(rows, [*facts, fact], {}), scenes
            ):
                facts.append(fact)
        counts: dict[int, Count] = {}
        for number in sorted(range(len(rows)), key=lambda n: -sum(own[n].sum() for own in fits)):
            ties = {fact.first + fact.second - number for fact in facts if number in (fact.first, fact.second)}
            if (
                (ties or least[number] > 1)
                and not ties & counts.keys()
                and sum(each is rows[number] for each in rows) == 1
            ):
                found = self._members(self._graph(rows, facts, counts | {number: Count(1, None)}), number, surveys)
                counts |= {number: Count(min(found), None if np.ptp(found) else found[0])} if max(found) > 1 else {}
        concept = self._graph(rows, facts, counts)
        if not self.evidence.present(concept, scenes):
            concept = replace(concept, counts={part: Count(1, None) for part in concept.counts})
        things = (np.flatnonzero(own).tolist() for own in fits[0])
        return Shared(concept, dict(zip(concept.parts, things, strict=True)))

    def _members(self, concept: Concept, number: int, surveys: Sequence[Survey]) -> list[int]:
        """Return the most members that a counted part has in each survey."""
        plan = self.evidence.resolver.plan(concept)
        place = [each.place for each in plan.counted].index(number)
        searches = (self.evidence.search(survey.scene, plan, limit=100) for survey in surveys)
        trees = ([match.tree(plan) for match in search.instances] if search else [] for search in searches)
        return [max((len(tree.tallies[place].members) for tree in own), default=1) for own in trees]


def _fitting(row: np.ndarray, table: np.ndarray) -> np.ndarray:
    return np.asarray(table[:, row].all(1))


def _fit_apart(rows: Sequence[np.ndarray], table: np.ndarray) -> bool:
    """Tell whether each description can have a thing of its own."""
    fits = np.array([_fitting(row, table) for row in rows])
    return bool(fits[linear_sum_assignment(fits, maximize=True)].sum() == len(rows))
