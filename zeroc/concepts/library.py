"""Finding concept files by name."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING, Union

from zeroc.concepts.concept import Concept
from zeroc.concepts.formats import SUFFIXES, holds_concept, is_file_name, read_concept
from zeroc.core.errors import ConceptError, UsageError, hint
from zeroc.core.files import LIBRARY, as_path
from zeroc.core.names import key

if TYPE_CHECKING:
    import networkx as nx

ConceptLike = Union[Concept, str, Path, "nx.Graph"]
Folders = Sequence[str | Path] | str | Path

#: The shipped capitals fit too many other figures to be reused as parts.
_CAPITALS = frozenset(f"letter{letter}" for letter in ascii_lowercase)


@lru_cache(maxsize=32)
def _named(folder: Path, entries: tuple[str, ...]) -> list[tuple[str, Path]]:
    paths = sorted(folder / name for name in entries if not name.startswith("."))
    return [(key(path.stem), path) for suffix in SUFFIXES for path in paths if path.suffix.lower() == suffix]


def _files_in(folders: Iterable[Path]) -> dict[str, Path]:
    """Map each name to its file. The first folder wins, and within one YAML comes before JSON."""
    found: dict[str, Path] = {}
    for folder in filter(Path.is_dir, folders):
        for name, path in _named(folder, tuple(os.listdir(folder))):
            found.setdefault(name, path)
    return found


def _listed(folders: Folders) -> Iterable[str | Path]:
    if isinstance(folders, Iterable) and not isinstance(folders, str):
        return folders
    return [folders] if folders else []


class Library:
    """The user's folders of concept files, and then the shipped one."""

    def __init__(self, folders: Folders = ()) -> None:
        given = [as_path("library", folder) for folder in _listed(folders)]
        for folder in given:
            if not folder.is_dir():
                raise UsageError(f"--library {folder}: no such folder")
        self.folders = [*given, LIBRARY]

    def files(self, beside: Path | None = None) -> dict[str, Path]:
        """Map each name to its file, for a concept that lies in the folder ``beside``."""
        shipped = _files_in([LIBRARY])
        if beside == LIBRARY:
            return self.own() | shipped
        found = self.own(beside)
        for name, path in shipped.items():
            if name not in found or not holds_concept(found[name]):
                found[name] = path
        return found

    def own(self, beside: Path | None = None) -> dict[str, Path]:
        """Like ``files``, but only the user's."""
        return _files_in(folder for folder in (beside, *self.folders) if folder and folder != LIBRARY)

    def reusable(self) -> dict[str, Path]:
        """Like ``files``, but without the shipped capitals."""
        return {name: path for name, path in self.files().items() if path.parent != LIBRARY or name not in _CAPITALS}

    def load(self, concept: ConceptLike) -> Concept:
        """Return a concept given as itself, as a NetworkX graph, as a file or as a name."""
        if isinstance(concept, Concept):
            return concept
        if hasattr(concept, "adj"):
            return Concept.from_networkx(concept)
        if isinstance(concept, Mapping):
            return Concept.from_dict(concept)
        held = getattr(concept, "concept", None)
        if isinstance(held, Concept):  # What acquire returned.
            return held
        if not isinstance(concept, str | os.PathLike):
            shown = "None" if concept is None else type(concept).__name__
            raise ConceptError(f"a concept is a name, a path, a Concept, a dict or a NetworkX graph, not {shown}")
        if not isinstance(concept, str) or is_file_name(concept):
            return read_concept(Path(concept))
        files = self.files()
        if key(concept) not in files:
            advice = hint(concept, (path.stem for path in files.values())) or '; "zeroc list concepts" names them'
            raise ConceptError(f'unknown concept "{concept}"{advice}')
        return read_concept(files[key(concept)])

    def sources(self, concept: str | Path) -> Iterator[Path]:
        """Yield the file of a concept, and those of all the concepts that it may use."""
        waiting, seen = [concept], set()
        while waiting:
            try:
                loaded = self.load(waiting.pop())
            except ConceptError:
                continue
            if loaded.path and loaded.path.resolve() not in seen:
                seen.add(loaded.path.resolve())
                yield loaded.path
                waiting += self._named_by(loaded, loaded.path.parent)

    def _named_by(self, concept: Concept, beside: Path) -> Iterator[Path]:
        files = self.files(beside)
        for word in chain(*concept.parts.values()):
            for name, _ in (word, *word.options):
                if is_file_name(name):
                    yield beside / name
                elif key(name) in files:
                    yield files[key(name)]
