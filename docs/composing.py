"""Draw docs/study.png and docs/composing.png, by running the study in docs/composing.md."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

page = Path(__file__).with_suffix(".md")
study = re.findall(r"^## A small study.*?^```python\n(.*?)^```", page.read_text(), re.M | re.S)[0]
with tempfile.TemporaryDirectory() as folder:
    subprocess.run([sys.executable, "-c", study], cwd=folder, check=True)
    shutil.copy(Path(folder, "study.png"), page.with_name("study.png"))
    shutil.copy(Path(folder, "chains.png"), page.with_suffix(".png"))
