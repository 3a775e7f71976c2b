"""Concept files: YAML, JSON, node-link JSON and GraphML both ways, and DOT as an export."""

import json
import os
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree

from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.documents import parse
from zeroc.core.errors import ConceptError, UsageError, first_line
from zeroc.core.files import decode, write_text
from zeroc.core.names import key
from zeroc.core.predicate import Word

MAX_BYTES = 1_000_000
SUFFIXES = (".yaml", ".yml", ".json", ".graphml")
_CONCEPT_KEY = re.compile(r"""(?i)\b(parts|nodes)["']?\s*:""")
#: The attributes of a node that may be lists, which GraphML holds as JSON.
_LISTS = ("predicates", "chain", "ring")
_PLAIN_LINE = re.compile(r"[\w(][\w .,()<>=!*/+-]*")
_PLAIN = re.compile(r"(?!(?i:null|true|false|yes|no|on|off|y|n)$)[^\W\d][\w .-]*(?<! )")


def is_file_name(name: str) -> bool:
    """Tell a reference to a file from the name of a concept."""
    return name.lower().endswith(SUFFIXES) or "/" in name or os.sep in name


#: Each call of a job reads its concepts' files again, to see any change.
_decoded = lru_cache(maxsize=256)(decode)


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ConceptError(f"{path}: over the limit of 1 MB for a concept file")
        return _decoded(content)
    except OSError as error:
        raise ConceptError(f"{path}: {first_line(error)}") from error
    except UnicodeError as error:
        raise ConceptError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def read_concept(path: Path) -> Concept:
    """Read a concept file. Its names are not resolved yet."""
    return _concept_in(_text(path), path)


def _concept_in(text: str, path: Path) -> Concept:
    if path.suffix.lower() == ".graphml":
        return _from_graphml(text, path)
    return Concept.from_dict(parse(text, path), path)


class ConceptFile:
    """A file's concept, which is shared for as long as the file has the same text. So only read it."""

    def __init__(self, text: str, path: Path) -> None:
        self.concept = _concept_in(text, path)

    @staticmethod
    def at(path: Path) -> "ConceptFile":
        """Look at a file."""
        return _shared(_text(path), path)


_shared = lru_cache(maxsize=256)(ConceptFile)


def holds_concept(path: Path) -> bool:
    """Tell a concept file, however faulty, from a grid, a recipe or annotations that have the same suffix."""
    try:
        text = _text(path)
    except ConceptError:
        return False
    return path.suffix.lower() == ".graphml" or bool(_CONCEPT_KEY.search(text))


def _as_drawn(text: str, path: Path) -> str:
    """Make each edge run from its source to its target, under an id of its own that says if it was undirected."""
    root = ElementTree.fromstring(text)
    named = [(element.tag.rpartition("}")[2], element) for element in root.iter()]
    if sum(tag == "graph" for tag, _ in named) > 1:
        raise ConceptError(f"{path}: it holds several graphs, or groups; a concept file holds one, ungrouped")
    directed = "true"
    for number, (tag, element) in enumerate(named):
        if tag == "graph":
            directed = "false" if element.get("edgedefault") == "undirected" else "true"
            element.set("edgedefault", "directed")
        elif tag == "edge":
            one_way = element.attrib.pop("directed", directed) in ("true", "1")
            element.set("id", f"{'directed' if one_way else 'undirected'} {number}")
    return ElementTree.tostring(root, "unicode")


def _from_graphml(text: str, path: Path) -> Concept:
    import networkx as nx

    if "<!ENTITY" in text:
        raise ConceptError(f"{path}: GraphML that defines entities is not read")
    try:
        spaced = text.replace("<graphml>", '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">')
        graph = nx.parse_graphml(_as_drawn(spaced, path), force_multigraph=True)
        for kind, items in (("node", graph.nodes(data=True)), ("edge", graph.edges(data=True))):
            for *_, data in items:
                data.update(graph.graph.get(f"{kind}_default", {}) | data)
                data.update({name: json.loads(data[name]) for name in _LISTS if str(data.get(name)).startswith("[")})
        for *_, name, data in graph.edges(keys=True, data=True):
            if name.startswith("undirected"):
                data["directed"] = False
    except (ElementTree.ParseError, nx.NetworkXError, ValueError, KeyError) as error:
        raise ConceptError(f"{path}: not valid GraphML: {first_line(error)}") from error
    return Concept.from_networkx(graph, path)


def _scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=not text.isprintable())


def to_yaml(concept: Concept) -> str:
    """Lay a concept out as a person would: a part or a relation on each line."""

    def row(items: object) -> str:
        if isinstance(items, dict):
            pairs = (f"{name}: {value if name == 'count' else row(value)}" for name, value in items.items())
            return f"{{{', '.join(pairs)}}}"
        return f"[{', '.join(map(_scalar, items))}]" if isinstance(items, list) else _scalar(str(items))

    document = replace(concept, nested={}).to_dict()
    lines = [f"format: {document['format']}"]
    lines += [f"{name}: {row(document[name])}" for name in ("name", "description", "about") if name in document]
    lines.append("parts:")
    lines += [f"  {_scalar(part)}: {row(words)}" for part, words in document["parts"].items()]
    lines.append("relations:" if concept.relations else "relations: []")
    lines += [f"  - {row(edge)}" for edge in document["relations"]]
    if concept.where:
        lines.append("where:")
        lines += [f"  - {line if _PLAIN_LINE.fullmatch(line) else _scalar(line)}" for line in document["where"]]
    return "\n".join(lines) + "\n"


def in_a_line(concept: Concept) -> str:
    """Sum a small concept up."""
    counts = {part: f"{count} of " for part, count in concept.counts.items()}
    counts |= {part: f"{series} of {counts[part]}" for part, series in concept.series.items()}
    parts = (f"{part}: {counts.get(part, '')}{', '.join(map(str, words))}" for part, words in concept.parts.items())
    return "; ".join([*parts, *(" ".join(map(str, edge)) for edge in concept.relations), *map(str, concept.where)])


def _to_graphml(concept: Concept) -> str:
    import networkx as nx

    graph = concept.to_networkx()
    for _, data in graph.nodes(data=True):
        for name in (name for name in _LISTS if name in data):
            words = data[name] if isinstance(data[name], list) else [data[name]]
            data[name] = words[0] if len(words) == 1 and words[0][0] != "[" else json.dumps(words)
    if concept.where:
        graph.graph["where"] = "\n".join(graph.graph["where"])
    return "\n".join(nx.generate_graphml(graph)) + "\n"


def _to_dot(concept: Concept) -> str:
    def quoted(*lines: object) -> str:
        return '"' + "\\n".join(str(line).replace("\\", "\\\\").replace('"', '\\"') for line in lines) + '"'

    def node(part: str) -> str:
        words, count = ", ".join(map(str, concept.parts[part])), concept.counts.get(part)
        if count:
            series = [concept.series[part]] if part in concept.series else []
            return f"label={quoted(part, words, f'count {count}', *series)}, peripheries=2"
        return f"label={quoted(part, words)}"

    def arc(edge: Edge) -> str:
        (source, source_part), (target, target_part) = concept.split(edge.first), concept.split(edge.second)
        labels = {"label": edge.word, "taillabel": source_part, "headlabel": target_part}
        said = [f"{name}={quoted(text)}" for name, text in labels.items() if text] + [
            "style=dashed"
        ] * edge.word.negated
        return f"  {quoted(source)} -> {quoted(target)} [{', '.join(said)}];"

    nodes = [f"  {quoted(part)} [{node(part)}];" for part in concept.parts]
    edges = map(arc, concept.relations)
    where = [f"  label={quoted(*concept.where)};"] if concept.where else []
    return "\n".join([f"digraph {quoted(concept.name)} {{", *where, *nodes, *edges, "}\n"])


def _moved(concept: Concept, folder: Path) -> Concept:
    """Keep references to other files working from another folder."""
    if concept.path is None:
        return concept
    origin = concept.path.parent

    def rebased(word: Word) -> Word:
        if len(concept.options(word)) > 1:
            return Word.any_of(map(rebased, word.options))
        if word.name in concept.nested or not is_file_name(word.name) or origin.resolve() == folder.resolve():
            return word
        return word._replace(name=Path(os.path.relpath(origin / word.name, folder)).as_posix())

    return replace(concept, parts={part: tuple(map(rebased, words)) for part, words in concept.parts.items()})


def _with_files(concept: Concept, path: Path) -> tuple[Concept, dict[str, str]]:
    """Name a file beside ``path`` for each sub-concept that is an object, and refer to those files."""
    files = {name: f"{path.stem}.{re.sub(r'[^a-zA-Z0-9_-]', '_', name)}{path.suffix}" for name in concept.nested}
    if len(set(map(key, files.values()))) < len(files):
        files = {name: f"{path.stem}.part{number}{path.suffix}" for number, name in enumerate(files, 1)}
    parts = {
        part: tuple(Word(f"./{files[word.name]}") if word.name in files else word for word in words)
        for part, words in concept.parts.items()
    }
    return replace(concept, parts=parts, nested={}), files


def _serialised(concept: Concept, path: Path, node_link: bool) -> str:
    suffix = path.suffix.lower()
    if suffix == ".json":
        import networkx as nx

        document = nx.node_link_data(concept.to_networkx(), edges="edges") if node_link else concept.to_dict()
        return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
    writers = {".yaml": to_yaml, ".yml": to_yaml, ".graphml": _to_graphml, ".dot": _to_dot}
    if suffix not in writers or node_link:
        raise UsageError(f"{path}: {'node-link needs .json' if node_link else 'use .yaml, .json, .graphml or .dot'}")
    return writers[suffix](concept)


def concept_files(concept: Concept, path: Path, *, node_link: bool = False) -> dict[Path, str]:
    """Return the text of a concept's file, in the format that the suffix names, and of those that go beside it."""
    for edge in concept.relations:
        if edge in concept.undirected:
            raise concept.error(edge, f'"{edge.word}" is on an undirected edge, and is not known to be symmetric')
    concept = _moved(concept, path.parent)
    texts: dict[Path, str] = {}
    if concept.nested and path.suffix.lower() in SUFFIXES:
        nested = concept.nested
        concept, files = _with_files(concept, path)
        for name, inner in nested.items():
            texts |= concept_files(inner, path.with_name(files[name]), node_link=node_link)
    return texts | {path: _serialised(concept, path, node_link)}


def write_concept(concept: Concept, path: Path) -> None:
    """Write those files into a folder that has been claimed."""
    for file, text in concept_files(concept, path).items():
        write_text(file, text)
