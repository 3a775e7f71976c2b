"""A concept: a named graph of parts and relations, independent of any model."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from zeroc.concepts.counts import Count
from zeroc.concepts.expressions import Comparison
from zeroc.concepts.reader import Reader
from zeroc.concepts.series import Series
from zeroc.core.errors import ConceptError
from zeroc.core.names import first_name
from zeroc.core.notebook import Drawable
from zeroc.core.predicate import Word

if TYPE_CHECKING:
    import networkx as nx  # Checking a file needs no graph, and this import is half of its time.


class Edge(NamedTuple):
    """A relation from one part to another. Either name may be dotted."""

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
    #: The parts that are counted.
    counts: dict[str, Count] = field(default_factory=dict)
    #: The relations that came from undirected edges, and that a model must know to be symmetric.
    undirected: frozenset[Edge] = field(default=frozenset(), compare=False, repr=False)
    #: The counted parts that are chains or rings.
    series: dict[str, Series] = field(default_factory=dict)
    #: The comparisons of measures that must hold; and the text that each was read from, which knows its place.
    where: tuple[Comparison, ...] = ()
    written: dict[Comparison, str] = field(default_factory=dict, compare=False, repr=False)
    #: The kind of thing that it looks within, though a model sets that aside for other concepts.
    about: str = ""

    @property
    def folder(self) -> Path | None:
        """The folder of its file."""
        return self.path.parent if self.path else None

    def options(self, word: Word) -> tuple[Word, ...]:
        """Return the words that one of its own joins by "or". The name of a sub-concept or a file may hold an "or"."""
        if len(word.options) == 1 or word.name in self.nested:
            return (word,)
        return (word,) if os.path.isfile((self.folder or Path()) / word.name) else word.options

    def split(self, name: str) -> tuple[str, str]:
        """Return the part that a relation's name starts from, and what follows the dot."""
        part, rest = (name, "") if name in self.parts else first_name(name, self.parts)
        if part is None:
            raise self.error(None, f'undeclared part "{name}"')
        return part, rest

    @property
    def dotted(self) -> set[str]:
        """The dotted names in its relations and its ``where`` lines."""
        ends = (name for edge in self.relations for name in (edge.first, edge.second))
        return set(ends).union(*(line.parts for line in self.where)) - self.parts.keys()

    @property
    def format(self) -> int:
        """The lowest format that holds it."""
        if self.series or self.where or self.dotted or self.about:
            return 3
        words = chain(*self.parts.values(), (edge.word for edge in self.relations))
        has_choice = any(len(self.options(word)) > 1 for word in words)
        return 2 if self.counts or has_choice else 1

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
        place = f"{self.path or self.name}:{line}" if line else self.path or self.name
        return ConceptError(f"{place}: {message}")

    @classmethod
    def from_dict(cls, document: Any, path: Path | None = None) -> "Concept":
        """Check and read the structure of a concept file. A part's kind may also be a ``Concept``."""
        read = Reader(path, (Concept,)).contents(document)
        edges = {Edge(*triple): line for triple, line in read.relation_lines.items()}
        lines: dict[str | Edge, int] = dict([*read.part_lines.items(), *edges.items()])
        undirected = frozenset(Edge(*triple) for triple in read.undirected)
        graph = read.name, read.parts, tuple(edges)
        later = read.series, tuple(read.where), read.where
        return cls(*graph, read.description, path, lines, read.nested, read.counts, undirected, *later, read.about)

    def to_dict(self) -> dict[str, Any]:
        """Return the structure of a concept file. A sub-concept that was given as an object stays one."""
        spelled = {part: self._spelled(part) for part in self.parts}
        parts: dict[str, Any] = {part: words[0] if len(words) == 1 else words for part, words in spelled.items()}
        for part, own in self.counts.items():
            parts[part] = {"is": parts[part], "count": own.least if own.least == own.most else str(own)}
        for part, series in self.series.items():
            parts[part] |= series.to_dict()
        return {
            "format": self.format,
            "name": self.name,
            **({"description": self.description} if self.description else {}),
            **({"about": self.about} if self.about else {}),
            "parts": parts,
            "relations": [[first, str(word), second] for first, word, second in self.relations],
            **({"where": list(map(str, self.where))} if self.where else {}),
        }

    @classmethod
    def from_networkx(cls, graph: "nx.Graph", path: Path | None = None) -> "Concept":
        """Read a graph whose nodes have ``predicates`` and whose edges have a ``relation``."""
        if not hasattr(graph, "adj"):
            raise ConceptError(f"expected a NetworkX graph, not {type(graph).__name__}")
        nodes = [{**data, "id": node} for node, data in graph.nodes(data=True)]
        edges = [{**data, "source": first, "target": second} for first, second, data in graph.edges(data=True)]
        return cls.from_dict(
            {"directed": graph.is_directed(), "graph": graph.graph, "nodes": nodes, "edges": edges}, path
        )

    def to_networkx(self) -> "nx.MultiDiGraph":
        """Return a graph with ``predicates`` and any ``count`` on nodes, and ``relation`` and ``negated`` on edges.

        A chain or a ring has the keys that a file gives it. What follows a dot is ``source_part`` or ``target_part``.
        Any ``where`` lines are a list on the graph itself.
        """
        import networkx as nx

        graph = nx.MultiDiGraph(format=self.format, name=self.name, description=self.description)
        if self.where:
            graph.graph["where"] = list(map(str, self.where))
        if self.about:
            graph.graph["about"] = self.about
        for part in self.parts:
            graph.add_node(part, predicates=self._spelled(part))
        nx.set_node_attributes(graph, {part: str(own) for part, own in self.counts.items()}, "count")
        nx.set_node_attributes(graph, {part: series.to_dict() for part, series in self.series.items()})
        for first, word, second in self.relations:
            (source, source_part), (target, target_part) = self.split(first), self.split(second)
            inner = {"source_part": source_part, "target_part": target_part}
            dotted = {name: rest for name, rest in inner.items() if rest}
            loose = {"directed": False} if (first, word, second) in self.undirected else {}
            graph.add_edge(source, target, relation=word.name, negated=word.negated, **dotted, **loose)
        return graph
