"""The phrases that state a measure or ask for one: "six cells", "twice as long as", "how wide is"."""

import re
from collections.abc import Iterable, Iterator

from zeroc.questions.english.lexicon import BOUNDS, NUMERALS, Meaning, Phrase

#: The longest such phrase, in words.
_LONGEST = 12
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBERS = {word: number for number, word in enumerate(NUMERALS)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_MULTIPLES = {"half": 0.5, "twice": 2}
_LEADS = {lead.replace("_", " "): bound for leads, bound in BOUNDS.items() for lead in leads.split("/") if lead}
_LEADS |= {"under": "less_than", "within": "not greater_than"}
_ADJECTIVES = {"long": "length", "wide": "width", "tall": "height", "high": "height", "large": "area", "big": "area"}
_MORE = {"longer": "length", "wider": "width", "taller": "height", "larger": "area", "bigger": "area"}
_LESS = {"shorter": "length", "narrower": "width", "smaller": "area"}


def _group(name: str, options: Iterable[str]) -> str:
    return f"(?P<{name}>{'|'.join(options)})"


_LEAD = f"(?:{_group('lead', _LEADS)} )?"
_COMPOUND = f"(?:{'|'.join(_TENS)}) (?:{'|'.join(NUMERALS[1:10])})"
_NUMBER = _group("number", [r"\d{1,7}(?: \. \d{1,7})?", _COMPOUND, *_NUMBERS])
_UNIT, _END = "(?:cells|cell|pixels|pixel)", "(?= $)"
_ADJECTIVE, _SIDE = _group("word", _ADJECTIVES), _group("word", list(_ADJECTIVES)[:4])
_OF_ONE, _OF_TWO = _group("word", ["length", "width", "height", "area"]), _group("word", ["angle", "distance"])
#: Each token's patterns, with the measure of each unless its ``word`` gives that.
_PATTERNS = {
    # Said of a thing, and of a thing beside another.
    "MEASURED": {
        f"{_LEAD}{_NUMBER} (?:{_UNIT} )?{_SIDE}": "",
        f"{_group('word', [*_MORE, *_LESS])} than {_NUMBER}(?: {_UNIT}|{_END}|(?= are there))": "",
        f"(?:an |a |of )?{_OF_ONE} (?:of )?{_LEAD}{_NUMBER}(?: {_UNIT})?": "",
        f"(?:of )?{_LEAD}{_NUMBER} {_UNIT}": "area",
    },
    "AGAINST": {
        f"{_LEAD}(?:{_NUMBER} times|{_group('multiple', _MULTIPLES)}) as {_ADJECTIVE} as": "",
        f"{_LEAD}{_NUMBER} times {_group('word', _MORE)} than": "",
        f"(?:at )?(?:an angle of )?{_LEAD}{_NUMBER} degrees (?:to|with)": "angle",
        f"{_LEAD}{_NUMBER} {_UNIT} (?:away )?from": "distance",
        f"(?P<lead>within) {_NUMBER} {_UNIT} of": "distance",
    },
    # What starts a question for a measure; and the start and the end of one that compares it with a number.
    "HOWMUCH": {
        f"how {_SIDE} is": "",
        f"(?:what is|what's) the {_OF_ONE} of": "",
        f"(?:what is|what's) the {_OF_TWO} between": "",
        f"how many {_UNIT} does": "area",
        "how far (?:is|apart are)": "distance",
    },
    "WHETHER": {f"is the {_OF_TWO} between": "", f"is the {_OF_ONE} of": ""},
    "VALUE": {f"{_LEAD}{_NUMBER}(?: {_UNIT})?{_END}": "length", f"{_LEAD}{_NUMBER} degrees{_END}": "angle"},
}
_COMPILED = [
    (kind, re.compile(f"{each}(?= )"), measure) for kind, own in _PATTERNS.items() for each, measure in own.items()
]
#: Every word that they have.
WORDS = frozenset(re.findall("[a-z]{2,}", re.sub(r"<\w+>", "", " ".join(each.pattern for _, each, _ in _COMPILED))))


def _number(said: str) -> float:
    if said[:1].isdecimal():
        return float(said.replace(" ", ""))
    return _MULTIPLES.get(said) or sum(_NUMBERS[word] for word in said.split())


def amounts(words: Phrase, at: int, has_cells: bool) -> Iterator[tuple[int, tuple[Meaning, ...]]]:
    """Yield each such phrase that starts at a point, with its length. Its token's flag is a number and a comparison."""
    text = " ".join(words[at : at + _LONGEST]) + " "
    for kind, pattern, measure in _COMPILED:
        found = pattern.match(text)
        if not found or ("cell" in found[0] and not has_cells):
            continue
        said = found.groupdict("")
        word, bound = said.get("word", ""), _LEADS.get(said.get("lead", ""), "equal")
        if kind == "MEASURED" and word in _MORE | _LESS:
            bound = "greater_than" if word in _MORE else "less_than"
        number = _number(said.get("multiple") or said.get("number", ""))
        name = measure or (_ADJECTIVES | _MORE | _LESS).get(word, word)
        yield len(found[0].split()), (Meaning(kind, name, f"{number} {bound}"),)
