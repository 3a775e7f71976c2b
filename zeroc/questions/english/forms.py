"""Each form of question, as a program."""

from dataclasses import replace
from itertools import pairwise

from zeroc.core import registry
from zeroc.core.predicate import Vocabulary
from zeroc.questions.english.clauses import Ambiguous, Parse, Phrases, first_word, owns, parts, said
from zeroc.questions.english.meanings import Claim, Meanings, compared, joined, negation
from zeroc.questions.english.referents import AnyWord, Referent, Restriction, share_heads
from zeroc.questions.nodes import Amount, Call, Describe, Node, Number


class Question:
    """Writes the program of one parse. The grammar names a method for each form."""

    def __init__(self, tree: Parse, vocabulary: Vocabulary, anything: str, narrow: bool) -> None:
        self.vocabulary = vocabulary
        self.phrases = Phrases(vocabulary, anything)
        self.logic = Meanings(vocabulary, narrow)
        self.removed = [self.phrases.phrase(parts(each, "phrase")[0]) for each in parts(tree, "removal")]
        self.phrases.subject = None
        for topic in parts(tree, "topic"):
            self.phrases.topic = self.phrases.phrase(parts(topic, "phrase")[0])
        (self.tree,) = (each for each in tree.children if getattr(each, "data", "topic") not in ("topic", "removal"))

    def program(self) -> Node:
        """Return the program, or raise an error that points at the word."""
        return getattr(self, f"_{self.tree.data}")()

    def _left(self, thing: Referent) -> Referent:
        """Leave out of a thing whatever the question removes."""
        thing.conditions += [Restriction("kinds", others=[each], negated=True) for each in self.removed]
        return thing

    def _things(self, *allowed: str) -> list[Referent]:
        """Read the question's own phrases. Each needs a noun, and a plain or an ``allowed`` determiner."""
        phrases = parts(self.tree, "phrase")
        things = [*map(self.phrases.it, said(self.tree, "ITS")), *map(self.phrases.phrase, phrases)]
        share_heads(things)
        for thing, phrase in zip(things[::-1], phrases[::-1], strict=False):
            if thing.determiner not in ("a", "the", *allowed) or not thing.head:
                raise first_word(phrase).error("does not fit this kind of question")
        return [self._left(thing) for thing in things]

    def _counts(self, things: list[Referent]) -> list[Node]:
        """In "more cubes than other things", the others are no cubes."""
        for thing in things[1:]:
            thing.conditions += [Restriction("kinds", others=things[:1], negated=True)] * thing.other
        return [
            Number(int(each.number.name)) if each.number and each.determiner == "a" else self.logic.bound("count", each)
            for each in things
        ]

    def _how_many(self) -> Node:
        things = self._things()
        if any(thing.number and thing.determiner == "a" for thing in things[:1]):
            raise first_word(parts(self.tree, "phrase")[0]).error("does not fit this kind of question")
        counts = self._counts(things)
        if sign := said(self.tree, "ARITHMETIC"):
            return Amount(sign[0].meaning.name, tuple(counts))
        if way := said(self.tree, "HOWMANYMORE"):
            return Amount("minus", tuple(counts[:: 1 if way[0].meaning.name == "more" else -1]))
        return counts[0]

    def _variety(self) -> Node:
        (thing,), logic = self._things("every"), self.logic
        return logic.over_words("count", self._category(), lambda word: logic.bound("exists", thing, word))

    def _exists(self) -> Node:
        nodes, logic = [], self.logic
        for thing in (things := self._things("no")):
            if len(things) > 1 and any(each.kind == "ALIKE" and not each.others for each in thing.conditions):
                raise first_word(self.tree).error('starts a likeness that needs "as" and a thing', Ambiguous)
            if thing.number:
                # Two things of the same colour may well have a third.
                paired = any(each.kind == "ALIKE" or any(o.other for o in each.others) for each in thing.conditions)
                nodes.append(
                    compared(logic.bound("count", thing), thing.number, "not less_than" if paired else "equal")
                )
            else:
                nodes.append(negation(logic.bound("exists", thing), thing.determiner == "no"))
        return joined(nodes)

    def _compare(self) -> Node:
        names = [word.meaning.name for word in said(self.tree, "MORE", "COMPARED")]
        name = "greater_than" if said(self.tree, "OUTNUMBER") else names[0] if names else "equal"
        return Call(name, tuple(self._counts(self._things("every"))))

    def _alternatives(self, things: list[Referent], tree: Parse) -> tuple[tuple[str, ...], Referent]:
        """Return the one word in which each of some things differs from the others, and what they share."""
        shared = [word for word in things[0].words if all(word in each.words for each in things)]
        own = [
            [word for word in each.words if word not in shared and word.names != (self.phrases.anything,)]
            for each in things
        ]
        if (
            any(len(words) != 1 or words[0].negated for words in own)
            or any(each.extremes for each in things)
            or any(each.conditions for each in things[:-1])
        ):
            raise first_word(tree).error("starts a choice whose options do not differ in just one word")
        return tuple(words[0].names[-1] for words in own), Referent("a", shared, things[-1].conditions)

    def _more_of(self) -> Node:
        (words, shared), logic = self._alternatives(self._things(), self.tree), self.logic
        if said(self.tree, "MORE")[0].meaning.name == "greater_than":
            return logic.over_words("which", words, lambda word: logic.bound("count", shared, word))
        # The fewest may be none at all, so each is judged by the number that lack it.
        return logic.over_words("which", words, lambda word: logic.bound("count", shared, lambda x: negation(word(x))))

    def _category(self) -> str:
        named = said(self.tree, "CATEGORY", "CATEGORYOF", "VARIETY", "ANYOF")
        if len({word.meaning.name for word in named}) > 1:
            raise named[1].error("is another category than the first")
        if named:
            return named[0].meaning.name
        return "size" if said(self.tree, "HOWBIG") else "material" if said(self.tree, "MADEOF") else "shape"

    def _alike(self) -> Node:
        one, other = (self.logic.bound("iota", each) for each in self._things())
        return self.logic.same([self._category()], one, other)

    def _word_for(self, among: str | tuple[str, ...], thing: Referent) -> Node:
        """Choose the word of one thing, that of so many things, or that of most."""
        logic = self.logic
        if (number := thing.number) and thing.determiner == "a" and not thing.conditions:
            return logic.over_words("which", among, lambda word: compared(logic.bound("count", thing, word), number))
        if thing.plural or thing.determiner in ("most", "every"):
            return logic.over_words("which", among, lambda word: logic.bound("count", thing, word))
        one = logic.bound("iota", replace(thing, determiner="the"))
        if isinstance(among, str):
            return Describe(among, one)
        return logic.over_words("which", among, lambda word: word(one))

    def _describe(self) -> Node:
        (thing,), category = self._things("every", "most"), self._category()
        self.logic.asked = category
        if self.phrases.topic and thing == Referent("the", self._anything, head=self.phrases.anything):
            thing = self.phrases.topic
        if options := [self.phrases.noun(each) for each in parts(self.tree, "noun")]:
            return self._word_for(self._alternatives(options, self.tree)[0], thing)
        if not said(self.tree, "CATEGORY", "CATEGORYOF", "HOWBIG", "MADEOF"):
            if not registry.words_of(category, self.vocabulary):
                return self.logic.bound("point", replace(thing, determiner="the"))
            if any(word.names[0] in registry.words_of(category, self.vocabulary) for word in thing.words):
                raise first_word(self.tree).error('leaves open what is asked; say "what color", or "which" to point')
        return self._word_for(category, thing)

    def _common(self) -> Node:
        (thing,) = self._things("every") or [self._left(Referent(words=self._anything))]
        logic = self.logic
        if said(self.tree, "ABSENT"):
            return logic.over_words(
                "which", self._category(), lambda word: negation(logic.bound("exists", thing, word))
            )
        name = said(self.tree, "COMMON")[0].meaning.name
        return logic.over_words(name, self._category(), lambda word: logic.bound("count", thing, word))

    @property
    def _anything(self) -> list[AnyWord]:
        return [AnyWord((self.phrases.anything,))]

    def _repeated(self) -> Node:
        """Ask which words occur once, or more often; how many do; or whether any does."""
        logic, (times,) = self.logic, said(self.tree, "TIMES")
        things = self._left(Referent(words=self._anything))
        name = "which" if said(self.tree, "WHAT") else "count" if said(self.tree, "VARIETY") else "exists"
        return logic.over_words(
            name, self._category(), lambda word: compared(logic.bound("count", things, word), times.meaning)
        )

    def _commonest(self) -> Node:
        """Ask whether a word is commoner, or rarer, than every other of its category that occurs."""
        logic, category = self.logic, self._category()
        (named,) = map(self.phrases.noun, parts(self.tree, "noun"))
        things = self._left(Referent(words=self._anything))
        if self.phrases.category(named) != category:
            raise first_word(parts(self.tree, "noun")[0]).error(f"is not a word for {category}")
        name = "less_than" if said(self.tree, "COMMON")[0].meaning.name == "which" else "greater_than"

        def rival(word: Claim) -> Node:
            counts = logic.bound("count", things, word), logic.bound("count", self._left(replace(named, conditions=[])))
            return joined([logic.bound("exists", things, word), negation(Call(name, counts))])

        alone = Call("equal", (logic.over_words("count", category, rival), Number(1)))
        return joined([logic.bound("exists", named), alone])

    def _point(self) -> Node:
        return self.logic.bound("point", self._things()[0])

    def _split(self, phrase: Parse) -> int:
        """Find where the claim starts in "is the cube left of the ball"."""
        clauses = parts(phrase, "clause")
        bare = [
            n
            for n, clause in enumerate(clauses)
            if first_word(clause).meaning.kind not in ("THAT", "ALSO", "OR", "PLUS", "EXCEPT")
        ]
        bare = [n for n in bare if not (n and owns(clauses[n - 1]) and not parts(clauses[n], "noun"))]
        marked = [n for n in bare if said(clauses[n], "BE", "ALIKE", "COMPARATIVE")]
        # A place, or a superlative, picks its noun out rather than claims anything.
        related = [n for n in bare if not said(clauses[n], "PLACE", "NEAREST")]
        options = marked or related or bare[-1:]
        if not options:
            raise first_word(phrase).error("has nothing claimed of it")
        if len(options) > 1:
            problem = 'could start the claim or describe the thing before it; add "that is"'
            raise first_word(clauses[options[-1]]).error(problem, Ambiguous)
        return options[0]

    def _statement(self) -> Node:
        *firsts, last = parts(self.tree, "phrase")
        subjects = [self.phrases.phrase(each) for each in firsts]
        clauses, claims = parts(last, "clause"), parts(self.tree, "claim")
        split = len(clauses) if claims else self._split(last)
        subjects.append(self.phrases.phrase(last, clauses[:split]))
        claimed = Referent()
        if claims:
            self.phrases.phrase(claims[0], None, claimed)
        else:
            self.phrases.phrase(last, clauses[split:], claimed)
        share_heads(subjects)
        if not all(each.head for each in subjects):
            raise first_word(last).error("needs a noun")
        subjects = [self._left(each) for each in subjects]
        for each in subjects:
            each.determiner = "the" if len(subjects) > 1 and each.determiner == "a" else each.determiner
        choice = self._choice(subjects, claimed)
        if choice is not None:
            return choice
        nodes = self._mutual(subjects, claimed)
        if claimed.conditions or claimed.extremes:
            nodes += [self._claimed_of(subject, claimed) for subject in subjects]
        if not nodes:
            raise first_word(last).error("has nothing claimed of it")
        return joined(nodes)

    def _mutual(self, subjects: list[Referent], claimed: Referent) -> list[Node]:
        """Settle each likeness that names no partner: give it one, or else take it out and say it of the subjects."""
        mutual = [each for each in claimed.conditions if each.kind == "ALIKE" and not each.others]
        landmark = subjects[0].landmark
        if len(subjects) == 1 and landmark and not all(each.negated for each in mutual):
            for likeness in mutual:  # "Is the thing behind the ball the same colour?"
                likeness.others = [landmark]
            return []
        alone = subjects[0].is_one and all(each.negated for each in mutual)  # "Is it the only one of its colour?"
        if mutual and (len(subjects) > 1 or (subjects[0].determiner in ("the", "every") and not alone)):
            claimed.conditions = [each for each in claimed.conditions if each not in mutual]
            return [self._all_alike(subjects, each) for each in mutual]
        for likeness in mutual:
            likeness.others = [Referent(words=self._anything) if alone else self.logic.peers(subjects[0])]
        return []

    def _claimed_of(self, subject: Referent, claimed: Referent) -> Node:
        if not all(each.loose for each in claimed.extremes):  # The nearest is so among its kind.
            claimed = replace(claimed, determiner="the", words=subject.words[-1:])
        return self.logic.about(subject, lambda node: self.logic.holds(claimed, node))

    def _choice(self, subjects: list[Referent], claimed: Referent) -> Node | None:
        """ "Is the ball metal or rubber?" asks which. With "either", or of any or every ball, it asks whether."""
        subject, *more = subjects
        only, *rest = claimed.conditions or [Restriction("")]
        if more or rest or only.negated or subject.determiner not in ("the", "most"):
            return None
        if only.kind == "RELATION" and only.either:
            raise first_word(self.tree).error("starts a choice between relations; ask about one of them", Ambiguous)
        categories = {self.phrases.category(each) for each in only.others}
        if only.kind != "kinds" or len(only.others) < 2 or only.others[0].determiner == "either":
            return None
        if len(categories) > 1 or None in categories:
            return None
        return self._word_for(self._alternatives(only.others, self.tree)[0], subject)

    def _all_alike(self, subjects: list[Referent], likeness: Restriction) -> Node:
        """Every two of the things are alike; or if that is denied, no two are."""
        logic = self.logic

        def alike(one: Node, other: Node) -> Node:
            return negation(logic.alike(likeness, one, other), likeness.negated)

        def both(one: Referent, other: Referent) -> Node:
            return logic.about(one, lambda x: logic.about(other, lambda y: alike(x, y), x))

        if len(subjects) == 1 and subjects[0].is_one:
            raise first_word(self.tree).error("starts a comparison of one thing with nothing")
        if len(subjects) == 1:
            return both(subjects[0], subjects[0])
        return joined([both(one, other) for one, other in pairwise(subjects)])
