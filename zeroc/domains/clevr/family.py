"""The models of CLEVR's pictures."""

from typing import Any, ClassVar

from zeroc.domains.clevr.domain import Outlined
from zeroc.domains.clevr.finder import ObjectFinder
from zeroc.domains.labelled.family import LabelledFamily


class OutlinedFamily(LabelledFamily):
    """Its finder also marks the edges between objects."""

    serves, finder_type = Outlined, ObjectFinder
    widened: ClassVar[dict[str, Any]] = {"strict": False}
