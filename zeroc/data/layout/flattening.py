"""Flattening a settled plan whose sub-concepts cannot be laid out apart, as something reaches into them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from zeroc.concepts.plan import Link, Plan, Slot, Term, WhereTerm
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, by_key
from zeroc.data.layout.choices import Course, courses_in, strokes_in


@dataclass(frozen=True, eq=False)
class Flat(Plan):
    """A slot for each primitive part of another plan, in order; and what that says of several of them together."""

    #: The words on sub-concepts as wholes.
    wholes: tuple[Term, ...] = ()
    courses: tuple[Course, ...] = ()
    comparisons: tuple[WhereTerm, ...] = ()


def _is_entangled(plan: Plan) -> bool:
    """Tell whether a plan says more than links between whole parts can."""
    sizes = [slot.size for slot in plan.slots]
    on_a_stroke = any(link.predicate.on and sizes[link.first] * sizes[link.second] > 1 for link in plan.links)
    return bool(on_a_stroke or plan.reaches or plan.where_terms or any(courses_in(plan, nested=False)))


def _links(plan: Plan, term: Term, known: dict[str, Predicate], rng: np.random.Generator) -> Iterator[Link]:
    """State a relation of some stroke in each part, or deny it of all."""
    predicate = known[key(term.word.name)]
    first, second = (strokes_in(plan, own, predicate) for own in term.operands)
    pairs = [(one, other) for one, other in product(first, second) if one != other]
    if term.word.negated:
        yield from (Link(one, predicate, other, True) for one, other in pairs)
    elif predicate.ends_by and len(second) > 1 and rng.random() < 0.7:
        one = int(rng.choice(first))
        yield from (Link(one, known[predicate.ends_by[0]], int(other)) for other in rng.choice(second, 2, False))
    elif pairs:
        one, other = pairs[rng.integers(len(pairs))]
        yield Link(one, predicate, other)


def flattened(plan: Plan, rng: np.random.Generator, words: Iterable[Predicate], always: bool = False) -> Plan:
    """Return a ``Flat`` plan, or the plan itself if its parts can be placed whole."""
    if not (always or _is_entangled(plan)):
        return plan
    known = by_key(words)
    slots = [Slot(name, kind) for name, kind in plan.leaves]
    links: list[Link] = []
    wholes = []
    for term in plan.terms:
        predicate = known[key(term.word.name)]
        is_of_strokes = all(len(own) == 1 for own in term.operands)
        if predicate.arity == 2 and (is_of_strokes or predicate.on):
            links += _links(plan, term, known, rng)
        elif not is_of_strokes:
            wholes.append(term)
        elif not predicate.proposes:
            number = term.operands[0].start
            slots[number] = slots[number]._replace(attributes=(*slots[number].attributes, term.word))
    rest = {"wholes": tuple(wholes), "courses": tuple(courses_in(plan)), "comparisons": plan.where_terms}
    return Flat(plan.name, tuple(slots), tuple(links), **rest)  # type: ignore[arg-type]
