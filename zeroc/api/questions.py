"""Asking questions, and running programs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from torch import Tensor

from zeroc.api.detection import single
from zeroc.api.runner import Job, Runner
from zeroc.concepts.library import Folders, Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import ProgramError, UsageError, of_type
from zeroc.core.media import BackgroundLike
from zeroc.core.predicate import Vocabulary
from zeroc.core.scene import Scene
from zeroc.core.workers import Workers
from zeroc.energy.devices import DeviceLike
from zeroc.io.image import Failure
from zeroc.io.inputs import as_inputs, only
from zeroc.io.models import ModelLike
from zeroc.io.scenes import SceneReader
from zeroc.questions.answers import Answer
from zeroc.questions.asker import Asker, Query
from zeroc.questions.llm import LanguageModel


def ask_all(
    images: Any,
    question: str | Sequence[str] | None = None,
    *,
    program: str | Sequence[str] | None = None,
    operators: str = "nesycoco",
    llm: LanguageModel | None = None,
    model: ModelLike | None = None,
    library: Folders = (),
    background: BackgroundLike = None,
    up: str = "y",
    seed: int = 0,
    device: DeviceLike = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Answer | Failure]:
    """Yield each image's answer to each question, or to each program. An image is read once."""
    given = program if question is None else question
    if given is None or (question is not None and program is not None):
        raise UsageError("give either a question or a program")
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    texts = [of_type("a question or a program", text, str, "text") for text in listed]
    shelf = Library(library)

    def translated(asker: Asker, text: str) -> Query | str:
        """A language model's failure on one of several questions is that question's alone."""
        try:
            return asker.program(text) if question is None else asker.question(text)
        except ProgramError as error:
            if llm is None or question is None or len(texts) == 1:
                raise
            return f"{text}: {error}"

    def prepare(vocabulary: Vocabulary) -> Job[list[Answer | Failure]]:
        asker = Asker(Resolver(vocabulary, shelf), operators, llm)
        queries = [translated(asker, text) for text in texts]

        def answer(query: Query | str, scene: Scene) -> Answer | Failure:
            return Failure(scene.source, query) if isinstance(query, str) else asker.attempt(query, scene)

        return Job(lambda scene: [answer(query, scene) for query in queries])

    runner = Runner(SceneReader(model, background, seed, device, up), prepare, Workers(jobs, scheduler))
    return chain.from_iterable(
        [found] if isinstance(found, Failure) else found for found in runner.run(as_inputs(images))
    )


def ask(image: Any, question: str | None = None, **options: Any) -> Answer:
    """Answer one question, or ``program=``, about one image. The options are those of ``ask_all``.

    >>> ask([[0, 0, 0, 0], [0, 2, 0, 0], [0, 2, 0, 0], [0, 2, 2, 2]], "How many vertical lines are there?").answer
    '1'
    """
    return only(ask_all(single(image, "ask", options), question, **options))


def evaluate(
    program: str,
    scene: Any,
    *,
    operators: str = "nesycoco",
    training: bool = False,
    library: Folders = (),
    **options: Any,
) -> Tensor:
    """Run a program on a scene, and return its value with the gradient of each predicate that has one.

    A truth value or a count is a scalar; ``point`` has a value for each object, and ``describe`` for each word.
    With ``training``, the operators are those used in training. An image is read with ``zeroc.scene``'s options.

    >>> evaluate("count(Object, lambda x: vertical(x))", [[0, 2, 0], [0, 2, 0], [0, 2, 0]], model="exact")
    tensor(1.)
    """
    read = SceneReader(**options).scene(scene, job="ask")
    asker = Asker(Resolver(read.model.vocabulary, Library(library)), operators, training=training)
    query = asker.program(of_type("a program", program, str, "text"))
    return asker.run(query, query.fit(read))[0].value[0]
