"""What a question may ask of a grid beside its parts: its cells, its background, and which objects are rectangles."""

from collections.abc import Callable

import numpy as np

from zeroc.core import registry
from zeroc.core.errors import ProgramError
from zeroc.core.predicate import Vocabulary
from zeroc.questions.nodes import CELLS, Bound, Call, Logic, Node, Number, Quantifier, Variable, mapped, walk

#: The grammar's noun for a cell, which no program keeps; and the one word that cells have beside their colours.
CELL, BACKGROUND = "grid_cell", "background"
RECTANGLE, SQUARE = "rectangle_shape", "square_shape"
_BY_COLOUR = 'cells can be asked about only by colour; an object of one cell is a "single pixel"'


def has_cells(vocabulary: Vocabulary) -> bool:
    """Tell whether a model computes its objects from coloured cells."""
    objects = vocabulary.predicates.get("object")
    return bool(objects and objects.on_demand)


def _is_rectangle(mask: np.ndarray) -> bool:
    """It is two cells across or more, and fills its box but for at most one rectangular gap that its rim shuts in."""
    gap = ~mask
    rows, columns = np.flatnonzero(gap.any(1)), np.flatnonzero(gap.any(0))
    if not len(rows):
        return min(mask.shape) > 1
    one_box = gap[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].all()
    return bool(one_box and gap[1:-1, 1:-1].sum() == gap.sum())


#: The kinds of object that are told from a mask, cropped to its box.
FIGURES: dict[str, Callable[[np.ndarray], bool]] = {
    RECTANGLE: _is_rectangle,
    SQUARE: lambda mask: mask.shape[0] == mask.shape[1] and _is_rectangle(mask),
}


def check_cells(count: Quantifier, vocabulary: Vocabulary) -> None:
    """Refuse a count of cells that says more of them than their colour."""
    if not has_cells(vocabulary):
        raise ProgramError(f"the model {vocabulary.model} reads no grid, so it has no cells to count")
    colours = set(registry.words_of("color", vocabulary)) - vocabulary.added
    for node in walk(count.body):
        known = isinstance(node, Bound) or (isinstance(node, Call) and node.name in (*colours, BACKGROUND, "thing"))
        if not known and not isinstance(node, Logic) and node != Variable(count.variable):
            raise ProgramError(_BY_COLOUR)


def over_cells(program: Node) -> Node:
    """Turn each quantifier whose variable is a cell into a count of cells. An object that "is a pixel" has just one."""
    calls = [node for node in walk(program) if type(node) is Call]
    objects = {call.arguments[0] for call in calls if call.name == "object"}
    cells = {call.arguments[0] for call in calls if call.name == CELL} - objects

    def change(node: Node) -> Node:
        if type(node) is Call and node.name == CELL:
            (subject,) = node.arguments
            return Call("thing" if subject in cells and isinstance(subject, Variable) else "pixel", (subject,))
        if not isinstance(node, Quantifier) or Variable(node.variable) not in cells:
            return node
        if node.name == "forall":
            return Call("equal", (Quantifier(CELLS, node.variable, Logic("not", (node.body,))), Number(0)))
        if node.name not in ("count", "exists"):
            raise ProgramError(_BY_COLOUR)
        count = Quantifier(CELLS, node.variable, node.body)
        return count if node.name == "count" else Call("greater_than", (count, Number(0)))

    return mapped(program, change) if any(call.name == CELL for call in calls) else program
