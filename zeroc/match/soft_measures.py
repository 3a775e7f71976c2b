"""The measures of soft masks, with which a ``where`` line is a term that has a slope.

Each is continuous in the masks. On whole masks it comes close to what a ``Gauge`` takes of the finished parts.
"""

import math
from functools import reduce

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.concepts.expressions import Measurement
from zeroc.concepts.plan import WhereTerm
from zeroc.core.errors import UsageError
from zeroc.core.estimates import Estimate, Precision
from zeroc.core.field import Field
from zeroc.core.forms import Filament
from zeroc.energy.layers import tensor

#: Keeps a quotient and a root finite on an empty mask.
_SMALL = 1e-3
#: The strongest cells of a mask, among which the nearest to another is sought.
_STRONGEST = 256
#: A covariance is squared this often, which leaves its principal axis.
_SQUARINGS = 4
#: Where a comparison is exact, these tolerances soften it. A tie then has this logit, as it would otherwise have 0.
_CELLS, _DEGREES = 0.5, 10.0
_AT_A_TIE = {"<": -3, ">": -3, "<=": 3, ">=": 3}


def _norm(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1) + _SMALL**2).sqrt()


class SoftGauge:
    """Measures (chains, parts, cells) masks in [0, 1]. Each measure is given the masks of one subject's parts."""

    def __init__(self, field: Field, like: Tensor) -> None:
        self.points = tensor(field.cells.points.astype(np.float32), like)
        self.pitch = tensor(field.cells.pitch.astype(np.float32), like)
        self.usual = float(np.median(field.cells.pitch))
        self.diameter = float(np.linalg.norm(np.ptp(field.cells.points, axis=0))) + self.usual
        #: Whether parts are strokes, and not regions.
        self.thin = isinstance(field.form(np.zeros(1, int)), Filament)
        position = field.cells.position.T
        self._orders = [tensor(np.argsort(along, kind="stable"), like) for along in position]
        self._steps = [tensor(np.diff(np.sort(along)).astype(np.float32), like) for along in position]

    def _side(self, mask: Tensor, axis: int) -> Tensor:
        """Sum the steps along an axis that have some of the mask before them, and some after."""
        ordered = mask.index_select(1, self._orders[axis])
        before, after = ordered.cummax(1).values, ordered.flip(1).cummax(1).values.flip(1)
        return (before[:, :-1] * after[:, 1:] * self._steps[axis]).sum(1) + (mask * self.pitch).amax(1)

    def height(self, masks: Tensor) -> Tensor:
        """The upright side of the box."""
        return self._side(masks.amax(1), 0)

    def width(self, masks: Tensor) -> Tensor:
        """The longest other side of the box."""
        return reduce(torch.maximum, (self._side(masks.amax(1), axis) for axis in range(1, len(self._orders))))

    def length(self, masks: Tensor) -> Tensor:
        """The cells of strokes, less half a cell at each end; and the longest side of each region."""
        if self.thin:
            along = masks * self.pitch
            return (along.sum(2) - along.amax(2)).sum(1)
        each = masks.flatten(0, 1)[:, None]
        return torch.maximum(self.height(each), self.width(each)).view(masks.shape[:2]).sum(1)

    def _moments(self, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (chains, d) centres and the (chains, d, d) covariances. Faint cells count for little."""
        weight = masks.amax(1) ** 3
        weight = weight / (weight.sum(1, keepdim=True) + _SMALL**2)
        centre = weight @ self.points
        offset = self.points - centre[:, None]
        return centre, (weight[..., None] * offset).mT @ offset

    def area(self, masks: Tensor) -> Tensor:
        """The cells of a region. Strokes are taken to enclose the ellipse that has their moments."""
        ink = masks.amax(1) @ self.pitch.square()
        if not self.thin:
            return ink
        spread = self._moments(masks)[1]
        minors = (spread.diagonal(0, 1, 2).sum(1).square() - spread.square().sum((1, 2))) / 2
        return torch.maximum(ink, 2 * math.pi * (minors.relu() + _SMALL).sqrt())

    def distance(self, first: Tensor, second: Tensor) -> Tensor:
        """The least distance between two cells, plus the image's diameter times what each lacks of being on."""
        ends = [each.amax(1).topk(min(_STRONGEST, each.shape[2])) for each in (first, second)]
        one, other = (self.points[cells] for _, cells in ends)
        apart = torch.cdist(one, other, compute_mode="donot_use_mm_for_euclid_dist")
        lacking = 2 - ends[0].values[:, :, None] - ends[1].values[:, None]
        return (apart + self.diameter * lacking).amin((1, 2))

    def _rod(self, masks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Take a mask for a straight rod. Return its centre, the projector on its axis, and half its length."""
        centre, spread = self._moments(masks)
        projector = spread + _SMALL * torch.eye(spread.shape[1], device=spread.device)
        for _ in range(_SQUARINGS):
            projector = projector / projector.diagonal(0, 1, 2).sum(1)[:, None, None]
            projector = projector @ projector
        projector = projector / projector.diagonal(0, 1, 2).sum(1)[:, None, None]
        return centre, projector, (3 * (projector * spread).sum((1, 2)).relu() + _SMALL).sqrt()

    def angle(self, first: Tensor, second: Tensor) -> Tensor:
        """The angle between two rods, which opens to its supplement as they come to make an obtuse corner."""
        rods = self._rod(first), self._rod(second)
        (start, one, half), (stop, other, other_half) = rods
        aligned = (one * other).sum((1, 2)).clamp(0, 1)
        acute = torch.atan2((1 - aligned + _SMALL**2).sqrt(), (aligned + _SMALL**2).sqrt()) * (180 / math.pi)
        ways = [(projector @ (stop - start)[..., None])[..., 0] for _, projector, _ in rods]
        way, other_way = (each / (_norm(each) + _SMALL * self.usual)[:, None] for each in ways)
        gap = _norm(stop - start - half[:, None] * way - other_half[:, None] * other_way)
        reach = (Filament.SHARE * 2 * torch.minimum(half, other_half)).clamp(max=Filament.REACH[1] * self.usual)
        onward = (20 * (way * other_way).sum(1)).sigmoid()
        return acute + (180 - 2 * acute) * onward * (2 * (reach - gap) / self.usual).sigmoid() * self.thin


class SoftLine:
    """log(1 + softplus(-logit)), where the logit is a ``where`` line's on soft masks. The outer log bounds its pull."""

    def __init__(self, term: WhereTerm, gauge: SoftGauge, precision: Precision) -> None:
        for wanted in term.line.measurements:
            if wanted.measure != "count" and not hasattr(gauge, wanted.measure):
                raise UsageError(f"{wanted} has no slope, so no chain can follow it; use --method assign")
        self.line, self.gauge, self.precision = term.line, gauge, precision
        self.counts = {name: len(own) for name, own in term.named.items()}
        self.parts = {name: [part for each in own for part in each] for name, own in term.named.items()}

    def _take(self, state: Tensor, wanted: Measurement) -> Estimate:
        measure, names = wanted.measure, wanted.parts
        if measure == "count" or not all(self.parts[name] for name in names):
            return Estimate(state.new_full(state.shape[:1], self.counts[names[0]] if measure == "count" else 0))
        masks = (torch.stack([state[:, part] for part in self.parts[name]], 1) for name in names)
        value = getattr(self.gauge, measure)(*masks) + _SMALL
        if self.precision.share:
            return self.precision.of(measure, value, self.gauge.usual)
        return Estimate(value, _DEGREES if measure == "angle" else _CELLS)

    def __call__(self, state: Tensor) -> Tensor:
        """Map (chains, parts, cells) masks to (chains,) energies."""
        sides = self.line.estimates(lambda wanted: self._take(state, wanted))
        logits = self.line.logits(sides)
        if not self.precision.share:
            logits = [logit + _AT_A_TIE.get(sign, 0) for logit, sign in zip(logits, self.line.operators, strict=True)]
        logit = reduce(torch.minimum, (state.new_zeros(len(state)) + each for each in logits))
        return F.softplus(-logit.nan_to_num(-60, 60, -60)).log1p()
