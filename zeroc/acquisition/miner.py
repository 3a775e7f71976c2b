"""Mining: naming the graphs that recur in a corpus, wherever that shortens its description.

A graph's length is its number of words. A name costs one word at each use, and its graph and one word more in the
library. Figures and objects are named first, and then, one at a time, related pairs of what has been named.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from zeroc.acquisition.describer import scoring_words
from zeroc.acquisition.evidence import Evidence, length
from zeroc.acquisition.explanations import Unit
from zeroc.acquisition.figures import Generaliser
from zeroc.acquisition.portraits import Demonstration
from zeroc.acquisition.shared import Sharing
from zeroc.concepts.compare import fingerprint, isomorphic
from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.plan import MAX_LEVELS, MAX_PARTS
from zeroc.concepts.resolver import Resolver
from zeroc.core.predicate import CHANGES, Predicate, Word
from zeroc.core.progress import note
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS
from zeroc.match.results import cells_of
from zeroc.match.things import Survey

#: The most parts in a figure, and the most named things in an image whose pairs are looked at.
MAX_FIGURE, MAX_PAIRED = 16, 40
#: A name must save this share of the corpus's description, since any large corpus repeats much by chance.
LEAST_SAVING = 0.002
_SHOWN = 6


class Use(NamedTuple):
    """Where a concept occurs."""

    source: str
    image: np.ndarray
    pixels: np.ndarray


@dataclass(frozen=True, eq=False)
class Mined:
    """A concept that recurs. Every job takes it in place of its ``concept``."""

    concept: Concept
    #: How often the corpus's description uses it, and by how many words that is then shorter.
    count: int
    saving: int
    #: The first few of its uses, each in another image.
    uses: list[Use] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """Return the record that ``--json`` prints. A sub-concept goes by its name."""
        return {"concept": replace(self.concept, nested={}).to_dict(), "count": self.count, "saving": self.saving}


class _Piece(NamedTuple):
    """One thing in an image's description: the number of its graph, and its candidates."""

    graph: int
    leaves: tuple[int, ...]


class Description(NamedTuple):
    """One image's things. Each is numbered by its place among these graphs."""

    graphs: list[Concept]
    pieces: list[_Piece]


#: Two graphs and a relation between them.
_Pair = tuple[int, str, int]


class Miner:
    """Reads a corpus one scene at a time, and then chooses the names."""

    def __init__(self, resolver: Resolver) -> None:
        self.evidence, words = Evidence(resolver, ()), list(resolver.vocabulary.predicates.values())
        lasting = [w for w in scoring_words(words) if w.survives >= CHANGES - {"stretch"} and not w.incidental]
        self._ties = [w for w in lasting if w.arity == 2 and not w.on and not w.category and w.survives == CHANGES]
        self._attributes: list[Predicate] = [word for word in lasting if word.arity == 1]
        self._alone = [word.name for word in words if word.on_demand][:1]
        self._graphs: list[Concept] = []
        self._alike: dict[str, list[int]] = {}
        self._spelled: dict[object, int] = {}
        self._corpus: list[tuple[Scene, list[_Piece]]] = []

    def _number(self, concept: Concept) -> int:
        spelled = (tuple(concept.parts.items()), concept.relations, tuple(concept.counts.items()))
        if spelled not in self._spelled:  # Most graphs recur letter for letter, which spares comparing them.
            self._spelled[spelled] = self._matched(concept)
        return self._spelled[spelled]

    def _matched(self, concept: Concept) -> int:
        alike = self._alike.setdefault(fingerprint(concept), [])
        if not (same := [number for number in alike if isomorphic(self._graphs[number], concept)]):
            alike.append(len(self._graphs))
            self._graphs.append(concept)
        return (same or alike[-1:])[0]

    def describe(self, scene: Scene) -> Description:
        """Describe each object: by the proposed parts that cover it, or else by its attributes."""
        shown, graphs, pieces, done = Demonstration.of(scene, {}), list[Concept](), [], set()
        figures: dict[int, list[Unit]] = {}
        for unit in shown.units:
            figures.setdefault(
                int(scene.region[unit.leaves[0]]) if scene.field.segmented else unit.leaves[0], []
            ).append(unit)
        covered, generaliser = shown.covered(shown.units), Generaliser("", self.evidence)
        for region, units in figures.items():
            if len(units) <= MAX_FIGURE and (not scene.field.segmented or covered[region] >= 1 - scene.model.slack):
                pieces.append(_Piece(len(graphs), tuple(unit.leaves[0] for unit in units)))
                graphs.append(generaliser.written(generaliser.figure(scene, units))[0])
                done.add(region)
        if self._alone:
            survey, sharing = Survey(scene, self._alone, {}), Sharing("", self.evidence, self._alone, self._attributes)
            rows, which = np.unique(sharing.rows(survey), axis=0, return_inverse=True)
            scene, operands = survey.scene, (thing.operand for thing in survey.things)
            rest = ((n, row) for n, row in zip(operands, which.ravel(), strict=True) if scene.region[n] not in done)
            pieces += [_Piece(len(graphs) + int(row), (operand,)) for operand, row in rest]
            graphs += [Concept("", {self._alone[0]: sharing.spelled(row)}) for row in rows]
        return Description(graphs, pieces)

    def add(self, scene: Scene, description: Description) -> None:
        """Take a scene into the corpus. Any miner of the same model may have described it."""
        numbers = list(map(self._number, description.graphs))
        pieces = [_Piece(numbers[graph], leaves) for graph, leaves in description.pieces]
        self._corpus.append((scene.having(self._alone), pieces))

    def _pairs(self, scene: Scene, pieces: list[_Piece], named: dict[int, Mined]) -> dict[_Pair, list[tuple[int, int]]]:
        """Find the related pairs of named pieces. Within each kind of pair, no piece is used twice."""
        own = [n for n, piece in enumerate(pieces) if piece.graph in named or length(self._graphs[piece.graph]) == 1]
        found: dict[_Pair, list[tuple[int, int]]] = {}
        operands = np.array([scene.union(pieces[n].leaves) for n in own], int)
        for word in self._ties if 1 < len(own) <= MAX_PAIRED else ():
            for first, second in np.argwhere(scene.relation(Word(word.name), operands[:, None], operands) <= HOLDS):
                a, b = own[first], own[second]
                if a != b and not (word.symmetric and (pieces[a].graph, a) > (pieces[b].graph, b)):
                    taken = found.setdefault((pieces[a].graph, word.name, pieces[b].graph), [])
                    taken += [(a, b)] if not any({a, b} & {*pair} for pair in taken) else []
        return found

    def _named(self, number: int, name: str, count: int, saving: int) -> Mined:
        def uses() -> Iterator[Use]:
            for scene, pieces in self._corpus:
                for piece in [piece for piece in pieces if piece.graph == number][:1]:
                    yield Use(scene.source, scene.field.image, scene.field.pixels(cells_of(scene, piece.leaves)))

        description = f"Used {count} times in the corpus, which saves {saving} words."
        shown = [use for use, _ in zip(uses(), range(_SHOWN), strict=False)]
        return Mined(replace(self._graphs[number], name=name, description=description), count, saving, shown)

    def _group(self, pair: _Pair, named: dict[int, Mined]) -> Concept:
        inner = {number: named[number].concept for number in (pair[0], pair[2]) if number in named}
        kinds = [
            (Word(inner[n].name),) if n in inner else next(iter(self._graphs[n].parts.values())) for n in pair[::2]
        ]
        parts, nested = dict(zip(("first", "second"), kinds, strict=True)), {each.name: each for each in inner.values()}
        return Concept("", parts, (Edge("first", Word(pair[1]), "second"),), nested=nested)

    def library(self, most: int) -> list[Mined]:
        """Take the name that saves most, again and again."""
        counts = Counter(piece.graph for _, pieces in self._corpus for piece in pieces)
        lengths = {number: length(self._graphs[number]) for number in counts}
        least = max(1, LEAST_SAVING * sum(count * lengths[number] for number, count in counts.items()))
        savings = {number: count * (lengths[number] - 1) - lengths[number] - 1 for number, count in counts.items()}
        named, stems = dict[int, Mined](), Counter[str]()
        pairs, refused = [self._pairs(*each, named) for each in self._corpus], set[_Pair]()
        while len(named) < most:
            note("concepts named", len(named))
            found = Counter[_Pair]()
            for own in pairs:
                found.update({pair: len(places) for pair, places in own.items() if pair not in refused})
            pair, times = next(iter(found.most_common(1)), (None, 0))
            number = max(savings, key=savings.__getitem__, default=-1)
            # A pair is three words: two names and a relation.
            if max(saving := savings.get(number, 0), 2 * times - 4) < least:
                break
            if pair is None or saving >= 2 * times - 4:
                stem, times = "Figure" if len(self._graphs[number].parts) > 1 else "Thing", counts[number]
                del savings[number]
            else:
                stem, number, saving, group = "Group", len(self._graphs), 2 * times - 4, self._group(pair, named)
                if not _within_limits(group):
                    refused.add(pair)
                    continue
                self._graphs.append(group)
                for (_, pieces), own in zip(self._corpus, pairs, strict=True):
                    merged = [_Piece(number, pieces[a].leaves + pieces[b].leaves) for a, b in own.get(pair, ())]
                    used = {n for places in own.get(pair, ()) for n in places}
                    pieces[:] = [*(piece for n, piece in enumerate(pieces) if n not in used), *merged]
            stems[stem] += 1
            named[number] = self._named(number, f"{stem}{stems[stem]}", times, saving)
            for place, (scene, pieces) in enumerate(self._corpus):
                if any(piece.graph == number for piece in pieces):
                    pairs[place] = self._pairs(scene, pieces, named)
        return list(named.values())


def _within_limits(concept: Concept) -> bool:
    def size(own: Concept, level: int) -> int:
        inner = (own.nested.get(words[0].name) for words in own.parts.values())
        return sum(size(each, level + 1) if each else 1 for each in inner) if level < MAX_LEVELS else MAX_PARTS + 1

    return size(concept, 1) <= MAX_PARTS
