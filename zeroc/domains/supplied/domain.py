"""Scenes whose parts and scores were supplied. Each part is one cell, so their size costs nothing."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from zeroc.core.cells import Sets
from zeroc.core.domain import Domain
from zeroc.core.errors import InputError
from zeroc.core.estimates import IN_PICTURES, Precision
from zeroc.core.field import Field
from zeroc.core.forms import Cuboid, Form
from zeroc.core.functions import is_tensor, logits_of
from zeroc.core.media import Background, Image
from zeroc.core.scene import Scene
from zeroc.core.tables import Arguments


class Supplied(Domain):
    """Reads no image."""

    kind = "supplied"

    @property
    def precision(self) -> Precision:
        return IN_PICTURES

    def describer(self) -> Any:
        from zeroc.domains.boxes.describer import ObjectDescriber

        return ObjectDescriber

    def encode(self, image: Image, background: Background = None) -> Field:
        raise InputError("these parts were supplied, so there is no model to read another image")


@dataclass(frozen=True, eq=False)
class SuppliedField(Field):
    """Keeps each part's box, and its mask within that box unless it fills it."""

    extents: np.ndarray = dataclasses.field(kw_only=True)
    patches: list[np.ndarray | None] = dataclasses.field(kw_only=True)
    #: Whatever its domain knows of the parts, for the proposer and the predicates.
    labels: Any = None

    @cached_property
    def has_masks(self) -> bool:
        return any(patch is not None for patch in self.patches)

    def pixels(self, cells: np.ndarray) -> np.ndarray:
        if not len(cells):
            return np.zeros((0, 2), np.int64)
        extents = self.extents[cells]
        corner = extents[:, :2].min(0)
        canvas = np.zeros(extents[:, 2:].max(0) - corner + 1, bool)
        for cell, (top, left, bottom, right) in zip(cells, extents - np.tile(corner, 2), strict=True):
            patch = self.patches[cell]
            canvas[top : bottom + 1, left : right + 1] |= True if patch is None else patch
        return np.argwhere(canvas) + corner

    def form(self, cells: np.ndarray, kind: str = "") -> Form:
        if len(cells) == 1 and self.patches[cells[0]] is None:
            return Cuboid(self.extents[cells[0]].reshape(2, 2))
        return super().form(cells, kind)

    def boxes(self, sets: Sets) -> np.ndarray:
        low, high = (sets.boxes(self.cells, corners) for corners in np.hsplit(self.extents, 2))
        return np.column_stack([low[:, :2], high[:, 2:]])


@dataclass(frozen=True, eq=False)
class TableScorer:
    """Looks a word up in (n,) or (n, n) probabilities, by the candidates' numbers. It is false of a composite."""

    table: Any

    def __call__(self, scene: Scene, arguments: Arguments) -> Any:
        rows, last = arguments.operands[arguments.rows], len(self.table) - 1
        found, known = self.table[tuple(rows.clip(max=last).T)], (rows <= last).all(1)
        return logits_of(found * (found.new_tensor(known) if is_tensor(found) else known))
