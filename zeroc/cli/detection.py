"""Commands that find concepts in images."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from zeroc.cli.options import (
    ConceptName,
    Inputs,
    Method,
    ModelOptions,
    OutputOptions,
    ReadingOptions,
    WorkerOptions,
    keywords,
)
from zeroc.cli.output import complain, report
from zeroc.io.outputs import claim_files

if TYPE_CHECKING:
    from zeroc import Classification, Detection

DETECTION_COLUMNS = ("image", "concept", "model", "background", "found", "detail")
_CLASSIFICATION_COLUMNS = ("image", "model", "background", "label", "score", "doubt")
_Budget = Annotated[int, Option(min=1, metavar="STEPS", help="Stop searching an image after this many steps.")]


def _extent(box: tuple[float, ...]) -> str:
    if len(box) == 4:
        return f"rows {box[0]}-{box[2]}, columns {box[1]}-{box[3]}"
    return ", ".join(f"{axis} {low:.4g} to {high:.4g}" for axis, low, high in zip("xyz", box, box[3:], strict=False))


def detection_row(result: "Detection") -> tuple[object, ...]:
    """Summarise a detection in a line."""
    places = []
    for instance in [each for each in result.instances if len(each.pixels)][:3]:
        places.append(f"{_extent(instance.box or ())} (score {instance.score:.2f})")
    detail = "; ".join(places) + ("; ..." if len(result.instances) > 3 else "")
    if result.present:
        found = f"{len(result.instances)}{' or more' if result.truncated else ''}"
    else:
        found = "unknown" if result.truncated else "not present"
        detail = result.reason + (f"; best guess: {detail}" if detail else "")
    return result.source, result.concept, result.model, result.background, found, detail


def _classification_row(result: "Classification") -> tuple[object, ...]:
    label = result.label or ("(unknown)" if result.truncated else "(none)")
    return result.source, result.model, result.background, label, f"{result.score:.2f}", result.reason


def detect(
    concept: ConceptName,
    inputs: Inputs,
    match: Annotated[
        Literal["whole", "part"], Option(help="Whether an instance must cover the objects that it lies on.")
    ] = "whole",
    best: Annotated[bool, Option("--best", help="Give the best guess even when nothing is present.")] = False,
    method: Method = "assign",
    max_instances: Annotated[int, Option(min=1, help="Stop at this many instances in an image.")] = 1000,
    budget: _Budget = 200_000,
    coco: Annotated[Path | None, Option(metavar="FILE", help="Also write the instances as COCO results.")] = None,
    *,
    source: ModelOptions,
    reading: ReadingOptions,
    shown: OutputOptions,
    work: WorkerOptions,
) -> None:
    """Find every instance of a concept."""
    from zeroc.api.detection import detect_all

    claim_files([*shown.files(), (coco, "COCO result")], shown.force, source.sources(inputs, [concept]))
    results = detect_all(
        inputs,
        concept,
        model=source.chosen(writes_coco=bool(coco)),
        match=match,
        best=best,
        method=method,
        max_instances=max_instances,
        budget=budget,
        library=source.library or (),
        **keywords(reading, work),
    )
    if coco:
        from zeroc.io.coco import with_coco

        results = with_coco(results, coco, source.annotations, partial(complain, "warning"), shown.force, source.parts)
    report(results, shown, DETECTION_COLUMNS, detection_row, f"detect {concept}", saving=bool(coco))


def classify(
    inputs: Inputs,
    among: Annotated[str, Option(metavar="A,B,C", help="The concepts to choose from: names or files.")],
    method: Method = "assign",
    budget: _Budget = 200_000,
    *,
    source: ModelOptions,
    reading: ReadingOptions,
    shown: OutputOptions,
    work: WorkerOptions,
) -> None:
    """Pick the concept that explains each image best."""
    from zeroc.api.detection import classify_all, names

    claim_files(shown.files(), shown.force, source.sources(inputs, names(among, "among")))
    results = classify_all(
        inputs,
        among,
        model=source.chosen(),
        method=method,
        budget=budget,
        library=source.library or (),
        **keywords(reading, work),
    )
    report(results, shown, _CLASSIFICATION_COLUMNS, _classification_row, f"classify among {among}")
