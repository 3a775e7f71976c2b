"""From English questions to programs, offline. What it cannot read is an error, never a guess.

A stretch of text may be several tokens. They are tried in order, and the first reading is taken that makes sense
and accounts for every word.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedToken

from zeroc.core.errors import ProgramError, close_words, hint
from zeroc.questions.adapter import loosened
from zeroc.questions.cells import has_cells, over_cells
from zeroc.questions.english.accounting import Content, passed_over
from zeroc.questions.english.clauses import NO_FIT, Ambiguous, Parse
from zeroc.questions.english.forms import Question
from zeroc.questions.english.lexicon import Meaning
from zeroc.questions.english.phrases import Phrasebook, Said, words_of
from zeroc.questions.english.spelling import meant
from zeroc.questions.nodes import Node, for_model
from zeroc.questions.program import TooLarge, parse_as_spelled

_MAX_WORDS = 120
#: The most times that a reading is taken back, and the most words whose spelling is mended.
_RETRIES, _SLIPS = 300, 3
_Parsed = tuple[list[Said], Parse]
_RULES = """
start: (topic | removal BREAK?)* question removal?
topic: (THERE BE | AMONG | THAT)? phrase BREAK
removal: REMOVE phrase | IF phrase REMOVED
question: HOWMANY phrase (ARITHMETIC NUMBEROF? phrase)?                  -> how_many
        | HOWMANYMORE phrase THAN phrase                                 -> how_many
        | VARIETY phrase SHARE?                                          -> variety
        | BE THERE phrase (AND phrase)*                                  -> exists
        | BE THERE ONLY phrase                                           -> only
        | BE phrase VISIBLE                                              -> exists
        | BE THERE MORE phrase THAN phrase                               -> compare
        | BE THERE MORE phrase (ELSE phrase)+                            -> more_of
        | BE THERE EQUALNUMBER phrase (AND | AS) phrase                  -> compare
        | BE NUMBEROF phrase (COMPARED | SAMEAS) NUMBEROF? phrase        -> compare
        | BE NUMBEROF phrase AND NUMBEROF? phrase EQUAL                  -> compare
        | DO phrase OUTNUMBER phrase                                     -> compare
        | BE CATEGORYOF phrase SAMEAS CATEGORYOF? phrase                 -> alike
        | BE ITS CATEGORY SAMEAS CATEGORYOF? phrase                      -> alike
        | (BE | DO) ONLY? phrase (AND phrase)* claim?                    -> statement
        | WHAT (BE COMMON CATEGORY | CATEGORY BE? COMMON) (AMONG phrase)? -> common
        | WHAT CATEGORY TIMES                                            -> repeated
        | (VARIETY | ANYOF) TIMES                                        -> repeated
        | BE noun COMMON CATEGORY                                        -> commonest
        | WHAT CATEGORY ABSENT                                           -> common
        | WHAT CATEGORY BE? phrase MADEOF? _options?                     -> describe
        | WHAT CATEGORY DO phrase SHARE                                  -> describe
        | WHAT BE CATEGORYOF phrase _options?                            -> describe
        | WHAT BE ITS CATEGORY                                           -> describe
        | WHAT BE phrase (MADEOF | CATEGORY)? _options?                  -> describe
        | WHAT phrase _options?                                          -> describe
        | HOWBIG BE phrase                                               -> describe
        | phrase BEWHAT CATEGORY                                         -> describe
        | HOWMUCH phrase (SHARE | (AND | AS) phrase)?                    -> measure
        | WHETHER phrase (AND phrase)? VALUE                             -> measure
        | (POINT | THAT) phrase                                          -> point
_options: OPTIONS noun (ELSE noun)+
claim: CLAIM? NOT? noun clause*
phrase: noun clause*
clause: _lead? DENIED? DIRECTLY? (RELATION JOIN)* RELATION noun
      | _lead? DENIED? (COMPARATIVE | BETWEEN | NEAREST | AGAINST) noun
      | _lead? DENIED? MEASURED
      | _lead? DENIED? ALIKE ((PLUS | ELSE) CATEGORY)* (AS noun)?
      | _lead? DENIED? RANKED? PLACE SIDE?
      | (_verb | ALSO) NOT? noun
      | (OR | PLUS | EXCEPT) noun
      | BE THERE
      | FLOATING
_lead: _verb | THAT DO? | ALSO THAT? DO? | DO
_verb: ALSO? THAT? BE
noun: DET? NUMBER? _word* NON? NOUN ASPECT? | DET? NUMBER? _word+ | DET? NUMBER | IT
_word: NON? ADJECTIVE (CATEGORY | ASPECT)? | SUPER | SIDED | SOLE | ORDINAL | OTHER | HIDDEN | MOSTLY | ODD | IDENTICAL
"""


@cache
def _parser() -> Lark:
    declared = " ".join(sorted(set(re.findall(r"[A-Z]{2,}", _RULES))))
    return Lark(f"{_RULES}%declare {declared}\n", parser="lalr", lexer="basic", keep_all_tokens=True)


class _Tokeniser:
    """Depth first through the ways to cut a question into tokens."""

    def __init__(self, question: str, found: list[re.Match[str]], words: list[str], phrasebook: Phrasebook) -> None:
        """``words`` has what each match is read as, which may be two words."""
        self.question, self.phrasebook, self.retries = question, phrasebook, _RETRIES
        self.places = [match for match, word in zip(found, words, strict=True) for _ in word.split()]
        self.words = tuple(" ".join(words).split())
        #: The furthest point at which a reading failed, and why.
        self.furthest: tuple[int, ProgramError] = (-1, ProgramError(""))

    def _fail(self, at: int, word: Said, problem: str) -> None:
        if at > self.furthest[0]:
            self.furthest = at, word.error(problem)

    def _said(self, at: int, size: int, meaning: Meaning) -> Said:
        start = self.places[at].start()
        return Said(meaning, start, self.question[start : self.places[at + size - 1].end()])

    @staticmethod
    def _fed(parser: Any, words: Sequence[Said]) -> Any:
        for word in words:
            token = Token(word.meaning.kind, word.text)
            token.value = word
            parser.feed_token(token)
        return parser

    def parses(self, at: int = 0, before: list[Said] | None = None, parser: Any = None) -> Iterator[_Parsed]:
        """Yield each parse that starts with the tokens ``before``. A parser cannot go back, so another is fed those."""
        before = before or []
        parser = parser or _parser().parse_interactive("")
        if at == len(self.words):
            try:
                yield before, parser.feed_eof()
            except UnexpectedToken:
                self._fail(at, self._said(at - 1, 1, Meaning("")), "cannot end a question")
            return
        options, expected = self.phrasebook.options(self.words, at), set(parser.choices())
        self._fail(at, self._said(at, options[0][0] if options else 1, Meaning("")), NO_FIT)
        for size, reading in options:
            if (reading and reading[0].kind not in expected) or self.retries < 0:
                continue
            if parser is None:
                self.retries -= 1
                parser = self._fed(_parser().parse_interactive(""), before)
            own, parser = parser, None
            words = [self._said(at, size, meaning) for meaning in reading]
            try:
                self._fed(own, words)
            except UnexpectedToken:
                continue
            yield from self.parses(at + size, before + words, own)

    def _fitted(self, written: Node) -> Node:
        """Going through the text applies the program language's own checks and limits."""
        program, vocabulary = parse_as_spelled(str(written)), self.phrasebook.vocabulary
        return for_model(loosened(over_cells(program) if has_cells(vocabulary) else program, vocabulary), vocabulary)

    def content(self, narrow: bool) -> Content:
        """Return what the first parse says that has a program, and that accounts for every word."""

        def said_by(tree: Parse) -> Content:
            return Question(tree, self.phrasebook, narrow).content()

        def reread(tokens: list[Said]) -> Content | None:
            with suppress(UnexpectedToken, ProgramError):
                return said_by(self._fed(_parser().parse_interactive(""), tokens).feed_eof())
            return None

        faults = []
        for tokens, tree in self.parses():
            try:
                content = said_by(tree)
                program = self._fitted(content.program)  # Its limits come first, and so bound the cost of rereading.
                if idle := passed_over(tokens, content, reread):
                    raise idle.error("would be passed over here; reword the question, or leave it out")
                premises = tuple(each._replace(counting=self._fitted(each.counting)) for each in content.premises)
                return content._replace(program=program, premises=premises)
            except (Ambiguous, TooLarge) as error:  # A later reading that happened to fit would be a guess.
                raise ProgramError(str(error)) from None
            except ProgramError as error:
                faults.append(error)
        raise faults[0] if faults else self.furthest[1]


def _mend(question: str, found: list[re.Match[str]], words: list[str], phrasebook: Phrasebook) -> list[str]:
    """Put a known word in the place of each slip among ``words``, and return a warning for each."""
    vocabulary, warnings = phrasebook.vocabulary, []
    unknown = [n for n, word in enumerate(words) if word.split()[-1] not in phrasebook.known and not word.isdecimal()]

    def attempt(number: int, spelling: str) -> Node | None:
        tried = [*words[:number], spelling, *words[number + 1 :]]
        with suppress(ProgramError):
            return _Tokeniser(question, found, tried, phrasebook).content(narrow=False).program
        return None

    for n in unknown:
        word, typed = words[n], Said(Meaning(""), found[n].start(), found[n][0])
        models = vocabulary.elsewhere(word) or vocabulary.elsewhere(word.removesuffix("s"))
        if word.removesuffix("s") in vocabulary.predicates:
            raise typed.error(f'is no noun here; write "{word.removesuffix("s")} things"')
        if models:
            raise typed.error(f"is not a word of the model {vocabulary.model}; these know it: {', '.join(models)}")
        options = meant(word, phrasebook.known) if len(unknown) <= _SLIPS else []
        if n == unknown[-1]:  # The last slip is mended only if that leaves just one program.
            by_program = {attempt(n, each): each for each in reversed(options)}
            options = [each for program, each in by_program.items() if program]
        if len(options) != 1:
            near = hint(word, (each for each in close_words(word, phrasebook.known) if attempt(n, each)))
            raise typed.error(f"is not a known word{near or '; --program takes any question in the program language'}")
        words[n] = options[0]
        warnings.append(f'read "{typed.text}" as "{options[0]}"')
    return warnings


def read(question: str, phrasebook: Phrasebook, narrow: bool = False) -> tuple[Content, list[str]]:
    """Read a question, and list the slips that were mended; or point at the word. ``narrow`` is as for ``Meanings``."""
    found = words_of(question[: 40 * _MAX_WORDS])
    if not 0 < len(found) <= _MAX_WORDS or len(question) > 40 * _MAX_WORDS:
        raise ProgramError(f"question: it must have from 1 to {_MAX_WORDS} words")
    words = phrasebook.spelled([match[0] for match in found])
    warnings = [] if phrasebook.vocabulary.nouns else _mend(question, found, words, phrasebook)
    return _Tokeniser(question, found, words, phrasebook).content(narrow), warnings


def translate(question: str, phrasebook: Phrasebook) -> Node:
    """Return the program of a question."""
    return read(question, phrasebook)[0].program
