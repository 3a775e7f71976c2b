"""One concept's graph, beside the images of several domains and the parts found in each."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from zeroc.figures.diagram import diagram
from zeroc.figures.findings import finding
from zeroc.figures.graph import draw_graph
from zeroc.figures.outline import outline
from zeroc.figures.panels import draw_image, draw_parts
from zeroc.match.results import Detection


def across(found: Mapping[str, Detection]) -> Figure:
    """Draw a column for each of some titled detections of one concept."""
    plan = next(iter(found.values())).plan
    widths = (3.6, 2.2 * len(found))
    figure = Figure((sum(widths), 4.7), layout="constrained")
    ((left, right),) = figure.subfigures(1, 2, squeeze=False, width_ratios=widths)
    axes = left.subplots()
    draw_graph(axes, diagram(outline(plan)), least=(0, 0))
    axes.set_title(f"one file: {plan.name}", fontsize=11, parse_math=False)
    columns = right.subplots(2, len(found), squeeze=False).T
    for (above, below), (title, each) in zip(columns, found.items(), strict=True):
        draw_image(above, each.shown, title)
        shown = finding(each)
        verdict = f"found, with score {shown.instances[0].score:.2f}" if each.present else "not present"
        draw_parts(below, each.shown, each.background, shown.instances, verdict)
    return figure
