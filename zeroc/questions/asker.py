"""Answering questions and programs from the scenes that detection reads."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import torch

from zeroc.concepts.library import FIRST_FILES
from zeroc.concepts.plan import Plan
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import InputError, ProgramError, hint, one_of
from zeroc.core.predicate import Vocabulary
from zeroc.core.scene import Scene
from zeroc.io.image import Failure
from zeroc.match.things import Thing, things_in
from zeroc.questions.adapter import with_synonyms
from zeroc.questions.answers import Answer, read_off, steps_of
from zeroc.questions.english.grammar import read
from zeroc.questions.english.phrases import Phrasebook
from zeroc.questions.executor import BUILT_IN, OF_BOXES, Execution, check_size, execute
from zeroc.questions.nodes import Describe, Node, OverWords, for_model, predicates, walk
from zeroc.questions.operators import OPERATORS
from zeroc.questions.program import parse_program
from zeroc.questions.world import world_of

#: Turns a question into a program that passes a check, in place of the grammar.
Translator = Callable[[str, "Asker"], Node]


@dataclass(frozen=True)
class Query:
    """A program that has been checked against a model."""

    question: str | None
    program: Node
    concepts: dict[str, Plan]
    warnings: tuple[str, ...]
    #: The primitives that it names and that are computed on demand.
    computed: tuple[str, ...] = ()
    #: Whether the grammar wrote it, and can read its question more narrowly where "the" fits no single object.
    narrows: bool = False

    def nouns(self, vocabulary: Vocabulary) -> tuple[str, ...]:
        """Name what it asks of a model that finds any noun."""
        if not vocabulary.nouns:
            return ()
        known = vocabulary.predicates
        said = [
            name
            for name, _ in predicates(self.program)
            if name in self.computed or name in known and known[name].proposes
        ]
        inner = [word.name for plan in self.concepts.values() for word in plan.primitives]
        return tuple(dict.fromkeys(said + inner))

    def fit(self, scene: Scene) -> Scene:
        """Give a scene the computed parts that the program and its concepts need."""
        return scene.having(
            [*self.computed, *(word.name for plan in self.concepts.values() for word in plan.primitives)]
        )


def _misfits(run: Execution) -> list[str]:
    """Say of each "the" that fits no object, or several, that it does."""
    counts = ((node, int((body > 0.5).sum())) for node, body in run.referents.items())
    return [f"{n or 'no'} objects fit {node.body}, where the question expects one" for node, n in counts if n != 1]


class Asker:
    """Checks programs against one vocabulary and library, and answers them on scenes."""

    def __init__(
        self,
        resolver: Resolver,
        operators: str = "nesycoco",
        translator: Translator | None = None,
        training: bool = False,
    ) -> None:
        self.resolver, self.translator, own = resolver, translator, resolver.library.own()
        kept = {
            name: word
            for name, word in resolver.vocabulary.predicates.items()
            if not (word.yields and word.arity == 1 and name in own)
        }
        self.vocabulary = replace(resolver.vocabulary, predicates=kept)
        self.operators = OPERATORS[one_of("operators", operators, tuple(OPERATORS))](training)
        # A model that scores any word keeps those that are also the names of later library files.
        self.files = {
            name: path
            for name, path in resolver.library.files().items()
            if name in own or not self.vocabulary.nouns and (name in FIRST_FILES or not self.vocabulary.open)
        }
        self._plans: dict[str, Plan] = {}

    @cached_property
    def phrasebook(self) -> Phrasebook:
        """What a question may say."""
        return Phrasebook(
            self.vocabulary, self.files, self.files.keys() - FIRST_FILES - self.resolver.library.own().keys()
        )

    def question(self, text: str, narrow: bool = False) -> Query:
        """Translate a question, and check its program."""
        if self.translator:
            return self.check(self.translator(text, self), text)
        program, warnings = read(text, self.phrasebook, narrow)
        query = self.check(program, text)
        return replace(query, warnings=(*warnings, *query.warnings), narrows=not narrow)

    def program(self, text: str) -> Query:
        """Parse a program, and check it."""
        return self.check(with_synonyms(parse_program(text), self.vocabulary, self.files))

    def check(self, program: Node, question: str | None = None) -> Query:
        """Find what each predicate means: a word of the model, then a concept file, then an unseen word."""
        concepts, warnings, model = {}, [], self.vocabulary.model
        program = for_model(program, self.vocabulary)
        for node in (node for node in walk(program) if isinstance(node, Describe | OverWords) and not node.known):
            if self.vocabulary.open or self.vocabulary.nouns or isinstance(node, OverWords):
                raise ProgramError(f"the model {model} has no words for a {node.category}")
        known = self.vocabulary.predicates
        computed = tuple(
            name for name, _ in predicates(program) if name in known and known[name].proposes and known[name].yields
        )
        for name, arity in predicates(program):
            word = known.get(name)
            # Pixel(x) is the concept, unless the program has computed parts for the attribute to hold of.
            word = (
                None
                if word and word.yields and arity == word.arity == 1 and name in self.files and not computed
                else word
            )
            if (name, arity) in BUILT_IN | OF_BOXES or (word and word.arity == arity):
                continue
            if word or (name in self.files and arity != 1):
                raise ProgramError(f'"{name}" takes {"two objects" if arity == 1 else "one object"}')
            if name in self.files:
                concepts[name] = self._plans[name] = self._plans.get(name) or self.resolver.plan(self.files[name])
            elif self.vocabulary.nouns and arity == 1:
                computed += (name,)
            elif self.vocabulary.open:
                warnings.append(f'{model} never trained on "{name}", and scores it from its word vector alone')
            elif others := self.vocabulary.elsewhere(name):
                raise ProgramError(f'the model {model} never learned "{name}"; these did: {", ".join(others)}')
            else:
                fitting = [each for each, other in known.items() if other.arity == arity]
                raise ProgramError(
                    f'unknown predicate "{name}"{hint(name, [*fitting, *(self.files if arity == 1 else ())])}'
                )
        return Query(question, program, concepts, tuple(warnings), computed)

    def run(self, query: Query, scene: Scene) -> tuple[Execution, list[Thing]]:
        """Execute a query on a scene that it has ``fit``; also return the objects that its variables range over."""
        try:
            if query.concepts:  # The search for their instances may be long, and can only add objects.
                check_size(query.program, len(things_in(scene, {}, query.computed)))
            things = things_in(scene, query.concepts, query.computed)
            return execute(query.program, world_of(scene, things, query.concepts), self.operators), things
        except ProgramError as error:
            raise InputError(str(error)) from error

    @torch.no_grad()
    def answer(self, query: Query, scene: Scene) -> Answer:
        """Answer a query, with its working."""
        scene = query.fit(scene)
        run, things = self.run(query, scene)
        warnings, unsure = [*scene.field.warnings, *query.warnings], _misfits(run)
        if unsure and query.narrows and (narrower := self._narrowed(query)):
            second = self.run(narrower, scene)[0]
            if len(_misfits(second)) < len(unsure):
                query, run, unsure = narrower, second, [f"{unsure[0]}, so it was read more narrowly", *_misfits(second)]
        answer, confidence = read_off(query.program, run, self.operators)
        confidence *= math.prod(float(body.max()) for body in run.referents.values())
        warnings += unsure
        objects = [replace(scene.part(each.operand), kind=list(each.kinds)[-1], parts={}) for each in things]
        steps = steps_of(run, self.operators, len(things))
        return Answer(
            scene.source,
            scene.field.image,
            scene.field.background,
            tuple(warnings),
            query.question,
            str(query.program),
            answer,
            0.0 if scene.field.foreign else confidence,
            steps,
            objects,
            nouns=query.nouns(self.vocabulary),
        )

    def _narrowed(self, query: Query) -> Query | None:
        with suppress(ProgramError):
            narrower = self.question(str(query.question), narrow=True)
            return narrower if narrower.program != query.program else None
        return None

    def attempt(self, query: Query, scene: Scene) -> Answer | Failure:
        """Answer, or say why this scene has no answer."""
        try:
            return self.answer(query, scene)
        except InputError as error:
            return Failure(scene.source, str(error))
