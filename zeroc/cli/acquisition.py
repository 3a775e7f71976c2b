"""Commands that find graphs in images."""

import json
import re
from collections.abc import Generator, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from zeroc.cli.options import (
    FigurePath,
    Folder,
    Force,
    Inputs,
    Json,
    Method,
    ModelName,
    ModelOptions,
    OptionGroup,
    OutputOptions,
    ReadingOptions,
    WorkerOptions,
    keywords,
)
from zeroc.cli.output import complain, name_foreign_files, report, table
from zeroc.cli.sources import sources
from zeroc.cli.status import Status, watched
from zeroc.core.errors import UsageError
from zeroc.core.progress import watching
from zeroc.io.outputs import MINED_FILES, SHEET, claim_files, claim_folder, refuse_overwrite, whole_folder

if TYPE_CHECKING:
    from zeroc import Acquisition, Failure, Mined, Scene
    from zeroc.acquisition.miner import Catalogue


def _print_acquisition(result: "Acquisition") -> None:
    """Print a valid concept file, with the report as its comments."""
    from zeroc.concepts.formats import in_a_line, to_yaml

    lines = [
        f"From {result.source!r}, read by {result.model} on background {result.background}.",
        f"Cost {result.cost:.2f}, with {len(result.unexplained.pixels)} unexplained.",
    ]
    if result.left_out:
        lines.append(f"It leaves out {', '.join(map(repr, result.left_out))}.")
    for concept, cost in result.runners_up:
        said = f" {in_a_line(concept)}" if len(concept.parts) <= 4 else ""
        lines.append(f"Runner-up: {len(concept.parts)} part(s), cost {cost:.2f}.{said}")
    print("".join(f"# {line}\n" for line in lines) + to_yaml(result.concept))


def _pixel_or_file(text: str) -> list[list[int]] | str:
    """Read a ``--mask``: ROW,COLUMN is a list of one pixel."""
    pixel = re.fullmatch(r"(\d+) *, *(\d+)", text)
    return [[int(pixel[1]), int(pixel[2])]] if pixel else text


def _mined_row(mined: "Mined") -> tuple[object, ...]:
    from zeroc.concepts.formats import in_a_line

    concept = mined.concept
    said = in_a_line(concept) if len(concept.parts) <= 2 else f"{len(concept.parts)} parts"
    return concept.name, mined.count, mined.saving, said


@dataclass(frozen=True)
class _AcquiringOptions(OptionGroup):
    """What is to be picked out, and what a graph may say of it."""

    relations: Annotated[str | None, Option(metavar="A,B,C", help="Give each pair each of these that holds.")] = None
    reuse: Annotated[bool, Option("--reuse", help="Use library concepts as parts where that is shorter.")] = False
    marks: Annotated[
        Path | None, Option(metavar="FILE", help="JSON with each image's masks: find the rule that picks those out.")
    ] = None
    changed: Annotated[bool, Option("--changed", help="Mark the objects that an ARC task's pairs change.")] = False
    becomes: Annotated[
        str | None, Option(metavar="COLOUR", help="With --changed, mark only the objects that take this colour.")
    ] = None
    upright: Annotated[bool, Option("--upright", help="Also use the words that do not survive a turn.")] = False
    projected: Annotated[
        bool, Option("--projected", help="A drawing is a view of a solid: use only words that hold in space too.")
    ] = False
    method: Method = "assign"


def acquire(
    inputs: Inputs,
    name: Annotated[str | None, Option(help="The concept's name. By default that of the -o file, or Acquired.")] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="The concept file to write; with --each, a folder.")
    ] = None,
    each: Annotated[bool, Option("--each", help="Acquire one concept from each image, not one from them all.")] = False,
    mask: Annotated[
        list[str] | None, Option(help="Pick one object: ROW,COLUMN on it, or a mask file. One, or one for each image.")
    ] = None,
    negatives: Annotated[
        list[str] | None, Option("--not", metavar="PATH", help="Images that do not show it. May be repeated.")
    ] = None,
    *,
    wanted: _AcquiringOptions,
    source: ModelOptions,
    reading: ReadingOptions,
    figure: FigurePath = None,
    as_json: Json = False,
    force: Force = False,
    work: WorkerOptions,
) -> None:
    """Find the graph that examples show, or the rule that tells them from others."""
    from zeroc.api.acquisition import acquisitions
    from zeroc.api.concepts import save_concept
    from zeroc.concepts.formats import SUFFIXES, write_concept
    from zeroc.io.image import Failure

    if output:
        is_file = output.suffix.lower() in SUFFIXES
        if each and is_file:
            raise UsageError(f"{output}: with --each, -o is a folder")
        if not each and not is_file:
            raise UsageError(f"{output}: a concept file ends in .yaml, .json or .graphml")
        refuse_overwrite(output, force)
    title = name or (output.stem if output and not each else "Acquired")
    stem = re.sub(r"[/:]", "_", title)
    folder = output if each else None
    own = rf"{re.escape(stem)}\d+\.yaml"
    read = [*inputs, *(mask or ()), *(negatives or ())]
    files = [(figure, "figure"), (None if each else output, "concept")]
    claim_files(files, force, source.sources(read, other=wanted.marks))
    if folder:
        claim_folder(folder, own, force, sources(read))
    reader = reading.reader(source.chosen())
    results = acquisitions(
        reader,
        inputs,
        name=title,
        each=each,
        masks=[_pixel_or_file(text) for text in mask or ()],
        negatives=negatives or (),
        library=source.library or (),
        workers=work.workers(),
        **keywords(wanted),
    )

    def saved() -> "Generator[Acquisition | Failure]":
        written = []
        with whole_folder(folder, own) if folder else nullcontext() as stage:
            for number, result in enumerate(results, 1):
                if stage and output and not isinstance(result, Failure):
                    result = replace(result, concept=replace(result.concept, name=f"{title}{number}"))
                    write_concept(result.concept, stage / f"{stem}{number}.yaml")
                    written.append(output / f"{stem}{number}.yaml")
                elif output and not isinstance(result, Failure):
                    save_concept(result.concept, output, force=force)
                    written.append(output)
                yield result
            if stage and not written:
                raise Exit(1)  # Every input failed, so the folder stays as it was.
        for path in written:
            complain("wrote", path)
        if folder:
            name_foreign_files(folder, own)

    with closing(saved()) as each_saved:
        report(
            each_saved, OutputOptions(figure, as_json=as_json, force=force), (), _print_acquisition, saving=bool(output)
        )


def mine(
    inputs: Inputs,
    output: Folder,
    max_concepts: Annotated[int, Option(min=1, metavar="N", help="Stop at this many concepts.")] = 24,
    model: ModelName = None,
    *,
    reading: ReadingOptions,
    as_json: Json = False,
    force: Force = False,
    work: WorkerOptions,
) -> None:
    """Find the concepts that recur in unlabelled images, and write a file for each."""
    from zeroc.api.mining import described, mined_from, write_mined
    from zeroc.io.image import Failure

    claim_folder(output, MINED_FILES, force, sources(inputs))
    reader, failed = reading.reader(model), []

    def corpus() -> "Iterator[tuple[Scene, Catalogue]]":
        for each in watched(described(reader, inputs, work.workers())):
            if isinstance(each, Failure):
                failed.append(each)
                complain("error", each)
            else:
                for warning in each[0].field.warnings:
                    complain("warning", f"{each[0].source}: {warning}")
                yield each

    with Status() as status, watching(status):
        mined = mined_from(corpus(), max_concepts)
    write_mined(mined, output)
    name_foreign_files(output, MINED_FILES)
    if as_json:
        for each in mined:
            print(json.dumps(each.to_json()))
    elif mined:
        table(("concept", "count", "saving", "is"), map(_mined_row, mined))
    if mined:
        complain("wrote", f"{len(mined)} concept file(s) in {output}, and {output / SHEET}")
    else:
        complain("warning", "nothing recurs often enough to shorten the description of these images")
    raise Exit(1 if failed else 0)
