"""The composed energy: a concept graph's raw energy, as a function of one mask for each part."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.energy.layers import greatest, tensor, total
from zeroc.energy.model import LearnedModel
from zeroc.energy.primitives import Windows
from zeroc.energy.relations import Contacts, Operands, firm
from zeroc.graphs.plan import Plan
from zeroc.names import key


def leaf_words(plan: Plan, model: LearnedModel) -> np.ndarray:
    """Number the primitive of each primitive part."""
    names = [word.name for word in model.networks.primitives]
    return np.array([names.index(word.name) for _, word in plan.leaves])


def _unions(sets: Sets, groups: list[range], parts: int) -> tuple[Sets, np.ndarray, np.ndarray]:
    """Make, for each chain, the union of each group of parts; say which entry feeds which."""
    chain, part = np.divmod(sets.owner, parts)
    feeds = [np.flatnonzero((part >= group.start) & (part < group.stop)) for group in groups]
    source = np.concatenate(feeds)
    owner = chain[source] * len(groups) + np.repeat(np.arange(len(groups)), [len(feed) for feed in feeds])
    keys, target = np.unique((owner << 32) + sets.cell[source], return_inverse=True)
    return Sets(keys >> 32, keys & 0xFFFFFFFF, sets.count // parts * len(groups)), source, target


def compose(
    plan: Plan, model: LearnedModel, field: Field, sets: Sets, moving: np.ndarray | None = None
) -> Callable[[Tensor], Tensor]:
    """Return E(masks) = sum of E(part) over the graph's nodes + sum of E(part, part) over its edges.

    A negated term enters with a minus sign, and a term on a composite part sees the maximum of
    its masks. ``sets`` holds a window for each part of each chain, chain by chain. The function
    maps one value in [0, 1] for each of its entries to (chains,) energies.

    A part that is not marked in ``moving`` is held on its whole window. It still steers the others
    through their relations, and its own energy, a constant, is left out.
    """
    networks, cells, like = model.networks, field.cells, model.networks.features(field)
    chains = sets.count // plan.size
    moving = np.ones(sets.count, bool) if moving is None else moving
    number, held = np.flatnonzero(moving), tensor(1.0 - moving[sets.owner], like)
    windows = Windows.bind(cells, like, sets.take(number), np.tile(leaf_words(plan, model), chains)[number])
    entry, chain = tensor(np.flatnonzero(moving[sets.owner]), like), tensor(number // plan.size, like)

    def parts(masks: Tensor) -> Tensor:
        return total(networks.primitive(windows, masks.index_select(0, entry))[0], chain, chains)

    columns = {word.name: n for words in (networks.attributes, networks.relations) for n, word in enumerate(words)}
    terms = [term for term in plan.terms if term.word.name in columns and key(term.word.name) not in model.added]
    if not terms:
        return parts

    groups = list(dict.fromkeys(group for term in terms for group in term.operands))
    unions, source, target = _unions(sets, groups, plan.size)
    operands, feed, into = Operands.bind(cells, unions, like), tensor(source, like), tensor(target, like)
    # A term on one part is given that part twice, so that all terms share one table.
    ends = np.array([[groups.index(term.operands[0]), groups.index(term.operands[-1])] for term in terms])
    pairs = (np.arange(chains)[:, None, None] * len(groups) + ends).reshape(-1, 2)
    contacts, (first, second) = (
        Contacts.bind(cells, networks.contact_features(like), unions, pairs),
        tensor(pairs.T, like),
    )
    column = [columns[term.word.name] + (len(networks.relations) if len(term.operands) == 1 else 0) for term in terms]
    picked = tensor(np.tile(column, chains), like)[:, None]
    sign = tensor(np.array([-1.0 if term.word.negated else 1.0 for term in terms]), like)

    def energy(masks: Tensor) -> Tensor:
        weight = greatest(firm(masks + held)[feed, None], into, len(unions.cell))[:, 0]
        summary = operands.summarise(weight)
        table = networks.relation(summary[first], summary[second], contacts.pool(weight))
        if any(len(term.operands) == 1 for term in terms):
            table = torch.cat([table, networks.attribute(summary[first])], 1)
        return parts(masks) + table.gather(1, picked).view(chains, -1) @ sign

    return energy
