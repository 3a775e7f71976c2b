"""The ``ask`` command."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from zeroc.cli.options import ModelOptions, OutputOptions, ReadingOptions, WorkerOptions, keywords
from zeroc.cli.output import report, table
from zeroc.core.errors import UsageError
from zeroc.io.outputs import claim_files

if TYPE_CHECKING:
    from zeroc import Answer


@dataclass(frozen=True)
class _AskingModelOptions(ModelOptions):
    """A file of questions may choose the model."""

    model: Annotated[
        str | None, Option(help="A shipped model's name, or a folder. By default the input or --questions chooses.")
    ] = None


def _print_working(result: "Answer") -> None:
    print(f"{result.source}: {result.answer} (confidence {result.confidence:.2f})\n{result.program}")
    table(("scores", "step"), ((step.summary(), step.expression) for step in result.steps))
    print()


def _row(result: "Answer") -> tuple[object, ...]:
    return result.source, result.answer, f"{result.confidence:.2f}", result.question


def ask(
    arguments: Annotated[
        list[str] | None, Argument(metavar="[QUESTION] INPUT...", help="A question in English, and the images.")
    ] = None,
    program: Annotated[str | None, Option(metavar="TEXT", help="Run this program in place of a question.")] = None,
    questions: Annotated[
        Path | None,
        Option(metavar="FILE", help="A ReaSCAN file; or CLEVR's questions, with its pictures or scenes as INPUT."),
    ] = None,
    operators: Annotated[Literal["nesycoco", "left"], Option(help="The soft logic.")] = "nesycoco",
    llm: Annotated[
        str | None, Option(metavar="URL", help="Have this OpenAI-compatible server write the programs.")
    ] = None,
    llm_model: Annotated[str, Option(metavar="NAME", help="The model to ask that server for.")] = "default",
    llm_timeout: Annotated[float, Option(min=0.01, metavar="SECONDS", help="How long to wait for it.")] = 60,
    spacy: Annotated[
        str | None, Option(metavar="NAME", help="A spaCy model, or its folder, whose parse joins the prompt of --llm.")
    ] = None,
    *,
    source: _AskingModelOptions,
    reading: ReadingOptions,
    shown: OutputOptions,
    work: WorkerOptions,
) -> None:
    """Answer a question from the same scores that detection reads."""
    inputs = list(arguments or ())
    question = inputs.pop(0) if inputs and program is None and questions is None else None
    if not (inputs or questions) or (program is not None and questions is not None):
        raise UsageError("give QUESTION INPUT..., or --program TEXT INPUT..., or --questions FILE [INPUT]")
    claim_files(shown.files(), shown.force, source.sources(inputs, other=questions))
    if source.parts and questions:
        raise UsageError("--parts and --questions exclude each other")
    if spacy and not llm:
        raise UsageError("--spacy parses questions for a language model; give --llm too")
    model = source.chosen()
    from zeroc.api.question_files import answer_file, given_answers
    from zeroc.api.questions import ask_all
    from zeroc.questions.llm import LanguageModel

    options = keywords(reading, work)
    options["llm"] = LanguageModel(llm, llm_model, llm_timeout, spacy, seed=reading.seed) if llm else None
    options |= {"operators": operators, "library": source.library or ()}
    if questions is None:
        results = ask_all(inputs, question, program=program, model=model, **options)
        report(results, shown, (), _print_working, f"ask {question or program}")
    else:
        results = answer_file(questions, list(map(Path, inputs)), model=source.model, **options)
        expected = given_answers(questions) if shown.page else ()
        report(results, shown, ("image", "answer", "confidence", "question"), _row, f"ask {questions}", expected)
