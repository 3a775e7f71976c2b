"""Checking the structure of a concept file, or of a node-link graph."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, cast

from zeroc.concepts.counts import Count
from zeroc.concepts.documents import Listed, rejoined
from zeroc.concepts.expressions import Comparison
from zeroc.concepts.series import ENDS, SERIES_KEYS, TURNS, Series
from zeroc.concepts.where import MAX_LINES, read_where
from zeroc.core import registry
from zeroc.core.errors import ConceptError, close_words, hint, some_of
from zeroc.core.names import first_name, key
from zeroc.core.predicate import Word

FORMATS = (1, 2, 3)
_NODE_LINK_KEYS = ("nodes", "edges", "links", "graph")
_KEYS = ("format", "name", "description", "about", "parts", "relations", "where", "$schema")
_PART_KEYS = ("is", "count", *SERIES_KEYS)
_A_CHAIN = "{is: Line, count: 3+, chain: meets}"
_TRUE, _FALSE = ("true", "1", "1.0", "yes"), ("false", "0", "0.0", "no", "none", "null", "")
#: A relation's first part, its word, and its second part.
Triple = tuple[str, Word, str]


class Contents(NamedTuple):
    """What a checked document says."""

    name: str
    description: str
    parts: dict[str, tuple[Word, ...]]
    counts: dict[str, Count]
    series: dict[str, Series]
    #: The sub-concepts that were given as objects.
    nested: dict[str, Any]
    #: The line of each part, and that of each relation, in order.
    part_lines: dict[str, int]
    relation_lines: dict[Triple, int]
    #: The relations on undirected edges, of words that only a model can show to be symmetric.
    undirected: frozenset[Triple]
    #: Each ``where`` line, and its text.
    where: dict[Comparison, str]
    #: The kind of thing that it looks within, though a model sets that aside.
    about: str


class _Undirected(Listed):
    """A relation whose edge does not say which part comes first."""


def lost_direction(first: str, name: str, second: str) -> str:
    """Say that a relation cannot be on an undirected edge."""
    return (
        f'"{name}" has a direction, but the edge between "{first}" and "{second}" is undirected; use a directed graph'
    )


def _is_given(value: Any) -> bool:
    """Tables and editors fill an attribute that a node or an edge lacks."""
    return str(value) not in ("None", "null", "nan", "")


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
    series: dict[str, Series] = field(default_factory=dict)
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
        counted = self.counts, self.series
        rest = frozenset(self.undirected), self.where(fields.get("where") or [], parts)
        about = self.text(fields["about"], '"about"') if fields.get("about") else ""
        return Contents(name, description.strip(), parts, *counted, self.nested, *lines, *rest, about)

    def where(self, listed: Any, parts: Collection[str]) -> dict[Comparison, str]:
        """Read the lines, as far as that needs no other file. One text may hold several."""

        def spell(name: str, _measure: str) -> str:
            part, rest = first_name(name, parts)
            if part is None:
                step = name.partition(".")[0]
                advice = hint(step, parts) or f"; the parts are {some_of(list(parts), 8)}"
                raise ConceptError(f'undeclared part "{step:.30}"{advice}')
            return f"{part}.{rest}" if rest else part

        if isinstance(listed, str):
            listed = [each for each in listed.splitlines() if each.strip()] if "\n" in listed.strip() else [listed]
        texts: list[str] = []
        for entry in listed if isinstance(listed, list | tuple) else [listed]:
            if not isinstance(entry, str):
                raise self.fail(entry, '"where" must be a list of comparisons, such as length(a) > 2 * length(b)')
            is_cut = texts and texts[-1].count("(") > texts[-1].count(")") and entry.find(")") < f"{entry}(".find("(")
            texts.append(rejoined(texts.pop(), entry) if is_cut and ")" in entry else entry)
        if len(texts) > MAX_LINES:
            raise self.fail(texts[MAX_LINES], f'over the limit of {MAX_LINES} lines of "where"')
        return {read_where(text, self.path or "concept", spell): text for text in texts}

    def fields(self, document: Mapping[Any, Any]) -> dict[str, Any]:
        fields = self.by_key(document, "key")
        version = fields.get("format", 1)
        if str(version).removesuffix(".0") not in map(str, FORMATS):
            shown = version if isinstance(version, str | int | float) else "?"
            raise self.fail(version, f"format {shown} is not one that this release reads; it reads formats 1 to 3")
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
            if key(str(name)) not in _PART_KEYS:
                advice = hint(str(name), _PART_KEYS) or f"; a counted part is as in {example}"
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
        if fields.keys() & SERIES_KEYS:
            self.add_series(part, fields)
        return fields["is"]

    def add_series(self, part: Any, fields: dict[str, Any]) -> None:
        """Note that a part is a chain or a ring, and give it a count if it has none."""
        name, forms = self.text(part, "a part"), [form for form in ("chain", "ring") if form in fields]
        if len(forms) != 1:
            fault = 'is a "chain" or a "ring", not both' if forms else 'has "turns", which needs "chain" or "ring"'
            raise self.fail(part, f'part "{part}" {fault}')
        (form,), given = forms, fields[forms[0]]
        listed = given if isinstance(given, list | tuple) else [given]
        if not listed or not all(isinstance(word, str) and word.strip() for word in listed):
            raise self.fail(part, f'part "{part}": "{form}" takes a relation, such as meets, or a list of them')
        words = tuple(dict.fromkeys(self.word(part, self.text(word, "a relation")) for word in listed))
        turns = key(self.text(fields["turns"], '"turns"')) if "turns" in fields else ""
        if turns and turns not in TURNS:
            raise self.fail(part, f'part "{part}": "turns" is {" or ".join(TURNS)}, not "{turns:.20}"')
        series = self.series[name] = Series(words, form == "ring", turns)
        count = self.counts.setdefault(name, series.usual_count)
        if not count.least:
            remedy = "for one that is absent or optional, make it a sub-concept and count that"
            raise self.fail(part, f'part "{part}": the count of a {form} is that of its members, so not 0; {remedy}')
        if series.closed and count.least < series.usual_count.least:
            raise self.fail(part, f'part "{part}": a ring has 3 members or more, but its count is {count}')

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
        ends = [self.end(entry, name, spelled) for name in (first, second)]
        first, second = (f"{part}.{rest}" if rest else part for part, rest in ends)
        remedy = f"for parts that follow one another, write one part, as in {_A_CHAIN}"
        if key(first) == key(second):
            raise self.fail(entry, f'a relation from "{first}" to itself' + f"; {remedy}" * (first in self.counts))
        if len({part for part, rest in ends if self.is_many(part, rest)}) > 1:
            raise self.fail(entry, f'"{first}" and "{second}" are both counted, so no relation may join them; {remedy}')
        return first, self.word(entry, word), second

    def end(self, entry: Any, name: str, spelled: dict[str, str]) -> tuple[str, str]:
        """Split a name into a declared part, and what follows its dot."""
        part, rest = first_name(name, spelled.values())
        if part is None:
            advice = hint(name, spelled.values()) or hint(name.partition(".")[0], spelled.values())
            raise self.fail(entry, f'undeclared part "{name}"{advice}')
        return part, rest

    def is_many(self, part: str, rest: str) -> bool:
        """Tell whether a name stands for every member of a counted part."""
        return part in self.counts and not (part in self.series and first_name(rest, ENDS)[0])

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
        for name in about:
            if name != "where" and close_words(str(name), ["where"]):
                raise self.fail(name, f'unknown attribute "{name}" of the graph; did you mean "where"?')
        heading = {name: about[name] for name in ("format", "name", "description", "about", "where") if name in about}
        relations = [self.from_link(link, document.get("directed", True)) for link in links]
        return heading | {"parts": self.from_nodes(nodes), "relations": relations}

    def from_nodes(self, nodes: list[Mapping[str, Any]]) -> dict[str, Any]:
        parts: dict[str, Any] = {}
        for node in nodes:
            if self.text(node.get("id"), 'the "id" of a node') in parts:
                raise self.fail(node, f'repeated part "{node["id"]}"')
            words = self.label(node, "predicates")
            counted = {name: node[name] for name in ("count", *SERIES_KEYS) if _is_given(node.get(name))}
            name = node["id"] if isinstance(node["id"], str) else str(node["id"])  # Text keeps its line.
            parts[name] = {"is": words, **counted} if counted else words
        return parts

    def from_link(self, link: Mapping[str, Any], directed: Any) -> Listed:
        """An edge may differ from its graph: by "directed", or by the type that Gephi gives it."""
        word = self.text(self.label(link, "relation"), "a relation")
        negated = self.is_negated(link)
        if negated and len(Word(word).options) > 1:
            raise self.fail(link, f'"negated" is ambiguous on "{word}"; put "not" before each word that it is for')
        undirected = str(link.get("directed", directed)).lower() in _FALSE or link.get("Type") == "Undirected"
        entry = [self.dotted(link, "source"), f"not {word}" if negated else word, self.dotted(link, "target")]
        relation = _Undirected(entry) if undirected else Listed(entry)
        relation.line = _line(link)
        return relation

    def dotted(self, link: Mapping[str, Any], end: str) -> Any:
        """Join an edge's source or target to the part within it that the edge names, if any."""
        inner = link.get(f"{end}_part")
        return f"{link.get(end)}.{self.text(inner, f'{end}_part')}" if _is_given(inner) else link.get(end)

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
