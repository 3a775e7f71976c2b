"""One self-contained page of results: each image, its parts and its graph. It fetches nothing, and escapes all text."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, NamedTuple, cast

from zeroc.core.errors import UsageError
from zeroc.core.parts import Part
from zeroc.core.solid import Solid
from zeroc.figures import svg
from zeroc.figures.diagram import part_colour
from zeroc.figures.findings import Graphed, finding
from zeroc.figures.pages import LEAST, Highlight, highlighted, highlights, is_page, own_colour
from zeroc.figures.panels import boxes_of, colours_of, painted
from zeroc.figures.solids import Groups, portrait
from zeroc.io.image import Failure
from zeroc.io.outputs import write_files
from zeroc.match.results import Classification, Detection, Result

if TYPE_CHECKING:
    from zeroc.questions.answers import Answer

#: An answer's picture numbers at most this many objects.
_NUMBERED = 40
_SCRIPT = """
const main = document.querySelector("main"), cards = [...main.children];
const [order, failures, count] = ["order", "failures", "count"].map(id => document.getElementById(id));
const whole = count.textContent;
function show() {
  const sorted = [...cards].sort((one, other) => order.value * (one.dataset.score - other.dataset.score));
  const shown = sorted.filter(card => !failures.checked || "failed" in card.dataset), page = new DocumentFragment();
  shown.forEach(card => page.append(card));
  main.replaceChildren(page);
  count.textContent = failures.checked ? `${shown.length} shown of ${whole}` : whole;
}
order.onchange = failures.onchange = window.onpageshow = show;
"""


class Card(NamedTuple):
    """One entry of the page. ``body`` is HTML, and ``title`` is plain text."""

    title: str
    score: float
    failed: bool
    body: str


def check_report(path: Path) -> None:
    """Refuse a report's path before any work is done."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path}: a report is saved as .html")


def paragraph(text: object, warning: bool = False) -> str:
    """Set some plain text."""
    style = ' class="warning"' * warning
    return f"<p{style}>{escape(str(text))}</p>"


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Set a table of plain text."""
    lines = [("th", columns), *(("td", row) for row in rows)]
    cells = ("".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in line) for tag, line in lines)
    return f"<table>{''.join(f'<tr>{each}</tr>' for each in cells)}</table>"


def _stride(result: Result) -> int:
    """A large picture is thinned out before it is painted."""
    return max(1, max(result.image.shape[:2]) // (3 * svg.SIDE))


def _portrayed(solid: Solid, groups: Groups) -> str:
    picture = portrait(solid).picture(groups)
    return svg.picture(colours_of(picture), picture.shape)


def _shown(result: Result, boxes: Iterable[tuple[str, str, Sequence[int]]] = ()) -> str:
    if result.solid:
        return _portrayed(result.solid, ())
    return svg.picture(colours_of(result.image[:: _stride(result), :: _stride(result)]), result.image.shape, boxes)


def _painted(result: Result, groups: Iterable[Iterable[Part]]) -> str:
    return svg.picture(painted(result.image, result.background, groups, _stride(result)), result.image.shape)


def _page(result: Result, marks: Sequence[Highlight]) -> str:
    """A page that is larger than a panel keeps its size."""
    picture = highlighted(result.image, marks)
    side = max(picture.shape)
    return svg.picture(colours_of(picture), picture.shape, side=side if side > LEAST else svg.SIDE)


def _of_graph(result: Graphed) -> tuple[float, bool, str]:
    found, image = finding(result), result.image
    if result.solid:
        parts = _portrayed(result.solid, (each.parts.values() for each in found.instances))
    elif is_page(image):
        parts = _page(result, highlights(found.instances))
    elif boxes := boxes_of(image, found.instances):
        parts = _shown(result, boxes)
    else:
        parts = _painted(result, (each.parts.values() for each in found.instances))
    said = paragraph(f"{found.name}: {found.verdict}")
    score = found.instances[0].score if found.instances else 0.0
    failed = isinstance(result, Detection) and (result.truncated or not result.present)
    if isinstance(result, Classification):
        ranked = sorted(result.scores.items(), key=lambda item: -item[1])
        said += paragraph(", ".join(f"{name} {share:.2f}" for name, share in ranked[:5]))
        score, failed = result.score, result.truncated or not result.present
    return score, failed, f'{said}<div class="panels">{_shown(result)}{parts}{svg.graph(found.graph)}</div>'


def _of_answer(result: "Answer", expected: str | None) -> tuple[float, bool, str]:
    names = result.keys or tuple(map(str, range(len(result.objects))))
    numbered = enumerate(result.objects[:_NUMBERED])
    if result.solid:
        pictures = _shown(result) + _portrayed(result.solid, [result.objects])
    elif is_page(result.image):
        marks = [Highlight(each.pixels, own_colour(n), names[n]) for n, each in numbered]
        pictures = _shown(result) + _page(result, marks)
    else:
        boxes = [(part_colour(n), names[n], each.box) for n, each in numbered if each.box]
        pictures = _shown(result, boxes) + _painted(result, [result.objects])
    steps = table(("step", "scores"), ((step.expression, step.summary(names)) for step in result.steps))
    verdict = f"answer: {result.answer}" + (f"; the file says {expected}" if expected is not None else "")
    said = "".join(map(paragraph, filter(None, (result.question, verdict, result.program))))
    failed = result.confidence < 0.5 if expected is None else result.answer != expected
    return result.confidence, failed, f'{said}<div class="panels">{pictures}{steps}</div>'


def card(result: Result | Failure, expected: str | None = None) -> Card:
    """Draw one result. An answer fails if it is not the ``expected`` one, or without that if it is unsure."""
    if isinstance(result, Failure):
        return Card(result.source, 0.0, True, paragraph(result.error, warning=True))
    if isinstance(result, Graphed):
        score, failed, body = _of_graph(result)
    else:
        score, failed, body = _of_answer(cast("Answer", result), expected)
    return Card(result.source, score, failed, "".join(paragraph(each, True) for each in result.warnings) + body)


def write_report(path: Path, title: str, cards: Sequence[Card], summary: str = "", *, force: bool = False) -> None:
    """Write the page whole or not at all. ``summary`` is HTML that goes above the cards."""
    articles = (
        f'<article data-score="{each.score:.6g}"{" data-failed" * bool(each.failed)}>'
        f"<h2>{escape(each.title)}<b>score {each.score:.2f}</b></h2>{each.body}</article>"
        for each in cards
    )
    page = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8")).substitute(
        title=escape(title),
        count=f"{len(cards):,} in all, {sum(each.failed for each in cards):,} failed",
        summary=summary and f"<aside>{summary}</aside>",
        cards="\n".join(articles),
        script=_SCRIPT,
        digest=base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode(),
    )
    # A file's name may hold bytes that are no text.
    write_files({path: page.encode("utf-8", "replace")}, "report", force)
