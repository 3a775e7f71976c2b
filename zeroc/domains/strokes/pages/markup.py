"""From a page's ink to its figures: dashes are joined, text is set aside, and the rest is gathered."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from zeroc.core.errors import InputError
from zeroc.domains.strokes.computed.patches import Patch
from zeroc.domains.strokes.inking.windows import dilated
from zeroc.domains.strokes.pages.contacts import with_touching
from zeroc.domains.strokes.pages.dashes import bridged, dashed_strokes
from zeroc.domains.strokes.pages.figures import figures_of
from zeroc.domains.strokes.pages.marks import Marks
from zeroc.domains.strokes.pages.text import text_of

#: The most marks of a page, with its letters, dashes and specks.
MAX_PIECES = 50_000
#: Beside text, two strokes join across no more than this many times a letter's height.
_WIDEST = 0.8


class Markup(NamedTuple):
    """What a page has beside solid strokes. Each layer has the size of its ink."""

    #: The line of text that each pixel is in, or 0; and the ink that was set aside with those.
    text: np.ndarray
    text_ink: np.ndarray
    #: The pixels that were filled in between dashes.
    gaps: np.ndarray
    #: The usual height of a letter, or 0.
    height: float = 0.0

    @property
    def widest(self) -> float:
        """The widest gap within a figure."""
        return _WIDEST * self.height or np.inf

    @classmethod
    def blank(cls, shape: tuple[int, ...]) -> "Markup":
        """Make that of a page with no text and no dash."""
        text, text_ink, gaps = (np.broadcast_to(kind(0), shape) for kind in (np.int32, np.float16, np.bool_))
        return cls(text, text_ink, gaps)

    def lines(self) -> list[Patch]:
        """Return the ink of each line of text."""
        places = enumerate(ndimage.find_objects(self.text), 1)
        return [Patch((rows.start, columns.start), self.text[rows, columns] == n) for n, (rows, columns) in places]


def sorted_out(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray, Markup]:
    """Return the ink of the drawing alone, with its dashed strokes made solid; its figures; and what was changed."""
    markup, marks = Markup.blank(ink.shape), Marks(ink > 0.5)
    if marks.count > MAX_PIECES:
        raise InputError(f"{marks.count} specks and marks, over the limit of {MAX_PIECES} for a drawing; crop it")
    if strokes := dashed_strokes(marks, ink):
        markup = markup._replace(gaps=bridged(strokes, ink.shape) & (ink <= 0.5))
        ink = np.maximum(ink, markup.gaps)
        marks = Marks(ink > 0.5)
    lines, height = text_of(marks)
    if lines.any():
        text = with_touching(marks.painted(lines), marks.labels > 0, height)
        beside = dilated((marks.labels > 0) & (text == 0), 1)
        aside = (text > 0) | (dilated(text > 0, 2) & ~beside)
        markup = markup._replace(text=text, text_ink=(ink * aside).astype(np.float16), height=height)
        ink = ink * ~aside
    return ink, figures_of(ink > 0.5, markup.widest), markup


def with_letters(ink: np.ndarray, markup: Markup) -> tuple[np.ndarray, np.ndarray]:
    """Put a page's text back, and return the ink and its figures. No letter joins another, or the drawing."""
    figures = figures_of(ink > 0.5, markup.widest)
    letters = figures_of(markup.text > 0, 0)
    return np.maximum(ink, markup.text_ink), np.where(letters, letters + figures.max(), figures)
