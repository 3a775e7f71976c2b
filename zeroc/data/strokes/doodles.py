"""Test drawings of whole things: named figures, and made-up characters. No model trains on them."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple
from zlib import crc32

import numpy as np
from pydantic import Field

from zeroc.concepts.formats import is_file_name
from zeroc.concepts.library import Library
from zeroc.core.errors import UsageError, hint
from zeroc.core.examples import Example, Generator, TruePart
from zeroc.core.names import key
from zeroc.core.settings import Share, Span
from zeroc.data import pen
from zeroc.data.layout.plane_draft import PlaneDraft, is_upright
from zeroc.data.layout.rulers import fixes_size
from zeroc.data.layout.solver import lay_out
from zeroc.data.strokes import flaws, shapes
from zeroc.data.strokes.flaws import Flaw
from zeroc.domains.strokes.definitions import Figure, Stroke
from zeroc.domains.strokes.domain import Linework

_ALONG = np.linspace(0, 1, shapes.POINTS)


def lines(*points: complex) -> Figure:
    """Join points in turn."""
    return [Stroke("Line", a + (b - a) * _ALONG) for a, b in zip(points, points[1:], strict=False)]


def ring(centre: complex, radius: float, flat: float = 1.0) -> Figure:
    """Draw a circle, or an ellipse of that width."""
    return [Stroke("Circle", centre + radius * (np.cos(2 * np.pi * _ALONG) + 1j * flat * np.sin(2 * np.pi * _ALONG)))]


def _box(width: float, height: float) -> Figure:
    return lines(0, width, width + height * 1j, height * 1j, 0)


def _ladder(rng: np.random.Generator) -> Figure:
    rungs, past = np.linspace(0, 1, rng.integers(5, 9))[1:-1], rng.choice([0, 0, 0.12])
    return [*lines(0, 1j), *lines(0.4, 0.4 + 1j), *(lines(1j * y - past, 0.4 + 1j * y + past)[0] for y in rungs)]


def _snowman(rng: np.random.Generator) -> Figure:
    radii = np.cumprod([1, *rng.uniform(1.25, 1.6, rng.integers(1, 3))])
    return [ring(1j * (2 * radii[: n + 1].sum() - radius), radius)[0] for n, radius in enumerate(radii)]


#: Each figure, upright, with y downwards. ``r`` varies its proportions, from 0 to 1.
FIGURES: dict[str, Callable[[np.random.Generator, float], Figure]] = {
    "Circle": lambda rng, r: ring(0, 1, 1 - 0.82 * r**2),
    "Triangle": lambda rng, r: lines(0, 1, rng.uniform(0.25, 0.75) - 1j * (0.2 + 1.3 * r), 0),
    "Quadrilateral": lambda rng, r: _box(1, 0.12 + 0.88 * r**1.5),
    "House": lambda rng, r: [*_box(1, 0.7 + 0.3 * r), *lines(0, 0.5 - 1j * rng.uniform(0.35, 0.6), 1)],
    "Arrow": lambda rng, r: [*lines(0, 1), *lines(0.72 - 1j * (0.17 + 0.1 * r), 1, 0.72 + 1j * (0.17 + 0.1 * r))],
    "Envelope": lambda rng, r: [*_box(1, 0.62 + 0.1 * r), *lines(0, 0.5 + 0.35j, 1)],
    "Snowman": lambda rng, r: _snowman(rng),
    "Ladder": lambda rng, r: _ladder(rng),
    "StickFigure": lambda rng, r: [
        *ring(-0.16j, 0.16),
        *lines(0, 0.5j),
        *lines(-0.25 + 0.18j, 0.25 + 0.18j),
        *lines(-0.2 - 0.1 * r + 0.85j, 0.5j, 0.2 + 0.1 * r + 0.85j),
    ],
    "Lollipop": lambda rng, r: [*ring(0, 0.2 + 0.1 * r), *lines(1j * (0.2 + 0.1 * r), 1j)],
    "Stairs": lambda rng, r: lines(
        *((n + 1) // 2 - 1j * (0.7 + 0.5 * r) * (n // 2) for n in range(rng.integers(6, 9)))
    ),
    "Zigzag": lambda rng, r: lines(*(n * 0.5 + 1j * (0.9 + 0.4 * r) * (n % 2) for n in range(5))),
    "Cross": lambda rng, r: [*lines(0, 0.55 + 1j), *lines(0.55, 1j)],
    "Fork": lambda rng, r: [*lines(-0.4 - 0.5j, 0, 0.4 - 0.5j), *lines(0, 0.5j + 0.2j * r)],
    "Flag": lambda rng, r: lines(1j, 0, 0.5 + 0.2 * r + 0.25j, 0.5j),
    "Bowtie": lambda rng, r: lines(0, 1 + 1j * (0.5 + 0.2 * r), 1, 1j * (0.5 + 0.2 * r), 0),
    "Dome": lambda rng, r: [*lines(-1, 1), Stroke("Arc", np.exp(-1j * np.pi * _ALONG))],
    "Wheel": lambda rng, r: [*ring(0, 1), *lines(-1, 1), *lines(-1j, 1j)],
}


class Subject(NamedTuple):
    """One instance of a figure, with the names of its strokes if a concept gave it."""

    name: str
    figure: Figure
    names: tuple[str, ...] = ()
    #: Whether it must not be turned.
    upright: bool = False
    #: Whether it is in pixels, and must not be scaled.
    sized: bool = False

    @classmethod
    def of(cls, label: str, library: tuple[str, ...], rng: np.random.Generator) -> "Subject":
        """Draw one of the ``FIGURES``, unless a user's file has its name; or else lay a concept out."""
        if label in FIGURES and key(label) not in Library(library).own():
            return cls(label, FIGURES[label](rng, rng.random()))
        files = Library(library).files()
        if not is_file_name(label) and key(label) not in files:
            known = [*FIGURES, *(path.stem for path in files.values())]
            raise UsageError(f'cannot draw "{label}": it is no figure and no concept{hint(label, known)}')
        plan, figure = lay_out(PlaneDraft, label, library, rng)
        names = tuple(name for name, _ in plan.leaves)
        return cls(plan.name, figure, names, is_upright(plan), fixes_size(plan.where_terms))


class Handwritten(Generator):
    """What the generators of whole drawings share: the hand, the pen and the page."""

    domain = Linework

    #: The pixels across a figure, and the width of the pen in pixels.
    side: Span = (60, 140)
    pen: Span = (1.8, 4.0)
    untidy: Span = (0.3, 1.2)
    #: The greatest turn either way, in degrees.
    turn: float = Field(default=10, ge=0, le=180)
    #: What befalls one stroke of each figure.
    flaw: Flaw | None = None

    @abstractmethod
    def labels(self, episode: int) -> Sequence[str]:
        """Name the classes among which one episode of few-shot learning chooses."""

    @abstractmethod
    def figure(self, label: str, rng: np.random.Generator) -> Figure:
        """Return the ideal strokes of one drawing."""

    def draw(self, rng: np.random.Generator) -> Example:
        return self.show(str(rng.choice(self.labels(0))), rng)

    def show(self, label: str, rng: np.random.Generator) -> Example:
        """Draw one of a class."""
        return self.written(label, self.figure(label, rng), rng)

    def written(self, label: str, figure: Figure, rng: np.random.Generator) -> Example:
        """Turn a figure, let a hand bend it and miss its joints, and scan it."""
        free = rng.uniform(*self.untidy)
        turn = np.exp(1j * np.radians(rng.uniform(-1, 1) * self.turn))
        centre = np.concatenate([each.path for each in figure]).mean()
        size = shapes.extent_of(figure)
        paths = pen.freehand(rng, [(each.path - centre) * 32 / size for each in figure], free, turn)
        hooks = [pen.hook(rng, path[:: rng.choice([-1, 1])]) for path in paths if rng.random() < 0.08 * free]
        width = rng.uniform(*self.pen)
        flawed = int(rng.integers(len(paths))) if self.flaw else 0
        if self.flaw == "run-on":
            hooks.append(flaws.run_on(rng, paths[flawed][:: rng.choice([-1, 1])]))
        shown, shape = pen.framed([*paths, *hooks], rng.uniform(*self.side) / 32, 3 * width)
        layers = [pen.inked([path], shape, width) for path in shown]
        if self.flaw in flaws.DIMMINGS:
            layers[flawed] *= flaws.DIMMINGS[self.flaw](rng, shown[flawed], shape)
        parts = [TruePart.of(own.kind, layer > 0.3, 0) for own, layer in zip(figure, layers, strict=False)]
        return Example(pen.scanned(rng, np.max(layers, 0), 0), parts, label, np.max(layers, 0) > 0.5)


class Doodles(Handwritten):
    """Named figures in varied proportions, or any concepts over the words for strokes; some with a stray detail."""

    generator: Literal["doodles"] = "doodles"
    concepts: tuple[str, ...] = Field(default=tuple(FIGURES)[:9], min_length=1)
    library: tuple[str, ...] = ()
    #: The chance of each of two small strokes that belong to nothing.
    details: Share = 0.0

    def labels(self, episode: int) -> Sequence[str]:
        return self.concepts

    def figure(self, label: str, rng: np.random.Generator) -> Figure:
        return Subject.of(label, self.library, rng).figure

    def show(self, label: str, rng: np.random.Generator) -> Example:
        name, figure, names, upright, sized = Subject.of(label, self.library, rng)
        every = np.concatenate([each.path for each in figure])
        radius = np.abs(every - every.mean()).max()
        for _ in range(rng.binomial(2, self.details)):
            kind, path = shapes.stroke(rng, str(rng.choice(["Line", "Arc", "Circle"])), rng.uniform(6, 12), 1)
            place = rng.choice(every, 2).mean()
            figure.append(Stroke(kind, place + path * shapes.spin(rng) * radius / 20))
        hand = self.model_copy(update={"turn": min(self.turn, 4)}) if upright else self
        if sized:
            hand = hand.model_copy(update={"side": (shapes.extent_of(figure),) * 2})
        return replace(hand.written(name, figure, rng), names=names)


class Characters(Handwritten):
    """Letters of made-up alphabets: two to five strokes, each of which starts at the end of another, or along it."""

    generator: Literal["characters"] = "characters"
    ways: int = Field(default=20, ge=2, le=1000)
    side: Span = (55, 80)
    pen: Span = (3.0, 4.0)
    untidy: Span = (0.8, 1.8)

    def labels(self, episode: int) -> Sequence[str]:
        return [f"Alphabet{episode}Letter{number}" for number in range(self.ways)]

    def figure(self, label: str, rng: np.random.Generator) -> Figure:
        """The label settles the strokes and how they join. The writer settles their exact sizes, turns and places."""
        own = np.random.default_rng(crc32(label.encode()))
        figure, model = list[Stroke](), list[Stroke]()
        wanted = own.integers(2, 6)
        while len(figure) < wanted:
            kind = str(own.choice(["Line", "Arc", "Circle"], p=[0.5, 0.42, 0.08]))
            path = shapes.stroke(own, kind, own.uniform(8, 26), 1).path
            square = 1j ** own.integers(4) * abs(path[32] - path[0]) / (path[32] - path[0])
            path = path - path[0 if own.random() < 0.8 else 32]
            path = path * (square if own.random() < 0.5 else shapes.spin(own))
            host = own.integers(max(1, len(figure)))
            place = own.choice([0, 64, 64, int(own.integers(14, 50))])
            ideal = Stroke(kind, path + (model[host].path[place] if model else 0))
            if all(shapes.are_two(ideal, other, 2, 0) for other in model):
                place = place if place in (0, 64) else int(np.clip(place + rng.normal(0, 6), 0, 64))
                path = path * np.exp(rng.normal(0, 0.17) + 1j * rng.normal(0, 0.15)) + path.conj() * rng.normal(0, 0.07)
                figure.append(Stroke(kind, path + (figure[host].path[place] if figure else 0)))
                model.append(ideal)
        return figure
