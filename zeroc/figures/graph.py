"""Drawing a concept's graph."""

from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import FancyArrowPatch
from matplotlib.patheffects import Normal, SimplePatchShadow

from zeroc import registry
from zeroc.core.predicate import Predicate, Word, by_key
from zeroc.graphs.concept import Concept, Edge
from zeroc.graphs.plan import MEMBER, Plan
from zeroc.io.image import ARC_PALETTE
from zeroc.names import key

PART_COLOURS = tuple(ARC_PALETTE[n] for n in (1, 2, 3, 4, 6, 7, 8, 9))
_FAILED, _INK = "#D00000", "#333333"


def outline(plan: Plan) -> Concept:
    """Return the top level of a plan, spelled as its terms are."""
    parts = {name: (Word(kind.name), *attributes) for name, kind, attributes in plan.every_slot}
    edges = []
    for member, links in (("", plan.links), *((each.slot.name, each.links) for each in plan.counted)):
        names = dict(enumerate(slot.name for slot in plan.slots)) | {MEMBER: member}
        edges += [Edge(names[link.first], link.word, names[link.second]) for link in links]
    return Concept(plan.name, parts, tuple(edges), counts={each.slot.name: each.range for each in plan.counted})


def _scored(text: str, energy: float | None) -> tuple[str, bool]:
    return (text, False) if energy is None else (f"{text} {np.exp(-energy):.2f}", energy > np.log(2))


def _of_part(word: Word, part: str, terms: Mapping[str, float], nested: list[float]) -> float | None:
    """Find the energy of one of a part's words. A choice of kinds has that of the kind that was found."""
    labels = (f"{each}({part})" for each in (word, *word.options))
    return next((terms[label] for label in labels if label in terms), sum(nested) if nested else None)


def draw_graph(
    axes: Axes, concept: Concept, terms: Mapping[str, float] | None = None, words: Iterable[Predicate] = ()
) -> None:
    """Draw parts on a circle, in their colours, with each term's score. Terms that fail are red.

    ``words`` gives the signatures of relations that only some model knows.
    """
    count, known = len(concept.parts), registry.known_words() | by_key(words)
    angles = np.pi / 2 + 2 * np.pi * (np.arange(count) + 0.5 * (count % 2 == 0)) / count
    at = {
        part: (count > 1) * np.array([np.cos(angle), np.sin(angle)])
        for part, angle in zip(concept.parts, angles, strict=True)
    }
    size = 9 if count <= 4 else 7.5 if count <= 6 else 6
    boxes = {}
    for number, (part, own) in enumerate(concept.parts.items()):
        nested = [energy for label, energy in (terms or {}).items() if f"({part}." in label]
        lines = [_scored(str(word), _of_part(word, part, terms or {}, nested)) for word in own]
        if counted := concept.counts.get(part):
            lines.append(_scored(f"count {counted}", (terms or {}).get(f"count {counted}({part})")))
        colour = PART_COLOURS[number % len(PART_COLOURS)]
        boxes[part] = axes.text(
            at[part][0],
            at[part][1],
            "\n".join([part, *(text for text, _ in lines)]),
            ha="center",
            va="center",
            fontsize=size,
            zorder=4,
            parse_math=False,
            color="black" if np.dot(to_rgb(colour), (0.3, 0.6, 0.1)) > 0.5 else "white",
            bbox={
                "boxstyle": "square,pad=0.4" if counted else "round,pad=0.4",
                "fc": colour,
                "ec": _FAILED if any(bad for _, bad in lines) else "none",
                "lw": 2.5,
            },
        )
        if counted:  # A stack of cards.
            shadow = SimplePatchShadow((4, -4), shadow_rgbFace=colour, alpha=0.45)
            boxes[part].get_bbox_patch().set_path_effects([shadow, Normal()])  # type: ignore[union-attr]
    pairs: dict[frozenset[str], list[Edge]] = {}
    for edge in concept.relations:
        pairs.setdefault(frozenset((edge.first, edge.second)), []).append(edge)
    for edges in pairs.values():
        lines = [_scored(str(word), terms.get(f"{word}({a}, {b})") if terms else None) for a, word, b in edges]
        colour = _FAILED if any(bad for _, bad in lines) else _INK
        for first, word, second in edges:
            both_ways = all(key(name) in known and known[key(name)].symmetric for name, _ in word.options)
            arrow = FancyArrowPatch(
                at[first],
                at[second],
                arrowstyle="-" if both_ways else "-|>",
                mutation_scale=14,
                color=colour,
                lw=1,
                linestyle="--" if word.negated else "-",
                patchA=boxes[first].get_bbox_patch(),
                patchB=boxes[second].get_bbox_patch(),
                zorder=5,
            )
            axes.add_patch(arrow)
        # Chords cross near their middles, so their labels sit off centre.
        one, other = sorted(list(concept.parts).index(part) for part in (edges[0].first, edges[0].second))
        share = 0.5 if other - one in (1, count - 1) else 0.35
        start, end = (at[list(concept.parts)[n]] for n in (one, other))
        x, y = start + share * (end - start)
        axes.text(
            x,
            y,
            "\n".join(text.replace(" or ", "\nor ") for text, _ in lines),
            ha="center",
            va="center",
            fontsize=size - 1,
            color=colour,
            zorder=6,
            parse_math=False,
            bbox={"fc": "white", "ec": "none", "pad": 1},
        )
    axes.set(xlim=(-1.35, 1.35), ylim=(-1.25, 1.25), aspect="equal")
    axes.axis("off")
