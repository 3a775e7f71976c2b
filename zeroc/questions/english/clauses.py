"""From the parse of a phrase to the thing that it names.

A phrase is parsed flat, as a noun and a run of clauses. A clause then attaches to the noun just
before it, unless it is joined by "and" or is the sentence's own verb; those attach to the first noun.
"""

from dataclasses import replace
from itertools import combinations
from typing import Any

from lark import Token, Tree

from zeroc.core.errors import ProgramError
from zeroc.core.predicate import Vocabulary
from zeroc.questions.english.lexicon import DEFINITE, HAVING, IMPLIED, PLURAL, SWAPPED, Meaning
from zeroc.questions.english.phrases import Said
from zeroc.questions.english.referents import AnyWord, Extreme, Referent, Restriction, share_heads

Parse = Tree[Any]
NO_FIT = "does not fit here; docs/questions.md lists the forms of question"

NEEDS_THE = 'needs two things to compare, as in "which is smaller, the cube or the ball"'


class Ambiguous(ProgramError):
    """A question with two good readings. No other reading is then looked for."""


def said(tree: Parse, *kinds: str) -> list[Said]:
    """List a node's own tokens of some kinds."""
    return [child.value for child in tree.children if isinstance(child, Token) and child.type in kinds]


def parts(tree: Parse, *names: str) -> list[Parse]:
    """List a node's own subtrees of some names."""
    return [child for child in tree.children if isinstance(child, Tree) and child.data in names]


def first_word(tree: Parse) -> Said:
    """Return the token to point at for a node."""
    return next(tree.scan_values(lambda value: True)).value


def _having(clause: Parse) -> list[Said]:
    return [word for word in said(clause, "BE") if word.meaning.flag == HAVING]


def _is_plural(noun: Parse) -> bool:
    heads = said(noun, "NOUN")
    return heads[0].meaning.flag == PLURAL if heads else not said(noun, "ADJECTIVE")


def owns(clause: Parse) -> bool:
    """Tell whether a clause is like "has a ball", which a likeness may complete."""
    articles = [word.meaning.name for noun in parts(clause, "noun") for word in said(noun, "DET")]
    return bool(_having(clause)) and articles == ["a"] and not said(clause, "AS")


def _extreme(meaning: Meaning, anchor: Referent | None = None) -> Extreme:
    return Extreme(meaning.name, meaning.flag.startswith("+"), meaning.flag.endswith("~"), anchor)


class Phrases:
    """Reads the phrases of one question, in order, and keeps what a pronoun may refer to."""

    def __init__(self, vocabulary: Vocabulary, anything: str) -> None:
        self.vocabulary, self.anything = vocabulary, anything
        self.topic: Referent | None = None
        #: The things that the question is first about, and the last noun that was said.
        self.subject: Referent | None = None
        self.last = anything
        #: What words have said that follows from the rest.
        self.entailed: list[str] = []

    def it(self, word: Said) -> Referent:
        """Return what a pronoun stands for."""
        plural = word.meaning.flag == PLURAL or word.text.lower() == "their"
        meant = self.topic or self.subject
        if meant is None and not plural:
            raise word.error('refers to nothing; start with "There is a ...;"')
        meant = meant or Referent(words=[AnyWord((self.anything,))], head=self.anything, plural=True)
        # The subject is still being read, so it is taken by its words alone.
        conditions, extremes = (list(meant.conditions), list(meant.extremes)) if meant is self.topic else ([], [])
        return replace(meant, determiner="the", words=list(meant.words), conditions=conditions, extremes=extremes)

    def noun(self, tree: Parse) -> Referent:
        """Read a noun and what comes before it."""
        if pronoun := said(tree, "IT"):
            return self.it(pronoun[0])
        thing, negated, implied = Referent(), False, []
        for word in tree.scan_values(lambda token: True):
            meaning = word.value.meaning
            match meaning.kind:
                case "DET":
                    thing.determiner, thing.definite = meaning.name, meaning.flag == DEFINITE
                case "SOLE":
                    thing.sole = True
                case "CATEGORY" | "ASPECT" if thing.words:
                    self._aspect(thing.words[-1], word.value)
                case "NUMBER":
                    thing.number, thing.plural = meaning, meaning.name != "1"
                case "ADJECTIVE":
                    thing.words.append(AnyWord(tuple(meaning.name.split("|")), negated))
                    if meaning.flag == IMPLIED:
                        implied.append(thing.words[-1])
                case "SUPER" | "SIDED":
                    thing.extremes.append(_extreme(meaning))
                case "ORDINAL":
                    thing.rank = int(meaning.name)
                case "OTHER":
                    thing.other = True
                case "HIDDEN" | "MOSTLY" | "ODD":
                    thing.conditions.append(Restriction(meaning.kind))
                case "IDENTICAL":
                    thing.conditions.append(Restriction("ALIKE", [Meaning("ALIKE")]))
                case "NOUN" if meaning.name == "it" and self.topic:
                    return replace(self.it(word.value), plural=meaning.flag == PLURAL, number=None)
                case "NOUN":
                    stand_ins = {"one": self.last, "it": self.anything, "thing": self.anything, "peer": self.last}
                    thing.reciprocal = meaning.name == "peer"
                    thing.other |= thing.reciprocal
                    thing.head = stand_ins.get(meaning.name, meaning.name)
                    thing.words.append(AnyWord((thing.head,), negated))
                    thing.plural |= meaning.flag == PLURAL and not thing.number
            negated = meaning.kind == "NON"
        if thing.plural and (odd := said(tree, "ODD")):
            raise odd[0].error(NO_FIT)
        if first_word(tree).text.casefold().startswith("both ") and not _is_plural(tree):
            raise first_word(tree).error(NO_FIT)  # In "both the cube and the ball", it does not count the first.
        if thing.head is None and (sides := said(tree, "SIDED")):
            raise sides[0].error("is a place, and no object; ask about the object that is there")
        outright = [word for word in thing.words if all(word is not each for each in implied)]
        for one, other in combinations((word for word in outright if not word.negated), 2):
            if self.category_of(one) == self.category_of(other) != "" and not set(one.names) & set(other.names):
                raise first_word(tree).error(
                    f'starts a thing that is both {one.names[0]} and {other.names[0]}; say "or"'
                )
        stated = set(map(self.category_of, outright))
        for word in (word for word in implied if self.category_of(word) in stated):
            thing.words.remove(word)
            self.entailed.append(word.names[0])
        # "Square things" are squares.
        self.last = next((each.names[0] for each in thing.words if self._is_kind(each)), thing.head or self.last)
        return thing

    def _aspect(self, described: AnyWord, aspect: Said) -> None:
        """In "blue in colour", the category only repeats that of the word."""
        # People say "a matte colour" of a surface.
        if self.category_of(described) in (aspect.meaning.name, "material") or aspect.meaning.name == "shape":
            self.entailed.append(aspect.text)

    def category_of(self, word: AnyWord) -> str:
        """Return a word's category, or "" if it has none."""
        known = self.vocabulary.predicates.get(word.names[0])
        return (known and known.category) or ""

    def _is_kind(self, word: AnyWord) -> bool:
        return self.category_of(word) == "shape" and not word.negated

    def category(self, thing: Referent) -> str | None:
        """Return the category of a thing that is one word; "" if that word has none, and None for any other thing."""
        words = [word for word in thing.words if word.names != (self.anything,)]
        if len(words) != 1 or words[0].negated or thing.conditions or thing.extremes:
            return None
        return self.category_of(words[0])

    def named(self, tree: Parse) -> Referent:
        """Read a noun that must name something. "The largest" and "the two" have the last noun."""
        last, thing = self.last, self.noun(tree)
        if thing.head is None and (thing.number or (thing.determiner == "the" and (thing.extremes or thing.other))):
            thing.head, thing.words = last, [*thing.words, AnyWord((last,))]
        return thing

    def phrase(self, tree: Parse, clauses: list[Parse] | None = None, head: Referent | None = None) -> Referent:
        """Read a phrase; or some clauses of one, as said of ``head``."""
        reading = _Clauses(self, head or self.named(parts(tree, "noun")[0]))
        self.subject = self.subject or reading.head
        if tree.data == "claim":
            reading.described(reading.head, parts(tree, "noun")[0], bool(said(tree, "NOT")))
        for clause in parts(tree, "clause") if clauses is None else clauses:
            reading.add(clause)
        return reading.finished()


class _Clauses:
    """Attaches the clauses of one phrase."""

    def __init__(self, phrases: Phrases, head: Referent) -> None:
        self.phrases = phrases
        self.head = self.owner = self.last = head
        #: The alternatives that an "or" would add to; and an open "between".
        self.choice: Restriction | None = None
        self.between: Restriction | None = None
        self.united, self.alternatives = [head], False
        #: The clause before, and what it was said of.
        self.before: tuple[Parse, Referent] | None = None

    def add(self, clause: Parse) -> None:
        if said(clause, "FLOATING"):  # It is for the sentence to read.
            return
        negated = bool(said(clause, "NOT", "DENIED", "EXCEPT"))
        own_verb = said(clause, "BE", "DO") and not said(clause, "THAT", "ALSO")
        if own_verb or said(clause, "THERE"):
            self._unite()
        target = self.head if own_verb else self.owner if said(clause, "ALSO") else self.last
        nouns = parts(clause, "noun")
        between, self.between = self.between, None
        if said(clause, "THERE"):
            self.last = self.head
        elif first_word(clause).meaning.kind in ("OR", "PLUS"):
            self._joined(clause, between)
        elif places := said(clause, "PLACE", "SIDE"):
            self._placed(clause, places, target, negated)
            self.last, self.between = target, between
        elif near := said(clause, "NEAREST"):
            self._nearest(near[0], target, nouns[0], negated)
        elif words := said(clause, "RELATION", "COMPARATIVE", "BETWEEN", "ALIKE", "CATEGORY", "MEASURED", "AGAINST"):
            target = self._related(clause, words, target, negated)
        else:
            self._check_reach(clause, nouns[0])
            self.described(target, nouns[0], negated, bool(said(clause, "ALSO")))
            if said(clause, "EXCEPT"):
                self.phrases.entailed += ["all" for word in said(nouns[0], "DET") if word.meaning.name == "every"]
            if (verbs := _having(clause)) and self.choice and not said(nouns[0], "CATEGORY", "ASPECT"):
                self.choice.fault = verbs[-1].error('names no relation; write "contains", "touches" or the like')
        self.before = clause, target

    def _check_reach(self, clause: Parse, noun: Parse) -> None:
        """In "not red and metal", the denial may reach both words or only the first."""
        joiner = first_word(clause)
        if len(clause.children) == 2 and joiner.text.casefold() == "and" and self.choice and self.choice.negated:
            category = self.phrases.category
            if category(self.phrases.noun(noun)) != category(self.choice.others[-1]):
                raise joiner.error('is ambiguous after "not"; write "but", or "neither ... nor"', Ambiguous)

    def _placed(self, clause: Parse, places: list[Said], target: Referent, negated: bool) -> None:
        """Attach a place, such as "second from the left"."""
        if negated:
            raise places[0].error('cannot follow "not"')
        rest = Referent("the", [AnyWord((self.phrases.anything,))], plural=True, other=True)
        for meaning in (word.meaning for word in places):
            target.extremes.append(_extreme(meaning, rest if meaning.name == "distance" else None))
        target.rank += sum(int(word.meaning.name) for word in said(clause, "RANKED"))

    def _related(self, clause: Parse, words: list[Said], target: Referent, negated: bool) -> Referent:
        """Attach a relation, a comparison or a likeness, and return its owner."""
        first = words[0].meaning
        others = [self.phrases.named(each) for each in parts(clause, "noun")]
        either = any(word.meaning.name == "or" or word.meaning.kind == "ELSE" for word in said(clause, "JOIN", "ELSE"))
        # Nothing is "left and right of" one thing.
        own = self.phrases.vocabulary.predicates.get(first.name)
        either |= any(own and own.converse == word.meaning.name for word in words[1:])
        if first == Meaning("ALIKE", "odd") and not others[0].other:
            raise words[0].error('does not say in what; write "has the same color as" or the like')
        if first.kind == "ALIKE" and first.flag == SWAPPED:
            negated = not negated
        condition = Restriction(first.kind, [each.meaning for each in words], others, negated, either)
        condition.directly = bool(said(clause, "DIRECTLY"))
        for other in others:
            other.words = list(target.words) if other.reciprocal and target.words else other.words
        if words[0].text.casefold() == "in" and target.head == "line":
            raise words[0].error('could mean "inside" or "part of"; only "inside" can be asked', Ambiguous)
        if first.kind == "ALIKE":
            target = self._likened(condition, target)
        else:
            target.conditions.append(condition)
        self.between = condition if first.kind == "BETWEEN" else None
        self.last = others[0] if others else target
        return target

    def _likened(self, new: Restriction, target: Referent) -> Referent:
        """Attach a likeness, and return its owner. One that names no partner shares that of the clause before."""
        clause, owner = self.before or (None, target)
        old = owner.conditions[-1] if owner.conditions else Restriction("")
        if clause and owns(clause) and old.kind == "kinds" and not new.others and not new.negated:
            owner.conditions[-1] = replace(new, others=old.others, negated=old.negated)
            return owner
        follows = owner is target and old.kind == "ALIKE" and all(each.meanings[0].name for each in (old, new))
        if follows and (old.others or new.others):
            old.others, new.others = old.others or new.others, new.others or old.others
        elif follows and not (old.negated and new.negated) and not (old.either or new.either):
            like, other = (new, old) if old.negated else (old, new)
            like.unlike += [each.name for each in other.meanings if other.negated]
            like.meanings += [each for each in other.meanings if not other.negated]
            target.conditions[-1] = like
            return target
        elif not new.others and not new.negated and target.landmark:
            new.others = [target.landmark]
        target.conditions.append(new)
        return target

    def described(self, target: Referent, noun: Parse, negated: bool, also: bool = False) -> None:
        """Say that the target is such a thing. Nothing is "red and blue", so that is red or blue."""
        other, category = self.phrases.noun(noun), self.phrases.category
        bare = other.words == [AnyWord((self.phrases.anything,))] and not other.extremes and not said(noun, "DET")
        second = also and (not target.conditions or (other.determiner == "the" and not other.extremes))
        if said(noun, "IT") or second or (bare and (also or target.head is None)) or other.number:
            raise first_word(noun).error(NO_FIT)
        if not other.words and (other.sole or not (other.extremes or other.conditions)):
            raise first_word(noun).error(NO_FIT)
        vocabulary = self.phrases.vocabulary
        unknown = vocabulary.nouns and other.head not in (None, "thing", *vocabulary.predicates)
        if unknown and not other.plural and not said(noun, "DET"):
            raise first_word(noun).error(f"is not an adjective of the model {vocabulary.model}")
        both = self.choice and self.choice.others[-1].determiner == "both"
        adds = also and not negated and not both and category(other)
        if adds and self.choice and category(other) == category(self.choice.others[-1]):
            self.choice.others.append(other)
        elif not negated and not other.words:
            target.extremes = target.extremes + other.extremes
            target.conditions = target.conditions + other.conditions
            target.rank = other.rank or target.rank
            other = target
        else:
            self.choice = Restriction("kinds", others=[other], negated=negated)
            target.conditions.append(self.choice)
        self.last = other if other.head else target

    def _joined(self, clause: Parse, between: Restriction | None) -> None:
        other, word = self.phrases.noun(parts(clause, "noun")[0]), first_word(clause)
        former = self.choice.others[-1] if self.choice else self.united[-1]
        sized = any(each.measure in ("size", "height", "length") for each in former.extremes)
        if word.meaning.kind == "OR" and former.determiner == "a" and sized:
            raise word.error(NEEDS_THE, Ambiguous)
        if word.text == "," and former.is_one and other.determiner == "a":  # "The red thing, cube or ball" is no list.
            raise word.error(NO_FIT)
        if between and word.meaning.kind == "PLUS":
            between.others.append(other)
            share_heads(between.others)
        elif word.meaning.kind == "PLUS" and self._is_second_anchor(other):
            assert self.before
            owner = self.before[1]
            if owner.conditions[-1].negated:
                raise word.error('is ambiguous after "not"; repeat the relation', Ambiguous)
            owner.conditions.append(replace(owner.conditions[-1], others=[other]))
            self.last = other
            return
        elif self.choice and word.meaning.kind == "OR":
            bare = self.choice.others[-1]
            if bare.head is None and other.head not in (None, self.phrases.anything) and len(other.words) > 1:
                raise word.error('is ambiguous here; repeat the noun, as in "red cubes or blue cubes"', Ambiguous)
            self.choice.others.append(other)
        elif self.choice or (word.meaning.kind == "OR" and self.last is not self.united[-1]):
            raise word.error('needs a verb before it, as in "things that are cubes or balls"')
        elif word.meaning.kind == "PLUS" and self._describes_with(self.united[-1], other):
            first = self.united[-1]  # "Small and shiny things" are both.
            first.words, first.head, first.plural = first.words + other.words, other.head, other.plural
            self.phrases.entailed.append(word.text)
            other = first
        else:
            if self.united[-1].head is None and other.determiner == "a":  # "Large red or blue things" are all large.
                own = {self.phrases.category_of(each) for each in other.words}
                leading = self.united[-1].words[:-1]
                other.words[:0] = [each for each in leading if self.phrases.category_of(each) not in own]
            self.united.append(other)
            self.alternatives |= word.meaning.kind == "OR" and word.text != ","
        self.last = self.owner = other if other.head else self.owner

    def _is_second_anchor(self, other: Referent) -> bool:
        """Tell whether a noun after "and" shares the relation before it: "left of the cube and the ball"."""
        conditions = self.before[1].conditions if self.before else []
        related = bool(conditions) and conditions[-1].kind in ("RELATION", "COMPARATIVE", "ALIKE")
        return related and bool(conditions[-1].others and other.head) and (other.determiner != "a" or not other.plural)

    def _describes_with(self, first: Referent, second: Referent) -> bool:
        """Tell whether a bare adjective is of another category than each word of the noun that "and" joins to it."""
        category = self.phrases.category(first)
        others = {self.phrases.category_of(word) for word in second.words}
        plain = second == Referent(words=second.words, head=second.head, plural=second.plural)
        return first.head is None and bool(category) and category not in others and plain and len(second.words) > 1

    def _nearest(self, word: Said, target: Referent, noun: Parse, negated: bool) -> None:
        """A bare "to" or "from" completes a superlative: "the closest thing to the cube"."""
        meaning = word.meaning
        if negated or (meaning.flag == "to" and [each[::2] for each in target.extremes] != [("base", False)]):
            raise word.error(NO_FIT)
        if meaning.flag == "to":
            completed = target.extremes.pop()
            meaning = meaning._replace(flag="-" if completed.most else "+")
        self.last = self.phrases.named(noun)
        target.extremes.append(_extreme(meaning, self.last))

    def _unite(self) -> None:
        """Make one thing of "cubes and spheres"."""
        if len(self.united) > 1:
            if not all(each.words or each.number for each in self.united):
                raise ProgramError('question: "and" or "or" joins a thing to what is no thing')
            share_heads(self.united)
            first = self.united[0]
            options = [replace(each, determiner="the" if each.is_one else "a") for each in self.united]
            kinds = Restriction("kinds", others=options, alternatives=self.alternatives)
            head = Referent(first.determiner, conditions=[kinds], head=first.head, plural=True, definite=first.definite)
            self.head = self.owner = self.last = head
            self.united = [head]

    def finished(self) -> Referent:
        self._unite()
        return self.head
