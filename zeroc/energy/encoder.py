"""The encoder: features for each cell, computed once for an image."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.core.cells import Cells
from zeroc.energy.layers import Dense, gather, groups, tensor, total
from zeroc.energy.manifest import Architecture


class Encoder(nn.Module):
    """Residual 3 x 3 convolutions over foreground cells, within each object.

    Nothing crosses from one object to another, so features depend on neither the rest of the
    image nor the rest of the batch.
    """

    def __init__(self, planes: int, sizes: Architecture) -> None:
        super().__init__()
        width, self.dilations = sizes.width, sizes.dilations
        self.stem = Dense(9 * planes, width)
        self.convolutions = nn.ModuleList(Dense(9 * width, width) for _ in self.dilations)
        self.mixers = nn.ModuleList(Dense(width, width) for _ in self.dilations)
        self.pools = nn.ModuleList(Dense(3 * width, width) for _ in self.dilations if sizes.pooling)

    def forward(self, cells: Cells) -> Tensor:
        """Return (cells, width) features."""
        like = self.stem.weight
        neighbours = {step: tensor(cells.dilated(step), like) for step in set(self.dilations) - {1}}
        neighbours[1] = tensor(cells.neighbours, like)
        state = self.stem(gather(tensor(cells.planes, like), neighbours[1]).flatten(1))
        pooled_over = []
        for coordinate in (*cells.lattice.T, 0 * cells.region) if self.pools else ():
            number, count = groups(cells.region, coordinate)
            owner = tensor(number, like)
            pooled_over.append((owner, count, total(torch.ones_like(state[:, :1]), owner, count).clamp(min=1)))
        for block, dilation in enumerate(self.dilations):
            seen = F.layer_norm(state, state.shape[1:]).relu()
            update = self.convolutions[block](gather(seen, neighbours[dilation]).flatten(1))
            if self.pools:
                means = [
                    (total(seen, owner, count) / size).index_select(0, owner) for owner, count, size in pooled_over
                ]
                update = update + self.pools[block](torch.cat(means, 1))
            state = state + self.mixers[block](update.relu())
        return F.layer_norm(state, state.shape[1:]).float()
