"""The ``demo`` command."""

import json
from pathlib import Path

from zeroc.cli.detection import DETECTION_COLUMNS, detection_row
from zeroc.cli.options import Device, Folder, Force
from zeroc.cli.output import table
from zeroc.core.files import LIBRARY
from zeroc.io.outputs import claim_files, write_files

#: Generated pictures, which are shipped so that the demo needs no renderer. docs/demo.py makes them.
SAMPLES = Path(__file__).parent.parent / "samples"
#: The page, which has a ladder too, and what else is sought on it.
_PAGE, _ON_PAGE = "page.png", ("Link", "Box", "Diamond", "Oval")
#: Each other image of a ladder, the model that reads it, and what it is.
_LADDERS = (
    ("grid.json", "grid", "a grid"),
    ("scene.png", "render3d", "a 3D scene"),
    ("solid.obj", "space", "a mesh"),
)
#: What each further grid shows, and what is sought in it.
_GRIDS = (("Eshape", "Eshape"), ("RectE2a", "RectE2a"), ("Tshape", "Hshape"))
_KIND = "file of the demo"


def _inputs(folder: Path) -> dict[Path, str | bytes]:
    from zeroc.data.grids.figures import Figures
    from zeroc.data.space.meshes import Meshes
    from zeroc.io.meshes import mesh_file

    shipped = (LIBRARY / "Ladder.yaml", SAMPLES / _PAGE, SAMPLES / "drawing.png", SAMPLES / "scene.png")
    contents: dict[Path, str | bytes] = {folder / source.name: source.read_bytes() for source in shipped}
    among = ("Fshape", "Cshape", "Pishape", "Zshape", "block")
    for number, (shown, _) in enumerate((("Ladder", ""), *_GRIDS)):
        grids = Figures(side=(22, 22), size=(6, 11), colours=8, distractors=(4, 4), among=among, concepts=(shown,))
        contents[folder / f"grid{number or ''}.json"] = json.dumps(grids.example(3, number).image.tolist()) + "\n"
    solid = Meshes(concepts=("Ladder",), thickness=(0.03, 0.03)).example(0, 2)
    return contents | {folder / "solid.obj": mesh_file(".obj", solid.image, solid.faces)}


def demo(output: Folder = Path("zeroc-demo"), device: Device = "auto", force: Force = False) -> None:
    """Find one concept file on a page, in a grid, a 3D scene and a mesh, and draw it. No model was trained on it."""
    from zeroc import detect, draw, scene
    from zeroc.figures.columns import across
    from zeroc.figures.panels import rendered

    inputs = _inputs(output)
    ladders_figure, grids_figure = output / "demo.png", output / "grids.png"
    claim_files([(path, _KIND) for path in (*inputs, ladders_figure, grids_figure)], force)
    write_files(inputs, _KIND, force)
    concept = output / "Ladder.yaml"
    page = scene(output / _PAGE, device=device)
    on_page = detect(page, concept)
    beside = [detect(page, sought) for sought in _ON_PAGE]
    ladders = {kind: detect(output / name, concept, model=model, device=device) for name, model, kind in _LADDERS}
    others = [detect(output / f"grid{n}.json", sought, device=device) for n, (_, sought) in enumerate(_GRIDS, 1)]
    print(f"The models learned strokes and their relations. They know a ladder only from {concept}:\n")
    print(concept.read_text(encoding="utf-8"))
    table(DETECTION_COLUMNS, map(detection_row, [on_page, *beside, *ladders.values(), *others]))
    figures = {ladders_figure: across(on_page, beside, ladders), grids_figure: draw(others)}
    write_files({path: rendered(figure, path) for path, figure in figures.items()}, _KIND, force)
    print(f"\nThe figures are {ladders_figure} and {grids_figure}.")
    print(f"Next, try: zeroc detect Hshape {output / 'scene.png'} --model render3d --match part")
