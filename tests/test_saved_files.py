"""Files as real tools save them: each gives the clean result, or says what it passed over."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from drawings import LETTERS, ROOT, grid
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from PIL import Image, ImageColor, ImageDraw
from pycocotools.coco import COCO

import zeroc
from zeroc.core import media
from zeroc.domains.grid.enlargements import recover
from zeroc.io.image import ARC_PALETTE
from zeroc.io.inputs import read_images

F, L = LETTERS["Fshape"][:, 1:] * 2, grid("#... #... ####", 1)
PALETTE = np.array([ImageColor.getrgb(colour) for colour in ARC_PALETTE], np.uint8)
TASK = {"train": [{"input": [[1]], "output": [[2]]}], "test": [{"input": [[3]]}]}
GRIDS = arrays(int, st.tuples(st.integers(2, 7), st.integers(5, 8)), elements=st.integers(0, 9))


def read(path, text, pictures=False):
    path.write_text(text if isinstance(text, str) else json.dumps(text))
    return list(read_images([path], media.PICTURES if pictures else media.GRIDS))


def rows(array, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in array)


def enlarged(cells, side):
    return PALETTE[cells].repeat(side, 0).repeat(side, 1)


def ink(*strokes, side=96, width=4):
    picture = Image.new("L", (side, side), 255)
    for stroke in strokes:
        ImageDraw.Draw(picture).line([value * side for value in stroke], 0, width)
    return np.array(picture)


ELL, TEE = ((0.3, 0.15, 0.3, 0.8), (0.3, 0.8, 0.75, 0.8)), ((0.15, 0.2, 0.85, 0.2), (0.5, 0.2, 0.5, 0.85))


@given(GRIDS, st.sampled_from(["", " ", ",", "\t"]), st.data())
def test_a_slip_in_any_row_is_named_by_its_line(tmp_path, cells, separator, data):
    row, column = (data.draw(st.integers(0, side - 1)) for side in cells.shape)
    typed = cells.astype(str)
    typed[row, column] = "O"
    (failure,) = read(tmp_path / "a.txt", "My grid\n" + rows(typed, separator))
    assert f'line {row + 2}: "O"' in failure.error


def test_words_under_a_grid_are_named(tmp_path):
    (image,) = read(tmp_path / "a.txt", rows(L, " ") + "\nthe end\n")
    assert np.array_equal(image.array, L) and "line 7" in image.warnings[0]


@given(GRIDS, st.sampled_from(["", "index", "row"]), st.integers(0, 1), st.sampled_from(",;\t"))
def test_a_data_frame_gives_its_grid_without_header_and_index(tmp_path, cells, corner, start, separator):
    header = [corner, *range(start, cells.shape[1] + start)]
    (image,) = read(tmp_path / "a.csv", rows([header, *([n, *row] for n, row in enumerate(cells, start))], separator))
    assert np.array_equal(image.array, cells) and not image.warnings


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("01234\n00500", [[0, 1, 2, 3, 4], [0, 0, 5, 0, 0]]),
        ("0 1 2 3 4\n0 0 5 0 0", [[0, 1, 2, 3, 4], [0, 0, 5, 0, 0]]),
        ("0 5\n1 5\n2 5\n3 5\n4 5", [[n, 5] for n in range(5)]),
        ("a,b,c\n1,2,3\n0,5,0", [[1, 2, 3], [0, 5, 0]]),
        ("1,2,3\n0,5,0\n1,2,3", [[1, 2, 3], [0, 5, 0], [1, 2, 3]]),
        ("1,2,3", [[1, 2, 3]]),
        ('"1","2","3"\n0,5,0', [[0, 5, 0]]),
        ("0,1,2\n0.0,5.0,0.0", [[0, 5, 0]]),
        ("   0  1  2\n0  0  5  0\n1  7  0  0", [[0, 5, 0], [7, 0, 0]]),
        (rows([range(1, 11), range(9, -1, -1)]), [list(range(9, -1, -1))]),
        (rows([range(8), [0, 2] * 4]), [[0, 2] * 4]),
        (rows([n, 0, 2] for n in range(12)), [[0, 2]] * 12),
    ],
)
def test_a_row_or_a_column_that_counts_up_is_what_the_file_shows_it_to_be(tmp_path, text, cells):
    assert read(tmp_path / "a.csv", text)[0].array.tolist() == cells


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("0,1,2,3,4\n0,0,5,0,0", "cells of a 2 x 5 grid, or the labels of a 1 x 5"),
        ("1;2;3\n0;5;0\n0;5;0", "cells of a 3 x 3 grid, or the labels of a 2 x 3"),
        ("1,5\n2,5\n3,0", "column counts from 1 to 3, so it could be cells of a 3 x 2 grid, or the labels of a 3 x 1"),
    ],
)
def test_labels_that_could_be_cells_are_refused_with_both_readings(tmp_path, text, readings):
    assert readings in read(tmp_path / "a.csv", text)[0].error


@pytest.mark.parametrize(
    "job", [("detect", "Pixel"), ("classify", "--among", "Pixel,Block"), ("ask", "How many objects?"), ("acquire",)]
)
def test_a_warning_is_in_the_json_record(cli, job):
    Path("a.csv").write_text(rows([range(8), [0, 2, *[0] * 6]]))
    (record,) = cli(*job, "a.csv", "--model", "exact", "--json").records
    assert "line 1 numbers the columns, and was left out" in record["warnings"]


ASIDES = {
    "README.txt": "2024\n",
    "about.txt": "Shapes, version 2\nThe size is\n640 x 640\n",
    "evaluation.txt": "7d21c0aa\na90b13f4\n00576224\n",
    "val.txt": "000005\n000007\n",
    "names.csv": "file,label\n000005.json,1\n000007.json,0\n",
    "ids.json": '["000005", "000007"]',
    "result.json": '{"images": [{"id": 1}], "annotations": [{"segmentation": [[0, 0, 1, 1, 0, 1]]}]}',
    "found.json": '[{"image_id": 1, "bbox": [0, 0, 1, 1]}, {"image_id": 2, "bbox": [0, 0, 1, 1]}]',
    "boxes.txt": "0 0.5 0.5 0.25 0.25\n",
    "none.txt": "",
}


@pytest.mark.parametrize("name", ASIDES)
@pytest.mark.parametrize("folder", ["0", "z"])
def test_prose_ids_and_labels_in_a_folder_or_a_zip_are_passed_over_and_named(tmp_path, name, folder):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for own, text in {"a/000005.json": "[[5]]", "a/000007.txt": "77\n70", f"{folder}/{name}": ASIDES[name]}.items():
            archive.writestr(own, text)
        archive.extractall(tmp_path / "all")
    for given_input in ("all", "all.zip"):
        first, second = read_images([tmp_path / given_input])
        assert first.array.tolist() == [[5]] and second.array.tolist() == [[7, 7], [7, 0]]
        assert name in "".join(first.warnings + second.warnings)


def test_a_damaged_grid_in_a_folder_is_an_error_and_so_is_a_folder_of_prose(tmp_path):
    (tmp_path / "notes.txt").write_text("Nothing here yet.")
    (failure,) = read_images([tmp_path])
    assert "no grids or pictures" in failure.error and "notes.txt" in failure.error
    for name, text in {"a.txt": "010\n0O0\n010", "b.json": '{"imgae": [[1]]}', "c.json": "[[1], [1"}.items():
        (tmp_path / name).write_text(text)
    assert [Path(each.source).name for each in read_images([tmp_path]) if each.error] == ["a.txt", "b.json", "c.json"]


@pytest.mark.parametrize(
    ("suffix", "content", "named"),
    [
        ("pcd", b"# .PCD v0.7\nFIELDS x y z\n", "PCD"),
        ("xml", b"<annotation>\n<size>3</size></annotation>", "Pascal VOC"),
        ("txt", b"3 0.5 0.5 0.25 0.25\r\n", "YOLO"),
    ],
)
def test_a_format_that_is_not_read_is_named_whatever_the_file_is_called(tmp_path, suffix, content, named):
    for name in (f"a.{suffix}", "a.jpg", "a"):
        (tmp_path / name).write_bytes(content)
        (failure,) = read_images([tmp_path / name])
        assert named in failure.error


def test_a_blank_line_parts_two_grids(tmp_path):
    images = read(tmp_path / "a.txt", rows(L, "") + "\n" + rows(L[::-1], ""))
    assert [image.array.tolist() for image in images] == [L.tolist(), L[::-1].tolist()]


@pytest.mark.parametrize(
    ("document", "values", "last"),
    [
        ({"train": {"a": TASK}, "eval": {"b": TASK}}, [1, 2, 3] * 2, "eval.b.test[0].input"),
        ({"train": [TASK], "test": [TASK]}, [1, 2, 3] * 2, "test[0].test[0].input"),
        ({"a": [{"attempt_1": [[4]], "attempt_2": [[5]]}]}, [4, 5], "a[0].attempt_2"),
        ({"a": [[[6]], [[7]]]}, [6, 7], "a[1]"),
    ],
)
def test_splits_submissions_and_solutions_give_every_grid_in_order(tmp_path, document, values, last):
    images = read(tmp_path / "a.json", document)
    assert [image.array.item() for image in images] == values and images[-1].source.endswith(f"#{last}")


def test_a_key_that_is_passed_over_or_repeated_is_named(tmp_path):
    assert '"tets"' in read(tmp_path / "a.json", {"train": TASK["train"], "tets": TASK["test"]})[0].warnings[0]
    assert '"image" is repeated' in read(tmp_path / "a.json", '{"image": [[1]], "image": [[2]]}')[0].error


def test_a_folder_of_folders_and_a_zip_give_every_grid_and_name_the_rest(tmp_path):
    files = {"b/2.json": "[[2]]", "a/deep/1.txt": "1 1", "notes.doc": "x", "__MACOSX/._2.json": "x", "c.json": "[[3]]"}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        archive.extractall(tmp_path / "all")
    for name in ("all", "all.zip"):
        images = list(read_images([tmp_path / name]))
        assert [image.array.max() for image in images] == [1, 2, 3] and "notes.doc" in images[0].warnings[0]


def test_every_page_of_a_tiff_is_read(tmp_path):
    first, second = (Image.fromarray(ink(*strokes)) for strokes in (ELL, TEE))
    first.save(tmp_path / "a.tif", save_all=True, append_images=[second, first])
    assert [each.present for each in zeroc.detect_all(tmp_path / "a.tif", "Tshape", model="sketch")] == [0, 1, 0]


@pytest.mark.parametrize(
    "form",
    [F[..., None], F[None], np.eye(10)[F], np.moveaxis(np.eye(10)[F], 2, 0), PALETTE[F] / 255, F.astype(np.float32)],
)
def test_a_model_of_grids_reads_each_shape_of_array_as_one_grid(form):
    assert np.array_equal(zeroc.detect(form, "Fshape", model="exact").instances[0].mask, F > 0)


def test_a_shape_with_two_readings_names_both():
    with pytest.raises(zeroc.InputError, match=r"\(3, 10, 9\) could be one picture with channels, or 3 grids"):
        zeroc.detect((np.stack([F, F[::-1], F * 0]) > 0) * 255, "Fshape", model="exact")


def test_a_model_of_pictures_reads_grey_arrays_and_rows_of_784():
    grey = 255 - np.stack([ink(*strokes, side=28, width=2) for strokes in (TEE, ELL)])
    for form in (grey, grey[..., None] / 255, grey[:, None], grey.reshape(2, 784)):
        assert np.array_equal([image.array[..., 0] for image in read_images([form], media.PICTURES)], grey)


def test_a_picture_784_wide_is_one_picture_and_many_rows_of_784_are_drawings():
    rng = np.random.default_rng(0)
    doodles = np.stack([ink(rng.random(4), side=28, width=2) for _ in range(120)]).reshape(120, 784)
    assert len(list(read_images([doodles], media.PICTURES))) == 120
    assert len(list(read_images([ink(*ELL, *TEE, side=784)], media.PICTURES))) == 1


def test_three_unlike_grey_pictures_are_not_taken_for_channels():
    (failure,) = read_images([np.stack([ink(*ELL), ink(*TEE), ink((0, 0, 1, 1))])], media.PICTURES)
    assert "one picture, channels first, or 3 grey ones" in failure.error


@pytest.mark.parametrize(("name", "top", "kind"), [("a.tif", 1, "f4"), ("a.png", 1023, "u2"), ("a.tif", 4095, "u2")])
def test_a_deep_picture_reads_as_its_8_bit_twin(tmp_path, name, top, kind):
    Image.fromarray((ink(*ELL) / 255 * top).astype(kind)).save(tmp_path / name)
    assert np.array_equal(next(read_images([tmp_path / name], media.PICTURES)).array[..., 0], ink(*ELL))


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_a_label_image_is_a_grid_and_each_of_its_classes_is_in_a_mask(tmp_path, kind):
    Image.fromarray(F.astype(kind)).save(path := tmp_path / "labels.png")
    assert zeroc.detect(path, "Fshape", model="exact").present
    classes = F.astype(kind)
    classes[:, 2] //= 2
    Image.fromarray(np.hstack([classes, 0 * classes])).save(path)
    assert zeroc.diff(zeroc.acquire(np.hstack([F, F]), mask=path, model="exact").concept, "Fshape").isomorphic


@pytest.mark.parametrize("dpi", [50, 100])
def test_a_plot_with_ticks_and_a_title_gives_its_cells(dpi):
    axes = Figure().subplots()
    axes.imshow(F, cmap=ListedColormap(ARC_PALETTE), vmin=0, vmax=9, interpolation="nearest")
    axes.set_title("A grid")
    axes.figure.savefig(buffer := io.BytesIO(), format="png", dpi=dpi)
    assert np.array_equal(zeroc.detect(Image.open(buffer), "Fshape", model="exact").instances[0].mask, F > 0)


@given(st.integers(4, 12), st.tuples(*[st.integers(2, 9)] * 4))
def test_a_screenshot_gives_its_cells_whatever_its_margins(side, margins):
    picture = np.pad(enlarged(F, side), (margins[:2], margins[2:], (0, 0)), constant_values=255)
    assert zeroc.detect(picture, "Fshape", model="exact").present


@pytest.mark.parametrize("side", [3, 4, 5, 8])
@pytest.mark.parametrize("lines", [[5], [0, 5, 10]])
def test_a_figure_that_spans_its_picture_is_not_taken_for_rules(side, lines):
    cells = np.zeros((11, 11), int)
    cells[lines] = cells[:, lines] = 1
    assert np.array_equal(recover(enlarged(cells, side)).grid, cells)


def test_a_background_that_is_not_there_names_the_colours():
    assert "the colours are 0, 2" in zeroc.detect(F, "Fshape", model="exact", background=7).warnings[0]
    on_white = np.where(enlarged(F, 6).any(2, keepdims=True), 0, np.full(3, 255, np.uint8))
    assert "(#ffffff)" in zeroc.detect(on_white, "Fshape", model="exact", background=0).warnings[0]
    assert zeroc.detect(on_white, "Fshape", model="exact", background="white").present


def test_a_picture_that_is_no_drawing_is_refused_or_if_small_gets_a_warning():
    patches = Image.fromarray(np.random.default_rng(0).integers(256, size=(9, 12, 3), dtype=np.uint8))
    domain = zeroc.load_model("sketch").domain
    pictures = [patches.resize((160, 120)), patches.resize((120, 90)), ROOT / "tests/fixtures/golden/drawing.png"]
    scene, foreign, native = read_images(pictures, media.PICTURES)
    assert "not a drawing" in domain.encode(scene).refusal
    assert "unlike the model's own" in domain.encode(foreign).warnings[0] and not domain.encode(native).warnings


def graphml(keys, body):
    keys += '<key id="p" for="node" attr.name="predicates" attr.type="string"><default>Rect</default></key>'
    nodes = '<node id="box"/><node id="mark"><data key="p">Line</data></node>'
    return f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}<graph edgedefault="directed">{nodes}{body}</graph></graphml>'  # noqa: E501


@pytest.mark.parametrize(("name", "default"), [("relation", True), ("relation", False), ("Edge Label", False)])
def test_graphml_gives_the_graph_as_drawn(tmp_path, name, default):
    key = f'<key id="r" for="edge" attr.name="{name}" attr.type="string">{"<default>inside</default>" * default}</key>'
    edge = '<edge source="mark" target="box">' + '<data key="r">inside</data>' * (not default) + "</edge>"
    (path := tmp_path / "a.graphml").write_text(graphml(key, edge))
    found = zeroc.load_concept(path).to_dict()
    assert (found["parts"], found["relations"]) == ({"box": "Rect", "mark": "Line"}, [["mark", "inside", "box"]])


@pytest.mark.parametrize(("keys", "cause"), [(["edgs"], '"edgs"'), (["links", "edges"], 'both "links" and "edges"')])
def test_a_misspelt_or_second_edge_list_is_refused(tmp_path, keys, cause):
    edges = {name: [{"source": "a", "target": "b", "relation": "parallel"}] for name in keys}
    (path := tmp_path / "a.json").write_text(json.dumps({"nodes": [{"id": n, "type": "Line"} for n in "ab"], **edges}))
    with pytest.raises(zeroc.ConceptError, match=cause):
        zeroc.load_concept(path)


def test_coco_results_are_in_the_annotated_pictures_pixels(cli):
    Path("images").mkdir()
    Image.fromarray(enlarged(L, 10)).save("images/a.png")
    image = {"id": 7, "file_name": "images\\a.png", "height": 50, "width": 60}
    truth = {"info": {}, "images": [image], "categories": [{"id": 0, "name": "Lshape"}], "annotations": []}
    Path("truth.json").write_text(json.dumps(truth))
    command = ["images/a.png", "--model", "exact", "--coco", "found.json"]
    assert "pycocotools cannot load" in cli("detect", "Tshape", *command).err
    assert cli("detect", "Lshape", *command, "--annotations", "truth.json").code == 0
    found = COCO("truth.json").loadRes("found.json")
    assert found.anns[1]["bbox"] == [10, 10, 40, 30]
    assert np.array_equal(found.annToMask(found.anns[1]), enlarged(L, 10).any(2))
    Path("truth.json").write_text(json.dumps(truth | {"images": [image | {"height": 99}]}))
    assert "says 99 x 60" in cli("detect", "Lshape", *command, "--annotations", "truth.json").err
