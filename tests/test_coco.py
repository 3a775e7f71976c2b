"""COCO files as annotation tools write them, and other tools' formats."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from pycocotools import mask as runs
from pycocotools.coco import COCO

import zeroc
from zeroc.data.labelled import CocoFolder
from zeroc.io.coco import run_lengths, with_coco
from zeroc.io.outlines import Annotation

BOXES = [(1, [4, 8, 12, 12]), (1, [8, 36, 10, 14]), (1, [64, 12, 11, 11]), (2, [32, 20, 24, 18])]
LEFT = "How many cups are left of a plate?"


def document(name="a.png"):
    return {
        "images": [{"id": 7, "file_name": name, "height": 60, "width": 80}],
        "categories": [{"id": 1, "name": "cup"}, {"id": 2, "name": "plate"}],
        "annotations": [
            {"id": n, "image_id": 7, "category_id": kind, "bbox": box} for n, (kind, box) in enumerate(BOXES)
        ],
    }


def picture(path, colour=0):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (80, 60), colour).save(path)


def model(content, path="labels.json"):
    Path(path).write_text(json.dumps(content))
    return zeroc.load_parts(path)


def answer(content, question=LEFT, image="a.png"):
    return zeroc.ask(image, question, model=model(content)).answer


@pytest.fixture(autouse=True)
def _table(cli):
    picture("a.png")


@given(arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9))), st.integers(1, 30))
def test_run_lengths_are_read_as_pycocotools_writes_them(small, scale):
    mask = np.kron(small, np.ones((scale, scale), bool))
    mask[0, -1] = True
    part = Annotation("", "cup", None, {"size": mask.shape, "counts": run_lengths(mask)}, 1, {})
    assert np.array_equal(part.mask(mask.shape), mask)


@pytest.mark.parametrize("counts", [[100, 50], [100, 4800], run_lengths(np.eye(9)), [5000, -200], "~"], ids=str)
def test_run_lengths_that_do_not_fill_the_picture_are_refused(counts):
    content = document()
    content["annotations"][1]["segmentation"] = {"size": [60, 80], "counts": counts}
    with pytest.raises(zeroc.InputError, match=r"annotation with id 1: its .*run lengths"):
        answer(content)


@pytest.mark.parametrize("unused", ["cups", "Cups", "cup", "plates", "crockery"])
def test_a_category_with_no_annotation_hides_none(unused):
    content = document()
    content["categories"] = [{"id": 0, "name": unused}, *content["categories"]]
    content["categories"][1]["supercategory"] = unused
    assert answer(content) == "2" and answer(content, "How many plates are there?") == "1"
    with pytest.raises(zeroc.ZeroCError, match="crockery"):
        answer(content, "Is there a crockery?")


def test_categories_are_named_in_either_number_and_without_their_marks():
    content = document()
    content["categories"] = [{"id": 0, "name": "cup"}, {"id": 1, "name": "cups"}, {"id": 2, "name": "plate (flat)"}]
    assert answer(content, "How many cups are left of a plate flat?") == "2"
    assert answer(content, "Is there a cup?") == "yes"
    for step in (1, -1):
        content["categories"] = [{"id": 1, "name": "glass"}, {"id": 2, "name": "glasses"}][::step]
        assert answer(content, "How many glasses are there?") == "1"


def test_a_painted_mask_is_one_thing_and_a_crowd_is_not():
    content = document()
    for each in content["annotations"]:
        (rle,) = runs.frPyObjects(np.array([each["bbox"]], float), 60, 80)
        each |= {"iscrowd": 1, "segmentation": rle | {"counts": rle["counts"].decode()}}
    with pytest.raises(zeroc.UsageError, match='every annotation has "iscrowd"'):
        answer(content)
    for each in content["annotations"][1:]:
        each["attributes"] = {"occluded": False}
    assert answer(content) == "1"
    content["annotations"][0]["attributes"] = {"occluded": True}
    assert answer(content) == "2"


@pytest.mark.parametrize("degrees", [90, "90", -270.0])
def test_a_box_is_turned_about_its_centre(degrees):
    content = document()
    content["annotations"][3] |= {"bbox": [14, 26, 52, 8], "segmentation": [], "attributes": {"rotation": degrees}}
    found = zeroc.detect("a.png", "plate", model=model(content))
    assert found.instances[0].parts["plate"].box == (4, 36, 55, 43) and not found.warnings
    content["annotations"][3]["attributes"]["rotation"] = 30
    mask = zeroc.detect("a.png", "plate", model=model(content)).instances[0].mask
    assert mask[40, 57] and not mask[20, 57] and abs(mask.sum() - 52 * 8) < 15


REMARKS = ["not", "???", "x" * 99, "3", "left of a plate", "cups", "plate", "above", "red", "chipped", "same_color"]


@settings(max_examples=25)
@given(st.text(max_size=8) | st.sampled_from(REMARKS), st.text(max_size=80) | st.sampled_from(REMARKS) | st.integers())
def test_no_typed_text_changes_what_the_other_labels_say(name, value):
    content = document()
    content["annotations"][0]["attributes"] = {name: value}
    content["annotations"][1]["attributes"] = {"color": "red", "chipped": True}
    scene = zeroc.scene("a.png", model(content))
    assert zeroc.ask(scene, "How many red chipped cups are left of a plate?").answer == "1"
    assert (scene.scores("above") > 0.5).sum() == 6


@pytest.mark.parametrize("name", ["object", "not sure", "cup or mug", "a/b.json", "???", "2", "above", "thing", "a"])
def test_an_odd_category_changes_no_other(name):
    content = document()
    content["categories"].append({"id": 3, "name": name})
    content["annotations"].append({"image_id": 7, "category_id": 3, "bbox": [0, 0, 3, 3]})
    assert answer(content) == "2" and answer(content, "How many things are there?") in ("5", "1" * (name == "thing"))


@pytest.mark.parametrize(
    "name", ["data/local/a.png", "/mnt/old/a.png", "D:\\x\\a.png", "../../a.png", "http://h/a.png"]
)
def test_a_path_through_folders_that_are_not_here_matches_by_its_base_name(name):
    assert answer(document(name)) == "2"


@pytest.mark.parametrize("name", ["a.png", "train/a.png"])
def test_another_picture_of_the_same_name_and_size_is_refused_and_a_copy_is_not(name):
    picture(name)
    picture("val/a.png", "red")
    with pytest.raises(zeroc.InputError, match="another picture"):
        answer(document(name), image="val/a.png")
    shutil.copy(name, "val/a.png")
    assert answer(document(name), image="val/a.png") == "2"


def test_folders_tell_pictures_of_one_name_apart(monkeypatch):
    content = document("old/train/b.png")
    content["images"].append({"id": 8, "file_name": "old/val/b.png"})
    for folder in ("train", "val", "test"):
        picture(f"{folder}/b.png")
    assert [answer(content, image=f"{folder}/b.png") for folder in ("train", "val")] == ["2", "0"]
    with pytest.raises(zeroc.InputError, match="several images"):
        answer(content, image="test/b.png")
    monkeypatch.chdir("train")
    assert answer(content, image="b.png") == "2"


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png", "webp"])
def test_a_turned_picture_has_the_size_that_a_viewer_shows(suffix):
    content, exif = document(), Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (60, 80)).save(f"b.{suffix}", exif=exif)
    content["images"] = [{"id": n, "file_name": f"{n}.{suffix}", "height": 60, "width": 80} for n in range(7, 12)]
    content["annotations"] += [content["annotations"][0] | {"image_id": n} for n in range(8, 12)]
    for each in content["images"]:
        shutil.copy(f"b.{suffix}", each["file_name"])
    assert answer(content, image=f"7.{suffix}") == "2"
    assert CocoFolder(coco=str(Path("labels.json").absolute())).example(0, 0).image.shape == (60, 80, 3)
    content["images"][0] |= {"height": 80, "width": 60}
    with pytest.raises(zeroc.InputError, match="EXIF"):
        answer(content, image=f"7.{suffix}")


def test_results_take_the_ids_of_the_parts():
    content = document() | {"info": {}}
    content["categories"].insert(0, {"id": 0, "name": "plate"})
    parts, pair = model(content), {"name": "Pair", "parts": {"a": "cup", "b": "plate"}}
    for concept, category in (("plate", 2), (pair, 3)):
        results = [zeroc.detect("a.png", concept, model=parts)]
        list(with_coco(results, Path("found.json"), None, print, parts=Path("labels.json")))
        found = COCO("labels.json").loadRes("found.json").anns[1]
        assert (found["image_id"], found["category_id"]) == (7, category)


def test_generated_annotations_have_every_section_of_the_format(cli):
    assert cli("data", "flat", "-n", 1, "-o", "flat").code == 0
    sections = json.loads(Path("flat/annotations.json").read_text()).keys()
    assert sections == {"info", "licenses", "images", "categories", "annotations"}


@pytest.mark.parametrize(
    ("said", "name", "text"),
    [
        ("CVAT XML", "annotations.xml", '<?xml version="1.0"?>\n<annotations><image/></annotations>'),
        ("Label Studio JSON", "a.json", '[{"annotations": [{"result": [{"from_name": "label"}]}]}]'),
    ],
)
def test_another_format_is_named_in_one_line(cli, said, name, text):
    path = Path("set", name)
    path.parent.mkdir(parents=True)
    path.write_text(text)
    for labels in (path, "set"):
        Path("recipe.yaml").write_text(f"name: x\ndata: {{coco: '{labels}'}}")
        commands = [("ask", LEFT, "a.png", "--parts", labels), ("train", "recipe.yaml", "-o", "out")]
        for command in (*commands, ("learn", "cup", labels, "--base", "grid", "-o", "out")):
            run = cli(*command)
            (line,) = run.err.splitlines()
            assert run.code == 2 and f"these are {said} labels" in line


def test_ids_that_went_through_an_array_of_floats_still_match():
    Path("truth.json").write_text(json.dumps(document()))
    found = [{"image_id": 7.0, "category_id": float(kind), "bbox": box, "score": 0.9} for kind, box in BOXES]
    Path("found.json").write_text(json.dumps(found))
    assert zeroc.ask("a.png", LEFT, model=zeroc.load_parts("found.json", "truth.json")).answer == "2"


@pytest.mark.parametrize("number", [float("inf"), float("nan")])
def test_a_polygon_with_no_finite_corner_is_refused(number):
    content = document()
    content["annotations"][0]["segmentation"] = [[number, 8, 16, 8, 16, 20]]
    with pytest.raises(zeroc.InputError, match="id 0: its segmentation"):
        answer(content)
