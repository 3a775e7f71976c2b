"""Loading, saving and comparing concepts, as the package offers them."""

from collections.abc import Sequence
from pathlib import Path

from zeroc.graphs.compare import Difference, difference
from zeroc.graphs.concept import Concept
from zeroc.graphs.formats import write_concept
from zeroc.graphs.library import ConceptLike, Library


def load_concept(concept: ConceptLike, *, library: Sequence[str | Path] | str | Path = ()) -> Concept:
    """Read a concept from a file, or from the library by its name."""
    return Library(library).load(concept)


def save_concept(concept: Concept, path: str | Path, *, node_link: bool = False) -> None:
    """Write a concept as .yaml, .json, .graphml or .dot, replacing any file there."""
    write_concept(concept, Path(path), node_link=node_link)


def diff(first: ConceptLike, second: ConceptLike, *, library: Sequence[str | Path] | str | Path = ()) -> Difference:
    """Compare two concepts as graphs.

    >>> diff("Cshape", "Zshape").edits
    ('~ [top, faces, bottom] -> [top, not faces, bottom]',)
    """
    return difference(load_concept(first, library=library), load_concept(second, library=library))
