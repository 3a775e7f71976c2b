"""Commands that find concepts in images."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from zeroc.cli.options import (
    Annotations,
    BackgroundText,
    ConceptName,
    Device,
    FigurePath,
    Inputs,
    Jobs,
    Json,
    Libraries,
    Method,
    ModelName,
    Parts,
    ReportPath,
    Scheduler,
    Seed,
)
from zeroc.cli.output import Page, complain, report
from zeroc.cli.sources import model_or_parts, sources
from zeroc.io.outputs import claim_files

if TYPE_CHECKING:
    from zeroc import Classification, Detection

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
    model: ModelName = "grid",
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
    """Find every instance of a concept."""
    from zeroc.api.detection import detect_all

    claim_files([figure, page, coco], sources(inputs, [concept], library, model, [parts, annotations]))
    results = detect_all(
        inputs,
        concept,
        model=model_or_parts(model, parts, annotations, bool(coco)),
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
    report(results, as_json, figure, DETECTION_COLUMNS, detection_row, Page.at(page, f"detect {concept}"))


def classify(
    inputs: Inputs,
    among: Annotated[str, Option(metavar="A,B,C", help="The concepts to choose from: names or files.")],
    method: Method = "assign",
    model: ModelName = "grid",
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
    """Pick the concept that explains each image best."""
    from zeroc.api.detection import classify_all, names

    def row(result: "Classification") -> tuple[object, ...]:
        return (
            result.source,
            result.background,
            result.label,
            f"{result.scores[result.label]:.2f}",
            result.detection.reason,
        )

    claim_files([figure, page], sources(inputs, names(among, "among"), library, model, [parts, annotations]))
    results = classify_all(
        inputs,
        among,
        model=model_or_parts(model, parts, annotations),
        method=method,
        library=library or (),
        background=background,
        seed=seed,
        device=device,
        jobs=jobs,
        scheduler=scheduler,
    )
    report(
        results,
        as_json,
        figure,
        ("image", "background", "label", "score", "doubt"),
        row,
        Page.at(page, f"classify among {among}"),
    )
