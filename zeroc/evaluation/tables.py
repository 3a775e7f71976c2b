"""An experiment's results as a table."""

from typing import Any

COLUMNS = ("trial", "model", "data", "measure", "value", "95% interval", "n", "published")


def rows(results: dict[str, Any]) -> list[tuple[object, ...]]:
    """Return a row for each measure; a trial is named on its first."""
    found: list[tuple[object, ...]] = []
    for trial in results["trials"]:
        about = (trial["label"], trial["model"] + ("" if trial["method"] == "assign" else ", joint"), trial["data"])
        for name, each in trial["measures"].items():
            found.append(
                (
                    *about,
                    name,
                    each["value"],
                    f"{each['low']} to {each['high']}",
                    each["n"],
                    trial["published"].get(name, ""),
                )
            )
            about = ("", "", "")
    return found


def markdown(columns: tuple[str, ...], body: list[tuple[object, ...]]) -> str:
    """Lay out a Markdown table."""
    lines = [columns, ("---",) * len(columns), *body]
    return "".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |\n" for line in lines)
