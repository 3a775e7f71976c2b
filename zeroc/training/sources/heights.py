"""How high above a true instance any soft mask, or any pair of masks, should lie."""

import numpy as np
from torch import Tensor

from zeroc.core.cells import Sets
from zeroc.energy.layers import total
from zeroc.training.objective import Objective

#: The height of a mask that shares nothing with an instance, and of such a pair.
_DEPTH, PAIR_DEPTH = 3.0, 6.0
#: What surplus cells and missing cells add to that, so that one wrong cell counts on an instance of any size.
_SURPLUS, _MISSING = 1.5, 1.0
#: A mask below this height is a true instance.
LEVEL = 0.01


class Heights:
    """Compares some masks with the true parts of their examples."""

    def __init__(self, objective: Objective, sets: Sets, masks: Tensor) -> None:
        self.objective = objective
        batch, tensor = objective.batch, objective.tensor
        truth, owner = tensor(batch.truth), tensor(sets.owner)
        self.example = batch.example[sets.cell[sets.starts]]
        #: All are (masks, slots).
        self.size = total(truth, tensor(batch.example), len(batch.lessons))[tensor(self.example)]
        self.shared = total(masks[:, None] * truth[tensor(sets.cell)], owner, sets.count)
        self.surplus = (total(masks, owner, sets.count)[:, None] - self.shared).relu()
        self.iou = self.shared / (self.size + self.surplus + 1e-6)

    def of_masks(self) -> Tensor:
        """Return (masks, words) heights, for the primitives and then the attributes."""
        batch, networks = self.objective.batch, self.objective.networks
        kinds = [batch.word == number for number in range(len(networks.primitives))]
        holds = np.stack([*kinds, *(batch.holds(word.name) for word in networks.attributes)], 1)
        too_much = _SURPLUS * ((1 + self.surplus).sqrt() - 1)
        too_little = _MISSING * (1 - (self.shared - self.size).exp())
        above_part = _DEPTH * (1 - self.iou) + too_much + too_little
        above_nothing = _DEPTH + _MISSING + _SURPLUS * ((1 + self.surplus[:, :1] + self.shared[:, :1]).sqrt() - 1)
        is_instance = self.objective.tensor(holds[self.example]) > 0
        return above_part[:, None].where(is_instance, above_nothing[:, None]).amin(2)

    def of_pairs(self, holds: np.ndarray) -> Tensor:
        """Take the masks two by two, and return (pairs, relations) heights. ``holds`` is from ``related``."""
        nearness = self.iou[::2, :, None].minimum(self.iou[1::2, None])
        to_true_pairs = nearness[:, None] * self.objective.tensor(holds[self.example[::2]])
        return PAIR_DEPTH * (1 - to_true_pairs.amax((2, 3)))


def related(objective: Objective) -> np.ndarray:
    """Return (examples, relations, slots, slots): which relations hold of which parts."""
    batch = objective.batch
    tables = np.array([batch.holds(word.name) for word in objective.networks.relations], bool)
    return tables.reshape(-1, len(batch.lessons), batch.slots, batch.slots).swapaxes(0, 1)


def word_weights(objective: Objective) -> Tensor:
    """Weigh the primitives, and then the attributes."""
    networks = objective.networks
    return objective.tensor(np.array([1.0] * len(networks.primitives) + [0.3] * len(networks.attributes)))
