"""Drawing an answer: the numbered objects, and each step's scores."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from zeroc.figures.lettering import spelled
from zeroc.figures.pages import Highlight, is_page, own_colour
from zeroc.figures.panels import draw_image, draw_page
from zeroc.figures.solids import portrait
from zeroc.questions.answers import Answer

_OBJECTS, _STEPS = 14, 12


def _short(expression: str) -> str:
    text = spelled(expression.replace("Object, lambda ", ""))
    return text if len(text) <= 46 else f"{text[:43]}..."


def _number(axes: Axes, result: Answer, number: int) -> None:
    pixels = result.objects[number].pixels
    if not len(pixels):
        return
    # On a grid a label sits on the object, since nested ones share a box. In a picture it would hide it.
    if result.solid and (surface := result.objects[number].surface) is not None:
        row, column = portrait(result.solid).place(surface).mean(0)
    else:
        row, column = pixels[len(pixels) // 2] if result.image.ndim == 2 else pixels.min(0)
    ground = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none"}
    axes.text(column, row, str(number), ha="center", va="center", fontsize=8, bbox=ground)


def _in_words(scores: dict[str, float] | float) -> str:
    """Spell a step's one score, or its three best words."""
    if not isinstance(scores, dict):
        return f" {scores:.2f}"
    best = sorted(scores.items(), key=lambda item: -item[1])[:3]
    return ", ".join(f"{word} {score:.2f}" for word, score in best)


def draw_answer(axes: Sequence[Axes], result: Answer) -> None:
    """Fill two panels. The table keeps the last steps, and the objects that matter most in them."""
    picture, table = axes
    steps, blank = result.steps[-_STEPS:], [np.nan] * len(result.objects)
    rows = np.array([step.scores if isinstance(step.scores, list) else blank for step in steps], float)
    shown = np.sort(np.argsort(-np.nansum(rows, 0), kind="stable")[:_OBJECTS])
    title = textwrap.fill(result.question or result.source, 50)
    if not result.solid and is_page(result.image):
        marks = [Highlight(result.objects[number].pixels, own_colour(number), str(number)) for number in shown]
        draw_page(picture, result.image, marks, title)
    else:
        draw_image(picture, portrait(result.solid).picture([result.objects]) if result.solid else result.image, title)
        for number in shown:
            _number(picture, result, number)
    cells = rows[:, shown] if len(shown) else np.full((len(steps), 1), np.nan)
    table.imshow(cells, cmap="Blues", vmin=0, vmax=1.15, aspect="auto")
    for row, step in enumerate(steps):
        if not isinstance(step.scores, list):
            table.text(-0.3, row, _in_words(step.scores), va="center", fontsize=8, weight="bold")
            continue
        for column, score in enumerate(rows[row, shown]):
            colour = "white" if score > 0.6 else "black"
            table.text(column, row, f"{score:.1f}", ha="center", va="center", fontsize=7, color=colour)
    headings = [f"{number}\n{spelled(result.objects[number].kind[:7])}" for number in shown]
    table.set_xticks(range(len(shown)), headings, fontsize=7, parse_math=False)
    table.set_yticks(range(len(steps)), [_short(step.expression) for step in steps], fontsize=8, parse_math=False)
    table.set_title(f"answer: {result.answer} (confidence {result.confidence:.2f})", fontsize=10)
