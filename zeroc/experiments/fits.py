"""Lines, arcs and circles by geometry: how well some traced cells fit each. Lengths are in cells."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from zeroc.core.cells import Sets
from zeroc.domains.strokes.definitions import NO, within
from zeroc.domains.strokes.field import TracedField
from zeroc.domains.strokes.tracing.skeleton import length_of

KINDS = ("Line", "Arc", "Circle")
#: The cells at each end that may be a hook; those over which a turn is measured; and how far past an end ink is sought.
_HOOK, _CHORD, _BEYOND = 2, 2, (2.5, 4.5)


class Tracing:
    """A field's cells as complex points in pixels, and which follow one another."""

    def __init__(self, field: TracedField) -> None:
        self.cells = field.cells
        self.points = field.cells.position @ np.array([1j, 1])
        self.next: list[list[int]] = [[] for _ in self.points]
        for start, trace in zip(field.cells.starts.tolist(), field.traces, strict=True):
            for segment in trace.segments:
                for one, other in zip(segment, segment[1:], strict=False):
                    self.next[start + one].append(start + other)
                    self.next[start + other].append(start + one)

    def path(self, cells: np.ndarray) -> np.ndarray:
        """Return some cells' points in the order of a walk from their furthest end, which jumps any gap."""
        left = set(cells.tolist())
        ends = [cell for cell in cells.tolist() if len(left.intersection(self.next[cell])) < 2] or [int(cells[0])]
        apart = np.abs(self.points[ends, None] - self.points[ends]) + np.diag(np.full(len(ends), np.inf))
        walk = [ends[apart.min(1).argmax()]]
        left.remove(walk[0])
        while left:
            onward = [cell for cell in self.next[walk[-1]] if cell in left]
            if not onward:
                onward = [min(left, key=lambda cell: abs(self.points[cell] - self.points[walk[-1]]))]
            walk.append(onward[0])
            left.remove(onward[0])
        return self.points[walk]

    def others(self, cells: np.ndarray) -> np.ndarray:
        """Return the points of the rest of the figure that some cells lie on."""
        rest = self.cells.region == self.cells.region[cells[0]]
        rest[cells] = False
        return self.points[rest]


class Fit(NamedTuple):
    """The measures of a path. Angles are in radians."""

    length: float
    #: How far it strays from its chord, over that chord; and the gap between its ends, over its length.
    bow: float
    gap: float
    #: Its sharpest turn; and how evenly it turns, from 0 to 1: the square of its turns' mean, over their mean square.
    turn: float
    evenness: float
    #: The root mean square of its distance from the best ellipse, in radii.
    misfit: float
    #: The least turn by which other ink carries it on, at either end.
    onward: float


def _turns(path: np.ndarray, reach: int) -> np.ndarray:
    """Return the angles between the chords, of ``reach`` cells, that arrive at each point and leave it."""
    chords = path[reach:] - path[:-reach]
    return np.angle(chords[reach:] * chords[:-reach].conj())


def _misfit(path: np.ndarray) -> float:
    x, y = (path - path.mean()).view(float).reshape(-1, 2).T
    terms = np.stack([x * x, x * y, y * y, x, y], 1)
    conic = np.linalg.lstsq(terms, np.ones(len(path)), rcond=None)[0]
    return float(np.std(terms @ conic) / 2)


def _onward(path: np.ndarray, others: np.ndarray) -> float:
    """Return the least turn from a path's last few cells to the ink that lies a little beyond them."""
    ways = others - path[-1]
    beyond = ways[(np.abs(ways) > _BEYOND[0]) & (np.abs(ways) < _BEYOND[1])]
    heading = path[-1] - path[max(0, len(path) - 6)]
    return float(np.abs(np.angle(beyond * heading.conjugate())).min(initial=np.pi))


def _fit(tracing: Tracing, cells: np.ndarray) -> Fit:
    """Measure some cells of one figure. Its shape is that of the path without what may be hooks."""
    pitch = tracing.cells.pitch[cells[0]]
    path, others = tracing.path(cells) / pitch, tracing.others(cells) / pitch
    length = length_of(path) + 1e-6
    hook = min(_HOOK, len(path) // 8)
    body = path[hook : len(path) - hook]
    chord = body[-1] - body[0] + 1e-6
    turns = _turns(body, max(_CHORD, len(body) // 12))
    # A pen may close a ring anywhere near its start, and run on.
    quarter = max(1, len(path) // 4)
    gap = min(np.abs(path[:quarter] - path[-1]).min(), np.abs(path[-quarter:] - path[0]).min())
    return Fit(
        length=length,
        bow=np.abs(((body - body[0]) / chord).imag).max(),
        gap=max(0, gap - 1) / length,
        turn=np.abs(_turns(body, _CHORD)).max(initial=0),
        evenness=turns.sum() ** 2 / (len(turns) * (turns**2).sum() + 1e-9),
        misfit=_misfit(path),
        onward=min(_onward(path, others), _onward(path[::-1], others)),
    )


class Fits(NamedTuple):
    """The fits of a field's guesses."""

    #: (guesses, measures), in the order of ``Fit``.
    measures: np.ndarray
    #: (n, 2) each guess that is a piece of a plainly longer one, with that one.
    pieces: np.ndarray

    @classmethod
    def of(cls, tracing: Tracing, guesses: Sequence[np.ndarray]) -> "Fits":
        """Measure some sets of cells."""
        measures = np.array([_fit(tracing, cells) for cells in guesses]).reshape(-1, len(Fit._fields))
        sets = Sets.of(list(guesses))
        shape = sets.count, len(tracing.points)
        members = scipy.sparse.csr_array((np.ones(len(sets.cell)), (sets.owner, sets.cell)), shape)
        shared = (members @ members.T).tocoo()
        inner, outer = sets.sizes[shared.row], sets.sizes[shared.col]
        is_piece = (shared.data >= 0.9 * inner) & (outer > 1.2 * inner + 2)
        return cls(measures, np.stack([shared.row, shared.col], 1)[is_piece])


class Limits(NamedTuple):
    """The tolerance of each measure of a ``Fit``, for each kind. ``experiments/limits.py`` fits them."""

    line_length: float = 6.0
    line_bow: float = 0.1
    line_turn: float = 1.3
    arc_length: float = 12.0
    arc_bow: float = 0.11
    arc_gap: float = 0.17
    arc_turn: float = 0.91
    arc_evenness: float = 0.34
    arc_onward: float = 0.59
    circle_length: float = 7.7
    circle_gap: float = 0.15
    circle_misfit: float = 0.08
    #: The logit from which a longer stroke makes a piece of it no stroke.
    longer: float = 0.64
    #: The factor on each kind's logit.
    line_slope: float = 0.91
    arc_slope: float = 0.64
    circle_slope: float = 0.83

    def logits(self, fits: Fits) -> np.ndarray:
        """Return (guesses, kinds): how far the worst measure of each is inside its tolerance."""
        length, bow, gap, turn, evenness, misfit, onward = fits.measures.T
        line = [-within(length, self.line_length), within(bow, self.line_bow), within(turn, self.line_turn)]
        arc = [
            -within(length, self.arc_length),
            -within(bow, self.arc_bow),
            -within(gap, self.arc_gap),
            within(turn, self.arc_turn),
            -within(evenness, self.arc_evenness),
        ]
        circle = [-within(length, self.circle_length), within(gap, self.circle_gap), within(misfit, self.circle_misfit)]
        shapes = np.stack([np.min(each, 0) for each in (line, arc, circle)], 1)
        # A stroke does not stop short: no longer one holds it, and no ink carries an arc on.
        piece, whole = fits.pieces.T
        holder = np.full(len(shapes), NO)
        np.maximum.at(holder, piece, shapes.max(1)[whole])
        logits = np.minimum(shapes, self.longer - holder[:, None])
        logits[:, 1] = np.minimum(logits[:, 1], -within(onward, self.arc_onward))
        return logits * (self.line_slope, self.arc_slope, self.circle_slope)
