"""Runs of like parts, each joined to the next, and how a description may write one as a chain or a ring."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from zeroc.acquisition.describer import Describer
from zeroc.acquisition.description import Description, Group
from zeroc.concepts.counts import Count
from zeroc.concepts.series import Series
from zeroc.core.joints import turns_left
from zeroc.core.names import key
from zeroc.core.predicate import Word

#: Two parts with a joint repeat nothing.
_SHORTEST = 3


class Strand(NamedTuple):
    """The units of a run, in order."""

    members: Group
    closed: bool

    @property
    def steps(self) -> list[tuple[int, int]]:
        """Each member that has a next one, with that."""
        return list(pairwise(self.members + self.members[:1] * self.closed))

    def lefts(self, reading: Describer) -> list[bool]:
        """Tell which way each corner turns."""
        return [turns_left(reading.scene, reading.operands[a], reading.operands[b]) for a, b in self.steps]


def runs_in(description: Description) -> list[Strand]:
    """List the paths and the cycles of primitives of one kind, none of which has a third joint; the longest first."""
    units, known = description.units, description.describer.known
    joints = nx.Graph((fact.first, fact.second) for fact in description.joints)
    free = (n for n, degree in joints.degree if degree <= 2 and n not in description.counted)
    paths = joints.subgraph(number for number in free if key(units[number].kind) in known).copy()
    paths.remove_edges_from([(a, b) for a, b in paths.edges if units[a].kind != units[b].kind])
    runs = []
    for piece in nx.connected_components(paths):
        start = min(piece, key=lambda number: (paths.degree[number], number))
        runs.append(Strand(tuple(nx.dfs_preorder_nodes(paths, start)), paths.degree[start] == 2))
    return sorted((run for run in runs if len(run.members) >= _SHORTEST), key=lambda run: -len(run.members))


def steps_of(description: Description, run: Strand) -> list[Word]:
    """List the joints that lead from every member to the next, those that imply most first."""
    describer = description.describer
    stated = set(description.joints)

    def leads(word: Word, one: int, other: int) -> bool:
        return (one, word, other) in stated or (
            describer.known[key(word.name)].symmetric and (other, word, one) in stated
        )

    words = dict.fromkeys(fact.word for fact in description.joints if describer.known[key(fact.word.name)].joint)
    shared = (word for word in words if all(leads(word, *step) for step in run.steps))
    return sorted(shared, key=lambda word: -len(describer.implied_by(word.name)))


def _turns(lefts: Sequence[bool], closed: bool) -> str:
    changes = {one != other for one, other in pairwise([*lefts, *lefts[: int(closed)]])}
    return "" if len(changes) > 1 else "alternate" if changes.pop() else "same"


def in_series(description: Description, exact: bool = False) -> Iterator[Description]:
    """Yield it with a run as one part, of as many members or, unless ``exact``, more. What says most comes first."""
    for run in runs_in(description):
        count = Count(len(run.members), len(run.members) if exact else None)
        if not steps_of(description, run):
            run = run._replace(members=run.members[::-1])
        for turns in dict.fromkeys((_turns(run.lefts(description.describer), run.closed), "")):
            for word in steps_of(description, run):
                series = {run.members: Series((word,), run.closed, turns)}
                counts = {run.members: count}
                yield replace(description, counts=description.counts | counts, series=description.series | series)
