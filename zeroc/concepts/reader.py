"""Checking the structure of a concept file, or of a node-link graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.counts import Count
from zeroc.core import registry
from zeroc.core.errors import ConceptError, close_words, hint
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Word

FORMATS = (1, 2)
_NODE_LINK_KEYS = ("nodes", "edges", "links", "graph")
_KEYS = ("format", "name", "description", "parts", "relations", "$schema")


@dataclass(frozen=True)
class Reader:
    """Checks a document. Values that carry a ``line`` give their errors a line number."""

    path: Path | None
    nested: dict[str, Concept] = field(default_factory=dict)
    counts: dict[str, Count] = field(default_factory=dict)

    def fail(self, at: Any, message: str) -> ConceptError:
        line = getattr(at, "line", None)
        return ConceptError(f"{self.path or 'concept'}{f':{line}' if line else ''}: {message}")

    def text(self, value: Any, what: str) -> str:
        if not isinstance(value, str | int) or not str(value).strip() or not str(value).strip().isprintable():
            raise self.fail(value, f"{what} must be a name on one line")
        return str(value).strip()

    def concept(self, document: Any) -> Concept:
        if not isinstance(document, Mapping):
            raise self.fail(document, 'a concept is a mapping with "parts" and "relations"')
        if "nodes" in document:
            document = self.from_node_link(document)
        fields = self.by_key(document, "key")
        version = fields.get("format", 1)
        if str(version).removesuffix(".0") not in map(str, FORMATS):
            shown = version if isinstance(version, str | int | float) else "?"
            raise self.fail(version, f"format {shown} is not one that this release reads; it reads formats 1 and 2")
        for name in document:
            if key(str(name)) not in _KEYS:
                raise self.fail(
                    name, f'unknown key "{name}"{hint(str(name), _KEYS) or "; a concept has parts and relations"}'
                )
        declared = fields.get("parts")
        if not declared or not isinstance(declared, Mapping):
            raise self.fail(declared or document, 'no parts; declare them as in "parts: {a: Line, b: Line}"')
        self.by_key(declared, "part")
        parts = {self.text(part, "a part"): self.words(part, words) for part, words in declared.items()}
        lines: dict[str | Edge, int] = {str(part).strip(): getattr(part, "line", 0) for part in declared}
        listed = fields.get("relations") or []
        if not isinstance(listed, list | tuple):
            raise self.fail(listed, '"relations" must be a list of [part, relation, part]')
        spelled = {key(part): part for part in parts}
        stated: set[tuple[str, str, bool, str]] = set()
        edges: dict[Edge, None] = {}
        for entry in listed:
            edge = self.edge(entry, spelled)
            self.check_consistent(entry, edge, stated)
            stated.add((edge.first, key(edge.word.name), edge.word.negated, edge.second))
            edges[edge], lines[edge] = None, getattr(entry, "line", 0)
        name = self.text(fields.get("name") or (self.path.stem if self.path else "Concept"), '"name"')
        description = fields.get("description") or ""
        if not isinstance(description, str):
            raise self.fail(description, '"description" must be text')
        return Concept(name, parts, tuple(edges), description.strip(), self.path, lines, self.nested, self.counts)

    def by_key(self, mapping: Mapping[Any, Any], what: str) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in mapping.items():
            if key(str(name)) in found:
                raise self.fail(name, f'repeated {what} "{name}" (names ignore case)')
            found[key(str(name))] = value
        return found

    def named(self, word: Any) -> Any:
        """Keep a sub-concept that is given as an object, under a name that no other has."""
        if not isinstance(word, Concept):
            return word
        names = (f"{word.name}{number}" if number > 1 else word.name for number in count(1))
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
            if (found := Count.parse(said)) is None:
                shown = f'"{said!s:.20}"' if isinstance(said, str | int | float) else "that"
                raise self.fail(said, f'part "{part}": {shown} is no count; write 3, 2+, or a rising range such as 0-1')
            self.counts[self.text(part, "a part")] = found
        return fields["is"]

    def word(self, at: Any, text: str) -> Word:
        word = Word.parse(text)
        if len(tokens := key(text).split()) > 1 and "or" in (tokens[0], tokens[-1]) and "." not in text:
            raise self.fail(at, f'"{text}": "or" needs a word on each side')
        return word

    def words(self, part: Any, given: Any) -> tuple[Word, ...]:
        given = self.counted(part, given) if isinstance(given, Mapping) else given
        listed = [self.named(word) for word in (given if isinstance(given, list | tuple) else [given])]
        if not listed or not all(isinstance(word, str) and word.strip() for word in listed):
            raise self.fail(part, f'part "{part}" needs a kind, such as Line, or a list such as [Line, vertical]')
        texts = (self.text(word, "a predicate") for word in listed)
        return tuple(dict.fromkeys(Word(text) if text in self.nested else self.word(part, text) for text in texts))

    def edge(self, entry: Any, spelled: dict[str, str]) -> Edge:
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
        return Edge(spelled[key(first)], self.word(entry, word), spelled[key(second)])

    def check_consistent(self, entry: Any, edge: Edge, stated: set[tuple[str, str, bool, str]]) -> None:
        first, (name, negated), second = edge.first, (key(edge.word.name), edge.word.negated), edge.second
        if (first, name, not negated, second) in stated:
            raise self.fail(entry, f'"{name}" is both required and negated from "{first}" to "{second}"')
        word = registry.known_words().get(name) or Predicate(name)
        if (
            not negated
            and word.one_way
            and {(second, name, False, first), (first, word.converse, False, second)} & stated
        ):
            raise self.fail(entry, f'"{name}" cannot hold both ways between "{first}" and "{second}"')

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
            if (
                not isinstance(listed, list)
                or not all(isinstance(item, Mapping) for item in listed)
                or not isinstance(about, Mapping)
            ):
                raise self.fail(listed, '"nodes" and "edges" must be lists of objects, and "graph" an object')
        parts: dict[Any, Any] = {}
        for node in nodes:
            if self.text(node.get("id"), 'the "id" of a node') in parts:
                raise self.fail(node, f'repeated part "{node["id"]}"')
            words, counts = self.label(node, "predicates"), node.get("count")
            name = node["id"] if isinstance(node["id"], str) else str(node["id"])
            parts[name] = words if str(counts) in ("None", "null", "nan", "") else {"is": words, "count": counts}
        relations = []
        for link in links:
            word = self.text(self.label(link, "relation"), "a relation")
            negated = self.is_negated(link)
            if negated and len(Word(word).options) > 1:
                raise self.fail(link, f'"negated" is ambiguous on "{word}"; put "not" before each word that it is for')
            relations.append(Listed([link.get("source"), f"not {word}" if negated else word, link.get("target")]))
            relations[-1].line = getattr(link, "line", 0)
        return {name: about[name] for name in ("format", "name", "description") if name in about} | {
            "parts": parts,
            "relations": relations,
        }

    def is_negated(self, link: Mapping[str, Any]) -> bool:
        for name in link:
            if name != "negated" and close_words(str(name), ["negated"]):
                raise self.fail(link, f'unknown attribute "{name}"; did you mean "negated"?')
        said = str(link.get("negated")).lower()
        if said not in ("true", "1", "1.0", "yes", "false", "0", "0.0", "no", "none", "null", ""):
            raise self.fail(link, f'"negated" is true or false, not "{said:.20}"')
        return said in ("true", "1", "1.0", "yes")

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


class Listed(list[Any]):
    """A list that knows its line in a file."""

    line = 0
