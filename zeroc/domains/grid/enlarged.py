"""Recovering the cells of a grid from a picture of it."""

import numpy as np
import PIL.Image
from PIL import ImageColor

from zeroc.io.image import ARC_PALETTE, MAX_SIDE

_MOST_COLOURS = 32


def _cell_centres(
    changes: np.ndarray, length: int, count: int, rule: int, before: int, after: int
) -> np.ndarray | None:
    """Lay out ``count`` cells between rules; return their centres if colour changes only at their edges."""
    pitch = (length - before - after + rule) / count
    if pitch - rule < max(1, 2 * rule) or (pitch % 1 and pitch < 4):
        return None
    phase = (changes[:, None] - before + np.array([0, rule])) / pitch
    if (np.abs(phase - phase.round()).min(1) * pitch > 0.99).any():
        return None
    return (before + np.arange(count) * pitch + (pitch - rule) / 2).astype(int)


def recover_grid(picture: np.ndarray) -> np.ndarray | None:
    """Return the grid of which a picture is an enlargement, with or without rules, or else None.

    The cells are the largest squares that explain every change of colour. ARC's colours become
    their digits, and others are numbered from 10.
    """
    if PIL.Image.fromarray(picture).getcolors(_MOST_COLOURS) is None:
        return None
    code = (picture[..., 0].astype(np.int32) << 16) | (picture[..., 1].astype(np.int32) << 8) | picture[..., 2]
    (height, width), views = code.shape, (code, code.T)
    changes = [np.flatnonzero((view[1:] != view[:-1]).any(1)) + 1 for view in views]
    layouts = [(0, 0, 0)] + [
        (rule, *ends) for rule in range(1, 7) for ends in ((rule, rule), (0, 0), (rule, 0), (0, rule))
    ]
    for rows in range(1, MAX_SIDE + 1):
        for rule, before, after in layouts:
            pitch = (height - before - after + rule) / rows
            columns = round((width - before - after + rule) / pitch) if pitch >= 1 else 0
            if not 0 < columns <= MAX_SIDE or abs(columns * pitch - (width - before - after + rule)) > 1:
                continue
            down = _cell_centres(changes[0], height, rows, rule, before, after)
            across = None if down is None else _cell_centres(changes[1], width, columns, rule, before, after)
            if down is None or across is None:
                continue
            between = [
                view[(centres[:-1] + centres[1:]) // 2].ravel()
                for view, centres in zip(views, (down, across), strict=True)
            ]
            if rule and (min(rows, columns) < 2 or len(np.unique(np.concatenate(between))) > 1):
                continue
            colours, grid = np.unique(code[np.ix_(down, across)], return_inverse=True)
            digits = {
                int.from_bytes(bytes(ImageColor.getrgb(colour)), "big"): n for n, colour in enumerate(ARC_PALETTE)
            }
            return np.array([digits.get(colour, 10 + n) for n, colour in enumerate(colours)])[grid].reshape(
                rows, columns
            )
    return None
