"""Joining the dashes or the dots of a stroke. Points are complex: x + iy."""

from typing import NamedTuple

import numpy as np
import scipy
from PIL import Image, ImageDraw

from zeroc.core.cells import components
from zeroc.domains.strokes.pages.marks import Marks, members_of, plane, under

#: The longest dash and the widest gap, in pens; and the widest gap between dashes, in their lengths.
_LONGEST, _WIDEST, _GAP = 32.0, 8.0, 2.2
#: The fewest dashes of a stroke, and the fewest dots.
_DASHES, _DOTS = 4, 7
#: So many marks are a stroke whatever lies beside them.
_LONG = 9
#: How far a dash may point away from the next, in radians.
_ASIDE = 0.65
#: The most ink in the middle of a gap, unless another stroke crosses there.
_FAINT = 0.25


class Dashed(NamedTuple):
    """A dashed stroke: its marks, the paths across its gaps, and its pen."""

    marks: np.ndarray
    bridges: list[np.ndarray]
    pen: float


class _Ends:
    """The two ends of each mark that may be a dash or a dot: ``2 n`` and ``2 n + 1`` are those of the nth."""

    def __init__(self, marks: Marks) -> None:
        plain = (marks.winding < 1.27) & (marks.enclosed == 0) & (marks.length < _LONGEST * marks.pen)
        self.marks = np.flatnonzero(plain)
        length, breadth = marks.length[self.marks], marks.breadth[self.marks]
        dot = (length < 1.6 * breadth + 1) & (marks.area[self.marks] > 0.75 * marks.hull[self.marks] - 1)
        # The ends of a short mark are much of its edge, so its area tells its width better.
        pen = marks.area[self.marks] / np.maximum(length, marks.perimeter[self.marks] / 2 - marks.pen[self.marks])
        found = [self._of(marks, *each) for each in zip(self.marks.tolist(), dot.tolist(), pen.tolist(), strict=True)]
        self.point, self.heading = np.reshape(found, (-1, 2, 2)).transpose(1, 0, 2).reshape(2, -1)
        self.length, self.dot, self.pen = (np.repeat(each, 2) for each in (length, dot, np.maximum(pen, 1)))

    @staticmethod
    def _of(marks: Marks, mark: int, is_dot: bool, pen: float) -> list[list[complex]]:
        """Return a mark's ends, and its headings there. A dot has none, and a dash may turn a corner."""
        centre, axis = marks.centre[mark], marks.axis[mark]
        if is_dot:
            return [[centre, centre], [0, 0]]
        points = marks.points(mark)
        along = ((points - centre) / axis).real
        if marks.breadth[mark] < 1.5 * pen + 1:
            return [[centre + along.min() * axis, centre + along.max() * axis], [-axis, axis]]
        ends, headings = [], []
        for last in points[[along.argmin(), along.argmax()]]:
            distance = np.abs(points - last)
            end = points[distance <= pen].mean()
            heading = end - points[distance <= max(3 * pen, 0.4 * marks.length[mark])].mean()
            ends.append(end)
            headings.append(heading / max(abs(heading), 1e-6))
        return [ends, headings]


class _Gap(NamedTuple):
    """The way from one end to another."""

    first: int
    second: int
    length: float
    #: The corner at which the two strokes would meet, if they do not face each other.
    corner: complex | None


def _gaps(ends: _Ends, ink: np.ndarray) -> list[_Gap]:
    """Pair off the ends that lead to each other, the nearest and straightest first."""
    count = min(13, len(ends.point))
    tree = scipy.spatial.KDTree(plane(ends.point))
    second = tree.query(tree.data, count)[1].ravel()
    first = np.repeat(np.arange(len(ends.point)), count)
    pairs = np.unique(np.sort(np.stack([first, second], 1)[first // 2 != second // 2], 1), axis=0)
    chord = ends.point[pairs[:, 1]] - ends.point[pairs[:, 0]]
    one, other = ends.heading[pairs.T]
    aside = np.where(ends.dot[pairs].T, 0, np.abs(np.angle([chord * one.conj(), -chord * other.conj()])))
    pen, length = ends.pen[pairs], ends.length[pairs]
    facing = aside.max(0) < _ASIDE
    sine = (one.conj() * other).imag
    with np.errstate(divide="ignore", invalid="ignore"):
        runs = np.stack([(chord.conj() * other).imag, (chord.conj() * one).imag]) / sine
        corner = ends.point[pairs[:, 0]] + runs[0] * one
        cornered = ~facing & (np.abs(sine) > 0.6) & (runs.min(0) > -pen.max(1))
        across = np.where(cornered, np.abs(runs).sum(0), np.abs(chord))
    within = across < np.maximum(_GAP * length.max(1), _WIDEST * pen.max(1) + 3)
    # A faint stroke also falls into pieces, but there is ink between them.
    between = under(ink, ends.point[pairs].mean(1))
    bare = (between < _FAINT) | (between > 0.5) | (np.abs(chord) < pen.max(1) + 4)
    usable = np.flatnonzero((facing | cornered) & within & bare & (pen.max(1) < 1.7 * pen.min(1) + 0.7))
    cost = across * np.where(cornered, 1.6, 1 + aside.mean(0))
    taken, joined, found = set[int](), set[tuple[int, int]](), []
    for pair in usable[np.argsort(cost[usable], kind="stable")].tolist():
        a, b = pairs[pair].tolist()
        if taken.isdisjoint((a, b)) and (a // 2, b // 2) not in joined:
            taken.update((a, b))
            joined.add((a // 2, b // 2))
            found.append(_Gap(a, b, float(across[pair]), corner[pair] if cornered[pair] else None))
    return found


def _chains(ends: _Ends, gaps: list[_Gap]) -> list[list[_Gap]]:
    """Gather gaps by the stroke that they lie in."""
    pairs = np.array([(gap.first // 2, gap.second // 2) for gap in gaps], int).reshape(-1, 2)
    group = components(len(ends.marks), pairs)[pairs[:, 0]]
    return [[gaps[number] for number in own] for own in members_of(group)]


def _even(ends: _Ends, gaps: list[_Gap]) -> list[list[_Gap]]:
    """Cut chains at each gap that is unlike their others. A lost dash, as under a crossing stroke, is allowed for."""
    kept = []
    for chain in _chains(ends, gaps):
        usual = np.median([gap.length for gap in chain])
        dash = np.median([ends.length[gap.first] for gap in chain])
        for gap in chain:
            most = 1.8 * usual if gap.corner else 2.3 * usual + dash
            if 0.35 * usual <= gap.length <= most + 2:
                kept.append(gap)
    return _chains(ends, kept)


def _members(chain: list[_Gap]) -> np.ndarray:
    """Return one end of each mark of a chain."""
    return 2 * np.unique([end // 2 for gap in chain for end in gap[:2]])


def _rhythm(ends: _Ends, chain: list[_Gap]) -> np.ndarray:
    """Return the usual lengths of a chain's dashes and of its gaps."""
    return np.array([np.median(ends.length[_members(chain)]), np.median([gap.length for gap in chain])])


def _is_stroke(ends: _Ends, chain: list[_Gap], tied: np.ndarray, dots: scipy.spatial.KDTree) -> bool:
    """Tell whether a chain is long, regular and smooth enough to have been drawn as one stroke.

    If its marks are alike, each of its ends that is ``tied`` to other ink counts as one more; for dots, as two if
    that ink is large.
    """
    members, (dash, usual) = _members(chain), _rhythm(ends, chain)
    is_dotted = ends.dot[members].mean() > 0.6
    straight = [gap for gap in chain if gap.corner is None]
    lengths = ends.length[members]
    more = (len(tied) + is_dotted * tied.sum()) * tied.any()
    count = len(straight) + 1 + more * (lengths.max() < 1.3 * lengths.min() + 1)
    if count < (_DOTS if is_dotted else _DASHES) or len(straight) < 0.6 * len(chain):
        return False
    if np.mean([abs(gap.length - usual) < 0.4 * usual + 1 for gap in chain]) < 0.65:
        return False
    if not is_dotted:
        return bool(usual > 0.12 * dash)
    # A dot of a stroke has two near neighbours, on opposite sides. One of a dotted paper or of a speckle has more.
    distance, nearest = dots.query(plane(ends.point[members]), 4)
    around = dots.data[nearest[:, 1:3]] @ np.array([1j, 1]) - ends.point[members, None]
    opposite = np.abs(np.angle(-around[:, 0] * around[:, 1].conj())) < _ASIDE
    return bool((opposite & (distance[:, 3] > 1.25 * distance[:, 2])).mean() >= 0.6)


def _onward(ends: _Ends, chain: list[_Gap], marks: Marks) -> list[np.ndarray]:
    """Carry each end of a stroke on to any ink within a gap of it, where its next dash has run into something."""
    leaving = {own: other for gap in chain for own, other in (gap[:2], gap[1::-1])}
    dash, gap = _rhythm(ends, chain)
    found = []
    for end in (own ^ 1 for own in leaving if own ^ 1 not in leaving):
        heading = ends.heading[end]
        if ends.length[end] < 4 * ends.pen[end]:
            back = leaving[end ^ 1]
            heading = ends.point[end] - ends.point[leaving.get(back ^ 1, back)]
        steps = np.arange(1, 1.5 * gap + 0.5 * dash + 2)[:, None] + 1j * np.array([0, -0.7, 0.7]) * ends.pen[end]
        ray = ends.point[end] + steps.ravel() * heading / abs(heading)
        met = under(marks.labels, ray)
        hits = ray[(met > 0) & (met != ends.marks[end // 2] + 1)]
        if len(hits):
            found.append(np.array([ends.point[end], hits[0]]))
    return found


def _anchors(ties: list[np.ndarray], marks: Marks) -> np.ndarray:
    """Tell, for each way onward, whether it comes to a mark that is larger than any letter."""
    met = under(marks.labels, np.array([tie[-1] for tie in ties], complex)) - 1
    return marks.length[met] > _LONGEST * marks.pen[met]


def _is_clear(ends: _Ends, chain: list[_Gap], marks: Marks) -> bool:
    """Tell whether a chain has paper beside it. The stems of letters in lines below one another have not."""
    members = _members(chain)
    if len(members) >= _LONG:
        return True
    own = ends.marks[members // 2]
    reach = np.maximum(0.7 * ends.length[members], 4 * ends.pen[members])
    beside = np.add.outer(np.linspace(-0.35, 0.35, 5), 1j * np.linspace(-1, 1, 17)).ravel()
    met = under(marks.labels, marks.centre[own, None] + (marks.axis[own] * reach)[:, None] * beside) - 1
    crowded = (met >= 0) & ~np.isin(met, own) & (marks.length[met] < _LONGEST * marks.pen[met])
    return bool(crowded.any(1).mean() < 0.45)


def dashed_strokes(marks: Marks, ink: np.ndarray) -> list[Dashed]:
    """Find the strokes that are drawn in dashes or dots."""
    if marks.count < 3:
        return []
    ends = _Ends(marks)
    if len(ends.marks) < 2:
        return []
    chains, dots = _even(ends, _gaps(ends, ink)), scipy.spatial.KDTree(plane(marks.centre[ends.marks]))
    chains = [chain for chain in chains if _is_clear(ends, chain, marks)]
    ties = [_onward(ends, chain, marks) for chain in chains]
    sure = [_is_stroke(ends, chain, _anchors(own, marks), dots) for chain, own in zip(chains, ties, strict=True)]
    rhythms = np.reshape([_rhythm(ends, chain) for chain in chains], (-1, 2))
    known, found = rhythms[sure], []
    for chain, tied, rhythm, is_sure in zip(chains, ties, rhythms, sure, strict=True):
        members = _members(chain)
        # A short stroke is dashed if it keeps the rhythm of a long one.
        is_alike = (np.abs(known - rhythm) < 0.2 * known + 1).all(1).any() and not any(gap.corner for gap in chain)
        if is_sure or (is_alike and len(members) >= 2 + ends.dot[members].any()):
            bridges = [_across(ends, gap) for gap in chain] + tied
            found.append(Dashed(ends.marks[members // 2], bridges, float(np.median(ends.pen[members]))))
    return found


def _across(ends: _Ends, gap: _Gap) -> np.ndarray:
    corner = [] if gap.corner is None else [gap.corner]
    return np.array([ends.point[gap.first], *corner, ends.point[gap.second]])


def bridged(strokes: list[Dashed], shape: tuple[int, ...]) -> np.ndarray:
    """Mark the ink that would make some dashed strokes solid."""
    canvas = Image.new("1", (shape[1], shape[0]))
    draw = ImageDraw.Draw(canvas)
    for stroke in strokes:
        for path in stroke.bridges:
            draw.line([(round(point.real), round(point.imag)) for point in path], 1, max(2, round(stroke.pen)), "curve")
    return np.asarray(canvas)
