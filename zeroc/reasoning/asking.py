"""Answering questions and programs from the scenes that detection reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from zeroc.errors import InputError, ProgramError, hint
from zeroc.graphs.plan import Plan, Resolver
from zeroc.images.image import Failure
from zeroc.inference.context import Context, one_of
from zeroc.inference.model import Framed
from zeroc.inference.results import Part
from zeroc.inference.scene import Scene
from zeroc.reasoning.answers import Answer, read_off, steps_of
from zeroc.reasoning.executor import BUILT_IN, execute
from zeroc.reasoning.grammar import translate
from zeroc.reasoning.operators import OPERATORS
from zeroc.reasoning.phrases import Phrasebook
from zeroc.reasoning.program import Describe, Node, parse_program, predicates
from zeroc.reasoning.world import things_in, world_of
from zeroc.vocabulary import words_of

#: Turns a question into a program that passes a check, in place of the grammar.
Translator = Callable[[str, "Asker"], Node]


@dataclass(frozen=True)
class Query:
    """A program that has been checked against a model."""

    question: str | None
    program: Node
    concepts: dict[str, Plan]
    warnings: tuple[str, ...]


class Asker:
    """Checks programs against one vocabulary and library, and answers them on scenes."""

    def __init__(
        self,
        resolver: Resolver,
        open_vocabulary: bool = False,
        operators: str = "nesycoco",
        translator: Translator | None = None,
    ) -> None:
        self.resolver, self.vocabulary, self.open_vocabulary, self.translator = (
            resolver,
            resolver.vocabulary,
            open_vocabulary,
            translator,
        )
        self.operators = OPERATORS[one_of("operators", operators, tuple(OPERATORS))]()
        self.files = resolver.library.files()
        self.phrasebook = Phrasebook(self.vocabulary, self.files)
        self._plans: dict[str, Plan] = {}
        self._parts: tuple[Scene | None, dict[int, Any]] = (None, {})

    def question(self, text: str) -> Query:
        """Translate a question, and check its program."""
        return self.check(self.translator(text, self) if self.translator else translate(text, self.phrasebook), text)

    def program(self, text: str) -> Query:
        """Parse a program, and check it."""
        return self.check(parse_program(text))

    def check(self, program: Node, question: str | None = None) -> Query:
        """Find what each predicate means: a word of the model, then a concept file, then an unseen word."""
        concepts, warnings, model = {}, [], self.vocabulary.model
        if isinstance(program, Describe):
            program = replace(program, known=words_of(program.category, self.vocabulary))
            if not program.known and self.open_vocabulary:
                raise ProgramError(f"the model {model} has no words for a {program.category}")
        for name, arity in predicates(program):
            word = self.vocabulary.predicates.get(name)
            if (name, arity) in BUILT_IN or (word and word.arity == arity):
                continue
            if word or (name in self.files and arity != 1):
                raise ProgramError(f'"{name}" takes {"two objects" if arity == 1 else "one object"}')
            if name in self.files:
                concepts[name] = self._plans[name] = self._plans.get(name) or self.resolver.plan(self.files[name])
            elif self.open_vocabulary:
                warnings.append(f'{model} never trained on "{name}", and scores it from its word vector alone')
            elif others := self.vocabulary.elsewhere(name):
                raise ProgramError(f'the model {model} never learned "{name}"; these did: {", ".join(others)}')
            else:
                raise ProgramError(
                    f'unknown predicate "{name}"{hint(name, [*self.vocabulary.predicates, *self.files])}'
                )
        return Query(question, program, concepts, tuple(warnings))

    def answer(self, query: Query, image: Framed, scene: Scene) -> Answer:
        """Run a query on one scene."""
        things = things_in(scene, query.concepts)
        try:
            run = execute(query.program, world_of(scene, things, self.vocabulary, query.concepts), self.operators)
        except ProgramError as error:
            raise InputError(str(error)) from error
        answer, confidence = read_off(query.program, run, self.operators)
        warnings = [*image.warnings, *query.warnings]
        for node, body in run.referents.items():
            confidence *= float(body.max())
            if (fitting := int((body > 0.5).sum())) != 1:
                warnings.append(f"{fitting or 'no'} objects fit {node.body}, where the question expects one")
        if self._parts[0] is not scene:
            self._parts = (scene, {})
        pixels, frame = self._parts[1], scene.frame
        pixels |= {
            each.operand: frame.pixels(scene.members[each.operand]) for each in things if each.operand not in pixels
        }
        objects = [Part(pixels[each.operand], frame.shape, list(each.kinds)[-1], {}) for each in things]
        steps = steps_of(run, self.operators, len(things))
        return Answer(
            image.source,
            image.array,
            frame.background,
            tuple(warnings),
            query.question,
            str(query.program),
            answer,
            confidence,
            steps,
            objects,
        )

    def attempt(self, query: Query, image: Framed, scene: Scene) -> Answer | Failure:
        """Answer, or say why this scene has no answer."""
        try:
            return self.answer(query, image, scene)
        except InputError as error:
            return Failure(image.source, str(error))


def asker_for(context: Context, operators: str = "nesycoco", translator: Translator | None = None) -> Asker:
    """Make the asker of a loaded model."""
    return Asker(context.resolver, context.manifest.lexicon is not None, operators, translator)


def answers(
    context: Context, asker: Asker, inputs: Iterable[Any], queries: Sequence[Query]
) -> Iterator[Answer | Failure]:
    """Read each image once, and yield its answer to each query."""

    def job(_: Context, image: Framed, scene: Scene | None) -> list[Answer | Failure]:
        assert scene is not None
        return [asker.attempt(query, image, scene) for query in queries]

    for found in context.run(inputs, job):
        yield from [found] if isinstance(found, Failure) else found
