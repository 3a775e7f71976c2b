"""Run by an installed wheel's Python: use it offline in an empty folder, and run the manual's examples."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

checkout, folder = map(Path, sys.argv[1:])
os.chdir(folder)


def refuse(*_):
    raise AssertionError("the package tried to use the network")


socket.socket.connect = refuse

import zeroc  # noqa: E402

assert checkout not in Path(zeroc.__file__).parents
for weights in (checkout / "zeroc" / "weights").iterdir():
    assert zeroc.load_model(weights.name).name == weights.name
for concept in (checkout / "concepts").glob("*.yaml"):
    assert zeroc.load_concept(concept.stem).parts
letter = [[int(cell) for cell in row] for row in ("000000", "011100", "010000", "011100", "010000", "000000")]
assert zeroc.detect(letter, "Fshape").present and not zeroc.detect(letter, "Eshape").present

# A block marked "run" is an example; one marked with a file name is written to that file.
environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
examples = 0
shutil.copytree(checkout / "docs" / "examples", "examples")
for page in (checkout / "README.md", *sorted((checkout / "docs").glob("*.md"))):
    for language, mark, text in re.findall(r"^```(\w+) (\S+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if mark == "run":
            examples += 1
            command = [sys.executable, "-c", text] if language == "python" else ["bash", "-ec", text]
            subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        else:
            Path(mark).write_text(text)
assert examples
print(f"The wheel detects offline, and {examples} examples of the manual run.")
