"""The one family of errors. Each message is a single line that names the cause."""

from collections.abc import Iterable
from difflib import get_close_matches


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


def hint(word: str, known: Iterable[str]) -> str:
    """Return '; did you mean "x"?' for the nearest known word, or nothing if none is near."""
    spelled = {name.casefold(): name for name in known}
    near = get_close_matches(word.casefold(), spelled, n=1)
    return f'; did you mean "{spelled[near[0]]}"?' if near else ""


def first_line(error: BaseException) -> str:
    """Shorten another library's error to a line that fits in one of ours."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return (str(error).strip() or type(error).__name__).splitlines()[0]


def one_of(name: str, value: str, choices: tuple[str, ...]) -> str:
    """Check an argument against its choices."""
    if value not in choices:
        raise UsageError(f'unknown {name} "{value}"; use {" or ".join(choices)}')
    return value
