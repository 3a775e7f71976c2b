"""Drawing an answer: the numbered objects, and each step's scores."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from zeroc.figures.panels import draw_image
from zeroc.questions.answers import Answer

_OBJECTS, _STEPS = 14, 12


def _short(expression: str) -> str:
    text = expression.replace("Object, lambda ", "")
    return text if len(text) <= 46 else f"{text[:43]}..."


def draw_answer(axes: Sequence[Axes], result: Answer) -> None:
    """Fill two panels. The table keeps the last steps, and the objects that matter most in them."""
    draw_image(axes[0], result.image, textwrap.fill(result.question or result.source, 50))
    steps = result.steps[-_STEPS:]
    rows = np.array(
        [step.scores if isinstance(step.scores, list) else [np.nan] * len(result.objects) for step in steps], float
    )
    shown = np.sort(np.argsort(-np.nansum(rows, 0), kind="stable")[:_OBJECTS])
    for number in shown:
        if len(pixels := result.objects[number].pixels):
            # On a grid a label sits on the object, since nested ones share a box. In a picture it would hide it.
            row, column = pixels[len(pixels) // 2] if result.image.ndim == 2 else pixels.min(0)
            axes[0].text(
                column,
                row,
                str(number),
                ha="center",
                va="center",
                fontsize=8,
                bbox={"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none"},
            )
    table = axes[1]
    table.imshow(
        rows[:, shown] if len(shown) else np.full((len(steps), 1), np.nan),
        cmap="Blues",
        vmin=0,
        vmax=1.15,
        aspect="auto",
    )
    for row, step in enumerate(steps):
        if isinstance(step.scores, list):
            for column, score in enumerate(rows[row, shown]):
                table.text(
                    column,
                    row,
                    f"{score:.1f}",
                    ha="center",
                    va="center",
                    fontsize=7,
                    color="white" if score > 0.6 else "black",
                )
        else:
            best = (
                sorted(step.scores.items(), key=lambda item: -item[1])[:3]
                if isinstance(step.scores, dict)
                else [("", step.scores)]
            )
            table.text(
                -0.3,
                row,
                ", ".join(f"{word} {score:.2f}" for word, score in best),
                va="center",
                fontsize=8,
                weight="bold",
            )
    table.set_xticks(
        range(len(shown)), [f"{n}\n{result.objects[n].kind[:7]}" for n in shown], fontsize=7, parse_math=False
    )
    table.set_yticks(range(len(steps)), [_short(step.expression) for step in steps], fontsize=8, parse_math=False)
    table.set_title(f"answer: {result.answer} (confidence {result.confidence:.2f})", fontsize=10)
