"""How names are compared, and which are taken."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from zeroc.core.errors import UsageError

#: The words of the program language. No predicate may have one of these names.
RESERVED = frozenset(
    {"exists", "forall", "count", "iota", "point", "describe", "equal", "greater_than", "less_than", "distinct"}
    | {"and", "or", "not", "lambda", "thing", "object", "same_object"}
)
_PLURALS = {"person": "people", "man": "men", "woman": "women", "child": "children", "mouse": "mice", "goose": "geese"}
_PLURALS |= {"foot": "feet", "tooth": "teeth", "knife": "knives", "leaf": "leaves", "shelf": "shelves"}


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """Return the form in which names are compared: case and the spelling of accents are ignored, and - is _."""
    return normalize("NFKC", name).strip().casefold().replace("-", "_")


def first_name(dotted: str, known: Iterable[str]) -> tuple[str | None, str]:
    """Split off the longest known name that a dotted one starts with. A known name may itself hold a dot.

    >>> first_name("Tail.first", ["head", "tail"]), first_name("tale.first", ["tail"])
    (('tail', 'first'), (None, 'tale.first'))
    """
    spelled, steps = {key(name): name for name in known}, dotted.split(".")
    for taken in range(len(steps), 0, -1):
        rest = ".".join(steps[taken:]).strip()
        if (name := spelled.get(key(".".join(steps[:taken])))) and (rest or taken == len(steps)):
            return name, rest
    return None, dotted


def check_new_name(name: str) -> None:
    """Refuse a name that a concept file or a program could not use for a word."""
    if not re.fullmatch(r"[^\W\d_][\w-]{0,63}", name) or key(name) in RESERVED:
        raise UsageError(f'"{name}" cannot name a word; use letters, digits and _, and no word of the program language')


def verb_forms(name: str) -> tuple[str, ...]:
    """Guess how a question would say a relation that is named by a verb.

    >>> {"lean on", "leaning on"} <= set(verb_forms("leans_on"))
    True
    """
    verb, _, rest = key(name).partition("_")
    stems = (verb, verb.removesuffix("s"), verb.removesuffix("es"))
    return tuple(dict.fromkeys(f"{stem}{end} {rest}".strip() for stem in stems for end in ("", "s", "es", "ing")))


def plurals(noun: str) -> tuple[str, ...]:
    """Guess the plurals of a noun that do not just add an s.

    >>> plurals("puppy"), plurals("steak_knife"), plurals("dog")
    (('puppies',), ('steak_knives',), ())
    """
    lead, _, last = noun.rpartition("_")
    plural = _PLURALS.get(last) or re.sub(r"(?<=[^aeiou])y$", "ies", last)
    return (f"{lead}_{plural}".lstrip("_"),) if plural != last else ()


def singular(noun: str) -> str:
    """Guess the singular of a noun that may be plural.

    >>> [singular(each) for each in ("zebras", "glasses", "puppies", "cactus", "dress", "mice")]
    ['zebra', 'glass', 'puppy', 'cactus', 'dress', 'mouse']
    """
    lead, _, last = noun.rpartition("_")
    if own := [one for one, several in _PLURALS.items() if several == last]:
        return f"{lead}_{own[0]}".lstrip("_")
    noun = re.sub(r"(?<=\w{2})ies$", "y", noun)
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<![siu'])s$", "", noun)
