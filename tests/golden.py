"""The released answers of each model, through the public API and the command line alone.

``python tests/golden.py MODEL...`` records those models' answers again. Do that only for a model that was improved.
"""

import contextlib
import io
import json
import sys
from pathlib import Path

import numpy as np

import zeroc
from zeroc.cli.main import main

FOLDER = Path(__file__).parent / "fixtures" / "golden"
TAUGHT = "../format1/taught"


def call(function, *arguments, **options):
    def run(model):
        try:
            return getattr(zeroc, function)(*arguments, model=model, **options).to_json()
        except zeroc.ZeroCError as error:
            return {"error": type(error).__name__, "message": str(error)}

    return run


def command(*arguments, takes_model=True):
    def run(model):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                main([*arguments, *(("--model", model) if takes_model else ())])
            except SystemExit as exit_:
                code = exit_.code
        lines = out.getvalue().splitlines()
        return {
            "code": code,
            "out": list(map(json.loads, lines)) if "--json" in arguments else lines,
            "err": err.getvalue(),
        }

    return run


def concept(parts, *relations):
    return zeroc.Concept.from_dict({"parts": parts, "relations": [each.split() for each in relations]})


ON_GRIDS = {
    "present": call("detect", "letters.json", "Eshape"),
    "absent": call("detect", "letters.json", "Hshape"),
    "in part": call("detect", "letters.json", "Lshape", match="part"),
    "nested": call("detect", "nested.json", "RectE2a"),
    "classify": call("classify", "letters.json", "Eshape,Fshape,Ashape"),
    "acquire": call("acquire", "letters.json"),
    "reuse": call("acquire", "nested.json", reuse=True),
    "relations": call("acquire", "letters.json", relations="parallel,perp_mid,perp_edge"),
    "ask": call("ask", "nested.json", "How many Eshapes are inside a rectangle?"),
    "program": call("ask", "letters.json", program="count(Object, lambda x: vertical(x))", operators="left"),
    "unknown word": call("ask", "letters.json", "Is there a cylinder?"),
    "picture": call("detect", "table.png", "Eshape"),
    "detect table": command("detect", "Eshape", "letters.json", "nested.json", "missing.json"),
    "classify table": command("classify", "letters.json", "--among", "Eshape,Fshape"),
    "acquire file": command("acquire", "letters.json", "--name", "Mine"),
    "ask working": command("ask", "Is there a vertical line left of an Eshape?", "letters.json"),
}
CASES = {
    "exact": ON_GRIDS
    | {
        "joint": call("detect", "letters.json", "Eshape", method="joint"),
        "check": command("check", "Eshape", "RectE2a", "Graph1", "../format1/MarkedBox.yaml", takes_model=False),
        "show": command("show", "RectE2a", takes_model=False),
        "diff": command("diff", "Cshape", "Zshape", "--json", takes_model=False),
        "list": command("list", "models", takes_model=False),
    },
    "grid": ON_GRIDS | {"joint": call("detect", "letters.json", "Eshape", method="joint")},
    "shapes": {
        "nested": call("detect", "nested.json", "RectE2a"),
        "classify": call("classify", "nested.json", "RectE1a,RectE2a,RectE3a"),
        "acquire": call("acquire", "nested.json"),
        "ask": command("ask", "How many Rects enclose an Eshape?", "nested.json", "--json"),
        "never learned": call("detect", "nested.json", concept({"a": "Line"})),
    },
    "sketch": {
        "present": call("detect", "drawing.png", "Fshape"),
        "classify": call("classify", "drawing.png", "Eshape,Fshape,Ashape"),
        "acquire": call("acquire", "drawing.png"),
        "ask": command("ask", "How many lines are there?", "drawing.png", "--json"),
    },
    "diagram": {
        "present": call("detect", "construction.png", concept({"a": "Line", "b": "Circle"}, "a spans b")),
        "acquire": call("acquire", "construction.png"),
    },
    "render3d": {
        "present": call("detect", "solid.png", "Eshape"),
        "acquire": call("acquire", "solid.png"),
        "classify": command("classify", "solid.png", "--among", "Eshape,Fshape,Ashape", "--json"),
    },
    "clevr": {
        "detect": call("detect", "table.png", concept({"a": ["object", "metal"], "b": "object"}, "a left b")),
        "count": call("ask", "table.png", "How many shiny things are there?"),
        "describe": call("ask", "table.png", "What color is the big block?"),
        "acquire": call("acquire", "table.png"),
        "ask": command("ask", "Is there a ball behind a cylinder?", "table.png", "--json"),
    },
    "reascan": {
        "point": call("ask", "world.png", "walk to the small circle"),
        "describe": call("ask", "world.png", "What shape is the red thing?"),
        "detect": command("detect", "object", "world.png", "--json"),
    },
    TAUGHT: {
        "primitive": call("detect", "arrows.txt", "Diagonal", match="part"),
        "relation": call("detect", "arrows.txt", concept({"a": "Line", "b": "Diagonal"}, "b touches a"), match="part"),
        "base": call("detect", "letters.json", "Eshape"),
        "acquire": call("acquire", "arrows.txt"),
        "ask": command("ask", "How many diagonals touch a line?", "arrows.txt", "--json"),
    },
}
#: The first release's sketch, of the domain ``drawing``, as users' taught copies of it still are.
CASES["../format1/first_sketch"] = CASES["sketch"]
#: And its render3d, of the domain ``render``.
CASES["../format1/first_render3d"] = CASES["render3d"]
#: And its clevr and reascan, whose chains grow masks of tiles.
CASES["../format1/first_clevr"], CASES["../format1/first_reascan"] = CASES["clevr"], CASES["reascan"]


def file_of(model):
    return FOLDER / f"{Path(model).name}.answers.jsonl"


def outlined(record):
    """Keep of each long list of pixels only its length and its centre. The file's name gives the model."""
    record.pop("model", None)
    if "size" in record:  # A part has had these since the answers were released.
        assert record.pop("size") == len(record["pixels"])
        del record["color"]
    for name in record.keys() & {"pixels", "unexplained"}:
        if len(record[name]) > 60:
            record[name] = {"count": len(record[name]), "centre": np.mean(record[name], 0).round(2).tolist()}
    return record


def answer(model, case):
    with contextlib.chdir(FOLDER):
        return json.loads(json.dumps(CASES[model][case](model)), object_hook=outlined)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        records = (json.dumps([case, answer(name, case)], separators=(",", ":")) for case in CASES[name])
        file_of(name).write_text("\n".join(records) + "\n")
