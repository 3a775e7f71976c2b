"""Telling a misspelt noun from a rare one. The detector takes any text, and finds nothing for a slip."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from zeroc.core.errors import close_words
from zeroc.core.names import plurals, singular

if TYPE_CHECKING:
    from spellchecker import SpellChecker

#: What every scene is searched for, so that "the objects" of a picture, and acquisition, have something to go on.
EVERYDAY = (
    "person dog cat horse cow sheep bird car bus truck bicycle motorcycle train boat airplane chair table sofa bed "
    "bench cup bottle bowl plate book bag umbrella ball laptop phone television clock tree flower building window door"
)
#: More things that are often asked for.
_OFTEN = (
    "woman child baby elephant bear zebra giraffe rabbit monkey chicken duck traffic_light fire_hydrant stop_sign "
    "fire_truck wheel helmet backpack handbag suitcase frisbee snowboard skateboard surfboard kite tennis_racket "
    "glass wine_glass fork knife spoon saucer banana apple sandwich orange broccoli carrot pizza donut cake couch "
    "plant dining_table toilet mouse remote keyboard cell_phone microwave oven toaster sink refrigerator vase "
    "scissors teddy_bear toothbrush pillow mirror lamp guitar camera shirt shoe house bridge fence"
)
_COMMON = frozenset(f"{EVERYDAY} {_OFTEN}".split())
#: A word of fewer letters is too often an abbreviation, such as "tv" or "cpu".
_SHORTEST = 4


@cache
def _dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker(distance=1)


def _is_word(word: str) -> bool:
    """A question's plural has been made singular by a rule, which gives "tomatoe"."""
    forms = (form for form in (f"{word}s", f"{word}es", *plurals(word)) if singular(form) == word)
    return word in _COMMON or not (word.isascii() and word.isalpha()) or bool(_dictionary().known([word, *forms]))


def _mended(word: str) -> str:
    """Return the word that is one slip away: a common thing, or else the most frequent."""
    if _is_word(word):
        return word
    near = sorted(_dictionary().candidates(word) or (), key=lambda each: (-_dictionary()[each], each))
    common = [each for each in near if singular(each) in _COMMON]
    return next(iter(common or (near if len(word) >= _SHORTEST else ())), word)


@lru_cache(maxsize=1024)
def suggestion(noun: str) -> str:
    """Return what a noun may be a slip for, or nothing.

    >>> [suggestion(noun) for noun in ("saxaphone", "blak_dog", "elefant", "dinning_table", "trowel", "tv")]
    ['saxophone', 'black_dog', 'elephant', 'dining_table', '', '']
    """
    words = noun.split("_")
    if singular(noun) in _COMMON or (len(words) == 1 and _is_word(noun)):
        return ""
    mended = "_".join(map(_mended, words))
    near = [each for each in close_words(noun, sorted(_COMMON)) if each.count("_") == len(words) - 1]
    if near and singular(mended) not in _COMMON:
        return near[0]
    return mended if mended != noun else ""


def slip_for(noun: str) -> str:
    """Return the common thing that a noun is surely a slip for: it is no English word, and is one letter from that.

    >>> [slip_for(noun) for noun in ("hrose", "fire_hydrent", "gorse", "aeroplane", "cta")]
    ['horse', 'fire_hydrant', '', '', '']
    """
    if noun in _COMMON or len(noun) < _SHORTEST:
        return ""
    mended = "_".join(map(_mended, noun.split("_")))
    return mended if mended != noun and singular(mended) in _COMMON else ""
