"""Placing boxes, and a label on each line between them, so that nothing is overprinted. Lengths are in points."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

#: The clear space around a box, and the least that shows of a line beside its label.
_AROUND, _STUB = 7.0, 26.0
#: Where along its line a label may sit, the best first.
_SHARES = np.array([0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82])
#: The moves tried for each box; fewer where there are so many lines that one move is slow.
_MOVES, _WORK = 160, 20_000_000


def _exit(half: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Return how far from its centre a ray leaves a box."""
    return (half / np.abs(direction).clip(1e-9)).min(-1)


def _depth(centres: np.ndarray, half: np.ndarray, others: np.ndarray, other_half: np.ndarray) -> np.ndarray:
    """Return how deeply each of some boxes overlaps each of some others."""
    return (half[:, None] + other_half - np.abs(centres[:, None] - others)).min(-1).clip(0)


@dataclass(frozen=True)
class Boxes:
    """The (n, 2) half widths and heights of boxes, the (m, 2) boxes that lines join, and half their labels' sizes."""

    half: np.ndarray
    ends: np.ndarray
    labels: np.ndarray

    def lines(self, at: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return where each line leaves its first box, its direction, and its length up to the second."""
        first, second = self.ends.T
        length = np.hypot(*(at[second] - at[first]).T).clip(1e-9)
        direction = (at[second] - at[first]) / length[:, None]
        near, far = _exit(self.half[first], direction), _exit(self.half[second], direction)
        return at[first] + near[:, None] * direction, direction, length - near - far

    def _struck(self, at: np.ndarray, centres: np.ndarray, half: np.ndarray) -> np.ndarray:
        """Return how deeply each line runs through each of some boxes."""
        start, direction, length = self.lines(at)
        normal = direction[:, ::-1] * (1, -1)
        along, across = ((axis @ centres.T) - (axis * start).sum(1, keepdims=True) for axis in (direction, normal))
        return (np.abs(normal) @ half.T - np.abs(across)).clip(0) * (along > 0) * (along < length[:, None])

    def _cost(self, at: np.ndarray) -> float:
        """Weigh overlaps, cramped labels and lines through boxes; then crossings; and last, size."""
        start, direction, length = self.lines(at)
        first, second = self.ends.T
        middle, roomy = start + direction * length[:, None] / 2, self.half + _AROUND
        normal = direction[:, ::-1] * (1, -1)
        side = normal @ at.T - (normal * start).sum(1, keepdims=True)
        straddles = side[:, first] * side[:, second] < -1e-3
        faults = (
            4 * np.triu(_depth(at, roomy, at, roomy), 1).sum()
            + 3 * (2 * _exit(self.labels, direction) + _STUB - length).clip(0).sum()
            + 4 * self._struck(at, at, roomy).sum()
            + 1.5 * (self._struck(at, middle, self.labels) * (1 - np.eye(len(middle)))).sum()
            + 2 * _depth(middle, self.labels, at, self.half).sum()
            + np.triu(_depth(middle, self.labels + 2, middle, self.labels + 2), 1).sum()
        )
        extent = (at + self.half).max(0) - (at - self.half).min(0)
        size = 0.12 * np.abs(length).sum() + 0.25 * np.hypot(*extent * (1, 1.35))
        return float(faults + 12 * (straddles & straddles.T).sum() + size)

    def _started(self) -> np.ndarray:
        """Start from NetworkX's layout by distances, or from a circle, at the scale that costs least."""
        count, graph = len(self.half), nx.empty_graph(len(self.half))
        graph.add_edges_from(self.ends.tolist())
        far = dict(nx.shortest_path_length(graph))
        distances = {one: {other: far[one].get(other, 2) for other in graph} for one in graph}
        layouts = (nx.kamada_kawai_layout(graph, distances), nx.circular_layout(graph))
        scales = self.half.mean() * np.sqrt(count) * np.geomspace(0.7, 10, 12)
        return min((scale * np.array(list(each.values())) for each in layouts for scale in scales), key=self._cost)

    def _annealed(self) -> np.ndarray:
        at = self._started()
        rng = np.random.default_rng(0)
        count = len(self.half)
        cost = self._cost(at)
        moves = min(_MOVES * count, _WORK // (len(self.ends) + count) ** 2)
        for heat in np.linspace(1, 0, moves):
            moved, (one, other) = at.copy(), rng.integers(count, size=2)
            if rng.random() < 0.1:
                moved[[one, other]] = at[[other, one]]
            else:
                moved[one] += rng.normal(0, (2 + 80 * heat) * rng.random(), 2)
            tried = self._cost(moved)
            if tried < cost + 3 * heat**2 * rng.exponential():
                at, cost = moved, tried
        return at

    def _labelled(self, at: np.ndarray) -> tuple[np.ndarray, float]:
        """Put each label clear of boxes and labels. Count the other lines behind them: infinity, if one has no room."""
        start, direction, length = self.lines(at)
        taken, half, behind = at, self.half, 0
        for number in range(len(self.ends)):
            spots = start[number] + _SHARES[:, None] * length[number] * direction[number]
            own = np.tile(self.labels[number] + 1, (len(spots), 1))
            blocked = _depth(spots, own, taken, half).any(1)
            crossed = np.where(blocked, np.inf, (self._struck(at, spots, own) > 0).sum(0))
            taken = np.vstack([taken, spots[crossed.argmin()]])
            half = np.vstack([half, own[0]])
            behind += crossed.min() - 1
        return taken[len(at) :], behind

    def placed(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the centres of the boxes and of the labels. The whole is widened until each has room."""
        at = self._annealed() if len(self.half) > 1 else np.zeros((1, 2))
        rng = np.random.default_rng(0)
        while np.triu(_depth(at, self.half + 2, at, self.half + 2), 1).any() or np.isinf(self._labelled(at)[1]):
            # The shake parts boxes that lie on one spot or in one line, which no widening would.
            at = 1.08 * (at + rng.normal(0, 0.5, at.shape))
        # A little more is worth it if that leaves fewer labels on two lines.
        at = at * min((1, 1.1, 1.2, 1.35, 1.5), key=lambda scale: self._labelled(scale * at)[1] + 3 * scale)
        return at, self._labelled(at)[0]
