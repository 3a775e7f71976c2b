"""Objects, which have no joints to be aligned by. They are described and aligned by their attributes.

An example's objects are the rows of a Boolean table, whose columns are the kinds and then the attributes. What
some objects have in common is the "and" of their rows.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from zeroc.acquisition.describer import Describer, describer_of
from zeroc.acquisition.description import Description, Group
from zeroc.acquisition.explanations import covered_shares
from zeroc.acquisition.facts import Fact, Unit, possible_facts
from zeroc.concepts.counts import Count
from zeroc.core.predicate import CHANGES, Predicate, Word
from zeroc.core.scene import Scene
from zeroc.match.things import Survey

#: The rows that are tried as shared objects, and the most objects that examples are said to share.
_BEAM = 96
_MOST = 10
#: From this many like objects, they are counted.
_MANY = 3
#: The most energy of the relation that ties an object to a part that lies on it.
_TIED = 0.1


class Inventory(NamedTuple):
    """One example's objects, and their (objects, columns) table."""

    survey: Survey
    operands: np.ndarray
    table: np.ndarray


class SharedObjects(NamedTuple):
    """The objects that some examples share."""

    #: Of the first example. Its relations are all that might hold in every example, under some alignment.
    description: Description
    #: The same units in each example, the first included.
    counterparts: list[list[Unit]]
    #: Minus the log of the chance that an image has such objects.
    surprise: float = 0.0
    #: Whether no example has any other object.
    exhaustive: bool = False


class _Column(NamedTuple):
    """An object of the description: its row, and the (objects,) that it may stand for in each example."""

    row: np.ndarray
    pools: list[np.ndarray]
    members: Count | None = None


class ObjectSearch:
    """Describes the parts of some ``kinds`` as objects, in some ``words``."""

    def __init__(self, kinds: Sequence[str], words: Sequence[Predicate]) -> None:
        self.kinds = kinds
        self._attributes = [word for word in words if word.arity == 1]
        self._relations = [word for word in words if word.arity == 2]
        self._inventories: dict[Scene, Inventory] = {}

    def inventory(self, scene: Scene) -> Inventory:
        """List a scene's objects."""
        if scene not in self._inventories:
            survey = Survey(scene, self.kinds, {})
            operands = np.array([thing.operand for thing in survey.things], int)
            columns = [survey.kind(kind) for kind in self.kinds]
            columns += [survey.scores(word.name, 1) for word in self._attributes]
            self._inventories[scene] = Inventory(survey, operands, np.stack(columns, 1) >= 0.5)
        return self._inventories[scene]

    def unit(self, row: np.ndarray, operand: int) -> Unit:
        """Return an object as a unit of a row's kind."""
        return Unit(self.kinds[int(row.argmax())], (int(operand),), alone=True)

    def attributes(self, row: np.ndarray, number: int = 0) -> list[Fact]:
        """State a row's attributes of a unit."""
        columns = np.flatnonzero(row[len(self.kinds) :])
        return [Fact(number, Word(self._attributes[column].name), number) for column in columns]

    def shared(self, scenes: Sequence[Scene], figures: Sequence[Sequence[Unit]]) -> SharedObjects:
        """Align the objects that each scene has beside the units of its figures."""
        inventories = [self.inventory(scene) for scene in scenes]
        spare = [self._beside(*each) for each in zip(inventories, scenes, figures, strict=True)]
        if len(scenes) == 1:
            columns, surprise, exhaustive = _all_of_one(inventories[0].table, spare[0]), 0.0, True
        else:
            tables = [inventory.table[own] for inventory, own in zip(inventories, spare, strict=True)]
            rows, surprise = self._common_rows(tables, beside_figure=bool(figures[0]))
            columns = _of_rows(rows, inventories, spare)
            exhaustive = all(own.sum() == len(rows) for own in spare)
        if not columns:
            return SharedObjects(Description(scenes[0]), [[] for _ in scenes])

        counterparts = []
        for example, inventory in enumerate(inventories):
            pools = np.array([column.pools[example] for column in columns])
            chosen = inventory.operands[linear_sum_assignment(pools, maximize=True)[1]]
            counterparts.append([self.unit(column.row, own) for column, own in zip(columns, chosen, strict=True)])
        facts = [fact for number, column in enumerate(columns) for fact in self.attributes(column.row, number)]
        counts: dict[Group, Count] = {(n,): column.members for n, column in enumerate(columns) if column.members}
        description = Description(scenes[0], tuple(counterparts[0]), tuple(facts), counts)
        facts += self._related(description, columns, inventories)
        if len(scenes) == 1:
            facts += self._denials(columns, inventories[0].table)
        return SharedObjects(description.stating(facts), counterparts, surprise, exhaustive)

    def _beside(self, inventory: Inventory, scene: Scene, figure: Sequence[Unit]) -> np.ndarray:
        """Mark the objects that a figure leaves unexplained, and the explained ones that hold such an object."""
        if not figure:
            return np.ones(len(inventory.operands), bool)
        regions = inventory.survey.scene.region[inventory.operands]
        unexplained = covered_shares(scene, figure)[regions] < 1
        spare = unexplained.copy()
        for word in self._relations:
            if word.one_way and not word.on and "turn" in word.survives and not spare.all():
                holds = inventory.survey.scores(word.name, 2) >= 0.5
                spare |= holds[unexplained].any(0)
        return spare

    def _common_rows(self, tables: Sequence[np.ndarray], beside_figure: bool) -> tuple[list[np.ndarray], float]:
        """Choose rows, the most specific first, that different objects fit in each table; also sum their surprise.

        Were its words independent, an object would fit a row with the chance p = exp(-rarity @ row), and an image of
        m objects would have one with the chance 1 - exp(-m p). The surprise is minus the log of that. Each further
        row must be more of a surprise, unless the examples have nothing but what they share.
        """
        sizes = [len(table) for table in tables]
        if not min(sizes):
            return [], 0.0
        frequency = (np.concatenate(tables).sum(0) + 0.5) / (sum(sizes) + 2)
        rarity = -np.log(np.minimum(frequency, 0.6))
        if len(self.kinds) == 1:
            rarity[0] = 0
        chosen: list[np.ndarray] = []
        total = 0.0
        for row in self._intersections(tables, rarity):
            while len(chosen) < _MOST and all(_fit_apart([*chosen, row], table) for table in tables):
                others = np.mean(sizes) - len(chosen)
                surprise = -math.log(-math.expm1(-others * math.exp(-rarity @ row)))
                distinct = len({each.tobytes() for each in chosen})
                needed = 0.1 + 0.5 * distinct**2 * (others > 2)
                says_nothing = (beside_figure or bool(chosen)) and not row @ rarity
                is_new = not any(row is each for each in chosen)
                if is_new and len(set(sizes)) > 1 and (says_nothing or len(tables) * surprise < needed):
                    break
                chosen.append(row)
                total += surprise
        return chosen, total

    def _intersections(self, tables: Sequence[np.ndarray], rarity: np.ndarray) -> np.ndarray:
        """Return the most specific rows that some object of each table fits, by a beam search over the tables."""
        beam = np.unique(tables[0], axis=0)
        for table in tables[1:]:
            both = beam[:, None] & np.unique(table, axis=0)
            beam = np.unique(both.reshape(-1, table.shape[1]), axis=0)
            beam = beam[beam[:, : len(self.kinds)].any(1)]
            beam = beam[np.argsort(-(beam @ rarity), kind="stable")[: 8 * _BEAM]]
        # Of two rows that are as specific, the one with a noun names the thing.
        nouns = np.array([False] * len(self.kinds) + [word.category == "shape" for word in self._attributes])
        specificity = beam @ (1 + nouns + rarity / 4)
        return beam[np.argsort(-specificity, kind="stable")[:_BEAM]]

    def _related(
        self, description: Description, columns: Sequence[_Column], inventories: Sequence[Inventory]
    ) -> list[Fact]:
        """Return the relations that could hold in every example, less those that the attributes settle."""
        describer = description.describer
        rigid = self._rigid(describer, description.facts)
        pools = [np.array([column.pools[n] for column in columns], np.float32) for n in range(len(inventories))]
        # One example's objects are all stated, so a relation must hold of every member. Among several, any may do.
        needed = np.outer(pools[0].sum(1), pools[0].sum(1)) if len(pools) == 1 else 1
        found = []
        for word in self._relations:
            facts = [fact for fact in possible_facts(word, description.units) if fact.parts - description.counted]
            if "stretch" not in word.survives:
                facts = [fact for fact in facts if fact.parts - rigid]
            for pool, inventory in zip(pools, inventories, strict=True):
                if facts:
                    holds = inventory.survey.scores(word.name, 2) >= 0.5
                    enough = pool @ holds @ pool.T >= needed
                    facts = [fact for fact in facts if enough[fact.first, fact.second]]
            if facts:
                found += [f for f in describer.without_implied([*description.facts, *facts]) if not f.is_attribute]
        return found

    def _rigid(self, describer: Describer, attributes: Sequence[Fact]) -> set[int]:
        """Return the units whose shape a word such as "pixel" fixes. There is no more to say in comparing two."""
        unstretched = (word.name for word in self._attributes if "stretch" not in word.survives)
        fixing = {name for name in unstretched if describer.implied_by(name)}
        return {fact.first for fact in attributes if fact.word.name in fixing}

    def _denials(self, columns: Sequence[_Column], table: np.ndarray) -> Iterator[Fact]:
        """Yield few negated attributes that keep each row from also fitting objects of which more is true."""
        for number, column in enumerate(columns):
            surplus = table[_fitting(column.row, table)] & ~column.row
            surplus = surplus[:, len(self.kinds) :]
            while surplus.any():
                commonest = int(surplus.sum(0).argmax())
                yield Fact(number, Word(self._attributes[commonest].name, True), number)
                surplus = surplus[~surplus[:, commonest]]

    def ties(self, description: Description, parts: Sequence[int]) -> list[Fact]:
        """Relate each object to the last of some ``parts`` that lies on it, by the first symmetric word that holds."""
        reading = describer_of(self.inventory(description.scene).survey.scene, description.units)
        region = [reading.scene.region[unit.leaves[0]] for unit in description.units]
        hosts = {region[part]: part for part in parts if part not in description.counted}
        words = [word for word in self._relations if word.symmetric and not word.on and word.survives >= CHANGES]
        ties = []
        for number in description.objects:
            if region[number] in hosts and number not in description.counted:
                facts = (Fact(hosts[region[number]], Word(word.name), number) for word in words)
                ties += [fact for fact in facts if reading.energy(fact) < _TIED][:1]
        return ties


def _all_of_one(table: np.ndarray, spare: np.ndarray) -> list[_Column]:
    """Return a column for each of one example's objects. Many that are alike share one, which is counted."""
    alike: dict[bytes, list[int]] = {}
    for number in np.flatnonzero(spare).tolist():
        alike.setdefault(table[number].tobytes(), []).append(number)
    columns = []
    for numbers in alike.values():
        groups = [numbers] if len(numbers) >= _MANY else [[number] for number in numbers]
        for group in groups:
            pool = np.zeros(len(table), bool)
            pool[group] = True
            columns.append(_Column(table[group[0]], [pool], Count(len(group), None) if len(group) > 1 else None))
    return columns


def _of_rows(
    rows: Sequence[np.ndarray], inventories: Sequence[Inventory], spare: Sequence[np.ndarray]
) -> list[_Column]:
    """Return a column for each row that several examples share. One that recurs often, or unevenly, is counted."""
    columns = []
    for row in {each.tobytes(): each for each in rows}.values():
        times = sum(each is row for each in rows)
        pools = [own & _fitting(row, inventory.table) for inventory, own in zip(inventories, spare, strict=True)]
        varies = len({int(pool.sum()) for pool in pools}) > 1
        if times >= _MANY or (times > 1 and varies):
            columns.append(_Column(row, pools, Count(1, None)))
        else:
            columns += [_Column(row, pools)] * times
    return columns


def _fitting(row: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Mark the objects of which all that a row says is true."""
    return np.asarray(table[:, row].all(1))


def _fit_apart(rows: Sequence[np.ndarray], table: np.ndarray) -> bool:
    """Tell whether each row can have an object of its own."""
    fits = np.array([_fitting(row, table) for row in rows])
    return bool(fits[linear_sum_assignment(fits, maximize=True)].sum() == len(rows))
