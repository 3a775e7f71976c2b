"""How names are compared, and which are taken."""

import re
from functools import lru_cache
from unicodedata import normalize

from zeroc.errors import UsageError

#: The words of the program language. No predicate may have one of these names.
RESERVED = frozenset(
    {"exists", "forall", "count", "iota", "point", "describe", "equal", "greater_than", "less_than", "distinct"}
    | {"and", "or", "not", "lambda", "thing", "object", "same_object"}
)


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """Return the form in which names are compared: case and the spelling of accents are ignored, and - is _."""
    return normalize("NFKC", name).strip().casefold().replace("-", "_")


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
