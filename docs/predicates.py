"""Draw docs/predicates.png. Each panel is what the grid model finds for a concept of that one predicate."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import zeroc
from zeroc.figures.panels import draw_parts

#: The kinds of the parts, and a grid.
EXAMPLES = {
    "Line": ("Line", "..... 1111. ..... .11.. .11.."),
    "horizontal": ("Line", "..... 1111. ..... 1.... 1.... 1...."),
    "vertical": ("Line", "..... 1111. ..... 1.... 1.... 1...."),
    "parallel": ("Line Line", "111.... ....... ....111"),
    "faces": ("Line Line", "1111. ..... .1111"),
    "perp_edge": ("Line Line", "1111 1... 1... 1..."),
    "ends_on": ("Line Line", "11111 ..1.. ..1.. ..1.."),
    "perp_mid": ("Line Line", "1... 1... 1111 1... 1..."),
    "crosses": ("Line Line", "..1.. ..1.. 11111 ..1.. ..1.."),
    "perpendicular": ("Line Line", "111.. ..... ....1 ....1 ....1"),
    "same_length": ("Line Line", "1111. ..... ....1 ....1 ....1 ....1"),
    "inside": ("Line Rect", "1111111 1.....1 1.222.1 1.....1 1111111"),
    "encloses": ("Rect Line", "1111111 1.....1 1.222.1 1.....1 1111111"),
    "non_overlap": ("Lshape Lshape", "111.... 1...... 1.....1 ......1 ....111"),
    "left_of": ("Lshape Line", "111..1 1....1 1....1"),
    "above": ("Lshape Line", "111 1.. 1.. ... 111"),
    "same_color": ("Line Line", "1.2.1 1.2.1 1.2.1"),
    "longer": ("Line Line", "111111 ...... 111..."),
}

figure = Figure((12.4, 3.3), layout="constrained")
for axes, (word, (kinds, rows)) in zip(figure.subplots(2, 9).flat, EXAMPLES.items(), strict=True):
    grid = np.array([[int(cell) for cell in row] for row in rows.replace(".", "0").split()])
    grid = np.pad(grid, [((9 - side) // 2, (10 - side) // 2) for side in grid.shape])
    parts = dict(zip("ab", kinds.split(), strict=False))
    graph = {"parts": parts, "relations": [["a", word, "b"]]} if len(parts) == 2 else {"parts": {"a": ["Line", word]}}
    found = zeroc.detect(grid, zeroc.Concept.from_dict(graph), match="part").instances
    draw_parts(axes, grid, 0, [found[0]], f"{word}({', '.join(parts)})")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)
