"""What the energies read of masks in space: measurements, with no threshold.

No turn of a shape changes those for primitives and for joints.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from zeroc.domains.space.cells import DEPTH, HIGH, LOW, MARGIN
from zeroc.domains.space.shapes import Moments, inner, norm, outer, ridged, root, trace
from zeroc.energy.curves.pairs import sharpened
from zeroc.energy.layers import greatest, total
from zeroc.energy.support import Pairing

CELL_INPUTS, SHAPE_INPUTS, ATTRIBUTE_INPUTS, END_INPUTS, JOINT_INPUTS, PLACE_INPUTS = 23, 18, 26, 19, 47, 19
#: A cell that is off counts as this many cells further away.
_FAR = 60


def _size(values: Tensor) -> Tensor:
    return (values**2 + 1e-6).sqrt()


def _proportions(shapes: Moments) -> Tensor:
    """Return (masks, 7): the sides, their ratios, the thickness at the middle, and how wide the cells' centres lie."""
    sides = shapes.sides.log()
    across = root(trace(shapes.spread) - inner(shapes.axis, shapes.spread))
    depth = shapes.mean(shapes.support.features[:, DEPTH, None])
    return torch.cat([sides - 1, -sides.diff(dim=1) - 0.7, 2 * depth - 1, (across + 0.05).log()], 1)


def primitive_inputs(shapes: Moments) -> tuple[Tensor, Tensor]:
    """Describe each cell of some masks, with the other cells around it; and each mask as a whole."""
    each, features, misses = shapes.support.each, shapes.support.features, shapes.misses()
    outward, radial = shapes.offset / norm(shapes.offset), shapes.offset - each(shapes.hub)
    radius = norm(radial)
    here = [shapes.masks, 2 * shapes.tip, features[:, DEPTH, None], norm(shapes.offset) / each(shapes.size) - 1]
    for pool in (shapes.around, shapes.rest):
        second = trace(pool[:, 8:]) + 0.5
        here += [(pool[:, 0:5:4] + 1).log() - 1, inner(pool[:, 5:8], outward) / (second * (pool[:, 4:5] + 0.5)).sqrt()]
        here += [2 * inner(pool[:, 8:], each(way)) / second for way in (shapes.axis, shapes.normal)]
    bend = inner(shapes.around[:, 5:8], radial / radius) / (shapes.around[:, 4:5] + 0.1)
    cells = torch.cat([*here, (4 * bend).tanh(), (1.5 * misses).tanh(), (misses / 3).tanh()], 1)

    fits = (shapes.mean(misses.square().clamp(max=25)) + 2e-3).log() / 2 + 1
    amounts = [shapes.mass, shapes.mass / shapes.size, norm(shapes.hub) / shapes.size + 0.03, shapes.mean(radius) + 0.1]
    margin = 10 * shapes.mean(features[:, MARGIN, None]) - 3
    crisp = [shapes.crisp, (8 * (1 - shapes.crisp)).tanh()]
    return cells, torch.cat([_proportions(shapes), fits, torch.cat(amounts, 1).log() / 1.5 - 1, margin, *crisp], 1)


class Stances(NamedTuple):
    """Where each mask lies in the shape."""

    centre: Tensor
    ends: Tensor
    #: At each end: the way in, and how many other cells lie around it.
    inward: Tensor
    beside: Tensor
    #: The least and the greatest place along the first two axes.
    low: Tensor
    high: Tensor
    spread: Tensor
    axis: Tensor
    normal: Tensor
    #: Its longest side, its size, its number of cells and the chord between its ends.
    lengths: Tensor
    depth: Tensor
    #: Its proportions; how much it has ends; how far it is filled; and how crisp it is.
    traits: Tensor

    @classmethod
    def of(cls, shapes: Moments) -> "Stances":
        """Place pooled masks in the shape."""
        support, features = shapes.support, shapes.support.features
        ends, weights, tips = shapes.ends()
        near = torch.cat([shapes.around[:, 5:8], (shapes.rest[:, 0:5:4] / 2).tanh()], 1)
        inward, beside = (support.sum(weights * near[:, None]) / (support.sum(weights) + 0.01)).split([3, 2], 2)
        across = shapes.support.place[:, 1:2]
        bounds = [-features[:, HIGH, None], across - 0.5, -features[:, LOW, None], across + 0.5]
        signs = features.new_tensor([-1, -1, 1, 1])
        low, high = (signs * (shapes.most(signs * torch.cat(bounds, 1) + _FAR) - _FAR)).split(2, 1)
        chord = norm(ends[:, 0] - ends[:, 1]) + 0.5
        filled = shapes.mean(shapes.around[:, 4:5] / 8) - 1
        return cls(
            shapes.centre,
            shapes.centre[:, None] + ends,
            inward / norm(inward),
            beside,
            low,
            high,
            shapes.spread,
            shapes.axis,
            shapes.normal,
            torch.cat([shapes.sides[:, :1], shapes.size, shapes.mass + 0.5, chord], 1),
            shapes.mean(features[:, DEPTH, None]),
            torch.cat([_proportions(shapes), tips.tanh(), filled, shapes.crisp], 1),
        )

    def take(self, index: Tensor) -> "Stances":
        """Keep the masks that are numbered."""
        return Stances(*(column.index_select(0, index) for column in self))

    def attribute_inputs(self) -> Tensor:
        """Describe single masks as they stand: to up, to the left, and to the floor."""
        upright = torch.cat([self.axis[:, :1], self.normal[:, :1]], 1)
        tilts = sharpened(root(torch.cat([upright, 1 - upright], 1)), 0.05) + 0.6
        opening = self.ends.mean(1) - self.centre
        opening = torch.cat([opening[:, :2] / norm(opening), sharpened(norm(opening), 0.2)], 1)
        foot = -self.high[:, :1]
        ends = [self.beside.amin(1), self.beside.amax(1)]
        rising = 3 * self.axis[:, 1:2]
        floor = [2 * sharpened(_size(foot), 0.3), (foot / 2).tanh()]
        return torch.cat([2 * upright - 1, tilts, rising, 2 * opening, *floor, *ends, self.traits], 1)


def _contact(shapes: Moments, stances: Stances, pairing: Pairing) -> tuple[Tensor, Tensor]:
    """Return where each pair touches, and (2 * pairs, 10) how: how much, and how near the first's ends and rim."""
    support, count = shapes.support, pairing.count
    pair, *entries = support.contacts(pairing)
    weight = shapes.masks.index_select(0, entries[0]) * shapes.masks.index_select(0, entries[1])
    places = [support.place.index_select(0, entry) for entry in entries]
    amount = total(weight, pair, count)
    between = (stances.centre.index_select(0, pairing.first) + stances.centre.index_select(0, pairing.second))[:count]
    joint = (total(weight * (places[0] + places[1]), pair, count) + 1e-2 * between) / (2 * amount + 2e-2)
    strays = (torch.stack(places) - joint.index_select(0, pair)).square().sum(2, True).mean(0)
    wide = total(weight * strays, pair, count)
    shared = total(weight * (entries[0] == entries[1])[:, None], pair, count)
    both = [amount.tanh(), (amount + 1).log() / 2, (shared + 1).log(), root(wide / (amount + 0.1)).log1p()]

    to_end = norm(support.place[:, None] - support.each(stances.ends)).amin(1)
    marks = torch.cat([2 * shapes.tip, (to_end / 3).tanh(), (-to_end).exp()], 1)
    sides = []
    for entry in entries:
        own = weight * marks.index_select(0, entry)
        sides.append(torch.cat([*both, total(own, pair, count) / (amount + 1e-2), greatest(own, pair, count)], 1))
    return joint.repeat(2, 1), torch.cat(sides)


def _seen_from(shapes: Moments, pairing: Pairing, b: Stances, keys: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For (pairs, k, 3) points: the way to the second mask's nearest cell; and how far out of its hull each lies.

    The last is given as a ratio, and in cells.
    """
    entry, pair = pairing.of_second
    offsets = keys - b.centre[:, None]
    ways = torch.linalg.solve_ex(ridged(b.spread, 2.0), offsets.mT)[0].mT
    ways = ways / (norm(10 * ways) / 10)
    own = shapes.offset.index_select(0, entry)[:, :, None]
    off = _FAR * (1 - shapes.masks.index_select(0, entry))
    along, ahead = (torch.cat([offsets, ways], 1).index_select(0, pair) * own.mT).sum(2).tensor_split(2, 1)
    squared = offsets.square().sum(2).index_select(0, pair) - 2 * along + own.square().sum(1)
    nearest, reach = greatest(torch.cat([-root(squared) - off, ahead - off], 1), pair, len(keys)).tensor_split(2, 1)
    out = inner(offsets, ways)[..., 0]
    return -nearest, ((out + 0.05) / (reach.relu() + 0.05)).clamp(0.1, 10).log(), out - reach


def pair_inputs(shapes: Moments, stances: Stances, pairing: Pairing) -> tuple[Tensor, Tensor, Tensor]:
    """Describe each pair from its first mask's side: at each of its two ends, as a whole, and by where they stand."""
    a, b = stances.take(pairing.first), stances.take(pairing.second)
    joint, contact = _contact(shapes, stances, pairing)
    keys = torch.cat([a.ends, a.centre[:, None], joint[:, None]], 1)
    nearest, outness, beyond = _seen_from(shapes, pairing, b, keys)
    square = outer(keys - b.centre[:, None])
    off_line = root(trace(square) - inner(square, b.axis[:, None]))[..., 0]
    off_plane = root(inner(square, b.normal[:, None]))[..., 0]
    gaps = sharpened(torch.stack([nearest, off_line, off_plane, root(trace(square))[..., 0]], 2), 0.4)
    clear = ((nearest - a.depth - b.depth) / 2).tanh()
    of_keys = torch.cat([gaps, torch.stack([clear, outness, (beyond / 3).tanh()], 2)], 2)

    to_ends = norm(a.ends[:, :, None] - b.ends[:, None])[..., 0]
    outward = [(each.ends - each.centre[:, None]) / norm(each.ends - each.centre[:, None]) for each in (a, b)]
    corners = [
        ((-to_ends).softmax(2) * (one @ other.mT)).sum(2, True) for one, other in ((a.inward, b.inward), outward)
    ]
    sizes = [a.lengths[:, :1].log() - 2, b.lengths[:, :1].log() - 2]
    context = torch.cat([*sizes, a.depth, b.depth, a.traits[:, 7:9], b.traits[:, 7:9]], 1)[:, None].expand(-1, 2, -1)
    to_end = to_ends.amin(2, True)
    at_ends = torch.cat([of_keys[:, :2], sharpened(to_end, 0.4), (to_end / 3).tanh(), *corners, context], 2)

    aligned = torch.cat([inner(a.axis, b.axis), inner(a.normal, b.normal), inner(a.axis, b.normal)], 1)
    angles = sharpened(root(torch.cat([aligned, 1 - aligned], 1)), 0.05) + 0.6
    opening = inner(*((each.centre - joint) / norm(each.centre - joint) for each in (a, b)))
    ratios = (a.lengths / b.lengths).log()
    lengths = [(2 * ratios).tanh(), sharpened(_size(ratios[:, :2]), 0.03)]
    whole = [of_keys[:, 2:].flatten(1), contact, angles, 2 * opening, *lengths, a.traits]

    before = torch.cat([b.low - a.high, (b.centre - a.centre)[:, :2]], 1)
    extent = 3.5 * a.lengths[:, 1:2].maximum(b.lengths[:, 1:2])
    places = [(before / 2).tanh(), (before / 8).tanh(), (4 * before[:, 2:] / extent).tanh(), a.depth, b.depth]
    return at_ends, torch.cat(whole, 1), torch.cat([*places, a.traits[:, :7]], 1)
