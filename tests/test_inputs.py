import io
import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageColor

from zeroc import Failure
from zeroc.domains.grid.enlargements import recover
from zeroc.io.image import ARC_PALETTE
from zeroc.io.inputs import read_images

GRID = [[0, 1, 2], [3, 0, 0]]
PALETTE = np.array([ImageColor.getrgb(colour) for colour in ARC_PALETTE], np.uint8)


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_images([path]))


def npy(array, save=np.save):
    save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(GRID)),
        ("a.json", "\ufeff[[0.0, 1.0, 2],\r\n\t[3, 0, 0]]"),
        ("a.json", json.dumps({"image": GRID}).encode("utf-16")),
        ("a.jsonl", "\n" + json.dumps({"label": "x", "image": GRID}) + "\r\n\n"),
        ("a.txt", "012\n300"),
        ("a.txt", "My grid 7\n\n0 1  2\r\n\r\n3 0 0\r\n"),
        ("a.csv", '\ufeffa,b,c\n"0","1.0",2,\n3, 0, 0,\n,,,\n'),
        ("a.csv", "Größe;;\n0;1,0;2\n3;0;0".encode("latin-1")),
        ("a.tsv", "\ta\tb\tc\n\t0\t1\t2\n\t3\t0\t0\n"),
        ("é a.NPY", npy(np.array(GRID, np.float32))),
        ("a.npz", npy(np.array(GRID), np.savez_compressed)),
    ],
)
def test_every_spelling_gives_the_same_grid(tmp_path, name, content):
    (image,) = read(tmp_path / name, content)
    assert image.array.tolist() == GRID


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "[[0, 1], [0]]", "row 1 has 1 cells"),
        ("a.json", "[[0, 1],\n [0", "line 2"),
        ("a.json", "[[0, NaN]]", "row 0, column 1"),
        ("a.json", '[[0, "x"]]', "row 0, column 1"),
        ("a.json", "[[0.5]]", "not a whole number"),
        ("a.json", "[]", "empty"),
        ("a.json", '{"colour": 3}', "no grid here"),
        ("a.json", '{"train": []}', "no image"),
        ("a.json", json.dumps([[0] * 257]), "limit of 256"),
        ("a.json", "", "empty"),
        pytest.param("a.csv", "0,1,x\n" + "0," * 1025, "line 2 has 1,025 cells, over the limit", id="wide"),
        ("a.txt", "0 1 2\n0 1", "line 2 has 2 cells"),
        ("a.csv", "#N/A,0,0\n0,1,1", 'line 1: "#N/A"'),
        ("a.txt", "0 x 2\n0 1 1", 'line 1: "x"'),
        ("a.npy", npy(np.zeros((9, 9)))[:200], "not a whole .npy"),
        ("a.npy", npy(np.array([{}])), "pickled"),
        ("a.png", b"\x89PNG\r\n\x1a\nabc", "picture"),
        ("a.npy", npy(np.eye(7, dtype=int)[[[2] * 7, [3] * 7]]), "7 one-hot channels, or 2 grids"),
    ],
)
def test_a_broken_file_gets_its_place_and_cause(tmp_path, name, content, cause):
    (failure,) = read(tmp_path / name, content)
    assert failure.source == str(tmp_path / name) and cause in failure.error


def test_arc_tasks_yield_every_grid_in_order_with_its_place(tmp_path):
    task = {"train": [{"input": [[1]], "output": [[2]]}], "test": [{"input": [[3]]}]}
    places = ["train[0].input", "train[0].output", "test[0].input"]
    for document, prefix in ((task, ""), ({"007bbfb7": task}, "007bbfb7.")):
        images = read(tmp_path / "t.json", json.dumps(document))
        assert [(i.source.partition("#")[2], i.array.item()) for i in images] == [
            (prefix + p, n) for n, p in enumerate(places, 1)
        ]


def test_one_bad_line_stops_no_other(tmp_path):
    images = read(tmp_path / "a.jsonl", '{"image": [[1]]}\n{"image": [[1\n{"image": [[3]]}\n')
    assert [isinstance(image, Failure) for image in images] == [False, True, False]
    assert images[1].source.endswith("a.jsonl:2")


def test_folders_and_globs_are_sorted(tmp_path):
    for number in (2, 3, 1):
        (tmp_path / f"g {number}.json").write_text(f"[[{number}]]")
    (tmp_path / "notes.md").write_text("not a grid")
    for given_input in (tmp_path, tmp_path / "*.json"):
        assert [image.array.item() for image in read_images([given_input])] == [1, 2, 3]
    assert "no such file" in next(read_images([tmp_path / "absent.json"])).error


def test_objects_in_memory():
    forms = [GRID, np.array(GRID, np.uint8), torch.tensor(GRID).float().requires_grad_(), np.array([GRID])]
    assert [image.array.tolist() for image in read_images(forms)] == [GRID] * 4
    picture = PALETTE[np.tile(GRID, (3, 2))]
    for image in read_images([Image.fromarray(picture), picture, torch.tensor(picture).permute(2, 0, 1) / 255]):
        assert np.array_equal(image.array, picture)


@given(
    arrays(int, st.tuples(st.integers(1, 7), st.integers(1, 7)), elements=st.integers(0, 9)),
    st.integers(4, 9),
    st.sampled_from([0, 1, 2]),
)
def test_the_cells_of_an_enlarged_grid_are_recovered(inner, side, rule):
    # A chequered corner fixes the size of a cell; without one, a plain grid could be a single cell.
    cells = np.pad(inner, (2, 0))
    cells[:2, :2] = [[1, 2], [2, 1]]
    picture = np.pad(PALETTE[cells].repeat(side + rule, 0).repeat(side + rule, 1), ((0, rule), (0, rule), (0, 0)))
    for offset in range(rule):
        picture[offset :: side + rule] = picture[:, offset :: side + rule] = 85
    assert recover(picture).grid.tolist() == cells.tolist()


@pytest.mark.parametrize("mode", ["P", "L", "I;16", "RGBA", "LA", "exif"])
def test_a_picture_is_what_a_viewer_shows(tmp_path, mode):
    ink = np.zeros((16, 24), bool)
    ink[:8, :8] = True
    grey, path = Image.fromarray(~ink).convert("L"), tmp_path / "a.png"
    if mode == "exif":
        exif = Image.Exif()
        exif[0x0112] = 6
        grey.rotate(90, expand=True).save(path := tmp_path / "a.jpg", exif=exif)
    elif "A" in mode:
        Image.fromarray(np.dstack([np.zeros_like(ink), ink]).astype(np.uint8) * 255).convert(mode).save(path)
    else:
        (Image.fromarray(~ink * np.uint16(65535)) if mode == "I;16" else grey.convert(mode)).save(path)
    assert np.array_equal(next(read_images([path])).array.max(2) < 128, ink)


def test_a_huge_picture_is_refused_from_its_header(tmp_path):
    Image.new("1", (9000, 8000)).save(buffer := io.BytesIO(), "PNG")
    assert "64 megapixels" in read(tmp_path / "a.png", buffer.getvalue()[:100])[0].error


@given(
    st.one_of(st.binary(max_size=40), st.text('[]{},;:"01.\n -eimag', max_size=30).map(str.encode)),
    st.sampled_from(["json", "jsonl", "csv", "npy", "npz", "png"]),
)
def test_any_bytes_give_an_image_or_a_one_line_failure(tmp_path, content, suffix):
    images = read(tmp_path / f"fuzz.{suffix}", content)
    assert images and all(
        "\n" not in each.error if isinstance(each, Failure) else each.array.ndim == 2 for each in images
    )
