"""Copy the results in experiments/results into the marked blocks of the README and the docs, and the models' cards.

Folders of finished runs may be named first. Their results replace those in experiments/results; the rows that
``--shipped`` left out stay, and are marked as earlier.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from zeroc.experiments.config import read_experiment
from zeroc.experiments.tables import COLUMNS, markdown, page, rows

ROOT = Path(__file__).parent.parent
RESULTS = {path.stem: json.loads(path.read_text()) for path in sorted((ROOT / "experiments/results").glob("*.json"))}


def trial_of(experiment: str, start: str) -> Any:
    """Return the first trial of an experiment whose label, and then column or model, start so."""
    trials = RESULTS[experiment]["trials"]
    return next(each for each in trials if f"{each['label']}, {each.get('column') or each['model']}".startswith(start))


class Headline(NamedTuple):
    """A row of a summary: one trial's measure, beside its baselines and its published figure."""

    says: str
    experiment: str
    trial: str
    measure: str = "accuracy"
    #: Whose the published figure is.
    paper: str = "ZeroC"
    #: The experiment and the trial that measure the same with formulas in place of the learned words.
    computed: tuple[str, str] | None = None

    def baselines(self) -> str:
        """List what the figure is to be compared with."""
        trial = trial_of(self.experiment, self.trial)
        found = [f"{name} {trial['measures'][name]['value']}" for name in NEAREST if name in trial["measures"]]
        if self.computed:
            found.append(f"geometry {trial_of(*self.computed)['measures'][self.measure]['value']}")
        if self.measure in trial["published"]:
            found.append(f"{self.paper} {trial['published'][self.measure]}")
        return "; ".join(found) or "none"

    def row(self) -> tuple[object, ...]:
        """Look its figures up."""
        trial = trial_of(self.experiment, self.trial)
        figures = trial["measures"][self.measure]
        if self.measure.startswith("F1"):  # The results have it as a share.
            figures = figures | {name: round(100 * figures[name], 1) for name in ("value", "low", "high")}
        ours = "**{value}** ({low} to {high}, n {n})".format(**figures)
        return self.says, trial["data"], ours, self.baselines()


#: The measures that are the accuracy of the nearest stored example.
NEAREST = ("Hausdorff", "Chamfer")
#: The README's rows, which are all of shipped models.
LEADING = (
    Headline(
        "Grids: HD-Letter detection, IoU",
        "detection",
        "HD-Letter detection, the paper's",
        "IoU",
        computed=("detection", "The same, exact"),
    ),
    Headline(
        "Drawings: three shapes, from written files", "strokes", "Triangle", computed=("geometry", "Computed, Hand")
    ),
    Headline(
        "Drawings: eight things, from five examples each",
        "strokes",
        "Things, from five",
        computed=("geometry", "Computed, Quick"),
    ),
    Headline("Letters: twenty-way from one example, `--upright`", "strokes", "The same letters", paper="BPL"),
    Headline("Pages: flowcharts, F1 of links", "pages", "Flowcharts", "F1 of links"),
    Headline("Pages: processes drawn by hand, F1 of links", "pages", "Processes", "F1 of links"),
    Headline("3D scenes: E, F and A, each from one grid", "transfer", "E, F and A, one object"),
    Headline("Clouds: three kinds of furniture, from five examples each", "space", "The same, from five"),
    Headline("Questions, from text and pixels", "questions", "Official questions, real", paper="NeSyCoCo"),
)
FURTHER = (
    Headline("HD-Letter classification", "detection", "HD-Letter classification"),
    Headline("HD-Letter graphs acquired", "acquisition", "HD-Letter acquisition", "isomorphic"),
    Headline("HD-Concept classification", "hierarchy", "HD-Concept classification"),
    Headline("HD-Concept detection, IoU", "hierarchy", "HD-Concept detection", "IoU"),
    Headline("ARC tasks whose changed objects an acquired rule picks out", "rules", "Objects that an ARC", "solved"),
    Headline("Printed capitals, from written files", "strokes", "Capitals"),
    Headline("Handwriting, nine concepts", "drawings", "The library's files, Omniglot"),
    Headline("Molecules, the exact number of rings", "pages", "Molecules"),
    Headline("Circuits, F1 of symbols from one picture each", "pages", "Circuits", "F1 of symbols"),
    Headline("Processes drawn by hand, F1 of shapes", "pages", "Processes", "F1 of shapes"),
    Headline("3D letters behind a pole, six-way, from the files for grids", "solids", "Six letters, behind"),
    Headline("3D wire figures, each from one drawing", "solids", "Four wire"),
    Headline("Chair, table or cabinet as points, from written files", "space", "Chair, table or cabinet"),
    Headline("Two-part claims about photographs, with no training", "photographs", "From pixels, things of any"),
    Headline("Rules for three classes, from pixels", "rules", "CLEVR-Hans3"),
    Headline(
        "Questions as people typed them, which the grammar reads", "everyday", "People's questions, the last", "read"
    ),
    Headline("CLEVR-SYN, hard", "synonyms", "Official questions", "hard", "NeSyCoCo"),
    Headline("Commands that lead to their object", "reascan", "ReaSCAN's released examples, NeSy"),
    Headline(
        "CoGenT B, trained as in the paper; not shipped",
        "cogent",
        "One reader for every word, as in the paper, B",
        paper="NeSyCoCo",
    ),
    Headline(
        "CoGenT B, with colour read apart; not shipped", "cogent", "Colour read apart from form, B", paper="NeSyCoCo"
    ),
    Headline("Nine circles, after training on 300 labelled pictures; not shipped", "labelled", "Nine circles"),
    Headline(
        "2D to 3D at 32 x 32, IoU, with a model trained for it; not shipped",
        "transfer32",
        "E, F and A",
        "IoU, as published",
    ),
)


def block(name: str) -> str:
    """Return an experiment's table with its method, or a summary."""
    if name in ("headlines", "summary"):
        shown = LEADING if name == "headlines" else FURTHER
        return markdown(("%", "Data", "Here (95% interval)", "Baseline, or published"), [each.row() for each in shown])
    if name == "benchmark":
        return (ROOT / "experiments/results/benchmark.md").read_text()
    results = RESULTS[name]
    method = f"`zeroc experiment {name} -o DIR --data DATA`, seed {results['seed']}, on {results['hardware']}."
    if earlier := dict.fromkeys(f"`{trial['model']}`" for trial in results["trials"] if trial.get("earlier")):
        method += f" The rows of {', '.join(earlier)} are from an earlier run."
    return f"{page(results)}\n{method}\n"


def merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Complete a run under ``--shipped`` with the old rows of the models that it left out."""
    config, fresh = read_experiment(new["name"]), iter(new["trials"])
    if len(new["trials"]) == len(config.trials):
        return new
    shipped = config.untrained().trials
    if len(new["trials"]) != len(shipped):
        sys.exit(f"the run of {new['name']} skipped trials: {new['skipped']}")
    pairs = zip(config.trials, old["trials"], strict=True)
    return new | {"trials": [next(fresh) if trial in shipped else row | {"earlier": True} for trial, row in pairs]}


def pages() -> dict[Path, str]:
    """Return what each generated page should hold."""
    marked = re.compile(r"(<!-- ([\w-]+) -->\n).*?(<!-- /\2 -->)", re.S)
    found = {
        path: marked.sub(lambda match: match[1] + block(match[2]) + match[3], path.read_text())
        for path in (ROOT / "README.md", ROOT / "docs/results.md", *(ROOT / "docs/results").glob("*.md"))
    }
    for card in (ROOT / "zeroc/weights").glob("*/card.md"):
        # Reading an input uses no weights.
        names = [name for name in RESULTS if not name.startswith(("table-", "inputs"))]
        trials = (trial for name in names for trial in RESULTS[name]["trials"])
        own = [trial for trial in trials if trial["model"] == card.parent.name]
        measured = "\n## Measured\n\nThe project's docs/results.md gives the method.\n\n"
        measured += markdown(COLUMNS, rows(own))
        found[card] = card.read_text().partition("\n## Measured")[0] + measured
    return found


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        run = json.loads(Path(folder, "results.json").read_text())
        RESULTS[run["name"]] = whole = merged(RESULTS.get(run["name"], {}), run)
        (ROOT / f"experiments/results/{run['name']}.json").write_text(json.dumps(whole, indent=1) + "\n")
    for path, text in pages().items():
        path.write_text(text)
