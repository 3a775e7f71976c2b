"""Commands that read images."""

import re
from collections.abc import Generator
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit, Option

from zeroc.cli.options import (
    BackgroundText,
    ConceptName,
    Device,
    FigurePath,
    Force,
    Inputs,
    Jobs,
    Json,
    Libraries,
    Method,
    ModelName,
    Scheduler,
    Seed,
)
from zeroc.cli.output import complain, report
from zeroc.cli.sources import sources
from zeroc.errors import UsageError
from zeroc.outputs import claim_files, claim_folder, refuse_overwrite, whole_folder

if TYPE_CHECKING:
    from zeroc import Acquisition, Classification, Detection, Failure

DETECTION_COLUMNS = ("image", "concept", "background", "found", "detail")


def detection_row(result: "Detection") -> tuple[object, ...]:
    """Summarise a detection in a line."""
    places = []
    for instance in [each for each in result.instances if len(each.pixels)][:3]:
        (top, left), (bottom, right) = instance.pixels.min(0), instance.pixels.max(0)
        places.append(f"rows {top}-{bottom}, columns {left}-{right} (score {instance.score:.2f})")
    detail = "; ".join(places) + ("; ..." if len(result.instances) > 3 else "")
    if result.present:
        found = f"{len(result.instances)}{' or more' if result.truncated else ''}"
    else:
        found = "unknown" if result.truncated else "not present"
        detail = result.reason + (f"; best guess: {detail}" if detail else "")
    return result.source, result.concept, result.background, found, detail


def detect(
    concept: ConceptName,
    inputs: Inputs,
    match: Annotated[
        Literal["whole", "part"], Option(help="Whether an instance must cover the objects that it lies on.")
    ] = "whole",
    best: Annotated[bool, Option("--best", help="Give the best guess even when nothing is present.")] = False,
    method: Method = "assign",
    max_instances: Annotated[int, Option(min=1, help="Stop at this many instances in an image.")] = 1000,
    budget: Annotated[
        int, Option(min=1, metavar="STEPS", help="Stop searching an image after this many steps.")
    ] = 200_000,
    coco: Annotated[Path | None, Option(metavar="FILE", help="Also write the instances as COCO results.")] = None,
    annotations: Annotated[
        Path | None, Option(metavar="FILE", help="The COCO annotations from which --coco takes its ids.")
    ] = None,
    model: ModelName = "grid",
    library: Libraries = None,
    background: BackgroundText = None,
    seed: Seed = 0,
    device: Device = "auto",
    figure: FigurePath = None,
    as_json: Json = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Find every instance of a concept."""
    from zeroc.tasks.detecting import detect_all

    if annotations and not coco:
        raise UsageError("--annotations goes with --coco")
    claim_files([figure, coco], sources(inputs, [concept], library, model, [annotations]))
    results = detect_all(
        inputs,
        concept,
        model=model,
        match=match,
        best=best,
        method=method,
        max_instances=max_instances,
        budget=budget,
        library=library or (),
        background=background,
        seed=seed,
        device=device,
        jobs=jobs,
        scheduler=scheduler,
    )
    if coco:
        from zeroc.io.coco import with_coco

        results = with_coco(results, coco, annotations, lambda warning: complain("warning", warning))
    report(results, as_json, figure, DETECTION_COLUMNS, detection_row)


def classify(
    inputs: Inputs,
    among: Annotated[str, Option(metavar="A,B,C", help="The concepts to choose from: names or files.")],
    method: Method = "assign",
    model: ModelName = "grid",
    library: Libraries = None,
    background: BackgroundText = None,
    seed: Seed = 0,
    device: Device = "auto",
    figure: FigurePath = None,
    as_json: Json = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Pick the concept that explains each image best."""
    from zeroc.tasks.detecting import classify_all, names

    def row(result: "Classification") -> tuple[object, ...]:
        return (
            result.source,
            result.background,
            result.label,
            f"{result.scores[result.label]:.2f}",
            result.detection.reason,
        )

    claim_files([figure], sources(inputs, names(among, "among"), library, model))
    results = classify_all(
        inputs,
        among,
        model=model,
        method=method,
        library=library or (),
        background=background,
        seed=seed,
        device=device,
        jobs=jobs,
        scheduler=scheduler,
    )
    report(results, as_json, figure, ("image", "background", "label", "score", "doubt"), row)


def _print_acquisition(result: "Acquisition") -> None:
    """Print a valid concept file, with the report as its comments."""
    from zeroc.graphs.formats import to_yaml

    lines = [
        f"From {result.source!r}, on background {result.background}.",
        f"Cost {result.cost:.2f}, with {len(result.unexplained.pixels)} unexplained.",
    ]
    lines += [f"Runner-up: {len(concept.parts)} part(s), cost {cost:.2f}." for concept, cost in result.runners_up]
    print("".join(f"# {line}\n" for line in lines) + to_yaml(result.concept))


def acquire(
    inputs: Inputs,
    name: Annotated[str | None, Option(help="The concept's name. By default that of the -o file, or Acquired.")] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="The concept file to write; with --each, a folder.")
    ] = None,
    relations: Annotated[str | None, Option(metavar="A,B,C", help="Give each pair each of these that holds.")] = None,
    each: Annotated[bool, Option("--each", help="Acquire one concept from each image, not one from them all.")] = False,
    reuse: Annotated[bool, Option("--reuse", help="Use library concepts as parts where that is shorter.")] = False,
    mask: Annotated[
        list[str] | None, Option(help="Pick one object: ROW,COLUMN on it, or a mask file. One, or one for each image.")
    ] = None,
    method: Method = "assign",
    model: ModelName = "grid",
    library: Libraries = None,
    background: BackgroundText = None,
    seed: Seed = 0,
    device: Device = "auto",
    figure: FigurePath = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Read a concept off one or more demonstrations."""
    from zeroc.graphs.formats import SUFFIXES, write_concept
    from zeroc.io.image import Failure
    from zeroc.io.scenes import SceneReader
    from zeroc.tasks.acquiring import acquisitions

    if output:
        if each == (output.suffix.lower() in SUFFIXES):
            raise UsageError(
                f"{output}: "
                + ("with --each, -o is a folder" if each else "a concept file ends in .yaml, .json or .graphml")
            )
        refuse_overwrite(output, force)
    title = name or (output.stem if output and not each else "Acquired")
    stem, folder = re.sub(r"[/:]", "_", title), output if each else None
    own = rf"{re.escape(stem)}\d+\.yaml"
    claim_files([figure, None if each else output], sources([*inputs, *(mask or ())], model=model))
    if folder:
        claim_folder(folder, own, force, sources([*inputs, *(mask or ())]))
    masks = [[list(map(int, text.split(",")))] if re.fullmatch(r"\d+ *, *\d+", text) else text for text in mask or ()]
    reader = SceneReader(model, background, seed, device)
    results = acquisitions(
        reader,
        inputs,
        name=title,
        relations=relations,
        each=each,
        reuse=reuse,
        masks=masks,
        method=method,
        library=library or (),
    )

    def saved() -> "Generator[Acquisition | Failure]":
        written = []
        with whole_folder(folder, own) if folder else nullcontext() as stage:
            for number, result in enumerate(results, 1):
                if output and not isinstance(result, Failure):
                    if stage:
                        result = replace(result, concept=replace(result.concept, name=f"{title}{number}"))
                    write_concept(result.concept, stage / f"{stem}{number}.yaml" if stage else output)
                    written.append(output / f"{stem}{number}.yaml" if stage else output)
                yield result
            if stage and not written:
                raise Exit(1)  # Every input failed, so the folder stays as it was.
        for path in written:
            complain("wrote", path)

    with closing(saved()) as each_saved:
        report(each_saved, as_json, figure, (), _print_acquisition)
