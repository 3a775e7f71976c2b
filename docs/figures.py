"""Draw docs/figures.png: a nested concept's graph."""

from pathlib import Path

import zeroc

parts = {"frame": "Rect", "ladder": "Ladder", "marks": {"is": "Lshape", "count": "1-3"}}
relations = [["ladder", "inside", "frame"], ["marks", "not inside", "frame"], ["ladder", "left_of", "marks"]]
concept = zeroc.Concept.from_dict({"name": "Display", "parts": parts, "relations": relations})
zeroc.draw(concept).savefig(Path(__file__).with_suffix(".png"), dpi=80)
