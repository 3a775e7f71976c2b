"""One figure for a concept, or for the results of a job."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from matplotlib.figure import Figure, SubFigure

from zeroc.concepts.concept import Concept
from zeroc.concepts.library import Library
from zeroc.core.errors import UsageError
from zeroc.core.files import as_path
from zeroc.core.solid import Solid
from zeroc.figures.chain import draw_trace
from zeroc.figures.diagram import diagram
from zeroc.figures.findings import Finding, Graphed, finding
from zeroc.figures.graph import draw_graph, inches
from zeroc.figures.lettering import lettered
from zeroc.figures.outline import outline
from zeroc.figures.pages import LEAST, is_page, shown_size
from zeroc.figures.panels import DPI, draw_image, draw_parts, rendered
from zeroc.figures.solids import MODELS, Groups, model_file
from zeroc.io.image import Failure
from zeroc.io.outputs import refuse_inputs, write_files
from zeroc.match.results import Result

if TYPE_CHECKING:
    from zeroc.match.composition import Sample
    from zeroc.questions.answers import Answer


#: In inches: the width of an image's panel, the least height of a row, and the room for a title.
_PANEL, _ROW, _TITLE = 3.4, 3.7, 0.45
#: Beside a large page: the width of an answer's steps, and of their headings.
_STEPS, _HEADINGS = 4.5, 3.0


def _page_inches(result: Result) -> tuple[float, float] | None:
    """Return the room for a page that a panel would shrink, which is shown once and at its own size."""
    if result.solid or max(result.image.shape[:2]) <= LEAST or not is_page(result.image):
        return None
    width, height = shown_size(result.image)
    return max(_PANEL, width / DPI + 0.2), height / DPI + 0.2


def _row(row: SubFigure, result: Result, found: Finding | None, page: float | None) -> None:
    """Fill a row. A large ``page`` takes so many inches, in place of the first two panels."""
    whole = row.bbox.width / row.dpi
    if found is None:
        from zeroc.figures.answer import draw_answer  # Only an answer's figure needs the executor, and so torch.

        draw_answer(row.subplots(1, 2, width_ratios=(page, _STEPS) if page else (1, 1.2)), cast("Answer", result))
        return
    source = result.source if len(result.source) <= 44 else f"...{result.source[-41:]}"
    if page:
        parts, graph = row.subplots(1, 2, width_ratios=(page, whole - page))
        title = textwrap.fill(f"{source}: {found.verdict}", int(14 * page))
    else:
        image, parts, graph = row.subplots(1, 3, width_ratios=(_PANEL, _PANEL, whole - 2 * _PANEL))
        draw_image(image, result.shown, source)
        title = textwrap.fill(found.verdict, 48)
    draw_parts(parts, result.shown, result.background, found.instances, title)
    draw_graph(graph, found.graph)
    graph.set_title(found.name, fontsize=10, parse_math=False)


def _rows(results: Sequence[Result]) -> Figure:
    """Give each row the room that its graph and its page need. A trace of chains gets a row of its own."""
    rows: list[tuple[float, Callable[[SubFigure], None]]] = []
    widest = 2 * _PANEL + 4.2
    for result in results:
        found = finding(result) if isinstance(result, Graphed) else None
        page = _page_inches(result)
        across, down = page or (2 * _PANEL, 0)
        width, height = inches(found.graph) if found else (_STEPS + _HEADINGS if page else 0, 0)
        widest = max(widest, across + width + 0.2)
        fill = partial(_row, result=result, found=found, page=across if page else None)
        rows.append((max(_ROW, height + _TITLE, down + _TITLE), fill))
        if trace := getattr(getattr(result, "detection", result), "trace", None):
            rows.append((2.0, partial(draw_trace, trace=trace)))
    heights = [height for height, _ in rows]
    figure = Figure((widest, sum(heights)), layout="constrained")
    places = figure.subfigures(len(rows), squeeze=False, height_ratios=heights)[:, 0]
    for row, (_, draw_row) in zip(places, rows, strict=True):
        draw_row(row)
    return figure


def _model(results: Sequence[Result], path: Path) -> bytes:
    """Return the file of some solids, with their parts in colour."""
    shown: list[tuple[Solid, Groups]] = []
    for result in results:
        if result.solid is None:
            raise UsageError(f"{path}: {result.source} is no mesh, cloud or voxels; save its figure as .png")
        if isinstance(result, Graphed):
            shown.append((result.solid, [each.parts.values() for each in finding(result).instances]))
        else:
            shown.append((result.solid, [cast("Answer", result).objects]))
    return model_file(shown, path)


def concept_figure(concept: Concept, library: Library | None = None) -> Figure:
    """Draw a graph, with its sub-concepts as they are found beside its file and in a library."""
    graph = diagram(outline(concept, library))
    figure = Figure(tuple(inches(graph) + (0.2, _TITLE)), layout="constrained")
    draw_graph(figure.subplots(), graph)
    figure.suptitle(concept.name, parse_math=False)
    return figure


def draw(
    subject: "Concept | Result | Sequence[Result] | Sample", path: str | Path | None = None, *, force: bool = False
) -> Figure:
    """Draw a concept's graph, or a row for each result: the input, the parts, and the graph with its scores.

    A run of chains, from ``compose`` or under ``langevin``, gets a row of its masks and its energies.
    A ``path`` that ends in .glb or .ply gets the solids themselves, with their parts in colour.
    Without ``force``, a file at ``path`` is replaced only if it is an earlier figure that no one has changed.
    """
    if not isinstance(subject, Result | list | tuple | Iterator) and not hasattr(subject, "trace"):
        subject = Library().load(cast(Concept, subject))
    if isinstance(subject, Concept):
        figure = concept_figure(subject)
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
        figure = _rows(results)
        if path is not None and (file := Path(path)).suffix.lower() in MODELS:
            write_files({file: _model(results, file)}, "figure", force)
            return lettered(figure)
    if path is not None:
        file = as_path("path", path)
        write_files({file: rendered(figure, file)}, "figure", force)
    return lettered(figure)
