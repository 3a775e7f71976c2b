"""Answering questions and programs from the scenes that detection reads."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

import torch

from zeroc.concepts.plan import Plan
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import InputError, ProgramError, hint, one_of
from zeroc.core.files import LIBRARY
from zeroc.core.names import key
from zeroc.core.predicate import Vocabulary
from zeroc.core.scene import Scene
from zeroc.core.solid import solid_of
from zeroc.io.image import Failure
from zeroc.match.things import Thing, things_in
from zeroc.questions.adapter import FileCalls, with_synonyms
from zeroc.questions.answers import NONE, NOT_THERE, Answer, read_off, steps_of
from zeroc.questions.cells import FIGURES, check_cells, has_cells
from zeroc.questions.english.accounting import Premise
from zeroc.questions.english.grammar import read
from zeroc.questions.english.phrases import Phrasebook
from zeroc.questions.executor import ANYTHING, BUILT_IN, OF_BOXES, Execution, World, check_size, execute
from zeroc.questions.nodes import (
    Describe,
    Node,
    OverWords,
    Quantifier,
    answers_with_word,
    counts_cells,
    for_model,
    predicates,
    walk,
)
from zeroc.questions.operators import OPERATORS
from zeroc.questions.program import parse_program
from zeroc.questions.reference import agreed, misfits
from zeroc.questions.world import world_of

#: Turns a question into a program that passes a check, in place of the grammar.
Translator = Callable[[str, "Asker"], Node]
#: Each call of a job makes its own asker, and would otherwise list the phrases and parse the question anew.
_phrasebook, _read_question = lru_cache(maxsize=8)(Phrasebook), lru_cache(maxsize=256)(read)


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
    premises: tuple[Premise, ...] = ()
    #: Whether it asks for any one object that fits.
    any_will_do: bool = False
    #: The words that the model never trained on, and scores from their vectors.
    unseen: tuple[str, ...] = ()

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
        about = frozenset[str]().union(*(plan.about for plan in self.concepts.values()))
        return scene.about(about).having([*self.computed, *self._inner])


class Asker:
    """Checks programs against one vocabulary and library, and answers them on scenes.

    A ``forced`` asker gives its best guess even where "the" fits nothing or several things, as benchmarks ask.
    """

    def __init__(
        self,
        resolver: Resolver,
        operators: str = "nesycoco",
        translator: Translator | None = None,
        training: bool = False,
        forced: bool = False,
    ) -> None:
        self.forced = forced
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
        shipped = (name for name in self.files if name not in self._own)
        return _phrasebook(self.vocabulary, tuple(self._own), tuple(shipped))

    def question(self, text: str, narrow: bool = False) -> Query:
        """Translate a question, and check its program."""
        if self.translator:
            return self.check(self.translator(text, self), text)
        content, warnings = _read_question(text, self.phrasebook, narrow)
        query = replace(self.check(content.program, text), premises=content.premises, any_will_do=content.any_will_do)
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
        concepts, computed, unseen = {}, [], []
        for name, arity in predicates(program):
            word = self.vocabulary.predicates.get(name)
            if name in self.files and arity == 1:
                concepts[name] = self._plan(name)
            elif word and word.arity == arity:
                if word.proposes and not word.basic:
                    computed.append(name)
            elif (name, arity) in BUILT_IN | OF_BOXES:
                continue
            elif name in FIGURES and arity == 1 and has_cells(self.vocabulary):
                computed.append("object")
            elif word or name in self.files:
                raise ProgramError(f'"{name}" takes {"two objects" if arity == 1 else "one object"}')
            elif self.vocabulary.nouns and arity == 1:
                if slip := self.vocabulary.misspelling(name):
                    raise ProgramError(slip)
                computed.append(name)
            elif self.vocabulary.open:
                unseen.append(name)
            else:
                raise ProgramError(self._unknown(name, arity))
        model = self.vocabulary.model
        warnings = [f'{model} never trained on "{name}", and scores it from its word vector alone' for name in unseen]
        return Query(question, program, concepts, tuple(warnings), tuple(dict.fromkeys(computed)), unseen=tuple(unseen))

    def _check_categories(self, program: Node) -> None:
        for node in walk(program):
            if isinstance(node, Quantifier) and counts_cells(node):
                check_cells(node, self.vocabulary)
            if isinstance(node, Describe | OverWords) and not node.known:
                raise ProgramError(f"the model {self.vocabulary.model} has no words for a {node.category}")

    def _plan(self, name: str) -> Plan:
        if name not in self._plans:
            self._plans[name] = self.resolver.plan(self.files[name])
        return self._plans[name]

    def _unknown(self, name: str, arity: int) -> str:
        fitting = [each for each, word in self.vocabulary.predicates.items() if word.arity == arity]
        fitting += self.files if arity == 1 else ()
        return self.vocabulary.ignorance(name) or f'unknown predicate "{name}"{hint(name, fitting)}'

    def run(self, query: Query, scene: Scene) -> tuple[Execution, list[Thing], World]:
        """Execute a query on a scene that it has ``fit``; also return the objects that its variables range over."""
        try:
            if query.concepts:  # The search for their instances may be long, and can only add objects.
                check_size(query.program, len(things_in(scene, {}, query.computed)))
            things = things_in(scene, query.concepts, query.computed)
            world = world_of(scene, things, query.concepts)
            return execute(query.program, world, self.operators), things, world
        except ProgramError as error:
            raise InputError(str(error)) from error

    def _read(self, query: Query, run: Execution, world: World) -> tuple[str, float]:
        """A program means what its operators compute. A question must also be about things that are there."""
        program, operators = query.program, self.operators
        if self.forced or query.question is None:
            return read_off(program, run, operators, 0 if self.forced else NOT_THERE)
        for count, number in query.premises:
            found = round(float(execute(count, world, operators).value[0]))
            if not found and answers_with_word(program):
                return NONE, 0.0
            if not found or number not in (None, found):
                fit = f"{found or 'no'} objects fit {getattr(count, 'body', count)}"
                raise InputError(f"{fit}, where the question expects {number or 'some'}, so it has no answer")
        return agreed(program, run, partial(execute, program, world, operators), operators, query.any_will_do)

    @torch.no_grad()
    def answer(self, query: Query, scene: Scene) -> Answer:
        """Answer a query, with its working."""
        scene = query.fit(scene)
        run, things, world = self.run(query, scene)
        warnings, unsure = [*scene.field.warnings, *query.warnings], misfits(run)
        if unsure and query.narrows and (narrower := self._narrowed(query)):
            second = self.run(narrower, scene)[0]
            if len(misfits(second)) < len(unsure):
                query, run = narrower, second
                unsure = [f"{unsure[0]}, so it was read more narrowly", *misfits(second)]
        answer, confidence = self._read(query, run, world)
        confidence *= math.prod(float(body.max()) for body in run.referents.values())
        warnings += unsure
        parts = zip(scene.spelled([each.operand for each in things]), things, strict=True)
        objects = [part.as_one(key(list(thing.kinds)[-1])) for part, thing in parts]
        steps = steps_of(run, self.operators, len(things))
        return Answer(
            scene.source,
            scene.field.image,
            scene.field.background,
            tuple(warnings),
            query.question,
            str(query.program),
            ", ".join(map(self._spelled, answer.split(", "))),
            0.0 if scene.field.foreign or query.unseen else confidence,
            steps,
            objects,
            model=scene.model.name,
            solid=solid_of(scene.field),
            nouns=query.nouns(self.vocabulary),
        )

    def _spelled(self, word: str) -> str:
        return key(word) if word in self.files else word.removesuffix("_shape") if word in FIGURES else word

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
