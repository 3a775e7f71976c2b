"""An inventory: how many parts of each sort some examples have, whatever joins them.

Things of one kind that are built in many ways share no figure, and the shortest rule that fits a few of them fits by
chance. An inventory says many small things instead, so a new example that differs in one of them is still nearest.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from zeroc.concepts.concept import Concept
from zeroc.concepts.counts import Count
from zeroc.core.predicate import Word
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS

#: From this many parts of a sort, the number is not meant.
_MANY = 3
#: From this many examples, one may be outvoted.
_QUORUM = 5


def _number(scene: Scene, words: Sequence[str]) -> int:
    """Count the parts of a sort: a choice of kinds, and then some attributes."""
    kind, *attributes = map(Word.parse, words)
    kinds = {option.name for option in kind.options}
    parts = np.array([number for number in scene.listed.tolist() if scene.kind(number) in kinds], int)
    for word in attributes:
        parts = parts[scene.attribute(word, parts) <= HOLDS]
    return len(parts)


def _ranges(name: str, sorts: Mapping[str, Sequence[str]], numbers: np.ndarray) -> Concept:
    """Give each sort of part the range of its (examples, sorts) numbers."""
    parts = {}
    for (sort, words), own in zip(sorts.items(), numbers.T.tolist(), strict=True):
        count = Count(min(*own, _MANY), max(own) if max(own) < _MANY else None)
        parts[sort] = {"is": list(words), "count": str(count)}
    return Concept.from_dict({"name": name, "parts": parts})


def inventories(name: str, sorts: Mapping[str, Sequence[str]], examples: Sequence[Scene]) -> list[Concept]:
    """Return the inventory of all the examples, and then of all but each: one that is misread widens every range.

    Examples that all have the same numbers need none.
    """
    numbers = np.array([[_number(scene, words) for words in sorts.values()] for scene in examples], int)
    if (numbers == numbers[0]).all():
        return []
    outvoted = range(len(numbers)) if len(numbers) >= _QUORUM else ()
    rests = sorted((np.delete(numbers, each, 0) for each in outvoted), key=lambda rest: sorted(rest.tolist()))
    found = (_ranges(name, sorts, own) for own in (numbers, *rests))
    return list({repr(each.counts): each for each in found}.values())
