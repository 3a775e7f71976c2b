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
#: The price of sides that are off the lattice, beyond that of saying where they are.
_UNEVEN = 1.0
#: The most pixels that a careless crop takes from a side.
_CUT = 5
#: Every whole pitch up to this is tried.
_WHOLE = 64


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
    #: Whether the picture ends on a line at every side; and whether it does that or stops a few pixels short.
    flush: bool
    borderless: bool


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
    """List the pitches worth trying: whole ones, and those that divide the picture or the span of its edges."""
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
    whole = np.arange(min(_WHOLE, longest) + 1)
    pitches = np.unique(np.concatenate([whole, longest / counts, refined, refined.round()]).round(6))
    return pitches[pitches >= max(LEAST_PITCH, longest / (MAX_SIDE + 1))]


def _smallness(pitch: Any) -> Any:
    return 2 * np.log(np.minimum(pitch / _USUAL_PITCH, 1))


def exact_score(pitch: Any, edges: int) -> Any:
    """Score a lattice on which all the edges lie exactly, and the sides too.

    An edge lies on a line by chance once in ``pitch`` times. One such coincidence pays for the choice of the pitch.
    """
    return (min(edges, _TELLING_EDGES) - 1) * np.log(pitch) + _smallness(pitch)


def _price_of_sides(margins: np.ndarray, pitches: np.ndarray, slack: float) -> tuple[np.ndarray, np.ndarray]:
    """Price the cheapest account of each lattice's (pitches, sides) margins, and say if it needs no border.

    The price is the log of the number of ways in which the sides could lie: cut short, in a border, or in an even one.
    """
    missing = np.where(margins > 0, pitches[:, None] - margins, 0)
    is_cut = missing.max(1) <= np.minimum(_CUT, pitches / 3) + slack
    places = np.log(np.maximum(2, pitches / (2 * slack)))
    open_sides = 2 * margins.reshape(len(margins), -1, 2).any(2).sum(1)
    bordered = np.where(np.ptp(margins, axis=1) <= slack, 1, open_sides) * places
    cut = np.where(is_cut, open_sides * np.log1p(_CUT / (3 * slack)), np.inf)
    return margins.any(1) * (np.minimum(bordered, cut) + _UNEVEN), is_cut


def _scored(axes: tuple[Edges, ...], error: float, slack: float) -> list[Tiling]:
    """Return each lattice of one pitch that fits. If there is one axis, it serves as both."""
    pitches = _pitches(axes)
    fits = [_fits(edges, pitches, slack) for edges in axes]
    errors = np.hstack([fit.errors for fit in fits])
    margins = np.hstack([fit.margins for fit in fits])
    count = errors.shape[1]
    # Rounding to whole pixels spreads an edge over one pixel; more than that weakens each coincidence.
    spread = np.maximum(1, np.sqrt(12 * (errors**2).sum(1) / max(1, count - len(axes))))
    score = exact_score(pitches, count) - min(count, _TELLING_EDGES) * np.log(spread)
    price, borderless = _price_of_sides(margins, pitches, slack)
    score -= price
    # The fraction of a pitch must be stated too.
    cells = np.hstack([np.abs(fit.lines) for fit in fits]).max(1, initial=1)
    score -= (pitches % 1 > 0) * (1 + np.log(cells) * margins.any(1) - 3 * _smallness(pitches))
    fitting = np.abs(errors).max(1, initial=0) <= np.minimum(error, pitches / 6)
    # In a border, smaller cells than the edges need explain nothing more.
    steps = np.gcd.reduce(np.hstack([fit.lines for fit in fits]).astype(int), axis=1)
    fitting &= borderless | (steps <= 1)
    found = []
    for n in np.flatnonzero(fitting):
        lines = [Axis(pitches[n], fit.phase[n], edges.length) for fit, edges in zip(fits, axes, strict=True)]
        found.append(Tiling(lines[0], lines[-1], score[n], not margins[n].any(), bool(borderless[n])))
    return found


def lattices(rows: Edges, columns: Edges, error: float, slack: float) -> list[Tiling]:
    """Return the lattices of squares with a line within ``error`` of each edge. A side has ``slack`` to be on one."""
    return _scored((rows, columns), error, slack)


def stretched(rows: Edges, columns: Edges, error: float, slack: float) -> list[Tiling]:
    """Return the best lattice of oblongs that is flush with the picture, if there is one."""
    axes, score = [], 0.0
    for edges in (rows, columns):
        flush = [fit for fit in _scored((edges,), error, slack) if fit.flush]
        if not flush or len(edges.centres) < 2:
            return []
        best = max(flush, key=lambda fit: fit.score)
        axes.append(best.rows)
        score += best.score * min(1, _TELLING_EDGES / (len(rows.centres) + len(columns.centres)))
    return [Tiling(axes[0], axes[1], score, flush=True, borderless=True)]
