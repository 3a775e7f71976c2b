"""A concept's graph as boxes, arrows and text, ready for any medium. Lengths are in points, and y runs down."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np
from matplotlib import get_data_path
from matplotlib.colors import to_hex, to_rgb
from PIL import ImageFont

from zeroc.concepts.shortfalls import shown
from zeroc.core.tables import HOLDS
from zeroc.figures.layout import Boxes
from zeroc.figures.lettering import spelled
from zeroc.figures.outline import Caption, Node, Outline
from zeroc.io.image import ARC_PALETTE

PART_COLOURS = (
    *(ARC_PALETTE[n] for n in (1, 2, 3, 4, 6, 7, 8, 9)),
    *("#008080", "#7B3FE4", "#BFEF45", "#FABED4", "#9A6324", "#AAFFC3"),
    *("#808000", "#DCBEFF", "#1F3A93", "#FFD8B1", "#0B6623", "#E6007E"),
)
FAILED, INK = "#D00000", "#333333"
#: The size of the type, the pitch of its lines, the space within a box, and how far a stack of cards is offset.
FONT, LEADING, _PAD, STACK = 8.0, 10.0, 5.0, 3.5
_WRAP = 26
#: The value of each side of each ``where`` line, by its term.
Sides = Mapping[str, Sequence[float | None]]


class Box(NamedTuple):
    """A part, or with no ``stroke`` the blank behind a label. A counted part is a stack of cards."""

    centre: np.ndarray
    half: np.ndarray
    fill: str
    stroke: str = "none"
    counted: bool = False

    def cards(self) -> Iterator[tuple[np.ndarray, str, float]]:
        """Yield the corner of each card, the lowest first, with the colour and the width of its edge."""
        edge = "white" if self.counted and self.stroke == self.fill else self.stroke
        for offset in (STACK, STACK / 2, 0) if self.counted else (0,):
            yield self.centre - self.half + offset, edge, 2.5 if edge == FAILED and not offset else 1


class Arrow(NamedTuple):
    """The line of a ``Tie``."""

    start: np.ndarray
    end: np.ndarray
    colour: str
    heads: tuple[bool, bool]
    dashed: bool


class Label(NamedTuple):
    """Some lines of text about a centre."""

    centre: np.ndarray
    lines: list[str]
    colour: str


class Diagram(NamedTuple):
    """A width and a height, and the marks within those, the lowest first."""

    size: np.ndarray
    marks: list[Box | Arrow | Label]


class _Arrangement(NamedTuple):
    boxes: Boxes
    at: np.ndarray
    labels: np.ndarray
    size: np.ndarray


def part_colour(number: int) -> str:
    """Return the colour of a concept's part, in its graph and in the image."""
    return PART_COLOURS[number % len(PART_COLOURS)]


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 100)


def _length(line: str) -> float:
    """Measure a line in hundredths of an em. A wide character comes from another font, where it takes a whole em."""
    shown = spelled(line)
    narrow = "".join(character for character in shown if east_asian_width(character) not in "WF")
    return _font().getlength(narrow) + 100 * (len(shown) - len(narrow))


def _lines(words: Sequence[Caption], energies: Sequence[float | None], sides: Sides, name: str = "") -> list[str]:
    """Spell some words with their scores. That of a ``where`` line comes below it, after the values of its sides."""
    texts = [name]
    for word, energy in zip(words, energies, strict=True):
        score = "" if energy is None else f" {math.exp(-energy):.2f}"
        if word.operators and (values := sides.get(word.terms[0])):
            first, *rest = ("?" if each is None else shown(each, *filter(None, values)) for each in values)
            steps = "".join(f" {sign} {value}" for sign, value in zip(word.operators, rest, strict=True))
            texts += [word.text, f"({first}{steps}){score}"]
        else:
            texts.append(word.text + score)
    return [line for text in texts for line in textwrap.wrap(text, _WRAP)]


def _half(words: Sequence[Caption], scored: bool, name: str = "") -> np.ndarray:
    """Measure some words with a score each, whatever that will be. Small type is set a little wide."""
    wide = {word.terms[0]: [8888.0] * (len(word.operators) + 1) for word in words if word.operators and scored}
    lines = _lines(words, [0.0 if scored else None] * len(words), wide, name) or [""]
    return np.array([max(map(_length, lines)) * 1.07 * FONT / 100, LEADING * len(lines)]) / 2


def _half_node(node: Node, scored: bool) -> np.ndarray:
    half = _half(node.words, scored, node.name)
    if node.inner:
        inner = _placed(node.inner, scored).size / 2
        half = np.array([max(half[0], inner[0]), half[1] + inner[1]])
    return half + _PAD + STACK * node.counted


@lru_cache(maxsize=256)
def _placed(outline: Outline, scored: bool) -> _Arrangement:
    boxes = Boxes(
        np.array([_half_node(node, scored) for node in outline.nodes]),
        np.array([tie.ends for tie in outline.ties], int).reshape(-1, 2),
        np.reshape([_half(tie.words, scored) + 1 for tie in outline.ties], (-1, 2)),
    )
    at, labels = boxes.placed()
    centres, half = np.vstack([at, labels]), np.vstack([boxes.half, boxes.labels])
    low, high = (centres - half).min(0) - _PAD, (centres + half).max(0) + _PAD
    return _Arrangement(boxes, at - low, labels - low, high - low)


def _told(words: Sequence[Caption], terms: Mapping[str, float], sides: Sides, name: str = "") -> tuple[list[str], bool]:
    """Return the lines of some words with their scores, and whether one fails."""
    energies = [word.energy(terms) for word in words]
    # A sub-concept's score is a product, so only its own terms can fail.
    own = (terms.get(label, 0) for word in words for label in word.terms)
    inner = (energy for word in words for energy in word.inner(terms))
    return _lines(words, energies, sides, name), any(each > HOLDS for each in (*own, *inner))


def _marks(
    outline: Outline, terms: Mapping[str, float], sides: Sides, corner: np.ndarray, colour: str = "", depth: int = 0
) -> Iterator[Box | Arrow | Label]:
    boxes, at, labels, _ = _placed(outline, bool(terms))
    told = [_told(tie.words, terms, sides) for tie in outline.ties]
    for tie, (_, fails), start, direction, length in zip(outline.ties, told, *boxes.lines(at + corner), strict=True):
        yield Arrow(start, start + length * direction, FAILED if fails else INK, tie.heads, tie.negated)
    for (lines, fails), centre, half in zip(told, labels + corner, boxes.labels, strict=True):
        yield Box(centre, half, _tint(colour, depth - 1) if colour else "#FFFFFF")
        yield Label(centre, lines, FAILED if fails else INK)
    for number, (node, centre, half) in enumerate(zip(outline.nodes, at + corner, boxes.half, strict=True)):
        lines, fails = _told(node.words, terms, sides, node.name)
        own = colour or part_colour(number)
        fill = _tint(own, depth) if node.inner else own
        half = half - STACK * node.counted
        yield Box(centre, half, fill, FAILED if fails else own, node.counted)
        top = centre - (0, half[1] - _PAD - LEADING * len(lines) / 2) if node.inner else centre
        yield Label(top, lines, "#000000" if np.dot(to_rgb(fill), (0.3, 0.6, 0.1)) > 0.5 else "#FFFFFF")
        if node.inner:
            size = _placed(node.inner, bool(terms)).size
            within = centre + (-size[0] / 2, half[1] - _PAD - size[1])
            yield from _marks(node.inner, terms, sides, within, own, depth + 1)


def _tint(colour: str, depth: int) -> str:
    """Return the ground of a sub-concept's box. It alternates with the depth."""
    return to_hex(tuple(1 + (0.12, 0.03)[depth % 2] * (np.array(to_rgb(colour)) - 1)))


def diagram(outline: Outline, terms: Mapping[str, float] | None = None, sides: Sides | None = None) -> Diagram:
    """Lay a concept out, with each term's score. Terms that fail are red."""
    return Diagram(_placed(outline, bool(terms)).size, list(_marks(outline, terms or {}, sides or {}, np.zeros(2))))
