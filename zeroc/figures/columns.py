"""One concept's graph, with a page and the images of other domains, and the parts found in each."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from zeroc.figures.diagram import diagram
from zeroc.figures.findings import finding
from zeroc.figures.graph import draw_graph
from zeroc.figures.outline import outline
from zeroc.figures.pages import highlight, highlights, own_colour
from zeroc.figures.panels import draw_image, draw_page, draw_parts
from zeroc.match.results import Detection

#: The first three of a page's colours are too like those of the graph's parts.
_FIRST_COLOUR = 3


def _verdict(found: Detection) -> str:
    return f"{found.plan.name}, score {found.instances[0].score:.2f}" if found.present else "not present"


def across(page: Detection, beside: Sequence[Detection], found: Mapping[str, Detection]) -> Figure:
    """Draw a concept on a page, with other concepts ``beside`` it there; and below, some titled detections of it."""
    figure = Figure((12.4, 5.7), layout="constrained")
    upper, lower = figure.subfigures(2, squeeze=False, height_ratios=(3.4, 2.3))[:, 0]
    graph, given, read = upper.subplots(1, 3, width_ratios=(3, 4.7, 4.7))
    draw_graph(graph, diagram(outline(page.plan)), least=(0, 0))
    graph.set_title(f"one file: {page.plan.name}", fontsize=11, parse_math=False)
    marks = highlights(page.instances)
    for number, other in enumerate(beside, _FIRST_COLOUR):
        own = [highlight(instance, own_colour(number)) for instance in other.instances]
        marks += [mark if mark.ends else mark._replace(tag=other.plan.name) for mark in own]
    draw_image(given, page.shown, "a page")
    names = ", ".join(other.plan.name for other in beside)
    draw_page(read, page.image, marks, f"{_verdict(page)}; and the files {names}")
    pairs = lower.subplots(1, 2 * len(found)).reshape(-1, 2)
    for (left, right), (title, each) in zip(pairs, found.items(), strict=True):
        draw_image(left, each.shown, title)
        draw_parts(right, each.shown, each.background, finding(each).instances, _verdict(each))
    return figure
