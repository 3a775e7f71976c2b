"""Joining a concept's resolved parts into a plan: its relations, counts, chains, rings and ``where`` lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from zeroc.concepts.addresses import Located, located
from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.plan import MEMBER, Constraint, Counted, Link, Plan, Reach, Slot
from zeroc.concepts.reader import lost_direction
from zeroc.concepts.where import read_where
from zeroc.core import registry
from zeroc.core.errors import ConceptError, hint
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Vocabulary, Word

Kinds = Sequence[Predicate | Plan]


def _applies(predicate: Predicate, kind: Predicate | Plan) -> bool:
    """A relation of some primitives applies to a sub-concept that holds one. Such an attribute does not."""
    if isinstance(kind, Predicate) or not predicate.on:
        return predicate.applies_to(kind.name)
    return predicate.arity == 2 and any(predicate.applies_to(word.name) for word in kind.primitives)


def check_applies(concept: Concept, item: str | Edge, predicate: Predicate, name: str, kinds: Kinds) -> None:
    """Refuse a word on a part that may be of a kind which it does not describe."""
    if not all(_applies(predicate, kind) for kind in kinds):
        applies = f'"{predicate.name}" applies to a {" or ".join(predicate.on)}'
        raise concept.error(item, f'{applies}, but "{name}" is a {" or ".join(kind.name for kind in kinds)}')


@dataclass(frozen=True)
class _Wiring:
    concept: Concept
    vocabulary: Vocabulary

    def relation(self, item: str | Edge, word: Word, ends: Sequence[Located]) -> tuple[Predicate, bool]:
        """Return a word's predicate, and whether it is negated. Words joined by "or" make one predicate."""
        predicates = [self._predicate(item, name, ends) for name, _ in word.options]
        options = [Word(found.name, each.negated) for found, each in zip(predicates, word.options, strict=True)]
        word = Word.any_of(options)
        if len(word.options) == 1:
            return predicates[0], word.negated
        joint = all(each.joint for each in predicates) and not any(each.negated for each in options)
        return Predicate(word.name, 2, all(each.symmetric for each in predicates), joint=joint), False

    def _predicate(self, item: str | Edge, name: str, ends: Sequence[Located]) -> Predicate:
        concept, predicate = self.concept, self.vocabulary.words.get(key(name))
        if predicate is None:
            kinds = [kind for end in ends for kind in end.kinds]
            relations = [word for word in self.vocabulary.words.values() if word.arity == 2]
            fitting = [word.name for word in relations if all(_applies(word, kind) for kind in kinds)]
            unknown = f'unknown relation "{name}"{hint(name, fitting)}'
            raise concept.error(item, self.vocabulary.ignorance(name) or unknown)
        if predicate.arity != 2:
            raise concept.error(item, f'"{name}" describes one part, not two')
        if isinstance(item, Edge) and item in concept.undirected and not predicate.symmetric:
            raise concept.error(item, lost_direction(item.first, predicate.name, item.second))
        for end in ends:
            check_applies(concept, item, predicate, end.name, end.kinds)
        return predicate

    def counted(self, slot: Slot, place: int) -> Counted:
        """Resolve a counted part, but for its relations to others."""
        concept, part = self.concept, slot.name
        counted = Counted(slot, concept.counts[part], (), place)
        if not (series := concept.series.get(part)):
            return counted
        relations = (self.relation(part, word, [Located((part,), slot.kinds)]) for word in series.words)
        steps = tuple(dict.fromkeys(Link(MEMBER, predicate, MEMBER, negated) for predicate, negated in relations))
        for step in steps:
            if step._replace(negated=not step.negated) in steps:
                raise concept.error(part, f'"{step.predicate.name}" is both required and negated in this {series.form}')
        has_corners = any(step.joins for step in steps)
        if series.turns and not (has_corners and all(isinstance(kind, Predicate) for kind in slot.kinds)):
            raise concept.error(part, f'part "{part}": "turns" needs strokes that join, as lines do by "meets"')
        return counted._replace(series=series._replace(words=tuple(step.word for step in steps)), steps=steps)

    def about(self, slots: Iterable[Slot]) -> frozenset[str]:
        """Check what a concept is about, and add what its parts are. A model that lacks that word may still use it."""
        name, words = key(self.concept.about), registry.shipped_words() | self.vocabulary.predicates
        if name and not (name in words and words[name].on_demand):
            advice = hint(name, [word.name for word in words.values() if word.on_demand])
            raise self.concept.error(None, f'"about" must name a computed primitive, and "{name}" is none{advice}')
        inner = (kind.about for slot in slots for kind in slot.kinds if isinstance(kind, Plan))
        return frozenset([name] if name else []).union(*inner)

    def reaches(self, plan: Plan) -> list[Reach]:
        """Resolve every relation, dotted or not, and keep one of any that say the same."""
        concept, found = self.concept, dict[tuple[object, ...], Reach]()
        for edge in concept.relations:
            try:
                ends = [located(plan, name) for name in (edge.first, edge.second)]
            except ConceptError as error:
                raise concept.error(edge, str(error)) from None
            first, second = (end.address for end in ends)
            outer, inner = sorted((first, second), key=len)
            if inner[: len(outer)] == outer and not any(each.end(inner) is not None for each in plan.series):
                raise concept.error(edge, f'a relation from "{".".join(outer)}" to itself, or to a part of itself')
            predicate, negated = self.relation(edge, edge.word, ends)
            pair = sorted((first, second)) if predicate.symmetric else (first, second)
            if found.setdefault((*pair, predicate.name), Reach(first, predicate, second, negated)).negated != negated:
                raise concept.error(edge, f'"{predicate.name}" is both required and negated on this pair')
        return list(found.values())

    def constraints(self, plan: Plan) -> tuple[Constraint, ...]:
        """Resolve the names in each ``where`` line. It is read again, so that an error has its column."""

        def spell(name: str, measure: str) -> str:
            found = located(plan, name)
            if measure == "count" and not found.counted:
                raise ConceptError(f'count needs a counted part, a chain or a ring, and "{found.name}" is one part')
            if found.several and measure != "count":
                raise ConceptError(f'"{found.name}" is one part in each member; measure it in the member\'s own file')
            return found.name

        concept = self.concept
        texts = (concept.written.get(line, str(line)) for line in concept.where)
        lines = dict.fromkeys(read_where(text, concept.path or concept.name, spell) for text in texts)
        return tuple(Constraint(line, tuple((located(plan, name).address,) for name in line.parts)) for line in lines)


def _chooser(plan: Plan, reach: Reach) -> Counted | None:
    """Return the counted part whose members a relation chooses.

    Chains and rings are placed before other counted parts, so a relation to an end chooses no members of those.
    """
    addresses = reach.first, reach.second
    names_an_end = any(each.end(address) is not None for each in plan.series for address in addresses)
    named = (each for each in plan.counted if each.slot.name in reach.parts)
    return next((each for each in named if not (each.series and names_an_end)), None)


def wired(concept: Concept, slots: dict[str, Slot], vocabulary: Vocabulary) -> Plan:
    """Make the plan of a concept whose parts are resolved. ``Plan.with_roles`` is still to be called."""
    wiring = _Wiring(concept, vocabulary)
    ordinary = tuple(slot for part, slot in slots.items() if part not in concept.counts)
    counted = (wiring.counted(slot, place) for place, slot in enumerate(slots.values()) if slot.name in concept.counts)
    plan = Plan(concept.name, ordinary, counted=tuple(counted), about=wiring.about(slots.values()))
    links: dict[Counted | None, tuple[Link, ...]] = dict.fromkeys((None, *plan.counted), ())
    reaches: dict[Counted | None, tuple[Reach, ...]] = dict.fromkeys(links, ())
    for reach in wiring.reaches(plan):
        owner = _chooser(plan, reach)
        if len(reach.first) == len(reach.second) == 1:
            first, second = (plan.numbers.get(name, MEMBER) for name in (*reach.first, *reach.second))
            links[owner] += (Link(first, reach.predicate, second, reach.negated),)
        else:
            reaches[owner] += (reach,)
    related = tuple(each._replace(links=links[each], reaches=reaches[each]) for each in plan.counted)
    return replace(
        plan, links=links[None], counted=related, reaches=reaches[None], constraints=wiring.constraints(plan)
    )
