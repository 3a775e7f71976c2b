"""supervision's detections, in and out."""

import sys

import numpy as np
import pytest

import zeroc

pytestmark = pytest.mark.filterwarnings("ignore:OpenCV")
RIDER = {"name": "Rider", "parts": {"a": "person", "b": "horse"}, "relations": [["a", "on", "b"]]}
XYXY = np.array([[30, 5, 40, 35], [10.2, 19.6, 60.4, 50], [70, 20, 83, 50]], np.float32)
NAMES, SHAPE = np.array(["person", "horse", "person"]), (60, 80)


@pytest.fixture(scope="module")
def sv():
    return pytest.importorskip("supervision")


def test_boxes_go_in_and_come_out_with_no_mask(sv):
    detections = sv.Detections(XYXY, confidence=np.array([0.9, 0.8, 0.7]), data={"class_name": NAMES})
    scene = zeroc.Scene.from_detections(detections, shape=SHAPE)
    assert [part.box for part in scene.parts] == [(5, 30, 34, 39), (20, 10, 49, 59), (20, 70, 49, 79)]
    found = zeroc.detect(scene, RIDER).to_supervision()
    assert found.xyxy.tolist() == [[10, 5, 60, 50]] and found.mask is None
    assert found["class_name"].tolist() == ["Rider"] and found.confidence == pytest.approx([0.72], abs=1e-3)
    assert sv.BoxAnnotator().annotate(np.zeros((*SHAPE, 3), np.uint8), found).any()
    assert zeroc.detect(scene, "person").to_supervision().xyxy[0].tolist() == XYXY[0].tolist()


@pytest.mark.parametrize("compact", [False, True])
def test_masks_go_in_and_come_out(sv, compact):
    masks = np.zeros((3, *SHAPE), bool)
    masks[0, 5:35, 30:40], masks[1, 20:50, 10:60] = np.tri(30, 10, dtype=bool), np.tri(30, 50, 20, dtype=bool)
    given = sv.CompactMask.from_dense(masks, XYXY, SHAPE) if compact else masks
    scene = zeroc.Scene.from_detections(sv.Detections(XYXY, given, data={"class_name": NAMES}))
    assert scene.parts[2].box == (20, 70, 49, 79)  # Its mask is empty.
    (mask,) = zeroc.detect(scene, RIDER).to_supervision().mask
    assert np.array_equal(mask, masks[0] | masks[1])


def test_a_turned_box_keeps_its_corners(sv):
    corners = np.array([[[20, 0], [40, 20], [20, 40], [0, 20]]], float)
    detections = sv.Detections(np.array([[0.0, 0, 40, 40]]), data={"class_name": NAMES[:1], "xyxyxyxy": corners})
    assert zeroc.Scene.from_detections(detections, SHAPE).parts[0].size == pytest.approx(800, abs=40)


def test_class_ids_take_names_and_every_name_is_a_kind(sv):
    detections = sv.Detections(XYXY, class_id=np.array([0, 2, 0]))
    for names in (["person", "dining table", "horse"], {0: "person", 2: "horse", 60: "dining table"}):
        scene = zeroc.Scene.from_detections(detections, image=np.zeros((*SHAPE, 3), np.uint8), names=names)
        assert zeroc.detect(scene, RIDER).present and zeroc.ask(scene, "How many dining tables?").answer == "0"
    nothing = zeroc.detect(zeroc.Scene.from_detections(sv.Detections.empty(), SHAPE, names=names), RIDER)
    assert not nothing.present and nothing.to_supervision().is_empty()


def test_any_models_result_comes_out_in_its_input_pixels(sv):
    grid = np.zeros((6, 7), int)
    grid[1:5, 2] = grid[4, 2:6] = 3
    found = zeroc.detect(grid, "Lshape", model="exact").to_supervision()
    assert found.xyxy.tolist() == [[2, 1, 6, 5]] and np.array_equal(found.mask[0], grid > 0)


def test_what_cannot_be_a_scene_is_refused(sv):
    named = {"data": {"class_name": NAMES}}
    for detections, options, cause in (
        (sv.Detections(XYXY, class_id=np.arange(3)), {"shape": SHAPE}, "give names="),
        (sv.Detections(XYXY, class_id=np.arange(3)), {"shape": SHAPE, "names": ["a"]}, "class_id 1"),
        (sv.Detections(XYXY, **named), {}, "shape="),
        (sv.Detections(XYXY, **named), {"shape": (10, 10)}, "detection 0: its bbox lies outside"),
        (sv.Detections(XYXY[:, ::-1], **named), {"shape": SHAPE}, "left, top, right, bottom"),
        (XYXY, {"shape": SHAPE}, "not ndarray"),
    ):
        with pytest.raises(zeroc.ZeroCError, match=cause):
            zeroc.Scene.from_detections(detections, **options)


def test_the_package_works_without_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "supervision", None)
    with pytest.raises(zeroc.UsageError, match="pip install supervision"):
        zeroc.detect([[1, 1, 1], [0, 0, 0]], "Line", model="exact").to_supervision()
