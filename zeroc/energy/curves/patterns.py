"""The encoder of the coarse energies. It runs once for an image, and sees no mask.

For each two segments it gives an affinity: how far they belong to one stroke. A segment's affinities are its
*pattern*. It then scores each pattern as every word, and each pair of patterns as every relation.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from zeroc.energy.curves.fits import (
    OF_BOXES,
    OF_JOINT,
    OF_ONE,
    OF_SEGMENT,
    OF_STANCE,
    PatternFit,
    Sheets,
    as_boxes,
    as_joints,
    stances,
)
from zeroc.energy.curves.segments import MEASURES
from zeroc.energy.layers import smooth_mlp

#: Each round lets a pattern reach twice as many segments along a stroke.
_ROUNDS = 3


def _both_ways(pairs: Tensor) -> Tensor:
    return torch.cat([pairs, pairs.transpose(1, 2)], 3)


def _with_each(pairs: Tensor, own: Tensor) -> Tensor:
    """Append to each pair what is known of its first pattern."""
    return torch.cat([pairs, own[:, :, None].expand(-1, -1, pairs.shape[2], -1)], 3)


class PatternTable(NamedTuple):
    """What the encoder makes of some images, padded as ``Sheets`` is. Scores are in (0, 1)."""

    cells: Tensor  #: (images, S, N) how far each cell belongs to each pattern
    prior: Tensor  #: (images, S) the log of each segment's share of its pattern, so that a stroke counts once
    primitives: Tensor  #: (images, S, primitives)
    attributes: Tensor  #: (images, S, attributes)
    relations: Tensor  #: (images, S, S, relations)


class PatternEncoder(nn.Module):
    """Keeps a state for each pair of segments, and updates it from the line and the circle that fit each pattern."""

    def __init__(self, primitives: int, attributes: int, typed: int, general: int, width: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Linear(2 * MEASURES, width), nn.SiLU(), nn.Linear(width, width))
        self.affinities = nn.ModuleList(nn.Linear(width, 1) for _ in range(_ROUNDS + 1))
        inputs = width + 2 * (OF_SEGMENT + OF_ONE)
        self.rounds = nn.ModuleList(
            nn.Sequential(nn.Linear(inputs, width), nn.SiLU(), nn.Linear(width, width)) for _ in range(_ROUNDS)
        )
        self.primitive = smooth_mlp(OF_ONE + width, width, primitives)
        self.attribute = smooth_mlp(OF_ONE + OF_STANCE, width, attributes) if attributes else None
        joint = 2 * (OF_JOINT + OF_ONE + 1)
        self.typed = smooth_mlp(joint, 2 * width, typed) if typed else None
        self.general = smooth_mlp(joint + 2 * OF_BOXES, width, general) if general else None

    def _affinity(self, sheets: Sheets, state: Tensor, number: int) -> Tensor:
        logit = self.affinities[number](state)[..., 0]
        same = torch.eye(logit.shape[1], device=logit.device)
        return ((logit + logit.mT - 2).sigmoid() * sheets.together).maximum(same)

    def forward(self, sheets: Sheets) -> PatternTable:
        """Encode some images."""
        state = self.stem(_both_ways(sheets.measures))
        for number, update in enumerate(self.rounds):
            fit = PatternFit.of(sheets, self._affinity(sheets, state, number))
            state = state + update(torch.cat([state, _both_ways(_with_each(fit.of_segment, fit.of_one))], 3))
        affinity = self._affinity(sheets, state, _ROUNDS)
        fit = PatternFit.of(sheets, affinity)

        # A cell between segments belongs to a pattern if any of them does.
        cells = 1 - ((1 - affinity).clamp(min=1e-4).log() @ sheets.members).exp()
        prior = (sheets.length[..., None] / fit.length + 1e-20).log()[..., 0]
        share = affinity * sheets.length[:, None] / fit.length
        pooled = (share[:, :, None] @ state)[:, :, 0]
        primitives = self.primitive(torch.cat([fit.of_one, pooled], 2))

        # The words are learned on the patterns as they are, and do not bend them.
        fixed = PatternFit(*(each.detach() for each in fit))
        joints, boxes, stance = as_joints(sheets, fixed), as_boxes(sheets, fixed), stances(sheets, fixed)
        joints = _both_ways(_with_each(torch.cat([joints, fixed.affinity[..., None]], 3), fixed.of_one))
        heads = ((self.typed, joints), (self.general, torch.cat([joints, _both_ways(boxes)], 3)))
        relations = torch.cat([joints[..., :0], *(head(inputs) for head, inputs in heads if head)], 3)
        attributes = self.attribute(torch.cat([fixed.of_one, stance], 2)) if self.attribute else stance[..., :0]
        return PatternTable(cells, prior, *((3 * each).sigmoid() for each in (primitives, attributes, relations)))
