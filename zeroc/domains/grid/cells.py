"""Reading a picture's cells on a lattice, and checking that they account for the picture."""

from typing import NamedTuple

import numpy as np

from zeroc.domains.grid.edges import Edges
from zeroc.domains.grid.lattice import Axis, Tiling
from zeroc.domains.grid.palette import colour_code, denoised, is_arc, numbered

#: A cell is sampled at this many places along each axis at least, and a picture at about this many.
_SAMPLES, _ALL_SAMPLES = 7, 160
#: The widest rule, in pixels with its blur, unless it is under a tenth of a cell.
_WIDEST = 10
#: The most that noise may move a cell's colour: under half the distance between the nearest two of ARC's.
_MOST_NOISE = 34.0
#: The least share of a cell that must show.
_LEAST_SHOWN = 0.35
#: How far rounding alone may move it.
_ROUNDING = 4.0


class Enlargement(NamedTuple):
    """A grid, and where its cells lie in a picture of it."""

    grid: np.ndarray
    #: The row of the grid under each row of the picture, or -1 on a margin or a rule; and the same for columns.
    rows: np.ndarray
    columns: np.ndarray
    #: The number of each colour, by its code.
    numbers: dict[int, int]
    pitch: float
    #: Whether lines are drawn between its cells.
    ruled: bool = False


class _Strips(NamedTuple):
    """The rows of cells, or the columns."""

    #: The lines before each, and after the last.
    bounds: np.ndarray
    #: (strips, samples) pixels that are clear of the lines.
    samples: np.ndarray
    #: How much of each shows, in pixels.
    shown: np.ndarray

    def only(self, kept: slice) -> "_Strips":
        """Keep a run of the strips."""
        return _Strips(self.bounds[kept.start : kept.stop + 1], self.samples[kept], self.shown[kept])

    def owners(self, length: int, rule: float) -> np.ndarray:
        """Return the strip under each pixel, or -1 on a border or a rule."""
        places = np.arange(length) + 0.5
        strip = np.searchsorted(self.bounds, places, "right") - 1
        clear = np.abs(places[:, None] - self.bounds).min(1) >= rule / 2
        return np.where(clear & (strip < len(self.samples)), strip, -1)


def _strips(axis: Axis, zone: float, rim: int) -> _Strips:
    """Lay out the strips that show beyond the ``zone`` in which a line blurs, and beyond the picture's ``rim``."""
    bounds = axis.bounds()
    low, high = np.maximum(bounds[:-1] + zone, rim), np.minimum(bounds[1:] - zone, axis.length - rim)
    first, last = np.flatnonzero(high - low >= min(1, (high - low).max()))[[0, -1]]
    count = max(_SAMPLES, int(min(axis.pitch, _ALL_SAMPLES / len(low))))
    samples = np.linspace(low + 0.5, high - 0.5, count, axis=1).astype(int).clip(0, axis.length - 1)
    return _Strips(bounds, samples, np.diff(bounds.clip(0, axis.length))).only(slice(first, last + 1))


def _middle(strips: _Strips, parts: int) -> slice:
    """Select the samples that are left without one of some equal ``parts`` at each end."""
    count = strips.samples.shape[1]
    return slice(count // parts, count - count // parts)


def _reach(edges: Edges, axis: Axis) -> np.ndarray:
    """Return how far each edge extends from its line."""
    return np.abs(edges.centres[:, None] - axis.bounds()).min(1) + edges.widths / 2


class _Sheet(NamedTuple):
    """The cells of a picture. What is written of its columns serves for its rows, once it is ``turned``."""

    picture: np.ndarray
    rows: _Strips
    columns: _Strips
    #: Each cell's colour as it was measured, and its code once the noise is gone.
    colours: np.ndarray
    codes: np.ndarray

    def turned(self) -> "_Sheet":
        """Exchange rows and columns."""
        return _Sheet(self.picture.swapaxes(0, 1), self.columns, self.rows, self.colours.swapaxes(0, 1), self.codes.T)

    def only(self, rows: slice) -> "_Sheet":
        """Keep a run of the rows."""
        return self._replace(rows=self.rows.only(rows), colours=self.colours[rows], codes=self.codes[rows])

    def seams(self, zone: float) -> np.ndarray:
        """Return (rows, lines): how far the line between two cells of one colour is from that colour, or else NaN."""
        beside = self.columns.bounds[1:-1, None].round() + np.arange(-np.ceil(zone), np.ceil(zone))
        beside = beside.astype(int).clip(0, self.picture.shape[1] - 1)
        seen = self.picture[self.rows.samples[:, _middle(self.rows, 3), None, None], beside].mean(1)
        strength = np.linalg.norm(seen - self.colours[:, 1:, None], axis=3).max(2)
        return np.where(self.codes[:, 1:] == self.codes[:, :-1], strength, np.nan)

    def border(self, zone: float, faint: float) -> slice:
        """Select the rows within a border of one colour: half a row or less, or rows that the rules do not cross."""
        plain = (self.codes == self.codes[:, :1]).all(1)
        slight = self.rows.shown <= (self.rows.bounds[1] - self.rows.bounds[0]) / 2 + 0.25
        seams = np.nan_to_num(self.seams(zone))
        strongest = np.array([seams[self.codes[:, 1:] == code].max(initial=0) for code in self.codes[:, 0]])
        unruled = (strongest > 1.5 * faint) & (seams.max(1, initial=0) < np.maximum(faint, strongest / 4))
        kept = np.flatnonzero(~(plain & (slight | unruled)))
        return slice(kept[0], kept[-1] + 1) if len(kept) else slice(0, len(plain))

    def ruled(self, zone: float, faint: float, broad: bool) -> np.ndarray | None:
        """Mark the lines that are drawn. Return None if one is a stroke: drawn in part, or ``broad`` and alone."""
        seams = self.seams(zone)
        for code in np.unique(self.codes):
            own = np.where(self.codes[:, 1:] == code, seams, np.nan)
            strongest = np.fmax.reduce(own, 0)
            if (own < 0.4 * strongest - faint).any() or (broad and (own > faint).any() and (own <= faint).any()):
                return None
        return np.asarray((seams > faint).any(0))

    def accounts_for(self, edges: Edges, ruled: np.ndarray) -> bool:
        """Tell whether each edge is a rule, a change of colour or the end of the cells."""
        real = np.concatenate([[True], ruled | (self.codes[:, 1:] != self.codes[:, :-1]).any(0), [True]])
        return bool(real[np.abs(edges.centres[:, None] - self.columns.bounds).argmin(1)].all())


def _colours(picture: np.ndarray, rows: _Strips, columns: _Strips, sharp: bool) -> tuple[np.ndarray, float] | None:
    """Return each cell's colour and the most that a pixel strays from it, unless some cell holds an edge."""
    seen = picture[rows.samples[:, None, :, None], columns.samples[None, :, None, :]].astype(np.float32)
    colours = seen[:, :, _middle(rows, 5), _middle(columns, 5)].mean((2, 3))
    errors = seen - colours[:, :, None, None]
    noise = float(np.linalg.norm(errors, axis=4).max())
    # Noise averages out along a row or a column of samples, and an edge does not.
    uneven = max(np.linalg.norm(errors.mean(axis), axis=3).max() for axis in (2, 3))
    if (sharp and noise > _ROUNDING) or uneven > _MOST_NOISE or noise > 2.5 * _MOST_NOISE:
        return None
    return colours, noise


def cells_on(picture: np.ndarray, lattice: Tiling, edges: tuple[Edges, Edges], sharp: bool) -> Enlargement | None:
    """Read the cells. Return None unless each is of one colour, and what lies between them is a rule or nothing."""
    widths, pitch = np.concatenate([each.widths for each in edges]), min(lattice.rows.pitch, lattice.columns.pitch)
    reach = np.concatenate([_reach(edges[0], lattice.rows), _reach(edges[1], lattice.columns)])
    if reach.max() > (0.25 if sharp else 0.45) * pitch or widths.max() > max(_WIDEST, pitch / 10):
        return None
    zone = min(reach.max() + 0.5 if sharp else np.median(reach) + max(2, pitch / 12), 0.36 * pitch)
    rows, columns = _strips(lattice.rows, zone, edges[0].rim), _strips(lattice.columns, zone, edges[1].rim)
    if (read := _colours(picture, rows, columns, sharp)) is None:
        return None
    colours, noise = read
    cells = denoised(colours, noise if sharp else min(_MOST_NOISE, _ROUNDING + 1.5 * noise))
    if cells is None:
        return None

    faint = _ROUNDING if sharp else max(12, 0.6 * noise)
    sheet = _Sheet(picture, rows, columns, colours, colour_code(cells))
    # JPEG's ringing looks like a faint rule, so it takes a plain one to make a border of whole cells.
    unclear = 2 * faint if lattice.flush and not sharp else faint
    down, across = sheet.border(zone, unclear), sheet.turned().border(zone, unclear)
    sheet = sheet.only(down).turned().only(across).turned()
    if min(sheet.rows.shown.min(), sheet.columns.shown.min()) < _LEAST_SHOWN * pitch:
        return None
    drawn = []
    for view, own in ((sheet, edges[1]), (sheet.turned(), edges[0])):
        ruled = view.ruled(zone, faint, broad=sharp and widths.max() > 2)
        if ruled is None or not view.accounts_for(own, ruled):
            return None
        drawn += ruled.tolist()
    has_rules = 3 * sum(drawn) > len(drawn)
    # Edges on a ground of one colour are a drawing, unless they rule it all, and the colour is one of ARC's.
    ruled_all = has_rules and min(sheet.codes.shape) > 2 and is_arc(sheet.colours[0, 0])
    if np.ptp(sheet.codes) == 0 and not ruled_all:
        return None
    rule = float(np.median(widths)) if has_rules else 0
    grid, numbers = numbered(sheet.codes)
    owners = sheet.rows.owners(edges[0].length, rule), sheet.columns.owners(edges[1].length, rule)
    return Enlargement(grid, *owners, numbers, pitch, has_rules)
