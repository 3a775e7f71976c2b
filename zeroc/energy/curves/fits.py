"""What the coarse energies' encoder measures of its patterns: the line and the circle of each, and how two lie.

Nothing here is learned, and all of it has a slope in the affinities.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from zeroc.energy.curves.pairs import sharpened
from zeroc.energy.curves.segments import NEARNESS, SegmentGeometry, Segments
from zeroc.energy.curves.shapes import norm, over, root, times
from zeroc.energy.layers import tensor

#: The numbers that describe one pattern; a segment beside a pattern; and two patterns, as a joint and as boxes.
OF_ONE, OF_SEGMENT, OF_JOINT, OF_BOXES = 8, 6, 22, 8
#: Those that describe how one stands in the image.
OF_STANCE = 7
#: The distances, in cells, over which nearness fades.
_SCALES = (1.5, 5.0)


class Sheets(NamedTuple):
    """``SegmentGeometry`` for some images, with a first axis for the image, padded with zeros."""

    members: Tensor
    length: Tensor
    pitch: Tensor
    centre: Tensor
    samples: Tensor
    ends: Tensor
    inward: Tensor
    open: Tensor
    clear: Tensor
    abuts: Tensor
    lonely: Tensor
    moments: Tensor
    box: Tensor
    together: Tensor
    measures: Tensor

    @classmethod
    def of(cls, images: Sequence[Segments], like: Tensor) -> "Sheets":
        """Stack the images' geometry, on the device of ``like``."""
        columns = []
        for name in SegmentGeometry._fields:
            arrays = [getattr(each.geometry, name) for each in images]
            shape = np.max([each.shape for each in arrays], 0)
            stacked = np.full((len(arrays), *shape), {"pitch": 1, "clear": 1e3}.get(name, 0), np.float32)
            for row, array in zip(stacked, arrays, strict=True):
                row[tuple(map(slice, array.shape))] = array
            columns.append(tensor(stacked, like).to(like.dtype))
        return cls(*columns)


class PatternFit(NamedTuple):
    """The line and the circle of each pattern, in its own segment's cells, and how each segment lies to them."""

    affinity: Tensor  #: (images, S, S)
    length: Tensor  #: (images, S, 1)
    centre: Tensor
    axis: Tensor
    hub: Tensor
    spread: Tensor
    free: Tensor  #: (images, S, 2) near 1 at an end of a segment that its own pattern does not go on from
    of_one: Tensor
    of_segment: Tensor

    @classmethod
    def of(cls, sheets: Sheets, affinity: Tensor) -> "PatternFit":
        """Fit by least squares. A line and a circle are each a linear form in the terms of ``sheets.moments``."""
        weight = affinity * sheets.length[:, None]
        length = weight.sum(2, keepdim=True) + 1e-3
        share = (weight / length)[:, :, None]
        moments = (share @ sheets.moments)[:, :, 0]
        centre, power, cubes = moments[..., 1:3], moments[..., 3:4], moments[..., 13:15]
        xx, xy, yy = moments[..., 5:6], moments[..., 6:7], moments[..., 10:11]
        away = centre.square().sum(2, keepdim=True)
        variance = (power - away).relu() + 0.05
        second = torch.cat([xx - yy, 2 * xy], 2) - times(centre, centre)
        axis = second / variance.maximum(norm(second))
        skew = (cubes - centre * power) / variance
        hub = (skew - over(axis, skew)) / (1.002 - axis.square().sum(2, keepdim=True))

        normal = root(-axis / norm(axis, 1e-3))
        line = torch.cat([-(normal * centre).sum(2, keepdim=True), normal, 0 * power], 2)
        offset = 2 * (hub * centre).sum(2, keepdim=True) - power
        diameter = 2 * ((hub - centre).square().sum(2, keepdim=True) + variance).sqrt()
        circle = torch.cat([offset, -2 * hub, torch.ones_like(power)], 2) / diameter
        forms = torch.stack([line, circle], 3)
        misses = (sheets.moments @ (forms[:, :, :, None] * forms[:, :, None]).flatten(2, 3)).relu()
        typical = (share @ misses)[:, :, 0]

        free = sheets.open * (1 - (sheets.abuts @ affinity[..., None])[..., 0]).relu()
        ends = affinity @ torch.stack([free.sum(2), (free * sheets.lonely).sum(2)], 2)
        spread = variance.sqrt()
        of_one = [
            (length / 16).log().clamp(min=-3),
            (1.002 - norm(axis, 1e-6)).log() / 3 + 0.7,
            (typical / variance + 1e-4).log() / 4 + 1,
            sharpened(typical[..., :1], 0.02) / 2,
            ends.clamp(max=4) - 1,
            (length / spread / 4).clamp(max=3) - 1,
        ]
        adjoins = sheets.measures[..., NEARNESS] ** 4 * sheets.together
        paths = torch.stack([affinity @ affinity, affinity @ adjoins, affinity @ (affinity * adjoins)], 3)
        of_segment = [2 * affinity[..., None] - 1, 2 * paths.tanh() - 1, sharpened(misses, 0.05).clamp(max=6) / 2]
        described = torch.cat(of_one, 2), torch.cat(of_segment, 3)
        return cls(affinity, length, centre, axis, hub - centre, spread, free, *described)


def _centres(sheets: Sheets, fit: PatternFit) -> Tensor:
    """Return the (images, S, 2) centres of the patterns, in pixels."""
    return sheets.centre + fit.centre * sheets.pitch[:, :, None]


def _at_ends(fit: PatternFit) -> Tensor:
    """Return (images, S, 2 S): how far each end of each segment is an end of each pattern."""
    return (fit.affinity[..., None] * fit.free[:, None]).flatten(2)


def _offsets(sheets: Sheets, fit: PatternFit) -> tuple[Tensor, Tensor]:
    """Return the way from each pattern's centre to each other's, and the spread of the larger, in the first's cells."""
    pitch, centre = sheets.pitch[:, :, None], _centres(sheets, fit)
    spread = fit.spread * pitch
    between = centre[:, None] - centre[:, :, None]
    return between / pitch[..., None], spread[:, :, None].maximum(spread[:, None]) / pitch[..., None]


def _contacts(sheets: Sheets, fit: PatternFit) -> Tensor:
    """At each scale: whether two patterns meet and at what corner, end on or touch each other, or lie at a hub."""
    affinity, pitch, at_ends = fit.affinity, sheets.pitch[:, :, None], _at_ends(fit)
    ends, inward = sheets.ends.flatten(1, 2), sheets.inward.flatten(1, 2)
    unit = pitch.repeat_interleave(2, 1)
    gaps = norm(ends[:, :, None] - ends[:, None])[..., 0] / unit
    # The hub of a nearly straight pattern is drawn in from afar.
    hub = _centres(sheets, fit) + pitch * fit.hub / (1 + (norm(fit.hub) / fit.spread / 4) ** 4) ** 0.25
    to_hub = norm(ends[:, :, None] - hub[:, None])[..., 0] / unit
    from_hub = norm(ends[:, None] - hub[:, :, None])[..., 0].unflatten(2, (-1, 2)).amin(3)
    from_hub = from_hub.minimum(norm(sheets.samples[:, None] - hub[:, :, None, None])[..., 0].amin(3)) / pitch
    columns = []
    for scale in _SCALES:
        near = (-gaps / scale).exp()
        meeting = at_ends @ near @ at_ends.mT
        corner = at_ends @ (near * (inward @ inward.mT)) @ at_ends.mT / (meeting + 0.05)
        on_body = ((-sheets.clear / scale).exp().flatten(1, 2) @ affinity.mT).mul(1.5).tanh()
        touching = (affinity.repeat_interleave(2, 2) @ on_body).tanh()
        hubs = at_ends @ (-to_hub / scale).exp(), ((-from_hub / scale).exp() @ affinity.mT).tanh()
        columns += [2 * meeting.tanh(), 2 * corner, (at_ends @ on_body).clamp(max=3), 2 * touching, *hubs]
    return torch.stack(columns, 3)


def as_joints(sheets: Sheets, fit: PatternFit) -> Tensor:
    """Return (images, S, S, OF_JOINT): what no turn of the image changes of each two patterns."""
    between, size = _offsets(sheets, fit)
    along = root(fit.axis / norm(fit.axis, 1e-3))
    turn = over(along[:, :, None], along[:, None]).abs()
    aside = over(between, along[:, :, None]).abs()
    length = (fit.length * sheets.pitch[:, :, None]).log()
    ratio = length[:, :, None] - length[:, None]
    placed = [sharpened(turn, 0.02), turn, sharpened(aside, 0.5) / 2, (aside / size).clamp(max=5) - 1]
    return torch.cat([_contacts(sheets, fit), *placed, (2 * ratio).tanh(), sharpened(ratio.abs(), 0.02) / 2], 3)


def as_boxes(sheets: Sheets, fit: PatternFit) -> Tensor:
    """Return (images, S, S, OF_BOXES): how the upright boxes of each two patterns lie."""
    pitch, (between, size) = sheets.pitch[:, :, None], _offsets(sheets, fit)
    # A segment's box shrinks out of a pattern's as their affinity falls.
    shrunk = 60 * pitch * (1 - fit.affinity) ** 2 + 1e6 * (fit.affinity < 0.3)
    box = (sheets.box[:, None] - shrunk[..., None]).amax(2)
    margins = (box[:, None] - box[:, :, None]) / pitch[..., None]
    apart = -(box[:, None, :, :2] + box[:, :, None, 2:]) / pitch[..., None]
    return torch.cat([(margins / 3).tanh(), (apart / 3).tanh(), (between / size).tanh()], 3)


def stances(sheets: Sheets, fit: PatternFit) -> Tensor:
    """Return (images, S, OF_STANCE): each pattern's direction, and the way that it opens."""
    at_ends = _at_ends(fit)
    to_ends = at_ends @ sheets.ends.flatten(1, 2) - at_ends.sum(2, keepdim=True) * _centres(sheets, fit)
    opening = to_ends / (fit.spread * sheets.pitch[:, :, None])
    axis = fit.axis / norm(fit.axis, 1e-2)
    aslant = sharpened(norm(axis[..., 1:].expand(-1, -1, 2)), 0.03)
    nearly = [sharpened((1 - way * axis[..., :1]).abs(), 0.01) / 2 for way in (1, -1)]
    return torch.cat([2 * axis, 2 * opening / norm(opening, 1e-2), aslant, *nearly], 2)
