"""The ``demo`` command."""

import json
from pathlib import Path

from zeroc.cli.detection import DETECTION_COLUMNS, detection_row
from zeroc.cli.options import Device, Folder, Force
from zeroc.cli.output import table
from zeroc.core.files import LIBRARY, whole_file, write_text
from zeroc.io.outputs import claim_folder

#: Two generated pictures, which are shipped so that the demo needs no renderer. docs/demo.py makes them.
SAMPLES = Path(__file__).parent.parent / "samples"
#: Each image of a ladder, the model that reads it, and what it is.
_LADDERS = (
    ("grid.json", "grid", "a grid"),
    ("drawing.png", "sketch", "a drawing"),
    ("scene.png", "render3d", "a 3D scene"),
)
#: What each further grid shows, and what is sought in it.
_GRIDS = (("Eshape", "Eshape"), ("RectE2a", "RectE2a"), ("Tshape", "Hshape"))


def _write_inputs(folder: Path) -> None:
    from zeroc.data.grids.figures import Figures

    for source in (LIBRARY / "Ladder.yaml", SAMPLES / "drawing.png", SAMPLES / "scene.png"):
        with whole_file(folder / source.name) as scratch:
            scratch.write_bytes(source.read_bytes())
    among = ("Fshape", "Cshape", "Pishape", "Zshape", "block")
    for number, (shown, _) in enumerate((("Ladder", ""), *_GRIDS)):
        grids = Figures(side=(22, 22), size=(6, 11), colours=8, distractors=(4, 4), among=among, concepts=(shown,))
        write_text(folder / f"grid{number or ''}.json", json.dumps(grids.example(3, number).image.tolist()) + "\n")


def demo(output: Folder = Path("zeroc-demo"), device: Device = "auto", force: Force = False) -> None:
    """Find one concept file in a grid, a drawing and a 3D scene, and draw it. No model was trained on it."""
    from zeroc import detect, draw
    from zeroc.figures.across import across
    from zeroc.figures.panels import save

    # The default folder is the demo's own, so the demo can be run again.
    claim_folder(output, "", force or output == Path("zeroc-demo"))
    _write_inputs(output)
    concept = output / "Ladder.yaml"
    ladders = {kind: detect(output / name, concept, model=model, device=device) for name, model, kind in _LADDERS}
    others = [detect(output / f"grid{n}.json", sought, device=device) for n, (_, sought) in enumerate(_GRIDS, 1)]
    print(f"The models learned strokes and their relations. They know a ladder only from {concept}:\n")
    print(concept.read_text(encoding="utf-8"))
    table(DETECTION_COLUMNS, map(detection_row, [*ladders.values(), *others]))
    save(across(ladders), output / "demo.png")
    draw(others, output / "grids.png")
    print(f"\nThe figures are {output / 'demo.png'} and {output / 'grids.png'}.")
    print(f"Next, try: zeroc detect Hshape {output / 'scene.png'} --model render3d --match part")
