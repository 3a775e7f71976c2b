"""What this program wrote, and where: a digest of each file of each output, kept in the user's state folder.

An output is one file or one folder, and has a record of its own. So a file of a data set is not taken for an earlier
``--coco``. Without a record nothing is known to be ours, so to lose the ledger loses no file.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from zeroc.core.errors import UsageError
from zeroc.core.files import write_text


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


def recorded(output: Path) -> dict[str, str]:
    """Return an output's digests: a folder's by the paths within it, and a file's by its kind."""
    try:
        return dict(json.loads(_page(output).read_bytes()))
    except (OSError, RuntimeError, TypeError, ValueError):
        return {}


def record(output: Path, digests: Mapping[str, str | None]) -> None:
    """Replace an output's record. Work does not fail for want of a home folder to keep it in."""
    known = {name: value for name, value in digests.items() if value}
    with suppress(RuntimeError, UsageError):
        write_text(_page(output), json.dumps(known))
