"""What a drawing of a concept shows: its parts and relations as lines of text, with sub-concepts inside their parts."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.formats import is_file_name
from zeroc.concepts.library import Library
from zeroc.concepts.plan import MEMBER, Plan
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
    #: For a sub-concept: what the labels of all its own terms hold.
    within: str = ""

    def energy(self, terms: Mapping[str, float]) -> float | None:
        """Find its energy. A choice of kinds has that of the kind that was found."""
        inner = [energy for label, energy in terms.items() if self.within in label] if self.within else []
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
    concept = Concept(plan.name, parts, tuple(edges), counts={each.slot.name: each.range for each in plan.counted})
    inner = {slot.name: slot.kind for slot in plan.every_slot if isinstance(slot.kind, Plan)}
    return _Level(concept, inner, [link.predicate for link in plan.links])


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


def _tie(edges: list[Edge], names: list[str], prefix: str, known: Mapping[str, Predicate]) -> Tie:
    def directed(word: Word) -> bool:
        return not all(key(name) in known and known[key(name)].symmetric for name, _ in word.options)

    lead = next((edge for edge in edges if directed(edge.word)), edges[0])
    back, forth = (any(directed(word) and b == end for _, word, b in edges) for end in (lead.first, lead.second))
    # Where arrows run both ways, each word names its subject.
    words = tuple(
        Caption(f"{a} {word}" if back and directed(word) else str(word), (f"{word}({prefix}{a}, {prefix}{b})",))
        for a, word, b in edges
    )
    ends = (names.index(lead.first), names.index(lead.second))
    return Tie(ends, words, (back, forth), all(edge.word.negated for edge in edges))


def _outline(subject: Concept | Plan, library: Library, prefix: str, levels: int) -> Outline:
    concept, inner, words = _of_plan(subject) if isinstance(subject, Plan) else _of_concept(subject, library)
    nodes, pairs = [], dict[frozenset[str], list[Edge]]()
    for part, own in concept.parts.items():
        name, count = prefix + part, concept.counts.get(part)
        said = [
            Caption(str(word), tuple(f"{each}({name})" for each in (word, *word.options)), f"({name}." * (not number))
            for number, word in enumerate(own)
        ]
        said += [Caption(f"count {count}", (f"count {count}({name})",))] if count else []
        opened = _outline(inner[part], library, f"{name}.", levels - 1) if levels and part in inner else None
        nodes.append(Node(part, tuple(said), bool(count), opened))
    for edge in concept.relations:
        pairs.setdefault(frozenset((edge.first, edge.second)), []).append(edge)
    known = registry.known_words() | by_key(words)
    return Outline(tuple(nodes), tuple(_tie(edges, list(concept.parts), prefix, known) for edges in pairs.values()))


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
