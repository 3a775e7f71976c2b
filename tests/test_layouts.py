"""The generators draw any concept over their words. An independent reader must find it in what they drew."""

import json
from pathlib import Path

import numpy as np
import pytest

import zeroc
from zeroc.data.grids.figures import Figures
from zeroc.data.layout import misses
from zeroc.data.layout.plane_draft import PlaneDraft
from zeroc.data.layout.solver import CROSSING, Draft, lay_out
from zeroc.data.strokes.doodles import Doodles, lines
from zeroc.domains.strokes.words import WORDS
from zeroc.io.recipes import read_data_recipe

SQUARE = {
    "comb": "parts: {spine: Line, teeth: {is: Line, count: 3-4}}\nrelations: [[teeth, ends_on, spine]]",
    "either": "parts: {box: Rect, letter: Lshape or Tshape}\nrelations: [[letter, inside or left_of, box]]",
    "boxed": "parts: {box: Rect, marks: {is: Lshape, count: 2}}\nrelations: [[marks, inside, box]]",
    "bare": "parts: {a: Line, b: Line, c: Line, none: {is: Line, count: 0}}\n"
    "relations: [[a, touches, b], [b, meets, c], [none, crosses, a]]",
    "nested": "parts: {ladder: Ladder, mark: Plus}\nrelations: [[ladder, non_overlap, mark]]",
}
SPOKES = "parts: {rim: Circle, spokes: {is: Line, count: 3}}\n"
SPOKES += "relations: [[spokes, from_centre, rim], [spokes, ends_on, rim]]"


def written(folder, name, text):
    (path := folder / f"{name}.yaml").write_text(text)
    return str(path)


@pytest.mark.parametrize("name", ["Ladder", *SQUARE])
def test_a_grid_of_a_counted_or_nested_concept_or_a_choice_holds_it(tmp_path, name):
    concept = written(tmp_path, name, SQUARE[name]) if name in SQUARE else name
    shown = [Figures(concepts=(concept,), side=(30, 30)).example(0, index) for index in range(5)]
    for each in shown:
        instances = zeroc.detect(each.image, concept, model="exact", background=0).instances
        assert any(np.array_equal(instance.mask, each.mask) for instance in instances)
        assert len(each.names) == len(each.parts)
    assert name not in ("Ladder", "comb") or len({len(each.parts) for each in shown}) > 1


@pytest.mark.parametrize(
    ("offers", "chosen"),
    [
        ([(0, "wrong"), (2, "a"), (0, "b"), (0, "c")], "b"),
        ([(3, "a"), (1, "b"), (0, "wrong"), (1, "c"), (2, "d")], "b"),
    ],
)
def test_the_search_takes_the_first_true_figure_with_fewest_unstated_contacts(offers, chosen):
    waiting = iter(offers)

    class Scripted(Draft):
        words, maker, material = WORDS, "a script", "words"
        efforts = staticmethod(lambda whole: [len(offers)])
        shows = staticmethod(lambda plan, figure: figure != "wrong")

        def add(self, slot):
            return True

        def figures(self):
            yield next(waiting)

    assert lay_out(Scripted, "Lshape", (), np.random.default_rng(0))[1] == chosen


def test_every_word_for_strokes_has_a_miss():
    assert {word.name for word in PlaneDraft.words if not word.proposes} == {*misses.MISSES, "loose"}


@pytest.mark.parametrize("negated", ["", "not "])
@pytest.mark.parametrize("word", [word for word in WORDS if not word.proposes], ids=lambda word: word.name)
def test_each_word_and_its_negation_can_be_laid_out(tmp_path, word, negated):
    """``lay_out`` returns only what the definitions pass, so this checks each miss against its definition."""
    kinds = {
        "spans": "Line Circle",
        "centred_on": "Circle Line",
        "from_centre": "Line Circle",
        "inside": "Line Circle",
        "encloses": "Circle Line",
    }
    first, second = kinds.get(word.name, "Arc Line" if word.name.startswith("opens") else "Line Line").split()
    said = f"[{first}, {negated}{word.name}]" if word.arity == 1 else first
    relations = [["a", f"{negated}{word.name}", "b"]] * (word.arity == 2)
    second = "Circle" if word.name == "loose" else second
    path = written(tmp_path, "word", f"parts: {{a: {said}, b: {second}}}\nrelations: {json.dumps(relations)}")
    plan, figure = lay_out(PlaneDraft, path, (), np.random.default_rng(0))
    assert [each.kind for each in figure] == [first, second] and PlaneDraft.shows(plan, figure)


def test_the_check_refuses_a_figure_with_a_wrong_joint_or_a_wrong_count(tmp_path):
    rng = np.random.default_rng(0)
    plan = lay_out(PlaneDraft, "Triangle", (), rng)[0]
    assert PlaneDraft.shows(plan, lines(0, 1, 1j, 0)) and not PlaneDraft.shows(plan, lines(0, 1, 1j, 0.5j))
    tee = "parts: {a: Line, b: Line, one: {is: Line, count: 1}}\nrelations: [[one, ends_on, a]]"
    plan = lay_out(PlaneDraft, written(tmp_path, "tee", tee), (), rng)[0]
    assert PlaneDraft.shows(plan, [*lines(0, 2), *lines(1j, 2 + 2j), *lines(1, 1 - 1j)])
    group = "parts: {tee: tee.yaml, other: Line}"
    plan = lay_out(PlaneDraft, written(tmp_path, "group", group), (), rng)[0]
    assert not PlaneDraft.shows(plan, [*lines(0, 3), *lines(2j, 2 + 3j), *lines(1, 1 - 1j), *lines(2, 2 - 1j)])


@pytest.mark.parametrize("name", ["Quadrilateral.yaml", "LetterD", "LetterK", "spokes", "comb", "either"])
def test_a_drawing_of_any_concept_is_found_by_sketch(tmp_path, name):
    texts = SQUARE | {"spokes": SPOKES}
    concept = written(tmp_path, name, texts[name]) if name in texts else name
    concept = str(Path(__file__).parent.parent / "concepts" / name) if name.endswith(".yaml") else concept
    hand = Doodles(concepts=(concept,), untidy=(0, 0), side=(200, 200))
    shown = [hand.example(0, index) for index in range(3)]
    assert sum(zeroc.detect(each.image, concept, model="sketch").present for each in shown) >= 2
    assert all(len(each.names) == len(each.parts) for each in shown)


@pytest.mark.parametrize("recipe", ["handwritten", "letters3d", "wires"])
@pytest.mark.parametrize("concept", ["spokes.yaml", "Ladder"])
def test_data_takes_curves_and_counts_whatever_the_recipe(cli, recipe, concept):
    if recipe != "handwritten":
        pytest.importorskip("mitsuba")
    Path("spokes.yaml").write_text(SPOKES)
    assert cli("data", recipe, "--concept", concept, "-n", 1, "-o", "set").code == 0
    record = json.loads(Path("set/labels.jsonl").read_text())
    kinds = [part["kind"] for part in record["parts"]]
    assert record["mask"] and (kinds == ["Circle", *["Line"] * 3] if concept != "Ladder" else len(kinds) >= 4)


@pytest.mark.parametrize(
    ("recipe", "concept", "word"),
    [
        ("letters", "Snowman", "Circle"),
        ("letters", "Arrow", "loose"),
        ("letters", "Frame", "object"),
        ("doodles", "Twins", "object"),
        ("wires", "Graph1", "object"),
        ("letters3d", "Frame", "object"),
    ],
)
def test_a_word_that_cannot_be_drawn_is_refused_by_name(recipe, concept, word):
    with pytest.raises(zeroc.UsageError, match=f'cannot draw {concept}: a generator of .* cannot draw "{word}"'):
        read_data_recipe(recipe).showing([concept], []).example(0, 0)


def test_what_is_impossible_or_empty_or_misspelt_is_refused(tmp_path):
    impossible = written(tmp_path, "no", "parts: {a: Line, b: Line}\nrelations: [[a, faces, b], [a, perpendicular, b]]")
    empty = written(tmp_path, "empty", "parts: {a: {is: Line, count: 0}}")
    for concept, why in (
        (impossible, "no arrangement"),
        (empty, "no part that must be there"),
        ("Triangel", 'mean "Triangle"'),
    ):
        with pytest.raises(zeroc.UsageError, match=why):
            Doodles(concepts=(concept,)).example(0, 0)
    with pytest.raises(zeroc.UsageError, match="look-alike of Ladder"):
        Figures(concepts=("Ladder",), absent=0.5).example(0, 0)


def test_a_users_file_wins_over_a_named_figure(tmp_path):
    written(tmp_path, "Flag", "parts: {ring: Circle}")
    shown = Doodles(concepts=("Flag",), library=(str(tmp_path),)).example(0, 0)
    assert [part.primitive for part in shown.parts] == ["Circle"]


def ring(sides, *more):
    joints = [f"[l{n}, meets, l{(n + 1) % sides}]" for n in range(sides)]
    return f"parts: {{{', '.join(f'l{n}: Line' for n in range(sides))}}}\nrelations: [{', '.join([*joints, *more])}]"


def stairs(lines):
    joints = [f"[l{n}, perp_edge, l{n + 1}]" for n in range(lines - 1)]
    apart = [f"[l{a}, not faces, l{b}]" for a in range(lines) for b in range(a + 2, lines, 2)]
    return f"parts: {{{', '.join(f'l{n}: Line' for n in range(lines))}}}\nrelations: [{', '.join(joints + apart)}]"


def crossings(figure):
    """List the pairs of lines that pass through each other, by the sides on which their ends lie."""

    def separates(line, other):
        sides = [((end - line[0]) / (line[-1] - line[0])).imag for end in other[[0, -1]]]
        return min(sides) < -0.05 and max(sides) > 0.05

    paths = [each.path for each in figure]
    pairs = ((a, b) for b in range(len(paths)) for a in range(b))
    return {(a, b) for a, b in pairs if separates(paths[a], paths[b]) and separates(paths[b], paths[a])}


@pytest.mark.parametrize(
    ("text", "crossing"),
    [
        (ring(6, *(f"[l{n}, faces, l{n + 3}]" for n in range(3))), set()),
        (ring(10, *(f"[l{n}, parallel, l{(n + 3) % 10}]" for n in range(1, 10, 2))), set()),
        (ring(7), set()),
        (stairs(8), set()),
        (ring(5, "[l0, crosses, l2]"), {(0, 2)}),
    ],
    ids=["hexagon", "star", "heptagon", "staircase", "knot"],
)
def test_a_long_figure_crosses_itself_only_where_its_concept_says_so(tmp_path, text, crossing):
    figure = lay_out(PlaneDraft, written(tmp_path, "long", text), (), np.random.default_rng(1))[1]
    assert crossings(figure) == crossing


@pytest.mark.parametrize(("counts", "drawn"), [([1, 1, 2, 1], True), ([1, 2, 3, 2], False), ([1], False)])
def test_an_unstated_crossing_is_drawn_only_if_every_try_agrees_that_it_is_forced(counts, drawn):
    waiting = iter(counts * 2)

    class Tangled(Draft):
        words, maker, material = WORDS, "a script", "words"
        efforts = staticmethod(lambda whole: [len(counts)])
        shows = staticmethod(lambda plan, figure: True)

        def add(self, slot):
            return True

        def figures(self):
            yield CROSSING * (count := next(waiting)), count

    if drawn:
        assert lay_out(Tangled, "Lshape", (), np.random.default_rng(0))[1] == 1
    else:
        with pytest.raises(zeroc.UsageError, match="no two cross"):
            lay_out(Tangled, "Lshape", (), np.random.default_rng(0))


def test_data_goes_on_without_a_concept_that_it_cannot_draw(cli, tmp_path):
    odd = written(tmp_path, "odd", "name: Other\nparts: {a: Arc}")
    run = cli("data", "letters", "--concept", "Lshape", "--concept", odd, "-n", 8, "-o", "set")
    assert run.code == 1 and "cannot draw odd" in run.err
    lines = (tmp_path / "set/examples.jsonl").read_text().splitlines()
    assert len(lines) == 8 and all('"concept":"Lshape"' in line for line in lines)
    assert cli("data", "letters", "--concept", odd, "-o", "none").code and not (tmp_path / "none").exists()


def test_an_experiment_goes_on_without_a_concept_that_it_cannot_draw(cli, tmp_path):
    common = "task: transfer, source: exact, model: exact, n: 1, pictures: {generator: figures}"
    trials = [f"{{label: A, concepts: [Lshape, Snowman, Tshape], {common}}}"]
    trials.append(f"{{label: B, concepts: [Lshape, Snowman], {common}}}")
    run = cli("experiment", written(tmp_path, "x", f"name: x\ntrials: [{', '.join(trials)}]"), "-o", "run")
    results = json.loads((tmp_path / "run/results.json").read_text())
    (trial,) = results["trials"]
    assert trial["confusion"] == {"Lshape": {"Lshape": 1}, "Tshape": {"Tshape": 1}}
    assert [each[:32] for each in results["skipped"]] == [f"{label}, in 1 of 1: cannot draw Snowma" for label in "AB"]
    assert run.code == 0 and "cannot draw Snowman" in run.err
