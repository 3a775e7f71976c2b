"""The ``exact`` baseline: the vocabulary's geometric definitions behind the model interface."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from zeroc.data import geometry
from zeroc.energy.cells import Cells, Sets
from zeroc.inference.model import Framed, Model
from zeroc.inference.scene import Candidate, Scene

_CERTAIN = 20.0


@dataclass(frozen=True)
class _GeometricScorer:
    cells: Cells

    def _boxes(self, sets: Sets) -> np.ndarray:
        columns = np.column_stack([self.cells.lattice, self.cells.tint])[sets.cell]
        low, high = np.minimum.reduceat(columns, sets.starts), np.maximum.reduceat(columns, sets.starts)
        return np.column_stack([low[:, :2], high[:, :2], np.where(low[:, 2] == high[:, 2], low[:, 2], -1)])

    def attributes(self, sets: Sets) -> dict[str, np.ndarray]:
        boxes = self._boxes(sets)
        return {name: np.where(holds(boxes), _CERTAIN, -_CERTAIN) for name, holds in geometry.ATTRIBUTES.items()}

    def relations(self, sets: Sets, pairs: np.ndarray) -> dict[str, np.ndarray]:
        first, second = self._boxes(sets)[pairs.T]
        return {
            name: np.where(geometry.holds(name, first, second), _CERTAIN, -_CERTAIN)
            for name in (*geometry.RELATIONS, "same_color")
        }

    def features(self, cells: np.ndarray) -> np.ndarray:
        return self._boxes(Sets.of([cells]))[0]


class ExactModel(Model):
    """Finds lines and decides predicates by geometry. It has no weights and draws nothing at random."""

    def scenes(self, images: Sequence[Framed], seed: int = 0, wanted: Collection[str] | None = None) -> list[Scene]:
        """Make every line of each grid a candidate."""
        scenes = []
        for image in images:
            frame = image.frame
            lines = geometry.find_lines(np.append(frame.cells.region, -1)[frame.owner], -1)
            cells = [
                frame.owner[top : bottom + 1, left : right + 1].ravel().astype(np.int64)
                for top, left, bottom, right in lines
            ]
            scenes.append(
                Scene(frame, [Candidate("Line", line, _CERTAIN) for line in cells], _GeometricScorer(frame.cells))
            )
        return scenes
