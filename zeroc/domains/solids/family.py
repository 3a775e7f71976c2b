"""The models of solids: the energies of curves, on the centre lines that a finder sees."""

from zeroc.domains.solids.domain import Solids
from zeroc.domains.solids.finder import SolidFinder
from zeroc.domains.strokes.family import CurveFamily


class SolidFamily(CurveFamily):
    """A taught primitive looks through its base's finder."""

    serves = Solids
    domain: Solids

    def finder(self) -> SolidFinder | None:
        return None if self.domain.branching else SolidFinder(self.domain.worn)
