"""Test cases, from a generator or from a file that others made."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from zeroc.core.errors import InputError, UsageError
from zeroc.core.examples import Example
from zeroc.core.files import read_json_lines
from zeroc.core.settings import Settings
from zeroc.experiments.trial import Setup, Trial
from zeroc.io.inputs import read_one


@dataclass(frozen=True)
class Case:
    """An image and what is known about it."""

    image: np.ndarray
    concept: str
    mask: np.ndarray | None = None
    #: The pixels of every instance, where the data lists them.
    instances: list[np.ndarray] | None = None
    background: int | None = None

    @classmethod
    def of(cls, example: Example) -> "Case":
        """Take a generated example."""
        if example.concept is None:
            raise UsageError("a trial needs a recipe that shows concepts, not a training recipe")
        return cls(example.image, example.concept, example.mask)


@lru_cache(maxsize=4)
def records(path: Path) -> list[dict[str, Any]]:
    """Read a file of JSON Lines once."""
    return [record for _, record in read_json_lines(path)]


class External(Settings):
    """JSON Lines under ``--data``: ``image`` or ``file``, ``concept`` or ``label``, and ``mask`` or ``instances``."""

    file: str
    #: Who made the data.
    by: str
    #: Keep only the cases that have these values.
    where: dict[str, str | int] = {}

    def __hash__(self) -> int:
        """Let trials cache by their data, although ``where`` is a dict."""
        return hash((self.file, self.by, frozenset(self.where.items())))

    def records(self, root: Path) -> list[dict[str, Any]]:
        """Return the cases as the file has them."""
        return [each for each in records(root / self.file) if self.where.items() <= each.items()]

    def count(self, root: Path) -> int:
        """Count the cases."""
        return len(self.records(root))

    def case(self, root: Path, index: int) -> Case:
        """Read one case."""
        path = root / self.file
        record = self.records(root)[index]
        if not (record.keys() & {"image", "file"} and record.keys() & {"concept", "label"}):
            raise UsageError(f'{path}: case {index + 1} needs "image" or "file", and "concept" or "label"')
        try:
            image = read_one(record["image"] if "image" in record else path.parent / record["file"])
        except InputError as error:
            raise UsageError(f"{path}: case {index + 1}: {error}") from error
        mask = None
        if "mask" in record:
            mask = np.zeros(image.array.shape[:2], bool)
            mask[tuple(np.array(record["mask"], int).reshape(-1, 2).T)] = True
        return Case(
            image.array,
            record.get("concept") or record["label"],
            mask,
            record.get("instances"),
            record.get("background"),
        )


class OnFile(Trial):
    """A trial with an example for each line of a file under ``--data``."""

    data: External

    @property
    def credit(self) -> str:
        return self.data.by

    def count(self, setup: Setup) -> int:
        return min(self.n, self.data.count(setup.data)) if setup.data else 0
