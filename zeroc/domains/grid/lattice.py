"""Fitting a lattice of cells to the edges of a picture."""

from typing import Any, NamedTuple

import numpy as np

from zeroc.domains.grid.edges import Edges
from zeroc.io.image import MAX_SIDE

#: Cells of fewer pixels are found only where they fit exactly.
LEAST_PITCH = 4
#: Smaller cells than this are ever less likely to be meant.
_USUAL_PITCH = 12
#: Edges beyond this many add no evidence, since a grid's own pattern may be regular.
_TELLING_EDGES = 14
#: The price of a side that is off the lattice, beyond that of saying where it is.
_UNEVEN = 0.5


class Axis(NamedTuple):
    """Lines at ``phase + n * pitch``, across ``length`` pixels."""

    pitch: float
    phase: float
    length: int

    def bounds(self) -> np.ndarray:
        """Return the lines that bound every cell which shows, however little of it."""
        first = self.phase % self.pitch - self.pitch
        return first + self.pitch * np.arange(int((self.length - first) // self.pitch) + 2)


class Tiling(NamedTuple):
    """A lattice, and the log of how well it accounts for the edges."""

    rows: Axis
    columns: Axis
    score: float
    #: Whether the picture ends on a line at every side.
    flush: bool


class _AxisFits(NamedTuple):
    """How each of some pitches fits one axis."""

    phase: np.ndarray
    #: (pitches, edges) the number of each edge's line, and its distance from it.
    lines: np.ndarray
    errors: np.ndarray
    #: (pitches, 2) how far the picture runs on past its first line and its last; 0 if it ends on one.
    margins: np.ndarray


def _fits(edges: Edges, pitches: np.ndarray, slack: float) -> _AxisFits:
    centres, pitch = edges.centres, pitches[:, None]
    start = centres[0] if len(centres) else 0.0
    lines = np.round((centres - start) / pitch)
    phase = (centres - lines * pitch).mean(1) if len(centres) else np.zeros(len(pitches))
    margins = np.stack([phase, edges.length - phase], 1) % pitch
    margins[np.minimum(margins, pitch - margins) <= slack] = 0
    return _AxisFits(phase, lines, centres - phase[:, None] - lines * pitch, margins)


def _pitches(axes: tuple[Edges, ...]) -> np.ndarray:
    """List the pitches worth trying: those that divide the picture, and those that divide the span of its edges."""
    counts = np.arange(1, MAX_SIDE + 1)
    longest = max(edges.length for edges in axes)
    span = max((np.ptp(edges.centres) for edges in axes if len(edges.centres)), default=0)
    rough = span / counts[span / counts >= LEAST_PITCH]
    covariance, variance = np.zeros(len(rough)), np.zeros(len(rough))
    for edges in axes:
        if len(edges.centres):
            lines = _fits(edges, rough, 0).lines
            lines -= lines.mean(1, keepdims=True)
            covariance += lines @ edges.centres
            variance += (lines**2).sum(1)
    refined = covariance / variance
    pitches = np.unique(np.concatenate([longest / counts, refined, refined.round()]).round(6))
    return pitches[pitches >= max(LEAST_PITCH, longest / (MAX_SIDE + 1))]


def _smallness(pitch: Any) -> Any:
    return 2 * np.log(np.minimum(pitch / _USUAL_PITCH, 1))


def exact_score(pitch: Any, edges: int) -> Any:
    """Score a lattice on which all the edges lie exactly, and the sides too.

    An edge lies on a line by chance once in ``pitch`` times. One such coincidence pays for the choice of the pitch.
    """
    return (min(edges, _TELLING_EDGES) - 1) * np.log(pitch) + _smallness(pitch)


def _scored(axes: tuple[Edges, ...], error: float, slack: float) -> list[tuple[float, float, list[float], bool]]:
    """Return the score, the pitch and the phases of each lattice of one pitch that fits, and whether it is flush."""
    pitches = _pitches(axes)
    fits = [_fits(edges, pitches, slack) for edges in axes]
    errors = np.hstack([fit.errors for fit in fits])
    margins = np.hstack([fit.margins for fit in fits])
    count = errors.shape[1]
    # Rounding to whole pixels spreads an edge over one pixel; more than that weakens each coincidence.
    spread = np.maximum(1, np.sqrt(12 * (errors**2).sum(1) / max(1, count - len(axes))))
    score = exact_score(pitches, count) - min(count, _TELLING_EDGES) * np.log(spread)
    # Each margin must be stated, unless all are alike; and so must the fraction of a pitch.
    off = np.minimum(margins, pitches[:, None] - margins)
    prices = (off > 0) * (np.log1p(off / slack) + _UNEVEN)
    score -= np.where(np.ptp(margins, axis=1) <= slack, prices.max(1) + _UNEVEN * margins.any(1), prices.sum(1))
    cells = np.hstack([np.abs(fit.lines) for fit in fits]).max(1, initial=1)
    score -= (pitches % 1 > 0) * (1 + np.log(cells) * margins.any(1) - 3 * _smallness(pitches))
    fitting = np.abs(errors).max(1, initial=0) <= np.minimum(error, pitches / 6)
    return [
        (score[n], pitches[n], [fit.phase[n] for fit in fits], not margins[n].any()) for n in np.flatnonzero(fitting)
    ]


def lattices(rows: Edges, columns: Edges, error: float, slack: float) -> list[Tiling]:
    """Return the lattices of squares with a line within ``error`` of each edge. A side has ``slack`` to be on one."""
    return [
        Tiling(Axis(pitch, down, rows.length), Axis(pitch, across, columns.length), score, flush)
        for score, pitch, (down, across), flush in _scored((rows, columns), error, slack)
    ]


def stretched(rows: Edges, columns: Edges, error: float, slack: float) -> list[Tiling]:
    """Return the best lattice of oblongs that is flush with the picture, if there is one."""
    axes, score = [], 0.0
    for edges in (rows, columns):
        flush = [fit for fit in _scored((edges,), error, slack) if fit[3]]
        if not flush or len(edges.centres) < 2:
            return []
        own, pitch, (phase,), _ = max(flush)
        axes.append(Axis(pitch, phase, edges.length))
        score += own * min(1, _TELLING_EDGES / (len(rows.centres) + len(columns.centres)))
    return [Tiling(axes[0], axes[1], score, True)]
