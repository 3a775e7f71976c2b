"""Asking, as Python functions."""

from collections.abc import Iterator, Sequence
from typing import Any

from zeroc.api import as_inputs, one_image, only
from zeroc.errors import UsageError
from zeroc.images.image import Failure
from zeroc.inference.context import Context, Folders
from zeroc.inference.loading import ModelLike
from zeroc.inference.model import Background
from zeroc.reasoning.answers import Answer
from zeroc.reasoning.asking import answers, asker_for
from zeroc.reasoning.llm import LanguageModel


def ask_all(
    images: Any,
    question: str | Sequence[str] | None = None,
    *,
    program: str | Sequence[str] | None = None,
    operators: str = "nesycoco",
    llm: LanguageModel | None = None,
    model: ModelLike = "grid",
    library: Folders = (),
    background: Background = None,
    seed: int = 0,
    device: str = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Answer | Failure]:
    """Yield each image's answer to each question, or to each program. An image is read once."""
    given = program if question is None else question
    if given is None or (question is not None and program is not None):
        raise UsageError("give either a question or a program")
    context = Context(model, library, background, seed, device, jobs=jobs, scheduler=scheduler)
    asker = asker_for(context, operators, llm)
    texts = [given] if isinstance(given, str) else given
    return answers(
        context, asker, as_inputs(images), list(map(asker.program if question is None else asker.question, texts))
    )


def ask(image: Any, question: str | None = None, **options: Any) -> Answer:
    """Answer one question, or ``program=``, about one image. The options are those of ``ask_all``.

    >>> ask([[0, 0, 0, 0], [0, 2, 0, 0], [0, 2, 0, 0], [0, 2, 2, 2]], "How many vertical lines are there?").answer
    '1'
    """
    return only(ask_all(one_image(image, "ask"), question, **options))
