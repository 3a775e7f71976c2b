"""An experiment's results as tables. Trials that name a column are set side by side; the others are listed."""

from collections.abc import Iterator, Sequence
from statistics import mean
from typing import Any

COLUMNS = ("trial", "model", "data", "measure", "value", "95% interval", "n", "published")
Trials = Sequence[dict[str, Any]]
Table = tuple[tuple[str, ...], list[tuple[object, ...]]]


def heading(label: str, column: str | None) -> str:
    """Name a trial, with its column if it has one."""
    return ", ".join(filter(None, (label, column)))


def _value(measure: dict[str, Any]) -> object:
    return f"at most {measure['value']}" if measure.get("bound") else measure["value"]


def rows(trials: Trials) -> list[tuple[object, ...]]:
    """Return a row for each measure; a trial is named on its first."""
    found: list[tuple[object, ...]] = []
    for trial in trials:
        model = trial["model"] if trial["method"] == "assign" else f"{trial['model']}, {trial['method']}"
        about = (heading(trial["label"], trial.get("column")), model, trial["data"])
        for name in trial["measures"] or trial["published"]:
            each = trial["measures"].get(name)
            ours = (_value(each), f"{each['low']} to {each['high']}", each["n"]) if each else ("", "", "")
            found.append((*about, name, *ours, trial["published"].get(name, "")))
            about = ("", "", "")
    return found


def _cell(trial: dict[str, Any] | None, name: str) -> str:
    ours, published = (trial["measures"].get(name), trial["published"].get(name)) if trial else (None, None)
    said = [f"**{_value(ours)}** ({ours['low']} to {ours['high']}, n {ours['n']})"] if ours else []
    return ", ".join(said + ([] if published is None else [f"published {published}"]))


def _mean(measures: list[Any]) -> str:
    """A mean over only some of a group would not compare with the others, so it is left out."""
    if not all(measures):
        return ""
    bound = "at most " if any(each.get("bound") for each in measures) else ""
    return f"**{bound}{mean(each['value'] for each in measures):.1f}**"


def _crossed(trials: Trials, name: str) -> Table:
    """Set one measure out by label and column. Labels that share their words up to a colon also get their mean."""
    cells = {
        (trial["label"], trial["column"]): trial for trial in trials if name in trial["measures"] | trial["published"]
    }
    labels, columns = (list(dict.fromkeys(place[axis] for place in cells)) for axis in (0, 1))
    body: list[tuple[object, ...]] = []
    for label in labels:
        body.append((label, *(_cell(cells.get((label, column)), name) for column in columns)))
        group = [other for other in labels if ":" in label and other.partition(":")[0] == label.partition(":")[0]]
        if len(group) > 1 and label == group[-1]:
            measured = {place: trial["measures"][name] for place, trial in cells.items() if name in trial["measures"]}
            means = (_mean([measured.get((each, column)) for each in group]) for column in columns)
            body.append((f"{label.partition(':')[0]}: mean", *means))
    return (name, *columns), body


def tables(results: dict[str, Any]) -> Iterator[Table]:
    """Yield the columns and the rows of each table."""
    crossed = [trial for trial in results["trials"] if trial.get("column")]
    for name in dict.fromkeys(name for trial in crossed for name in trial["measures"]):
        yield _crossed(crossed, name)
    if listed := [trial for trial in results["trials"] if not trial.get("column")]:
        yield COLUMNS, rows(listed)


def unmarked(body: Sequence[Sequence[object]]) -> list[list[str]]:
    """Take Markdown's emphasis out of a table's rows."""
    return [[str(cell).replace("**", "") for cell in row] for row in body]


def markdown(columns: Sequence[str], body: Sequence[Sequence[object]]) -> str:
    """Lay out a Markdown table."""
    lines = [columns, ("---",) * len(columns), *body]
    return "".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def page(results: dict[str, Any]) -> str:
    """Lay out all of an experiment's tables."""
    return "\n".join(markdown(*table) for table in tables(results))


def confusions(results: dict[str, Any]) -> str:
    """Lay out, for each trial that has picks, how often each concept was taken for each."""
    found = []
    for trial in (trial for trial in results["trials"] if "confusion" in trial):
        picks, label = trial["confusion"], heading(trial["label"], trial.get("column"))
        columns = list(dict.fromkeys([*picks, *(name for own in picks.values() for name in own)]))
        body = []
        for name, own in picks.items():
            accuracy = "{value} ({low} to {high})".format(**trial["concepts"][name])
            body.append((name, *(own.get(each, 0) for each in columns), accuracy))
        header = (trial.get("rows", "the graph of"), *columns, "accuracy")
        found.append(f"\n{label}\n\n{markdown(header, body)}")
    return "".join(found)
