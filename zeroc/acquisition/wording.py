"""The wording of a description: which facts are stated of some parts, and how they are spelled as a concept."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx

from zeroc.acquisition.describer import describer_of
from zeroc.acquisition.description import Description
from zeroc.acquisition.facts import Fact, Unit
from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.series import ENDS
from zeroc.core.names import key
from zeroc.core.predicate import PROJECTION, Predicate, Word
from zeroc.core.scene import Scene


@dataclass(frozen=True)
class Wording:
    """With ``relations``, a figure is given each of those that holds, and nothing else."""

    name: str
    relations: Sequence[Predicate] | None = None
    upright: bool = False
    #: Whether its concepts stand for several examples.
    several: bool = False
    #: Whether its examples are views of a solid, so that nothing is said that a view could change.
    projected: bool = False

    @property
    def measures(self) -> bool:
        """Whether it may state angles, ratios and the way that a run turns."""
        return self.relations is None and not self.projected

    def allows(self, word: Predicate) -> bool:
        """Tell whether a word survives whatever lies between the examples and the concept."""
        return (self.upright or "turn" in word.survives) and (not self.projected or PROJECTION in word.survives)

    def describe(self, scene: Scene, units: Sequence[Unit]) -> Description:
        """Say what holds of the parts of some figures."""
        describer = describer_of(scene, units)
        if self.relations is not None:
            facts = describer.listed(self.relations)
        else:
            facts = describer.projected() if self.projected else describer.lasting()
        if self.upright:
            facts += [fact for fact in describer.upright() if self.allows(describer.known[key(fact.word.name)])]
        return Description(scene, tuple(units), tuple(dict.fromkeys(facts)))

    def concept(self, description: Description, extra: Sequence[Fact] = ()) -> Concept:
        """Return a description's concept. ``extra`` is stated even if it is implied."""
        return self.spell(description, extra)[0]

    def spell(self, description: Description, extra: Sequence[Fact] = ()) -> tuple[Concept, dict[int, str]]:
        """Return a description's concept, and the name of each unit's part, in the order of the file."""
        describer = description.describer
        of_figure = [fact for fact in description.facts if max(fact.parts) in description.figure]
        of_objects = [fact for fact in description.facts if max(fact.parts) in description.objects]
        if self.relations is None:
            of_figure = describer.shortened(of_figure)
        of_figure = list(dict.fromkeys([*of_figure, *extra]))
        names = _names(description, of_figure)
        facts = [*_in_order(description, of_figure, list(names)), *describer.without_implied(of_objects)]
        of_ends = _of_ends(description, facts, names)
        facts = _of_every_member(description, facts)

        parts: dict[str, list[Word]] = {name: [Word(description.units[number].kind)] for number, name in names.items()}
        relations: list[Edge] = []
        ties: list[Edge] = []
        for fact in facts:
            edge = Edge(names[fact.first], fact.word, names[fact.second])
            if fact.is_attribute:
                parts[edge.first].append(fact.word)
            elif fact.first in description.figure and fact.second in description.objects:
                ties.append(edge)
            else:
                relations.append(edge)
        words = {name: tuple(own) for name, own in parts.items()}
        counts = {names[group[0]]: count for group, count in description.counts.items()}
        series = {names[group[0]]: own for group, own in description.series.items()}
        where = tuple(line.renamed(lambda number: names[int(number)]) for line in description.where)
        edges = (*relations, *of_ends, *sorted(ties))
        concept = Concept(self.name, words, edges, counts=counts, series=series, where=where)
        return describer.widened(concept) if self.several else concept, names


def _names(description: Description, facts: Sequence[Fact]) -> dict[int, str]:
    """Name the parts for their roles, the most joined first and the objects last. A counted group has one name."""
    describer = description.describer
    ties = [(fact.first, fact.second) for fact in facts if describer.is_joint(fact)]
    degree = Counter(number for tie in ties for number in tie)
    roles = [describer.role(number, facts) for number in description.figure]
    roles += [key(description.units[number].kind) for number in description.objects]
    for group in description.series:
        roles[group[0]] = key(description.units[group[0]].kind)
    # Walking the joints from a loose end numbers a chain of parts in order.
    joints = nx.empty_graph(sorted(description.figure, key=degree.__getitem__))
    joints.add_edges_from(ties)
    order = sorted(nx.dfs_preorder_nodes(joints), key=lambda number: (-degree[number], roles[number]))
    order += description.objects

    heads = _heads(description)
    stems = {head: roles[head] + "s" * (head in description.counted) for head in map(heads.__getitem__, order)}
    totals = Counter(stems.values())
    seen: Counter[str] = Counter()
    names = {}
    for head, stem in stems.items():
        seen[stem] += 1
        names[head] = f"{stem}{seen[stem]}" if totals[stem] > 1 else stem
    return {number: names[heads[number]] for number in order}


def _heads(description: Description) -> list[int]:
    """Return for each unit the first of its counted group, or itself."""
    heads = list(range(len(description.units)))
    for group in description.counts:
        for number in group:
            heads[number] = group[0]
    return heads


def _in_order(description: Description, facts: Sequence[Fact], order: Sequence[int]) -> list[Fact]:
    """Put a figure's attributes first, and then its relations by rank, with the denials last."""
    describer = description.describer
    heads = _heads(description)
    place = {number: order.index(heads[number]) for number in description.figure}
    relations = []
    for fact in facts:
        if fact.is_attribute:
            continue
        first, second = fact.first, fact.second
        if describer.known[key(fact.word.name)].symmetric:
            # A joint reads better from the lesser part to the greater; elsewhere the earlier part leads.
            first, second = sorted((first, second), key=place.__getitem__, reverse=describer.is_joint(fact))
        relations.append(Fact(first, fact.word, second))

    def position(fact: Fact) -> tuple[bool, int, int, int]:
        return fact.word.negated, describer.rank(fact.word.name), place[fact.first], place[fact.second]

    return [fact for fact in facts if fact.is_attribute] + sorted(relations, key=position)


def _of_ends(description: Description, facts: Sequence[Fact], names: dict[int, str]) -> list[Edge]:
    """State the joints between the ends of a chain and the ordinary parts."""
    ends: dict[int, str] = {}
    for group in (group for group, series in description.series.items() if not series.closed):
        ends |= {group[place]: f"{names[group[0]]}.{end}" for end, place in ENDS.items()}
    joints = (fact for fact in facts if description.describer.is_joint(fact))
    outward = (fact for fact in joints if len(fact.parts - description.counted) == 1 and fact.parts & ends.keys())
    spelled = names | ends
    return [Edge(spelled[fact.first], fact.word, spelled[fact.second]) for fact in outward]


def _of_every_member(description: Description, facts: Sequence[Fact]) -> list[Fact]:
    """Say once of a counted group what is said of each member. No relation may tie two counted units."""
    heads = _heads(description)
    sizes = Counter(heads)
    allowed = (fact for fact in facts if fact.is_attribute or not fact.parts <= description.counted)
    said = Counter(fact.renumbered(heads) for fact in allowed)
    return [fact for fact, times in said.items() if times >= max(sizes[part] for part in fact.parts)]
