import ast
import configparser
import json
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from importlib.metadata import version

import networkx as nx
import pytest
from drawings import LETTERS, ROOT

import zeroc
from zeroc.core import registry
from zeroc.core.names import RESERVED
from zeroc.io.manifests import shipped_names

#: Each layer may import the layers before it.
LAYERS = [
    "core",
    "concepts",
    "energy",
    "propose",
    "match",
    "acquisition",
    "io",
    "questions",
    "training",
    "domains",
    "data",
    "legacy",
    "figures",
    "api",
    "experiments",
    "cli",
]
GENERIC = [
    path
    for name in ("core", "energy", "propose", "match", "acquisition", "training")
    for path in (ROOT / "zeroc" / name).rglob("*.py")
]


def test_setup_lists_every_package():
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    folders = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "zeroc").rglob("__init__.py")}
    folders = {name for name in folders if not name.startswith("zeroc.domains.")}  # They ship as its data.
    assert set(config["options"]["packages"].split()) == folders | {"zeroc.library", "zeroc.recipes", "zeroc.configs"}
    assert not [path for name in ("concepts", "datasets") for path in (ROOT / name).rglob("*.py")]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module == "zeroc":
            yield from (alias.name for alias in node.names if alias.name in LAYERS)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("zeroc."):
            yield node.module.split(".")[1]


def test_imports_run_one_way():
    upward = set()
    for path in (ROOT / "zeroc").rglob("*.py"):
        layer = path.relative_to(ROOT / "zeroc").parts[0].removesuffix(".py")
        for imported in imported_layers(path) if not layer.startswith("__") else ():
            if LAYERS.index(imported) > LAYERS.index(layer):
                upward.add((path.relative_to(ROOT / "zeroc").as_posix(), imported))
    assert not upward


@cache
def modules():
    """Map each module's name to its syntax tree."""
    found = {}
    for path in (ROOT / "zeroc").rglob("*.py"):
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        found[name] = ast.parse(path.read_text())
    return found


def imported(node):
    """Yield the dotted name of all that some code imports when it runs, inside functions too."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
        yield from (each.value for each in node.args[:1] if isinstance(each, ast.Constant))
    for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if for_types else ast.iter_child_nodes(node):
        yield from imported(child)


def import_graph(trees):
    graph = nx.DiGraph()
    for module, tree in trees.items():
        for name in imported(tree):
            home = name if name in trees else name.rpartition(".")[0]
            if home in trees:
                graph.add_edge(module, home)
    return graph


def circles(graph):
    """Return a circle from each knot of modules that import one another."""
    knots = (knot for knot in nx.strongly_connected_components(graph) if len(knot) > 1)
    return [[module for module, _ in nx.find_cycle(graph.subgraph(knot))] for knot in knots]


def test_a_circle_is_seen_inside_a_function():
    one = ast.parse("def late():\n    from pack.other import thing")
    others = {"from pack import one": 1, "import pack.one": 1, "if TYPE_CHECKING:\n    import pack.one": 0}
    for text, count in others.items():
        assert len(circles(import_graph({"pack.one": one, "pack.other": ast.parse(text)}))) == count


def test_no_modules_import_each_other_in_a_circle():
    assert circles(import_graph(modules())) == []


def test_one_module_opens_the_legacy_code_and_only_by_name():
    inside = {name for name in modules() if f"{name}.".startswith("zeroc.legacy.")}
    assert {module for module, home in import_graph(modules()).edges if home in inside} <= inside
    naming = {name for name, tree in modules().items() if "zeroc.legacy" in ast.unparse(tree)}
    assert naming - inside == {"zeroc.io.storage"}


def test_no_module_tests_a_flag_of_a_domain():
    flags = {"guessing", "curves", "inexact", "oriented", "separate", "augments", "pictures"}
    read = set()
    for module, tree in modules().items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and node.attr in flags and "domain" in ast.unparse(node.value).lower():
                read.add((module, node.attr))
    assert read == set()


def test_a_class_name_is_used_once():
    homes = defaultdict(list)
    for module, tree in modules().items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(module)
    assert {name: own for name, own in homes.items() if len(own) > 1} == {}


@pytest.mark.parametrize("path", GENERIC, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_generic_layers_name_no_domain_and_no_shipped_word(path):
    text, words = path.read_text(), {word.name for word in registry.shipped_words().values()}
    domains = {folder.parent.name for folder in (ROOT / "zeroc/domains").glob("*/domain.py")} - {"supplied"}
    names = domains | set(shipped_names()) | set(registry.generators())
    constants = {node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant)}
    if path == ROOT / "zeroc/core/names.py":
        constants -= RESERVED  # The program language's own "object", which some domains also have as a word.
    if path == ROOT / "zeroc/core/parts.py":
        constants -= {"box"}  # The key under which a record has the attribute of that name.
    assert constants & (words | names) <= {"symmetric", "region", "right", "pixel"}  # Fields, a side and a unit.
    # In prose and in identifiers too, apart from what is also plain English.
    unmistakable = {word for word in words if "_" in word or word[0].isupper()} | {"grid", "drawing", "tabletop"}
    assert not set(re.findall(r"\w+", text)) & (unmistakable | {"clevr", "reascan", "render3d", "CLEVR", "ReaSCAN"})
    assert "domains" not in set(imported_layers(path))


#: What no detection of a letter needs, and what only a drawing does.
HEAVY = ["matplotlib", "rich", "sklearn", "pytorch_lightning", "torch._dynamo", "lark", "trimesh", "loky"]
HEAVY += ["scipy.signal", "scipy.stats", "scipy.optimize", "zeroc.acquisition", "zeroc.questions", "zeroc.training"]
FOR_DRAWINGS = ["networkx", "skimage", "zeroc.domains.strokes.domain", "zeroc.energy.curves"]
FOR_DRAWINGS += ["PIL.Image", "scipy.sparse", "scipy.special", "scipy.ndimage", "scipy.linalg"]


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        (["check", "Eshape"], ["torch", "numpy", "networkx"]),
        (["detect", "Lshape", "l.json", "--model", "exact"], ["torch", "networkx", "skimage", *HEAVY]),
        (["detect", "Eshape", "l.json"], HEAVY + FOR_DRAWINGS),
        (["detect", "Fshape", ROOT / "tests/fixtures/golden/drawing.png"], HEAVY),
    ],
)
def test_light_commands_start_without_heavy_libraries(tmp_path, arguments, unneeded):
    (tmp_path / "l.json").write_text(json.dumps(LETTERS["Lshape"].tolist()))
    command = [sys.executable, "-v", "-m", "zeroc", *arguments]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    loaded = set(re.findall(r"^import '([\w.]+)'", run.stderr, re.MULTILINE))
    assert run.returncode == 0 and "shape" in run.stdout and "zeroc.cli.main" in loaded
    if "skimage.morphology" in loaded and version("scikit-image").startswith("0.24."):
        loaded.remove("matplotlib")  # That release imports it itself, to see whether it is there.
    assert not loaded.intersection(unneeded)


def test_the_public_names_resolve():
    assert all(getattr(zeroc, name).__doc__ for name in zeroc.__all__)


@pytest.mark.parametrize("folder", sorted((ROOT / "zeroc/weights").iterdir()), ids=lambda folder: folder.name)
def test_a_shipped_model_is_whole_and_small(folder):
    assert {"card.md", "model.json", "recipe.yaml", "weights.safetensors"} == {
        path.name for path in folder.iterdir()
    } - {"first.yaml"}
    assert sum(path.stat().st_size for path in folder.iterdir()) < 5_000_000
    assert zeroc.load_model(folder).name == folder.name
