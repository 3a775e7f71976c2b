from itertools import combinations

import numpy as np
import pytest
from drawings import BOXED_F, ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg

import zeroc
from zeroc.figures.diagram import FAILED, PART_COLOURS, Box, Label, diagram
from zeroc.figures.layout import Boxes
from zeroc.figures.outline import outline

TEETH = [f"tooth{n}" for n in range(19)]
COMB = {
    "parts": dict.fromkeys(["spine", *TEETH], "Line"),
    "relations": [[each, "ends_on", "spine"] for each in TEETH]
    + [[one, "faces", other] for one, other in zip(TEETH, TEETH[1:], strict=False)],
}


def printed(figure):
    """Return the graph's texts with the boxes that their ink takes."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return {text: text.get_window_extent(canvas.get_renderer()) for text in figure.axes[-1].texts}


@pytest.mark.parametrize(
    ("concept", "texts"),
    [(COMB, 57), (ROOT / "experiments/concepts/Spiral.yaml", 21), (ROOT / "experiments/concepts/Gallery.yaml", 48)],
    ids=["twenty parts", "every pair related", "three levels"],
)
def test_no_text_is_overprinted_cut_off_or_too_small(concept, texts):
    figure = zeroc.draw(concept)
    found = printed(figure)
    assert len(found) == texts and min(text.get_fontsize() for text in found) >= 7.5
    assert not any(one.overlaps(other) for one, other in combinations(found.values(), 2))
    assert all(figure.bbox.contains(*corner) for box in found.values() for corner in box.corners())


def test_a_result_gets_the_room_that_its_scores_need():
    found = printed(zeroc.draw(zeroc.detect(ROOT / "tests/fixtures/golden/nested.json", "RectE2a", model="exact")))
    assert "letter\nEshape 1.00" in [text.get_text() for text in found]
    assert min(text.get_fontsize() for text in found) >= 7.5
    assert not any(one.overlaps(other) for one, other in combinations(found.values(), 2))


@settings(max_examples=12)
@given(st.integers(1, 7), st.integers(0, 10**6))
def test_boxes_and_labels_of_any_size_never_overlap(count, seed):
    rng = np.random.default_rng(seed)
    ends = np.array([pair for pair in combinations(range(count), 2) if rng.random() < 0.6], int).reshape(-1, 2)
    boxes = Boxes(rng.uniform(8, 90, (count, 2)), ends, rng.uniform(4, 40, ends.shape))
    placed = zip(np.vstack(boxes.placed()), np.vstack([boxes.half, boxes.labels]), strict=True)
    assert all((np.abs(a - b) >= one + other).any() for (a, one), (b, other) in combinations(placed, 2))


def test_sub_concepts_are_nested_boxes_and_only_what_fails_is_red():
    parts = {"box": "Rect", "letter": "Fshape", "marks": {"is": "Line", "count": "0+"}}
    found = zeroc.detect(BOXED_F, {"parts": parts, "relations": [["box", "inside", "letter"]]}, model="exact")
    marks = diagram(outline(found.plan), found.nearest.terms).marks
    named = {label.lines[0]: box for box, label in zip(marks, marks[1:], strict=False) if isinstance(label, Label)}
    outer, inner = named["letter"], named["spine"]
    assert (np.abs(inner.centre - outer.centre) + inner.half < outer.half).all() and inner.fill == PART_COLOURS[1]
    assert [name for name, box in named.items() if box.counted] == ["marks"]
    assert [each.lines for each in marks if isinstance(each, Label) and each.colour == FAILED] == [["inside 0.00"]]
    assert not any(isinstance(each, Box) and each.stroke == FAILED for each in marks)


def test_relations_that_run_both_ways_name_their_subjects():
    both = {"parts": {"a": "Line", "b": "Line"}, "relations": [["a", "ends_on", "b"], ["b", "longer", "a"]]}
    (tie,) = outline(zeroc.load_concept(both)).ties
    assert [word.text for word in tie.words] == ["a ends_on", "b longer"] and tie.heads == (True, True)


def test_show_opens_the_sub_concepts_of_a_library_and_survives_a_circular_one(cli, tmp_path):
    (tmp_path / "shelf").mkdir()
    (tmp_path / "shelf/Inner.yaml").write_text("parts: {deep: Line, again: Inner}")
    (tmp_path / "Outer.yaml").write_text("parts: {one: Inner}")
    assert cli("show", "Outer.yaml", "--library", "shelf", "-o", "graph.svg").code == 0
    assert "deep" in (tmp_path / "graph.svg").read_text()
