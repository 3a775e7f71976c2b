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


def _number(scene: Scene, words: Sequence[str]) -> int:
    """Count the parts of a sort: a choice of kinds, and then some attributes."""
    kind, *attributes = map(Word.parse, words)
    kinds = {option.name for option in kind.options}
    parts = np.array([number for number in scene.listed.tolist() if scene.kind(number) in kinds], int)
    for word in attributes:
        parts = parts[scene.attribute(word, parts) <= HOLDS]
    return len(parts)


def inventory(name: str, sorts: Mapping[str, Sequence[str]], examples: Sequence[Scene]) -> Concept | None:
    """Give each sort of part the range of its numbers. Examples that all have the same numbers need no inventory."""
    numbers = {sort: [_number(scene, words) for scene in examples] for sort, words in sorts.items()}
    if all(min(own) == max(own) for own in numbers.values()):
        return None
    parts = {}
    for sort, own in numbers.items():
        count = Count(min(*own, _MANY), max(own) if max(own) < _MANY else None)
        parts[sort] = {"is": list(sorts[sort]), "count": str(count)}
    return Concept.from_dict({"name": name, "parts": parts})
