"""The ``ask`` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from zeroc.cli.options import (
    Annotations,
    BackgroundText,
    Device,
    FigurePath,
    Jobs,
    Json,
    Libraries,
    Parts,
    ReportPath,
    Scheduler,
    Seed,
)
from zeroc.cli.output import Page, report, table
from zeroc.cli.sources import model_or_parts, sources
from zeroc.core.errors import UsageError
from zeroc.io.outputs import claim_files

if TYPE_CHECKING:
    from zeroc import Answer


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
        str, Option(metavar="NAME", help="The spaCy model, or its folder, that parses questions for --llm.")
    ] = "en_core_web_sm",
    model: Annotated[
        str | None, Option(help="A shipped model's name, or a folder. By default grid, or what --questions needs.")
    ] = None,
    parts: Parts = None,
    annotations: Annotations = None,
    library: Libraries = None,
    background: BackgroundText = None,
    seed: Seed = 0,
    device: Device = "auto",
    figure: FigurePath = None,
    page: ReportPath = None,
    as_json: Json = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Answer a question from the same scores that detection reads."""
    inputs = list(arguments or ())
    question = inputs.pop(0) if inputs and program is None and questions is None else None
    if not (inputs or questions) or (program is not None and questions is not None):
        raise UsageError("give QUESTION INPUT..., or --program TEXT INPUT..., or --questions FILE [INPUT]")
    claim_files([figure, page], sources(inputs, model=model, others=[questions, parts, annotations]))
    if parts and questions:
        raise UsageError("--parts and --questions exclude each other")
    reader = model_or_parts(model, parts, annotations)
    from zeroc.api.question_files import answer_file, given_answers
    from zeroc.api.questions import ask_all
    from zeroc.questions.llm import LanguageModel

    translator = LanguageModel(llm, llm_model, llm_timeout, spacy, seed=seed) if llm else None
    options: dict[str, Any] = {"library": library or (), "background": background, "seed": seed}
    options |= {"device": device, "jobs": jobs, "scheduler": scheduler}
    if questions is None:
        results = ask_all(
            inputs, question, program=program, operators=operators, llm=translator, model=reader, **options
        )
        report(results, as_json, figure, (), _print_working, Page.at(page, f"ask {question or program}"))
    else:
        results = answer_file(
            questions, list(map(Path, inputs)), model=model, operators=operators, llm=translator, **options
        )
        written = Page.at(page, f"ask {questions}", given_answers(questions) if page else ())
        report(results, as_json, figure, ("image", "answer", "confidence", "question"), _row, written)
