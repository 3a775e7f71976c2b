"""The pieces into which junctions cut a line. On a page, each may be the side of a figure of its own."""

from collections.abc import Sequence

import numpy as np

from zeroc.core.field import Field
from zeroc.core.proposer import Candidate
from zeroc.domains.strokes.wholeness.adjacency import adjacency_of
from zeroc.match.total import JOINT

#: A line is cut into pieces with at most this many junctions within them.
_PASSED = 2


def pieces_of_lines(field: Field, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Cut each line at the junctions that it runs through, as a table's rule is the side of one cell after another."""
    found = []
    lines = (each for each in candidates if each.primitive == "Line" and each.variant_of is None and not each.doubtful)
    known = {each.cells.tobytes() for each in candidates if each.primitive == "Line" and each.variant_of is not None}
    for line in (each for each in lines if each.logit >= 0 or each.sole):
        ink = adjacency_of(field)
        if all(len(ink.drawn[cell]) <= 2 for cell in line.cells.tolist()):
            continue
        centred = ink.points[line.cells] - ink.points[line.cells].mean(0)
        ordered = line.cells[np.argsort(centred @ np.linalg.svd(centred, full_matrices=False)[2][0], kind="stable")]
        branches = {0: 0}  # At each junction, the strokes that leave the line.
        for place, cell in enumerate(ordered[JOINT + 1 : -JOINT - 1].tolist(), JOINT + 1):
            if (more := len(ink.drawn[cell]) - 2) > 0:
                junction = place if place > max(branches) + JOINT else max(branches)
                branches[junction] = branches.get(junction, 0) + more
        places = [*branches, len(ordered) - 1]
        for number, first in enumerate(places):
            for last in places[number + 1 : number + _PASSED + 2]:
                cells = np.sort(ordered[first : last + 1])
                if len(cells) < len(ordered) and cells.tobytes() not in known:
                    found.append(Candidate("Line", cells, line.logit, line.cells, parted=True, cut=True))
                if branches.get(last, 0) > 1:  # Ink on both sides would count against any figure that it bounded.
                    break
    return found
