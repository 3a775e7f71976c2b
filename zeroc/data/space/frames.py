"""Figures in space: some named polyhedra of wire and pieces of furniture, and any concept."""

from collections.abc import Callable
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zeroc.concepts.formats import is_file_name
from zeroc.concepts.library import Library
from zeroc.core.errors import UndrawableError
from zeroc.core.names import key
from zeroc.data.layout.plane_draft import is_upright
from zeroc.data.layout.rulers import fixes_size
from zeroc.data.layout.solver import drawable, lay_out
from zeroc.data.layout.space_draft import SpaceDraft, needs_depth
from zeroc.data.layout.space_misses import Frame, Member
from zeroc.data.strokes.doodles import FIGURES, Subject

#: The words that a turn about the upright axis spoils.
_SIDED = {"left_of", "further_left", "rising", "falling", "opens_left", "opens_right"}


def _ring(sides: int, level: float) -> np.ndarray:
    """Return the corners of a level polygon whose sides are 1 long."""
    around = np.exp(2j * np.pi * np.arange(sides) / sides) / (2 * np.sin(np.pi / sides))
    return np.column_stack([np.full(sides, level), around.real, around.imag])


def _edges(starts: np.ndarray, stops: np.ndarray) -> Frame:
    return [Member("Line", np.array(ends)) for ends in zip(*np.broadcast_arrays(starts, stops), strict=True)]


def _outline(corners: np.ndarray) -> Frame:
    return _edges(corners, np.roll(corners, 1, 0))


def _prism(sides: int, height: float) -> Frame:
    top, base = _ring(sides, -height), _ring(sides, 0)
    return _outline(top) + _outline(base) + _edges(top, base)


def _cone(sides: int, *heights: float) -> Frame:
    base = _ring(sides, 0)
    return _outline(base) + [_edges(own[None], np.array([-up, 0, 0]))[0] for up, own in product(heights, base)]


#: Each stands on its base. ``r`` varies its proportions, from 0 to 1.
POLYHEDRA: dict[str, Callable[[float], Frame]] = {
    "Cube": lambda r: _prism(4, 0.95 + 0.1 * r),
    "Tetrahedron": lambda r: _cone(3, 0.7 + 0.3 * r),
    "Prism": lambda r: _prism(3, 0.8 + 0.7 * r),
    "Pyramid": lambda r: _cone(4, 0.65 + 0.5 * r),
    "Octahedron": lambda r: _cone(4, 0.65 + 0.2 * r, -0.65 - 0.2 * r),
}


def _table(width: float, depth: float, height: float) -> Frame:
    top = np.array([[0, 0, 0], [0, width, 0], [0, width, depth], [0, 0, depth]], float)
    joints = top.mean(0) + 0.85 * (top - top.mean(0))
    return [Member("Plate", top), *_edges(joints, joints + [height, 0, 0])]


def _panel(one: np.ndarray, other: np.ndarray, drop: float) -> Member:
    """Hang an upright plate from two points."""
    return Member("Plate", np.array([one, other, other + [drop, 0, 0], one + [drop, 0, 0]]))


def _chair(r: float) -> Frame:
    seat, *legs = _table(1, 0.9 + 0.2 * r, 1 - 0.2 * r)
    return [seat, _panel(seat.points[0], seat.points[1], -0.8 - 0.3 * r), *legs]


def _cabinet(r: float) -> Frame:
    top, height = _table(1, 0.5, 0)[0].points, 0.9 + 0.6 * r
    shelves = [Member("Plate", top + [share * height, 0, 0]) for share in (0, 0.5, 1)]
    return shelves + [_panel(top[number - 1], top[number], height) for number in range(3)]


#: The library's files for these say so little that most of their instances would not be taken for furniture.
FURNITURE: dict[str, Callable[[float], Frame]] = {
    "Chair": _chair,
    "Table": lambda r: _table(1.1 + 0.7 * r, 1, 0.8),
    "Cabinet": _cabinet,
}


class Structure(NamedTuple):
    """One instance of a figure in space, whose first axis points down; with its parts' names, if a concept gave it."""

    name: str
    frame: Frame
    names: tuple[str, ...] = ()
    #: The turns that it may be given: "any", those about the "upright" axis, or "none".
    turns: str = "any"
    #: Whether it lies in the plane of the first two axes.
    flat: bool = False

    @classmethod
    def of(cls, label: str, library: tuple[str, ...], rng: np.random.Generator) -> "Structure":
        """Make a named figure, unless a user's file has its name; or else lay a concept out, flat if it may be."""
        is_named = key(label) not in Library(library).own()
        if is_named and label in POLYHEDRA:
            return cls(label, POLYHEDRA[label](rng.random()))
        if is_named and label in FURNITURE:
            return cls(label, FURNITURE[label](rng.random()), turns="upright")
        is_concept = is_file_name(label) or key(label) in Library(library).files()
        if not is_concept or (is_named and label in FIGURES):
            return cls._flat(Subject.of(label, library, rng))
        if not needs_depth(drawable(SpaceDraft, label, library)):
            with suppress(UndrawableError):
                if not (subject := Subject.of(label, library, rng)).sized:
                    return cls._flat(subject)
        plan, frame = lay_out(SpaceDraft, label, library, rng)
        if fixes_size(plan.where_terms):
            raise UndrawableError(Path(label).stem, "it has a size, and a solid is made at any scale; state a ratio")
        has_sides = not _SIDED.isdisjoint(plan.scored)
        is_level = is_upright(plan) or "grounded" in plan.scored
        turns = "none" if has_sides else "upright" if is_level else "any"
        return cls(plan.name, frame, tuple(name for name, _ in plan.leaves), turns)

    @classmethod
    def _flat(cls, subject: Subject) -> "Structure":
        frame = []
        for kind, path in subject.figure:
            own = path[:: len(path) - 1 if kind == "Line" else 2]
            frame.append(Member(kind, np.column_stack([own.imag, own.real, 0 * own.real])))
        return cls(subject.name, frame, subject.names, "none" if subject.upright else "any", flat=True)
