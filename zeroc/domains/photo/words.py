"""The words for photographs. Any other noun goes to the detector when a concept or a question names it."""

from zeroc.core.predicate import Predicate, Vocabulary, by_key
from zeroc.domains.boxes import words as boxes
from zeroc.domains.photo.spelling import EVERYDAY, slip_for

NOUNS = tuple(Predicate(name, proposes=True) for name in EVERYDAY.split())
COMPUTED = (
    *boxes.OF_THINGS,
    boxes.LARGER,
    *map(boxes.colour, boxes.COLOURS),
    boxes.SAME_COLOR,
)
#: This model has no folder in the package. The module of its name builds it.
COMPUTED_MODELS = (Vocabulary("photo", by_key([*NOUNS, *COMPUTED]), nouns=True, slip_for=slip_for),)
