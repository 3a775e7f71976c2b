"""The proposer's guesses: paths along a figure's segments. None is given a kind here; the energies judge them."""

import heapq
import math
from cmath import phase
from collections.abc import Set
from itertools import chain, combinations, islice, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
import scipy

from zeroc.core.cells import Sets, components
from zeroc.core.proposer import Guess
from zeroc.domains.strokes.pages.marks import plane
from zeroc.domains.strokes.tracing.traces import Trace

#: A path may bend against its main turn by this much, turn this far in all, and swerve this much at a junction.
_AGAINST, _ROUND, _SWERVE = 1.05, 8.5, 1.15
#: The widest gap that a path jumps, in cells.
_JUMP = 4.5
#: A piece is straight if its ends are this share of its length apart; and the least bends of a fork and of a corner.
_STRAIGHT, _FORK, _CORNER = 0.93, 0.42, 1.05
#: The fewest steps of a side of a polygon, and the most that its sides bend, as a share of its corners.
_SIDE, _FLAT = 5, 0.35
#: How near a fitted circle its cells lie.
_ON_CIRCLE = 0.5
#: A stroke that is this many times as broad as its figure's pen may be two.
_DOUBLED = 1.6
#: The most paths of one figure, for each of its segments.
_EACH, _LEAST = 9, 300


#: A turn in all, the least and greatest that it has been on the way, and its furthest rise and fall. In radians.
_Bends = tuple[float, float, float, float, float]
_UNBENT: _Bends = (0.0, 0.0, 0.0, 0.0, 0.0)


def _change(before: float, after: float) -> float:
    return (after - before + math.pi) % math.tau - math.pi


def _followed(first: _Bends, change: float, second: _Bends) -> _Bends:
    """Return the bends of one stretch, a change of heading, and another stretch. Comparing is quicker than ``max``."""
    turn, low, high, rise, fall = first
    more, least, most, own_rise, own_fall = second
    turn += change
    least, most = turn + least, turn + most
    own_rise = own_rise if own_rise > most - low else most - low
    own_fall = own_fall if own_fall > high - least else high - least
    return (
        turn + more,
        low if low < least else least,
        high if high > most else most,
        rise if rise > own_rise else own_rise,
        fall if fall > own_fall else own_fall,
    )


class _Leg(NamedTuple):
    """A segment, or a jump over a gap, walked one way."""

    number: int
    cells: list[int]
    #: Its first and last headings, each over about three cells. A short segment has none: its direction is noise.
    entering: float | None
    leaving: float | None
    bends: _Bends

    @classmethod
    def of(cls, number: int, cells: list[int], points: list[complex]) -> "_Leg":
        count = round((len(cells) - 1) / 3.2)
        if not count:
            return cls(number, cells, None, None, _UNBENT)
        marks = [points[cells[round(n * (len(cells) - 1) / count)]] for n in range(count + 1)]
        headings, bends = [phase(b - a) for a, b in pairwise(marks)], _UNBENT
        for before, after in pairwise(headings):
            bends = _followed(bends, _change(before, after), _UNBENT)
        return cls(number, cells, headings[0], headings[-1], bends)


def _jumps(trace: Trace, leaving: dict[int, list[_Leg]]) -> list[tuple[int, int]]:
    """Pair each free end with the nodes that are very near it, or near and ahead of it."""
    points, nodes, jumps = trace.points, list(leaving), set()
    ends = [end for end, legs in leaving.items() if len(legs) == 1]
    if not ends or len(nodes) < 3:
        return []
    tree = scipy.spatial.KDTree(plane(points[nodes]))
    around = tree.query_ball_point(plane(points[ends]), _JUMP * trace.pitch[ends])
    for end, near in zip(ends, around, strict=True):
        cells = leaving[end][0].cells
        outward = points[end] - points[cells[:4][-1]]
        for node in (nodes[each] for each in near if nodes[each] not in (end, cells[-1])):
            gap = points[node] - points[end]
            if abs(gap) < 2.2 * trace.pitch[end] or abs(phase(gap / (outward or 1))) < 0.8:
                jumps.add((min(end, node), max(end, node)))
    return sorted(jumps)


def _legs(trace: Trace) -> tuple[dict[int, list[_Leg]], set[int]]:
    """Return the legs that leave each node, and the junctions. The jumps are numbered after the segments."""
    points, leaving = trace.points.tolist(), dict[int, list[_Leg]]()

    def add(number: int, cells: list[int]) -> None:
        for way in (cells, cells[::-1]):
            leaving.setdefault(way[0], []).append(_Leg.of(number, way, points))

    for number, cells in enumerate(trace.segments):
        add(number, cells)
    junctions = {node for node, legs in leaving.items() if len(legs) > 2}
    for number, jump in enumerate(_jumps(trace, leaving), len(trace.segments)):
        add(number, list(jump))
        junctions.update(jump)
    return leaving, junctions


def _walks(trace: Trace) -> list[list[int]]:
    """Return the paths that bend mostly one way, each from one of its ends. Those that swerve least come first."""
    (leaving, junctions), found = _legs(trace), dict[frozenset[int], list[int]]()
    points, pitch, segments = trace.points.tolist(), trace.pitch.tolist(), len(trace.segments)
    most = _LEAST + _EACH * segments
    jumps = frozenset(leg.number for legs in leaving.values() for leg in legs if leg.number >= segments)
    # A path waits as its effort and its place in the queue; its cells and legs so far; the leg that it takes next;
    # its heading, bends and corners after that; and whether it has passed a junction since its last heading.
    waiting: list[tuple[float, int, list[int], frozenset[int], _Leg | None, float | None, _Bends, int, bool]]
    waiting = [(0.0, n, [node], frozenset(), None, None, _UNBENT, 0, False) for n, node in enumerate(leaving)]
    count = len(waiting)
    while waiting and len(found) < most and count < 8 * most:
        effort, _, cells, used, taken, heading, bends, corners, forked = heapq.heappop(waiting)
        if taken:
            cells, used = cells + taken.cells[1:], used | {taken.number}
            span = abs(points[cells[-1]] - points[cells[0]]) / pitch[cells[-1]]
            # A path that took a corner at a junction is two strokes, unless it closes: the tip of a narrow loop.
            if len(cells) > 2 and (not corners or span < 0.12 * len(cells)):
                found.setdefault(used - jumps, cells)
            if cells[0] == cells[-1] or len(cells) - len(set(cells)) > 1:
                continue
        forked = forked or cells[-1] in junctions
        for leg in leaving[cells[-1]]:
            number, _, entering, onward, own = leg
            if number in used or (not taken and number in jumps):
                continue
            if entering is None:
                change, onward, after = 0.0, heading, bends
            else:
                change = 0.0 if heading is None else _change(heading, entering)
                after = _followed(bends, change, own)
            swerve = change if forked else 0.0
            turns = corners + (abs(swerve) > _SWERVE)
            _, low, high, rise, fall = after
            if not taken or not (turns > 1 or high - low > _ROUND or (rise > _AGAINST and fall > _AGAINST)):
                count += 1
                is_unsettled = forked and entering is None
                longer = effort + swerve**2 + 0.01, count, cells, used, leg, onward, after, turns, is_unsettled
                heapq.heappush(waiting, longer)
    return list(found.values())


def _are_two(trace: Trace, paths: Sets) -> np.ndarray:
    """Mark the open paths that have a fork between two straight pieces, or a hook whose end is not free."""
    points, sizes = trace.points[paths.cell], paths.sizes
    room = np.append(0, trace.pitch[paths.cell].cumsum(dtype=float))
    nodes = [node for cells in trace.segments for node in (cells[0], cells[-1])]
    degree = np.bincount(nodes, minlength=len(trace.points))[paths.cell]

    def chord(start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Return the way from some entries to others, or 0 where the path between them is not straight."""
        low, high, way = np.minimum(start, stop), np.maximum(start, stop) + 1, points[stop] - points[start]
        return way * (np.abs(way) > _STRAIGHT * (room[high] - room[low]) * (1 - 1.5 / (high - low)))

    firsts, lasts, found = paths.starts, paths.starts + sizes - 1, np.zeros(paths.count, bool)
    is_open = np.abs(points[lasts] - points[firsts]) >= 0.3 * (room[lasts + 1] - room[firsts])
    at_nodes = np.flatnonzero((degree > 0) & is_open[paths.owner])
    for starts, stops, step in ((firsts, lasts, 1), (lasts, firsts, -1)):
        places = np.abs(at_nodes - starts[paths.owner[at_nodes]])
        inner = (places >= 3) & (places <= sizes[paths.owner[at_nodes]] // 2)
        node, place = at_nodes[inner], places[inner]
        path = paths.owner[node]
        short, ahead = chord(starts[path], node), node + step * np.minimum(17, sizes[path] - 1 - place)
        is_fork = (_angle(chord(node, stops[path]), short) > _FORK) & (degree[node] > 2) & (place > 6)
        is_hook = (_angle(chord(node, ahead), short) > _CORNER) & (degree[starts[path]] > 1)
        found[path[is_fork | is_hook]] = True
    return found


def _angle(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the angle between two ways, or 0 where either is none."""
    product = one * other.conj()
    return np.abs(np.angle(product)) * (product != 0)


def _are_polygons(trace: Trace, paths: Sets) -> np.ndarray:
    """Mark the paths that turn at two corners or more, and hardly at all between them."""
    sides = {}  # By its first two cells, each way along a segment: its steps, its chord, and the radians that it bends.
    for cells in (each for each in trace.segments if len(each) > 1):
        points, bend = trace.points[cells], math.inf
        inner = points[1:-1] - points[1]  # Smoothing rounds a corner.
        if len(inner) >= _SIDE - 1 and inner[-1]:
            bend = 8 * np.abs((inner / inner[-1]).imag).max() * abs((points[-1] - points[0]) / inner[-1])
        sides[cells[0] << 32 | cells[1]] = len(cells) - 1, points[-1] - points[0], bend
        sides[cells[-1] << 32 | cells[-2]] = len(cells) - 1, points[0] - points[-1], bend
    long = sorted((name, *side) for name, side in sides.items() if side[2] < math.inf)
    if len(long) < 2:
        return np.zeros(paths.count, bool)
    names, steps, chords, bends = map(np.array, zip(*long, strict=True))
    taken = paths.cell[:-1] << 32 | paths.cell[1:]
    places = np.searchsorted(names, taken).clip(max=len(names) - 1)
    entries = np.flatnonzero((names[places] == taken) & (np.diff(paths.owner) == 0))
    side, path = places[entries], paths.owner[entries]
    turns = _angle(chords[side[1:]], chords[side[:-1]]) * (np.diff(path) == 0)

    def total(owners: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(owners, values, paths.count)

    has_corners = total(path[1:], turns > _FORK) > 1
    is_of_sides = paths.sizes - 1 - total(path, steps[side]) < 0.15 * paths.sizes
    return has_corners & is_of_sides & (total(path, bends[side]) < _FLAT * total(path[1:], turns * (turns > _FORK)))


def seams_of(trace: Trace, widths: np.ndarray) -> set[int]:
    """Return where a stroke crosses one that is as broad as two. There, two may end on two that lie side by side."""
    meeting: dict[int, list[list[int]]] = {}
    for cells in trace.segments:
        for node in (cells[0], cells[-1]):
            meeting.setdefault(node, []).append(cells)
    crossings = {node: segments for node, segments in meeting.items() if len(segments) == 4}
    if not crossings:
        return set()
    own, doubled = widths.tolist(), _DOUBLED * np.median(widths)

    def is_broad(cells: list[int]) -> bool:
        return bool(median(own[cell] for cell in cells) > doubled)

    return {node for node, segments in crossings.items() if sum(map(is_broad, segments)) == 2}


def paths_of(trace: Trace, seams: Set[int] = frozenset()) -> list[Guess]:
    """Return the cells of each path that runs from one node to another and bends mostly one way."""
    walks = _walks(trace)
    owner = np.repeat(np.arange(len(walks)), [len(cells) for cells in walks])
    paths = Sets(owner, np.fromiter(chain.from_iterable(walks), np.int64, len(owner)), len(walks))  # In walking order.
    doubtful = _are_two(trace, paths) | _are_polygons(trace, paths)
    parted = [cells[0] in seams or cells[-1] in seams for cells in walks]
    masks = Sets.of_entries(owner, paths.cell, len(walks))
    return list(map(Guess, masks.unpack(), doubtful.tolist(), parted))


def circles_of(trace: Trace) -> list[np.ndarray]:
    """Return the cells along each circle that some segment lies on. Where many cross, no walk would try them all."""
    points, near = (trace.points - trace.points.mean()) / trace.pitch.max(), trace.pitch / trace.pitch.max()
    found = dict[bytes, np.ndarray]()
    terms = np.stack([2 * points.real, 2 * points.imag, np.ones(len(points))], 1)
    seeds = [each for each in trace.segments if len(each) > 5]
    pairs = (pair for pair in combinations(trace.segments, 2) if 9 < len(pair[0]) + len(pair[1]) < 24)
    joined = (one + other for one, other in pairs if {one[0], one[-1]} & {other[0], other[-1]})
    for cells in islice(chain(seeds, joined), _LEAST):
        own = np.array(cells)
        for _ in range(4):
            x, y, rest = np.linalg.lstsq(terms[own], np.abs(points[own]) ** 2, rcond=None)[0]
            radius = np.sqrt(max(0, rest + x**2 + y**2))
            own = np.flatnonzero(np.abs(np.abs(points - complex(x, y)) - radius) < _ON_CIRCLE * near)
            if len(own) < 6 or near[own].sum() < 0.6 * radius or own.tobytes() in found:
                break
        if len(own) > 10 and near[own].sum() > 5 * radius:
            found[own.tobytes()] = own
    return list(found.values())


def pieces_of(trace: Trace) -> list[np.ndarray]:
    """Return connected sets of segments of any shape, for a taught primitive: the whole, and then the smallest."""
    leaving, most = _legs(trace)[0], _LEAST + _EACH * len(trace.segments)
    at = {node: {1 << leg.number: leg for leg in legs} for node, legs in leaving.items()}
    cells = {bit: frozenset(leg.cells) for legs in at.values() for bit, leg in legs.items()}
    found, waiting = dict(cells), list(cells)
    for used in waiting:
        for bit in sorted({bit for node in found[used] & at.keys() for bit in at[node]}) if len(found) < most else ():
            if used | bit not in found:
                found[used | bit] = found[used] | cells[bit]
                waiting.append(used | bit)
    links = np.array([pair for each in trace.segments for pair in pairwise(each)], int).reshape(-1, 2)
    marks = components(len(trace.points), links)
    whole = [frozenset(np.flatnonzero(own).tolist()) for own in (marks >= 0, *(marks == n for n in np.unique(marks)))]
    return [np.array(sorted(own)) for own in dict.fromkeys([*whole, *found.values()]) if len(own) > 2]
