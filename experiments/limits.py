"""Fit the limits of the baseline ``geometry`` on generated validation drawings, and print them.

    python experiments/limits.py

It descends from the present limits, one at a time, on the logistic loss of calling each guess a line, arc or circle.
"""

from itertools import product

import numpy as np
from scipy import ndimage

import zeroc
from zeroc.core.examples import Example
from zeroc.core.field import Field
from zeroc.core.media import Image
from zeroc.core.proposer import Guess
from zeroc.data.strokes.doodles import FIGURES, Doodles
from zeroc.experiments.fits import KINDS, Fits, Limits, Tracing
from zeroc.io.recipes import read_data_recipe
from zeroc.propose.family import family_of
from zeroc.training.dataset import VALIDATION

DRAWINGS = (
    (read_data_recipe("freehand"), 200),
    (Doodles(concepts=tuple(FIGURES), turn=180), 150),
    (read_data_recipe("handwritten"), 60),
    (read_data_recipe("characters"), 60),
)
#: The IoU with a true part from which a guess is one, and below which it is none.
RIGHT, WRONG = 0.88, 0.75
#: A part that is missed is lost, and a false one may still lose to another reading. So the first costs more.
MISSED = 4


def overlaps(example: Example, field: Field, guesses: list[Guess]) -> np.ndarray:
    """Return (guesses, kinds): the best IoU with a true part, or NaN for a guess that teaches nothing."""
    rows, columns = field.cells.position.round().astype(int).clip(0, np.subtract(field.shape, 1)).T
    parts = np.array([ndimage.binary_dilation(part.mask)[rows, columns] for part in example.parts])
    kinds = np.array([[part.primitive == kind for part in example.parts] for kind in KINDS])
    found = np.full((len(guesses), len(KINDS)), np.nan)
    for number, guess in enumerate(guesses):
        under = parts[:, guess.cells]
        unlabelled = example.notes.get("unlabelled") and under.any(0).mean() < 0.5
        if not guess.doubtful and not unlabelled:
            shared = under.sum(1)
            found[number] = (kinds * shared / (parts.sum(1) + len(guess.cells) - shared)).max(1)
    return found


def measured() -> tuple[Fits, np.ndarray]:
    """Return the fits and the overlaps of every guess in every drawing."""
    domain = zeroc.load_model("sketch").domain
    measures, pieces, truths = [], [], []
    for generator, count in DRAWINGS:
        for index in range(count):
            example = generator.example(0, index, VALIDATION)
            field = domain.encode(Image("", example.image))
            guesses = family_of(domain).guesses(field)
            fits = Fits.of(Tracing(field), [guess.cells for guess in guesses])
            pieces.append(fits.pieces + sum(map(len, measures)))
            measures.append(fits.measures)
            truths.append(overlaps(example, field, guesses))
    return Fits(np.concatenate(measures), np.concatenate(pieces)), np.concatenate(truths)


def fitted(fits: Fits, truths: np.ndarray) -> Limits:
    """Scale each limit up or down for as long as that lowers the loss."""

    def loss(limits: Limits) -> float:
        logits = limits.logits(fits)
        missed = np.logaddexp(0, -logits[truths >= RIGHT]).sum()
        false = np.logaddexp(0, logits[truths < WRONG]).sum()
        return (MISSED * missed + false) / len(truths)

    best = Limits()
    lowest = loss(best)
    for step in (1.3, 1.1, 1.1):
        for name, factor in product(Limits._fields, (step, 1 / step)):
            while True:
                tried = best._replace(**{name: float(f"{getattr(best, name) * factor:.2g}")})
                own = loss(tried)
                if own > lowest - 2e-5:
                    break
                best, lowest = tried, own
    return best


if __name__ == "__main__":
    print(fitted(*measured()))
