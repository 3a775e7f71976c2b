"""Loading, saving and comparing concepts, as the package offers them."""

from pathlib import Path

from zeroc.concepts.comparison import Difference, difference
from zeroc.concepts.concept import Concept
from zeroc.concepts.formats import concept_files
from zeroc.concepts.library import ConceptLike, Folders, Library
from zeroc.core.files import as_path
from zeroc.io.outputs import write_files


def load_concept(concept: ConceptLike, *, library: Folders = ()) -> Concept:
    """Read a concept from a file, or from the library by its name."""
    return Library(library).load(concept)


def save_concept(concept: ConceptLike, path: str | Path, *, node_link: bool = False, force: bool = False) -> None:
    """Write a concept as .yaml, .json, .graphml or .dot.

    A sub-concept that is an object goes in a file beside it: ``Inner`` of ``Outer.yaml`` in ``Outer.Inner.yaml``.
    Without ``force``, a file is replaced only if it is a concept that zeroc saved there and no one has changed.
    """
    texts = concept_files(load_concept(concept), as_path("path", path), node_link=node_link)
    write_files(texts, "concept", force)


def diff(first: ConceptLike, second: ConceptLike, *, library: Folders = ()) -> Difference:
    """Compare two concepts as graphs.

    >>> diff("Cshape", "Zshape").edits
    ('~ [top, faces, bottom] -> [top, not faces, bottom]',)
    """
    return difference(load_concept(first, library=library), load_concept(second, library=library))
