"""What may fill one slot of a plan."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from zeroc.match.fillings import Filling


@dataclass
class Options:
    """Fillings, each with the operand that relations see."""

    fillings: list[Filling]
    operand: np.ndarray
    #: The sum of each one's own terms, and the greatest of those that may fail.
    energy: np.ndarray
    worst: np.ndarray

    def where(self, keep: np.ndarray) -> "Options":
        """Keep those that are marked."""
        return Options(list(compress(self.fillings, keep)), self.operand[keep], self.energy[keep], self.worst[keep])


def joined(kinds: list[Options]) -> Options:
    """Put the options of several kinds together."""
    columns = (np.concatenate([getattr(each, name) for each in kinds]) for name in ("operand", "energy", "worst"))
    return Options([filling for each in kinds for filling in each.fillings], *columns)
