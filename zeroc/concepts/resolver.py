"""Resolving a concept's names for one model."""

from pathlib import Path

from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.formats import is_file_name, read_concept
from zeroc.concepts.library import ConceptLike, Library
from zeroc.concepts.plan import MAX_LEVELS, MAX_PARTS, MEMBER, Choice, Counted, Link, Plan, Slot
from zeroc.core.errors import ConceptError, hint
from zeroc.core.files import LIBRARY
from zeroc.core.names import key
from zeroc.core.predicate import Predicate, Vocabulary, Word

Trail = tuple[Path, ...]


def _is_kind(found: Predicate | Plan) -> bool:
    return isinstance(found, Plan) or found.proposes


class Resolver:
    """Resolves names: a nested object first, then the model's own word, then a file beside, then the library.

    A word that yields comes after the user's own files.
    """

    def __init__(self, vocabulary: Vocabulary, library: Library) -> None:
        self.vocabulary, self.library = vocabulary, library
        self._plans: dict[Path, Plan] = {}
        # The concept is kept with its plan, so that its id stays its own.
        self._nested: dict[int, tuple[Concept, Plan]] = {}

    def plan(self, concept: ConceptLike) -> Plan:
        """Resolve a concept, or raise the error that says why this model cannot use it."""
        own = self._word(concept) if isinstance(concept, str) else None
        own = (self._noun(concept) or own) if isinstance(concept, str) and not (own and own.proposes) else own
        if own and own.proposes:
            return Plan(own.name, (Slot(own.name.lower(), own),))
        if isinstance(concept, str) and not is_file_name(concept) and key(concept) not in self.library.files():
            if refusal := self._never_learned(concept):
                raise ConceptError(refusal)
            if close := hint(concept, (word.name for word in self.vocabulary.predicates.values() if word.proposes)):
                raise ConceptError(f'unknown concept "{concept}"{close}')
        loaded = self.library.load(concept)
        return self._resolve(loaded, (loaded.path.resolve() if loaded.path else Path(loaded.name),))

    def _word(self, name: str, within: Path | None = None, trail: Trail = ()) -> Predicate | None:
        """Return the model's word, unless it yields to a file of the user's that is not being defined with it."""
        word = self.vocabulary.predicates.get(key(name))
        beside = within.parent if within else None
        if word and word.yields and beside != LIBRARY and (path := self.library.own(beside).get(key(name))):
            return word if path.resolve() in trail else None
        return word

    def _noun(self, name: str, within: Path | None = None) -> Predicate | None:
        """For a model that finds any noun, a name is one unless it is a file of the user's own."""
        if not self.vocabulary.nouns or is_file_name(name) or key(name) in self.library.own(within and within.parent):
            return None
        noun = self.vocabulary.noun(name)
        known = self.vocabulary.predicates.get(noun.name)
        return known if known and known.proposes else noun

    def _never_learned(self, name: str) -> str:
        models = [] if key(name) in self.vocabulary.predicates else self.vocabulary.elsewhere(name)
        return (
            f'the model {self.vocabulary.model} never learned "{name}"; these did: {", ".join(models)}'
            if models
            else ""
        )

    def _resolve(self, concept: Concept, trail: Trail) -> Plan:
        if len(concept.parts) > MAX_PARTS:
            raise concept.error(list(concept.parts)[MAX_PARTS], f"over the limit of {MAX_PARTS} primitive parts")
        slots: dict[str, Slot] = {}
        for part in concept.parts:
            slots[part] = self._slot(concept, part, trail)
            if sum(slot.size for slot in slots.values()) > MAX_PARTS:
                raise concept.error(part, f"over the limit of {MAX_PARTS} primitive parts once expanded")
        ordinary = [part for part in slots if part not in concept.counts]
        numbers = dict.fromkeys(concept.counts, MEMBER) | {part: number for number, part in enumerate(ordinary)}
        # The links of each counted part, and under None those between ordinary parts.
        links: dict[str | None, dict[tuple[int, str, int], Link]] = {name: {} for name in (None, *concept.counts)}
        for edge in concept.relations:
            predicate, negated = self._relation(concept, edge, (slots[edge.first], slots[edge.second]))
            link = Link(numbers[edge.first], predicate, numbers[edge.second], negated)
            first, second = sorted((link.first, link.second)) if predicate.symmetric else (link.first, link.second)
            own = links[next((part for part in (edge.first, edge.second) if part in concept.counts), None)]
            if own.setdefault((first, predicate.name, second), link).negated != negated:
                raise concept.error(edge, f'"{predicate.name}" is both required and negated on this pair')
        counted = tuple(
            Counted(slot, concept.counts[part], tuple(links[part].values()), place)
            for place, (part, slot) in enumerate(slots.items())
            if part in concept.counts
        )
        plan = Plan(concept.name, tuple(map(slots.__getitem__, ordinary)), tuple(links[None].values()), counted)
        if plan.levels > MAX_LEVELS:
            raise concept.error(None, f"over the limit of {MAX_LEVELS} levels of nesting")
        return plan

    def _slot(self, concept: Concept, part: str, trail: Trail) -> Slot:
        def meaning(name: str) -> Predicate | Plan:
            found = self._object(concept, part, name, trail) or self._word(name, concept.path, trail)
            return found or self._noun(name, concept.path) or self._sub_concept(concept, part, name, trail)

        groups = [[(each, meaning(each.name)) for each in self._options(concept, word)] for word in concept.parts[part]]
        kinds = [group for group in groups if any(_is_kind(found) for _, found in group)]
        # "Pixel" is a file and "pixel" an attribute. It is the file where a kind is needed.
        kinds = kinds or [group for group in groups if all(self._is_also_file(*each) for each in group)][:1]
        attributes = [group for group in groups if all(group is not kind for kind in kinds)]
        for _, found in (each for group in attributes for each in group):
            if isinstance(found, Predicate) and found.arity != 1:
                raise concept.error(part, f'"{found.name}" is a relation; list it under "relations"')
        chosen = [[self._kind(concept, part, word, found, trail) for word, found in group] for group in kinds]
        if len(chosen) > 1 and self.vocabulary.nouns:
            said = " and ".join(f'"{each[0].name}"' for each in chosen)
            raise concept.error(
                part, f'part "{part}" has several nouns, {said}; its attributes may be {self._attributes}'
            )
        if len(chosen) != 1:
            raise concept.error(
                part, f'part "{part}" needs exactly one primitive or concept, such as Line; it has {len(chosen)}'
            )
        options = tuple(dict.fromkeys(chosen[0]))
        words = (Word.any_of(Word(found.name, word.negated) for word, found in group) for group in attributes)
        slot = Slot(part, Choice(options) if len(options) > 1 else options[0], tuple(dict.fromkeys(words)))
        for _, found in (each for group in attributes for each in group):
            assert isinstance(found, Predicate)
            self._check_applies(concept, part, found, slot)
        return slot

    @property
    def _attributes(self) -> str:
        return ", ".join(p.name for p in self.vocabulary.predicates.values() if p.arity == 1 and not p.proposes)

    def _options(self, concept: Concept, word: Word) -> tuple[Word, ...]:
        options = concept.options(word)
        whole = len(options) > 1 and key(word.name) in self.library.files(concept.path and concept.path.parent)
        return (word,) if whole else options

    def _is_also_file(self, word: Word, found: Predicate | Plan) -> bool:
        named = self.vocabulary.nouns or key(word.name) in self.library.files()
        return isinstance(found, Predicate) and found.yields and named

    def _kind(self, concept: Concept, part: str, word: Word, found: Predicate | Plan, trail: Trail) -> Predicate | Plan:
        if not _is_kind(found) and not self._is_also_file(word, found):
            raise concept.error(part, f'"or" joins kinds or attributes, but "{word.name}" is no kind and the rest is')
        if word.negated:
            raise concept.error(part, f'"{word}": only attributes and relations can be negated')
        if _is_kind(found):
            return found
        return self._noun(word.name, concept.path) or self._sub_concept(concept, part, word.name, trail)

    def _object(self, concept: Concept, part: str, name: str, trail: Trail) -> Plan | None:
        if (inner := concept.nested.get(name)) is None:
            return None
        if len(trail) >= MAX_LEVELS:
            raise concept.error(part, f"over the limit of {MAX_LEVELS} levels of nesting")
        if id(inner) not in self._nested:
            self._nested[id(inner)] = inner, self._resolve(inner, (*trail, Path(inner.name)))
        return self._nested[id(inner)][1]

    def _sub_concept(self, concept: Concept, part: str, name: str, trail: Trail) -> Plan:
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

    def _relation(self, concept: Concept, edge: Edge, ends: tuple[Slot, Slot]) -> tuple[Predicate, bool]:
        """Return an edge's predicate, and whether it is negated. Words joined by "or" make one predicate."""
        predicates = [self._one_relation(concept, edge, name, ends) for name, _ in edge.word.options]
        options = [Word(found.name, each.negated) for found, each in zip(predicates, edge.word.options, strict=True)]
        word = Word.any_of(options)
        if len(word.options) == 1:
            return predicates[0], word.negated
        joint = all(each.joint for each in predicates) and not any(each.negated for each in options)
        return Predicate(word.name, 2, all(each.symmetric for each in predicates), joint=joint), False

    def _one_relation(self, concept: Concept, edge: Edge, name: str, ends: tuple[Slot, Slot]) -> Predicate:
        predicate = self.vocabulary.predicates.get(key(name))
        if predicate is None or predicate.arity != 2:
            kinds = [kind.name if isinstance(kind, Predicate) else "" for slot in ends for kind in slot.kinds]
            known = [
                p.name for p in self.vocabulary.predicates.values() if p.arity == 2 and all(map(p.applies_to, kinds))
            ]
            cause = (
                f'"{name}" describes one part, not two'
                if predicate
                else f'unknown relation "{name}"{hint(name, known)}'
            )
            raise concept.error(edge, self._never_learned(name) or cause)
        for slot in ends:
            self._check_applies(concept, edge, predicate, slot)
        return predicate

    def _check_applies(self, concept: Concept, item: str | Edge, predicate: Predicate, slot: Slot) -> None:
        for kind in slot.kinds if predicate.on else ():
            if isinstance(kind, Plan) or not predicate.applies_to(kind.name):
                kinds = " or ".join(predicate.on)
                raise concept.error(
                    item, f'"{predicate.name}" applies to a {kinds}, but "{slot.name}" is a {slot.kind.name}'
                )
