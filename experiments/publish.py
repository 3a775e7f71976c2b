"""Copy the results in experiments/results into the marked blocks of docs/results.md and the models' cards."""

import json
import re
from pathlib import Path

from zeroc.evaluation.tables import COLUMNS, markdown, page, rows

ROOT = Path(__file__).parent.parent
RESULTS = {path.stem: json.loads(path.read_text()) for path in sorted((ROOT / "experiments/results").glob("*.json"))}


def block(name: str) -> str:
    """Return an experiment's table with its method."""
    if name == "benchmark":
        return (ROOT / "experiments/results/benchmark.md").read_text()
    results = RESULTS[name]
    method = f"`zeroc experiment {name} -o DIR --data DATA`, seed {results['seed']}, on {results['hardware']}."
    return f"{page(results)}\n{method}\n"


def pages() -> dict[Path, str]:
    """Return what each generated page should hold."""
    path = ROOT / "docs/results.md"
    marked = r"(<!-- ([\w-]+) -->\n).*?(<!-- /\2 -->)"
    found = {path: re.sub(marked, lambda match: match[1] + block(match[2]) + match[3], path.read_text(), flags=re.S)}
    for card in (ROOT / "zeroc/weights").glob("*/card.md"):
        trials = (trial for name, results in RESULTS.items() if "table-" not in name for trial in results["trials"])
        own = [trial for trial in trials if trial["model"] == card.parent.name]
        measured = "\n## Measured\n\nThe project's docs/results.md gives the method.\n\n"
        measured += markdown(COLUMNS, rows(own))
        found[card] = card.read_text().partition("\n## Measured")[0] + measured
    return found


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
