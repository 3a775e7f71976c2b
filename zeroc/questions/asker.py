"""Answering questions and programs from the scenes that detection reads."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch

from zeroc.concepts.plan import Plan
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import InputError, ProgramError, hint, one_of
from zeroc.core.files import LIBRARY
from zeroc.core.names import key
from zeroc.core.predicate import Vocabulary
from zeroc.core.scene import Scene
from zeroc.io.image import Failure
from zeroc.match.things import Thing, things_in
from zeroc.questions.adapter import FileCalls, with_synonyms
from zeroc.questions.answers import Answer, read_off, steps_of
from zeroc.questions.english.grammar import read
from zeroc.questions.english.phrases import Phrasebook
from zeroc.questions.executor import ANYTHING, BUILT_IN, OF_BOXES, Execution, check_size, execute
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
        listed = {name for name, word in vocabulary.predicates.items() if word.proposes}
        said = [name for name, _ in predicates(self.program) if name in self.computed or name in listed]
        return tuple(dict.fromkeys([*said, *self._inner]))

    @property
    def _inner(self) -> list[str]:
        """The primitives of its concepts."""
        return [word.name for plan in self.concepts.values() for word in plan.primitives]

    def fit(self, scene: Scene) -> Scene:
        """Give a scene the computed parts that the program and its concepts need."""
        return scene.having([*self.computed, *self._inner])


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
        self.resolver, self.vocabulary, self.translator = resolver, resolver.vocabulary, translator
        self.operators = OPERATORS[one_of("operators", operators, tuple(OPERATORS))](training)
        #: The concept files, by the names that a checked program calls them.
        self.files = {self._called(name): path for name, path in resolver.files().items() if self._offers(name, path)}
        self._own = [name for name, path in self.files.items() if path.parent != LIBRARY]
        self._plans: dict[str, Plan] = {}

    def _called(self, name: str) -> str:
        """A file has a capital where a word has its name, or may have, so that one program can use both."""
        is_word = name in self.vocabulary.predicates or name in ANYTHING or self.vocabulary.open
        return name.capitalize() if is_word else name

    def _offers(self, name: str, path: Path) -> bool:
        """Tell whether a name may mean a file. The library's come after an added word."""
        if path.parent == LIBRARY and name in self.vocabulary.added:
            return False
        return name not in self.vocabulary.predicates or self.resolver.can_use(path)

    @property
    def callable_files(self) -> list[str]:
        """The files that a program may call. A model that scores any word comes before the whole library."""
        return self._own if self.vocabulary.open else list(self.files)

    @cached_property
    def phrasebook(self) -> Phrasebook:
        """What a question may say."""
        return Phrasebook(self.vocabulary, self._own, [name for name in self.files if name not in self._own])

    def question(self, text: str, narrow: bool = False) -> Query:
        """Translate a question, and check its program."""
        if self.translator:
            return self.check(self.translator(text, self), text)
        program, warnings = read(text, self.phrasebook, narrow)
        query = self.check(program, text)
        return replace(query, warnings=(*warnings, *query.warnings), narrows=not narrow)

    def program(self, text: str) -> Query:
        """Parse a program, and check it."""
        program = with_synonyms(parse_program(text), self.vocabulary, set(map(key, self._own)))
        files = FileCalls(self.vocabulary, {key(name): name for name in self.callable_files})
        return self.check(files.marked(program))

    def check(self, program: Node, question: str | None = None) -> Query:
        """Find what each predicate means: a concept file, a word of the model, or else a word that it never saw."""
        program = for_model(program, self.vocabulary)
        self._check_categories(program)
        concepts, computed, warnings = {}, [], []
        for name, arity in predicates(program):
            word = self.vocabulary.predicates.get(name)
            if name in self.files and arity == 1:
                concepts[name] = self._plan(name)
            elif word and word.arity == arity:
                if word.proposes and not word.basic:
                    computed.append(name)
            elif (name, arity) in BUILT_IN | OF_BOXES:
                continue
            elif word or name in self.files:
                raise ProgramError(f'"{name}" takes {"two objects" if arity == 1 else "one object"}')
            elif self.vocabulary.nouns and arity == 1:
                computed.append(name)
            elif self.vocabulary.open:
                model = self.vocabulary.model
                warnings.append(f'{model} never trained on "{name}", and scores it from its word vector alone')
            else:
                raise ProgramError(self._unknown(name, arity))
        return Query(question, program, concepts, tuple(warnings), tuple(computed))

    def _check_categories(self, program: Node) -> None:
        for node in walk(program):
            if not isinstance(node, Describe | OverWords) or node.known:
                continue
            if self.vocabulary.open or self.vocabulary.nouns or isinstance(node, OverWords):
                raise ProgramError(f"the model {self.vocabulary.model} has no words for a {node.category}")

    def _plan(self, name: str) -> Plan:
        if name not in self._plans:
            self._plans[name] = self.resolver.plan(self.files[name])
        return self._plans[name]

    def _unknown(self, name: str, arity: int) -> str:
        fitting = [each for each, word in self.vocabulary.predicates.items() if word.arity == arity]
        fitting += self.files if arity == 1 else ()
        return self.vocabulary.ignorance(name) or f'unknown predicate "{name}"{hint(name, fitting)}'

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
                query, run = narrower, second
                unsure = [f"{unsure[0]}, so it was read more narrowly", *_misfits(second)]
        answer, confidence = read_off(query.program, run, self.operators)
        confidence *= math.prod(float(body.max()) for body in run.referents.values())
        warnings += unsure
        objects = [replace(scene.part(each.operand), kind=key(list(each.kinds)[-1]), parts={}) for each in things]
        steps = steps_of(run, self.operators, len(things))
        return Answer(
            scene.source,
            scene.field.image,
            scene.field.background,
            tuple(warnings),
            query.question,
            str(query.program),
            key(answer) if answer in self.files else answer,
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
