"""Training drawings: lone strokes and pairs of strokes at any angle, among accidental clutter."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, islice, permutations
from typing import Literal

import numpy as np

from zeroc.core.examples import Example, Generator, TruePart
from zeroc.core.settings import IntSpan, Share, Span
from zeroc.data import pen
from zeroc.data.placement import between, log_uniform
from zeroc.data.strokes import shapes
from zeroc.domains.strokes.definitions import Stroke, Tolerances, logits_of
from zeroc.domains.strokes.domain import Linework
from zeroc.domains.strokes.tracing.skeleton import length_of

_KINDS = ("Line", "Arc", "Circle")


class StrokePairs(Generator):
    """Figures of one or two strokes. Two figures may cross once, but no end of one lies near the other.

    Lengths are in cells.
    """

    domain = Linework

    generator: Literal["stroke-pairs"] = "stroke-pairs"
    figures: IntSpan = (1, 3)
    #: The shares of lines, arcs and circles.
    kinds: tuple[float, float, float] = (0.58, 0.26, 0.16)
    #: How far across a stroke is.
    size: Span = (3.2, 50.0)
    #: The width of a pen, and of type; and the share of the examples that are set in type.
    pen: Span = (0.5, 3.2)
    weight: Span = (1.5, 7.5)
    printed: Share = 0.2
    #: How unsteady a hand is. With 0, lines are ruled and curves are circular.
    untidy: Span = (0.15, 1.4)
    #: The pixels to a cell.
    zoom: Span = (0.9, 3.5)
    #: The chance of a scribble across the page.
    scribbles: Share = 0.35
    #: The chance of a stray tick at a joint.
    blots: Share = 0.6
    noise: Span = (0, 10)
    tolerances: Tolerances = Tolerances()

    def tables(self, example: Example) -> Mapping[str, np.ndarray]:
        paths = [np.array(path) @ [1, 1j] for path in example.notes["paths"]]
        strokes = [Stroke(part.primitive, path) for part, path in zip(example.parts, paths, strict=False)]
        tolerances = self.tolerances.for_hand(example.notes["untidy"]).for_pen(example.notes["width"])
        return logits_of(strokes, tolerances, paths[len(strokes) :])

    def figure(self, rng: np.random.Generator, free: float, width: float) -> list[Stroke]:
        """Draw one stroke or two, about the origin."""
        least = max(self.size[0], 2.2 * width)

        def drawn() -> Stroke:
            kind = str(rng.choice(_KINDS, p=np.divide(self.kinds, sum(self.kinds))))
            own = least * (1 if kind == "Line" else 1.4)
            return shapes.stroke(rng, kind, own + max(0, self.size[1] - own) * rng.random() ** 1.5, free)

        while True:
            figure = [drawn()]
            if rng.random() < 0.92:
                figure.append(shapes.joined(rng, figure[0], drawn(), self.tolerances))
                across = np.abs(figure[1].path[::8, None] - figure[1].path[::8]).max()
                fits = least <= across <= 1.2 * max(least, self.size[1])
                if not fits or not shapes.are_two(figure[0], figure[1], width, free):
                    continue
                if free and figure[0].path[0] == figure[1].path[0] and "Circle" not in (figure[0].kind, figure[1].kind):
                    share = rng.choice([0.01, rng.uniform(0.05, 0.42)], p=[0.4, 0.6])
                    paths = pen.rounded(figure[0].path, figure[1].path, share)
                    figure = [Stroke(own.kind, path) for own, path in zip(figure, paths, strict=True)]
            return shapes.turned(figure, shapes.spin(rng))

    def _is_accident(self, figure: list[Stroke], others: list[Stroke], width: float) -> bool:
        """Tell whether a figure keeps its ends and theirs clear, and crosses one of their strokes at most."""
        clear, crossed = 1.3 * self.tolerances.reach[1] + width / 2, 0
        for one in figure:
            for other in others:
                apart = np.abs(one.path[:, None] - other.path)
                ends = [] if one.kind == "Circle" else [apart[[0, -1]].min()]
                ends += [] if other.kind == "Circle" else [apart[:, [0, -1]].min()]
                if min(ends, default=clear) < clear or (apart < width + 0.7).any(0).mean() > 0.2:
                    return False
                crossed += apart.min() < clear
        return crossed <= 1

    def _figures(self, rng: np.random.Generator, free: float, width: float) -> list[list[Stroke]]:
        figures = [self.figure(rng, free, width)]
        for _ in range(between(rng, self.figures) - 1):
            figure = self.figure(rng, free, width)
            others = [each for own in figures for each in own]
            for distance in np.linspace(0, 1.1 * self.size[1], 14):
                shift = distance * shapes.spin(rng)
                moved = [Stroke(kind, path + shift) for kind, path in figure]
                if self._is_accident(moved, others, width):
                    figures.append(moved)
                    break
        return figures

    def _hooks(
        self, rng: np.random.Generator, kind: str, path: np.ndarray, paths: list[np.ndarray], free: float
    ) -> list[np.ndarray]:
        """Draw the flicks at a stroke's ends. A mask of the stroke may have them or not."""
        found = []
        for way in (path, path[::-1]):
            lone = all(np.abs(other - way[-1]).min() > 2 for other in paths if other is not path)
            if kind == "Circle" and abs(path[0] - path[-1]) < 3 and rng.random() < 0.3 * free:
                found.append(pen.tail(rng, way))
            elif kind != "Circle" and rng.random() < (0.25 if lone else 0.04) * free:
                found.append(pen.hook(rng, way))
        return found

    def _blots(self, rng: np.random.Generator, paths: list[np.ndarray], width: float) -> list[np.ndarray]:
        """Draw stray ticks where two strokes join, as where a pen rests. None carries a stroke on."""
        found = []
        swerve = 0.45 if self.untidy[1] else 0.25
        for path, other in permutations(paths, 2):
            if abs(path[0] - path[-1]) <= 3:
                continue
            for end in path[[0, -1]]:
                if np.abs(other - end).min() >= 1.2 or rng.random() >= self.blots / 1.5:
                    continue
                mark = pen.tick(rng, end, width / 2 + rng.uniform(3, 8))
                leaving = (path, path[::-1], other, other[::-1])
                onward = [each[0] - each[8] for each in leaving if abs(each[0] - end) < 3]
                if all(abs(np.angle((mark[-1] - mark[0]) / way)) > swerve for way in onward):
                    found.append(mark)
        return found

    def draw(self, rng: np.random.Generator) -> Example:
        """``notes`` has the ``pitch`` in pixels; and in cells, the pen's ``width`` and the ``paths``, strokes first."""
        printed = rng.random() < self.printed
        free = min(0.05, self.untidy[1]) if printed else rng.uniform(*self.untidy)
        width = rng.uniform(*self.weight) if printed else log_uniform(rng, self.pen)
        figures = self._figures(rng, free, width)
        strokes = [each for figure in figures for each in figure]
        paths = pen.shaken(rng, [each.path for each in strokes], free)
        marks = [
            pen.scribble(rng, self.size[1]) for _ in range(2) if width < 3.5 and rng.random() < self.scribbles / 1.6
        ]
        marks += self._blots(rng, paths, width)
        hooks = [self._hooks(rng, own.kind, path, paths, free) for own, path in zip(strokes, paths, strict=True)]
        ticks = [
            pen.tick(rng, rng.choice(path), width / 2 + rng.uniform(0, 2))
            for path in paths
            if rng.random() < 0.2 * free
        ]
        zoom = max(log_uniform(rng, self.zoom), 1.25 / width)
        shown, shape = pen.framed([*paths, *chain(*hooks), *marks, *ticks], zoom, zoom * width + 3)
        others = iter(shown[len(paths) :])
        parts, layers = [], []
        numbers = [number for number, figure in enumerate(figures) for _ in figure]
        for own, path, flicks, number in zip(strokes, shown, hooks, numbers, strict=False):
            lifted = rng.random() < 0.07 * free and length_of(path) > 14 * zoom
            broad = zoom * width * rng.uniform(0.85, 1.1)
            pieces = pen.broken(rng, path, zoom * (width + rng.uniform(0.3, 2))) if lifted else [path]
            core = pen.inked(pieces, shape, broad, printed)
            flicked = list(islice(others, len(flicks)))
            layers.append(np.maximum(core, pen.inked(flicked, shape, broad)) if flicked else core)
            level = min(0.3, core.max())
            parts.append(replace(TruePart.of(own.kind, layers[-1] >= level, number), core=core >= level))
        clutter = pen.inked(list(others), shape, zoom * width, printed)
        image = pen.scanned(rng, np.max([clutter, *layers], 0), rng.uniform(*self.noise) * (rng.random() < 0.3))
        notes = {
            "pitch": zoom,
            "untidy": free,
            "width": width,
            "paths": [path.view(float).reshape(-1, 2).round(2).tolist() for path in (*paths, *marks)],
        }
        return Example(image, parts, notes=notes | {"unlabelled": bool(marks)})
