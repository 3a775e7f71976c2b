"""Test drawings of solids: every edge, as it is seen from where no two corners or edges fall together."""

from dataclasses import replace
from itertools import combinations
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.spatial.transform import Rotation

from zeroc.core.errors import UndrawableError
from zeroc.core.examples import Example
from zeroc.core.settings import Span
from zeroc.data.layout.space_draft import across
from zeroc.data.layout.space_misses import Frame, Member, Posed
from zeroc.data.space.frames import POLYHEDRA, Structure
from zeroc.data.strokes.doodles import Handwritten
from zeroc.data.strokes.shapes import POINTS
from zeroc.domains.strokes.definitions import Figure, Stroke
from zeroc.domains.strokes.tracing.traces import resampled

#: A view is the clearest of this many.
_VIEWS = 12


def _clearances(frame: Frame, turns: np.ndarray) -> np.ndarray:
    """Return for each view the least room between an end and a bar that it is not on, or between two that part."""
    seen = [Posed(kind, (points @ turns.swapaxes(1, 2)) * [1, 1, 0]) for kind, points in frame]
    room = np.min([each.length for each in seen], 0) / 2
    for one, other in combinations(range(len(frame)), 2):
        for a, b in ((one, other), (other, one)):
            is_off = Posed(frame[b].kind, frame[b].points[None]).gap(frame[a].points[None, [0, -1]])[0] > 0.05
            room = np.minimum(room, seen[b].gap(seen[a].points[:, [0, -1]])[:, is_off].min(1, initial=9))
    return room


class Views(Handwritten):
    """A named figure or any concept of bars, drawn by hand in parallel projection. A flat one is seen face on."""

    generator: Literal["views"] = "views"
    concepts: tuple[str, ...] = Field(default=tuple(POLYHEDRA)[:4], min_length=1)
    library: tuple[str, ...] = ()
    side: Span = (140, 260)
    untidy: Span = (0.0, 0.4)
    #: The degrees from which it is looked down on.
    elevation: Span = (12, 40)

    def labels(self, episode: int) -> tuple[str, ...]:
        return self.concepts

    def figure(self, label: str, rng: np.random.Generator) -> Figure:
        return self._seen(Structure.of(label, self.library, rng), rng)

    def show(self, label: str, rng: np.random.Generator) -> Example:
        own = Structure.of(label, self.library, rng)
        return replace(self.written(own.name, self._seen(own, rng), rng), names=own.names)

    def _seen(self, own: Structure, rng: np.random.Generator) -> Figure:
        if any(each.kind == "Plate" for each in own.frame):
            raise UndrawableError(own.name, "a drawing has no plates")
        frame = [Member(kind, points / across(own.frame)) for kind, points in own.frame]
        angles = rng.uniform((0, self.elevation[0]), (360, self.elevation[1]), (_VIEWS, 2))
        turns = Rotation.from_euler("xy", angles, degrees=True).as_matrix()
        turn = np.eye(3) if own.flat else turns[_clearances(frame, turns).argmax()]
        return [Stroke(kind, resampled(points @ turn.T @ [1j, 1, 0], POINTS)) for kind, points in frame]
