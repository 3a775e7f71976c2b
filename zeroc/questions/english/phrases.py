"""The words of a question under one model: each stretch of its text, with the tokens that it may be."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from zeroc.core import registry
from zeroc.core.errors import ProgramError
from zeroc.core.names import key, plurals, singular
from zeroc.core.predicate import Nickname, Predicate, Swapped, Vocabulary
from zeroc.questions.cells import BACKGROUND, CELL, RECTANGLE, SQUARE, has_cells
from zeroc.questions.english import amounts, lexicon
from zeroc.questions.english.lexicon import IMPLIED, PLURAL, SWAPPED, THINGS, WORD, Meaning, Phrase
from zeroc.questions.geometry import ABUTS, NEAR, NEXT_TO

#: ReaSCAN's commands, for a model that compares sizes. Only their object is sought, so verbs and adverbs say nothing.
_COMMANDS = {"POINT": "walk to|push/pull", "": "while zigzagging/spinning|cautiously/hesitantly"}
#: What is said of a grid's cells, and of the holes of its objects.
_OF_GRIDS = {
    f"NOUN:{CELL}:{PLURAL}": "cells/pixels",
    f"NOUN:{CELL}": "cell/pixel",
    f"ADJECTIVE:{BACKGROUND} NOUN:{CELL}:{PLURAL}": "background|background/empty/blank cells/pixels",
    f"NON ADJECTIVE:{BACKGROUND} NOUN:{CELL}:{PLURAL}": "colored/coloured/filled/foreground cells/pixels",
    "ADJECTIVE:pixel NOUN:object": "single/isolated/lone pixel/cell",
    f"ADJECTIVE:pixel NOUN:object:{PLURAL}": "single/isolated/lone pixels/cells",
    "BE ADJECTIVE:hollow": "has/have a_hole/holes",
    "BE NOT ADJECTIVE:hollow": "has/have no hole/holes|do_not/does_not/don't/doesn't have a_hole/holes",
    "THAT BE ADJECTIVE:hollow": "with a_hole/holes",
    "THAT BE NOT ADJECTIVE:hollow": "without a_hole/holes|with no hole/holes",
    "RELATION:touches": "adjacent to",
    f"COMMON:which AMONG NOUN:{CELL}:{PLURAL}": "has/covers the? most cells/pixels",
    f"COMMON:rarest AMONG NOUN:{CELL}:{PLURAL}": "has/covers the? fewest/least cells/pixels",
}
#: Adjectives that compare an object with others of its kind, as the relation ``smaller`` and as its converse.
SMALLER, BIGGER = "smaller than some", "bigger than some"
RELATIVE = {"small": SMALLER, "big": BIGGER, "large": BIGGER}
#: After these, "a shape" is the letter's.
_BEFORE_A_LETTER = {(word,) for word in ("an", "the", "any", "every", "each", "which", "no", "another")}
_BEFORE_A_CLAIM = {(word,) for word in ("is", "are", "not", "also", "and", "or", "it", "they")}
_LONGEST = 12
Reading = tuple[Meaning, ...]


@dataclass(frozen=True)
class Said:
    """A token, with its place in the question."""

    meaning: Meaning
    start: int
    text: str

    def error(self, problem: str, kind: type[ProgramError] = ProgramError) -> ProgramError:
        """Point at these words."""
        return kind(f'question, character {self.start + 1}: "{self.text}" {problem}')


def _words(text: str) -> Phrase:
    return tuple(WORD.findall(text.casefold().replace("’", "'")))


@cache
def _likenesses(category: str) -> list[tuple[Phrase, Reading]]:
    return list(lexicon.entries(*lexicon.likenesses(category)))


@cache
def _fixed_words() -> frozenset[str]:
    return frozenset(word for phrase in lexicon.fixed()[0] for word in phrase) | (amounts.WORDS - {"cell", "cells"})


def compares_sizes(vocabulary: Vocabulary) -> bool:
    """Tell whether "small" and "big" are comparisons under a model."""
    return "smaller" in vocabulary.predicates and "small" not in vocabulary.predicates


def nicknames(vocabulary: Vocabulary) -> dict[str, list[list[Predicate]]]:
    """Map each nickname to the words that have it, category by category."""
    found: dict[str, dict[str | None, list[Predicate]]] = {}
    for word in vocabulary.predicates.values():
        for said in word.wordings:
            if isinstance(said, Nickname):
                found.setdefault(str(said), {}).setdefault(word.category, []).append(word)
    return {name: list(groups.values()) for name, groups in found.items()}


def wordings(word: Predicate) -> list[str]:
    """List the other ways to say a word, without its nicknames."""
    return [said for said in word.wordings if not isinstance(said, Nickname)]


def relation_wordings(vocabulary: Vocabulary) -> dict[str, dict[str, bool]]:
    """Give each relation the wordings that mean it, and say of each whether it exchanges the arguments.

    Where several have one, it goes to the relation of that name, or else to one that takes its arguments in
    that order, or else to the later: a user's own words come last.
    """
    relations = {name: word for name, word in vocabulary.predicates.items() if word.arity == 2}
    claims = [(said, name) for name, word in relations.items() for said in wordings(word)]
    claims.sort(key=lambda claim: not isinstance(claim[0], Swapped))
    owners = {_words(said): name for said, name in [*claims, *zip(relations, relations, strict=True)]}
    return {
        name: {said: isinstance(said, Swapped) for said in wordings(word) if owners[_words(said)] == name}
        for name, word in relations.items()
    }


def is_noun(word: Predicate) -> bool:
    """Tell whether a word says what a thing is, and not what it is like."""
    return word.arity == 1 and (word.proposes or word.category == "shape")


class Phrasebook:
    """Every phrase that a question may use with one model, the user's ``own`` files and the ``shipped`` ones.

    Files are given by the names that programs call them. A spelling keeps its first meaning in each
    part of speech, so the order in which they are added is the order of lookup.
    """

    def __init__(self, vocabulary: Vocabulary, own: Iterable[str] = (), shipped: Iterable[str] = ()) -> None:
        self.vocabulary = vocabulary
        self.phrases: dict[Phrase, Reading] = {}
        #: The adjectives that are spelled as the name of a file is.
        self._homonyms: dict[Phrase, Reading] = {}
        #: What "thing" stands for.
        self.thing = "object" if has_cells(vocabulary) else "thing"
        if compares_sizes(vocabulary):
            self.phrases |= {(spelling,): (Meaning("ADJECTIVE", name),) for spelling, name in RELATIVE.items()}
            self.phrases |= dict(lexicon.entries(*_COMMANDS.items()))
        for name in own:
            self._add_file(name)
        mine = set(self.phrases)
        self._add_noun("thing", THINGS[:2])
        self._relations = relation_wordings(vocabulary)
        for word in vocabulary.predicates.values():
            self._add_word(word)
        if NEXT_TO in vocabulary.predicates:  # That is side by side, but a cup on a plate is near it.
            for spelling in ("near", "near to", "close to"):
                self._add(spelling, Meaning("RELATION", NEAR))
        self._add_nicknames()
        for name in shipped:
            self._add_file(name)
        if has_cells(vocabulary):
            self._add_grid_words(mine)
        if "behind" in vocabulary.predicates:  # Solids stand apart, so they touch only in the picture.
            for spelling in ("touch", "touches", "touching"):
                self._add(spelling, Meaning("RELATION", ABUTS))
        for colour in registry.words_of("color", vocabulary):
            self._add(f"bright {colour}", Meaning("ADJECTIVE", colour))
        self._add_noun("thing", THINGS[2:])
        alike = {name.removeprefix("same_") for name in vocabulary.predicates if name.startswith("same_")}
        for category in sorted(alike | registry.categories().keys()):
            self.phrases = dict(_likenesses(category)) | self.phrases
        self.known = _fixed_words().union(*self.phrases)

    def _add(self, spelling: str, *meanings: Meaning) -> None:
        self.phrases.setdefault(_words(spelling), meanings)

    def _add_file(self, name: str) -> None:
        spelled = key(name)
        attribute = self.vocabulary.attribute(spelled)
        if attribute:
            self._homonyms[_words(spelled)] = (Meaning("ADJECTIVE", spelled),)
            self.phrases.pop(_words(spelled), None)
        like = registry.shipped_words().get(spelled)
        self._add_noun(name, [spelled, *(wordings(like) if like and is_noun(like) else ())])

    def _add_grid_words(self, mine: set[Phrase]) -> None:
        """A rectangle or a square is solid or an outline, and a pixel is a cell. The user's own names come first."""
        said = dict(lexicon.entries(*_OF_GRIDS.items()))
        said |= {("rectangle" + end,): (self._noun(RECTANGLE, end),) for end in ("", "s")}
        said["rectangular",] = (Meaning("ADJECTIVE", RECTANGLE),)
        self.phrases |= {phrase: reading for phrase, reading in said.items() if not {phrase, phrase[-1:]} & mine}
        if ("square",) not in mine and "square" not in self.vocabulary.added:
            self.phrases |= {("square" + end,): (self._noun(SQUARE, end),) for end in ("", "s")}
            # The model's attribute holds of any part whose box is square, such as an L.
            self._homonyms["square",] = (Meaning("ADJECTIVE", SQUARE),)

    def spelled(self, typed: list[str]) -> list[str]:
        """Fold the case of a question's words. A capital on "Pixel" alone names the library's object of one cell."""
        words = [word.casefold() for word in typed]
        for n, word in enumerate(words[1:], 1):
            if ("single", word) in self.phrases and typed[n] in ("Pixel", "Pixels") and typed[n - 1].islower():
                words[n] = word if words[n - 1] in ("single", "isolated", "lone") else f"single {word}"
        return words

    def _add_word(self, word: Predicate) -> None:
        name = key(word.name)
        if word.arity == 2:
            for spelling, swapped in self._relations[name].items():
                self._add_relation(spelling, Meaning("RELATION", name, SWAPPED * swapped))
            if not name.startswith("same_"):
                self._add_relation(name, Meaning("RELATION", name))
        elif is_noun(word):
            self._add_noun(name, [name, *wordings(word)])
        else:
            for spelling in (name, *wordings(word)):
                self._add(spelling, Meaning("ADJECTIVE", name))

    def _add_nicknames(self) -> None:
        for name, groups in nicknames(self.vocabulary).items():
            if is_noun(groups[0][0]):
                self._add_noun(key(groups[0][0].name), [name])
            options = ["|".join(key(word.name) for word in own) for own in groups]
            self._add(name, *(Meaning("ADJECTIVE", each, IMPLIED * (len(options) > 1)) for each in options))

    def _add_relation(self, spelling: str, meaning: Meaning) -> None:
        self._add(spelling, meaning)
        for joiner in ("and", "or"):
            for lead in {spelling, spelling.removesuffix(" of")}:
                self._add(f"{lead} {joiner}", meaning, Meaning("JOIN", joiner))

    @staticmethod
    def _noun(name: str, ending: str) -> Meaning:
        return Meaning("NOUN", name, PLURAL * (ending.endswith("s") and ending != "'s"))

    def _add_noun(self, name: str, spellings: Iterable[str]) -> None:
        letter = key(name).removesuffix("shape")
        if letter and letter != key(name):
            spellings = [*spellings, f"{letter} shape", letter]
        for spelling in spellings:
            for ending in ("", "s", "es", "'s") if len(spelling) > 1 else ("", "s", "'s"):
                self._add(spelling + ending, self._noun(name, ending))
            for plural in plurals(spelling):
                self._add(plural, Meaning("NOUN", name, PLURAL))

    def _listed(self, phrase: Phrase) -> list[Reading]:
        """Return a phrase's readings in the fixed lexicon, which has its numbers only as words."""
        listed = lexicon.fixed()[0].get(phrase, [])
        figures = [int(word) for word in phrase if word.isdecimal() and len(word) < 8]
        if listed or not figures:
            return listed
        return [each for said, each in lexicon.entries(*lexicon.number_entries(figures[0])) if said == phrase]

    def _readings(self, phrase: Phrase) -> list[Reading]:
        own = [table[phrase] for table in (self.phrases, self._homonyms) if phrase in table]
        if phrase not in lexicon.fixed()[1]:
            found = own + self._listed(phrase)
        else:
            found = self._listed(phrase) + (own if len(phrase[0]) > 2 else [])
        # A noun may describe another, an adjective may start a claim, and some words stand in for their noun.
        for reading in list(found):
            kind = reading[-1].kind if reading else ""
            if kind == "NOUN" and len(reading) == 1 and own == [reading]:
                found.append((Meaning("ADJECTIVE", reading[0].name),))
            elif kind == "ADJECTIVE":
                found.append((Meaning("CLAIM"), *reading))
            elif kind in ("HOWMANY", "VARIETY", "WHAT", "CATEGORY"):
                found.append((*reading, Meaning("NOUN", "it", PLURAL * (kind in ("HOWMANY", "VARIETY")))))
        return found

    def options(self, words: Phrase, at: int) -> list[tuple[int, Reading]]:
        """List the ways to read what starts at a point, with their lengths, the longest first."""
        sizes = range(min(_LONGEST, len(words) - at), 0, -1)
        found = [(size, reading) for size in sizes for reading in self._readings(words[at : at + size])]
        found = sorted([*amounts.amounts(words, at, has_cells(self.vocabulary)), *found], key=lambda each: -each[0])
        if words[at] == "," and at == self._options_start(words):
            return [(1, (Meaning("OPTIONS"),))]
        if words[at] == "a" and words[at - 1 : at] not in _BEFORE_A_LETTER:
            found = [(size, reading) for size, reading in found if words[at : at + size] != ("a", "shape")]
        if words[at : at + 1] in self._homonyms and self._leads_to_adjective(words[at - 1 : at]):
            found.sort(key=lambda option: (-option[0], any(each.kind == "NOUN" for each in option[1])))
        return found or [self._any_noun(words, at)] * self.vocabulary.nouns

    def _options_start(self, words: Phrase) -> int | None:
        """Find the comma of "which is smaller, the cube or the ball". One between words of a kind only makes a list."""
        if words[0] not in ("what", "which") or "or" not in words:
            return None
        for at in (n for n in range(words.index("or") - 1) if words[n] == ","):
            before, after = (self.phrases.get((words[n],), (Meaning(""),))[-1].kind for n in (at - 1, at + 1))
            if words[at + 1] in ("the", "a", "an") or after not in ("", before):
                return at
        return None

    def _leads_to_adjective(self, before: Phrase) -> bool:
        """After a noun or a verb, "square" is an adjective: "Is the red object square?" """
        after_noun = before != ("a",) and any(each.kind == "NOUN" for each in self.phrases.get(before, ()))
        return after_noun or before in _BEFORE_A_CLAIM

    def _any_noun(self, words: Phrase, at: int) -> tuple[int, Reading]:
        """Read unknown words as one noun, with a known noun that follows them: "fire trucks"."""
        end = next((n for n in range(at + 1, len(words)) if words[n] in self.known), len(words))
        last = self.phrases.get(words[end : end + 1], (Meaning(""),))[0]
        if last.kind == "NOUN" and last.name != "thing":
            return end + 1 - at, (last._replace(name="_".join([*words[at:end], last.name])),)
        said = "_".join(words[at:end])
        return end - at, (Meaning("NOUN", singular(said), PLURAL * (singular(said) != said)),)


def words_of(question: str) -> list[re.Match[str]]:
    """Cut a question into words and marks, without the marks at its ends."""
    text = re.sub(r"(?i)(?<=\band)/(?=or\b)", " ", question.replace("’", "'").rstrip(" \t\r\n/\\<>"))
    if stray := re.search(r"[^\w\s;:,.?!'\"-]", text):
        raise Said(Meaning(""), stray.start(), stray[0]).error("cannot be part of a question")
    found = list(WORD.finditer(text))
    spoken = [n for n, each in enumerate(found) if each[0][0].isalnum()]
    return found[spoken[0] : spoken[-1] + 1] if spoken else []
