"""From a figure's branches to evenly spaced cells, cut into segments wherever a stroke might end."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from zeroc.domains.strokes.tracing.signals import peaks_of
from zeroc.domains.strokes.tracing.sizing import Sizing
from zeroc.domains.strokes.tracing.skeleton import Branch, degrees_of

#: Branches are smoothed and searched at this many points to a cell.
_FINE = 4
#: For each scale at which a bend is looked for: its reach in cells, and its least height and prominence in radians.
_BENDS = ((2.4, 0.24, 0.13), (1.3, 0.6, 0.25), (5.0, 0.45, 0.2))
#: The least distance between two cuts, in cells.
_APART = 1.7


class Trace(NamedTuple):
    """A figure's cells as complex points, and its segments: cells in order, of which the first and last are shared."""

    points: np.ndarray
    segments: list[list[int]]
    #: (cells,) the side of each cell.
    pitch: np.ndarray


def _evenly(start: float, stop: float, count: int) -> np.ndarray:
    """Return what ``np.linspace`` does, in a third of its time."""
    places = np.arange(count) * ((stop - start) / max(1, count - 1)) + start
    if count > 1:
        places[-1] = stop
    return places


def resampled(points: np.ndarray, count: int, along: np.ndarray | None = None) -> np.ndarray:
    """Return ``count`` points of a path, with both its ends, evenly spaced by length or by a measure ``along`` it."""
    along = np.append(0, np.abs(np.diff(points)).cumsum()) if along is None else along
    return np.interp(_evenly(0, along[-1], count), along, points)


def _finely(paths: list[np.ndarray], measures: list[np.ndarray]) -> list[np.ndarray]:
    pairs = zip(paths, measures, strict=True)
    return [resampled(points, max(4, round(_FINE * along[-1])), along) for points, along in pairs]


def _extended(points: np.ndarray, reach: int, closed: bool) -> np.ndarray:
    """Continue a path at both ends: round again, or straight on."""
    if closed:
        return points[np.arange(-reach, len(points) + reach) % (len(points) - 1)]
    if reach >= len(points):
        return np.pad(points, reach, "reflect", reflect_type="odd")
    return np.concatenate([2 * points[0] - points[reach:0:-1], points, 2 * points[-1] - points[::-1][1 : reach + 1]])


def _smoothed(points: np.ndarray, sigma: np.ndarray, closed: bool) -> np.ndarray:
    """Smooth a path with a Gaussian of its own at each point."""
    reach = int(3 * sigma.max()) + 1
    offsets = np.arange(2 * reach + 1)
    kernel = np.exp(-0.5 * ((offsets - reach) / sigma[:, None]) ** 2)
    windows = _extended(points, reach, closed)[np.arange(len(points))[:, None] + offsets]
    return (windows * kernel).sum(1) / kernel.sum(1)


def _turning(points: np.ndarray, reach: int, closed: bool) -> np.ndarray:
    """Return the angle between the chords that arrive at each point and leave it."""
    long = _extended(points, reach, closed)
    return np.angle((long[2 * reach :] - points) * (points - long[: -2 * reach]).conj())


def _cuts(points: np.ndarray, closed: bool) -> list[int]:
    """Find the points of a fine path at which it bends most, or changes the side to which it bends."""
    count, cuts = len(points) - 1, list[int]()

    def offer(places: np.ndarray, apart: float) -> None:
        for place in places.tolist():
            gaps = [abs(cut - place) for cut in cuts]
            gaps += [count - gap for gap in gaps if closed]
            inner = closed or _APART * _FINE <= place <= count - _APART * _FINE
            if inner and min([count, *gaps]) >= apart * _FINE:
                cuts.append(place)

    if not closed and count < 2 * _APART * _FINE:
        return cuts
    for reach, height, prominence in _BENDS:
        if count <= 1.5 * reach * _FINE:
            continue
        bend = np.abs(_turning(points, int(reach * _FINE), closed))
        if bend.max() >= height:
            bend = np.tile(bend[:-1], 3) if closed else bend
            peaks = peaks_of(bend, height, prominence)
            peaks = peaks[np.argsort(-bend[peaks], kind="stable")]
            offer(peaks[peaks // count == 1] - count if closed else peaks, max(_APART, 0.7 * reach))
    if count > 8 * _FINE:
        bend = _turning(points, 3 * _FINE, closed)
        marked = np.flatnonzero(np.abs(bend) > 0.2)
        flips = bend[marked[:-1]] * bend[marked[1:]] < 0
        offer((marked[:-1] + marked[1:])[flips] // 2, 2.5)
    return sorted(cuts)


def traced(branches: list[Branch], sizing: Sizing, grain: float) -> Trace:
    """Smooth each branch, cut it, and space cells along the pieces. Wiggles under ``grain`` pixels are noise."""
    degree, raw = degrees_of(branches), [branch.points for branch in branches]
    are_closed = [start == stop and degree[start] == 2 for start, stop, _ in branches]
    measures = sizing.along(raw)
    rough = _finely(raw, measures)
    sigmas = (_FINE * (grain / pitch).clip(0.35, 1.0) for pitch in sizing.at_each(rough))
    smooth = list(map(_smoothed, rough, sigmas, are_closed))
    paths = _finely(smooth, sizing.along(smooth))
    points, numbers, segments = list[complex](), dict[object, int](), []

    def cell(name: object, point: complex) -> int:
        if name not in numbers:
            numbers[name] = len(points)
            points.append(point)
        return numbers[name]

    for number, ((start, stop, _), fine, closed) in enumerate(zip(branches, paths, are_closed, strict=True)):
        if start == stop and measures[number][-1] < 0.3:
            cell(start, raw[number][0])
            continue
        cuts = _cuts(fine, closed)
        if closed and cuts:
            fine = np.append(np.roll(fine[:-1], -cuts[0]), fine[cuts[0]])
            cuts = [cut - cuts[0] for cut in cuts[1:]]
        places = [0, *cuts, len(fine) - 1]
        names = [start, *((number, cut) for cut in cuts), stop]
        nodes = [cell(name, fine[place]) for name, place in zip(names, places, strict=True)]
        for first, last, low, high in zip(nodes, nodes[1:], places, places[1:], strict=False):
            steps = _evenly(low, high, max(1, round((high - low) / _FINE)) + 1)[1:-1]
            inner = np.interp(steps, np.arange(len(fine)), fine).tolist()
            segments.append([first, *range(len(points), len(points) + len(inner)), last])
            points += inner
    return Trace(np.array(points), segments, sizing.at(np.array(points)))


def widths(trace: Trace, radius: np.ndarray) -> np.ndarray:
    """Return the pen's half width at each cell, in cells."""
    return ndimage.map_coordinates(radius, [trace.points.imag, trace.points.real], order=1) / trace.pitch
