import ast
import configparser

import pytest
from drawings import ROOT

import zeroc

#: Each layer may import the layers before it.
LAYERS = [
    "errors",
    "vocabulary",
    "files",
    "settings",
    "workers",
    "notebook",
    "graphs",
    "images",
    "energy",
    "data",
    "inference",
    "api",
    "reasoning",
    "figures",
    "training",
    "teaching",
    "evaluation",
    "cli",
]


def test_setup_lists_every_package():
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    folders = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "zeroc").rglob("__init__.py")}
    assert set(config["options"]["packages"].split()) == folders | {"zeroc.library", "zeroc.recipes", "zeroc.configs"}
    assert not [path for name in ("concepts", "datasets") for path in (ROOT / name).rglob("*.py")]


def test_imports_run_one_way():
    for path in (ROOT / "zeroc").rglob("*.py"):
        layer = path.relative_to(ROOT / "zeroc").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())) if layer in LAYERS else ():
            if isinstance(node, ast.ImportFrom) and node.module.startswith("zeroc."):
                imported = node.module.split(".")[1]
                assert LAYERS.index(imported) <= LAYERS.index(layer), f"{path} imports {node.module}"
                assert (layer, imported) != ("inference", "data") or path.name == "exact.py"


def test_the_public_names_resolve():
    assert all(getattr(zeroc, name).__doc__ for name in zeroc.__all__)


@pytest.mark.parametrize("folder", sorted((ROOT / "zeroc/weights").iterdir()), ids=lambda folder: folder.name)
def test_a_shipped_model_is_whole_and_small(folder):
    assert {"card.md", "model.json", "recipe.yaml", "weights.safetensors"} == {path.name for path in folder.iterdir()}
    assert sum(path.stat().st_size for path in folder.iterdir()) < 5_000_000
    assert zeroc.load_model(folder).name == folder.name
