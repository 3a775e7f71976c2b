"""Contrast: adding to a figure the fewest facts and measures that rule its counter-examples out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from zeroc.acquisition.alignment import Alignment
from zeroc.acquisition.consensus import Attempt
from zeroc.acquisition.evidence import Evidence, Verdict
from zeroc.acquisition.facts import Fact, possible_facts
from zeroc.acquisition.measures import further_lines
from zeroc.acquisition.wording import Wording
from zeroc.concepts.concept import Concept
from zeroc.concepts.expressions import Comparison
from zeroc.core.predicate import Predicate

#: The most facts that are tried at each step, and that are added.
_TRIED = 600
_ADDED = 4


def contrasted(draft: Attempt, evidence: Evidence, wording: Wording, words: Sequence[Predicate]) -> Verdict:
    """Judge a draft. While it is present in a counter-example, add the fact that rules most of those out."""
    description = draft.alignment.description
    verdict = evidence.judge(draft.concept)
    further = (
        list(islice(_further_terms(draft.alignment, words, not wording.projected), _TRIED)) if verdict.admitted else []
    )
    added: list[Fact | Comparison] = []

    def concept_with(terms: Sequence[Fact | Comparison]) -> Concept:
        lines = (*description.where, *(term for term in terms if isinstance(term, Comparison)))
        return wording.concept(replace(description, where=lines), [term for term in terms if isinstance(term, Fact)])

    while verdict.admitted and len(added) < _ADDED:
        admitted = Evidence(evidence.resolver, (), [evidence.negatives[number] for number in verdict.admitted])
        concepts = {term: concept_with([*added, term]) for term in further}
        left = {term: admitted.judge(concept).errors for term, concept in concepts.items()}
        helpful = (term for term in further if left[term] < len(verdict.admitted))
        for term in sorted(helpful, key=left.__getitem__):
            better = evidence.judge(concepts[term])
            if better.errors < verdict.errors:
                added.append(term)
                verdict = better
                break
        else:
            break
    return verdict


def _further_terms(alignment: Alignment, words: Sequence[Predicate], measured: bool) -> Iterator[Fact | Comparison]:
    """Yield whatever else holds of a figure in every example that has it all: attributes first, and measures last."""
    description = alignment.description
    readings = [reading for reading in alignment.readings if all(unit.found for unit in reading.units)]
    for word in sorted(words, key=lambda word: word.arity):
        facts = list(possible_facts(word, description.describer.units))
        for fact in (*facts, *map(Fact.negated, facts)):
            if fact not in description.facts and all(reading.holds(fact) for reading in readings):
                yield fact
    yield from further_lines(description, readings) if measured else ()
