"""Alignment: finding in each example the counterparts of one description's units, and the vote on what they share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from zeroc.acquisition.describer import EVERYONE, Describer, Quorum, describer_of
from zeroc.acquisition.description import Description
from zeroc.acquisition.evidence import Evidence
from zeroc.acquisition.facts import Fact, Unit
from zeroc.acquisition.objects import ObjectSearch
from zeroc.acquisition.runs import in_series
from zeroc.acquisition.wording import Wording
from zeroc.concepts.plan import Plan
from zeroc.core.scene import Scene
from zeroc.core.tables import MISSING
from zeroc.match.beam import nearest_match
from zeroc.match.fillings import Match

#: The most ways of counting a figure's like parts that are tried.
_COUNTINGS = 23
#: The most energy of a part that a nearest match is said to have found.
_FOUND = 3.0
#: A fact that fewer of the examples hold is the lender's accident, and would mislead a nearest match.
_USUAL = 0.6


@dataclass(frozen=True)
class Alignment:
    """A description that one example lends, and a reading of the same units in every example, the lender's first."""

    description: Description
    readings: tuple[Describer, ...]
    #: Minus the log of the chance that an image has its objects, and whether no example has any other.
    surprise: float = 0.0
    exhaustive: bool = False

    def carries(self, fact: Fact, share: float) -> bool:
        """Tell whether a fact holds in a share of the examples that have its parts."""
        voters = [reading for reading in self.readings if all(reading.units[part].found for part in fact.parts)]
        votes = sum(reading.holds(fact) for reading in voters)
        return votes >= self.readings[0].share_needed(fact, share) * len(voters)

    def shared_by(self, quorum: Quorum) -> "Alignment":
        """Keep the parts that a quorum has, and the facts about them that it carries."""
        found = np.array([[unit.found for unit in reading.units] for reading in self.readings])
        kept = np.flatnonzero(found.mean(0) >= quorum.parts).tolist()
        facts = (fact for fact in self.description.facts if self.carries(fact, quorum.facts))
        return replace(self, description=self.description.stating(facts)).only(kept)

    def only(self, kept: Sequence[int]) -> "Alignment":
        """Keep some of the units."""
        readings = (describer_of(each.scene, [each.units[number] for number in kept]) for each in self.readings)
        return replace(self, description=self.description.only(kept), readings=tuple(readings))

    def without_strays(self, lent: Description) -> "Alignment":
        """Drop what the vote has cut off from a figure of the lender's that is over twice its size.

        A nearest match finds some counterpart for a detail, but no two examples join theirs alike.
        """
        figure_of = {lent.units[number]: place for place, piece in enumerate(lent.pieces()) for number in piece}
        pieces: dict[int, list[list[int]]] = {}
        for piece in self.description.pieces():
            pieces.setdefault(figure_of[self.description.units[piece[0]]], []).append(piece)
        kept = [piece for own in pieces.values() for piece in own if 2 * len(piece) >= max(map(len, own))]
        return self.only(sorted(chain.from_iterable(kept)))


class Aligner:
    """Places descriptions on scenes. The matcher does the placing, as it will for the concept that results."""

    def __init__(self, evidence: Evidence, wording: Wording) -> None:
        self.evidence = evidence
        self.wording = wording
        self._instances: dict[object, tuple[Scene, list[Match]]] = {}

    def instances(self, description: Description, scenes: Sequence[Scene], limit: int = 0) -> list[list[Describer]]:
        """Read a description off each of its instances, and ``limit`` more, in each scene until one has none."""
        concept, names = self.wording.spell(description)
        plan = self.evidence.resolver.plan(concept)
        spelled = (str(concept.to_dict()), limit)
        found = []
        for scene in scenes:
            if (spelled, scene) not in self._instances:
                search = self.evidence.search(scene, plan, limit=limit)
                self._instances[spelled, scene] = (search.scene, search.instances) if search else (scene, [])
            searched, matches = self._instances[spelled, scene]
            if not matches:
                break
            found.append([describer_of(searched, _counterparts(description, names, plan, each)) for each in matches])
        return found

    def whole_figures(self, lent: Description, others: Sequence[Scene]) -> Alignment:
        """Keep each figure that is whole in every other scene, as it is or with a number left open."""
        if not others:
            return Alignment(lent, (lent.describer,))
        own = lent if self.wording.relations is None else lent.stating(lent.describer.lasting())
        kept = Description(lent.scene)
        counterparts: list[list[Unit]] = [[] for _ in others]
        for number, piece in enumerate(own.pieces()):
            figure = own.stating(own.joints).only(piece)
            widened = _widened(figure, alone=len(piece) == len(own.units)) if self.wording.relations is None else ()
            for variant in chain([figure], widened):
                if found := self._apart_from(counterparts, variant, others, limit=number):
                    kept = kept.beside(variant)
                    counterparts = [taken + more for taken, more in zip(counterparts, found, strict=True)]
                    break
        facts = lent.only([lent.units.index(unit) for unit in kept.units]).facts
        readings = map(describer_of, [lent.scene, *others], [kept.units, *counterparts])
        return Alignment(kept.stating(facts), tuple(readings))

    def _apart_from(
        self, taken: Sequence[list[Unit]], figure: Description, scenes: Sequence[Scene], limit: int
    ) -> list[list[Unit]]:
        """Return a figure's units in each scene, none of them ``taken``; or nothing, if a scene has no such figure."""
        found = []
        for used, readings in zip(taken, self.instances(figure, scenes, limit), strict=False):
            free = [reading.units for reading in readings if set(used).isdisjoint(reading.units)]
            found += [list(units) for units in free[:1]]
        return found if len(found) == len(scenes) else []

    def with_objects(self, figures: Alignment, objects: ObjectSearch) -> Alignment:
        """Add the objects that every example has beside its figures."""
        scenes = [reading.scene for reading in figures.readings]
        shared = objects.shared(scenes, [reading.units for reading in figures.readings])
        description = figures.description.beside(shared.description)
        if description.figure and description.objects:
            in_order = list(self.wording.spell(figures.description)[1])
            description = description.stating([*description.facts, *objects.ties(description, in_order)])
        readings = []
        for reading, more in zip(figures.readings, shared.counterparts, strict=True):
            readings.append(describer_of(objects.inventory(reading.scene).survey.scene, [*reading.units, *more]))
        return Alignment(description, tuple(readings), shared.surprise, shared.exhaustive)

    def nearest_figures(self, lent: Description, others: Sequence[Scene]) -> Alignment:
        """Place all of a description on each other scene as well as it goes; then again, without its accidents."""
        first = self._nearest(lent, others)
        usual = [fact for fact in lent.facts if first.carries(fact, _USUAL)]
        if len(usual) == len(lent.facts):
            return first
        return replace(self._nearest(lent.stating(usual), others), description=lent)

    def _nearest(self, description: Description, others: Sequence[Scene]) -> Alignment:
        concept, names = self.wording.spell(description)
        plan = self.evidence.resolver.plan(concept)
        readings = [description.describer]
        for scene in others:
            units = _counterparts(description, names, plan, nearest_match(scene, plan))
            readings.append(describer_of(scene, [_if_found(scene, unit) for unit in units]))
        return Alignment(description, tuple(readings))


def _widened(figure: Description, alone: bool) -> Iterator[Description]:
    """Yield a figure with like parts counted, and then with a run of any length.

    Most clutter is some path, so beside other figures a run must also turn in a regular way. Where reading errs, any
    scrawl is some path, so an open run must do that or have a certain kind of corner.
    """
    yield from islice(figure.countings(), _COUNTINGS)
    describer = figure.describer
    for variant in in_series(figure):
        (series,) = variant.series.values()
        has_corners = any(describer.known[name].joint for name in describer.implied_by(series.words[0].name))
        if series.turns or (alone and (series.closed or has_corners or describer.quorums[0] == EVERYONE)):
            yield variant


def _counterparts(description: Description, names: dict[int, str], plan: Plan, match: Match) -> list[Unit]:
    """Return the units that a match puts in a description's places.

    A counted group gets its first members, but a chain's last place gets its last.
    """
    tree = match.tree(plan)
    ordinary = {slot.name: part for slot, part in zip(plan.slots, tree.parts, strict=True)}
    members = {counted.slot.name: tally.members for counted, tally in zip(plan.counted, tree.tallies, strict=True)}
    fillings = {number: ordinary[name] for number, name in names.items() if name in ordinary}
    for group in description.counts:
        own = members[names[group[0]]]
        fillings.update(zip(group, own, strict=False))
        if group in description.series:
            fillings[group[-1]] = own[-1]
    return [unit._replace(leaves=fillings[number].leaves) for number, unit in enumerate(description.units)]


def _if_found(scene: Scene, unit: Unit) -> Unit:
    """Return a unit, or a missing one if the scene hardly shows it."""
    if unit.found and scene.own_energy[list(unit.leaves)].max() < _FOUND:
        return unit
    return unit._replace(leaves=(MISSING,) * len(unit.leaves))
