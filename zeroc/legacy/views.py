"""What format 1's domains of pictures share."""

from abc import abstractmethod

import numpy as np

from zeroc.core.cells import Cells
from zeroc.core.domain import Domain
from zeroc.core.examples import Example


class Viewed(Domain):
    """Training takes a new view of an example each time."""

    pictures = True

    def prepare(self, example: Example) -> Example:
        """Do once to a training example what every view of it needs."""
        return example

    @abstractmethod
    def view(self, image: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> tuple[Cells, list[np.ndarray]]:
        """Return the cells of a training image, and for each of its (n, height, width) masks, the cells under it."""
