"""Drawing a run of Langevin chains: one chain's masks at some steps, and every chain's energy."""

from collections.abc import Callable

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, SubFigure
from scipy.spatial import KDTree

from zeroc.energy.trace import ChainTrace
from zeroc.figures.diagram import part_colour
from zeroc.figures.solids import portrait


def _painter(trace: ChainTrace) -> Callable[[np.ndarray], np.ndarray]:
    """Return what makes a picture of a colour for each cell."""
    if trace.solid is None:
        return lambda colours: colours[trace.owner]
    view = portrait(trace.solid)
    owners = trace.owner[trace.solid.array] if trace.solid.has_voxels else trace.owner
    seen = owners[KDTree(trace.solid.points).query(view.points)[1]]
    return lambda colours: view.tinted(colours[seen])


def draw_trace(row: Figure | SubFigure, trace: ChainTrace) -> None:
    """Fill a row. Each part has its node's colour, as strong as its mask is; foreground that is off is grey."""
    *panels, plot = row.subplots(1, len(trace.steps) + 1, width_ratios=[1] * len(trace.steps) + [2])
    colours = np.array([to_rgb(part_colour(number)) for number in trace.colours])
    show = _painter(trace)
    for panel, step, masks in zip(panels, trace.steps, trace.states, strict=True):
        cover = masks.sum(0)[:, None]
        paint = masks.T @ colours / cover.clip(1) + 0.2 * (1 - cover).clip(0)
        panel.imshow(show(np.vstack([paint.clip(0, 1), np.zeros(3)])), interpolation="nearest")
        panel.set_title(f"step {step}: {trace.energies[step, trace.chain]:.1f}", fontsize=9)
        panel.axis("off")
    plot.plot(trace.energies, color="#BBBBBB", linewidth=0.5)
    plot.plot(trace.energies[:, trace.chain], color="black", marker="o", markevery=trace.steps, markersize=4)
    plot.set_title(f"the energy of {trace.energies.shape[1]} chain(s)", fontsize=9)
    plot.set_xlabel("step", fontsize=8)
    plot.tick_params(labelsize=8)
