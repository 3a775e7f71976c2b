import io
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from drawings import BOXED_F, LETTERS, beside
from PIL import Image

import zeroc


def write(name, image):
    Path(name).write_text(json.dumps(image.tolist()))
    return name


def test_the_demo_prints_detections_and_saves_a_figure(cli):
    for _ in range(2):
        run = cli("demo")
        assert run.code == 0 and run.out.count("score 1.00") >= 2 and "not present" in run.out
    assert all(Image.open(f"zeroc-demo/{name}.png").width > 1000 for name in ("demo", "grids"))
    ladders = [line for line in run.out.splitlines() if " Ladder " in line and "(score" in line]
    assert [Path(line.split()[0]).name for line in ladders] == ["page.png", "grid.json", "scene.png", "solid.obj"]
    on_page = dict(re.findall(r"page\.png +(\w+) .*?\) +(\d+) ", run.out))
    assert on_page == {"Ladder": "1", "Link": "4", "Box": "2", "Diamond": "1", "Oval": "1"}
    assert not cli("detect", "zeroc-demo/Ladder.yaml", "zeroc-demo/scene.png", "--model", "render3d").err
    assert "not present" not in cli(*run.out.split("try: zeroc ")[1].split()).out


def test_detect_prints_a_line_for_each_input_in_order_and_survives_a_bad_one(cli):
    Path("bad.json").write_text("[[1, 2], [3]]")
    run = cli(
        "detect",
        "Eshape",
        write("e.json", LETTERS["Eshape"]),
        "bad.json",
        write("f.json", LETTERS["Fshape"]),
        "--json",
        "--figure",
        "out.png",
    )
    found, failure, absent = run.records
    assert run.code == 1 and run.err == "error: bad.json: row 1 has 1 cells, but row 0 has 2\n"
    assert set(failure) == {"source", "error"} and Path("out.png").exists()
    assert found["present"] and found["instances"][0]["pixels"] == np.argwhere(LETTERS["Eshape"]).tolist()
    assert {"score", "energy", "pixels", "parts", "terms"} <= set(found["instances"][0])
    assert not absent["present"] and absent["instances"] == [] and absent["nearest"]["failed"]


def test_not_present_exits_0_and_a_spent_budget_is_not_called_absence(cli):
    run = cli("detect", "Cshape", write("z.json", LETTERS["Zshape"]))
    assert run.code == 0 and "not present" in run.out and "faces(top, bottom)" in run.out
    run = cli("detect", "Zshape", "z.json", "--budget", 1)
    assert "unknown" in run.out and "not present" not in run.out and "--budget" in run.err


def test_classify_reads_standard_input_and_spells_the_label_as_its_file_does(cli, monkeypatch):
    Path("mine.yaml").write_text("name: my-Corner\nparts: {a: Lshape}")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(LETTERS["Lshape"].tolist()).encode())))
    (record,) = cli("classify", "-", "--among", "tshape,mine.yaml", "--json").records
    assert record["label"] == "my-Corner" and list(record["scores"]) == ["Tshape", "my-Corner"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("detect Eshap e.json", 'did you mean "Eshape"?'),
        ("detect Eshape e.json --model gird", 'did you mean "grid"?'),
        ("detect Fshape e.json --model shapes", "never learned"),
        ("detect Eshape e.json --model exact --method joint", "gradients"),
        ("detect Eshape e.json --figure out.docx", ".png"),
        ("detect Eshape e.json --background mud", "--background"),
        ("classify e.json --among Rect,rect", "two concepts"),
        ("acquire e.json --relations paralel", 'did you mean "parallel"?'),
        ("acquire e.json -o e.json", "--force"),
        ("train gird -o model", 'did you mean "grid"?'),
        ("train grid -o model --resume", "no checkpoint"),
        ("data lines --concept Rect -o set", "training data"),
        ("experiment e.json -o run", "keys and values"),
        pytest.param(
            "detect Eshape e.json --device cuda",
            "no GPU",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU"),
        ),
    ],
)
def test_wrong_usage_exits_2_with_one_line(cli, arguments, cause):
    write("e.json", LETTERS["Eshape"])
    run = cli(*arguments.split())
    assert run.code == 2 and cause in run.err and run.err.count("\n") == 1 and not run.out
    assert [path.name for path in Path().iterdir()] == ["e.json"]


def test_check_reports_every_file(cli):
    Path("bad.yaml").write_text("parts: {a: Line, b: Line}\nrelations:\n  - [a, paralel, b]\n")
    run = cli("check", "bad.yaml", "RectE1a")
    assert run.code == 2 and run.err == 'error: bad.yaml:3: unknown relation "paralel"; did you mean "parallel"?\n'
    assert "RectE1a is valid for contrastive, diagram, exact, grid" in run.out and "shapes" in run.out


def test_show_list_and_diff(cli):
    assert "[top, not faces, bottom]" in cli("show", "zshape").out
    assert "Pishape" in cli("list", "concepts").out and "render3d" in cli("list", "models").out
    assert cli("show", "Fshape", "-o", "f.graphml").code == 0 and cli("show", "Eshape", "-o", "f.graphml").code == 2
    assert cli("diff", "Fshape", "f.graphml").out.startswith("isomorphic")
    assert cli("diff", "Cshape", "Zshape", "--json").records[0]["distance"] == 1


def test_users_names_stay_text(cli):
    name = '$\\x<b>[red]"$'
    Path("odd.json").write_text(json.dumps({"name": name, "parts": {name: "Line"}}))
    assert cli("show", "odd.json", "-o", "odd.svg").code == cli("show", "odd.json", "-o", "odd.dot").code == 0
    assert (
        ElementTree.parse("odd.svg").getroot().tag.endswith("svg")
        and '"$\\\\x<b>[red]\\"$"' in Path("odd.dot").read_text()
    )
    assert (
        name
        in cli("detect", "odd.json", write("l.json", LETTERS["Lshape"]), "--match", "part", "--figure", "a.png").out
    )


def test_acquire_writes_a_file_that_detect_uses(cli):
    run = cli("acquire", write("boxed.json", BOXED_F), "--reuse", "-o", "Boxed.yaml", "--figure", "boxed.png")
    assert (
        run.code == 0
        and run.out.strip().endswith(Path("Boxed.yaml").read_text().strip())
        and Path("boxed.png").exists()
    )
    assert cli("detect", "Boxed.yaml", "boxed.json", "--json").records[0]["concept"] == "Boxed"
    write("two.json", beside(LETTERS["Plus"], LETTERS["Hshape"]))
    (record,) = cli("acquire", "two.json", "--mask", "4,4", "--json").records
    assert zeroc.diff(zeroc.Concept.from_dict(record["concept"]), "Plus").isomorphic


def test_acquire_each(cli):
    inputs = (
        write("a.json", LETTERS["Lshape"]),
        write("blank.json", np.zeros((3, 3), int)),
        write("b.json", LETTERS["Eshape"]),
    )
    run = cli("acquire", *inputs, "--each", "--json", "-o", "shelf", "--name", "Seen")
    assert run.code == 1 and [len(record.get("concept", {}).get("parts", ())) for record in run.records] == [2, 0, 4]
    assert cli("detect", "Seen3", "b.json", "--library", "shelf", "--json").records[0]["present"]


def test_generated_data_is_seeded_and_can_be_read_back(cli):
    for folder in ("a", "b"):
        assert cli("data", "letters", "-n", 3, "--concept", "Hshape", "-o", folder).code == 0
    text = Path("a/examples.jsonl").read_text()
    assert text == Path("b/examples.jsonl").read_text()
    found = cli("detect", "Hshape", "a", "--json").records
    assert [record["instances"][0]["pixels"] for record in found] == [
        json.loads(line)["mask"] for line in text.splitlines()
    ]


def test_train_makes_a_model_that_detect_takes(cli):
    Path("r.yaml").write_text("name: mine\ndata: lines\nvocabulary: [Line, perp_edge]\nsteps: 2\nvalidation: 8\n")
    assert cli("train", "r.yaml", "-o", "mine").code == 0 and cli("train", "r.yaml", "-o", "mine").code == 2
    assert cli("detect", "Lshape", write("l.json", LETTERS["Lshape"]), "--model", "mine").code == 0
    Path("r.yaml").write_text("name: mine\ndata: lines\nvocabulary: [Line]\nstepz: 2\n")
    assert cli("train", "r.yaml", "-o", "other").err == 'error: r.yaml:4: stepz: unknown key; did you mean "steps"?\n'


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("check Fshape", {"torch", "matplotlib"}),
        ("detect Lshape l.json", {"pytorch_lightning", "mitsuba", "matplotlib"}),
    ],
)
def test_a_command_imports_only_what_it_needs(tmp_path, arguments, unwanted):
    write(tmp_path / "l.json", LETTERS["Lshape"])
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
        f"from zeroc.cli.main import main; main({arguments.split()})"
    )
    modules = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.split()
    assert "typer" in modules and unwanted.isdisjoint(modules)


def test_a_closed_pipe_is_silent(tmp_path):
    (path := tmp_path / "many.jsonl").write_text((json.dumps({"image": LETTERS["Lshape"].tolist()}) + "\n") * 2000)
    command = [sys.executable, "-m", "zeroc", "detect", "Lshape", path, "--model", "exact", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["present"]
        process.stdout.close()
        assert process.stderr.read() == b""
