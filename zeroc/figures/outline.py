"""What a drawing of a concept shows: its parts and relations as lines of text, with sub-concepts inside their parts."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.formats import is_file_name
from zeroc.concepts.library import Library
from zeroc.concepts.plan import MEMBER, Plan
from zeroc.concepts.series import FLAWS
from zeroc.core import registry
from zeroc.core.errors import ConceptError
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word, by_key

#: Sub-concepts are opened, a level at a time, while that shows no more parts than this.
_MOST, _LEVELS = 24, 4


class Caption(NamedTuple):
    """A word as it is shown, and the labels that its term may have."""

    text: str
    terms: tuple[str, ...]
    #: For a sub-concept, or a word that each member of a chain or a ring has: a pattern in the labels of all its terms.
    within: str = ""
    #: For a ``where`` line: what stands between the values of its sides.
    operators: tuple[str, ...] = ()

    def inner(self, terms: Mapping[str, float]) -> list[float]:
        """List the energies of the terms that it sums up."""
        return [energy for label, energy in terms.items() if self.within and re.search(self.within, label)]

    def energy(self, terms: Mapping[str, float]) -> float | None:
        """Find its energy. A choice of kinds has that of the kind that was found."""
        inner = self.inner(terms)
        return next((terms[label] for label in self.terms if label in terms), sum(inner) if inner else None)


class Node(NamedTuple):
    """A part."""

    name: str
    words: tuple[Caption, ...]
    counted: bool
    inner: "Outline | None"


class Tie(NamedTuple):
    """All the relations between two parts, by their numbers; and at which of its ends it has an arrowhead."""

    ends: tuple[int, int]
    words: tuple[Caption, ...]
    heads: tuple[bool, bool]
    negated: bool


class Outline(NamedTuple):
    """One level of a concept."""

    nodes: tuple[Node, ...]
    ties: tuple[Tie, ...]

    @property
    def size(self) -> int:
        """How many parts it shows that hold no others."""
        return sum(node.inner.size if node.inner else 1 for node in self.nodes)


class _Level(NamedTuple):
    concept: Concept
    #: The sub-concept of each part that is one, and the relations that only its model may know.
    inner: Mapping[str, Concept | Plan]
    words: Iterable[Predicate] = ()


def _of_plan(plan: Plan) -> _Level:
    """Spell the top level of a plan as its terms are."""
    parts = {name: (Word(kind.name), *attributes) for name, kind, attributes in plan.every_slot}
    edges = []
    for member, links in (("", plan.links), *((each.slot.name, each.links) for each in plan.counted)):
        names = dict(enumerate(slot.name for slot in plan.slots)) | {MEMBER: member}
        edges += [Edge(names[link.first], link.word, names[link.second]) for link in links]
    reaches = [*plan.reaches, *(reach for each in plan.counted for reach in each.reaches)]
    edges += [Edge(".".join(reach.first), reach.word, ".".join(reach.second)) for reach in reaches]
    counts = {each.slot.name: each.range for each in plan.counted}
    series = {each.slot.name: each.series for each in plan.counted if each.series}
    where = tuple(each.line for each in plan.constraints)
    concept = Concept(plan.name, parts, tuple(edges), counts=counts, series=series, where=where)
    inner = {slot.name: slot.kind for slot in plan.every_slot if isinstance(slot.kind, Plan)}
    return _Level(concept, inner, [link.predicate for link in plan.links] + [reach.predicate for reach in reaches])


def _of_concept(concept: Concept, library: Library) -> _Level:
    """With no model at hand, a part is a sub-concept if its kind may be a file."""
    files = library.files(concept.folder)
    attributes = {name for name, word in registry.known_words().items() if not word.proposes}
    inner = {}
    for part, words in concept.parts.items():
        # The kind is the word that no attribute spells, or else the first that is also a file.
        kinds = [name for name, _ in words if name in concept.nested or key(name) not in attributes]
        for name in kinds or [name for name, negated in words if not negated and key(name) in files][:1]:
            path = (concept.folder or Path()) / name if is_file_name(name) else files.get(key(name))
            if name in concept.nested:
                inner[part] = concept.nested[name]
            elif path:
                with suppress(ConceptError):
                    inner[part] = library.load(path)
    return _Level(concept, inner)


def _caption(concept: Concept, edge: Edge, prefix: str, with_subject: bool) -> Caption:
    """Spell a relation, in full if it has a dotted name."""
    first, word, second = edge
    text = f"{first} {word}" if with_subject else str(word)
    patterns = []
    for part, rest in map(concept.split, (first, second)):
        text = f"{first} {word} {second}" if rest else text
        patterns.append(
            re.escape(prefix + part) + r"\.\d+" * (part in concept.series) + re.escape(f".{rest}" if rest else "")
        )
    within = rf"^{re.escape(str(word))}\({', '.join(patterns)}\)$" if concept.series else ""
    return Caption(text, (f"{word}({prefix}{first}, {prefix}{second})",), within)


def _only_within(name: str) -> str:
    """Return a pattern for the labels that name parts of one sub-concept, and no other part."""
    return rf"^(?!.*(\w\(|, )(?!{name}\.)).*\({name}\."


def _captions(concept: Concept, part: str, prefix: str) -> list[Caption]:
    """Spell a part's own words, its count, and how its members follow one another."""
    name, series, said = prefix + part, concept.series.get(part), []
    member = re.escape(name) + r"\.\d+"
    for number, word in enumerate(concept.parts[part]):
        spellings = [str(each) for each in (word, *word.options)]
        patterns = [rf"^({'|'.join(map(re.escape, spellings))})\({member}\)"] if series else []
        if number == 0:  # Its kind stands for all that a sub-concept says.
            patterns.append(_only_within(member if series else re.escape(name)))
        within = "|".join(patterns)
        said.append(Caption(str(word), tuple(f"{each}({name})" for each in spellings), within))
    if count := concept.counts.get(part):
        said.append(Caption(f"count {count}", (f"count {count}({name})",)))
    for word in series.words if series else ():
        within = rf"^({re.escape(str(word))}\({member}, {member}\)|({'|'.join(FLAWS)})\({re.escape(name)}\))"
        said.append(Caption(f"{series.form} {word}", (), within))  # type: ignore[union-attr]
    if series and series.turns:
        said.append(Caption(f"turns {series.turns}", (f"turns {series.turns}({name})",)))
    return said


def _tie(concept: Concept, edges: list[Edge], prefix: str, known: Mapping[str, Predicate]) -> Tie:
    def directed(word: Word) -> bool:
        return not all(key(name) in known and known[key(name)].symmetric for name, _ in word.options)

    lead = next((edge for edge in edges if directed(edge.word)), edges[0])
    parts, names = [concept.split(name)[0] for name in (lead.first, lead.second)], list(concept.parts)
    back, forth = (any(directed(word) and concept.split(b)[0] == part for _, word, b in edges) for part in parts)
    # Where arrows run both ways, each word names its subject.
    words = tuple(_caption(concept, edge, prefix, back and directed(edge.word)) for edge in edges)
    ends = (names.index(parts[0]), names.index(parts[1]))
    return Tie(ends, words, (back, forth), all(edge.word.negated for edge in edges))


def _where_captions(concept: Concept, prefix: str) -> dict[frozenset[str], list[Caption]]:
    """Put each ``where`` line with its one part, or between the first two of its parts."""
    found: dict[frozenset[str], list[Caption]] = {}
    for line in concept.where:
        parts = list(dict.fromkeys(concept.split(name)[0] for name in line.parts))
        caption = Caption(str(line), (str(line.renamed(prefix.__add__)),), operators=line.operators)
        found.setdefault(frozenset(parts[:2]), []).append(caption)
    return found


def _outline(subject: Concept | Plan, library: Library, prefix: str, levels: int) -> Outline:
    concept, inner, words = _of_plan(subject) if isinstance(subject, Plan) else _of_concept(subject, library)
    nodes, pairs = [], dict[frozenset[str], list[Edge]]()
    for edge in concept.relations:
        pairs.setdefault(frozenset(concept.split(name)[0] for name in (edge.first, edge.second)), []).append(edge)
    lines = _where_captions(concept, prefix)
    for part in concept.parts:
        said = _captions(concept, part, prefix) + lines.pop(frozenset([part]), [])
        said += [_caption(concept, edge, prefix, True) for edge in pairs.pop(frozenset([part]), ())]
        opened = _outline(inner[part], library, f"{prefix}{part}.", levels - 1) if levels and part in inner else None
        nodes.append(Node(part, tuple(said), part in concept.counts, opened))
    known = registry.known_words() | by_key(words)
    ties = {pair: _tie(concept, edges, prefix, known) for pair, edges in pairs.items()}
    for pair, captions in lines.items():
        first, second = (number for number, part in enumerate(concept.parts) if part in pair)
        tie = ties.get(pair, Tie((first, second), (), (False, False), False))
        ties[pair] = tie._replace(words=(*tie.words, *captions), negated=False)
    return Outline(tuple(nodes), tuple(ties.values()))


def outline(subject: Concept | Plan, library: Library | None = None) -> Outline:
    """Describe a concept, opened as deeply as stays readable."""
    library = library or Library()
    found = _outline(subject, library, "", 0)
    for levels in range(1, _LEVELS + 1):
        deeper = _outline(subject, library, "", levels)
        if deeper == found or deeper.size > _MOST:
            break
        found = deeper
    return found
