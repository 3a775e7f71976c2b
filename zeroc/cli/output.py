"""Printing: results to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from typer import Exit

from zeroc.cli.status import watched

T = TypeVar("T")
#: A figure shows at most this many images, those in which something was found first.
FIGURE_ROWS = 12


def complain(kind: str, message: object) -> None:
    """Print one line to standard error."""
    print(f"{kind}: {' '.join(str(message).splitlines())}", file=sys.stderr)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. Cells are plain text, never markup, and lines are not wrapped in a pipe."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    shown = Table(*(Column(name, overflow="fold") for name in columns), box=None, pad_edge=False)
    for row in rows:
        shown.add_row(*(Text(str(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(shown)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def progress(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Show a progress bar on a terminal, and one line elsewhere."""
    from rich.console import Console
    from rich.progress import track

    if total and not sys.stderr.isatty():
        complain(description, f"{total} to do")
    yield from track(items, description, total, console=Console(stderr=True), disable=not sys.stderr.isatty())


class Page:
    """The cards of a ``--report``, which is written once all are there."""

    def __init__(self, path: Path, title: str, expected: Iterable[str | None]) -> None:
        from zeroc.figures import report

        report.check_report(path)
        self._path, self._title, self._expected, self._cards = path, title, iter(expected), list[report.Card]()

    @classmethod
    def at(cls, path: Path | None, title: str, expected: Iterable[str | None] = ()) -> "Page | None":
        """Start a page if one is asked for. ``expected`` has the right answer for each result."""
        return cls(path, f"zeroc {title}", expected) if path else None

    def add(self, result: Any) -> None:
        """Draw a result now, so that its image need not be kept."""
        from zeroc.figures.report import card

        self._cards.append(card(result, next(self._expected, None)))

    def write(self) -> None:
        """Write the file."""
        from zeroc.figures.report import write_report

        write_report(self._path, self._title, self._cards)


def report(
    results: Iterable[Any],
    as_json: bool,
    figure: Path | None,
    columns: Sequence[str],
    row: Callable[[Any], Sequence[object] | None],
    page: Page | None = None,
) -> None:
    """Print each result, draw the figure and the page, and exit with 1 if any input failed."""
    from zeroc.io.image import Failure

    if figure:
        from zeroc.figures.panels import check_suffix

        check_suffix(figure)
    rows, drawn, count, failed = [], [], 0, False
    for result in watched(results):
        if page:
            page.add(result)
        if isinstance(result, Failure):
            failed = True
            complain("error", result)
        else:
            count += 1
            if count == 1 and result.nouns and not as_json:
                complain("asked the detector for", ", ".join(result.nouns))
            for warning in result.warnings:
                complain("warning", f"{result.source}: {warning}")
            if not as_json and (cells := row(result)):
                rows.append(cells)
            if figure:
                drawn.append((not getattr(result, "present", True), count, result))
                drawn = sorted(drawn, key=lambda entry: entry[:2])[:FIGURE_ROWS]
        if as_json:
            print(json.dumps(result.to_json()), flush=True)
    if rows:
        table(columns, rows)
    if figure and drawn:
        from zeroc.figures.api import draw

        draw([result for *_, result in sorted(drawn, key=lambda entry: entry[1])], figure)
        if count > len(drawn):
            complain("warning", f"{figure} shows {len(drawn)} of the {count} images")
    if page:
        page.write()
    if failed:
        raise Exit(1)
