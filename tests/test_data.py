import numpy as np
import pytest
from drawings import LETTERS, ROOT, grid
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

import zeroc
from zeroc.data.grids.figures import Figures
from zeroc.data.grids.outlines import is_eshape, is_rect
from zeroc.data.loose_pairs import loose_pairs
from zeroc.domains.boxes.definitions import inside
from zeroc.domains.lines import geometry
from zeroc.io.recipes import read_data_recipe
from zeroc.training.recipe import read_recipe


def cells(box):
    return [(row, column) for row in range(box[0], box[2] + 1) for column in range(box[1], box[3] + 1)]


@given(arrays(int, (6, 7), elements=st.integers(0, 2)))
def test_lines_follow_the_definition_cell_by_cell(image):
    padded, expected = np.pad(image, 1, constant_values=-1), set()
    thick = {
        (r + y, c + x)
        for r in range(5)
        for c in range(6)
        if np.ptp(image[r : r + 2, c : c + 2]) == 0
        for y in (0, 1)
        for x in (0, 1)
    }
    for (row, column), colour in np.ndenumerate(image):
        for down, right in ((0, 1), (1, 0)):
            run = [(row, column)]
            while padded[run[-1][0] + 1 + down, run[-1][1] + 1 + right] == colour:
                run.append((run[-1][0] + down, run[-1][1] + right))
            if (
                colour
                and padded[row + 1 - down, column + 1 - right] != colour
                and len(run) >= 3
                and thick.isdisjoint(run)
            ):
                expected.add((*run[0], *run[-1]))
    assert set(map(tuple, geometry.find_lines(image, 0).tolist())) == expected


def test_line_relations_follow_the_definitions_cell_by_cell():
    boxes, lines = loose_pairs(np.random.default_rng(0), 1500)
    seen = set()
    for a, b in boxes[lines][:, :, :4]:
        one, other = cells(a), cells(b)
        axis = int(a[0] == a[2])
        same_way, joint = axis == int(b[0] == b[2]), set(one) & set(other)
        ends = None if same_way or not joint else tuple(bool(joint & {line[0], line[-1]}) for line in (one, other))
        parallel = same_way and one[0][1 - axis] != other[0][1 - axis]
        expected = {
            "parallel": parallel,
            "faces": parallel and len({c[axis] for c in one} & {c[axis] for c in other}) >= 2,
            "perp_edge": ends == (True, True),
            "ends_on": ends == (True, False),
            "crosses": ends == (False, False),
            "perp_mid": ends in ((True, False), (False, True)),
            "non_overlap": not joint,
            "longer": len(one) > len(other),
        }
        assert {name: bool(geometry.RELATIONS[name](a, b)) for name in expected} == expected
        seen |= {name for name, holds in expected.items() if holds}
    assert len(seen) == 8


def test_outlines():
    assert is_rect(grid("### #.# ###", 0) > 0) and not is_rect(grid("### ### ###", 0) > 0)
    assert is_eshape(grid("#.#.# #.#.# #####", 0) > 0) and not is_eshape(grid("#.#.. #.#.. #####", 0) > 0)


@pytest.mark.parametrize("recipe", ["lines", "bars3d"])
def test_a_line_model_never_sees_a_connected_figure_of_three_lines(recipe):
    data = read_data_recipe(recipe)
    for index in range(300):
        example = getattr(data, "scene", data).example(0, index, 1)
        lines = geometry.find_lines(example.image, 0)
        assert sorted(lines.tolist()) == sorted(part.box.tolist() for part in example.parts)
        for colour in np.unique(example.image[example.image > 0]):
            objects = ndimage.label(example.image == colour)[0][lines[:, 0], lines[:, 1]]
            assert np.bincount(objects, minlength=2)[1:].max() <= 2


def test_shapes_never_sees_two_nested_rectangles_with_an_e():
    data, nested, letters = read_recipe("shapes").data, 0, 0
    for index in range(400):
        parts = data.example(0, index, 1).parts
        rects = [part.box for part in parts if part.primitive == "Rect"]
        within, letter = any(inside(a, b) for a in rects for b in rects), len(rects) < len(parts)
        assert not (within and letter)
        nested, letters = nested + within, letters + letter
    assert min(nested, letters) > 40


@pytest.mark.parametrize(
    ("model", "recipe"),
    [
        ("grid", "lines"),
        ("shapes", "shapes"),
        ("render3d", "stages"),
        ("clevr", "clevr"),
        ("sketch", "freehand"),
        ("diagram", "ruled"),
    ],
)
def test_the_data_recipes_are_those_that_trained_the_models(model, recipe):
    assert read_recipe(model).data == read_data_recipe(recipe)


def test_every_recipe_has_a_card():
    cards = (ROOT / "datasets/README.md").read_text()
    assert all(f"## {path.stem}\n" in cards for path in (ROOT / "datasets").glob("*.yaml"))


@pytest.mark.parametrize("name", [*LETTERS, "RectE1a", "RectE2a", "RectE3a"])
def test_a_drawn_concept_is_an_instance_with_named_parts(name):
    generator = Figures(concepts=(name,), side=(26, 26), distractors=(1, 1), among=("block",))
    example = generator.example(1, 0)
    assert np.array_equal(zeroc.detect(example.image, name, model="exact").instances[0].mask, example.mask)
    assert len(example.names) == len(example.parts)
    assert np.array_equal(example.image, generator.example(1, 0).image) and not np.array_equal(
        example.image, generator.example(2, 0).image
    )


def test_an_impossible_concept_cannot_be_drawn(tmp_path):
    (path := tmp_path / "no.yaml").write_text("parts: {a: Line, b: Line}\nrelations: [[a, faces, b], [a, crosses, b]]")
    with pytest.raises(zeroc.UsageError, match="cannot draw"):
        Figures(concepts=(str(path),)).example(0, 0)
