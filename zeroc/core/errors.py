"""The one family of errors. Each message is a single line that names the cause."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher, get_close_matches
from pathlib import PurePath
from typing import Any


class ZeroCError(Exception):
    """The root of every error that this package raises on purpose."""


class ConceptError(ZeroCError):
    """A concept is malformed, or cannot be used with the chosen model."""


class InputError(ZeroCError):
    """One image cannot be read or used. The others in the run are unaffected."""


class ModelError(ZeroCError):
    """A model folder or a device cannot be used."""


class ProgramError(ZeroCError):
    """A question or a program cannot be understood, or cannot be run on the chosen model."""


class UsageError(ZeroCError):
    """An argument, a recipe or an output path is wrong."""


class UndrawableError(UsageError):
    """A generator cannot draw one concept. It may still draw the others."""

    def __init__(self, concept: str, why: str) -> None:
        super().__init__(concept, why)
        self.concept, self.why = concept, why
        #: The name or the file by which it was asked for, where that is known.
        self.given: str | None = None

    def is_about(self, given: str) -> bool:
        """Tell whether it is about the concept that has some name or file."""
        if self.given is not None:
            return given == self.given
        return PurePath(given).stem.casefold() == self.concept.casefold()

    def __str__(self) -> str:
        return f"cannot draw {self.concept}: {self.why}"


def close_words(word: str, known: Iterable[str]) -> list[str]:
    """Return the known words that a slip or two would explain, nearest first."""
    spelled, typed = {name.casefold(): name for name in known}, word.casefold()
    near = get_close_matches(typed, spelled, n=8, cutoff=0.6)
    # In a short word one slip is a large share: two letters exchanged, or one replaced.
    return [
        spelled[name]
        for name in near
        if SequenceMatcher(None, typed, name).ratio() >= 0.79
        or sorted(typed) == sorted(name)
        or (len(typed) == len(name) and sum(map(str.__ne__, typed, name)) == 1)
    ]


def hint(word: str, known: Iterable[str]) -> str:
    """Return '; did you mean "x"?' for the nearest known word, or nothing if none is near."""
    return next((f'; did you mean "{near}"?' for near in close_words(word, known)), "")


def first_line(error: BaseException) -> str:
    """Shorten another library's error to a line that fits in one of ours."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return (str(error).strip() or type(error).__name__).splitlines()[0]


def one_of(name: str, value: str, choices: tuple[str, ...]) -> str:
    """Check an argument against its choices."""
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f'unknown {name} "{value}"; use {" or ".join(choices)}')
    return value


def whole_number(name: str, value: Any, least: int | None = 0) -> int:
    """Check an argument that counts. NumPy's and torch's integers will do, and so will 3.0."""
    number = value.item() if getattr(value, "ndim", None) == 0 else value
    if not isinstance(number, int) and not (isinstance(number, float) and number.is_integer()):
        raise UsageError(f"{name} must be a whole number, not {value!r:.30}")
    if least is not None and number < least:
        raise UsageError(f"the {name} must not be negative" if least == 0 else f"{name} must be {least} or more")
    return int(number)


def of_type(name: str, value: Any, kinds: Any, wanted: str) -> Any:
    """Check an argument's type."""
    if not isinstance(value, kinds):
        raise UsageError(f"{name} must be {wanted}, not {'None' if value is None else type(value).__name__}")
    return value


def some_of(names: Sequence[str], most: int = 5) -> str:
    """List the first few names, and count the rest."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


@contextmanager
def needing(place: str, needs: str, *others: type[Exception]) -> Iterator[None]:
    """Say what an entry of a user's file needs, if reading it fails as a wrong shape or type would make it."""
    faults: tuple[type[Exception], ...] = (LookupError, TypeError, AttributeError, ValueError, OverflowError, *others)
    try:
        yield
    except faults:
        raise UsageError(f"{place} needs {needs}") from None
