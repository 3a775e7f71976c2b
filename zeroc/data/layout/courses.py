"""How far the strokes of a chain or a ring are from following on, and from turning as their concept says."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from zeroc.data.layout.choices import Course
from zeroc.data.layout.misses import Placed, over

#: A stroke is left at least this share of its span from where it is entered.
_ONWARD = 0.4
#: The least product of the sines of two corners that plainly turn the same way.
_PLAIN = 0.12


def _joint(a: Placed, b: Placed) -> np.ndarray:
    """Return where two lines cross, or else the end of either stroke that is nearest to the other."""
    ends = np.concatenate([a.ends, b.ends], 1)
    gaps = np.concatenate([b.gap(a.ends), a.gap(b.ends)], 1)
    nearest = np.take_along_axis(ends, gaps.argmin(1)[:, None], 1)[:, 0]
    if not a.kind == b.kind == "Line":
        return nearest
    one, other = ((a.ends - b.starts) / b.steps).T
    share = one.imag / (one.imag - other.imag + 1e-12)
    at = (one + share * (other - one)).real
    return np.where((share > 0) & (share < 1) & (at > 0) & (at < 1), b.starts[:, 0] + at * b.steps[:, 0], nearest)


def course_misses(courses: Iterable[Course], parts: Mapping[int, Placed]) -> Iterator[np.ndarray]:
    """Yield the misses of each three members in a row that are among the ``parts``."""
    for members, series in courses:
        steps = [(members[one], members[other]) for one, other in series.pairs(len(members))]
        joints = {(a, b): _joint(parts[a], parts[b]) for a, b in steps if a in parts and b in parts}
        sines = {}
        for (a, b), joint in joints.items():
            sines[a, b] = np.sin(np.angle((parts[b].centre - joint) * np.conj(joint - parts[a].centre)))
        for entry, onward in pairwise(steps + steps[:1] * series.closed):
            if entry not in joints or onward not in joints:
                continue
            ends = parts[entry[1]].ends
            yield over(_ONWARD * np.abs(ends[:, 1] - ends[:, 0]) - np.abs(joints[entry] - joints[onward]))
            if series.turns:
                agreement = sines[entry] * sines[onward]
                yield over(_PLAIN - (agreement if series.turns == "same" else -agreement))
