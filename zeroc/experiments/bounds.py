"""The trial of ``where`` lines on drawings: is a figure told from one that is a little beyond a stated bound?"""

from itertools import combinations
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

import zeroc
from zeroc.data import pen
from zeroc.data.strokes.shapes import spin
from zeroc.experiments.trial import Measures, Setup, Trial

#: A figure's longest stroke, in the pen's units; and the pixels of one unit.
_LONGEST, _ZOOM = 32, (2.5, 8.0)
#: The ends of each of a figure's lines, and its angles in degrees.
_Drawn = tuple[list[tuple[complex, complex]], list[float]]


def _ray(length: float, degrees: float) -> complex:
    return complex(length * np.exp(1j * np.radians(degrees)))


def _corner(rng: np.random.Generator) -> _Drawn:
    angle = rng.uniform(25, 140)
    return [(0, _LONGEST), (0, _ray(_LONGEST / rng.uniform(1.2, 3), angle))], [angle]


def _apart(rng: np.random.Generator) -> _Drawn:
    angle, start = rng.uniform(8, 82), complex(rng.uniform(6, 20), rng.uniform(10, 16))
    return [(0, _LONGEST), (start, start + _ray(_LONGEST / rng.uniform(1.2, 3), angle))], [angle]


def _triangle(rng: np.random.Generator) -> _Drawn:
    angles = 25 + 105 * rng.dirichlet([1, 1, 1])
    least, middle, most = np.sort(angles).tolist()
    apex = _ray(_LONGEST * np.sin(np.radians(middle)) / np.sin(np.radians(most)), least)
    return [(0, _LONGEST), (_LONGEST, apex), (apex, 0)], [least, middle, most]


_FIGURES = {"corner": _corner, "apart": _apart, "triangle": _triangle}


class Bounds(Trial):
    """Each drawing is tried with a bound on either side of its true angle, and of its true ratio of lengths.

    It is right if the file whose bound it meets is present, and the other is absent. A figure that is not read fails.
    """

    task: Literal["bounds"]
    model: str = "sketch"
    figure: Literal["corner", "apart", "triangle"] = "corner"
    #: How far each bound lies from the truth.
    degrees: PositiveFloat = 6
    share: PositiveFloat = 0.15
    #: How unsteady the pen is, from 0 for a ruler. The truth is the figure that it was meant to draw.
    tremor: NonNegativeFloat = 0

    def _picture(self, rng: np.random.Generator, lines: list[tuple[complex, complex]]) -> np.ndarray:
        turn = spin(rng)
        paths = pen.shaken(rng, [turn * np.linspace(*ends, 40) for ends in lines], self.tremor)
        paths, shape = pen.framed(paths, rng.uniform(*_ZOOM), 20)
        return pen.scanned(rng, pen.inked(paths, shape, rng.uniform(1.5, 5)), rng.uniform(0, 6))

    def measure(self, setup: Setup, index: int) -> Measures:
        rng = setup.rng(index)
        lines, angles = _FIGURES[self.figure](rng)
        scene = setup.reader(self.model).scene(self._picture(rng, lines))
        names = "abc"[: len(lines)]
        joint = "not touches" if self.figure == "apart" else "meets"
        figure = {
            "parts": dict.fromkeys(names, "Line"),
            "relations": [[a, joint, b] for a, b in combinations(names, 2)],
        }

        def present(*where: str) -> bool:
            return zeroc.detect(scene, figure | {"where": list(where)}).present

        def told(line: str, met: float, missed: float) -> float:
            return float(present(line.format(met)) and not present(line.format(missed)))

        sign, angle = (1, max(angles)) if index % 2 else (-1, min(angles))
        lengths = [abs(stop - start) for start, stop in lines]
        ratio, margin = max(lengths) / min(lengths), sign * self.degrees
        return {
            "angle": told(f"angle(a, b) {'>' if sign > 0 else '<'} {{}}", angle - margin, angle + margin),
            "ratio": told("length(a) > {} * length(b)", ratio / (1 + self.share), ratio * (1 + self.share)),
            "found": float(present()),
        }
