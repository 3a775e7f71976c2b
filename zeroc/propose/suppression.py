"""Non-maximum suppression: of things that overlap, only the better is kept."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def survivors(
    ranked: Iterable[T],
    gives_way: Callable[[T, list[T]], bool],
    kept: Iterable[T] = (),
    near: Callable[[T], set[T]] | None = None,
) -> list[T]:
    """Go from the best to the worst, and keep each that does not give way to those kept so far.

    What is ``kept`` already comes first in the result. One that is dropped suppresses nothing. If each thing can
    give way only to those ``near`` it, it is shown no others.

    >>> survivors([5, 4, 3, 9], lambda one, kept: any(abs(one - other) <= 1 for other in kept))
    [5, 3, 9]
    """
    found = list(kept)
    members = set(found) if near else set()
    for one in ranked:
        if not gives_way(one, list(near(one) & members) if near else found):
            found.append(one)
            members.update([one] if near else ())
    return found
