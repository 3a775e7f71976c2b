"""From what is said of things to the logic that says it."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

from zeroc.core import registry
from zeroc.core.errors import ProgramError
from zeroc.core.predicate import Vocabulary
from zeroc.questions.cells import FIGURES, has_cells
from zeroc.questions.english.accounting import Premise
from zeroc.questions.english.lexicon import SWAPPED, Meaning
from zeroc.questions.english.phrases import BIGGER, SMALLER
from zeroc.questions.english.referents import AnyWord, Extreme, Referent, Restriction
from zeroc.questions.geometry import ABUTS, HIDES, NEAR, NEXT_TO
from zeroc.questions.nodes import (
    DISTINCT,
    GAUGED,
    Amount,
    Bound,
    Call,
    Logic,
    Node,
    Number,
    OverWords,
    Quantifier,
    Variable,
)
from zeroc.questions.program import TooLarge

Claim = Callable[[Node], Node]
#: A superlative says its phrase twice, so nested ones soon need too many variables.
_MOST_VARIABLES = 200
#: The detour that a thing between two others may make, and the reach of "the middle", in percent of the picture.
_DETOUR, _MIDDLE = 3, 15
_OF_BOXES = {"size": "box_area", "height": "box_height"}
_PLACES = ("across", "down", "base")
#: The relations in which "the thing behind" another is, as people speak, the next one that way.
_SIDES = {"left", "right", "front", "behind", "left_of", "right_of", "above", "below", NEXT_TO, HIDES}
#: On a grid, where objects differ so much in extent, the leftmost is the one that reaches furthest left.
_EDGES = {
    ("across", False): "left_edge",
    ("across", True): "right_edge",
    ("down", False): "top_edge",
    ("down", True): "bottom_edge",
}


def joined(nodes: list[Node], name: str = "and") -> Node:
    """Join one node or more."""
    return nodes[0] if len(nodes) == 1 else Logic(name, tuple(nodes))


def negation(node: Node, negated: bool = True) -> Node:
    """Negate a node, unless told not to."""
    return Logic("not", (node,)) if negated else node


def compared(amount: Node, number: Meaning, usual: str = "equal") -> Node:
    """Compare an amount with a numeral, as its own words say or else as is ``usual``."""
    bound = number.flag or usual
    return negation(Call(bound.split()[-1], (amount, Number(int(number.name)))), bound.startswith("not "))


def measured(stated: Meaning, *things: Node) -> Node:
    """Say that a measure of some things is as a phrase states. Of two things, a measure of one is a multiple."""
    number, *denied, name = stated.flag.split()
    bound: Node = Number(float(number))
    if len(things) > GAUGED[stated.name]:
        bound, things = Amount("times", (bound, Amount(stated.name, things[1:]))), things[:1]
    return negation(Call(name, (Amount(stated.name, things), bound)), bool(denied))


class Meanings:
    """Writes the logic of one question. With ``narrow``, "the thing behind" another is the nearest of those."""

    def __init__(self, vocabulary: Vocabulary, narrow: bool = False) -> None:
        self.vocabulary, self.narrow = vocabulary, narrow
        self.anything = "object" if has_cells(vocabulary) else "thing"
        self._objects, self._words = count(), count()
        self._iotas: dict[int, tuple[Referent, Quantifier]] = {}
        #: The category that the question asks for, in which "the odd one" then differs.
        self.asked: str | None = None
        #: What the question takes for granted, by thing; and what words have said that follows from the rest.
        self.premises: dict[int, tuple[Referent, Premise]] = {}
        self.entailed: list[str] = []

    def presume(self, thing: Referent, number: int | None = None) -> None:
        """Take for granted that there are such things, or so many."""
        if id(thing) not in self.premises:
            apart = Meanings(self.vocabulary, self.narrow)
            count = apart.bound("count", replace(thing, determiner="a", number=None if number else thing.number))
            self.premises[id(thing)] = thing, Premise(count, number)

    def over(self, name: str, body: Claim) -> Quantifier:
        """Bind a new variable to objects."""
        n = next(self._objects)
        if n > _MOST_VARIABLES:
            raise TooLarge("question: it nests too many comparisons; write it as a program")
        variable = "xyzwuv"[n] if n < 6 else f"x{n}"
        return Quantifier(name, variable, body(Variable(variable)))

    def over_words(self, name: str, among: str | tuple[str, ...], body: Callable[[Claim], Node]) -> OverWords:
        """Bind a new variable to the words of a category, or to some words."""
        variable = f"c{next(self._words) or ''}"
        node = body(lambda subject: Bound(variable, (subject,)))
        if isinstance(among, str):
            return OverWords(name, among, variable, node)
        return OverWords(name, None, variable, node, among)

    def bound(self, name: str, thing: Referent, also: Claim | None = None) -> Quantifier:
        """Quantify over such things; or over those of which something else holds too."""
        if name == "iota" and id(thing) in self._iotas:
            return self._iotas[id(thing)][1]
        node = self.over(name, lambda x: joined([self.holds(thing, x), *([also(x)] if also else [])]))
        if name == "iota":
            self._iotas[id(thing)] = thing, node
        return node

    def about(self, thing: Referent, claim: Claim, apart: Node | None = None) -> Node:
        """Make a claim of the thing, of some, of every one or of none, as its determiner says; but not of ``apart``."""
        if thing.is_one:
            return claim(self.bound("iota", thing))

        def fits(x: Node) -> Node:
            such = self.holds(thing, x)
            return joined([such, Call(DISTINCT, (x, apart))]) if apart else such

        def number(holding: bool) -> Node:
            return self.over("count", lambda x: joined([fits(x), negation(claim(x), not holding)]))

        if thing.determiner in ("the", "most", "half") or thing.definite:
            self.presume(replace(thing, extremes=[], rank=0, number=None))
        if thing.determiner in ("every", "the"):
            return self.over("forall", lambda x: joined([negation(fits(x)), claim(x)], "or"))
        if thing.determiner in ("most", "half"):
            return Call("greater_than" if thing.determiner == "most" else "equal", (number(True), number(False)))
        if thing.number:
            return compared(number(True), thing.number, "not less_than")
        return negation(self.over("exists", lambda x: joined([fits(x), claim(x)])), thing.determiner == "no")

    def _of_others(self, others: Referent, claim: Claim, subject: Node) -> Node:
        """Relate the subject to some things. It is not among "the others", nor among "all the objects"."""
        if others.is_one and others.other and not (others.conditions or others.extremes):  # "The other cube".
            others = replace(others, plural=True)
        if others.is_one or others.determiner not in ("the", "every", "most", "half"):
            return self.about(others, claim)
        apart = others.other or others.words == [AnyWord((self.anything,))]
        return self.about(replace(others, definite=True), claim, subject if apart else None)

    def holds(self, thing: Referent, subject: Node) -> Node:
        """Say that ``subject`` is such a thing."""
        if thing.number and thing.determiner == "the" and not thing.extremes and not thing.other:
            return self._so_many(thing, subject)
        if thing.sole:
            return self._alone(thing, subject)
        thing = self._settled(thing)
        plain = [word for word in thing.words if word.names[0] not in ("thing", SMALLER, BIGGER)]
        nodes = []
        for names, negated in plain:
            any_of = joined([Call(name, (subject,)) for name in names], "or")
            nodes.append(negation(any_of, negated))
        for size in (word.names[0] for word in thing.words if word.names[0] in (SMALLER, BIGGER)):
            rival = Meaning("RELATION", "smaller", SWAPPED * (size == BIGGER))
            nodes.append(self.condition(Restriction("RELATION", [rival], [Referent("a", plain)]), thing, subject))
        nodes += [self.condition(each, thing, subject) for each in thing.conditions]
        nodes += self._extremes(thing, subject)
        return joined(nodes) if nodes else Call("thing", (subject,))

    def _so_many(self, thing: Referent, subject: Node) -> Node:
        """ "The two cubes" are cubes, of which there are two."""
        assert thing.number
        plain = replace(thing, determiner="a", number=None, sole=False)
        self.entailed += ["only"] * thing.sole
        self.presume(thing, int(thing.number.name))
        return joined([self.holds(plain, subject), compared(self.bound("count", plain), thing.number)])

    def _alone(self, thing: Referent, subject: Node) -> Node:
        """ "The only cube" is a cube, and no other is."""
        plain = replace(thing, sole=False)
        if thing.plural:
            raise ProgramError('question: "the only" needs a noun in the singular')
        rival = self.bound("exists", plain, lambda y: Call(DISTINCT, (y, subject)))
        return joined([self.holds(plain, subject), negation(rival)])

    def _settled(self, thing: Referent) -> Referent:
        """Turn what singles one thing out into an extreme, and the loose extremes of several into conditions."""
        words = list(thing.words)
        conditions = list(thing.conditions)
        extremes = list(thing.extremes)
        for word in thing.words:
            own = self.vocabulary.predicates.get(word.names[0])
            alone = (
                len(words) + len(conditions) <= 2 and not thing.rank and not thing.number and thing.head not in FIGURES
            )
            if own and own.name in {"largest", "smallest"} - self.vocabulary.added and not alone:
                words.remove(word)
                extremes.append(Extreme("size", own.name == "largest"))
        for each in thing.conditions if thing.is_one and not extremes else ():
            relation = each.meanings[0].name if each.kind == "RELATION" and len(each.meanings) == 1 else ""
            own = self.vocabulary.predicates.get(relation)
            if each.negated or each.directly or extremes:
                continue
            if self.narrow and each.kind == "MOSTLY":  # People say that of the most hidden thing.
                conditions[conditions.index(each)] = Restriction("HIDDEN")
            hidden = each.kind in ("HIDDEN", "MOSTLY") or (relation == HIDES and each.meanings[0].flag == SWAPPED)
            if relation in (NEXT_TO, NEAR) and not own and not each.others[0].plural:
                conditions.remove(each)
                extremes.append(Extreme("distance", False, anchor=each.others[0]))
            elif self.narrow and hidden:
                extremes.append(Extreme("cover", True))
            elif self.narrow and relation in _SIDES:
                extremes.append(Extreme("distance", False, anchor=each.others[0]))
        sizes = registry.words_of("size", self.vocabulary)
        for extreme in thing.extremes if not thing.is_one and not thing.number else ():
            if extreme.measure == "size" and len(sizes) == 2:
                extremes.remove(extreme)
                words.append(AnyWord((sizes[extreme.most],)))
            elif extreme.loose and extreme.measure in (*_PLACES, "offset"):
                extremes.remove(extreme)
                conditions.append(Restriction("PLACE", [Meaning("PLACE", extreme.measure, "+" * extreme.most)]))
        return replace(thing, words=words, conditions=conditions, extremes=extremes)

    def _extremes(self, thing: Referent, subject: Node) -> list[Node]:
        """No rival beats it; or as many as its rank says. Places add up, and any other extreme is among those left."""
        places = [each for each in thing.extremes if each.measure in _PLACES]
        rest = [each for each in thing.extremes if each not in places]
        if not thing.extremes:
            if thing.rank:
                raise ProgramError('question: an ordinal needs an order, as in "second from the left"')
            return []
        last, earlier = (places, rest) if places else (rest[-1:], rest[:-1])
        rivals = replace(thing, determiner="a", extremes=earlier, rank=0, number=None, plural=False)
        rivals.words = thing.words if thing.among is None else thing.among
        nodes = self._extremes(rivals, subject)
        anchor = last[0].anchor
        if anchor and anchor.other and not anchor.is_one:
            self.entailed.append("other")
        if anchor and anchor.is_one:
            rivals.conditions = [*rivals.conditions, Restriction("APART", others=[anchor])]
            nodes.append(Call(DISTINCT, (subject, self.bound("iota", anchor))))
        allowed = int(thing.number.name) if thing.number and thing.determiner == "the" else 1
        quantifier = "exists" if allowed == 1 and not thing.rank else "count"
        better = self.bound(quantifier, rivals, lambda y: self.beats(last, y, subject))
        if quantifier == "exists":
            return [*nodes, negation(better)]
        return [*nodes, Call("equal" if thing.rank else "less_than", (better, Number(thing.rank or allowed)))]

    def beats(self, extremes: list[Extreme], one: Node, other: Node, finely: bool = True) -> Node:
        """Say that one thing lies further some way than another. A model's own word is used, if it has one."""
        measure, most, _, anchor = extremes[0]
        known = self.vocabulary.predicates
        more, less = (one, other) if most else (other, one)
        if anchor:
            return self._further(anchor, more, less)
        if measure == "height" and not most and "line" in known:  # A short line may lie either way.
            measure = "length"
        if measure == "length" or (measure == "size" and "larger" in known):
            return Call("longer" if measure == "length" else "larger", (more, less))
        if measure == "size" and "smaller" in known:
            return Call("smaller", (less, more))

        def amount(subject: Node) -> Node:
            name = _OF_BOXES.get(measure, measure)
            if len(extremes) == 1 and has_cells(self.vocabulary):
                name = _EDGES.get((measure, most), name)
            total = Amount(name, (subject,))
            for each in extremes[1:]:
                total = Amount("plus" if each.most == most else "minus", (total, Amount(each.measure, (subject,))))
            return total

        seen = Call("greater_than", (amount(more), amount(less)))
        sizes = registry.words_of("size", self.vocabulary)
        if measure not in ("size", "height") or len(sizes) != 2:
            return seen
        # What is near looks larger, so the words for size decide, and the picture only between things of one size.
        small, large = sizes
        plainly = joined([Call(large, (more,)), Call(small, (less,))])
        never = joined([Call(large, (less,)), Call(small, (more,))])
        return joined([plainly, joined([negation(never), seen])], "or") if finely else plainly

    def _further(self, anchor: Referent, more: Node, less: Node) -> Node:
        """Say that ``less`` is nearer to some such anchor than ``more`` is to any."""
        some = anchor if anchor.is_one else replace(anchor, determiner="a", number=None)
        every = anchor if anchor.is_one else replace(anchor, determiner="every")

        def nearer(a: Node) -> Node:
            def than(b: Node) -> Node:
                return Call("less_than", (Amount("box_distance", (less, a)), Amount("box_distance", (more, b))))

            return self.about(every, than, more)

        return self.about(some, nearer, less)

    def categories(self, condition: Restriction) -> list[str]:
        """List what a likeness compares: everything, if it names nothing."""
        known = self.vocabulary
        usual = [
            name
            for name in registry.categories()
            if f"same_{name}" in known.predicates or registry.words_of(name, known)
        ]
        named = [each.name for each in condition.meanings if each.name not in ("", "odd")]
        return named or usual or ["shape"]

    def same(self, categories: list[str], one: Node, other: Node, either: bool = False) -> Node:
        """Say that two things are alike."""

        def alike(category: str) -> Node:
            if f"same_{category}" in self.vocabulary.predicates or not registry.words_of(category, self.vocabulary):
                return Call(f"same_{category}", (one, other))
            shared = self.over_words("exists", category, lambda word: joined([word(one), word(other)]))
            return joined([shared, Call(DISTINCT, (one, other))])

        return joined([alike(each) for each in categories], "or" if either else "and")

    def alike(self, likeness: Restriction, one: Node, other: Node) -> Node:
        """Say that two things agree, and differ, as a likeness has it."""
        differing = [negation(self.same([each], one, other)) for each in likeness.unlike]
        return joined([self.same(self.categories(likeness), one, other, likeness.either), *differing])

    @staticmethod
    def peers(thing: Referent) -> Referent:
        """Return the things among which one is alike or odd."""
        kept = [each for each in thing.conditions if each.others or each.kind == "PLACE"]
        return Referent("a", thing.words, [each for each in kept if not any(other.other for other in each.others)])

    def _odd(self, thing: Referent, subject: Node) -> Node:
        """It has a word that no peer has: the one that is asked for, or else one in which all the others agree."""
        peers = self.peers(thing)

        def alone(category: str) -> Node:
            return negation(self.bound("exists", peers, lambda y: self.same([category], subject, y)))

        def of_two(category: str) -> Node:
            kinds = self.over_words("count", category, lambda word: self.bound("exists", peers, word))
            return joined([alone(category), Call("equal", (kinds, Number(2)))])

        worded = [each for each in self.categories(Restriction("")) if registry.words_of(each, self.vocabulary)]
        if self.narrow and self.asked or not worded:
            return alone(self.asked or "shape")
        return joined([of_two(each) for each in worded], "or")

    def _between(self, condition: Restriction, thing: Referent, subject: Node) -> Node:
        """Its way from one to the other is no longer than theirs; or for "the" thing, shorter than any rival's."""
        first, second = condition.others if len(condition.others) == 2 else condition.others * 2
        if len(condition.others) == 1 and not first.plural:
            raise ProgramError('question: "between" needs two things')
        if first is second and first.number and first.number[1:] == ("2", "") and not first.extremes:
            self.entailed.append("2")
            if first.determiner == "the":
                self.presume(first, 2)
        first, second = (
            each if each.is_one else replace(each, determiner="a", number=None) for each in (first, second)
        )
        rest = [each for each in thing.conditions if each is not condition]
        rivals = replace(thing, determiner="a", conditions=rest, extremes=[], rank=0)

        def ends(a: Node, b: Node) -> Node:
            def way(x: Node) -> Node:
                return Amount("plus", (Amount("box_distance", (x, a)), Amount("box_distance", (x, b))))

            def shorter(y: Node) -> Node:
                return joined([Call(DISTINCT, (y, a, b)), Call("less_than", (way(y), way(subject)))])

            distinct = Call(DISTINCT, (subject, a, b))
            if thing.is_one and not condition.negated:
                return joined([distinct, negation(self.bound("exists", rivals, shorter))])
            longest = Amount("plus", (Amount("box_distance", (a, b)), Number(_DETOUR)))
            return joined([distinct, Call("less_than", (way(subject), longest))])

        return self.about(first, lambda a: self.about(second, lambda b: ends(a, b)))

    def _alike(self, condition: Restriction, thing: Referent, subject: Node) -> Node:
        other = (condition.others or [self.peers(thing)])[0]
        if condition.negated and other.determiner == "every":
            self.entailed.append("all")
        if condition.meanings[0].name == "odd" and other.other:
            return negation(self._odd(thing, subject), not condition.negated)
        # To be unlike several things is to be like none of them.
        if condition.negated and not other.is_one:
            other = replace(other, determiner="a", number=None)
        node = self._of_others(other, lambda y: self.alike(condition, subject, y), subject)
        if condition.negated and other.is_one:
            return joined([negation(node), Call(DISTINCT, (subject, self.bound("iota", other)))])
        return negation(node, condition.negated)

    def condition(self, condition: Restriction, thing: Referent, subject: Node) -> Node:
        """Say that a clause holds of ``subject``, which is such a thing."""

        def related(other: Node, subject: Node = subject) -> Node:
            if condition.kind == "AGAINST":
                return joined([Call(DISTINCT, (subject, other)), measured(condition.meanings[0], subject, other)])
            if condition.kind == "COMPARATIVE":
                (_, measure, way), *_ = condition.meanings
                return self.beats([Extreme(measure, way == "+")], subject, other, finely=False)
            calls = [
                Call(name, (other, subject) if flag == SWAPPED else (subject, other))
                for _, name, flag in condition.meanings
            ]
            return joined(list(calls), "or" if condition.either else "and")

        def directly(other: Node) -> Node:
            """Nothing that lies that way is nearer; or for "the" thing, nothing of its kind."""
            rivals = Referent(words=thing.words if thing.is_one and thing.head else [AnyWord((self.anything,))])
            reach = Amount("box_distance", (subject, other))

            def nearer(y: Node) -> Node:
                return joined([related(other, y), Call("less_than", (Amount("box_distance", (y, other)), reach))])

            return joined([related(other), negation(self.bound("exists", rivals, nearer))])

        self._note_others(condition, thing)
        if condition.fault:
            raise condition.fault
        match condition.kind:
            case "ALIKE":
                return self._alike(condition, thing, subject)
            case "kinds":
                node = joined([self.holds(other, subject) for other in condition.others], "or")
            case "APART":
                node = Call(DISTINCT, (subject, self.bound("iota", condition.others[0])))
            case "MEASURED":
                node = measured(condition.meanings[0], subject)
            case "HIDDEN":
                node = self.over("exists", lambda y: Call(HIDES, (y, subject)))
            case "MOSTLY":
                node = Call("greater_than", (Amount("cover", (subject,)), Number(50)))
            case "ODD":
                node = self._odd(thing, subject)
            case "BETWEEN":
                node = self._between(condition, thing, subject)
            case "PLACE":
                (_, measure, most), *_ = condition.meanings
                limit = Number(_MIDDLE if measure == "offset" else 50)
                node = Call("greater_than" if most else "less_than", (Amount(measure, (subject,)), limit))
            case _:
                other = condition.others[0]
                name = condition.meanings[0].name
                own = self.vocabulary.predicates.get(name)
                in_contact = name in (NEXT_TO, NEAR, ABUTS, "on") or bool(own and own.symmetric)
                self.entailed += ["directly"] * (condition.directly and in_contact)
                claim = directly if condition.directly and not in_contact else related
                node = self._of_others(other, claim, subject)
        return negation(node, condition.negated)

    def _note_others(self, condition: Restriction, thing: Referent) -> None:
        """No relation holds of a thing and itself, so "other" says no more of either; nor does it beside "except"."""
        if condition.kind == "kinds":
            self.entailed += ["other"] * (thing.other and condition.negated)
        elif condition.others:
            self.entailed += ["other"] * sum(each.other for each in (thing, *condition.others))
