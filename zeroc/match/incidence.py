"""Which cells and objects each operand of a scene has, as matrices. The last row of each is that of ``MISSING``."""

from typing import Any

import numpy as np
import scipy

from zeroc.core.cells import Sets
from zeroc.core.scene import Scene

#: A matrix with more entries than this is kept sparse.
_DENSE_ENTRIES = 500_000


def dense(matrix: Any) -> np.ndarray:
    """Return some rows of one of these matrices as an array."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _marked(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Any:
    if shape[0] * shape[1] > _DENSE_ENTRIES:
        return scipy.sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape).astype(np.float32)
    matrix = np.zeros(shape, np.float32)
    matrix[rows, columns] = 1
    return matrix


def on_cells(scene: Scene, sets: Sets) -> Any:
    """Return (operands + 1, cells): 1 where an operand has a cell. It is a measure for ``Scene.measured``."""
    return _marked(sets.owner, sets.cell, (sets.count + 1, len(scene.field.cells)))


def on_objects(scene: Scene, sets: Sets) -> Any:
    """Return (operands + 1, objects): 1 where an operand lies on an object. It is such a measure too."""
    cells = scene.field.cells
    return _marked(sets.owner, cells.region[sets.cell], (sets.count + 1, len(cells.sizes)))


def first_object(scene: Scene, sets: Sets) -> np.ndarray:
    """Return (operands + 1,): the object of each operand's first cell. It is such a measure too."""
    return np.append(scene.field.cells.region[sets.cell[sets.starts]], -1)
