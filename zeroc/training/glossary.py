"""Teaching a model which of its own words an unseen word is like, from other names for those words."""

import colorsys
from collections import Counter

import torch
from matplotlib.colors import XKCD_COLORS, to_rgb
from torch.nn import functional as F

from zeroc.data.riddles import SYNONYMS
from zeroc.energy.lexicon import word_vectors
from zeroc.energy.manifest import Manifest
from zeroc.energy.reader import Reader

_OTHER_NAMES = {
    "cube": "block|brick|dice|cuboid|cubic|square|crate|cubical|rectangular|hexahedron",
    "sphere": "orb|globe|round|spherical|bead|bubble|marble|circle|globule|pellet",
    "cylinder": "tube|pipe|can|barrel|cylindrical|drum|rod|column|roller|canister",
    "large": "big|giant|enormous|massive|great|bulky|sizable|immense|vast|oversized",
    "small": "tiny|miniature|mini|petite|compact|slight|diminutive|wee|undersized|minuscule",
    "metal": "shiny|steel|chrome|iron|glossy|reflective|polished|aluminium|alloy|mirrored",
    "rubber": "matte|dull|rubbery|latex|plastic|soft|silicone|foam|bouncy|flexible",
    "left": "leftward|left side|on the left|leftwards|further left|west",
    "right": "rightward|right side|on the right|rightwards|further right|east",
    "front": "ahead|in front|nearer|closer|forward|foreground",
    "behind": "back|rear|farther|beyond|at the back|background",
}
_ALIKE = ("equal", "similar", "shared", "alike", "equivalent", "like", "same")
_CATEGORY_NAMES = {"color": "colour|hue", "shape": "shape|form", "material": "material|substance", "size": "size|scale"}
#: No entry contains a word that CLEVR-SYN brings in.
HELD_OUT = {part for old, new in SYNONYMS.items() for part in new.split("_") if part not in old.split("_")}
#: The hue, in degrees, at which each colour ends.
_HUES = ((16, "red"), (42, "brown"), (68, "yellow"), (160, "green"), (195, "cyan"), (255, "blue"), (325, "purple"))


def _colour_word(code: str) -> str | None:
    """Name a colour by its hue, or return None for pinks, oranges and pastels, which CLEVR has no word for."""
    hue, saturation, value = colorsys.rgb_to_hsv(*to_rgb(code))
    if saturation < 0.15:
        return "gray" if 0.2 < value < 0.9 else None
    word = next((word for end, word in _HUES if 360 * hue < end), "red")
    unclear = saturation < (0.65 if word == "red" else 0.35) or (word == "brown" and value > 0.8)
    return None if unclear else "brown" if word == "yellow" and value < 0.55 else word


def glossary() -> dict[str, str]:
    """Map other names to CLEVR's words. The colours are those of the xkcd survey, as matplotlib ships it."""
    entries = {name: word for word, names in _OTHER_NAMES.items() for name in names.split("|")}
    for category, names in _CATEGORY_NAMES.items():
        entries |= {f"{alike} {name}": f"same_{category}" for alike in _ALIKE for name in names.split("|")}
    for name, code in XKCD_COLORS.items():
        if word := _colour_word(str(code)):
            entries.setdefault(name.removeprefix("xkcd:").replace("/", " "), word)
    return {
        name.replace(" ", "_"): word
        for name, word in entries.items()
        if not any(part in name if len(part) > 2 else part in name.split() for part in HELD_OUT)
    }


def fit_glossary(reader: Reader, manifest: Manifest, entries: dict[str, str], decay: float = 1e-4) -> None:
    """Fit a softmax from word vectors to the model's words. Each word weighs the same, however many names it has."""
    assert manifest.lexicon is not None and reader.likeness is not None
    own = [word.name for word in manifest.read_words]
    names = [name for name, word in entries.items() if word in own]
    vectors = (
        word_vectors(manifest.lexicon.source, names, strict=False).to(reader.vectors) if names else reader.vectors[:0]
    )
    found = vectors.any(1).tolist()
    labels = [own.index(entries[name]) for name, known in zip(names, found, strict=True) if known]
    counts = Counter(labels)
    inputs = F.normalize(torch.cat([vectors[found], reader.vectors]))
    target = torch.tensor(labels + list(range(len(own))), device=inputs.device)
    share = inputs.new_tensor([1 / counts[label] for label in labels] + [0.25] * len(own)) / len(own)
    weight = torch.zeros_like(reader.likeness, requires_grad=True)
    optimizer = torch.optim.LBFGS([weight], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = share @ F.cross_entropy(inputs @ weight, target, reduction="none") + decay * weight.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    reader.likeness.copy_(weight.detach())
