"""Record some hundreds of answers, with their scores, and compare two records. For changes that must keep them.

    python experiments/answers.py inputs DIR                 # generate the images, once
    python experiments/answers.py record DIR old.jsonl       # in the checkout that is to be matched
    python experiments/answers.py check DIR old.jsonl --only sketch/classify

Only the public API is used, so that ``PYTHONPATH`` may point at any release.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

import zeroc

ROOT = Path(__file__).resolve().parent.parent
FIXTURES, LIBRARY = ROOT / "tests/fixtures", ROOT / "experiments/concepts"
#: How many images each data recipe gives.
SIZES = {
    "letters": 8,
    "hard-letters": 8,
    "hard-concepts": 4,
    "busy": 6,
    "nested": 4,
    "diagonals": 4,
    "doodles": 30,
    "handwritten": 10,
    "constructions": 10,
    "staged": 8,
    "wires": 8,
    "letters3d": 4,
    "clevr": 6,
    "reascan": 6,
    "flat": 4,
    "pages": 3,
}
LETTERS = "Eshape,Fshape,Ashape,Hshape,Cshape,Rect"
FIGURES = "Triangle,Quadrilateral,House,Arrow,Envelope,Snowman,StickFigure"
NESTED = "RectE1a,RectE2a,RectE3a"
LINES = ("How many lines are there?", "Is there a vertical line?", "How many Eshapes are there?")
OBJECTS = ("How many red objects are there?", "What color is the largest object?", "Is a Rect inside a Rect?")
SHAPES = ("How many Triangles are there?", "Is there a House?", "How many lines meet a line?")
TABLE = ("How many shiny things are there?", "Is there a ball behind a cylinder?", "What color is the big block?")
BOARD = ("walk to the small circle", "How many red things are there?")
PAIR = {"parts": {"a": "object", "b": "object"}, "relations": [["a", "left", "b"]]}
#: A model; a data recipe; the concepts that it tells apart there; and questions.
SETTINGS = (
    ("exact", "letters", LETTERS, LINES),
    ("exact", "busy", "Lshape,Tshape,Plus,Ladder,Twins", OBJECTS),
    ("exact", "nested", "Gallery,Vault,Signpost", ()),
    ("grid", "hard-letters", LETTERS, LINES),
    ("grid", "busy", "Lshape,Tshape,Plus,Ladder,Twins", OBJECTS),
    ("grid", "hard-concepts", NESTED, ()),
    ("contrastive", "letters", LETTERS, ()),
    ("shapes", "hard-concepts", NESTED, ("How many Rects enclose an Eshape?",)),
    ("sketch", "doodles", FIGURES, SHAPES),
    ("sketch", "handwritten", LETTERS, ()),
    ("diagram", "constructions", "Triangle,Quadrilateral,Snowman", SHAPES[:1]),
    ("render3d", "staged", LETTERS, LINES[2:]),
    ("render3d", "wires", FIGURES, ()),
    ("clevr", "clevr", "", TABLE),
    ("reascan", "reascan", "", BOARD),
    ("format1/taught", "diagonals", "Diagonal,Lshape", ("How many diagonals are there?",)),
    ("format1/first_sketch", "handwritten", LETTERS, ()),
    ("format1/first_render3d", "letters3d", LETTERS, ()),
    ("format1/first_clevr", "clevr", "", TABLE[:2]),
    ("format1/first_reascan", "reascan", "", BOARD[:1]),
    ("format2/flat", "flat", "", ("How many objects are there?",)),
)
#: How far a score may move.
TOLERANCE = 1e-3

Job = Callable[[], Any]


def generate(folder: Path) -> None:
    """Write the images."""
    for recipe, count in SIZES.items():
        arguments = [recipe, "-n", str(count), "-o", str(folder / recipe), "--library", str(LIBRARY)]
        subprocess.run([sys.executable, "-m", "zeroc", "data", *arguments], check=True)


def examples(folder: Path) -> list[tuple[Any, str | None]]:
    """Return each image of a generated set, with the concept that it shows."""
    lines = map(json.loads, next(folder.glob("*.jsonl")).read_text().splitlines())
    return [(line["image"] if "image" in line else folder / line["file"], line.get("concept")) for line in lines]


def jobs_on_image(image: Any, shown: str | None, among: str, questions: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """Yield each job on one image, still to be given a model."""
    yield "acquire", partial(zeroc.acquire, image)
    for number, question in enumerate(questions):
        yield f"ask{number}", partial(zeroc.ask, image, question)
    if not among:
        yield "detect", partial(zeroc.detect, image, PAIR if questions[0] in TABLE else "object")
        return
    names = among.split(",")
    concept = shown if shown in names else names[0]
    rival = names[names.index(concept) - 1]
    yield "detect", partial(zeroc.detect, image, concept)
    yield "part", partial(zeroc.detect, image, "Lshape", match="part")
    yield "best", partial(zeroc.detect, image, rival, best=True)
    yield "classify", partial(zeroc.classify, image, among)


def jobs_on_set(shown: list[tuple[Any, str | None]], among: str) -> Iterator[tuple[str, Any]]:
    """Yield the jobs that take several images, and the slow ones."""
    first, concept = shown[0][0], shown[0][1] or among.split(",")[0]
    for name in sorted({each for _, each in shown if each}):
        alike = [image for image, each in shown if each == name]
        others = [image for image, each in shown if each != name]
        if len(alike) > 1:
            yield f"several/{name}", partial(zeroc.acquire, alike[:5])
            yield f"negatives/{name}", partial(zeroc.acquire, alike[:3], negatives=others[:2])
    yield "several/any", partial(zeroc.acquire, [image for image, _ in shown[:3]])
    yield "upright/0", partial(zeroc.acquire, first, upright=True)
    yield "reuse/0", partial(zeroc.acquire, first, reuse=True)
    for method in ("joint", "langevin") if concept in among.split(",") else ():
        yield f"{method}/0", partial(zeroc.detect, first, concept, method=method, best=True)


def cases(folder: Path) -> Iterator[tuple[str, Job]]:
    """Yield every case, named model/job/data/number."""
    for name, recipe, among, questions in SETTINGS:
        options = {"model": FIXTURES / name if "/" in name else name, "library": [LIBRARY]}
        shown, label = examples(folder / recipe), name.rpartition("/")[2]
        for number, (image, concept) in enumerate(shown[:4] if "/" in name else shown):
            for job, run in jobs_on_image(image, concept, among, questions):
                yield f"{label}/{job}/{recipe}/{number}", partial(run, **options)
        for job, run in jobs_on_set(shown, among):
            yield f"{label}/{job}/{recipe}", partial(run, **options)
    for number, (page, _) in enumerate(examples(folder / "pages")):
        for concept in ("Link", "Box", "Rect"):
            yield f"sketch/{concept}/pages/{number}", partial(zeroc.detect, page, concept, model="sketch")
    grids = [image for recipe in ("letters", "hard-letters", "busy") for image, _ in examples(folder / recipe)]
    yield "grid/mine", lambda: [(each.concept.to_dict(), each.count, each.saving) for each in zeroc.mine(grids)]


def _brief(record: dict[str, Any]) -> dict[str, Any]:
    """Keep of each list of pixels its length and a checksum."""
    for name in record.keys() & {"pixels", "unexplained"}:
        if isinstance(record[name], list):
            record[name] = f"{len(record[name])} pixels, {crc32(str(record[name]).encode()):08x}"
    record.pop("source", None)
    return record


def answer(job: Job) -> Any:
    """Run a case, and return its result or its error as plain data."""
    try:
        result = job()
    except zeroc.ZeroCError as error:
        return {"error": str(error)}
    plain = result.to_json() if hasattr(result, "to_json") else result
    return json.loads(json.dumps(plain, default=zeroc.Concept.to_dict), object_hook=_brief)


def differences(old: Any, new: Any, place: str = "") -> Iterator[tuple[bool, str]]:
    """Yield each difference, and whether it is only that of a score."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in dict.fromkeys([*old, *new]):
            yield from differences(old.get(name), new.get(name), f"{place}.{name}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}[{number}]")
    elif isinstance(old, float) or isinstance(new, float):
        if not isinstance(old, int | float) or not isinstance(new, int | float) or abs(old - new) > TOLERANCE:
            yield True, f"{place}: {old} -> {new}"
    elif old != new:
        yield False, f"{place}: {old!s:.100} -> {new!s:.100}"


def check(chosen: list[tuple[str, Job]], record: Path) -> bool:
    """Print what has changed, and tell whether nothing has."""
    recorded, tally = dict(map(json.loads, record.read_text().splitlines())), Counter[str]()
    for name, job in chosen:
        found = sorted(differences(recorded[name], answer(job)), key=lambda each: each[0])
        verdict = "same" if not found else "scores" if found[0][0] else "answer"
        tally[verdict] += 1
        if found:
            print(f"{verdict:7}{name}  {found[0][1]}" + f" (and {len(found) - 1} more)" * (len(found) > 1), flush=True)
    print(", ".join(f"{verdict}: {tally[verdict]}" for verdict in ("same", "scores", "answer")))
    return tally["same"] == len(chosen)


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=("inputs", "record", "check"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("record", type=Path, nargs="?", default=Path("answers.jsonl"))
    parser.add_argument("--only", default="", help="a regular expression for the names of the cases")
    given = parser.parse_args()
    if given.action == "inputs":
        return generate(given.folder)
    chosen = [(name, job) for name, job in cases(given.folder) if re.search(given.only, name)]
    if given.action == "check":
        sys.exit(not check(chosen, given.record))
    with given.record.open("w") as file:
        for name, job in chosen:
            print(json.dumps([name, answer(job)]), file=file, flush=True)


if __name__ == "__main__":
    main()
