"""Other names for CLEVR's words, from which a model learns which of its own an unseen word is like."""

import colorsys

from matplotlib.colors import XKCD_COLORS, to_rgb

from zeroc.data.clevr.extensions import SYNONYMS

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
    if unclear:
        return None
    return "brown" if word == "yellow" and value < 0.55 else word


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
