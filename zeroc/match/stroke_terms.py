"""A relation of strokes on composite parts, while chains run: its terms on pairs of strokes, and how they combine."""

from itertools import product
from typing import NamedTuple

from torch import Tensor

from zeroc.concepts.plan import Plan, Term
from zeroc.core.model import Model
from zeroc.core.names import key
from zeroc.core.predicate import Predicate


class StrokeTerms(NamedTuple):
    """The terms whose energies decide one term. A term that is on no composite part is its own ``pairs``."""

    pairs: list[Term]
    #: If the word puts both ends of a stroke on the other part: for each stroke of the first, and each of the second,
    #: the terms by which an end lies there.
    endings: list[list[list[Term]]]
    negated: bool

    @property
    def terms(self) -> list[Term]:
        """All of them, in the order in which ``combined`` takes their energies."""
        return [*self.pairs, *(term for stroke in self.endings for other in stroke for term in other)]

    def combined(self, energies: Tensor) -> Tensor:
        """Map (chains, terms) energies to (chains,): that of the best pair, or of two ends on two strokes.

        Negated, each of those must fail, so the worst decides.
        """
        sign = -1 if self.negated else 1
        options, rest = (sign * energies).tensor_split([len(self.pairs)], 1)
        best = options.amin(1)
        if self.endings:
            ends = rest.reshape(len(rest), len(self.endings), len(self.endings[0]), -1).amin(3)
            best = best.minimum(ends.sort(2).values[..., 1].amin(1))
        return sign * best


def stated(model: Model, term: Term) -> Term:
    """Say a term of one word in a word that the model scores: "a below b" is "b above a"."""
    word = model.vocabulary.converses.get(key(term.word.name))
    return Term(term.label, term.word._replace(name=str(word.converse)), term.operands[::-1]) if word else term


def stroke_terms(plan: Plan, model: Model, term: Term) -> StrokeTerms:
    """Split a term of one word."""
    term = stated(model, term)
    word = model.predicates[key(term.word.name)]
    if word.arity != 2 or not word.on or all(len(operand) == 1 for operand in term.operands):
        return StrokeTerms([term], [], False)

    def strokes(operand: range, *words: Predicate) -> list[range]:
        fitting = (part for part in operand if all(each.applies_to(plan.leaves[part][1].name) for each in words))
        return [range(part, part + 1) for part in fitting]

    def of(predicate: Predicate, *pair: range) -> Term:
        return Term(term.label, term.word._replace(name=predicate.name), pair)

    pairs = [of(word, *pair) for pair in product(*(strokes(operand, word) for operand in term.operands))]
    by = [model.predicates[key(name)] for name in word.ends_by if key(name) in model.predicates]
    first, second = (strokes(operand, *by) for operand in term.operands)
    endings = [[[of(each, one, other) for each in by] for other in second] for one in first]
    return StrokeTerms(pairs, endings if by and len(second) > 1 else [], term.word.negated)
