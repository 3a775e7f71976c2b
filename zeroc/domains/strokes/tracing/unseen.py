"""Where a stroke may lie that the ink does not plainly show: along faint ink, and between two ends that face."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy
from PIL import Image, ImageDraw
from scipy import ndimage

from zeroc.domains.strokes.inking.windows import AROUND, dilated, pieces_with
from zeroc.domains.strokes.tracing.traces import Trace

#: The least ink of a faint stroke, and its least length in cells.
_FAINT, _SHORTEST = 0.18, 2.5
#: The widest gap, in cells; and how far an end may point away from the other, in radians.
_GAP, _ASIDE = 20.0, 0.55
#: The cells over which an end's heading is taken.
_HEADING = 6


def faint_ink(ink: np.ndarray, drawn: np.ndarray, spared: np.ndarray, pitch: float) -> np.ndarray:
    """Mark the faint stretches that lead from the ``drawn`` pixels, and touch no ``spared`` one.

    A pen's own soft edge is no stretch. ``pitch`` is the side of a cell, in pixels.
    """
    weak, edge = ink > _FAINT, 2 + int(pitch / 3)
    labels, count = ndimage.label(weak & ~dilated(drawn, edge), AROUND)
    if not count:
        return np.zeros_like(drawn)
    lengths = np.array([0] + [max(each.stop - each.start for each in place) for place in ndimage.find_objects(labels)])
    long = lengths + 2 * edge >= _SHORTEST * pitch
    long[0] = False
    added = dilated(long[labels], edge + 1) & weak & ~drawn
    return added & pieces_with(added | drawn, drawn) & ~pieces_with(added | drawn, spared)


def _free_ends(trace: Trace) -> Iterator[tuple[complex, complex, float]]:
    """Yield each end that no other segment shares, the unit heading with which a stroke would go on, and its pitch."""
    ways = [way for path in trace.segments for way in (path, path[::-1])]
    degree = np.bincount([way[0] for way in ways], minlength=len(trace.points))
    for way in ways:
        heading = trace.points[way[0]] - trace.points[way[:_HEADING][-1]]
        if degree[way[0]] == 1 and heading:
            yield trace.points[way[0]], heading / abs(heading), trace.pitch[way[0]]


def gaps(traces: Sequence[Trace], corners: np.ndarray) -> list[tuple[complex, complex]]:
    """Return the pairs of ends that face each other, nearest first, each end once. ``corners`` place the traces."""
    found = [
        (corner + point, heading, pitch)
        for trace, corner in zip(traces, corners, strict=True)
        for point, heading, pitch in _free_ends(trace)
    ]
    if not found:
        return []
    points, headings, pitches = map(np.array, zip(*found, strict=True))
    tree = scipy.spatial.KDTree(np.stack([points.real, points.imag], 1))
    first, second = tree.query_pairs(_GAP * pitches.max(), output_type="ndarray").T
    chord = points[second] - points[first]
    aside = np.abs(np.angle([chord / headings[first], -chord / headings[second]])).max(0)
    facing = np.flatnonzero((aside < _ASIDE) & (np.abs(chord) < _GAP * np.maximum(pitches[first], pitches[second])))
    taken, pairs = set[int](), []
    for pair in facing[np.argsort(np.abs(chord[facing]), kind="stable")]:
        if taken.isdisjoint(ends := (first[pair], second[pair])):
            taken.update(ends)
            pairs.append((points[ends[0]], points[ends[1]]))
    return pairs


def bridges(pairs: Sequence[tuple[complex, complex]], drawn: np.ndarray) -> np.ndarray:
    """Mark a straight stroke across each gap, as broad as the ink at its ends."""
    if not pairs:
        return np.zeros_like(drawn)
    canvas, radius = Image.new("1", drawn.shape[::-1]), ndimage.distance_transform_edt(drawn)
    for ends in pairs:
        points = [(end.real, end.imag) for end in ends]
        near = ndimage.map_coordinates(radius, np.transpose(points)[::-1], order=0, mode="nearest")
        ImageDraw.Draw(canvas).line(points, 1, max(2, round(2 * near.max() - 1)))
    return np.asarray(canvas) & ~drawn
