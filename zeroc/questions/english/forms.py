"""Each form of question, as a program."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

from zeroc.core import registry
from zeroc.core.errors import ProgramError
from zeroc.questions.english.accounting import Content
from zeroc.questions.english.clauses import NEEDS_THE, NO_FIT, Ambiguous, Parse, Phrases, first_word, owns, parts, said
from zeroc.questions.english.lexicon import PLURAL, SWAPPED
from zeroc.questions.english.meanings import Claim, Meanings, compared, joined, measured, negation
from zeroc.questions.english.phrases import Phrasebook
from zeroc.questions.english.referents import AnyWord, Referent, Restriction, share_heads
from zeroc.questions.geometry import HIDES
from zeroc.questions.nodes import GAUGED, Amount, Call, Describe, Node, Number, walk


class Question:
    """Writes the program of one parse. The grammar names a method for each form."""

    def __init__(self, tree: Parse, phrasebook: Phrasebook, narrow: bool) -> None:
        self.vocabulary = vocabulary = phrasebook.vocabulary
        self.phrases = Phrases(vocabulary, phrasebook.thing)
        self.any_will_do = False
        self.logic = Meanings(vocabulary, narrow)
        self.removed = [self.phrases.phrase(parts(each, "phrase")[0]) for each in parts(tree, "removal")]
        self.phrases.subject = None
        #: The things to which "of the cubes, ..." confines the question.
        self.within: list[Referent] = []
        for topic in parts(tree, "topic"):
            self.phrases.topic = self.phrases.phrase(parts(topic, "phrase")[0])
            self.within += [self.phrases.topic] * bool(said(topic, "AMONG"))
        (self.tree,) = (each for each in tree.children if getattr(each, "data", "topic") not in ("topic", "removal"))

    def content(self) -> Content:
        """Return what the question says, or raise an error that points at the word."""
        program = getattr(self, f"_{self.tree.data}")()
        topic = self.phrases.topic
        self._note_all([*self.removed, *filter(None, [topic])])
        if topic and topic.number and not topic.number.flag and not topic.extremes:
            self.logic.presume(topic, int(topic.number.name))
        if "line" in self.vocabulary.predicates:
            names = {node.name for node in walk(program) if isinstance(node, Amount | Call)}
            if names & {"base", "cover", HIDES} - self.vocabulary.predicates.keys():
                raise ProgramError(f"question: the model {self.vocabulary.model} sees no depth, so no front or back")
        premises = dict.fromkeys(premise for _, premise in self.logic.premises.values())
        return Content(program, tuple(premises), (*self.phrases.entailed, *self.logic.entailed), self.any_will_do)

    def _note_all(self, things: list[Referent]) -> None:
        """What is counted, described or set aside is all of such things anyway."""
        self.phrases.entailed += ["all" for thing in things if thing.determiner == "every"]

    def _left(self, thing: Referent) -> Referent:
        """Leave out of a thing whatever the question removes, or does not confine itself to."""
        for whole in self.within:
            if (thing.words, thing.conditions[: len(whole.conditions)]) != (whole.words, whole.conditions):
                thing.conditions.append(Restriction("kinds", others=[whole]))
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
        self._note_all(things)
        topic = self.phrases.topic
        for thing in (each for each in things if each.other and topic and not each.conditions):
            # "There is a red cube; how many other cubes are there?"
            assert topic
            kind = "kinds" if topic.plural else "APART"
            thing.conditions.append(Restriction(kind, others=[replace(topic, determiner="the")], negated=topic.plural))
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

    def _only(self) -> Node:
        """ "Are there only cubes?" """
        (thing,), logic = self._things(), self.logic
        if thing.number or not thing.plural:
            raise said(self.tree, "ONLY")[0].error("needs a plural, or a number just after it")
        everything = self._left(Referent("every", self._anything))
        return joined([logic.bound("exists", thing), logic.about(everything, lambda x: logic.holds(thing, x))])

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
            self.phrases.entailed += [word.text for word in named]  # A question of what kind is about shape anyway.
            return named[0].meaning.name
        return "size" if said(self.tree, "HOWBIG") else "material" if said(self.tree, "MADEOF") else "shape"

    def _alike(self) -> Node:
        one, other = (self.logic.bound("iota", each) for each in self._things())
        return self.logic.same([self._category()], one, other)

    def _word_for(self, among: str | tuple[str, ...], thing: Referent) -> Node:
        """Choose the word of one thing, of so many things, of most, or that some share; or each word that some have."""
        logic = self.logic

        def having(word: Claim) -> Node:
            return logic.bound("count", thing, word)

        if (number := thing.number) and thing.determiner == "a" and not thing.conditions:
            return logic.over_words("which", among, lambda word: compared(having(word), number))
        if thing.number and thing.determiner == "a":
            thing = replace(thing, determiner="the")
        if thing.determiner == "most":
            return logic.over_words("which", among, having)
        if any("shared" in word.meaning for word in said(self.tree, "BE", "CATEGORYOF", "SHARE")):
            if thing.determiner in ("the", "every"):
                return logic.over_words("which", among, lambda word: logic.about(thing, word))
            return logic.over_words("which", among, lambda word: Call("greater_than", (having(word), Number(1))))
        several = any(word.meaning.flag == PLURAL for word in said(self.tree, "CATEGORY"))
        if thing.plural or thing.determiner == "every" or (several and not thing.is_one):
            return logic.over_words("which", among, lambda word: logic.bound("exists", thing, word))
        one = logic.bound("iota", replace(thing, determiner="the"))
        if isinstance(among, str):
            return Describe(among, one)
        return logic.over_words("which", among, lambda word: word(one))

    def _rather(self, options: list[Referent], claimed: Referent) -> Node:
        """ "Which is smaller, the cube or the ball?" Answer with a word that tells the option from the others."""
        logic, category = self.logic, self.phrases.category_of
        options = [replace(each, determiner="the") for each in options]
        share_heads(options)
        spoken = Counter(word for option in options for word in option.words)
        unshared = {word for word, times in spoken.items() if times == 1 and not word.negated} - {*self._anything}
        own = [{category(word): word.names[-1] for word in option.words if word in unshared} for option in options]
        telling = [name for name in own[0] if all(name in each for each in own)]
        if not telling or any(each.plural or not each.head for each in options) or len(claimed.extremes) > 1:
            raise first_word(self.tree).error("starts a choice that needs one word of a kind for each thing")
        plain = replace(claimed, determiner="a", extremes=[])
        objects = [logic.bound("iota", each) for each in options]

        def wins(one: Node) -> list[Node]:
            rivals = [other for other in objects if other is not one and claimed.extremes]
            said_of_it = [logic.holds(plain, one)] if plain.words or plain.conditions else []
            return [*said_of_it, *(logic.beats(claimed.extremes, one, other, finely=False) for other in rivals)]

        def chosen(word: Claim) -> Node:
            return joined([joined([word(one), *wins(one)]) for one in objects], "or")

        return logic.over_words("which", tuple(each[telling[-1]] for each in own), chosen)

    def _describe(self) -> Node:
        nouns = parts(self.tree, "noun")
        asks_category = said(self.tree, "CATEGORY", "CATEGORYOF", "HOWBIG", "MADEOF")
        if any(word.meaning.name == "the" for noun in nouns for word in said(noun, "DET")) and not asks_category:
            claimed = self.phrases.phrase(parts(self.tree, "phrase")[0])
            claimed.words = [word for word in claimed.words if word.names != (self.phrases.anything,)]
            self.phrases.last = claimed.head or self.phrases.anything
            return self._rather(list(map(self.phrases.noun, nouns)), claimed)
        (thing,), category = self._things("every", "most"), self._category()
        self.logic.asked = category
        if self.phrases.topic and thing == Referent("the", self._anything, head=self.phrases.anything):
            thing = self.phrases.topic
        if options := list(map(self.phrases.noun, nouns)):
            if any(each.loose for each in thing.extremes) and not thing.is_one:
                raise first_word(nouns[0]).error(NEEDS_THE, Ambiguous)
            return self._word_for(self._alternatives(options, self.tree)[0], thing)
        if not asks_category:
            if not registry.words_of(category, self.vocabulary):
                return self._identity(thing)
            kinds = [other for each in thing.conditions if each.alternatives for other in each.others]
            stated = {word.names[0] for each in (thing, *kinds) for word in each.words}
            if stated.intersection(registry.words_of(category, self.vocabulary)):
                raise first_word(self.tree).error('leaves open what is asked; say "what color", or "which" to point')
        return self._word_for(category, thing)

    def _identity(self, thing: Referent) -> Node:
        """Name a thing's kind, if none was said and the model's kinds are everyday nouns; or else point at it."""
        kinds = tuple(name for name, word in self.vocabulary.predicates.items() if word.basic)
        if thing.head in (None, self.phrases.anything) and not registry.shipped_words().keys() >= set(kinds):
            return self._word_for(kinds, thing)
        return self.logic.bound("point", replace(thing, determiner="the"))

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

    def _measure(self) -> Node:
        """Ask for a measure of one thing or two, or whether it has some value."""
        (asked,), things = said(self.tree, "HOWMUCH", "WHETHER"), self._things()
        name = asked.meaning.name
        if len(things) != GAUGED[name] or not all(each.is_one for each in things):
            raise asked.error(f'needs {"one thing" if GAUGED[name] == 1 else "two things, each"} with "the"')
        objects = tuple(self.logic.bound("iota", each) for each in things)
        for value in said(self.tree, "VALUE"):
            if value.meaning.name == "angle" != name:
                raise value.error(NO_FIT)
            return measured(value.meaning._replace(name=name), *objects)
        return Amount(name, objects)

    def _point(self) -> Node:
        (thing,) = self._things()
        self.any_will_do = bool(said(self.tree, "POINT")) and thing.determiner == "a" and not thing.plural
        return self.logic.bound("point", thing)

    def _split(self, phrase: Parse) -> int:
        """Find where the claim starts in "is the cube left of the ball"."""
        clauses = parts(phrase, "clause")
        bare = [
            n
            for n, clause in enumerate(clauses)
            if first_word(clause).meaning.kind not in ("THAT", "ALSO", "OR", "PLUS", "EXCEPT", "FLOATING")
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
        if claims and clauses and not said(parts(claims[0], "noun")[0], "DET"):
            start = first_word(clauses[-1])  # In "is it the largest cube", the superlative starts the claim.
            if start.meaning.kind == "PLACE" and start.text.casefold().startswith("the "):
                raise start.error(NO_FIT)
        subjects.append(self.phrases.phrase(last, clauses[:split]))
        claimed = Referent()
        source, own = (claims[0], None) if claims else (last, clauses[split:])
        if self.phrases.phrase(source, own, claimed) is not claimed:
            raise first_word(source).error("starts a claim that joins two things; ask about each")
        share_heads(subjects)
        if not all(each.head for each in subjects):
            raise first_word(last).error("needs a noun")
        subjects = [self._left(each) for each in subjects]
        for each in subjects:
            each.determiner = "the" if len(subjects) > 1 and each.determiner == "a" else each.determiner
        floating = [word for clause in clauses[:split][-1:] for word in said(clause, "FLOATING")]
        for word in floating:  # "Are the cubes all red?"
            self._float(word.meaning.name, subjects)
        self._pair_off(subjects, claimed)
        if said(self.tree, "ONLY"):
            return self._exclusive(subjects, claimed)
        choice = self._choice(subjects, claimed)
        if choice is not None:
            return choice
        nodes = self._mutual(subjects, claimed)
        if claimed.conditions or claimed.extremes:
            nodes += [self._claimed_of(subject, claimed) for subject in subjects]
        if not nodes:
            raise first_word(last).error("has nothing claimed of it")
        return joined(nodes)

    def _exclusive(self, subjects: list[Referent], claimed: Referent) -> Node:
        """ "Are only cubes red?" Some are, and nothing else is."""
        logic, subject = self.logic, subjects[0]
        lacks_partner = any(each.kind == "ALIKE" and not each.others for each in claimed.conditions)
        if len(subjects) > 1 or subject.number or claimed.extremes or lacks_partner:
            raise said(self.tree, "ONLY")[0].error(NO_FIT, Ambiguous)
        rest = Referent("no", self._anything, [Restriction("kinds", others=[subject], negated=True)])
        return joined([logic.about(each, lambda x: logic.holds(claimed, x)) for each in (subject, self._left(rest))])

    def _float(self, determiner: str, subjects: list[Referent]) -> None:
        if determiner == "every" and all(each.determiner == "the" for each in subjects):
            self.phrases.entailed.append("all")
        elif len(subjects) == 1 and subjects[0].plural and subjects[0].determiner in ("a", "the"):
            subjects[0].determiner = determiner

    def _pair_off(self, subjects: list[Referent], claimed: Referent) -> None:
        """Say who "each other" is: the second of two subjects, or another like the one."""
        for condition in claimed.conditions:
            if not any(other.reciprocal for other in condition.others):
                continue
            if len(subjects) > 2 or len(claimed.conditions) > 1:
                raise first_word(self.tree).error('starts a question too tangled for "each other"')
            peer = replace(subjects[0], determiner="a", number=None, other=True)
            condition.others = [subjects.pop() if len(subjects) == 2 else peer]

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
        if any(each.loose and each.measure not in ("across", "down", "base", "offset") for each in claimed.extremes):
            raise first_word(self.tree).error('starts a comparison that needs "than"')
        if any(each.kind == "ODD" for each in claimed.conditions):
            raise first_word(self.tree).error('does not say in what it differs; write "the only one of its color"')
        if not all(each.loose for each in claimed.extremes):
            # A line is the longest among lines, and anything else among all the objects.
            kind = self.vocabulary.primitive(subject.head or "")
            claimed = replace(claimed, determiner="the", among=subject.words[-1:] if kind else self._anything)
        return self.logic.about(subject, lambda node: self.logic.holds(claimed, node))

    def _choice(self, subjects: list[Referent], claimed: Referent) -> Node | None:
        """ "Is the ball metal or rubber?" asks which. With "either", or of any or every ball, it asks whether."""
        subject, *more = subjects
        only, *rest = claimed.conditions or [Restriction("")]
        united = subject.conditions[0] if subject.conditions and not subject.words else Restriction("")
        if united.alternatives and all(each.is_one for each in united.others):
            if more or len(subject.conditions) > 1:
                raise first_word(self.tree).error("starts a choice that is too tangled; ask about each thing")
            return self._rather(united.others, claimed)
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
        """Every two of the things are alike; if they are said to differ, no two are."""
        logic = self.logic
        if likeness.negated and likeness.meanings[0].flag != SWAPPED:  # "Not the same" needs just one that differs.
            return negation(self._all_alike(subjects, replace(likeness, negated=False)))

        def alike(one: Node, other: Node) -> Node:
            return negation(logic.alike(likeness, one, other), likeness.negated)

        def both(one: Referent, other: Referent) -> Node:
            return logic.about(one, lambda x: logic.about(other, lambda y: alike(x, y), x))

        if len(subjects) == 1 and subjects[0].is_one:
            raise first_word(self.tree).error("starts a comparison of one thing with nothing")
        if len(subjects) == 1:
            return both(subjects[0], subjects[0])
        return joined([both(one, other) for one, other in pairwise(subjects)])
