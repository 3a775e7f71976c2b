"""Checking the structure of a concept file, or of a node-link graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, cast

from zeroc.concepts.counts import Count
from zeroc.concepts.documents import Listed
from zeroc.core import registry
from zeroc.core.errors import ConceptError, close_words, hint
from zeroc.core.names import key
from zeroc.core.predicate import Word

FORMATS = (1, 2)
_NODE_LINK_KEYS = ("nodes", "edges", "links", "graph")
_KEYS = ("format", "name", "description", "parts", "relations", "$schema")
_TRUE, _FALSE = ("true", "1", "1.0", "yes"), ("false", "0", "0.0", "no", "none", "null", "")
#: A relation's first part, its word, and its second part.
Triple = tuple[str, Word, str]


class Contents(NamedTuple):
    """What a checked document says."""

    name: str
    description: str
    parts: dict[str, tuple[Word, ...]]
    counts: dict[str, Count]
    #: The sub-concepts that were given as objects.
    nested: dict[str, Any]
    #: The line of each part, and that of each relation, in order.
    part_lines: dict[str, int]
    relation_lines: dict[Triple, int]
    #: The relations on undirected edges, of words that only a model can show to be symmetric.
    undirected: frozenset[Triple]


class _Undirected(Listed):
    """A relation whose edge does not say which part comes first."""


def lost_direction(first: str, name: str, second: str) -> str:
    """Say that a relation cannot be on an undirected edge."""
    return (
        f'"{name}" has a direction, but the edge between "{first}" and "{second}" is undirected; use a directed graph'
    )


def _line(value: Any) -> int:
    return getattr(value, "line", 0)


@dataclass(frozen=True)
class Reader:
    """Checks a document. Values that carry a ``line`` give their errors a line number."""

    path: Path | None
    #: The classes of the objects that may stand for a sub-concept.
    objects: tuple[type, ...] = ()
    nested: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, Count] = field(default_factory=dict)
    undirected: set[Triple] = field(default_factory=set)

    def fail(self, at: Any, message: str) -> ConceptError:
        line = f":{_line(at)}" if _line(at) else ""
        return ConceptError(f"{self.path or 'concept'}{line}: {message}")

    def text(self, value: Any, what: str) -> str:
        text = str(value).strip() if isinstance(value, str | int) else ""
        if not text or not text.isprintable():
            raise self.fail(value, f"{what} must be a name on one line")
        return text

    def contents(self, document: Any) -> Contents:
        if not isinstance(document, Mapping):
            raise self.fail(document, 'a concept is a mapping with "parts" and "relations"')
        if "nodes" in document:
            document = self.from_node_link(document)
        fields = self.fields(document)
        declared = fields.get("parts")
        if not declared or not isinstance(declared, Mapping):
            raise self.fail(declared or document, 'no parts; declare them as in "parts: {a: Line, b: Line}"')
        self.by_key(declared, "part")
        parts = {self.text(part, "a part"): self.words(part, words) for part, words in declared.items()}
        part_lines = {str(part).strip(): _line(part) for part in declared}
        relation_lines = self.relations(fields.get("relations") or [], {key(part): part for part in parts})
        name = self.text(fields.get("name") or (self.path.stem if self.path else "Concept"), '"name"')
        description = fields.get("description") or ""
        if not isinstance(description, str):
            raise self.fail(description, '"description" must be text')
        lines = part_lines, relation_lines
        return Contents(name, description.strip(), parts, self.counts, self.nested, *lines, frozenset(self.undirected))

    def fields(self, document: Mapping[Any, Any]) -> dict[str, Any]:
        fields = self.by_key(document, "key")
        version = fields.get("format", 1)
        if str(version).removesuffix(".0") not in map(str, FORMATS):
            shown = version if isinstance(version, str | int | float) else "?"
            raise self.fail(version, f"format {shown} is not one that this release reads; it reads formats 1 and 2")
        for name in document:
            if key(str(name)) not in _KEYS:
                advice = hint(str(name), _KEYS) or "; a concept has parts and relations"
                raise self.fail(name, f'unknown key "{name}"{advice}')
        return fields

    def relations(self, listed: Any, spelled: dict[str, str]) -> dict[Triple, int]:
        if not isinstance(listed, list | tuple):
            raise self.fail(listed, '"relations" must be a list of [part, relation, part]')
        lines: dict[Triple, int] = {}
        stated: set[Triple] = set()
        for entry in listed:
            first, word, second = self.edge(entry, spelled)
            keyed = (first, Word(key(word.name), word.negated), second)
            self.check_consistent(entry, keyed, stated)
            if isinstance(entry, _Undirected):
                self.check_symmetric(entry, (first, word, second))
            stated.add(keyed)
            lines[first, word, second] = _line(entry)
        return lines

    def by_key(self, mapping: Mapping[Any, Any], what: str) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in mapping.items():
            if key(str(name)) in found:
                raise self.fail(name, f'repeated {what} "{name}" (names ignore case)')
            found[key(str(name))] = value
        return found

    def named(self, word: Any) -> Any:
        """Keep a sub-concept that is given as an object, under a name that no other has."""
        if not isinstance(word, self.objects):
            return word
        own = cast(Any, word).name
        names = (f"{own}{number}" if number > 1 else own for number in count(1))
        name = next(name for name in names if self.nested.get(name, word) == word)
        self.nested[name] = word
        return name

    def counted(self, part: Any, given: Mapping[Any, Any]) -> Any:
        """Note the count of a part that is spelled as a mapping, and return what it is."""
        fields, example = self.by_key(given, "key"), "{is: Line, count: 2+}"
        for name in given:
            if key(str(name)) not in ("is", "count"):
                advice = hint(str(name), ("is", "count")) or f"; a counted part is as in {example}"
                raise self.fail(name, f'part "{part}": unknown key "{name}"{advice}')
        if "is" not in fields:
            raise self.fail(part, f'part "{part}" needs "is", as in {example}')
        if "count" in fields:
            said = fields["count"]
            found = Count.parse(said)
            if found is None:
                shown = f'"{said!s:.20}"' if isinstance(said, str | int | float) else "that"
                raise self.fail(said, f'part "{part}": {shown} is no count; write 3, 2+, or a rising range such as 0-1')
            self.counts[self.text(part, "a part")] = found
        return fields["is"]

    def word(self, at: Any, text: str) -> Word:
        tokens = key(text).split()
        if len(tokens) > 1 and "or" in (tokens[0], tokens[-1]) and "." not in text:
            raise self.fail(at, f'"{text}": "or" needs a word on each side')
        return Word.parse(text)

    def words(self, part: Any, given: Any) -> tuple[Word, ...]:
        given = self.counted(part, given) if isinstance(given, Mapping) else given
        listed = [self.named(word) for word in (given if isinstance(given, list | tuple) else [given])]
        if not listed or not all(isinstance(word, str) and word.strip() for word in listed):
            raise self.fail(part, f'part "{part}" needs a kind, such as Line, or a list such as [Line, vertical]')
        texts = (self.text(word, "a predicate") for word in listed)
        return tuple(dict.fromkeys(Word(text) if text in self.nested else self.word(part, text) for text in texts))

    def edge(self, entry: Any, spelled: dict[str, str]) -> Triple:
        if not isinstance(entry, list | tuple) or len(entry) != 3:
            raise self.fail(entry, "a relation is [part, relation, part]")
        first, word, second = (self.text(item, "each item of a relation") for item in entry)
        for part in (first, second):
            if key(part) not in spelled:
                raise self.fail(entry, f'undeclared part "{part}"{hint(part, spelled.values())}')
        if key(first) == key(second):
            raise self.fail(entry, f'a relation from "{first}" to itself')
        if {spelled[key(first)], spelled[key(second)]} <= self.counts.keys():
            raise self.fail(
                entry,
                f'"{first}" and "{second}" are both counted, so no relation may join them; '
                "make a sub-concept of one such pair, and count that",
            )
        return spelled[key(first)], self.word(entry, word), spelled[key(second)]

    def check_consistent(self, entry: Any, edge: Triple, stated: set[Triple]) -> None:
        first, (name, negated), second = edge
        if (first, Word(name, not negated), second) in stated:
            raise self.fail(entry, f'"{name}" is both required and negated from "{first}" to "{second}"')
        word = registry.known_words().get(name)
        if negated or word is None or not word.one_way:
            return
        if (second, Word(name), first) in stated or (first, Word(word.converse or ""), second) in stated:
            raise self.fail(entry, f'"{name}" cannot hold both ways between "{first}" and "{second}"')

    def check_symmetric(self, entry: Any, edge: Triple) -> None:
        for name, _ in edge[1].options:
            word = registry.known_words().get(key(name))
            if word is None:
                self.undirected.add(edge)
            elif not word.symmetric:
                raise self.fail(entry, lost_direction(edge[0], word.name, edge[2]))

    def from_node_link(self, document: Mapping[str, Any]) -> dict[str, Any]:
        """Translate NetworkX's node-link structure, with ``links`` or ``edges``."""
        if "edges" in document and "links" in document:
            raise self.fail(document["links"], 'both "links" and "edges" list relations; keep one list')
        for name, value in document.items():
            if name not in _NODE_LINK_KEYS and isinstance(value, list | Mapping) and value:
                advice = hint(str(name), _NODE_LINK_KEYS) or '; relations go under "edges"'
                raise self.fail(name, f'unknown key "{name}"{advice}')
        nodes, links = document["nodes"], document.get("edges", document.get("links", []))
        about = document.get("graph") or {}
        for listed in (nodes, links):
            are_objects = isinstance(listed, list) and all(isinstance(item, Mapping) for item in listed)
            if not are_objects or not isinstance(about, Mapping):
                raise self.fail(listed, '"nodes" and "edges" must be lists of objects, and "graph" an object')
        heading = {name: about[name] for name in ("format", "name", "description") if name in about}
        relations = [self.from_link(link, document.get("directed", True)) for link in links]
        return heading | {"parts": self.from_nodes(nodes), "relations": relations}

    def from_nodes(self, nodes: list[Mapping[str, Any]]) -> dict[str, Any]:
        parts: dict[str, Any] = {}
        for node in nodes:
            if self.text(node.get("id"), 'the "id" of a node') in parts:
                raise self.fail(node, f'repeated part "{node["id"]}"')
            words, counts = self.label(node, "predicates"), node.get("count")
            name = node["id"] if isinstance(node["id"], str) else str(node["id"])  # Text keeps its line.
            parts[name] = words if str(counts) in ("None", "null", "nan", "") else {"is": words, "count": counts}
        return parts

    def from_link(self, link: Mapping[str, Any], directed: Any) -> Listed:
        """An edge may differ from its graph: by "directed", or by the type that Gephi gives it."""
        word = self.text(self.label(link, "relation"), "a relation")
        negated = self.is_negated(link)
        if negated and len(Word(word).options) > 1:
            raise self.fail(link, f'"negated" is ambiguous on "{word}"; put "not" before each word that it is for')
        undirected = str(link.get("directed", directed)).lower() in _FALSE or link.get("Type") == "Undirected"
        entry = [link.get("source"), f"not {word}" if negated else word, link.get("target")]
        relation = _Undirected(entry) if undirected else Listed(entry)
        relation.line = _line(link)
        return relation

    def is_negated(self, link: Mapping[str, Any]) -> bool:
        for name in link:
            if name != "negated" and close_words(str(name), ["negated"]):
                raise self.fail(link, f'unknown attribute "{name}"; did you mean "negated"?')
        said = str(link.get("negated")).lower()
        if said not in _TRUE + _FALSE:
            raise self.fail(link, f'"negated" is true or false, not "{said:.20}"')
        return said in _TRUE

    def label(self, item: Mapping[str, Any], name: str) -> Any:
        """Editors have names of their own for a label, and fill some others with "Directed"."""
        own = {key(str(attribute)): value for attribute, value in item.items()}
        for attribute in (name, "type", "label", "edge label", "interaction"):
            if own.get(attribute) not in (None, "", "Directed", "Undirected"):
                return own[attribute]
        ends = ("id",) if name == "predicates" else ("source", "target")
        which = f"the {'node' if len(ends) == 1 else 'edge'} " + " -> ".join(f'"{item.get(end)}"' for end in ends)
        others = ", ".join(f'"{attribute}"' for attribute in item if attribute not in (*ends, "key"))
        raise self.fail(item, f'{which} needs the attribute "{name}"; it has {others or "none"}')


def checked_name(name: Any) -> str:
    """Check a name for a concept."""
    return Reader(None).text(name or "Concept", '"name"')
