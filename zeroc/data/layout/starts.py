"""Where a line may start out: at its joints with the lines before it, and running as its relations to them say.

Descent from anywhere cannot pull one line back through another, so a long figure would end in a tangle.
"""

from collections.abc import Mapping
from itertools import combinations

import networkx as nx
import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.data.layout.misses import Placed, over

_CORNERS = ("meets", "perp_edge", "acute", "obtuse")
#: How each relation turns one line from the other, either way along it.
_TURNS = {"parallel": 1, "faces": 1, "collinear": 1, "perp_edge": 1j, "perp_mid": 1j, "perpendicular": 1j}
_AXES = {"horizontal": 1, "vertical": 1j}


def anchored(rng: np.random.Generator, plan: Plan, slot: int, placed: Mapping[int, Placed], count: int) -> np.ndarray:
    """Return the (count, 2) ends of a line, one for each try of the lines that are ``placed``."""

    def either(one: np.ndarray | float, other: np.ndarray | float) -> np.ndarray:
        return np.where(rng.random(count) < 0.5, one, other)

    def an_end(line: Placed) -> np.ndarray:
        return either(line.ends[:, 0], line.ends[:, 1])

    def a_middle(line: Placed) -> np.ndarray:
        return line.ends[:, 0] + rng.uniform(0.25, 0.75, count) * line.steps[:, 0]

    ways = [
        np.full(count, _AXES[name]) for name, negated in plan.slots[slot].attributes if name in _AXES and not negated
    ]
    ends, middles = {}, []
    for first, word, second, negated in plan.links:
        other = second if first == slot else first
        if negated or slot not in (first, second) or other not in placed:
            continue
        line = placed[other]
        if word.name in _TURNS:
            ways.append(line.axis * _TURNS[word.name])
        if word.name in _CORNERS:
            ends[other] = an_end(line)
        elif word.name == "collinear":
            middles.append(line.centre + line.axis * either(1, -1) * (line.length / 2 + 1.2))
        elif word.name == "crosses":
            middles.append(a_middle(line))
        elif word.name == "ends_on" and first != slot:
            middles.append(an_end(line))
        elif word.joint or word.name == "touches":
            ends.setdefault(other, a_middle(line))
    way = ways[0] * either(1, -1) if ways else np.exp(2j * np.pi * rng.random(count))
    step = way * np.exp(rng.normal(0, 0.3, count))
    points = list(ends.values())
    if points:
        start = points[0]
        stop = either(start + step, points[-1]) if len(points) > 1 else start + step
    else:
        centre = middles[0] if middles else rng.normal(0, 0.8, (count, 2)) @ [1, 1j]
        start = centre - step * rng.uniform(0.3, 0.7, count)
        stop = start + step
    return np.stack([start, np.where(np.abs(stop - start) < 0.1, start + step, stop)], 1)


def corner_graph(plan: Plan) -> nx.Graph:
    """Join the slots that meet end to end."""
    return nx.Graph((each.first, each.second) for each in plan.links if each.word.name in _CORNERS and not each.negated)


def longest_outline(plan: Plan) -> list[int]:
    """Return, in order, the most slots that meet in a ring and have no other corner."""
    corners = corner_graph(plan)
    pieces = (piece for piece in nx.connected_components(corners) if all(corners.degree[each] == 2 for each in piece))
    return max((list(nx.dfs_preorder_nodes(corners, min(piece))) for piece in pieces), key=len, default=[])


def outlines(rng: np.random.Generator, sides: int, count: int) -> np.ndarray:
    """Return the (count, sides, 2) ends of the lines of polygons and stars that are more or less regular."""
    places = np.arange(sides) + rng.integers(2, size=(count, 1))
    inner = np.where(rng.random((count, 1)) < 0.25, 1, rng.uniform(0.2, 1, (count, 1))) if sides % 2 == 0 else 1
    vertices = np.where(places % 2, inner, 1) * np.exp(2j * np.pi * (places / sides + rng.random((count, 1))))
    vertices /= np.abs(vertices[:, [0]] - vertices[:, [1]])
    vertices += rng.uniform(0, 0.15) * rng.normal(size=(count, sides, 2)) @ [1, 1j]
    return np.stack([vertices, np.roll(vertices, -1, 1)], 2)


def out_of_reach(plan: Plan, placed: Mapping[int, Placed]) -> np.ndarray | float:
    """Return by how far the lines still to come are too short to close the rings that they are to close."""
    corners = corner_graph(plan)
    open_lines = [slot for slot in placed if slot in corners and any(each not in placed for each in corners[slot])]
    total: np.ndarray | float = 0.0
    for one, other in combinations(open_lines, 2):
        rest = nx.restricted_view(corners, set(placed) - {one, other}, [(one, other)])
        if nx.has_path(rest, one, other):
            between = nx.shortest_path_length(rest, one, other) - 1
            gap = np.abs(placed[one].ends[:, :, None] - placed[other].ends[:, None]).min((1, 2))
            total = total + over(gap - 0.45 - 0.45 * between) ** 2
    return total
