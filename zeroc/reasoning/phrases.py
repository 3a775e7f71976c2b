"""The words of a question: cutting its text into the tokens that the grammar reads."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from zeroc import registry
from zeroc.core.predicate import Predicate, Vocabulary
from zeroc.errors import ProgramError, close_words, hint
from zeroc.names import key, plurals, singular

_WORD = re.compile(r"[^\W_]+(?:'s)?|;")

_FIXED = {
    "BE": "is|are|has|have",
    "DO": "do|does",
    "THERE": "there",
    "THAT": "that|which",
    "NOT": "not|non",
    "AND": "and",
    "OR": "or",
    "THAN": "than",
    "IT": "it",
    "ITS": "its",
    "WHAT": "what",
    "WHAT BE": "what's",
    "DET": "the|a|an|any|some|another|every|each|all|all the|all of the|no",
    "SEMICOLON": ";",
    "VISIBLE": "visible",
    "HOWMANY": "how many|what number of|what is the number of|count|count the",
    "HOWBIG": "how big|how large",
    "NUMBEROF": "the number of",
    "EQUALNUMBER": "an equal number of|the same number of|equally many",
    "MORE": "more|fewer|less",
    "COMPARED": "greater than|less than|smaller than|larger than|equal to",
    "SAMEAS": "the same as",
    "MADEOF": "made of",
    "BEWHAT": "is what|has what|is made of what",
    "POINT": "point to|point at|pick|find|select",
    "": "both|either|other|else|also|in the picture|in the image|in the grid|in the scene",
}
#: ReaSCAN's commands, for a model that compares sizes. Only their object is sought, so verbs and adverbs say nothing.
_COMMANDS = {"POINT": "walk to|push|pull", "": "while zigzagging|while spinning|cautiously|hesitantly"}
#: Adjectives that compare an object with others of its kind, as the relation ``smaller`` and as its converse.
SMALLER, BIGGER = "smaller than some", "bigger than some"


class Meaning(NamedTuple):
    """A token's kind in the grammar, and the word, predicate or category that it stands for."""

    kind: str
    name: str
    swapped: bool = False


@dataclass(frozen=True)
class Said:
    """A token, and the characters of the question that it came from."""

    meaning: Meaning
    start: int
    text: str

    def error(self, problem: str) -> ProgramError:
        """Point at these words."""
        return ProgramError(f'question, character {self.start + 1}: "{self.text}" {problem}')


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold().replace("’", "'")))


class Phrasebook:
    """Every phrase that a question may use with one model and one library."""

    def __init__(self, vocabulary: Vocabulary, concepts: Iterable[str] = (), later: Collection[str] = ()) -> None:
        """A spelling keeps its first meaning, so the ``later`` concepts and the words that yield are added last."""
        self.vocabulary = vocabulary
        self.phrases: dict[tuple[str, ...], tuple[Meaning, ...]] = {}
        compares = "smaller" in vocabulary.predicates and "small" not in vocabulary.predicates
        for spelling, name in (("small", SMALLER), ("big", BIGGER), ("large", BIGGER)) if compares else ():
            self._add(spelling, Meaning("ADJECTIVE", name))
        for kinds, listed in [*_FIXED.items(), *(_COMMANDS.items() if compares else ())]:
            for spelling in listed.split("|"):
                self._add(spelling, *(Meaning(kind, spelling) for kind in kinds.split()))
        thing = "object" if getattr(vocabulary.predicates.get("object"), "on_demand", False) else "thing"
        self._add_noun(thing, ["thing", "object", "anything", "something"])
        for word in (word for word in vocabulary.predicates.values() if not word.yields):
            self._add_word(word)
        for name in (name for name in map(key, concepts) if name not in later):
            self._add_noun(name, [name, *registry.new_word(name, 1).wordings])
        for category in registry.categories():
            for spelling in {category, category.replace("color", "colour")}:
                self._add(spelling, Meaning("CATEGORY", category))
                self._add(f"the {spelling} of", Meaning("CATEGORYOF", category))
        if compares:  # Otherwise it compares two numbers.
            self.phrases["smaller", "than"] = (Meaning("RELATION", "smaller"),)
        for word in (word for word in vocabulary.predicates.values() if word.yields):
            self._add_later(word, key(word.name) in later)
        for name in later:
            self._add_noun(name, [name])
        self.longest = max(map(len, self.phrases))

    def _add(self, spelling: str, *meanings: Meaning) -> None:
        self.phrases.setdefault(_words(spelling), meanings)

    def _add_word(self, word: Predicate) -> None:
        name = key(word.name)
        if word.arity == 2:
            self._add_relation(name, word)
        elif word.proposes or word.category == "shape":
            self._add_noun(name, [name, *word.wordings, *plurals(name)])
        else:
            for spelling in (name, *word.wordings):
                self._add(spelling, Meaning("ADJECTIVE", name))

    def _add_later(self, word: Predicate, is_file: bool) -> None:
        """An attribute that is also a file's name is a noun. "Larger than" compares numbers only before a number."""
        for ending in ("", "s", " object", " objects") if is_file and word.arity == 1 else ():
            self._add(word.name + ending, Meaning("ADJECTIVE", key(word.name)), Meaning("NOUN", "object"))
        for spelling in (*word.wordings, *word.swapped):
            if spelling in _FIXED["COMPARED"].split("|"):
                number = self.phrases["the", "number", "of"]
                self._add(f"{spelling} the number of", *self.phrases.pop(_words(spelling)), *number)
        self._add_word(word)

    def _add_noun(self, name: str, spellings: list[str]) -> None:
        letter = name.removesuffix("shape")
        for spelling in [*spellings, *([f"{letter} shape", letter] if letter and letter != name else [])]:
            for ending in ("", "s", "es", "'s") if len(spelling) > 1 else ("", "s", "'s"):
                self._add(spelling + ending, Meaning("NOUN", name))

    def _add_relation(self, name: str, predicate: Predicate) -> None:
        if name.startswith("same_"):
            for noun in {name[5:], {"color": "colour", "col": "column"}.get(name[5:], name[5:])}:
                for lead in ("the same", "of the same", "made of the same", "in the same"):
                    self._add(f"{lead} {noun} as", Meaning("RELATION", name))
                    self._add(f"{lead} {noun}", Meaning("ALIKE", name))
                self._add(f"have the same {noun}", Meaning("ALIKE", name))
                self._add(f"have the same {noun} as", Meaning("BE", "have"), Meaning("RELATION", name))
        for spellings, swapped in ((predicate.wordings, False), (predicate.swapped, True)):
            for spelling in spellings:
                self._add(spelling, Meaning("RELATION", name, swapped))
        self._add(name, Meaning("RELATION", name))

    def _phrase(self, words: list[str], at: int) -> tuple[int, tuple[Meaning, ...]]:
        """Return the length of the longest known phrase at a point, or 0; and its meanings."""
        phrases = (tuple(words[at : at + n]) for n in range(min(self.longest, len(words) - at), 0, -1))
        return next(((len(each), self.phrases[each]) for each in phrases if each in self.phrases), (0, ()))

    def _any_noun(self, words: list[str], at: int) -> tuple[int, tuple[Meaning, ...]]:
        """Read unknown words as one noun, with a known noun that follows them: "fire trucks"."""
        end = next((n for n in range(at, len(words)) if self._phrase(words, n)[0]), len(words))
        size, meanings = self._phrase(words, end)
        if [each.kind for each in meanings] == ["NOUN"] and meanings[0].name != "thing":
            return end + size - at, (Meaning("NOUN", "_".join([*words[at:end], meanings[0].name])),)
        return end - at, (Meaning("NOUN", singular("_".join(words[at:end]))),)

    def tokens(self, question: str, reads: Callable[[str], bool] = lambda _: False) -> Iterator[Said]:
        """Take the longest known phrase at each point. A spelling is suggested only if it ``reads`` in its place."""
        found = list(_WORD.finditer(question.replace("’", "'")))
        words, at = [match[0].casefold() for match in found], 0
        if stray := re.search(r"[^\w\s;,.?!'’\"-]", question):
            raise Said(Meaning("", ""), stray.start(), stray[0]).error("cannot be part of a question")
        while at < len(words):
            size, meanings = self._phrase(words, at)
            if not size and self.vocabulary.nouns:
                size, meanings = self._any_noun(words, at)
            start, text = found[at].start(), question[found[at].start() : found[at + max(1, size) - 1].end()]
            if not size:
                around = question[:start], question[start + len(text) :]
                raise Said(Meaning("", ""), start, text).error(self._unknown(words[at], around, reads))
            yield from (Said(meaning, start, text) for meaning in meanings)
            at += size

    def _unknown(self, word: str, around: tuple[str, str], reads: Callable[[str], bool]) -> str:
        def fits(other: str) -> bool:
            return reads(other.join(around))

        if models := self.vocabulary.elsewhere(word) or self.vocabulary.elsewhere(word.removesuffix("s")):
            return f"is not a word of the model {self.vocabulary.model}; these know it: {', '.join(models)}"
        near = hint(word, filter(fits, close_words(word, {each for phrase in self.phrases for each in phrase})))
        return f"is not a known word{near or '; --program takes any question in the program language'}"
