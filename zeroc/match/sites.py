"""Where a graph's chains run. Parts that joints hold together lie on one object, so they need only its cells."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from zeroc.concepts.plan import Plan
from zeroc.core.cells import Cells, components

#: The objects whose cells a mask may turn on.
Window = frozenset[int]
#: A window for each piece of a plan.
Site = tuple[Window, ...]


class Piece(NamedTuple):
    """Parts that are joined to each other and to no other, as a plan of their own."""

    plan: Plan
    #: The number of each of its primitive parts in the whole plan.
    parts: tuple[int, ...]


def _groups(count: int, pairs: np.ndarray) -> list[list[int]]:
    label = components(count, pairs)
    return [np.flatnonzero(label == each).tolist() for each in range(label.max(initial=-1) + 1)]


def pieces_of(plan: Plan, start: int = 0) -> list[Piece]:
    """Split a plan at every relation that is no joint. A sub-concept that is in several pieces is joined to none."""
    inner = [
        pieces_of(slot.kind, own.start) if isinstance(slot.kind, Plan) else []
        for slot, own in zip(plan.slots, plan.ranges(start), strict=True)
    ]
    joints = [(link.first, link.second) for link in plan.links if link.joins]
    joints = [pair for pair in joints if all(len(inner[slot]) <= 1 for slot in pair)]
    found = []
    for slots in _groups(len(plan.slots), np.array(joints, int)):
        if len(inner[slots[0]]) > 1:
            found += inner[slots[0]]
            continue
        parts = tuple(part for slot in slots for part in plan.ranges(start)[slot])
        found.append(Piece(plan.among(slots), parts))
    return found


def windows_of(cells: Cells, gap: float) -> list[Window]:
    """List each object, and then each group of objects that come within ``gap`` cells of one another."""
    objects = len(cells.sizes)
    found = [frozenset([number]) for number in range(objects)]
    if gap and objects > 1:
        near = KDTree(cells.position).query_ball_point(cells.position, gap * cells.pitch, p=np.inf)
        first = np.repeat(cells.region, [len(each) for each in near])
        pairs = np.stack([first, cells.region[np.concatenate(near)]], 1)
        found += [frozenset(group) for group in _groups(objects, pairs) if len(group) > 1]
    return found
