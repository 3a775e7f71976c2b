"""The chains and the rings in a graph of which part may follow which. It knows nothing of scenes.

Three strokes from one point meet in turn, and yet are no chain and no ring. So each joint has a junction, which the
joints at one place share, and a series leaves each member by another junction than it came in by.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import networkx as nx

from zeroc.concepts.counts import Count

#: The members of a series, in order.
Walk = tuple[int, ...]
#: Is told of the work that is done, and may end it by raising.
Meter = Callable[[int], None]


class _Span:
    """The sums, modulo 2, of some sets that are given as the bits of integers."""

    def __init__(self) -> None:
        self.basis: dict[int, int] = {}

    def remainder(self, bits: int) -> int:
        """Return 0 for a set that is such a sum."""
        while bits.bit_length() in self.basis:
            bits ^= self.basis[bits.bit_length()]
        return bits

    def add(self, bits: int) -> None:
        if rest := self.remainder(bits):
            self.basis[rest.bit_length()] = rest


class Succession:
    """``arcs`` maps each member and one that may follow it to their junction, which is the same both ways."""

    def __init__(self, members: Iterable[int], arcs: Mapping[tuple[int, int], Hashable]) -> None:
        self.members = sorted(members)
        self.arcs = arcs
        self.after: dict[int, list[int]] = {member: [] for member in self.members}
        self.before: dict[int, list[int]] = {member: [] for member in self.members}
        for one, other in sorted(arcs):
            self.after[one].append(other)
            self.before[other].append(one)

    @cached_property
    def _graph(self) -> nx.DiGraph:
        return nx.from_dict_of_lists(self.after, nx.DiGraph)

    def among(self, members: Collection[int]) -> "Succession":
        """Keep a set of the members."""
        pairs = ((one, other) for one in members for other in self.after[one] if other in members)
        return Succession(members, {pair: self.arcs[pair] for pair in pairs})

    @cached_property
    def components(self) -> list[frozenset[int]]:
        """The sets of members that no series leaves."""
        return list(map(frozenset, nx.weakly_connected_components(self._graph)))

    def forks(self, walk: Sequence[int]) -> bool:
        """Tell whether some member is left by the junction that it was entered by."""
        junctions = [self.arcs.get(pair) for pair in pairwise(walk)]
        return any(one is not None and one == other for one, other in pairwise(junctions))

    def allows(self, walk: Sequence[int]) -> bool:
        """Tell whether each member may follow the one before it."""
        return all(pair in self.arcs for pair in pairwise(walk)) and not self.forks(walk)

    def closes(self, walk: Walk) -> bool:
        """Tell whether the first member may follow the last."""
        return len(walk) > 2 and self.allows(walk[-2:] + walk[:2])

    def _onward(self, walk: Walk) -> list[int]:
        """List the members that may be added at the end."""
        last = walk[-1]
        entered = self.arcs[walk[-2:]] if len(walk) > 1 else None  # type: ignore[index]
        return [other for other in self.after[last] if self.arcs[last, other] != entered and other not in walk]

    def _has_room(self, walk: Walk) -> bool:
        """Tell whether another member fits in front of the first, or between two."""
        used = set(walk)
        for place, member in enumerate(walk):
            for other in self.before[member]:
                if other not in used and self.allows(
                    (*walk[max(0, place - 2) : place], other, *walk[place : place + 2])
                ):
                    return True
        return False

    @cached_property
    def _strong(self) -> dict[int, frozenset[int]]:
        """Map each member to those that it can both reach and be reached from."""
        components = map(frozenset, nx.strongly_connected_components(self._graph))
        return {member: component for component in components for member in component}

    def _wasteful_starts(self) -> Iterator[tuple[int, int]]:
        """Yield first steps that a member could always precede, since no walk from there comes round to it."""
        bridges = set(map(frozenset, nx.bridges(self._graph.to_undirected(as_view=True))))
        for first in self.members:
            strong = self._strong[first]
            behind = [each for each in self.before[first] if each not in strong or frozenset((each, first)) in bridges]
            for second in self.after[first]:
                if any(each != second and self.allows((each, first, second)) for each in behind):
                    yield first, second

    def _wasteful_steps(self) -> Iterator[tuple[int, int]]:
        """Yield steps that pass over a member on no cycle, as from the first to the third of a row."""
        junctions = {frozenset(pair): junction for pair, junction in self.arcs.items()}
        if len(set(junctions.values())) < len(junctions):  # Whether the member fits then depends on the steps around.
            return
        before = {member: set(own) for member, own in self.before.items()}
        for one in self.members:
            passed = {other for other in self.after[one] if len(self._strong[other]) == 1}
            yield from ((one, other) for other in self.after[one] if not passed.isdisjoint(before[other]))

    def chains(self, count: Count, meter: Meter) -> Iterator[Walk]:
        """Yield each walk that takes in no further member and does not close, in each direction that it may be read."""
        starts, steps = set(self._wasteful_starts()), set(self._wasteful_steps())
        waiting: list[Walk] = [(member,) for member in reversed(self.members)]
        while waiting:
            walk = waiting.pop()
            onward = self._onward(walk)
            meter(1 + len(onward) if onward else len(walk))
            if not onward and count.allows(len(walk)) and not self.closes(walk) and not self._has_room(walk):
                yield walk
            if len(walk) != count.most:
                longer = ((*walk, other) for other in reversed(onward))
                waiting += [each for each in longer if each[-2:] not in steps and each not in starts]

    def rings(self, count: Count, meter: Meter) -> Iterator[Walk]:
        """Yield each closed walk once, unless it is the outline of shorter ones that are yielded: their sum modulo 2.

        At a count of 3+ these are the relevant cycles of chemistry, which make up all the minimum cycle bases.
        """
        incidence = nx.Graph()
        for (one, other), junction in self.arcs.items():
            if other in self._strong[one]:
                incidence.add_edges_from((member, (junction,)) for member in (one, other))
        for edges in nx.biconnected_component_edges(incidence):
            if len(edges) >= 6:
                yield from self._rings_in(nx.Graph(edges), count, meter)

    def _rings_in(self, block: nx.Graph, count: Count, meter: Meter) -> Iterator[Walk]:
        """Try each length in turn, until the rings so far sum to every cycle of a block of members and junctions."""
        members = {node for node in block if not isinstance(node, tuple)}
        arcs = self.among(members).arcs
        inner = Succession(members, {pair: junction for pair, junction in arcs.items() if (junction,) in block})
        bits = {frozenset(edge): 1 << number for number, edge in enumerate(block.edges)}
        # Unless the block is one cycle, each cycle passes a place where it branches.
        starts = [each for each in inner.members if any(block.degree[node] > 2 for node in (each, *block[each]))]
        least = count.least if starts else max(count.least, len(members))
        span, cycles = _Span(), block.number_of_edges() - len(block) + 1
        for length in range(least, min(len(members), count.most or len(members)) + 1):
            found: dict[int, Walk] = {}
            for walk in inner._cycles(starts or inner.members[:1], length, meter):
                pairs = pairwise(walk + walk[:1])
                found.setdefault(sum(bits[frozenset((end, (arcs[pair],)))] for pair in pairs for end in pair), walk)
            new = {outline: walk for outline, walk in found.items() if span.remainder(outline)}
            yield from new.values()
            for outline in new:
                span.add(outline)
            if len(span.basis) == cycles:
                return

    def _cycles(self, starts: list[int], length: int, meter: Meter) -> Iterator[Walk]:
        """Yield the closed walks of one length through some members, which pass no junction twice."""
        done: set[int] = set()
        for start in starts:
            back = nx.single_target_shortest_path_length(self._graph, start, length // 2)
            distance = dict(back)
            meter(len(distance))
            waiting: list[Walk] = [(start,)]
            while waiting:
                walk = waiting.pop()
                left = length - len(walk)
                meter(1 + len(self.after[walk[-1]]) // 3)
                if left:
                    onward = (other for other in reversed(self._onward(walk)) if other not in done)
                    waiting += [(*walk, other) for other in onward if distance.get(other, length // 2 + 1) <= left]
                elif len({self.arcs[pair] for pair in pairwise(walk + walk[:1])}) == length:
                    yield walk
            done.add(start)

    def pieces(self) -> list[Walk]:
        """Share the members out among long walks, greedily. A nearest match is made of these."""
        found: list[Walk] = []
        used: set[int] = set()
        for start in sorted(self.members, key=lambda member: len(self.before[member])):
            if start in used:
                continue
            walk: Walk = (start,)
            while onward := [other for other in self._onward(walk) if other not in used]:
                walk += (min(onward, key=lambda other: len(self.before[other])),)
            used.update(walk)
            while behind := [
                each for each in self.before[walk[0]] if each not in used and self.allows((each, *walk[:2]))
            ]:
                walk = (behind[0], *walk)
                used.add(behind[0])
            found.append(walk)
        return found
