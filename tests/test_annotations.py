"""COCO files in a model's place: --parts."""

import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools import mask as runs

import zeroc
from zeroc.propose import model as learned

RIDER = "parts: {rider: person, mount: horse}\nrelations: [[rider, above, mount]]"


def document():
    parts = [(1, 1, [10, 2, 8, 18]), (1, 2, [4, 20, 27, 21]), (1, 1, [50, 30, 7, 21]), (1, 3, [60, 45, 16, 11])]
    parts += [(2, 2, [0, 0, 10, 10]), (2, 1, [0, 20, 5, 5])]
    return {
        "images": [
            {"id": n + 1, "file_name": f"{name}.png", "height": 60, "width": 80} for n, name in enumerate("abc")
        ],
        "categories": [
            {"id": n + 1, "name": name} for n, name in enumerate(["person", "horse", "dining table", "cat"])
        ],
        "annotations": [
            {"id": n + 1, "image_id": image, "category_id": kind, "bbox": box}
            for n, (image, kind, box) in enumerate(parts)
        ],
    }


def save(content, name="instances.json", **options):
    Path(name).write_text(json.dumps(content), **options)
    return name


@pytest.fixture
def folder(cli, monkeypatch):
    """Three blank pictures and their annotations. No model can be loaded."""
    monkeypatch.setattr(learned.LearnedModel, "__init__", None)
    for name in "abc":
        Image.new("RGB", (80, 60)).save(f"{name}.png")
    Path("Rider.yaml").write_text(RIDER)
    return ("--parts", save(document()))


def test_every_job_runs_on_a_files_parts(cli, folder):
    found = cli("detect", "Rider.yaml", ".", *folder, "--json")
    assert found.code == 0 and [each["present"] for each in found.records] == [True, False, False]
    assert len(found.records[0]["instances"][0]["parts"]["rider"]["pixels"]) == 8 * 18
    assert cli("classify", "a.png", "--among", "cat,Rider.yaml", *folder, "--json").records[0]["label"] == "Rider"
    for question, answer in (("How many people are there?", "2"), ("Is there a dining table above a horse?", "no")):
        assert cli("ask", question, "a.png", *folder, "--json").records[0]["answer"] == answer
    assert cli("acquire", "a.png", "--not", "b.png", "--not", "c.png", *folder, "-o", "Rule.yaml").code == 0
    assert [each["present"] for each in cli("detect", "Rule.yaml", ".", *folder, "--json").records] == [1, 0, 0]
    assert cli("detect", "Rider.yaml", ".", *folder, "--figure", "found.png", "--jobs", 2).code == 0


def test_results_need_their_annotations_and_keep_their_scores(cli, folder):
    results = [{"image_id": 1, "category_id": 4, "bbox": [n, n, 5, 5], "score": n / 10} for n in (2, 9)]
    assert "--annotations" in cli("detect", "cat", "a.png", "--parts", save(results, "found.json")).err
    (found,) = cli("detect", "cat", "a.png", "--parts", "found.json", "--annotations", folder[1], "--json").records
    assert [each["score"] for each in found["instances"]] == [pytest.approx(0.9, abs=1e-3)]


def test_polygons_and_both_kinds_of_run_length_give_one_mask(folder):
    polygon = [[10, 5, 40, 5, 10, 35]]
    packed = runs.merge(runs.frPyObjects(polygon, 60, 80))
    mask = runs.decode(packed).astype(bool)
    counts = np.diff([0, *np.flatnonzero(np.diff(mask.T.ravel())) + 1, mask.size]).tolist()
    listed = ({"size": [kind(60), kind(80)], "counts": [kind(n) for n in counts]} for kind in (int, float, str))
    for outline in (polygon, packed | {"counts": packed["counts"].decode()}, *listed):
        content = document() | {"annotations": [{"image_id": 1, "category_id": 4, "segmentation": outline}]}
        (part,) = zeroc.scene("a.png", zeroc.load_parts(save(content))).parts
        assert np.array_equal(part.mask, mask) and 400 < mask.sum() < 500


def test_attributes_and_relations_are_words(folder):
    content = document() | {"relations": [{"subject": 1, "predicate": "rides on", "object": 2}]}
    for each, colour in zip(content["annotations"], ("red", "brown", "red"), strict=False):
        each["attributes"] = {"color": colour, "striped": colour == "brown"}
    scene = zeroc.scene("a.png", zeroc.load_parts(save(content)))
    assert (scene.scores("red") > 0.5).tolist() == [1, 0, 1, 0] and (scene.scores("striped") > 0.5).sum() == 1
    assert np.argwhere(scene.scores("same_color") > 0.5).tolist() == [[0, 2], [2, 0]]
    assert zeroc.ask(scene, "How many red people ride on a striped horse?").answer == "1"


def test_a_file_as_tools_save_it_gives_the_same(folder):
    clean, content = zeroc.detect("a.png", "Rider.yaml", model=zeroc.load_parts(folder[1])).to_json(), document()
    for each in content["images"]:
        each |= {"id": str(each["id"]), "height": "60", "width": 80.0, "file_name": f"C:\\export\\{each['file_name']}"}
    for each in content["annotations"]:
        each |= {"segmentation": [], "iscrowd": 0, "score": None, "bbox": [float(n) for n in each["bbox"]]}
    model = zeroc.load_parts(save(content, encoding="utf-16"))
    assert zeroc.detect("a.png", "Rider.yaml", model=model).to_json() == clean


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"image_id": 9}, "annotation with id 1 has the image_id 9"),
        ({"category_id": 0}, "has the category_id 0"),
        ({"bbox": [1, 2, 3]}, '"bbox" of 4 numbers'),
        ({"bbox": [1, 2, -3, 4]}, '"bbox" of 4 numbers'),
        ({"bbox": [200, 2, 3, 4]}, "outside the picture"),
        ({"score": 87}, "a probability, not 87"),
        ({"segmentation": {"size": [6, 8], "counts": [48]}}, "its mask is [6, 8]"),
        ({"segmentation": "blob"}, "neither polygons nor run lengths"),
    ],
    ids=str,
)
def test_a_bad_annotation_is_named_in_one_line(cli, folder, change, said):
    content = document()
    content["annotations"][0] |= change
    run = cli("detect", "Rider.yaml", "a.png", "--parts", save(content))
    assert run.code and said in run.err and len(run.err.splitlines()) == 1


@pytest.mark.parametrize("change", [{"height": np.inf}, {"width": np.nan}, {"height": "n/a"}], ids=str)
def test_a_bad_image_entry_is_named_in_one_line(cli, folder, change):
    content = document()
    content["images"][1] |= change
    run = cli("detect", "Rider.yaml", "a.png", "--parts", save(content))
    assert run.code == 2 and "instances.json: image 2 needs" in run.err and len(run.err.splitlines()) == 1


def test_a_picture_that_the_file_lacks_or_has_at_another_size_stops_no_other(cli, folder):
    Image.new("RGB", (40, 30)).save("b.png")
    Image.new("RGB", (80, 60)).save("d.png")
    run = cli("detect", "Rider.yaml", "b.png", "d.png", "a.png", *folder, "--json")
    small, unknown, good = run.records
    assert run.code == 1 and good["present"] and "says 60 x 80" in small["error"] and "no image" in unknown["error"]
    assert 'did you mean "horse"' in cli("detect", "hrose", "a.png", *folder).err
    assert "leave out --model" in cli("detect", "horse", "a.png", *folder, "--model", "clevr").err
    assert cli("detect", "horse", "a.png", *folder, "--coco", folder[1]).code == 2


BOXES = st.lists(st.tuples(st.integers(0, 50), st.integers(0, 30), st.integers(1, 30), st.integers(1, 30)), max_size=6)
DEFINED = {
    "left_of": lambda a, b: 10 * (b[0] - a[0]) + 5 * (b[2] - a[2]) > min(a[2], b[2]),
    "above": lambda a, b: 10 * (b[1] - a[1]) + 5 * (b[3] - a[3]) > min(a[3], b[3]),
    "inside": lambda a, b: all(b[n] < a[n] and a[n] + a[n + 2] < b[n] + b[n + 2] for n in (0, 1)),
}


@given(BOXES, st.sampled_from(sorted(DEFINED)))
def test_two_part_concepts_equal_the_definitions(folder, boxes, relation):
    listed = [{"image_id": 1, "category_id": 1 + n % 2, "bbox": box} for n, box in enumerate(boxes)]
    model = zeroc.load_parts(save(document() | {"annotations": listed}))
    concept = {"parts": {"a": "person", "b": "horse"}, "relations": [["a", relation, "b"]]}
    pairs = [(a, b) for (n, a), (m, b) in permutations(enumerate(boxes), 2) if (n % 2, m % 2) == (0, 1)]
    assert len(zeroc.detect("a.png", concept, model=model).instances) == sum(DEFINED[relation](*each) for each in pairs)
