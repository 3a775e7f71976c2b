"""Draw docs/drawings.png: one generated drawing, its parts, its acquired graph, and that graph's matches on a page."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import zeroc
from zeroc.data.strokes.doodles import Doodles

rng = np.random.default_rng(1)
hand = Doodles(untidy=(0.4, 0.6), side=(105, 125), pen=(3, 3.5), turn=0)
shown = hand.show("House", rng)
found = zeroc.acquire(shown.image, name="House", model="sketch")

page = np.full((400, 600, 3), (250, 248, 240), np.uint8)
page[15::32], page[16::32] = (165, 195, 235), (165, 195, 235)
for number, name in enumerate(("House", "Envelope", "StickFigure", "Snowman", "Arrow", "House")):
    ink = hand.model_copy(update={"turn": 70}).show(name, rng).mask
    top, left = 100 + 200 * (number // 3) - len(ink) // 2, 100 + 200 * (number % 3) - ink.shape[1] // 2
    page[top : top + len(ink), left : left + ink.shape[1]][ink] = (30, 30, 70)
matches = zeroc.detect(page, found, model="sketch").instances

figure, (parts, graph, searched) = plt.subplots(1, 3, figsize=(12, 4), width_ratios=(2.6, 3, 5), layout="constrained")
colours = dict(zip(found.instance.parts, plt.get_cmap("tab10").colors, strict=False))
for axes, image, instances in ((parts, np.full_like(shown.image, 255), [found.instance]), (searched, page, matches)):
    for name, part in (each for instance in instances for each in instance.parts.items()):
        image[part.mask] = np.multiply(255, colours[name])
    axes.imshow(image)
for name, part in found.instance.parts.items():
    parts.text(*part.pixels.mean(0)[::-1], name, color=colours[name], ha="center", backgroundcolor="white")
lines = [f"{name}: {' '.join(map(str, words))}" for name, words in found.concept.parts.items()]
relations = [f"{first} {word} {second}" for first, word, second in found.concept.relations]
graph.text(0, 1, "\n".join(lines), va="top", family="monospace", size=9)
graph.text(0.38, 1, "\n".join(relations), va="top", family="monospace", size=9)
titles = ("One drawing, and its parts", "The graph that acquire writes", f"Its {len(matches)} matches on a ruled page")
for axes, title in zip((parts, graph, searched), titles, strict=True):
    axes.set_title(title, size=11)
    axes.set_axis_off()
figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)
