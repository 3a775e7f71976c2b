"""Where one thing in a picture lies from another, as people say it. Each word is computed from the two boxes.

A word is a set of conditions. Each has a margin, which is 0 at its edge and is a share of the boxes' size, so no
word depends on a picture's resolution. The least margin gives the score.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from zeroc.core.formulas import Graded
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, by_key
from zeroc.core.proposer import CERTAIN
from zeroc.core.scene import Scene
from zeroc.core.tables import Arguments
from zeroc.domains.boxes.definitions import BOX_RELATIONS, BoxScorer, boxes_of, shared_extent, without_colour
from zeroc.domains.boxes.words import OF_THINGS

ROWS, COLUMNS = 0, 1
#: A lead that is plain. A margin of this much scores 0.999, and one as far short of the edge 0.001.
_PLAIN, _LOGIT_OF_PLAIN = 0.1, 7.0
#: Whole pixels often put a pair exactly on an edge, where a word and its negation would both hold.
_TIE = 1e-5


def _size(box: np.ndarray, axis: int) -> np.ndarray:
    return box[..., axis + 2] - box[..., axis] + 1


def _lesser(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
    return np.minimum(_size(a, axis), _size(b, axis))


def _lead(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
    """Return how far the first's centre lies before the second's."""
    return (b[..., axis] + b[..., axis + 2] - a[..., axis] - a[..., axis + 2]) / 2


def _some(share: np.ndarray) -> np.ndarray:
    """Return the margin by which a share is more than none. The edge is at a fortieth, so that none plainly fails."""
    return 4 * share - _PLAIN


def above(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The first's centre is higher, by a tenth of the lesser height."""
    return _lead(a, b, ROWS) / _lesser(a, b, ROWS) - _PLAIN


def left_of(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The first's centre is further left, by a tenth of the lesser width."""
    return _lead(a, b, COLUMNS) / _lesser(a, b, COLUMNS) - _PLAIN


def on(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The first reaches down to the second and ends higher, and its centre is over the second."""
    height = _lesser(a, b, ROWS)
    gap = b[..., 0] - a[..., 2] - 1
    reaches = _PLAIN - 2 * gap / height
    ends_higher = _some((b[..., 2] - a[..., 2]) / height)
    is_over = (_size(b, COLUMNS) / 2 - np.abs(_lead(a, b, COLUMNS))) / _lesser(a, b, COLUMNS)
    return reduce(np.minimum, (reaches, ends_higher, is_over))


def next_to(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """They share rows. Their gap is under the greater width, and their centres are a quarter of that apart."""
    shared, width = shared_extent(a, b), np.maximum(_size(a, COLUMNS), _size(b, COLUMNS))
    is_level = _some(shared[..., ROWS] / _lesser(a, b, ROWS))
    is_near = 1 + shared[..., COLUMNS] / width
    is_aside = np.abs(_lead(a, b, COLUMNS)) / width - 1 / 4
    return reduce(np.minimum, (is_level, is_near, is_aside))


MARGINS = {each.__name__: each for each in (above, left_of, on, next_to)}


def holds(name: str, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Tell whether a relation of boxes scores 0.5 or more."""
    return MARGINS[name](a, b) >= _TIE if name in MARGINS else BOX_RELATIONS[name](a, b)


@dataclass(frozen=True)
class MarginScorer(Graded):
    """Scores a word by its margin on the boxes of its arguments."""

    margin: Callable[[np.ndarray, np.ndarray], np.ndarray]

    def logits(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        boxes = scene.measured(boxes_of, *operands)[:, :4]
        margin = self.margin(*(boxes[each] for each in operands)) - _TIE
        return np.clip(margin * _LOGIT_OF_PLAIN / _PLAIN, -CERTAIN, CERTAIN).astype(np.float32)


@dataclass(frozen=True)
class _ConverseScorer:
    """Scores a relation by another, with the arguments exchanged."""

    other: str

    def __call__(self, scene: Scene, arguments: Arguments) -> np.ndarray:
        exchanged = Arguments(arguments.operands, arguments.members, arguments.rows[:, ::-1], {})
        return scene.model.scorer(self.other, 2)(scene, exchanged)


def _computed(word: Predicate) -> Predicate:
    if word.name in MARGINS:
        return word.scored_by(MarginScorer(MARGINS[word.name]))
    return word.scored_by(BoxScorer(without_colour(BOX_RELATIONS[word.name])))


#: The relations that any two things in a picture have.
BOX_WORDS = tuple(map(_computed, OF_THINGS))


def with_box_words(own: Sequence[Predicate], taken: Collection[str] = ()) -> list[Predicate]:
    """Put the relations of boxes before a user's own words, but for those whose names are ``taken``.

    A relation of the user's replaces the computed one of its name, and the converse of that follows it.
    """
    words, tables = by_key(BOX_WORDS), by_key(word for word in own if word.arity == 2)
    for name, word in by_key(BOX_WORDS).items():
        if name in tables:
            words[name] = replace(tables[name], wordings=(*tables[name].wordings, *word.wordings))
        elif word.converse in tables:
            words[name] = replace(word, on=tables[word.converse].on, scorer=_ConverseScorer(word.converse))
    kept = [word for name, word in words.items() if name not in taken]
    return kept + [word for word in own if word.arity == 1 or key(word.name) not in words]
