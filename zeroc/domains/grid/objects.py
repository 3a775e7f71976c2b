"""A grid's objects, clusters and holes, with the words for them. All of it is computed."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import scipy

from zeroc.core.cells import Cells
from zeroc.core.field import Field
from zeroc.core.formulas import Computed
from zeroc.core.media import Image
from zeroc.core.proposer import Candidate
from zeroc.domains.boxes import words as boxes
from zeroc.domains.boxes.definitions import BoxScorer
from zeroc.domains.grid.measures import FORMULAS
from zeroc.domains.grid.words import COLOURS, COMPUTED
from zeroc.domains.lines.geometry import DEFINITIONS


def _grouped(kind: str, label: np.ndarray, first: int = 0) -> list[Candidate]:
    """Make a candidate of the cells with each label. The cells are numbered from ``first``."""
    order = np.argsort(label, kind="stable")
    ends, cells = np.cumsum(np.unique(label, return_counts=True)[1]).tolist(), order + first
    return [Candidate(kind, cells[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def _with_holes(field: Field) -> Field:
    """Add a cell for each pixel of the background that the border cannot reach. Each hole is a region."""
    labels = scipy.ndimage.label(np.pad(field.owner < 0, 1, constant_values=True))[0][1:-1, 1:-1]
    holes = Field.from_labels(Image("", field.image), labels - 1)
    tinted = replace(holes.cells, tint=holes.cells.tint + field.cells.tint.max(initial=0) + 1)
    owner = np.where(holes.owner < 0, field.owner, holes.owner + len(field.cells))
    return replace(field, cells=Cells.join([field.cells, tinted]), owner=owner) if len(tinted) else field


class Objects(Computed):
    """The networks never saw a block or a hole, so the words for boxes are computed on these parts too."""

    words = tuple(word.scored_by(FORMULAS.get(word.name)) for word in COMPUTED)
    stand_ins = {word.name: BoxScorer(DEFINITIONS[word.name]) for word in boxes.WORDS}
    palette = COLOURS

    def find(self, field: Field, kinds: Collection[str]) -> tuple[Field, list[Candidate]]:
        cells, found = field.cells, []
        if "object" in kinds:
            found += _grouped("object", cells.region)
        if "cluster" in kinds:
            clusters = scipy.ndimage.label(field.owner >= 0, np.ones((3, 3)))[0]
            found += _grouped("cluster", clusters[tuple(cells.lattice.T)])
        if "hole" in kinds:
            field = _with_holes(field)
            found += _grouped("hole", field.cells.region[len(cells) :], len(cells))
        return field, found
