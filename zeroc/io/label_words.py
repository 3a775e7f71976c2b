"""Making words of what people type in an annotation tool. No text that they type makes a file unreadable."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any
from unicodedata import normalize

from zeroc.core import registry
from zeroc.core.errors import UsageError
from zeroc.core.names import check_new_name, key, singular

#: How annotation tools spell the value of a tick box, or of a field that was left empty.
_TICKS = {"true": True, "false": False, "": None}
#: A value of more words is a remark, and must not be taken for a stretch of a question.
_LONGEST = 3


def word_of(text: str) -> str:
    """Spell a label so that a file and a program can name it."""
    return "_".join(re.findall(r"\w+", key(text))).strip("_")


def kind_names(labels: Iterable[Any]) -> dict[Any, str]:
    """Name each category, with ``_`` for its spaces and marks. Those that only marks tell apart keep them.

    >>> list(kind_names(["Cup (paper)", "C++", "C#", "t-shirt"]).values())
    ['Cup_paper', 'C++', 'C#', 't-shirt']
    """
    spaced = {label: "_".join(str(label).split()) for label in labels}
    distinct = {key(name): label for label, name in spaced.items()}
    shared = Counter(word_of(str(label)) for label in distinct.values())
    names = {}
    for label, name in spaced.items():
        bare = "_".join(re.findall(r"[\w-]+", normalize("NFC", str(label))))
        names[label] = bare if bare and shared[word_of(str(label))] == 1 else name
    return names


def _is_name(word: str) -> bool:
    try:
        check_new_name(word)
    except UsageError:
        return False
    return True


def attributes_of(given: Any) -> dict[str, Any]:
    """Read a mapping, a list of names that are ticked, or a list of ``name`` and ``value``. Blanks are left out."""
    if isinstance(given, list):
        given = dict((each["name"], each.get("value")) if isinstance(each, Mapping) else (each, True) for each in given)
    elif not isinstance(given, Mapping):
        given = {"attributes": given}
    found = {}
    for label, value in given.items():
        value = _TICKS.get(key(value), value) if isinstance(value, str) else value
        if value is not None:
            found[word_of(str(label))] = word_of(value) or key(value) if isinstance(value, str) else value
    return found


class LabelWords:
    """The words of a file's attributes and relations. Each names one thing, whatever the order of the annotations."""

    def __init__(
        self,
        kinds: Collection[str],
        attributes: Iterable[Mapping[str, Any]],
        relations: Iterable[str],
        computed: Collection[str] = (),
    ) -> None:
        """``computed`` names words known without the file. A tick or a relation replaces one; a value never."""
        self._kinds, self._taken = kinds, set(kinds)
        #: The attributes and relations that give no word.
        self.unread = dict[str, None]()
        ticks, values = dict[str, None](), Counter[tuple[str, str]]()
        for own in attributes:
            for name, value in own.items():
                if isinstance(value, bool):
                    ticks[name] = None
                elif isinstance(value, str):
                    values[name, value] += 1
                else:
                    self.unread[name] = None
        self.relations = [name for name in dict.fromkeys(relations) if self._claim(name, name)]
        self.flags = [name for name in ticks if self._claim(name, name)]
        #: For each attribute that holds text, the word for each of its values that has one.
        self.groups: dict[str, dict[str, str]] = {name: {} for name, _ in values}
        #: The attribute that each ``same_`` word compares.
        self.alike = {f"same_{name}": name for name in self.groups if name and self._claim(f"same_{name}", name)}
        self._taken.update(computed)
        words = {pair: self._word(*pair) for pair in sorted(values, key=lambda pair: self._precedence(pair, values))}
        for name, value in values:
            if word := words[name, value]:
                self.groups[name][value] = word

    def _claim(self, word: str, label: str) -> bool:
        free = _is_name(word) and word not in self._taken
        if free:
            self._taken.add(word)
        else:
            self.unread[label] = None
        return free

    @staticmethod
    def _precedence(pair: tuple[str, str], uses: Counter[tuple[str, str]]) -> tuple[bool, int, tuple[str, str]]:
        """Of attributes that share a value, "red" goes to "color", or else to the one that has it most often."""
        name, value = pair
        shipped = registry.shipped_words().get(value)
        return not (shipped and shipped.category == name.replace("colour", "color")), -uses[pair], pair

    def _word(self, name: str, value: str) -> str | None:
        """A value that is a category's name adds no word. One that cannot stand alone follows its attribute's name."""
        if value in self._kinds:
            return value
        plain = value.count("_") < _LONGEST and value not in ("yes", "no") and singular(value) not in self._kinds
        for word in [value] * plain + [f"{name}_{value}"]:
            if _is_name(word) and word not in self._taken:
                self._taken.add(word)
                return word
        return None
