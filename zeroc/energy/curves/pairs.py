"""What the energies of attributes and relations read of masks on curves: measurements, with no threshold."""

from typing import NamedTuple

import torch
from torch import Tensor

from zeroc.energy.curves.shapes import Pooled, norm, over, root
from zeroc.energy.layers import greatest, total
from zeroc.energy.support import Pairing

ATTRIBUTE_INPUTS, LONE_END_INPUTS, END_INPUTS, JOINT_INPUTS, BOX_INPUTS = 9, 15, 17, 29, 25
#: A cell that is off counts as this many cells further away.
_FAR = 60
#: How far off one stroke is seen from another, at most: in lengths of the longer, or else in cells.
_SIGHT = (3.0, 45.0)


class Poses(NamedTuple):
    """Where each mask lies in the image, in pixels. Points are (x, y)."""

    centre: Tensor
    ends: Tensor
    #: At each end: the way in, and the other ink around it.
    inward: Tensor
    beside: Tensor
    hub: Tensor
    low: Tensor
    high: Tensor
    #: The long axis as a unit vector of either sign; and as ``Pooled.axis``.
    along: Tensor
    axis: Tensor
    spread: Tensor
    length: Tensor
    pitch: Tensor
    shrinkage: Tensor
    #: How much it has ends, how far it is from straight, its pen's width, and how crisp it is.
    traits: Tensor

    @classmethod
    def of(cls, shapes: Pooled) -> "Poses":
        """Place pooled masks in the image."""
        support, spread, rest = shapes.support, shapes.spread, shapes.rest
        ends, weights, tips = shapes.ends()
        ended = tips.tanh()
        own = shapes.around[:, 1, 1:3] + shapes.around[:, 2, 1:3]
        ahead = (rest[:, :, 1:3] * own[:, None]).sum(2)
        beside = torch.cat([own, rest[:, :, 0], ahead, norm(rest[:, :, 1:3])[..., 0], norm(rest[:, :, 3:5])[..., 0]], 1)
        inward, beside = (support.sum(weights * beside[:, None]) / (support.sum(weights) + 0.01)).tensor_split([2], 2)
        centre = support.origin + shapes.centre
        reach = spread * shapes.most(torch.cat([-shapes.place, shapes.place], 1).relu())
        bent = (1.002 - norm(shapes.axis, 1e-6)).log() / 3
        return cls(
            centre,
            centre[:, None] + spread[:, None] * ends,
            inward / norm(inward, 1e-2),
            beside,
            centre + spread * shapes.hub / (1 + (norm(shapes.hub) / 4) ** 4) ** 0.25,
            centre - reach[:, :2],
            centre + reach[:, 2:],
            root(shapes.axis / norm(shapes.axis)),
            shapes.axis,
            spread,
            (shapes.mass - ended).clamp(min=0.5) * shapes.pitch,
            shapes.pitch,
            shapes.shrinkage,
            torch.cat([ended, bent, shapes.mean(support.features[:, :1]), shapes.crisp], 1),
        )

    def take(self, index: Tensor) -> "Poses":
        """Keep the masks that are numbered."""
        return Poses(*(column.index_select(0, index) for column in self))

    def end_inputs(self) -> Tensor:
        """Describe each end of single masks."""
        whole = torch.cat([(self.shrinkage * self.length / (12 * self.pitch)).log(), self.traits[:, 1:3]], 1)
        return torch.cat([2 * self.beside, whole[:, None].expand(-1, 2, -1)], 2)

    def attribute_inputs(self) -> Tensor:
        """Describe single masks as they stand in the image."""
        opening = (self.ends.mean(1) - self.centre) / self.spread
        axis = self.axis / norm(self.axis, 1e-2)
        nearly = [sharpened(norm(torch.cat([axis[:, :1] - way, axis[:, 1:]], 1)), 0.03) for way in (1, -1)]
        return torch.cat(
            [2 * axis, *nearly, 2 * opening / norm(opening, 1e-2), self.traits[:, :2], self.traits[:, 3:4]], 1
        )


def sharpened(size: Tensor, floor: float) -> Tensor:
    """Spread small sizes out, so that a tight tolerance is as easy to learn as a loose one."""
    return (size + floor).log() / 1.5


def _size(value: Tensor) -> Tensor:
    return (value**2 + 1e-6).sqrt()


def _distances(shapes: Pooled, pairing: Pairing, a: Poses, unit: Tensor) -> Tensor:
    """Return (pairs, 4) cells to the second mask: from the first's two ends, its hub, and its nearest cell."""
    support, count = shapes.support, len(unit)
    entry, pair = pairing.of_second
    points = (support.point + support.each(support.origin)).index_select(0, entry)
    off = _FAR * (1 - shapes.masks.index_select(0, entry))
    scale = unit.index_select(0, pair)

    def nearest(keys: Tensor) -> tuple[Tensor, Tensor]:
        across, down = (keys[..., axis].contiguous().index_select(0, pair) - points[:, axis, None] for axis in (0, 1))
        apart = (across * across + down * down + 1e-4).sqrt() / scale + off
        return -greatest(-apart, pair, count), apart

    least, apart = nearest(torch.cat([a.ends, a.hub[:, None], a.centre[:, None]], 1))
    weight = (least[:, 3:].index_select(0, pair) - apart[:, 3:]).mul(3).exp()
    facing = total(weight * points, pair, count) / total(weight, pair, count)
    return torch.cat([least[:, :3], nearest(pairing.reversed(facing)[:, None])[0]], 1)


def _overlap(shapes: Pooled, poses: Poses, pairing: Pairing) -> Tensor:
    """Return (pairs, 3): the cells that two masks share; and the deepest's way to the first's ends, and to any."""
    support, count = shapes.support, pairing.count
    pair, one, other = pairing.shared
    points = support.point + support.each(support.origin)
    depth = norm(points[:, None] - support.each(poses.ends)).amin(1) / support.pitch
    depth = depth + 10 * (1 - support.each(poses.traits[:, :1]))
    both = shapes.masks.index_select(0, one) * shapes.masks.index_select(0, other)
    first, second = depth.index_select(0, one), depth.index_select(0, other)
    deepest = greatest(both * torch.cat([first, second, first.minimum(second)], 1), pair, count)
    shared = total(both, pair, count)
    return torch.cat([torch.cat([shared, deepest[:, own, None], deepest[:, 2:]], 1) for own in (0, 1)])


def pair_inputs(shapes: Pooled, poses: Poses, pairing: Pairing) -> tuple[Tensor, Tensor, Tensor]:
    """Describe each pair from its first mask's side: at each of its two ends, as a whole, and by boxes.

    The first two do not change when the image is turned, mirrored or scaled.
    """
    a, b = poses.take(pairing.first), poses.take(pairing.second)
    figure = shapes.support.figure
    together = figure.index_select(0, pairing.first) == figure.index_select(0, pairing.second)
    # Within a figure the pitch changes slowly, so where two strokes join it is about that of the finer.
    unit = torch.where(together, a.pitch.minimum(b.pitch), a.pitch.maximum(b.pitch))
    distances = _distances(shapes, pairing, a, unit)
    overlap = _overlap(shapes, poses, pairing)
    sizes = torch.cat([a.shrinkage * a.length, b.shrinkage * b.length], 1).div(12 * unit).log()
    chords = [norm(each.ends[:, 0] - each.ends[:, 1]) + 0.1 * unit for each in (a, b)]

    to_ends = norm(a.ends[:, :, None] - b.ends[:, None])[..., 0] / unit[:, None]
    corner = ((-to_ends).softmax(2) * (a.inward[:, :, None] * b.inward[:, None]).sum(3)).sum(2, keepdim=True)
    # A stroke's direction tells little far ahead, so from afar the other is seen on the same bearing, but nearer.
    sight = (_SIGHT[0] * chords[0].maximum(chords[1])).maximum(_SIGHT[1] * unit)
    offset = (a.centre - b.centre) * (sight / norm(a.centre - b.centre)).clamp(max=1)
    seen = over(a.ends + (offset - a.centre)[:, None], b.along[:, None])
    outward = [each.ends - each.centre[:, None] for each in (a, b)]
    outward = [each / norm(each) for each in outward]
    spread = ((-to_ends).softmax(2) * (outward[0][:, :, None] * outward[1][:, None]).sum(3)).sum(2, keepdim=True)
    gaps = torch.cat([distances[:, :2, None], to_ends.amin(2, True), norm(a.ends - b.hub[:, None]) / unit[:, None]], 2)
    past = (_size(seen[..., :1]) - chords[1][:, None] / 2) / unit[:, None]
    context = torch.cat([sizes, a.traits[:, :2], b.traits[:, :3]], 1)[:, None].expand(-1, 2, -1)
    sideways = sharpened(_size(seen[..., 1:]) / unit[:, None], 0.4)
    through = (seen[..., 1:] * over(offset, b.along)[:, None, 1:] / (a.spread * unit)[:, None]).tanh()
    at_ends = torch.cat(
        [
            sharpened(gaps, 0.4),
            corner,
            spread,
            sharpened(_size(spread), 0.03),
            (past / 3).tanh(),
            past.div(12).tanh(),
            sideways,
            through,
            context,
        ],
        2,
    )

    turn, middle = over(a.along, b.along), over(offset, b.along)
    reach = _size(turn[:, :1]) * chords[0] / 2, chords[1] / 2
    beside = (reach[0] + reach[1] - _size(middle[:, :1])).minimum(2 * reach[0].minimum(reach[1]))
    hubs, radii = norm(a.hub - b.hub) / unit, (a.spread / unit, b.spread / unit)
    ratios = torch.cat([a.length / b.length, chords[0] / chords[1], a.spread / b.spread], 1).log()
    lengths = torch.cat([ratios.mul(2).tanh(), sharpened(_size(ratios), 0.01) / 2], 1)
    contact = torch.cat(
        [
            sharpened(distances[:, 3:].minimum(distances[:, :2].amin(1, True)), 0.4),
            overlap[:, :1].tanh(),
            3 * overlap[:, :1] * a.pitch / (a.length + a.pitch),
        ],
        1,
    )
    whole = [
        sharpened(_size(turn), 0.01),
        sharpened(_size(middle) / unit, 0.4),
        (beside / chords[0].minimum(chords[1])).clamp(-1, 2) * 2,
        sharpened(distances[:, 2:3], 0.4),
        sharpened(overlap[:, 1:], 0.5),
        ((hubs - radii[0] - radii[1]) / 3).tanh(),
        ((hubs - _size(radii[0] - radii[1])) / 3).tanh(),
        (seen[:, 0, 1:] * seen[:, 1, 1:] / (a.length * unit)).tanh(),
        (chords[0] / a.length).clamp(max=2),
        a.traits,
        sizes[:, :1],
        sharpened(distances[:, :2].amin(1, True), 0.4),
        sharpened(distances[:, :2].amax(1, True), 0.4),
        (overlap[:, :1] / 8).tanh(),
        lengths,
        contact,
    ]
    edges = torch.cat([a.low - b.low, b.high - a.high, b.low - a.high], 1) / unit
    size = norm(a.high - a.low).maximum(norm(b.high - b.low)) + 0.1 * unit
    boxes = [
        (edges / 1.5).tanh(),
        (edges / 6).tanh(),
        (3 * (b.centre - a.centre) / size).tanh(),
        lengths,
        contact,
        sizes[:, :1],
        a.traits[:, :1],
    ]
    return at_ends, torch.cat(whole, 1), torch.cat(boxes, 1)
