"""The links of a plan in a large scene, as a database would join them: all placements at once, a slot at a time.

Each link is scored in a few passes, on just the pairs that the links before it leave. The search then takes its choices
from here, and never enters a placement that the links give no way to finish.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zeroc.concepts.plan import Link, Plan
from zeroc.concepts.symmetry import followers, links_back, precedence, search_order
from zeroc.core.cells import Sets, spans
from zeroc.core.tables import HOLDS
from zeroc.match.cover import Covering
from zeroc.match.options import Options
from zeroc.match.total import Total

#: The most placements that are tried, of all lengths together.
_ROWS = 2_000_000
#: The pairs that are scored in a step.
_PAIRS_A_STEP = 16


class _Tier(NamedTuple):
    """The placements of some slots, sorted. Each is a ``parent`` in the level before, and one more option."""

    parent: np.ndarray
    choice: np.ndarray
    #: What that option adds, with its links to the slots before it.
    price: np.ndarray

    def where(self, keep: np.ndarray) -> "_Tier":
        """Keep those that are marked or numbered."""
        return _Tier(*(column[keep] for column in self))


class Join:
    """Fills the first ``depth`` slots of the ``search_order``: as many as links tie together, and ``steps`` pay for."""

    def __init__(
        self, total: Total, rule: Covering, plan: Plan, options: Sequence[Options], steps: int, whole: bool
    ) -> None:
        self.total, self.scene, self.plan, self.options, self.steps = total, total.scene, plan, options, steps
        self._part = np.array(self.scene.distinct(tuple(range(len(self.scene.candidates)))))
        self._room = _ROWS
        levels, chosen = list[_Tier](), dict[int, np.ndarray]()
        for slot in search_order(plan):
            if (level := self._level(chosen, slot)) is None:
                break
            ends = np.cumsum(np.bincount(level.parent))[level.parent]
            level = level.where(np.arange(len(ends)) + followers(plan, slot) < ends)
            chosen = {other: own[level.parent] for other, own in chosen.items()} | {slot: level.choice}
            levels.append(level)
        self.depth = len(levels) if len(levels) > 1 else 0
        if self.depth == len(options):
            operands = np.column_stack([own.operand[chosen[slot]] for slot, own in enumerate(options)])
            keep = rule.may_admit(plan, operands)
            if whole:
                keep[keep.copy()] = rule.may_be_whole(plan, operands[keep])
            levels[-1] = levels[-1].where(keep)
        self._levels = _without_dead_ends(levels)
        self._rows: dict[tuple[int, ...], int] = {(): 0}

    def onward(self, chosen: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Return in rising order the options that may follow some which this has offered, and their prices."""
        level, row = self._levels[len(chosen)], self._rows[chosen]
        start, stop = level.parent.searchsorted([row, row + 1]).tolist()
        if len(chosen) + 1 < self.depth:
            self._rows.update(((*chosen, each), n) for n, each in enumerate(level.choice[start:stop].tolist(), start))
        return level.choice[start:stop], level.price[start:stop]

    def _level(self, chosen: dict[int, np.ndarray], slot: int) -> _Tier | None:
        """Add a slot to every placement so far, unless that is too much work."""
        options, links = self.options[slot], links_back(self.plan)[slot]
        if options.operand.max() >= self.scene.proposed or (chosen and not links):
            return None
        if not chosen:
            return _Tier(np.zeros(len(options.price), int), np.arange(len(options.price)), options.price)
        placed = {other: self.options[other].operand[own] for other, own in chosen.items()}
        distinct, places = np.unique(placed[links[0].other_end(slot)], return_inverse=True)
        if (first := self._related(links[0], slot, distinct)) is None:
            return None
        counts = np.bincount(first.parent, minlength=len(distinct))
        self._room -= counts[places].sum()
        if self._room < 0:
            return None
        entry, parent = spans((np.cumsum(counts) - counts)[places], counts[places])
        level = _Tier(parent, first.choice[entry], first.price[entry])
        for other, operands in placed.items():
            keep = self._part[operands][level.parent] != self._part[options.operand][level.choice]
            if (other, slot) in precedence(self.plan):
                keep &= level.choice >= chosen[other][level.parent]
            level = level.where(keep)
        for link in links[1:]:
            if (holding := self._holding(link, slot, placed[link.other_end(slot)], level)) is None:
                return None
            level = holding
        return level

    def _related(self, link: Link, slot: int, placed: np.ndarray) -> _Tier | None:
        """Give each of some operands the options of a slot of which a joint holds, or a formula does."""
        scene, options, operands = self.scene, self.options[slot], self.options[slot].operand
        if link.joins:
            option = np.full(len(scene.candidates), -1)
            option[operands] = np.arange(len(operands))
            near = scene.neighbourhoods.take(placed)
            near = near.where((option[near.cell] >= 0) & (self._part[near.cell] != self._part[placed][near.owner]))
            pairs = Sets.of_entries(near.owner, option[near.cell], len(placed))
            parent, choice = pairs.owner, pairs.cell
        else:
            pair = (operands, placed[:, None]) if link.first == slot else (placed[:, None], operands)
            if len(placed) * len(operands) > _ROWS or not scene.is_cheap(link.word, *pair):
                return None
            parent, choice = np.nonzero(scene.relation(link.word, *pair) <= HOLDS)
        return self._holding(link, slot, placed, _Tier(parent, choice, options.price[choice]))

    def _holding(self, link: Link, slot: int, placed: np.ndarray, level: _Tier) -> _Tier | None:
        """Keep the placements in which a link holds to the operand that each parent has. A pair is scored once."""
        scene, near = self.scene, self.scene.neighbourhoods if link.joins else None
        pairs, places = np.unique(placed[level.parent] << 32 | level.choice, return_inverse=True)
        one, own = pairs >> 32, self.options[slot].operand[pairs & 0xFFFFFFFF]
        asked = near.find(one, own) < len(near.cell) if near else np.ones(len(pairs), bool)
        first, second = (own[asked], one[asked]) if link.first == slot else (one[asked], own[asked])
        if link.predicate.symmetric:
            first, second = np.minimum(first, second), np.maximum(first, second)
        if len(first) // _PAIRS_A_STEP > self.steps // 2:
            return None
        self.steps -= len(first) // _PAIRS_A_STEP
        holds, price = np.zeros(len(pairs), bool), np.zeros(len(pairs))
        if len(first):
            energy = scene.relation(link.word, first, second)
            holds[asked], price[asked] = energy <= HOLDS, self.total.holding(link, energy, first, second)
        return level._replace(price=level.price + price[places]).where(holds[places])


def _without_dead_ends(levels: list[_Tier]) -> list[_Tier]:
    """Drop the placements that none of the last level continues."""
    found = levels[-1:]
    for level in levels[-2::-1]:
        kept, parent = np.unique(found[0].parent, return_inverse=True)
        found[:1] = level.where(kept), found[0]._replace(parent=parent)
    return found
