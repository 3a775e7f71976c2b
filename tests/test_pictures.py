import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from drawings import LETTERS
from PIL import Image

import zeroc
from zeroc.core.examples import Example, TruePart
from zeroc.experiments.metrics import iou
from zeroc.io.recipes import read_data_recipe

pytest.importorskip("mitsuba")
NAMES = ("Eshape", "Fshape", "Ashape")


@pytest.fixture(scope="module")
def pictures():
    return {
        name: read_data_recipe("letters3d").showing([name], []).example(4, number) for number, name in enumerate(NAMES)
    }


def test_a_render_from_straight_above_has_the_masks_of_its_grid():
    fixed = {
        "tilt": (0, 0),
        "distance": (2000, 2000),
        "margin": (1, 1),
        "size": (40, 40),
        "thicken": (0, 0),
        "noise": (0, 0),
    }
    flat, boxes = np.zeros((10, 10), int), np.array([[1, 2, 6, 2], [1, 2, 1, 8]])
    flat[1:7, 2] = flat[1, 2:9] = 1
    example = Example(flat, [TruePart("Line", flat > 0, box, 0) for box in boxes], "Lshape", flat > 0, ("a", "b"))
    solid = read_data_recipe("letters3d").model_copy(update=fixed).render(example, np.random.default_rng(0))
    assert np.array_equal(solid.mask, np.kron(flat, np.ones((4, 4))) > 0) and np.array_equal(
        solid.image.any(2), solid.mask
    )
    assert np.argwhere(solid.parts[0].mask & solid.parts[1].mask).tolist() == [
        [r, c] for r in range(4, 8) for c in range(8, 12)
    ]


def test_graphs_acquired_on_a_grid_classify_pictures(pictures):
    graphs = [zeroc.acquire(LETTERS[name], name=name).concept for name in NAMES]
    for name, example in pictures.items():
        found = zeroc.classify(example.image, graphs, model="render3d")
        assert (
            found.label == name
            and found.detection.present
            and iou(found.detection.instances[0].mask, example.mask) > 0.9
        )


def test_parts_are_found_and_a_graph_comes_back_to_the_grid(pictures):
    example = pictures["Fshape"]
    (instance,) = zeroc.detect(example.image, "Fshape", model="render3d").instances
    assert all(
        iou(instance.parts[name].mask, part.mask) > 0.7 for name, part in zip(example.names, example.parts, strict=True)
    )
    for name, each in pictures.items():
        concept = zeroc.acquire(each.image, model="render3d").concept
        assert [other for other in NAMES if zeroc.detect(LETTERS[other], concept).present] == [name]


def test_joint_works_on_pictures(pictures):
    assert zeroc.detect(pictures["Fshape"].image, "Fshape", model="render3d", method="joint").present


@pytest.mark.parametrize(
    ("form", "backdrop", "zoom"), [("PNG", 0, 12), ("JPEG", 0, 3), ("PNG", 255, 1), ("JPEG", 200, 3)]
)
def test_masks_are_in_the_coordinates_of_any_file(tmp_path, pictures, form, backdrop, zoom):
    example, margins = pictures["Eshape"], ((30, 5), (0, 70))
    mask = np.pad(example.mask, margins)
    painted = np.where(mask[..., None], np.pad(example.image, (*margins, (0, 0))), backdrop).astype(np.uint8)
    Image.fromarray(painted.repeat(zoom, 0).repeat(zoom, 1)).save(buffer := io.BytesIO(), form, quality=90)
    (path := tmp_path / "picture").write_bytes(buffer.getvalue())
    (instance,) = zeroc.detect(path, "Eshape", model="render3d").instances
    assert iou(instance.mask, mask.repeat(zoom, 0).repeat(zoom, 1)) > 0.85


def test_each_figure_of_a_picture_is_found_apart(pictures):
    both = np.hstack([pictures[name].image for name in ("Eshape", "Ashape", "Eshape")])
    found = zeroc.detect(both, "Eshape", model="render3d")
    assert sorted(instance.pixels[0, 1] // 128 for instance in found.instances) == [0, 2]
    left_of = zeroc.Concept.from_dict({"parts": {"a": "Ashape", "e": "Eshape"}, "relations": [["a", "left_of", "e"]]})
    (instance,) = zeroc.detect(both, left_of, model="render3d").instances
    assert instance.parts["e"].pixels[:, 1].min() >= 256


def test_the_wrong_model_or_word_is_refused(pictures):
    with pytest.raises(zeroc.InputError, match="name a --model that could read it: .*render3d"):
        zeroc.detect(pictures["Eshape"].image, "Eshape")
    with pytest.raises(zeroc.InputError, match="models for grids"):
        zeroc.detect(LETTERS["Eshape"], "Eshape", model="render3d")
    with pytest.raises(zeroc.ConceptError, match='render3d never learned "same_color"'):
        zeroc.detect_all(
            [],
            zeroc.Concept.from_dict({"parts": {"a": "Line", "b": "Line"}, "relations": [["a", "same_color", "b"]]}),
            model="render3d",
        )
    assert not zeroc.detect(np.zeros((50, 70, 3), np.uint8), "Eshape", model="render3d").present


def test_a_picture_of_too_many_figures_is_refused_and_not_read_in_part(pictures, monkeypatch):
    two = np.concatenate([pictures["Eshape"].image] * 2, 1)
    assert len(zeroc.detect(two, "Eshape", model="render3d").instances) == 2
    monkeypatch.setattr("zeroc.domains.solids.figures.MAX_FIGURES", 1)
    with pytest.raises(zeroc.InputError, match="limit of 1 figures"):
        zeroc.detect(two, "Eshape", model="render3d")


def test_data_renders_a_users_concept_with_distractors(cli):
    Path("hook.yaml").write_text("parts: {a: Line, b: Line, c: Line}\nrelations: [[a, crosses, b], [c, perp_edge, a]]")
    assert cli("data", "cluttered3d", "--concept", "hook.yaml", "-n", 2, "-o", "set").code == 0
    labels = [json.loads(line) for line in Path("set/labels.jsonl").read_text().splitlines()]
    assert all([part.get("name") for part in label["parts"]][:3] == ["a", "b", "c"] for label in labels)
    for label, record in zip(
        labels, cli("detect", "hook.yaml", "set", "--model", "render3d", "--best", "--json").records, strict=True
    ):
        found, true = (
            {tuple(pixel) for pixel in pixels} for pixels in (record["instances"][0]["pixels"], label["mask"])
        )
        assert len(found & true) > 0.8 * len(found | true)


def test_a_missing_renderer_names_its_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mitsuba", None)
    run = cli("data", "letters3d", "-n", 1, "-o", "set")
    assert run.code == 2 and "[render]" in run.err and not list(Path().glob("set/*"))
