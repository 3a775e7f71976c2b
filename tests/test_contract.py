"""What every domain and every predicate promises, checked on each shipped model and on those from outside."""

import pickle
import runpy
from functools import cache

import numpy as np
import pytest
from drawings import BOXED_F, LETTERS, ROOT, beside
from mock_detector import photograph
from shapes3d import chair, cloud

import zeroc
from zeroc.core.cells import Sets
from zeroc.core.examples import Example
from zeroc.data.flat_shapes import FlatShapes
from zeroc.domains.strokes.computed.patches import PatchField
from zeroc.io.manifests import own_vocabulary, read_domain, shipped_names

GOLDEN = ROOT / "tests/fixtures/golden"
BUSY = beside(BOXED_F, LETTERS["Rect"], LETTERS["Plus"], 3 * LETTERS["Eshape"], np.rot90(LETTERS["Hshape"]))
#: An image for each domain. A new domain fails here until it has one.
IMAGES = {
    "grid": BUSY,
    "drawing": GOLDEN / "drawing.png",
    "linework": GOLDEN / "construction.png",
    "render": GOLDEN / "solid.png",
    "solids": GOLDEN / "solid.png",
    "space": cloud(chair()),
    "labelled": FlatShapes().example(9, 0).image,
    "photo": photograph(("person", 2, 10, 19, 17), ("horse", 22, 4, 40, 30), ("person", 30, 50, 50, 56)),
    "tabletop": GOLDEN / "table.png",
    "tabletop.outlined": GOLDEN / "table.png",
    "tileworld": GOLDEN / "world.png",
    "tileworld.placed": GOLDEN / "world.png",
}
MODELS = [
    *shipped_names(),
    str(ROOT / "tests/fixtures/format1/taught"),
    *map(str, sorted((ROOT / "tests/fixtures/format1").glob("first_*"))),
    str(ROOT / "tests/fixtures/format2/flat"),
]
pytestmark = pytest.mark.usefixtures("owl")
WORDS = [(model, word) for model in MODELS for word in own_vocabulary(model).predicates]
OTHERS = {"outside": ("patch", "plump"), "supplied": ("cup", "full", "beside", "inside", "encloses", "left_of")}
WORDS += [(model, word) for model, words in OTHERS.items() for word in words]
CHANGED = {
    "turn": lambda image: np.rot90(image[::-1], 2).T,
    "stretch": lambda image: np.repeat(image, np.where((image[1:] == image[:-1]).all(1).tolist() + [False], 3, 1), 0),
    "recolouring": lambda image: np.where(image == 2, 1, image),
}


def short(value):
    return value.rpartition("/")[2]


@cache
def scene(model):
    if model == "outside":
        beads = runpy.run_path(str(ROOT / "docs/examples/beads.py"))
        return zeroc.scene(beads["Scattered"]().example(0, 0).image, beads["patches"])
    if model == "supplied":
        parts = [{"kind": "cup", "box": box} for box in ((0, 0, 8, 8), (2, 2, 4, 4), (0, 9, 3, 9))]
        return zeroc.Scene.from_parts(parts, (10, 10), {"full": [1, 0, 0.7], "beside": np.tri(3) * 0.9})
    image = ROOT / "docs/examples/arrows.txt" if short(model) == "taught" else IMAGES[read_domain(model).kind]
    found = zeroc.scene(image, model, device="cpu")
    return found.having(word.name for word in found.model.predicates.values() if word.proposes)


def test_every_domain_is_under_contract():
    shipped = {path.parent.name for path in (ROOT / "zeroc/domains").glob("*/domain.py")}
    domains = [type(scene(model).model.domain) for model in (*MODELS, "supplied")]
    assert shipped == {each.__module__.split(".")[2] for each in domains if "legacy" not in each.__module__}


@pytest.mark.parametrize("model", [*MODELS, *OTHERS], ids=short)
def test_a_domain_maps_cells_to_pixels_and_back(model):
    field, domain = scene(model).field, scene(model).model.domain
    cells = field.cells
    assert cells.planes.shape == (len(cells), domain.planes)
    assert (np.diff(cells.region) >= 0).all() and cells.sizes.all() and len(scene(model).parts) >= 2
    for number, part in zip(scene(model).listed, scene(model).parts, strict=True):
        assert (
            part.mask.shape == field.image.shape[: 1 if model == "space" else 2]
            and part.mask.sum() == len(part.pixels) > 0
        )
        if isinstance(field, PatchField) and field.patches_among(scene(model).members[number]):
            assert tuple(field.boxes(Sets.of([scene(model).members[number]]))[0, :4]) == part.box
            continue  # A patch lies over the ink, whose cells keep their pixels.
        # A detector's boxes all overlap, so no pixel has an owner.
        assert model == "photo" or set(field.cells_under(part.mask)) & set(scene(model).members[number])
        if model != "supplied":  # Supplied parts may overlap, and each is one cell.
            assert set(field.cells_under(part.mask)) <= set(scene(model).members[number])


@pytest.mark.parametrize("model", MODELS, ids=short)
def test_a_scene_depends_on_neither_its_batch_nor_a_copy_of_its_model(model):
    own = scene(model)
    copy, image = pickle.loads(pickle.dumps(own.model)) if model != "exact" else own.model, own.field.image
    given = (Example(np.ascontiguousarray(each), []).shown(copy.domain.medium) for each in (image[::-1], image))
    fields = list(map(copy.domain.encode, given))
    again, own = copy.scenes(fields)[1], own.having()
    assert [part.pixels.tolist() for part in again.parts] == [part.pixels.tolist() for part in own.parts]
    assert all(np.allclose(again.scores(word), own.scores(word), atol=1e-3) for word in copy.predicates)


@pytest.mark.parametrize(("model", "name"), WORDS, ids=short)
def test_a_predicate_keeps_its_signature(model, name):
    own = scene(model)
    word, scores, kinds = own.model.predicates[name], own.scores(name), [part.kind for part in own.parts]
    assert scores.shape == (len(kinds),) * word.arity and ((scores >= 0) & (scores <= 1)).all()
    assert not scores[[not word.applies_to(kind) for kind in kinds]].any()
    holds = scores > 0.5
    if word.symmetric:
        assert np.allclose(scores, scores.T, atol=1e-4)
    if word.one_way:
        assert not (holds & holds.T).any()
    if word.converse in own.model.predicates:
        assert np.mean(holds == (own.scores(word.converse) > 0.5).T) > 0.95
    # A program and the table say the same, so every job reads one set of scores.
    inner = "".join(f"exists(Object, lambda {x}: " for x in "ab"[: word.arity])
    named = "".join(
        f"({kind}(a) or thing(a)) and " for kind in {*kinds} if not own.model.predicates[kind.lower()].basic
    )
    if name == "square" and named:  # With no other kind, it would be the library's Square.
        named = "object(a) and "
    value = zeroc.evaluate(f"{inner}{named}{name}({', '.join('ab'[: word.arity])}){')' * word.arity}", own)
    assert value.item() == pytest.approx(scores.max(), abs=1e-5)


@pytest.mark.parametrize("change", CHANGED)
@pytest.mark.parametrize("model", ["exact", "grid"])
def test_a_word_survives_what_it_says_it_does(model, change):
    before, after = scene(model), zeroc.scene(CHANGED[change](BUSY), model)
    for word in before.model.predicates.values():
        if change in word.survives:
            assert (before.scores(word.name) > 0.5).sum() == (after.scores(word.name) > 0.5).sum(), word.name
