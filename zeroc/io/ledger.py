"""What this program wrote, and where: a digest of each file of each output, kept in the user's state folder.

An output is one file or one folder, and has a record of its own. So a file of a data set is not taken for an earlier
``--coco``. Without a record nothing is known to be ours, so to lose the ledger loses no file.
"""

import json
import os
import random
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from zeroc.core.errors import UsageError
from zeroc.core.files import write_text

#: The key of an output's own path in its record; and the most records that a process checks.
_PLACE, _SAMPLE = "", 500


def digest(path: Path) -> str | None:
    """Return the SHA-256 of a file, or None if there is none to read."""
    import hashlib  # Only now, since every command imports this module as it starts.

    if not path.is_file():
        return None
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _page(output: Path) -> Path:
    import hashlib

    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    place = os.path.normcase(os.path.realpath(output))
    return Path(state, "zeroc", "written", hashlib.sha256(os.fsencode(place)).hexdigest())


def _read(page: Path) -> dict[str, str]:
    try:
        return dict(json.loads(page.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def recorded(output: Path) -> dict[str, str]:
    """Return an output's digests: a folder's by the paths within it, and a file's by its kind."""
    try:
        digests = _read(_page(output))
    except RuntimeError:
        return {}
    digests.pop(_PLACE, None)
    return digests


@cache
def _prune(folder: Path) -> None:
    """Drop the records of outputs that are gone. A process looks once, at a sample, so its cost is bounded."""
    pages = os.listdir(folder)
    for name in random.Random().sample(pages, min(len(pages), _SAMPLE)):
        place = _read(folder / name).get(_PLACE)
        if isinstance(place, str) and not os.path.lexists(place):
            (folder / name).unlink(missing_ok=True)


def record(output: Path, digests: Mapping[str, str | None]) -> None:
    """Replace an output's record. Work does not fail for want of a home folder to keep it in."""
    known = {name: value for name, value in digests.items() if value}
    with suppress(OSError, RuntimeError, UsageError):
        page = _page(output)
        write_text(page, json.dumps(known | {_PLACE: os.path.realpath(output)}))
        _prune(page.parent)
