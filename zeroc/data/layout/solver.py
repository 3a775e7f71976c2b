"""The search that lays a concept out, so that a generator can draw it.

Its choices are settled. Its sub-concepts are laid out first, and then only moved and scaled. Its parts are added one by
one to a draft, along their joints, and what comes out is checked against the words' definitions. A ``Draft`` says where
one part may go: on a lattice, anywhere in the plane, or in space.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import numpy as np

from zeroc.concepts.library import Library
from zeroc.concepts.plan import Plan
from zeroc.concepts.resolver import Resolver
from zeroc.concepts.symmetry import search_order
from zeroc.core import registry
from zeroc.core.errors import UndrawableError
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Vocabulary, by_key
from zeroc.data.layout.choices import settled
from zeroc.data.layout.flattening import Flat, flattened

#: A figure: the primitive parts of a settled plan, in its order.
F = TypeVar("F")
#: An unstated crossing counts as this many other contacts.
CROSSING = 1000
#: The fewest drafts that must agree, to show that a crossing is forced.
_AGREEING = 3


class Draft(ABC, Generic[F]):
    """One try at one level of a settled plan."""

    #: The words that it can draw; and for errors, who draws them and what its figures are made of.
    words: ClassVar[tuple[Predicate, ...]]
    maker: ClassVar[str]
    material: ClassVar[str]
    #: How many drafts in a row share the layouts of their sub-concepts.
    reuse: ClassVar[int] = 1
    #: Whether it moves a sub-concept whole where it can. If not, it is given every primitive part as a slot.
    places_groups: ClassVar[bool] = True

    def __init__(self, rng: np.random.Generator, plan: Plan, groups: dict[int, F], spent: float) -> None:
        """``groups`` has the figure of each slot that is a sub-concept. ``spent`` is the share of the effort used."""
        self.rng, self.plan, self.groups, self.spent = rng, plan, groups, spent
        #: What its plan says beyond links.
        self.flat = plan if isinstance(plan, Flat) else Flat(plan.name, ())
        self.order = list(search_order(plan))
        #: The pairs of slots that the plan puts in contact.
        self.joined = {
            frozenset((link.first, link.second))
            for link in plan.links
            if not link.negated and (link.predicate.joint or link.predicate.name == "touches")
        }

    @staticmethod
    @abstractmethod
    def efforts(whole: Plan) -> Sequence[int]:
        """Return the effort to spend each time that a concept's choices are made afresh."""

    @staticmethod
    def drafts(plan: Plan, effort: int) -> int:
        """Return how many drafts of a plan some effort pays for."""
        return effort

    @abstractmethod
    def add(self, slot: int) -> bool:
        """Place the next slot of ``order``, and tell whether it found a place."""

    @abstractmethod
    def figures(self) -> Iterator[tuple[int, F]]:
        """Yield the finished figures, each after the number of unstated contacts that count against it."""

    @staticmethod
    @abstractmethod
    def shows(plan: Plan, figure: F) -> bool:
        """Tell whether a settled plan holds of a figure."""


@lru_cache(maxsize=256)
def drawable(draft: type[Draft], concept: str, library: tuple[str, ...]) -> Plan:
    """Resolve a concept down to the words that a draft can draw, or name the first that it cannot."""

    def refuse(word: str) -> list[str]:
        if key(word) in registry.shipped_words():
            raise UndrawableError(Path(concept).stem, f'{draft.maker} cannot draw "{word}"')
        return []

    return Resolver(Vocabulary(draft.maker, by_key(draft.words), refuse), Library(library)).plan(concept)


def arranged(draft: type[Draft[F]], rng: np.random.Generator, plan: Plan, effort: int | None = None) -> F:
    """Find a figure that shows a settled plan: the first with no unstated contact, or else the one with fewest.

    Strokes may cross unasked only if the plan forces them to, which is taken to be so if most figures agree on that.
    """
    effort = effort or max(draft.efforts(plan))
    found: list[tuple[int, F]] = []
    for number in range(draft.drafts(plan, effort)):
        if number % draft.reuse == 0:
            laid = flattened(plan, rng, draft.words, always=not draft.places_groups)
            inner = {place: slot.kind for place, slot in enumerate(laid.slots) if isinstance(slot.kind, Plan)}
            groups = {slot: arranged(draft, rng, own, effort) for slot, own in inner.items()}
        attempt = draft(rng, laid, groups, number / effort)
        if not all(attempt.add(slot) for slot in attempt.order):
            continue
        own: list[tuple[int, F]] = []
        for contacts, figure in attempt.figures():
            if (not own or contacts < own[-1][0]) and draft.shows(plan, figure):
                if not contacts:
                    return figure
                own.append((contacts, figure))
        found += own[-1:]
    why = f"no arrangement of {draft.material} was found on which all its relations hold"
    if not found:
        raise UndrawableError(plan.name, why)
    fewest, best = min(found, key=lambda each: each[0])
    agreeing = sum(contacts // CROSSING == fewest // CROSSING for contacts, _ in found)
    if fewest >= CROSSING and (agreeing < _AGREEING or 2 * agreeing < len(found)):
        raise UndrawableError(plan.name, f"{why}, and no two cross unless it says so")
    return best


def _searched(draft: type[Draft[F]], whole: Plan, rng: np.random.Generator) -> tuple[Plan, F]:
    """Where one way of making a concept's choices fails, another is tried."""

    def instance(effort: int) -> tuple[Plan, F]:
        plan = settled(whole, rng, draft.words)
        return plan, arranged(draft, rng, plan, effort)

    *early, last = draft.efforts(whole)
    for effort in early:
        with suppress(UndrawableError):
            return instance(effort)
    return instance(last)


def lay_out(draft: type[Draft[F]], concept: str, library: tuple[str, ...], rng: np.random.Generator) -> tuple[Plan, F]:
    """Return a concept's plan with its choices made, and a figure of it."""
    try:
        return figure_of(draft, drawable(draft, concept, library), rng)
    except UndrawableError as error:
        error.given = concept
        raise


@lru_cache(64)
def _from_fixed_seed(draft: type[Draft[F]], whole: Plan) -> tuple[Plan, F] | UndrawableError:
    try:
        return _searched(draft, whole, np.random.default_rng(0))
    except UndrawableError as error:
        return error


def figure_of(draft: type[Draft[F]], whole: Plan, rng: np.random.Generator) -> tuple[Plan, F]:
    """If the search fails, one from a fixed seed decides. So a concept seldom fails by chance, late in a long run."""
    with suppress(UndrawableError):
        return _searched(draft, whole, rng)
    fixed = _from_fixed_seed(draft, whole)
    if isinstance(fixed, UndrawableError):
        raise UndrawableError(fixed.concept, fixed.why)
    return fixed[0], copy(fixed[1])
