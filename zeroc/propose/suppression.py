"""Non-maximum suppression: of things that overlap, only the better is kept."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def survivors(ranked: Iterable[T], gives_way: Callable[[T, list[T]], bool]) -> list[T]:
    """Go from the best to the worst, and keep each that does not give way to those kept so far.

    One that is dropped suppresses nothing.

    >>> survivors([5, 4, 3, 9], lambda one, kept: any(abs(one - other) <= 1 for other in kept))
    [5, 3, 9]
    """
    found: list[T] = []
    for one in ranked:
        if not gives_way(one, found):
            found.append(one)
    return found
