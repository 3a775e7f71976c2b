"""From English questions to programs, offline. What it cannot read is an error, never a guess.

A phrase is parsed flat, as a noun and a run of clauses. A clause then attaches to the noun just
before it, unless it is joined by "and" or is the sentence's own verb; those attach to the first noun.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken

from zeroc.core.predicate import Vocabulary
from zeroc.errors import ProgramError
from zeroc.reasoning.executor import ANYTHING, SAME
from zeroc.reasoning.phrases import BIGGER, SMALLER, Meaning, Phrasebook, Said
from zeroc.reasoning.program import (
    Call,
    Describe,
    Logic,
    Node,
    Quantifier,
    Variable,
    for_model,
    parse_program,
    renamed,
    rewritten,
    walk,
)

_MAX_TOKENS = 120
_GRAMMAR = """
start: question | THERE BE phrase SEMICOLON question
question: HOWMANY phrase                                          -> how_many
        | BE THERE phrase VISIBLE?                                -> exists
        | BE phrase VISIBLE                                       -> exists
        | BE THERE MORE phrase THAN phrase                        -> compare
        | BE THERE EQUALNUMBER phrase AND phrase                  -> compare
        | BE NUMBEROF phrase (COMPARED | SAMEAS) NUMBEROF phrase  -> compare
        | (BE | DO) phrase AND phrase ALIKE                       -> alike
        | BE CATEGORYOF phrase SAMEAS CATEGORYOF? phrase          -> alike
        | BE ITS CATEGORY SAMEAS CATEGORYOF? phrase               -> alike
        | (BE | DO) phrase (NOT? kinds)?                          -> statement
        | WHAT CATEGORY BE phrase MADEOF?                         -> describe
        | WHAT BE CATEGORYOF phrase                               -> describe
        | WHAT BE ITS CATEGORY                                    -> describe
        | WHAT BE phrase MADEOF                                   -> describe
        | HOWBIG BE phrase                                        -> describe
        | phrase BEWHAT CATEGORY                                  -> describe
        | (POINT | THAT) phrase                                   -> point
phrase: noun clause*
clause: _lead? DENIED? RELATION noun | (_verb | ALSO) NOT? kinds | BE THERE | OR noun
_lead: _verb | THAT DO? | ALSO THAT? DO? | DO
_verb: ALSO? THAT? BE
kinds: (noun | qualities) (OR (noun | qualities))*
qualities: ADJECTIVE+
noun: DET? ADJECTIVE* NOUN | IT
%declare HOWMANY BE DO THERE VISIBLE MORE THAN EQUALNUMBER AND ALSO OR NOT NUMBEROF COMPARED SAMEAS ALIKE CATEGORYOF
%declare ITS IT CATEGORY WHAT MADEOF HOWBIG BEWHAT POINT THAT RELATION ADJECTIVE NOUN DET SEMICOLON DENIED
"""
#: "and" and "not" apply to nouns or to clauses, and only the next word tells which.
_BY_NEXT_WORD = {("AND", kind): "ALSO" for kind in ("RELATION", "THAT", "NOT", "BE", "DO")} | {
    ("NOT", "RELATION"): "DENIED"
}
_COMPARISONS = {"more": "greater_than", "greater than": "greater_than", "larger than": "greater_than"}
_COMPARISONS |= dict.fromkeys(("fewer", "less", "less than", "smaller than"), "less_than")


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", keep_all_tokens=True)


@dataclass
class _Thing:
    """A noun with what is said about it."""

    determiner: str
    words: list[str]
    conditions: list["_Condition"] = field(default_factory=list)


@dataclass
class _Condition:
    """A relation to one other thing, or without a relation, being one of several things."""

    relation: Meaning | None
    others: list[_Thing]
    negated: bool


def _said(tree: Tree[Any], *kinds: str) -> list[Said]:
    return [child.value for child in tree.children if isinstance(child, Token) and child.type in kinds]


def _parts(tree: Tree[Any], *names: str) -> list[Tree[Any]]:
    return [child for child in tree.children if isinstance(child, Tree) and child.data in names]


def _first_word(tree: Tree[Any]) -> Said:
    return next(tree.scan_values(lambda value: True)).value


def _all_of(nodes: list[Node], name: str = "and") -> Node:
    return nodes[0] if len(nodes) == 1 else Logic(name, tuple(nodes))


class _Translator:
    def __init__(self) -> None:
        self.names: Iterator[str] = ("xyzwuv"[n] if n < 6 else f"x{n}" for n in count())
        self.topic: _Thing | None = None

    def it(self, word: Said) -> _Thing:
        if self.topic is None:
            raise word.error('refers to nothing; start with "There is a ...;"')
        return _Thing("the", self.topic.words, list(self.topic.conditions))

    def noun(self, tree: Tree[Any]) -> _Thing:
        if pronoun := _said(tree, "IT"):
            return self.it(pronoun[0])
        determiner = next((word.meaning.name.split()[0] for word in _said(tree, "DET")), "a")
        return _Thing(determiner, [word.meaning.name for word in _said(tree, "ADJECTIVE", "NOUN")])

    def kinds(self, tree: Tree[Any], negated: bool) -> _Condition:
        options = _parts(tree, "noun", "qualities")
        if options[0].data == "qualities" and options[-1].data == "noun":
            raise _said(tree, "OR")[0].error('is ambiguous here; repeat the noun, as in "red cubes or blue cubes"')
        return _Condition(None, [self.noun(option) for option in options], negated)

    def phrase(self, tree: Tree[Any], clauses: list[Tree[Any]] | None = None, head: _Thing | None = None) -> _Thing:
        owner = head = last = head or self.noun(_parts(tree, "noun")[0])
        choice: _Condition | None = None
        for clause in _parts(tree, "clause") if clauses is None else clauses:
            negated, own_verb = (
                bool(_said(clause, "NOT", "DENIED")),
                bool(_said(clause, "BE", "DO") and not _said(clause, "THAT")),
            )
            target = head if own_verb else owner if _said(clause, "ALSO") else last
            if _said(clause, "THERE"):
                last = head
            elif _said(clause, "OR"):
                if choice is None:
                    raise _first_word(clause).error('needs a verb before it, as in "things that are cubes or balls"')
                choice.others.append(owner := self.noun(_parts(clause, "noun")[0]))
                last = owner
            elif relation := _said(clause, "RELATION"):
                last = self.noun(_parts(clause, "noun")[0])
                target.conditions.append(_Condition(relation[0].meaning, [last], negated))
            else:
                choice = self.kinds(_parts(clause, "kinds")[0], negated)
                target.conditions.append(choice)
                last = choice.others[-1]
        return head

    def holds(self, thing: _Thing, subject: Node) -> Node:
        """Say that ``subject`` is such a thing."""
        plain = [word for word in thing.words if word not in ("thing", SMALLER, BIGGER)]
        words: list[Node] = [Call(word, (subject,)) for word in plain]
        for size in (word for word in thing.words if word in (SMALLER, BIGGER)):
            rival = _Condition(Meaning("RELATION", "smaller", size == BIGGER), [_Thing("a", plain)], False)
            words.append(self.condition(rival, subject))
        return _all_of(
            words + [self.condition(each, subject) for each in thing.conditions] or [Call("thing", (subject,))]
        )

    def condition(self, condition: _Condition, subject: Node) -> Node:
        if relation := condition.relation:
            node = self.about(
                condition.others[0],
                lambda other: Call(relation.name, (other, subject) if relation.swapped else (subject, other)),
            )
        else:
            node = _all_of([self.holds(other, subject) for other in condition.others], "or")
        return Logic("not", (node,)) if condition.negated else node

    def bound(self, name: str, thing: _Thing) -> Quantifier:
        variable = next(self.names)
        return Quantifier(name, variable, self.holds(thing, Variable(variable)))

    def about(self, thing: _Thing, claim: Callable[[Node], Node]) -> Node:
        """Make a claim of the thing, of some, of every one or of none, as its determiner says."""
        if thing.determiner == "the":
            return claim(self.bound("iota", thing))
        some = self.bound("exists", thing)
        said = claim(Variable(some.variable))
        if thing.determiner in ("every", "each", "all"):
            return Quantifier("forall", some.variable, Logic("or", (Logic("not", (some.body,)), said)))
        both = Quantifier("exists", some.variable, Logic("and", (some.body, said)))
        return Logic("not", (both,)) if thing.determiner == "no" else both

    def statement(self, tree: Tree[Any]) -> Node:
        """Split "is the cube left of the ball" into its subject and what is claimed."""
        (phrase,) = _parts(tree, "phrase")
        clauses, claimed = _parts(phrase, "clause"), _Thing("a", [])
        if kinds := _parts(tree, "kinds"):
            subject = self.phrase(phrase)
            claimed.conditions.append(self.kinds(kinds[0], bool(_said(tree, "NOT"))))
        else:
            bare = [n for n, clause in enumerate(clauses) if not _said(clause, "THAT", "ALSO", "OR")]
            marked = [
                n
                for n in bare
                if _said(clauses[n], "BE")
                or any(w.meaning.name.startswith("same_") for w in _said(clauses[n], "RELATION"))
            ]
            if len(marked or bare) != 1:
                word = _first_word(clauses[(marked or bare)[-1]] if bare else phrase)
                raise word.error(
                    'could start the claim or describe the thing before it; add "that is"'
                    if bare
                    else "has nothing claimed of it"
                )
            (split,) = marked or bare
            subject = self.phrase(phrase, clauses[:split])
            self.phrase(phrase, clauses[split:], claimed)
        return self.about(subject, lambda node: self.holds(claimed, node))

    def question(self, tree: Tree[Any]) -> Node:
        if tree.data == "statement":
            return self.statement(tree)
        things = [*map(self.it, _said(tree, "ITS")), *map(self.phrase, _parts(tree, "phrase"))]
        for thing, phrase in zip(things[::-1], _parts(tree, "phrase")[::-1], strict=False):
            if thing.determiner in ("every", "each", "all") or (thing.determiner == "no" and tree.data != "exists"):
                raise _first_word(phrase).error("does not fit this kind of question")
        categories = _said(tree, "CATEGORY", "CATEGORYOF")
        if tree.data == "compare":
            name = next(
                (_COMPARISONS.get(word.meaning.name, "equal") for word in _said(tree, "MORE", "COMPARED")), "equal"
            )
            return Call(name, tuple(self.bound("count", thing) for thing in things))
        if tree.data == "alike":
            if len({word.meaning.name for word in categories}) > 1:
                raise categories[1].error("is another category than the first")
            name = f"same_{categories[0].meaning.name}" if categories else _said(tree, "ALIKE")[0].meaning.name
            return Call(name, tuple(self.bound("iota", thing) for thing in things))
        if tree.data == "describe":
            category = categories[0].meaning.name if categories else "size" if _said(tree, "HOWBIG") else "material"
            return Describe(category, self.bound("iota", things[0]))
        node = self.bound("count" if tree.data == "how_many" else str(tree.data), things[0])
        return Logic("not", (node,)) if things[0].determiner == "no" else node


def translate(question: str, phrasebook: Phrasebook) -> Node:
    """Return the program of a question, or raise an error that points at the word."""

    def reads(mended: str) -> bool:
        with suppress(ProgramError):
            return bool(_translated(mended, list(phrasebook.tokens(mended)), phrasebook))
        return False

    return _translated(question, list(phrasebook.tokens(question[: 40 * _MAX_TOKENS], reads)), phrasebook)


def _translated(question: str, words: list[Said], phrasebook: Phrasebook) -> Node:
    if not 0 < len(words) <= _MAX_TOKENS or len(question) > 40 * _MAX_TOKENS:
        raise ProgramError(f"question: it must have from 1 to {_MAX_TOKENS} words")
    parser = _parser().parse_interactive("")
    for word, following in zip(words, [*words[1:], None], strict=True):
        token = Token(
            _BY_NEXT_WORD.get((word.meaning.kind, following.meaning.kind if following else ""), word.meaning.kind),
            word.text,
        )
        token.value = word
        try:
            parser.feed_token(token)
        except UnexpectedToken as error:
            raise word.error("does not fit here; docs/questions.md lists the forms of question") from error
    try:
        tree = parser.feed_eof()
    except UnexpectedToken as error:
        raise words[-1].error("cannot end a question") from error
    translator = _Translator()
    translator.topic = next(map(translator.phrase, _parts(tree, "phrase")), None)
    # Going through the text applies the program language's own checks and limits.
    program = parse_program(str(translator.question(tree.children[-1])))
    return for_model(_loosened(program, phrasebook.vocabulary), phrasebook.vocabulary)


def _loosened(program: Node, vocabulary: Vocabulary) -> Node:
    """A "vertical thing" is no computed object, since the word is for lines. It is any part, as on other models."""
    if not getattr(vocabulary.predicates.get("object"), "on_demand", False):
        return program
    calls = (node for node in walk(program) if isinstance(node, Call) and node.name in vocabulary.predicates)
    typed = (call for call in calls if not vocabulary.predicates[call.name].applies_to("object"))
    others = {
        Variable(each.variable) if isinstance(each, Quantifier) else each for call in typed for each in call.arguments
    }
    return _identified(
        renamed(program, lambda call: "thing" if call.name == "object" and call.arguments[0] in others else call.name),
        vocabulary,
    )


def _identified(program: Node, vocabulary: Vocabulary) -> Node:
    """A computed object is of another kind, such as a concept, if something of that kind has just its cells."""
    objects = {node.arguments[0] for node in walk(program) if isinstance(node, Call) and node.name == "object"}

    def change(call: Call) -> Node:
        word, subject = vocabulary.predicates.get(call.name), call.arguments[0]
        variable = Variable(subject.variable) if isinstance(subject, Quantifier) else subject
        kind = len(call.arguments) == 1 and call.name not in ANYTHING and (not word or word.proposes)
        if not kind or variable not in objects:
            return call
        twin = Variable(f"{variable}_")
        return Quantifier("exists", twin.name, Logic("and", (Call(call.name, (twin,)), Call(SAME, (twin, subject)))))

    return rewritten(program, change)
