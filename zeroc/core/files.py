"""Where shipped files live, and how files are read and written safely."""

import json
import math
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from zeroc.core.errors import UsageError, first_line, of_type

_PACKAGE = Path(__file__).parents[1]
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def _shipped(installed: str, checkout: str) -> Path:
    return _PACKAGE / installed if (_PACKAGE / installed).is_dir() else _PACKAGE.parent / checkout


LIBRARY = _shipped("library", "concepts")
DATASETS = _shipped("recipes", "datasets")
EXPERIMENTS = _shipped("configs", "experiments")
WEIGHTS = _PACKAGE / "weights"


def decode(content: bytes) -> str:
    """Turn a file's bytes into text whose lines end in a newline. Of the encodings that fit, the first wins."""
    # The library's measure of mess is for prose, and would take rows of digits and brackets for damage.
    fitting = from_bytes(content, 1, 64, math.inf, _ENCODINGS, preemptive_behaviour=False)
    if not fitting:
        raise UnicodeError("not text; save it as UTF-8")
    text = str(min(fitting, key=lambda match: _ENCODINGS.index(match.encoding)))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def as_typed(text: str) -> str:
    """Undo what copying YAML from a web page does: no-break spaces, and a Markdown fence. Lines keep their numbers."""
    return re.sub(r"\A\s*?```\w*$|^```(?=\s*\Z)", lambda fence: "\n" * fence[0].count("\n"), text, flags=re.M).replace(
        "\xa0", " "
    )


def read_text(path: Path) -> str:
    """Read a file that an option names."""
    try:
        return decode(path.read_bytes())
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{path}: {first_line(error)}") from error


def read_json(path: Path) -> Any:
    """Read a JSON file that an option names."""
    if not (text := read_text(path)).strip():
        raise UsageError(f"{path}: the file is empty")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not valid JSON: {error.msg}, at column {error.colno}") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {first_line(error)}") from error


def read_json_lines(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the place and the value of each line of a JSON Lines file that an option names."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            yield from [(f"{path}:{number}", json.loads(line))] if line.strip() else []
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path}:{number}: not valid JSON: {getattr(error, 'msg', 'too deep')}") from error


def followed(path: Path) -> Path:
    """Return the absolute path at the end of all links, whether or not a file is there."""
    return Path(os.path.realpath(path))


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces ``path`` only if the block succeeds. A mode is kept, and a link followed.

    This asks no leave: a path that a user names is written through ``zeroc.io.outputs``, which does.
    """
    target = followed(path)
    scratch = target.with_name(f".{os.urandom(8).hex()}{path.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            if target.exists():
                scratch.touch(0o600)  # The file may be private.
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"{path}: cannot write: {first_line(error)}") from error


def write_text(path: Path, text: str) -> None:
    """Write a UTF-8 file whole or not at all."""
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def as_path(name: str, value: Any) -> Path:
    """Check an argument that names a file or a folder."""
    return Path(of_type(name, value, str | os.PathLike, "a path"))
