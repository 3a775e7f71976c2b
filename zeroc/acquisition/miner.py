"""Mining: naming the graphs that recur in a corpus, wherever that shortens its description.

A graph's length is its number of words. A name costs one word at each use, and its graph and one word more in the
library. Figures and objects are named first, and then, one at a time, related pairs of what has been named.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from zeroc.acquisition.describer import describer_of
from zeroc.acquisition.evidence import length
from zeroc.acquisition.explanations import covered_shares, explain
from zeroc.acquisition.facts import Unit, scoring_words
from zeroc.acquisition.objects import ObjectSearch
from zeroc.acquisition.ties import Leaves, Ties
from zeroc.acquisition.wording import Wording
from zeroc.concepts.comparison import fingerprint, isomorphic
from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.plan import MAX_LEVELS, MAX_PARTS
from zeroc.core.errors import InputError
from zeroc.core.predicate import CHANGES, Predicate, Word
from zeroc.core.progress import note
from zeroc.core.scene import Scene
from zeroc.core.solid import Solid, solid_of
from zeroc.match.results import cells_of

#: The most parts in a figure, and the most named things in an image whose pairs are looked at.
MAX_FIGURE = 16
MAX_PAIRED = 40
#: A name must save this share of the corpus's description, since any large corpus repeats much by chance.
LEAST_SAVING = 0.002
#: The words of a pair: two names and a relation.
_PAIR = 3
_SHOWN = 6
#: The most things and pairs of one image that are related before any is named.
_AHEAD = 3 * MAX_PAIRED


class Use(NamedTuple):
    """Where a concept occurs."""

    source: str
    image: np.ndarray
    pixels: np.ndarray
    #: If it is in a solid: that, and (n, 3) points that lie on it.
    solid: Solid | None = None
    surface: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Mined:
    """A concept that recurs. Every job takes it in place of its ``concept``."""

    concept: Concept
    #: How often the corpus's description uses it, and by how many words that is then shorter.
    count: int
    saving: int
    #: The first few of its uses, each in another image.
    uses: list[Use] = field(repr=False)
    #: The name of the model that read the corpus.
    model: str = ""

    def to_json(self) -> dict[str, Any]:
        """Return the record that ``--json`` prints. A sub-concept goes by its name."""
        concept = replace(self.concept, nested={}).to_dict()
        return {"concept": concept, "count": self.count, "saving": self.saving, "model": self.model}


class _Occurrence(NamedTuple):
    """One thing in an image: the number of its graph, and its candidates."""

    graph: int
    leaves: Leaves


class Catalogue(NamedTuple):
    """One image's things, each described alone. Their graphs are numbered by their places in ``graphs``."""

    graphs: list[Concept]
    things: list[_Occurrence]
    ties: Ties


#: Two graphs and a relation between them; and the places of such pairs among an image's things.
_Pair = tuple[int, str, int]
_Pairs = dict[_Pair, list[tuple[int, int]]]


def _minable(scene: Scene) -> list[Predicate]:
    """Return the words that a mined graph may state of objects: those that last, though a stretch may undo them."""
    describer = describer_of(scene)
    lasting = (word for word in scoring_words(describer.known.values()) if word.survives >= CHANGES - {"stretch"})
    return [word for word in lasting if not describer.is_incidental(word.name)]


def _object_kinds(scene: Scene) -> list[str]:
    """Name the computed kind, if there is one, that stands for what figures do not explain."""
    return [word.name for word in scene.model.predicates.values() if word.on_demand and not word.secondary][:1]


def _with_objects(scene: Scene) -> Scene:
    return scene.having(_object_kinds(scene))


def contents_of(scene: Scene) -> Catalogue:
    """Do all that needs only one image, so that workers share it: describe its things, and relate them."""
    graphs, things = _described(scene)
    relations = (word for word in _minable(scene) if word.arity == 2 and word.survives >= CHANGES)
    ties = Ties([word for word in relations if not word.on and not word.category])
    if 1 < len(things) <= MAX_PAIRED:
        leaves, whole = [thing.leaves for thing in things], _with_objects(scene)
        related = ties.among(leaves, lambda: whole)
        # Any related pair may become one thing. Relating those now spares the one process that names them.
        joined = dict.fromkeys(leaves[min(pair)] + leaves[max(pair)] for _, *pair in related)
        ties.among([*leaves, *joined][:_AHEAD], lambda: whole)
    return Catalogue(graphs, things, ties)


def _described(scene: Scene) -> tuple[list[Concept], list[_Occurrence]]:
    """Describe each object as acquisition would: by the proposed parts that cover it, or else by its attributes."""
    wording = Wording("")
    graphs, things = list[Concept](), list[_Occurrence]()
    figures = _figures(scene)
    for units in figures:
        things.append(_Occurrence(len(graphs), tuple(unit.leaves[0] for unit in units)))
        graphs.append(wording.concept(wording.describe(scene, units)))
    kinds = _object_kinds(scene)
    if not kinds:
        return graphs, things

    objects = ObjectSearch(kinds, _minable(scene))
    inventory = objects.inventory(scene)
    rows, which = np.unique(inventory.table, axis=0, return_inverse=True)
    explained = {scene.region[units[0].leaves[0]] for units in figures}
    for operand, row in zip(inventory.operands.tolist(), which.ravel().tolist(), strict=True):
        if inventory.survey.scene.region[operand] not in explained:
            things.append(_Occurrence(len(graphs) + row, (operand,)))
    describer = describer_of(scene)
    for row in rows:
        attributes = describer.without_implied(objects.attributes(row))
        graphs.append(Concept("", {kinds[0]: (Word(kinds[0]), *(fact.word for fact in attributes))}))
    return graphs, things


def _figures(scene: Scene) -> list[list[Unit]]:
    """Return the parts of each object that a few of them explain."""
    units = explain(scene)[0].units
    if not scene.field.segmented:
        return [[unit] for unit in units]
    by_object: dict[int, list[Unit]] = {}
    for unit in units:
        by_object.setdefault(int(scene.region[unit.leaves[0]]), []).append(unit)
    whole = covered_shares(scene, units) >= 1 - scene.model.slack
    return [own for region, own in by_object.items() if whole[region] and len(own) <= MAX_FIGURE]


def _saving(uses: int, words: int) -> int:
    """Return the words that are saved by naming a graph."""
    return uses * (words - 1) - (words + 1)


@dataclass
class _Entry:
    """One image of a corpus, as it is described by the names so far."""

    scene: Scene
    things: list[_Occurrence]
    ties: Ties
    pairs: _Pairs = field(default_factory=dict)


class Miner:
    """Reads a corpus one scene at a time, and then chooses the names."""

    def __init__(self) -> None:
        self._graphs: list[Concept] = []
        self._alike: dict[str, list[int]] = {}
        self._spelled: dict[object, int] = {}
        self._corpus: list[_Entry] = []
        #: The graphs that are one word each, and may be paired.
        self._brief: set[int] = set()
        self._named: dict[int, Mined] = {}

    def add(self, scene: Scene, contents: Catalogue) -> None:
        """Take a scene into the corpus."""
        numbers = [self._number(graph) for graph in contents.graphs]
        things = [_Occurrence(numbers[graph], leaves) for graph, leaves in contents.things]
        self._corpus.append(_Entry(scene, things, contents.ties))

    def _number(self, concept: Concept) -> int:
        spelled = (tuple(concept.parts.items()), concept.relations, tuple(concept.counts.items()))
        if spelled not in self._spelled:  # Most graphs recur letter for letter, which spares comparing them.
            self._spelled[spelled] = self._matched(concept)
        return self._spelled[spelled]

    def _matched(self, concept: Concept) -> int:
        alike = self._alike.setdefault(fingerprint(concept), [])
        for number in alike:
            if isomorphic(self._graphs[number], concept):
                return number
        alike.append(len(self._graphs))
        self._graphs.append(concept)
        return alike[-1]

    def library(self, most: int) -> list[Mined]:
        """Take the name that saves most, again and again."""
        if not self._corpus:
            raise InputError("there is no image to mine")
        uses = Counter(thing.graph for entry in self._corpus for thing in entry.things)
        lengths = {number: length(self._graphs[number]) for number in uses}
        least = max(1, LEAST_SAVING * sum(uses[number] * lengths[number] for number in uses))
        savings = {number: _saving(uses[number], lengths[number]) for number in uses}
        self._brief = {number for number in uses if lengths[number] == 1}
        changed = self._corpus
        refused: set[_Pair] = set()
        while len(self._named) < most:
            note("concepts named", len(self._named))
            for entry in changed:
                entry.pairs = self._pairs(entry)
            number = max(savings, key=savings.__getitem__, default=-1)
            saving = savings.get(number, 0)
            pair, times = _commonest(self._corpus, refused)
            if max(saving, _saving(times, _PAIR)) < least:
                break
            if pair is None or saving >= _saving(times, _PAIR):
                stem = "Figure" if len(self._graphs[number].parts) > 1 else "Thing"
                changed = self._name(number, stem, uses[number], savings.pop(number))
            elif _size(self._group(pair)) > MAX_PARTS:
                refused.add(pair)
                changed = []
            else:
                changed = self._name(self._merge(pair), "Group", times, _saving(times, _PAIR))
        return list(self._named.values())

    def _pairs(self, entry: _Entry) -> _Pairs:
        """Find the related pairs of things that are one word each. Within each kind of pair, none is used twice."""
        things = entry.things
        brief = [place for place, thing in enumerate(things) if thing.graph in self._brief]
        found: _Pairs = {}
        if not 1 < len(brief) <= MAX_PAIRED:
            return found
        leaves = [things[place].leaves for place in brief]
        for word, row, column in entry.ties.among(leaves, partial(_with_objects, entry.scene)):
            a, b = brief[row], brief[column]
            name, is_symmetric = entry.ties.words[word]
            if is_symmetric and (things[a].graph, a) > (things[b].graph, b):
                continue
            taken = found.setdefault((things[a].graph, name, things[b].graph), [])
            if not any(a in places or b in places for places in taken):
                taken.append((a, b))
        return found

    def _group(self, pair: _Pair) -> Concept:
        """Return the graph of a pair."""
        parts: dict[str, tuple[Word, ...]] = {}
        nested = {}
        for part, number in (("first", pair[0]), ("second", pair[2])):
            if number in self._named:
                inner = self._named[number].concept
                nested[inner.name] = inner
                parts[part] = (Word(inner.name),)
            else:
                parts[part] = next(iter(self._graphs[number].parts.values()))
        return Concept("", parts, (Edge("first", Word(pair[1]), "second"),), nested=nested)

    def _merge(self, pair: _Pair) -> int:
        """Make one thing of each such pair in the corpus, and return the number of its graph."""
        number = len(self._graphs)
        self._graphs.append(self._group(pair))
        for entry in (entry for entry in self._corpus if pair in entry.pairs):
            things, places = entry.things, entry.pairs[pair]
            merged = [_Occurrence(number, things[a].leaves + things[b].leaves) for a, b in places]
            used = {place for both in places for place in both}
            entry.things = [thing for place, thing in enumerate(things) if place not in used] + merged
        return number

    def _name(self, number: int, stem: str, count: int, saving: int) -> list[_Entry]:
        """Name a graph, and return the images that have it."""
        having = [entry for entry in self._corpus if number in [thing.graph for thing in entry.things]]
        uses = []
        for entry in having[:_SHOWN]:
            scene = _with_objects(entry.scene)
            first = next(thing for thing in entry.things if thing.graph == number)
            field, cells = scene.field, cells_of(scene, first.leaves)
            uses.append(Use(scene.source, field.image, field.pixels(cells), solid_of(field), field.surface(cells)))
        before = sum(each.concept.name.startswith(stem) for each in self._named.values())
        description = f"Used {count} times in the corpus, which saves {saving} words."
        concept = replace(self._graphs[number], name=f"{stem}{before + 1}", description=description)
        self._named[number] = Mined(concept, count, saving, uses, self._corpus[0].scene.model.name)
        self._brief.add(number)
        return having


def _commonest(corpus: list[_Entry], refused: set[_Pair]) -> tuple[_Pair | None, int]:
    """Return the pair that the corpus has most often, and how often."""
    found = Counter(pair for entry in corpus for pair, places in entry.pairs.items() for _ in places)
    return next((each for each in found.most_common() if each[0] not in refused), (None, 0))


def _size(concept: Concept, level: int = 1) -> int:
    """Count a graph's primitive parts. One that is nested too deep has too many."""
    if level >= MAX_LEVELS:
        return MAX_PARTS + 1
    inner = (concept.nested.get(words[0].name) for words in concept.parts.values())
    return sum(_size(each, level + 1) if each else 1 for each in inner)
