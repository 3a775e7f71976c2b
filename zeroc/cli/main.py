"""The ``zeroc`` command. Commands import what they need when they run, so that help is instant."""

import inspect
import io
import sys
from collections.abc import Callable
from contextlib import nullcontext
from contextvars import copy_context
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

import zeroc
from zeroc.cli import acquisition, concepts, demo, detection, questions, workshop
from zeroc.cli.options import PluginFiles, expanded
from zeroc.cli.output import complain
from zeroc.cli.process import own_process
from zeroc.cli.streams import outlets
from zeroc.core.errors import first_line

_COMMANDS = (
    demo.demo,
    concepts.check,
    concepts.show,
    concepts.list_,
    concepts.diff,
    detection.detect,
    detection.classify,
    acquisition.acquire,
    acquisition.mine,
    questions.ask,
    workshop.data,
    workshop.train,
    workshop.learn,
    workshop.experiment,
    workshop.benchmark,
)


def _with_notes(message: object, error: BaseException) -> str:
    return "; ".join([str(message), *getattr(error, "__notes__", ())])


def _with_plugins(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the option ``--plugin``, and a last line for when it is interrupted."""

    @wraps(command)
    def run(*, plugin: list[Path] | None, **options: Any) -> None:
        try:
            _load_plugins(plugin)
            command(**options)
        except KeyboardInterrupt as error:
            complain("stopped", _with_notes("interrupted", error))
            raise typer.Exit(130) from None

    option = inspect.Parameter("plugin", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=PluginFiles)
    return expanded(run, option)


def _load_plugins(paths: list[Path] | None) -> None:
    if paths:
        from zeroc.core import plugins

        plugins.load(paths)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"zeroc-toolkit {zeroc.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
    plugin: PluginFiles = None,
) -> None:
    """Write or show a visual concept as a graph, and find it in images with no training."""
    _load_plugins(plugin)


def _app(first: str) -> typer.Typer:
    """Build the command that the first argument names, or else all of them."""
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    commands = {command.__name__.rstrip("_"): command for command in _COMMANDS}
    for name in [first] if first in commands else commands:
        app.command(name)(_with_plugins(commands[name]))
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Exits with 0, with 1 if an input failed, or with 2 for wrong usage or a bad concept."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with own_process() if arguments is None else nullcontext(), outlets():
        _run(arguments)


def _run(arguments: list[str] | None) -> None:
    app = _app(next(iter(sys.argv[1:] if arguments is None else arguments), ""))
    try:
        copy_context().run(app, arguments, prog_name="zeroc")  # Plug-ins last for one command.
    except zeroc.ZeroCError as error:
        complain("error", _with_notes(error, error))
        sys.exit(1 if isinstance(error, zeroc.InputError) else 2)
    except OSError as error:
        complain("error", _with_notes(f"{error.filename or 'cannot go on'}: {first_line(error)}", error))
        sys.exit(1)
