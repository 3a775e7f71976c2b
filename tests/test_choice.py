"""With no model named, the input chooses it."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import zeroc
from zeroc.core import registry
from zeroc.core.claims import Claim, Strength
from zeroc.core.media import GRIDS
from zeroc.io.image import ARC_PALETTE
from zeroc.io.recipes import read_data_recipe
from zeroc.io.scenes import SceneReader

CORNER = [[0, 0, 0, 0, 0], [0, 2, 0, 0, 0], [0, 2, 0, 0, 0], [0, 2, 2, 2, 0], [0, 0, 0, 0, 0]]
SOLID = Path(zeroc.__file__).parent / "samples" / "scene.png"


def triangle(paper="white", ink="black", pen=3, side=120):
    picture = Image.new("RGB", (120, 120), paper)
    ImageDraw.Draw(picture).line([(15, 100), (105, 100), (55, 15), (15, 100)], ink, pen)
    return picture.resize((side, side), Image.Resampling.BOX if side < 120 else Image.Resampling.NEAREST)


def painted(grid, pitch):
    colours = np.array([list(bytes.fromhex(each[1:])) for each in ARC_PALETTE], np.uint8)
    return colours[np.array(grid)].repeat(pitch, 0).repeat(pitch, 1)


def as_jpeg(picture):
    picture.save(file := io.BytesIO(), "JPEG", quality=70)
    return Image.open(file)


def discs():
    picture = Image.new("RGB", (100, 100), "lightgray")
    for place, colour in ((10, "red"), (55, "blue")):
        ImageDraw.Draw(picture).ellipse((place, place, place + 30, place + 30), colour)
    return picture


def chosen(image):
    reader = SceneReader()
    return [getattr(reader.assigned(each), "model", None) for each in reader.images([image])]


@pytest.mark.parametrize(
    "image",
    [CORNER, np.array(CORNER) * 100, np.kron(CORNER, np.ones((20, 20), int)), painted(CORNER, 1), painted(CORNER, 12)],
)
def test_a_grid_or_a_picture_of_one_chooses_grid(image):
    assert chosen(image) == ["grid"]


@pytest.mark.parametrize(
    "image",
    [
        triangle(),
        triangle(pen=1),
        triangle(pen=14),
        triangle("black", "white"),
        triangle("ivory", "red"),
        triangle("#234", "yellow"),
        triangle().convert("1"),
        as_jpeg(triangle()),
        np.array(triangle().convert("L")),
        np.array(triangle(side=100).convert("L")) / 255,
        np.array(triangle("black", "white", 8, 28).convert("L")),
        np.array(triangle("black", "white", 8, 28).convert("L")).ravel(),
        Image.new("RGB", (90, 90), "white"),
        discs(),
    ],
)
def test_ink_on_paper_chooses_sketch(image):
    assert chosen(image) == ["sketch"]


@pytest.mark.parametrize(("recipe", "model"), [("doodles", "sketch"), ("handwritten", "sketch"), ("flat", "sketch")])
def test_generated_pictures_choose_alike(recipe, model):
    generator = read_data_recipe(recipe)
    assert [chosen(generator.example(5, number).image) for number in range(6)] == [[model]] * 6


@pytest.mark.parametrize("image", [SOLID, np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)])
def test_anything_else_is_an_error_that_lists_the_models_which_could_read_it(image):
    with pytest.raises(zeroc.InputError, match=r"name a --model that could read it: .*photo.*render3d"):
        zeroc.detect(image, "Lshape")


def test_every_function_names_the_model():
    drawing = triangle()
    assert zeroc.scene(drawing).model.name == "sketch"
    found = zeroc.detect(drawing, "Triangle")
    assert found.present and found.model == found.to_json()["model"] == "sketch"
    assert zeroc.classify(drawing, "Triangle,Lshape").model == zeroc.acquire(drawing).model == "sketch"
    assert zeroc.acquire(drawing, mask=[[100, 60]]).model == "sketch"
    assert {each.model for each in zeroc.mine([drawing] * 3)} == {"sketch"}
    answer = zeroc.ask(drawing, "How many lines are there?")
    assert answer.answer == "3" and answer.model == "sketch"
    assert zeroc.detect(CORNER, "Lshape").model == "grid"
    assert zeroc.detect(CORNER, "Lshape", model="exact").model == "exact"


@pytest.fixture
def mixed(cli):
    Path("in").mkdir()
    Path("in/a.json").write_text(json.dumps(CORNER))
    triangle().save("in/b.png")
    Image.open(SOLID).save("in/c.png")
    Image.fromarray(painted(CORNER, 12)).save("in/d.png")


def test_each_image_of_a_folder_chooses_for_itself(cli, mixed):
    run = cli("detect", "Lshape", "in", "--json")
    found = [(each.get("model"), each.get("present")) for each in run.records]
    assert run.code == 1 and found == [("grid", True), ("sketch", False), (None, None), ("grid", True)]
    assert "sketch" in cli("classify", "in/b.png", "--among", "Lshape,Triangle").out


def test_a_word_that_one_model_lacks_fails_only_its_images(cli, mixed):
    records = cli("detect", "Circle", "in", "--json").records
    assert [each.get("model") for each in records] == [None, "sketch", None, None]
    assert "sketch" in records[0]["error"]
    with pytest.raises(zeroc.ConceptError, match="sketch"):
        zeroc.detect_all(["in/a.json", "in/d.png"], "Circle")
    with pytest.raises(zeroc.ConceptError, match="Nosuch"):
        zeroc.detect_all("in/c.png", "Nosuch")


def test_one_concept_is_not_acquired_or_mined_from_two_kinds(cli, mixed):
    for command in (("acquire", "-o", "x.yaml"), ("mine", "-o", "x")):
        run = cli(*command, "in/a.json", "in/b.png")
        assert run.code and "in/b.png: it is read by sketch and in/a.json by grid" in run.err
    assert not list(Path().glob("x*"))
    records = cli("acquire", "--each", "in/a.json", "in/b.png", "--json").records
    assert [each["model"] for each in records] == ["grid", "sketch"]


def test_a_further_claim_needs_no_other_change(monkeypatch):
    sevens = Claim("exact", "sevens", GRIDS, lambda image: Strength.SURE if 7 in image.array else Strength.NONE)
    shipped = registry.claims()
    monkeypatch.setattr(registry, "claims", lambda: [sevens, *shipped])
    assert [each.model for each in zeroc.detect_all([CORNER, [[0, 7, 7, 7, 0]]], "Lshape")] == ["grid", "exact"]
