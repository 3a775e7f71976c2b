"""Contrast: adding to a figure the fewest facts that rule its counter-examples out."""

from collections.abc import Iterator, Sequence
from itertools import islice

from zeroc.acquisition.alignment import Alignment
from zeroc.acquisition.consensus import Attempt
from zeroc.acquisition.evidence import Evidence, Verdict
from zeroc.acquisition.facts import Fact, possible_facts
from zeroc.acquisition.wording import Wording
from zeroc.core.predicate import Predicate

#: The most facts that are tried at each step, and that are added.
_TRIED = 600
_ADDED = 4


def contrasted(draft: Attempt, evidence: Evidence, wording: Wording, words: Sequence[Predicate]) -> Verdict:
    """Judge a draft. While it is present in a counter-example, add the fact that rules most of those out."""
    description = draft.alignment.description
    verdict = evidence.judge(draft.concept)
    further = list(islice(_further_facts(draft.alignment, words), _TRIED)) if verdict.admitted else []
    added: list[Fact] = []
    while verdict.admitted and len(added) < _ADDED:
        admitted = Evidence(evidence.resolver, (), [evidence.negatives[number] for number in verdict.admitted])
        concepts = {fact: wording.concept(description, [*added, fact]) for fact in further}
        left = {fact: admitted.judge(concept).errors for fact, concept in concepts.items()}
        helpful = (fact for fact in further if left[fact] < len(verdict.admitted))
        for fact in sorted(helpful, key=left.__getitem__):
            better = evidence.judge(concepts[fact])
            if better.errors < verdict.errors:
                added.append(fact)
                verdict = better
                break
        else:
            break
    return verdict


def _further_facts(alignment: Alignment, words: Sequence[Predicate]) -> Iterator[Fact]:
    """Yield whatever else holds of a figure in every example that has it all: attributes first, and denials last."""
    description = alignment.description
    readings = [reading for reading in alignment.readings if all(unit.found for unit in reading.units)]
    for word in sorted(words, key=lambda word: word.arity):
        facts = list(possible_facts(word, description.describer.units))
        for fact in (*facts, *map(Fact.negated, facts)):
            if fact not in description.facts and all(reading.holds(fact) for reading in readings):
                yield fact
