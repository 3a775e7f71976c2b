"""A graph's energy: the sum of its terms, as a function of one soft mask for each primitive part."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.concepts.plan import Plan, Term
from zeroc.core.cells import NO_PAIRS, Sets
from zeroc.core.field import Field
from zeroc.core.names import key
from zeroc.energy.layers import greatest, tensor
from zeroc.energy.manifest import Calibration
from zeroc.energy.pair_features import soft_pair_inputs
from zeroc.energy.scorers import HeadScorer, TaughtScorer
from zeroc.match.soft_measures import SoftGauge, SoftLine
from zeroc.match.soft_terms import NoSlopeError, SoftTerm, soft_term
from zeroc.match.stroke_terms import StrokeTerms, stroke_terms
from zeroc.propose.model import LearnedModel


def _operands(sets: Sets, groups: list[range], parts: int) -> tuple[Sets, np.ndarray, np.ndarray]:
    """Make, for each chain, the union of each group of parts; say which entry feeds which."""
    chain, part = np.divmod(sets.owner, parts)
    feeds = [np.flatnonzero((part >= group.start) & (part < group.stop)) for group in groups]
    source = np.concatenate(feeds)
    owner = chain[source] * len(groups) + np.repeat(np.arange(len(groups)), [len(feed) for feed in feeds])
    keys, target = np.unique((owner << 32) + sets.cell[source], return_inverse=True)
    return Sets(keys >> 32, keys & 0xFFFFFFFF, sets.count // parts * len(groups)), source, target


def _is_own(plan: Plan, term: Term) -> bool:
    """Tell whether a term is a primitive part's kind."""
    first, *others = term.operands
    _, kind = plan.leaves[first.start]
    return not others and len(first) == 1 and term.word.name == kind.name


def _options(plan: Plan, model: LearnedModel, terms: Iterable[Term]) -> list[StrokeTerms]:
    """Split terms of words that are joined by "or" into terms of one word, and those into terms on strokes."""
    return [stroke_terms(plan, model, term._replace(word=word)) for term in terms for word in term.word.options]


def _atoms(options: Iterable[StrokeTerms]) -> list[Term]:
    return [atom for option in options for atom in option.terms]


def _is_learned(model: LearnedModel, atom: Term) -> bool:
    word = model.predicates[key(atom.word.name)]
    return word.proposes or isinstance(word.scorer, HeadScorer | TaughtScorer)


def _computed(plan: Plan, model: LearnedModel, field: Field) -> tuple[dict[Term, SoftTerm], dict[str, str]]:
    """Of the atoms that no network scores: the energy of those with a slope, and why each other word has none."""
    energies, reasons = {}, {}
    for atom in _atoms(_options(plan, model, plan.terms)):
        if not _is_learned(model, atom) and atom.word.name not in reasons:
            try:
                energies[atom] = soft_term(plan, model, field, atom)
            except NoSlopeError as error:
                reasons[atom.word.name] = str(error)
    return energies, reasons


def without_slope(plan: Plan, model: LearnedModel, field: Field) -> dict[str, str]:
    """Map each word that scores only finished masks to the reason. A function is tried on soft masks in ``field``."""
    return _computed(plan, model, field)[1]


class GraphEnergy:
    """Binds a plan to an image. ``sets`` holds the cells that each part of each chain may turn on, chain by chain.

    A term on a composite part sees the maximum of its masks, unless it is of ``StrokeTerms``. A negated term costs
    softplus(b - E): it pushes a pair out of the relation, and no further. A part that is not marked in ``moving``
    steers the others through their relations, and its own energy, a constant, is left out. A term that no network
    scores is a ``soft_term``, if it has a slope. Each ``where`` line is a ``SoftLine``.
    """

    def __init__(
        self, plan: Plan, model: LearnedModel, field: Field, sets: Sets, moving: np.ndarray | None = None
    ) -> None:
        networks = model.networks
        computed, flat = _computed(plan, model, field)
        like, self.chains = networks.features(field), sets.count // plan.size
        self.terms = [term for term in plan.terms if not any(name in flat for name, _ in term.word.options)]
        # Each word of a term is scored, and the term takes the lowest.
        options = _options(plan, model, self.terms)
        atoms = _atoms(options)
        self._of_strokes = options if len(atoms) > len(options) else []
        learned = [atom for atom in atoms if atom not in computed]
        owners = [number for number, term in enumerate(self.terms) for _ in term.word.options]
        self._owner = tensor(np.array(owners), like) if len(options) > len(self.terms) else None
        scorers = (model.predicates[key(name)].scorer for name in dict.fromkeys(term.word.name for term in learned))
        self._taught = [scorer for scorer in scorers if isinstance(scorer, TaughtScorer)]
        moving = np.ones(sets.count, bool) if moving is None else moving
        singles = [range(part, part + 1) for part in range(plan.size)]
        self._groups = list(dict.fromkeys([*singles, *(each for term in learned for each in term.operands)]))
        operands, source, target = _operands(sets, self._groups, plan.size)
        self._feed = tensor(source, like)
        self._into = tensor(target, like)
        self._entries = len(operands.cell)
        own_nets = {word.name for word in model.manifest.taught_words}
        shared = ["" if word.name in own_nets else word.name for word in networks.primitives]
        kinds = np.array([word.name for _, word in plan.leaves])
        words = np.full((self.chains, len(self._groups)), -1)
        words[:, : plan.size] = np.where(
            moving.reshape(-1, plan.size), [shared.index(kind) if kind in shared else -1 for kind in kinds], -1
        )

        # The energies of a chain are laid out in one row, from which each term picks its column.
        pairs = list(dict.fromkeys(term.operands for term in learned if len(term.operands) == 2))
        ends = np.array([[self._groups.index(each) for each in pair] for pair in pairs], int).reshape(-1, 2)
        every_pair = (np.arange(self.chains)[:, None, None] * len(self._groups) + ends).reshape(-1, 2)
        attributes = any(len(term.operands) == 1 and not _is_own(plan, term) for term in learned)
        related = {term.word.name for term in learned} & {word.name for word in networks.relations}
        single = np.tile([len(group) == 1 and kinds[group.start] in shared for group in self._groups], self.chains)
        self._shared = networks.for_chains(
            field, operands, words.ravel(), single, every_pair if related else NO_PAIRS, attributes, related
        )
        self._widths = (len(networks.attributes) * attributes, len(networks.relations) * bool(related))
        columns: list[tuple[str, tuple[range, ...]]] = [("", (group,)) for group in self._groups]
        columns += [(word.name, (group,)) for group in self._groups for word in networks.attributes if attributes]
        columns += [(word.name, pair) for pair in pairs for word in networks.relations if related]

        self._taught_parts = []
        for kind in sorted(set(kinds) - set(shared)):
            own = np.flatnonzero(np.tile(kinds == kind, self.chains) & moving)
            if len(own):
                entries = np.flatnonzero(np.isin(sets.owner, own))
                place = own // plan.size * len(self._groups) + own % plan.size
                energy = model.part_energy(field, kind).bind(sets.take(own))
                self._taught_parts.append((energy, tensor(entries, like), tensor(place, like)))
        self._inputs = soft_pair_inputs(field.cells, operands, every_pair, like) if self._taught else None
        columns += [(scorer.name, pair) for scorer in self._taught for pair in pairs]

        # A taught word comes later, and so wins over a trained one of the same name. Computed atoms come last.
        place_of = {column: number for number, column in enumerate(columns)}
        self._soft: list[SoftTerm] = []
        picked = []
        for atom in atoms:
            if soft := computed.get(atom):
                picked.append(len(columns) + len(self._soft))
                self._soft.append(soft)
            else:
                picked.append(place_of["" if _is_own(plan, atom) else atom.word.name, atom.operands])
        self._shape = (self.chains, plan.size, len(field.cells))
        self._lines = []
        for line in plan.where_terms:
            gauge = field.once((SoftGauge, like.device), lambda: SoftGauge(field, like))
            self._lines.append(SoftLine(line, gauge, model.domain.precision))
        self._spot = tensor(sets.owner * len(field.cells) + sets.cell, like) if self._soft or self._lines else None
        fitted = (model.manifest.calibration.get(term.word.name) or Calibration() for term in atoms)
        self._picked = tensor(np.array(picked), like)
        self._bias = tensor(np.array([each.bias for each in fitted]), like)
        self._negated = tensor(np.array([atom.word.negated and atom not in computed for atom in atoms]), like) > 0
        self._composite = len(self._groups) > plan.size

    def itemised(self, masks: Tensor) -> Tensor:
        """Map one value in [0, 1] for each entry to (chains, terms) energies: ``terms``, then the ``where`` lines."""
        weight = masks
        if self._composite:
            weight = greatest(masks.index_select(0, self._feed)[:, None], self._into, self._entries)[:, 0]
        own, *tables = self._shared(weight)
        for energy, entries, place in self._taught_parts:
            own = own.index_add(0, place, energy(masks.index_select(0, entries)))
        row = [own, *(table for table, width in zip(tables, self._widths, strict=True) if width)]
        if self._inputs:
            inputs = self._inputs(weight)
            row += [scorer.network(inputs) for scorer in self._taught]
        if self._spot is not None:
            state = masks.new_zeros(self._shape).flatten().index_add(0, self._spot, masks).view(self._shape)
            row += [soft(state) for soft in self._soft]
        energies = torch.cat([each.reshape(self.chains, -1) for each in row], 1).index_select(1, self._picked)
        energies = F.softplus(self._bias - energies).where(self._negated, energies)
        if self._of_strokes:
            own_atoms = energies.split([len(option.terms) for option in self._of_strokes], 1)
            energies = torch.stack(list(map(StrokeTerms.combined, self._of_strokes, own_atoms)), 1)
        energies = energies if self._owner is None else -greatest(-energies.T, self._owner, len(self.terms)).T
        return torch.cat([energies, *(line(state)[:, None] for line in self._lines)], 1) if self._lines else energies

    def __call__(self, masks: Tensor) -> Tensor:
        """Return the (chains,) sums."""
        return self.itemised(masks).sum(1)
