import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from drawings import BOXED_F, LETTERS
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools import mask as masks

import zeroc
from zeroc.io.coco import run_lengths

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@given(st.integers(1, 60), st.integers(1, 60), st.sampled_from([0, 0.002, 0.5, 0.99, 1]), st.integers(0, 99))
def test_runs_decode_to_their_mask(height, width, share, seed):
    mask = np.random.default_rng(seed).random((height, width)) < share
    assert np.array_equal(masks.decode({"size": [height, width], "counts": run_lengths(mask)}), mask)


def test_pycocotools_scores_exported_detections(cli):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    Path("set").mkdir()
    images, truths = [], []
    for number, name in ((41, "Fshape"), (17, "Eshape"), (5, "Fshape")):
        grid = np.pad(LETTERS[name], ((1, 2), (number % 7, 4)))
        Path(f"set/{number}.json").write_text(json.dumps(grid.tolist()))
        images.append({"id": number, "file_name": f"{number}.json", "height": len(grid), "width": grid.shape[1]})
        encoded = masks.encode(np.asfortranarray(grid > 0, np.uint8))
        truth = {"id": number, "image_id": number, "category_id": 3, "iscrowd": 0, "area": int((grid > 0).sum())}
        truth |= {
            "bbox": masks.toBbox(encoded).tolist(),
            "segmentation": encoded | {"counts": encoded["counts"].decode()},
        }
        truths += [truth] * (name == "Fshape")
    Path("truth.json").write_text(
        json.dumps({"images": images, "annotations": truths, "categories": [{"id": 3, "name": "fshape"}]})
    )
    assert cli("detect", "Fshape", "set", "--coco", "found.json", "--annotations", "truth.json").code == 0
    truth = COCO("truth.json")
    for kind in ("segm", "bbox"):
        scoring = COCOeval(truth, truth.loadRes("found.json"), kind)
        scoring.evaluate(), scoring.accumulate(), scoring.summarize()
        assert scoring.stats[0] == pytest.approx(1)
    cli("detect", "Fshape", "set", "--coco", "plain.json")
    assert [each["image_id"] for each in json.loads(Path("plain.json").read_text())] == [2, 3]
    assert (
        'no category "Eshape"' in cli("detect", "Eshape", "set", "--coco", "e.json", "--annotations", "truth.json").err
    )
    assert (
        not Path("e.json").exists() and "overwrite" in cli("detect", "Fshape", "set/5.json", "--coco", "set/5.json").err
    )


def test_concepts_and_results_draw_themselves_in_a_notebook():
    shown = [zeroc.load_concept("Fshape"), zeroc.detect(BOXED_F, "Fshape"), zeroc.classify(BOXED_F, "Rect,Lshape")]
    for each in (*shown, zeroc.acquire(LETTERS["Lshape"]), zeroc.ask(BOXED_F, "Is there a Rect?")):
        assert len(Image.open(io.BytesIO(each._repr_png_())).getcolors(2**24)) > 20


def test_the_shell_completes_commands_options_and_names():
    def completed(words):
        asked = {"_ZEROC_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return subprocess.run(
            [sys.executable, "-m", "zeroc"], env=os.environ | asked, capture_output=True, text=True
        ).stdout.split()

    assert completed("zeroc cl") == ["classify"] and completed("zeroc detect --mo") == ["--model"]
    assert completed("zeroc detect --model sk") == ["sketch"] and completed("zeroc detect Es") == ["Eshape"]


def test_no_color_leaves_a_terminal_plain():
    def on_a_terminal(**variables):
        screen, side = pty.openpty()
        environment = {name: value for name, value in os.environ.items() if "COLOR" not in name} | variables
        script = "from zeroc.cli.output import progress; list(progress(range(3), 'Working', 3))"
        subprocess.run(
            [sys.executable, "-c", script],
            env=environment | {"TERM": "xterm-256color"},
            stdout=side,
            stderr=side,
            check=True,
        )
        os.close(side)
        with open(screen, "rb", buffering=0) as file:
            return file.read(1 << 16)

    assert (
        b"\x1b[38;" in on_a_terminal()
        and b"\x1b[38;" not in (plain := on_a_terminal(NO_COLOR="1"))
        and b"Working" in plain
    )
