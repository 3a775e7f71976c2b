"""Released answers stay as they are. Scores may move in their last digits from one processor to another."""

import json

import pytest
from golden import CASES, answer, file_of

#: These read pictures, where such a difference may turn a cell on the rim of a mask on or off.
ROUGH = ("sketch", "diagram", "render3d", "clevr", "reascan")


def assert_same(ours, released, rough, place):
    if isinstance(released, dict):
        assert ours.keys() == released.keys(), place
        for name, value in released.items():
            if rough and name in ("count", "centre"):
                assert ours[name] == pytest.approx(value, rel=0.1 if name == "count" else 0.02), f"{place}.{name}"
            elif rough and name in ("pixels", "unexplained") and value and isinstance(value, list):
                one, other = set(map(tuple, ours[name])), set(map(tuple, value))
                assert len(one & other) >= 0.9 * len(one | other), f"{place}.{name}"
            else:
                assert_same(ours[name], value, rough, f"{place}.{name}")
    elif isinstance(released, list):
        assert len(ours) == len(released), place
        for number, pair in enumerate(zip(ours, released, strict=True)):
            assert_same(*pair, rough, f"{place}[{number}]")
    elif isinstance(released, float):
        assert ours == pytest.approx(released, abs=0.02 if rough else 1e-3), place
    elif place.startswith("list.out"):
        assert ours.split() == released.split(), place  # A longer name widens its column.
    else:
        assert ours == released, place


@pytest.mark.parametrize(("model", "case"), [(model, case) for model in CASES for case in CASES[model]])
def test_a_released_answer_is_unchanged(model, case):
    released = dict(map(json.loads, file_of(model).read_text().splitlines()))
    assert_same(answer(model, case), released[case], model.removeprefix("../format1/first_") in ROUGH, case)
