"""The coarse energies of strokes: smooth from noise and from any stub, and lowest at a whole stroke.

They are modern Hopfield energies (Ramsauer and others, 2021) whose patterns come from the image. With o the soft IoU
of a mask with each pattern, the mask attends to the patterns by p = softmax(SHARPNESS * o), and

    E(m, primitive) = DEPTH * (1 - sum_i p_i o_i u_i)
    E(m, attribute) = cost(sum_i p_i a_i)
    E(m, n, relation) = cost(sum_ij p_i(m) r_ij p_j(n))

where u, a and r are the encoder's scores, and cost(s) falls as -log(s) from DEPTH at 0 to 0 at 1.
A graph's terms are these, less DEPTH / 2.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from zeroc.core.cells import Cells, Sets, components
from zeroc.core.errors import InputError
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate
from zeroc.energy.curves.fits import Sheets
from zeroc.energy.curves.patterns import PatternEncoder, PatternTable
from zeroc.energy.curves.rings import CurveCells
from zeroc.energy.curves.segments import Segments
from zeroc.energy.layers import tensor
from zeroc.energy.networks import Energies, Networks

DEPTH, SHARPNESS = 6.0, 8.0
#: A score below about this costs no more.
_LEAST = 0.05
#: The most segments that one mask may range over. The encoder's memory grows as their square.
MAX_SEGMENTS = 600


def cost(score: Tensor) -> Tensor:
    """Map scores in [0, 1] to energies from DEPTH to 0."""
    return DEPTH / math.log(_LEAST) * (_LEAST + (1 - _LEAST) * score).log()


def score(energy: Tensor) -> Tensor:
    """Invert ``cost``."""
    return ((energy * math.log(_LEAST) / DEPTH).exp() - _LEAST) / (1 - _LEAST)


class Layout:
    """Where some masks lie in a table of (images, masks of one image, cells of one image), given the images' sizes."""

    def __init__(self, sizes: Sequence[int], sets: Sets, like: Tensor) -> None:
        bounds = np.cumsum([0, *sizes])
        image = np.searchsorted(bounds, sets.cell[sets.starts], "right") - 1
        counts = np.bincount(image, minlength=len(sizes))
        rank = np.empty(sets.count, np.int64)
        rank[np.argsort(image, kind="stable")] = np.arange(sets.count) - np.repeat(np.cumsum(counts) - counts, counts)
        self.shape = (len(counts), int(counts.max()), int(np.diff(bounds).max()))
        row = image * self.shape[1] + rank
        self.row = tensor(row, like)
        self.entry = tensor(row[sets.owner] * self.shape[2] + sets.cell - bounds[image][sets.owner], like)

    def spread(self, masks: Tensor) -> Tensor:
        """Lay out one value for each entry."""
        return masks.new_zeros(math.prod(self.shape)).index_add(0, self.entry, masks).view(self.shape)

    def of_masks(self, table: Tensor) -> Tensor:
        """Take (images, masks of one image, ...) to (masks, ...)."""
        return table.flatten(0, 1).index_select(0, self.row)


class CoarseReading:
    """What the coarse energies make of some soft masks."""

    def __init__(self, patterns: PatternTable, layout: Layout, masks: Tensor) -> None:
        self.patterns, self.layout = patterns, layout
        laid = layout.spread(masks)
        shared = laid @ patterns.cells.mT
        self.overlap = shared / (laid.sum(2, keepdim=True) + patterns.cells.sum(2)[:, None] - shared + 1e-3)
        self.attention = (SHARPNESS * self.overlap + patterns.prior[:, None]).softmax(2)

    def primitives(self) -> Tensor:
        """Return (masks, primitives) energies."""
        return DEPTH * (1 - self.layout.of_masks((self.attention * self.overlap) @ self.patterns.primitives))

    def attributes(self) -> Tensor:
        """Return (masks, attributes) energies."""
        return cost(self.layout.of_masks(self.attention @ self.patterns.attributes))

    def relations(self, first: Tensor, second: Tensor) -> Tensor:
        """Return the (pairs, relations) energies of the masks that are numbered."""
        table = self.patterns.relations
        onward = self.layout.of_masks(self.attention @ table.flatten(2)).index_select(0, first)
        attention = self.layout.of_masks(self.attention).index_select(0, second)
        return cost((attention[:, None] @ onward.unflatten(1, table.shape[2:]))[:, 0])


@dataclass(frozen=True)
class CoarseEnergy:
    """The coarse energies, bound to an image and to the cells that each mask may turn on."""

    patterns: PatternTable
    layout: Layout
    #: (masks, primitives) 1 at the primitive that a mask stands for, if it does.
    word: Tensor
    #: (2, pairs)
    pairs: Tensor
    with_attributes: bool

    def __call__(self, masks: Tensor) -> Energies:
        """Score one value in [0, 1] for each entry. Like a fine energy, each is below 0 where its word holds."""
        reading, (first, second) = CoarseReading(self.patterns, self.layout, masks), self.pairs
        own = (self.word * (reading.primitives() - DEPTH / 2)).sum(1)
        attributes = own.new_zeros(len(own), self.patterns.attributes.shape[2])
        relations = own.new_zeros(0, self.patterns.relations.shape[3])
        if self.with_attributes:
            attributes = reading.attributes() - DEPTH / 2
        if len(first):
            relations = reading.relations(first, second) - DEPTH / 2
        return Energies(own, attributes, relations)

    def beside(
        self, networks: Networks, field: Field, sets: Sets, single: np.ndarray, pairs: np.ndarray
    ) -> Callable[[Tensor], Energies]:
        """Score the ``single`` masks, and pairs of them. The fine energies of ``networks`` score any other."""
        if single.all():
            return self
        words = np.full(sets.count, -1)
        fine = networks.energies(field.cells, networks.features(field), sets, words, pairs, self.with_attributes)
        alone, both = (tensor(each[:, None], self.word) > 0 for each in (single, single[pairs].all(1)))

        def either(masks: Tensor) -> Energies:
            own, *tables = self(masks)
            return Energies(own, *map(torch.where, (alone, both), tables, fine(masks)[1:]))

        return either


class CoarseNetwork(nn.Module):
    """The weights of the coarse energies. They are all in the encoder."""

    def __init__(self, primitives: int, attributes: int, relations: Sequence[Predicate], width: int) -> None:
        super().__init__()
        typed = sum(bool(word.on) for word in relations)
        self.encoder = PatternEncoder(primitives, attributes, typed, len(relations) - typed, width)
        self.register_buffer("symmetric", torch.tensor([word.symmetric for word in relations]).bool(), persistent=False)

    def encode(self, images: Sequence[Segments]) -> PatternTable:
        """Encode some images, or some groups of figures."""
        if (most := max(map(len, images))) > MAX_SEGMENTS:
            raise InputError(
                f"{most:,} segments of curve are over the limit of {MAX_SEGMENTS} for a composed energy; "
                "crop the image, or use --method assign"
            )
        patterns = self.encoder(Sheets.of(images, next(self.parameters())))
        table = patterns.relations
        return patterns._replace(relations=((table + table.transpose(1, 2)) / 2).where(self.symmetric, table))

    def energies(
        self, field: Field, sets: Sets, words: np.ndarray, pairs: np.ndarray, attributes: bool
    ) -> CoarseEnergy:
        """Bind a field, as ``Networks.energies`` does. Only the figures that the sets lie on are encoded."""
        cells = cast(CurveCells, field.cells)
        groups = _groups(cells, sets, pairs)
        members = [Sets.objects(cells, np.array(group)).cell for group in groups]

        def encoded() -> tuple[list[Segments], PatternTable]:
            images = [cells.segments_of(each) for each in members]
            return images, self.encode(images)

        images, patterns = field.once((self, groups), encoded)
        place = np.zeros(len(cells), np.int64)
        place[np.concatenate(members)] = np.arange(sum(map(len, members)))
        like = patterns.cells
        layout = Layout([len(each) for each in members], Sets(sets.owner, place[sets.cell], sets.count), like)
        word = words[:, None] == np.arange(patterns.primitives.shape[2])
        return CoarseEnergy(patterns, layout, tensor(word, like), tensor(pairs.T, like), attributes)


def _groups(cells: Cells, sets: Sets, pairs: np.ndarray) -> tuple[tuple[int, ...], ...]:
    """Group the objects that some sets lie on. Those of one set, or of a pair of sets, are in one group."""
    regions, count = cells.region[sets.cell], len(cells.sizes)
    home = regions[sets.starts]
    ends = np.concatenate([np.stack([home[sets.owner], regions]), home[pairs.T]], 1)
    label, used = components(count, ends.T), np.unique(regions)
    return tuple(tuple(used[label[used] == each].tolist()) for each in np.unique(label[used]))
