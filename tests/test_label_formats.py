"""YOLO, Pascal VOC and LabelMe labels, as their tools lay them out."""

import base64
import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

import zeroc
from zeroc.data.labelled import CocoFolder
from zeroc.training.teaching.examples import read_examples

#: Each thing's left, top, width and height, in a picture of 80 x 60; and its box as a part has it.
THINGS = [("cup", 4, 8, 12, 12), ("cup", 8, 36, 10, 14), ("cup", 64, 12, 11, 11), ("plate", 32, 20, 24, 18)]
PARTS = [(kind, (y, x, y + h - 1, x + w - 1)) for kind, x, y, w, h in THINGS]
LEFT = "How many cups are left of a plate?"
YOLO = "".join(
    f"{int(kind == 'plate')} {(x + w / 2) / 80:.6f} {(y + h / 2) / 60:.6f} {w / 80:.6f} {h / 60:.6f}\n"
    for kind, x, y, w, h in THINGS
)
NAMES = "names: [cup, plate]\n"


def voc(name="a.png", more=""):
    corners = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>".format
    objects = "".join(
        f"<object><name>{kind}</name>{more}<bndbox>{corners(x + 1, y + 1, x + w, y + h)}</bndbox></object>"
        for kind, x, y, w, h in THINGS
    )
    size = "<size><width>80</width><height>60</height></size>"
    return f"<annotation><filename>{name}</filename>{size}{objects}</annotation>"


def shape(kind, points, label="cup", **more):
    return {"label": label, "points": points, "group_id": None, "shape_type": kind, "flags": {}, **more}


def labelme(name="a.png", shapes=None):
    boxes = [shape("rectangle", [[x + w, y + h], [x, y]], kind) for kind, x, y, w, h in THINGS]
    size = {"imageHeight": 60, "imageWidth": 80}
    return json.dumps({"shapes": boxes if shapes is None else shapes, "imagePath": name, "imageData": None, **size})


def write(files):
    """A file whose text is None is a picture. No two of those are alike."""
    for number, (name, text) in enumerate(files.items()):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            Image.new("RGB", (80, 60), (number, 9, 200)).save(name)
        else:
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def parts(picture, labels):
    return zeroc.scene(picture, zeroc.load_parts(labels)).parts


pytestmark = pytest.mark.usefixtures("cli")
#: The picture, what ``--parts`` may name, and the other files.
LAYOUTS = {
    "Ultralytics": (
        "set/images/val/a.png",
        "set set/data.yaml set/labels set/labels/val set/labels/val/a.txt",
        {
            "set/data.yaml": "path: ../gone\ntrain: images/train\nval: images/val\ntest:\nnames: {1: plate, 0: cup}",
            "set/labels/val/a.txt": YOLO,
            "set/images/train/b.png": None,
            "set/labels/train/b.txt": "1 .5 .5 1 1",
        },
    ),
    "Roboflow": (
        "set/valid/images/a.png",
        "set set/data.yaml set/valid",
        {
            "set/data.yaml": "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnc: 2\n" + NAMES,
            "set/valid/labels/a.txt": YOLO,
            "set/train/images/a.png": None,
            "set/train/labels/a.txt": "1 .5 .5 1 1",
            "set/README.roboflow.txt": "2 images",
        },
    ),
    "a list, from another machine": (
        "set/images/a.png",
        "set set/cups.yml",
        {
            "set/cups.yml": "path: C:\\me\\set\ntrain: [train.txt]\n" + NAMES,
            "set/train.txt": "data\\images\\a.png\r\n",
            "set/labels/a.txt": ("\n" + YOLO + YOLO).replace(" ", "\t").replace("\n", " \r\n").encode("utf-8-sig"),
        },
    ),
    "settings kept apart": (
        "set/images/a.png",
        "settings/cups.yaml",
        {"settings/cups.yaml": "path: ../set\nval: images\n" + NAMES, "set/labels/a.txt": YOLO},
    ),
    "a list in capitals": ("set/a.png", "set set/CLASSES.TXT", {"set/CLASSES.TXT": "cup\nplate\n", "set/a.txt": YOLO}),
    "settings in capitals": ("set/a.png", "set set/DATA.YAML", {"set/DATA.YAML": NAMES, "set/a.txt": YOLO}),
    "LabelImg": ("set/a.png", "set set/classes.txt set/a.txt", {"set/classes.txt": "cup\nplate\n", "set/a.txt": YOLO}),
    "Darknet": (
        "set/obj_train_data/a.png",
        "set set/obj.data set/obj.names",
        {"set/obj.data": "classes = 2\n", "set/obj.names": "cup\nplate", "set/obj_train_data/a.txt": YOLO},
    ),
    "a tracker's results alone": (
        "frames/a.png",
        "run run/labels",
        {"run/data.yaml": NAMES, "run/labels/a.txt": YOLO.replace("\n", " 0.9 3\n")},
    ),
    "poses": (
        "set/images/a.png",
        "set",
        {"set/data.yaml": "kpt_shape: [2, 3]\n" + NAMES, "set/labels/a.txt": YOLO.replace("\n", " 0.1 0.1 2 0 0 0\n")},
    ),
    "VOC's devkit": (
        "set/JPEGImages/a.png",
        "set set/Annotations set/Annotations/a.xml",
        {
            "set/Annotations/a.xml": voc("old.jpg", "<part><name>rim</name><bndbox><xmin>1</xmin></bndbox></part>"),
            "set/ImageSets/Main/train.txt": "a\n",
        },
    ),
    "VOC alone": ("a.png", "set set/x.xml", {"set/x.xml": ('<?xml version="1.0"?>' + voc("a")).encode("utf-16")}),
    "LabelMe": (
        "set/photos/a.png",
        "set set/labels set/labels/x.json",
        {"set/labels/x.json": labelme("..\\photos\\a.png"), "set/b.json": labelme("b.png", []), "set/notes.json": "{}"},
    ),
    "LabelMe, renamed": ("set/a.png", "set set/a.json", {"set/a.json": labelme("IMG_1.png")}),
}


@pytest.mark.parametrize(("picture", "given", "files"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_the_same_parts(picture, given, files, monkeypatch):
    write({picture: None, **files})
    for labels in given.split():
        assert [(part.kind, part.box) for part in parts(picture, labels)] == PARTS, labels
    picture, (labels, *_) = Path(picture).absolute(), given.split()
    if Path(labels).is_dir():
        monkeypatch.chdir(labels)
        assert len(parts(picture, ".")) == len(PARTS)


@pytest.mark.parametrize("layout", ["Ultralytics", "Roboflow", "LabelImg", "Darknet", "VOC's devkit", "LabelMe"])
def test_a_data_sets_folder_is_both_the_input_and_the_parts(cli, layout):
    picture, _, files = LAYOUTS[layout]
    write({picture: None, **files})
    run = cli("ask", LEFT, "set", "--parts", "set", "--json")
    assert run.code == 0, run.err
    assert {Path(each["source"]): each["answer"] for each in run.records}[Path(picture)] == "2"
    assert cli("detect", "plate", picture, "--parts", "set", "--coco", "found.json").code == 0
    (found,) = json.loads(Path("found.json").read_text())
    assert (found["image_id"], found["bbox"]) == (picture, [32, 20, 24, 18])


def test_a_yolo_picture_with_no_labels_is_empty_unless_its_whole_folder_has_none():
    pictures = dict.fromkeys(f"images/{name}.png" for name in ("train/a", "train/b", "train/c", "test/d"))
    write({**pictures, "data.yaml": NAMES, "labels/train/a.txt": YOLO, "labels/train/b.txt": ""})
    assert [len(parts(f"images/train/{name}.png", "data.yaml")) for name in "abc"] == [4, 0, 0]
    with pytest.raises(zeroc.InputError, match="no image of this name"):
        parts("images/test/d.png", "data.yaml")


def test_yolo_segments_turned_boxes_and_scores():
    rows = "0 0.25 0.5 0.75 0.5 0.25 1\n1 0.5 0 0.75 0.5 0.5 1 0.25 0.5 0.8\n0 0.5 0.5 0.5 0.5 0.6"
    write({"images/a.png": None, "data.yaml": "names: [no, on]", "labels/a.txt": rows})
    triangle, diamond, box = parts("images/a.png", "data.yaml")
    assert [part.size for part in (triangle, diamond, box)] == pytest.approx([600, 1200, 1200], abs=30)
    assert [part.score for part in (triangle, diamond, box)] == pytest.approx([1, 0.8, 0.6])
    assert (triangle.kind, diamond.kind) == ("no", "on") and triangle.mask[32, 22] and not triangle.mask[58, 58]


def test_labels_are_of_the_picture_as_its_exif_tag_turns_it():
    write({"classes.txt": "cup\nplate", "a.txt": YOLO, "a.json": labelme("a.jpg")})
    write({"a.xml": voc("a.jpg").replace(">80</w", ">60</w").replace(">60</h", ">80</h")})
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (60, 80)).save("a.jpg", exif=exif)
    for labels in ("a.txt", "a.json"):
        assert [(part.kind, part.box) for part in parts("a.jpg", labels)] == PARTS
    with pytest.raises(zeroc.InputError, match="EXIF"):
        parts("a.jpg", "a.xml")


def test_every_labelme_shape():
    patch, png = np.random.default_rng(0).random((9, 7)) < 0.6, io.BytesIO()
    Image.fromarray(patch.astype(np.uint8)).save(png, "PNG")
    shapes = [
        shape("circle", [[20, 30], [26, 38]], flags={"chipped": True}),
        shape(None, [[40, 0], [60, 0], [40, 20]]),
        shape("mask", [[50, 40], [56, 48]], mask=base64.b64encode(png.getvalue()).decode()),
        shape("rectangle", [[0, 0], [5, 5]], group_id=1),
        shape("polygon", [[0, 0], [9, 0], [9, 9]], "__ignore__"),
        shape("rectangle", [[70, 0], [75, 0], [75, 5], [70, 5]], group_id=1),
        shape("point", [[70, 50]], "crumb", group_id=1),
    ]
    write({"a.png": None, "a.json": labelme(shapes=shapes)})
    scene = zeroc.scene("a.png", zeroc.load_parts("a.json"))
    circle, triangle, painted, halves, crumb = scene.parts
    assert (circle.size, triangle.size) == pytest.approx((314, 200), abs=12) and circle.box == (20, 10, 39, 29)
    assert np.array_equal(painted.mask[40:49, 50:57], patch) and painted.size == patch.sum()
    assert (halves.size, halves.box, crumb.box) == (50, (0, 0, 4, 74), (50, 70, 50, 70))
    assert scene.scores("chipped").tolist() == [1, 0, 0, 0, 0]


def test_voc_polygons_and_cvats_attributes():
    stated = "<attribute><name>{}</name><value>{}</value></attribute>".format
    write(
        {"a.png": None, "a.xml": voc(more=f"<attributes>{stated('color', 'Red')}{stated('rotation', 90)}</attributes>")}
    )
    assert (parts("a.png", "a.xml")[3].box, parts("a.png", "a.xml")[3].color) == ((17, 35, 40, 52), "red")
    write({"a.xml": voc(more="<polygon><x1>1</x1><y1>1</y1><x2>21</x2><y2>1</y2><x3>1</x3><y3>21</y3></polygon>")})
    assert parts("a.png", "a.xml")[0].size == pytest.approx(200, abs=12)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"data.yaml": NAMES, "a.txt": YOLO + "2 .5 .5 .1 .1"}, "a.txt:5: the class 2 is not among"),
        ({"data.yaml": NAMES, "a.txt": "0 40 30 10 10"}, "a.txt:1: YOLO's numbers are shares"),
        ({"data.yaml": NAMES, "a.txt": "0 0,5 0,5 0,1 0,1"}, "a.txt:1: a line of YOLO labels has"),
        ({"data.yaml": NAMES, "a.txt": "0 .5 .5 -.1 .1"}, "a.txt:1: a line of YOLO labels has"),
        ({"data.yaml": NAMES, "a.txt": "0 .5 .5"}, "a.txt:1: a line of YOLO labels has"),
        ({"data.yaml": NAMES}, "found no YOLO labels"),
        ({"data.yaml": "names: {cup: 0}", "a.txt": YOLO}, '"names" must list'),
        ({"data.yaml": "names: [cup", "a.txt": YOLO}, "not valid YAML"),
        ({"one.yaml": NAMES, "two.yaml": NAMES}, "one.yaml, two.yaml"),
        ({"a.txt": YOLO}, "no class names"),
        ({"a.xml": voc()[:-30]}, "a.xml: not valid XML"),
        ({"a.xml": voc().replace("<xmin>9<", "<xmin>99<")}, "a.xml: object 2 needs"),
        ({"a.xml": voc().replace("<xmin>9<", "<xmin>n/a<")}, "a.xml: object 2 needs"),
        ({"a.json": labelme(shapes=[shape("rectangle", [[1, 1], [2, 2]], None)])}, "a.json: shape 1 has no name"),
        ({"a.xml": voc(), "b.xml": voc()}, "are both the labels of"),
        ({"a.json": labelme(shapes=[shape("circle", [[1, 1]])])}, "a.json: shape 1 needs"),
        ({"a.json": labelme()[:-9]}, "a.json:1: not valid JSON"),
        ({"a.json": labelme(), "a.xml": voc()}, "both LabelMe and Pascal VOC"),
        ({}, "holds no YOLO"),
    ],
)
def test_a_fault_is_one_line_with_its_place(cli, files, cause):
    write({f"set/{name}": text for name, text in {"a.png": None, **files}.items()})
    run = cli("ask", LEFT, "set/a.png", "--parts", "set")
    (line,) = run.err.splitlines()
    assert run.code == 2 and cause in line


def test_an_empty_coco_file_is_called_so(cli):
    write({"a.png": None, "labels.json": ""})
    assert cli("ask", LEFT, "a.png", "--parts", "labels.json").err == "error: labels.json: the file is empty\n"


@pytest.mark.parametrize(("suffix", "text"), [("txt", lambda _: YOLO), ("xml", voc), ("json", labelme)])
def test_training_and_teaching_read_each_format(suffix, text):
    write({"set/classes.txt": "cup\nplate"} if suffix == "txt" else {})
    for number in range(6):
        write({f"set/{number}.png": None, f"set/{number}.{suffix}": text(f"{number}.png")})
    data = CocoFolder(coco="set")
    assert data.usual_recipe()["vocabulary"] == ["cup", "plate"]
    assert [part.mask.sum() for part in data.example(0, 0).parts] == [w * h for *_, w, h in THINGS]
    assert len(read_examples(Path("set"), zeroc.load_parts("set"), name="plate")) == 6


def test_training_holds_out_a_data_sets_own_val_and_never_sees_its_test():
    write({"data.yaml": "train: images/train\nval: images/val\ntest: images/test\n" + NAMES})
    for split, number in np.ndindex(3, 3):
        name = f"{('train', 'val', 'test')[split]}/{number}"
        write({f"images/{name}.png": None, f"labels/{name}.txt": YOLO})
    data = CocoFolder(coco="data.yaml")
    for stream, split in ((0, "train"), (2, "val")):
        seen = {data.example(0, index, stream).notes["picture"] for index in range(9)}
        assert seen == {f"images/{split}/{number}.png" for number in range(3)}
