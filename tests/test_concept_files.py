import json

import jsonschema
import networkx as nx
import pytest
from drawings import ROOT
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

import zeroc
from zeroc.concepts.library import Library
from zeroc.concepts.resolver import Resolver
from zeroc.io.manifests import read_vocabulary

SCHEMA = json.loads((ROOT / "zeroc/concepts/concept.schema.json").read_text())
TWO = "parts: {a: Line, b: Line}\nrelations:\n"


def plan(concept, model="exact", library=()):
    return Resolver(read_vocabulary(model), Library(library)).plan(concept)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TWO + "  - [a, paralel, b]", 3, 'unknown relation "paralel"; did you mean "parallel"?'),
        (TWO + "  - [a, faces, b]\n  - [a, faces, c]", 4, 'undeclared part "c"'),
        (TWO + "  - [a, faces, a]", 3, "to itself"),
        (TWO + "  - [a, faces]", 3, "[part, relation, part]"),
        (TWO + "  - [a, inside, b]\n  - [b, inside, a]", 4, "both ways"),
        (TWO + "  - [a, inside, b]\n  - [a, encloses, b]", 4, "both ways"),
        (TWO + "  - [a, faces, b]\n  - [b, not faces, a]", 4, "both required and negated"),
        (TWO + "  - [a, vertical, b]", 3, "describes one part"),
        ("parts:\n  a: Line\n  a: Line", 3, 'repeated key "a"'),
        ("parts:\n  a: Line\n  A: Line", 3, 'repeated part "A"'),
        ("parts: {a: Line}\nrelation: []", 2, 'did you mean "relations"?'),
        ("name: Empty\nparts: {}", 1, "no parts"),
        ("format: 4\nparts: {a: Line}\nnew: 1", 1, "format 4"),
        ("parts:\n  a: Lien", 2, 'did you mean "Line"?'),
        ("parts:\n  a: vertical", 2, "exactly one primitive"),
        ("parts:\n  a: [Line, Rect]", 2, "exactly one primitive"),
        ("parts:\n  a: not Line", 2, "negated"),
        ("parts:\n  a: bad", 2, "circular definition"),
        ("parts:\n  a: ./absent.yaml", 2, "no such file"),
        ("parts: {a: Block, b: Line}\nrelations:\n  - [a, faces, b]", 3, 'applies to a Line, but "a" is a Block'),
        ("parts:\n\ta: Line", 2, "spaces, not tabs"),
        ("", 1, "empty"),
    ],
)
def test_a_bad_file_gets_its_line_and_cause(tmp_path, text, line, cause):
    (path := tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(zeroc.ConceptError) as error:
        plan(path)
    assert (
        str(error.value).startswith(f"{path}:{line}: ") and cause in str(error.value) and "\n" not in str(error.value)
    )


def test_names_stay_text_in_any_case_and_encoding(tmp_path):
    text = "PARTS: {on: line, no: LINE, 1: Line, 縦: Line}\r\n"
    text += "Relations:\r\n- [ON, Perp-Edge, no]\r\n- [1, NOT faces, 縦]\r\n"
    for encoding in ("utf-8-sig", "utf-16"):
        (path := tmp_path / "odd.yaml").write_bytes(text.encode(encoding))
        assert [term.label for term in plan(path).terms][-3:] == ["Line(縦)", "perp_edge(on, no)", "not faces(1, 縦)"]


def test_json_may_hold_tabs_and_reports_lines(tmp_path):
    document = {"parts": {"😀": "Line", "b": "Line"}, "relations": [["😀", "faces", "b"]]}
    (path := tmp_path / "a.json").write_text(json.dumps(document, indent="\t"))
    assert list(zeroc.load_concept(path).parts) == ["😀", "b"]
    path.write_text('{"parts": {"a": "Line"},\n "relations": [["a", "faces", "z"]]}')
    with pytest.raises(zeroc.ConceptError, match=r"a.json:2: undeclared"):
        zeroc.load_concept(path)


@pytest.mark.parametrize("edges", ["edges", "links"])
def test_node_link_json_loads_under_either_key(tmp_path, edges):
    concept = zeroc.load_concept("Zshape")
    (path := tmp_path / "z.json").write_text(json.dumps(nx.node_link_data(concept.to_networkx(), edges=edges)))
    assert zeroc.diff(path, concept).isomorphic and zeroc.load_concept(path).name == "Zshape"


NAMES = st.one_of(
    st.sampled_from(["on", "no", "1", "null", "a: b", "#x", "<&>", "$x$", "[", "é'\""]),
    st.text("abc縦_ -", min_size=1).map(str.strip).filter(bool),
)


@st.composite
def concepts(draw):
    names = draw(st.lists(NAMES, min_size=2, max_size=4, unique_by=lambda name: name.replace("-", "_")))
    kinds = st.sampled_from(["Line", ["Line", "vertical"], ["Line", "not horizontal"], "Rect"])
    pairs = st.permutations(names).map(lambda order: order[:2])
    edges = draw(
        st.lists(st.tuples(pairs, st.sampled_from(["faces", "not inside", "not ends_on", "crosses"])), max_size=5)
    )
    relations = [[first, word, second] for (first, second), word in edges]
    return zeroc.Concept.from_dict(
        {"name": draw(NAMES), "parts": {name: draw(kinds) for name in names}, "relations": relations}
    )


@given(concepts(), st.sampled_from([".yaml", ".json", ".graphml", "node-link"]))
def test_every_format_returns_the_same_labelled_graph(tmp_path, concept, form):
    path = tmp_path / f"saved{'.json' if form == 'node-link' else form}"
    zeroc.save_concept(concept, path, node_link=form == "node-link")
    for loaded in (zeroc.load_concept(path), zeroc.Concept.from_networkx(concept.to_networkx())):
        assert (loaded.name, loaded.parts, set(loaded.relations)) == (
            concept.name,
            concept.parts,
            set(concept.relations),
        )
    jsonschema.validate(concept.to_dict(), SCHEMA)


@given(
    st.lists(
        st.sampled_from([*"[]{}:,-\n &*!|>?'\"%\t", "parts", "relations", "nodes", "Line", "a", "not", "id"]),
        max_size=25,
    ),
    st.sampled_from([".yaml", ".json", ".graphml"]),
)
def test_any_text_loads_or_gets_one_line(tmp_path, tokens, suffix):
    (path := tmp_path / f"fuzz{suffix}").write_text("parts: " + "".join(tokens))
    try:
        assert plan(path).size >= 1
    except zeroc.ConceptError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)


def test_the_schema_accepts_the_library_and_refuses_faults():
    for path in (ROOT / "concepts").glob("*.yaml"):
        jsonschema.validate(YAML(typ="safe").load(path), SCHEMA)
    for bad in (
        {"parts": {}},
        {"parts": {"a": "Line"}, "extra": 1},
        {"parts": {"a": "Line"}, "relations": [["a", "b"]]},
    ):
        assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(bad)


def test_a_name_is_a_neighbour_then_in_a_given_folder_then_in_the_library(tmp_path):
    assert (plan("RectE2a").size, plan("RectE2a", "shapes").size) == (12, 3)
    (shelf := tmp_path / "shelf").mkdir()
    (top := tmp_path / "top.yaml").write_text("parts: {a: rect}")
    (shelf / "Rect.json").write_text('{"parts": {"a": "Line", "b": "Line"}}')
    assert (plan(top).size, plan(top, library=shelf).size) == (4, 2)
    (tmp_path / "RECT.yaml").write_text("parts: {a: Line, b: Line, c: Line}")
    assert (plan(top, library=shelf).size, plan(top, "shapes", shelf).size) == (3, 1)


def test_a_file_reference_survives_saving_elsewhere(tmp_path):
    (tmp_path / "zed.yaml").write_text("parts: {a: Zshape}")
    (tmp_path / "top.yaml").write_text("parts: {a: ./zed.yaml}")
    zeroc.save_concept(zeroc.load_concept(tmp_path / "top.yaml"), tmp_path / "other" / "top.json")
    assert plan(tmp_path / "other" / "top.json").size == 3


def test_a_word_that_the_model_lacks_names_those_that_know_it():
    with pytest.raises(
        zeroc.ConceptError, match=r'shapes never learned "Line"; these did: contrastive, diagram, exact'
    ):
        plan("Fshape", "shapes")


def test_limits_are_counted_without_expanding(tmp_path):
    def chain(levels, parts):
        (tmp_path / "n0.yaml").write_text("parts: {a: Line}")
        for level in range(1, levels):
            (tmp_path / f"n{level}.yaml").write_text(
                "parts:\n" + "".join(f"  p{n}: n{level - 1}\n" for n in range(parts))
            )
        return plan(tmp_path / f"n{levels - 1}.yaml")

    assert chain(16, 1).levels == 16 and chain(7, 2).size == 64
    with pytest.raises(zeroc.ConceptError, match="16 levels"):
        chain(17, 1)
    with pytest.raises(zeroc.ConceptError, match="64 primitive parts"):
        chain(15, 9)
    bomb = "parts:\n  a0: &a0 [Line]\n" + "".join(
        f"  a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
    )
    for text, cause in ((bomb, "needs a kind"), ("#" * 1_000_001, "1 MB"), ("[" * 2000, "too deeply")):
        (path := tmp_path / "big.yaml").write_text(text)
        with pytest.raises(zeroc.ConceptError, match=cause):
            plan(path)
