"""The models of grids."""

import numpy as np

from zeroc.core.cells import Cells
from zeroc.core.field import Field
from zeroc.domains.grid.domain import Grid
from zeroc.domains.grid.regions import grid_field
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.propose.chains import LangevinProposer, RegroupingProposer
from zeroc.propose.family import Family


def _joined_at_corners(field: Field) -> tuple[Cells, np.ndarray]:
    colours = np.append(field.cells.tint, -1)[field.owner]
    cells = grid_field(colours, -1, corners=True).cells
    return cells, field.owner[tuple(cells.lattice.T)].astype(np.int64)


class GridFamily(Family):
    """A taught primitive may be a diagonal, so its cells are also joined at their corners."""

    serves, taught = Grid, {"corners": True}

    def taught_proposer(self, networks: Networks, manifest: Manifest) -> LangevinProposer:
        return RegroupingProposer(networks, manifest, _joined_at_corners)
