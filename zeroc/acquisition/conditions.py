"""All that a rule may say of one part, scored on every part of its kind in every scene.

A condition is an attribute, a bound on a size, or a number of other parts with a description and a relation to it.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from zeroc.concepts.counts import Count
from zeroc.concepts.expressions import Comparison, Measurement, Numeral
from zeroc.core.errors import InputError
from zeroc.core.estimates import Estimate
from zeroc.core.gauge import gauge_of
from zeroc.core.predicate import Predicate, Word
from zeroc.match.things import Survey

#: The most parts in one scene, and in all.
MAX_THINGS = 2000
MAX_TOTAL = 20_000
SOME = Count(1, None)
NONE = Count(0, 0)
_NUMBERS = (Count(1, 1), Count(2, 2), Count(3, 3), Count(4, 4), Count(2, None), Count(3, None))
#: What a count, a "not" and a kind other than the first add to a rule's length, in words.
_COUNTS = {SOME: 0.0, NONE: 0.1} | dict.fromkeys(_NUMBERS, 1.0)
_NOT = 0.25
_OTHER_KIND = 0.5
#: What a bound adds, with its measure and its number. A given size is a plainer thing to mean than a threshold.
_BOUNDS = {"==": 1.9, "!=": 1.9 + _NOT, ">": 2.4, "<": 2.4}
_OTHER_MEASURE = 0.5
#: The most attributes in a description of other parts.
_ATTRIBUTES = 3
#: About the most scores that are held at once.
_SCORES = 30_000_000


class Condition(NamedTuple):
    """Without a ``number``, the part's own attributes. With one, the kind and the attributes of the other parts."""

    length: float
    words: tuple[Word, ...]
    number: Count | None = None
    #: How they are related to it, if at all, and whether it is the relation's first argument.
    relation: Word | None = None
    outward: bool = False
    #: In place of attributes: a bound on a measure of the part, whatever name it has there.
    line: Comparison | None = None


#: A condition, and its (things,) scores.
Scored = tuple[Condition, np.ndarray]


class Conditions:
    """The conditions in some words, kinds and measures, on some surveys."""

    def __init__(
        self, surveys: Sequence[Survey], words: Sequence[Predicate], kinds: Sequence[str], measures: Sequence[str]
    ) -> None:
        if max(map(len, surveys)) > MAX_THINGS or sum(map(len, surveys)) > MAX_TOTAL:
            raise InputError(f"over the limit of {MAX_THINGS:,} parts in an image, or {MAX_TOTAL:,} in all, for a rule")
        self.surveys = surveys
        self.measures = measures
        self.words = words
        self.starts = np.cumsum([0, *map(len, surveys)])
        every = {kind: np.concatenate([survey.kind(kind) for survey in surveys]) for kind in kinds}
        #: For each kind that occurs, the (things,) probabilities over all the surveys.
        self.kinds = {kind: scores for kind, scores in every.items() if scores.any()}
        self._descriptions = {kind: self._described(kind) for kind in self.kinds}

    def length_of(self, kind: str) -> float:
        """Return what naming a kind adds to a rule's length."""
        return 1.0 if kind == next(iter(self.kinds)) else 1 + _OTHER_KIND

    def _literals(self, kind: str) -> list[Scored]:
        """Return the attributes that tell some parts of a kind from others, plain and then negated."""
        members = self.kinds[kind] > 0
        plain, negated = [], []
        for word in self.words:
            if word.arity != 1 or not word.applies_to(kind):
                continue
            scores = np.concatenate([survey.scores(word.name, 1) for survey in self.surveys])
            if 0 < (scores[members] > 0.5).sum() < members.sum():
                plain.append((Condition(1, (Word(word.name),)), scores))
                negated.append((Condition(1 + _NOT, (Word(word.name, True),)), 1 - scores))
        return plain + negated

    def attributes(self, kind: str) -> list[Scored]:
        """Return a kind's attributes, and each two of one category joined by "or"."""
        literals = self._literals(kind)
        categories = {Word(word.name): word.category for word in self.words}
        either = []
        for (one, first), (other, second) in combinations(literals, 2):
            category = categories.get(one.words[0])
            if category and category == categories.get(other.words[0]):
                word = Word.any_of(one.words + other.words)
                either.append((Condition(2 + _NOT, (word,)), np.maximum(first, second)))
        return literals + either

    def _sizes(self, measure: str) -> np.ndarray:
        found = []
        for survey in self.surveys:
            gauge = gauge_of(survey.scene)
            subjects = [gauge.subject(survey.scene.leaves(thing.operand)) for thing in survey.things]
            found.append(gauge.take(measure, subjects).value)
        return np.concatenate(found)

    def bounds(self, kind: str) -> list[Scored]:
        """Return the bounds that tell parts of a kind apart: each size that they have, and a threshold in each gap."""
        found: dict[bytes, Scored] = {}
        members = self.kinds[kind] > 0
        for place, measure in enumerate(self.measures):
            sizes = self._sizes(measure)
            seen = np.unique(sizes[members])
            middles = (seen[1:] + seen[:-1]) / 2
            numbers = {"==": seen, "!=": seen, ">": np.floor(middles), "<": np.ceil(middles)}
            for sign, price in _BOUNDS.items():
                for number in numbers[sign].tolist():
                    line = Comparison((Measurement(measure, ("",)), Numeral(number)), (sign,))
                    holds = Estimate(sizes).logit(sign, Estimate(number)) > 0
                    said = Condition(price + _OTHER_MEASURE * bool(place), (), line=line)
                    found.setdefault(holds[members].tobytes(), (said, holds.astype(np.float32)))
        return list(found.values())

    def _described(self, kind: str) -> list[Scored]:
        """Describe other parts with a few attributes, shortest first. Only one may be negated, and not a third.

        Of the descriptions that fit the same parts, the first is kept.
        """
        literals = self._literals(kind)
        bare = Condition(self.length_of(kind), (Word(kind),))
        found = {(self.kinds[kind] > 0.5).tobytes(): (bare, self.kinds[kind])}
        level = [(bare, self.kinds[kind], 0)]
        for size in range(1, _ATTRIBUTES + 1):
            shorter, level = level, []
            for said, scores, start in shorter:
                for after, (literal, more) in enumerate(literals[start:], start + 1):
                    if literal.words[0].negated and (size == _ATTRIBUTES or said.words[-1].negated):
                        break
                    both = scores * more
                    fitting = both > 0.5
                    if fitting.any() and fitting.tobytes() not in found:
                        longer = Condition(said.length + literal.length, said.words + literal.words)
                        found[fitting.tobytes()] = longer, both
                        level.append((longer, both, after))
        return sorted(found.values(), key=lambda entry: entry[0].length)

    def _relations(self, kind: str | None, other: str) -> list[tuple[Word | None, bool]]:
        """List the ways in which parts of an ``other`` kind may bear on a part, and whether each leads outward."""
        ways: list[tuple[Word | None, bool]] = [(None, False)]
        for word in self.words:
            if kind and word.arity == 2 and word.applies_to(kind) and word.applies_to(other):
                for outward in (False,) if word.symmetric else (False, True):
                    ways += [(Word(word.name), outward), (Word(word.name, True), outward)]
        return ways

    def _expected(
        self, rows: np.ndarray | None, relation: Word | None, outward: bool, others: np.ndarray
    ) -> np.ndarray:
        """Return the (rows, descriptions) expected numbers of other parts. Without rows, each scene is a row."""
        found = []
        for survey, (low, high) in zip(self.surveys, pairwise(self.starts), strict=True):
            if rows is None:
                found.append(others[low:high].sum(0, keepdims=True))
                continue
            own = rows[(rows >= low) & (rows < high)] - low
            table = survey.scores(relation.name, 2) if relation else np.ones((len(survey),) * 2, np.float32)
            table = table[own] if outward else table.T[own]
            if relation and relation.negated:
                table = 1 - table
            table[np.arange(len(own)), own] = 0
            found.append(table @ others[low:high])
        return np.concatenate(found)

    def of_others(self, kind: str | None, rows: np.ndarray | None) -> Iterator[tuple[list[Condition], np.ndarray]]:
        """Yield conditions on other parts, with their (rows, conditions) scores. No kind means the whole image."""
        things = max(self.starts[-1], 1)
        for other, described in self._descriptions.items():
            relations = self._relations(kind, other)
            described = described[: max(40, _SCORES // (things * len(relations) * len(self.kinds)))]
            scores = np.stack([own for _, own in described], 1).astype(np.float32)
            brief = sum(len(said.words) <= 2 for said, _ in described)
            for relation, outward in relations:
                expected = self._expected(rows, relation, outward, scores)
                relating = 1 + _NOT * relation.negated if relation else 0
                for count, counting in _COUNTS.items():
                    # Related parts are given a number only under a brief description.
                    width = brief if relation and count in _NUMBERS else len(described)
                    price = counting + relating
                    listed = [
                        Condition(said.length + price, said.words, count, relation, outward)
                        for said, _ in described[:width]
                    ]
                    yield listed, _in_range(expected[:, :width], count)


def _in_range(expected: np.ndarray, count: Count) -> np.ndarray:
    """Score expected numbers: 1 within a count's range, and falling to 0 at one outside it."""
    enough = (expected - count.least + 1).clip(0, 1)
    if count.most is None:
        return enough
    return np.minimum(enough, (count.most + 1 - expected).clip(0, 1))
