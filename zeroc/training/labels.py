"""The labels of one example: which words hold of its true parts, and how right each guess at them is."""

from collections.abc import Sequence

import numpy as np

from zeroc.core.cells import Cells, Sets
from zeroc.core.examples import Example, Generator
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate

#: The logit of what a definition decides.
_DEFINED = 7
#: What a cell of no part costs a mask, such as one of a tick; a cell of another part costs 1.
_STRAY = 0.8
#: The logits of a guess that is plainly wrong, and plainly right.
WRONG, _RIGHT = -12, 6


def covered_cells(field: Field, masks: Sequence[np.ndarray]) -> np.ndarray:
    """Return (masks, cells): the cells that lie on each mask's pixels, or that mostly own those."""
    rows, columns = field.cells.position.round().astype(int).clip(0, np.subtract(field.shape, 1)).T
    under = np.zeros((len(masks), len(rows)), bool)
    for own, mask in zip(under, masks, strict=True):
        own[:] = mask[rows, columns]
        own[field.cells_under(mask)] = True
    return under


def word_tables(
    data: Generator, words: Sequence[Predicate], example: Example, cells: Cells, truth: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the logits of some attributes and relations on an example's parts, which cover ``truth``.

    They are those that the generator gives, or else those of its definitions. These read a part's box as it was
    meant, if the word names its primitives, and otherwise as it is seen.
    """
    given = data.tables(example) if words else {}
    tables = {word.name: given[word.name] for word in words if word.name in given}
    if len(tables) == len(words):
        return tables
    count, visible = len(truth), truth.any(1)
    seen = np.zeros((count, 5), np.int64)
    seen[visible] = Sets.of([np.flatnonzero(own) for own in truth[visible]]).boxes(cells)
    meant = np.column_stack([np.array([part.box for part in example.parts], np.int64).reshape(-1, 4), seen[:, 4]])
    for word in words:
        if word.name in tables:
            continue
        shape = (count,) * word.arity
        operands = np.indices(shape).reshape(word.arity, -1)
        applies = visible & np.array([word.applies_to(part.primitive) for part in example.parts], bool)
        holds = data.definitions[word.name](*(meant if word.on else seen)[operands]) & applies[operands].all(0)
        if word.arity == 2:
            holds &= operands[0] != operands[1]
        tables[word.name] = np.where(holds, _DEFINED, -_DEFINED).astype(np.int8).reshape(shape)
    return tables


def grades(guesses: np.ndarray, under: np.ndarray, core: np.ndarray, right: float, wrong: float) -> np.ndarray:
    """Return the (guesses, parts) logits of each guess being each part, by the cells that it has wrong.

    A part may have the cells marked in ``under``, and must have those in ``core``. Cells that two parts share may go
    either way. The logit is 2.5 at about the IoU ``right``, and -2.5 at about ``wrong``.
    """
    owners = under.sum(0)
    needed = core * np.where(owners > 1, 0.3, 1)
    unwanted = ~under * np.where(owners > 0, 1, _STRAY)
    errors = (1 - guesses) @ needed.T + guesses @ unwanted.T
    size = core.sum(1)
    few, many = 0.9 + (1 - right) * size, 1.7 + (1 - wrong) * size
    return (5 * ((few + many) / 2 - errors) / (many - few)).clip(WRONG, _RIGHT)
