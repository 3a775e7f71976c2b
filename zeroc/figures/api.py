"""One figure for a concept, or for the results of a job."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from matplotlib.figure import Figure, SubFigure

from zeroc.errors import UsageError
from zeroc.figures.graph import draw_graph, outline
from zeroc.figures.panels import draw_image, draw_parts, save
from zeroc.graphs.concept import Concept
from zeroc.search.acquisition import Acquisition
from zeroc.search.results import Classification, Detection, Result

if TYPE_CHECKING:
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


def draw(subject: Concept | Result | Sequence[Result], path: str | Path | None = None) -> Figure:
    """Draw a concept's graph, or a row for each result: the input, the parts, and the graph with its scores."""
    if isinstance(subject, Concept):
        side = 4.5 if len(subject.parts) <= 5 else 7
        figure = Figure((side, side), layout="constrained")
        draw_graph(figure.subplots(), subject)
        figure.suptitle(subject.name, parse_math=False)
    else:
        results = [subject] if isinstance(subject, Result) else subject
        if not results:
            raise UsageError("there is nothing to draw")
        figure = Figure((11, 3.7 * len(results)), layout="constrained")
        for row, result in zip(figure.subfigures(len(results), squeeze=False)[:, 0], results, strict=True):
            _row(row, result)
    if path is not None:
        save(figure, Path(path))
    return figure
