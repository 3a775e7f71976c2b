"""Acquisition from counter-examples, from marks, and from examples that vary."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from drawings import LETTERS, ROOT, beside, grid
from hypothesis import given, settings
from hypothesis import strategies as st

import zeroc
from zeroc.acquisition.evidence import length
from zeroc.domains.clevr.files import true_scene
from zeroc.domains.clevr.world import scatter
from zeroc.experiments.rules import SceneRules
from zeroc.experiments.trial import Setup
from zeroc.io.recipes import read_data_recipe

FAULTS = ROOT.parent / "shared" / "data" / "faults"
EXACT = {"model": "exact", "background": 0}


def present(concept, *images, **options):
    return [zeroc.detect(image, concept, **options).present for image in images]


def words(concept):
    return sorted(sorted(map(str, own)) for own in concept.parts.values())


def scattered(seed, wanted, count):
    """Make true scenes whose things pass a test."""
    rng = np.random.default_rng(seed)
    drawn = (scatter(rng, int(rng.integers(3, 8))) for _ in range(10**5))
    return [things for things, _ in zip(filter(wanted, drawn), range(count), strict=False)]


def has(things, *attributes):
    return any(set(attributes) <= set(map(str, thing.values())) for thing in things)


def scenes(graphs):
    return [true_scene(str(number), things) for number, things in enumerate(graphs)]


def test_a_counter_example_adds_only_what_rules_it_out():
    long_arm, short_arm = grid("##### #.... ###.. #...."), grid("###.. #.... ##### #....")
    assert present(zeroc.acquire(long_arm), long_arm, short_arm) == [True, True]
    found = zeroc.acquire(long_arm, negatives=[short_arm, LETTERS["Eshape"]])
    assert present(found, np.rot90(long_arm), short_arm) == [True, False] and not found.warnings
    assert length(found.concept) == length(zeroc.acquire(long_arm).concept) + 1


def test_a_rule_can_forbid():
    alone = [grid("2... ...1"), grid("1.22 .... 3..."), grid("22 .. 11")]
    touched = [grid("21.. ...3"), grid("122 ... 3.1"), grid("22 11")]
    rule = zeroc.acquire(alone, negatives=touched, **EXACT)
    assert present(rule, *alone, *touched, **EXACT) == [True] * 3 + [False] * 3


def test_a_turned_counter_example_needs_upright():
    up, down = LETTERS["Tshape"], LETTERS["Tshape"].T
    with pytest.raises(zeroc.InputError, match="turned or mirrored; --upright"):
        zeroc.acquire(up, negatives=[down])
    assert present(zeroc.acquire(up, negatives=[down], upright=True), up, down) == [True, False]
    assert present(zeroc.acquire(up, upright=True), up, down) == [True, False]


def test_contradictions_are_errors():
    with pytest.raises(zeroc.InputError, match="both an example and a counter-example"):
        zeroc.acquire([LETTERS["Lshape"], LETTERS["Plus"]], negatives=[LETTERS["Plus"]])
    with pytest.raises(zeroc.InputError, match="marked in two ways"):
        zeroc.acquire([[[1, 0, 2]]] * 2, marks=[[[[0, 0]]], [[[0, 2]]]], **EXACT)


def test_a_rule_that_does_not_fit_says_so_with_numbers():
    found = zeroc.acquire(grid("1.1.1", 2), marks=[[[[2, 2]]]], **EXACT)
    assert "no rule fits" in found.warnings[0] and "of 1 marked" in found.warnings[0]


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_a_rule_picks_out_the_marked_objects_of_its_examples(seed):
    rng = np.random.default_rng(seed)
    images = [rng.integers(4, size=(7, 7)) * (rng.random((7, 7)) < 0.4) for _ in range(4)]
    count = str(rng.choice(["0", "1+"]))
    true = {
        "parts": {"target": ["object", "not blue"], "other": {"is": ["object", "blue"], "count": count}},
        "relations": [["other", "touches", "target"]],
    }

    def picked(concept):
        found = zeroc.detect_all(images, concept, **EXACT)
        return [sorted(each.parts["target"].pixels.tolist() for each in own.instances) for own in found]

    rule = zeroc.acquire(images, marks=picked(true), **EXACT)
    assert picked(rule) == picked(true)
    assert rule.concept.parts.keys() - rule.concept.counts.keys() == {"target"}


def test_changed_and_marks_on_the_command_line(cli):
    inputs = [grid(text, 1) for text in ("111.2 1.1.. 111.3", "3.222 ..2.2 4.222", "44.333 44.3.3 ...333")]
    hollow = [image == colour for image, colour in zip(inputs, (1, 2, 3), strict=True)]
    pairs = [{"input": a.tolist(), "output": np.where(m, 8, a).tolist()} for a, m in zip(inputs, hollow, strict=True)]
    Path("task.json").write_text(json.dumps({"train": pairs, "test": [{"input": [[0, 1]]}]}))
    changed = cli("acquire", "task.json", "--changed", "--background", 0, "--json")
    (record,) = changed.records
    rules = [record["concept"]["parts"], *(each["concept"]["parts"] for each in record["runners_up"])]
    assert {"target": ["object", "hollow"]} in rules and {"target": ["object", "largest"]} in rules
    assert "fit as well" in changed.err

    Path("grids.json").write_text(json.dumps([image.tolist() for image in inputs]))
    Path("marks.json").write_text(json.dumps([[np.argwhere(mask).tolist()] for mask in hollow]))
    marked = cli("acquire", "grids.json", "--marks", "marks.json", "--background", 0, "--json")
    assert marked.records[0]["concept"] == record["concept"]
    Path("marks.json").write_text("[[[[1, 1]]]]")
    assert "marks for 1 image(s), but 3" in cli("acquire", "grids.json", "--marks", "marks.json").err
    assert "one ARC task" in cli("acquire", "grids.json", "--changed").err


def test_becomes_marks_only_the_objects_that_take_one_colour(cli):
    inputs = [grid(text, 1) for text in ("111.2 1.1.. 111.3", "3.222 ..2.2 4.222", "44.333 44.3.3 ...333")]
    hollow = [image == colour for image, colour in zip(inputs, (1, 2, 3), strict=True)]
    outputs = [np.where(mask, 8, 5 * (image > 0)) for image, mask in zip(inputs, hollow, strict=True)]
    pairs = [{"input": one.tolist(), "output": other.tolist()} for one, other in zip(inputs, outputs, strict=True)]
    Path("task.json").write_text(json.dumps({"train": pairs, "test": []}))

    def picked(**options):
        rule = zeroc.acquire("task.json", changed=True, **options, **EXACT)
        return [sum(each.mask for each in zeroc.detect(image, rule, **EXACT).instances) > 0 for image in inputs]

    for options, colours in (({}, (5, 8)), ({"becomes": 8}, 8), ({"becomes": "Grey"}, 5)):
        assert all(map(np.array_equal, picked(**options), (np.isin(each, colours) for each in outputs)))
    run = partial(cli, "acquire", "task.json", "--model", "exact")
    assert run("--changed", "--becomes", "azure").out == run("--changed", "--becomes", 8).out != run("--changed").out
    assert "they become 5, 8" in run("--changed", "--becomes", "red").err
    assert "maroon" in run("--changed", "--becomes", "teal").err
    assert "needs --changed" in run("--becomes", 8).err


def test_not_on_the_command_line(cli):
    for name, text in {"a": "2.1", "b": "3.22", "c": "1.3", "d": "44.1"}.items():
        Path(f"{name}.json").write_text(json.dumps(grid(text).tolist()))
    assert cli("acquire", "a.json", "b.json", "--not", "c.json", "--not", "d.json", "-o", "Red.yaml").code == 0
    assert words(zeroc.load_concept("Red.yaml")) == [["object", "red"]]
    assert cli("acquire", "a.json", "--not", "c.json", "-o", "c.json", "--force").code == 2


def test_a_varying_number_of_like_parts_becomes_a_count():
    combs = [grid("####### #.#.#.. #.#.#.."), grid("######### #.#.#.#.. #.#.#.#..")]
    found = zeroc.acquire(combs, **EXACT)
    assert list(map(str, found.concept.counts.values())) == ["2+"] and not found.warnings
    longer = grid("############# #.#.#.#.#.#.. #.#.#.#.#.#..")
    assert present(found, longer, LETTERS["Fshape"], LETTERS["Rect"], **EXACT) == [True, False, False]


def test_one_misread_example_is_withstood_and_named():
    found = zeroc.acquire([LETTERS["Eshape"], np.rot90(LETTERS["Eshape"]), LETTERS["Plus"], 2 * LETTERS["Eshape"]])
    assert zeroc.diff(found, "Eshape").isomorphic and "absent from 1 of 4" in found.warnings[0]


def test_scenes_share_their_attributes():
    both = scattered(1, lambda things: has(things, "large", "cube") and has(things, "large", "cylinder"), 16)
    assert (
        4 < sum(has(things, "large", "cube", "rubber") for things in both) < 12
    )  # Chance must not share a finish too.
    assert words(zeroc.acquire(scenes(both)).concept) == [["cube", "large", "object"], ["cylinder", "large", "object"]]


def test_a_confounded_data_set_gives_itself_away():
    def confounded(things):
        return [thing | {"color": "gray" if thing["shape"] == "cube" else "red"} for thing in things]

    sides = (scattered(1, lambda things, side=side: has(things, "cube") == side, 8) for side in (True, False))
    examples, negatives = (scenes(map(confounded, graphs)) for graphs in sides)
    found = zeroc.acquire(examples, negatives=negatives)
    rules = [words(found.concept), *(words(concept) for concept, _ in found.runners_up)]
    assert [["cube", "object"]] in rules and [["gray", "object"]] in rules and "fit as well" in found.warnings[0]


def test_random_rules_are_recovered_from_scene_graphs():
    trial = SceneRules(label="", task="scene-rules")
    assert all(trial.measure(Setup(1, "cpu", [], None, {}), n)["balanced accuracy"] > 0.95 for n in range(2))


def test_a_users_words_join_in():
    @zeroc.predicate
    def triple(part):
        return part.mask.sum() == 3

    model = zeroc.load_model("exact").with_predicates(triple)
    examples, negatives = [grid("11.2 1..."), grid("222.33 ...... 4444..")], [grid("11.2 11.."), grid("22222.33")]
    assert words(zeroc.acquire(examples, negatives=negatives, model=model).concept) == [["object", "triple"]]

    def supplied(asleep):
        parts = [{"kind": kind, "box": (0, 9 * n, 5, 9 * n + 5)} for n, kind in enumerate(("otter", "seal"))]
        return zeroc.Scene.from_parts(parts, shape=(20, 20), scores={"asleep": asleep})

    found = zeroc.acquire([supplied([0.9, 0]), supplied([0.8, 1])], negatives=[supplied([0.1, 1]), supplied([0, 0])])
    assert words(found.concept) == [["asleep", "otter"]]


def test_a_mask_works_where_objects_are_learned():
    pytest.importorskip("mitsuba")
    scene = zeroc.scene(read_data_recipe("clevr").example(0, 0, 3).image, "clevr")
    part = max(scene.parts, key=lambda each: len(each.pixels))
    for image in (scene, scene.field.image):
        found = zeroc.acquire(image, mask=part.mask, model="clevr")
        assert len(found.concept.parts) == 1 and np.array_equal(found.instance.mask, part.mask)


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_any_grid_is_described_whole_by_a_concept_that_is_present_in_it(seed):
    rng = np.random.default_rng(seed)
    image = beside(rng.integers(4, size=(6, 6)) * (rng.random((6, 6)) < 0.6), LETTERS["Tshape"])
    found = zeroc.acquire(image, **EXACT)
    assert present(found, image, np.rot90(image), **EXACT) == [True, True]
    assert not found.warnings and not len(found.unexplained.pixels)


@pytest.mark.skipif(not FAULTS.is_dir(), reason="needs ARC's grids")
@pytest.mark.parametrize("name", ["36d67576_0.json", "73251a56_2.json", "ce22a75a_0.json"])
def test_busy_arc_grids_are_described_and_found_within_the_budget(name):
    found = zeroc.acquire(FAULTS / name)
    again = zeroc.detect(FAULTS / name, found)
    assert again.present and not again.truncated and not len(found.unexplained.pixels)
