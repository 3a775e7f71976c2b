"""The proposer's guesses: paths along a figure's segments. None is given a kind here; the energies judge them."""

import heapq
import math
from cmath import phase
from collections import Counter
from collections.abc import Set
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import scipy

from zeroc.core.proposer import Guess
from zeroc.domains.strokes.traces import Trace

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


class _Leg(NamedTuple):
    """A segment, or a jump over a gap, walked one way."""

    bit: int
    cells: list[int]
    #: Its headings, about three cells apart. A short segment has none: its direction is noise.
    headings: list[float]


class _Path(NamedTuple):
    """A path in the making. Those that have swerved least are extended first."""

    effort: float
    used: int
    cells: list[int]
    heading: float | None = None
    #: Its turn so far, the least and greatest that this has been, and its furthest rise and fall.
    bends: tuple[float, float, float, float, float] = (0, 0, 0, 0, 0)
    corners: int = 0


def _steps(trace: Trace) -> tuple[dict[int, list[_Leg]], set[int]]:
    """Return the steps that leave each node, and the junctions."""
    points, leaving = trace.points.tolist(), dict[int, list[_Leg]]()

    def add(bit: int, cells: list[int]) -> None:
        for way in (cells, cells[::-1]):
            count = round((len(way) - 1) / 3.2)
            marks = [points[way[round(n * (len(way) - 1) / count)]] for n in range(count + 1)] if count else []
            leaving.setdefault(way[0], []).append(
                _Leg(1 << bit, way, [phase(b - a) for a, b in zip(marks, marks[1:], strict=False)])
            )

    for bit, cells in enumerate(trace.segments):
        add(bit, cells)
    nodes = list(leaving)
    junctions = {node for node, steps in leaving.items() if len(steps) > 2}
    tree = scipy.spatial.KDTree(np.reshape([(points[n].real, points[n].imag) for n in nodes], (-1, 2)))
    jumps = set()
    for end, (step, *others) in leaving.items():
        outward = points[end] - points[step.cells[min(3, len(step.cells) - 1)]]
        own, pitch = step.cells[-1], trace.pitch[end]
        for near in () if others else tree.query_ball_point((points[end].real, points[end].imag), _JUMP * pitch):
            gap = points[nodes[near]] - points[end]
            if nodes[near] not in (end, own) and (abs(gap) < 2.2 * pitch or abs(phase(gap / (outward or 1))) < 0.8):
                jumps.add((min(end, nodes[near]), max(end, nodes[near])))
    for bit, jump in enumerate(sorted(jumps), len(trace.segments)):
        add(bit, list(jump))
    return leaving, junctions | {node for jump in jumps for node in jump}


def _onward(path: _Path, step: _Leg, junction: bool) -> _Path | None:
    """Take a step, unless the path would then wind both ways."""
    heading, (turn, low, high, rise, fall), effort, corners = path.heading, path.bends, path.effort, path.corners
    for number, own in enumerate(step.headings):
        change = 0.0 if heading is None else (own - heading + math.pi) % math.tau - math.pi
        if not number and junction:
            effort, corners = effort + change**2, corners + (abs(change) > _SWERVE)
        heading, turn = own, turn + change
        low, high = min(low, turn), max(high, turn)
        rise, fall = max(rise, turn - low), max(fall, high - turn)
    if len(path.cells) > 1 and (min(rise, fall) > _AGAINST or high - low > _ROUND or corners > 1):
        return None
    cells = path.cells + step.cells[1:]
    return _Path(effort + 0.01, path.used | step.bit, cells, heading, (turn, low, high, rise, fall), corners)


def _is_two(cells: list[int], points: list[complex], degree: Counter[int], pitch: list[float]) -> bool:
    """Tell whether an open path has a fork between two straight pieces, or a hook whose end is not free."""

    def room(piece: list[int]) -> float:
        return sum(pitch[cell] for cell in piece)

    def chord(piece: list[int]) -> complex:
        way = points[piece[-1]] - points[piece[0]]
        return way if abs(way) > _STRAIGHT * room(piece) * (1 - 1.5 / len(piece)) else 0

    if abs(points[cells[0]] - points[cells[-1]]) < 0.3 * room(cells):
        return False
    for way in (cells, cells[::-1]):
        for place in (place for place in range(3, len(way) // 2 + 1) if way[place] in degree):
            if short := chord(way[: place + 1]):
                rest, onward = chord(way[place:]), chord(way[place : place + 18])
                if rest and degree[way[place]] > 2 and place > 6 and abs(phase(rest / short)) > _FORK:
                    return True
                if onward and degree[way[0]] > 1 and abs(phase(onward / short)) > _CORNER:
                    return True
    return False


def _sides(trace: Trace) -> dict[tuple[int, int], tuple[int, complex, float]]:
    """By its first two cells, give each way along a segment its steps, its chord, and the radians that it bends."""
    found = {}
    for cells in (each for each in trace.segments if len(each) > 1):
        points, bend = trace.points[cells], math.inf
        inner = points[1:-1] - points[1]  # Smoothing rounds a corner.
        if len(inner) >= _SIDE - 1 and inner[-1]:
            bend = 8 * np.abs((inner / inner[-1]).imag).max() * abs((points[-1] - points[0]) / inner[-1])
        found[cells[0], cells[1]] = len(cells) - 1, complex(points[-1] - points[0]), bend
        found[cells[-1], cells[-2]] = len(cells) - 1, complex(points[0] - points[-1]), bend
    return found


def _is_polygon(cells: list[int], sides: dict[tuple[int, int], tuple[int, complex, float]]) -> bool:
    """Tell whether a path turns at two corners or more, and hardly at all between them."""
    place, chords, between, short = 0, [], 0.0, 0
    while place < len(cells) - 1:
        steps, chord, bend = sides.get((cells[place], cells[place + 1]), (1, 0j, math.inf))
        place += steps
        if bend < math.inf:
            chords.append(chord)
            between += bend
        else:
            short += steps
    corners = [turn for a, b in pairwise(chords) if (turn := abs(phase(b / a))) > _FORK]
    return len(corners) > 1 and short < 0.15 * len(cells) and between < _FLAT * sum(corners)


def seams_of(trace: Trace, widths: np.ndarray) -> set[int]:
    """Return where a stroke crosses one that is as broad as two. There, two may end on two that lie side by side."""
    doubled, broad = _DOUBLED * np.median(widths), dict[int, list[bool]]()
    for cells in trace.segments:
        for node in (cells[0], cells[-1]):
            broad.setdefault(node, []).append(bool(np.median(widths[cells]) > doubled))
    return {node for node, sides in broad.items() if sorted(sides) == [False, False, True, True]}


def paths_of(trace: Trace, seams: Set[int] = frozenset()) -> list[Guess]:
    """Return the cells of each path that runs from one node to another and bends mostly one way."""
    (leaving, junctions), found = _steps(trace), dict[int, list[int]]()
    drawn, most = (1 << len(trace.segments)) - 1, _LEAST + _EACH * len(trace.segments)
    waiting = [(0.0, number, False, _Path(0.0, 0, [node])) for number, node in enumerate(leaving)]
    count = len(waiting)
    while waiting and len(found) < most and count < 8 * most:
        _, _, forked, path = heapq.heappop(waiting)
        last = path.cells[-1]
        span = abs(trace.points[last] - trace.points[path.cells[0]]) / trace.pitch[last]
        # A path that took a corner at a junction is two strokes, unless it closes: the tip of a narrow loop.
        if path.used & drawn and len(path.cells) > 2 and (not path.corners or span < 0.12 * len(path.cells)):
            found.setdefault(path.used & drawn, path.cells)
        if len(path.cells) - len(set(path.cells)) > 1 or path.cells[0] == last and path.used:
            continue
        forked = forked or last in junctions
        for step in leaving[last]:
            jumps_first = not path.used and not step.bit & drawn
            if not step.bit & path.used and not jumps_first and (longer := _onward(path, step, forked)):
                count += 1
                heapq.heappush(waiting, (longer.effort, count, forked and not step.headings, longer))
    degree = Counter(node for cells in trace.segments for node in (cells[0], cells[-1]))
    points, pitch = trace.points.tolist(), trace.pitch.tolist()
    sides = _sides(trace)
    return [
        Guess(
            np.unique(cells),
            _is_two(cells, points, degree, pitch) or _is_polygon(cells, sides),
            cells[0] in seams or cells[-1] in seams,
        )
        for cells in found.values()
    ]


def circles_of(trace: Trace) -> list[np.ndarray]:
    """Return the cells along each circle that some segment lies on. Where many cross, no walk would try them all."""
    points, near = (trace.points - trace.points.mean()) / trace.pitch.max(), trace.pitch / trace.pitch.max()
    found = dict[bytes, np.ndarray]()
    terms = np.stack([2 * points.real, 2 * points.imag, np.ones(len(points))], 1)
    seeds = trace.segments
    joined = [one + other for one, other in combinations(seeds, 2) if {one[0], one[-1]} & {other[0], other[-1]}]
    for cells in [*(each for each in seeds if len(each) > 5), *(each for each in joined if 9 < len(each) < 24)][
        :_LEAST
    ]:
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
    leaving, most = _steps(trace)[0], _LEAST + _EACH * len(trace.segments)
    at = {node: {step.bit: step for step in steps} for node, steps in leaving.items()}
    cells = {bit: frozenset(step.cells) for steps in at.values() for bit, step in steps.items()}
    found, waiting = dict(cells), list(cells)
    for used in waiting:
        for bit in sorted({bit for node in found[used] & at.keys() for bit in at[node]}) if len(found) < most else ():
            if used | bit not in found:
                found[used | bit] = found[used] | cells[bit]
                waiting.append(used | bit)
    links = np.array([pair for each in trace.segments for pair in zip(each, each[1:], strict=False)], int).reshape(
        -1, 2
    )
    graph = scipy.sparse.coo_array((np.ones(len(links)), links.T), (len(trace.points),) * 2)
    marks = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    whole = [frozenset(np.flatnonzero(own).tolist()) for own in (marks >= 0, *(marks == n for n in np.unique(marks)))]
    return [np.array(sorted(own)) for own in dict.fromkeys([*whole, *found.values()]) if len(own) > 2]
