"""A scene: an image's candidate parts, and a table of scores for each word, filled on demand."""

import copy
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from zeroc.core import registry
from zeroc.core.cells import NO_PAIRS, Sets, distinct, spans
from zeroc.core.composites import of_some_stroke
from zeroc.core.errors import UsageError, hint
from zeroc.core.field import Field
from zeroc.core.formulas import Formula, OneOf, Superlative
from zeroc.core.functions import FunctionScorer, expit, is_tensor
from zeroc.core.names import key
from zeroc.core.parts import Part
from zeroc.core.predicate import Predicate, Word
from zeroc.core.proposer import CERTAIN, Candidate
from zeroc.core.ranking import Ranking
from zeroc.core.tables import DENSE, FAILED, HOLDS, MISSING, UNKNOWN, T, Tables, energy_of, logit_of, plain

if TYPE_CHECKING:
    import networkx as nx

    from zeroc.core.model import Model


#: The kind of an operand that is made of several candidates.
COMPOSITE = "composite"
#: The most scores in one table.
MAX_TABLE = 50_000_000
#: About the most pairs of boxes that are compared at once.
_COMPARED = 50_000
_TRUE = float(energy_of(np.array(CERTAIN)))


class Scene:
    """An image's parts and their scores. Get one from ``zeroc.scene`` or ``Scene.from_parts``; every job reads it.

    Users read ``parts``, ``scores`` and ``to_networkx``. Searches work on operands: an operand is a
    candidate's place in ``candidates``, or the id of a union of candidates.
    """

    def __init__(self, model: "Model", field: Field, candidates: Sequence[Candidate], seed: int = 0) -> None:
        self.model = model
        self.field = field
        self.candidates = list(candidates)
        self.seed = seed
        self.members = [candidate.cells for candidate in candidates]
        self.region = field.cells.region[[cells[0] for cells in self.members]]
        #: For each other reading of a part, that part. A search may take either, but never both.
        self.original = _originals(self.candidates)
        #: The energy of each candidate's being its kind: its own, plus the ranking's term for its reading.
        self.own_energy = _as_read(self.candidates, self.original, model.ranking)
        #: The candidates that are in ``parts``: those that hold and are no variants, or all that were supplied.
        self.listed = np.flatnonzero(self.own_energy <= HOLDS)
        if self.original:
            self.listed = np.setdiff1d(self.listed, list(self.original))
        self._unions: dict[frozenset[int], int] = {}
        self._leaves: dict[int, list[int]] = {}
        self._parts: dict[int, Part] = {}
        self._tables, self._measured = Tables(), dict[Hashable, tuple[int, Any]]()
        #: How many candidates came from proposers. The rest were computed on demand.
        self.proposed = len(self.candidates)
        #: The kinds that were computed, and the scenes of the same image with other such kinds.
        self._kinds, self._siblings = frozenset[str](), dict[frozenset[str], Scene]()
        #: The scenes of the same image with what was set aside, by its kinds.
        self._fuller: dict[frozenset[str], Scene | None] = {}

    def __repr__(self) -> str:
        return f"<Scene of {self.source}: {len(self.listed)} part(s), by {self.model.name}>"

    @staticmethod
    def from_parts(
        parts: Iterable[Mapping[str, Any]],
        shape: Sequence[int] | None = None,
        scores: Mapping[str, Any] | None = None,
        *,
        kinds: Iterable[str] = (),
        image: Any = None,
    ) -> "Scene":
        """Make a scene of parts found elsewhere: each has a ``kind``, a ``box`` or a ``mask``, and a ``score``.

        ``scores`` holds (n,) probabilities for each attribute, and (n, n) for each relation. Relations
        between boxes are computed. ``kinds`` names further kinds that concepts may ask for, of which
        this scene has none. ``image`` is for figures and for predicates that read it.
        """
        return registry.domain_module("supplied", "parts").from_parts(parts, shape, scores or {}, kinds, image)

    @staticmethod
    def from_detections(
        detections: Any,
        shape: Sequence[int] | None = None,
        scores: Mapping[str, Any] | None = None,
        *,
        names: Mapping[int, str] | Sequence[str] | None = None,
        kinds: Iterable[str] = (),
        image: Any = None,
    ) -> "Scene":
        """Make a scene of a ``supervision.Detections``, with its masks where it has any. The rest is as ``from_parts``.

        A part's kind is its ``class_name``; or the entry of ``names`` for its ``class_id``. Every entry is a kind
        that concepts may ask for.
        """
        module = registry.domain_module("supplied", "detections")
        return module.from_detections(detections, shape, scores or {}, names, kinds, image)

    @property
    def source(self) -> str:
        """The name of the image."""
        return self.field.source

    @property
    def parts(self) -> list[Part]:
        """The parts, each with ``kind``, ``mask``, ``pixels``, ``score`` and ``box``."""
        return self.spelled(self.listed.tolist())

    def scores(self, name: str) -> np.ndarray:
        """Return a word's scores on ``parts``: (n,), or (n, n) for a relation. It is 0 where it does not apply."""
        words = self.model.vocabulary.words
        if key(name) not in words:
            known = [word.name for word in words.values()]
            raise UsageError(
                f'{self.model.name} has no word "{name}"{hint(name, known) or "; it has " + ", ".join(known)}'
            )
        word = words[key(name)]
        if word.proposes:
            own = [self.candidates[number] for number in self.listed]
            return expit([each.logit if each.primitive == word.name else -np.inf for each in own])
        if len(self.listed) ** word.arity > MAX_TABLE:
            raise UsageError(
                f"a table of {len(self.listed):,} parts by as many is over the limit of {MAX_TABLE:,} scores; "
                "crop the image, or detect a concept"
            )
        table = expit(plain(self.afresh().table(word.name, self.listed, word.arity)).astype(float))
        return table if word.arity == 1 else table * (1 - np.eye(len(table)))

    def to_networkx(self) -> "nx.MultiDiGraph":
        """Return a node for each part, by its number, and an edge for each relation that scores 0.5 or more.

        Nodes have ``kind``, ``box``, ``score`` and ``predicates``; edges have ``relation`` and ``score``.
        """
        import networkx as nx

        graph = nx.MultiDiGraph()
        for number, part in enumerate(self.parts):
            graph.add_node(number, kind=part.kind, box=part.box, score=part.score, predicates=[part.kind])
        for word in (word for word in self.model.predicates.values() if not word.proposes):
            scores = self.scores(word.name)
            for place in np.argwhere(scores >= 0.5).tolist():
                if word.arity == 1:
                    graph.nodes[place[0]]["predicates"].append(word.name)
                else:
                    graph.add_edge(*place, relation=word.name, score=float(scores[*place]))
        return graph

    def with_predicates(self, *predicates: Predicate) -> "Scene":
        """Return a scene of the same parts that also knows these words. This one is unchanged."""
        scene = self.afresh()
        scene.model = self.model.with_predicates(*predicates)
        return scene

    def afresh(self) -> "Scene":
        """Return a copy that asks its predicates again, as a user's may have been trained. No network reruns."""
        scene = copy.copy(self)
        scene._tables = self._tables.afresh()
        return scene

    def having(self, kinds: Iterable[str] = ()) -> "Scene":
        """Return the scene with just these of the primitives that are computed on demand, after the proposed parts."""
        wanted = self.model.on_demand(kinds)
        if wanted == self._kinds:
            return self
        if not self._siblings:
            # A copy that does not know its siblings, so that a dropped scene is freed at once.
            self._siblings[self._kinds] = self._detached()
        if wanted not in self._siblings:
            base = self._siblings[frozenset()]
            field, found = self.model.find(base.field, wanted)
            wider = self._siblings[wanted] = Scene(self.model, field, [*base.candidates, *found], self.seed)
            wider.proposed, wider._kinds = base.proposed, wanted
        scene = self._siblings[wanted].afresh()
        scene.model, scene._siblings = self.model, self._siblings
        return scene

    def about(self, kinds: frozenset[str]) -> "Scene":
        """Return the scene that also has the parts of some things which the domain sets aside."""
        if kinds and kinds not in self._fuller:
            field = self.model.domain.with_aside(self.having().field, kinds)
            self._fuller[kinds] = self.model.scenes([field], self.seed)[0] if field else None
        if not (fuller := self._fuller.get(kinds)):
            return self
        scene = fuller.afresh()
        scene.model = self.model
        return scene

    def _detached(self) -> "Scene":
        scene = copy.copy(self)
        scene._siblings = {}
        return scene

    def part(self, operand: int) -> Part:
        """Spell out an operand in the image's coordinates."""
        if operand == MISSING:
            return Part(self.field.pixels(np.zeros(0, int)), self.field.shape, COMPOSITE, {}, 0.0, self.field.image)
        if operand not in self._parts:
            self._spell(operand, self.field.pixels(self.members[operand]))
        return self._parts[operand]

    def spelled(self, operands: Sequence[int]) -> list[Part]:
        """Return the ``part`` of each of many operands, none of which is missing."""
        new = [operand for operand in operands if operand not in self._parts]
        for operand, pixels in zip(new, self.field.pixels_of([self.members[each] for each in new]), strict=True):
            self._spell(operand, pixels)
        return [self._parts[operand] for operand in operands]

    def _spell(self, operand: int, pixels: np.ndarray) -> None:
        field, kind, inner = self.field, self.kind(operand), {}
        if operand in self._leaves:
            inner = {str(n): self.part(leaf) for n, leaf in enumerate(self._leaves[operand])}
            score, color = min(each.score for each in inner.values()), self.color(self._leaves[operand])
        else:
            score, color = self._scores[operand], self.measured(_colors)[operand]
        surface = field.surface(self.members[operand])
        self._parts[operand] = Part(pixels, field.shape, kind, inner, score, field.image, color=color, surface=surface)

    @cached_property
    def _scores(self) -> list[float]:
        return expit([candidate.logit for candidate in self.candidates]).tolist()

    def color(self, candidates: Iterable[int]) -> str | None:
        """Name the colour that some candidates all have."""
        own = {self.measured(_colors)[each] for each in candidates if each != MISSING}
        return own.pop() if len(own) == 1 else None

    def kind(self, operand: int) -> str:
        """Return an operand's primitive, or ``COMPOSITE``."""
        return self.candidates[operand].primitive if 0 <= operand < len(self.candidates) else COMPOSITE

    @cached_property
    def standing(self) -> np.ndarray:
        """Each candidate's logit, plus the ranking's term for its reading: ``own_energy`` on the other scale."""
        logits = np.array([candidate.logit for candidate in self.candidates], float)
        moved = self.own_energy != energy_of(logits)
        logits[moved] = logit_of(self.own_energy[moved])
        return logits

    @cached_property
    def by_kind(self) -> dict[str, np.ndarray]:
        """The candidates of each primitive."""
        numbers: dict[str, list[int]] = {}
        for number, candidate in enumerate(self.candidates):
            numbers.setdefault(candidate.primitive, []).append(number)
        return {kind: np.array(numbers[kind]) for kind in sorted(numbers)}

    def measured(self, measure: Callable[["Scene", Sets], T], *operands: np.ndarray | int) -> T:
        """Return ``measure`` of every operand's cells. It is taken again only if one of ``operands`` is newer."""
        count, found = self._measured.get(measure, (-1, None))
        if count < 0 or (count < len(self.members) and any(_highest(each) >= count for each in operands)):
            sets = Sets.of(self.members) if measure is _packed else self.measured(_packed, len(self.members) - 1)
            found = measure(self, sets)
            self._measured[measure] = len(self.members), found
        return found

    @cached_property
    def neighbourhoods(self) -> Sets:
        """For each candidate, the others that could share a joint with it: of its object, and within four cells."""
        cells, count = self.field.cells, len(self.candidates)
        sets = Sets.of(self.members[:count])
        low, high = sets.bounds(cells.position)
        reach = 4 * cells.pitch[sets.cell[sets.starts]]
        order, found = np.argsort(self.region, kind="stable"), [NO_PAIRS]
        sizes = np.bincount(self.region)
        starts, turn = np.cumsum(sizes) - sizes, np.cumsum(sizes[self.region]) // _COMPARED
        for own in (np.flatnonzero(turn == number) for number in distinct(turn)):
            place, one = spans(starts[self.region[own]], sizes[self.region[own]])
            one, other = own[one], order[place]
            for least, most in zip(low.T, high.T, strict=True):
                is_near = np.maximum(least[other] - most[one], least[one] - most[other]) <= reach[one]
                one, other = one[is_near], other[is_near]
            found.append(np.column_stack([one, other])[one != other])
        owner, neighbour = np.concatenate(found).T
        return Sets(owner, neighbour, count)

    def neighbours(self, candidate: int) -> np.ndarray:
        """Return the other candidates that could share a joint with one."""
        start = self.neighbourhoods.starts[candidate]
        return self.neighbourhoods.cell[start : start + self.neighbourhoods.sizes[candidate]]

    def neighbouring(self, candidates: np.ndarray) -> np.ndarray:
        """Return the (n, 2) places, in some distinct candidates, of those that are ``neighbours``."""
        place = np.full(len(self.candidates), -1)
        place[candidates] = np.arange(len(candidates))
        near = self.neighbourhoods.take(candidates)
        return np.column_stack([near.owner, place[near.cell]])[place[near.cell] >= 0]

    def joinable(self, first: np.ndarray | int, second: np.ndarray) -> np.ndarray:
        """Mark the pairs of operands, which broadcast, that a search of a small scene need ask about for a joint."""
        if self.model.domain.bridges or len(self.members) > self.proposed:
            return np.ones(np.broadcast(first, second).shape, bool)
        return self.region[first] == self.region[second]

    def near(self, candidate: int, others: np.ndarray) -> np.ndarray:
        """Mark which of some operands are among the ``neighbours`` of one, or of its parts. Any union may be."""
        marked = np.arange(len(self.members)) >= len(self.candidates)
        for leaf in self.leaves(candidate):
            marked[self.neighbours(leaf)] = True
        return marked[others]

    def leaves(self, operand: int) -> list[int]:
        """Return the candidates that an operand is made of."""
        return self._leaves.get(operand, [operand])

    def _is_of_strokes(self, name: str, *operands: np.ndarray | int) -> bool:
        """Tell whether a word is a relation of some primitives only, and is asked about a union."""
        word = self.model.predicates.get(key(name))
        is_narrow = word is not None and word.arity == 2 and bool(word.on)
        return is_narrow and any(_highest(each) >= len(self.candidates) for each in operands)

    def distinct(self, candidates: tuple[int, ...]) -> tuple[int, ...]:
        """Put for each other reading of a part that part itself."""
        return tuple(self.original.get(each, each) for each in candidates) if self.original else candidates

    def union(self, candidates: Sequence[int]) -> int:
        """Return the operand that stands for several candidates together."""
        present = frozenset(candidates) - {MISSING}
        if len(present) <= 1:
            return next(iter(present), MISSING)
        if present not in self._unions:
            self._unions[present] = len(self.members)
            self._leaves[len(self.members)] = sorted(present)
            self.members.append(np.unique(np.concatenate([self.members[number] for number in present])))
        return self._unions[present]

    def is_dense(self, *operands: np.ndarray | int) -> bool:
        """Tell whether a word on these operands is looked up in its table over all the proposed candidates."""
        count = self.proposed
        return (len(operands) == 1 or count <= DENSE) and (
            len(self.members) == count or all(_highest(each) < count for each in operands)
        )

    def _converse(self, name: str) -> str | None:
        """Name the relation that scores a word with its arguments exchanged, if the word has no scorer."""
        word = self.model.vocabulary.converses.get(key(name))
        return word.converse if word else None

    def _formula(self, name: str) -> Formula | None:
        word = self.model.predicates.get(key(name))
        return word.scorer if word and isinstance(word.scorer, Formula) else None

    def _stand_in(self, name: str) -> Formula | None:
        """Return what decides a learned word on computed parts, if there are any."""
        computed = self.model.computed if self._kinds and key(name) not in self.model.added else None
        return computed.stand_ins.get(key(name)) if computed else None

    def is_computed(self, operands: np.ndarray | int) -> np.ndarray:
        """Mark the operands that are, or hold, a part that was computed on demand."""
        return self.measured(_computed, operands)[operands]

    def is_cheap(self, word: Word, *operands: np.ndarray | int) -> bool:
        """Tell whether formulas alone decide a word on all these operands."""
        return all(
            self._formula(name) or (self._stand_in(name) and any(self.is_computed(each).all() for each in operands))
            for name in (self._converse(option.name) or option.name for option in word.options)
        )

    def logits(self, name: str, operands: np.ndarray, arity: int) -> Any:
        """Return a word's logits on some operands: (n,), or (n, n) for a relation. A tensor keeps its gradient."""
        if formula := self._formula(name):
            return formula.logits(self, *_crossed(operands, arity))
        if (formula := self._stand_in(name)) and self.is_computed(operands).any():
            table = formula.logits(self, *_crossed(operands, arity))
            if len(rest := np.flatnonzero(~self.is_computed(operands))):
                table[_crossed(rest, arity)] = self.logits(name, operands[rest], arity)
            return table
        if self.is_dense(*[operands] * arity):
            return self._tables.block(self, name, np.arange(self.proposed), arity)[_crossed(operands, arity)]
        word = self.model.predicates.get(key(name))
        if arity == 2 and word and word.joint and _highest(operands) < self.proposed:
            return self._tables.joints(self, name, operands)
        return self._tables.block(self, name, operands, arity)

    def table(self, name: str, operands: np.ndarray, arity: int) -> Any:
        """Like ``logits``, but false where the word does not apply. A relation may apply within a composite."""
        if converse := self._converse(name):
            return self.table(converse, operands, arity).T
        table = self._of_fitting(name, operands, arity)
        if self._is_of_strokes(name, operands):
            unions = operands >= len(self.candidates)
            first, second = np.nonzero(unions[:, None] | unions)
            logits = logit_of(of_some_stroke(self, Word(name), operands[first], operands[second]))
            table[first, second] = table.new_tensor(logits) if is_tensor(table) else logits
        return table

    def _of_fitting(self, name: str, operands: np.ndarray, arity: int) -> Any:
        word = self.model.predicates.get(key(name))
        applies = {kind: not word or word.applies_to(kind) for kind in (*self.by_kind, COMPOSITE)}
        fit = np.flatnonzero([operand != MISSING and applies[self.kind(operand)] for operand in operands.tolist()])
        shape = (len(operands),) * arity
        if not len(fit):
            return np.full(shape, -np.inf)
        logits = self.logits(word.name if word else name, operands[fit], arity)
        if len(fit) == len(operands):
            return logits
        table = logits.new_full(shape, -np.inf) if is_tensor(logits) else np.full(shape, -np.inf, logits.dtype)
        table[_crossed(fit, arity)] = logits
        return table

    def _energies(self, word: Word, *operands: np.ndarray | int) -> np.ndarray:
        if len(word.options) > 1:
            return reduce(np.minimum, (self._energies(option, *operands) for option in word.options))
        if converse := self._converse(word.name):
            return self._energies(word._replace(name=converse), *operands[::-1])
        if self._is_of_strokes(word.name, *operands):
            return of_some_stroke(self, word, *operands)
        formula = None if self.is_dense(*operands) else self._formula(word.name) or self._stand_in(word.name)
        if formula is None:
            return self._tables.energies(self, word, *operands)
        arrays = [np.asarray(each) for each in operands]
        energy = formula.energies(self, word.negated, *arrays)
        if not self.is_cheap(word, *arrays):
            computed = reduce(np.logical_or, map(self.is_computed, arrays))
            learned = self._tables.energies(self, word, *(np.where(computed, MISSING, each) for each in arrays))
            energy = np.where(computed, energy, learned)
        for missing in (each == MISSING for each in arrays):
            energy = np.where(missing, UNKNOWN, energy) if missing.any() else energy
        return energy

    def attribute(self, word: Word, operands: np.ndarray, rivals: np.ndarray | None = None) -> np.ndarray:
        """Return the energy of an attribute on each operand. A superlative compares them with any ``rivals``."""
        if rivals is None or not self.members:
            return self._energies(word, operands)
        if len(word.options) > 1:
            return reduce(np.minimum, (self.attribute(option, operands, rivals) for option in word.options))
        if not isinstance(formula := self._formula(word.name), Superlative):
            return self._energies(word, operands)
        best = formula.among(self, operands, rivals[rivals != MISSING])
        return np.where(operands == MISSING, UNKNOWN, np.where(best != word.negated, _TRUE, FAILED))

    def relation(self, word: Word, first: np.ndarray | int, second: np.ndarray | int) -> np.ndarray:
        """Return the energy of a relation on each pair of operands, which broadcast against each other."""
        if len(self.members) == self.proposed and (known := self._tables.tabulated(word, first, second)) is not None:
            return known
        return self._energies(word, first, second)

    def term(self, word: Word, operands: Sequence[int], primitive: bool = False) -> float:
        """Return the energy of one term."""
        if primitive:
            return FAILED if operands[0] == MISSING else float(self.own_energy[operands[0]])
        if len(operands) == 1:
            return float(self.attribute(word, np.array(operands))[0])
        return float(self.relation(word, *operands))


def _as_read(candidates: Sequence[Candidate], original: dict[int, int], ranking: Ranking) -> np.ndarray:
    """Return each candidate's energy, with what the facts about its ink are worth."""
    energy = energy_of(np.array([candidate.logit for candidate in candidates]))
    for number, each in enumerate(candidates):
        if each.doubtful or each.sole or each.hidden:
            energy[number] = ranking.of_reading(energy[number], each.doubtful, each.sole, each.hidden)
    for number, whole in original.items():
        if candidates[number].parted:
            energy[number] += ranking.parted * (energy[whole] - energy[number])
    return energy


def _originals(candidates: Sequence[Candidate]) -> dict[int, int]:
    """Map the number of each variant to that of its part."""
    variants = {}
    for number, each in enumerate(candidates):
        if each.variant_of is not None:
            variants[number] = each.primitive, each.variant_of.tobytes()
    numbers = {(each.primitive, each.cells.tobytes()): n for n, each in enumerate(candidates)} if variants else {}
    return {number: numbers[own] for number, own in variants.items() if own in numbers}


def _packed(_scene: Scene, sets: Sets) -> Sets:
    return sets


def _colors(scene: Scene, _sets: Sets) -> list[str | None]:
    """Give each candidate the best of the model's colours, if that holds. A user's function is not run for this."""
    words = [scene.model.predicates[name] for name in registry.words_of("color", scene.model.vocabulary)]
    words = [word for word in words if not word.proposes and not isinstance(word.scorer, FunctionScorer)]
    choices = {word.scorer: word.name for word in words if isinstance(word.scorer, OneOf)}
    if len(choices) == len(words) and len(measures := {each.measure for each in choices}) == 1:
        named = {each.value: name for each, name in choices.items()}
        return list(map(named.get, scene.measured(measures.pop()).tolist()))
    every = np.arange(len(scene.candidates))
    logits = [plain((scene.table if word.on else scene.logits)(word.name, every, 1)) for word in words]
    names = [None, *(word.name for word in words)]
    return [names[place] for place in np.argmax([np.zeros(len(every)), *logits], 0).tolist()]


def _crossed(operands: np.ndarray, arity: int) -> tuple[np.ndarray, ...]:
    """Return the index of each operand, or of each pair of them."""
    return (operands,) if arity == 1 else (operands[:, None], operands[None])


def _highest(operands: np.ndarray | int) -> int:
    return operands if isinstance(operands, int) else operands.max(initial=-1)


def _computed(scene: Scene, sets: Sets) -> np.ndarray:
    """Mark each operand that holds a computed part; and last, for ``MISSING``, which no network scores."""
    last = [*range(len(scene.candidates)), *(leaves[-1] for leaves in scene._leaves.values())]
    return np.append(np.greater_equal(last, scene.proposed), True)
