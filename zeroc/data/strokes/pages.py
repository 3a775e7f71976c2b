"""Test pages: labelled shapes that arrows join, ruled or by hand. No model trains on them.

Paths are complex points, in pixels. A ``unit`` is the height of a shape.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage.measure import points_in_poly

from zeroc.core.examples import Example, Generator
from zeroc.core.settings import IntSpan, Share, Span
from zeroc.data import pen
from zeroc.data.placement import between
from zeroc.data.strokes import snapshots
from zeroc.data.strokes.glyphs import faces_of
from zeroc.domains.strokes.domain import Linework
from zeroc.domains.strokes.tracing.skeleton import length_of
from zeroc.domains.strokes.tracing.traces import resampled

#: Half the width and half the height of each outline, in units.
_HALVES = {"square": (0.9, 0.5), "rounded": (0.9, 0.5), "diamond": (1.05, 0.62), "oval": (0.95, 0.5)}
_KINDS = {"square": "Box", "rounded": "Box", "diamond": "Diamond", "oval": "Oval"}
#: From one place of the layout to the next, across and down, in units.
_ACROSS, _DOWN = 3.3, 2.3
_STEPS = (1, 1j, 1, 1j, -1, -1j, 1 + 1j, -1 + 1j, 1 - 1j)
_WORDS = ("Start", "Read", "Check", "Sort", "Wait", "Ship", "Done", "Load all", "Log in", "OK?", "Pay bill", "Add 10")
_PASTELS = ((255, 205, 210), (187, 222, 251), (255, 241, 170), (200, 230, 201), (225, 225, 225))


class Route(NamedTuple):
    """A link between two shapes, by their numbers. A bent one turns at a free place of the layout."""

    source: int
    target: int
    corner: complex | None


def _layout(rng: np.random.Generator, count: int) -> tuple[list[complex], list[Route]]:
    """Grow a tree of neighbouring places on a lattice, and add a few more links. No two links cross."""
    columns = int(np.ceil(np.sqrt(count)))
    places, routes, taken = [0j], list[Route](), set[complex]()
    while len(places) < count:
        source = int(rng.integers(len(places)))
        step = complex(_STEPS[rng.integers(len(_STEPS))])
        start, end = places[source], places[source] + step
        middle = (start + end) / 2
        if not (0 <= end.real < columns and end.imag >= 0) or {end, middle} & taken:
            continue
        if end in places and rng.random() > 0.12:
            continue
        corner = start + rng.choice([step.real, 1j * step.imag])
        is_bent = abs(step) > 1 and corner not in {*places, *taken} and rng.random() < 0.6
        taken |= {middle, corner} if is_bent else {middle}
        places += [] if end in places else [end]
        routes.append(Route(source, places.index(end), corner if is_bent else None))
    return places, routes


def outline_of(form: str, half: complex) -> np.ndarray:
    """Return a closed path about the origin, which starts at a corner if there is one."""
    corners = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
    if form == "rounded":
        radius = 0.45 * half.imag
        centres = corners.real * (half.real - radius) + 1j * corners.imag * (half.imag - radius)
        turns = np.arange(4)[:, None] + np.linspace(0, 1, 9)
        points = (centres[:, None] + radius * 1j**turns).ravel()
    else:
        plain = {"square": corners, "diamond": 1j ** np.arange(4), "oval": 1j ** np.linspace(0, 4, 96)}[form]
        points = plain.real * half.real + 1j * plain.imag * half.imag
    points = np.append(points, points[0])
    return np.concatenate([np.linspace(a, b, 2 + int(abs(b - a))) for a, b in zip(points, points[1:], strict=False)])


def _as_rows(path: np.ndarray) -> np.ndarray:
    return np.column_stack([path.real, path.imag])


def _box(path: np.ndarray) -> list[int]:
    return [round(each) for each in (path.imag.min(), path.real.min(), path.imag.max(), path.real.max())]


def _dashes(path: np.ndarray, period: float) -> list[np.ndarray]:
    """Cut a path into dashes, with one at each end."""
    count = max(2, round(length_of(path) / period))
    points = resampled(path, 10 * count - 3)
    return [points[start : start + 7] for start in range(0, len(points), 10)]


def _scrawl(rng: np.random.Generator, letters: int, height: float) -> list[np.ndarray]:
    """Write a made-up word about the origin, as loops of which some are tall and some are joined."""
    along = np.linspace(0, 1, 20)
    paths = []
    for number in range(letters):
        tall = rng.choice([0.55, 0.55, 0.55, 1, -0.5])
        humps = rng.choice([1, 1, 2]) if tall == 0.55 else 1
        turn = 2 * np.pi * humps * along
        letter = 0.6 * (number + along) + rng.uniform(0, 0.3) / humps * np.sin(turn) - 0.5j * tall * (1 - np.cos(turn))
        paths.append(letter if rng.random() < 0.6 else letter[2:-3])
    return [height * (path - 0.2 * path.imag - 0.3 * letters + 0.35j) for path in paths]


class PageDraft:
    """One page as it is drawn: its pen, its paths, its painted areas and its type."""

    def __init__(self, rng: np.random.Generator, unit: float, free: float, width: float) -> None:
        self.rng, self.unit, self.free, self.width = rng, unit, free, width
        self.paths: list[np.ndarray] = []
        self.fills: list[tuple[np.ndarray, tuple[int, ...]]] = []
        self.solids: list[np.ndarray] = []
        self.type: list[tuple[complex, str]] = []
        #: The corners of each label.
        self.labels: list[np.ndarray] = []
        faces = faces_of(str(rng.choice(["DejaVu Sans", "DejaVu Serif"])))
        self.font = ImageFont.truetype(min(faces, key=len), round(unit * rng.uniform(0.22, 0.28)))

    def unsteady(self, path: np.ndarray) -> np.ndarray:
        """Let the hand bend a path."""
        scale = self.unit / 22
        return scale * pen.shaken(self.rng, [path / scale], self.free)[0]

    def shape(self, outline: np.ndarray, is_dashed: bool) -> None:
        """Draw an outline. A hand stops short of where it began, or runs on."""
        miss = round(self.free * self.unit * self.rng.uniform(-0.1, 0.15))
        onward = outline[-1] + np.arange(max(0, miss)) * np.exp(1j * np.angle(outline[-1] - outline[-6]))
        path = np.append(outline[: len(outline) + min(0, miss)], onward)
        self.paths += _dashes(path, 0.22 * self.unit) if is_dashed else [path]

    def arrow(self, course: np.ndarray, head: str, is_dashed: bool) -> None:
        """Draw a shaft with a head at its end. A hand leaves gaps at both ends."""
        start, stop = self.free * self.unit * self.rng.uniform(0, 0.09, 2)
        course = resampled(course, round(length_of(course)))
        course = course[round(start) : len(course) - round(stop + self.width / 2)]
        length = round(self.unit * self.rng.uniform(0.19, 0.25))
        tip, base = course[-1], course[-length]
        sides = self.rng.uniform(0.35, 0.5) * np.array([1j, -1j]) + self.free * self.rng.normal(0, 0.1, 2)
        left, right = base + (tip - base) * sides
        shaft = course if head == "open" else course[: 1 - length]
        self.paths += _dashes(shaft, 0.22 * self.unit) if is_dashed else [shaft]
        self.paths.append(np.array([left, tip, right] if head == "open" else [left, tip, right, left]))
        self.solids += [np.array([left, tip, right])] if head == "filled" else []

    def label(self, centre: complex, word: str) -> None:
        """Set a word in type, or scrawl one as long."""
        if self.free:
            written = [centre + path for path in _scrawl(self.rng, min(6, len(word)), 0.3 * self.unit)]
            self.paths += written
            self.labels.append(np.concatenate(written))
        else:
            left, top, right, bottom = self.font.getbbox(word, anchor="mm")
            self.type.append((centre, word))
            self.labels.append(centre + np.add.outer([left, right], [1j * top, 1j * bottom]).ravel())

    def picture(self, shape: tuple[int, int], colour: Sequence[float]) -> np.ndarray:
        """Put it all on white paper, in ink of a colour."""
        paper, marks = Image.new("RGB", shape[::-1], "white"), Image.new("L", shape[::-1])
        for outline, fill in self.fills:
            ImageDraw.Draw(paper).polygon(outline.view(float).tolist(), fill)
        for outline in self.solids:
            ImageDraw.Draw(marks).polygon(outline.view(float).tolist(), 255)
        for centre, word in self.type:
            ImageDraw.Draw(marks).text((centre.real, centre.imag), word, 255, self.font, "mm")
        ink = np.maximum(pen.inked(self.paths, shape, self.width), np.asarray(marks) / np.float32(255))[..., None]
        return (np.asarray(paper) * (1 - ink) + ink * np.asarray(colour, np.float32)).astype(np.uint8)


class Pages(Generator):
    """Diagrams with their truth, in the notes: ``nodes``, ``links`` as pairs of their numbers, and ``labels``."""

    domain = Linework

    generator: Literal["pages"] = "pages"
    shapes: IntSpan = (5, 10)
    #: The height of a shape and the width of the pen, in pixels.
    unit: Span = (50, 80)
    pen: Span = (1.6, 3.2)
    #: The shares of pages that are drawn by hand, that are photographed, and whose shapes are painted.
    by_hand: Share = 0.4
    photographed: Share = 0.3
    filled: Share = 0.4
    #: The share of links that are dashed. Of shapes it is a third of that.
    dashed: Share = 0.15
    untidy: Span = (0.5, 1.2)

    def draw(self, rng: np.random.Generator) -> Example:
        """Lay a diagram out, draw it, and perhaps photograph it."""
        by_hand, is_photograph, is_filled = rng.random(3) < (self.by_hand, self.photographed, self.filled)
        unit = max(20.0, rng.uniform(*self.unit))
        draft = PageDraft(rng, unit, rng.uniform(*self.untidy) * by_hand, rng.uniform(*self.pen))
        places, routes = _layout(rng, max(1, between(rng, self.shapes)))

        def centre_of(place: complex) -> complex:
            return unit * complex(1.7 + _ACROSS * place.real, 1.2 + _DOWN * place.imag)

        outlines, nodes, arrows = [], [], []
        for place in places:
            form = str(rng.choice(list(_HALVES)))
            half = unit * complex(_HALVES[form][0] * rng.uniform(0.85, 1.1), _HALVES[form][1])
            outlines.append(draft.unsteady(centre_of(place) + outline_of(form, half)))
            nodes.append({"kind": _KINDS[form], "form": form, "dashed": bool(rng.random() < self.dashed / 3)})
            draft.shape(outlines[-1], nodes[-1]["dashed"] is True)
            draft.label(centre_of(place), str(rng.choice(_WORDS[:7] if form == "diamond" else _WORDS)))
            draft.fills += [(outlines[-1], _PASTELS[rng.integers(len(_PASTELS))])] if is_filled else []
        head = str(rng.choice(["open", "hollow", "filled"]))
        for source, target, corner in routes:
            start, end = centre_of(places[source]), centre_of(places[target])
            course = "bent" if corner is not None else "curved" if rng.random() < 0.25 else "straight"
            path = resampled(np.array([start, end] if corner is None else [start, centre_of(corner), end]), 400)
            bow = rng.choice([-0.12j, 0.12j]) * (end - start) * (course == "curved")
            path = draft.unsteady(path + bow * np.sin(np.linspace(0, np.pi, len(path))))
            for shape in (source, target):
                path = path[~points_in_poly(_as_rows(path), _as_rows(outlines[shape]))]
            is_dashed = bool(rng.random() < self.dashed)
            draft.arrow(path, head, is_dashed)
            arrows.append({"course": course, "head": head, "dashed": is_dashed})
            step = places[target] - places[source]
            if abs(step) == 1 and course == "straight" and rng.random() < 0.4:
                beside = 0.45 if step.imag else -0.3j
                draft.label(path[len(path) // 3 + 10] + unit * beside, str(rng.choice(["yes", "no"])))

        reached = np.array([*places, *(route.corner for route in routes if route.corner is not None)])
        size = centre_of(0) + centre_of(complex(reached.real.max(), reached.imag.max()))
        colour = (20, 30, rng.uniform(30, 130)) if by_hand else (0, 0, 0)
        image = draft.picture((int(size.imag), int(size.real)), colour)
        labels = draft.labels
        if is_photograph:
            image, moved = snapshots.snapshot(rng, image, unit * rng.uniform(0.3, 0.45))
            outlines, labels = [moved(each) for each in outlines], [moved(each) for each in labels]
        notes = {
            "nodes": [node | {"box": _box(outline)} for node, outline in zip(nodes, outlines, strict=True)],
            "links": [[route.source, route.target] for route in routes],
            "arrows": arrows,
            "labels": [_box(each) for each in labels],
            "by_hand": bool(by_hand),
            "photographed": bool(is_photograph),
        }
        return Example(image, [], notes=notes)
