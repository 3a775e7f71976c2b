"""Finding the text on a page: rows of small, stout marks of one height, and the lone letters that are like them."""

import numpy as np

from zeroc.core.cells import components, ranks
from zeroc.domains.strokes.pages.marks import WAYS, Marks, members_of

#: The most pens that a letter is high: in a row, and alone.
_STOUT, _STOUT_ALONE = 26.0, 19.0
#: The drawing is at least this many times as long as a letter is high: in a row, and alone.
_SMALL, _SMALL_ALONE = 3.0, 6.0
#: The least ``winding`` of a mark that is more than a bar or a bend.
_WINDING = 1.3
#: The widest gap between two letters, and between two words of a line, in heights.
_LETTERS, _WORDS = 0.55, 1.0
#: No letter can be read at fewer pixels.
_LEAST = 5.0
_QUARTER = len(WAYS) // 4


class _Lettering:
    """What each mark would be as a letter, or as a word that is written without lifting the pen."""

    def __init__(self, marks: Marks) -> None:
        self.marks = marks
        filled = (marks.area + marks.enclosed) / marks.hull
        #: Whether it is a convex outline, with anything in it: an O, but also a box, a wheel or a window.
        self.round = (filled > 0.87) & (marks.enclosed > 0.1 * marks.hull)
        self.ring = self.round & (marks.hull > 0.66 * marks.length * marks.breadth)
        #: Whether it is round, and has a mark or a second ring in it, as no letter has.
        self.sign = self.round & (marks.holds_another | (marks.winding > 2.7))
        self.bar = (marks.winding < 1.13) & (marks.length > 2.5 * marks.breadth)
        self.ornate = (marks.winding > _WINDING) & ~self.round
        joined = self.ornate & (marks.winding > 1.5) & (marks.length > 1.7 * marks.breadth)
        upright = marks.extents.mean(1) * 1.1
        self.height = np.where(joined, 1.15 * marks.breadth, np.where(marks.slender, marks.length, upright))
        self.height = np.minimum(self.height, marks.length)
        self.stout = self.height / marks.pen
        self.cursive = self.ornate & (marks.winding > 1.6) & (marks.length > 1.3 * marks.breadth) & (self.stout < 16)
        self.fit = (self.stout < _STOUT) & (marks.length < 12 * self.height) & ~self.sign

    def are_within(self, usual: float) -> np.ndarray:
        """Mark those that are not too large or too hollow for writing of some height, and have no shaft."""
        most = np.where(self.round, 1.45, 2.6) * usual
        hollow = (self.marks.enclosed > 1.3 * usual**2) & (self.marks.enclosed > 0.2 * self.marks.hull)
        within = (self.height <= most) & ~hollow & (self.marks.hull < 0.3 * usual * self.marks.perimeter)
        for mark in np.flatnonzero(within & self.fit & (self.marks.length > 1.7 * usual)).tolist():
            within[mark] = self.marks.bare_stretch(mark) < 0.75 * usual + 0.1 * self.marks.length[mark]
        return within

    def neighbours(self, among: np.ndarray, reach: np.ndarray, tight: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Return the pairs of marks that stand side by side within the ``reach`` of either, and their gaps."""
        marks = self.marks
        pairs = marks.near(among, 2.5 * reach)
        limit = reach[pairs].max(1)
        # A ring that overtops its neighbour is a capital only if it stands very close. Else it is what is labelled.
        overtops = (self.round[pairs] & (self.height[pairs] > 1.15 * self.height[pairs[:, ::-1]])).any(1)
        limit = np.where(overtops & tight, 0.5 * limit, limit)
        step = marks.centre[pairs[:, 1]] - marks.centre[pairs[:, 0]]
        # An l stands across its row. A stroke that points at a letter is the drawing's.
        along = np.abs((marks.axis[pairs] * step.conj()[:, None]).real) > 0.8 * np.abs(step)[:, None]
        long = marks.length[pairs] > 0.6 * self.height[pairs[:, ::-1]]
        pointing = (self.bar[pairs] & along & long).any(1)
        nested = np.abs(step) < 0.25 * self.height[pairs].max(1)
        keep = (marks.apart(pairs) < limit) & ~pointing & ~nested
        gaps = marks.gaps(pairs[keep], limit[keep] + 1)
        return pairs[keep][np.isfinite(gaps)], gaps[np.isfinite(gaps)]

    def are_copies(self, members: np.ndarray) -> bool:
        """Tell whether some marks are all one shape, as in a row of stars."""
        sizes = np.stack([self.marks.length[members], self.marks.breadth[members], self.marks.perimeter[members]])
        turned = np.ptp(self.marks.support[members], axis=0).max() > 0.12 * sizes[0].max() + 1
        return bool((sizes.min(1) > 0.88 * sizes.max(1)).all() and not turned)

    def are_beside(self, members: np.ndarray, others: np.ndarray) -> bool:
        """Tell whether most of some marks stand close by others, as a label does by what it names."""
        reach = np.full(self.marks.count, _LETTERS * np.median(self.height[members]))
        pairs = self.marks.near(np.union1d(members, others), reach)
        pairs = pairs[np.isin(pairs, members).sum(1) == 1]
        return bool(np.isin(members, pairs[np.isfinite(self.marks.gaps(pairs, reach[pairs[:, 0]]))]).mean() > 0.6)

    def way_of(self, pairs: np.ndarray) -> int:
        """Return the one of ``WAYS`` along which some neighbours most nearly share their tops or their feet."""
        marks = self.marks
        step = marks.centre[pairs[:, 1]] - marks.centre[pairs[:, 0]]
        offset = (step[:, None] * WAYS.conj()).real + marks.support[pairs[:, 1]] - marks.support[pairs[:, 0]]
        level = np.exp(-((offset / (0.2 * self.height[pairs].max(1))[:, None]) ** 2)).sum(0)
        return int((level[: 2 * _QUARTER] + level[2 * _QUARTER :]).argmax()) + _QUARTER

    def abreast(self, pairs: np.ndarray, ways: np.ndarray | int) -> np.ndarray:
        """Return the share of the lower mark of each pair that lies within the other's row."""
        marks, up = self.marks, (np.reshape(ways, (-1, 1)) + _QUARTER) % len(WAYS)
        tops = (marks.centre[pairs] * WAYS[up].conj()).real + marks.support[pairs, up]
        heights = marks.extents[pairs, up]
        return (tops.min(1) - (tops - heights).max(1)) / heights.min(1)


def _rows(glyphs: _Lettering, small: np.ndarray) -> list[np.ndarray]:
    """Return the groups of marks that can only be words."""
    marks, height = glyphs.marks, glyphs.height
    pairs, _ = glyphs.neighbours(np.flatnonzero(small), _LETTERS * height)
    pairs = pairs[(height[pairs].max(1) < 2.2 * height[pairs].min(1))]
    pairs = pairs[marks.pen[pairs].max(1) < 1.8 * marks.pen[pairs].min(1)]
    found = []
    for own in members_of(components(marks.count, pairs)[pairs[:, 0]]):
        members = np.unique(pairs[own])
        ornate = glyphs.ornate[members].sum()
        is_plain = len(members) <= 5 and glyphs.bar[members].any() and marks.winding[members].max() > 1.13
        if not is_plain and (not ornate or 4 * ornate < len(members) or glyphs.are_copies(members)):
            continue
        level = pairs[own][glyphs.abreast(pairs[own], glyphs.way_of(pairs[own])) > 0.6]
        if 3 * len(np.unique(level)) >= 2 * len(members):
            found.append(members)
    return found


def _like(sizes: np.ndarray, known: np.ndarray, low: float, high: float) -> np.ndarray:
    """Count, for each size, the known ones of which it is from ``low`` to ``high`` times."""
    known = np.sort(known)
    return np.searchsorted(known, sizes / low) - np.searchsorted(known, sizes / high)


def _letters(glyphs: _Lettering, drawing: float) -> np.ndarray:
    """Mark the letters: those of words, and lone ones. Little is taken for text unless the page has more like it."""
    marks, height = glyphs.marks, glyphs.height
    small = glyphs.fit & (height >= _LEAST) & (_SMALL * height < drawing)
    tiny = small & (glyphs.stout < _STOUT_ALONE) & (_SMALL_ALONE * height < drawing)
    sure, paired, worded = np.zeros((3, marks.count), bool)
    for row in _rows(glyphs, small):
        sure[row] = len(row) >= 3 and glyphs.ornate[row].sum() >= 2 and np.median(glyphs.stout[row]) < _STOUT_ALONE
        paired[row], worded[row] = tiny[row].all(), len(row) > 3
    likely = tiny & (glyphs.ornate | (paired & glyphs.round))
    if not sure.any():
        alike = likely & (_like(height, height[likely], 0.8, 1.25) >= 2)
        rings = tiny & glyphs.ring & (_like(height, height[likely], 0.78, 1.14) >= 1)
        is_page = drawing > 70 * np.median(marks.pen[likely]) if likely.any() else False
        if not is_page or not (alike | rings).any():
            return sure
        own = np.flatnonzero(likely | rings)
        if glyphs.are_copies(own) and not glyphs.are_beside(own, np.flatnonzero(~small)):
            return sure
        sure = alike | (likely & (_like(height, height[rings], 0.88, 1.28) >= 1))
    sure &= glyphs.are_within(float(np.quantile(height[sure], 0.7)))
    if not sure.any():
        return sure
    known = height[sure & ~glyphs.bar]
    enough = max(1, 0.05 * len(known))
    # A short arrow, or a head that stands apart, winds less than a letter.
    alone = glyphs.ornate & (marks.winding > np.where(marks.length > 1.6 * marks.breadth, 1.5, 1.42))
    written = small & (paired | alone) & (_like(height, known, 0.6, 1.35) >= enough)
    words = small & glyphs.cursive & (_like(height, known, 0.6, 2.4) >= enough)
    rings = tiny & glyphs.ring & (_like(height, known, 0.75, 1.15) >= max(1, 0.25 * len(known)))
    # Where labels are whole words, a lone ring is a shape.
    rings &= worded.sum() <= 4 * (written & ~worded).sum()
    usual, pen = float(np.quantile(height[sure], 0.7)), np.median(marks.pen[sure])
    return sure | ((written | words | rings) & glyphs.are_within(usual) & (marks.pen < 2 * pen))


def _with_small_marks(glyphs: _Lettering, letters: np.ndarray) -> np.ndarray:
    """Add what stands close by a letter and is no higher: dots, commas, indices, and letters that are plain bars."""
    height = glyphs.height
    usual = float(np.quantile(height[letters], 0.8))
    reach = np.where(letters, _LETTERS * np.maximum(height, usual), _LETTERS * usual)
    lesser = glyphs.fit & (np.where(glyphs.cursive, height, glyphs.marks.length) < 1.5 * usual)
    pairs, _ = glyphs.neighbours(np.flatnonzero(letters | (lesser & glyphs.are_within(usual))), reach)
    found = letters.copy()
    for _ in range(3):
        found[pairs[found[pairs].any(1)]] = True
    return found


def _lines(glyphs: _Lettering, text: np.ndarray) -> np.ndarray:
    """Number the lines of some marks, from 1. A dot or an index belongs to the nearest letter's line."""
    marks, height = glyphs.marks, glyphs.height
    usual = float(np.median(height[text]))
    pairs, gaps = glyphs.neighbours(np.flatnonzero(text), _WORDS * np.maximum(height, usual), tight=False)
    minor = height[pairs].min(1) < 0.45 * np.maximum(height[pairs].max(1), usual)
    joined = np.zeros(len(pairs), bool)
    major = np.flatnonzero(~minor)
    for own in members_of(components(marks.count, pairs[major])[pairs[major, 0]]):
        block = major[own]
        close = block[gaps[block] <= np.median(gaps[block])]
        joined[block] = glyphs.abreast(pairs[block], glyphs.way_of(pairs[close])) > 0.35
    lesser = np.where(height[pairs[:, 0]] < height[pairs[:, 1]], pairs[:, 0], pairs[:, 1])
    order = np.flatnonzero(minor & ~np.isin(lesser, pairs[joined]))
    order = order[np.argsort(gaps[order], kind="stable")]
    joined[order[np.unique(lesser[order], return_index=True)[1]]] = True
    line = np.zeros(marks.count, np.int32)
    line[text] = 1 + ranks(components(marks.count, pairs[joined])[text])
    return line


def text_of(marks: Marks) -> tuple[np.ndarray, float]:
    """Return each mark's line of text, or 0; and the usual height of a letter.

    Text is small beside a drawing. So a picture of letters alone has none, and its letters are figures.
    """
    nothing = np.zeros(marks.count, np.int32), 0.0
    if marks.count < 3:
        return nothing
    glyphs = _Lettering(marks)
    letters = _letters(glyphs, float(np.where(glyphs.fit, glyphs.height, marks.length).max()))
    if not letters.any():
        return nothing
    text = _with_small_marks(glyphs, letters)
    # Letters that are joined take in tops and tails, so they count only where there are no others.
    apart = letters & ~glyphs.cursive
    usual = float(np.quantile(glyphs.height[apart if apart.sum() >= 3 else letters], 0.7))
    if marks.length[~text].max(initial=0) < _SMALL * usual:
        return nothing
    return _lines(glyphs, text), usual
