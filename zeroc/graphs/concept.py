"""A concept: a named graph of parts and relations, independent of any model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from zeroc import registry
from zeroc.core.predicate import Predicate, Word
from zeroc.errors import ConceptError, close_words, hint
from zeroc.names import key
from zeroc.notebook import Drawable

if TYPE_CHECKING:
    import networkx as nx  # Checking a file needs no graph, and this import is half of its time.

FORMAT = 1
_NODE_LINK_KEYS = ("nodes", "edges", "links", "graph")
_KEYS = ("format", "name", "description", "parts", "relations", "$schema")


class Edge(NamedTuple):
    """A relation from one part to another."""

    first: str
    word: Word
    second: str


@dataclass(frozen=True)
class Concept(Drawable):
    """Parts, each with its words, and the relations between them. ``graph`` is the same, as NetworkX holds it."""

    name: str
    parts: dict[str, tuple[Word, ...]]
    relations: tuple[Edge, ...] = ()
    description: str = ""
    #: The file that it came from, and the line of each part and relation there.
    path: Path | None = field(default=None, compare=False, repr=False)
    lines: dict[str | Edge, int] = field(default_factory=dict, compare=False, repr=False)
    #: The sub-concepts that were given as objects, by the names that its parts use. They come before any file.
    nested: dict[str, "Concept"] = field(default_factory=dict, repr=False)

    @cached_property
    def graph(self) -> "nx.MultiDiGraph":
        """The graph of ``to_networkx``, frozen. It is built at first use, so that checking a file stays quick."""
        import networkx as nx

        return nx.freeze(self.to_networkx())

    def _spelled(self, part: str) -> list["str | Concept"]:
        return [self.nested.get(word.name) or str(word) for word in self.parts[part]]

    def error(self, item: str | Edge | None, message: str) -> ConceptError:
        """Make an error that points at a part or a relation."""
        line = self.lines.get(item) if item is not None else None
        return ConceptError(f"{self.path or self.name}{f':{line}' if line else ''}: {message}")

    @classmethod
    def from_dict(cls, document: Any, path: Path | None = None) -> "Concept":
        """Check and read the structure of a concept file. A part's kind may also be a ``Concept``."""
        return _Reader(path).concept(document)

    def to_dict(self) -> dict[str, Any]:
        """Return the structure of a concept file. A sub-concept that was given as an object stays one."""
        spelled = {part: self._spelled(part) for part in self.parts}
        return {
            "format": FORMAT,
            "name": self.name,
            **({"description": self.description} if self.description else {}),
            "parts": {part: words[0] if len(words) == 1 else words for part, words in spelled.items()},
            "relations": [[first, str(word), second] for first, word, second in self.relations],
        }

    @classmethod
    def from_networkx(cls, graph: "nx.Graph", path: Path | None = None) -> "Concept":
        """Read a graph whose nodes have ``predicates`` and whose edges have a ``relation``."""
        if not hasattr(graph, "adj"):
            raise ConceptError(f"expected a NetworkX graph, not {type(graph).__name__}")
        nodes = [{**data, "id": node} for node, data in graph.nodes(data=True)]
        edges = [{**data, "source": first, "target": second} for first, second, data in graph.edges(data=True)]
        concept, known = (
            cls.from_dict({"graph": graph.graph, "nodes": nodes, "edges": edges}, path),
            registry.known_words(),
        )
        for edge in () if graph.is_directed() else concept.relations:
            if (word := known.get(key(edge.word.name))) and not word.symmetric:
                raise concept.error(
                    None, f'"{word.name}" has a direction, which an undirected graph loses; use a DiGraph'
                )
        return concept

    def to_networkx(self) -> "nx.MultiDiGraph":
        """Return a graph with ``predicates`` on each node, and ``relation`` and ``negated`` on each edge."""
        import networkx as nx

        graph = nx.MultiDiGraph(format=FORMAT, name=self.name, description=self.description)
        for part in self.parts:
            graph.add_node(part, predicates=self._spelled(part))
        for first, word, second in self.relations:
            graph.add_edge(first, second, relation=word.name, negated=word.negated)
        return graph


@dataclass(frozen=True)
class _Reader:
    """Checks a document. Values that carry a ``line`` give their errors a line number."""

    path: Path | None
    nested: dict[str, Concept] = field(default_factory=dict)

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
        version = fields.get("format", FORMAT)
        if str(version) not in (str(FORMAT), f"{FORMAT}.0"):
            shown = version if isinstance(version, str | int | float) else "?"
            raise self.fail(version, f"format {shown} is not one that this release reads; it reads format {FORMAT}")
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
        return Concept(name, parts, tuple(edges), description.strip(), self.path, lines, self.nested)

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

    def words(self, part: Any, given: Any) -> tuple[Word, ...]:
        listed = [self.named(word) for word in (given if isinstance(given, list | tuple) else [given])]
        if not listed or not all(isinstance(word, str) and word.strip() for word in listed):
            raise self.fail(part, f'part "{part}" needs a kind, such as Line, or a list such as [Line, vertical]')
        return tuple(dict.fromkeys(Word.parse(self.text(word, "a predicate")) for word in listed))

    def edge(self, entry: Any, spelled: dict[str, str]) -> Edge:
        if not isinstance(entry, list | tuple) or len(entry) != 3:
            raise self.fail(entry, "a relation is [part, relation, part]")
        first, word, second = (self.text(item, "each item of a relation") for item in entry)
        for part in (first, second):
            if key(part) not in spelled:
                raise self.fail(entry, f'undeclared part "{part}"{hint(part, spelled.values())}')
        if key(first) == key(second):
            raise self.fail(entry, f'a relation from "{first}" to itself')
        return Edge(spelled[key(first)], Word.parse(word), spelled[key(second)])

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
            parts[node["id"] if isinstance(node["id"], str) else str(node["id"])] = self.label(node, "predicates")
        relations = []
        for link in links:
            word = self.text(self.label(link, "relation"), "a relation")
            negated = self.is_negated(link)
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
    return _Reader(None).text(name or "Concept", '"name"')


class Listed(list[Any]):
    """A list that knows its line in a file."""

    line = 0
