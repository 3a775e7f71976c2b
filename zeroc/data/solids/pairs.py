"""Training scenes: lone bars and pairs of bars, packed closely on a stage, among knobs and accidental crossings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy import ndimage

from zeroc.core.examples import Example
from zeroc.core.settings import IntSpan, Share, Span
from zeroc.data.placement import between, log_uniform
from zeroc.data.solids.bodies import KNOB, SweptBody
from zeroc.data.solids.stage import Staged
from zeroc.data.strokes.doodles import Figure, lines
from zeroc.data.strokes.pairs import StrokePairs
from zeroc.data.strokes.shapes import spin
from zeroc.domains.solids.words import WORDS
from zeroc.domains.strokes.definitions import Stroke, Tolerances, logits_of

#: The side of the square that the figures are packed into, and the longest stroke.
_ROOM, _LONGEST = 66, 42
_MIDDLE = _ROOM * (0.5 + 0.5j)
#: Labels allow this many times the tolerances. Perspective and thinning move a whole figure more than one of a crowd.
_LENIENT = 1.7
#: What packing may lose of a gap, since it measures between points that are rounded to cells.
_MARGIN = 2.0


def _points(figure: Figure) -> np.ndarray:
    return np.concatenate([each.path[::2] for each in figure])


def _knob(start: complex, way: complex) -> Stroke:
    return Stroke(KNOB, lines(start, start + way)[0].path)


def _square(rng: np.random.Generator, step: float, width: float) -> Figure:
    """Draw a bar or two on a lattice, with knobs. No knob faces a bar or another knob, as a letter's arms do."""
    long, short = np.sort(rng.integers(2, max(3, min(9, int(_LONGEST / step))) + 1, 2))[:: rng.choice([-1, 1])]
    at = rng.choice([0, int(rng.integers(long))])
    past = rng.choice([0, 0, 0, int(rng.integers(short))])
    figure, taken = lines(0, long), {1 + 0j, -1 + 0j}
    if rng.random() < 0.9:
        figure += lines(at - 1j * past, at + 1j * (short - past))
        arms = {1j: True, 1: True, -1j: past, -1: at}
        taken = {way for way, there in arms.items() if there}
    for way in (1j, -1j, 1, -1):
        if way in taken or rng.random() >= 0.55:
            continue
        start = rng.integers(long + 1) if way.imag else at + 1j * (rng.integers(short + 1) - past)
        if start != at:
            figure.append(_knob(start, way * min(1, 1.2 * width / step)))
    turn = step * 1j ** rng.integers(4)
    return [Stroke(kind, turn * path) for kind, path in figure]


def _with_knobs(rng: np.random.Generator, figure: Figure, width: float) -> Figure:
    """Add short spurs at any angle, most of them at a joint. None carries a stroke on."""
    knobs, extent = [], 2 * np.abs(_points(figure)).max()
    for _ in range(rng.choice([0, 0, 1, 2])):
        own = figure[rng.integers(len(figure))].path
        start = own[rng.choice([0, 0, 0, -1, int(rng.integers(len(own)))])]
        way = spin(rng)
        ends = [path for each in figure for path in (each.path, each.path[::-1]) if abs(path[0] - start) < width + 2]
        if all(abs(np.sin(np.angle(way / (path[4] - path[0])))) > 0.45 for path in ends):
            knobs.append(_knob(complex(start), way * (width / 2 + rng.uniform(0.08, 0.22) * extent)))
    return figure + knobs


def _is_accident(figure: Figure, others: list[Stroke], clear: float) -> bool:
    """Tell whether a figure crosses just one other stroke, and every end keeps clear."""
    own, rest = (np.array([each.path[::4] for each in strokes]) for strokes in (figure, others))
    apart = np.abs(own[:, None, :, None] - rest[:, None])
    near = apart[apart.min((2, 3)) < clear]
    if len(near) != 1:
        return False
    from_ends = min(near[0][[0, -1]].min(), near[0][:, [0, -1]].min())
    return bool(from_ends > 0.95 * clear > 2 * near[0].min())


def _packed(rng: np.random.Generator, figures: list[Figure], step: float, clear: float) -> list[Figure]:
    """Move each figure by whole steps to a free place near the middle, or now and then across another."""
    placed, empty = list[Figure](), np.ones((_ROOM + 1, _ROOM + 1), bool)
    for figure in figures:
        points = _points(figure)
        scatter = rng.normal(0, _ROOM / 5, (90, 2)) @ [1, 1j] * bool(placed)
        shifts = np.round((_MIDDLE - points.mean() + scatter) / step) * step
        moved = np.round(shifts[:, None] + points).view(float).astype(int).reshape(len(shifts), -1, 2)
        within = ((moved >= 0) & (moved <= _ROOM)).all((1, 2))
        gaps = ndimage.distance_transform_edt(empty)[tuple(moved.clip(0, _ROOM).T)].min(0) if placed else clear + within
        options = np.flatnonzero(within & (gaps >= clear - 0.6))
        off_centre = np.abs(shifts + points.mean() - _MIDDLE)
        options = options[np.argsort(gaps[options] + off_centre[options] / 8)]
        others = [each for own in placed for each in own]
        crossings = 14 if rng.random() < 0.4 else 0
        for number in np.flatnonzero(within & (gaps < 1.5))[:crossings]:
            if _is_accident([Stroke(kind, path + shifts[number]) for kind, path in figure], others, max(clear, 5.0)):
                options = np.array([number])
                break
        for number in options[:1]:
            placed.append([Stroke(kind, path + shifts[number]) for kind, path in figure])
            empty[tuple(moved[number].T)] = False
    return [[Stroke(kind, path - _MIDDLE) for kind, path in figure] for figure in placed]


class SolidPairs(Staged):
    """Figures of one or two strokes. Lengths are in cells."""

    generator: Literal["solid-pairs"] = "solid-pairs"
    size: IntSpan = (112, 112)
    margin: Span = (0.9, 1.35)
    #: How many figures to try for.
    figures: IntSpan = (3, 7)
    #: The share of the scenes whose bars lie on a square lattice; its step; and their width and depth over that.
    square: Share = 0.42
    step: Span = (3.2, 7.5)
    thickness: Span = (0.55, 1.55)
    depth: Span = (0.8, 1.6)
    #: The width of the other scenes' strokes.
    width: Span = (0.8, 5.5)
    #: The chance that a figure has a paint of its own, and that the two strokes of one differ.
    painted: Share = 0.25
    parted: Share = 0.04
    #: How far near misses stray, in the figures' own plane. A joint's reach grows with the bars' width.
    tolerances: Tolerances = Tolerances(reach=(1.6, 1.6), angle=9, tilt=22, length=0.12)

    def draw(self, rng: np.random.Generator) -> Example:
        count, is_round = between(rng, self.figures), rng.random() < self.round
        if rng.random() < self.square:
            step, is_round = rng.uniform(*self.step), is_round and rng.random() < 0.4
            width = step * rng.uniform(*self.thickness)
            depth = step * rng.uniform(*self.depth)
            # A whole step past a joint is an arm, even where the bars are wider than that.
            depth, pen = min(depth, 1.6 * width), min(width, step)
            figures = _packed(rng, [_square(rng, step, width) for _ in range(count + 1)], step, 2 * step)
        else:
            width = log_uniform(rng, self.width)
            depth, pen = width * rng.uniform(0.5, 1.5), width
            drawn = StrokePairs(kinds=(0.64, 0.18, 0.18), size=(5, _LONGEST), tolerances=self.tolerances.for_pen(pen))
            pairs = (drawn.figure(rng, 0.15 * (rng.random() < 0.2), width) for _ in range(count))
            # However thin the strokes, no end may come within the labels' reach of another figure.
            clear = max(1.3 * width + 2.5, _LENIENT * self.tolerances.reach[1] + _MARGIN)
            figures = _packed(rng, [_with_knobs(rng, each, width) for each in pairs], 0.01, clear)
        if not figures:
            return self.draw(rng)
        bodies, paints = [], 1
        for number, figure in enumerate(figures):
            own = bool(number) and rng.random() < self.painted
            body = SweptBody(figure, width, width if is_round else depth, is_round, paints * own)
            paints += own
            if len(figure) == 2 and figure[1].kind != KNOB and rng.random() < self.parted:
                bodies.append(replace(body, strokes=figure[1:], paint=paints, depth=body.depth * 1.02))
                body, paints = replace(body, strokes=figure[:1]), paints + 1
            bodies.append(body)
        example = self.shoot(rng, bodies)
        return replace(example, notes=example.notes | {"pen": pen, "flat": len(bodies), "unlabelled": True})

    def tables(self, example: Example) -> Mapping[str, np.ndarray]:
        """Label the figures in their own plane, turned as the picture has it. A pole in front joins none of them."""
        turn = complex(*example.notes["scale"])
        paths = [np.array(path) @ [1, 1j] * turn / abs(turn) for path in example.notes["paths"]]
        flat = np.array([each.figure < example.notes["flat"] and each.primitive != KNOB for each in example.parts])
        strokes = [Stroke(example.parts[number].primitive, paths[number]) for number in np.flatnonzero(flat)]
        knobs = [path for path, part in zip(paths, example.parts, strict=True) if part.primitive == KNOB]
        tight = self.tolerances
        wider = {"reach": (_LENIENT * tight.reach[1],) * 2, "angle": _LENIENT * tight.angle}
        lenient = tight.model_copy(update=wider | {"length": _LENIENT * tight.length})
        known, tables = logits_of(strokes, lenient.for_pen(example.notes["pen"]), knobs), {}
        for word in (word for word in WORDS if not word.proposes):
            apart = word.joint or word.name == "touches"
            tables[word.name] = np.full((len(flat),) * word.arity, -8 if apart else np.nan, np.float32)
            tables[word.name][np.ix_(*[flat] * word.arity)] = known[word.name]
        return tables
