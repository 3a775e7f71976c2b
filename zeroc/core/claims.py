"""How an input chooses its model when none is named: each domain's ``claim.py`` says which inputs are its own."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from zeroc.core.media import Image, Medium


class Strength(IntEnum):
    """How plainly an image is of one kind. The strongest claim wins, and no other is heard after a sure one."""

    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    SURE = 3


class Claim(NamedTuple):
    """A shipped model's claim on some inputs."""

    model: str
    #: What they are, as a noun phrase for an error message.
    what: str
    #: The model's own, which decides what an array means.
    medium: Medium
    strength: Callable[[Image], Strength]
