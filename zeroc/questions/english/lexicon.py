"""The words of questions that belong to no model.

An entry maps tokens to their spellings. A token is ``KIND:name:flag``. In a spelling, ``/`` parts a slot's options,
``_`` is a space within one, and a slot that ends in ``?`` may be left out. Earlier entries are tried first.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from zeroc.core import registry

Phrase = tuple[str, ...]
WORD = re.compile(r"[^\W_]+(?:'[st]\b)?|[;,.?!:]|(?<=\s)-+(?=\s)")


class Meaning(NamedTuple):
    """A token's kind in the grammar; the word, category or measure that it stands for; and how it is used."""

    kind: str
    name: str = ""
    flag: str = ""


SWAPPED, PLURAL = "swapped", "plural"
#: One of the several words in a nickname, which a stated word overrules: "gold rubber" is no metal.
IMPLIED = "implied"
#: A verb of having, which cannot say what kind a thing is; and a determiner that takes its things for granted.
HAVING, DEFINITE = "having", "definite"
#: Words for any part at all.
THINGS = ("thing", "object", "item", "shape", "figure", "piece")
_THE, _OF_THE = "the/these/those", "of_the/of_these/of_those/of_all_the/of_all_of_the"
_SCENE = "in/of/within the/this picture/image/photo/photograph/scene/group/frame/grid/drawing"
_MADE, _SEEN = "made/composed of/from/out_of", "partially/partly/slightly/somewhat/being?"
_MOSTLY_HIDDEN = "mostly/largely hidden/obscured/blocked/covered"
_FAR, _NEAR = "farthest/furthest", "closest/nearest"
_US = "the_camera/the_viewer/the_front/the_foreground/you/us/me"
NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_ORDINALS = ("second/2nd", "third/3rd", "fourth/4th", "fifth/5th")
_OCCURS = "is/are? only? appears/appear/occurs/occur/found/seen/shown/used/represented/present? only/exactly/just?"
_IS_NOT, _HAS_NOT = "isn't/aren't/isnt/arent", "do_not/does_not/don't/doesn't have"
#: How a number may be led, and the comparison that it then asks for.
BOUNDS = {
    "": "",
    "only/exactly/just/precisely/a_total_of": "equal",
    "more_than/over/greater_than": "greater_than",
    "fewer_than/less_than": "less_than",
    "at_least/no_fewer_than/no_less_than/not_fewer_than/not_less_than": "not less_than",
    "at_most/no_more_than/not_more_than": "not greater_than",
}

_FUNCTION = {
    "BE": "is/are/appear/appears/look/looks/seem/seems|is/are of",
    f"BE::{HAVING}": "has/have",
    "BE:shared": "is/are shared by",
    "BE DENIED": _IS_NOT,
    "BE NOT": _IS_NOT,
    f"BE::{HAVING} DENIED": _HAS_NOT,
    f"BE::{HAVING} NOT": _HAS_NOT,
    "DO": "do/does",
    "DO DENIED": "don't/doesn't",
    "BE THERE": "can/do you/i/we see/find/count|are/is left/remaining|remain/remains/exist"
    "|would/will there be/be_left|would/will remain/be_left",
    "THERE BE": "there's/theres",
    "THERE": "there",
    "BE THERE MORE:greater_than": "are the more",
    "THAT": f"that/which|which/which_one {_OF_THE}",
    "AS": "as/than/from/to/with|as there are/is",
    "THAT BE": "that's/thats|the is/are",
    f"THAT BE::{HAVING}": "with/having",
    f"THAT BE::{HAVING} NOT": "without",
    "DENIED": "not/neither",
    "NON": "non",
    "NOT": "not/non/neither",
    "AND": "and",
    "ALSO": "and/but/yet",
    "ALSO NOT": "nor",
    "ALSO DENIED": "nor",
    "ONLY": "only/just|nothing but",
    "DIRECTLY": "directly/immediately/just",
    "PLUS": "and/,_and/,|as well as",
    "OR": "or/and_or/,_or/,",
    "ELSE": "or/,_or/,|instead of|rather than",
    "THAN": "than/then there_are/there_is?|are there than/then",
    "IT": "it",
    f"IT::{PLURAL}": "they/them/these",
    "ITS": "its/their/it's",
    "WHAT": "what/which",
    "WHAT BE": "what's/whats",
    "DET:the": f"{_THE}|that/this",
    "DET:the SOLE": "the only/lone/single/sole",
    "DET:a": f"a/an/any/some|any/some/either/one {_OF_THE}|either of the two",
    "DET:every": "every/each/all|all of",
    f"DET:every:{DEFINITE}": f"all {_THE}|all/each {_OF_THE}",
    "DET:the NUMBER:2": f"both {_THE}/{_OF_THE}/of?",
    "DET:both": "both",
    "FLOATING:every": "all/each",
    "FLOATING:most": "mainly/mostly",
    "DET:no": f"no/neither|none/neither {_OF_THE}",
    "DET:either": "either the?",
    "DET:most": f"most/more|most/more/the_majority/a_majority/more_than_half/over_half {_OF_THE}/of",
    "DET:half": f"exactly? half {_OF_THE}/the",
    "DET:a OTHER": "another/a_different",
    "DET:every NOUN:thing": "everything",
    "DET:no NOUN:thing": "nothing",
    "NOUN:thing EXCEPT": "anything/something but",
    "DET:every NOUN:thing EXCEPT": "everything but",
    "NOUN:thing": "anything/something",
    "NOUN:thing THAT BE": "anything/something",
    "OTHER NOUN:thing": "anything/something else",
    "DET:no OTHER NOUN:thing": "nothing else",
    f"DET:the OTHER NOUN:one:{PLURAL}": "all/all_of? the? others|the rest|the rest of them",
    f"DET:the OTHER NOUN:thing:{PLURAL}": "everything else",
    "DET:a OTHER NOUN:one": "any others",
    "NOUN:peer": "each other|one another|eachother",
    "OTHER": "other/remaining|rest of the",
    "HOWMANY": f"how/hoe many/man/may total/individual/separate? {_OF_THE}/of?|count the?"
    f"|count the number of|what number of? {_OF_THE}?"
    "|what_is/what's the total/combined? number/amount/count/sum of",
    "HOWMANYMORE:more": "how many more",
    "HOWMANYMORE:fewer": "how many fewer/less",
    "HOWBIG": "how big/large",
    "NUMBEROF": "the total? number/amount/quantity/count of",
    "EQUALNUMBER": "an_equal/equal/the_same/an_even number/numbers/amount/amounts of|equally many|as many",
    "MORE:greater_than": "more",
    "MORE:less_than": "fewer/less",
    "COMPARED:greater_than": "greater/larger/more/higher/bigger than",
    "COMPARED:less_than": "less/smaller/fewer/lower than",
    "COMPARED:equal": "equal to",
    "EQUAL": "equal|the same",
    "SAMEAS": "the same as",
    "OUTNUMBER": "outnumber/outnumbers",
    "ARITHMETIC:minus": "minus",
    "ARITHMETIC:plus": "plus",
    "MADEOF": _MADE,
    "CATEGORY:shape": "in the shape/form of",
    "BEWHAT": "is/are/has/have what/which|is/are made of/from what/which",
    "SHARE": "have",
    "SHARE:shared": "share|have in common",
    "POINT": "point to/at|pick/find/select",
    "BREAK": ";/./?/!/:/-",
}
_EXCEPTIONS = "except for?|other than|besides|apart/aside from|excluding|ignoring|not counting/including"
_REST = {
    "BREAK": ",",
    "OPTIONS": ",/-/:/;",
    "ALSO NOT": "instead of|rather than",
    "EXCEPT": _EXCEPTIONS.replace("|besides", ""),
    "REMOVE": "if/after/when you/we/i remove/removed/take_away/took_away/ignore/subtract/exclude/don't_count"
    f"|after removing|{_EXCEPTIONS}",
    "REMOVE DET:the": "without the",
    "IF": "if/when/after",
    "REMOVED": "is/are/was/were removed/gone/taken_away",
    "AMONG": "of/among/amongst/out_of/in",
    "ABSENT": "is/are missing/absent|is/are not present/shown/here/there|does_not/doesn't/do_not/don't appear/occur",
    "COMMON:which": "the? most common/prevalent/frequent/popular/dominant/plentiful/represented/prominent/numerous/"
    "abundant/used/frequently/often|the? commonest/predominant/dominant/majority|there the? most/more of"
    "|appears/occurs/seen/shown/used/represented/shared/repeated/has the? most often/frequently/objects?"
    "|is the most|has the most/largest/greatest/highest number of objects/items/things"
    "|do the? most objects/items/things share/have/have_in_common",
    "COMMON:rarest": "the? least common/prevalent/frequent/popular/represented/used|the? rarest"
    "|there the? least/fewest of|appears/occurs/seen/shown/used/represented/shared/has the? least/fewest"
    " often/frequently/objects?",
    "TIMES:1:equal": f"{_OCCURS} once|{_OCCURS} in/on/by only? one {'/'.join(THINGS)}",
    "TIMES:2:equal": f"{_OCCURS} twice",
    "TIMES:2:not less_than": f"is/are? repeated/duplicated|repeat/repeats itself?|{_OCCURS} more than once",
    "NUMBER:2:not less_than": "multiple/several",
    "NUMBER:2": "a? pair of",
    "NUMBER:1:equal": "a single",
    **{f"{kind}:{n}": word for kind in ("ORDINAL", "RANKED") for n, word in enumerate(_ORDINALS, 1)},
    "NOUN:one": "one",
    f"NOUN:one:{PLURAL}": "ones",
    "ALIKE": "exactly? the_same/identical/alike",
    "ALIKE:odd AS": "match/matches/matching",
    "IDENTICAL": "identical/matching",
    "ODD": "unique/different/odd|odd one out|one of a kind",
    "ODD NOUN:one": "odd one out",
    f"ALIKE:odd:{SWAPPED} AS": "different from/than/to|unlike|differs from",
    "BETWEEN": "in/sandwiched? between|inbetween|in the middle/center/centre of",
    "RELATION:next_to": "right? next to|beside/besides/near/by/neighboring|beside of|close/adjacent/near to",
    f"RELATION:hides:{SWAPPED}": f"{_SEEN} hidden/obscured/blocked/covered/obstructed from_view? by"
    f"|{_SEEN} hidden/hiding/obscured behind",
    "RELATION:hides": f"{_SEEN} hiding/obscuring/blocking/covering/hides/obscures/blocks/covers",
    "NEAREST:distance:-": f"the? {_NEAR} to?",
    "NEAREST:distance:+": f"the? {_FAR} away? from",
    "NEAREST:distance:-~": "closer/nearer to",
    "NEAREST:distance:+~": "further/farther away? from",
    "DIRECTLY": "right",
    "NEAREST:distance:to": "to/from",
    "PLACE:distance:+": "alone|by itself|stands/standing alone",
    "HIDDEN": f"{_SEEN} hidden/obscured/blocked/obstructed/covered/hiding from_view?",
    "MOSTLY": f"{_MOSTLY_HIDDEN} from_view?",
    f"MOSTLY RELATION:hides:{SWAPPED}": f"{_MOSTLY_HIDDEN} by/behind",
    "NOT HIDDEN": "completely/fully/entirely/totally visible|unobstructed/unobscured",
    "THAT BE HIDDEN": f"{_SEEN} hidden/obscured/blocked/obstructed/covered/hiding from_view?",
}
#: Each measure and direction: its superlatives, its comparatives, and the sides that lie that way.
_DIRECTIONS = {
    "size:+": ("largest/biggest", "larger/bigger", ""),
    "size:-": ("smallest/tiniest/littlest", "smaller/tinier", ""),
    "height:+": ("tallest", "taller", ""),
    "height:-": ("shortest", "shorter", ""),
    "length:+": ("longest", "longer", ""),
    "across:-": ("leftmost/left_most", "further_left/farther_left", "left/west"),
    "across:+": ("rightmost/right_most", "further_right/farther_right", "right/east"),
    "base:+": (f"frontmost/front_most/foremost/{_NEAR}", "closer/nearer", "front/foreground/forefront/forward"),
    "base:-": (
        f"backmost/back_most/rearmost/{_FAR}/most_distant",
        "further/farther/further_back/farther_back/further_away/farther_away",
        "back/rear/background",
    ),
    "down:-": ("topmost/top_most/highest/uppermost", "higher", "top/upper"),
    "down:+": ("bottommost/bottom_most/lowest", "lower", "bottom"),
    "offset:-": ("most_central/centermost", "", "middle/center/centre/central"),
}
#: The phrases that change no meaning, with those of ``_IN_VIEW``. No other is read as nothing.
_IDLE = (
    "both/either/also/still/actually/please/altogether/,|in? total|all together"
    "|located/positioned/situated/sitting/placed/lying/standing/sit/sits/being/anywhere/looking"
    f"|{_MADE}|can you see/count|do you see|can be seen/found|;/./!/:"
)
_IN_VIEW = f"{_SCENE}|visible/present/shown/pictured/showing/here/displayed/depicted/seen|in view"
_CATEGORIES = {
    "color": "color/colour/shade/hue",
    "material": "material/texture/finish/substance",
    "shape": "shape/form",
    "size": "size",
}


def spellings(pattern: str) -> Iterator[Phrase]:
    """Expand a pattern.

    >>> list(spellings("far? left/right_hand|west"))
    [('far', 'left'), ('far', 'right', 'hand'), ('left',), ('right', 'hand'), ('west',)]
    """
    for spelling in pattern.split("|"):
        slots = [slot.removesuffix("?").split("/") + [""] * slot.endswith("?") for slot in spelling.split()]
        yield from (tuple(" ".join(chosen).replace("_", " ").split()) for chosen in product(*slots))


def _directions() -> Iterator[tuple[str, str]]:
    for way, (most, more, sides) in _DIRECTIONS.items():
        yield f"SUPER:{way}", most
        yield f"PLACE:{way}", f"the? {most}"
        if more:
            seen = "to_the_camera/from_the_camera/to_the_front?" * way.startswith("base")
            yield f"COMPARATIVE:{way}", f"{more} {seen} than"
            yield f"SUPER:{way}~", more
        if sides:
            at, side = "on_the/to_the/at_the/in_the/toward_the/towards_the", "side/hand_side/edge/corner?"
            yield f"SIDED:{way}", f"far/very {sides}"
            yield f"SUPER:{way}", f"{_FAR} {sides}"
            yield f"SIDED:{way}~", sides
            yield f"PLACE:{way}", f"{at} far/very/extreme/{_FAR} {sides} {side}|{at} {sides} most {side}"
            yield f"PLACE:{way}", f"the? {_FAR}/most/far {at}/in/to? {sides}|the? {_NEAR} to the {sides} {side}"
            yield f"PLACE:{way}", f"from the far? {sides}"
            yield f"PLACE:{way}~", f"{at}/in/up {sides} {side}"
            yield f"SIDE:{way}~", f"{sides} {side}"
    yield "PLACE:offset:-~", "in the middle/center/centre of all/all_of? the others/rest/objects/other_objects"
    yield "PLACE:base:+", f"the? {_NEAR} to {_US}|the? {_NEAR} in view|upfront"
    yield "PLACE:base:-", f"the? {_FAR} away|the? {_FAR} away? from {_US}|away from {_US}"


def _categories() -> Iterator[tuple[str, str]]:
    for category in registry.categories():
        one = _CATEGORIES.get(category, category)
        several = "/".join(f"{each}s" for each in one.split("/"))
        kind = "type_of/kind_of/sort_of/object?"
        yield f"CATEGORY:{category}", f"{kind} {one} of?|{one} of object"
        yield f"CATEGORY:{category}:{PLURAL}", several
        yield f"ASPECT:{category}", f"in {one}"
        yield f"WHAT CATEGORY:{category}", f"which {one}"
        yield f"WHAT BE ITS CATEGORY:{category}", f"what is that {one}"
        yield f"CATEGORYOF:{category}", f"the? {one}/{several} of/for"
        yield f"CATEGORYOF:{category}:shared", f"the {one} shared by"
        varied = "different/distinct/unique/kinds_of/types_of/different_kinds_of/different_types_of"
        # "How many shapes" counts the objects.
        lead = f"how many total? {varied}{'?' * (category != 'shape')} {several}"
        yield f"VARIETY:{category}", f"{lead} of/do?|{lead} are/are_there? among|{lead} are there of/for"
        yield f"VARIETY:{category} DET:the", f"{lead} are the"
        yield f"ANYOF:{category}", f"is/are/do/does any/some of_the? {one}/{several}"
    yield "CATEGORY:shape", "type/kind of object/thing/item"
    yield "CATEGORY:shape", "shape object"
    yield "CATEGORY:color", "colored/coloured"
    yield "CATEGORY:size", "sized"
    yield "ASPECT:shape", "shaped"
    yield "ASPECT:material", "finished/surface"
    yield "WHAT CATEGORY:color", "which colored/coloured"
    yield "BE", "has/have/are the color/colour"
    yield "VARIETY:shape", "how many different/distinct? kinds/types of objects/things/items"


def _in_view() -> Iterator[tuple[str, str]]:
    yield "VISIBLE", _IN_VIEW
    yield "BE THERE", "|".join(f"that? is/are/appear/appears {each}" for each in _IN_VIEW.split("|")) + "|appear"


def likenesses(category: str) -> Iterator[tuple[str, str]]:
    """Yield the entries that say that things have one colour, or whatever else the category is."""
    one = _CATEGORIES.get(category, {"col": "col/column"}.get(category, category))
    one += "/height" * (category == "size")
    lead = "of/in/with/made_of/made_from/made_with/made_out_of/have/has/having/share/shares/sharing?"
    several = "/".join(f"{each}s" for each in one.split("/"))
    yield (
        f"ALIKE:{category}",
        f"{lead} the_same/same/exactly_the_same/the_exact_same/a_matching/equal/identical type_of? {one}/{several}",
    )
    yield (
        f"ALIKE:{category}",
        f"share/shares/sharing a/their {one}|match/matches/equal/alike/identical/the_same in {one}",
    )
    yield f"ALIKE:{category} AS", f"match/matches/matching the {one} of"
    yield f"ALIKE:{category}:{SWAPPED}", f"{lead} a? different/unique {one}/{several}|different/unique/differ in {one}"
    yield f"ALIKE:{category}:{SWAPPED}", f"the only one/ones? of its/their {one}"


def entries(*pairs: tuple[str, str]) -> Iterator[tuple[Phrase, tuple[Meaning, ...]]]:
    """Spell entries out. In a token's flag, a space is kept."""
    for tokens, pattern in pairs:
        meanings = tuple(Meaning(*each.split(":")) for each in re.split(r" (?=[A-Z])", tokens) if each)
        yield from ((phrase, meanings) for phrase in spellings(pattern) if phrase)


def number_entries(number: int) -> list[tuple[str, str]]:
    """Return the entries of a number, in figures and in words."""
    said = "/".join([str(number), *NUMERALS[number : number + 1]])
    return [(f"NUMBER:{number}:{bound}", f"{lead} {said} {_OF_THE}/of?") for lead, bound in BOUNDS.items()] + [
        (f"BE NUMBER:{number}", f"is/are there only/just/exactly? {said} of"),
        (f"NUMBER:{number}:not less_than", f"{said} or more"),
        (f"NUMBER:{number}:not greater_than", f"{said} or fewer/less"),
    ]


@cache
def fixed() -> tuple[dict[Phrase, list[tuple[Meaning, ...]]], frozenset[Phrase]]:
    """Return each phrase's readings; and the phrases that are read so before they are read as a model's word."""
    numbers = [entry for number in range(len(NUMERALS)) for entry in number_entries(number)]
    rest = [*numbers, *_categories(), *_directions(), *_REST.items(), ("", f"{_IDLE}|{_IN_VIEW}")]
    found: dict[Phrase, list[tuple[Meaning, ...]]] = {(",",): [()]}
    for phrase, meanings in entries(*_FUNCTION.items(), *rest, *_in_view()):
        if meanings not in found.setdefault(phrase, []):
            found[phrase].append(meanings)
    return found, frozenset(phrase for phrase, _ in entries(*_FUNCTION.items(), *_categories()))
