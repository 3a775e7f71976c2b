"""The ``exact`` baseline: the geometric definitions as a model. It has no weights and draws nothing at random."""

from collections.abc import Sequence

import numpy as np

from zeroc.core.field import Field
from zeroc.core.model import Model
from zeroc.core.proposer import Candidate, Proposer
from zeroc.domains.boxes.definitions import BoxScorer
from zeroc.domains.grid.domain import Grid
from zeroc.domains.lines.geometry import DEFINITIONS, find_lines
from zeroc.domains.lines.words import WORDS


class Runs(Proposer):
    """Makes every line of a grid a candidate."""

    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        return [
            [
                Candidate("Line", field.owner[top : bottom + 1, left : right + 1].ravel().astype(np.int64))
                for top, left, bottom, right in find_lines(np.append(field.cells.region, -1)[field.owner], -1)
            ]
            for field in fields
        ]


MODEL = Model(
    "exact",
    Grid(),
    [Runs("Line")],
    [word.scored_by(BoxScorer(DEFINITIONS[word.name])) for word in WORDS if not word.proposes],
    computed=Grid().computed(),
)
