"""Where shipped files live, and how files are read and written safely."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zeroc.errors import UsageError, first_line

_PACKAGE = Path(__file__).parent


def _shipped(installed: str, checkout: str) -> Path:
    return _PACKAGE / installed if (_PACKAGE / installed).is_dir() else _PACKAGE.parent / checkout


LIBRARY = _shipped("library", "concepts")
DATASETS = _shipped("recipes", "datasets")
EXPERIMENTS = _shipped("configs", "experiments")
WEIGHTS = _PACKAGE / "weights"


def decode(content: bytes) -> str:
    """Decode UTF-8, or UTF-16 with a byte-order mark, and make every line end in a newline."""
    wide = content[:2] in (b"\xff\xfe", b"\xfe\xff")
    return content.decode("utf-16" if wide else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")


def as_typed(text: str) -> str:
    """Undo what copying YAML from a web page does: no-break spaces, and a Markdown fence. Lines keep their numbers."""
    return re.sub(r"\A\s*?```\w*$|^```(?=\s*\Z)", lambda fence: "\n" * fence[0].count("\n"), text, flags=re.M).replace(
        "\xa0", " "
    )


def read_json(path: Path) -> Any:
    """Read a JSON file that an option names."""
    try:
        return json.loads(decode(path.read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {first_line(error)}") from error


def refuse_overwrite(path: Path, force: bool) -> None:
    """Stop before any work is done if ``path`` is a file, or a folder that holds something."""
    if not force and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UsageError(f"{path} exists; pass --force to overwrite it")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces ``path`` only if the block succeeds."""
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"{path}: cannot write: {first_line(error)}") from error


def write_text(path: Path, text: str) -> None:
    """Write a UTF-8 file whole or not at all."""
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
