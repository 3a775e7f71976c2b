"""Parse YAML or JSON so that every scalar stays text and every value knows its line."""

import json
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from zeroc.core.errors import ConceptError, first_line
from zeroc.core.files import as_typed


class _Text(str):
    line = 0
    #: That of its first character, from 1; or 0 if it is not written on its line as it is.
    column = 0


class Listed(list[Any]):
    """A list that knows its line in a file."""

    line = 0


class _Keyed(dict[Any, Any]):
    line = 0


def rejoined(one: str, other: str) -> str:
    """Put together what a list in brackets has cut at a comma. It keeps the place of the first piece."""
    line, column = getattr(one, "line", 0), getattr(one, "column", 0)
    spaces = getattr(other, "column", 0) - column - len(one) - 1
    is_placed = column and spaces >= 0 and line == getattr(other, "line", 0)
    text = _Text(f"{one},{' ' * (spaces if is_placed else 1)}{other}")
    text.line, text.column = line, column if is_placed else 0
    return text


def _convert(node: Node, path: Path, done: dict[int, Any]) -> Any:
    """An alias yields the same object again, so nothing is expanded."""
    if id(node) in done:
        return done[id(node)]
    value: Any
    if isinstance(node, MappingNode):
        value = done[id(node)] = _Keyed()
        for name, item in node.value:
            text = _convert(name, path, done)
            if not isinstance(text, str):
                raise ConceptError(f"{path}:{text.line}: a key must be a name")
            if text in value:
                raise ConceptError(f'{path}:{name.start_mark.line + 1}: repeated key "{text}"')
            empty = str(item.tag).endswith(":null") and text.lower() in (
                "relations",
                "where",
                "description",
                "about",
                "parts",
                "graph",
            )
            value[text] = None if empty else _convert(item, path, done)
    elif isinstance(node, SequenceNode):
        value = done[id(node)] = Listed()
        value.extend(_convert(item, path, done) for item in node.value)
    else:
        # JSON spells a character beyond 16 bits as two escapes, which YAML leaves unjoined.
        value = _Text(node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        start, end, quoted = node.start_mark, node.end_mark, getattr(node, "style", "") in ("'", '"')
        if start.line == end.line and end.column - start.column == len(value) + 2 * quoted:
            value.column = start.column + 1 + quoted
    value.line = node.start_mark.line + 1
    return value


@lru_cache(maxsize=256)
def parse(text: str, path: Path) -> Any:
    """Return the document as dicts, lists and strings that each have a ``line``. It is shared, so only read it."""
    text = as_typed(text)
    try:
        if path.suffix.lower() == ".json":
            json.loads(text)
            text = text.replace("\t", " ")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            root = YAML(typ="safe", pure=True).compose(text)
        if root is None:
            raise ConceptError(f"{path}:1: the file is empty")
        return _convert(root, path, {})
    except json.JSONDecodeError as error:
        raise ConceptError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from error
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or first_line(error)
        cause = "indent with spaces, not tabs" if "'\\t'" in problem else problem
        raise ConceptError(f"{path}:{mark.line + 1 if mark else 1}: not valid YAML: {cause}") from error
    except RecursionError as error:
        raise ConceptError(f"{path}: nested too deeply to be a concept") from error
    except (ValueError, AssertionError, OverflowError) as error:
        raise ConceptError(f"{path}: not valid YAML: {first_line(error)}") from error
