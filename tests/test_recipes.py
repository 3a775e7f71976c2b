import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zeroc
from zeroc.domains.reascan import files as reascan_files
from zeroc.experiments.config import read_experiment
from zeroc.io.recipes import read_data_recipe
from zeroc.training.recipe import read_recipe
from zeroc.training.teaching.examples import read_examples

KEYS = "name data like generator each trials train task label steps base side image mask first second instances file"
KEYS += " command situation placed_objects grid_size position object row column"
SCALARS = st.none() | st.integers(-2, 9) | st.sampled_from(["grid", "lines", "letters", "detect", "clevr", "", "x"])
DOCUMENTS = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seed: 0\ngenerator: figure\n", ':2: generator: unknown kind "figure"; did you mean "figures"?'),
        ("side: [3, 4]\n", ": generator: this key is needed"),
        ("generator: lines\n\ncolors: 3\n", ':3: lines.colors: unknown key; did you mean "colours"?'),
        ("generator: lines\nside: [9, 4]\n", ":2: lines.side: a range is [least, greatest]"),
    ],
)
def test_a_bad_recipe_gets_its_line_and_the_nearest_name(tmp_path, text, cause):
    (path := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(zeroc.UsageError) as raised:
        read_data_recipe(path)
    assert str(raised.value) == f"{path}{cause}"


def test_text_copied_from_a_web_page_is_read(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("```yaml\ngenerator:\xa0lines\ncolours: 5\n```\n")
    assert read_data_recipe(path).colours == 5
    path.write_text("```\nparts:\n\xa0\xa0caf\xe9: Line\n\xa0\xa0b: Line\nrelations: [[cafe\u0301, faces, b]]\n```")
    assert zeroc.load_concept(path).to_dict()["relations"] == [["caf\xe9", "faces", "b"]]


def test_grids_of_quoted_digits_and_indented_json_lines_are_read(tmp_path):
    (path := tmp_path / "grids.jsonl").write_text('[\n {"image": [["0", "0", "0", "0"],\n ["2", "2", "2", "0"]]}\n]')
    assert zeroc.detect(path, "Line", model="exact").instances[0].pixels.tolist() == [[1, 0], [1, 1], [1, 2]]


def test_a_recipe_can_be_like_a_shipped_one(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("like: grid\nweights: {em: 0}\n")
    mine, grid = read_recipe(path), read_recipe("grid")
    assert mine.weights.em == 0 and mine.model_copy(update={"weights": grid.weights}) == grid


@given(DOCUMENTS)
def test_any_document_is_read_or_gets_one_line(tmp_path_factory, document):
    path = Path(tmp_path_factory.getbasetemp(), "fuzzed.yaml")
    path.write_text(json.dumps(document))
    readers = [read_data_recipe, read_recipe, read_experiment, lambda _: reascan_files.read_example(document)]
    for read in [*readers, lambda path: read_examples(path, zeroc.load_model("exact"))]:
        try:
            assert read(path)
        except zeroc.ZeroCError as error:
            assert "\n" not in str(error)
