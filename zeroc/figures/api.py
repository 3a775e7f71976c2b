"""One figure for a concept, or for the results of a job."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from matplotlib.figure import Figure, SubFigure

from zeroc.energy.trace import Trace
from zeroc.errors import UsageError
from zeroc.figures.chain import draw_trace
from zeroc.figures.graph import draw_graph, outline
from zeroc.figures.panels import draw_image, draw_parts, save
from zeroc.files import as_path
from zeroc.graphs.api import load_concept
from zeroc.graphs.concept import Concept
from zeroc.io.image import Failure
from zeroc.outputs import refuse_inputs
from zeroc.search.acquisition import Acquisition
from zeroc.search.results import Classification, Detection, Result

if TYPE_CHECKING:
    from zeroc.energy.composed import Sample
    from zeroc.reasoning.answers import Answer


def _row(row: SubFigure, result: Result) -> None:
    if not isinstance(result, Detection | Classification | Acquisition):
        from zeroc.figures.answer import draw_answer  # Only an answer's figure needs the executor, and so torch.

        draw_answer(row.subplots(1, 2, width_ratios=(1, 1.2)), cast("Answer", result))
        return
    axes = row.subplots(1, 3, width_ratios=(1, 1, 1.25))
    found = result.detection if isinstance(result, Classification) else result
    if isinstance(found, Acquisition):
        instances, verdict = (
            [found.instance],
            f"{len(found.concept.parts)} part(s), {len(found.unexplained.pixels)} unexplained",
        )
    else:
        instances = [found.nearest] if found.nearest else found.instances
        verdict = (
            f"{len(instances)} instance(s)" if found.present else textwrap.fill(f"not present: {found.reason}", 48)
        )
    draw_image(axes[0], result.image, result.source if len(result.source) <= 44 else f"...{result.source[-41:]}")
    draw_parts(axes[1], result.image, result.background, instances, verdict)
    draw_graph(axes[2], outline(found.plan), instances[0].terms, (link.predicate for link in found.plan.links))
    axes[2].set_title(found.plan.name, fontsize=10, parse_math=False)


def draw(subject: "Concept | Result | Sequence[Result] | Sample", path: str | Path | None = None) -> Figure:
    """Draw a concept's graph, or a row for each result: the input, the parts, and the graph with its scores.

    A run of chains, from ``compose`` or under ``langevin``, gets a row of its masks and its energies.
    """
    if not isinstance(subject, Result | list | tuple | Iterator) and not hasattr(subject, "trace"):
        subject = load_concept(cast(Concept, subject))
    if isinstance(subject, Concept):
        side = 4.5 if len(subject.parts) <= 5 else 7
        figure = Figure((side, side), layout="constrained")
        draw_graph(figure.subplots(), subject)
        figure.suptitle(subject.name, parse_math=False)
    elif not isinstance(subject, Result | Iterable):
        figure = Figure((11, 2.2), layout="constrained")
        draw_trace(figure, subject.trace())
    else:
        results = [subject] if isinstance(subject, Result) else list(subject)
        if not results:
            raise UsageError("there is nothing to draw")
        for result in results:
            if not isinstance(result, Result):
                raise UsageError(f"cannot draw {result if isinstance(result, Failure) else type(result).__name__}")
        if path is not None:
            refuse_inputs([as_path("path", path)], (Path(result.source) for result in results))
        traces = (getattr(getattr(result, "detection", result), "trace", None) for result in results)
        shown = [each for pair in zip(results, traces, strict=True) for each in pair if each is not None]
        heights = [2.0 if isinstance(each, Trace) else 3.7 for each in shown]
        figure = Figure((11, sum(heights)), layout="constrained")
        for row, each in zip(
            figure.subfigures(len(shown), squeeze=False, height_ratios=heights)[:, 0], shown, strict=True
        ):
            (draw_trace if isinstance(each, Trace) else _row)(row, each)  # type: ignore[arg-type]
    if path is not None:
        save(figure, as_path("path", path))
    return figure
