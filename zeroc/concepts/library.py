"""Finding concept files by name."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING, Union

from zeroc.concepts.concept import Concept
from zeroc.concepts.formats import SUFFIXES, is_file_name, read_concept
from zeroc.core.errors import ConceptError, UsageError, hint
from zeroc.core.files import LIBRARY, as_path
from zeroc.core.names import key

if TYPE_CHECKING:
    import networkx as nx

ConceptLike = Union[Concept, str, Path, "nx.Graph"]
Folders = Sequence[str | Path] | str | Path

#: The shipped files of format 1's release. The name of a later one never takes a word from a user or a model.
FIRST_FILES = frozenset(
    [f"{letter}shape" for letter in ("a", "c", "e", "f", "h", "l", "pi", "t", "z")]
    + ["graph1", "graph2", "graph3", "plus", "rect", "recte1a", "recte2a", "recte3a"]
)
#: The shipped figures with slants or curves. Some also fit right-angled ones, which keep their older names.
STROKE_FILES = frozenset(["triangle", "quadrilateral", "house", "arrow", "envelope", "snowman", "stickfigure"])
LETTER_FILES = frozenset(f"letter{letter}" for letter in ascii_lowercase)


@lru_cache(maxsize=32)
def _named(folder: Path, entries: tuple[str, ...]) -> list[tuple[str, Path]]:
    paths = sorted(folder / name for name in entries if not name.startswith("."))
    return [(key(path.stem), path) for suffix in SUFFIXES for path in paths if path.suffix.lower() == suffix]


class Library:
    """The user's folders of concept files, and then the shipped one."""

    def __init__(self, folders: Folders = ()) -> None:
        listed = (
            folders if isinstance(folders, Iterable) and not isinstance(folders, str) else [folders] if folders else []
        )
        given = [as_path("library", folder) for folder in listed]
        for folder in given:
            if not folder.is_dir():
                raise UsageError(f"--library {folder}: no such folder")
        self.folders = [*given, LIBRARY]

    def files(self, beside: Path | None = None) -> dict[str, Path]:
        """Map each name to its file. The first folder wins, and within one YAML comes before JSON."""
        found: dict[str, Path] = {}
        for folder in [beside, *self.folders] if beside else self.folders:
            for name, path in _named(folder, tuple(os.listdir(folder))) if folder.is_dir() else ():
                found.setdefault(name, path)
        return found

    def own(self, beside: Path | None = None) -> dict[str, Path]:
        """Like ``files``, but only the user's."""
        theirs = self.folders[:-1] or (beside and beside != LIBRARY)
        return {name: path for name, path in self.files(beside).items() if path.parent != LIBRARY} if theirs else {}

    def reusable(self, curves: bool) -> dict[str, Path]:
        """Like ``files``, but without the shipped capitals; and without the figures of strokes, unless ``curves``."""
        left_out = LETTER_FILES if curves else LETTER_FILES | STROKE_FILES
        return {name: path for name, path in self.files().items() if path.parent != LIBRARY or name not in left_out}

    def load(self, concept: ConceptLike) -> Concept:
        """Return a concept given as itself, as a NetworkX graph, as a file or as a name."""
        if isinstance(concept, Concept):
            return concept
        if hasattr(concept, "adj"):
            return Concept.from_networkx(concept)
        if isinstance(concept, Mapping):
            return Concept.from_dict(concept)
        if isinstance(held := getattr(concept, "concept", None), Concept):  # What acquire returned.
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
            with suppress(ConceptError):
                path = (loaded := self.load(waiting.pop())).path
                if path and path.resolve() not in seen:
                    seen.add(path.resolve())
                    yield path
                    files, names = (
                        self.files(path.parent),
                        (
                            each.name
                            for words in loaded.parts.values()
                            for word in words
                            for each in (word, *word.options)
                        ),
                    )
                    waiting += filter(
                        None, (path.parent / name if is_file_name(name) else files.get(key(name)) for name in names)
                    )
