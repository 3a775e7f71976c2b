"""The one order in which names are looked up: the user's files and words, the model's words, the library's files."""

import json
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

import zeroc
from zeroc.concepts.library import Library
from zeroc.concepts.plan import Plan
from zeroc.concepts.resolver import Resolver
from zeroc.core.plugins import Plugins
from zeroc.core.predicate import Predicate, Vocabulary, by_key
from zeroc.io.manifests import read_vocabulary
from zeroc.questions.asker import Asker

#: An L, two solid squares, a bar of two cells and a pixel.
ROWS = ("0000000000", "0100022000", "0100022000", "0111000000", "0000000330", "0440000330", "0000005000", "0000000000")
GRID = np.array([[int(cell) for cell in row] for row in ROWS])
AN_L = "name: Mine\nparts: {a: Lshape}"


def folder_of(path, *names, text=AN_L):
    path.mkdir(exist_ok=True)
    for name in names:
        (path / f"{name}.yaml").write_text(text)
    return path


def whose(kind):
    return "model" if not isinstance(kind, Plan) else "user" if kind.name == "Mine" else "library"


@pytest.mark.parametrize(
    ("model", "files", "words", "source", "attributes"),
    [
        ("grid", [], ["Rect"], "library", []),
        ("shapes", [], ["Rect"], "model", []),
        ("photo", [], ["House"], "model", []),
        ("grid", ["Rect"], ["Rect"], "user", []),
        ("shapes", ["Rect"], ["rect"], "user", []),
        ("grid", ["Line"], ["Line"], "user", []),
        ("sketch", ["Circle"], ["Circle"], "user", []),
        ("photo", ["Dog"], ["dog"], "user", []),
        ("grid", ["Inside"], ["Inside"], "user", []),
        ("grid", ["Square"], ["Square"], "user", []),
        ("grid", ["Square"], ["object", "square"], "model", ["square"]),
        ("grid", ["Square"], ["not square", "red", "Square"], "user", ["not square", "red"]),
        ("grid", ["Vertical"], ["vertical", "Line"], "model", ["vertical"]),
        ("grid", [], ["red", "Pixel"], "library", ["red"]),
        ("grid", [], ["pixel", "cluster"], "model", ["pixel"]),
        ("photo", [], ["orange"], "model", []),
        ("photo", [], ["orange", "dining table"], "model", ["orange"]),
    ],
)
def test_a_part_takes_its_kind_and_its_attributes_each_in_order(tmp_path, model, files, words, source, attributes):
    vocabulary = read_vocabulary(model)
    mine = f"name: Mine\nparts: {{a: {'Eshape' if model != 'photo' else 'cat'}}}"
    resolver = Resolver(vocabulary, Library(folder_of(tmp_path, *files, text=mine)))
    (slot,) = resolver.plan({"parts": {"a": words}}).slots
    assert (whose(slot.kind), list(map(str, slot.attributes))) == (source, attributes)


@pytest.mark.parametrize(
    ("files", "asked", "answer"),
    [
        (["Square"], "How many Squares are there?", "1"),
        (["Square"], "Is there a square?", "yes"),
        (["Square"], "How many square objects are there?", "4"),
        (["Square"], "How many square objects are not Squares?", "3"),
        (["Square"], "How many objects are square?", "4"),
        (["Square"], "Is the red object square?", "yes"),
        (["Square"], "Is the red object a Square?", "no"),
        (["Square"], "count(Object, lambda x: square(x))", "1"),
        (["Square"], "count(Object, lambda x: square(x) and object(x))", "4"),
        (["Square"], "count(Object, lambda x: Square(x) and square(x) and blue(x))", "1"),
        (["Square"], "forall(Object, lambda x: not (object(x) and red(x)) or square(x))", "yes"),
        (["Square"], "square(iota(Object, lambda x: object(x) and red(x)))", "yes"),
        (["Square"], "Is the blue object a Square or a Block?", "square"),
        (["Square"], "Is the red object a Square or a Block?", "block"),
        (["Red"], "What color is the solid object above the green object?", "red"),
        (["Line"], "How many lines are there?", "1"),
        (["Object"], "How many things are there?", "5"),
        (["Object"], "How many objects are there?", "1"),
        (["Touches"], "How many objects touch an object?", "0"),
        (["Filled"], "count(Object, lambda x: filled(x))", "1"),
        ([], "How many lines are there?", "2"),
        ([], "How many Pixels are there?", "1"),
        ([], "How many red pixels are there?", "4"),
        (["Pixel"], "How many blue pixels are there?", "1"),
        ([], "How many pixel objects are there?", "1"),
        ([], "count(Object, lambda x: Pixel(x))", "1"),
    ],
)
def test_questions_and_programs_keep_the_same_order(tmp_path, files, asked, answer):
    how = {"program": asked} if "(" in asked else {"question": asked}
    assert zeroc.ask(GRID, **how, model="exact", library=folder_of(tmp_path, *files)).answer == answer


def test_the_command_line_keeps_the_same_order(cli):
    folder_of(Path("own"), "Line")
    Path("grid.json").write_text(json.dumps(GRID.tolist()))
    job = ("detect", "Line", "grid.json", "--model", "exact", "--match", "part", "--json")
    assert [len(cli(*job, *more).records[0]["instances"]) for more in ((), ("--library", "own"))] == [2, 1]
    assert "Mine is valid" in cli("check", "Line", "--library", "own").out
    assert "Rect is valid for shapes" in cli("check", "Rect", "--model", "shapes").out


def test_a_file_of_the_library_means_what_its_author_meant(tmp_path):
    own = folder_of(tmp_path, "Line", "object", "Frame", "Rect")
    for name in ("EmptyFrame", "RectE1a"):
        plain, beside = (Resolver(read_vocabulary("grid"), Library(each)).plan(name) for each in ((), own))
        assert [slot.kind.name for slot in beside.every_slot] == [slot.kind.name for slot in plain.every_slot]
        assert beside.primitives == plain.primitives


def test_a_file_may_be_defined_by_the_word_that_it_hides(tmp_path):
    own = folder_of(tmp_path, "Line", text="parts: {a: [Line, vertical]}")
    assert len(zeroc.detect(GRID, "Line", model="exact", library=own, match="part").instances) == 1


def test_a_file_that_needs_another_models_words_hides_nothing(tmp_path):
    own = Library(folder_of(tmp_path, "Rect", "Square"))
    assert whose(Resolver(read_vocabulary("shapes"), own).plan("Rect").slots[0].kind) == "model"
    assert not Asker(Resolver(read_vocabulary("reascan"), own)).question("Is there a square?").concepts


def test_under_word_vectors_a_question_still_says_why_a_library_concept_fails(tmp_path):
    asker = Asker(Resolver(read_vocabulary("clevr"), Library(folder_of(tmp_path, "Ball", text="parts: {a: object}"))))
    with pytest.raises(zeroc.ConceptError, match='clevr never learned "Line"'):
        asker.question("How many Fshapes are there?")
    with pytest.raises(zeroc.ConceptError, match='clevr never learned "pixel"'):
        asker.question("Is the cube a Pixel or a Plus?")
    assert asker.question("Is there a ball?").concepts and asker.program("exists(Object, lambda x: ball(x))").concepts
    assert str(asker.question("Is there a block?").program) == "exists(Object, lambda x: cube(x))"


def test_only_a_concept_hides_a_name(tmp_path):
    for name in ("line", "lshape"):
        (tmp_path / f"{name}.json").write_text(json.dumps(GRID.tolist()))
    uses = folder_of(tmp_path, "Uses", text="parts: {a: {is: Line, count: 2}, b: {is: Lshape, count: 1}}")
    assert zeroc.detect(GRID, uses / "Uses.yaml", model="exact").present
    assert zeroc.ask(GRID, "How many lines are there?", model="exact", library=uses).answer == "2"
    (tmp_path / "Line.yaml").write_text("parts: {a: Lien}")
    with pytest.raises(zeroc.ConceptError, match=r'Line.yaml:1: unknown concept or predicate "Lien"'):
        zeroc.detect(GRID, uses / "Uses.yaml", model="exact")


def test_an_added_word_comes_before_the_library_but_an_installed_one_after_the_model():
    frame, square = (zeroc.predicate(lambda part: True, name=name) for name in ("frame", "square"))
    model = zeroc.load_model("exact")
    assert Plugins(installed=(frame, square)).words_for(model.predicates) == [frame]
    assert Plugins(named=(frame, square)).words_for(model.predicates) == [frame, square]
    program = "count(Object, lambda x: frame(x))"
    assert [zeroc.ask(GRID, program=program, model=m).answer for m in (model, model.with_predicates(frame))] == [
        "0",
        "2",
    ]


IN_THE_LIBRARY = ("Rect", "Plus", "Lshape")
_FOLDERS = count()


@seed(27)
@given(
    name=st.sampled_from([*IN_THE_LIBRARY, "Otter", "Raft"]),
    has_file=st.booleans(),
    word=st.sampled_from([None, "primitive", "attribute", "relation"]),
    spell=st.sampled_from([str, str.lower, str.upper]),
)
def test_every_way_to_name_a_kind_finds_the_first_that_can_be_one(tmp_path, name, has_file, word, spell):
    words = dict(read_vocabulary("exact").predicates)
    if word:
        words |= by_key([Predicate(name, 1 + (word == "relation"), proposes=word == "primitive")])
    own = folder_of(tmp_path / str(next(_FOLDERS)), *[name] * has_file, text="name: Mine\nparts: {a: Line}")
    resolver = Resolver(Vocabulary("made up", words), Library(own))
    holders = {"user": has_file, "model": word == "primitive", "library": name in IN_THE_LIBRARY}
    expected = next((holder for holder, holds in holders.items() if holds), None)

    if word == "attribute":
        (slot,) = resolver.plan({"parts": {"a": [spell(name), "object"]}}).slots
        assert (slot.kind.name, [each.name for each in slot.attributes]) == ("object", [name])
        assert not Asker(resolver).program(f"exists(Object, lambda x: {spell(name)}(x) and object(x))").concepts
    if word == "relation":
        (link,) = resolver.plan({"parts": {"a": "Line", "b": "Line"}, "relations": [["a", spell(name), "b"]]}).links
        assert link.predicate.name == name
    if expected is None:
        with pytest.raises(zeroc.ConceptError):
            resolver.plan({"parts": {"a": spell(name)}})
        return
    assert whose(resolver.plan({"parts": {"a": spell(name)}}).slots[0].kind) == expected
    alone = resolver.plan(spell(name))
    assert whose(alone.slots[0].kind if alone.slots[0].kind.name == name else alone) == expected
    asker = Asker(resolver)
    for query in (asker.program(f"exists(Object, lambda x: {spell(name)}(x))"), asker.question(f"Is there a {name}?")):
        assert whose(next(iter(query.concepts.values()), None)) == expected
