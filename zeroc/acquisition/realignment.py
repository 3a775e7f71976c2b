"""Realignment: choosing among the instances that align equally well, so that the examples share as much as they can.

Joints and attributes leave a symmetric figure, or two like objects, free to be aligned either way. A fact that fails
under one alignment may hold under another, so detection is asked before it is given up.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from zeroc.acquisition.alignment import Aligner, Alignment
from zeroc.acquisition.describer import Describer
from zeroc.acquisition.description import Description
from zeroc.acquisition.facts import Fact
from zeroc.concepts.counts import Count

#: The instances among which a counted part's most members are sought.
_TALLIED = 100


def realigned(alignment: Alignment, aligner: Aligner) -> Alignment:
    """Keep the facts that every example holds together, the weightiest first; and count the objects that recur."""
    description = alignment.description
    anchors = [fact for fact in description.facts if _is_anchor(description, fact)]
    kept = [fact for fact in anchors if all(reading.holds(fact) for reading in alignment.readings)]
    rest = [fact for fact in description.facts if not _is_anchor(description, fact)]
    readings = _showing(description.stating(kept), rest, alignment.readings, aligner)
    if readings:
        kept += rest
    else:
        readings = alignment.readings
        for fact in sorted(rest, key=lambda fact: (fact.word.negated, description.describer.rank(fact.word.name))):
            if better := _showing(description.stating(kept), [fact], readings, aligner):
                kept.append(fact)
                readings = better
    shared = set(kept)
    description = description.stating(fact for fact in description.facts if fact in shared)
    # Only one of two related objects can be counted, and the one with fewer attributes is the likelier to recur.
    attributes = Counter(fact.first for fact in description.facts if fact.is_attribute)
    for number in sorted(description.objects, key=attributes.__getitem__):
        description = _recounted(description, number, readings, aligner)
    return replace(alignment, description=description, readings=readings)


def _is_anchor(description: Description, fact: Fact) -> bool:
    """Tell whether a fact is one by which the units were aligned: a joint, or an attribute of an object."""
    if fact.first in description.objects:
        return fact.is_attribute
    return description.describer.is_joint(fact)


def _showing(
    kept: Description, facts: Sequence[Fact], readings: tuple[Describer, ...], aligner: Aligner
) -> tuple[Describer, ...]:
    """Return a reading of each example in which some further facts hold; or none, if an example has no such instance.

    A reading has only some of a counted group's members, so it cannot decide a fact about the group.
    """
    decides = all(fact.parts.isdisjoint(kept.counted) for fact in facts)
    against = [n for n, reading in enumerate(readings) if not (decides and all(map(reading.holds, facts)))]
    if not against:
        return readings
    found = aligner.instances(kept.stating([*kept.facts, *facts]), [readings[number].scene for number in against])
    if len(found) < len(against):
        return ()
    replaced = {number: instances[0] for number, instances in zip(against, found, strict=True)}
    return tuple(replaced.get(number, reading) for number, reading in enumerate(readings))


def _recounted(description: Description, number: int, readings: Sequence[Describer], aligner: Aligner) -> Description:
    """Count an object that is repeated, or related to another, if some example has several in its place."""
    partners = {part for fact in description.facts if number in fact.parts for part in fact.parts} - {number}
    recurs = bool(partners) or number in description.counted
    if not recurs or partners & description.counted or _has_twin(description, number):
        return description
    concept, names = aligner.wording.spell(description.counting((number,)))
    plan = aligner.evidence.resolver.plan(concept)
    place = [counted.slot.name for counted in plan.counted].index(names[number])
    members = []
    for reading in readings:
        search = aligner.evidence.search(reading.scene, plan, limit=_TALLIED)
        tallies = [match.tree(plan).tallies[place] for match in search.instances] if search else []
        members.append(max((len(tally.members) for tally in tallies), default=1))
    counts = {group: count for group, count in description.counts.items() if group != (number,)}
    if max(members) > 1:
        counts[number,] = Count(min(members), None if min(members) < max(members) else members[0])
    return replace(description, counts=counts)


def _has_twin(description: Description, number: int) -> bool:
    """Tell whether another object has the same kind and attributes as one."""

    def words(own: int) -> list[object]:
        return [description.units[own].kind, *(fact.word for fact in description.facts if fact.parts == {own})]

    return any(words(other) == words(number) for other in description.objects if other != number)
