"""A plan: a concept with every name resolved for one model, ready to be matched."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from zeroc.core.predicate import Predicate, Vocabulary, Word
from zeroc.errors import ConceptError, hint
from zeroc.graphs.concept import Concept, Edge
from zeroc.graphs.formats import is_file_name, read_concept
from zeroc.graphs.library import ConceptLike, Library
from zeroc.names import key

MAX_LEVELS, MAX_PARTS = 16, 64


class Slot(NamedTuple):
    """A part: a primitive or a sub-concept, with the attributes that it must have or lack."""

    name: str
    kind: "Predicate | Plan"
    attributes: tuple[Word, ...] = ()

    @property
    def size(self) -> int:
        """The number of primitive parts that it stands for."""
        return self.kind.size if isinstance(self.kind, Plan) else 1


class Link(NamedTuple):
    """A relation between two slots, by their numbers."""

    first: int
    predicate: Predicate
    second: int
    negated: bool = False


class Term(NamedTuple):
    """One summand of a concept's energy. Each operand is a range of its primitive parts."""

    label: str
    word: Word
    operands: tuple[range, ...]


@dataclass(frozen=True, eq=False)
class Plan:
    """Every use of a sub-concept points to one plan, so it is matched once."""

    name: str
    slots: tuple[Slot, ...]
    links: tuple[Link, ...] = ()

    @cached_property
    def size(self) -> int:
        """The number of primitive parts, counted without expanding."""
        return sum(slot.size for slot in self.slots)

    @cached_property
    def levels(self) -> int:
        """1 for a concept of primitives, and one more for each level of nesting."""
        return 1 + max((slot.kind.levels for slot in self.slots if isinstance(slot.kind, Plan)), default=0)

    def ranges(self, start: int = 0) -> list[range]:
        """Number the primitive parts depth first, and return the numbers under each slot."""
        found = []
        for slot in self.slots:
            found.append(range(start, start + slot.size))
            start += slot.size
        return found

    @cached_property
    def leaves(self) -> tuple[tuple[str, Predicate], ...]:
        """The dotted name and the primitive of each primitive part."""
        found: list[tuple[str, Predicate]] = []
        for name, kind, _ in self.slots:
            found += (
                [(f"{name}.{leaf}", word) for leaf, word in kind.leaves] if isinstance(kind, Plan) else [(name, kind)]
            )
        return tuple(found)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Every term, those of sub-concepts included."""
        return tuple(self._terms("", 0))

    def _terms(self, prefix: str, start: int) -> Iterator[Term]:
        ranges = self.ranges(start)
        for (name, kind, attributes), own in zip(self.slots, ranges, strict=True):
            if isinstance(kind, Plan):
                yield from kind._terms(f"{prefix}{name}.", own.start)
            for word in attributes if isinstance(kind, Plan) else (Word(kind.name), *attributes):
                yield Term(f"{word}({prefix}{name})", word, (own,))
        for first, predicate, second, negated in self.links:
            word, names = Word(predicate.name, negated), (prefix + self.slots[n].name for n in (first, second))
            yield Term(f"{word}({', '.join(names)})", word, (ranges[first], ranges[second]))


class Resolver:
    """Resolves names: a nested object first, then the model's own word, then a file beside, then the library."""

    def __init__(self, vocabulary: Vocabulary, library: Library) -> None:
        self.vocabulary, self.library = vocabulary, library
        self._plans: dict[Path, Plan] = {}
        # The concept is kept with its plan, so that its id stays its own.
        self._nested: dict[int, tuple[Concept, Plan]] = {}

    def plan(self, concept: ConceptLike) -> Plan:
        """Resolve a concept, or raise the error that says why this model cannot use it."""
        own = self.vocabulary.predicates.get(key(concept)) if isinstance(concept, str) else None
        if own and own.proposes:
            return Plan(own.name, (Slot(own.name.lower(), own),))
        if (
            isinstance(concept, str)
            and key(concept) not in self.library.files()
            and (refusal := self._never_learned(concept))
        ):
            raise ConceptError(refusal)
        loaded = self.library.load(concept)
        return self._resolve(loaded, (loaded.path.resolve() if loaded.path else Path(loaded.name),))

    def _never_learned(self, name: str) -> str:
        models = [] if key(name) in self.vocabulary.predicates else self.vocabulary.elsewhere(name)
        return (
            f'the model {self.vocabulary.model} never learned "{name}"; these did: {", ".join(models)}'
            if models
            else ""
        )

    def _resolve(self, concept: Concept, trail: tuple[Path, ...]) -> Plan:
        if len(concept.parts) > MAX_PARTS:
            raise concept.error(list(concept.parts)[MAX_PARTS], f"over the limit of {MAX_PARTS} primitive parts")
        slots: list[Slot] = []
        for part in concept.parts:
            slots.append(self._slot(concept, part, trail))
            if sum(slot.size for slot in slots) > MAX_PARTS:
                raise concept.error(part, f"over the limit of {MAX_PARTS} primitive parts once expanded")
        links: dict[tuple[int, str, int], Link] = {}
        for edge in concept.relations:
            link = self._link(concept, edge, slots)
            first, second = sorted((link.first, link.second)) if link.predicate.symmetric else (link.first, link.second)
            if links.setdefault((first, link.predicate.name, second), link).negated != link.negated:
                raise concept.error(edge, f'"{link.predicate.name}" is both required and negated on this pair')
        plan = Plan(concept.name, tuple(slots), tuple(links.values()))
        if plan.levels > MAX_LEVELS:
            raise concept.error(None, f"over the limit of {MAX_LEVELS} levels of nesting")
        return plan

    def _slot(self, concept: Concept, part: str, trail: tuple[Path, ...]) -> Slot:
        kinds: list[Predicate | Plan] = []
        attributes = []
        for word in concept.parts[part]:
            found = self._object(concept, part, word.name, trail) or self.vocabulary.predicates.get(key(word.name))
            found = found or self._sub_concept(concept, part, word.name, trail)
            if isinstance(found, Plan) or found.proposes:
                if word.negated:
                    raise concept.error(part, f'"{word}": only attributes and relations can be negated')
                kinds.append(found)
            elif found.arity != 1:
                raise concept.error(part, f'"{found.name}" is a relation; list it under "relations"')
            else:
                attributes.append((found, word.negated))
        if len(kinds) != 1:
            raise concept.error(
                part, f'part "{part}" needs exactly one primitive or concept, such as Line; it has {len(kinds)}'
            )
        slot = Slot(part, kinds[0], tuple(dict.fromkeys(Word(found.name, negated) for found, negated in attributes)))
        for found, _ in attributes:
            self._check_applies(concept, part, found, slot)
        return slot

    def _object(self, concept: Concept, part: str, name: str, trail: tuple[Path, ...]) -> Plan | None:
        if (inner := concept.nested.get(name)) is None:
            return None
        if len(trail) >= MAX_LEVELS:
            raise concept.error(part, f"over the limit of {MAX_LEVELS} levels of nesting")
        if id(inner) not in self._nested:
            self._nested[id(inner)] = inner, self._resolve(inner, (*trail, Path(inner.name)))
        return self._nested[id(inner)][1]

    def _sub_concept(self, concept: Concept, part: str, name: str, trail: tuple[Path, ...]) -> Plan:
        beside = concept.path.parent if concept.path else None
        files = self.library.files(beside)
        path = (beside or Path()) / name if is_file_name(name) else files.get(key(name))
        if path is None:
            known = [p.name for p in self.vocabulary.predicates.values() if p.arity == 1] + [
                p.stem for p in files.values()
            ]
            raise concept.error(
                part, self._never_learned(name) or f'unknown concept or predicate "{name}"{hint(name, known)}'
            )
        if not path.is_file():
            raise concept.error(part, f'no such file "{name}"')
        identity = path.resolve()
        if identity in trail:
            raise concept.error(part, f"circular definition: {' -> '.join(step.stem for step in (*trail, identity))}")
        if len(trail) >= MAX_LEVELS:
            raise concept.error(part, f"over the limit of {MAX_LEVELS} levels of nesting")
        if identity not in self._plans:
            self._plans[identity] = self._resolve(read_concept(path), (*trail, identity))
        return self._plans[identity]

    def _link(self, concept: Concept, edge: Edge, slots: list[Slot]) -> Link:
        name = edge.word.name
        predicate = self.vocabulary.predicates.get(key(name))
        if predicate is None or predicate.arity != 2:
            kinds = [
                slot.kind.name if isinstance(slot.kind, Predicate) else ""
                for slot in slots
                if slot.name in (edge.first, edge.second)
            ]
            known = [
                p.name for p in self.vocabulary.predicates.values() if p.arity == 2 and all(map(p.applies_to, kinds))
            ]
            cause = (
                f'"{name}" describes one part, not two'
                if predicate
                else f'unknown relation "{name}"{hint(name, known)}'
            )
            raise concept.error(edge, self._never_learned(name) or cause)
        first, second = (list(concept.parts).index(part) for part in (edge.first, edge.second))
        for number in (first, second):
            self._check_applies(concept, edge, predicate, slots[number])
        return Link(first, predicate, second, edge.word.negated)

    def _check_applies(self, concept: Concept, item: str | Edge, predicate: Predicate, slot: Slot) -> None:
        if predicate.on and (isinstance(slot.kind, Plan) or not predicate.applies_to(slot.kind.name)):
            kinds = " or ".join(predicate.on)
            raise concept.error(
                item, f'"{predicate.name}" applies to a {kinds}, but "{slot.name}" is a {slot.kind.name}'
            )
