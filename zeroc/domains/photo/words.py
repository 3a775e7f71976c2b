"""The words for photographs. Any other noun goes to the detector when a concept or a question names it."""

from zeroc.core.predicate import Predicate, Vocabulary, by_key
from zeroc.domains.boxes import words as boxes

#: What every scene is searched for, so that "the objects" of a picture, and acquisition, have something to go on.
_EVERYDAY = (
    "person dog cat horse cow sheep bird car bus truck bicycle motorcycle train boat airplane chair table sofa bed "
    "bench cup bottle bowl plate book bag umbrella ball laptop phone television clock tree flower building window door"
)

NOUNS = tuple(Predicate(name, proposes=True) for name in _EVERYDAY.split())
COMPUTED = (
    *(word for word in boxes.WORDS if word.name != "same_color"),
    boxes.LARGER,
    *map(boxes.colour, boxes.COLOURS),
    boxes.SAME_COLOR,
)
#: This model has no folder in the package. The module of its name builds it.
COMPUTED_MODELS = (Vocabulary("photo", by_key([*NOUNS, *COMPUTED]), nouns=True),)
