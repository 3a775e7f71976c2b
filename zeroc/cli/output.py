"""Printing: results to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

from typer import Exit

from zeroc.cli.options import OutputOptions
from zeroc.cli.status import watched
from zeroc.cli.streams import unheard
from zeroc.core.errors import some_of
from zeroc.io.outputs import foreign_files

T = TypeVar("T")
#: A figure shows at most this many images, those in which something was found first.
FIGURE_ROWS = 12


def complain(kind: str, message: object) -> None:
    """Print one line to standard error."""
    print(f"{kind}: {' '.join(str(message).splitlines())}", file=sys.stderr)


def name_foreign_files(folder: Path, own: str) -> None:
    """Name the files that could be taken for those of the run that has just replaced a folder's contents."""
    if names := foreign_files(folder, own):
        complain("warning", f"{folder} also holds {some_of(names)}, which this run did not write")


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. Cells are plain text, never markup, and lines are not wrapped in a pipe."""
    lines = [[str(cell) for cell in row] for row in (columns, *rows)]
    text = "".join(map("".join, lines))
    is_plain = text.isascii() and text.isprintable() and not sys.stdout.isatty()
    print("\n".join(line.rstrip() for line in (_padded(lines) if is_plain else _wrapped(lines))))


def _padded(lines: list[list[str]]) -> list[str]:
    """Lay out cells whose widths are their lengths. Rich would take as long over a row as a detection takes."""
    widths = [max(map(len, column)) for column in zip_longest(*lines, fillvalue="")]
    return ["  ".join(map(str.ljust, line, widths)) for line in lines]


def _wrapped(lines: list[list[str]]) -> list[str]:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    shown = Table(*(Column(name, overflow="fold") for name in lines[0]), box=None, pad_edge=False)
    for line in lines[1:]:
        shown.add_row(*map(Text, line))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(shown)
    return captured.get().splitlines()


def progress(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Show a progress bar on a terminal, and one line elsewhere."""
    if not sys.stderr.isatty():
        if total:
            complain(description, f"{total} to do")
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress

    # Rich 13's own track starts a thread which, if Ctrl-C comes just then, keeps the process from ending.
    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task(description, total=total)
        for item in items:
            yield item
            bar.advance(task)


class Page:
    """The cards of a ``--report``, which is written once all are there."""

    def __init__(self, path: Path, title: str, expected: Iterable[str | None]) -> None:
        from zeroc.figures import report

        report.check_report(path)
        self.path, self._title = path, title
        self._expected = iter(expected)
        self._cards: list[report.Card] = []

    def add(self, result: Any) -> None:
        """Draw a result now, so that its image need not be kept."""
        from zeroc.figures.report import card

        self._cards.append(card(result, next(self._expected, None)))

    def write(self, force: bool) -> None:
        """Write the file."""
        from zeroc.figures.report import write_report

        write_report(self.path, self._title, self._cards, force=force)


class _Gallery:
    """The results that a ``--figure`` shows."""

    def __init__(self, path: Path) -> None:
        from zeroc.figures.panels import check_suffix
        from zeroc.figures.solids import MODELS

        if path.suffix.lower() not in MODELS:
            check_suffix(path)
        self._path, self._count = path, 0
        self._kept: list[Any] = []

    def add(self, result: Any) -> None:
        """Keep a result. If that is one too many, drop the last in which nothing was found, or else this one."""
        self._count += 1
        self._kept.append(result)
        if len(self._kept) > FIGURE_ROWS:
            empty = [place for place, each in enumerate(self._kept) if not getattr(each, "present", True)]
            del self._kept[empty[-1] if empty else -1]

    def write(self, force: bool) -> None:
        """Draw them, if there are any."""
        from zeroc.figures.results import draw

        if self._kept:
            draw(self._kept, self._path, force=force)
        if self._count > len(self._kept):
            complain("warning", f"{self._path} shows {len(self._kept)} of the {self._count} images")


def report(
    results: Iterable[Any],
    shown: OutputOptions,
    columns: Sequence[str],
    row: Callable[[Any], Sequence[object] | None],
    title: str = "",
    expected: Iterable[str | None] = (),
    saving: bool = False,
) -> None:
    """Print each result, draw the figure and the page, and exit with 1 if any input failed.

    The page has a ``title``, and marks each result against the answer that is ``expected`` of it. If no one
    reads what is printed the work stops, unless it is for a file: one of those, or one that the caller is ``saving``.
    """
    from zeroc.io.image import Failure

    page = Page(shown.page, f"zeroc {title}", expected) if shown.page else None
    gallery = _Gallery(shown.figure) if shown.figure else None
    rows, succeeded, failed = [], False, False
    for result in watched(results):
        if page:
            page.add(result)
        if isinstance(result, Failure):
            failed = True
            complain("error", result)
        else:
            if not succeeded and result.nouns and not shown.as_json:
                complain("asked the detector for", ", ".join(result.nouns))
            succeeded = True
            for warning in result.warnings:
                complain("warning", f"{result.source}: {warning}")
            if not shown.as_json and (cells := row(result)):
                rows.append(cells)
            if gallery:
                gallery.add(result)
        if shown.as_json:
            print(json.dumps(result.to_json()), flush=True)
        if unheard() and not (saving or page or gallery):
            raise Exit(1)
    if rows:
        table(columns, rows)
    if gallery:
        gallery.write(shown.force)
    # A page of nothing but failures does not take the place of an earlier one.
    if page and (succeeded or not page.path.exists()):
        page.write(shown.force)
    if failed:
        raise Exit(1)
